"""Reading confidence limits off a likelihood profile, by the interpolation that R uses."""

from collections.abc import Sequence

import numpy as np

from ...core.arithmetic import Floats


def crossings(values: Floats, roots: Floats, cutoffs: Sequence[float]) -> Floats:
    """The `values` of a coefficient at which its signed `roots` reach each cutoff, or NaN.

    A spline is sampled at three times as many points as the profile has, and read backwards
    along straight lines.
    """
    grid = np.linspace(values[0], values[-1], 3 * len(values))
    heights, ties = np.unique(spline(values, roots, grid), return_inverse=True)
    places = np.bincount(ties, grid) / np.bincount(ties)
    return np.interp(cutoffs, heights, places, left=np.nan, right=np.nan)


def spline(x: Floats, y: Floats, at: Floats) -> Floats:
    """The cubic spline of Forsythe, Malcolm and Moler (1977) through three or more points.

    At each end, its third derivative is that of the cubic through the four nearest points.
    """
    count, widths = len(x), np.diff(x)
    second = np.diff(np.diff(y) / widths) / (x[2:] - x[:-2])
    third = np.diff(second) / (x[3:] - x[:-3]) if count > 3 else np.zeros(1)
    # The unknowns are a sixth of the second derivative at each point.
    inner = np.arange(1, count - 1)
    shares = widths[:-1] / (x[2:] - x[:-2])
    system = np.zeros((count, count))
    system[inner, inner - 1], system[inner, inner], system[inner, inner + 1] = shares, 2, 1 - shares
    system[0, :2] = system[-1, -2:] = -1, 1
    bends = np.linalg.solve(system, [widths[0] * third[0], *second, widths[-1] * third[-1]])
    piece = np.clip(np.searchsorted(x, at, side="right") - 1, 0, count - 2)
    after = (at - x[piece]) / widths[piece]
    before = 1 - after
    bend = (before**3 - before) * bends[piece] + (after**3 - after) * bends[piece + 1]
    return before * y[piece] + after * y[piece + 1] + widths[piece] ** 2 * bend
