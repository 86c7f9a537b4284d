"""The ways to give data: a formula, a frame with column names, two vectors, or the two classes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.callsite import typed_arguments
from ...core.checks import check_length, shown
from ...core.coercion import as_floats, as_vector
from ...core.errors import FormulaError, InputTypeError
from ...core.names import r_spelling
from ...core.public import current_invocation
from ...core.records import record
from ...core.vectors import Matrix, Vector
from ...formula.call import Call, argument_expr
from ...formula.deparse import deparse
from ...formula.evaluate import Evaluator
from ...formula.frame import assemble
from ...formula.operators import vector
from ...formula.recipe import make_recipe
from ...formula.syntax import Expr, Symbol
from ...formula.terms import Formula, as_formula, make_terms
from ...frames.columns import as_columns, is_dask, is_frame
from ...frames.factors import recoded
from ...frames.labels import common_index, index_of
from .observations import Variables

# pROC's methods, each with its own parameters in order. R writes any others as they were typed.
_PARAMETERS = {
    "formula": ("formula", "data"),
    "data.frame": ("data", "response", "predictor", "ret"),
    "default": (
        "response", "predictor", "controls", "cases", "levels", "percent", "na_rm", "direction",
        "quiet", "auc", "ci", "plot", "ci_method",
    ),
}  # fmt: skip
_POSITIONAL = {"formula": 2, "data.frame": 3, "default": 2}
_DATA = {
    "formula": {"formula", "data", "subset", "na_action"},
    "data.frame": {"data", "response", "predictor"},
    "default": {"response", "predictor", "controls", "cases"},
}
DATA_ARGUMENTS = frozenset().union(*_DATA.values())


@record
class Given:
    """The running call's arguments by name, as values and as R code, and pROC's method for them."""

    method: str
    values: Mapping[str, Any]
    code: Mapping[str, Expr]

    def text(self, name: str) -> str:
        """What the user typed for an argument."""
        return deparse(self.code[name])

    def with_predictor(self, name: str) -> Given:
        """The arguments with only one of the formula's predictors."""
        formula = Formula(as_formula(self.values["formula"]).response, Symbol(name))
        return Given(self.method, self.values, {**self.code, "formula": formula.expr})

    def call(self) -> Call:
        """The call as pROC's ``roc`` records it."""
        own = [name for name in _PARAMETERS[self.method] if name in self.code]
        names = [*own, *(name for name in self.code if name not in own)]
        return Call(f"roc.{self.method}", tuple((r_spelling(n), self.code[n]) for n in names))


def read_arguments(vectors: Sequence[str] = ("response", "predictor")) -> Given:
    """Name the running public function's arguments. `vectors` names positional vectors."""
    function, args, kwargs = current_invocation()
    first: Any = args[0] if args else kwargs.get("formula", kwargs.get("data"))
    if isinstance(first, str | Formula):
        method = "formula"
    elif is_frame(first) or is_dask(first) or kwargs.get("data") is not None:
        one_column = bool(args) and getattr(first, "shape", ())[1:] == (1,)
        method = "default" if one_column else "data.frame"
    else:
        method = "default"
    slots = _PARAMETERS[method][: _POSITIONAL[method]] if method != "default" else vectors
    free = [name for name in slots if name not in kwargs]
    if len(args) > len(free):
        raise InputTypeError(
            f"{function.__name__}() takes only {', '.join(slots)} by position. Name the others."
        )
    typed = {free.pop(0) if a.name is None else a.name: a for a in typed_arguments()}
    names = [*(name for name in typed if name not in kwargs), *kwargs]
    values = {name: typed[name].value for name in names if typed[name].value is not None}
    for name in DATA_ARGUMENTS.intersection(values) - _DATA[method]:
        others = " and ".join(f"`{slot}`" for slot in slots)
        raise InputTypeError(f"`{name}` cannot be used when the data comes as {others}.")
    code = {name: argument_expr(typed[name], name in ("formula", "subset")) for name in names}
    return Given(method, values, code)


def read_variables(given: Given) -> list[Variables]:
    """The response beside each predictor. Only a formula can have several."""
    values = given.values
    if given.method == "formula":
        return _from_formula(values)
    if "response" in values and "predictor" in values:
        if given.method == "data.frame":
            return [_from_frame(values["data"], values["response"], values["predictor"])]
        names = given.text("response"), given.text("predictor")
        return [from_vectors(values["response"], values["predictor"], names)]
    if "controls" in values and "cases" in values:
        return [_from_classes(values["controls"], values["cases"])]
    raise InputTypeError(
        'No valid data provided. Give a formula such as "y ~ score", or `response` and '
        "`predictor`, or `controls` and `cases`."
    )


def from_vectors(response: Any, predictor: Any, names: tuple[str, str]) -> Variables:
    """Two vectors, which must not have different indexes."""
    index = common_index({names[0]: index_of(response), names[1]: index_of(predictor)})
    return Variables(as_vector(response, names[0]), as_vector(predictor, names[1]), names, index)


def _from_frame(data: Any, response: Any, predictor: Any) -> Variables:
    table = as_columns(data)
    for name, value in (("response", response), ("predictor", predictor)):
        if not isinstance(value, str):
            raise InputTypeError(f"`{name}` must name a column of `data`, not be {shown(value)}.")
    names = response, predictor
    return Variables(table.vector(response), table.vector(predictor), names, table.own_index)


def _from_classes(controls: Any, cases: Any) -> Variables:
    first, second = as_vector(controls, "controls"), as_vector(cases, "cases")
    if first.ordered and second.ordered and set(first.levels) == set(second.levels):
        codes = np.concatenate([first.values, recoded(second, first.levels).values])
        scores = Vector("factor", codes, levels=first.levels, ordered=True)
    else:
        both = [as_floats(first, "controls"), as_floats(second, "cases")]
        scores = Vector("double", np.concatenate(both))
    codes = np.repeat(np.arange(2, dtype=np.int8), [len(first), len(second)])
    return Variables(Vector("factor", codes, levels=("0", "1")), scores, None)


def _from_formula(values: Mapping[str, Any]) -> list[Variables]:
    rows_by = {name: values.get(name) for name in ("subset", "na_action")}
    recipe = make_recipe(values["formula"], values.get("data"), **rows_by)
    terms = make_terms(recipe.formula, None if recipe.data is None else recipe.data.names)
    if not terms.has_response or not terms.terms or any(len(term) > 1 for term in terms.terms):
        raise FormulaError(
            f'The formula must read "y ~ score" or "y ~ a + b", not `{terms.formula}`.'
        )
    evaluate = Evaluator(recipe.data, recipe.memory)
    predictors = {i: evaluate(terms.variables[i]) for (i,) in terms.terms}
    # By default each curve drops only its own NAs, so the predictors do not choose the rows.
    frame = assemble(recipe, terms, [0, *(predictors if "na_action" in values else ())], evaluate)
    rows, found = frame.rows, []
    for i, predictor in predictors.items():
        names = frame.response_name, terms.variable_names[i]
        if isinstance(predictor, Matrix) and predictor.values.shape[1] > 1:
            raise InputTypeError(f"The predictor `{names[1]}` must be one column.")
        check_length(names[1], len(predictor), len(rows.data_index), f"`{names[0]}`")
        chosen = predictor if rows.positions is None else predictor.take(rows.positions)
        found.append(
            Variables(vector(frame.response), vector(chosen), names, rows.index, from_formula=True)
        )
    return found
