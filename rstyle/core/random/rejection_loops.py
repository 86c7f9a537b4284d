"""The exponential, binomial and Poisson methods that R's help pages name.

- Exponential: Ahrens and Dieter (1972), algorithm SA.
- Binomial: Kachitvichyanukul and Schmeiser (1988), inversion and BTPE.
- Poisson: Ahrens and Dieter (1982), inversion and algorithm PD.

A single draw takes the uniforms and the number already used, and returns its value and the new
number. Its value is -1 if the uniforms may run out. `driver.fill` describes the loops.
"""

import math
from itertools import accumulate
from typing import Any

from ..normal_quantile import normal_quantile

FINE_GRID = 2.0**27  # A normal draw refines one uniform with a second, on this grid.
POISSON_TABLE = 36  # Inversion starts again past this many counts.
_LONGEST_TRY = 24
_LOG_2 = math.log(2)
_TRUNCATED_POISSON = (*accumulate(_LOG_2**k / math.factorial(k) for k in range(1, 16)), 1.0)
_LOG_SERIES = (0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5)
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


def _exponential(uniforms: Any, used: int) -> tuple[float, int]:
    if used + _LONGEST_TRY > len(uniforms):
        return -1.0, used
    whole, u = 0.0, 2 * uniforms[used]
    while u <= 1:  # Each leading zero bit adds log 2.
        whole += _LOG_2
        u += u
    u -= 1
    if u <= _LOG_2:
        return whole + u, used + 1
    smallest, extra = uniforms[used + 1], 0
    while u > _TRUNCATED_POISSON[extra]:
        extra += 1
        smallest = min(smallest, uniforms[used + 1 + extra])
    return whole + smallest * _LOG_2, used + 2 + extra


def exponentials(uniforms: Any, out: Any, start: int) -> tuple[int, int]:
    """Standard exponential draws."""
    used = 0
    for i in range(start, len(out)):
        value, after = _exponential(uniforms, used)
        if value < 0:
            return i, used
        out[i], used = value, after
    return len(out), used


def _binomial_by_inversion(
    uniforms: Any, used: int, size: int, p: float, at_zero: float
) -> tuple[int, int]:
    odds = p / (1 - p)
    while used < len(uniforms):
        u, mass = uniforms[used], at_zero
        used += 1
        for count in range(112):
            if u < mass:
                return count, used
            u -= mass
            mass *= odds * (size + 1) / (count + 1) - odds
    return -1, used


def _stirling_error(x: float) -> float:
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320


def _is_under_binomial(height: float, count: int, mode: int, size: int, p: float) -> bool:
    """Whether `height` is below the mass at `count`, as a share of the mass at the mode."""
    q = 1 - p
    variance, distance = size * p * q, abs(count - mode)
    if distance <= 20 or distance >= variance / 2 - 1:
        ratio = 1.0
        for i in range(min(count, mode) + 1, max(count, mode) + 1):
            step = p / q * (size + 1) / i - p / q
            ratio = ratio * step if count > mode else ratio / step
        return height <= ratio
    margin = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    normal, level = -(distance**2) / (2 * variance), math.log(height)
    if abs(level - normal) > margin:
        return level < normal
    at_count, at_mode = count + 1.0, mode + 1.0
    past_count, past_mode = size - count + 1.0, size - mode + 1.0
    return level <= (
        (mode + 0.5) * math.log(at_mode / at_count)
        + (size - mode + 0.5) * math.log(past_mode / past_count)
        + (count - mode) * math.log(past_count * p / (at_count * q))
        + _stirling_error(at_mode)
        + _stirling_error(past_mode)
        + _stirling_error(at_count)
        + _stirling_error(past_count)
    )


def _binomial_hat(size: int, p: float) -> tuple[float, ...]:
    """The measures of a triangle, two parallelograms and two exponential tails."""
    peak = size * p + p
    mode = int(peak)
    middle = mode + 0.5
    triangle = int(2.195 * math.sqrt(size * p * (1 - p)) - 4.6 * (1 - p)) + 0.5
    left, right = middle - triangle, middle + triangle
    rise = 0.134 + 20.5 / (15.3 + mode)
    slope = (peak - left) / (peak - left * p)
    left_rate = slope * (1 + 0.5 * slope)
    slope = (right - peak) / (right * (1 - p))
    right_rate = slope * (1 + 0.5 * slope)
    body = triangle * (1 + rise + rise)
    with_left = body + rise / left_rate
    area = with_left + rise / right_rate
    return middle, triangle, rise, left_rate, right_rate, body, with_left, area


def _binomial_by_rejection(
    uniforms: Any, used: int, size: int, p: float, hat: tuple[float, ...]
) -> tuple[int, int]:
    middle, triangle, rise, left_rate, right_rate, body, with_left, area = hat
    mode, left, right = int(middle), middle - triangle, middle + triangle
    while used + 2 <= len(uniforms):
        u, v = uniforms[used] * area, uniforms[used + 1]
        used += 2
        if u <= triangle:
            return int(middle - triangle * v + u), used
        if u <= body:
            x = left + (u - triangle) / rise
            count, height = int(x), v * rise + 1 - abs(middle - x) / triangle
        elif u <= with_left:
            count, height = int(left + math.log(v) / left_rate), v * (u - body) * left_rate
        else:
            count, height = int(right - math.log(v) / right_rate), v * (u - with_left) * right_rate
        if (
            0 < height <= 1
            and 0 <= count <= size
            and _is_under_binomial(height, count, mode, size, p)
        ):
            return count, used
    return -1, used


