"""Agglomeration with R's merges and R's last bit, without a working copy of the distances.

The textbook algorithm rewrites a row and a column of the matrix at each step, and the column costs
a cache miss a cell. Here a cluster's row is written once, when it forms. When the row is next
wanted, the steps since then are replayed on a copy that fits in the cache, which is the same
arithmetic in the same order. Lower bounds (Müllner 2011, the generic algorithm), kept tight by
shortlists of neighbours, say which row is wanted. `forest` describes the state.
"""

from typing import Any

import numpy as np

from ...core.arithmetic import Floats, Ints
from .distance_loops import compiled, inlined, inner, read_span
from .forest import (
    CENTROID,
    COMPLETE,
    LARGEST,
    MCQUITTY,
    MEDIAN,
    SHORTLIST,
    SINGLE,
    UNLISTED,
    WARD,
    WARD_SQUARED,
    Forest,
    Records,
)
from .source import Source
from .tournament_loops import hold_tournament, set_key

_BLOCK = 64


@inner
def _terms(step: Any) -> tuple[float, float, float, float]:
    return step.first_weight, step.second_weight, step.correction, step.height


@inner
def _weighted(terms: Any, to_first: float, to_second: float, own: float) -> float:
    """The Lance-Williams formula. `own` is the third cluster's size for Ward, and otherwise 0."""
    first_weight, second_weight, correction, height = terms
    total = (first_weight + own) * to_first + (second_weight + own) * to_second
    return (total - (correction + own * height)) / (first_weight + second_weight + own)


@inner
def _extreme(linkage: int, to_first: float, to_second: float) -> float:
    """The lesser or the greater, without a branch that the processor would guess wrong."""
    sign = -1.0 if linkage == SINGLE else 1.0
    one, other = sign * to_first, sign * to_second
    return sign * (one if one > other else other)


@inner
def _joined(linkage: int, step: Any, to_first: float, to_second: float, size: float) -> float:
    """The distance from a cluster of this `size` to the one that `step` forms."""
    if linkage <= COMPLETE:
        return _extreme(linkage, to_first, to_second)
    return _weighted(_terms(step), to_first, to_second, size * (linkage >= WARD))


@inlined
def read_point(
    linkage: int, source: Source, point: int, start: int, stop: int, row: Floats
) -> None:
    """`read_span`, on the scale that the linkage works in."""
    read_span(source, point, start, stop, row)
    if linkage == WARD_SQUARED:
        for k in range(start, stop):
            row[np.uint64(k)] *= row[np.uint64(k)]


@inner
def replay(linkage: int, steps: Records, size: float, row: Floats) -> None:
    """Bring a row up to date. It has a cell for each cluster that lived before these steps."""
    for k in range(len(steps)):
        step = steps[k]
        first, second = step.first_place, step.second_place
        row[first] = _joined(linkage, step, row[first], row[second], size)
        row[second] = row[np.uint64(len(row) - 1 - k)]


@inner
def _read_row(forest: Forest, source: Source, name: int, done: int, row: Floats) -> None:
    """A cluster's distances, by place, to the clusters that live after `done` steps."""
    cluster, as_of = forest.clusters[name], 0
    if 0 <= cluster.as_of <= done:
        stored, as_of = forest.rows[cluster.row :], cluster.as_of
        for place in range(source.size - as_of):
            row[place] = stored[place]
    else:
        read_point(forest.linkage, source, name, np.int64(0), source.size, row)
    size = forest.sizes[cluster.place]
    replay(forest.linkage, forest.steps[as_of:done], size, row[: source.size - as_of])


@inner
def take_row(spare: Ints, length: int) -> int:
    """Find room for a row. Rows only get shorter, so any free one will do."""
    if spare[0]:
        spare[0] -= 1
        return spare[2 + spare[0]]
    spare[1] += length
    return spare[1] - length


@inner
def free_row(spare: Ints, row: int) -> None:
    """Give up a row's room."""
    spare[2 + spare[0]] = row
    spare[0] += 1


