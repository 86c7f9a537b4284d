"""Dropping or adding single terms. A linear model needs only its triangular factor for that."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.errors import warn
from ...core.least_squares import LeastSquares, column_lengths, solve
from ...formula.encoding import Encoding
from ...formula.observations import Source
from ...output.numbers import format_number
from .anova import is_nearly_perfect
from .anova_table import AnovaTable, Column, chi_square_tail, f_tail, ratio
from .arguments import open_source
from .fit import fit_linear
from .regression import Regression
from .selection_scope import Term, changed_formula, terms_of
lazy from .result import Lm


class Criterion(NamedTuple):
    """The user's `scale` (0 to estimate it), test (or None) and penalty for each parameter."""

    scale: float
    test: str | None
    k: float


class Changes(NamedTuple):
    """The rank and deviance of a model, and then of that model with each term added or dropped."""

    terms: Sequence[Term]
    adding: bool
    ranks: list[int]
    deviances: list[float]

    @property
    def dfs(self) -> Column:
        """How many parameters each change makes."""
        return [None, *(abs(rank - self.ranks[0]) for rank in self.ranks[1:])]

    def gains(self, losses: Sequence[float]) -> list[float]:
        """How much lower each measure of misfit is in the larger of the two models."""
        return [losses[0] - loss if self.adding else loss - losses[0] for loss in losses[1:]]

    def chi_square_tails(self, statistics: Sequence[float]) -> Column:
        """The p-values of a statistic for each change."""
        return list(map(chi_square_tail, [None, *statistics], self.dfs, strict=True))

    def f_tests(self, gains: Sequence[float], df_residual: int) -> Mapping[str, Column]:
        """Each gain in deviance against the mean deviance of the larger model."""
        statistics: list[float | None] = [None]
        tails: list[float | None] = [None]
        for gain, df, deviance in zip(gains, self.dfs[1:], self.deviances[1:], strict=True):
            left = df_residual - (df or 0) * self.adding
            variance = ratio(deviance if self.adding else self.deviances[0], left)
            statistics.append(ratio(gain / df, variance) if df else None)
            tails.append(f_tail(statistics[-1], df, left))
        return {"F value": statistics, "Pr(>F)": tails}

    def table(self, model: Regression, scale: float, cells: Mapping[str, Column]) -> AnovaTable:
        """The table of `drop1` or `add1`."""
        title = f"Single term {'additions' if self.adding else 'deletions'}"
        heading = [title, "\nModel:", model.formula.text()]
        if scale:
            heading.append(f"\nscale:  {format_number(scale)} \n")
        names = ["<none>", *(term.label for term in self.terms)]
        return AnovaTable(heading, names, {"Df": self.dfs, **cells})


def term_spans(encoding: Encoding, terms: Sequence[Term]) -> list[slice]:
    """The columns of each of some terms."""
    known = terms_of(encoding.terms)
    spans = {term.variables: span for term, span in zip(known, encoding.spans, strict=True)}
    return [spans.get(term.variables, slice(0, 0)) for term in terms]


def columns_without(width: int, span: slice) -> list[int]:
    """The columns of a design outside one term."""
    return [*range(span.start), *range(span.stop, width)]


def widened(model: Regression, terms: Sequence[Term]) -> tuple[Source, list[list[int]]]:
    """The rows under all the new terms; the model's own columns there, then those with each."""
    formula = changed_formula(model.terms, "+", terms)
    source = open_source(model.source.read, model.source, formula=formula)
    if (rows := source.counts[0]) < (before := model.source.counts[0]):
        warn(f"using the {rows}/{before} rows from a combined fit")
    encoding = source.encoding
    own = [0] * encoding.intercept
    for span in term_spans(encoding, terms_of(model.terms)):
        own += range(span.start, span.stop)
    spans = term_spans(encoding, terms)
    return source, [own, *(sorted({*own, *range(span.start, span.stop)}) for span in spans)]


