"""The rows coloured by cluster, with the numbered centres."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.linalg import eigh

from ...core.arithmetic import Floats, Ints
from ...core.checks import check_count
from ...core.errors import InputError, suggestion
from ...output.figures import PALETTE, canvas

_MANY_POINTS = 2000
_MOST_NUMBERED = 60
_NUMBER_STYLE: dict[str, Any] = {
    "ha": "center",
    "va": "center_baseline",
    "size": 8,
    "weight": "bold",
}


class View(NamedTuple):
    """The rows and centres in one or two dimensions, and the name of each dimension."""

    points: Floats
    centres: Floats
    names: list[str]


def view(x: Floats, centres: Floats, names: list[str], dims: Sequence[str | int] | None) -> View:
    """The columns in `dims`; by default all of them or, of over two, two principal components."""
    if dims is None:
        return View(x, centres, names) if len(names) <= 2 else _principal_view(x, centres)
    wanted: list[Any] = [dims] if np.ndim(dims) == 0 else list(dims)
    if len(wanted) not in (1, 2):
        raise InputError(f"`dims` must give one or two columns, not {len(wanted)}.")
    positions = [_position(dim, names) for dim in wanted]
    return View(x[:, positions], centres[:, positions], [names[j] for j in positions])


def _position(dim: object, names: list[str]) -> int:
    if not isinstance(dim, str):
        return check_count("dims", dim, at_least=1, at_most=len(names)) - 1
    if dim not in names:
        raise InputError(f"`dims` names `{dim}`, which was not clustered.{suggestion(dim, names)}")
    return names.index(dim)


def _principal_view(x: Floats, centres: Floats) -> View:
    mean = x.mean(axis=0)
    centred = x - mean
    wide = 2 <= len(x) < x.shape[1]
    products = centred @ centred.T if wide else centred.T @ centred
    squares, axes = eigh(products, subset_by_index=[len(products) - 2, len(products) - 1])
    axes = np.linalg.qr(centred.T @ axes[:, ::-1] if wide else axes[:, ::-1]).Q
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])  # The largest loading is positive.
    shares = 100 * np.abs(squares[::-1]) / (products.trace() or 1.0)
    names = [f"PC{j} ({share:.1f}% of variance)" for j, share in enumerate(shares, 1)]
    return View(centred @ axes, (centres - mean) @ axes, names)


def plot_clusters(
    shown: View, labels: Ints, main: str | None, xlab: str | None, ylab: str | None, ax: Axes | None
) -> Axes:
    """Draw the view. One dimension is drawn against the cluster's number."""
    points, centres, names = shown
    k = len(centres)
    if len(names) == 1:
        points = np.column_stack([points, labels + 1])
        centres = np.column_stack([centres, np.arange(1, k + 1)])
    colours: Any = PALETTE
    if k > len(PALETTE):
        colours = mpl.colormaps["turbo"](np.linspace(0.05, 0.95, k))
    style: dict[str, Any] = {"marker": "o", "markerfacecolor": "none"}
    if len(points) > _MANY_POINTS:
        size = max(1.0, 4 * (_MANY_POINTS / len(points)) ** 0.25)
        style = {"marker": "o", "markersize": size, "markeredgewidth": 0, "rasterized": True}
    ends = np.cumsum(np.bincount(labels, minlength=k))[:-1]
    groups = np.split(points[np.argsort(labels, kind="stable")], ends)
    with canvas(ax) as ax:
        for number, (group, colour) in enumerate(zip(groups, colours, strict=False), 1):
            ax.plot(*group.T, linestyle="none", color=colour, label=str(number), **style)
        numbered = k <= _MOST_NUMBERED
        size = 190 if numbered else 16
        ax.scatter(
            centres[:, 0],
            centres[:, 1],
            size,
            "white",
            edgecolors=colours[:k],
            linewidths=1.8,
            zorder=3,
        )
        for number, (across, up) in enumerate(centres if numbered else [], 1):
            ax.text(across, up, str(number), **_NUMBER_STYLE)
        if len(names) == 1:
            ax.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            ax.set_ylim(0.5, k + 0.5)
        ax.set_xlabel(names[0] if xlab is None else xlab)
        ax.set_ylabel([*names, "Cluster"][1] if ylab is None else ylab)
        ax.set_title(f"K-means with {k} cluster{'s' * (k != 1)}" if main is None else main)
    return ax
