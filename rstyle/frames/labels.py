"""Row and column labels, and the pandas objects that carry them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.errors import InputError, suggestion
from ..core.vectors import Vector, level_text


def automatic_index(rows: int) -> pd.RangeIndex:
    """R's automatic row names, 1 to n."""
    return pd.RangeIndex(1, rows + 1)


def is_automatic(index: pd.Index | None) -> bool:
    """Whether rows are only counted, in R's way or in pandas', and so have no names."""
    return index is None or (
        isinstance(index, pd.RangeIndex) and index.start in (0, 1) and index.step == 1
    )


def label_texts(labels: pd.Index) -> list[str]:
    """Row or column labels as text. The parts of a multi-level label are joined by dots."""
    if isinstance(labels, pd.RangeIndex):
        return list(map(str, labels.tolist()))
    return [label if type(label) is str else _label_text(label) for label in labels.tolist()]


def _label_text(label: object) -> str:
    if isinstance(label, tuple):
        return ".".join(_label_text(part) for part in label if part != "")
    return "<NA>" if pd.isna(label) else level_text(label)


def labelled_matrix(
    values: NDArray[Any],
    rows: pd.Index | Sequence[object] | None,
    columns: pd.Index | Sequence[object] | None,
) -> pd.DataFrame:
    """A DataFrame that `rprint` shows as an R matrix. It takes over `values` without a copy.

    Without `rows` or `columns`, that side counts from 1 and prints as ``[1,]`` or ``[,1]``.
    """
    frame = pd.DataFrame(
        values,
        index=automatic_index(values.shape[0]) if rows is None else rows,
        columns=automatic_index(values.shape[1]) if columns is None else columns,
        copy=False,
    )
    frame.attrs = {"matrix": True, "rownames": rows is not None, "colnames": columns is not None}
    return frame


def labelled_like(original: object, vector: Vector) -> Any:
    """A Series on the index of `original` if that is a Series; otherwise a bare array."""
    if isinstance(original, pd.Series):
        return pd.Series(vector.to_array(), index=original.index, name=original.name)
    return vector.to_array()


def common_index(indexes: dict[str, pd.Index | None]) -> pd.Index | None:
    """The index that the named inputs share; those with None have none and pair by position."""
    known = [(name, index) for name, index in indexes.items() if index is not None]
    for name, index in known[1:]:
        first_name, first = known[0]
        if len(index) == len(first) and not index.equals(first):
            ours, theirs = first.tolist(), index.tolist()
            at = int(np.argmax([a != b for a, b in zip(ours, theirs, strict=True)]))
            raise InputError(
                f"`{name}` and `{first_name}` have different indexes: row {at + 1} is "
                f"{theirs[at]!r} in one and {ours[at]!r} in the other. Align them, or use "
                "`.to_numpy()` to pair them by position."
            )
    return known[0][1] if known else None


def by_name(argument: str, given: Any, names: Sequence[str] | None) -> Any:
    """A named Series in the order of `names`. Anything else pairs by position, and is unchanged."""
    if not isinstance(given, pd.Series) or names is None or is_automatic(given.index):
        return given
    places = {name: place for place, name in enumerate(label_texts(given.index))}
    for name in names:
        if name not in places:
            hint = suggestion(name, places) or " Use `.to_numpy()` to pair them by position."
            raise InputError(f"`{argument}` has no value for `{name}`.{hint}")
    return given.iloc[[places[name] for name in names]]


def index_of(x: object) -> pd.Index | None:
    """The index of a pandas object, or None for anything else."""
    return x.index if isinstance(x, pd.Series | pd.DataFrame) else None
