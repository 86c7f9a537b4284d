"""Fits of some of a design's columns, and score tests of the others."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.families import Family
from ...core.least_squares import Triangle, solve
from ...core.threads import parallel_map
from ...formula.observations import Block, Observations, Source
from ...output.progress import Progress
from .fit import Irls, Iterate, irls
from .statistics import is_extreme, warn_of_iterations

if TYPE_CHECKING:
    from .result import Glm

Item = TypeVar("Item")
Result = TypeVar("Result")
Working = Callable[[Block], tuple[Floats, Floats]]  # Gives working residuals and their weights.


def each(
    source: Source, title: str, job: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """Run jobs that fit models, side by side where that pays."""
    threaded = isinstance(source, Observations) and not source.is_small and len(items) > 1
    results = []
    with Progress(title, len(items), "fit") as progress:
        for result in (parallel_map if threaded else map)(job, items):
            results.append(result)
            progress.advance()
    return results


def refit(model: "Glm", source: Source, columns: Sequence[int] | Ints, **options: Any) -> Irls:
    """Fit some columns under the model's family and control. See `irls` for the options."""
    closing = partial(_extreme, model.family)
    return irls(
        source, model.family, model.control, columns=columns, closing=lambda *_: closing, **options
    )


def _extreme(family: Family, block: Block, eta: Floats, mu: Floats) -> int:
    return int(is_extreme(family, mu))


def warn_of_fits(model: "Glm", fits: Sequence[Irls]) -> None:
    """Give R's warnings about some refits, once for each way of ending."""
    for fit in {(f.converged, f.boundary, bool(f.closing)): f for f in fits}.values():
        warn_of_iterations(model.family, fit, fit.closing)


def submodels(model: "Glm", source: Source, choices: Sequence[Sequence[int]]) -> list[Irls]:
    """A fit for each choice of columns."""
    fits = each(source, "Fitting submodels", partial(refit, model, source), choices)
    warn_of_fits(model, fits)
    return fits


def working(at: Iterate, before: Iterate, block: Block) -> tuple[Floats, Floats]:
    """A fit's last residuals and, as in R, the weights from one iteration earlier."""
    return at.working_residuals(block), before.working_weights(block)


def _score_sums(rows: Working, block: Block) -> tuple[Any, float, float]:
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


def working_of(fit: Irls) -> Working:
    """The working residuals and weights of a fit, for `score`."""
    return partial(working, fit.at, fit.before)
