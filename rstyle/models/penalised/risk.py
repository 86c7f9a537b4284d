"""The exact bias and variance of the ridge estimator."""

from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from ...core.arithmetic import Floats
from ...core.checks import check_number
from ...core.coercion import as_floats
from ...core.errors import InputError
from ...core.public import public
from ...core.records import record
from ...core.threads import serial_blas
from ...frames.matrices import check_cells, read_matrix
from ...output.printable import Printable, printing_digits
from . import tables, text
from .arguments import penalties, per_column
from .inputs import Variables
from .spectral import right_svd
lazy from .plot import Titles, risk_curves


@record
class BiasVariance(Printable):
    """The squared bias, variance and mean squared error of the coefficients at each λ."""

    lambda_: Floats
    bias2: Floats
    variance: Floats
    mse: Floats

    @property
    def _columns(self) -> dict[str, Floats]:
        parts = {"bias2": self.bias2, "variance": self.variance, "mse": self.mse}
        return {"lambda": self.lambda_, **parts}

    def format(self, digits: int | None = None) -> str:
        """A row for each λ."""
        table = text.table_text(self._columns, None, printing_digits(digits, 3, 3))
        return f"\nError of the ridge coefficients, summed over them\n\n{table}"

    def tidy(self) -> pd.DataFrame:
        """A row for each λ: lambda, bias2, variance and mse."""
        return tables.table_of(self._columns)

    def glance(self) -> pd.DataFrame:
        """The row of `tidy` with the least mse."""
        best = [self.mse.argmin()]
        return tables.table_of({name: values[best] for name, values in self._columns.items()})

    @public
    def plot(
        self,
        *,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        ax: Any = None,
    ) -> Axes:
        """The three curves against λ, with the least mse marked."""
        return risk_curves(self.lambda_, self.bias2, self.variance, Titles(main, xlab, ylab), ax)


@public
def bias_variance(x: Any, beta: Any, sigma: float, lambda_: Any) -> BiasVariance:
    """The exact error of ridge's coefficients when y = xβ + noise of standard deviation `sigma`.

    The penalty is that of `ridge`, with no intercept. λ = 0 is least squares: where the columns
    are collinear, the solution of least norm.

    >>> bias_variance(np.eye(2), [1, 2], sigma=1, lambda_=[0, 1])
    <BLANKLINE>
    Error of the ridge coefficients, summed over them
    <BLANKLINE>
      lambda bias2 variance  mse
    1      0  0.00      2.0 2.00
    2      1  1.25      0.5 1.75
    """
    matrix = check_cells(read_matrix(x, "x"), "x")
    labels = Variables(matrix.columns, matrix.values.shape[1], False).labels
    if matrix.columns is None or not isinstance(beta, pd.Series | dict):
        beta = as_floats(beta, "beta")
        if len(beta) != len(labels):
            raise InputError(f"`beta` has {len(beta)} values, but `x` has {len(labels)} columns.")
    truth = per_column(beta, "beta", labels, 0.0)
    if np.isinf(truth).any():
        raise InputError("`beta` must be finite.")
    sigma, lambdas = check_number("sigma", sigma, at_least=0), penalties(lambda_, "lambda_")
    with serial_blas():
        singular, right = right_svd(matrix.values)
        along = right @ truth
        unseen = float(np.sum((truth - along @ right) ** 2)) if len(along) < len(truth) else 0.0
    denominators = singular**2 + lambdas[:, None]
    bias2 = ((along * lambdas[:, None] / denominators) ** 2).sum(axis=1) + unseen
    variance = sigma**2 * ((singular / denominators) ** 2).sum(axis=1)
    return BiasVariance(lambdas, bias2, variance, bias2 + variance)
