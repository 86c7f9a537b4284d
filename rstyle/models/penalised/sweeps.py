"""The rest of a path, once too many coefficients are in use to keep their Hessian.

Fits are made sixteen at a time, each from a guess along the path: two batches, which two cores can
share, of eight, which one instruction can.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...core.arithmetic import Floats
from ...core.threads import parallel_map
from ...output.progress import Progress
from .descent import Descent, widened
from .loops_lanes import LANES
from .path import Path
from .problem import Problem
from .stepping import NEVER, Ending, extrapolation, path_has_ended

_BATCHES = 2


def continue_path(
    problem: Problem,
    path: Path,
    l1: Floats,
    l2: Floats,
    ending: Ending = NEVER,
    progress: Progress | None = None,
) -> Iterator[Path]:
    """Yield each fit that `path` still lacks."""
    recent = list(path.take(slice(-3, None)).dense(problem.width))
    recent = recent or [np.zeros((problem.classes, problem.width))]
    losses = np.concatenate([path.losses, np.zeros(len(l1) - len(path))])
    shared = widened(problem)

    def guess(known: int, step: int) -> Floats:
        newer, older = extrapolation(l1, l2, known, step)
        if not newer:
            return recent[-1]
        third, second, last = recent
        earlier = np.where(third == 0, last - second, second - third)
        ahead = last + newer * (last - second) + older * earlier
        return (ahead * (ahead * last > 0)).clip(problem.penalty.lower, problem.penalty.upper)

    def solve(known: int, batch: range) -> Path:
        steps = np.resize(batch, LANES)  # Spare lanes repeat a fit.
        descent = Descent(problem, shared, l1[steps], l2[steps], path.null_loss)
        strong = np.maximum(2 * l1[steps] - l1[max(known - 1, 0)], 0.45 * l1[steps])
        return descent.solve(np.stack([guess(known, step) for step in steps], axis=2), strong)

    for known in range(len(path), len(l1), _BATCHES * LANES):
        steps = range(known, min(known + _BATCHES * LANES, len(l1)))
        count = 1 if len(steps) <= LANES else _BATCHES
        batches = list(parallel_map(partial(solve, known), [steps[i::count] for i in range(count)]))
        for place, step in enumerate(steps):
            lane, batch = divmod(place, count)
            fit = batches[batch].take([lane])
            yield fit
            if progress is not None:
                progress.advance()
            recent = [*recent[-2:], fit.dense(problem.width)[0]]
            losses[step] = fit.losses[0]
            family = problem.outcome.family
            if path_has_ended(ending, family, losses, step, path.null_loss, fit.df[0]):
                return
