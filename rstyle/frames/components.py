"""Handing out a result's components so that editing one leaves the result as it was."""

from collections.abc import Callable
from dataclasses import FrozenInstanceError
from typing import Any

import numpy as np
import pandas as pd


def sealed[Class: type](*names: str) -> Callable[[Class], Class]:
    """Guard these fields and cached properties of a record.

    Each reading gives a pandas object of its own, which is copied only on a write, or a read-only
    array.
    """

    def seal(cls: Class) -> Class:
        for name in names:
            setattr(cls, name, _Sealed(name, getattr(vars(cls).get(name), "func", None)))
        return cls

    return seal


class _Sealed:
    def __init__(self, name: str, compute: Callable[[Any], Any] | None) -> None:
        self.name, self.compute = name, compute
        self.__doc__ = compute and compute.__doc__

    def __get__(self, result: Any, owner: type | None = None) -> Any:
        if result is None:
            return self
        kept = vars(result)
        if self.name not in kept and self.compute is not None:
            kept[self.name] = self.compute(result)
        value = kept[self.name]
        if isinstance(value, pd.Series | pd.DataFrame):
            return value.copy(deep=False)
        if isinstance(value, np.ndarray):
            value = value.view()
            value.flags.writeable = False
        return value

    def __set__(self, result: Any, value: Any) -> None:
        """Having this makes Python call `__get__` even for a value that the result holds."""
        raise FrozenInstanceError(f"cannot change {self.name!r}")
