"""Exact quantiles of values that are spread over sorted parts and cannot be gathered.

Each wanted rank is kept between two bounds. A round counts the values under evenly spaced probes
between them, until the bounds meet or few enough values are left to fetch.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .arithmetic import Floats, quantile_of, quantile_ranks

_PROBES = 4096
_MOST_FETCHED = 4096
_ALL_BUT_SIGN = np.int64(2**63 - 1)


def sorted_keys(values: Floats) -> Any:
    """Integers in the same order as the values, sorted. Between two of them lie finitely many."""
    return _flipped(np.sort(values + 0.0).view(np.int64))


def _flipped(bits: Any) -> Any:
    return bits ^ ((bits >> 63) & _ALL_BUT_SIGN)


class _Bracket(NamedTuple):
    """The keys from `low` up to but not including `high`: `inside` of them, above `below`."""

    low: int
    high: int
    below: int
    inside: int

    def probes(self) -> Any:
        steps = range(_PROBES + 1)
        return np.array([self.low + (self.high - self.low) * step // _PROBES for step in steps])


def _look(questions: Sequence[Any], keys: Any) -> tuple[Any, ...]:
    """For two bounds, a list of the keys between them; for more probes, the count under each."""
    places = [np.searchsorted(keys, probes) for probes in questions]
    return tuple(keys[at[0] : at[1]].tolist() if len(at) == 2 else at for at in places)


def distributed_quantiles(
    total: Callable[[Callable[[Any], Any]], Any], count: int, shares: Sequence[float]
) -> list[float]:
    """R's default quantiles. `total` adds up a function of each part's `sorted_keys`."""
    ranks = {rank for share in shares for rank in quantile_ranks(count, share)[:2]}
    lowest, highest = sorted_keys(np.array([-math.inf, math.inf])).tolist()
    pending = dict.fromkeys(ranks, _Bracket(lowest, highest + 1, 0, count))
    found: dict[int, float] = {}
    while pending:
        questions = {
            bracket: np.array(bracket[:2]) if bracket.inside <= _MOST_FETCHED else bracket.probes()
            for bracket in set(pending.values())
        }
        answers = dict(zip(questions, total(partial(_look, [*questions.values()])), strict=True))
        for rank, bracket in list(pending.items()):
            answer = answers[bracket]
            if isinstance(answer, list):
                key = sorted(answer)[rank - bracket.below]
            else:
                at = int(np.searchsorted(answer, rank, side="right"))
                key, high = questions[bracket][at - 1 : at + 1].tolist()
                if high - key > 1:
                    below, through = answer[at - 1 : at + 1].tolist()
                    pending[rank] = _Bracket(key, high, below, through - below)
                    continue
            found[rank] = _flipped(np.array([key])).view(float).item()
            del pending[rank]
    return [quantile_of(found.__getitem__, count, share) for share in shares]
