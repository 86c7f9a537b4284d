"""The training rows and new rows as numbers, from a formula or from `x` and `y`."""

from collections.abc import Sequence
from functools import cached_property
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Bools, Floats
from ...core.checks import check_length
from ...core.coercion import as_vector
from ...core.errors import FormulaError, InputError, InputTypeError
from ...core.memory import check_memory
from ...core.records import record
from ...core.vectors import Matrix, Vector, shortest_text
from ...formula.design import Design, build_design
from ...formula.recipe import Recipe, make_recipe
from ...formula.terms import Formula
from ...frames.columns import Columns, is_frame
from ...frames.factors import as_factor
from ...frames.labels import by_name, common_index, index_of
from ...frames.matrices import check_cells, read_matrix, read_new_matrix
from .settings import Settings


@record
class Training:
    """The design, and which of its columns to scale. `x` and `y` are read as ``y ~ x``.

    `labelled` is False where they were bare arrays, and so results are too.
    """

    design: Design
    to_scale: Bools
    has_formula: bool
    labelled: bool = True
    matrix_columns: Sequence[str] | None = None

    @cached_property
    def x(self) -> Floats:
        """The design matrix, unscaled."""
        return self.design.matrix()

    @property
    def names(self) -> Sequence[str]:
        """The columns' names."""
        if self.has_formula:
            return self.design.encoding.column_names
        return self.matrix_columns or [str(j + 1) for j in range(len(self.to_scale))]

    @property
    def response(self) -> Vector | None:
        """The response, if there is one."""
        frame = self.design.frame
        value = frame.response if frame.terms.has_response else None
        if isinstance(value, Matrix):
            raise InputTypeError(f"The response `{frame.response_name}` must be a single column.")
        return value

    def targets(self, settings: Settings) -> tuple[NDArray[Any], Sequence[str]]:
        """Level codes with their levels; numbers; or, for one-classification, True throughout."""
        if settings.type == "one-classification":
            return np.ones(len(self.design.rows), dtype=bool), ()
        response = self.response
        if response is None:
            raise InputError(f"{settings.type} needs a response: give `y`, or one before the `~`.")
        name = self.design.frame.response_name
        if settings.is_regression:
            if response.is_text:
                raise InputTypeError(f"{settings.type} needs numbers, but `{name}` is a factor.")
            return response.floats(), ()
        if response.kind == "double" and (fractions := response.values % 1).any():
            raise InputError(
                f"{settings.type} needs a factor or whole numbers, but `{name}` has "
                f"{shortest_text(response.values[(fractions > 0).argmax()])}."
            )
        factor = as_factor(response)
        if factor.values.min() == factor.values.max():
            raise InputError(
                f"`{name}` has only the class {factor.levels[factor.values[0]]!r}, and "
                f'{settings.type} needs two or more. For novelty detection, use type="one".'
            )
        return factor.values, tuple(factor.levels)

    def new_design(self, newdata: object, na_action: object, name: str = "newdata") -> Design:
        """The design of new rows."""
        if not self.has_formula:
            matrix = read_new_matrix(_dense(newdata), name, self.matrix_columns, len(self.to_scale))
            if len(matrix):
                check_cells(matrix, name, allow_na=True)
            newdata = Columns({"x": matrix}, ["x"], ["x"], len(matrix), matrix.index)
        return self.design.for_new_data(newdata, na_action, name=name, offset=False)


def is_formula(x: object) -> bool:
    """Whether a first argument is meant as a formula."""
    return isinstance(x, str | Formula)


def has_labels(x: object) -> bool:
    """Whether results for these rows carry an index."""
    return is_frame(x) or index_of(x) is not None


def read_training(
    x: object, y: object, data: object, scale: object, subset: object, na_action: object
) -> Training:
    """Read `svm`'s data arguments. After a formula, `y` can only be the data, given by position."""
    if is_formula(x):
        if y is not None and data is not None:
            raise InputTypeError("A formula names its response, so `y` cannot be given with it.")
        recipe = make_recipe(x, y if data is None else data, subset=subset, na_action=na_action)
        return formula_training(recipe, scale)
    if data is not None:
        raise InputTypeError('`data` goes with a formula such as "y ~ .", not with `x` and `y`.')
    matrix = check_cells(read_matrix(_dense(x), "x"), "x", allow_na=True)
    wanted, width = _scale_flags(scale, matrix.columns), matrix.values.shape[1]
    if len(wanted) not in (1, width):
        raise InputError(f"`scale` has {len(wanted)} values, but `x` has {width} columns.")
    variables: dict[str, Any] = {"x": matrix.copy()}
    if y is not None:
        variables["y"] = as_vector(y, "y").copy()
        check_length("y", len(variables["y"]), len(matrix), "`x`")
    index = common_index({"x": matrix.index, "y": index_of(y)})
    table = Columns(variables, [*variables], [*variables], len(matrix), index)
    recipe = make_recipe("~ x" if y is None else "y ~ x", table, subset=subset, na_action=na_action)
    to_scale = np.broadcast_to(wanted, width) & (not _is_sparse(x))
    labelled = has_labels(x) or index is not None
    return Training(
        build_design(recipe, intercept=False), to_scale, False, labelled, matrix.columns
    )


def formula_training(recipe: Recipe, scale: object) -> Training:
    """The training rows of a formula."""
    design = build_design(recipe, drop_unused=False, intercept=False)
    wanted = _scale_flags(scale, design.encoding.terms.labels)
    if not design.shape[1]:
        raise FormulaError(f"The formula `{recipe.formula}` has no predictors.")
    if design.frame.offset is not None:
        raise FormulaError("svm() cannot use an offset. Subtract it from the response.")
    return Training(design, _scaled_terms(design, wanted), True)


def _scale_flags(scale: object, names: Sequence[str] | None) -> Bools:
    wanted = as_vector(by_name("scale", scale, names), "scale")
    if wanted.kind != "logical" or wanted.is_na().any() or not len(wanted):
        raise InputTypeError("`scale` must be True, False, or a list with one for each variable.")
    return wanted.values


def _scaled_terms(design: Design, wanted: Bools) -> Bools:
    """As in e1071, `scale` goes by term, and a term that is a factor's name is never scaled."""
    encoding, terms = design.encoding, design.encoding.terms
    if len(wanted) not in (1, len(terms.terms), encoding.width):
        raise InputError(
            f"`scale` has {len(wanted)} values, but the formula has {len(terms.terms)} terms."
        )
    factors = {terms.variable_names[i] for i in encoding.levels}
    by_term = [
        flag and name not in factors
        for flag, name in zip(cycle(wanted), terms.labels, strict=False)
    ]
    return np.array([by_term[term - 1] for term in encoding.assign], dtype=bool)


def _is_sparse(x: object) -> bool:
    return hasattr(x, "tocsr")


def _dense(x: Any) -> object:
    if not _is_sparse(x):
        return x
    check_memory(40.0 * x.shape[0] * x.shape[1], "A sparse matrix is made dense, which")
    return x.toarray()
