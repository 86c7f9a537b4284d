"""The functions that take a tree: ``cutree``, ``cophenetic`` and ``rect_hclust``."""

from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from ...core.checks import check_count, check_number, shown
from ...core.coercion import as_floats
from ...core.errors import InputError, InputTypeError
from ...core.memory import check_memory
from ...core.public import public
from .cuts import cluster_edges, cut_tree, read_cuts, read_one_cut
from .distances import Dist, check_room
from .fit import cophenetic_distances
from .model import Hclust
from .source import Source
lazy from .plot import boxes


def _check_tree(tree: object, name: str) -> None:
    if not isinstance(tree, Hclust):
        raise InputTypeError(f"`{name}` must be the result of `hclust`, not {shown(tree)}.")


@public
def cutree(tree: Hclust, k: Any = None, h: Any = None) -> Any:
    """Each item's cluster when the tree is cut into `k` clusters, or else at height `h`.

    Clusters are numbered from 1 in order of appearance. Several cuts give a column each.

    >>> rprint(cutree(hclust(dist([10, 1, 2, 4])), k=2))
    [1] 1 2 2 2
    """
    _check_tree(tree, "tree")
    counts, asked = read_cuts(tree._tree, k, h)
    if len(counts) == 1:
        return tree._items.vector(cut_tree(tree._tree, counts)[0])
    check_memory(8.0 * len(counts) * tree._items.size, f"A matrix of {len(counts):,} cuts")
    return tree._items.matrix(cut_tree(tree._tree, counts).T, pd.Index(np.array(asked)))


@public
def cophenetic(x: Hclust) -> Dist:
    """The height at which each pair of items first shares a cluster.

    >>> cophenetic(hclust(dist([1, 5, 7])))
      1 2
    2 6
    3 6 2
    """
    _check_tree(x, "x")
    check_room(x._items.size)
    return Dist(Source(x._items.size, condensed=cophenetic_distances(x._tree)), x._items)


@public
def rect_hclust(
    tree: Hclust,
    k: int | None = None,
    which: Any = None,
    x: Any = None,
    h: float | None = None,
    border: Any = 2,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw a box round each cluster of a cut, on the current dendrogram or on `ax`.

    `which` picks boxes by number from the left, and `x` by a horizontal position in them.

    >>> tree = hclust(dist(data("USArrests")))
    >>> ax = plot(tree)
    >>> len(rect_hclust(tree, k=3, border=[2, 3, 4]).patches)
    3
    """
    _check_tree(tree, "tree")
    count, size = read_one_cut(tree._tree, k, h), tree._items.size
    if not 2 <= count < size:
        raise InputError(f"The cut must give from 2 to {size - 1} clusters, but gives {count}.")
    if which is not None and x is not None:
        raise InputError("Give `which` or `x`, not both.")
    edges = cluster_edges(tree._tree, count)
    if x is not None:
        places = [check_number("x", v, above=0, at_most=size) for v in as_floats(x, "x").tolist()]
        which = edges.searchsorted(places)
    numbers = range(1, count + 1) if which is None else as_floats(which, "which").tolist()
    picked = [check_count("which", number, at_least=1, at_most=count) for number in numbers]
    top = float(tree._tree.height[-count:][:2].mean())
    return boxes([(edges[n - 1] + 1, edges[n]) for n in picked], top, border, ax)
