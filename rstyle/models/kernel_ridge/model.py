"""`krr` and its result."""

import inspect
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from ...core.arithmetic import Floats
from ...core.checks import check_choice, check_flag, check_number
from ...core.coercion import as_floats
from ...core.errors import FormulaError, InputError, InputTypeError
from ...core.kernels import Kernel, make_kernel
from ...core.public import public
from ...core.records import record
from ...core.vectors import Matrix
from ...formula.call import Call, record_call
from ...formula.design import Design, build_design
from ...formula.recipe import Recipe, make_recipe
from ...formula.staleness import refreshed
from ...formula.updating import in_order, read_update
from ...frames.building import as_data_frame
from ...frames.labels import automatic_index
from ...output.printable import Printable, printing_digits
from . import text
from .fit import Influence, LateInfluence, RidgeFit, fit_ridge
lazy from .plot import draw_fit, draw_search


@public
def krr(
    formula: str,
    data: Any = None,
    kernel: Any = "radial",
    lambda_: Any = None,
    *,
    gamma: float | None = None,
    degree: int = 3,
    coef0: float | None = None,
    alpha: float = 0.5,
    subset: Any = None,
    na_action: Any = None,
    contrasts: Any = None,
) -> Krr:
    """Kernel ridge regression: the c that minimises RSS/m + λ·c′Kc, with no intercept or scaling.

    `kernel` is "linear", "polynomial", "radial", "sigmoid", "inverse_multiquadric" or a function
    of two vectors; its parameters are those of `svm`. Exact leave-one-out chooses `lambda_` if it
    is not given, or is a vector of candidates.

    >>> fit = krr("dist ~ speed", data("cars"), gamma=0.02, lambda_=0.001)
    >>> rprint(predict(fit, data_frame(speed=[5, 20])), digits=4)
         1      2
     8.461 54.837
    """
    lambdas = _checked_lambdas(lambda_)
    recipe = make_recipe(formula, data, subset=subset, na_action=na_action, contrasts=contrasts)
    parameters = {"gamma": gamma, "degree": degree, "coef0": coef0, "alpha": alpha}
    return _fit_recipe(record_call("krr"), recipe, lambdas, {"kernel": kernel, **parameters})


def _fit_recipe(call: Call, recipe: Recipe, lambdas: Floats | None, given: dict[str, Any]) -> Krr:
    design = build_design(recipe, intercept=False)
    y = _response(design)
    x = design.matrix(order="C")
    parameters = {name: value for name, value in given.items() if name != "kernel"}
    kernel = make_kernel(given["kernel"], x.shape[1], **parameters)
    return Krr(call, design, kernel, x, y, fit_ridge(kernel, x, y, lambdas), lambdas, given)


def _checked_lambdas(lambda_: Any) -> Floats | None:
    if lambda_ is None:
        return None
    values = as_floats(lambda_, "lambda_").tolist()
    if not values:
        raise InputError("`lambda_` has no values. Leave it out to search them all.")
    return np.array([check_number("lambda_", value, at_least=0) for value in values])


def _response(design: Design) -> Floats:
    frame = design.frame
    if isinstance(frame.response, Matrix):
        raise InputTypeError(f"The response `{frame.response_name}` must be one column.")
    if not design.shape[1]:
        raise FormulaError(f"The formula `{frame.terms.formula}` needs a predictor.")
    if frame.offset is not None:
        raise FormulaError("krr() takes no offset. Subtract it from the response instead.")
    return np.array(as_floats(frame.response, frame.response_name))


