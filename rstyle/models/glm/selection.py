"""Dropping or adding single terms of a generalised linear model."""

import math
from collections.abc import Sequence

from ...core.errors import warn
from ..lm.anova_table import AnovaTable, Column, ratio
from ..lm.selection import Changes, Criterion, columns_without, gaussian_misfit, term_spans, widened
from ..lm.selection_scope import Term
from .selection_batch import Submodel
from .selection_fits import own_fit, score, submodels, working_of
lazy from .result import Glm


def deletions(model: Glm, terms: Sequence[Term], criterion: Criterion) -> AnovaTable:
    """R's ``drop1``."""
    source, spans = model.source, term_spans(model.encoding, terms)
    fits = submodels(model, source, [columns_without(model.encoding.width, s) for s in spans])
    scores = []
    if criterion.test == "Rao":
        scores = [score(source, working_of(fit), None, centred=True) for fit in fits]
    changes = _changes(terms, False, [own_fit(model), *fits])
    return _table(model, changes, scores, source.counts[0], criterion)


def additions(model: Glm, terms: Sequence[Term], criterion: Criterion) -> AnovaTable:
    """R's ``add1``."""
    source, choices = widened(model, terms)
    fits = submodels(model, source, choices)
    scores = []
    if criterion.test == "Rao":
        scores = [score(source, working_of(fits[0]), c, centred=True) for c in choices[1:]]
    return _table(model, _changes(terms, True, fits), scores, source.counts[0], criterion)


def _changes(terms: Sequence[Term], adding: bool, fits: Sequence[Submodel]) -> Changes:
    return Changes(terms, adding, [f.rank for f in fits], [f.deviance for f in fits])


def _table(
    model: Glm, changes: Changes, scores: Sequence[float], rows: int, criterion: Criterion
) -> AnovaTable:
    scale, test, k = criterion
    family, dispersion = model.family.family, scale or model.dispersion
    misfits = [
        gaussian_misfit(deviance, rows, scale)
        if family == "gaussian"
        else ratio(deviance, dispersion)
        for deviance in changes.deviances
    ]
    cells: dict[str, Column] = {"Deviance": changes.deviances}
    if not math.isnan(own := float(model.extractAIC(k=k)[1])):
        criteria = [misfit + k * rank for misfit, rank in zip(misfits, changes.ranks, strict=True)]
        cells["AIC"] = [value + (own - criteria[0]) for value in criteria]
    if test == "F":
        if not model.family.estimates_dispersion:
            warn(f"F test assumes 'quasi{family}' family")
        gains = [max(gain, 0.0) for gain in changes.gains(changes.deviances)]
        cells |= changes.f_tests(gains, model.df_residual)
    elif test is not None:
        names = ("Rao score", "scaled Rao sc.") if test == "Rao" else ("LRT", "scaled dev.")
        gains = [ratio(s, dispersion) for s in scores] if test == "Rao" else changes.gains(misfits)
        statistics = [max(gain, 0.0) for gain in gains]
        cells[names[dispersion != 1]] = [None, *statistics]
        cells["Pr(>Chi)"] = changes.chi_square_tails(statistics)
    return changes.table(model, scale, cells)
