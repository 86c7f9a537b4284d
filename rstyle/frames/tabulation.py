"""Contingency tables: R's ``table``."""

import ast
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.callsite import typed_arguments
from ..core.checks import check_choice
from ..core.coercion import as_vector
from ..core.errors import InputError
from ..core.memory import check_memory
from ..core.public import public
from ..core.records import record
from ..core.vectors import Vector, level_text
from ..output.layout import grid, named_vector, padded
from ..output.printable import Printable
from ..output.strings import escaped
from ..output.values import format_cells
from .columns import as_columns, is_frame
from .factors import as_factor
from .labels import common_index, index_of

_NA = "<NA>"


@record
class Table(Printable):
    """Counts by level. Index it by level, as in ``t["a", "TRUE"]``; NumPy reads it as an array."""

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
        for level, known in zip(map(level_text, wanted), self.dimnames, strict=True):
            if level not in known:
                raise InputError(f"The table has no level {level!r}; its levels are {known[:20]}.")
        return self.values.item(
            *(d.index(level_text(k)) for k, d in zip(wanted, self.dimnames, strict=True))
        )

    def __truediv__(self, divisor: float) -> "Table":
        return replace(self, values=self.values / divisor)

    def __mul__(self, factor: float) -> "Table":
        return replace(self, values=self.values * factor)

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
            page = grid(
                cells.T[backwards].tolist(),
                labels[0],
                labels[1],
                titles=titles,
            )
            pages.append(f", {fixed}\n\n{page}\n")
        return "".join(pages)


def level_counts(factor: Vector) -> NDArray[np.intp]:
    """How often each level occurs, and then how often NA does."""
    return np.roll(
        np.bincount(factor.values.astype(np.intp) + 1, minlength=len(factor.levels) + 1), -1
    )


@public
def table(
    *vectors: Any, useNA: str = "no", dnn: Sequence[str] | None = None, **named: Any
) -> Table:
    """Count each combination of levels. A keyword, or a bare variable, names its dimension.

    >>> mtcars = data("mtcars")
    >>> table(cyl=mtcars["cyl"], am=mtcars["am"])
       am
    cyl  0  1
      4  3  8
      6  4  3
      8 12  2
    """
    useNA = check_choice("useNA", useNA, ("no", "ifany", "always"))
    given = [a for a in typed_arguments() if a.name not in ("useNA", "dnn")]
    if len(given) == 1 and is_frame(given[0].value):
        frame = as_columns(given[0].value)
        names, columns = list(frame.names), [frame.vector(name) for name in frame.names]
    else:
        names = [a.name or (a.node.id if isinstance(a.node, ast.Name) else "") for a in given]
        values = {
            name if names.count(name) == 1 and name else f"argument {i + 1}": given[i].value
            for i, name in enumerate(names)
        }
        columns = [
            as_vector(np.ravel(v, "F") if isinstance(v, np.ndarray) else v, k)
            for k, v in values.items()
        ]
        lengths = dict(zip(values, map(len, columns), strict=True))
        if len(set(lengths.values())) > 1:
            raise InputError(f"The vectors of a table must have one length, not {lengths}.")
        common_index({name: index_of(value) for name, value in values.items()})
    if not columns:
        raise InputError("table() needs at least one vector.")
    if dnn is not None:
        names = [dnn] if isinstance(dnn, str) else list(map(str, dnn))
        if len(names) != len(columns):
            raise InputError(f"`dnn` has {len(names)} names for {len(columns)} dimensions.")

    factors = [as_factor(column) for column in columns]
    shape = [len(factor.levels) + 1 for factor in factors]  # NA is counted first, then moved.
    check_memory(
        24.0 * math.prod(shape), f"A table of {' × '.join(str(n - 1) for n in shape)} cells"
    )
    cells = np.zeros(len(factors[0]), dtype=np.intp)
    for factor, size in zip(factors, shape, strict=True):
        cells *= size
        cells += factor.values
        cells += 1
    counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
    with_na = [useNA == "always" or (useNA == "ifany" and bool(f.is_na().any())) for f in factors]
    kept = [[*range(1, size), *[0] * na] for size, na in zip(shape, with_na, strict=True)]
    dimnames = [[*f.levels, *[_NA] * na] for f, na in zip(factors, with_na, strict=True)]
    return Table(counts[np.ix_(*kept)], names, dimnames)
