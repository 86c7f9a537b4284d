"""The analysis of variance of a linear model, and between several."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.arithmetic import Floats
from ...core.checks import shown
from ...core.errors import InputError, InputTypeError, warn
from ...formula.deparse import deparse
from ...formula.syntax import Symbol
from .anova_multivariate import Hypothesis, MultivariateTest
from .anova_table import (
    AnovaTable,
    Column,
    comparison_table,
    comparison_tests,
    decrease,
    decreases,
    f_tail,
    mallows_cp,
    ratio,
)
from .formula_model import FormulaModel
from .regression import Regression
lazy from .multiple import MultipleLm

_TITLE = "Analysis of Variance Table"


def response_text(model: FormulaModel, cutoff: float = 60) -> str:
    """The left side of the formula, as a heading shows it."""
    response = model.formula.response
    assert response is not None
    return response.name if isinstance(response, Symbol) else deparse(response, cutoff)


def is_nearly_perfect(model: Regression) -> bool:
    """Whether the residuals are so small that comparing them means little."""
    effects = model.solution.effects
    return not model.df_residual or bool(model.deviance < 1e-10 * (effects @ effects))


def comparable(models: Sequence[Any], kind: type, maker: str) -> list[Any]:
    """The models, less any with another response than the first. They must have equal rows."""
    for model in models:
        if not isinstance(model, kind):
            hint = f' Did you mean `test="{model}"`?' * isinstance(model, str)
            raise InputTypeError(f"anova() compares fits of {maker}, not {shown(model)}.{hint}")
    names = [response_text(model, np.inf) for model in models]
    if others := [name for name in names if name != names[0]]:
        warn(
            f"models with response {', '.join(f'`{name}`' for name in others)} removed because "
            "response differs from model 1"
        )
    kept = [model for model, name in zip(models, names, strict=True) if name == names[0]]
    sizes = [model.source.counts[0] for model in kept]
    if len(set(sizes)) > 1:
        raise InputError(
            f"models were not all fitted to the same size of dataset: they have {shown(sizes)} "
            "rows. Drop the incomplete rows first, with `na_omit`."
        )
    return kept


def _term_rows(model: Regression) -> dict[str, slice]:
    """Where each term's effects are. A term that is wholly aliased has none."""
    spans = model.encoding.spans
    edges = np.searchsorted(model.solution.kept, [(span.start, span.stop) for span in spans])
    pairs = zip(model.terms.labels, edges.tolist(), strict=True)
    return {label: slice(start, stop) for label, (start, stop) in pairs if stop > start}


def sequential_table(model: Regression) -> AnovaTable:
    """What each term adds to those before it."""
    if is_nearly_perfect(model):
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    rows, squares = _term_rows(model), np.square(model.solution.effects)
    dfs = [span.stop - span.start for span in rows.values()]
    sums = [float(squares[span].sum(dtype=np.longdouble)) for span in rows.values()]
    means = list(map(ratio, sums, dfs, strict=True))
    f = [ratio(mean, model.dispersion) for mean in means]
    cells: dict[str, Column] = {
        "Df": [*dfs, model.df_residual],
        "Sum Sq": [*sums, model.deviance],
        "Mean Sq": [*means, model.dispersion],
        "F value": [*f, None],
        "Pr(>F)": [
            *map(partial(f_tail, residual_df=model.df_residual), f, dfs, strict=True),
            None,
        ],
    }
    responses = [f"Response: {line}" for line in response_text(model).split("\n")]
    return AnovaTable([f"{_TITLE}\n", *responses], [*rows, "Residuals"], cells)


def table_of_models(models: Sequence[Regression], test: str | None, scale: float) -> AnovaTable:
    """Each model against the one before, in the scale of the largest unless one is given."""
    dfs, sums = [model.df_residual for model in models], [model.deviance for model in models]
    largest = models[dfs.index(min(dfs))]
    scale = scale or ratio(largest.deviance, largest.df_residual)
    cells: dict[str, Column] = {
        "Res.Df": dfs,
        "RSS": sums,
        "Df": decreases(dfs),
        "Sum of Sq": decreases(sums),
    }
    if test == "Cp":
        cells |= mallows_cp(sums, dfs, scale, largest.source.counts[0])
    else:
        cells |= comparison_tests(test, cells["Df"], cells["Sum of Sq"], scale, min(dfs))
    return comparison_table(_TITLE, [model.formula.text() for model in models], cells)


def multivariate_table(model: MultipleLm, test: MultivariateTest) -> AnovaTable:
    """What each term, and the intercept, adds to those before it, over all responses."""
    rows = {"(Intercept)": slice(0, 1)} if model.encoding.intercept else {}
    rows |= _term_rows(model.responses[0])
    effects = np.array([fit.solution.effects for fit in model.fits])
    parts: list[Floats] = [effects[:, span] for span in rows.values()]
    hypotheses = [(part @ part.T, part.shape[1]) for part in parts]
    tests, notes = test.columns([*hypotheses, None], model.residual_products(), model.df_residual)
    cells = {"Df": [*(df for _, df in hypotheses), model.df_residual], **tests}
    return AnovaTable([f"{_TITLE}\n", *notes], [*rows, "Residuals"], cells)


def multivariate_table_of_models(
    models: Sequence[MultipleLm], test: MultivariateTest
) -> AnovaTable:
    """Each model against the one before, over all responses."""
    dfs = [model.df_residual for model in models]
    errors = [model.residual_products() for model in models]
    hypotheses: list[Hypothesis | None] = [None]
    for (df, error), (next_df, next_error) in pairwise(zip(dfs, errors, strict=True)):
        hypotheses.append(
            (decrease(error, next_error) * (1 if df > next_df else -1), abs(df - next_df))
        )
    tests, notes = test.columns(hypotheses, errors[dfs.index(min(dfs))], min(dfs))
    cells: dict[str, Column] = {
        "Res.Df": dfs,
        "Df": decreases([-df for df in dfs]),
        "Gen.var.": list(map(test.generalised_variance, errors, dfs, strict=True)),
        **tests,
    }
    return comparison_table(_TITLE, [model.formula.text() for model in models], cells, notes)
