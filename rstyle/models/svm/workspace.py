"""The arrays that the compiled solver works in. It allocates nothing itself."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Bools, Floats, Ints
from ...core.kernels import Kernel
from ...core.memory import check_memory
from ...core.threads import parallel_map, spans
lazy from .kernel_loops import fill_products

PLAIN, POLYNOMIAL, SIGMOID, RADIAL, INVERSE_MULTIQUADRIC = range(5)
_CODES = {
    "polynomial": POLYNOMIAL,
    "sigmoid": SIGMOID,
    "radial": RADIAL,
    "inverse_multiquadric": INVERSE_MULTIQUADRIC,
}
# What is known of each variable of the dual. A problem gives all but the score.
BETA, LOW, HIGH, TARGET, DIAGONAL, SCORE = range(6)
HAND, TICKS = range(2)
SHARED_WIDTH = 16  # With fewer features, computing a product is quicker than fetching it.
_WIDE, _ROWS_TOGETHER = 200, 64
_PACKED_ENTRIES = 1 << 20


class RowCache(NamedTuple):
    """Kernel rows within one run of the data's rows, with what they are computed from."""

    features: Floats  # The data transposed, and a last line of zeros.
    squares: Floats  # Each row's product with itself.
    run: Ints  # Where the run starts and stops.
    nonzero: Ints
    products: Floats
    has_products: Bools
    rows: NDArray[np.float32]
    slot_of: Ints
    row_in: Ints
    last_use: Ints
    clock: Ints  # The next slot to try, and the number of look-ups so far.


class Variables(NamedTuple):
    """The dual's variables, the active ones first."""

    table: Floats
    source: NDArray[np.uint32]  # The row of the data. In regression each has two variables.
    moves: NDArray[np.uint8]  # Whether the variable can rise or fall, as bits.
    at_bound: Floats  # For each row of the data, Σ β K over the variables that are at ±cost.
    gains: Floats
    packed: NDArray[np.float32]  # Kernel rows cut down to the active variables, in their order.
    packed_at: Ints


def kernel_numbers(kernel: Kernel) -> tuple[float, float, float, float]:
    """A kernel's code, gamma, coef0 and power."""
    if kernel.name not in _CODES:
        return PLAIN, 0, 0, 0
    power = kernel.alpha if kernel.uses_distance else kernel.degree
    return _CODES[kernel.name], kernel.gamma, kernel.coef0, power


def kernel_diagonals(kernels: Floats, squares: Floats) -> Floats:
    """K(u, u) in double precision, for each row of `kernels` and each of the data's u′u."""
    kind, gamma, coef0, power = kernels[0, 0], kernels[:, 1:2], kernels[:, 2:3], kernels[:, 3:]
    if kind == PLAIN:
        return squares[None]
    if kind in (RADIAL, INVERSE_MULTIQUADRIC):
        return np.ones((1, 1)) if kind == RADIAL else coef0**-power
    square = gamma * squares + coef0
    if kind == SIGMOID:  # NumPy's own tanh has another last bit than the C library's.
        return np.vectorize(math.tanh, otypes=[float])(square)
    result, bits = np.ones_like(square), power.astype(int)
    while bits.any():
        result, square, bits = np.where(bits & 1, result * square, result), square**2, bits >> 1
    return result


def make_cache(
    x: Floats, count: int, kernels: Sequence[Kernel], room: float, check: Callable[[], Any]
) -> RowCache:
    """A cache of about `room` bytes, for runs of up to `count` rows.

    Several kernels share inner products where those fit too. With more columns than rows, most rows
    become support vectors, and it is quicker to work out all the products at once. The solver
    cannot call the user's own kernel, so its whole matrix stands in for the products, and `x` must
    be a single run.
    """
    width, fits = x.shape[1], 12.0 * count**2 <= room
    features = np.zeros((width + 1, len(x)))
    features[:width] = x.T
    is_custom = kernels[0].function is not None
    is_whole = is_custom or (fits and _WIDE <= len(x) == count <= width)
    if is_whole:
        products = _custom_matrix(x, kernels[0], check) if is_custom else _products(features, check)
        squares = products.diagonal().copy()
    else:
        shared = fits and width >= SHARED_WIDTH and kernels[0] != kernels[-1]
        products = np.empty((count if shared else 1, count))
        with np.errstate(over="ignore"):
            squares = np.add.accumulate(features * features)[-1].copy()
    slots = int(min(count, max(8, room // (4 * count))))
    return RowCache(
        features,
        squares,
        np.empty(2, dtype=np.int64),
        np.empty(width + 4, dtype=np.int64),
        products,
        np.full(count, is_whole),
        np.empty((slots, count), dtype=np.float32),
        np.empty(count, dtype=np.int64),
        np.empty(slots, dtype=np.int64),
        np.empty(slots, dtype=np.int64),
        np.zeros(2, dtype=np.int64),
    )


def _products(features: Floats, check: Callable[[], Any]) -> Floats:
    count = features.shape[1]
    products = np.empty((count, count))

    def fill(rows: slice) -> None:
        check()
        fill_products(features, rows.start, rows.stop, np.empty(len(features) + 3, int), products)

    list(parallel_map(fill, spans(count, _ROWS_TOGETHER)[::-1]))  # The longest first.
    return products


def _custom_matrix(x: Floats, kernel: Kernel, check: Callable[[], Any]) -> Floats:
    count = len(x)
    check_memory(
        8.0 * count**2,
        f"The matrix of a callable kernel on {count:,} rows",
        "The built-in kernels need no such matrix.",
    )
    matrix = np.empty((count, count))
    for row in range(count):
        for part in spans(row + 1, 2048):
            check()
            matrix[row, part] = matrix[part, row] = kernel.block(x[row : row + 1], x[part])[0]
    return matrix


def make_variables(size: int, rows: int) -> Variables:
    """Room for a dual of `size` variables on `rows` rows of data."""
    return Variables(
        np.empty((6, size)),
        np.empty(size, dtype=np.uint32),
        np.empty(size, dtype=np.uint8),
        np.empty(rows),
        np.empty(size),
        np.empty(min(size * size, _PACKED_ENTRIES) + 3 * size, dtype=np.float32),
        np.empty(size, dtype=np.int64),
    )
