"""Tests of several responses at once, from sums of squares and products.

The F approximations are those of Anderson (1984), chapter 8. The test under sphericity has the
corrections of Greenhouse and Geisser (1959) and of Huynh and Feldt (1976).
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import eigh

from ...core.arithmetic import Floats, r_round
from ...core.checks import check_choice
from ...core.errors import InputError
from ...core.householder import decompose
from ...core.records import record
from ...formula.design import build_design
from ...formula.recipe import make_recipe
from ...frames.matrices import check_cells, read_matrix
from ...output.numbers import format_numbers
from .anova_table import Column, f_tail, ratio

TESTS = ("Pillai", "Wilks", "Hotelling-Lawley", "Roy", "Spherical")
_TOL = 1e-7

Hypothesis = tuple[Floats, int]  # Sums of squares and products, and their degrees of freedom.


@record
class MultivariateTest:
    """A test of the combinations of responses in the rows of `contrasts`.

    `shape` is their covariance, up to a factor, under sphericity. `notes` describe them.
    """

    name: str
    contrasts: Floats
    shape: Floats
    notes: list[str]

    def _combined(self, products: Floats) -> Floats:
        return self.contrasts @ products @ self.contrasts.T

    def generalised_variance(self, error: Floats, df: int) -> float:
        """The geometric mean of the eigenvalues of the residual covariance."""
        log_determinant = np.linalg.slogdet(self._combined(error))[1]
        return ratio(math.exp(log_determinant / len(self.contrasts)), df)

    def columns(
        self, hypotheses: Sequence[Hypothesis | None], error: Floats, df: int
    ) -> tuple[dict[str, Column], list[str]]:
        """The table's columns, blank where there is no hypothesis, and the heading's last lines."""
        error, size, notes = self._combined(error), len(self.contrasts), self.notes
        self._check_rank(error)
        if self.name == "Spherical":
            spread = eigh(error, self.shape, eigvals_only=True)
            epsilon = spread.sum() ** 2 / (spread @ spread) / size
            adjusted = ratio((df + 1) * size * epsilon - 2, size * (df - size * epsilon))
            names = ["F", "num Df", "den Df", "Pr(>F)", "G-G Pr", "H-F Pr"]
            texts = format_numbers(r_round([epsilon, adjusted], 4).tolist(), na="NaN")
            notes = [
                *notes,
                f"Greenhouse-Geisser epsilon: {texts[0]}",
                f"Huynh-Feldt epsilon:        {texts[1]}",
                "",
            ]

            def row(products: Floats, count: int) -> list[float | None]:
                explained = np.trace(np.linalg.solve(self.shape, products))
                f = ratio(float(explained * df / spread.sum()), count)
                corrections = (1, epsilon, min(1, adjusted))
                tails = [f_tail(f, c * size * count, c * size * df) for c in corrections]
                return [f, size * count, size * df, *(tails if count else [math.nan] * 3)]
        else:
            names = [self.name, "approx F", "num Df", "den Df", "Pr(>F)"]

            def row(products: Floats, count: int) -> list[float | None]:
                roots = eigh(products, error, eigvals_only=True)
                statistic, odds, above, below = _statistic(self.name, roots, count, df)
                f = ratio(odds * below, above)
                return [statistic, f, above, below, f_tail(f, above, below) if below > 0 else None]

        blank = [None] * len(names)
        rows = [row(self._combined(h[0]), h[1]) if h else blank for h in hypotheses]
        return dict(zip(names, zip(*rows, strict=True), strict=True)), notes

    def _check_rank(self, error: Floats) -> None:
        lengths = np.sqrt(np.maximum(error.diagonal(), np.finfo(float).tiny))
        rank = len(decompose(error / lengths / lengths[:, None], len(error), _TOL).kept)
        if rank < len(error) and (self.name != "Spherical" or not rank):
            raise InputError(
                f"The residuals of the {len(error)} responses have rank {rank}, so they cannot be "
                "tested together. Leave out a response that the others determine."
            )


def _statistic(name: str, roots: Floats, q: int, df: int) -> tuple[float, float, float, float]:
    """A statistic of the eigenvalues of E⁻¹H; then its F as a ratio of sums and their two df."""
    p = len(roots)
    fewer, more = min(p, q), max(p, q)
    if name == "Pillai":
        trace = float(np.sum(roots / (1 + roots)))
        return trace, ratio(trace, fewer - trace), p * q, fewer * (df - p + fewer)
    if name == "Wilks":
        product = float(np.prod(1 / (1 + roots)))
        square = ((p * q) ** 2 - 4) / (p * p + q * q - 5) if p * p + q * q > 5 else 1
        power = math.sqrt(square) if square > 0 else math.nan
        below = (df - (p - q + 1) / 2) * power - (p * q - 2) / 2
        return product, ratio(1, product ** (1 / power)) - 1, p * q, below
    if name == "Roy":
        return roots[-1], roots[-1], more, df - more + q
    return roots.sum(), ratio(float(roots.sum()), fewer), p * q, fewer * (df - p - 1) + 2


def read_test(
    responses: int, test: object, Sigma: Any, T: Any, M: Any, X: Any, idata: Any
) -> MultivariateTest:
    """Check the arguments with which R's ``anova`` chooses a test and contrasts of responses."""
    notes = []
    if T is not None:
        contrasts = _matrix(np.atleast_2d(T), "T", responses, axis=1)
        notes = ["\nContrast matrix", *_rows_as_text(contrasts)]
    else:
        idata = {"index": np.arange(1, responses + 1)} if idata is None else idata
        projections = {"X": np.zeros((responses, responses)), "M": np.eye(responses)}
        for name, given, title in (("X", X, "orthogonal to"), ("M", M, "spanned by")):
            if given is None:
                continue
            design = build_design(make_recipe(given, idata)) if isinstance(given, str) else None
            basis = _matrix(given if design is None else design.matrix(), name, responses)
            projections[name] = basis @ np.linalg.pinv(basis)
            lines = (
                _rows_as_text(basis.T) if design is None else [design.frame.terms.formula.text()]
            )
            notes += [f"\nContrasts {title}", *lines, ""]
        contrasts = projections["M"] - projections["X"]
        contrasts[np.abs(contrasts) < 1e-12] = 0
        contrasts = contrasts[decompose(contrasts.T, responses, _TOL).kept]
    sigma = np.eye(responses) if Sigma is None else _matrix(Sigma, "Sigma", responses)
    if sigma.shape[1] != responses or np.linalg.eigvalsh(sigma)[0] <= 0:
        raise InputError(f"`Sigma` must be a positive definite matrix of order {responses}.")
    if not len(contrasts) or np.linalg.matrix_rank(contrasts) < len(contrasts):
        raise InputError("`T`, or `M` and `X`, must give one or more independent contrasts.")
    name = check_choice("test", "Pillai" if test is None else test, TESTS)
    return MultivariateTest(name, contrasts, contrasts @ sigma @ contrasts.T, notes)


def _matrix(given: Any, name: str, responses: int, axis: int = 0) -> Floats:
    values = check_cells(read_matrix(given, name), name).values
    if values.shape[axis] != responses:
        raise InputError(
            f"`{name}` needs a {('row', 'column')[axis]} for each of the {responses} responses, "
            f"but has {values.shape[axis]}."
        )
    return values


def _rows_as_text(matrix: Floats) -> list[str]:
    return [
        " ".join(row) for row in np.reshape(format_numbers(matrix.ravel().tolist()), matrix.shape)
    ]
