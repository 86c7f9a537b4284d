"""Sums, means and rounding with R's last bit, which printed digits sometimes show."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)
_BLOCK = 1 << 14


def extended_sum(values: NDArray[np.floating]) -> Any:
    """The sum of a vector, or of each row, in order and in long double, as R accumulates it."""
    total = np.zeros(values.shape[:-1], np.longdouble)
    for start in range(0, values.shape[-1], _BLOCK):
        block = values[..., start : start + _BLOCK].astype(np.longdouble)
        if start:
            block[..., 0] += total
        total = np.add.accumulate(block, axis=-1, out=block)[..., -1]
    return total[()]


def r_mean(values: Floats) -> float:
    """R's ``mean``: a long double mean, refined by the mean of the deviations from it."""
    if not len(values):
        return math.nan
    with np.errstate(invalid="ignore"):
        mean = extended_sum(values) / len(values)
    if np.isfinite(mean):
        mean += extended_sum(values - mean) / len(values)
    return float(mean)


def r_variance(values: Floats) -> float:
    """R's ``var`` of one vector."""
    if len(values) < 2:
        return math.nan
    deviations = values - np.longdouble(r_mean(values))
    return float(extended_sum(deviations * deviations) / (len(values) - 1))


def scale_centre(values: Floats) -> Any:
    """The centre that R's ``scale`` takes for a vector, or for each row."""
    return (extended_sum(values) / values.shape[-1]).astype(float)


def scale_divisor(centred: Floats) -> Any:
    """What R's ``scale`` divides a centred vector, or each row, by."""
    return np.sqrt(extended_sum(np.square(centred)).astype(float) / max(1, centred.shape[-1] - 1))


def quantiles(values: Floats, probabilities: Sequence[float]) -> list[float]:
    """R's default (type 7) quantiles of a vector without NAs."""
    if not len(values):
        return [math.nan] * len(probabilities)
    ordered = np.sort(values)  # NumPy's vectorised sort beats its partition at several ranks.
    return [quantile_of(ordered.item, len(ordered), p) for p in probabilities]


def quantile_ranks(count: int, probability: float) -> tuple[int, int, float]:
    """The ranks, from 0, on each side of a quantile, and the upper one's share in it."""
    position = 1 + (count - 1) * probability
    return math.floor(position) - 1, math.ceil(position) - 1, position % 1


def quantile_of(ranked: Callable[[int], float], count: int, probability: float) -> float:
    """The quantile of `count` values, given the value at each of its `quantile_ranks`."""
    below, above, share = quantile_ranks(count, probability)
    low, high = ranked(below), ranked(above)
    return low if low == high else (1 - share) * low + share * high


def _power_of_ten(exponent: int) -> float:
    """Past 10²², which is exact, R's rounding shows the error of a product of squares."""
    if exponent <= 22:
        return 10.0**exponent
    result, square = 1.0, 10.0
    for bit in range(exponent.bit_length()):
        result *= square if exponent >> bit & 1 else 1.0
        square *= square
    return result


def r_round(values: ArrayLike, digits: int = 0) -> Any:
    """R's ``round``: the nearer of the two candidates as doubles, and the even one on a tie."""
    size, unit = np.abs(values), _power_of_ten(min(digits, 308))
    with np.errstate(all="ignore"):
        steps = np.floor(size * unit)
        down, up = steps / unit, np.ceil(size * unit) / unit
        below, above = size - down, up - size
        rounded = np.where((below < above) | ((below == above) & (steps % 2 == 0)), down, up)
    past_precision = (np.frexp(size)[1] - 0.5) * math.log10(2) + digits > 15
    return np.copysign(np.where(past_precision | (digits > 308), size, rounded), values)


def signif(value: float, digits: int) -> float:
    """R's ``signif``: round to significant digits."""
    if value == 0 or not math.isfinite(value) or digits > 22:
        return value
    places = max(digits, 1) - 1 - math.floor(math.log10(abs(value)))
    if abs(places) > 300:
        return float(f"{value:.{max(digits, 1) - 1}e}")
    unit = _power_of_ten(abs(places))
    return round(value * unit) / unit if places > 0 else round(value / unit) * unit


def zapsmall(values: Sequence[float], digits: int) -> list[float]:
    """R's ``zapsmall``: round so that values tiny beside the largest become 0."""
    largest = max((abs(value) for value in values if not math.isnan(value)), default=0.0)
    if largest == math.inf:
        digits = 0
    elif largest > 0:
        digits = math.floor(max(0, digits - math.log10(largest)) + 0.5)
    return r_round(values, digits).tolist()


def significant_digits(size: float, most: int) -> tuple[int, int]:
    """How many digits show a magnitude as well as the `most` would, and its power of ten."""
    mantissa, _, exponent = ("%.*e" % (most - 1, size)).partition("e")  # noqa: UP031  It is faster.
    power = int(exponent)
    if 13 <= most <= 15 and 23 <= abs(shift := most - 1 - power) <= 27:
        # Here R's count of digits shows the error of a power of ten that is held as a double.
        exact, scale = np.longdouble(size), float(10 ** abs(shift))
        whole = int(np.rint(exact * scale if shift > 0 else exact / scale))
        return len(str(whole).rstrip("0")), power
    return (len(mantissa.rstrip("0")) - 1 or 1) if size else 1, power
