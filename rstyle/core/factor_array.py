"""The ``pandas.Categorical`` that users get for a factor.

A factor's levels are text. In R, ``factor(cyl) == 4`` and ``predicted != truth`` find the level
"4" all the same, where pandas would answer False for every row and say nothing.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

_LOGICALS = {"FALSE": 0.0, "TRUE": 1.0}


def _number_of(level: str) -> float | None:
    """The number or logical that a level spells, if any."""
    with suppress(ValueError):
        return int(level) if level.isdigit() else float(_LOGICALS.get(level, level))
    return None


class Level(str):
    """A level outside its factor, which still equals the number or logical that it spells."""

    __hash__ = str.__hash__

    @cached_property
    def _number(self) -> float | None:
        return _number_of(self)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float | np.number | np.bool_):
            return bool(self._number == other)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def _by_level(method: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def compare(self: Factor, other: Any) -> Any:
        return method(self, self._respelt(other))

    return compare


class Factor(pd.Categorical):
    """A Categorical of text levels, which numbers and logicals match as they do in R."""

    # Above pandas' own arrays, so that a nullable one on the left leaves the comparison to us.
    __pandas_priority__ = pd.Categorical.__pandas_priority__ + 1

    __eq__ = _by_level(pd.Categorical.__eq__)
    __ne__ = _by_level(pd.Categorical.__ne__)
    __lt__ = _by_level(pd.Categorical.__lt__)
    __le__ = _by_level(pd.Categorical.__le__)
    __gt__ = _by_level(pd.Categorical.__gt__)
    __ge__ = _by_level(pd.Categorical.__ge__)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if dtype not in (None, object) or copy is False or not self._levels_by_number():
            return super().__array__(dtype, copy)
        levels = [Level(level) if isinstance(level, str) else level for level in self.categories]
        return np.array([*levels, np.nan], dtype=object)[self.codes]

    def map(self, mapper: Any, na_action: Any = None) -> Any:
        if type(mapper) is dict:
            levels = self._levels_by_number()
            mapper = {levels.get(key, key): value for key, value in mapper.items()} | mapper
        return super().map(mapper, na_action)

    def isin(self, values: Any) -> Any:
        return super().isin(self._respelt(list(values) if is_list_like(values) else values))

    @classmethod
    def _concat_same_type(cls, to_concat: Any, axis: int = 0) -> Factor:
        """pandas' hook for ``concat``, which would give a plain Categorical."""
        joined = super()._concat_same_type(to_concat, axis)
        return joined if isinstance(joined, cls) else cls(joined)

    def _respelt(self, other: Any) -> Any:
        """`other`, with each number that a level spells replaced by that level."""
        if isinstance(other, Real | np.bool_):
            return self._levels_by_number().get(other, other)
        if isinstance(other, pd.Series | pd.Index | pd.DataFrame) or not is_list_like(other):
            return other  # pandas unwraps its containers and asks again.
        if isinstance(other, pd.Categorical) and other.categories.dtype.kind not in "biuf":
            return other
        if np.ndim(other) != 1 or not (levels := self._levels_by_number()):
            return other
        codes, distinct = pd.factorize(pd.Series(other, copy=False))
        return np.array([*(levels.get(value, value) for value in distinct), None], object)[codes]

    def _levels_by_number(self) -> dict[Any, str]:
        found: dict[Any, str] = {}
        for level in self.categories.tolist():
            if isinstance(level, str) and (number := _number_of(level)) is not None:
                found.setdefault(number, level)
        return found
