"""Ridge penalties, whose whole path comes from one singular value decomposition."""

from dataclasses import replace

import numpy as np

from ...core.arithmetic import EPSILON, Floats
from ...core.threads import parallel_map, spans
from ...output.progress import Progress
from .arrays import GAUSSIAN, Penalty
from .newton import NewtonSolver
from .path import Path
from .problem import Problem
from .stepping import Ending, path_has_ended

_SMALL = 100_000  # Cells.
_BLOCK_ROWS = 5000


def _is_tall(x: Floats) -> bool:
    """Whether the cross-products' eigenvectors come several times quicker than the SVD."""
    return x.size > _SMALL and len(x) > 2 * x.shape[1] > 2


def _eigen_of_products(x: Floats) -> tuple[Floats, Floats]:
    """The falling eigenvalues of XᵀX, and its eigenvectors as rows."""
    blocks = spans(len(x), max(_BLOCK_ROWS, 4 * x.shape[1]))
    values, vectors = np.linalg.eigh(sum(parallel_map(lambda rows: x[rows].T @ x[rows], blocks)))
    return values[::-1], vectors.T[::-1].copy()


def right_svd(x: Floats) -> tuple[Floats, Floats]:
    """The d and Vᵀ of `thin_svd`, without the cost of U where the columns are far from aliased."""
    if _is_tall(x):
        squares, right = _eigen_of_products(x)
        if squares[-1] > 1e-4 * squares[0]:
            return np.sqrt(squares), right
    return thin_svd(x)[1:]


def thin_svd(x: Floats) -> tuple[Floats, Floats, Floats]:
    """U, d and Vᵀ, without the directions that are only rounding error."""
    if x.shape[0] < x.shape[1]:  # LAPACK is much quicker on a tall matrix.
        right, singular, left = thin_svd(x.T)
        return left.T, singular, right.T
    if _is_tall(x):  # The eigenvectors do if no value is small.
        right = _eigen_of_products(x)[1]
        left = x @ right.T
        singular = np.sqrt(np.einsum("ij,ij->j", left, left))
        rank = np.count_nonzero(singular > 1e-3 * singular[0])
        if (singular[rank:] <= 1e-13 * singular[0]).all():
            left[:, :rank] /= singular[:rank]
            return left[:, :rank], singular[:rank], right[:rank]
    left, singular, right = np.linalg.svd(x, full_matrices=False)
    rank = np.count_nonzero(singular > 10 * EPSILON * np.sqrt(len(x)) * singular.max(initial=0))
    return left[:, :rank], singular[:rank], right[:rank]


def _ended(path: Path, ending: Ending, family: int) -> Path:
    """As much of a path as `ending` allows."""
    for step, df in enumerate(path.df.tolist()):
        if path_has_ended(ending, family, path.losses, step, path.null_loss, df):
            return path.take(slice(step + 1))
    return path


