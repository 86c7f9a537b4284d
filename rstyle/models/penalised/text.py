"""glmnet's printouts, and a plain table of numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.arithmetic import Floats, Ints, r_round, signif, zapsmall
from ...core.vectors import Vector
from ...formula.call import Call
from ...output.layout import grid
from ...output.numbers import format_numbers
from ...output.printable import printing_digits
from ...output.values import matrix_text
from .folds import Curve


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
        "%Dev": r_round(100 * dev_ratio, 2).tolist(),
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
