"""Fits of some of a design's columns, and score tests of the others."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.families import Family
from ...core.least_squares import Triangle, solve
from ...core.threads import parallel_map, spans
from ...formula.observations import Block, Observations, Source
from ...output.progress import Progress
from .convergence import is_extreme, warn_of_iterations
from .fit import Irls, irls
from .iterate import Iterate
from .selection_batch import Submodel, fit_together
lazy from .result import Glm

Working = Callable[[Block], tuple[Floats, Floats]]  # Gives working residuals and their weights.

_BATCH_CELLS = 1 << 22
_WIDE = 64


def own_fit(model: Glm) -> Submodel:
    """The model's fit, as one among its submodels."""
    return Submodel(model.rank, model.deviance, model.solved.irls.at, model.solved.irls.before)


def submodels(
    model: Glm,
    source: Source,
    choices: Sequence[Sequence[int]],
    held: Floats | None = None,
    start: Floats | None = None,
) -> list[Submodel]:
    """A fit for each choice of columns, under the model's family and control, with R's warnings.

    `held` and `start` have a row for each: the coefficients of the other columns (by default 0),
    and where the iterations begin.
    """
    source = source.for_many_passes()
    count, width = len(choices), source.encoding.width
    free = np.zeros((count, width), dtype=bool)
    for row, columns in zip(free, choices, strict=True):
        row[list(columns)] = True
    held = np.zeros(free.shape) if held is None else held
    fit = partial(fit_together, source, model.family, model.control)
    # Alone, a fit skips the zeros of a factor with many levels, which is worth more.
    sparse = width > _WIDE and isinstance(source, Observations) and source.layout.sparse
    fits: list[Any] = []
    with Progress("Fitting submodels", count, "fit") as progress:
        for batch in spans(count, max(1, _BATCH_CELLS // max(1, width) ** 2)):
            size = batch.stop - batch.start
            if 0 < width <= 3 * size + 10 and not sparse and not model.control.trace:
                fits += fit(free[batch], held[batch], None if start is None else start[batch])
            else:
                fits += [None] * size
        left = [i for i in range(count) if fits[i] is None]
        progress.advance(count - len(left))

        def alone(i: int) -> Irls:
            return irls(
                source,
                model.family,
                model.control,
                columns=choices[i],
                held={int(j): held[i, j] for j in np.flatnonzero(held[i])},
                start=None if start is None else start[i],
                closing=lambda *_: partial(_extreme, model.family),
            )

        threaded = isinstance(source, Observations) and not source.is_small and len(left) > 1
        mapper = parallel_map if threaded and not model.control.trace else map
        for i, found in zip(left, mapper(alone, left), strict=True):
            warn_of_iterations(model.family, found, found.closing)
            fits[i] = Submodel(found.solution.rank, found.deviance, found.at, found.before)
            progress.advance()
    return fits


def _extreme(family: Family, block: Block, eta: Floats, mu: Floats) -> int:
    return int(is_extreme(family, mu))


def working(at: Iterate, before: Iterate, block: Block) -> tuple[Floats, Floats]:
    """A fit's last residuals and, as in R, the weights from one iteration earlier."""
    return at.working_residuals(block), before.working_weights(block)


def _score_sums(rows: Working, block: Block) -> tuple[Any, ...]:
    residuals, weights = rows(block)
    return block.reduced(Triangle, residuals, np.sqrt(weights)), weights.sum(), weights @ residuals


def score(
    source: Source, rows: Working, columns: Sequence[int] | Ints | None, *, centred: bool
) -> float:
    """Rao's statistic: how much of a smaller fit's working residuals these columns explain.

    If `centred`, what their mean explains does not count.
    """
    piece, weight, total = source.reduce(partial(_score_sums, rows), dense=True)
    effects = solve(piece.triangle(), 1e-11, columns).effects
    return float(effects @ effects - (total * total / weight if centred else 0))


def working_of(fit: Submodel) -> Working:
    """The working residuals and weights of a fit, for `score`."""
    return partial(working, fit.at, fit.before)
