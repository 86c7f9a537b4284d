"""Keeping ``import rstyle`` quick."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause the garbage collector, and count what was made meanwhile as long-lived.

    Importing makes no garbage, but enough objects to set off a walk over all of pandas' too,
    which would be a quarter of our import time.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # Objects that the program froze must stay so.
            gc.freeze()
            gc.unfreeze()  # Moves them to the oldest generation, unvisited.
        if was_enabled:
            gc.enable()
