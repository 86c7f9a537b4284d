"""Choosing the starting centres, running each start and keeping the best.

This module loads Numba, so `model` imports it only when it is needed.
"""

from collections.abc import Iterable
from contextlib import closing

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.errors import InputError
from ...core.random.sampling import sample_positions
from ...core.threads import parallel_map
from ...output.progress import Progress
from . import loops
from .algorithms import lloyd, macqueen
from .hartigan_wong import hartigan_wong, small_hartigan_wong
from .partition import Partition, empty_cluster_error, report_faults
from .state import State
from .text import Trace

_WORTH_THREADS = 1 << 17
# Below both of these, a fit is over too soon to need a progress bar or Ctrl-C.
_SMALL, _FEW_ITERATIONS = 1 << 19, 1000


def distinct_rows(x: Floats) -> Ints:
    """Where each distinct row first occurs. `x` is C-ordered and has no negative zero."""
    table = np.zeros(2 << len(x).bit_length(), dtype=np.int64)
    found = np.empty(len(x), dtype=np.int64)
    return found[: loops.first_occurrences(x.view(np.int64), table, found)]


def draw_starts(x: Floats, k: int, nstart: int) -> list[Ints]:
    """The rows that each start takes as centres, drawn as R draws them.

    A single start tries all the rows first, and draws again if it got the same point twice.
    """
    if nstart == 1 and k <= len(x):
        rows = sample_positions(len(x), k)
        if len(distinct_rows(x[rows])) == k:
            return [rows]
    distinct = distinct_rows(x)
    if len(distinct) < k:
        raise InputError(
            f"`centers` asks for {k} clusters, but `x` has only {len(distinct)} distinct "
            f"row{'s' * (len(distinct) != 1)}."
        )
    return [distinct[sample_positions(len(distinct), k)] for _ in range(nstart)]


def best_partition(
    x: Floats,
    largest: float,
    centres: Floats | int,
    nstart: int,
    algorithm: str,
    iter_max: int,
    trace: Trace | None,
) -> Partition:
    """The first run with the least sum of squares, from given `centres` or from `nstart` draws."""
    if isinstance(centres, int):
        k, points, starts = centres, x, draw_starts(x, centres, nstart)
    else:
        k, points, starts = len(centres), centres, [distinct_rows(centres)]
        if len(starts[0]) < k:
            repeat = np.setdiff1d(np.arange(k), starts[0])[0] + 1
            raise InputError(
                f"`centers` must be distinct, but row {repeat} repeats an earlier one."
            )
        largest = max(largest, np.abs(centres).max())
    if k == 1:
        algorithm = "MacQueen"
    if algorithm == "Hartigan-Wong" and k == len(x):
        raise InputError(
            f"`centers` asks for {k} clusters of {k} rows, but Hartigan-Wong needs more rows "
            "than clusters."
        )
    several, work = len(starts) > 1, x.size * k
    brief = work * len(starts) < _SMALL and iter_max <= _FEW_ITERATIONS
    if algorithm == "Hartigan-Wong" and brief and not trace:
        return _best(small_hartigan_wong(x, points[np.array(starts)], iter_max))
    with Progress("kmeans", *((len(starts), "start") if several else (None, "pass"))) as progress:

        def run(rows: Ints) -> Partition:
            state = State(
                x, points[rows], largest, lambda passes: progress.advance(0 if several else passes)
            )
            if algorithm == "Hartigan-Wong":
                partition = hartigan_wong(state, iter_max, trace)
            else:
                partition = (lloyd if algorithm == "Lloyd" else macqueen)(state, iter_max)
            progress.advance(several)
            return partition

        if not several or trace or work < _WORTH_THREADS:
            return _best(map(run, starts))
        with closing(parallel_map(run, starts)) as partitions:  # type: ignore[type-var]
            return _best(partitions)


def _best(partitions: Iterable[Partition]) -> Partition:
    def total(partition: Partition) -> float:
        report_faults(partition)
        return float(np.add.accumulate(partition.within, dtype=np.longdouble)[-1])

    best = min(partitions, key=total)
    if not best.sizes.all():  # R's Lloyd and MacQueen return it, with NaN for a centre.
        raise empty_cluster_error(best)
    return best
