"""The printouts of the penalised models."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.arithmetic import Floats, Ints, r_round, signif, zapsmall
from ...core.vectors import Vector
from ...formula.call import Call
from ...output.layout import grid
from ...output.numbers import format_number, format_numbers
from ...output.printable import printing_digits
from ...output.values import matrix_text, vector_text
from .folds import Curve

_PATH_ROWS_SHOWN = 20


def _glmnet_call(call: Call) -> str:
    return "\nCall:  " + call.text().replace("\n", " ") + " \n\n"


def _anova_table(columns: Mapping[str, Any], rows: Sequence[str], digits: int) -> str:
    """glmnet prints its tables as R does an anova table, which rounds away what is tiny."""
    numbers = (np.asarray(column, dtype=float).tolist() for column in columns.values())
    cells = [format_numbers(zapsmall(column, digits), digits, na="") for column in numbers]
    return grid(cells, rows, list(columns))


def path_text(call: Call, df: Ints, dev_ratio: Floats, lambdas: Floats, digits: int) -> str:
    """``print.glmnet``."""
    columns = {
        "Df": df,
        "%Dev": [r_round(100 * share, 2) for share in dev_ratio.tolist()],
        "Lambda": [signif(value, digits) for value in lambdas.tolist()],
    }
    rows = [str(step + 1) for step in range(len(df))]
    return _glmnet_call(call) + _anova_table(columns, rows, printing_digits(None, 2, 3))


def validation_text(
    call: Call, title: str, lambdas: Floats, curve: Curve, nonzero: Ints, digits: int
) -> str:
    """``print.cv.glmnet``."""
    chosen = np.array([curve.best, curve.simplest])
    columns = {
        "Lambda": lambdas[chosen],
        "Index": chosen + 1,
        "Measure": curve.mean[chosen],
        "SE": curve.error[chosen],
        "Nonzero": nonzero[chosen],
    }
    table = _anova_table(columns, ["min", "1se"], digits)
    return f"{_glmnet_call(call)}Measure: {title} \n\n{table}"


def table_text(columns: Mapping[str, Any], rows: Sequence[str] | None, digits: int) -> str:
    """Columns of numbers as a matrix, with its rows numbered unless they are named."""
    vectors = [Vector("double", np.asarray(column, dtype=float)) for column in columns.values()]
    rows = rows or [str(row + 1) for row in range(len(vectors[0]))]
    return matrix_text(vectors, rows, list(columns), digits=digits)


def abridged_table(columns: Mapping[str, Any], digits: int) -> str:
    """As `table_text`, with only some evenly spaced rows of a long table."""
    count = len(next(iter(columns.values())))
    if count <= _PATH_ROWS_SHOWN:
        return table_text(columns, None, digits)
    shown = np.linspace(0, count - 1, _PATH_ROWS_SHOWN // 2).round().astype(int)
    part = {name: np.asarray(column)[shown] for name, column in columns.items()}
    table = table_text(part, [str(row + 1) for row in shown], digits)
    return f"{table}({len(shown)} of {count} rows; `summary` shows all)\n"


def textbook_heading(
    call: Call, objective: str, penalties: Mapping[str, float], digits: int
) -> str:
    """The call, what was minimised, and the penalties of a single fit."""
    values = "".join(f", {name} = {format_number(v, digits)}" for name, v in penalties.items())
    return f"\nCall:\n{call.text()}\n\nMinimises {objective}{values}\n"


def coefficients_text(names: Sequence[str], values: Floats, digits: int) -> str:
    """One fit's coefficients."""
    return "\nCoefficients:\n" + vector_text(Vector("double", values), names, digits=digits)


def statistics_text(statistics: Mapping[str, float], digits: int) -> str:
    """A line for each of one fit's statistics."""
    return "".join(f"{name}: {format_number(v, digits)}\n" for name, v in statistics.items())
