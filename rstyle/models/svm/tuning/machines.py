"""The search for `svm`, which encodes the rows once and solves each split's grid in batches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....core.arithmetic import Bools, Floats, Ints
from ....core.errors import InputError, warn
from ....core.executors import map_on
from ....core.threads import spans
from ....core.vectors import Vector
from ....formula.call import Call
from ....formula.design import Design
from ....output.progress import Progress
from ..contests import Sample
from ..fit import check_margins, check_nu, train
from ..inputs import read_training
from ..model import DEFAULTS, NOT_CONVERGED, fit_svm
from ..result import Svm
from ..scaling import learn_scaling, level_weights
from ..settings import Settings, check_settings
from ..validation import skip_probability_draws
from ..watch import Watch
from ..workspace import SHARED_WIDTH
from .scores import default_errors, error_of
from .search import Search, Split

_SMALL_ROWS = 500
_BATCH_CELLS = 1 << 19


class Encoded(NamedTuple):
    """The complete rows of the training and validation tables, unscaled."""

    x: Floats
    y: NDArray[Any]
    levels: Sequence[str]
    to_scale: Bools
    new_x: Floats


def predict_split(
    task: tuple[Encoded, Split, Sequence[Settings]], watch: Watch | None = None
) -> tuple[NDArray[Any], bool]:
    """Each of the settings' predictions for a split, and whether the solver always converged."""
    rows, split, batch = task
    x, y = rows.x[split.train], rows.y[split.train]
    if batch[0].has_classes and y.min() < y.max():
        check_nu(y, rows.levels, max(batch, key=lambda settings: settings.nu))
    scaling = learn_scaling(x, y, rows.to_scale)
    weights = level_weights(y, rows.levels, batch[0].class_weights)
    machine = train(Sample(scaling.apply(x), scaling.response(y), weights), batch, watch or Watch())
    check_margins(machine)
    predicted = scaling.restored(machine.predict(scaling.apply(rows.new_x[split.test])))
    if batch[0].is_regression:
        # Costs that never bind give one machine. BLAS's rounding must not break their tie.
        firsts: dict[object, int] = {}
        for k, settings in enumerate(batch):
            key = settings.kernel, machine.coefs[k].tobytes(), machine.rho[k, 0]
            predicted[k] = predicted[firsts.setdefault(key, k)]
    return predicted, machine.converged


def can_batch(names: set[str], fixed: dict[str, Any]) -> bool:
    """Whether all points share their rows and draw only what can be foreseen."""
    return not names & {"scale", "na_action", "cross", "type"} and not fixed.get("cross")


class MachineSearch:
    """Gives the errors that calling `svm` on each split would give."""

    def __init__(self, search: Search) -> None:
        self.search, self.given = search, DEFAULTS | search.fixed
        table, scale, na_action = search.table, self.given["scale"], self.given["na_action"]
        x, y = (table.x, table.y) if search.formula is None else (search.formula, table.x)
        self.training = read_training(x, y, None, scale, None, na_action)
        self.new = self.training.design
        if search.validation is not table:
            self.new = self.training.new_design(search.validation.x, "na.exclude", "validation_x")
        self.scorable = (_row_numbers(self.new) >= 0) & ~search.validation.truth.is_na()

    def errors(self, points: Sequence[dict[str, Any]], splits: Sequence[Split]) -> Floats:
        """The errors by point, split and repeat."""
        training, control = self.training, self.search.control
        width, response = len(training.to_scale), training.response
        grid = [check_settings(self.given | point, width, response) for point in points]
        y, levels = training.targets(grid[0])
        new_x = training.x if self.new is training.design else self.new.matrix()
        rows = Encoded(training.x, y, levels, training.to_scale, new_x)
        old, new = _row_numbers(training.design), _row_numbers(self.new)
        encoded = [Split(old[train][old[train] >= 0], new[test]) for train, test in splits]
        if not all(len(split.train) for split in encoded):
            raise InputError("One of the splits has no complete row to train on.")
        for settings in grid * control.nrepeat:
            for split in encoded if settings.probability else ():
                skip_probability_draws(y[split.train], settings)

        batches = _batches(grid, len(y), width, len(splits))
        jobs = [(k, batch) for k in range(len(splits)) for batch in batches]
        tasks = [(rows, encoded[k], [grid[at] for at in batch]) for k, batch in jobs]
        results = self._run(tasks, all(settings.kernel.function is None for settings in grid))
        if not all(converged for _, converged in results):
            warn(NOT_CONVERGED)
        errors = np.empty((len(grid), len(splits), control.nrepeat))
        for (k, batch), (predicted, _) in zip(jobs, results, strict=True):
            errors[batch, k] = self._score(splits[k].test, predicted, levels)[:, None]
        return errors

    def _run(self, tasks: list[Any], parallel: bool) -> list[tuple[NDArray[Any], bool]]:
        with Progress("tune", sum(len(batch) for *_, batch in tasks), " fits") as progress:
            watch = Watch(progress, counts_iterations=False)

            def counted(result: tuple[NDArray[Any], bool]) -> tuple[NDArray[Any], bool]:
                progress.advance(len(result[0]))
                return result

            if self.search.executor is not None:
                return [*map(counted, map_on(self.search.executor, predict_split, tasks))]
            return watch.map(lambda task: counted(predict_split(task, watch)), tasks, parallel)

    def _score(self, test: Ints, predicted: NDArray[Any], levels: Sequence[str]) -> Floats:
        table, control = self.search.validation, self.search.control
        kind: Any = "factor" if levels else "logical" if predicted.dtype == bool else "double"
        vector = Vector(kind, predicted, levels=levels)
        if control.error_fun is None:
            return default_errors(table.truth.take(test), vector)
        arrays = (replace(vector, values=row).to_array() for row in predicted)
        series = (pd.Series(array, index=table.index[test]) for array in arrays)
        return np.array([error_of(table, test, one, control) for one in series])

    def best_model(self, point: dict[str, Any], call: Call) -> Svm:
        """The machine on all rows."""
        return fit_svm(self.training, self.given | point, call)


def _row_numbers(design: Design) -> Ints:
    """For each row of the data, its row in the design, or −1."""
    complete = design.rows.complete
    if complete is None:
        return np.arange(len(design.rows))
    return np.where(complete, np.cumsum(complete) - 1, -1)


def _batches(grid: list[Settings], rows: int, width: int, splits: int) -> list[list[int]]:
    """Groups of points to solve in one go, with equal kernels side by side.

    Different kernel parameters stay together where that saves calls, or inner products.
    """
    together = rows <= _SMALL_ROWS or (width >= SHARED_WIDTH and splits >= 4)
    groups: dict[object, dict[object, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, settings in enumerate(grid):
        kernel = settings.kernel
        values = tuple(kernel.parameters.values())
        shared = settings.class_weights, settings.multiclass, settings.tolerance, settings.shrinking
        groups[*shared, kernel.name, kernel.function, together or values][values].append(at)
    ordered = [[at for alike in group.values() for at in alike] for group in groups.values()]
    size = max(1, _BATCH_CELLS // rows)
    return [points[part] for points in ordered for part in spans(len(points), size)]
