"""The grid of parameters."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from ....core.arithmetic import Ints
from ....core.checks import shown
from ....core.errors import InputError, InputTypeError, LimitError
from ....core.names import r_spelling
from ....core.random.sampling import sample_positions
from ....core.records import record

MOST_POINTS = 1_000_000
_SCIENTIFIC_FROM = 100_000


@record
class Grid:
    """The values of each parameter, and the `numbers`, from 0, of the combinations to try.

    As in R's ``expand.grid``, the first parameter runs fastest.
    """

    ranges: dict[str, list[Any]]
    numbers: Ints

    def __len__(self) -> int:
        return len(self.numbers)

    def _positions(self) -> dict[str, Ints]:
        shape = [len(values) for values in self.ranges.values()]
        positions = np.unravel_index(self.numbers, shape or [1], order="F")
        return dict(zip(self.ranges, positions, strict=False))

    def points(self) -> list[dict[str, Any]]:
        """Each combination, as keyword arguments."""
        chosen = {name: at.tolist() for name, at in self._positions().items()}
        return [
            {name: self.ranges[name][at[k]] for name, at in chosen.items()}
            for k in range(len(self))
        ]

    def table(self, r_names: bool) -> pd.DataFrame:
        """A row for each combination. `r_names` spells the parameters with R's dots."""
        columns = {
            r_spelling(name) if r_names else name: _column(self.ranges[name])[at]
            for name, at in self._positions().items()
        }
        return pd.DataFrame(columns or {"dummyparameter": [0.0]}, index=self.numbers + 1)


def _column(values: list[Any]) -> Any:
    if all(isinstance(value, str) for value in values):
        return pd.Categorical(values, categories=list(dict.fromkeys(values)))
    if all(isinstance(value, Real | np.bool_) for value in values):
        # R's c(1, 100000) holds doubles, and prints otherwise than integers would.
        is_large = any(isinstance(v, Integral) and abs(int(v)) >= _SCIENTIFIC_FROM for v in values)
        return np.array(values, dtype=float if is_large else None)
    return np.fromiter(values, dtype=object)


def check_ranges(ranges: object) -> dict[str, list[Any]]:
    """Each parameter's values as a list. A scalar, a function or a dict is one value."""
    if not isinstance(ranges, Mapping | None):
        raise InputTypeError(
            f'`ranges` must be a dict such as {{"cost": [1, 10]}}, not {shown(ranges)}.'
        )
    lists = {}
    for name, values in (ranges or {}).items():
        if isinstance(values, np.ndarray | pd.Series | pd.Index):
            values = values.tolist()
        is_single = isinstance(values, str | Mapping) or not isinstance(values, Iterable)
        lists[str(name)] = [values] if is_single else list(values)
        if not lists[str(name)]:
            raise InputError(f"There are no values of `{name}` to try.")
    return lists


def make_grid(ranges: dict[str, list[Any]], random: int) -> Grid:
    """All combinations, or a sample of `random` of them."""
    count = math.prod(map(len, ranges.values()))
    if count > MOST_POINTS:
        raise LimitError(f"The grid has {count:,} points, and the limit is {MOST_POINTS:,}.")
    return Grid(ranges, sample_positions(count, min(random, count)) if random else np.arange(count))
