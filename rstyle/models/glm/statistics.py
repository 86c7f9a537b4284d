"""What a glm reports beside its coefficients, gathered in the first and last pass of its fit."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.arithmetic import Floats
from ...core.errors import warn
from ...core.families import Binomial, Family, Poisson, is_fractional, weighted
from ...core.records import record
from ...formula.observations import Block, Largest, Source
from .control import Control
from .convergence import is_extreme, warn_of_iterations
from .fit import Irls, irls
from .iterate import Iterate

# A row whose linear predictor still moves this far in the last iteration has not settled.
_RUNAWAY_STEP = 0.01
_NEGLIGIBLE = 1e-3
_MAIN_SHARE = 0.1


class Opening(NamedTuple):
    """Sums over the response. `fractional` counts the rows whose counts are not whole."""

    weights: float
    weighted_y: float
    fractional: int
    has_offset: int


class Closing(NamedTuple):
    """Sums over the fitted rows. `extreme` counts the blocks with a mean at the end of its range.

    The last step took some row `towards` an outcome at the end of the range, and some row `astray`.
    """

    null_deviance: float
    pearson: float
    likelihood: Floats | None
    extreme: int
    towards: Largest
    astray: Largest


@record
class GlmFit:
    """The iterations' result, with the statistics that need the rows."""

    irls: Irls
    null_deviance: float
    aic: float
    pearson: float


def _opening(family: Family, block: Block, eta: Floats, mu: Floats) -> Opening:
    y, weights, trials, fractional = block.y, block.weights, block.trials, 0
    if family.family == "poisson":
        fractional = int(is_fractional(y).sum())
    elif family.family == "binomial":
        counts = weighted(y, weights) if trials is None else np.array([y, 1 - y]) * trials
        fractional = int(np.count_nonzero(np.abs(counts - np.rint(counts)) > 0.001))
    total = len(y) if weights is None else weights.sum()
    return Opening(total, weighted(y, weights).sum(), fractional, block.offset is not None)


def _closing(
    mean: float | None, before: Iterate, at: Iterate, block: Block, eta: Floats, mu: Floats
) -> Closing:
    family, y, weights = at.family, block.y, block.weights
    if mean is None:
        null = family.linkinv(np.zeros(len(y)) if block.offset is None else block.offset)
    else:
        null = np.full(len(y), mean)
    extreme = is_extreme(family, mu)
    pearson, likelihood, towards, astray = 0.0, None, 0.0, 0.0
    if family.estimates_dispersion:  # R pairs the last weights with the final residuals.
        working = before.working_weights(block)
        squares = working * np.square((y - mu) / family.mu_eta(eta))
        pearson = float(squares[working > 0].sum())
    if not family.is_quasi:
        likelihood = family.likelihood_sums(y, mu, weights, block.trials)
    if isinstance(family, Binomial | Poisson):
        top = 1 if isinstance(family, Binomial) else math.inf
        step = eta - before.eta(block)
        step = step if weights is None else step * (weights > 0)
        if np.abs(step).max() > _RUNAWAY_STEP * _NEGLIGIBLE:
            wanted = (y == top) - 1.0 * (y == 0)
            towards = (step * wanted).max()
            astray = np.where(wanted == 0, np.abs(step), -step * wanted).max()
    null_deviance = family.deviance(y, null, weights)
    return Closing(null_deviance, pearson, likelihood, extreme, Largest(towards), Largest(astray))


def fit_glm(source: Source, family: Family, control: Control, start: Floats | None) -> GlmFit:
    """Fit the model and its null model, with R's warnings."""
    intercept = source.encoding.intercept

    def closing(opened: Opening, before: Iterate, at: Iterate) -> partial[Closing]:
        mean = opened.weighted_y / (opened.weights or 1) if intercept else None
        return partial(_closing, mean, before, at)

    opening = partial(_opening, family)
    result = irls(source, family, control, start=start, opening=opening, closing=closing)
    closed: Closing = result.closing
    _warn(source, family, result)
    null_deviance = closed.null_deviance
    if intercept and result.opening.has_offset and result.count:
        null = irls(source, family, control, columns=[0], start=result.at.coefficients)
        if not null.converged:
            warn("fitting to calculate the null deviance did not converge -- increase 'maxit'?")
        null_deviance = null.deviance
    aic = math.nan
    if closed.likelihood is not None:
        with np.errstate(all="ignore"):
            aic = family.aic(closed.likelihood, result.deviance) + 2 * result.solution.rank
    return GlmFit(replace(result, opening=None, closing=None), null_deviance, aic, closed.pearson)


def _warn(source: Source, family: Family, result: Irls) -> None:
    closed: Closing = result.closing
    name = source.encoding.terms.variable_names[0]
    if (count := result.opening.fractional) and family.family == "poisson":
        warn(f"non-integer counts in a poisson glm: `{name}` is not whole in {count} of its rows")
    elif count:
        two_columns = source.template.frame.response.values.ndim == 2
        warn(f"non-integer {'counts' if two_columns else '#successes'} in a binomial glm!")
    warn_of_iterations(family, result, closed.extreme)
    towards, astray = closed.towards.value, closed.astray.value
    if towards > _RUNAWAY_STEP and astray < _NEGLIGIBLE * towards:
        _warn_of_separation(source, result, name)


def _warn_of_separation(source: Source, result: Irls, response: str) -> None:
    """The last step improved some rows and harmed none, so the likelihood has no maximum.

    Albert and Anderson (1984) call such a direction a separation: complete if it fits every row.
    """
    if result.before.coefficients is None or result.at.coefficients is None:
        return
    encoding = source.encoding
    sums, squares = source.reduce(Block.column_sums)
    spreads = np.sqrt(np.maximum(squares - encoding.intercept * sums**2 / source.counts[0], 0))
    moves = np.abs(result.at.coefficients - result.before.coefficients) * spreads
    # Once every row is fitted, all the coefficients grow together, needed or not.
    complete = result.deviance < _NEGLIGIBLE
    least = (_MAIN_SHARE if complete else _NEGLIGIBLE) * moves.max()
    terms = ", ".join(
        f"`{label}`"
        for label, span in zip(encoding.terms.labels, encoding.spans, strict=True)
        if moves[span].max(initial=0) > least
    )
    if terms:
        cause = (
            f"complete separation: `{response}` is predicted exactly, mainly by {terms}"
            if complete
            else f"quasi-separation: {terms} can predict `{response}` exactly in some rows"
        )
        warn(
            f"{cause}, so some coefficients are infinite, and their printed estimates, standard "
            "errors and tests mean nothing."
        )
