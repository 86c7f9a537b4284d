"""R's ``summary`` of a vector, a factor or a frame."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..core.arithmetic import quantiles, r_mean, signif, zapsmall
from ..core.checks import check_count
from ..core.coercion import as_vector
from ..core.errors import InputError
from ..core.public import public
from ..core.records import record
from ..core.threads import parallel_map
from ..core.vectors import Vector
from ..output.layout import grid, named_vector, padded, widest
from ..output.numbers import format_numbers
from ..output.printable import Printable, printing_digits
from ..output.strings import display_width, escaped
from ..output.values import date_texts
from .building import as_data_frame
from .columns import columns_of, is_frame
from .labels import label_texts
from .tabulation import level_counts

_STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
_NAS = "NA's"
_WORTH_THREADS = 50_000


@record
class VectorSummary(Printable):
    """Named statistics or counts. Index it by name, as in ``summary(x)["Median"]``."""

    kind: str
    names: Sequence[str]
    values: Sequence[Any]

    def __getitem__(self, name: str) -> Any:
        if name not in self.names:
            raise InputError(f"The summary has {list(self.names)}, not {name!r}.")
        return self.values[self.names.index(name)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.values, dtype=dtype)

    def to_pandas(self) -> pd.Series:
        """The summary as a Series."""
        return pd.Series(self.values, index=self.names)

    def cells(self, digits: int) -> list[str]:
        """Each value as text."""
        if self.kind not in ("double", "date"):
            return [str(value) for value in self.values]
        numbers, count = list(self.values[:6]), [str(value) for value in self.values[6:]]
        if self.kind == "date":
            return [text or "NA" for text in date_texts(Vector("date", np.array(numbers)))] + count
        zapped = iter(zapsmall([v for v in self.values if math.isfinite(v)], digits + 4))
        shown = [next(zapped) if math.isfinite(v) else v for v in numbers]
        is_empty = math.isnan(numbers[0])
        texts = format_numbers(shown, digits, na="NA" if is_empty else "NaN")
        if is_empty:  # R's mean of nothing is NaN, where its quantiles are NA.
            texts = padded([*texts[:3], "NaN", *texts[4:]])
        return texts + count

    def format(self, digits: int | None = None) -> str:
        cells = self.cells(printing_digits(digits, 3, 3))
        if self.kind == "date":
            cells = [f'"{cell}"' for cell in cells]
        elif self.kind == "double" and _NAS not in self.names:  # R leaves undefined ones blank.
            cells = ["" if math.isnan(v) else c for v, c in zip(self.values, cells, strict=True)]
        return (
            named_vector([escaped(name) for name in self.names], cells) if cells else "integer(0)\n"
        )

    def tidy(self) -> pd.DataFrame:
        """The summary as one row, with broom's columns."""
        names = ["minimum", "q1", "median", "mean", "q3", "maximum", "na"]
        columns = names[: len(self.names)] if self.kind == "double" else self.names
        return pd.DataFrame([self.values], index=[1], columns=columns)


@record
class FrameSummary(Printable):
    """The summary of each column. Index it by column name."""

    names: Sequence[str]
    columns: Sequence[VectorSummary]
    digits: int

    def __getitem__(self, name: str) -> VectorSummary:
        if name not in self.names:
            raise InputError(f"There is no column `{name}`.")
        return self.columns[self.names.index(name)]

    def format(self) -> str:
        if not self.columns:
            return "< table of extent 0 x 0 >\n"
        rows = max(len(column.names) for column in self.columns)
        headings, columns = [], []
        for name, column in zip(self.names, self.columns, strict=True):
            labels = padded([escaped(label) for label in column.names], right=False)
            values = padded(column.cells(self.digits), right=column.kind == "factor")
            cells = [f"{label}:{value}  " for label, value in zip(labels, values, strict=True)]
            columns.append(cells + [""] * (rows - len(cells)))
            # R centres the name on the first label's colon, and measures that label unescaped.
            first = column.names[0] if column.names else ""
            colon = widest(labels) - len(escaped(first)) + sum(map(str.isprintable, first))
            headings.append(" " * math.floor(colon - display_width(name) / 2) + escaped(name))
        return grid(columns, [""] * rows, headings, right=False)


def _summarise(vector: Vector, maxsum: int, digits: int | None) -> VectorSummary:
    if vector.kind == "character":
        return VectorSummary(
            "character", ("Length", "Class", "Mode"), (len(vector), "character", "character")
        )
    if vector.kind == "factor":
        *counts, missing = level_counts(vector).tolist()
        names, room = list(vector.levels), maxsum - (missing > 0)
        if len(counts) > room:
            top = np.argsort(np.negative(counts), kind="stable")[: room - 1].tolist()
            names, rest = (
                [*(names[i] for i in top), "(Other)"],
                sum(counts) - sum(counts[i] for i in top),
            )
            counts = [*(counts[i] for i in top), rest]
        return VectorSummary(
            "factor", names + [_NAS] * (missing > 0), counts + [missing] * (missing > 0)
        )
    unknown = vector.is_na()
    missing = int(np.count_nonzero(unknown))
    known = vector.values[~unknown] if missing else vector.values
    if vector.kind == "logical":
        true = int(np.count_nonzero(known))
        found = {
            k: n for k, n in (("FALSE", len(known) - true), ("TRUE", true), (_NAS, missing)) if n
        }
        return VectorSummary("logical", ("Mode", *found), ("logical", *found.values()))
    known = known.astype(float, copy=False)
    values = quantiles(known, (0, 0.25, 0.5, 0.75, 1))
    values.insert(
        3, r_mean(known) if len(known) < _WORTH_THREADS else float(known.mean(dtype=np.longdouble))
    )
    kind = "date" if vector.kind == "date" else "double"
    if kind == "date" and not (known % 1).any():
        values = np.floor(values).tolist()
    elif kind == "double" and digits is not None:
        values = [signif(value, digits) for value in values]
    return VectorSummary(
        kind, (*_STATISTICS, *[_NAS] * (missing > 0)), values + [missing] * (missing > 0)
    )


@public
def summary(
    x: Any, *, maxsum: int | None = None, digits: int | None = None
) -> VectorSummary | FrameSummary:
    """Summarise data. A factor shows its `maxsum` commonest levels: 100, or 7 in a frame."""
    most = None if maxsum is None else check_count("maxsum", maxsum, at_least=2)
    if isinstance(x, np.ndarray) and x.ndim == 2:
        x = pd.DataFrame(x, columns=[f"V{j}" for j in range(1, x.shape[1] + 1)])
    if not is_frame(x):
        return _summarise(
            as_vector(x, "x"), most or 100, None if digits is None else printing_digits(digits)
        )
    frame = as_data_frame(x, "x")
    each = parallel_map if len(frame) > _WORTH_THREADS else map
    columns = list(each(lambda vector: _summarise(vector, most or 7, 12), columns_of(frame)))
    return FrameSummary(label_texts(frame.columns), columns, printing_digits(digits, 3, 3))
