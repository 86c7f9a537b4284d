"""Keeping compiled loops interruptible, and their progress visible.

Python handles Ctrl-C only between its own instructions. So the solver runs on another thread and
reads a flag at every step, while the calling thread waits, shows progress and can set the flag.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextvars import copy_context

import numpy as np

from ...core.arithmetic import Floats
from ...core.kernels import Kernel
from ...core.threads import parallel_map, stop_if_abandoned, thread_count
from ...output.progress import Progress

STOP, ITERATIONS, ALLOWANCE = range(3)
_UNLIMITED = np.iinfo(np.int64).max
_BRIEF_ITERATIONS = 50_000
_GLANCE = 0.1
_THREADED_ROWS = 400
_SMALL_CELLS = 1 << 15


class Watch:
    """Watches over one job. The bar counts the solver's iterations, unless it is told not to."""

    def __init__(self, progress: Progress | None = None, counts_iterations: bool = True) -> None:
        self.signals = np.array([0, 0, _UNLIMITED], dtype=np.int64)
        self.workers = 1  # The most threads at work at once, which share the kernel cache's memory.
        self._progress, self._counts_iterations = progress, counts_iterations
        self._caller, self._shown = threading.current_thread(), 0

    def check(self) -> None:
        """Stop a thread whose result is no longer wanted."""
        if self.signals[STOP]:
            raise KeyboardInterrupt

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item], parallel: bool = True
    ) -> list[Result]:
        """``function(item)`` for each item, off the calling thread."""

        def checked(item: Item) -> Result:
            self.check()
            return function(item)

        def run() -> list[Result]:
            workers = min(thread_count(), len(items)) if parallel else 1
            self.workers = max(self.workers, workers)
            return list((parallel_map if workers > 1 else map)(checked, items))

        if threading.current_thread() is not self._caller:
            return run()
        future: Future[list[Result]] = Future()

        def report() -> None:
            try:
                future.set_result(run())
            except BaseException as error:
                if not self.signals[STOP]:  # An unwanted traceback would keep the cache alive.
                    future.set_exception(error)

        try:
            threading.Thread(target=copy_context().run, args=[report], daemon=True).start()
            while not wait([future], _GLANCE).done:
                stop_if_abandoned()
                self._show()
            return future.result()
        except BaseException:
            self.signals[STOP] = 1
            raise

    def each[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item], x: Floats, kernel: Kernel
    ) -> list[Result]:
        """As `map`, for fits to the rows `x`. The user's own kernel need not be safe on threads."""
        if len(x) < _THREADED_ROWS and len(items) * x.size < _SMALL_CELLS:
            return self._try_here(function, items)
        return self.map(function, items, len(x) >= _THREADED_ROWS and kernel.function is None)

    def _try_here[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """As `map`, for a small job that can be begun again. Mostly it ends with no thread made."""
        if self.signals[ALLOWANCE] != _UNLIMITED:  # A part of such a job.
            return [function(item) for item in items]
        if threading.current_thread() is self._caller:
            self.signals[ALLOWANCE] = self.signals[ITERATIONS] + _BRIEF_ITERATIONS
            try:
                return [function(item) for item in items]
            except KeyboardInterrupt:
                if not self.signals[STOP]:  # The user's own, and not the end of the allowance.
                    raise
            finally:
                self.signals[STOP], self.signals[ALLOWANCE] = 0, _UNLIMITED
        return self.map(function, items, parallel=False)

    def _show(self) -> None:
        if self._progress is not None:
            count = int(self.signals[ITERATIONS]) if self._counts_iterations else 0
            self._progress.advance(count - self._shown)
            self._shown = count
