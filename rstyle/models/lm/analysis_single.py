"""Analysis of variance and diagnostics of a linear model with one response."""

import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.checks import check_choice, check_flag, check_number
from ...core.public import public
from . import anova, selection, tidy
from .analysis import Analysis
from .anova_table import AnovaTable
from .influence import RowTasks
from .regression import Regression
from .selection import Criterion
from .selection_scope import Term
lazy from .result import Lm


class LmAnalysis(Analysis):
    """The methods of a linear model that go beyond its fit."""

    term_tests = ("Chisq", "F")

    @public
    def anova(self, *others: Any, scale: float = 0, test: str | None = "F") -> AnovaTable:
        """What each term adds to those before it; or with other models, each to the one before.

        Between models, `test` is "F", "Chisq", "Cp" or None, and `scale` a known variance.
        """
        if test is not None and test is not False:
            test = check_choice("test", test, ("F", "Chisq", "LRT", "Cp"))
        scale = check_number("scale", scale, at_least=0)
        models = anova.comparable([self, *others], Regression, "lm()")
        if len(models) == 1:
            return anova.sequential_table(self)
        return anova.table_of_models(models, test or None, scale)

    get_anova = anova  # The result of `step` has a component of that name.

    def limits(self, level: float) -> Floats:
        return cast("Lm", self).confint(level=level).to_numpy()

    @public
    def extractAIC(self, scale: float = 0, k: float = 2) -> Floats:
        """The number of parameters, and n log(RSS/n) + k for each; with a `scale`, Mallows' Cp."""
        scale, _, k = self._criterion(scale, None, k)
        rows = self.source.counts[0]
        edf = rows - self.df_residual
        return np.array([edf, selection.gaussian_misfit(self.deviance, rows, scale) + k * edf])

    def deletions(self, terms: Sequence[Term], criterion: Criterion) -> AnovaTable:
        return selection.deletions(cast("Lm", self), terms, criterion)

    def additions(self, terms: Sequence[Term], criterion: Criterion) -> AnovaTable:
        return selection.additions(cast("Lm", self), terms, criterion)

    def _row_tasks(self) -> RowTasks:
        fit = cast("Lm", self).solved
        return RowTasks(lambda block: block.weights, fit.block_weighted_residuals, fit.block_fitted)

    @public
    def rstandard(self, *, sd: float | None = None, type: str = "sd.1") -> pd.Series:
        """The residuals over their standard errors, or the "predictive" (leave-one-out) ones."""
        rows = self._influence("rstandard")
        if check_choice("type", type, ("sd.1", "predictive")) == "predictive":
            return rows.labelled(rows.residuals / rows.slack)
        return rows.labelled(rows.standardised(rows.residuals, _variance(sd)))

    def rstudent(self) -> pd.Series:
        """The residuals over standard errors that are estimated without their own row."""
        rows = self._influence("rstudent")
        return rows.labelled(rows.studentised())

    @public
    def cooks_distance(self, *, sd: float | None = None) -> pd.Series:
        """How far leaving out each row moves all the fitted values."""
        rows = self._influence("cooks_distance")
        return rows.labelled(rows.cooks_distance(_variance(sd)))

    def glance(self) -> pd.DataFrame:
        """One row of statistics of the whole model."""
        summary = cast("Lm", self).summary()
        statistic, df, _, p_value = summary.f_test or (math.nan,) * 4
        leading = {
            "r.squared": summary.r_squared,
            "adj.r.squared": summary.adj_r_squared,
            "sigma": summary.sigma,
            "statistic": statistic,
            "p.value": p_value,
            "df": df,
        }
        return tidy.model_row(self, leading)

    @public
    def augment(
        self,
        data: Any = None,
        newdata: Any = None,
        se_fit: bool = False,
        interval: str = "none",
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """The model frame, or the original `data`, with each row's fit, residual and influence.

        `newdata` gets its fit, and its residual if it has the response.
        """
        model, se_fit = cast("Lm", self), check_flag("se_fit", se_fit)
        rows = self._influence("augment") if newdata is None else None
        level = check_number("conf_level", conf_level, above=0, below=1)
        prediction = model.predict(newdata, se_fit, interval=interval, level=level)
        columns = tidy.prediction_columns(prediction, se_fit)
        if rows is not None:
            columns[".resid"] = model.get_residuals()
            return tidy.training_rows(rows, data, columns, rows.standardised(rows.residuals))
        if (response := tidy.new_response(self, newdata)) is not None:
            columns[".resid"] = response - columns[".fitted"]
        return tidy.new_rows(newdata, columns)


def _variance(sd: float | None) -> float | None:
    return None if sd is None else check_number("sd", sd, above=0) ** 2
