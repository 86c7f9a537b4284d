"""Confidence limits by profiling the likelihood (Venables and Ripley 2002, section 8.4).

A coefficient is held at a few values on each side of its estimate, and the others are fitted
again. The signed root of the rise in deviance is nearly linear in it, and so interpolates well.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from ...core.arithmetic import Floats
from ...core.errors import InputError
from ...output.progress import Progress
from ..lm.intervals import t_multiple
from .profile_spline import crossings
from .selection_batch import Submodel
from .selection_fits import score, submodels, working_of
lazy from .result import Glm

_STEPS_TO_REACH = 5  # If the deviance were quadratic.
_MOST_STEPS = 9


def profile_limits(model: Glm, chosen: Sequence[int], share: float, test: str) -> Floats:
    """The limits that leave `share` in each tail; NaN where the profile does not reach them."""
    limits = np.full((model.encoding.width, 2), np.nan)
    df = math.inf
    if model.family.estimates_dispersion:
        df = model.source.counts[0] - model.encoding.width
    if df > 0 and model.dispersion > 0:
        estimated = sorted(set(chosen).intersection(model.solution.kept.tolist()))
        for j, points in _profiles(model, estimated, t_multiple(share / 4, df), test).items():
            values, roots = np.array(sorted(points)).T
            limits[j] = crossings(values, roots, ndtri([share, 1 - share]))
    return limits[chosen]


def _profiles(
    model: Glm, columns: Sequence[int], reach: float, test: str
) -> dict[int, list[tuple[float, float]]]:
    """Values of each coefficient with their signed roots, out to `reach` on both sides."""
    estimates, kept = model.solution.known, model.solution.kept.tolist()
    strides = model.standard_errors() * (reach / _STEPS_TO_REACH)
    points = {j: [(estimates[j], 0.0)] for j in columns}
    # The coefficients at which each walk, away from an estimate on one side, has arrived.
    walks: dict[tuple[int, int], Any] = {(j, sign): estimates for j in columns for sign in (-1, 1)}
    source = model.source.for_many_passes()
    with Progress("Profiling") as progress:
        for step in range(1, _MOST_STEPS + 1):
            if not walks:
                break
            held = np.zeros((len(walks), len(estimates)))
            for row, (j, sign) in zip(held, walks, strict=True):
                row[j] = estimates[j] + sign * step * strides[j]
            others = [[i for i in kept if i != j] for j, _ in walks]
            fits = submodels(model, source, others, held, np.array(list(walks.values())))
            for (j, sign), row, fit in zip(list(walks), held, fits, strict=True):
                root = _root(model, fit, test, j)
                points[j].append((row[j], sign * root))
                walks[j, sign] = fit.at.coefficients
                if root >= reach:
                    del walks[j, sign]
            progress.advance()
    return points


def _root(model: Glm, fit: Submodel, test: str, column: int) -> float:
    if test == "Rao":
        rise = score(model.source, working_of(fit), None, centred=False) / model.dispersion
    else:
        rise = (fit.deviance - model.deviance) / model.dispersion
    if not rise > -1e-3:
        raise InputError(
            "profiling has found a better solution, so original fit had not converged: "
            f"see `{model.names()[column]}`."
        )
    return math.sqrt(max(rise, 0))
