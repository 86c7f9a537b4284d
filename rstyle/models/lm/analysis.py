"""Analysis of variance, choice of terms and diagnostics: the methods that go beyond the fit."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.checks import check_choice, check_count, check_flag, check_number, shown
from ...core.errors import InputTypeError
from ...core.public import public
from . import anova, selection, tidy
from .anova_table import AnovaTable
from .influence import Influence, RowTasks
from .regression import Regression
from .selection import Criterion
from .selection_scope import Term, read_scope, terms_to_add, terms_to_drop
from .step import stepwise
from .vif import inflation_factors

if TYPE_CHECKING:
    from .result import Lm
    from .summary import RegressionSummary


class Analysis(Regression):
    """What linear and generalised linear models do alike."""

    term_tests: tuple[str, ...]

    @abstractmethod
    def summary(self) -> "RegressionSummary":
        """The tests of the coefficients."""

    @abstractmethod
    def limits(self, level: float) -> Floats:
        """The confidence limits of all coefficients, as a bare array."""

    @abstractmethod
    def extractAIC(self, scale: float = 0, k: float = 2) -> Floats:
        """The number of parameters, and the criterion that `step` minimises."""

    @abstractmethod
    def deletions(self, terms: Sequence[Term], criterion: Criterion) -> AnovaTable:
        """The table of `drop1`."""

    @abstractmethod
    def additions(self, terms: Sequence[Term], criterion: Criterion) -> AnovaTable:
        """The table of `add1`."""

    @abstractmethod
    def _row_tasks(self) -> RowTasks:
        """Where the measures of influence get the rows' weights and residuals."""

    def _influence(self, what: str) -> Influence:
        return Influence(self, self.source.in_memory(f"{what}()"), self._row_tasks())

    def _criterion(self, scale: float, test: str | None, k: float) -> Criterion:
        test = check_choice("test", "none" if test is None else test, ("none", *self.term_tests))
        return Criterion(
            check_number("scale", scale, at_least=0),
            None if test == "none" else test,
            check_number("k", k),
        )

    @public
    def drop1(
        self, scope: Any = None, scale: float = 0, *, test: str = "none", k: float = 2
    ) -> AnovaTable:
        """The fit without each term of `scope`: a formula or a list of labels.

        By default those are the terms that no interaction contains. `test` is "F" or "Chisq", and
        for a glm also "LRT" or "Rao". `scale` is a known dispersion and `k` the penalty of AIC.
        """
        return self.deletions(terms_to_drop(self.terms, scope), self._criterion(scale, test, k))

    @public
    def add1(self, scope: Any, scale: float = 0, test: str = "none", *, k: float = 2) -> AnovaTable:
        """The fit with each term of `scope` that may join it. The arguments are as in `drop1`."""
        terms = terms_to_add(self.terms, scope)
        model = self._with_columns_for(term.expr for term in terms)
        return model.additions(terms, self._criterion(scale, test, k))

    @public
    def step(
        self,
        scope: Any = None,
        scale: float = 0,
        direction: str | None = None,
        trace: int = 1,
        keep: Callable[[Any, float], Any] | None = None,
        steps: int = 1000,
        k: float = 2,
        *,
        test: str = "none",
    ) -> Self:
        """Drop or add one term at a time while AIC falls; ``k=log(n)`` gives BIC.

        `scope` is the largest model's formula, or a dict of "lower" and "upper". `direction` is
        "both", "backward" (the default without a scope) or "forward". The result's ``anova`` has
        the path, and its ``keep`` a list of what ``keep(model, aic)`` gave at each step.
        """
        if direction is None:
            direction = "backward" if scope is None else "both"
        if keep is not None and not callable(keep):
            raise InputTypeError(f"`keep` must be a function of (model, aic), not {shown(keep)}.")
        bounds = read_scope(self.terms, scope)
        return stepwise(
            self._with_columns_for(term.expr for term in bounds.upper or ()),
            bounds,
            check_choice("direction", direction, ("both", "backward", "forward")),
            self._criterion(scale, test, k),
            check_count("steps", steps),
            trace if isinstance(trace, bool) else check_number("trace", trace) > 0,
            keep,
        )

    def hatvalues(self) -> pd.Series:
        """The leverage of each row that has weight."""
        rows = self._influence("hatvalues")
        return rows.labelled(rows.hat, fill=0.0)

    def dffits(self) -> pd.Series:
        """The change in each row's fitted value when it is left out, in standard errors."""
        rows = self._influence("dffits")
        return rows.labelled(rows.dffits())

    def dfbeta(self) -> pd.DataFrame:
        """The change in each coefficient when each row is left out."""
        rows = self._influence("dfbeta")
        return rows.labelled(rows.coefficient_changes(scaled=False), fill=0.0)

    def dfbetas(self) -> pd.DataFrame:
        """`dfbeta` in standard errors."""
        rows = self._influence("dfbetas")
        return rows.labelled(rows.coefficient_changes(scaled=True), fill=0.0)

    def covratio(self) -> pd.Series:
        """The determinant of the coefficients' covariance without each row, over that with it."""
        rows = self._influence("covratio")
        return rows.labelled(rows.covratio())

    def vif(self) -> Any:
        """Variance inflation factors; generalised ones, with their Df, if a term is wider."""
        return inflation_factors(self)

    @public
    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each coefficient. `exponentiate` applies to the estimate and its limits."""
        level = check_number("conf_level", conf_level, above=0, below=1)
        return tidy.coefficient_rows(self, conf_int, level, exponentiate)

    @public
    def plot(
        self,
        which: Any = (1, 2, 3, 5),
        caption: Any = None,
        *,
        ax: Any = None,
        main: str | None = None,
        sub_caption: str | None = None,
        id_n: int | None = 3,
        labels_id: Any = None,
        qqline: bool = True,
        cook_levels: Any = (0.5, 1),
        add_smooth: bool = True,
        iter_smooth: int | None = None,
        col: Any = 1,
        pch: Any = 1,
        cex: float = 1,
        cex_id: float = 0.75,
    ) -> Any:
        """R's diagnostic panels, in one figure or on `ax`; gives one Axes, or a list of them.

        `which` chooses among 1, residuals against fitted values; 2, a Q-Q plot; 3, scale against
        location; 4, Cook's distances; 5, residuals against leverage, with contours at
        `cook_levels`; 6, Cook's distance against leverage. The `id_n` most extreme rows are named.
        `col` is one colour, or one for each row, and `pch` the symbol. `cex` is the size of the
        points, and `cex_id` that of their names.
        """
        options = {name: value for name, value in locals().items() if name != "self"}
        from .plot import diagnostics

        return diagnostics(self._influence("plot"), self.call.text(), **options)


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
        fit = cast("Lm", self).fit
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
