"""The model frame and the design matrix as DataFrames."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..core.public import public
from ..frames.labels import labelled_matrix
from .design import Design, build_design
from .frame import build_frame
from .recipe import make_recipe


def design_table(design: Design) -> pd.DataFrame:
    """The design matrix with its row labels and column names."""
    return labelled_matrix(design.matrix(), design.rows.index, design.encoding.column_names)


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
    if hasattr(formula, "model_frame"):
        return formula.model_frame()
    arguments = {"subset": subset, "na_action": na_action, "weights": weights, "offset": offset}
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
        return formula.model_matrix()
    recipe = make_recipe(formula, data, contrasts=contrasts or contrasts_arg)
    return design_table(build_design(recipe, drop_unused=False))
