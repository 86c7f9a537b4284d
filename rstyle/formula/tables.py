"""The model frame and the design matrix as DataFrames."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..core.coercion import as_vector
from ..core.errors import InputError
from ..core.memory import check_memory
from ..core.options import settings
from ..core.public import public
from ..frames.factors import as_factor
from ..frames.labels import labelled_matrix
from .coding import contrast_coding
from .design import Design, build_design
from .encoding import LOGICAL_LEVELS
from .frame import build_frame
from .recipe import make_recipe


def design_table(design: Design) -> pd.DataFrame:
    """The design matrix with its row labels and column names."""
    return labelled_matrix(design.matrix(), design.rows.index, design.encoding.column_names)


def _of_model(method: Any, data: Any, others: dict[str, Any]) -> pd.DataFrame:
    for name in (name for name, value in others.items() if value is not None):
        raise InputError(f"`{name}` goes with a formula; a fitted model has its own.")
    return method() if data is None else method(data=data)


@public
def model_frame(
    formula: Any,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    *,
    weights: Any = None,
    offset: Any = None,
) -> pd.DataFrame:
    """The variables of a formula, or of a fitted model, on the rows that are complete.

    >>> rprint(head(model_frame("log(dist) ~ speed", data("cars")), 2))
      log(dist) speed
    1 0.6931472     4
    2 2.3025851     4
    """
    arguments = {"subset": subset, "na_action": na_action, "weights": weights, "offset": offset}
    if hasattr(formula, "model_frame"):
        return _of_model(formula.model_frame, data, arguments)
    return build_frame(make_recipe(formula, data, **arguments)).to_pandas()


@public
def model_matrix(
    formula: Any,
    data: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    *,
    contrasts_arg: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The design matrix of a formula, or of a fitted model. Unused levels keep their columns.

    `contrasts_arg` is R's name for `contrasts`.

    >>> rprint(head(model_matrix("len ~ supp * dose", data("ToothGrowth")), 2))
      (Intercept) suppVC dose suppVC:dose
    1           1      1  0.5         0.5
    2           1      1  0.5         0.5
    """
    if hasattr(formula, "model_matrix"):
        return _of_model(formula.model_matrix, data, {"contrasts": contrasts or contrasts_arg})
    recipe = make_recipe(formula, data, contrasts=contrasts or contrasts_arg)
    return design_table(build_design(recipe, drop_unused=False))


@public
def contrasts(x: Any) -> pd.DataFrame:
    """The columns that each level of a factor gets in a model, under the default contrasts.

    >>> rprint(contrasts(data("warpbreaks")["tension"]))
      M H
    L 0 0
    M 1 0
    H 0 1
    """
    values = as_vector(x, "x")
    if not values.is_text and values.kind != "logical":
        raise InputError("`x` must be a factor, text or logical, but holds numbers.")
    levels = as_factor(values).levels if values.is_text else LOGICAL_LEVELS
    if len(levels) < 2:
        raise InputError(f"`x` has the levels {list(levels)}, and a factor needs two or more.")
    check_memory(8.0 * len(levels) ** 2, f"The contrasts of {len(levels):,} levels")
    name = settings().contrasts[values.ordered]
    coding = contrast_coding("x", levels, name)
    rows = None if name == "contr.poly" else levels
    columns = None if name in ("contr.sum", "contr.helmert") else coding.suffixes
    return labelled_matrix(coding.level_matrix(), rows, columns)
