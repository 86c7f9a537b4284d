"""Analysis of variance and diagnostics of a linear model with several responses."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from ...core.public import public
from ...frames.labels import automatic_index, labelled_matrix
from .anova import comparable, multivariate_table, multivariate_table_of_models
from .anova_multivariate import read_test
from .anova_table import AnovaTable
lazy from .multiple import MultipleLm


class MultipleAnalysis:
    """The methods that go beyond the fit. Those for one response are on ``responses``."""

    @public
    def anova(
        self,
        *others: Any,
        test: str = "Pillai",
        Sigma: Any = None,
        T: Any = None,
        M: Any = None,
        X: Any = None,
        idata: Any = None,
    ) -> AnovaTable:
        """Multivariate tests of each term, or of each model against the one before.

        `test` is "Pillai", "Wilks", "Hotelling-Lawley", "Roy", or "Spherical" for a covariance
        proportional to `Sigma`. The responses are combined by the rows of `T`, or by the contrasts
        that `M` spans and `X` does not: matrices, or formulas in `idata`, a row for each response.
        """
        models = comparable([self, *others], MultipleAnalysis, "lm() with several responses")
        chosen = read_test(len(models[0].fits), test, Sigma, T, M, X, idata)
        if len(models) == 1:
            return multivariate_table(models[0], chosen)
        return multivariate_table_of_models(models, chosen)

    def _by_column(self, measure: str, **options: Any) -> pd.DataFrame:
        model = cast("MultipleLm", self)
        parts: Sequence[pd.Series] = [getattr(one, measure)(**options) for one in model.responses]
        return labelled_matrix(np.column_stack(parts), parts[0].index, model._columns)

    def hatvalues(self) -> pd.Series:
        """The leverage of each row, which is the same for all responses."""
        return cast("MultipleLm", self).responses[0].hatvalues()

    @public
    def rstandard(self, *, type: str = "sd.1") -> pd.DataFrame:
        """The standardised residuals of each response."""
        return self._by_column("rstandard", type=type)

    def rstudent(self) -> pd.DataFrame:
        """The studentised residuals of each response."""
        return self._by_column("rstudent")

    def cooks_distance(self) -> pd.DataFrame:
        """Cook's distances for each response."""
        return self._by_column("cooks_distance")

    def dffits(self) -> pd.DataFrame:
        """The scaled changes in the fitted values of each response."""
        return self._by_column("dffits")

    def dfbetas(self) -> dict[str, pd.DataFrame]:
        """The scaled changes in the coefficients, by response."""
        model = cast("MultipleLm", self)
        return {n: one.dfbetas() for n, one in zip(model._names, model.responses, strict=True)}

    @public
    def tidy(self, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
        """A row for each response and coefficient."""
        model = cast("MultipleLm", self)
        table = pd.concat([one.tidy(conf_int, conf_level) for one in model.responses])
        table.insert(0, "response", np.repeat(model._names, model.encoding.width))
        return table.set_axis(automatic_index(len(table)))
