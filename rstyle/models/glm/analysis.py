"""Analysis of deviance, choice of terms and diagnostics of a generalised linear model."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.checks import check_choice, check_flag, check_number
from ...core.errors import message
from ...core.public import public
from ...frames.labels import labelled_matrix
from ...output.numbers import percent_labels
from ..lm import tidy
from ..lm.analysis import Analysis
from ..lm.anova import comparable
from ..lm.anova_table import AnovaTable
from ..lm.arguments import chosen_positions, tail_share
from ..lm.influence import Influence, RowTasks
from ..lm.selection import Criterion
from ..lm.selection_scope import Term
from . import selection
from .anova import sequential_table, table_of_models
from .profile import profile_limits
lazy from .result import Glm


class GlmAnalysis(Analysis):
    """The methods of a generalised linear model that go beyond its fit."""

    term_tests = ("Rao", "LRT", "Chisq", "F")

    @property
    def _glm(self) -> Glm:
        return cast("Glm", self)

    @public
    def anova(
        self, *others: Any, dispersion: float | None = None, test: str | bool | None = None
    ) -> AnovaTable:
        """What each term adds to those before it; or with other models, each to the one before.

        `test` is "Chisq" (or "LRT"), "F", "Rao", "Cp", or False for none. By default it is "F"
        where the dispersion is estimated, and "Chisq" otherwise.
        """
        name: str | None = "auto" if test is None else None
        if test is not None and test is not False:
            name = check_choice("test", test, (*self.term_tests, "Cp"))
        dispersion = None if dispersion is None else self._dispersion(dispersion)
        models = comparable([self, *others], GlmAnalysis, "glm()")
        if len(models) == 1:
            return sequential_table(self._glm, name, dispersion)
        return table_of_models(models, name, dispersion)

    get_anova = anova  # The result of `step` has a component of that name.

    @public
    def confint(
        self, parm: Any = None, level: float = 0.95, trace: bool = False, test: str = "LRT"
    ) -> Any:
        """Profile-likelihood intervals for the coefficients that `parm` names, or numbers from 1.

        One coefficient gives a Series. ``test="Rao"`` inverts the score test instead.
        """
        names, share = self.names(), tail_share(level)
        chosen = chosen_positions("parm", parm, names, "coefficient")
        test, trace = check_choice("test", test, ("LRT", "Rao")), check_flag("trace", trace)
        message("Waiting for profiling to be done...")
        for j in chosen if trace else ():
            message(f"\nParameter: {names[j]} down\n\nParameter: {names[j]} up")
        limits = profile_limits(self._glm, chosen, share, test)
        labels = percent_labels([share, 1 - share])
        if len(chosen) == 1:
            return pd.Series(limits[0], index=labels)
        return labelled_matrix(limits, [names[j] for j in chosen], labels)

    def limits(self, level: float) -> Floats:
        return profile_limits(self._glm, list(range(self.encoding.width)), tail_share(level), "LRT")

    @public
    def extractAIC(self, scale: float = 0, k: float = 2) -> Floats:
        """The number of coefficients, and AIC with a penalty of `k` for each."""
        k = self._criterion(scale, None, k).k
        edf = self.source.counts[0] - self.df_residual
        return np.array([edf, self._glm.aic + (k - 2) * edf])

    def deletions(self, terms: Sequence[Term], criterion: Criterion) -> AnovaTable:
        return selection.deletions(self._glm, terms, criterion)

    def additions(self, terms: Sequence[Term], criterion: Criterion) -> AnovaTable:
        return selection.additions(self._glm, terms, criterion)

    def _row_tasks(self) -> RowTasks:
        at, before = self._glm.solved.irls.at, self._glm.solved.irls.before
        return RowTasks(before.working_weights, at.deviance_residuals, at.eta, at.pearson_residuals)

    def _dispersion(self, given: float | None) -> float:
        own = self._glm.dispersion
        return own if given is None else check_number("dispersion", given, above=0)

    @public
    def rstandard(self, *, type: str = "deviance") -> pd.Series:
        """The "deviance" or "pearson" residuals over their standard errors."""
        rows = self._influence("rstandard")
        return rows.labelled(_standardised(rows, "type", type))

    def rstudent(self) -> pd.Series:
        """Williams' approximation to the test of each row as an outlier."""
        rows = self._influence("rstudent")
        return rows.labelled(rows.studentised(self._glm.family.estimates_dispersion))

    @public
    def cooks_distance(self, *, dispersion: float | None = None) -> pd.Series:
        """About how far leaving out each row moves all the coefficients."""
        rows = self._influence("cooks_distance")
        return rows.labelled(rows.cooks_distance(self._dispersion(dispersion)))

    def glance(self) -> pd.DataFrame:
        """One row of statistics of the whole model."""
        null = {"null.deviance": self._glm.null_deviance, "df.null": self._glm.df_null}
        return tidy.model_row(self, null)

    @public
    def augment(
        self,
        data: Any = None,
        newdata: Any = None,
        type_predict: str = "link",
        type_residuals: str = "deviance",
        se_fit: bool = False,
    ) -> pd.DataFrame:
        """The model frame, or the original `data`, with each row's fit, residual and influence.

        `newdata` gets only its fit, on the scale of the "link" or the "response".
        """
        rows = self._influence("augment") if newdata is None else None
        scale = check_choice("type_predict", type_predict, ("link", "response"))
        columns = tidy.prediction_columns(self._glm.predict(newdata, scale, se_fit), se_fit)
        if rows is None:
            return tidy.new_rows(newdata, columns)
        standardised = _standardised(rows, "type_residuals", type_residuals)
        columns[".resid"] = self._glm.get_residuals(type_residuals)
        return tidy.training_rows(rows, data, columns, standardised)


_KINDS = ("deviance", "pearson")


def _standardised(rows: Influence, name: str, kind: str) -> Floats:
    is_pearson = check_choice(name, kind, _KINDS) == "pearson"
    return rows.standardised(rows.pearson if is_pearson else rows.residuals)
