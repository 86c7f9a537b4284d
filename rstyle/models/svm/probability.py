"""Probabilities from decision values, as Chang and Lin (2011, section 8) describe.

Each classifier gets Platt's sigmoid, fitted to cross-validated decision values by the Newton method
of Lin, Lin and Weng (2007). Pairs are coupled by the second method of Wu, Lin and Weng (2004).
Both stop early, and so show their stopping rules in the printed digits; those are LIBSVM's.
"""

import math

import numpy as np
from scipy.special import expit

from ...core.arithmetic import Bools, Floats, Ints
from .fit import (
    Contest,
    Machine,
    Sample,
    class_rows,
    contest,
    is_worth_threads,
    opponents,
    solve_contest,
)
from .settings import Settings
from .validation import fold_edges, fold_of, held_out, shuffled
from .watch import Watch

_FOLDS = 5
_LEAST = 1e-7


def fit_sigmoids(sample: Sample, settings: Settings, watch: Watch) -> Floats:
    """Rows A and B of P(first class) = 1 / (1 + exp(A f + B)), with a column per classifier."""
    classes, members = class_rows(sample.y)
    contests = [contest(members, *sides) for sides in opponents(len(classes), settings)]
    orders = [shuffled(len(rows)) for rows, _ in contests]

    def decide(job: tuple[Contest, Ints, slice]) -> Floats:
        (rows, signs), (kept, held) = job[0], fold_of(*job[1:])
        if abs(signs[kept].sum()) == len(kept):
            return np.full(len(held), np.sign(signs[kept].sum()))
        kept = kept[np.argsort(-signs[kept], kind="stable")]
        solution = solve_contest(sample, Contest(rows[kept], signs[kept]), [settings], watch)
        support = np.flatnonzero(solution.coefficients[0])
        vectors, coefs = sample.x[rows[kept[support]]], solution.coefficients[0, support]
        return settings.kernel.times(sample.x[rows[held]], vectors, coefs) - solution.rho[0]

    jobs = [
        (sides, order, part)
        for sides, order in zip(contests, orders, strict=True)
        for part in fold_edges(len(order), _FOLDS)
    ]
    values = watch.map(decide, jobs, is_worth_threads(sample, settings))
    sigmoids = [
        _platt(np.concatenate(values[k * _FOLDS : (k + 1) * _FOLDS]), signs[order] > 0)
        for k, ((_, signs), order) in enumerate(zip(contests, orders, strict=True))
    ]
    return np.array(sigmoids).T


def _platt(values: Floats, is_first: Bools) -> tuple[float, float]:
    firsts, seconds = int(is_first.sum()), int((~is_first).sum())
    targets = np.where(is_first, (firsts + 1) / (firsts + 2), 1 / (seconds + 2))

    def loss(slope: float, shift: float) -> float:
        logits = slope * values + shift
        return float((targets * logits + np.logaddexp(0, -logits)).sum())

    slope, shift = 0.0, math.log((seconds + 1) / (firsts + 1))
    if not np.isfinite(values).all():  # A fold in which nu was infeasible.
        return slope, shift
    current = loss(slope, shift)
    for _ in range(100):
        chance = expit(-(slope * values + shift))
        by_slope, by_shift = (values * (targets - chance)).sum(), (targets - chance).sum()
        if max(abs(by_slope), abs(by_shift)) < 1e-5:
            break
        spread = chance * (1 - chance)
        upper, lower = (values**2 * spread).sum() + 1e-12, spread.sum() + 1e-12
        mixed = (values * spread).sum()
        determinant = upper * lower - mixed**2
        to_slope = (mixed * by_shift - lower * by_slope) / determinant
        to_shift = (mixed * by_slope - upper * by_shift) / determinant
        descent, length = by_slope * to_slope + by_shift * to_shift, 1.0
        while length >= 1e-10:
            trial = loss(slope + length * to_slope, shift + length * to_shift)
            if trial < current + 1e-4 * length * descent:
                break
            length /= 2
        else:
            break
        slope, shift, current = slope + length * to_slope, shift + length * to_shift, trial
    return slope, shift


def class_probabilities(machine: Machine, sigmoids: Floats, values: Floats) -> Floats:
    """For rows of decision values, the probability of each of ``machine.classes``."""
    wins = np.clip(expit(-(values * sigmoids[0] + sigmoids[1])), _LEAST, 1 - _LEAST)
    if not machine.is_pairwise:
        return wins / wins.sum(axis=1, keepdims=True)
    if len(machine.classes) == 2:
        return np.hstack([wins, 1 - wins])
    return np.vstack([_couple(wins[rows], machine) for rows in machine.blocks(len(wins))])


def _couple(wins: Floats, machine: Machine) -> Floats:
    """Minimise Σ (rⱼᵢ pᵢ − rᵢⱼ pⱼ)² over probabilities p, one class at a time, for all rows."""
    count, (first, second) = len(machine.classes), machine.pairs
    beats = np.zeros((count, count, len(wins)))
    beats[first, second], beats[second, first] = wins.T, 1 - wins.T
    form = -beats * beats.swapaxes(0, 1)
    form[range(count), range(count)] = (beats**2).sum(axis=0)
    result = np.full((count, len(wins)), 1 / count)
    pending, shares = np.arange(len(wins)), result.copy()
    for _ in range(max(100, count)):
        slopes = np.einsum("ijr,jr->ir", form, shares)
        value = (shares * slopes).sum(axis=0)
        unsettled = np.abs(slopes - value).max(axis=0) >= 0.005 / count
        if not unsettled.all():
            pending, form, value = pending[unsettled], form[..., unsettled], value[unsettled]
            shares, slopes = shares[:, unsettled], slopes[:, unsettled]
        if not len(pending):
            break
        for k in range(count):
            move = (value - slopes[k]) / form[k, k]
            value = (value + move * (move * form[k, k] + 2 * slopes[k])) / (1 + move) ** 2
            slopes = (slopes + move * form[k]) / (1 + move)
            shares[k] += move
            shares /= 1 + move
        result[:, pending] = shares
    return result.T


def laplace_scale(sample: Sample, settings: Settings, watch: Watch) -> float:
    """The mean size of cross-validated residuals, leaving out those past five deviations."""
    order, parts = shuffled(len(sample.x)), fold_edges(len(sample.x), _FOLDS)
    sizes = np.abs(sample.y[order] - held_out(sample, settings, order, parts, watch))
    return float(sizes[sizes <= 5 * math.sqrt(2) * sizes.mean()].mean())
