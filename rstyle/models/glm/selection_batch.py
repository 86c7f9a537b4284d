"""Iterating many submodels of one design side by side.

One pass over the rows serves them all, and all their weighted cross-products come from one matrix
product. They take the steps that `irls` would take. A submodel that needs any of its safeguards,
against aliased columns, lost digits or impossible means, is given up and left to it.
"""

from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np

from ...core.arithmetic import Bools, Floats
from ...core.families import Family, weighted
from ...core.least_squares import HARMLESS_INFLATION
from ...core.threads import parallel_map, spans, stop_if_abandoned
from ...formula.observations import Block, Source, added
from .control import Control
from .convergence import is_extreme
from .iterate import Iterate

_CHUNK_CELLS = 1 << 16
_PAIR_CELLS = 1 << 22
_upper = lru_cache(maxsize=8)(np.triu_indices)


class Submodel(NamedTuple):
    """A fit, with its last two iterates."""

    rank: int
    deviance: float
    at: Iterate
    before: Iterate


class _Sums(NamedTuple):
    """A row for each submodel. `products` are the upper triangle of X′WX, and `targets` X′Wz."""

    deviances: Floats
    faults: int
    products: Any  # None if no submodel is going on, and so is `targets`.
    targets: Any


def fit_together(
    source: Source,
    family: Family,
    control: Control,
    free: Bools,
    held: Floats,
    start: Floats | None,
) -> list[Submodel | None]:
    """Fit each row's `free` columns, with the others at `held`; None where it was given up."""
    fits: list[Submodel | None] = [None] * len(free)
    active, at = np.arange(len(free)), start
    sums = source.reduce(partial(_survey, family, at, None), dense=True)
    deviances = np.broadcast_to(sums.deviances, len(free))
    for _ in range(0 if sums.faults else control.maxit):
        stop_if_abandoned()
        before, previous = at, deviances
        at, safe, promised = _step(sums, free[active], held[active], before)
        # A submodel whose step promises far less than counts as a change will need no further one.
        going = safe & (4 * promised >= control.epsilon * (0.1 + np.abs(previous)))
        if not safe.any():
            break
        at[~safe] = at[safe.argmax()]
        sums = source.reduce(partial(_survey, family, at, going), dense=True)
        if sums.faults:
            break
        deviances = sums.deviances
        settled = np.abs(deviances - previous) / (0.1 + np.abs(deviances)) < control.epsilon
        for i in np.flatnonzero(safe & settled):
            iterates = (
                Iterate(family, at[i]),
                Iterate(family, None if before is None else before[i], submodel=True),
            )
            fits[active[i]] = Submodel(int(free[active[i]].sum()), float(deviances[i]), *iterates)
        left = going & ~settled
        if not left.any():
            break
        sums = sums._replace(products=sums.products[left[going]], targets=sums.targets[left[going]])
        active, at, deviances = active[left], at[left], deviances[left]
    return fits


@np.errstate(all="ignore")
def _step(
    sums: _Sums, free: Bools, held: Floats, before: Floats | None
) -> tuple[Floats, Bools, Floats]:
    """The next coefficients, which can be trusted, and the fall in deviance that they promise."""
    count, width = free.shape
    rows, columns = _upper(width)
    products = np.empty((count, width, width))
    products[:, rows, columns] = products[:, columns, rows] = sums.products
    system = np.where(free[:, :, None] & free[:, None, :], products, np.eye(width))
    scales = 1 / np.sqrt(system.diagonal(axis1=1, axis2=2))
    try:
        inverse = np.linalg.inv(system * scales[:, :, None] * scales[:, None, :])
    except np.linalg.LinAlgError:
        inverse = np.full_like(system, np.nan)
    safe = (np.abs(inverse) < HARMLESS_INFLATION).all(axis=(1, 2))
    targets: Any = free * scales * (sums.targets - _times(products, held))
    at = np.where(free, scales * _times(inverse, targets), held)
    if before is None:
        return at, safe, np.full(count, np.inf)
    return at, safe, ((at - before) * _times(products, at - before)).sum(axis=1)


def _times(matrices: Any, vectors: Floats) -> Any:
    return (matrices @ vectors[:, :, None])[:, :, 0]


def _survey(family: Family, at: Floats | None, going: Bools | None, block: Block) -> _Sums:
    """The sums of a block. Only the submodels that are `going` (None: all) get products."""
    columns = block.matrix().T
    count = 1 if at is None else len(at)
    size = max(128, min(_CHUNK_CELLS // count, _PAIR_CELLS // len(columns) ** 2))
    start: Any = Iterate(family, None, submodel=True).eta(block) if at is None else None

    def chunk_sums(rows: slice) -> _Sums:
        y, x = block.y[rows], columns[:, rows]
        weights = None if block.weights is None else block.weights[rows]
        offset = 0.0 if block.offset is None else block.offset[rows]
        predictor = start[None, rows] if at is None else at @ x + offset
        mu = family.linkinv(predictor)
        deviances = family.dev_resids(y, mu, weights).sum(axis=1)
        valid = family.link_function.valideta(predictor) and family.validmu(mu)
        fault = int(not valid or not np.isfinite(deviances).all() or is_extreme(family, mu))
        if going is not None and not going.any():
            return _Sums(deviances, fault, None, None)
        if going is not None and not going.all():
            predictor, mu = predictor[going], mu[going]
        slope = family.mu_eta(predictor)
        pull = weighted(slope / family.variance(mu), weights)
        working = pull * slope
        targets = (pull * (y - mu) + working * (predictor - offset)) @ x.T
        return _Sums(deviances, fault, _weighted_products(x, working), targets)

    chunks = spans(len(block), size)
    return reduce(added, (parallel_map if len(chunks) > 1 else map)(chunk_sums, chunks))


def _weighted_products(x: Floats, weights: Floats) -> Floats:
    """The upper triangle of X′WX, row by row, for each row of weights. `x` is X′."""
    width = len(x)
    if 4 * len(weights) < width:
        rows, columns = _upper(width)
        return np.array([((x * row) @ x.T)[rows, columns] for row in weights])
    pairs, done = np.empty((width * (width + 1) // 2, x.shape[1])), 0
    for j in range(width):
        np.multiply(x[j:], x[j], out=pairs[done : done + width - j])
        done += width - j
    return weights @ pairs.T
