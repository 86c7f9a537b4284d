"""A machine's variables as the user knows them, and its design along one or two of them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.arithmetic import Bools, Floats
from ...core.checks import check_number, shown
from ...core.coercion import as_vector
from ...core.errors import InputError, InputTypeError, suggestion
from ...core.records import record
from ...core.vectors import Matrix, Vector
from ...formula.design import Design
from ...formula.evaluate import Evaluator
from ...formula.syntax import Symbol, symbols
from ...frames.columns import Columns, as_columns
from ...frames.factors import as_factor, as_text, recoded
from .result import Svm


@record
class Scene:
    """Some complete rows: their variables, their response if known, and the support vectors."""

    fit: Svm
    variables: dict[str, Vector]
    response: Vector | None
    is_support: Bools

    def numbers(self, name: str) -> Floats:
        """A variable that can go on an axis."""
        if name not in self.variables:
            hint = suggestion(name, self.variables)
            raise InputError(f"`{name}` is not one of the machine's variables.{hint}")
        if self.variables[name].kind not in ("double", "integer", "date"):
            raise InputError(
                f"`{name}` is not numeric, so it can be in `slice` but not on an axis."
            )
        return self.variables[name].floats()

    def design_at(self, axes: Mapping[str, Floats], held: object) -> tuple[Floats, Bools]:
        """The design where `axes` say, with the other variables `held`; and where it is defined."""
        count, training = len(next(iter(axes.values()))), self.fit.training
        columns = {
            name: value.take(np.zeros(count, int)) for name, value in self._held(held).items()
        }
        columns |= {name: Vector("double", values) for name, values in axes.items()}
        if not training.has_formula:
            return np.column_stack([c.floats() for c in columns.values()]), np.ones(count, bool)
        table = Columns(columns, [*columns], [*columns], count, None)
        design = training.new_design(table, "na.omit", "slice")
        complete = design.rows.complete
        return design.matrix(), np.ones(count, bool) if complete is None else complete

    def _held(self, held: object) -> dict[str, Vector]:
        if not isinstance(held, Mapping | None):
            raise InputTypeError(f'`slice` must be a dict such as {{"x": 3}}, not {shown(held)}.')
        values = {
            name: Vector("factor", np.zeros(1, int), levels=as_factor(v).levels, ordered=v.ordered)
            if v.is_text
            else Vector(v.kind, np.zeros(1, v.values.dtype))
            for name, v in self.variables.items()
        }
        for name, value in (held or {}).items():
            if name not in values:
                hint = suggestion(name, values)
                raise InputError(f"`slice` names `{name}`, which the machine does not use.{hint}")
            values[name] = as_vector(value, f"slice[{name!r}]")
            if len(values[name]) != 1 or values[name].is_na().any():
                raise InputError(f"`slice` must hold `{name}` at one value, not {shown(value)}.")
            if not self.fit.training.has_formula:
                check_number(f"slice[{name!r}]", value)
        return values


def make_scene(fit: Svm, data: Any) -> Scene:
    """The training rows, or the rows of `data`."""
    training = fit.training
    design = training.design if data is None else training.new_design(data, "na.omit", "data")
    if not len(design.rows):
        raise InputError("`data` has no complete row to plot.")
    if data is None or np.array_equal(x := design.matrix(), training.x):
        is_support = np.isin(np.arange(len(design.rows)), fit.machine.index)
        return Scene(fit, _variables(fit, design), training.response, is_support)
    supports = {row.tobytes() for row in training.x[fit.machine.index]}
    is_support = np.array([row.tobytes() in supports for row in x])
    return Scene(fit, _variables(fit, design), _new_response(fit, design, data), is_support)


def _variables(fit: Svm, design: Design) -> dict[str, Vector]:
    if not fit.training.has_formula:
        columns = (Vector("double", column) for column in design.matrix().T)
        return dict(zip(fit.training.names, columns, strict=True))
    terms, recipe, rows = design.encoding.terms, design.frame.recipe, design.rows
    names = dict.fromkeys(name for i in terms.used for name in symbols(terms.variables[i]))
    evaluate, variables = Evaluator(recipe.data, recipe.memory, new="data"), {}
    for name in names:
        value = evaluate(Symbol(name))
        if len(value) == len(rows.data_index):
            if isinstance(value, Matrix):
                raise InputError(f"plot() needs separate variables, but `{name}` is a matrix.")
            variables[name] = value if rows.positions is None else value.take(rows.positions)
    return variables


def _new_response(fit: Svm, design: Design, data: Any) -> Vector | None:
    recipe = design.frame.recipe
    expr = recipe.formula.response
    if not fit.training.has_formula or expr is None:
        return None
    if not all(name in as_columns(data) for name in symbols(expr)):
        return None
    response: Any = Evaluator(recipe.data, recipe.memory.for_refit())(expr)
    return response if design.rows.positions is None else response.take(design.rows.positions)


def class_codes(scene: Scene) -> Any:
    """Each row's position among the machine's levels; −1 where it has none."""
    if scene.response is None or not scene.fit.level_names:
        return np.full(len(scene.is_support), -1)
    return recoded(as_text(scene.response), scene.fit.level_names).values
