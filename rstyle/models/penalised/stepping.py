"""Rules for stepping along a path. The solvers share them, compiled or not."""

import sys
from typing import NamedTuple

from ...core.arithmetic import Floats
from .arrays import GAUSSIAN, POISSON


class Ending(NamedTuple):
    """glmnet's rules for ending a path early, under the names of ``glmnet.control``."""

    mnlam: int = 5
    fdev: float = 1e-5
    devmax: float = 0.999
    dfmax: int = sys.maxsize


NEVER = Ending(mnlam=sys.maxsize)


def path_has_ended(
    ending: Ending, family: int, losses: Floats, step: int, null_loss: float, df: int
) -> bool:
    """Whether the fit at `step` is too large, nearly saturated, or no longer an improvement."""
    if step + 1 < ending.mnlam:
        return False
    explained = 1 - losses[step] / null_loss
    if family == POISSON:
        gain, least = losses[step + 1 - ending.mnlam] - losses[step], 10 * ending.fdev * explained
    else:
        gain = losses[step - 1] - losses[step]
        least = ending.fdev * (explained if family == GAUSSIAN else 1.0)
    stalled = ending.fdev > 0 and gain / null_loss < least
    return stalled or explained > ending.devmax or df > ending.dfmax


def extrapolation(l1: Floats, l2: Floats, known: int, step: int) -> tuple[float, float]:
    """The multiples of the last two changes that carry a parabola on to `step`.

    The parabola goes through the last three of the `known` fits. Both are 0 where it is unsafe.
    """
    if known < 4:  # The first fit may be at an infinite strength.
        return 0.0, 0.0
    ahead = l1[known - 1] + l2[known - 1] - l1[step] - l2[step]
    last = l1[known - 2] + l2[known - 2] - l1[known - 1] - l2[known - 1]
    before = l1[known - 3] + l2[known - 3] - l1[known - 2] - l2[known - 2]
    if not (0 < ahead <= 1.01 * (step + 1 - known) * last and last <= 1.01 * before):
        return 0.0, 0.0
    bend = ahead * (ahead + last) / (last + before)
    return (ahead + bend) / last, -bend / before
