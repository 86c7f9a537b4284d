"""The result of ``table``: its cells, its arithmetic and its printout."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.checks import shown
from ..core.coercion import as_vector
from ..core.errors import InputError
from ..core.records import record
from ..core.vectors import Vector, level_text
from ..output.layout import grid, named_vector, padded
from ..output.printable import Printable
from ..output.strings import escaped
from ..output.values import format_cells
from .labels import automatic_index


@record
class Table(Printable):
    """Counts by level. NumPy reads it as an array.

    Index it as in R, by level or by position from 1: ``t["a", "TRUE"]``, ``t[1, 2]``, ``t[1, :]``.
    """

    values: NDArray[Any]
    names: Sequence[str]
    dimnames: Sequence[Sequence[str]]

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of levels of each dimension."""
        return self.values.shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Any:
        return iter(self.values)

    def __getitem__(self, key: Any) -> Any:
        wanted = key if isinstance(key, tuple) else (key,)
        if len(wanted) != len(self.names):
            raise InputError(f"The table needs {len(self.names)} levels, not {len(wanted)}.")
        places: Any = tuple(map(_place, wanted, self.dimnames, strict=True))
        whole = [d for d, place in enumerate(places) if isinstance(place, slice)]
        if not whole:
            return self.values.item(places)
        names, dimnames = [self.names[d] for d in whole], [self.dimnames[d] for d in whole]
        return Table(self.values[places], names, dimnames)

    def _combined(self, operation: Callable[[Any, Any], Any], other: Any) -> Table:
        if 0 < np.ndim(other) < self.values.ndim:
            raise InputError(
                "A vector could go with the table's rows or with its columns. Give it both "
                "dimensions, as in `t / t.sum(axis=1, keepdims=True)`."
            )
        return replace(self, values=operation(self.values, np.asarray(other)))

    def __truediv__(self, divisor: Any) -> Table:
        return self._combined(operator.truediv, divisor)

    def __mul__(self, factor: Any) -> Table:
        return self._combined(operator.mul, factor)

    __rmul__ = __mul__

    def __round__(self, digits: int = 0) -> Table:
        return replace(self, values=self.values.round(digits))

    def sum(self, axis: int | None = None, **numpy_arguments: Any) -> Any:
        """The total, or the totals along an axis."""
        return self.values.sum(axis, **numpy_arguments)

    def to_pandas(self) -> pd.Series | pd.DataFrame:
        """A DataFrame for two dimensions, otherwise a Series."""
        indexes = [
            pd.Index(d, name=n or None) for n, d in zip(self.names, self.dimnames, strict=True)
        ]
        if len(indexes) == 2:
            return pd.DataFrame(self.values, *indexes, copy=True)
        index = indexes[0] if len(indexes) == 1 else pd.MultiIndex.from_product(indexes)
        return pd.Series(self.values.ravel(), index=index, copy=True)

    def long_form(self) -> pd.DataFrame:
        """A row for each cell, with its count as `Freq`: R's ``as.data.frame``."""
        places = np.unravel_index(np.arange(self.values.size), self.shape, order="F")
        columns: dict[str, Any] = {
            name or f"Var{d + 1}": Vector("factor", places[d], levels=self.dimnames[d]).to_array()
            for d, name in enumerate(self.names)
        }
        counts = self.values.flatten("F")
        return pd.DataFrame({**columns, "Freq": counts}, automatic_index(len(counts)))

    def format(self, digits: int | None = None) -> str:
        if not self.values.size:
            return f"< table of extent {' x '.join(map(str, self.shape))} >\n"
        cells = np.array(
            padded(format_cells(as_vector(self.values.ravel(), "x"), digits)), dtype=object
        )
        cells = cells.reshape(self.shape)
        labels = [[escaped(level) for level in levels] for levels in self.dimnames]
        if len(labels) == 1:
            return f"{self.names[0]}\n{named_vector(labels[0], cells.tolist())}"
        titles = (self.names[0], self.names[1])
        if len(labels) == 2:
            return grid(cells.T.tolist(), labels[0], labels[1], titles=titles)
        pages = []
        for backwards in product(*map(range, self.shape[:1:-1])):
            at = backwards[::-1]
            fixed = "".join(
                f", {self.names[d]} = {self.dimnames[d][i]}" for d, i in enumerate(at, 2)
            )
            page = grid(cells.T[backwards].tolist(), labels[0], labels[1], titles=titles)
            pages.append(f", {fixed}\n\n{page}\n")
        return "".join(pages)


def _place(key: Any, levels: Sequence[str]) -> int | slice:
    """Where a level, or a position from 1, is along one dimension; ``:`` takes all of it."""
    if isinstance(key, slice) and key == slice(None):
        return key
    if isinstance(key, int | np.integer) and not isinstance(key, bool):
        if 1 <= key <= len(levels):
            return int(key) - 1
        raise InputError(
            f"A number is a position in the table, from 1 to {len(levels)}, so {key} is out of "
            f'range. Give a level as text, such as "{key}".'
        )
    if level_text(key) not in levels:
        raise InputError(f"The table has no level {key!r}; its levels are {shown(list(levels))}.")
    return levels.index(level_text(key))
