"""The cross-validation inside a fit, with LIBSVM's folds from R's random stream."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Bools, Floats, Ints
from ...core.random.stream import STREAM
from ...core.threads import spans
from .contests import Sample, contests_of
from .fit import Machine, train
from .settings import Settings
from .watch import Watch

_ROWS_TOGETHER = 1000  # Small folds are trained in one go, to share the cost of setting up.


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


def fold_at(place: Ints, rows: Ints | int, folds: int) -> Ints:
    """The fold that holds out each place of a permutation. Fold k starts at ⌊k rows / folds⌋."""
    return (folds * (place + 1) - 1) // rows


def skip_probability_draws(y: NDArray[Any], settings: Settings) -> None:
    """Move the stream on as R does, which fits probabilities even where nothing will use them."""
    if settings.probability:
        shuffles = len(np.unique(y)) - (settings.multiclass == "ovo") if settings.has_classes else 1
        STREAM.take(shuffles * len(y))


def held_out(sample: Sample, settings: Settings, held_in: Ints, watch: Watch) -> NDArray[Any]:
    """Each row's prediction from the fold that it is `held_in`. Those are in rising order."""

    def predict(folds: Ints) -> NDArray[Any]:
        kept = held_in != folds[:, None]
        machine = train(sample, [settings] * len(folds), watch, kept)
        own, held = (~kept).nonzero()
        arrivals = _arrivals(sample.y, machine.classes, kept)
        outcomes = []
        for block in machine.blocks(len(held)):
            fold = own[block]
            values = machine.decide(sample.x[held[block]])[fold, np.arange(len(fold))]
            if settings.has_classes:
                outcomes.append(_chosen_classes(machine, values, arrivals[fold]))
            else:
                outcomes.append(machine.outcome(values))
        return np.concatenate(outcomes)

    (folds,) = np.bincount(held_in).nonzero()
    groups = [folds[part] for part in spans(len(folds), max(1, _ROWS_TOGETHER // len(held_in)))]
    return np.concatenate(watch.each(predict, groups, sample.x, settings.kernel))


def _arrivals(y: Ints, classes: Ints, kept: Bools) -> Floats:
    """The first row that each fold keeps of each class, or infinity."""
    is_member = kept[:, None] & (y == classes[:, None])
    return np.where(is_member.any(axis=2), is_member.argmax(axis=2), np.inf)


def _chosen_classes(machine: Machine, values: Floats, arrivals: Floats) -> Ints:
    """The class for each row of `values`. Ties go by the order of the classes in the row's fold."""
    rows, order = np.arange(len(values))[:, None], arrivals.argsort(axis=1)
    if machine.is_pairwise:
        first, second = order.T[machine.pairs].swapaxes(1, 2)
        is_later = second > first
        values = values[rows, contests_of(len(machine.classes))[first, second - is_later]]
        values = np.where(is_later, values, -values)
    else:
        values = np.where(arrivals < np.inf, values, -np.inf)[rows, order]
    return machine.classes[order[rows[:, 0], machine.winners(values)]]


def cross_validate(sample: Sample, settings: Settings, unit: float, watch: Watch) -> Validation:
    """Score ``settings.cross`` folds. `unit` is what the response was divided by."""
    count, folds = len(sample.x), settings.cross
    sample, held_in = sample.take(shuffled([0, count])), fold_at(np.arange(count), count, folds)
    for fold in range(folds) if settings.probability else ():
        skip_probability_draws(sample.y[held_in != fold], settings)
    predicted, truth = held_out(sample, settings, held_in, watch), sample.y
    sizes = np.bincount(held_in)
    if not settings.is_regression:
        right = 100 * np.bincount(held_in, predicted == truth)
        return Validation(right / sizes, float(right.sum() / count))
    squares = (unit * (predicted - truth)) ** 2
    with np.errstate(all="ignore"):
        correlation = float(np.corrcoef(predicted, truth)[0, 1])
    return Validation(np.bincount(held_in, squares) / sizes, float(squares.mean()), correlation**2)
