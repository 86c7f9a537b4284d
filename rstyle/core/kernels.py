"""Kernels, kernel matrices, and sums of kernels at new rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
lazy from scipy.spatial.distance import cdist

from .arithmetic import Floats
from .checks import check_choice, check_count, check_number, shown
from .errors import InputError, InputTypeError
from .threads import parallel_map, spans, stop_if_abandoned

KernelName = Literal["linear", "polynomial", "radial", "sigmoid", "inverse_multiquadric", "custom"]
KernelFunction = Callable[[Floats, Floats], Any]

_NAMES: tuple[KernelName, ...] = (
    "linear", "polynomial", "radial", "sigmoid", "inverse_multiquadric",
)  # fmt: skip
_PARAMETERS = {
    "polynomial": ("degree", "gamma", "coef0"),
    "radial": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
    "inverse_multiquadric": ("gamma", "coef0", "alpha"),
}
_TILE_CELLS = 1 << 16  # A tile stays in the processor's cache between BLAS and `exp`.
_TILE_COLUMNS = 512
_TASK_CELLS = 1 << 21
_TINY = 1 << 14  # BLAS itself keeps so few multiplications on one thread.
# Expanding ‖u − v‖² into products errs by about 1e-16 γ‖v‖². Past this, subtract instead.
_LARGEST_EXPANDED = 1e3


@dataclass(frozen=True)
class Kernel:
    """A kernel with e1071's parameters. Make one with `make_kernel`, which checks them."""

    name: KernelName
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0
    alpha: float = 0.5
    function: KernelFunction | None = None

    @property
    def uses_distance(self) -> bool:
        """Whether this is a function of ‖u − v‖² and not of u′v."""
        return self.name in ("radial", "inverse_multiquadric")

    @property
    def is_definite(self) -> bool:
        """Whether its matrices are known to have no negative eigenvalue."""
        return self.name not in ("sigmoid", "custom") and _offset(self) >= 0

    @property
    def parameters(self) -> dict[str, float]:
        """The parameters that this kernel depends on."""
        return {name: getattr(self, name) for name in _PARAMETERS.get(self.name, ())}

    def diagonal(self, x: Floats) -> Floats:
        """K(xᵢ, xᵢ) for each row."""
        if self.function is not None:
            return np.array([self.block(row, row).item() for row in x[:, None]])
        with np.errstate(all="ignore"):
            inner = np.zeros(len(x)) if self.uses_distance else np.einsum("ij,ij->i", x, x)
            gamma = 1 if self.name == "linear" else self.gamma
            return _finish(self, gamma * inner + _offset(self))

    def block(self, x: Floats, y: Floats) -> Floats:
        """K(xᵢ, yⱼ) for all rows of `x` and of `y`, on the calling thread."""
        return _against(self, y)(x)

    def matrix(self, x: Floats, y: Floats | None = None) -> Floats:
        """As `block`, on threads. Without `y`, the exactly symmetric matrix of `x` with itself."""
        if y is None:
            return self._symmetric_matrix(x)
        out, block = np.empty((len(x), len(y))), _against(self, y)

        def fill(rows: slice) -> None:
            for tile in _tiles(rows, len(y), x):
                out[tile] = block(x[tile])

        self._run(fill, x, len(y))
        return out

    def times(self, x: Floats, centres: Floats, coefficients: Floats) -> Floats:
        """``K(x, centres) @ coefficients``, a vector or a matrix, without ever holding K."""
        out = np.zeros((len(x), *coefficients.shape[1:]))
        if self.name == "linear":
            # einsum sums in one order, however many threads BLAS has.
            weights = np.einsum("ij,i...->j...", centres, coefficients)
            self._run(lambda rows: np.matmul(x[rows], weights, out=out[rows]), x, x.shape[1])
            return out
        groups = [
            (_against(self, centres[group]), np.ascontiguousarray(coefficients[group]))
            for group in spans(len(centres), _TILE_COLUMNS)
        ]

        def accumulate(rows: slice) -> None:
            for block, weights in groups:
                for tile in _tiles(rows, len(weights), x):
                    out[tile] += block(x[tile]) @ weights

        self._run(accumulate, x, min(len(centres), 8 * _TILE_COLUMNS))
        return out

    def _symmetric_matrix(self, x: Floats) -> Floats:
        out = np.empty((len(x), len(x)))

        def fill(rows: slice) -> None:
            # The columns `rows` from the diagonal down, and their mirror image.
            for columns in _tiles(rows, _TILE_COLUMNS, x):
                block = _against(self, x[columns])
                square = block(x[columns])
                if self.uses_distance:
                    np.fill_diagonal(square, self.diagonal(x[columns]))
                out[columns, columns] = np.where(np.tri(len(square), dtype=bool), square, square.T)
                for tile in _tiles(slice(columns.stop, len(x)), len(square), x):
                    out[tile, columns] = values = block(x[tile])
                    out[columns, tile] = values.T

        self._run(fill, x, len(x))
        return out

    def _run(self, task: Callable[[slice], object], x: Floats, columns: int) -> None:
        # The user's function holds the GIL, and need not be safe on threads.
        plain = self.function is not None or len(x) * columns * (x.shape[1] + 2) <= _TINY
        mapper: Any = map if plain else parallel_map
        size = _TASK_CELLS // max(1, columns * (1 + x.shape[1] // 32))
        for _ in mapper(task, spans(len(x), max(128, _least_rows(x), size))):
            pass


