"""Clusters' rows of distances: their room, and bringing them up to date."""

from typing import Any

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.compiling import inlined, inner
from .distance_loops import read_span
from .forest import (
    COMPLETE,
    LARGEST,
    SINGLE,
    WARD,
    WARD_SQUARED,
    Forest,
    Records,
)
from .source import Source


@inner
def step_terms(step: Any) -> tuple[float, float, float, float]:
    return step.first_weight, step.second_weight, step.correction, step.height


@inner
def weighted(terms: Any, to_first: float, to_second: float, own: float) -> float:
    """The Lance-Williams formula. `own` is the third cluster's size for Ward, and otherwise 0."""
    first_weight, second_weight, correction, height = terms
    total = (first_weight + own) * to_first + (second_weight + own) * to_second
    return (total - (correction + own * height)) / (first_weight + second_weight + own)


@inner
def extreme(linkage: int, to_first: float, to_second: float) -> float:
    """The lesser or the greater, without a branch that the processor would guess wrong."""
    sign = -1.0 if linkage == SINGLE else 1.0
    one, other = sign * to_first, sign * to_second
    return sign * (one if one > other else other)


@inner
def joined(linkage: int, step: Any, to_first: float, to_second: float, size: float) -> float:
    """The distance from a cluster of this `size` to the one that `step` forms."""
    if linkage <= COMPLETE:
        return extreme(linkage, to_first, to_second)
    return weighted(step_terms(step), to_first, to_second, size * (linkage >= WARD))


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
        row[first] = joined(linkage, step, row[first], row[second], size)
        row[second] = row[np.uint64(len(row) - 1 - k)]


@inner
def current_row(forest: Forest, source: Source, name: int, done: int, row: Floats) -> None:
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
