"""Rows that have an index in pandas, but other names or none once R has made a matrix of them."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.arithmetic import Floats
from .labels import is_automatic, label_texts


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


def drawn_from(frame: pd.DataFrame, source: Floats) -> pd.DataFrame:
    """Mark a frame whose rows are copies of those of `source`, and print with their numbers there.

    R names such rows by those numbers. As an index they would misalign the frame with its data.
    """
    frame.attrs["drawn_from"] = source.tobytes()
    return frame


def row_texts(frame: pd.DataFrame, count: int) -> list[str]:
    """What R prints beside the first `count` rows."""
    source, size = frame.attrs.get("drawn_from"), 8 * frame.shape[1]
    if source and size:
        numbers = {source[at : at + size]: at // size + 1 for at in range(0, len(source), size)}
        rows = [row.tobytes() for row in np.asarray(frame.iloc[:count])]
        if len(source) % size == 0 and all(row in numbers for row in rows):
            return [str(numbers[row]) for row in rows]
    return label_texts(frame.index[:count])
