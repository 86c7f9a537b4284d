"""Probabilities from decision values, as Chang and Lin (2011, section 8) describe.

Each classifier gets Platt's sigmoid, fitted to cross-validated decision values by the Newton method
of Lin, Lin and Weng (2007). Pairs are coupled by the second method of Wu, Lin and Weng (2004).
Both stop early, and so show their stopping rules in the printed digits; those are LIBSVM's.
"""

import math

import numpy as np
from scipy.special import expit

from ...core.arithmetic import Floats
from .contests import Contests, Sample, class_rows, make_contests, solve_folds
from .fit import Machine
from .settings import Settings
from .validation import fold_at, held_out, shuffled
from .watch import Watch
lazy from .sigmoid_loops import fit_sigmoid

_FOLDS = 5
_ROWS_AT_ONCE = 1 << 16
_ROWS_IN_MATRIX = 200
_LEAST = 1e-7


def fit_sigmoids(sample: Sample, settings: Settings, watch: Watch) -> Floats:
    """Rows A and B of P(first class) = 1 / (1 + exp(A f + B)), with a column per classifier."""
    rows, signs, edges = make_contests(class_rows(sample.y)[1], settings.multiclass)
    order = shuffled(edges)
    sigmoids = []
    for group in Contests(rows[order], signs[order], edges).groups(_ROWS_AT_ONCE):
        values = _held_out_values(sample, group, settings, watch)
        runs = map(slice, group.edges, group.edges[1:], strict=False)
        sigmoids += [fit_sigmoid(values[run], group.signs[run]) for run in runs]
    return np.array(sigmoids).T


def _held_out_values(
    sample: Sample, contests: Contests, settings: Settings, watch: Watch
) -> Floats:
    """Each shuffled row's decision value from the fold of its contest that leaves it out."""
    owner, places = contests.owners, np.arange(len(contests.rows))
    held_in = fold_at(places - contests.edges[owner], contests.sizes[owner], _FOLDS)
    kept = held_in != np.arange(_FOLDS)[:, None]
    solution = solve_folds(sample, contests, kept, settings, watch, positive_first=True)
    values, start = -solution.rho[held_in, owner], 0
    # Small contests share one matrix of the kernel. The user's own is too slow for the spare cells.
    for group in contests.groups(0 if settings.kernel.function else _ROWS_IN_MATRIX):
        run = slice(start, start := start + len(group.rows))
        x, own = sample.x.take(group.rows, axis=0), owner[run] - owner[run.start]
        coefs = solution.coefficients[:, run].T
        (support,) = coefs.any(axis=1).nonzero()
        weights = np.zeros((len(support), own[-1] + 1, _FOLDS))
        weights[places[: len(support)], own[support]] = coefs[support]
        sums = settings.kernel.times(x, x[support], weights.reshape(-1, weights.shape[1] * _FOLDS))
        values[run] += sums[places[: len(x)], _FOLDS * own + held_in[run]]
    return values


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
    sample = sample.take(shuffled([0, len(sample.x)]))
    held_in = fold_at(np.arange(len(sample.x)), len(sample.x), _FOLDS)
    sizes = np.abs(sample.y - held_out(sample, settings, held_in, watch))
    return float(sizes[sizes <= 5 * math.sqrt(2) * sizes.mean()].mean())
