"""The printouts of a linear model, and the parts that a glm's share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.arithmetic import Floats, r_round, signif, zapsmall
from ...formula.call import Call
from ...frames.columns import is_dask
from ...frames.labels import label_texts
from ...output.coefficients import coefficient_table
from ...output.layout import grid, named_vector
from ...output.numbers import format_c, format_number, format_numbers, format_p_values
from ...output.strings import escaped, single_quoted
lazy from .summary import LmSummary, RegressionSummary

_QUARTILE_NAMES = ("Min", "1Q", "Median", "3Q", "Max")
_CORRELATION_MARKS = ((0.3, " "), (0.6, "."), (0.8, ","), (0.9, "+"), (0.95, "*"), (1, "B"))


def coefficient_row(names: Sequence[str], values: Floats, digits: int) -> str:
    """The coefficients under their names."""
    cells = format_numbers(values.tolist(), digits)
    return named_vector([escaped(name) for name in names], cells, gap=2)


def lm_text(call: Call, coefficients: str | None) -> str:
    """The printout of a linear model, given that of its coefficients."""
    body = "No coefficients\n" if coefficients is None else f"Coefficients:\n{coefficients}"
    return f"\nCall:\n{call.text()}\n\n{body}\n"


def coefficient_matrix(
    names: Sequence[str], responses: Sequence[str] | None, values: Floats, digits: int
) -> str:
    """The coefficients of several responses, all in one format."""
    cells = format_numbers(values.ravel(order="F").tolist(), digits)
    columns = [cells[start : start + len(names)] for start in range(0, len(cells), len(names))]
    headings = None if responses is None else [escaped(name) for name in responses]
    return grid(columns, [escaped(name) for name in names], headings, right=False, gap=2)


def omitted_line(count: int) -> str:
    """The note on rows with an NA, if there were any."""
    if not count:
        return ""
    return f"  ({count} observation{'s' * (count > 1)} deleted due to missingness)\n"


def quartiles_text(quartiles: Sequence[float], digits: int, gap: int = 1) -> str:
    """The five numbers that stand for the residuals."""
    cells = format_numbers(zapsmall(quartiles, digits + 1), digits)
    return named_vector(_QUARTILE_NAMES, cells, gap=gap)


def rows_text(values: Any, digits: int, gap: int = 1, *, zapped: bool = False) -> str:
    """A few values under their rows' labels."""
    series = values.compute() if is_dask(values) else values
    numbers = zapsmall(series.tolist(), digits + 1) if zapped else series.tolist()
    names = [escaped(name) for name in label_texts(series.index)]
    return named_vector(names, format_numbers(numbers, digits), gap=gap)


def coefficients_text(summary: RegressionSummary, digits: int, stars: bool | None) -> str:
    """The table of coefficients, with its heading."""
    model, table = summary.model, summary.table
    width, kept = model.encoding.width, model.solution.kept
    if not width:
        return "No Coefficients\n"
    undefined = [(int(kept[i]), int(j)) for j, i in zip(*np.isnan(table).nonzero(), strict=True)]
    heading = "Coefficients:\n"
    if len(kept) < width:
        heading = f"Coefficients: ({width - len(kept)} not defined because of singularities)\n"
        table = np.full((4, width), np.nan)
        table[:, kept] = summary.table
    return heading + coefficient_table(
        table.tolist(),
        model.names(),
        summary.column_names,
        digits=digits,
        signif_stars=stars,
        undefined=set(undefined),
    )


def correlation_text(summary: RegressionSummary, digits: int, symbolic: bool) -> str:
    """The lower triangle of the coefficients' correlations, if they were asked for."""
    table = summary.correlation
    if table is None or len(table) < 2:
        return ""
    names, values = [escaped(name) for name in table.index], table.to_numpy().T
    size, heading = len(names), "\nCorrelation of Coefficients:\n"
    if symbolic:
        marks = [[_mark(values[j, i]) if i >= j else "" for i in range(size)] for j in range(size)]
        codes = " ".join(f"{single_quoted(mark)} {bound}" for bound, mark in _CORRELATION_MARKS)
        legend = f'attr(,"legend")\n[1] 0 {codes}\n'
        return heading + grid(marks, names, [""] * size, right=False) + legend
    rounded = r_round(values.ravel(), 2).tolist()
    cells = format_numbers(rounded, digits, nsmall=2, na="NaN")
    columns = [[cells[j * size + i] if i > j else "" for i in range(1, size)] for j in range(size)]
    return heading + grid(columns[:-1], names[1:], names[:-1], right=False)


def _mark(correlation: float) -> str:
    size = abs(correlation)
    if math.isnan(size):
        return "?"
    if size >= 1 - 1e-5:
        return "1"
    return next(mark for bound, mark in _CORRELATION_MARKS if size <= bound)


def lm_summary_text(summary: LmSummary, digits: int, stars: bool | None, symbolic: bool) -> str:
    """R's ``print.summary.lm``."""
    model, df = summary.model, summary.model.df_residual
    if df > 5:
        residuals = quartiles_text(summary.residual_quartiles, digits)
    elif df > 0:
        residuals = rows_text(summary.residuals, digits)
    else:
        residuals = f"ALL {model.rank} residuals are 0: no residual degrees of freedom!\n"
    sigma = format_number(signif(summary.sigma, digits), na="NaN")
    parts = [
        f"\nCall:\n{model.call.text()}\n\n",
        f"{'Weighted ' * bool(model.solved.weights.vary)}Residuals:\n{residuals}\n",
        coefficients_text(summary, digits, stars),
        f"\nResidual standard error: {sigma} on {df} degrees of freedom\n",
        omitted_line(model.source.counts[1]),
    ]
    if (test := summary.f_test) is not None:
        value, between, within, p_value = test
        parts += [
            f"Multiple R-squared:  {format_c(summary.r_squared, digits)},",
            f"\tAdjusted R-squared:  {format_c(summary.adj_r_squared, digits)} \n",
            f"F-statistic: {format_c(value, digits)} on {between} and {within} DF,",
            f"  p-value: {format_p_values([p_value], digits)[0]}\n",
        ]
    return "".join([*parts, correlation_text(summary, digits, symbolic), "\n"])