def gaussian_misfit(rss: float, rows: int, scale: float) -> float:
    """−2 log-likelihood but for a constant, with the variance `scale`, or estimated if it is 0."""
    if scale:
        return rss / scale - rows
    return rows * math.log(rss / rows) if rss > 0 else -math.inf


def deletions(model: Lm, terms: Sequence[Term], criterion: Criterion) -> AnovaTable:
    """R's ``drop1``."""
    solution, width = model.solution, model.encoding.width
    ranks, sums = [model.rank], [model.deviance]
    for span in term_spans(model.encoding, terms):
        if model.rank == width:
            ranks.append(width - (span.stop - span.start))
            sums.append(model.deviance + _extra_squares(solution, span))
        else:
            smaller = solve(solution.reduced, model.tol, columns_without(width, span))
            ranks.append(smaller.rank)
            sums.append(model.deviance if smaller.rank == model.rank else smaller.rss)
    return _table(model, Changes(terms, False, ranks, sums), model.source.counts[0], criterion)


def _extra_squares(solution: LeastSquares, span: slice) -> float:
    """β′V⁻¹β of some coefficients: the effects, projected on their rows of R⁻¹."""
    rows = solution.r_inverse[span]
    basis = rows / math.hypot(*rows[0]) if len(rows) == 1 else np.linalg.qr(rows.T)[0].T
    projected = basis @ solution.effects
    return float(projected @ projected)


def additions(model: Lm, terms: Sequence[Term], criterion: Criterion) -> AnovaTable:
    """R's ``add1``."""
    source, choices = widened(model, terms)
    (whole,) = fit_linear(source, model.tol)
    reduced, count = whole.solution.reduced, whole.weights.count
    base = solve(reduced, model.tol, choices[0], most=count)
    alone = _with_each_column(reduced, base.kept, model.tol) if base.rank < count else {}
    ranks, sums, own = [base.rank], [base.rss], set(choices[0])
    for columns in choices[1:]:
        new = tuple(j for j in columns if j not in own)
        if len(new) == 1 and new[0] in alone:
            rank, rss = base.rank + 1, alone[new[0]]
        else:
            larger = solve(reduced, model.tol, columns, most=count)
            rank, rss = larger.rank, larger.rss
        ranks.append(rank)
        sums.append(base.rss if rank == base.rank else rss)
    return _table(model, Changes(terms, True, ranks, sums), source.counts[0], criterion)


def _with_each_column(reduced: Floats, kept: Ints, tol: float) -> dict[int, float]:
    """The RSS with any one more column, for the columns that are far from being aliased."""
    basis = np.linalg.qr(reduced[:, kept])[0]
    left = reduced - basis @ (basis.T @ reduced)
    lengths, residuals = column_lengths(left[:, :-1]), left[:, -1:]
    clear = np.flatnonzero(lengths > max(100 * tol, 1e-5) * column_lengths(reduced[:, :-1]))
    directions = left[:, clear] / lengths[clear]
    sums = np.square(residuals - directions * (residuals.T @ directions)).sum(axis=0)
    return dict(zip(clear.tolist(), sums.tolist(), strict=True))


def _table(model: Lm, changes: Changes, rows: int, criterion: Criterion) -> AnovaTable:
    if is_nearly_perfect(model):
        warn("attempting model selection on an essentially perfect fit is nonsense")
    scale, test, k = criterion
    misfits = [gaussian_misfit(rss, rows, scale) for rss in changes.deviances]
    gains = changes.gains(changes.deviances)
    cells: dict[str, Column] = {
        "Sum of Sq": [None, *gains],
        "RSS": changes.deviances,
        "Cp" if scale else "AIC": [m + k * r for m, r in zip(misfits, changes.ranks, strict=True)],
    }
    if test == "F":
        cells |= changes.f_tests(gains, model.df_residual)
    elif test is not None:
        cells["Pr(>Chi)"] = changes.chi_square_tails(changes.gains(misfits))
    return changes.table(model, scale, cells)
