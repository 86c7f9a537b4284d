"""The dual problem of each type of machine (Chang and Lin 2011, section 2), and its solution.

Every function takes a batch of settings that differ only in kernel parameters, cost, nu and
epsilon, and gives a row of results for each, so that a tuning grid shares its kernel rows.
Classifiers are often many and small, so their rows come end to end, in runs between `edges`, and
one call solves them all.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.errors import InputError
from .settings import Settings
from .watch import Watch
from .workspace import (
    BETA,
    DIAGONAL,
    HIGH,
    LOW,
    TARGET,
    RowCache,
    kernel_diagonals,
    kernel_numbers,
    make_cache,
    make_variables,
)
lazy from .loops import solve

MOST_ITERATIONS = 10_000_000
_BRIEF_TRY = 20_000.0  # Steps over all the rows. Shrinking makes room for more.
_LARGEST_SINGLE = float(np.finfo(np.float32).max)
_OVERFLOW = (
    "The kernel's values are too large to fit with. Scale the data, or lower `gamma` or `degree`."
)


class Solution(NamedTuple):
    """Decision functions Σ coefficient K(x, ·) − rho: a row per settings, and a rho per run."""

    coefficients: Floats
    rho: Floats
    iterations: Ints
    converged: bool = True


def needs_single_runs(batch: Sequence[Settings]) -> bool:
    """Whether the runs must be solved one at a time."""
    return batch[0].kernel.function is not None or any(s.cost == math.inf for s in batch)


def separate(
    x: Floats, signs: Floats, weights: Floats, edges: Ints, batch: Sequence[Settings], watch: Watch
) -> Solution:
    """Tell each run's rows of sign +1 from those of −1. `weights` multiplies each row's cost.

    As in LIBSVM, the solver takes the sign of a run's first row as positive.
    """
    flips = signs[edges[:-1]]
    row_flips, cache = flips.repeat(edges[1:] - edges[:-1]), _cache(x, edges, batch, watch)
    coefficients, rho, iterations, converged = _separate(
        cache, row_flips * signs, weights, edges, batch, watch
    )
    # Adding 0.0 leaves no negative zero.
    return Solution(coefficients * row_flips + 0.0, rho * flips, iterations, converged)


def _separate(
    cache: RowCache,
    signs: Floats,
    weights: Floats,
    edges: Ints,
    batch: Sequence[Settings],
    watch: Watch,
) -> Solution:
    if batch[0].type == "C-classification":
        costs = np.array([[settings.cost] for settings in batch]) * weights
        problems = _problems(signs[None], costs, signs)
        hard = [k for k, settings in enumerate(batch) if settings.cost == math.inf]
        brief = None
        # Where the margin is wide, a brief try ends sooner than the proof that it would. With an
        # indefinite kernel it could overflow.
        if hard and all(settings.kernel.is_definite for settings in batch):
            work = _BRIEF_TRY * len(signs)
            tried = _solve(cache, problems, edges, batch, 1, watch, most_work=work)[0]
            brief = tried if tried.converged else None
        for k in hard:
            total = np.abs(brief.coefficients[k]).sum() if brief else 0
            _check_separable(cache, signs, 2 / total if total else 0, batch[k], watch)
        return brief or _solve(cache, problems, edges, batch, 1, watch)[0]
    sizes = edges[1:] - edges[:-1]
    totals = np.array([[settings.nu] for settings in batch]) * sizes / 2
    solution, margin = _nu_separate(cache, signs, edges, totals, batch, watch)
    with np.errstate(all="ignore"):  # An infeasible nu leaves no margin, and rho is then NaN.
        coefficients = solution.coefficients * np.repeat(1 / margin, sizes, axis=1)
        rho = solution.rho / margin
    return solution._replace(coefficients=np.nan_to_num(coefficients, posinf=0, neginf=0), rho=rho)


def enclose(x: Floats, edges: Ints, batch: Sequence[Settings], watch: Watch) -> Solution:
    """Find the region that holds all but a share nu of each run's rows."""
    problems = _problems(np.ones((1, len(x))), np.ones((len(batch), 1)), 0.0)
    nus = np.array([[settings.nu] for settings in batch])
    for start, stop in pairwise(edges.tolist()):
        problems[:, BETA, 0, start:stop] = _spread(nus * (stop - start), 1.0, stop - start)
    return _solve(_cache(x, edges, batch, watch), problems, edges, batch, 1, watch)[0]


def regress(x: Floats, y: Floats, edges: Ints, batch: Sequence[Settings], watch: Watch) -> Solution:
    """Fit a tube to each run. A row has one variable for lying above it and one for lying below."""
    signs = np.array([[1.0], [-1.0]]).repeat(len(x), axis=1)
    costs, nus, epsilons = np.array([[[s.cost], [s.nu], [s.epsilon]] for s in batch]).swapaxes(0, 1)
    if batch[0].type == "eps-regression":
        problems, groups = _problems(signs, costs, y - signs * epsilons[:, None]), 1
    else:
        problems, groups = _problems(signs, costs, y), 2
        for start, stop in pairwise(edges.tolist()):
            shares = _spread(costs * nus * (stop - start) / 2, costs, stop - start)
            problems[:, BETA, :, start:stop] = signs[:, :1] * shares[:, None]
    return _solve(_cache(x, edges, batch, watch), problems, edges, batch, groups, watch)[0]


