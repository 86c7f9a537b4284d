"""e1071's scaling of the training rows, to the last bit, and its class weights."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Bools, Floats, Ints, scale_centre, scale_divisor
from ...core.checks import shown
from ...core.errors import InputError, suggestion
from ...core.records import record
from ...core.threads import spans
from .settings import ClassWeights

_BLOCK_CELLS = 1 << 14


@record
class Scaling:
    """What is taken from each column and from the response, and what they are then divided by."""

    scaled: Bools
    centres: Floats
    units: Floats
    y_centre: float = 0.0
    y_unit: float = 1.0

    def apply(self, x: Floats) -> Floats:
        """Scaled rows, as a new array."""
        moved = np.subtract(x, self.centres, order="C")
        return np.divide(moved, self.units, out=moved)

    def response(self, y: NDArray[Any]) -> NDArray[Any]:
        """The response as the solver takes it."""
        return (y - self.y_centre) / self.y_unit if y.dtype.kind == "f" else y

    def restored(self, predicted: NDArray[Any]) -> NDArray[Any]:
        """Predictions in the response's own units."""
        return predicted * self.y_unit + self.y_centre if predicted.dtype.kind == "f" else predicted


def learn_scaling(x: Floats, y: NDArray[Any], wanted: Bools) -> Scaling:
    """Standardise the `wanted` columns that vary and, if there are any, a numeric response."""
    scaled = wanted & (x != x[0]).any(axis=0)
    centres, units = np.zeros(len(scaled)), np.ones(len(scaled))
    (columns,) = scaled.nonzero()
    with np.errstate(over="ignore"):
        for part in spans(len(columns), max(1, _BLOCK_CELLS // len(x))):
            centres[columns[part]], units[columns[part]] = _moments(x.T[columns[part]])
        has_unit = y.dtype.kind == "f" and len(columns)
        centre, unit = map(float, _moments(y)) if has_unit else (0.0, 1.0)
    if not (all(0 < each < math.inf for each in units.tolist()) and math.isfinite(unit)):
        raise InputError("The data's values are too large or too small to scale. Rescale them.")
    return Scaling(scaled, centres, units, centre, unit or 1.0)


def _moments(values: Floats) -> tuple[Floats, Floats]:
    means = scale_centre(values)
    return means, scale_divisor(values - means[..., None])


def level_weights(y: Ints, levels: Sequence[str], weights: ClassWeights) -> Floats:
    """What each level's cost is multiplied by."""
    if not levels:
        return np.empty(0)
    if weights == "inverse":
        return 1 / np.maximum(np.bincount(y, minlength=len(levels)), 1)
    result = np.ones(len(levels))
    for level, weight in weights:
        if level not in levels:
            raise InputError(
                f"`class_weights` names {level!r}, but the response's levels are "
                f"{shown(list(levels))}.{suggestion(level, levels)}"
            )
        result[list(levels).index(level)] = weight
    return result
