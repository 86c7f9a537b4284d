"""Two-class problems on the rows of a sample, laid end to end and solved in groups.

A machine without classes has a single contest, in which every row has the sign +1.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Bools, Floats, Ints
from .dual import Solution, enclose, needs_single_runs, regress, separate
from .settings import Settings
from .watch import Watch

# A group is large enough to repay a call of the solver, and small enough to copy its rows.
_GROUP_ROWS = 2048
_GROUP_CELLS = 1 << 18


class Sample(NamedTuple):
    """Scaled rows; their level codes or scaled responses; and each level's class weight."""

    x: Floats
    y: NDArray[Any]
    class_weights: Floats

    def take(self, rows: Ints) -> Sample:
        """The given rows, with the same class weights."""
        return Sample(self.x[rows], self.y[rows], self.class_weights)


class Contests(NamedTuple):
    """Classifiers' rows, in runs between `edges`, and their signs: +1 for the first class."""

    rows: Ints
    signs: Floats
    edges: Ints

    @property
    def sizes(self) -> Ints:
        """How many rows each has."""
        return self.edges[1:] - self.edges[:-1]

    @property
    def owners(self) -> Ints:
        """Which contest each of `rows` is in."""
        return np.arange(len(self.edges) - 1).repeat(self.sizes)

    def groups(self, room: int) -> list[Contests]:
        """Neighbours with at most `room` rows between them, or else one alone."""
        if len(self.rows) <= room:
            return [self]
        edges, starts = self.edges.tolist(), [0]
        for run in range(1, len(edges) - 1):
            if edges[run + 1] - edges[starts[-1]] > room:
                starts.append(run)
        parts = (self.edges[a : b + 1] for a, b in pairwise([*starts, len(edges) - 1]))
        return [
            Contests(self.rows[own[0] : own[-1]], self.signs[own[0] : own[-1]], own - own[0])
            for own in parts
        ]


def edges_of(sizes: Any) -> Ints:
    """Where runs of these sizes start, and where the last stops."""
    edges = np.zeros(len(sizes) + 1, dtype=np.int64)
    np.add.accumulate(sizes, out=edges[1:])
    return edges


def class_rows(y: Ints) -> tuple[Ints, list[Ints]]:
    """The classes in order of appearance, and the rows of each."""
    order, edges = y.argsort(kind="stable"), edges_of(np.bincount(y)).tolist()
    members: list[Ints] = [order[start:stop] for start, stop in pairwise(edges) if stop > start]
    members.sort(key=lambda rows: rows[0])
    return y[[rows[0] for rows in members]], members


@lru_cache(maxsize=4)
def pairs_of(classes: int) -> Ints:
    """The two classes of each classifier that sets one against one, as two rows."""
    return np.array([*combinations(range(classes), 2)], dtype=int).reshape(-1, 2).T


@lru_cache(maxsize=4)
def contests_of(classes: int) -> Ints:
    """For each class, the classifiers that set it against each of the others in turn."""
    return pairs_of(classes).T.argsort(axis=None, kind="stable").reshape(classes, -1) // 2


def make_contests(members: list[Ints], multiclass: str) -> Contests:
    """Each class against each other, or against all the rest. There must be two or more."""
    if multiclass == "ova":
        signs = np.full((len(members), sum(map(len, members))), -1.0)
        for own, rows in zip(signs, members, strict=True):
            own[rows] = 1
        order = np.argsort(signs != signs[:, :1], kind="stable")
        edges = np.arange(len(members) + 1) * signs.shape[1]
        return Contests(order.ravel(), np.take_along_axis(signs, order, axis=1).ravel(), edges)
    sides = [rows for pair in combinations(members, 2) for rows in pair]
    sizes = np.array([len(rows) for rows in sides])
    by_side = np.array([1.0, -1.0] * (len(sides) // 2)).repeat(sizes)
    return Contests(np.concatenate(sides), by_side, edges_of(sizes[::2] + sizes[1::2]))


def solve_contests(
    sample: Sample, contests: Contests, batch: Sequence[Settings], watch: Watch
) -> Solution:
    """Train each contest's machine, under each of the settings."""

    def solve(group: Contests) -> Solution:
        x, y = sample.x.take(group.rows, axis=0), sample.y[group.rows]
        if batch[0].is_regression:
            return regress(x, y, group.edges, batch, watch)
        if not batch[0].has_classes:
            return enclose(x, group.edges, batch, watch)
        return separate(x, group.signs, sample.class_weights[y], group.edges, batch, watch)

    room = min(_GROUP_ROWS, _GROUP_CELLS // (sample.x.shape[1] + 6 * len(batch)))
    groups = contests.groups(0 if needs_single_runs(batch) else room)
    solutions = watch.each(solve, groups, sample.x, batch[0].kernel)
    if len(solutions) == 1:
        return solutions[0]
    *parts, converged = zip(*solutions, strict=True)
    coefficients, rho, iterations = (np.concatenate(part, axis=1) for part in parts)
    return Solution(coefficients, rho, iterations, all(converged))


def solve_folds(
    sample: Sample,
    contests: Contests,
    kept: Bools,
    settings: Settings,
    watch: Watch,
    *,
    positive_first: bool,
) -> Solution:
    """Train each contest once for each row of `kept`, which says which of its rows to use.

    The results have a row for each fold. The solver's path depends on which class comes first: the
    one of sign +1 if `positive_first`, and otherwise the one that is earlier in the sample.
    """
    shape = len(kept), len(contests.edges) - 1
    fold, entry = kept.nonzero()
    rows, job = contests.rows[entry], shape[1] * fold + contests.owners[entry]
    side = 2 * job + (contests.signs[entry] < 0)
    positives, negatives = np.bincount(side, minlength=2 * shape[0] * shape[1]).reshape(-1, 2).T
    # A fold that is left with one class needs no training: it gives that class's sign.
    is_trained = positives * negatives > 0 if settings.has_classes else positives > 0
    rho, coefficients = np.sign(negatives - positives, dtype=float), np.zeros(kept.shape)
    iterations, converged = np.zeros(len(rho), dtype=int), True
    if not positive_first:
        earliest = np.full(2 * len(rho), len(sample.x))
        np.minimum.at(earliest, side, rows)
        side ^= (earliest[1::2] < earliest[::2])[job]
    order = side.argsort(kind="stable")
    if len(order := order[is_trained[job]]):
        entry, edges = entry[order], edges_of((positives + negatives)[is_trained])
        jobs = Contests(rows[order], contests.signs[entry], edges)
        found = solve_contests(sample, jobs, [settings], watch)
        coefficients[fold[order], entry], rho[is_trained] = found.coefficients[0], found.rho[0]
        iterations[is_trained], converged = found.iterations[0], found.converged
    return Solution(coefficients, rho.reshape(shape), iterations.reshape(shape), converged)