class RidgeSolver:
    """Gaussian ridge in closed form, on what the unpenalised columns leave of the others."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        penalty, weights = problem.penalty, problem.outcome.weights
        root = np.sqrt(weights)
        self._free = (problem.usable & (penalty.ridge == 0)).nonzero()[0]
        self._shrunk = (problem.usable & (penalty.ridge > 0)).nonzero()[0]
        self._units = np.sqrt(penalty.ridge[self._shrunk])
        y, ones = root * problem.outcome.y[0], root * problem.x[:, 0]
        null_residual = y - (y @ ones) * ones if problem.has_free_intercept else y
        self.null_loss = 0.5 * float(null_residual @ null_residual)

        both = np.empty((len(y), len(self._shrunk) + 1), order="F")
        np.multiply(problem.x[:, self._shrunk], root[:, None], out=both[:, :-1])
        both[:, :-1] /= self._units
        both[:, -1] = y
        sizes = penalty.size[self._free]
        left, singular, right = thin_svd(problem.x[:, self._free] * root[:, None] / sizes)
        shared = left.T @ both
        both -= (shared.T @ left.T).T
        self._on_free = (right.T / singular / sizes[:, None]) @ shared
        self._x, self._y = both[:, :-1], both[:, -1]

    def entry_scores(self) -> Floats:
        """Minus the gradient, (1, columns), once the unpenalised columns are fitted."""
        scores = np.zeros((1, self._problem.width))
        scores[0, self._shrunk] = self._y @ self._x * self._units
        return scores

    def solve(self, l1: Floats, l2: Floats, ending: Ending) -> Path:
        """The fits at the strengths `l2`, as far as `ending` allows; `l1` is all zero."""
        left, singular, right = thin_svd(self._x)
        along = self._y @ left
        unexplained = self._y - left @ along
        denominators = singular**2 + l2[:, None]
        shrunk = (along * singular / denominators) @ right
        shortfall = along * (l2[:, None] / denominators)
        losses = 0.5 * (unexplained @ unexplained + (shortfall**2).sum(axis=1))
        values = np.zeros((len(l2), 1, self._problem.width))
        values[:, 0, self._shrunk] = shrunk / self._units
        values[:, 0, self._free] = self._on_free[:, -1] - shrunk @ self._on_free[:, :-1].T
        path = Path(np.arange(self._problem.width), values, losses, self.null_loss, 1)
        return _ended(path, ending, GAUSSIAN)


class RotatedSolver:
    """Ridge on more columns than rows, solved in the span of the rows.

    The coefficients lie in that span, so rotating onto it leaves at most one column for each row
    (Hastie and Tibshirani 2004).
    """

    def __init__(self, problem: Problem, progress: Progress | None) -> None:
        self._width, self._family = problem.width, problem.outcome.family
        is_shrunk = problem.usable & (problem.penalty.ridge > 0)
        is_shrunk[0] = False
        self._shrunk = is_shrunk.nonzero()[0]
        self._kept = np.union1d([0], (problem.usable & ~is_shrunk).nonzero()[0])
        self._units = np.sqrt(problem.penalty.ridge[self._shrunk])
        counts = problem.outcome.weights > 0
        left, singular, self._right = thin_svd(problem.x[:, self._shrunk][counts] / self._units)
        x = np.zeros((len(counts), len(self._kept) + len(singular)), order="F")
        x[:, : len(self._kept)] = problem.x[:, self._kept]
        x[counts, len(self._kept) :] = left * singular
        ones = np.ones(len(singular))
        sizes = np.sqrt(problem.outcome.weights[counts] @ left**2) * singular
        added = Penalty(ones, ones, -np.inf * ones, np.inf * ones, sizes)
        parts = zip(problem.penalty, added, strict=True)
        penalty = Penalty(*(np.concatenate([old[self._kept], new]) for old, new in parts))
        self._inner_width = x.shape[1]
        self._inner = NewtonSolver(replace(problem, x=x, penalty=penalty), progress)
        self.null_loss = self._inner.null_loss

    def _turned_back(self, values: Floats, units: Floats) -> Floats:
        full = np.zeros((*values.shape[:-1], self._width))
        full[..., self._kept] = values[..., : len(self._kept)]
        rotated = values[..., len(self._kept) :]
        full[..., self._shrunk] = np.tensordot(rotated, self._right, axes=1) * units
        return full

    def entry_scores(self) -> Floats:
        """Minus the gradient, (classes, columns), once the unpenalised columns are fitted."""
        return self._turned_back(self._inner.entry_scores(), self._units)

    def solve(self, l1: Floats, l2: Floats, ending: Ending) -> Path:
        """The fits at the strengths `l2`, as far as `ending` allows; `l1` is all zero."""
        path = self._inner.solve(l1, l2, ending)
        values = self._turned_back(path.dense(self._inner_width), 1 / self._units)
        path = replace(path, columns=np.arange(self._width), values=values)
        return _ended(path, ending, self._family)  # `dfmax` counts the original columns.
