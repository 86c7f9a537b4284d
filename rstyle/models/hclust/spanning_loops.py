"""Single linkage from a minimum spanning tree (Gower and Ross 1969), grown by Prim's method."""

from typing import Any

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.compiling import compiled, inner
from .distance_loops import read_span, row_start
from .row_loops import are_usable
from .source import STORED, Source


@compiled
def extend_spanning_tree(
    source: Source, first: int, stop: int, points: Ints, links: Ints, lengths: Floats, row: Floats
) -> bool:
    """Join the nearest outside point to the tree, from place `first` + 1 to place `stop`.

    `points`, and the columns of `source`, are put in the order of joining. Each has a shortest
    edge to the tree, of one of these `lengths`, to one of these `links`. Return False on meeting an
    unusable distance.
    """
    size, columns = source.size, source.columns
    for newest in range(first, stop):
        point, next_place = points[newest], newest + 1
        if source.metric == STORED:
            for k in range(next_place, size):
                other = points[np.uint64(k)]
                low, high = min(point, other), max(point, other)
                row[np.uint64(k)] = source.condensed[
                    np.uint64(row_start(size, low) + high - low - 1)
                ]
        else:
            read_span(source, newest, next_place, size, row)
        outside, shortest, linked = row[next_place:], lengths[next_place:], links[next_place:]
        if not are_usable(outside):
            return False
        for k in range(len(outside)):
            # As arithmetic, since a choice would compile to a masked store, which is slow.
            linked[k] ^= (linked[k] ^ point) & -np.int64(outside[k] < shortest[k])
            shortest[k] = np.minimum(shortest[k], outside[k])
        nearest = next_place + _least(shortest)
        # A walk of the stored matrix is far quicker with the outside points kept in order.
        stride = 1 if source.metric == STORED else max(1, nearest - next_place)
        _bring_forward(points, nearest, next_place, stride)
        _bring_forward(links, nearest, next_place, stride)
        _bring_forward(lengths, nearest, next_place, stride)
        for v in range(len(columns)):
            _bring_forward(columns[v], nearest, next_place, stride)
    return True


@inner
def _bring_forward(values: Any, origin: int, target: int, stride: int) -> None:
    moved = values[origin]
    for k in range(origin, target, -stride):
        values[np.uint64(k)] = values[np.uint64(k - stride)]
    values[target] = moved


@inner
def _least(values: Floats) -> int:
    """The position of a least value. A block is searched only if a vector pass finds a better."""
    best, least = 0, values[0]
    for start in range(0, len(values), 64):
        end, better = min(start + 64, len(values)), 0
        for k in range(start, end):
            better += values[np.uint64(k)] < least
        for k in range(start, end if better else start):
            if values[k] < least:
                best, least = k, values[k]
    return best


@inner
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@compiled
def nodes_of_edges(edges: Ints, parents: Ints) -> None:
    """Replace the two ends of each edge, shortest first, by the nodes that it joins.

    `parents` starts with each node as its own.
    """
    size = len(edges) + 1
    for step in range(size - 1):
        for end in range(2):
            edges[step, end] = _root(parents, edges[step, end])
            parents[edges[step, end]] = size + step
