"""The printouts of a kernel ridge fit, in the manner of R's ``lm``."""

from ...core.arithmetic import quantiles, zapsmall
from ...output.layout import named_vector
from ...output.numbers import format_number, format_numbers
lazy from .model import Krr, KrrSummary


def fit_text(fit: Krr, chosen: bool, digits: int) -> str:
    """The call, the rows, the kernel and λ."""
    kernel, omitted = fit.kernel, fit.design.rows.omitted
    settings = ", ".join(f"{k} = {format_number(v, digits)}" for k, v in kernel.parameters.items())
    deleted = f" ({omitted} deleted due to missingness)" if omitted else ""
    return (
        f"\nCall:\n{fit.call.text()}\n\n"
        f"Kernel ridge regression on {fit.nobs()} observation{'s' * (fit.nobs() > 1)}{deleted}\n"
        f"Kernel: {kernel.name}{f' ({settings})' if settings else ''}\n"
        f"Lambda: {format_number(fit.lambda_, digits)}{' (chosen by leave-one-out)' * chosen}\n\n"
    )


def summary_text(summary: KrrSummary, digits: int) -> str:
    """What a summary adds to the fit's printout."""
    quartiles = quantiles(summary.fit.residuals.to_numpy(), [0, 0.25, 0.5, 0.75, 1])
    cells = format_numbers(zapsmall(quartiles, digits + 1), digits)
    df, mse, loo_mse, r_squared = (
        format_number(value, digits, na="NaN")
        for value in (summary.df, summary.mse, summary.loo_mse, summary.r_squared)
    )
    return (
        f"Residuals:\n{named_vector(['Min', '1Q', 'Median', '3Q', 'Max'], cells)}\n"
        f"Effective degrees of freedom: {df}\n"
        f"Mean squared error: {mse} in training, {loo_mse} by leave-one-out\n"
        f"R-squared: {r_squared}\n\n"
    )