def make_kernel(
    kernel: object,
    width: int,
    *,
    gamma: object = None,
    degree: object = 3,
    coef0: object = None,
    alpha: object = 0.5,
) -> Kernel:
    """Check the user's kernel arguments for rows of `width` columns.

    `gamma` defaults to 1/`width`; `coef0` to 0, or to 1 for the inverse multiquadric.
    """
    function = kernel if callable(kernel) else None
    if isinstance(kernel, str) and kernel.lower() in ("rbf", "gaussian"):
        raise InputError(f"`kernel` must be one of {list(_NAMES)}: {kernel!r} is 'radial' here.")
    name = check_choice("kernel", kernel, _NAMES) if function is None else "custom"
    inverse = name == "inverse_multiquadric"
    return Kernel(
        name,
        1 / max(1, width) if gamma is None else check_number("gamma", gamma, at_least=0),
        check_count("degree", degree, at_most=2**31 - 1),
        float(inverse)
        if coef0 is None
        else check_number("coef0", coef0, above=0 if inverse else None),
        check_number("alpha", alpha, above=0),
        function,
    )


def _least_rows(x: Floats) -> int:
    """With many features the time goes on BLAS, which wants taller tiles than the cache does."""
    return min(max(32, x.shape[1]), 256)


def _tiles(rows: slice, columns: int, x: Floats) -> list[slice]:
    size = max(_least_rows(x), _TILE_CELLS // max(1, columns))
    return [slice(i, min(i + size, rows.stop)) for i in range(rows.start, rows.stop, size)]


def _offset(kernel: Kernel) -> float:
    return 0.0 if kernel.name in ("linear", "radial") else kernel.coef0


def _against(kernel: Kernel, y: Floats) -> Callable[[Floats], Floats]:
    """The function from rows x to K(x, y), with all that depends on `y` alone done once."""
    if kernel.function is not None:
        function = kernel.function
        return lambda x: _call_on_pairs(function, x, y)
    inner = _distances_to(kernel, y) if kernel.uses_distance else _products_with(kernel, y)

    def block(x: Floats) -> Floats:
        stop_if_abandoned()
        with np.errstate(all="ignore"):
            return _finish(kernel, inner(x))

    return block


def _products_with(kernel: Kernel, y: Floats) -> Callable[[Floats], Floats]:
    """γ u′v + coef0."""
    right, offset = y.T if kernel.name == "linear" else kernel.gamma * y.T, _offset(kernel)

    def products(x: Floats) -> Floats:
        values = x @ right
        return np.add(values, offset, out=values) if offset else values

    return products


def _distances_to(kernel: Kernel, y: Floats) -> Callable[[Floats], Floats]:
    """−γ‖u − v‖² for the radial kernel, coef0 + γ‖u − v‖² for the inverse multiquadric."""
    factor, offset = -kernel.gamma if kernel.name == "radial" else kernel.gamma, _offset(kernel)
    with np.errstate(all="ignore"):
        origin = y.sum(axis=0) / max(1, len(y))
        centred = y - origin
        squares = np.einsum("ij,ij->i", centred, centred)
        accurate = kernel.gamma * squares.max(initial=0) <= _LARGEST_EXPANDED * (offset or 1)
    if not accurate:
        return lambda x: factor * cdist(x, y, "sqeuclidean") + offset
    # One product gives it all: (u, ‖u‖², 1) · (−2v, 1, ‖v‖²) = ‖u − v‖².
    right = np.empty((len(y), y.shape[1] + 2))
    np.multiply(centred, -2 * factor, out=right[:, :-2])
    right[:, -2], right[:, -1] = factor, factor * squares + offset

    def expanded(x: Floats) -> Floats:
        left = np.empty((len(x), right.shape[1]))
        left[:, -1] = 1
        moved = np.subtract(x, origin, out=left[:, :-2])
        np.einsum("ij,ij->i", moved, moved, out=left[:, -2])
        return left @ right.T

    return expanded


def _finish(kernel: Kernel, values: Floats) -> Floats:
    """Apply the kernel's outer function, overwriting `values`."""
    match kernel.name:
        case "radial":
            return np.exp(values, out=values)
        case "sigmoid":
            return np.tanh(values, out=values)
        case "polynomial":
            return _whole_power(values, kernel.degree)
        case "inverse_multiquadric" if kernel.alpha == 0.5:
            return np.reciprocal(np.sqrt(values, out=values), out=values)
        case "inverse_multiquadric":
            return np.power(values, -kernel.alpha, out=values)
    return values


def _whole_power(base: Floats, degree: int) -> Floats:
    """By repeated squaring, which is many times faster than `np.power`."""
    result = base if degree else np.ones_like(base)
    for bit in bin(degree)[3:]:
        result = np.square(result, out=None if result is base else result)
        if bit == "1":
            result *= base
    return result


def _call_on_pairs(function: KernelFunction, x: Floats, y: Floats) -> Floats:
    left, right = (np.ascontiguousarray(rows).view() for rows in (x, y))
    left.flags.writeable = right.flags.writeable = False
    out, others = np.empty((len(x), len(y))), list(right)
    for i, u in enumerate(left):
        stop_if_abandoned()
        out[i] = [_one_number(function(u, v)) for v in others]
    return out


def _one_number(value: Any) -> float:
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if not isinstance(value, float | int):
        raise InputTypeError(
            f"`kernel` must return one number for two vectors, but returned {shown(value)}."
        )
    if not math.isfinite(value):
        raise InputError(f"`kernel` must return a finite number, but returned {value}.")
    return value
