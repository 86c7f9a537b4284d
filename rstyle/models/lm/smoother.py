"""Cleveland's (1979) robust locally weighted regression, with the defaults of R's ``lowess``."""

import numpy as np

from ...core.arithmetic import Floats, Ints

_MOST_EXACT = 4000


def lowess(x: Floats, y: Floats, span: float = 2 / 3, iterations: int = 3) -> tuple[Floats, Floats]:
    """The corners of the smooth curve through points, from left to right.

    Past 4,000 points, close neighbours share one distance weight, which moves the curve by far
    less than a pixel and makes the cost of a local fit independent of the number of points.
    """
    order = np.argsort(x)
    x, y = x[order], y[order]
    count = len(x)
    anchors = _anchors(x)
    radii = _radii(x, anchors, max(min(int(span * count + 1e-7), count), min(2, count)))
    starts = _group_starts(x)
    sizes = np.diff(starts, append=count)
    centres = np.add.reduceat(x, starts) / sizes
    centres = np.clip(centres, x[starts], x[starts + sizes - 1])
    within = x - np.repeat(centres, sizes)
    offsets = centres - x[anchors, None]
    nearness = _tapered(np.abs(offsets), radii[:, None], 3)
    robustness = np.ones(count)
    for iteration in range(iterations + 1):
        parts = (1, within, within**2, y, within * y)
        sums = [np.add.reduceat(robustness * part, starts) for part in parts]
        curve = _local_lines(nearness, offsets, sums, 0.001 * (x[-1] - x[0]))
        curve = np.where(np.isnan(curve), y[anchors], curve)
        if iteration == iterations:
            break
        distances = np.abs(y - np.interp(x, x[anchors], curve))
        limit = 6 * np.median(distances)
        if limit <= 1e-7 * distances.mean():
            break
        robustness = _tapered(distances, limit, 2)
    return x[anchors], curve


def _anchors(x: Floats) -> Ints:
    """Where lines are fitted: at points about a hundredth of the range apart."""
    anchors, reach = [0], 0.01 * (x[-1] - x[0])
    while x[anchors[-1]] < x[-1]:
        here = x[anchors[-1]]
        next_distinct, beyond = np.searchsorted(x, [here, here + reach], side="right")
        anchors.append(max(next_distinct, beyond - 1))
    return np.array(anchors)


def _radii(x: Floats, anchors: Ints, neighbours: int) -> Floats:
    """The distance from each anchor to the farthest of its nearest neighbours."""
    firsts, lasts = x[: len(x) - neighbours + 1], x[neighbours - 1 :]
    balanced = np.searchsorted(firsts + lasts, 2 * x[anchors])
    windows = np.clip([balanced - 1, balanced], 0, len(firsts) - 1)
    return np.maximum(x[anchors] - firsts[windows], lasts[windows] - x[anchors]).min(axis=0)


def _group_starts(x: Floats) -> Ints:
    """The first point of each run of neighbours. A run is short both in points and in distance."""
    if len(x) <= _MOST_EXACT:
        return np.arange(len(x))
    edges = np.linspace(x[0], x[-1], _MOST_EXACT // 2, endpoint=False)
    return np.union1d(np.searchsorted(x, edges), np.arange(0, len(x), 2 * len(x) // _MOST_EXACT))


def _tapered(distances: Floats, limit: Floats | np.floating, power: int) -> Floats:
    """The bisquare (`power` 2) or tricube (3) weight."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        weights = (1 - (distances / limit) ** power) ** power
    return np.where(distances <= 0.001 * limit, 1, np.where(distances <= 0.999 * limit, weights, 0))


def _local_lines(nearness: Floats, offsets: Floats, sums: list[Floats], narrow: float) -> Floats:
    """Each anchor's weighted line at the anchor; its mean where x spreads less than `narrow`."""
    weight, first, second, response, product = sums
    with np.errstate(divide="ignore", invalid="ignore"):
        nearness = nearness / (nearness @ weight)[:, None]
        mean_x = (nearness * offsets) @ weight + nearness @ first
        mean_y = nearness @ response
        centred = offsets - mean_x[:, None]
        moment = nearness * centred
        variance = (moment * centred) @ weight + 2 * moment @ first + nearness @ second
        slope = (moment @ response + nearness @ product) / variance
    return np.where(variance > narrow**2, mean_y - slope * mean_x, mean_y)
