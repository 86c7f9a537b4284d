"""The printouts of a generalised linear model."""

from ...core.arithmetic import signif
from ...output.layout import padded
from ...output.numbers import format_number, format_numbers
from ..lm.text import (
    coefficient_row,
    coefficients_text,
    correlation_text,
    omitted_line,
    quartiles_text,
    rows_text,
)
lazy from .result import Glm
lazy from .summary import GlmSummary


def _missing_aic(model: Glm) -> str:
    return "NA" if model.family.is_quasi else "NaN"


def glm_text(model: Glm, digits: int) -> str:
    """R's ``print.glm``."""
    null, residual, aic = (
        format_number(signif(value, digits), na=na)
        for value, na in [
            (model.null_deviance, "NaN"),
            (model.deviance, "NaN"),
            (model.aic, _missing_aic(model)),
        ]
    )
    coefficients = "No coefficients\n\n"
    if names := model.names():
        row = coefficient_row(names, model.solution.coefficients, digits)
        coefficients = f"Coefficients:\n{row}"
    return (
        f"\nCall:  {model.call.text()}\n\n{coefficients}\n"
        f"Degrees of Freedom: {model.df_null} Total (i.e. Null);  {model.df_residual} Residual\n"
        f"{omitted_line(model.source.counts[1])}"
        f"Null Deviance:\t    {null} \nResidual Deviance: {residual} \tAIC: {aic}\n"
    )


def glm_summary_text(
    summary: GlmSummary, digits: int, stars: bool | None, symbolic: bool, show_residuals: bool
) -> str:
    """R's ``print.summary.glm``."""
    model, residuals = summary.model, ""
    if show_residuals:
        residuals = "\nDeviance Residuals: \n" + (
            quartiles_text(summary.residual_quartiles, digits, gap=2)
            if model.df_residual > 5
            else rows_text(summary.deviance_resid, digits, gap=2, zapped=True)
        )
    deviances = format_numbers([model.null_deviance, model.deviance], max(5, digits + 1), na="NaN")
    dfs = padded([str(model.df_null), str(model.df_residual)])
    return (
        f"\nCall:\n{model.call.text()}\n{residuals}\n"
        f"{coefficients_text(summary, digits, stars)}\n"
        f"(Dispersion parameter for {model.family.family} family taken to be "
        f"{format_number(summary.dispersion, na='NaN')})\n\n"
        f"    Null deviance: {deviances[0]}  on {dfs[0]}  degrees of freedom\n"
        f"Residual deviance: {deviances[1]}  on {dfs[1]}  degrees of freedom\n"
        f"{omitted_line(model.source.counts[1])}"
        f"AIC: {format_number(model.aic, max(4, digits + 1), na=_missing_aic(model))}\n\n"
        f"Number of Fisher Scoring iterations: {model.iter}\n"
        f"{correlation_text(summary, digits, symbolic)}\n"
    )
