"""Kernel ridge on arrays: the coefficients, and λ by leave-one-out."""

from functools import cached_property

import numpy as np

from ...core.arithmetic import EPSILON, Floats
from ...core.errors import InputError
from ...core.kernels import Kernel
from ...core.records import record
from ...core.threads import serial_blas
from .solve import inverse_diagonal, solve_ridge
from .spectrum import Spectrum, finite_matrix, full_spectrum, low_rank_spectrum

# The ridges that are searched, as powers of ten times the kernel matrix's largest eigenvalue.
_LOWEST_POWER, _HIGHEST_POWER = -9, 3  # Any lower, and rounding reaches the printed digits.
_PER_DECADE = 4
_ZOOMS, _ZOOM_POINTS = 2, 21
# The ranks, as shares of the rows, up to which a low-rank factor is the faster way.
_RANK_TO_BEAT_SOLVING, _RANK_TO_BEAT_EIGENVECTORS = 0.125, 0.4


@record
class Influence:
    """Each row's leverage, and its residual when it is left out."""

    leverages: Floats
    left_out: Floats


@record
class LateInfluence:
    """The `Influence` of a fit that made no spectrum, each part computed when it is asked for.

    A Cholesky factor costs far less than the eigenvectors, but needs a well-posed system.
    """

    kernel: Kernel
    x: Floats
    y: Floats
    lambda_: float

    @cached_property
    def leverages(self) -> Floats:
        """The diagonal of the hat matrix."""
        found = self._inverted(ridge := len(self.y) * self.lambda_)
        return self._by_spectrum.leverages if found is None else 1 - ridge * found[1]

    @cached_property
    def left_out(self) -> Floats:
        """Each row's residual under the fit to the others."""
        found = self._inverted((len(self.y) - 1) * self.lambda_)
        return self._by_spectrum.left_out if found is None else np.divide(*found)

    def _inverted(self, ridge: float) -> tuple[Floats, Floats] | None:
        if not self.kernel.is_definite:
            return None
        with serial_blas():
            return inverse_diagonal(finite_matrix(self.kernel, self.x, copies=2), self.y, ridge)

    @cached_property
    def _by_spectrum(self) -> Influence:
        with serial_blas():
            return _solved(full_spectrum(self.kernel, self.x, self.y), self.lambda_)[1]


@record
class RidgeFit:
    """The solution at `lambda_`. If that was chosen, `search` has rows of λ and its error."""

    lambda_: float
    coefficients: Floats
    influence: Influence | None = None
    search: Floats | None = None


def fit_ridge(kernel: Kernel, x: Floats, y: Floats, lambdas: Floats | None) -> RidgeFit:
    """Fit at the one λ given, at the best of several, or at the best of all."""
    with serial_blas():
        if lambdas is not None and len(lambdas) == 1:
            lambda_ = float(lambdas[0])
            if spectrum := _low_rank_at(kernel, x, y, lambda_):
                return _fit_at(spectrum, lambda_)
            matrix = finite_matrix(kernel, x, copies=2)
            solution = solve_ridge(matrix, len(y) * lambda_, y, kernel.is_definite)
            if solution is None:
                raise _singular(lambda_)
            return RidgeFit(lambda_, solution)
        if len(y) < 2:
            raise InputError("Leave-one-out needs at least 2 rows. Give one `lambda_`.")
        spectrum = low_rank_spectrum(kernel, x, y, _RANK_TO_BEAT_EIGENVECTORS) or full_spectrum(
            kernel, x, y
        )
        search = _search(spectrum) if lambdas is None else _errors_at(spectrum, lambdas)
        return _fit_at(spectrum, float(search[np.nanargmin(search[:, 1]), 0]), search)


def _low_rank_at(kernel: Kernel, x: Floats, y: Floats, lambda_: float) -> Spectrum | None:
    spectrum = low_rank_spectrum(kernel, x, y, _RANK_TO_BEAT_SOLVING)
    return spectrum if spectrum and _is_solvable(spectrum, np.array([lambda_]))[0] else None


def _solved(spectrum: Spectrum, lambda_: float) -> tuple[Floats, Influence]:
    lambdas, count = np.array([lambda_]), len(spectrum.y)
    solution, diagonal = spectrum.solve(count * lambdas)
    leverages = 1 - count * lambda_ * diagonal[:, 0]
    return solution[:, 0], Influence(leverages, spectrum.left_out_residuals(lambdas)[:, 0])


def _fit_at(spectrum: Spectrum, lambda_: float, search: Floats | None = None) -> RidgeFit:
    return RidgeFit(lambda_, *_solved(spectrum, lambda_), search)


def _is_solvable(spectrum: Spectrum, lambdas: Floats) -> np.ndarray:
    """Whether each λ lifts every eigenvalue clear of the decomposition's rounding error."""
    count, values = len(spectrum.y), spectrum.values
    values = values if len(values) == count else np.append(values, 0)
    nearest = np.abs(values[:, None] + count * lambdas).min(axis=0)
    return nearest > 1e3 * EPSILON * np.abs(values).max()


def _singular(lambda_: float) -> InputError:
    return InputError(
        f"The kernel matrix is numerically singular at `lambda_` = {lambda_:g}. Raise `lambda_`, "
        "or scale the predictors."
    )


def _errors_at(spectrum: Spectrum, lambdas: Floats) -> Floats:
    """Rows of λ and its error, which is NaN where the system is singular."""
    solvable, errors = _is_solvable(spectrum, lambdas), np.full(len(lambdas), np.nan)
    errors[solvable] = spectrum.left_out_errors(lambdas[solvable])
    if np.isnan(errors).all():
        raise _singular(lambdas.max())
    return np.column_stack([lambdas, errors])


def _search(spectrum: Spectrum) -> Floats:
    """A grid over all the λ that make a difference, then finer grids round its best point."""
    count, largest = len(spectrum.y), np.abs(spectrum.values).max() or 1.0
    # The objective has a minimum only where the ridge outweighs any negative eigenvalue.
    lowest = max(10.0**_LOWEST_POWER * largest, -2.5 * spectrum.values.min())
    points = _PER_DECADE * (_HIGHEST_POWER - _LOWEST_POWER) + 1
    powers = np.linspace(np.log10(lowest), np.log10(largest) + _HIGHEST_POWER, points)
    tables = []
    for _ in range(1 + _ZOOMS):
        lambdas = 10**powers / count
        errors = spectrum.left_out_errors(lambdas)
        tables.append(np.column_stack([lambdas, errors]))
        at = int(errors.argmin())
        powers = np.linspace(powers[max(at - 1, 0)], powers[: at + 2][-1], _ZOOM_POINTS)
    table = np.concatenate(tables)
    return table[np.unique(table[:, 0], return_index=True)[1]]
