"""Contingency tables: R's ``table``."""

import ast
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.callsite import typed_arguments
from ..core.checks import check_choice
from ..core.coercion import as_vector
from ..core.errors import InputError
from ..core.memory import check_memory
from ..core.public import public, unknown_argument
from ..core.vectors import Vector
from .columns import as_columns, is_frame
from .counts import Table
from .factors import as_factor
from .labels import common_index, index_of

_NA = "<NA>"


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
    for name, value in named.items():
        if vectors and pd.api.types.is_scalar(value):
            raise unknown_argument("table", name, frozenset({"useNA", "dnn"}))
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
