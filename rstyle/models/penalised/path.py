"""The coefficients along a path, kept for the columns that are ever used."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.memory import check_memory
from ...core.records import record


@record
class Path:
    """`values` is (fits, classes, columns). `columns` rise from 0, which is the intercept.

    `losses` are halves of the mean deviance. `unconverged` counts fits that fell short.
    """

    columns: Ints
    values: Floats
    losses: Floats
    null_loss: float
    passes: int = 0
    unconverged: int = 0

    def __len__(self) -> int:
        return len(self.values)

    @property
    def df(self) -> Ints:
        """The number of columns in use in each fit, the intercept aside."""
        return np.asarray(self.values[:, :, 1:].any(axis=1).sum(axis=1))

    def take(self, fits: Any) -> Path:
        """Some of the fits."""
        return replace(self, values=self.values[fits], losses=self.losses[fits])

    def dense(self, width: int) -> Floats:
        """All coefficients, as (fits, classes, width)."""
        fits, classes, _ = self.values.shape
        check_memory(8.0 * fits * classes * width, "The table of coefficients", "Give fewer `s`.")
        full = np.zeros((fits, classes, width))
        full[:, :, self.columns] = self.values
        return full

    def shifted(self, centres: Floats, y_centre: float) -> Path:
        """The same fits for columns that have `centres` added, and a response with `y_centre`."""
        values = self.values.copy()
        values[:, :, 0] += y_centre - (values * centres[self.columns]).sum(axis=2)
        return replace(self, values=values)

    def interpolated(self, lambdas: Floats, wanted: Floats) -> Path:
        """Fits linear in λ between those at the falling `lambdas`, and constant beyond them."""
        position = np.interp(-wanted, -lambdas, np.arange(len(lambdas)))
        left = position.astype(np.intp)
        right = np.minimum(left + 1, len(lambdas) - 1)
        share = (position - left)[:, None, None]
        values = (1 - share) * self.values[left] + share * self.values[right]
        return replace(self, values=values, losses=np.full(len(wanted), np.nan))

    def link(self, used: Any) -> Floats:
        """The linear predictors, (rows, fits, classes), from the columns ``columns[1:]``."""
        fits, classes, count = self.values.shape
        flat = self.values.reshape(fits * classes, count)
        link = used @ flat[:, 1:].T
        link += flat[:, 0]
        return np.asarray(link).reshape(-1, fits, classes)


def joined(paths: Sequence[Path]) -> Path:
    """The fits of several paths, one after another."""
    if len(paths) == 1:
        return paths[0]
    is_used = np.bincount(np.concatenate([path.columns for path in paths])) > 0
    columns, places = is_used.nonzero()[0], is_used.cumsum() - 1
    values = np.zeros((sum(map(len, paths)), paths[0].values.shape[1], len(columns)))
    start = 0
    for path in paths:
        values[start : start + len(path), :, places[path.columns]] = path.values
        start += len(path)
    return Path(
        columns,
        values,
        np.concatenate([path.losses for path in paths]),
        paths[0].null_loss,
        sum(path.passes for path in paths),
        sum(path.unconverged for path in paths),
    )
