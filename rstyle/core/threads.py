"""Running independent pieces of work on threads.

Callers split work by the size of the problem, never by the number of threads, and combine the
results in order. BLAS runs on one thread meanwhile. So results never depend on the core count.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import islice
from typing import Any

lazy from threadpoolctl import ThreadpoolController

from .checks import check_count

_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)
_blas_lock = threading.Lock()
_blas_users = 0
_blas_limit: Any = None


def thread_count() -> int:
    """The threads to use: RSTYLE_NUM_THREADS, or every core that the process may run on."""
    if _abandoned.get() is not None:
        return 1  # Already on one of our threads.
    if text := os.environ.get("RSTYLE_NUM_THREADS"):
        return check_count("RSTYLE_NUM_THREADS", int(text) if text.isdigit() else text, at_least=1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  SciPy brings a BLAS of its own, which must be loaded first.

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS on one thread, since its own threads change the order of its sums."""
    global _blas_users, _blas_limit
    with _blas_lock:
        if not _blas_users:
            _blas_limit = _blas().limit(limits=1)
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.restore_original_limits()


def stop_if_abandoned() -> None:
    """Long tasks call this between steps, so that Ctrl-C or another task's error stops them."""
    event = _abandoned.get()
    if event is not None and event.is_set():
        raise KeyboardInterrupt


def parallel_map[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """Yield ``function(item)`` in order. Only work that releases the GIL gains."""
    with serial_blas():
        workers = min(thread_count(), len(items))
        if workers <= 1:
            yield from map(function, items)
            return
        abandoned = threading.Event()

        def run(item: Item) -> Result:
            _abandoned.set(abandoned)
            stop_if_abandoned()
            return function(item)

        with ThreadPoolExecutor(workers, thread_name_prefix="rstyle") as pool:
            futures = (pool.submit(copy_context().run, run, item) for item in items)
            # A bounded look-ahead keeps the threads busy without piling up results.
            pending: deque[Future[Result]] = deque()
            try:
                pending.extend(islice(futures, 4 * workers))
                while pending:
                    result = pending.popleft().result()
                    pending.extend(islice(futures, 1))
                    yield result
            finally:
                abandoned.set()


def spans(total: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover ``range(total)``."""
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