def binomials(uniforms: Any, out: Any, start: int, sizes: Any, chances: Any) -> tuple[int, int]:
    """Binomial draws. Each parameter has one value, or one per draw."""
    used, at_zero = 0, 1.0
    hat: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for i in range(start, len(out)):
        size, chance = int(sizes[min(i, len(sizes) - 1)]), float(chances[min(i, len(chances) - 1)])
        rarer = min(chance, 1 - chance)
        is_new = i == start or len(sizes) > 1 or len(chances) > 1
        if size * rarer == 0:
            count, after = 0, used
        elif size * rarer < 30:
            at_zero = (1 - rarer) ** size if is_new else at_zero
            count, after = _binomial_by_inversion(uniforms, used, size, rarer, at_zero)
        else:
            hat = _binomial_hat(size, rarer) if is_new else hat
            count, after = _binomial_by_rejection(uniforms, used, size, rarer, hat)
        if count < 0:
            return i, used
        out[i], used = size - count if chance > 0.5 else count, after
    return len(out), used


def _poisson_by_inversion(
    uniforms: Any, used: int, mean: float, totals: Any, known: int, mass: float
) -> tuple[int, int, int, float]:
    """Also returns how many cumulative `totals` are now `known`, and the last one's own `mass`."""
    while used < len(uniforms):
        u, count = uniforms[used], 0
        used += 1
        while u > totals[known - 1] and known < len(totals):
            mass *= mean / known
            totals[known] = totals[known - 1] + mass
            known += 1
        for k in range(known):  # Counting them all is quicker than a mispredicted stop.
            count += u > totals[k]
        if count < known:
            return count, used, known, mass
    return -1, used, known, mass


def _poisson_masses(count: int, mean: float) -> tuple[float, float]:
    """The Poisson mass at `count`, and that of the corrected discrete normal."""
    gap = mean - count
    if count < 10:
        poisson = math.exp(-mean) * mean**count / math.gamma(count + 1)
    else:
        stirling, share = 1 / (12 * count), gap / count
        exponent = count * math.log(1 + share) - gap
        if abs(share) <= 0.25:
            series = 0.0
            for coefficient in _LOG_SERIES:
                series = series * share + coefficient
            exponent = count * share * share * series
        poisson = (
            math.exp(exponent - stirling + 4.8 * stirling**3) / _ROOT_TWO_PI / math.sqrt(count)
        )
    first = 1 / (24 * mean)
    second = 0.3 * first * first
    third = first * second / 7
    square = (0.5 - gap) ** 2 / mean
    hermite = (
        (third * square + second - 15 * third) * square + first - 6 * second + 45 * third
    ) * square
    correction = hermite + 1 - first + 3 * second - 15 * third
    return poisson, math.exp(-0.5 * square) * correction / _ROOT_TWO_PI / math.sqrt(mean)


def _poisson_by_rejection(uniforms: Any, used: int, mean: float) -> tuple[int, int]:
    """A rounded normal draw, mended where it is too likely by draws from a Laplace hat."""
    if used + 3 > len(uniforms):
        return -1, used
    spread = math.sqrt(mean)
    fine = (int(FINE_GRID * uniforms[used]) + uniforms[used + 1]) / FINE_GRID
    normal = mean + spread * normal_quantile(fine)
    used += 2
    if normal >= 0:
        count = int(normal)
        if count >= int(mean - 1.1484):
            return count, used
        u = uniforms[used]
        used += 1
        if 6 * mean * mean * u >= (mean - count) ** 3:
            return count, used
        poisson, rounded = _poisson_masses(count, mean)
        if rounded * (1 - u) <= poisson:
            return count, used
    while True:
        distance, used = _exponential(uniforms, used)
        if distance < 0:
            return -1, used
        u = 2 * uniforms[used] - 1
        used += 1
        laplace = 1.8 + math.copysign(distance, u)
        if laplace > -0.6744:
            count = int(mean + spread * laplace)
            poisson, rounded = _poisson_masses(count, mean)
            if 0.1069 / mean * abs(u) <= (poisson - rounded) * math.exp(distance):
                return count, used


def poissons(uniforms: Any, out: Any, start: int, means: Any, totals: Any) -> tuple[int, int]:
    """Poisson draws. `means` has one value, or one per draw; `totals` is room for a table."""
    used, mean, known, mass = 0, 0.0, 1, 1.0
    for i in range(start, len(out)):
        if i == start or len(means) > 1:
            mean = float(means[min(i, len(means) - 1)])
            totals[0] = mass = math.exp(-mean)
            known = 1
        if mean == 0:
            count, after = 0, used
        elif mean < 10:
            count, after, known, mass = _poisson_by_inversion(
                uniforms, used, mean, totals, known, mass
            )
        else:
            count, after = _poisson_by_rejection(uniforms, used, mean)
        if count < 0:
            return i, used
        out[i], used = count, after
    return len(out), used
