"""Using a fitted path: warning about it, reading it at any λ, and predicting new rows from it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.errors import warn
from ...core.factor_array import Level
from ...core.memory import check_memory
from ...core.threads import parallel_map, spans
from ...frames.labels import labelled_matrix
from ...output.progress import Progress
from .arrays import BINOMIAL, MULTINOMIAL
from .fit import Fit, Plan, glmnet_path
from .inputs import NewRows
from .path import Path, joined
from .response import class_of
from .sample import Sample

_BLOCK_CELLS = 1 << 20


def warn_if_unsettled(path: Path, family: int) -> None:
    """Say so if some fit has no optimum, or did not reach it."""
    if family in (BINOMIAL, MULTINOMIAL) and path.losses.min() < 1e-12 * path.null_loss:
        warn(
            "The classes can be separated, so without a penalty the coefficients grow without "
            "bound and their values mean little. Use a positive penalty."
        )
    elif path.unconverged:
        warn(f"The solver stopped short of the optimum at {path.unconverged} of the penalties.")


def fits_at(sample: Sample, rows: int, plan: Plan, fit: Fit, wanted: Floats, exact: bool) -> Path:
    """The fits at the `wanted` λ: solved if `exact` or outside the path, and else interpolated."""
    lambdas, path, _ = fit
    outside = (wanted > lambdas[0] * (1 + 1e-12)) | (wanted < lambdas[-1] * (1 - 1e-12))
    is_solved = ~np.isin(wanted, lambdas) if exact else outside
    found = path.interpolated(lambdas, wanted)
    if is_solved.any():
        # Passing through some of the path's own λ keeps each step short.
        new, stones = wanted[is_solved], lambdas[::5]
        rising = np.union1d(new, stones[stones > new.min()])
        plan = replace(plan, lambdas=rising[::-1].copy(), pmax=sample.x.shape[1])
        with Progress("glmnet", plan.length, "λ") as progress:
            solved = glmnet_path(sample, rows, plan, progress).path
        warn_if_unsettled(solved, sample.family)
        order = np.arange(len(wanted))
        order[is_solved] = len(wanted) + len(rising) - 1 - rising.searchsorted(new)
        found = joined([found, solved]).take(order)
    used = found.values.any(axis=(0, 1)) | (found.columns == 0)
    return replace(found, columns=found.columns[used], values=found.values[:, :, used])


def link_of(path: Path, rows: NewRows) -> Floats:
    """The linear predictors, (rows, fits, classes). An NA counts only where its column does."""
    fits, classes, _ = path.values.shape
    count, width = rows.x.shape
    check_memory(8.0 * count * fits * classes, "The table of predictions", "Give fewer penalties.")
    if not isinstance(rows.x, np.ndarray):
        link = path.link(rows.x)
    else:
        link = np.empty((count, fits, classes))

        def fill(block: slice) -> None:
            x = rows.x[block]
            link[block] = path.link(x)
            if np.isnan(link[block, 0]).any():
                missing = np.isnan(x)
                link[block] = path.link(np.where(missing, 0, x))
                link[block][missing @ path.values[:, :, 1:].any(axis=1).T] = np.nan

        for _ in parallel_map(fill, spans(count, max(256, _BLOCK_CELLS // (width + fits)))):
            pass
    if rows.offset is not None:
        link += rows.offset.T[:, None, :]
    return link


def class_table(
    link: Floats, classes: Sequence[str], rows: pd.Index | None, columns: list[str]
) -> pd.DataFrame:
    """The likeliest class of each row at each fit, or None for NA."""
    names = np.array([*map(Level, classes), None], dtype=object)
    codes = labelled_matrix(class_of(link), rows, columns)
    # Without the dtype, pandas would make its own strings of them.
    table = pd.DataFrame(names[codes.to_numpy()], codes.index, codes.columns, dtype=object)
    table.attrs = codes.attrs
    return table
