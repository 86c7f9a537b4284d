"""Rows that have an index in pandas, but perhaps no names once R has made a matrix of them."""

from typing import Any

import pandas as pd

from .labels import is_automatic


def has_row_names(x: object, index: pd.Index | None) -> bool:
    """Whether R's ``as.matrix`` would keep `index`, which is that of `x`, as row names."""
    return index is not None and bool(
        getattr(x, "attrs", {}).get("rownames", not is_automatic(index))
    )


def per_row(values: Any, index: pd.Index | None, named: bool) -> Any:
    """`values` on `index`, if there is one. `rprint` shows the index only if it is `named`."""
    if index is None:
        return values
    series = pd.Series(values, index=index, copy=False)
    if not named:
        series.attrs = {"names": False}
    return series
