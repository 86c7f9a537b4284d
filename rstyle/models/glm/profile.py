"""Confidence limits by profiling the likelihood (Venables and Ripley 2002, section 8.4).

A coefficient is held at a few values on each side of its estimate, and the others are fitted
again. The signed root of the rise in deviance is nearly linear in it, and so interpolates well.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import ndtri

from ...core.arithmetic import Floats
from ...core.errors import InputError
from ...core.threads import stop_if_abandoned
from ..lm.intervals import t_multiple
from .fit import Irls
from .profile_spline import crossings
from .selection_fits import each, refit, score, warn_of_fits, working_of

if TYPE_CHECKING:
    from .result import Glm

_STEPS_TO_LIMIT = 5  # If the deviance were quadratic.
_MOST_STEPS = 9


class Point(NamedTuple):
    """The fit with a coefficient held at a `value`, and the signed `root` of its test."""

    value: float
    root: float
    fit: Irls


def profile_limits(model: "Glm", chosen: Sequence[int], share: float, test: str) -> Floats:
    """The limits that leave `share` in each tail; NaN where the profile does not reach them."""
    limits = np.full((model.encoding.width, 2), np.nan)
    df = math.inf
    if model.family.estimates_dispersion:
        df = model.source.counts[0] - model.encoding.width
    if df <= 0 or not model.dispersion > 0:
        return limits[chosen]
    estimated = sorted(set(chosen).intersection(model.solution.kept.tolist()))
    walk = partial(_walk, model, model.standard_errors(), t_multiple(share / 4, df), test)
    sides = each(model.source, "Profiling", walk, [(j, s) for j in estimated for s in (-1, 1)])
    warn_of_fits(model, [point.fit for side in sides for point in side])
    for j, below, above in zip(estimated, sides[::2], sides[1::2], strict=True):
        points = [*below[::-1], Point(model.solution.coefficients[j], 0, model.fit.irls), *above]
        values, roots = np.array([point[:2] for point in points]).T
        limits[j] = crossings(values, roots, ndtri([share, 1 - share]))
    return limits[chosen]


def _walk(
    model: "Glm", errors: Floats, reach: float, test: str, way: tuple[int, int]
) -> list[Point]:
    """Step away from the estimate of one column, on one side, until the root passes `reach`."""
    column, sign = way
    source, kept, fit = model.source, model.solution.kept, model.fit.irls
    points = []
    for step in range(1, _MOST_STEPS + 1):
        stop_if_abandoned()
        distance = sign * step * (reach / _STEPS_TO_LIMIT) * errors[column]
        value = model.solution.coefficients[column] + distance
        fit = refit(model, source, kept, held={column: value}, start=fit.at.coefficients)
        if test == "Rao":
            rise = score(source, working_of(fit), None, centred=False) / model.dispersion
        else:
            rise = (fit.deviance - model.deviance) / model.dispersion
        if not rise > -1e-3:
            raise InputError(
                "profiling has found a better solution, so original fit had not converged: "
                f"see `{model.names()[column]}`."
            )
        points.append(Point(value, sign * math.sqrt(max(rise, 0)), fit))
        if abs(points[-1].root) >= reach:
            break
    return points
