"""The solver's kernel rows, and the bounded cache that holds them.

A row is rounded to single precision, as LIBSVM's are. Products are summed feature by feature and
never fused, so that they round as LIBSVM's do, and equal rows are at a distance of exactly zero.
The loops run along the rows of the data, which lets the compiler vectorise them.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from ...core.compiling import INNER, compiled, inner
from .workspace import HAND, INVERSE_MULTIQUADRIC, POLYNOMIAL, RADIAL, SIGMOID, TICKS, RowCache

_BAND = 64
_ROUNDER = 1.5 * 2.0**52  # Adding it leaves the nearest integer in a double's low bits.
_LOG2_E = 1 / math.log(2)
_LN2_HIGH = 0.6931471803691238  # Its last 21 bits are zero, so its multiples are exact.
_LN2_LOW = 1.9082149292705877e-10
_TAYLOR = tuple((1 / math.factorial(k + 1), 1 / math.factorial(k)) for k in range(12, 0, -2))


@njit(fastmath={"contract"}, **INNER)
def _exp_parts(x: float) -> tuple[float, float]:
    """(2ᵏ, q) with exp(x) = 2ᵏ (1 + q) to the last bit or so. Unlike libm's, this vectorises."""
    x = -700.0 if x < -700.0 else 700.0 if x > 700.0 else x
    shifted = x * _LOG2_E + _ROUNDER
    halvings = shifted - _ROUNDER
    rest = x - halvings * _LN2_HIGH - halvings * _LN2_LOW
    # Taylor's series, its odd and even powers apart so that the two sums overlap in time.
    square, odd, even = rest * rest, 0.0, 0.0
    for for_odd, for_even in _TAYLOR:
        odd, even = odd * square + for_odd, even * square + for_even
    bits = (np.float64(shifted).view(np.int64) + 1023) << 52
    return np.int64(bits).view(np.float64), rest + square * (even + rest * odd)


@inner
def _add_products(
    features: Any, first: int, stop: int, start: int, row: int, nonzero: Any, products: Any
) -> None:
    """Add these features' terms to a row's products with its run, four at a time, but for zeros."""
    used = 0
    for j in range(first, stop):
        nonzero[used] = j
        used += features[j, start + row] != 0
    for j in range(used, used + 3):
        nonzero[j] = len(features) - 1
    for j in range(0, used, 4):
        a, b = features[nonzero[j]][start:], features[nonzero[j + 1]][start:]
        c, d = features[nonzero[j + 2]][start:], features[nonzero[j + 3]][start:]
        own_a, own_b, own_c, own_d = a[row], b[row], c[row], d[row]
        for k in range(len(products)):
            products[k] = products[k] + own_a * a[k] + own_b * b[k] + own_c * c[k] + own_d * d[k]


@compiled
def fill_products(features: Any, first: int, stop: int, nonzero: Any, products: Any) -> None:
    """Fill in these rows' products with the rows up to them, and the mirror image.

    The rows take a band of features in turn, while it is in the processor's cache.
    """
    for row in range(first, stop):
        for k in range(row + 1):
            products[row, k] = 0.0
    for band in range(0, len(features), _BAND):
        end = min(band + _BAND, len(features))
        for row in range(first, stop):
            _add_products(features, band, end, np.int64(0), row, nonzero, products[row, : row + 1])
    for k in range(stop):
        for row in range(max(first, k), stop):
            products[k, row] = products[row, k]


@inner
def cached_row(cache: RowCache, kernel: Any, row: int) -> int:
    """The slot of `cache.rows` that holds K(row, ·), which is computed if it is not there."""
    last_use, slots = cache.last_use, len(cache.rows)
    cache.clock[TICKS] += 1
    slot, now = cache.slot_of[row], cache.clock[TICKS]
    if slot >= 0:
        last_use[slot] = now
        return slot

    # Go round the slots, sparing the half that was used last. The solver still reads some of them.
    slot = cache.clock[HAND]
    while now - last_use[slot] <= slots // 2:
        slot = slot + 1 if slot + 1 < slots else 0
    cache.clock[HAND] = slot + 1 if slot + 1 < slots else 0
    if cache.row_in[slot] >= 0:
        cache.slot_of[cache.row_in[slot]] = -1
    cache.row_in[slot], cache.slot_of[row], last_use[slot] = row, slot, now

    # With one line of `products` it is scratch space; with one for each row, they are kept.
    start, stop = cache.run[0], cache.run[1]
    squares, out, count = cache.squares[start:stop], cache.rows[slot], stop - start
    kept = len(cache.products) > 1
    products = cache.products[row if kept else 0]
    if not cache.has_products[row]:
        cache.has_products[row] = kept
        for k in range(count):
            products[k] = 0.0
        features = cache.features
        _add_products(
            features, np.int64(0), len(features), start, row, cache.nonzero, products[:count]
        )

    kind, gamma, coef0, power, own = kernel[0], kernel[1], kernel[2], kernel[3], squares[row]
    if kind == RADIAL:
        for k in range(count):
            scale, excess = _exp_parts(-gamma * (own + squares[k] - 2.0 * products[k]))
            out[k] = scale + scale * excess
    elif kind == SIGMOID:
        for k in range(count):
            scale, excess = _exp_parts(2.0 * (gamma * products[k] + coef0))
            less_one = scale * excess + (scale - 1.0)
            out[k] = less_one / (less_one + 2.0)
    elif kind == POLYNOMIAL:
        for k in range(count):
            square, result, bits = gamma * products[k] + coef0, 1.0, np.int64(power)
            while bits:
                if bits & 1:
                    result *= square
                square *= square
                bits >>= 1
            out[k] = result
    elif kind == INVERSE_MULTIQUADRIC:
        for k in range(count):
            out[k] = (coef0 + gamma * abs(own + squares[k] - 2.0 * products[k])) ** -power
    else:
        for k in range(count):
            out[k] = products[k]
    return slot
