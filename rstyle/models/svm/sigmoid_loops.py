"""Platt's sigmoid, by the Newton method of Lin, Lin and Weng (2007)."""

import math
from typing import Any

from ...core.compiling import compiled, inner


@inner
def _loss(values: Any, signs: Any, targets: Any, slope: float, shift: float) -> float:
    total = 0.0
    for k in range(len(values)):
        logit, target = slope * values[k] + shift, targets[0] if signs[k] > 0 else targets[1]
        total += (target - (logit < 0)) * logit + math.log1p(math.exp(-abs(logit)))
    return total


@compiled
def fit_sigmoid(values: Any, signs: Any) -> tuple[float, float]:
    """A and B of P(sign is +1) = 1 / (1 + exp(A value + B))."""
    firsts, finite = 0, True
    for k in range(len(values)):
        firsts += signs[k] > 0
        finite &= math.isfinite(values[k])
    seconds = len(values) - firsts
    targets = (firsts + 1) / (firsts + 2), 1 / (seconds + 2)
    slope, shift = 0.0, math.log((seconds + 1) / (firsts + 1))
    if not finite:  # A fold in which nu was infeasible.
        return slope, shift
    current = _loss(values, signs, targets, slope, shift)
    for _ in range(100):
        by_slope, by_shift, upper, lower, mixed = 0.0, 0.0, 1e-12, 1e-12, 0.0
        for k in range(len(values)):
            value, target = values[k], targets[0] if signs[k] > 0 else targets[1]
            chance = 1 / (1 + math.exp(slope * value + shift))
            by_slope, by_shift = by_slope + value * (target - chance), by_shift + (target - chance)
            spread = chance * (1 - chance)
            upper, lower = upper + value * value * spread, lower + spread
            mixed += value * spread
        if abs(by_slope) < 1e-5 and abs(by_shift) < 1e-5:
            break
        determinant = upper * lower - mixed * mixed
        to_slope = (mixed * by_shift - lower * by_slope) / determinant
        to_shift = (mixed * by_slope - upper * by_shift) / determinant
        descent, length = by_slope * to_slope + by_shift * to_shift, 1.0
        while length >= 1e-10:
            new_slope, new_shift = slope + length * to_slope, shift + length * to_shift
            trial = _loss(values, signs, targets, new_slope, new_shift)
            if trial < current + 1e-4 * length * descent:
                slope, shift, current = new_slope, new_shift, trial
                break
            length /= 2
        else:
            break
    return slope, shift
