"""What leaving out one row does to a fit (Belsley, Kuh and Welsch 1980; Williams 1987).

It all follows from the rows' residuals and leverages, so no model is fitted again. For a glm, that
is the change after one iteration.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ...core.arithmetic import EPSILON, Bools, Floats
from ...core.families import weighted
from ...core.least_squares import LeastSquares, column_lengths
from ...core.records import record
from ...formula.design import Design
from ...formula.observations import Block, Observations
from ...formula.rows import Rows
from .regression import Regression

Task = Callable[[Block], Floats]

_MOST_ROUNDING = 1e-10
_quietly = np.errstate(all="ignore")


class RowTasks(NamedTuple):
    """How to get what the measures need from a block. A linear model has no `pearson` of its own.

    `weights` are those of the least squares, or None for ones.
    """

    weights: Callable[[Block], Floats | None]
    residuals: Task
    linear_predictor: Task
    pearson: Task | None = None


@record
class Influence:
    """Each array has a value for every row whose weight is not 0."""

    model: Regression
    source: Observations
    tasks: RowTasks

    @property
    def design(self) -> Design:
        """The model's design."""
        return self.source.design

    @property
    def rank(self) -> int:
        """The number of coefficients that were estimated."""
        return self.model.rank

    @property
    def is_glm(self) -> bool:
        """Whether the model is a generalised linear one."""
        return self.tasks.pearson is not None

    @cached_property
    def counted(self) -> Bools | slice:
        """The rows that have weight."""
        weights = self.source.response.weights
        return slice(None) if weights is None or weights.all() else weights > 0

    def _values(self, task: Task, dense: bool = False) -> Floats:
        return self.source.values(task, dense=dense)[self.counted]

    @cached_property
    def _hat_and_residuals(self) -> Floats:
        task = partial(_leverage_and_residuals, self.model.solution, self.tasks)
        return np.ascontiguousarray(self._values(task, dense=True).T)

    @cached_property
    def hat(self) -> Floats:
        """The leverages. One that only rounding error keeps from 1 is 1."""
        hat, solution = self._hat_and_residuals[0], self.model.solution
        if hat.max() >= 1 - _MOST_ROUNDING:
            inflation = solution.cov_unscaled.diagonal() * column_lengths(solution.r) ** 2
            hat[hat >= 1 - min(_MOST_ROUNDING, 32 * EPSILON * inflation.max())] = 1
        return hat

    @property
    def residuals(self) -> Floats:
        """The weighted residuals; for a glm, the deviance residuals."""
        return self._hat_and_residuals[1]

    @cached_property
    def pearson(self) -> Floats:
        """The Pearson residuals."""
        return self.residuals if self.tasks.pearson is None else self._values(self.tasks.pearson)

    @cached_property
    def linear_predictor(self) -> Floats:
        """The fitted values, on the scale of the link."""
        return self._values(self.tasks.linear_predictor)

    @property
    def root_weights(self) -> Floats | float:
        """The roots of the weights that the user gave."""
        weights = self.source.response.weights
        return 1.0 if weights is None else np.sqrt(weights[self.counted])

    @cached_property
    def slack(self) -> Floats:
        """1 − leverage; NaN for a row that the model fits whatever its response is."""
        slack = 1 - self.hat
        slack[slack == 0] = np.nan
        return slack

    def _deleted_residuals(self) -> Floats:
        deleted = self.residuals / self.slack
        deleted[self.hat == 1] = 0
        return deleted

    @cached_property
    @_quietly
    def sigma(self) -> Floats:
        """The residual standard error without each row."""
        squares = self.model.deviance - self.residuals * self._deleted_residuals()
        return np.sqrt(squares / (self.model.df_residual - 1))

    @_quietly
    def standardised(self, residuals: Floats, dispersion: float | None = None) -> Floats:
        """Residuals over their standard errors."""
        dispersion = self.model.dispersion if dispersion is None else dispersion
        return _defined(residuals / np.sqrt(dispersion * self.slack))

    @_quietly
    def studentised(self, scaled: bool = True) -> Floats:
        """The test of each row as an outlier. Unless `scaled`, the dispersion is 1."""
        if self.is_glm:
            squares = self.residuals**2 + self.hat * self.pearson**2 / self.slack
            values = np.sign(self.residuals) * np.sqrt(squares)
        else:
            values = self.residuals / np.sqrt(self.slack)
        return _defined(values / self.sigma if scaled else values)

    @_quietly
    def cooks_distance(self, dispersion: float | None = None) -> Floats:
        """Cook's distances."""
        dispersion = self.model.dispersion if dispersion is None else dispersion
        return _defined((self.pearson / self.slack) ** 2 * self.hat / (dispersion * self.rank))

    @_quietly
    def dffits(self) -> Floats:
        """The change in each row's own fitted value, in standard errors."""
        return _defined(self.residuals * np.sqrt(self.hat) / (self.sigma * self.slack))

    @_quietly
    def covratio(self) -> Floats:
        """The factor by which the determinant of the coefficients' covariance changes."""
        df = self.model.df_residual
        squares = (self.residuals / self.sigma) ** 2 / self.slack
        return 1 / (self.slack * ((df - 1 + squares) / df) ** self.rank)

    @_quietly
    def coefficient_changes(self, scaled: bool) -> Floats:
        """The change in each coefficient; if `scaled`, in standard errors."""
        solution = self.model.solution
        self.design.encoding.check_memory(24.0 * len(self.hat) * self.rank)
        covariance, factors = solution.cov_unscaled, np.zeros(self.design.shape[0])
        factors[self.counted] = self._deleted_residuals() / (self.sigma if scaled else 1)
        if scaled:
            covariance = covariance / np.sqrt(covariance.diagonal())

        def changes(block: Block) -> Floats:
            weights = self.tasks.weights(block)
            pull = weighted(factors[block.rows], None if weights is None else np.sqrt(weights))
            product = covariance.T @ _kept_columns(solution, block).T
            product *= pull
            return product.T

        return self._values(changes, dense=True)

    def labelled(self, values: Floats, fill: float = np.nan) -> Any:
        """A Series, or a column for each coefficient. Rows that ``na_exclude`` keeps get `fill`."""
        columns = self.model.names(complete=False) if values.ndim == 2 else None
        return self._rows().padded(values, columns, fill)

    def _rows(self) -> Rows:
        rows = self.design.rows
        if isinstance(self.counted, slice):
            return rows
        chosen = np.arange(len(rows.data_index)) if rows.chosen is None else rows.chosen
        if rows.complete is None:
            return replace(rows, chosen=chosen[self.counted])
        shown = ~rows.complete
        shown[rows.complete] = self.counted
        return replace(rows, chosen=chosen[shown], complete=rows.complete[shown])


def _kept_columns(solution: LeastSquares, block: Block) -> Floats:
    rows = block.matrix()
    return rows if solution.rank == rows.shape[1] else rows[:, solution.kept]


def _leverage_and_residuals(solution: LeastSquares, tasks: RowTasks, block: Block) -> Floats:
    whitened = solution.r_inverse.T @ _kept_columns(solution, block).T
    hat = weighted(np.einsum("ji,ji->i", whitened, whitened), tasks.weights(block))
    return np.array([hat, tasks.residuals(block)]).T


def _defined(values: Floats) -> Floats:
    values[np.isinf(values)] = np.nan
    return values
