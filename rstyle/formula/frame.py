"""The model frame: each variable evaluated on all rows, then cut to the rows that are used."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.arithmetic import Bools, Floats, Ints
from ..core.checks import check_length
from ..core.coercion import as_floats
from ..core.errors import FormulaError, InputError
from ..core.records import record
from ..core.vectors import Matrix, Vector, shortest_text
from ..frames.building import frame_of
from ..frames.labels import automatic_index, common_index, label_texts
from ..frames.missing import NaAction
from .evaluate import Evaluator
from .operators import Value, positions, vector
from .recipe import Given, Recipe
from .rows import Rows
from .syntax import Expr
from .terms import Terms, make_terms


@record
class ModelFrame:
    """The used rows of a model's variables, keyed by position in ``terms.variables``.

    `offset` is the sum of the formula's offsets and the argument. `infinite` describes the first
    infinite value, if there is one. `recipe` builds the frame again, whatever the caller's
    variables have become since.
    """

    recipe: Recipe
    terms: Terms
    variables: dict[int, Value]
    rows: Rows
    weights: Floats | None
    offset: Floats | None
    infinite: str | None

    @property
    def response(self) -> Value:
        """The left side. A one-column matrix counts as a vector."""
        if not self.terms.has_response:
            raise FormulaError(f"The formula `{self.terms.formula}` needs a response before `~`.")
        value = self.variables[0]
        return vector(value) if isinstance(value, Matrix) and value.values.shape[1] == 1 else value

    @property
    def response_name(self) -> str:
        """The left side as text."""
        return self.terms.variable_names[0]

    def to_pandas(self) -> pd.DataFrame:
        """The frame as R's ``model.frame`` shows it."""
        names = self.terms.variable_names
        columns = [(names[i], value) for i, value in self.variables.items()]
        if self.weights is not None:
            columns.append(("(weights)", Vector("double", self.weights)))
        if self.recipe.offset is not None and self.offset is not None:
            in_formula = sum(vector(self.variables[i]).values for i in self.terms.offsets)
            columns.append(("(offset)", Vector("double", self.offset - in_formula)))
        return frame_of(columns, self.rows.index)


def build_frame(recipe: Recipe) -> ModelFrame:
    """Evaluate a recipe on its training data."""
    terms = make_terms(recipe.formula, None if recipe.data is None else recipe.data.names)
    terms.warn_of_response()
    recipe = replace(recipe, memory=recipe.memory.for_refit())
    evaluate = Evaluator(recipe.data, recipe.memory)
    return assemble(recipe, terms, range(len(terms.variables)), evaluate)


def assemble(
    recipe: Recipe, terms: Terms, wanted: Iterable[int], evaluate: Evaluator
) -> ModelFrame:
    """Evaluate the `wanted` variables and the row arguments, and choose the rows."""
    values: dict[int | str, Value] = {i: evaluate(terms.variables[i]) for i in wanted}
    indexes: dict[str, pd.Index | None] = {}
    for name in ("weights", "offset", "subset"):
        argument: Expr | Given | None = getattr(recipe, name)
        if argument is not None:
            values[name] = argument.vector if isinstance(argument, Given) else evaluate(argument)
            indexes[name] = argument.labels if isinstance(argument, Given) else None
    subset = vector(values.pop("subset")) if "subset" in values else None
    if subset is not None and subset.kind != "logical":
        del indexes["subset"]
    names = {key: key if isinstance(key, str) else terms.variable_names[key] for key in values}

    index = _row_labels(recipe, {names[key]: value for key, value in values.items()}, indexes)
    chosen = None if subset is None else _chosen_rows(subset, index)
    if chosen is not None:
        values = {key: value.take(chosen) for key, value in values.items()}
    suspects = [key for key, value in values.items() if not _is_clean(value)]
    missing = {names[key]: values[key].is_na() for key in suspects}
    if chosen is not None and (chosen < 0).any():
        missing["subset"] = chosen < 0
    complete = _complete_rows(missing, recipe.na_action, Rows(index, chosen))
    if complete is not None:
        values = {key: value.take(complete) for key, value in values.items()}
    rows = Rows(index, chosen, complete, recipe.na_action == "na.exclude")

    weights = as_floats(vector(values["weights"]), "weights") if "weights" in values else None
    parts = [
        as_floats(vector(values[key]), names[key])
        for key in (*terms.offsets, "offset")
        if key in values
    ]
    offset = np.sum(parts, axis=0) if parts else None
    relevant = {0, *terms.used, *terms.offsets, "weights", "offset"} if suspects else set()
    found = (_infinite(names[key], values[key], rows) for key in suspects if key in relevant)
    variables = {key: value for key, value in values.items() if isinstance(key, int)}
    return ModelFrame(
        recipe, terms, variables, rows, weights, offset, next(filter(None, found), None)
    )


def _row_labels(
    recipe: Recipe, values: dict[str, Value], indexes: dict[str, pd.Index | None]
) -> pd.Index:
    """The index that all the inputs share, once their lengths are known to agree."""
    data = recipe.data
    if data is None and not values:
        raise FormulaError("The formula has no variables, so it needs `data` to count the rows.")
    first = next(iter(values), "")
    count, owner = (len(values[first]), f"`{first}`") if data is None else (data.rows, "the data")
    for name, value in values.items():
        check_length(name, len(value), count, owner)
    indexes = {"data": None if data is None else data.own_index, **recipe.memory.indexes, **indexes}
    index = common_index({k: v for k, v in indexes.items() if v is not None and len(v) == count})
    return automatic_index(count) if index is None else index


def _chosen_rows(subset: Vector, index: pd.Index) -> Ints:
    if subset.is_text:
        row_of = {label: row for row, label in enumerate(label_texts(index))}
        if len(row_of) < len(index):
            raise InputError("`subset` names rows, but the data's index has duplicates.")
        for label in subset.strings():
            if label not in row_of:
                raise InputError(f"`subset` has {label!r}, which is not a row of the data.")
        return np.array([row_of[label] for label in subset.strings()], dtype=np.intp)
    try:
        return positions(subset, len(index))
    except FormulaError as error:
        raise InputError(f"`subset` cannot be used: {error}.") from None


def _is_clean(value: Value) -> bool:
    if value.values.dtype.kind == "f":
        return bool(np.isfinite(value.values).all())
    assert isinstance(value, Vector)
    return not (value.is_text and value.values.min(initial=0) < 0) and value.missing is None


def _complete_rows(missing: dict[str, Bools], action: NaAction, rows: Rows) -> Bools | None:
    missing = {name: mask for name, mask in missing.items() if mask.any()}
    if not missing:
        return None
    if action == "na.fail":
        name, mask = next(iter(missing.items()))
        raise InputError(
            f"`{name}` is NA in row {rows.name(int(mask.argmax()))}, and `na_action` is na_fail."
        )
    return ~np.logical_or.reduce(list(missing.values()))


def _infinite(name: str, value: Value, rows: Rows) -> str | None:
    if value.values.dtype.kind != "f" or not np.isinf(value.values).any():
        return None
    at = tuple(np.argwhere(np.isinf(value.values))[0])
    return f"`{name}` is {shortest_text(value.values[at])} in row {rows.name(at[0])}."
