"""The printouts of `ridge`, `lasso`, `elastic_net` and `logistic`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.arithmetic import Floats
from ...core.vectors import Vector
from ...formula.call import Call
from ...output.numbers import format_number
from ...output.values import vector_text
from .folds import Curve
from .text import table_text

_PATH_ROWS_SHOWN = 20
_STATISTICS = {
    "nonzero": "Non-zero coefficients, the intercept aside",
    "df": "Effective degrees of freedom",
    "rss": "Residual sum of squares",
    "r.squared": "R-squared",
    "deviance": "Deviance",
    "dev.ratio": "Share of the null deviance explained",
}


class Heading(NamedTuple):
    """What was fitted. `penalties` is empty for a path, and `curve` is cross-validation's."""

    call: Call
    objective: str
    penalties: Mapping[str, float]
    classes: Sequence[str] | None
    standardize: bool
    measure: str
    curve: Curve | None

    def text(self, digits: int) -> str:
        """The lines that open every printout."""
        values = "".join(f", {k} = {format_number(v, digits)}" for k, v in self.penalties.items())
        lines = f"\nCall:\n{self.call.text()}\n\nMinimises {self.objective}{values}\n"
        if self.classes is not None:
            first, second = self.classes
            lines += f"The model is of the log odds of {second} against {first}.\n"
        if self.standardize:
            lines += "The penalty is on the coefficients of standardised columns.\n"
        if self.curve is not None:
            mean, error = (format_number(part[self.curve.best], digits) for part in self.curve[:2])
            lines += (
                f"Chosen by cross-validation, with {self.measure.lower()} {mean} (SE {error}).\n"
            )
        return lines


def fit_text(heading: Heading, names: Sequence[str], values: Floats, digits: int) -> str:
    """One fit's coefficients."""
    coefficients = vector_text(Vector("double", values), names, digits=digits)
    return f"{heading.text(digits)}\nCoefficients:\n{coefficients}\n"


def outline_text(heading: Heading, columns: Mapping[str, Any], digits: int) -> str:
    """A row for each fit of a path, or for some evenly spaced ones if it is long."""
    count = len(next(iter(columns.values())))
    shown, note = np.arange(count), ""
    if count > _PATH_ROWS_SHOWN:
        shown = np.linspace(0, count - 1, _PATH_ROWS_SHOWN // 2).round().astype(int)
        note = f"({len(shown)} of {count} rows; `summary` shows all)\n"
    part = {name: np.asarray(column)[shown] for name, column in columns.items()}
    table = table_text(part, [str(row + 1) for row in shown], digits)
    return f"{heading.text(digits)}\n{table}{note}\n"


def summary_text(
    heading: Heading, coefficients: Any, statistics: Mapping[str, Any], omitted: int, digits: int
) -> str:
    """A path's statistics, or one fit's coefficients and statistics. They include `nobs`."""
    columns = dict(statistics)
    deleted = f" ({omitted} deleted due to missingness)" if omitted else ""
    footer = f"Observations: {columns.pop('nobs')[0]}{deleted}\n\n"
    if not heading.penalties:
        return f"{heading.text(digits)}\n{table_text(columns, None, digits)}\n{footer}"
    table = table_text({"Estimate": coefficients}, list(coefficients.index), digits)
    lines = "".join(
        f"{title}: {format_number(columns[name].item(), digits)}\n"
        for name, title in _STATISTICS.items()
        if name in columns
    )
    return f"{heading.text(digits)}\nCoefficients:\n{table}\n{lines}{footer}"