@record
class Krr(Printable):
    """A kernel ridge fit: f(u) = Σ cᵢ K(u, xᵢ) over the training rows."""

    call: Call
    design: Design
    kernel: Kernel
    _x: Floats
    _y: Floats
    _fit: RidgeFit
    _lambdas: Floats | None
    _kernel_arguments: dict[str, Any]

    @property
    def lambda_(self) -> float:
        """The penalty, as given or as chosen."""
        return self._fit.lambda_

    @property
    def gamma(self) -> float:
        """The kernel's γ."""
        return self.kernel.gamma

    @property
    def coefficients(self) -> pd.Series:
        """The c of each training row."""
        return self.design.rows.labelled(self._fit.coefficients)

    @property
    def fitted_values(self) -> pd.Series:
        """The fit at the rows that were used."""
        return self.design.rows.labelled(self._y - self._residuals)

    @property
    def residuals(self) -> pd.Series:
        """The residuals of the rows that were used."""
        return self.design.rows.labelled(self._residuals)

    @property
    def cv(self) -> pd.DataFrame | None:
        """Each `lambda` that was tried with its leave-one-out `mse`; None if one λ was given."""
        search = self._fit.search
        if search is None:
            return None
        return pd.DataFrame(search.copy(), automatic_index(len(search)), ["lambda", "mse"])

    @property
    def df(self) -> float:
        """The effective degrees of freedom: the trace of the hat matrix."""
        return float(self._influence.leverages.sum())

    @property
    def loo_mse(self) -> float:
        """The mean squared error of each row under the fit to all the others."""
        return float(np.mean(self._influence.left_out**2))

    @property
    def _residuals(self) -> Floats:
        return len(self._y) * self.lambda_ * self._fit.coefficients  # As Kc + mλc = y.

    @cached_property
    def _influence(self) -> Influence | LateInfluence:
        return self._fit.influence or LateInfluence(self.kernel, self._x, self._y, self.lambda_)

    def coef(self) -> pd.Series:
        """The c of each training row."""
        return self.coefficients

    def fitted(self) -> pd.Series:
        """The fitted values, padded under ``na_exclude``."""
        return self.design.rows.padded(self._y - self._residuals)

    @public
    def get_residuals(self, type: str = "response") -> pd.Series:
        """The residuals or, with ``type="loo"``, each row's error when it is left out."""
        left_out = check_choice("type", type, ("response", "loo")) == "loo"
        return self.design.rows.padded(self._influence.left_out if left_out else self._residuals)

    def hatvalues(self) -> pd.Series:
        """The diagonal of K(K + mλI)⁻¹."""
        return self.design.rows.padded(self._influence.leverages, fill=0.0)

    def nobs(self) -> int:
        """The number of rows that were used."""
        return len(self._y)

    def deviance(self) -> float:
        """The residual sum of squares."""
        return float(np.sum(self._residuals**2))

    @public
    def predict(self, newdata: Any = None) -> pd.Series:
        """The fit at new rows, NA where a predictor is; without `newdata`, the fitted values."""
        if newdata is None:
            return self.fitted()
        design = self.design.for_new_data(newdata)
        return design.rows.padded(self._at(design.matrix(order="C")))

    @public
    def update(self, formula: Any = None, **changes: Any) -> Krr:
        """Fit again with a new formula, where a dot is the old side, or with other arguments.

        >>> fit = krr("dist ~ speed", data("cars"), lambda_=0.1)
        >>> update(fit, gamma=0.02).gamma
        0.02
        """
        frame = self.design.frame
        call, changed = read_update(krr, self.call, frame.terms.formula, formula, changes)
        changed = refreshed(self.design, call, changed)
        lambdas = _checked_lambdas(changed.pop("lambda_", self._lambdas))
        given = {name: changed.pop(name, old) for name, old in self._kernel_arguments.items()}
        call = in_order(call, inspect.signature(krr).parameters)
        return _fit_recipe(call, frame.recipe.updated(**changed), lambdas, given)

    def _at(self, x: Floats) -> Floats:
        return self.kernel.times(
            x.reshape(len(x), self._x.shape[1]), self._x, self._fit.coefficients
        )

    def format(self, digits: int | None = None) -> str:
        """The call, the kernel and the penalty."""
        return text.fit_text(self, self._fit.search is not None, printing_digits(digits, 3, 3))

    def summary(self) -> KrrSummary:
        """The fit with its errors and degrees of freedom."""
        mse, spread = self.deviance() / self.nobs(), float(np.var(self._y))
        r_squared = 1 - mse / spread if spread else np.nan
        return KrrSummary(self, self.df, mse, self.loo_mse, r_squared)

    def glance(self) -> pd.DataFrame:
        """One row: lambda, df, mse, loo.mse, r.squared and nobs."""
        found = self.summary()
        row = {"lambda": self.lambda_, "df": found.df, "mse": found.mse, "loo.mse": found.loo_mse}
        row |= {"r.squared": found.r_squared, "nobs": self.nobs()}
        return pd.DataFrame(row, index=automatic_index(1))

    @public
    def augment(self, newdata: Any = None) -> pd.DataFrame:
        """The model's variables with .fitted and .resid, or `newdata` with .fitted."""
        if newdata is not None:
            fitted = self.predict(newdata).to_numpy()
            return as_data_frame(newdata, "newdata").assign(**{".fitted": fitted})
        columns = {".fitted": self._y - self._residuals, ".resid": self._residuals}
        return self.design.frame.to_pandas().assign(**columns)

    @public
    def plot(
        self,
        which: str = "fit",
        *,
        xlab: str | None = None,
        ylab: str | None = None,
        main: str | None = None,
        col: Any = 2,
        add: bool = False,
        ax: Axes | None = None,
    ) -> Axes:
        """The data and the curve; with several predictors, the response against the fit.

        ``which="cv"`` draws the leave-one-out error against λ. `add` draws the curve alone.

        >>> plot(krr("dist ~ speed", data("cars"), gamma=0.01)).get_xlabel()
        'speed'
        """
        titles, add = {"xlabel": xlab, "ylabel": ylab, "title": main}, check_flag("add", add)
        titles = {name: title for name, title in titles.items() if title is not None}
        if check_choice("which", which, ("fit", "cv")) == "cv":
            return draw_search(self, titles, col, add, ax)
        return draw_fit(self, self._x, self._y, self._at, titles, col, add, ax)

    @public
    def lines(self, *, col: Any = 2, ax: Axes | None = None) -> Axes:
        """Add the curve of a one-predictor fit to the current plot, or to `ax`."""
        return self.plot(ax=ax, col=col, add=True)


@record
class KrrSummary(Printable):
    """A fit's degrees of freedom, and its mean squared error in training and when left out."""

    fit: Krr
    df: float
    mse: float
    loo_mse: float
    r_squared: float

    def format(self, digits: int | None = None) -> str:
        """The fit, its residuals' quartiles and its errors."""
        return self.fit.format(digits) + text.summary_text(self, printing_digits(digits, 3, 3))
