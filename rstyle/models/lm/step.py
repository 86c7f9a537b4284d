"""Stepwise choice of terms: one is dropped or added at a time, for as long as AIC falls."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...core.arithmetic import r_round
from ...core.errors import InputError
from ...frames.labels import automatic_index
from ...output.numbers import format_number
from ...output.progress import Progress
from .anova_table import AnovaTable
from .selection import Criterion
from .selection_scope import Scope, Term, addable, changed_formula, droppable, terms_of
lazy from .analysis import Analysis


class Move(NamedTuple):
    """A row of the trace: an operator with its term, or with None for staying put."""

    operator: str
    term: Term | None
    cells: Mapping[str, Any]

    @property
    def label(self) -> str:
        """The row's name."""
        return "<none>" if self.term is None else f"{self.operator} {self.term.label}"


def stepwise(
    model: Analysis,
    scope: Scope,
    direction: str,
    criterion: Criterion,
    steps: int,
    trace: bool,
    keep: Callable[[Any, float], Any] | None,
) -> Any:
    """The last model of the search, with the components `anova` and `keep`."""
    rows, (edf, aic) = model.nobs(), model.extractAIC(criterion.scale, criterion.k)
    if not aic > -math.inf:
        state = "not defined" if math.isnan(aic) else "-infinity"
        raise InputError(f"AIC is {state} for this model, so `step` cannot proceed.")
    path = [("", rows - edf, model.deviance, aic)]
    kept = None if keep is None else [keep(model, aic)]
    if trace:
        _announce("Start", model, aic)
    name = "AIC"
    with Progress("step") as progress:
        for _ in range(steps):
            move = _best_move(model, scope, direction, criterion, trace)
            if move is None or move.term is None:
                break
            name = "Cp" if "Cp" in move.cells else "AIC"
            model = model.refit(changed_formula(model.terms, move.operator, [move.term]))
            if model.nobs() != rows:
                raise InputError(
                    f"number of rows in use has changed, from {rows} to {model.nobs()} at "
                    f"`{move.label}`. Drop the incomplete rows first, with `na_omit`."
                )
            previous, (edf, aic) = aic, model.extractAIC(criterion.scale, criterion.k)
            if trace:
                _announce("\nStep", model, aic)
            if aic >= previous + 1e-7:
                break
            path.append((move.label, rows - edf, model.deviance, aic))
            if keep is not None and kept is not None:
                kept.append(keep(model, aic))
            progress.advance()
    result = copy(model)
    # As in R, the call spells out a dot, and the component `anova` hides the method.
    call = model.call.updated({"formula": model.formula.expr})
    vars(result).update(call=call, anova=_path_table(path, name), keep=kept)
    return result


def _announce(title: str, model: Analysis, aic: float) -> None:
    print(f"{title}:  AIC={format_number(r_round(aic, 2))}\n{model.formula.text()}\n")


def _best_move(
    model: Analysis, scope: Scope, direction: str, criterion: Criterion, trace: bool
) -> Move | None:
    present = terms_of(model.terms)
    leaving, joining = droppable(present, scope.lower), addable(present, scope.upper)
    moves: list[Move] = []
    if leaving and direction != "forward":
        moves = _moves("-", leaving, model.deletions(leaving, criterion))
        if aliased := [move for move in moves if move.cells["Df"] == 0]:
            return aliased[-1]
    if joining and direction != "backward":
        moves += _moves("+", joining, model.additions(joining, criterion))[bool(moves) :]
    moves = [move for move in moves if move.cells["Df"] != 0]
    if not moves:
        return None
    names = list(moves[0].cells)
    values = [move.cells["Cp" if "Cp" in names else "AIC"] for move in moves]
    moves = [moves[i] for i in np.argsort(values, kind="stable")]
    if trace:
        cells = {name: [move.cells[name] for move in moves] for name in names}
        print(AnovaTable([], [move.label for move in moves], cells))
    return moves[0]


def _moves(operator: str, terms: Sequence[Term], table: AnovaTable) -> list[Move]:
    rows = zip([None, *terms], *table.cells.values(), strict=True)
    return [Move(operator, term, dict(zip(table.cells, row, strict=True))) for term, *row in rows]


def _path_table(path: Sequence[tuple[str, float, float, float]], name: str) -> pd.DataFrame:
    labels, dfs, deviances, criteria = zip(*path, strict=True)
    changes = np.abs(np.diff(deviances, prepend=np.nan))
    changes[changes < 1e-12 * np.array(deviances)] = 0  # Dropping an aliased term changes nothing.
    columns = {
        "Step": labels,
        "Df": np.diff(dfs, prepend=np.nan),
        "Deviance": changes,
        "Resid. Df": np.array(dfs),
        "Resid. Dev": np.array(deviances),
        name: np.array(criteria),
    }
    return pd.DataFrame(columns, index=automatic_index(len(path)))
