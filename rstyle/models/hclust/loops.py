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
from ...core.compiling import compiled, inner
from .forest import CENTROID, COMPLETE, MCQUITTY, MEDIAN, UNLISTED, WARD, Forest
from .row_loops import (
    are_usable,
    current_row,
    extreme,
    free_row,
    joined,
    step_terms,
    take_row,
    weighted,
)
from .shortlist_loops import list_row, tightest_bound
from .source import Source
from .tournament_loops import hold_tournament, set_key


@inner
def _nearest(row: Floats, names: Ints, name: int, height: float) -> tuple[Any, int]:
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
    current_row(forest, source, name, cluster.born, row)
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
        distance = joined(forest.linkage, step, row[place], row[second_place], own_size)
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
            row[k] = extreme(linkage, to_first[k], to_second[k])
    else:
        terms = step_terms(forest.steps[done])
        for k in range(live):
            row[k] = weighted(terms, to_first[k], to_second[k], sizes[k] * (linkage >= WARD))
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
        height, leader = tightest_bound(forest, first), forest.clusters[first]
        if height > bounds[first]:
            set_key(bounds, winners, first, height)
            continue
        if not abs(height) < np.inf:
            return -1, 0
        row, ties = to_first[: size - done], 1
        if second < 0:
            current_row(forest, source, first, done, to_first)
            if height == UNLISTED and not are_usable(row):
                return -1, 0
            second, ties = _nearest(row, forest.names, first, height)
        # Under complete linkage, or if it is no newer than the leader, the first is R's choice.
        if ties > 1 and forest.linkage != COMPLETE and forest.clusters[second].born > leader.born:
            break
        if ties:
            current_row(forest, source, second, done, to_second)
            _record_step(forest, first, second, done, height)
            _join(forest, first, second, done, to_first, to_second)
            set_key(bounds, winners, second, np.inf)
            done += 1
            row = forest.rows[leader.row : leader.row + size - done]
        list_row(forest, first, row, np.int64(0), ties > 0, scratch[2])
        set_key(bounds, winners, first, tightest_bound(forest, first))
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
