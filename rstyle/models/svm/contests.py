"""Two-class problems on the rows of a sample, laid end to end and solved in groups."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Floats, Ints
from .dual import Solution, needs_single_runs, separate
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
    """Train each classifier. As in LIBSVM, the solver takes its first row's sign as positive."""
    flips = contests.signs[contests.edges[:-1]]
    row_flips = flips.repeat(contests.sizes)

    def solve(group: Contests) -> Solution:
        x, weights = sample.x[group.rows], sample.class_weights[sample.y[group.rows]]
        return separate(x, group.signs, weights, group.edges, batch, watch)

    room = min(_GROUP_ROWS, _GROUP_CELLS // (sample.x.shape[1] + 6 * len(batch)))
    flipped = Contests(contests.rows, row_flips * contests.signs, contests.edges)
    groups = flipped.groups(0 if needs_single_runs(batch) else room)
    *parts, converged = zip(*watch.each(solve, groups, sample.x, batch[0].kernel), strict=True)
    coefficients, rho, iterations = (np.concatenate(part, axis=1) for part in parts)
    # Adding 0.0 leaves no negative zero.
    return Solution(coefficients * row_flips + 0.0, rho * flips, iterations, all(converged))
