"""The cross-validation inside a fit, with LIBSVM's folds from R's random stream."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Floats, Ints
from ...core.random.stream import STREAM
from .contests import Sample
from .fit import train
from .settings import Settings
from .watch import Watch


class Fold(NamedTuple):
    """The rows to train on, in order, and the rows held out."""

    kept: Ints
    held: Ints


class Validation(NamedTuple):
    """Accuracy in percent or mean squared error, by fold and in all; and R² for regression."""

    by_fold: Floats
    total: float
    squared_correlation: float | None = None


def shuffled(edges: Any) -> Ints:
    """A permutation of each run between `edges`, in which position i swaps with i + ⌊u (n − i)⌋."""
    count, edges = int(edges[-1]), np.asarray(edges)
    order, steps = list(range(count)), np.arange(count)
    left = edges[1:].repeat(edges[1:] - edges[:-1]) - steps
    for i, j in enumerate((steps + (STREAM.take(count) * left).astype(int)).tolist()):
        order[i], order[j] = order[j], order[i]
    return np.array(order)


def fold_edges(rows: int, folds: int) -> list[slice]:
    """Where each fold lies in the permutation."""
    return [slice(*ends) for ends in pairwise(k * rows // folds for k in range(folds + 1))]


def fold_of(order: Ints, part: slice) -> Fold:
    """The fold that holds out one `part` of a permutation."""
    return Fold(np.concatenate([order[: part.start], order[part.stop :]]), order[part])


def skip_probability_draws(y: NDArray[Any], settings: Settings) -> None:
    """Move the stream on as R does, which fits probabilities even where nothing will use them."""
    if settings.probability:
        shuffles = len(np.unique(y)) - (settings.multiclass == "ovo") if settings.has_classes else 1
        STREAM.take(shuffles * len(y))


def held_out(
    sample: Sample, settings: Settings, order: Ints, parts: list[slice], watch: Watch
) -> NDArray[Any]:
    """Each row's prediction, in the permutation's order, from a machine that has not seen it."""

    def predict(part: slice) -> NDArray[Any]:
        kept, held = fold_of(order, part)
        return train(sample.take(kept), [settings], watch).predict(sample.x[held])[0]

    parts = [part for part in parts if part.stop > part.start]
    return np.concatenate(watch.each(predict, parts, sample.x, settings.kernel))


def cross_validate(sample: Sample, settings: Settings, unit: float, watch: Watch) -> Validation:
    """Score ``settings.cross`` folds. `unit` is what the response was divided by."""
    order, parts = shuffled([0, len(sample.x)]), fold_edges(len(sample.x), settings.cross)
    for part in parts if settings.probability else ():
        skip_probability_draws(sample.y[fold_of(order, part).kept], settings)
    predicted, truth = held_out(sample, settings, order, parts, watch), sample.y[order]
    if not settings.is_regression:
        right = predicted == truth
        by_fold = [100 * right[part].sum() / len(right[part]) for part in parts]
        return Validation(np.array(by_fold), float(100 * right.sum() / len(right)))
    squares = (unit * (predicted - truth)) ** 2
    with np.errstate(all="ignore"):
        correlation = float(np.corrcoef(predicted, truth)[0, 1])
    by_fold = [squares[part].mean() for part in parts]
    return Validation(np.array(by_fold), float(squares.mean()), correlation**2)
