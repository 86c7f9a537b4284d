"""Iteratively reweighted least squares, with R's start, test of convergence and step halving.

Nothing is kept per row. An iterate is a vector of coefficients, and one pass over the blocks gives
both its deviance and the least-squares problem of the next iteration.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.errors import InputError, warn
from ...core.families import Family, weighted
from ...core.least_squares import LeastSquares, Reduction, Triangle, solve
from ...core.records import record
from ...core.threads import stop_if_abandoned
from ...formula.observations import Block, Source
from ...frames.printing import printout
from ...output.numbers import format_number
from ...output.printable import Printable
from ..lm.fit import first_reduction


@dataclass(frozen=True, repr=False)
class Control(Printable):
    """When the iterations stop, and whether they print their deviance."""

    epsilon: float = 1e-8
    maxit: int = 25
    trace: bool = False

    @property
    def tol(self) -> float:
        """The tolerance for aliased columns."""
        return min(1e-7, self.epsilon / 1000)

    def format(self, digits: int | None = None) -> str:
        return printout(asdict(self), digits=digits)


@record
class Iterate:
    """A linear predictor for every row: that of `coefficients`, or else the family's start.

    As in R, the start of a `submodel` depends on the response and the prior weights alone.
    """

    family: Family
    coefficients: Floats | None
    submodel: bool = False

    def eta(self, block: Block) -> Floats:
        """The linear predictor, with the offset."""
        if self.coefficients is not None:
            return block.linear_predictor(self.coefficients)
        if block.start is not None and not self.submodel:
            return block.start
        trials = None if self.submodel else block.trials
        return self.family.linkfun(self.family.starting_mean(block.y, block.weights, trials))

    def mu(self, block: Block) -> Floats:
        """The fitted means."""
        return self.family.linkinv(self.eta(block))

    def weighted_problem(self, block: Block) -> tuple[Floats, Floats]:
        """The working response and the root weights of the least squares that starts here."""
        eta = self.eta(block)
        return _linearised(self.family, block, eta, *self.family.link_function.mean_and_slope(eta))

    def working_weights(self, block: Block) -> Floats:
        """The weights of the least-squares problem that starts here."""
        eta, family = self.eta(block), self.family
        return weighted(family.mu_eta(eta) ** 2, block.weights) / family.variance(
            family.linkinv(eta)
        )

    def working_residuals(self, block: Block) -> Floats:
        """The residuals on the scale of the linear predictor."""
        eta = self.eta(block)
        return (block.y - self.family.linkinv(eta)) / self.family.mu_eta(eta)

    def response_residuals(self, block: Block) -> Floats:
        """The response less the fitted means."""
        return block.y - self.mu(block)

    def pearson_residuals(self, block: Block) -> Floats:
        """The residuals over their standard deviations."""
        mu = self.mu(block)
        return (block.y - mu) * np.sqrt(weighted(1 / self.family.variance(mu), block.weights))

    def deviance_residuals(self, block: Block) -> Floats:
        """The signed roots of the rows' parts of the deviance."""
        mu = self.mu(block)
        roots = np.sqrt(np.maximum(self.family.dev_resids(block.y, mu, block.weights), 0))
        return np.where(block.y > mu, roots, -roots)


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
    piece = block.reduced(reduction, *_linearised(family, block, eta, mu, slope))
    return Survey(deviance, 0, count, piece, more)


def _linearised(
    family: Family, block: Block, eta: Floats, mu: Floats, slope: Floats
) -> tuple[Floats, Floats]:
    target = (block.y - mu) / slope + (eta if block.offset is None else eta - block.offset)
    roots = np.sqrt(weighted(slope * slope, block.weights) / family.variance(mu))
    if not roots.min() > 0:  # As in R, rows with no weight or no slope drop out.
        target[roots == 0] = 0
    return target, roots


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