@inner
def are_usable(distances: Floats) -> bool:
    """Whether none is NA, infinite or too large."""
    usable = True
    for k in range(len(distances)):
        usable &= abs(distances[k]) < LARGEST
    return usable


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
def _tightest_bound(forest: Forest, name: int) -> float:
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
    lanes = scratch[:_BLOCK]
    for lane in range(_BLOCK):
        lanes[lane] = np.inf
    for start in range(0, len(row) - _BLOCK + 1, _BLOCK):
        for lane in range(len(lanes)):
            place = np.uint64(start + lane)
            distance = row[place]
            distance = distance if names[place] > name else np.inf
            lanes[lane] = min(lanes[lane], distance)
    horizon = np.inf
    for candidate in lanes:
        if candidate < horizon:
            within = 0
            for other in lanes:
                within += other <= candidate
            horizon = candidate if within >= SHORTLIST else horizon
    return horizon


@inner
def _list_row(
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
    row = scratch[0]
    for point in range(first, stop):
        read_point(forest.linkage, source, point, point + 1, source.size, row)
        if not are_usable(row[point + 1 :]):
            return point
        _list_row(forest, point, row, point + 1, np.bool_(False), scratch[2])
        forest.bounds[point] = _tightest_bound(forest, point)
    return -1


@inner
def _nearest(row: Floats, names: Ints, name: int, height: float) -> tuple[int, int]:
    """The first later-named cluster at this distance, and how many there are."""
    own, none = np.int32(name), np.int32(2**31 - 1)
    first, count = none, 0
    for place in range(len(row)):
        found = (row[place] == height) & (names[place] > own)
        first = min(first, names[place] if found else none)
        count += found
    return np.int64(first), count


@compiled
def remembered_neighbour(
    forest: Forest, source: Source, done: int, row: Floats, names: Ints, keys: Floats, winners: Ints
) -> int:
    """Which of several equally near clusters R joins to the leading one. The rest is scratch.

    R keeps a cluster's neighbour until that one merges or another comes strictly nearer, and only
    then looks for the first of the nearest. So this follows the neighbour from the cluster's birth.
    """
    size, name = source.size, forest.winners[1]
    cluster, height = forest.clusters[name], forest.bounds[name]
    _read_row(forest, source, name, cluster.born, row)
    for k in range(size):
        names[k] = k
    for k in range(cluster.born):
        names[forest.steps[k].second_place] = names[size - 1 - k]
    for k in range(len(keys)):
        keys[k] = np.inf  # Whatever is farther than `height` cannot sway the outcome.
    for place in range(size - cluster.born):
        if row[place] <= height and names[place] > name:
            keys[names[place]] = row[place]
    hold_tournament(keys, winners)
    neighbour, own_size = winners[1], forest.sizes[cluster.place]
    for k in range(cluster.born, done):
        step = forest.steps[k]
        place, second_place = step.first_place, step.second_place
        first, second, nearest = names[place], names[second_place], keys[neighbour]
        distance = _joined(forest.linkage, step, row[place], row[second_place], own_size)
        row[place] = distance
        row[second_place], names[second_place] = row[size - 1 - k], names[size - 1 - k]
        key = distance if distance <= height and first > name else np.inf
        if key != keys[first] or keys[second] != np.inf:
            set_key(keys, winners, first, key)
            set_key(keys, winners, second, np.inf)
        if key < nearest or neighbour == first or neighbour == second:  # noqa: SIM109
            neighbour = winners[1]
    return neighbour


@inner
def _record_step(forest: Forest, first: int, second: int, done: int, height: float) -> None:
    step, one, other = forest.steps[done], forest.clusters[first], forest.clusters[second]
    step.first_place, step.second_place, step.height = one.place, other.place, height
    first_size, second_size = forest.sizes[one.place], forest.sizes[other.place]
    by_size = forest.linkage != MCQUITTY and forest.linkage != MEDIAN
    step.first_weight = first_size if by_size else 1.0
    step.second_weight = second_size if by_size else 1.0
    step.correction = 0.0
    if forest.linkage == CENTROID or forest.linkage == MEDIAN:
        product = step.first_weight * step.second_weight
        step.correction = product * height / (step.first_weight + step.second_weight)
    forest.merge[done, 0], forest.merge[done, 1] = one.node, other.node
    forest.merged[one.node] = forest.merged[other.node] = True


@inner
def _join(
    forest: Forest, first: int, second: int, done: int, to_first: Floats, to_second: Floats
) -> None:
    """Carry out the recorded step."""
    one, other, spare = forest.clusters[first], forest.clusters[second], forest.spare
    size = len(forest.names)
    live = size - done
    for part in (other, one):
        if part.as_of >= 0:
            free_row(spare, part.row)
    one.row = take_row(spare, live)
    row, sizes, linkage = forest.rows[one.row : one.row + live], forest.sizes, forest.linkage
    if linkage <= COMPLETE:  # `_joined`, taken apart so that each loop runs on vectors.
        for k in range(live):
            row[k] = _extreme(linkage, to_first[k], to_second[k])
    else:
        terms = _terms(forest.steps[done])
        for k in range(live):
            row[k] = _weighted(terms, to_first[k], to_second[k], sizes[k] * (linkage >= WARD))
    sizes[one.place] += sizes[other.place]
    one.node, one.born, one.as_of = size + done, done + 1, done + 1
    hole, last = other.place, live - 1
    row[hole], sizes[hole] = row[last], sizes[last]
    forest.names[hole], forest.horizons[hole] = forest.names[last], forest.horizons[last]
    forest.clusters[forest.names[hole]].place = hole


@compiled
def agglomerate(
    forest: Forest, source: Source, done: int, budget: int, second: int, scratch: Floats
) -> tuple[int, int]:
    """Go on from step `done` for at most `budget` turns. Return the steps done and turns left.

    It stops early at a tie that needs `remembered_neighbour`, whose answer is then given as
    `second`, in place of -1. Steps done are -1 if a distance is unusable or overflows.
    """
    size, bounds, winners = source.size, forest.bounds, forest.winners
    to_first, to_second = scratch[0], scratch[1]
    if not done:
        hold_tournament(bounds, winners)
    while budget > 0 and done < size - 1:
        first = winners[1]
        height, leader = _tightest_bound(forest, first), forest.clusters[first]
        if height > bounds[first]:
            set_key(bounds, winners, first, height)
            continue
        if not abs(height) < np.inf:
            return -1, 0
        row, ties = to_first[: size - done], 1
        if second < 0:
            _read_row(forest, source, first, done, to_first)
            if height == UNLISTED and not are_usable(row):
                return -1, 0
            second, ties = _nearest(row, forest.names, first, height)
        # Under complete linkage, or if it is no newer than the leader, the first is R's choice.
        if ties > 1 and forest.linkage != COMPLETE and forest.clusters[second].born > leader.born:
            break
        if ties:
            _read_row(forest, source, second, done, to_second)
            _record_step(forest, first, second, done, height)
            _join(forest, first, second, done, to_first, to_second)
            set_key(bounds, winners, second, np.inf)
            done += 1
            row = forest.rows[leader.row : leader.row + size - done]
        _list_row(forest, first, row, np.int64(0), ties > 0, scratch[2])
        set_key(bounds, winners, first, _tightest_bound(forest, first))
        budget, second = budget - 1, -1
    return done, budget


@compiled
def arrange(merge: Ints, order: Ints, joins: Ints, scratch: Ints) -> None:
    """Turn `merge` from nodes into R's form, and lay the leaves out from left to right.

    ``joins[k]`` is the step, from 0, that joins leaf k of `order` to the next.
    """
    size = len(order)
    leaves, starts = scratch[0], scratch[1]
    for node in range(size):
        leaves[node] = 1
    for step in range(size - 1):
        leaves[size + step] = leaves[merge[step, 0]] + leaves[merge[step, 1]]
    starts[2 * size - 2] = 0
    for step in range(size - 2, -1, -1):
        left, right = min(merge[step, 0], merge[step, 1]), max(merge[step, 0], merge[step, 1])
        starts[left] = starts[size + step]
        starts[right] = starts[left] + leaves[left]
        joins[starts[right] - 1] = step
        merge[step, 0] = -left - 1 if left < size else left - size + 1
        merge[step, 1] = -right - 1 if right < size else right - size + 1
    for node in range(size):
        order[starts[node]] = node + 1
