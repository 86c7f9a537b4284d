"""A clustering in progress, and the steps that all three algorithms take on it."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.threads import parallel_map, spans, stop_if_abandoned, thread_count
from . import loops, nearest_loops
from .cells import new_tile
from .partition import Partition

# A block of rows takes at most this many multiplications, so Ctrl-C is seen soon.
_BLOCK_WORK = 1 << 27
_WORTH_SCREENING = 1 << 16
_WORTH_THREADS = 1 << 24
# Fetching a row, and each of its cells, costs about as much as this many multiplications.
_ROW_OVERHEAD, _CELL_OVERHEAD = 100, 16
_SINGLE_RANGE = 1e12

_Screen = tuple[Floats, nearest_loops.Singles]


class State:
    """Labels, centres and distance bounds for the rows of `x`, which is C-ordered.

    `largest` is the largest absolute cell of `x` and `centres`. `tick` is told of the passes
    over the rows as they end.
    """

    def __init__(
        self,
        x: Floats,
        centres: Floats,
        largest: float,
        tick: Callable[[int], None] = lambda passes: None,
    ) -> None:
        self.x = x
        self.largest = largest
        self.centres = centres.copy()
        self.anchors = centres.copy()
        self.sums = np.empty(centres.shape)
        self.labels = np.zeros(len(x), dtype=np.uint32)
        self.rows = np.zeros(len(x), dtype=loops.ROW)
        self.clusters = np.zeros(len(centres) + 1, dtype=loops.CLUSTER)
        self.block_rows = max(1, _BLOCK_WORK // (centres.size + 8 * len(centres)))
        self.tick = tick
        self._expiry: Floats | None = None

    @property
    def arrays(self) -> tuple[Floats, loops.Labels, loops.Records, Floats, Floats, loops.Records]:
        """The arguments that every transfer loop starts with."""
        return self.x, self.labels, self.rows, self.centres, self.anchors, self.clusters

    def pause(self) -> None:
        """Between blocks of rows, heed Ctrl-C and let the progress bar appear."""
        stop_if_abandoned()
        self.tick(0)

    def assign(self, slack: float = 0.0) -> bool:
        """Label each row with its nearest centre; say whether any is within `slack` of a tie."""
        (count, width), cells = self.x.shape, self.centres.size
        if count * cells < _WORTH_SCREENING:
            return self._compare_all(np.arange(count)) <= slack
        few = False
        if self._expiry is None:
            self._expiry, found = np.zeros(count), np.arange(count)
        else:
            (due,) = (self._expiry <= self.clusters["reach"][-1] + slack).nonzero()
            flags = np.empty(len(due), dtype=bool)
            nearest_loops.check_bounds(
                self.labels, self.rows, self.clusters, slack, due, flags, self._expiry
            )
            found = due.compress(flags)
            # Otherwise comparing two centres first does not pay: on a long row, two sums in order
            # take as long as screening several centres.
            few = len(found) < count / 2 and width < 32 + 4 * len(self.centres)
        settle = partial(self._settle, few, self._screen(), slack)
        if len(found) * (cells + _ROW_OVERHEAD + _CELL_OVERHEAD * width) < _WORTH_THREADS:
            return settle(found) <= slack
        size = min(self.block_rows, -(-len(found) // thread_count()))
        return min(parallel_map(settle, [found[span] for span in spans(len(found), size)])) <= slack

    def _screen(self) -> _Screen | None:
        """The centres in the form that `screen_all` takes, if single precision can hold them."""
        k, width = self.centres.shape
        if k == 1 or not 1 / _SINGLE_RANGE < self.largest < _SINGLE_RANGE:
            return None
        shifted = self.centres - self._origin
        weights = np.zeros((k, -(-width // 4) * 4 + 1), dtype=np.float32)
        weights[:, :width] = -2 * shifted
        weights[:, -1] = np.square(shifted).sum(axis=1)
        return self._origin, weights

    @cached_property
    def _origin(self) -> Floats:
        return np.sort(self.centres, axis=0)[(~np.isnan(self.centres[:, 0])).sum() // 2]

    def _settle(self, few: bool, screen: _Screen | None, slack: float, found: Ints) -> float:
        self.pause()
        known = self.labels, self.rows, self.clusters, slack
        flags = np.empty(len(found), dtype=bool)
        if few:
            nearest_loops.compare_two(self.x, self.centres, *known, found, flags)
            found = found.compress(flags)
        if screen is not None:
            height = screen[1].shape[1] - 1 + nearest_loops.SPARE_TILE_ROWS
            tile = new_tile(height, len(self.x), np.float32)
            nearest_loops.screen_all(self.x, *screen, *known, found, flags, tile)
            found = found.compress(flags[: len(found)])
        return self._compare_all(found)

    def _compare_all(self, found: Ints) -> float:
        distances = np.empty(len(self.centres))  # Each thread needs its own.
        return nearest_loops.compare_all(
            self.x, self.centres, self.labels, self.rows, self.clusters, found, distances
        )

    def average(self, labels: loops.Labels) -> None:
        """Move the centres to the means of the clusters that `labels` gives."""
        loops.average(self.x, labels, self.sums, self.centres, self.clusters)

    def end_pass(self) -> None:
        """Account for the centres' moves. Call it after `average`, before bounds are read."""
        loops.drop_anchors(self.centres, self.anchors, self.clusters)
        self.tick(1)

    def result(self, iterations: int, fault: int | None, *, by_column: bool = False) -> Partition:
        """The partition as it stands. The order of its sums decides between tied starts."""
        within = np.zeros(len(self.centres))
        stride = 1 if by_column else self.x.shape[1]
        loops.within_squares(self.x, self.labels, self.centres, stride, within)
        sizes = self.clusters["size"][:-1].astype(np.int64)
        return Partition(self.labels, self.centres, sizes, within, iterations, fault)
