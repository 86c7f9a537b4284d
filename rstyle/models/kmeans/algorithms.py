"""One run of Lloyd's or MacQueen's algorithm, from the centres of a `State`."""

import math

import numpy as np

from ...core.arithmetic import EPSILON
from ...core.threads import spans
from . import loops
from .partition import OUT_OF_ITERATIONS, Partition
from .state import State
from .transfer_loops import macqueen_transfers

# Below this many cells, making the means afresh costs less than keeping track of their error.
_WORTH_ADJUSTING = 1 << 14


def lloyd(state: State, iter_max: int) -> Partition:
    """Lloyd's (1982) algorithm: label every row, then move every centre.

    Late passes move few rows, so the means are only adjusted for those. They then differ from R's
    by rounding, within a bound that grows with the largest absolute cell. A pass with a
    row that close to a tie is settled again with means made afresh, so the labels are always R's.
    """
    x, labels = state.x, state.labels
    previous = np.full_like(labels, len(state.centres))
    slack, fault = 0.0, None
    for iteration in range(1, iter_max + 1):  # noqa: B007
        if state.assign(slack) and slack:
            slack = 0.0
            state.average(previous)
            state.end_pass()
            state.assign()
        (moved,) = (labels != previous).nonzero()
        if not len(moved):
            break
        if x.size < _WORTH_ADJUSTING or len(moved) > len(x) / 8:
            slack = 0.0
            state.average(labels)
            previous[:] = labels
        else:
            error = loops.adjust_averages(
                x, moved, previous, labels, state.sums, state.centres, state.clusters
            )
            slack = 2 * error * EPSILON * state.largest * math.sqrt(x.shape[1])
        state.end_pass()
    else:
        iteration, fault = iter_max + 1, OUT_OF_ITERATIONS
    if slack:
        state.average(labels)
    return state.result(iteration, fault)


def macqueen(state: State, iter_max: int) -> Partition:
    """MacQueen's (1967) algorithm: the centres follow each row that moves."""
    state.assign()
    state.average(state.labels)
    distances = np.empty(len(state.centres))
    for iteration in range(1, iter_max + 1):
        state.end_pass()
        moved = False
        for block in spans(len(state.x), state.block_rows):
            state.pause()
            moved |= macqueen_transfers(*state.arrays, distances, block.start, block.stop)
        if not moved:
            return state.result(iteration, None)
    return state.result(iter_max + 1, OUT_OF_ITERATIONS)
