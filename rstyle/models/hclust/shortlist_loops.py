"""Shortlists of near clusters, which keep a row's lower bound tight without reading the row."""

from typing import Any

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.compiling import compiled, inner
from .forest import (
    SHORTLIST,
    Forest,
    Records,
)
from .row_loops import (
    are_usable,
    read_point,
)
from .source import Source
from .tournament_loops import set_key

_BLOCK = 64


@inner
def _shortlist(shortlist: Records, merged: Any, node: int, distance: float) -> float:
    """Offer a candidate. Return the distance of the one that is left out, or infinity."""
    worst = 0
    for k in range(SHORTLIST):
        if shortlist[k].distance == np.inf or merged[shortlist[k].node]:
            shortlist[k].node, shortlist[k].distance = node, distance
            return np.inf
        if shortlist[k].distance > shortlist[worst].distance:
            worst = k
    left_out = shortlist[worst].distance
    if left_out <= distance:
        return distance
    shortlist[worst].node, shortlist[worst].distance = node, distance
    return left_out


@inner
def tightest_bound(forest: Forest, name: int) -> float:
    bound = forest.horizons[forest.clusters[name].place]
    for k in range(SHORTLIST):
        candidate = forest.shortlists[name, k]
        if candidate.distance < bound and not forest.merged[candidate.node]:
            bound = candidate.distance
    return bound


@inner
def _first_horizon(row: Floats, names: Ints, name: int, scratch: Floats) -> float:
    """A distance that about a shortlist's worth of the later-named clusters are within."""
    if len(row) < 2 * _BLOCK:
        return np.inf
    for k in range(_BLOCK):
        scratch[k] = np.inf
    for k in range(len(row) - _BLOCK):  # A running minimum in each of so many lanes.
        distance = row[k]
        distance = distance if names[k] > name else np.inf
        scratch[k + _BLOCK] = distance if distance < scratch[k] else scratch[k]
    lanes = scratch[len(row) - _BLOCK : len(row)]
    horizon = np.inf
    for candidate in lanes:
        if candidate < horizon:
            within = 0
            for other in lanes:
                within += other <= candidate
            horizon = candidate if within >= SHORTLIST else horizon
    return horizon


@inner
def list_row(
    forest: Forest, name: int, row: Floats, start: int, is_new: bool, scratch: Floats
) -> None:
    """Draw up a cluster's shortlist from its row. A new one is offered to the earlier-named too."""
    clusters, merged, shortlists = forest.clusters, forest.merged, forest.shortlists
    for k in range(SHORTLIST):
        shortlists[name, k].distance = np.inf
    names, horizons, own = forest.names, forest.horizons, np.int32(name)
    horizon = _first_horizon(row[start:], names[start:], own, scratch)
    for block in range(start, len(row), _BLOCK):
        # Few are near enough, so a vector pass rules out most blocks.
        places, near = range(np.uint64(block), np.uint64(min(block + _BLOCK, len(row)))), 0
        for k in places:
            theirs = horizons[k]
            near += row[k] < (theirs if is_new & (names[k] < own) else horizon)
        if not near:
            continue
        for k in places:
            other, distance = np.int64(names[k]), row[k]
            if distance < horizon and other > name:
                left_out = _shortlist(shortlists[name], merged, clusters[other].node, distance)
                horizon = min(horizon, left_out)
            elif is_new and distance < horizons[k] and other < name:
                left_out = _shortlist(shortlists[other], merged, clusters[name].node, distance)
                horizons[k] = min(horizons[k], left_out)
                if distance < forest.bounds[other]:
                    set_key(forest.bounds, forest.winners, other, distance)
    forest.horizons[clusters[name].place] = horizon


@compiled
def list_neighbours(forest: Forest, source: Source, first: int, stop: int, scratch: Floats) -> int:
    """List these points, which saves `agglomerate` their turns. Return one with an unusable
    distance, or -1.
    """
    row = scratch[0, : source.size]
    for point in range(first, stop):
        read_point(forest.linkage, source, point, point + 1, source.size, row)
        if not are_usable(row[point + 1 :]):
            return point
        list_row(forest, point, row, point + 1, np.bool_(False), scratch[2])
        forest.bounds[point] = tightest_bound(forest, point)
    return -1
