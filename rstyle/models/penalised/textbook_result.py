"""The result of `ridge`, `lasso`, `elastic_net` and `logistic`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from ...core.arithmetic import Floats
from ...core.checks import check_choice, check_flag
from ...core.errors import InputError
from ...core.public import public
from ...core.records import record
from ...core.vectors import Vector
from ...formula.call import Call
from ...formula.design import Design
from ...frames.labels import labelled_matrix
from ...output.numbers import format_number
from ...output.printable import Printable, printing_digits
from . import tables
from .arrays import GAUSSIAN
from .inputs import Variables
from .measures import MEASURES
from .path import Path
from .prediction import link_of
from .problem import Rules, make_problem
from .response import Response, class_of, mean_of
from .sample import Sample
from .textbook_fit import Validation, effective_df, null_deviance
from .textbook_summary import PenalisedSummary
from .textbook_text import Heading, fit_text, outline_text
lazy from . import plot
lazy from .textbook import update_penalised

_SYMBOLS = {"lambda": "λ", "lambda1": "λ₁", "lambda2": "λ₂", "gamma": "γ"}


class Method(NamedTuple):
    """One of the four methods, and the arguments that hold its L1 and L2 penalties."""

    name: str
    family: int
    objective: str
    l1_argument: str | None
    l2_argument: str | None

    @property
    def arguments(self) -> list[str]:
        """The penalties that it has."""
        return [name for name in (self.l1_argument, self.l2_argument) if name is not None]

    def named(self, first: Floats, second: Floats) -> dict[str, Floats]:
        """Those penalties' values, under their printed names."""
        pairs = (self.l1_argument, first), (self.l2_argument, second)
        return {name.rstrip("_"): values for name, values in pairs if name is not None}


