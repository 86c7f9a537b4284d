"""Choice of terms and diagnostics: the methods beyond the fit that lm and glm share."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Self

import pandas as pd

from ...core.arithmetic import Floats
from ...core.checks import check_choice, check_count, check_number, shown
from ...core.errors import InputTypeError
from ...core.public import public
from . import tidy
from .anova_table import AnovaTable
from .influence import Influence, RowTasks
from .regression import Regression
from .selection import Criterion
from .selection_scope import Term, read_scope, terms_to_add, terms_to_drop
from .step import stepwise
from .vif import inflation_factors
lazy from .plot import diagnostics
lazy from .summary import RegressionSummary


class Analysis(Regression):
    """What linear and generalised linear models do alike."""

    term_tests: tuple[str, ...]

    @abstractmethod
    def summary(self) -> RegressionSummary:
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
        return diagnostics(self._influence("plot"), self.call.text(), **options)
