"""glmnet's path without each fold, on threads or on an executor."""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from ...core.errors import InputError
from ...core.executors import map_on
from ...output.progress import Progress
from .fit import Fit, Plan, glmnet_path
from .folds import Folds
from .path import Path
from .prediction import warn_if_unsettled
from .sample import Sample


def fit_folds(
    sample: Sample, plan: Plan, folds: Folds, executor: Executor | None
) -> tuple[Fit, list[Fit]]:
    """The fit of all the rows, and that without each fold."""
    tasks = [None, *range(len(folds.names))]
    fits = []
    with Progress("cv_glmnet", len(tasks) * plan.length, "λ") as progress:
        watching = progress if executor is None else None
        for fit in map_on(executor, partial(_fit_without, sample, plan, folds, watching), tasks):
            fits.append(fit)
            progress.advance(plan.length - len(fit.path) * (executor is None))
    whole, *parts = fits
    for fit in [fit for fit in parts if fit.path.unconverged > whole.path.unconverged][:1]:
        warn_if_unsettled(fit.path, sample.family)
    return whole, parts


def _fit_without(
    sample: Sample, plan: Plan, folds: Folds, progress: Progress | None, fold: int | None
) -> Fit:
    """The path without one fold, or of all the rows. Another process has no bar to advance."""
    held_out = None if fold is None else folds.held_out(fold)
    rows = len(folds.of_row) - (0 if held_out is None else int(held_out.sum()))
    try:
        return glmnet_path(sample.without(held_out), rows, plan, progress)
    except InputError as error:
        if fold is None:
            raise
        raise InputError(f"Without the rows of fold {folds.names[fold]}: {error}") from None


def matched(sample: Sample, part: Fit, whole: Fit, by_fraction: bool) -> Path:
    """A fold's fits at the whole path's λ, or at its steps, in the sample's centred units."""
    lambdas, path, _ = part
    if by_fraction:
        path = path.take(np.arange(len(whole.path)).clip(max=len(path) - 1))
    else:
        path = path.interpolated(lambdas, whole.lambdas)
    return path.shifted(-sample.centres, -sample.y_centre)
