"""The table that `anova`, `drop1` and `add1` give, and its columns of tests.

A cell is None where R has NA, which prints as a blank, and NaN where R has NaN.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc

from ...core.errors import suggestion
from ...core.records import record
from ...output.coefficients import coefficient_table
from ...output.printable import Printable, printing_digits

Column = Sequence[float | None]

_STATISTICS = ("F", "F value", "Cp")
_TIDY_NAMES = {
    "Df": "df", "Sum Sq": "sumsq", "Sum of Sq": "sumsq", "Mean Sq": "meansq", "RSS": "rss",
    "F": "statistic", "F value": "statistic", "Pr(>F)": "p.value", "Pr(>Chi)": "p.value",
    "Res.Df": "df.residual", "Resid. Df": "df.residual", "Resid. Dev": "residual.deviance",
    "Deviance": "deviance", "approx F": "statistic", "num Df": "num.df", "den Df": "den.df",
}  # fmt: skip


@record
class AnovaTable(Printable):
    """An analysis of variance or deviance.

    ``table["Pr(>F)"]`` or ``table.Df`` is a column, ``table["wt", "Df"]`` a cell, and
    ``table.to_pandas()`` the frame that ``loc``, ``iloc``, ``index`` and ``columns`` belong to.
    `models` has the formulas where the rows are models.
    """

    heading: Sequence[str]
    row_names: Sequence[str]
    cells: Mapping[str, Column]
    models: Sequence[str] | None = None

    def to_pandas(self) -> pd.DataFrame:
        """The numbers, under R's row and column names."""
        values = np.array(list(self.cells.values()), dtype=float).T
        return pd.DataFrame(values, index=self._index(), columns=list(self.cells))

    def _index(self) -> Sequence[Any]:
        return self.row_names if self.models is None else range(1, len(self.models) + 1)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.to_pandas().to_numpy(dtype, copy=True)

    def __len__(self) -> int:
        return len(self.row_names)

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __getitem__(self, name: str | tuple[Any, str]) -> Any:
        if isinstance(name, tuple):
            return self[name[1]].loc[name[0]]
        if name not in self.cells:
            raise KeyError(f"The table has no column {name!r}.{suggestion(name, self.cells)}")
        return pd.Series(np.array(self.cells[name], dtype=float), self._index(), name=name)

    def __getattr__(self, name: str) -> Any:
        if name in ("loc", "iloc", "index", "columns", "shape"):
            return getattr(self.to_pandas(), name)
        for column in vars(self).get("cells", ()):
            if name == column.replace(". ", "_").replace(".", "_").replace(" ", "_"):
                return self[column]
        raise AttributeError(f"The table has no column {name!r}. `to_pandas()` gives a DataFrame.")

    def tidy(self) -> pd.DataFrame:
        """The table under broom's column names."""
        frame = self.to_pandas().rename(columns=_TIDY_NAMES)
        frame.insert(0, "term", list(self.models or self.row_names))
        return frame.set_axis(range(1, len(frame) + 1))

    def format(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        """R's printout."""
        names, columns = list(self.cells), list(self.cells.values())
        has_p_value = names[-1].startswith("Pr(")
        statistics = [j for j, name in enumerate(names) if name in _STATISTICS]
        body = coefficient_table(
            [[math.nan if cell is None else cell for cell in column] for column in columns],
            self.row_names,
            names,
            digits=printing_digits(digits, 2, 3),
            signif_stars=signif_stars,
            estimates=(),
            statistics=statistics,
            zapped=[
                j
                for j in range(len(names) - has_p_value)
                if j not in statistics and not names[j].endswith("Df")
            ],
            has_p_value=has_p_value,
            na="",
            undefined={
                (i, j)
                for j, column in enumerate(columns)
                for i, cell in enumerate(column)
                if cell != cell
            },
        )
        return "".join(f"{line}\n" for line in self.heading) + body


def ratio(numerator: float, denominator: float) -> float:
    """Division as R does it: by zero, it is infinite or NaN."""
    return numerator / denominator if denominator else numerator * math.inf


def chi_square_tail(statistic: float | None, df: float | None) -> float | None:
    """The upper tail, or NA where there is nothing to test."""
    if statistic is None or not df:
        return None
    return float(chdtrc(abs(df), 0.0 if statistic < 0 else statistic))


def f_tail(statistic: float | None, df: float | None, residual_df: float) -> float | None:
    """The upper tail, or NA where there is nothing to test. `residual_df` may be infinite."""
    if statistic is None or not df:
        return None
    if residual_df == math.inf:
        return chi_square_tail(statistic * abs(df), df)
    return float(fdtrc(abs(df), residual_df, 0.0 if statistic < 0 else statistic))


def decrease(before: Any, after: Any) -> Any:
    """The difference, which is 0 where only rounding parts two spellings of one model."""
    return (before - after) * (not np.max(np.abs(before - after)) < 1e-14 * np.max(np.abs(before)))


def decreases(values: Sequence[float]) -> list[float | None]:
    """How far each value lies below the one before."""
    return [None, *(decrease(before, after) for before, after in pairwise(values))]


def comparison_tests(
    test: str | None, dfs: Column, gains: Column, scale: float, scale_df: float
) -> dict[str, Column]:
    """The columns that test each row's gain in fit over the row before, on `dfs` degrees."""
    if test is None:
        return {}
    scaled = [
        None if not df or gain is None or gain * df < 0 else ratio(abs(gain), scale)
        for df, gain in zip(dfs, gains, strict=True)
    ]
    if test != "F":
        return {"Pr(>Chi)": list(map(chi_square_tail, scaled, dfs, strict=True))}
    f = [None if x is None else x / abs(df or 1) for x, df in zip(scaled, dfs, strict=True)]
    return {"F": f, "Pr(>F)": [f_tail(x, df, scale_df) for x, df in zip(f, dfs, strict=True)]}


def mallows_cp(
    deviances: Sequence[float], residual_dfs: Sequence[float], scale: float, rows: int
) -> dict[str, Column]:
    """The column of ``test="Cp"``."""
    pairs = zip(deviances, residual_dfs, strict=True)
    return {"Cp": [deviance + 2 * scale * (rows - df) for deviance, df in pairs]}


def comparison_table(
    title: str, formulas: Sequence[str], cells: Mapping[str, Column], notes: Sequence[str] = ()
) -> AnovaTable:
    """A table with a numbered row for each model."""
    numbers = [str(number) for number in range(1, len(formulas) + 1)]
    listed = [
        f"Model {number:>{len(numbers[-1])}}: {formula}"
        for number, formula in zip(numbers, formulas, strict=True)
    ]
    unwrapped = [formula.replace("\n    ", "") for formula in formulas]
    return AnovaTable([f"{title}\n", *listed, *notes], numbers, cells, unwrapped)