def _cache(x: Floats, edges: Ints, batch: Sequence[Settings], watch: Watch) -> RowCache:
    longest = max(stop - start for start, stop in pairwise(edges.tolist()))
    kernels, room = [s.kernel for s in batch], batch[0].cachesize * 2**20 / watch.workers
    cache = make_cache(x, longest, kernels, room, watch.check)
    if not np.isfinite(cache.squares).all():
        raise InputError(_OVERFLOW)
    return cache


def _problems(signs: Floats, costs: Floats, targets: Floats | float) -> Floats:
    """A problem for each row of `costs`, from β = 0. `signs` has a column per row of the data."""
    problems = np.zeros((len(costs), DIAGONAL + 1, *signs.shape))
    limits = signs * costs[:, None]
    np.minimum(limits, 0, out=problems[:, LOW])
    np.maximum(limits, 0, out=problems[:, HIGH])
    problems[:, TARGET] = targets
    return problems


def _spread(totals: Floats, cost: Floats | float, count: int) -> Floats:
    """Hand each total out to `count` variables in turn, at most `cost` to one."""
    steps = np.empty((len(totals), count))
    steps[:, :1], steps[:, 1:] = totals, cost
    return np.clip(np.subtract.accumulate(steps, axis=1), 0, cost)


def _nu_separate(
    cache: RowCache,
    signs: Floats,
    edges: Ints,
    totals: Floats,
    batch: Sequence[Settings],
    watch: Watch,
    most_iterations: int | None = None,
) -> tuple[Solution, Floats]:
    """The nearest points of the classes' reduced hulls, and the margin between them."""
    problems = _problems(signs[None], np.ones((len(batch), 1)), 0.0)
    for run, (start, stop) in enumerate(pairwise(edges)):
        for sign in (1, -1):
            members = start + np.flatnonzero(signs[start:stop] == sign)
            problems[:, BETA, 0, members] = sign * _spread(totals[:, run, None], 1.0, len(members))
    solution, levels = _solve(cache, problems, edges, batch, 2, watch, most_iterations)
    with np.errstate(invalid="ignore"):
        return solution, (levels[..., 1] - levels[..., 0]) / 2


def _check_separable(
    cache: RowCache, signs: Floats, known: float, settings: Settings, watch: Watch
) -> None:
    """Refuse a hard margin whose dual is unbounded, which the solver would climb for ever.

    Classes can be separated if their convex hulls are apart. That problem is bounded, and a margin
    above its tolerance proves them apart. Single precision cannot resolve a margin below the last.
    `known` is the margin as far as it is known already.
    """
    kernel = settings.kernel
    with np.errstate(over="ignore", invalid="ignore"):
        size = np.abs(kernel_diagonals(np.array([kernel_numbers(kernel)]), cache.squares)).max()
    size, limit = float(size) or 1.0, max(100_000, 100 * len(signs))
    if known > 1e-7 * size:
        return
    for tolerance in (1e-3, 1e-5, 1e-7):
        trial = replace(settings, tolerance=tolerance * size)
        solution, margin = _nu_separate(
            cache, signs, np.array([0, len(signs)]), np.ones((1, 1)), [trial], watch, limit
        )
        if not solution.converged:
            break
        if margin.item() > trial.tolerance:
            return
    raise InputError(
        f"`cost=inf` asks for a hard margin, but the {kernel.name} kernel cannot separate the "
        "classes, or only by a margin too thin to compute. Give a finite `cost`."
    )


def _solve(
    cache: RowCache,
    problems: Floats,
    edges: Ints,
    batch: Sequence[Settings],
    groups: int,
    watch: Watch,
    most_iterations: int | None = None,
    most_work: float = math.inf,
) -> tuple[Solution, Floats]:
    count, longest, sides = len(batch), len(cache.slot_of), problems.shape[2]
    numbers = [kernel_numbers(settings.kernel) for settings in batch]
    kernels = np.array(numbers, dtype=float)
    with np.errstate(over="ignore", invalid="ignore"):
        diagonals = kernel_diagonals(kernels, cache.squares)
    if not np.abs(diagonals).max() < _LARGEST_SINGLE:
        raise InputError(_OVERFLOW)
    problems[:, DIAGONAL] = diagonals[:, None]
    fresh = np.array([last != this for last, this in pairwise([None, *numbers])])
    coefficients = np.zeros((count, len(cache.squares)))
    levels = np.empty((count, len(edges) - 1, groups))
    iterations = np.empty(levels.shape[:2], dtype=np.int64)
    limit = most_iterations or max(MOST_ITERATIONS, 100 * sides * longest)
    solve(
        problems,
        edges,
        kernels,
        fresh,
        cache,
        make_variables(sides * longest, longest),
        groups,
        batch[0].tolerance,
        batch[0].shrinking,
        limit,
        most_work,
        watch.signals,
        coefficients,
        levels,
        iterations,
    )
    watch.check()
    if np.isnan(levels).any() or not np.isfinite(coefficients).all():
        raise InputError(_OVERFLOW)
    with np.errstate(invalid="ignore"):
        rho = -levels.sum(axis=2) / groups
    return Solution(coefficients, rho, iterations, bool(iterations.max() < limit)), levels
