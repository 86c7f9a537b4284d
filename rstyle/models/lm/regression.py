"""What linear and generalised linear models have in common."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ...core.arithmetic import Floats
from ...core.checks import check_flag, check_number
from ...core.householder import Reflections
from ...core.least_squares import LeastSquares
from ...core.public import public
from ...formula.observations import Block
from ...frames.labels import labelled_matrix
from ...output.numbers import percent_labels
from .arguments import chosen_positions, tail_share
from .decomposition import Decomposition, compact, effects_of
from .formula_model import FormulaModel
from .likelihood import LogLik, criteria

# What users of statsmodels look for on a model, and where it is here.
_ELSEWHERE = {
    "fit": "it is fitted already",
    "params": "use `coef(fit)`",
    "conf_int": "use `confint(fit)`",
    "resid": "use `residuals(fit)`",
    "fittedvalues": "use `fitted(fit)`",
    **dict.fromkeys(("bse", "tvalues", "pvalues"), "see `summary(fit).coefficients`"),
    **dict.fromkeys(("rsquared", "r_squared", "adj_r_squared"), "see `summary(fit)`'s components"),
}


class Regression(FormulaModel):
    """A model with one coefficient for each column of its design."""

    if not TYPE_CHECKING:  # A checker would then accept any attribute.

        def __getattr__(self, name: str) -> Any:
            if name in _ELSEWHERE:
                raise AttributeError(f"The model has no `{name}`: {_ELSEWHERE[name]}.")
            return object.__getattribute__(self, name)

    @property
    @abstractmethod
    def solution(self) -> LeastSquares:
        """The least-squares fit; for a glm, that of its last iteration."""

    @property
    @abstractmethod
    def dispersion(self) -> float:
        """What turns (X'WX)⁻¹ into the covariance of the coefficients."""

    @property
    @abstractmethod
    def deviance(self) -> float:
        """The deviance."""

    @abstractmethod
    def _reflected(self, what: str) -> tuple[Reflections, pd.Index]:
        """The decomposition of the whole weighted design, and the labels of its rows."""

    @abstractmethod
    def nobs(self) -> int:
        """The number of rows whose weight is not 0."""

    @abstractmethod
    def logLik(self) -> LogLik:
        """The log-likelihood."""

    @property
    def rank(self) -> int:
        """The number of coefficients that are not aliased."""
        return self.solution.rank

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.nobs() - self.rank

    @property
    def coefficients(self) -> pd.Series:
        """The coefficients, with NaN for aliased ones."""
        return self.coef()

    @property
    def R(self) -> pd.DataFrame:
        """The triangular factor of the weighted design's columns that are not aliased."""
        names = self.names(complete=False)
        return labelled_matrix(self.solution.r.copy(), names, names)

    @property
    def effects(self) -> pd.Series:
        """Q'y, for the Q of the weighted design."""
        return effects_of(self._reflected("`effects`")[0], self.names())

    @property
    def qr(self) -> Decomposition:
        """The QR decomposition of the weighted design."""
        return compact(*self._reflected("`qr`"), self.names())

    @cached_property
    def column_sizes(self) -> tuple[Floats, Floats]:
        """The mean and the Euclidean length of each column of the design, without weights."""
        sums, squares = self.source.reduce(Block.column_sums)
        return sums / self.source.counts[0], np.sqrt(squares)

    def names(self, complete: bool = True) -> list[str]:
        """The names of all the coefficients, or of those that are not aliased."""
        names = self.encoding.column_names
        return list(names) if complete else [names[j] for j in self.solution.kept]

    def standard_errors(self) -> Floats:
        """The standard error of each coefficient, with NaN for aliased ones."""
        errors = np.full(self.encoding.width, np.nan)
        variances = self.solution.cov_unscaled.diagonal() * self.dispersion
        errors[self.solution.kept] = np.sqrt(variances)
        return errors

    @public
    def coef(self, complete: bool = True) -> pd.Series:
        """The coefficients. Aliased ones are NaN, or are left out unless `complete`."""
        kept = slice(None) if check_flag("complete", complete) else self.solution.kept
        return pd.Series(self.solution.coefficients[kept], index=self.names(complete), copy=True)

    @public
    def vcov(self, complete: bool = True) -> pd.DataFrame:
        """The covariance of the coefficients. Aliased ones are NaN, or left out."""
        return self.covariance(self.dispersion, check_flag("complete", complete))

    def covariance(self, dispersion: float, complete: bool) -> pd.DataFrame:
        """The covariance of the coefficients at a given dispersion."""
        names, kept = pd.Index(self.names(complete)), self.solution.kept
        values = self.solution.cov_unscaled * dispersion
        if len(names) > self.rank:
            values, known = np.full((len(names), len(names)), np.nan), values
            values[np.ix_(kept, kept)] = known
        return labelled_matrix(values, names, names)

    def sigma(self) -> float:
        """The root of the dispersion: for a linear model, the residual standard error."""
        return math.sqrt(self.dispersion)

    @public
    def confint_default(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals for the coefficients that `parm` names, or numbers from 1."""
        share = tail_share(level)
        return self._intervals(parm, share, -float(ndtri(share)))

    def _intervals(self, parm: Any, share: float, multiple: float) -> pd.DataFrame:
        names = self.names()
        chosen = chosen_positions("parm", parm, names, "coefficient")
        reach = np.outer(self.standard_errors()[chosen], [-multiple, multiple])
        return labelled_matrix(
            self.solution.coefficients[chosen, None] + reach,
            [names[j] for j in chosen],
            percent_labels([share, 1 - share]),
        )

    @public
    def AIC(self, *others: Any, k: float = 2) -> Any:
        """−2 log-likelihood plus `k` for each parameter; with other models, a table."""
        return criteria("AIC", [self, *others], check_number("k", k))

    @public
    def BIC(self, *others: Any) -> Any:
        """As `AIC`, with the logarithm of the number of rows for `k`."""
        return criteria("BIC", [self, *others], None)
