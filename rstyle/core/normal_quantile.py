"""The normal quantile function of Wichura (1988), Algorithm AS 241.

SciPy's ``ndtri`` is as accurate, but differs in the last bit. R's normal draws come from this
function, and a support vector regression on them shows that bit in its printed digits.
"""

import math
from typing import Any

import numpy as np
from scipy.special import xlogy

from .arithmetic import Floats

# Numerator and denominator of each range's rational function, highest power first.
_CENTRE = (
    (2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608),
    (5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
     5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0),
)  # fmt: skip
_TAIL = (
    (7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
     1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055,
     4.6303378461565452959, 1.42343711074968357734),
    (1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
     0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494,
     2.05319162663775882187, 1.0),
)  # fmt: skip
_FAR_TAIL = (
    (2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
     0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358,
     5.4637849111641143699, 6.6579046435011037772),
    (2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
     7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
     0.59983220655588793769, 1.0),
)  # fmt: skip


def _horner(coefficients: tuple[float, ...], x: Any) -> Any:
    total = coefficients[0] * x
    for coefficient in coefficients[1:-1]:
        total += coefficient
        total *= x
    return total + coefficients[-1]


def _centre(offset: Any) -> Any:
    square = 0.180625 - offset * offset
    return offset * _horner(_CENTRE[0], square) / _horner(_CENTRE[1], square)


def _tail(depth: Any) -> Any:
    near = _horner(_TAIL[0], depth - 1.6) / _horner(_TAIL[1], depth - 1.6)
    far = _horner(_FAR_TAIL[0], depth - 5) / _horner(_FAR_TAIL[1], depth - 5)
    return near * (depth <= 5) + far * (depth > 5)


def normal_quantile(p: float) -> float:
    """The standard normal quantile of one probability, for loops that Numba compiles."""
    if abs(p - 0.5) <= 0.425:
        return _centre(p - 0.5)
    return math.copysign(_tail(math.sqrt(-math.log(min(p, 1 - p)))), p - 0.5)


def normal_quantiles(p: Floats) -> Floats:
    """The standard normal quantiles of probabilities strictly between 0 and 1."""
    offset = p - 0.5
    result = _centre(offset)
    outer = np.flatnonzero(np.abs(offset) > 0.425)
    if len(outer):
        # xlogy takes the C library's logarithm, as R does; NumPy's own depends on the processor.
        depth = np.sqrt(xlogy(-1.0, np.minimum(p[outer], 1 - p[outer])))
        result[outer] = np.copysign(_tail(depth), offset[outer])
    return result
