"""A progress bar for work that turns out to be long."""

import sys
import threading
import time
from typing import Any

lazy from tqdm import tqdm

_DELAY = 2.0


class Progress:
    """Shows a bar once two seconds have passed, in a terminal or a notebook only.

    Use it in a ``with`` block. Any thread may call `advance`.
    """

    def __init__(self, description: str, total: float | None = None, unit: str = "step") -> None:
        self._style = {"desc": description, "total": total, "unit": unit}
        self._started = time.monotonic()
        self._done: float = 0
        self._bar: Any = None
        self._lock = threading.Lock()

    def advance(self, amount: float = 1) -> None:
        """Count more work as done."""
        with self._lock:
            self._done += amount
            if self._bar is not None:
                self._bar.update(amount)
            elif time.monotonic() - self._started > _DELAY and _is_watched():
                self._bar = tqdm(initial=self._done, leave=False, **self._style)  # type: ignore[call-overload]

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
