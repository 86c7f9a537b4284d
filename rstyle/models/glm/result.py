"""A fitted generalised linear model."""

import math
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.checks import check_choice, check_flag
from ...core.families import Family
from ...core.householder import Reflections
from ...core.least_squares import LeastSquares
from ...core.public import public
from ...core.records import record
from ...formula.call import Call
from ...formula.observations import Block, Source
from ...frames.components import sealed
from ...output.printable import printing_digits
from ..lm.decomposition import reflected
from ..lm.likelihood import LogLik
from ..lm.prediction import (
    Prediction,
    Predictor,
    has_named_errors,
    partial_residuals,
    rows_to_predict,
    term_tables,
)
from ..lm.result import prior_weights, response_of
from .analysis import GlmAnalysis
from .control import Control
from .statistics import GlmFit
from .summary import GlmSummary
from .text import glm_text
lazy from .model import fit_call, glm


@sealed("residuals", "fitted_values", "linear_predictors", "weights", "prior_weights")
@record
class Glm(GlmAnalysis):
    """A generalised linear model. Its attributes are R's components."""

    call: Call
    source: Source
    family: Family
    control: Control
    solved: GlmFit
    arguments: dict[str, Any]  # Those of `glm` that do not describe the data.

    @property
    def _function(self) -> Callable[..., Any]:
        return glm

    def _fit_again(self, call: Call, changes: dict[str, Any]) -> Any:
        # As in R, a `control` takes the place of the settings that were given directly.
        replaced = dict.fromkeys(asdict(self.control)) if changes.get("control") else {}
        return fit_call(call, self.source, **{**self.arguments, **replaced, **changes})

    @property
    def solution(self) -> LeastSquares:
        return self.solved.irls.solution

    @property
    def deviance(self) -> float:
        return self.solved.irls.deviance

    @property
    def null_deviance(self) -> float:
        """The deviance with only the intercept, if there is one, and the offset."""
        return self.solved.null_deviance

    @property
    def df_null(self) -> int:
        """The degrees of freedom of `null_deviance`."""
        return self.nobs() - self.encoding.intercept

    @property
    def aic(self) -> float:
        """Akaike's criterion; NaN for a quasi family."""
        return self.solved.aic

    @property
    def iter(self) -> int:
        """The number of iterations."""
        return self.solved.irls.iterations

    @property
    def converged(self) -> bool:
        """Whether the deviance settled within `maxit` iterations."""
        return self.solved.irls.converged

    @property
    def boundary(self) -> bool:
        """Whether a step had to be shortened."""
        return self.solved.irls.boundary

    @property
    def dispersion(self) -> float:
        if not self.family.estimates_dispersion:
            return 1.0
        return self.solved.pearson / self.df_residual if self.df_residual else math.nan

    @cached_property
    def residuals(self) -> Any:
        """The working residuals of the rows that were used."""
        return self.source.per_row(self.solved.irls.at.working_residuals)

    @cached_property
    def fitted_values(self) -> Any:
        """The fitted means of the rows that were used."""
        return self.source.per_row(self.solved.irls.at.mu)

    @cached_property
    def linear_predictors(self) -> Any:
        """The linear predictor of the rows that were used."""
        return self.source.per_row(self.solved.irls.at.eta)

    @cached_property
    def weights(self) -> Any:
        """The working weights of the last iteration."""
        return self.source.per_row(self.solved.irls.before.working_weights)

    @cached_property
    def prior_weights(self) -> Any:
        """The weights that were given, times the trials of a two-column response."""
        return self.source.per_row(prior_weights)

    @property
    def y(self) -> Any:
        """The response, as a proportion for a binomial family."""
        return self.source.per_row(response_of)

    def _reflected(self, what: str) -> tuple[Reflections, pd.Index]:
        return reflected(
            self.source, self.solved.irls.before.weighted_problem, self.control.tol, what
        )

    def nobs(self) -> int:
        return self.solved.irls.count

    def fitted(self) -> Any:
        """The fitted means."""
        return self._padded(self.solved.irls.at.mu, "fitted_values")

    def logLik(self) -> LogLik:
        df = self.rank + self.family.estimates_dispersion
        return LogLik(df - self.aic / 2, df, self.source.counts[0])

    @public
    def get_residuals(self, type: str = "deviance") -> Any:
        """The "deviance", "pearson", "working", "response" or "partial" residuals."""
        at = self.solved.irls.at
        tasks = {
            "deviance": at.deviance_residuals if self.df_residual else _zeros,
            "pearson": at.pearson_residuals,
            "working": at.working_residuals,
            "response": at.response_residuals,
        }
        kind = check_choice("type", type, [*tasks, "partial"])
        if kind == "partial":
            return partial_residuals(self, at.working_residuals)
        return self.source.per_row(tasks[kind], padded=True)

    @public
    def get_weights(self, type: str = "prior") -> Any:
        """The "prior" or the "working" weights."""
        if check_choice("type", type, ("prior", "working")) == "prior":
            return self._padded(prior_weights, "prior_weights")
        return self._padded(self.solved.irls.before.working_weights, "weights")

    @public
    def vcov(self, complete: bool = True, *, dispersion: float | None = None) -> pd.DataFrame:
        """The covariance of the coefficients. Aliased ones are NaN, or left out."""
        return self.covariance(self._dispersion(dispersion), check_flag("complete", complete))

    @public
    def summary(
        self, dispersion: float | None = None, correlation: bool = False, symbolic_cor: bool = False
    ) -> GlmSummary:
        """The tests of the coefficients, at the family's or the fit's or a given `dispersion`."""
        estimated = dispersion is None and self.family.estimates_dispersion
        shown = check_flag("correlation", correlation), check_flag("symbolic_cor", symbolic_cor)
        return GlmSummary(self, self._dispersion(dispersion), estimated, *shown)

    @public
    def predict(
        self,
        newdata: Any = None,
        type: str = "link",
        se_fit: bool = False,
        dispersion: float | None = None,
        terms: Any = None,
        na_action: Any = None,
    ) -> Any:
        """Predictions for `newdata`, or for the training rows.

        `type` is "link", "response", or "terms" for the parts of the linear predictor. With
        `se_fit` the result is a record with ``fit`` and ``se_fit``.
        """
        kind = check_choice("type", type, ("link", "response", "terms"))
        se_fit, variance = check_flag("se_fit", se_fit), self._dispersion(dispersion)
        rows, predictor = rows_to_predict(
            self, newdata, na_action, variance, offset=kind != "terms"
        )
        if kind == "terms":
            fit, errors = term_tables(self, rows, predictor, terms, se_fit)
        else:
            family = self.family if kind == "response" else None
            fit = rows.per_row(partial(_fit, predictor, family), padded=True)
            error = partial(_standard_error, predictor, family)
            errors = rows.per_row(error, padded=True, dense=True) if se_fit else None
        if not se_fit:
            return fit
        takes_names_of_fit = kind == "response" and self.family.link != "identity"
        named = kind == "terms" or takes_names_of_fit or has_named_errors(self, errors)
        return Prediction(fit, errors, residual_scale=math.sqrt(variance), names_errors=named)

    def format(self, digits: int | None = None) -> str:
        return glm_text(self, printing_digits(digits, 3, 3))


def _zeros(block: Block) -> Floats:
    return np.zeros(len(block))


def _fit(predictor: Predictor, family: Family | None, block: Block) -> Floats:
    eta = predictor.fit(block)
    return eta if family is None else family.linkinv(eta)


def _standard_error(predictor: Predictor, family: Family | None, block: Block) -> Floats:
    errors = predictor.standard_error(block)
    return errors if family is None else errors * np.abs(family.mu_eta(predictor.fit(block)))
