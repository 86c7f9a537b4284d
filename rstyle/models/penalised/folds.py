"""Cross-validation: drawing R's folds, scoring each, and pooling the scores into a curve."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.arithmetic import Bools, Floats, Ints
from ...core.checks import check_count, check_length
from ...core.coercion import as_vector
from ...core.errors import InputError
from ...core.random.sampling import sample_positions
from ...core.threads import parallel_map
from ...frames.factors import to_factor
from ...frames.labels import common_index, index_of
from .inputs import Inputs
from .measures import areas, row_errors
from .path import Path
from .response import check_classes, mean_of
from .sample import Sample


class Folds(NamedTuple):
    """Each row's fold, from 0, and the folds' names."""

    of_row: Ints
    names: Sequence[str]

    def held_out(self, fold: int) -> Bools:
        """Which rows are in a fold."""
        return np.asarray(self.of_row == fold)


class Curve(NamedTuple):
    """The cross-validated measure at each penalty, its standard error, and two choices.

    `best` is the first penalty with the best measure, and `simplest` the first within one standard
    error of it. `links` are the held-out linear predictors, if they were kept.
    """

    mean: Floats
    error: Floats
    best: int
    simplest: int
    links: Floats | None


def choose_folds(inputs: Inputs, nfolds: object, foldid: Any, least_in_class: int) -> Folds:
    """The user's folds, or ``sample(rep(1:nfolds, length = n))`` from R's stream."""
    rows = inputs.x.shape[0]
    if foldid is None:
        count = min(check_count("nfolds", nfolds, at_least=3), rows)
        folds = Folds(sample_positions(rows) % count, [str(k + 1) for k in range(count)])
    else:
        folds = _given_folds(inputs, foldid)
    if len(folds.names) < 3:
        raise InputError(f"Cross-validation needs at least 3 folds, not {len(folds.names)}.")
    weights = inputs.response.weights
    for fold, name in enumerate(folds.names):
        kept = ~folds.held_out(fold)
        if weights is not None and not weights[kept].any():
            raise InputError(f"Every row outside fold {name} has weight zero.")
        check_classes(inputs.response, kept, least_in_class, f" outside fold {name}")
    return folds


def _given_folds(inputs: Inputs, foldid: Any) -> Folds:
    vector, index = as_vector(foldid, "foldid"), index_of(foldid)
    design, labels = inputs.variables.design, inputs.labels
    used = None if design is None else design.rows.positions
    if design is not None and used is not None and len(vector) == len(design.rows.data_index):
        vector, labels = vector.take(used), design.rows.data_index
    check_length("foldid", len(vector), inputs.x.shape[0])
    table = None if design is None else design.frame.recipe.data
    if table is None or table.own_index is not None:
        common_index({"the data": labels, "foldid": index})
    if vector.is_na().any():
        raise InputError("`foldid` has an NA.")
    factor = to_factor(vector)
    return Folds(factor.values, factor.levels)


class _Score(NamedTuple):
    weight: float
    mean: Floats
    spread: Floats  # The weighted sum of squares about the mean.
    link: Floats | None


def validation_curve(
    sample: Sample,
    folds: Folds,
    path_of: Callable[[int], Path],
    measure: str,
    *,
    grouped: bool = True,
    keep: bool = False,
    row_weights: Floats | None = None,
) -> Curve:
    """Score ``path_of(fold)``, a path in the sample's centred units, on each fold's own rows.

    Where classes came as counts, glmnet weighs each fold's AUC by its `row_weights` alone.
    """
    by_row = None if sample.is_dense else sample.x.tocsr()

    def score(fold: int) -> _Score:
        rows = np.flatnonzero(folds.held_out(fold))
        path = path_of(fold)
        columns = path.columns[1:]
        x = sample.x.T[np.ix_(columns, rows)].T if by_row is None else by_row[rows][:, columns]
        link = path.link(x) + sample.offset.T[rows, None, :]
        y, weights = sample.y.T[rows], sample.weights[rows]
        weight, spread = float(weights.sum()), np.zeros(len(path))
        if measure == "auc":
            mean = areas(y[:, 0], weights, mean_of(sample.family, link)[:, :, 0])
            weight = weight if row_weights is None else float(row_weights[rows].sum())
        else:
            errors = row_errors(measure, sample.family, y, link)
            mean = weights @ errors / (weight or np.nan)
            spread = spread if grouped else weights @ (errors - mean) ** 2
        return _Score(weight, mean, spread, link if keep else None)

    scores = list(parallel_map(score, range(len(folds.names))))
    links = None
    if keep:
        links = np.empty((len(folds.of_row), len(scores[0].mean), len(sample.y)))
        for fold, found in enumerate(scores):
            links[folds.held_out(fold)] = found.link
    counted = [found for found in scores if not np.isnan(found.mean).all()]
    if not counted:
        raise InputError("No fold holds both classes, so the AUC cannot be measured.")
    weights, means, spreads = (np.array(part) for part in list(zip(*counted, strict=True))[:3])
    mean = weights @ means / weights.sum()
    with np.errstate(invalid="ignore"):  # A Poisson prediction can overflow.
        variance = (weights @ (means - mean) ** 2 + spreads.sum(axis=0)) / weights.sum()
    error = np.sqrt(variance / ((len(scores) if grouped else len(folds.of_row)) - 1))
    badness = np.nan_to_num(-mean if measure == "auc" else mean, nan=np.inf)
    slack = 1e-13 * abs(badness.min())  # Equal counts of errors must tie, however they are summed.
    best = int(np.argmax(badness <= badness.min() + slack))
    simplest = int(np.argmax(badness <= badness[best] + error[best] + slack))
    return Curve(mean, error, best, simplest, links)
