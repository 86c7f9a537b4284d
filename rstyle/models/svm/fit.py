"""Training on scaled arrays, for any type and number of classes, and predicting from the result."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Bools, Floats, Ints
from ...core.errors import InputError
from ...core.memory import check_memory
from ...core.records import record
from ...core.threads import spans
from .contests import (
    Contests,
    Sample,
    class_rows,
    contests_of,
    make_contests,
    pairs_of,
    solve_contests,
    solve_folds,
)
from .dual import Solution
from .settings import Settings
from .watch import Watch

_BLOCK_CELLS = 1 << 22
_FEW_CLASSIFIERS = 10


@record
class Machine:
    """What was learnt under each of a `batch` of settings, which is the first axis of the results.

    `classes` are level codes in order of appearance. `index` has the rows that are support vectors,
    class by class, and `counts` how many each class has. One against one, a support vector has a
    coefficient for each of the other classes; one against all, for each class.
    """

    batch: Sequence[Settings]
    classes: Ints
    index: Ints
    counts: list[int]
    vectors: Floats
    coefs: Floats
    rho: Floats
    iterations: Ints
    converged: bool

    @property
    def is_pairwise(self) -> bool:
        """Whether there is a classifier for each pair of classes."""
        return self.batch[0].has_classes and self.batch[0].multiclass == "ovo"

    @property
    def pairs(self) -> Ints:
        """The two classes of each classifier, as two rows of positions in `classes`."""
        return pairs_of(len(self.classes))

    @cached_property
    def parts(self) -> list[tuple[slice, Any, Floats]]:
        """Runs of support vectors, the classifiers that they count in, and their coefficients."""
        if not self.is_pairwise or len(self.classes) == 2:
            return [(slice(None), slice(None), self.coefs)]
        edges = list(accumulate(self.counts, initial=0))
        parts = [
            (slice(*ends), columns, self.coefs[:, slice(*ends)])
            for ends, columns in zip(pairwise(edges), contests_of(len(self.classes)), strict=True)
        ]
        if self.rho.shape[1] > _FEW_CLASSIFIERS:
            return parts
        merged = np.zeros((*self.coefs.shape[:2], self.rho.shape[1]))
        for rows, columns, coefs in parts:
            merged[:, rows, columns] = coefs
        return [(slice(None), slice(None), merged)]

    def decide(self, x: Floats) -> Floats:
        """Decision values, by settings, row of `x` and classifier."""
        count, outputs = self.rho.shape
        check_memory(16.0 * count * len(x) * outputs, f"{outputs:,} decision values for each row")
        values = np.repeat(-self.rho[..., None], len(x), axis=2)
        start = 0
        for kernel, alike in groupby(settings.kernel for settings in self.batch):
            run = slice(start, start := start + len([*alike]))
            for rows, columns, coefs in self.parts:
                weights = coefs[run].swapaxes(0, 1)
                if weights.size and len(x):
                    sums = kernel.times(x, self.vectors[rows], weights.reshape(len(weights), -1))
                    values[run, columns] += sums.T.reshape(*weights.shape[1:], len(x))
        return values.swapaxes(1, 2)

    def outcome(self, values: Floats) -> NDArray[Any]:
        """What decision values predict: a level code, a scaled response, or True for inside."""
        if not self.batch[0].has_classes:
            return values[..., 0] if self.batch[0].is_regression else values[..., 0] > 0
        return self.classes[self.winners(values)]

    def winners(self, values: Floats) -> Ints:
        """Which of `classes` the decision values choose. On a tie of votes it is the first."""
        if not self.is_pairwise:
            return values.argmax(axis=-1)
        if len(self.classes) == 2:
            return np.where(values[..., 0] > 0, 0, 1)
        first, second = np.eye(len(self.classes), dtype=np.float32)[self.pairs]
        votes = (values > 0).astype(np.float32) @ (first - second) + second.sum(axis=0)
        return votes.argmax(axis=-1)

    def blocks(self, rows: int) -> list[slice]:
        """Runs of rows whose decision values take little memory. There is at least one."""
        return spans(max(1, rows), max(64, _BLOCK_CELLS // max(1, self.rho.size)))

    def predict(self, x: Floats) -> NDArray[Any]:
        """The `outcome` for each of the settings and each row."""
        return np.hstack([self.outcome(self.decide(x[rows])) for rows in self.blocks(len(x))])


def check_nu(y: Ints, levels: Sequence[str], settings: Settings) -> None:
    """Refuse a `nu` that asks more support vectors of a class than it has rows."""
    if settings.type != "nu-classification":
        return
    sizes = np.bincount(y)
    smallest = int(np.where(sizes > 0, sizes, len(y)).argmin())
    total = len(y) if settings.multiclass == "ova" else sizes[smallest] + sizes.max()
    if settings.nu * total / 2 > sizes[smallest]:
        raise InputError(
            f"`nu` is {settings.nu:g}, which is infeasible: the class {levels[smallest]!r} has "
            f"{sizes[smallest]} of its classifier's {total} rows, so `nu` must be below "
            f"{2 * sizes[smallest] / total:.4g}."
        )


def check_margins(machine: Machine) -> None:
    """Refuse a machine whose coefficients, which are divided by the margin, are not finite."""
    for k in (~np.isfinite(machine.rho)).nonzero()[0].tolist():
        raise InputError(
            f"`nu` is {machine.batch[k].nu:g}, which leaves no margin on these rows. "
            "Try another `nu` or kernel."
        )


def train(
    sample: Sample, batch: Sequence[Settings], watch: Watch, folds: Bools | None = None
) -> Machine:
    """Fit each of the settings. They may differ in kernel parameters, cost, nu and epsilon.

    With `folds`, the settings are all the same, and each is fitted to the rows that its fold marks.
    """
    settings, count = batch[0], len(sample.x)

    def solve(contests: Contests) -> Solution:
        if folds is None:
            return solve_contests(sample, contests, batch, watch)
        kept = folds.take(contests.rows, axis=1)
        return solve_folds(sample, contests, kept, settings, watch, positive_first=False)

    if settings.has_classes:
        return _train_classes(sample, batch, solve)
    coefs, rho, iterations, converged = solve(
        Contests(np.arange(count), np.ones(count), np.array([0, count]))
    )
    (index,) = coefs.any(axis=0).nonzero()
    results = coefs[:, index, None], rho, iterations, converged
    return Machine(batch, np.empty(0, dtype=int), index, [], sample.x[index], *results)


def _train_classes(
    sample: Sample, batch: Sequence[Settings], solve: Callable[[Contests], Solution]
) -> Machine:
    classes, members = class_rows(sample.y)
    columns = len(classes) - (batch[0].multiclass == "ovo")
    check_memory(
        (32.0 * len(batch) + 48) * len(sample.x) * columns + 200.0 * len(classes) ** 2,
        f"A machine for {len(classes):,} classes",
        "If the response is a measurement, make it numeric.",
    )
    coefs = np.zeros((len(batch), len(sample.x), columns))
    rho, converged = np.zeros((len(batch), columns)), True
    iterations: Ints = np.zeros(rho.shape, dtype=int)
    if len(classes) > 1:  # A split of a search can have only one.
        rows, signs, _ = contests = make_contests(members, batch[0].multiclass)
        coefficients, rho, iterations, converged = solve(contests)
        if batch[0].multiclass == "ova":
            column = contests.owners
        else:
            first, second = pairs_of(len(classes)).repeat(contests.sizes, axis=1)
            column = np.where(signs > 0, second - 1, first)
        coefs[:, rows, column] = coefficients
    is_support: Any = coefs.any(axis=(0, 2))
    supports = [rows[is_support[rows]] for rows in members]
    index, counts = np.concatenate(supports), [len(rows) for rows in supports]
    results = coefs.take(index, axis=1), rho, iterations, converged
    return Machine(batch, classes, index, counts, sample.x.take(index, axis=0), *results)
