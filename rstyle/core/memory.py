"""Refusing a job that cannot fit in memory, before it starts."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
lazy import resource

import numpy as np

from .errors import LimitError

_HEAP_GAP = 24 << 20
_HEAP_PIECE = 96 << 10  # Larger ones would be mapped, each apart from the heap.

_ALWAYS_FITS = 2**27
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def memory_limit() -> float:
    """Bytes that this process may use: the machine's, its container's or its own cap."""
    if sys.platform == "win32":
        return float(2**36)
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    with suppress(OSError, ValueError):
        limits.append(int(_CONTAINER_LIMIT.read_text()))
    return float(min(limit for limit in limits if limit > 0))


def check_memory(needed: float, what: str, advice: str = "") -> None:
    """Raise if `what` needs more than three quarters of the memory that there is."""
    if needed > _ALWAYS_FITS and needed > 0.75 * (limit := memory_limit()):
        raise LimitError(
            f"{what} needs {needed / 1e9:,.1f} GB, and there is room for "
            f"{0.75 * limit / 1e9:,.1f} GB. {advice}".rstrip()
        )


@contextmanager
def reused_heap() -> Iterator[None]:
    """Let short-lived arrays reuse one another's memory, where the allocator would not.

    Dask starts its workers with MALLOC_TRIM_THRESHOLD_ set, so glibc hands every freed array back
    to the system, and faulting its pages in again takes six times as long as a fit. It cannot hand
    back a gap below memory that is in use, and it fills such gaps first. So we leave one.
    """
    pieces = [np.empty(_HEAP_PIECE, np.uint8) for _ in range(_HEAP_GAP // _HEAP_PIECE)]
    del pieces[:-1]
    yield
