"""The numbers in the summary of a linear model."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtr, stdtr

from ...core.arithmetic import Floats
from ...core.errors import warn
from ...core.records import record
from ...formula.call import Call
from ...formula.terms import Terms
from ...frames.labels import labelled_matrix
from ...output.printable import Printable, printing_digits
from .anova_table import ratio
from .regression import Regression
from .text import lm_summary_text
from .tidy import term_rows
lazy from .result import Lm

QUARTILES = (0, 0.25, 0.5, 0.75, 1)


@record
class RegressionSummary(Printable):
    """The coefficients' tests at a `dispersion`: t tests if it was `estimated`, else z tests."""

    model: Regression
    dispersion: float
    estimated: bool
    shows_correlation: bool
    symbolic_cor: bool

    @property
    def call(self) -> Call:
        """The model's call."""
        return self.model.call

    @property
    def terms(self) -> Terms:
        """The model's terms."""
        return self.model.terms

    @property
    def column_names(self) -> list[str]:
        """The headings of the table."""
        letter = "t" if self.estimated else "z"
        return ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]

    @cached_property
    def table(self) -> Floats:
        """The estimates, errors, statistics and p-values of the coefficients that are kept."""
        solution = self.model.solution
        estimates = solution.coefficients[solution.kept]
        with np.errstate(all="ignore"):
            errors = np.sqrt(solution.cov_unscaled.diagonal() * self.dispersion)
            statistics = estimates / errors
        below = -np.abs(statistics)
        tails = stdtr(self.model.df_residual, below) if self.estimated else ndtr(below)
        return np.array([estimates, errors, statistics, 2 * tails])

    @property
    def coefficients(self) -> pd.DataFrame:
        """The table of coefficients, without the aliased ones."""
        names = self.model.names(complete=False)
        return labelled_matrix(self.table.T.copy(), names, self.column_names)

    def coef(self) -> pd.DataFrame:
        """The table of coefficients, without the aliased ones."""
        return self.coefficients

    def tidy(self) -> pd.DataFrame:
        """That table under broom's column names."""
        return term_rows(self.model.names(complete=False), self.table)

    @property
    def aliased(self) -> pd.Series:
        """Which coefficients are aliased."""
        return self.model.coef().isna()

    @property
    def df(self) -> Any:
        """The rank, the residual degrees of freedom and the number of coefficients."""
        return np.array([self.model.rank, self.model.df_residual, self.model.encoding.width])

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        """(X'WX)⁻¹."""
        return self.model.covariance(1.0, complete=False)

    def vcov(self, complete: bool = True) -> pd.DataFrame:
        """The covariance of the coefficients."""
        return self.model.covariance(self.dispersion, complete)

    @property
    def correlation(self) -> pd.DataFrame | None:
        """The correlations of the coefficients, if they were asked for."""
        if not self.shows_correlation:
            return None
        covariance = self.model.solution.cov_unscaled
        errors, names = np.sqrt(covariance.diagonal()), self.model.names(complete=False)
        return labelled_matrix(covariance / np.outer(errors, errors), names, names)

    @property
    def na_action(self) -> pd.Series | None:
        """The rows that were dropped for an NA."""
        return self.model.na_action


@record
class LmSummary(RegressionSummary):
    """R's ``summary.lm``."""

    model: Lm

    def __post_init__(self) -> None:
        if not self.model.rank:
            return
        effects, weights = self.model.solution.effects, self.model.solved.weights
        if self.dispersion < 1e-30 * (effects @ effects) / weights.total:
            warn("essentially perfect fit: summary may be unreliable")

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return math.sqrt(self.dispersion)

    @property
    def residuals(self) -> Any:
        """The residuals, times the roots of the weights."""
        return self.model.source.per_row(self.model.solved.block_weighted_residuals)

    @property
    def weights(self) -> Any:
        """The weights, if there are any."""
        return self.model.weights

    @cached_property
    def residual_quartiles(self) -> list[float]:
        """The least, the quartiles and the greatest of `residuals`."""
        return self.model.source.quantiles(self.model.solved.block_weighted_residuals, QUARTILES)

    @cached_property
    def _explained(self) -> tuple[float, int]:
        effects = self.model.solution.effects[int(self.model.encoding.intercept) :]
        return float(effects @ effects), len(effects)

    @property
    def r_squared(self) -> float:
        """The share of the variation about the mean, or about 0, that the terms explain."""
        explained, df = self._explained
        return ratio(explained, explained + self.model.deviance) if df else 0.0

    @property
    def adj_r_squared(self) -> float:
        """`r_squared`, with each sum of squares divided by its degrees of freedom."""
        df, residual = self._explained[1], self.model.df_residual
        if not df:
            return 0.0
        return 1 - (1 - self.r_squared) * (df + residual) / residual if residual else math.nan

    @property
    def f_test(self) -> tuple[float, int, int, float] | None:
        """The test of all the terms: F, its two degrees of freedom and its p-value."""
        (explained, df), residual = self._explained, self.model.df_residual
        if not df:
            return None
        value = ratio(explained / df, self.dispersion)
        return value, df, residual, float(fdtrc(df, residual, value))

    @property
    def fstatistic(self) -> pd.Series | None:
        """F and its degrees of freedom, unless the model has no terms."""
        test = self.f_test
        return None if test is None else pd.Series(test[:3], index=["value", "numdf", "dendf"])

    def format(
        self,
        digits: int | None = None,
        signif_stars: bool | None = None,
        symbolic_cor: bool | None = None,
    ) -> str:
        symbolic = self.symbolic_cor if symbolic_cor is None else symbolic_cor
        return lm_summary_text(self, printing_digits(digits, 3, 3), signif_stars, symbolic)
