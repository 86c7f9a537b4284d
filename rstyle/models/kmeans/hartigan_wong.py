"""Algorithm AS 136 of Hartigan and Wong (1979): optimal and quick transfers in turn.

The stages are written once, in the Python that Numba compiles. A large problem runs them as they
are, so that it can show progress and be interrupted. A small one runs all its starts in one
compiled call, since there the interpreter would take most of the time.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from ...core.arithmetic import Floats, Ints
from ...core.compiling import OPTIONS, compiled
from .loops import CLUSTER, ROW, Labels, Records, average, drop_anchors, within_squares
from .nearest_loops import compare_all
from .partition import (
    CONVERGED,
    EMPTY_CLUSTER,
    OUT_OF_ITERATIONS,
    OUT_OF_QUICK_STEPS,
    QUICK_PASSES,
    Partition,
)
from .state import State
from .text import Trace
from .transfer_loops import optimal_transfers, quick_transfers, start_round


class _Watch(NamedTuple):
    """Who is told of the passes over a large problem."""

    state: State
    trace: Trace | None

    def optimal_pass(self, iteration: int, calm: int) -> None:
        self.state.tick(1)
        if self.trace:
            self.trace.optimal_pass(len(self.state.centres), iteration, calm)

    def quick_pass(self, step: int, calm: int) -> None:
        self.state.tick(1)
        if self.trace:
            self.trace.quick_pass(step, calm, self.state.clusters["changed_until"][:-1].tolist())


@register_jitable(**OPTIONS)
def _stages(
    x: Floats,
    labels: Labels,
    rows: Records,
    centres: Floats,
    anchors: Floats,
    clusters: Records,
    sums: Floats,
    distances: Floats,
    iter_max: int,
    block: int,
    watch: _Watch | None,
) -> tuple[int, int]:
    """Go on from the first labels, `block` rows at a time. Returns the iterations and the fault."""
    count, k = len(x), len(centres)
    calm: Any = np.int64(0)  # For a literal 0, Numba would compile the loops a second time.
    average(x, labels, sums, centres, clusters)
    for c in range(k):
        if clusters[c]["size"] == 0:
            return 0, EMPTY_CLUSTER
    for iteration in range(1, iter_max + 1):
        drop_anchors(centres, anchors, clusters)
        start_round(clusters, count, iteration == 1)
        for start in range(0, count, block):
            if watch is not None:
                watch.state.pause()
            stop = min(start + block, count)
            calm = optimal_transfers(
                x, labels, rows, centres, anchors, clusters, distances, start, stop, calm
            )
        if watch is not None:
            watch.optimal_pass(iteration, calm)
        if calm == count:
            return iteration, CONVERGED
        done: Any = np.int64(0)
        latest = done
        while True:
            drop_anchors(centres, anchors, clusters)
            steps = min(count, QUICK_PASSES * count - 1 - done)  # R gives up before the last step.
            for start in range(0, steps, block):
                if watch is not None:
                    watch.state.pause()
                stop = min(start + block, steps)
                latest = quick_transfers(
                    x, labels, rows, centres, anchors, clusters, start, stop, done, latest
                )
            done += steps
            if done >= latest + count:
                break
            if steps < count:
                return iteration, OUT_OF_QUICK_STEPS
            if watch is not None:
                watch.quick_pass(done, done - latest)
        if k == 2:  # The second cluster is the only other, so the quick stage has tried them all.
            return iteration, CONVERGED
        if latest:
            calm = 0
    return iter_max + 1, OUT_OF_ITERATIONS


def hartigan_wong(state: State, iter_max: int, trace: Trace | None) -> Partition:
    """One run, from the centres of `state`."""
    state.assign()
    distances = np.empty(len(state.centres))
    iterations, fault = _stages(
        *state.arrays, state.sums, distances, iter_max, state.block_rows, _Watch(state, trace)
    )
    state.average(state.labels)
    return state.result(iterations, fault, by_column=True)


@compiled
def _all_starts(
    x: Floats,
    labels: Labels,
    centres: Floats,
    clusters: Records,
    within: Floats,
    endings: Ints,
    rows: Records,
    positions: Ints,
    scratch: Floats,
    iter_max: int,
) -> None:
    anchors, sums, distances = scratch[0], scratch[1], within[len(labels)]
    for start in range(len(labels)):
        own, means, records = labels[start], centres[start], clusters[start]
        for c in range(len(means)):
            for j in range(x.shape[1]):
                anchors[c, j] = means[c, j]
        compare_all(x, means, own, rows, records, positions, distances)
        endings[start, 0], endings[start, 1] = _stages(
            x, own, rows, means, anchors, records, sums, distances, iter_max, len(x), None
        )
        average(x, own, sums, means, records)
        within_squares(x, own, means, np.int64(1), within[start])


def small_hartigan_wong(x: Floats, centres: Floats, iter_max: int) -> list[Partition]:
    """A run from each matrix in the stack `centres`, which is overwritten."""
    starts, k, width = centres.shape
    labels = np.empty((starts, len(x)), dtype=np.uint32)
    clusters = np.zeros((starts, k + 1), dtype=CLUSTER)
    within, endings = np.zeros((starts + 1, k)), np.empty((starts, 2), dtype=np.int64)
    scratch = np.empty(len(x), dtype=ROW), np.arange(len(x)), np.empty((2, k, width))
    _all_starts(x, labels, centres, clusters, within, endings, *scratch, iter_max)
    sizes = clusters["size"][:, :k].astype(np.int64)
    runs = zip(labels, centres, sizes, within[:starts], *endings.T.tolist(), strict=True)
    return [Partition(*run) for run in runs]
