"""A fitted linear model with one response."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.checks import check_choice, check_flag, check_number
from ...core.errors import InputError
from ...core.householder import Reflections
from ...core.least_squares import LeastSquares
from ...core.public import public
from ...core.records import record
from ...formula.call import Call
from ...formula.observations import Block, Source
from ...frames.components import sealed
from ...output.printable import printing_digits
from .analysis_single import LmAnalysis
from .arguments import tail_share
from .decomposition import reflected
from .fit import LinearFit, gaussian_log_likelihood, weighted_problem
from .formula_model import FormulaModel
from .intervals import bounds, future_noise, t_multiple
from .likelihood import LogLik
from .prediction import (
    Prediction,
    has_named_errors,
    partial_residuals,
    rows_to_predict,
    term_tables,
    unnamed,
)
from .summary import LmSummary
from .text import coefficient_row, lm_text
lazy from .model import fit_lm, lm

RESIDUAL_TYPES = ("working", "response", "deviance", "pearson", "partial")


@record
class LinearModel(FormulaModel):
    """What ``lm`` returns, whatever the number of responses."""

    call: Call
    source: Source
    tol: float
    singular_ok: bool

    @property
    def _function(self) -> Callable[..., Any]:
        return lm

    def _fit_again(self, call: Call, changes: dict[str, Any]) -> Any:
        kept = {"tol": self.tol, "singular_ok": self.singular_ok}
        return fit_lm(call, self.source, **{**kept, **changes})

    @property
    def weights(self) -> Any:
        """The weights, if there are any."""
        return self._weights(padded=False)

    def get_weights(self) -> Any:
        """The weights, if there are any, with NA for the rows that ``na_exclude`` keeps."""
        return self._weights(padded=True)

    def _weights(self, padded: bool) -> Any:
        if self.source.template.frame.recipe.weights is None:
            return None
        return unnamed(self.source.per_row(prior_weights, padded=padded))


def prior_weights(block: Block) -> Floats:
    """The weights that the user gave, or ones."""
    return np.ones(len(block)) if block.weights is None else block.weights


def response_of(block: Block) -> Floats:
    """The response, as the model read it."""
    return block.y


@sealed("residuals", "fitted_values")
@record
class Lm(LinearModel, LmAnalysis):
    """A linear model. Its attributes are R's components."""

    solved: LinearFit

    @property
    def solution(self) -> LeastSquares:
        return self.solved.solution

    @property
    def deviance(self) -> float:
        """The weighted residual sum of squares."""
        return self.solution.rss

    @property
    def dispersion(self) -> float:
        return self.deviance / self.df_residual if self.df_residual else math.nan

    @cached_property
    def residuals(self) -> Any:
        """The residuals of the rows that were used."""
        return self.source.per_row(self.solved.block_residuals)

    @cached_property
    def fitted_values(self) -> Any:
        """The fitted values of the rows that were used."""
        return self.source.per_row(self.solved.block_fitted)

    @property
    def y(self) -> Any:
        """The response."""
        return self.source.per_row(response_of)

    def _reflected(self, what: str) -> tuple[Reflections, pd.Index]:
        return reflected(self.source, weighted_problem, self.tol, what)

    def nobs(self) -> int:
        return self.solved.weights.count

    def fitted(self) -> Any:
        """The fitted values."""
        return self._padded(self.solved.block_fitted, "fitted_values")

    @public
    def get_residuals(self, type: str = "working") -> Any:
        """The residuals. "deviance" and "pearson" ones are weighted; "partial" adds each term."""
        kind, fit = check_choice("type", type, RESIDUAL_TYPES), self.solved
        if kind == "partial":
            return partial_residuals(self, fit.block_residuals)
        if kind in ("deviance", "pearson"):
            return self.source.per_row(fit.block_weighted_residuals, padded=True)
        return self._padded(fit.block_residuals, "residuals")

    @public
    def summary(self, correlation: bool = False, symbolic_cor: bool = False) -> LmSummary:
        """The tests of the coefficients and of the whole model, and with them `correlation`s."""
        shown = check_flag("correlation", correlation), check_flag("symbolic_cor", symbolic_cor)
        return LmSummary(self, self.dispersion, True, *shown)

    @public
    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Intervals for the coefficients that `parm` names, or numbers from 1."""
        share = tail_share(level)
        return self._intervals(parm, share, t_multiple(share, self.df_residual))

    @public
    def logLik(self, REML: bool = False) -> LogLik:
        """The log-likelihood, or the restricted one."""
        count = self.df_residual if check_flag("REML", REML) else self.nobs()
        value = gaussian_log_likelihood(self.deviance, self.solved.weights, count)
        if REML:
            value -= float(np.log(np.abs(self.solution.r.diagonal())).sum())
        return LogLik(value, self.rank + 1, count)

    @public
    def predict(
        self,
        newdata: Any = None,
        se_fit: bool = False,
        scale: float | None = None,
        df: float = math.inf,
        interval: str = "none",
        level: float = 0.95,
        type: str = "response",
        terms: Any = None,
        na_action: Any = None,
        pred_var: Any = None,
        weights: Any = None,
        rankdeficient: str = "NAwarn",
    ) -> Any:
        """Predictions for `newdata`, or for the training rows.

        `interval` is "confidence" or "prediction". A future response has the variance `pred_var`,
        or the residual variance over its `weights`. `scale` and `df` replace the fit's residual
        standard error and its degrees of freedom. ``type="terms"`` splits the prediction into the
        chosen `terms`. With `se_fit` the result is a record with ``fit`` and ``se_fit``.

        A row that a rank-deficient fit cannot estimate gives NA, silently if `rankdeficient` is
        "NA". With "warnif" or "simple" it gives R's number, which depends on the terms' order.
        """
        by_term = check_choice("type", type, ("response", "terms")) == "terms"
        kind = check_choice("interval", interval, ("none", "confidence", "prediction"))
        se_fit, share = check_flag("se_fit", se_fit), tail_share(level)
        variance = self.dispersion if scale is None else check_number("scale", scale, above=0) ** 2
        df = self.df_residual if scale is None else check_number("df", df, above=0, finite=False)
        rows, predictor = rows_to_predict(
            self, newdata, na_action, variance, offset=not by_term, rankdeficient=rankdeficient
        )
        spread: dict[str, Any] = {"df": df, "residual_scale": math.sqrt(variance)}
        if by_term:
            if kind == "prediction":
                raise InputError('A term has no future value: use `interval="confidence"`.')
            fit, errors = term_tables(self, rows, predictor, terms, se_fit or kind != "none")
            if kind == "confidence":
                reach = errors * t_multiple(share, df)
                return Prediction(fit, errors, fit - reach, fit + reach, **spread)
            return Prediction(fit, errors, **spread) if se_fit else fit
        if kind == "none":
            fit = rows.per_row(predictor.fit, padded=True)
        else:
            noise = None
            if kind == "prediction":
                rows, noise = future_noise(self.source, rows, variance, weights, pred_var)
            task = partial(bounds, predictor, t_multiple(share, df), noise)
            fit = rows.per_row(task, ("fit", "lwr", "upr"), padded=True, dense=True)
        if not se_fit:
            return fit
        errors = rows.per_row(predictor.standard_error, padded=True, dense=True)
        is_plain = newdata is None and self.source.template.frame.recipe.weights is None
        named = not is_plain and has_named_errors(self, errors)
        return Prediction(fit, errors, **spread, names_errors=named)

    def format(self, digits: int | None = None) -> str:
        names, digits = self.names(), printing_digits(digits, 3, 3)
        row = coefficient_row(names, self.solution.coefficients, digits) if names else None
        return lm_text(self.call, row)
