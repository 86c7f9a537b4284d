"""A fitted linear model with several responses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.checks import check_choice
from ...core.public import public
from ...core.records import record
from ...core.vectors import Matrix
from ...formula.deparse import deparse
from ...formula.design import Design
from ...formula.observations import Block, Reader, Response, Source
from ...formula.syntax import Symbol, children, function_name
from ...frames.labels import labelled_matrix
from ...output.printable import Printable, printing_digits
from .analysis_multiple import MultipleAnalysis
from .arguments import chosen_positions
from .fit import LinearFit
from .prediction import rows_to_predict
from .result import RESIDUAL_TYPES, LinearModel, Lm
from .summary import LmSummary
from .text import coefficient_matrix, lm_text


def _one_response(read: Reader, column: int, design: Design) -> Response:
    response = read(design)
    return response._replace(y=response.y[:, column])


def _side_by_side(tasks: Sequence[Callable[[Block], Floats]], block: Block) -> Floats:
    responses, columns = block.y, []
    for j, task in enumerate(tasks):
        block.y = responses[:, j] if responses.ndim == 2 else responses
        columns.append(task(block))
    block.y = responses
    return np.array(columns).T


def _residual_products(tasks: Sequence[Callable[[Block], Floats]], block: Block) -> Floats:
    residuals = _side_by_side(tasks, block)
    return residuals.T @ residuals


@record
class MultipleSummary(Printable):
    """The summary of each response. Index it by the response's name, or iterate over it."""

    names: list[str]
    summaries: list[LmSummary]

    def __getitem__(self, name: str | int) -> LmSummary:
        wanted = name.removeprefix("Response ") if isinstance(name, str) else name
        return self.summaries[chosen_positions("name", wanted, self.names, "response")[0]]

    def __iter__(self) -> Iterator[LmSummary]:
        return iter(self.summaries)

    def coef(self) -> dict[str, pd.DataFrame]:
        """Each response's table of coefficients."""
        return {f"Response {n}": s.coefficients for n, s in zip(self.names, self, strict=True)}

    def format(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return "".join(
            f"Response {name} :\n{summary.format(digits, signif_stars)}\n"
            for name, summary in zip(self.names, self, strict=True)
        )


@record
class MultipleLm(LinearModel, MultipleAnalysis):
    """R's ``mlm``. Results have a column for each response, and `responses` has its own model."""

    fits: list[LinearFit]

    @property
    def _columns(self) -> Sequence[str] | None:
        response = self.source.template.frame.response
        assert isinstance(response, Matrix)
        return response.columns

    @cached_property
    def _names(self) -> list[str]:
        """As in R, responses with no names take their text in ``cbind``, or else a number."""
        names, left = self._columns or [""] * len(self.fits), self.terms.variables[0]
        if not any(names) and function_name(left) == "cbind" and len(children(left)) == len(names):
            return [deparse(part) for part in children(left)]
        return [name or f"Y{number}" for number, name in enumerate(names, 1)]

    @cached_property
    def responses(self) -> list[Lm]:
        """The model of each response on its own."""
        models = []
        for j, (name, fit) in enumerate(zip(self._names, self.fits, strict=True)):
            source = replace(self.source, read=partial(_one_response, self.source.read, j))  # type: ignore[type-var]
            formula = replace(self.formula, response=Symbol(name))
            call = self.call.updated({"formula": formula.expr})
            models.append(Lm(call, source, self.tol, self.singular_ok, fit))
        return models

    def _by_response(self, values: Sequence[float]) -> Any:
        return np.array(values) if self._columns is None else pd.Series(values, self._columns)

    def _per_row(self, tasks: Sequence[Callable[[Block], Floats]], padded: bool) -> Any:
        return self._table(self.source, tasks, padded)

    def _table(self, rows: Source, tasks: Sequence[Callable[[Block], Floats]], padded: bool) -> Any:
        columns: Any = self._columns or range(1, len(tasks) + 1)
        table = rows.per_row(partial(_side_by_side, tasks), columns, padded=padded)
        if isinstance(table, pd.DataFrame):
            table.attrs["colnames"] = self._columns is not None
        return table

    @property
    def coefficients(self) -> pd.DataFrame:
        """The coefficients, with NaN for aliased ones."""
        return self.coef()

    @property
    def residuals(self) -> Any:
        """The residuals of the rows that were used."""
        return self._per_row([fit.block_residuals for fit in self.fits], False)

    @property
    def fitted_values(self) -> Any:
        """The fitted values of the rows that were used."""
        return self._per_row([fit.block_fitted for fit in self.fits], False)

    @property
    def rank(self) -> int:
        """The number of columns that are not aliased."""
        return self.responses[0].rank

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.responses[0].df_residual

    @property
    def deviance(self) -> Any:
        """Each residual sum of squares."""
        return self._by_response([model.deviance for model in self.responses])

    def nobs(self) -> int:
        """The number of rows whose weight is not 0."""
        return self.responses[0].nobs()

    def sigma(self) -> Any:
        """Each residual standard error."""
        return self._by_response([model.sigma() for model in self.responses])

    @public
    def coef(self, complete: bool = True) -> pd.DataFrame:
        """The coefficients. Aliased ones are NaN, or are left out unless `complete`."""
        values = np.array([model.coef(complete) for model in self.responses]).T
        return labelled_matrix(values, self.responses[0].names(complete), self._columns)

    def fitted(self) -> Any:
        """The fitted values."""
        return self._per_row([fit.block_fitted for fit in self.fits], True)

    @public
    def get_residuals(self, type: str = "working") -> Any:
        """The residuals. "deviance" and "pearson" ones are weighted."""
        weighted = check_choice("type", type, RESIDUAL_TYPES[:4]) in ("deviance", "pearson")
        tasks = [f.block_weighted_residuals if weighted else f.block_residuals for f in self.fits]
        return self._per_row(tasks, True)

    @public
    def predict(self, newdata: Any = None, *, na_action: Any = None) -> Any:
        """Predictions for `newdata`, or for the training rows."""
        rows, first = rows_to_predict(self.responses[0], newdata, na_action, 1)
        tasks = [replace(first, solution=fit.solution).fit for fit in self.fits]
        return self._table(rows, tasks, True)

    def residual_products(self) -> Floats:
        """The weighted sums of squares and products of the responses' residuals."""
        tasks = [fit.block_weighted_residuals for fit in self.fits]
        return self.source.reduce(partial(_residual_products, tasks))

    def _pairs(self, complete: bool = True) -> list[str]:
        names = self.responses[0].names(complete)
        return [f"{r}:{name}" for r in self._columns or [""] * len(self.fits) for name in names]

    @public
    def vcov(self, complete: bool = True) -> pd.DataFrame:
        """The covariance of all the coefficients, named ``response:coefficient``."""
        products = self.residual_products()
        unscaled = self.responses[0].covariance(1.0, complete).to_numpy()
        names = self._pairs(complete)
        return labelled_matrix(
            np.kron(products / (self.df_residual or np.nan), unscaled), names, names
        )

    @public
    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Intervals for the coefficients that `parm` names, or numbers from 1."""
        tables, names = [model.confint(None, level) for model in self.responses], self._pairs()
        chosen = chosen_positions("parm", parm, names, "coefficient")
        rows = [names[j] for j in chosen]
        return labelled_matrix(np.vstack(tables)[chosen], rows, tables[0].columns)

    @public
    def summary(self, correlation: bool = False) -> MultipleSummary:
        """The summary of each response."""
        return MultipleSummary(self._names, [m.summary(correlation) for m in self.responses])

    def format(self, digits: int | None = None) -> str:
        names, digits = self.encoding.column_names, printing_digits(digits, 3, 3)
        values = np.array([fit.solution.coefficients for fit in self.fits]).T
        table = coefficient_matrix(names, self._columns, values, digits) if names else None
        return lm_text(self.call, table)
