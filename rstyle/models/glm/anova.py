"""The analysis of deviance of a generalised linear model, and between several."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ...core.errors import warn
from ...formula.observations import Observations
from ..lm.anova import response_text
from ..lm.anova_table import (
    AnovaTable,
    Column,
    comparison_table,
    comparison_tests,
    decrease,
    decreases,
    mallows_cp,
)
from .iterate import Iterate
from .selection_fits import Working, own_fit, score, submodels, working, working_of
lazy from .result import Glm

_TITLE = "Analysis of Deviance Table"


def sequential_table(model: Glm, test: str | None, dispersion: float | None) -> AnovaTable:
    """What each term adds to those before it. A `test` of "auto" is the family's own."""
    source, encoding = model.source, model.encoding
    choices = [range(span.stop) for span in encoding.spans]
    fits = [*submodels(model, source, choices[:-1]), own_fit(model)] if choices else []
    dfs = [model.df_null, *(model.nobs() - fit.rank for fit in fits)]
    deviances = [model.null_deviance, *(fit.deviance for fit in fits)]
    cells: dict[str, Column] = {
        "Df": decreases(dfs),
        "Deviance": [gain and max(gain, 0.0) for gain in decreases(deviances)],
        "Resid. Df": dfs,
        "Resid. Dev": deviances,
    }
    if test == "Rao":
        smaller = [*submodels(model, source, [range(encoding.intercept)]), *fits]
        scores = (
            score(source, working_of(fit), columns, centred=encoding.intercept)
            for fit, columns in zip(smaller, choices, strict=False)
        )
        cells["Rao"] = [None, *scores]
    heading = [
        f"{_TITLE}\n",
        f"Model: {model.family.family}, link: {model.family.link}\n",
        f"Response: {response_text(model, 500)}\n",
        "Terms added sequentially (first to last)\n\n",
    ]
    cells |= _tests(model, cells, dfs, deviances, test, dispersion)
    return AnovaTable(heading, ["NULL", *model.terms.labels], cells)


def table_of_models(
    models: Sequence[Glm], test: str | None, dispersion: float | None
) -> AnovaTable:
    """Each model against the one before, at the dispersion of the largest unless one is given."""
    dfs, deviances = [m.df_residual for m in models], [m.deviance for m in models]
    cells: dict[str, Column] = {
        "Resid. Df": dfs,
        "Resid. Dev": deviances,
        "Df": decreases(dfs),
        "Deviance": decreases(deviances),
    }
    if test == "Rao":
        cells["Rao"] = [None, *(_signed_score(*pair) for pair in pairwise(models))]
    cells |= _tests(models[dfs.index(min(dfs))], cells, dfs, deviances, test, dispersion)
    return comparison_table(_TITLE, [model.formula.text() for model in models], cells)


def _tests(
    largest: Glm,
    cells: dict[str, Column],
    dfs: Sequence[int],
    deviances: Sequence[float],
    test: str | None,
    dispersion: float | None,
) -> dict[str, Column]:
    family = largest.family
    estimated = family.estimates_dispersion
    scale = largest.dispersion if dispersion is None else dispersion
    if test == "auto":
        test = "F" if estimated and dispersion is None else "Chisq"
    if test == "Cp":
        return mallows_cp(deviances, dfs, scale, largest.source.counts[0])
    if test == "F" and not estimated:
        warn(f"using F test with a '{family.family}' family is inappropriate")
    gains = cells["Rao" if test == "Rao" else "Deviance"]
    return comparison_tests(test, cells["Df"], gains, scale, min(dfs) if estimated else math.inf)


def _signed_score(first: Glm, second: Glm) -> float:
    change = first.df_residual - second.df_residual
    if not change and not decrease(first.deviance, second.deviance):
        return 0.0
    smaller, larger = (first, second) if change > 0 else (second, first)
    rows = _working_in(smaller, larger)
    value = score(larger.source, rows, None, centred=smaller.encoding.intercept)
    return -value if change < 0 else value


def _working_in(smaller: Glm, larger: Glm) -> Working:
    """One model's working residuals and weights, for the blocks of another."""
    fit, names = smaller.solved.irls, larger.names()
    if isinstance(larger.source, Observations) or not set(smaller.names()) <= set(names):
        what = "Rao's test of models whose columns are not nested"
        source = smaller.source.in_memory(what)
        residuals = source.values(fit.at.working_residuals)
        weights = source.values(fit.before.working_weights)
        larger.source.in_memory(what)
        return lambda block: (residuals[block.rows], weights[block.rows])

    def among_all_columns(at: Iterate) -> Iterate:
        if at.coefficients is None:
            return at
        coefficients = np.zeros(len(names))
        coefficients[[names.index(name) for name in smaller.names()]] = at.coefficients
        return replace(at, coefficients=coefficients)

    return partial(working, among_all_columns(fit.at), among_all_columns(fit.before))
