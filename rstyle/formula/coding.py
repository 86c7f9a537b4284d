"""How one variable becomes columns of the design."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from formulaic.transforms.contrasts import ContrastsRegistry

from ..core.arithmetic import Floats
from ..core.checks import check_choice
from ..core.errors import InputError
from ..core.memory import check_memory
from ..core.options import CONTRASTS
from ..core.records import record
from ..frames.matrices import check_cells, read_matrix

_MOST_POLYNOMIAL_LEVELS = 95


@record
class Coding:
    """The columns that a variable gives in one term, named by their `suffixes`.

    A numeric variable has no `levels`. A factor has either a `matrix` with a row per level, or
    indicators of the levels from `first` on: 0 for all dummies, 1 for treatment contrasts.
    """

    suffixes: Sequence[str]
    levels: Sequence[str] | None = None
    matrix: Floats | None = None
    first: int = 0

    def block(self, values: Any, out: Floats | None = None) -> Floats:
        """The columns for some rows' numbers or level codes, written into `out` if given."""
        width = len(self.suffixes)
        if self.levels is None:
            if out is None:
                return values.reshape(len(values), width)
            out[...] = values.reshape(out.shape)
            return out
        out = np.empty((len(values), width), order="F") if out is None else out
        if self.matrix is not None:
            out[...] = self.matrix[values]
        elif width <= 8:
            np.equal(values[:, None], np.arange(self.first, self.first + width), out=out)
        else:
            out[...] = 0
            hit = np.flatnonzero((values >= self.first) & (values < self.first + width))
            out[hit, values[hit] - self.first] = 1
        return out

    def level_matrix(self) -> Floats:
        """A factor's columns for each of its levels."""
        return self.block(np.arange(len(self.levels or ())))


def numeric_coding(width: int, names: Sequence[str] | None) -> Coding:
    """A vector or matrix, taken as it is."""
    return Coding([""] if width == 1 else names or [str(j) for j in range(1, width + 1)])


def contrast_coding(name: str, levels: Sequence[str], contrast: object) -> Coding:
    """A factor under a named contrast, or under the user's own matrix."""
    count = len(levels)
    if not isinstance(contrast, str):
        argument = f"contrasts[{name!r}]"
        given = check_cells(read_matrix(contrast, argument), argument)
        if given.values.shape != (count, count - 1):
            raise InputError(
                f"`{argument}` must have {count} rows and {count - 1} columns, as `{name}` has "
                f"{count} levels, but its shape is {given.values.shape}."
            )
        return Coding(
            given.columns or [str(j) for j in range(1, count)], levels, given.values.copy()
        )
    kind = check_choice("contrasts", contrast, CONTRASTS).removeprefix("contr.")
    if kind in ("treatment", "SAS"):
        first = int(kind == "treatment")
        return Coding(levels[first : first + count - 1], levels, first=first)
    suffixes = [str(j) for j in range(1, count)]
    if kind == "poly":
        if count > _MOST_POLYNOMIAL_LEVELS:
            raise InputError(
                f"`{name}` has {count} ordered levels, and polynomial contrasts are accurate only "
                f'up to {_MOST_POLYNOMIAL_LEVELS}. Use `contrasts={{"{name}": "contr.treatment"}}`.'
            )
        suffixes = [".L", ".Q", ".C", *(f"^{power}" for power in range(4, count))][: count - 1]
    check_memory(24.0 * count**2, f"The contrasts of `{name}`, which has {count:,} levels,")
    matrix = getattr(ContrastsRegistry, kind)().get_coding_matrix(list(range(count)))
    return Coding(suffixes, levels, np.asarray(matrix, dtype=float))
