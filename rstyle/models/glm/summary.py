"""The numbers in the summary of a generalised linear model."""

from typing import Any

import pandas as pd

from ...core.checks import check_flag
from ...core.errors import warn
from ...core.families import Family
from ...core.records import record
from ...output.printable import printing_digits
from ..lm.summary import QUARTILES, RegressionSummary
from .text import glm_summary_text
lazy from .result import Glm


@record
class GlmSummary(RegressionSummary):
    """R's ``summary.glm``."""

    model: Glm

    def __post_init__(self) -> None:
        model = self.model
        if self.estimated and model.df_residual and model.nobs() < model.source.counts[0]:
            warn("observations with zero weight not used for calculating dispersion")

    @property
    def family(self) -> Family:
        """The model's family."""
        return self.model.family

    @property
    def deviance(self) -> float:
        """The residual deviance."""
        return self.model.deviance

    @property
    def null_deviance(self) -> float:
        """The deviance of the null model."""
        return self.model.null_deviance

    @property
    def df_residual(self) -> int:
        """The degrees of freedom of `deviance`."""
        return self.model.df_residual

    @property
    def df_null(self) -> int:
        """The degrees of freedom of `null_deviance`."""
        return self.model.df_null

    @property
    def aic(self) -> float:
        """Akaike's criterion."""
        return self.model.aic

    @property
    def iter(self) -> int:
        """The number of iterations."""
        return self.model.iter

    @property
    def contrasts(self) -> dict[str, Any]:
        """The contrasts of each factor."""
        return self.model.contrasts

    @property
    def deviance_resid(self) -> Any:
        """The deviance residuals."""
        return self.model.get_residuals()

    @property
    def residual_quartiles(self) -> list[float]:
        """The least, the quartiles and the greatest of `deviance_resid`."""
        return self.model.source.quantiles(self.model.solved.irls.at.deviance_residuals, QUARTILES)

    @property
    def cov_scaled(self) -> pd.DataFrame:
        """The covariance of the coefficients that are not aliased."""
        return self.vcov(complete=False)

    def format(
        self,
        digits: int | None = None,
        signif_stars: bool | None = None,
        symbolic_cor: bool | None = None,
        show_residuals: bool = False,
    ) -> str:
        symbolic = self.symbolic_cor if symbolic_cor is None else symbolic_cor
        residuals = check_flag("show_residuals", show_residuals)
        return glm_summary_text(
            self, printing_digits(digits, 3, 3), signif_stars, symbolic, residuals
        )
