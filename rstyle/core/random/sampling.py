"""Positions drawn as R's ``sample.int`` draws them."""

import numpy as np
import pandas as pd

from ..arithmetic import Floats, Ints
from ..errors import InputError
from ..memory import check_memory
from . import sampling_loops as loops
from .driver import fast_enough, fill
from .stream import STREAM

_HASHED_POPULATION = 10_000_000
_ALIASED_WEIGHTS = 200


def sample_positions(
    population: int, size: int | None = None, replace: bool = False, weights: Floats | None = None
) -> Ints:
    """R's ``sample.int(population, size) - 1``: positions from 0."""
    size = population if size is None else size
    if size > population and not (replace and population):
        raise InputError(f"`size` is {size}, but there are only {population} values to draw.")
    check_memory(16.0 * size, f"A sample of {size:,}")
    out = np.empty(size, dtype=np.int64)
    if weights is not None:
        _weighted(out, weights, replace)
    elif replace or size < 2:
        fill(loops.with_replacement, out, population)
    elif population > _HASHED_POPULATION and size <= population / 2:
        # From a huge population R draws with replacement and discards repeats.
        out = out[:0]
        while len(out) < size:
            out = pd.unique(np.append(out, sample_positions(population, size - len(out), True)))
    else:
        fill(loops.without_replacement, out, population)
        pool = np.arange(population, dtype=np.int64 if population >> 31 else np.int32)
        fast_enough(loops.take_from_pool, size)(out, pool)
    return out


def _weighted(out: Ints, weights: Floats, replace: bool) -> None:
    usable = np.isfinite(weights) & (weights >= 0)
    if not usable.all():
        raise InputError(f"`prob` must be finite and not negative, but has {weights[~usable][0]}.")
    positive = np.count_nonzero(weights)
    if not positive or (not replace and positive < len(out)):
        raise InputError(f"`prob` has {positive} positive values, too few to draw {len(out)}.")
    count = len(weights)
    weights = weights / np.cumsum(weights)[-1]
    if replace and np.count_nonzero(count * weights > 0.1) > _ALIASED_WEIGHTS:
        _by_alias(out, count * weights)
        return
    order = np.argsort(-weights)
    if np.diff(weights[order]).all():
        weights = weights[order]
    else:  # Only R's own kind of sort leaves ties in R's order.
        order = np.arange(count)
        fast_enough(loops.heapsort_descending, 10 * count)(weights, order)
    uniforms = STREAM.take(len(out))
    if replace:
        out[:] = order[np.searchsorted(np.cumsum(weights)[:-1], uniforms)]
    else:
        fast_enough(loops.weighted_without_replacement, count * len(out) / 10)(
            uniforms, out, weights, order
        )


def _by_alias(out: Ints, shares: Floats) -> None:
    small, large = np.flatnonzero(shares < 1), np.flatnonzero(shares >= 1)
    alias = np.arange(len(shares))
    if len(small):
        queue = np.concatenate([small, large[::-1]])
        fast_enough(loops.alias_table, len(shares))(shares, queue, len(small), alias)
    fill(loops.by_alias, out, shares, alias)