@record
class Penalised(Printable):
    """One penalised fit, or a path of them, in which results have a column for each penalty.

    The penalties are components under their arguments' names: `lambda_`, `lambda1`, `lambda2` or
    `gamma`.
    """

    call: Call
    _method: Method
    _variables: Variables
    _response: Response
    _sample: Sample
    _rules: Rules
    _values: Floats  # The L1 and L2 penalties, (2, fits).
    _units: tuple[float, float]  # Each of those, over the engine's strength.
    _centred: Path
    _toward: Floats
    _is_path: bool
    _validation: Validation | None
    _arguments: Mapping[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._method.arguments:
            raise AttributeError(f"A penalised fit has no component {name!r}.")
        return self._per_fit(self._penalties[name.rstrip("_")])

    @property
    def _penalties(self) -> dict[str, Floats]:
        return self._method.named(*self._values)

    @property
    def _design(self) -> Design:
        assert self._variables.design is not None
        return self._variables.design

    @cached_property
    def _path(self) -> Path:
        """The fits in the data's own units."""
        path = self._centred.shifted(self._sample.centres, self._sample.y_centre)
        if not self._toward.any():
            return path
        width = len(self._toward)
        return replace(path, columns=np.arange(width), values=path.dense(width) + self._toward)

    @property
    def _estimates(self) -> Floats:
        """The coefficients, (fits, the design's columns)."""
        return self._path.dense(len(self._toward))[:, 0, int(self._rules.intercept == "none") :]

    @property
    def _labels(self) -> list[str]:
        named = [[f"{name}={format_number(v)}" for v in vs] for name, vs in self._penalties.items()]
        return [", ".join(parts) for parts in zip(*named, strict=True)]

    def _per_fit(self, values: Floats) -> Any:
        return values.copy() if self._is_path else values.item()

    def _labelled(self, values: Floats, index: Any) -> Any:
        """Values that are (anything, fits), as a DataFrame for a path and otherwise a Series."""
        if self._is_path:
            return labelled_matrix(values, index, self._labels)
        return pd.Series(values[:, 0], index=index)

    @property
    def coefficients(self) -> Any:
        """The coefficients, in the data's own units."""
        return self._labelled(self._estimates.T, self._design.encoding.column_names)

    def coef(self) -> Any:
        """The coefficients: a Series, or for a path a DataFrame with a column for each penalty."""
        return self.coefficients

    @property
    def deviance(self) -> Any:
        """The residual sum of squares, or for `logistic` the deviance."""
        return self._per_fit(self._deviances)

    @property
    def _deviances(self) -> Floats:
        return 2 * self._sample.weights.sum() * self._centred.losses.clip(0)

    @property
    def df(self) -> Any:
        """The effective degrees of freedom: the trace of the hat matrix."""
        return self._per_fit(self._statistics["df"])

    @property
    def nobs(self) -> int:
        """The number of rows with a positive weight."""
        return int(np.count_nonzero(self._response.weights))  # type: ignore[arg-type]

    @property
    def cv(self) -> pd.DataFrame | None:
        """The penalties that cross-validation tried, with `cvm` and `cvsd`; None if it did not."""
        if self._validation is None:
            return None
        curve = self._validation.curve
        return tables.table_of(self._tried | {"cvm": curve.mean, "cvsd": curve.error})

    @property
    def _tried(self) -> dict[str, Floats]:
        assert self._validation is not None
        l1, l2, *_ = self._validation
        return self._method.named(l1 * self._units[0], l2 * self._units[1])

    @cached_property
    def _statistics(self) -> dict[str, Any]:
        l1, l2 = self._values / np.array(self._units)[:, None]
        df = effective_df(self._sample, self._rules, self._centred, l1, l2)
        names = (
            ("rss", "r.squared") if self._method.family == GAUSSIAN else ("deviance", "dev.ratio")
        )
        offset, intercept = self._design.frame.offset, self._design.encoding.intercept
        null = null_deviance(self._method.family, self._response, offset, intercept)
        explained = 1 - self._deviances / null if null else np.full(len(df), np.nan)
        return {"nonzero": self._path.df, "df": df, names[0]: self._deviances, names[1]: explained}

    @public
    def predict(self, newdata: Any = None, type: str = "link") -> Any:
        """Predictions of new rows or the training rows. `type` is link, response or class."""
        type = check_choice("type", type, ("link", "response", "class"))
        classes = self._response.classes
        if type == "class" and classes is None:
            raise InputError(f'type="class" is for `logistic`, not `{self._method.name}`.')
        rows = self._variables.read(newdata, "newdata", self._path.columns[1:], None, 1)
        link = link_of(self._path, rows)
        if type != "class" or classes is None:
            values = mean_of(self._method.family, link) if type == "response" else link
            return self._labelled(values[:, :, 0], rows.labels)
        factors = [Vector("factor", codes, levels=classes).to_array() for codes in class_of(link).T]
        if not self._is_path:
            return pd.Series(factors[0], index=rows.labels)
        return pd.DataFrame(dict(enumerate(factors)), rows.labels).set_axis(self._labels, axis=1)

    @public
    def update(self, formula: Any = None, **changes: Any) -> Penalised:
        """Fit again with a new formula, where a dot is the old side, or with other arguments.

        >>> mtcars = data("mtcars")
        >>> update(ridge("mpg ~ wt", mtcars, lambda_=5), ". ~ . + hp", lambda_=2).call
        ridge(formula = mpg ~ wt + hp, data = mtcars, lambda = 2)
        """
        return update_penalised(self, formula, changes)

    def fitted(self) -> Any:
        """The fitted values; for `logistic`, the probabilities of the second level."""
        return self.predict(type="response")

    @property
    def fitted_values(self) -> Any:
        """The fitted values of the rows that were used."""
        return self._used(self.fitted())

    @property
    def residuals(self) -> Any:
        """The residuals of the rows that were used."""
        return self._used(self.get_residuals())

    def _used(self, values: Any) -> Any:
        rows = self._design.rows
        return values[rows.complete] if rows.pads and rows.complete is not None else values

    def get_residuals(self) -> Any:
        """The response less the fitted values."""
        fitted = self.fitted()
        y = self._design.rows.padded(self._response.y[0]).to_numpy()
        return (y[:, None] if self._is_path else y) - fitted

    @property
    def _heading(self) -> Heading:
        single = {} if self._is_path else {name: v.item() for name, v in self._penalties.items()}
        curve = None if self._validation is None else self._validation.curve
        return Heading(
            *(self.call, self._method.objective, single, self._response.classes),
            *(self._rules.standardize, self._measure, curve),
        )

    @property
    def _measure(self) -> str:
        return next(iter(MEASURES[self._method.family].values()))

    def format(self, digits: int | None = None) -> str:
        """The call and the coefficients, or the outline of a path."""
        digits = printing_digits(digits, 3, 3)
        if self._is_path:
            name = "rss" if self._method.family == GAUSSIAN else "deviance"
            outline = self._penalties | {"nonzero": self._path.df, name: self._deviances}
            return outline_text(self._heading, outline, digits)
        names = self._design.encoding.column_names
        return fit_text(self._heading, names, self._estimates[0], digits)

    def summary(self) -> PenalisedSummary:
        """The coefficients, with the degrees of freedom and the fit at each penalty."""
        return PenalisedSummary(
            self.coefficients, self.glance(), self._heading, self._design.rows.omitted
        )

    def tidy(self) -> pd.DataFrame:
        """A row for each term: term and estimate, and on a path the step and its penalties."""
        names = self._design.encoding.column_names
        if not self._is_path:
            return tables.table_of({"term": names, "estimate": self._estimates[0]})
        path = replace(self._path, columns=np.arange(len(names)), values=self._estimates[:, None])
        return tables.long_table(path, names, None, self._penalties, True)

    def glance(self) -> pd.DataFrame:
        """A row for each fit: its penalties, nonzero, df, its deviance and the share explained."""
        return tables.table_of(self._penalties | self._statistics | {"nobs": self.nobs})

    @public
    def augment(self, newdata: Any = None) -> pd.DataFrame:
        """The model's variables with .fitted and .resid, or `newdata` with .fitted."""
        fitted = self.predict(newdata, "response")
        table = tables.with_fitted(self._variables, newdata, pd.DataFrame(fitted))
        if newdata is None and ".fitted" in table:
            table[".resid"] = self._response.y[0] - table[".fitted"].to_numpy()
        return table

    @public
    def plot(
        self,
        label: bool = True,
        *,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        ax: Any = None,
    ) -> Axes:
        """A path's coefficients, the curve that chose a penalty, or one fit's coefficients.

        Under `standardize`, the coefficients drawn are those of the standardised columns.
        """
        titles, label = plot.Titles(main, xlab, ylab), check_flag("label", label)
        penalties = self._penalties if self._validation is None else self._tried
        name = max(penalties, key=lambda name: len(np.unique(penalties[name])))
        along = plot.Along(penalties[name], _SYMBOLS[name], True)
        if self._validation is not None:
            _, _, curve, path = self._validation
            return plot.textbook_validation(along, curve, path.df, self._measure, titles, ax)
        slopes = self._path.dense(len(self._toward))[:, 0, 1:]
        what = "Standardised coefficients" if self._rules.standardize else "Coefficients"
        if self._rules.standardize:
            slopes = slopes * make_problem(self._sample, self._rules).penalty.lasso[1:]
        if len(slopes) == 1:
            return plot.one_fit(slopes[0], self._variables.labels, what, titles, ax)
        return plot.textbook_paths(along, slopes, self._variables.labels, what, label, titles, ax)
