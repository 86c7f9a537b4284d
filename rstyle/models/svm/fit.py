"""Training on scaled arrays, for any type and number of classes, and predicting from the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, combinations, groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.arithmetic import Floats, Ints
from ...core.errors import InputError
from ...core.memory import check_memory
from ...core.threads import spans
from .dual import Solution, enclose, regress, separate
from .settings import Settings
from .watch import Watch

_THREADED_ROWS = 400
_SMALL_CELLS = 1 << 15
_BLOCK_CELLS = 1 << 22
_FEW_CLASSIFIERS = 10


class Sample(NamedTuple):
    """Scaled rows; their level codes or scaled responses; and each level's class weight."""

    x: Floats
    y: NDArray[Any]
    class_weights: Floats

    def take(self, rows: Ints) -> "Sample":
        """The given rows, with the same class weights."""
        return Sample(self.x[rows], self.y[rows], self.class_weights)


class Contest(NamedTuple):
    """A classifier's rows, and their signs: +1 for its first class."""

    rows: Ints
    signs: Floats


@dataclass(frozen=True, eq=False)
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

    @cached_property
    def pairs(self) -> Ints:
        """The two classes of each classifier, as two rows of positions in `classes`."""
        return np.array([*combinations(range(len(self.classes)), 2)], dtype=int).reshape(-1, 2).T

    @cached_property
    def parts(self) -> list[tuple[slice, Any, Floats]]:
        """Runs of support vectors, the classifiers that they count in, and their coefficients."""
        if not self.is_pairwise or len(self.classes) == 2:
            return [(slice(None), slice(None), self.coefs)]
        edges = list(accumulate(self.counts, initial=0))
        parts = [
            (rows, np.flatnonzero((self.pairs == k).any(axis=0)), self.coefs[:, rows])
            for k, rows in enumerate(map(slice, edges, edges[1:]))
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
        values = np.repeat(-self.rho[:, None], len(x), axis=1)
        start = 0
        for kernel, alike in groupby(settings.kernel for settings in self.batch):
            run = slice(start, start := start + len([*alike]))
            for rows, columns, coefs in self.parts:
                weights = coefs[run].swapaxes(0, 1)
                if weights.size and len(x):
                    sums = kernel.times(x, self.vectors[rows], weights.reshape(len(weights), -1))
                    values[run, :, columns] += sums.reshape(len(x), *weights.shape[1:]).swapaxes(
                        0, 1
                    )
        return values

    def outcome(self, values: Floats) -> NDArray[Any]:
        """What decision values predict: a level code, a scaled response, or True for inside."""
        if not self.batch[0].has_classes:
            return values[..., 0] if self.batch[0].is_regression else values[..., 0] > 0
        if not self.is_pairwise:
            return self.classes[values.argmax(axis=-1)]
        if len(self.classes) == 2:
            return np.where(values[..., 0] > 0, self.classes[0], self.classes[1])
        first, second = np.eye(len(self.classes), dtype=np.float32)[self.pairs]
        votes = (values > 0).astype(np.float32) @ (first - second) + second.sum(axis=0)
        return self.classes[votes.argmax(axis=-1)]

    def blocks(self, rows: int) -> list[slice]:
        """Runs of rows whose decision values take little memory. There is at least one."""
        return spans(max(1, rows), max(64, _BLOCK_CELLS // max(1, self.rho.size)))

    def predict(self, x: Floats) -> NDArray[Any]:
        """The `outcome` for each of the settings and each row."""
        return np.hstack([self.outcome(self.decide(x[rows])) for rows in self.blocks(len(x))])


def class_rows(y: Ints) -> tuple[Ints, list[Ints]]:
    """The classes in order of appearance, and the rows of each."""
    numbers, classes = pd.factorize(y)
    order, edges = np.argsort(numbers, kind="stable"), [0, *np.cumsum(np.bincount(numbers))]
    return classes, [order[rows] for rows in map(slice, edges, edges[1:])]


def contest(members: list[Ints], first: int, second: int | None) -> Contest:
    """One class against another or, for None, against all the rest."""
    if second is None:
        signs = np.full(sum(map(len, members)), -1.0)
        signs[members[first]] = 1
        rows = np.argsort(signs != signs[0], kind="stable")
        return Contest(rows, signs[rows])
    sizes = len(members[first]), len(members[second])
    return Contest(np.concatenate([members[first], members[second]]), np.repeat([1.0, -1.0], sizes))


def opponents(classes: int, settings: Settings) -> list[tuple[int, Any]]:
    """The two sides of each classifier, as `contest` takes them."""
    if settings.multiclass == "ova" and classes > 1:
        return [(k, None) for k in range(classes)]
    return list(combinations(range(classes), 2))


def solve_contest(
    sample: Sample, sides: Contest, batch: Sequence[Settings], watch: Watch
) -> Solution:
    """Train one classifier. As in LIBSVM, the solver takes the first row's sign as positive."""
    flip, weights = sides.signs[0], sample.class_weights[sample.y[sides.rows]]
    solution = separate(sample.x[sides.rows], flip * sides.signs, weights, batch, watch)
    if flip > 0:
        return solution
    return solution._replace(coefficients=0.0 - solution.coefficients, rho=-solution.rho)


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


def train(sample: Sample, batch: Sequence[Settings], watch: Watch) -> Machine:
    """Fit each of the settings. They may differ in kernel parameters, cost, nu and epsilon."""
    if batch[0].has_classes:
        return _train_classes(sample, batch, watch)

    def solve(_: int) -> Solution:
        if batch[0].is_regression:
            return regress(sample.x, sample.y, batch, watch)
        return enclose(sample.x, batch, watch)

    ((coefs, rho, iterations, converged),) = _solve_each(solve, 1, sample, batch[0], watch)
    index = np.flatnonzero(coefs.any(axis=0))
    results = coefs[:, index, None], rho[:, None], iterations[:, None], converged
    return Machine(batch, np.empty(0, dtype=int), index, [], sample.x[index], *results)


def is_worth_threads(sample: Sample, settings: Settings) -> bool:
    """Whether to fit pieces side by side. The user's own kernel need not be safe on threads."""
    return len(sample.x) >= _THREADED_ROWS and settings.kernel.function is None


def _solve_each(
    solve: Callable[[int], Any], count: int, sample: Sample, settings: Settings, watch: Watch
) -> list[Any]:
    if len(sample.x) < _THREADED_ROWS and count * sample.x.size < _SMALL_CELLS:
        return watch.try_here(solve, range(count))
    # Among many classes each pair is so small that threads would only queue for the GIL.
    pairs_are_small = 2 * len(sample.x) ** 2 < count * (_THREADED_ROWS // 2) ** 2
    parallel = is_worth_threads(sample, settings) and not pairs_are_small
    return watch.map(solve, range(count), parallel)


def _train_classes(sample: Sample, batch: Sequence[Settings], watch: Watch) -> Machine:
    classes, members = class_rows(sample.y)
    columns = len(classes) - (batch[0].multiclass == "ovo")
    check_memory(
        16.0 * len(batch) * len(sample.x) * columns + 200.0 * len(classes) ** 2,
        f"A machine for {len(classes):,} classes",
        "If the response is a measurement, make it numeric.",
    )
    sides = opponents(len(classes), batch[0])
    coefs = np.zeros((len(batch), len(sample.x), columns))
    rho = np.zeros((len(batch), len(sides) or columns))
    iterations = np.zeros(rho.shape, dtype=int)

    def solve(number: int) -> bool:
        first, second = sides[number]
        rows, signs = chosen = contest(members, first, second)
        solution = solve_contest(sample, chosen, batch, watch)
        column = first if second is None else np.where(signs > 0, second - 1, first)
        coefs[:, rows, column] = solution.coefficients
        rho[:, number], iterations[:, number] = solution.rho, solution.iterations
        return solution.converged

    converged = all(_solve_each(solve, len(sides), sample, batch[0], watch))
    is_support: Any = coefs.any(axis=(0, 2))
    supports = [rows[is_support[rows]] for rows in members]
    index, counts = np.concatenate(supports), [len(rows) for rows in supports]
    results = coefs[:, index], rho, iterations, converged
    return Machine(batch, classes, index, counts, sample.x[index], *results)
