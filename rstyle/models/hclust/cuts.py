"""Cutting a tree into clusters."""

from typing import Any

import numpy as np

from ...core.arithmetic import Ints
from ...core.checks import check_count, check_number
from ...core.coercion import as_floats
from ...core.errors import InputError
from .fit import Tree
lazy from .cut_loops import number_clusters


def read_cuts(tree: Tree, k: Any, h: Any) -> tuple[list[int], list[float]]:
    """The number of clusters in each cut, and the `k` or `h` that asks for it."""
    size, height = len(tree.order), tree.height
    if k is None and h is None:
        raise InputError("Give `k`, the number of clusters, or `h`, the height of the cut.")
    name, given = ("h", h) if k is None else ("k", k)
    values = [given] if type(given) in (int, float) else as_floats(given, name).tolist()
    if not values:
        raise InputError(f"`{name}` is empty.")
    if k is not None:
        counts = [check_count("k", value, at_least=1, at_most=size) for value in values]
        return counts, list(counts)
    if (height[1:] < height[:-1]).any():
        raise InputError(
            "The tree cannot be cut at a height `h`, because its heights do not rise from step to "
            "step. Give `k` instead."
        )
    levels = [check_number("h", value, finite=False) for value in values]
    return (size - height.searchsorted(levels, "right")).tolist(), levels


def read_one_cut(tree: Tree, k: Any, h: Any) -> int:
    """The number of clusters in the only cut."""
    counts = read_cuts(tree, k, h)[0]
    if len(counts) > 1 or (k is not None and h is not None):
        raise InputError("Give one number, as either `k` or `h`.")
    return counts[0]


def cluster_edges(tree: Tree, clusters: int) -> Ints:
    """Where each of this many clusters begins in `order`, and where the last ends."""
    size = len(tree.order)
    edges = np.zeros(clusters + 1, np.int64)
    edges[1:-1], edges[-1] = (tree.joins >= size - clusters).nonzero()[0] + 1, size
    return edges


def cut_tree(tree: Tree, counts: list[int]) -> Ints:
    """For each count of clusters, a row of the points' clusters, from 1 by first appearance."""
    labels = np.empty((len(counts), len(tree.order)), np.int64)
    number_clusters(tree.order, tree.joins, np.array(counts), labels, np.empty_like(tree.order))
    return labels
