"""A clustering in progress, and the steps that all three algorithms take on it."""

from collections.abc import Callable

import numpy as np

from ...core.arithmetic import Floats
from ...core.threads import parallel_map, spans, stop_if_abandoned, thread_count
from . import loops
from .partition import Partition

# A block of rows takes at most this many multiplications, so Ctrl-C is seen soon.
_BLOCK_WORK = 1 << 27
_WORTH_THREADS = 1 << 22
_TILE_ROWS = 128


class State:
    """Labels, centres and distance bounds for the rows of `x`, which is C-ordered.

    `tick` is called after each pass over the rows.
    """

    def __init__(self, x: Floats, centres: Floats, tick: Callable[[], None] = lambda: None) -> None:
        self.x = x
        self.centres = centres.copy()
        self.anchors = centres.copy()
        self.sums = np.empty(centres.shape)
        self.labels = np.zeros(len(x), dtype=np.uint32)
        self.rows = np.zeros(len(x), dtype=loops.ROW)
        self.clusters = np.zeros(len(centres) + 1, dtype=loops.CLUSTER)
        self.block_rows = max(_TILE_ROWS, _BLOCK_WORK // (centres.size + 8 * len(centres)))
        self._tick = tick
        self._has_bounds = False

    @property
    def sizes(self) -> Floats:
        """The number of rows in each cluster."""
        return self.clusters["size"][:-1]

    def blocks(self, count: int) -> list[tuple[int, Floats, loops.Labels, loops.Records]]:
        """The first `count` rows in blocks: where each starts, its data, labels and bounds."""
        if count == len(self.x) <= self.block_rows:
            return [(0, self.x, self.labels, self.rows)]
        return [
            (span.start, self.x[span], self.labels[span], self.rows[span])
            for span in spans(count, self.block_rows)
        ]

    def assign(self, slack: float = 0.0) -> bool:
        """Label each row with its nearest centre; say whether any is within `slack` of a tie."""
        count = len(self.x)
        if count * self.centres.size < _WORTH_THREADS:
            close = self._assign(self.x, self.labels, self.rows, slack)
        else:
            parts = spans(count, min(self.block_rows, -(-count // thread_count())))
            results = parallel_map(
                lambda span: self._assign(self.x[span], self.labels[span], self.rows[span], slack),
                parts,
            )
            close = sum(results) > 0
        self._has_bounds = True
        return close

    def _assign(self, x: Floats, labels: loops.Labels, rows: loops.Records, slack: float) -> bool:
        stop_if_abandoned()
        arguments = x, self.centres, labels, rows, self.clusters, slack
        if self._has_bounds:
            found = np.empty(len(x), dtype=np.uint32)
            found = found[: loops.unsettled_rows(labels, rows, self.clusters, slack, found)]
            found = found[: loops.compare_two(*arguments, found)]
        else:
            found = np.arange(len(x), dtype=np.uint32)
        tile = np.empty((x.shape[1] + 6, min(len(x), _TILE_ROWS)))
        return loops.compare_all(*arguments, found, tile)

    def average(self, labels: loops.Labels) -> None:
        """Move the centres to the means of the clusters that `labels` gives."""
        loops.average(self.x, labels, self.sums, self.centres, self.clusters)

    def end_pass(self) -> None:
        """Account for the centres' moves. Call it after `average`, before bounds are read."""
        loops.drop_anchors(self.centres, self.anchors, self.clusters)
        self._tick()

    def result(self, iterations: int, fault: int | None, *, by_column: bool = False) -> Partition:
        """The partition as it stands. The order of its sums decides between tied starts."""
        within = np.zeros(len(self.centres))
        stride = 1 if by_column else self.x.shape[1]
        loops.within_squares(self.x, self.labels, self.centres, stride, within)
        sizes = self.sizes.astype(np.int64)
        return Partition(self.labels, self.centres, sizes, within, iterations, fault)
