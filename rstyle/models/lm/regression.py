"""What linear and generalised linear models have in common."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ...core.arithmetic import Floats
from ...core.checks import check_flag, check_number
from ...core.householder import Reflections
from ...core.least_squares import LeastSquares
from ...core.names import r_spelling
from ...core.public import public, unknown_argument
from ...formula.call import Call, record_call
from ...formula.design import Design
from ...formula.encoding import Encoding
from ...formula.observations import Block, Source
from ...formula.tables import design_table
from ...formula.terms import Formula, Terms, as_formula, updated_formula
from ...frames.labels import labelled_matrix
from ...output.numbers import percent_labels
from ...output.printable import Printable
from .arguments import chosen_positions, tail_share
from .decomposition import Decomposition, compact, effects_of
from .likelihood import LogLik, criteria


class FormulaModel(Printable):
    """A model that keeps its call and its rows, and so can be fitted again."""

    call: Call
    source: Source
    parameters: ClassVar[tuple[str, ...]]  # Of the function that fits it, in R's order.

    @abstractmethod
    def _fit_again(self, call: Call, changes: dict[str, Any]) -> Any:
        """The model under `call`, with some of its function's arguments changed."""

    @property
    def encoding(self) -> Encoding:
        """The design's columns."""
        return self.source.encoding

    @property
    def terms(self) -> Terms:
        """The formula's terms."""
        return self.encoding.terms

    @property
    def formula(self) -> Formula:
        """The formula, with its dot expanded."""
        return self.terms.formula

    @property
    def assign(self) -> Any:
        """The term of each coefficient, from 1, and 0 for the intercept."""
        return np.array(self.encoding.assign)

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor."""
        names = self.terms.variable_names
        return {names[i]: list(levels) for i, levels in self.encoding.levels.items()}

    @property
    def contrasts(self) -> dict[str, Any]:
        """The contrasts of each factor."""
        frame, names = self.source.template.frame, self.terms.variable_names
        given, defaults = frame.recipe.contrasts, frame.recipe.default_contrasts
        return {
            names[i]: given.get(names[i], defaults[getattr(frame.variables[i], "ordered", False)])
            for i in self.encoding.levels
        }

    @property
    def na_action(self) -> pd.Series | None:
        """The positions, from 1, of the rows that were dropped for an NA."""
        rows = self._design("`na_action`").rows
        if rows.complete is None:
            return None
        index = rows.data_index if rows.chosen is None else rows.data_index[rows.chosen]
        return pd.Series(np.flatnonzero(~rows.complete) + 1, index=index[~rows.complete])

    @property
    def offset(self) -> Any:
        """The offset, if there is one."""
        if not self.terms.offsets and self.source.template.frame.recipe.offset is None:
            return None
        return self.source.per_row(_offset)

    @property
    def model(self) -> pd.DataFrame:
        """The model frame."""
        return self.model_frame()

    def _design(self, what: str) -> Design:
        return self.source.in_memory(what).design

    def model_frame(self) -> pd.DataFrame:
        """The variables on the rows that were used."""
        return self._design("model_frame()").frame.to_pandas().copy()

    def model_matrix(self) -> pd.DataFrame:
        """The design matrix."""
        return design_table(self._design("model_matrix()"))

    @public
    def update(self, formula: Any = None, **changes: Any) -> Any:
        """Fit again with a new formula, where a dot is the old side, or with other arguments.

        The data is as it was at the first fit, unless `data` is given. None removes an argument.
        """
        for name in changes.keys() - set(self.parameters):
            raise unknown_argument("update", name, frozenset(self.parameters))
        typed: dict[str | None, Any] = dict(record_call("update").arguments)
        typed.pop("formula", None)
        typed.update({r_spelling(name): None for name, value in changes.items() if value is None})
        if formula is not None:
            changes["formula"] = updated_formula(self.formula, as_formula(formula))
            typed["formula"] = changes["formula"].expr
        return self._fit_again(self._call_with(typed), changes)

    def refit(self, formula: Formula) -> Self:
        """Fit again under a formula that is already complete."""
        return self._fit_again(self._call_with({"formula": formula.expr}), {"formula": formula})

    def _call_with(self, changes: Mapping[str | None, Any]) -> Call:
        call, order = self.call.updated(changes), [*map(r_spelling, self.parameters)]
        arguments = sorted(call.arguments, key=lambda argument: order.index(argument[0] or ""))
        return replace(call, arguments=tuple(arguments))


def _offset(block: Block) -> Floats:
    assert block.offset is not None
    return block.offset


def _column_sums(block: Block) -> Floats:
    return block.column_sums()


class Regression(FormulaModel):
    """A model with one coefficient for each column of its design."""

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
        sums, squares = self.source.reduce(_column_sums)
        return sums / self.source.counts[0], np.sqrt(squares)

    def names(self, complete: bool = True) -> list[str]:
        """The names of all the coefficients, or of those that are not aliased."""
        names = self.encoding.column_names
        return names if complete else [names[j] for j in self.solution.kept]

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
