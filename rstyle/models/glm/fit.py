"""Iteratively reweighted least squares, with R's start, test of convergence and step halving.

Nothing is kept per row. An iterate is a vector of coefficients, and one pass over the blocks gives
both its deviance and the least-squares problem of the next iteration.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.errors import InputError, warn
from ...core.families import Family
from ...core.least_squares import LeastSquares, Reduction, Triangle, solve
from ...core.records import record
from ...core.threads import stop_if_abandoned
from ...formula.observations import Block, Source
from ...output.numbers import format_number
from ..lm.fit import first_reduction
from .control import Control
from .iterate import Iterate, linearised

# Takes a block with its linear predictor and means, and gives more sums over it.
Extra = Callable[[Block, Floats, Floats], Any]


class Survey(NamedTuple):
    """What one pass finds at an iterate. `invalid` counts the blocks that are out of range."""

    deviance: float
    invalid: int
    used: int
    piece: Any
    extra: Any


def survey(at: Iterate, reduction: Reduction | None, extra: Extra | None, block: Block) -> Survey:
    """One block's deviance at an iterate and, under a `reduction`, its next least squares."""
    family, y, weights = at.family, block.y, block.weights
    eta = at.eta(block)
    mu, slope = family.link_function.mean_and_slope(eta)
    deviance = family.deviance(y, mu, weights)
    valid = family.link_function.valideta(eta) and family.validmu(mu)
    count = len(y) if weights is None else int(np.count_nonzero(weights))
    more = None if extra is None else extra(block, eta, mu)
    if reduction is None or not valid:
        return Survey(deviance, not valid, count, None, more)
    piece = block.reduced(reduction, *linearised(family, block, eta, mu, slope))
    return Survey(deviance, 0, count, piece, more)


@record
class Irls:
    """The end of the iterations. `solution` is the last least squares, which started at `before`.

    `opening` and `closing` are the totals of the extra sums of the first and the last pass.
    """

    solution: LeastSquares
    at: Iterate
    before: Iterate
    deviance: float
    count: int
    iterations: int
    converged: bool
    boundary: bool
    opening: Any
    closing: Any


def irls(
    source: Source,
    family: Family,
    control: Control,
    *,
    columns: Sequence[int] | Ints | None = None,
    held: Mapping[int, float] | None = None,
    start: Floats | None = None,
    opening: Extra | None = None,
    closing: Callable[[Any, Iterate, Iterate], Extra] | None = None,
) -> Irls:
    """Fit the design's `columns`, with those of `held` fixed at its values and the others at 0.

    `start` has a coefficient for every column of the design. `closing` makes the last pass's extra
    sums from the total of `opening` and the last two iterates.
    """
    width = source.encoding.width
    fixed = np.zeros(width)
    if held:
        fixed[list(held)] = list(held.values())
        columns = [j for j in (range(width) if columns is None else columns) if j not in held]
    passes = _Passes(source, first_reduction(source))
    empty = not (width if columns is None else len(columns))
    at = Iterate(family, fixed if empty else start, submodel=columns is not None)
    found = passes.run(at, True, opening)
    if found.invalid:
        raise _no_start(family)
    opened, boundary = found.extra, empty
    for iteration in range(1, control.maxit + 1):
        before, previous = at, found.deviance
        triangle = passes.triangle(before, found)
        if held:
            triangle = np.column_stack([triangle[:, :-1], triangle @ np.append(-fixed, 1)])
        solution = solve(triangle, control.tol, columns, most=found.used)
        at = Iterate(family, solution.known + fixed)
        # The pass that is expected to be the last needs the closing sums, and no least squares.
        last = iteration == control.maxit or _is_settled(triangle, before, at, previous, control)
        found = passes.run(at, not last, closing(opened, before, at) if last and closing else None)
        if control.trace and not empty:
            print(f"Deviance = {format_number(found.deviance, na='NaN')} Iterations - {iteration}")
        if found.invalid or not math.isfinite(found.deviance):
            at, found = _halved(passes, before, at, found, control)
            boundary = True
        converged = abs(found.deviance - previous) / (0.1 + abs(found.deviance)) < control.epsilon
        if converged:
            break
    closed = found.extra
    if closing is not None and closed is None:
        closed = passes.run(at, False, closing(opened, before, at)).extra
    assert at.coefficients is not None
    estimates = np.where(np.isnan(solution.coefficients), np.nan, at.coefficients)
    return Irls(
        replace(solution, coefficients=estimates),
        at,
        before,
        found.deviance,
        found.used,
        0 if empty else iteration,
        converged,
        boundary,
        opened,
        closed,
    )


def _no_start(family: Family) -> InputError:
    return InputError(
        f"cannot find valid starting values for the {family.link} link: please give `start`."
    )


@dataclass
class _Passes:
    """Runs the passes. Once cross-products have proved unsafe, it keeps to triangles."""

    source: Source
    reduction: Reduction

    def run(self, at: Iterate, reduces: bool, extra: Extra | None = None) -> Survey:
        stop_if_abandoned()
        reduction = self.reduction if reduces else None
        return self.source.reduce(
            partial(survey, at, reduction, extra), dense=reduction is Triangle
        )

    def triangle(self, at: Iterate, found: Survey) -> Floats:
        piece = self.run(at, True).piece if found.piece is None else found.piece
        triangle = piece.triangle()
        if triangle is None:
            self.reduction = Triangle
            triangle = self.run(at, True).piece.triangle()
        if not np.isfinite(triangle).all():
            if at.coefficients is None:
                raise _no_start(at.family)
            raise InputError("The working weights or responses are not finite: the fit diverged.")
        return triangle


def _is_settled(
    triangle: Floats, before: Iterate, at: Iterate, deviance: float, control: Control
) -> bool:
    """Whether the fall in deviance that the least squares promises would pass for convergence."""
    if before.coefficients is None or at.coefficients is None:
        return False
    move = triangle[:, :-1] @ (at.coefficients - before.coefficients)
    return bool(move @ move < control.epsilon * (0.1 + abs(deviance)))


def _halved(
    passes: _Passes, before: Iterate, at: Iterate, found: Survey, control: Control
) -> tuple[Iterate, Survey]:
    """Go back towards the last iterate until the deviance is finite and the means are possible."""
    if before.coefficients is None:
        raise InputError("no valid set of coefficients has been found: please give `start`.")
    faults: dict[str, Callable[[Survey], Any]] = {
        "step size truncated due to divergence": lambda s: not math.isfinite(s.deviance),
        "step size truncated: out of bounds": lambda s: s.invalid,
    }
    for warning, is_faulty in faults.items():
        if not is_faulty(found):
            continue
        warn(warning)
        for _ in range(control.maxit):
            at = Iterate(at.family, (at.coefficients + before.coefficients) / 2)  # type: ignore[operator]
            found = passes.run(at, False)
            if not is_faulty(found):
                break
        else:
            raise InputError(f"cannot correct step size in {control.maxit} halvings.")
        if control.trace:
            print(f"Step halved: new deviance = {format_number(found.deviance)}")
    return at, found
