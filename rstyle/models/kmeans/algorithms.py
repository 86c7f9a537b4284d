"""One run of each algorithm, from given centres."""

import math

import numpy as np

from ...core.arithmetic import EPSILON
from ...core.errors import InputError
from ...core.threads import stop_if_abandoned
from . import loops, transfer_loops
from .partition import CONVERGED, OUT_OF_ITERATIONS, OUT_OF_QUICK_STEPS, QUICK_PASSES, Partition
from .state import State
from .text import Trace

# Below this many cells, making the means afresh costs less than keeping track of their error.
_WORTH_ADJUSTING = 1 << 14


def hartigan_wong(state: State, iter_max: int, trace: Trace | None = None) -> Partition:
    """Algorithm AS 136 of Hartigan and Wong (1979)."""
    count, k = len(state.x), len(state.centres)
    state.assign()
    state.average(state.labels)
    if not state.sizes.all():
        raise InputError(
            f"Cluster {state.sizes.argmin() + 1} is empty: no row is nearest to its centre. "
            "Try a better set of initial `centers`."
        )
    shared = state.centres, state.anchors, state.clusters
    blocks, distances = state.blocks(count), state.distances
    calm, fault = 0, CONVERGED
    for iteration in range(1, iter_max + 1):
        state.end_pass()
        transfer_loops.start_round(state.clusters, count, iteration == 1)
        for start, x, labels, rows in blocks:
            stop_if_abandoned()
            calm = transfer_loops.optimal_transfers(
                x, labels, rows, *shared, distances, start, calm, count
            )
        if trace:
            trace.optimal_pass(k, iteration, calm)
        if calm == count:
            break
        latest = _quick_stage(state, trace)
        if latest is None:
            fault = OUT_OF_QUICK_STEPS
        if latest is None or k == 2:  # Of two clusters, the second is the only other.
            break
        if latest:
            calm = 0
    else:
        iteration, fault = iter_max + 1, OUT_OF_ITERATIONS
    state.average(state.labels)
    return state.result(iteration, fault, by_column=True)


def _quick_stage(state: State, trace: Trace | None) -> int | None:
    """The step of the last quick transfer, 0 if there was none, or None if the steps ran out."""
    count, latest = len(state.x), 0
    shared = state.centres, state.anchors, state.clusters
    for done in range(0, QUICK_PASSES * count, count):
        state.end_pass()
        steps = min(count, QUICK_PASSES * count - 1 - done)  # R gives up ahead of the last step.
        for start, x, labels, rows in state.blocks(steps):
            stop_if_abandoned()
            latest = transfer_loops.quick_transfers(
                x, labels, rows, *shared, done + start, latest, count
            )
        if latest + count <= done + steps:
            return latest
        if trace and steps == count:
            until = state.clusters["changed_until"][:-1].tolist()
            trace.quick_pass(done + count, done + count - latest, until)
    return None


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
    shared = state.centres, state.anchors, state.clusters, state.distances
    blocks = state.blocks(len(state.x))
    for iteration in range(1, iter_max + 1):
        state.end_pass()
        moved = False
        for _, x, labels, rows in blocks:
            stop_if_abandoned()
            moved |= transfer_loops.macqueen_transfers(x, labels, rows, *shared)
        if not moved:
            return state.result(iteration, None)
    return state.result(iter_max + 1, OUT_OF_ITERATIONS)
