"""The dual problem of each type of machine (Chang and Lin 2011, section 2), and its solution.

Every function takes a batch of settings that differ only in kernel parameters, cost, nu and
epsilon, and gives a row of results for each, so that a tuning grid shares its kernel rows.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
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

MOST_ITERATIONS = 10_000_000
_LARGEST_SINGLE = float(np.finfo(np.float32).max)
_OVERFLOW = (
    "The kernel's values are too large to fit with. Scale the data, or lower `gamma` or `degree`."
)


class Solution(NamedTuple):
    """For each of the settings, the decision function Σ coefficient K(x, ·) − rho."""

    coefficients: Floats
    rho: Floats
    iterations: Ints
    converged: bool = True


def separate(
    x: Floats, signs: Floats, weights: Floats, batch: Sequence[Settings], watch: Watch
) -> Solution:
    """Tell the rows of sign +1 from those of −1. `weights` multiplies each row's cost."""
    cache = _cache(x, batch, watch)
    if batch[0].type == "C-classification":
        for settings in batch:
            if settings.cost == math.inf:
                _check_separable(cache, signs, settings, watch)
        costs = np.array([[settings.cost] for settings in batch]) * weights
        return _solve(cache, _problems(signs, costs, signs), batch, 1, watch)[0]
    totals = np.array([[settings.nu * len(x) / 2] for settings in batch])
    solution, margin = _nu_separate(cache, signs, totals, batch, watch)
    with np.errstate(all="ignore"):  # An infeasible nu leaves no margin, and rho is then NaN.
        coefficients, rho = solution.coefficients * (1 / margin[:, None]), solution.rho / margin
    return solution._replace(coefficients=np.nan_to_num(coefficients, posinf=0, neginf=0), rho=rho)


def enclose(x: Floats, batch: Sequence[Settings], watch: Watch) -> Solution:
    """Find the region that holds all but a share nu of the rows."""
    problems = _problems(np.ones(len(x)), np.ones((len(batch), 1)), 0.0)
    totals = np.array([[settings.nu * len(x)] for settings in batch])
    problems[:, BETA] = _spread(totals, 1.0, len(x))
    return _solve(_cache(x, batch, watch), problems, batch, 1, watch)[0]


def regress(x: Floats, y: Floats, batch: Sequence[Settings], watch: Watch) -> Solution:
    """Fit a tube. Each row has one variable for lying above it and one for lying below."""
    signs, twice = np.repeat([1.0, -1.0], len(x)), np.concatenate([y, y])
    costs, nus, epsilons = np.array([[[s.cost], [s.nu], [s.epsilon]] for s in batch]).swapaxes(0, 1)
    if batch[0].type == "eps-regression":
        problems, groups = _problems(signs, costs, twice - signs * epsilons), 1
    else:
        problems, groups = _problems(signs, costs, twice), 2
        problems[:, BETA] = signs * np.tile(_spread(costs * nus * len(x) / 2, costs, len(x)), 2)
    return _solve(_cache(x, batch, watch), problems, batch, groups, watch)[0]


def _cache(x: Floats, batch: Sequence[Settings], watch: Watch) -> RowCache:
    kernels = [settings.kernel for settings in batch]
    with np.errstate(over="ignore"):
        cache = make_cache(x, kernels, batch[0].cachesize * 2**20 / watch.workers, watch.check)
    if not np.isfinite(cache.squares).all():
        raise InputError(_OVERFLOW)
    return cache


def _problems(signs: Floats, costs: Floats, targets: Floats | float) -> Floats:
    """A problem for each row of `costs`, starting from β = 0."""
    problems = np.zeros((len(costs), DIAGONAL + 1, len(signs)))
    limits = signs * costs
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
    totals: Floats,
    batch: Sequence[Settings],
    watch: Watch,
    most_iterations: int | None = None,
) -> tuple[Solution, Floats]:
    """The nearest points of the classes' reduced hulls, and the margin between them."""
    problems = _problems(signs, np.ones((len(batch), 1)), 0.0)
    for sign in (1, -1):
        members = np.flatnonzero(signs == sign)
        problems[:, BETA, members] = sign * _spread(totals, 1.0, len(members))
    solution, levels = _solve(cache, problems, batch, 2, watch, most_iterations)
    with np.errstate(invalid="ignore"):
        return solution, (levels[:, 1] - levels[:, 0]) / 2


def _check_separable(cache: RowCache, signs: Floats, settings: Settings, watch: Watch) -> None:
    """Refuse a hard margin whose dual is unbounded, which the solver would climb for ever.

    Classes can be separated if their convex hulls are apart. That problem is bounded, and a margin
    above its tolerance proves them apart. Single precision cannot resolve a margin below the last.
    """
    kernel = settings.kernel
    with np.errstate(over="ignore", invalid="ignore"):
        size = np.abs(kernel_diagonals(np.array([kernel_numbers(kernel)]), cache.squares)).max()
    for tolerance in (1e-3, 1e-5, 1e-7):
        trial = replace(settings, tolerance=tolerance * (float(size) or 1.0))
        solution, margin = _nu_separate(cache, signs, np.ones((1, 1)), [trial], watch, 100_000)
        if not solution.converged:
            break
        if margin[0] > trial.tolerance:
            return
    raise InputError(
        f"`cost=inf` asks for a hard margin, but the {kernel.name} kernel cannot separate the "
        "classes, or only by a margin too thin to compute. Give a finite `cost`."
    )


def _solve(
    cache: RowCache,
    problems: Floats,
    batch: Sequence[Settings],
    groups: int,
    watch: Watch,
    most_iterations: int | None = None,
) -> tuple[Solution, Floats]:
    from .loops import solve

    count, rows, size = len(batch), len(cache.squares), problems.shape[2]
    kernels = np.array([kernel_numbers(settings.kernel) for settings in batch], dtype=float)
    with np.errstate(over="ignore", invalid="ignore"):
        diagonals = kernel_diagonals(kernels, cache.squares)
    if not np.abs(diagonals).max() < _LARGEST_SINGLE:
        raise InputError(_OVERFLOW)
    problems[:, DIAGONAL, :rows] = problems[:, DIAGONAL, size - rows :] = diagonals
    fresh = np.ones(count, dtype=bool)
    fresh[1:] = (kernels[1:] != kernels[:-1]).any(axis=1)
    coefficients, levels = np.zeros((count, rows)), np.empty((count, groups))
    iterations, limit = (
        np.empty(count, dtype=np.int64),
        max(most_iterations or MOST_ITERATIONS, 100 * size),
    )
    solve(
        problems,
        kernels,
        fresh,
        cache,
        make_variables(size, rows),
        groups,
        batch[0].tolerance,
        batch[0].shrinking,
        limit,
        watch.signals,
        coefficients,
        levels,
        iterations,
    )
    watch.check()
    if np.isnan(levels).any() or not np.isfinite(coefficients).all():
        raise InputError(_OVERFLOW)
    with np.errstate(invalid="ignore"):
        rho = -levels.sum(axis=1) / groups
    return Solution(coefficients, rho, iterations, bool(iterations.max() < limit)), levels
