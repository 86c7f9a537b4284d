"""The result of `cv_glmnet`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from ...core.arithmetic import Floats, Ints
from ...core.checks import check_choice
from ...core.public import public
from ...core.records import record
from ...formula.call import Call
from ...frames.labels import labelled_matrix
from ...output.printable import Printable, printing_digits
from . import tables, text
from .folds import Curve, Folds
from .result import Glmnet
lazy from .plot import Titles, glmnet_validation
lazy from .validation import update_cv_glmnet


@record
class CvGlmnet(Printable):
    """A cross-validated path. `glmnet_fit` is of all rows; `fit_preval` needs ``keep=True``."""

    call: Call
    glmnet_fit: Glmnet
    fit_preval: pd.DataFrame | None
    _measure: str
    _title: str
    _curve: Curve
    _folds: Folds
    _arguments: Mapping[str, Any]

    @property
    def lambda_(self) -> Floats:
        """The penalties, largest first."""
        return self.glmnet_fit.lambda_

    @property
    def cvm(self) -> Floats:
        """The cross-validated measure at each λ."""
        return self._curve.mean.copy()

    @property
    def cvsd(self) -> Floats:
        """Its standard error."""
        return self._curve.error.copy()

    @property
    def cvup(self) -> Floats:
        """`cvm` + `cvsd`."""
        return self._curve.mean + self._curve.error

    @property
    def cvlo(self) -> Floats:
        """`cvm` − `cvsd`."""
        return self._curve.mean - self._curve.error

    @property
    def nzero(self) -> pd.Series:
        """The non-zero coefficients at each λ; for multinomial, the median over classes."""
        return pd.Series(self._nonzero, index=self.glmnet_fit._step_labels)

    @property
    def _nonzero(self) -> Ints:
        counts = np.count_nonzero(self.glmnet_fit._fit.path.values[:, :, 1:], axis=2)
        return np.ceil(np.median(counts, axis=1)).astype(int)

    @property
    def name(self) -> pd.Series:
        """The measure's title, under its `type_measure`."""
        return pd.Series({self._measure: self._title})

    @property
    def lambda_min(self) -> float:
        """The λ with the best measure."""
        return float(self.lambda_[self._curve.best])

    @property
    def lambda_1se(self) -> float:
        """The largest λ whose measure is within one standard error of the best."""
        return float(self.lambda_[self._curve.simplest])

    @property
    def index(self) -> pd.DataFrame:
        """The positions of `lambda_min` and `lambda_1se`, from 1."""
        positions = np.array([[self._curve.best], [self._curve.simplest]]) + 1
        return labelled_matrix(positions, ["min", "1se"], ["Lambda"])

    @property
    def foldid(self) -> Ints:
        """Each row's fold, from 1."""
        return self._folds.of_row + 1

    @property
    def nobs(self) -> int:
        """The number of rows."""
        return self.glmnet_fit.nobs

    def _penalty(self, s: Any) -> Any:
        if not isinstance(s, str):
            return s
        name = check_choice("s", s.replace("_", "."), ("lambda.1se", "lambda.min"))
        return {name: self.lambda_min if name == "lambda.min" else self.lambda_1se}

    @public
    def coef(self, s: Any = "lambda.1se", **arguments: Any) -> Any:
        """The coefficients at "lambda.1se", "lambda.min" or any `s`, as in `glmnet`'s `coef`."""
        return self.glmnet_fit.coef(self._penalty(s), **arguments)

    @public
    def predict(self, newx: Any = None, s: Any = "lambda.1se", *more: Any, **arguments: Any) -> Any:
        """Predictions at "lambda.1se", "lambda.min" or any `s`, as in `glmnet`'s `predict`."""
        return self.glmnet_fit.predict(newx, self._penalty(s), *more, **arguments)

    @public
    def update(self, formula: Any = None, **changes: Any) -> CvGlmnet:
        """Cross-validate again, as in `glmnet`'s `update`. Without `foldid`, the folds are new."""
        return update_cv_glmnet(self, formula, changes)

    def format(self, digits: int | None = None) -> str:
        """R's printout."""
        parts = self.call, self._title, self.lambda_, self._curve, self._nonzero
        return text.validation_text(*parts, printing_digits(digits, 3, 3))

    def summary(self) -> CvGlmnet:
        """The result itself, whose printout is its summary; R's is only a list of lengths."""
        return self

    def tidy(self) -> pd.DataFrame:
        """A row for each λ: lambda, estimate, std.error, conf.low, conf.high and nzero."""
        return tables.table_of(
            {"lambda": self.lambda_, "estimate": self.cvm, "std.error": self.cvsd}
            | {"conf.low": self.cvlo, "conf.high": self.cvup, "nzero": self._nonzero}
        )

    def glance(self) -> pd.DataFrame:
        """One row: lambda.min, lambda.1se and nobs."""
        chosen = {"lambda.min": [self.lambda_min], "lambda.1se": self.lambda_1se}
        return tables.table_of({**chosen, "nobs": self.nobs})

    @public
    def augment(self, newdata: Any = None, s: Any = "lambda.1se", **arguments: Any) -> pd.DataFrame:
        """`newdata`, or a formula's own variables, with `.fitted`: `predict` at one `s`."""
        fitted = self.predict(None, s, newdata=newdata, **arguments)
        return tables.with_fitted(self.glmnet_fit._variables, newdata, fitted)

    @public
    def plot(
        self,
        sign_lambda: int = -1,
        *,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        ax: Any = None,
    ) -> Axes:
        """The measure and its standard error against log λ, with both chosen λ marked."""
        titles = Titles(main, xlab, self._title if ylab is None else ylab)
        return glmnet_validation(self.lambda_, self._curve, self._nonzero, sign_lambda, titles, ax)
