"""A regression as the three tables of R's broom: of coefficients, of the model and of rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.checks import check_flag
from ...core.errors import InputError
from ...core.vectors import Vector
from ...formula.evaluate import Evaluator
from ...formula.staleness import check_row_order
from ...formula.syntax import symbols
from ...frames.building import as_data_frame
from ...frames.labels import automatic_index, common_index, index_of
from .influence import Influence
from .regression import Regression
lazy from .analysis import Analysis

_NUMBERS = ("estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high")


def coefficient_rows(
    model: Analysis, conf_int: bool, conf_level: float, exponentiate: bool
) -> pd.DataFrame:
    """A row for each coefficient; NaN for an aliased one."""
    conf_int = check_flag("conf_int", conf_int)
    values = np.full((6 if conf_int else 4, model.encoding.width), np.nan)
    values[:4, model.solution.kept] = model.summary().table
    if conf_int:
        values[4:] = model.limits(conf_level).T
    if check_flag("exponentiate", exponentiate):
        values[0], values[4:] = np.exp(values[0]), np.exp(values[4:])
    return term_rows(model.names(), values)


def term_rows(terms: list[str], values: Floats) -> pd.DataFrame:
    """A row for each term, with its estimate, error, statistic, p-value and any limits."""
    columns = {"term": terms, **dict(zip(_NUMBERS, values, strict=False))}
    return pd.DataFrame(columns, index=automatic_index(values.shape[1]))


def model_row(model: Regression, leading: Mapping[str, float]) -> pd.DataFrame:
    """One row: some statistics of its kind of model, then those that every regression has."""
    columns = {
        **leading,
        "logLik": float(model.logLik()),
        "AIC": model.AIC(),
        "BIC": model.BIC(),
        "deviance": model.deviance,
        "df.residual": model.df_residual,
        "nobs": model.nobs(),
    }
    return pd.DataFrame(columns, index=automatic_index(1))


def prediction_columns(prediction: Any, se_fit: bool) -> dict[str, pd.Series]:
    """The result of `predict`, under broom's names."""
    fit = prediction.fit if se_fit else prediction
    columns = {".fitted": fit}
    if fit.ndim == 2:
        columns = {".fitted": fit["fit"], ".lower": fit["lwr"], ".upper": fit["upr"]}
    return {**columns, ".se.fit": prediction.se_fit} if se_fit else columns


def new_rows(newdata: Any, columns: Mapping[str, Any]) -> pd.DataFrame:
    """New data with more columns."""
    frame = as_data_frame(newdata, "newdata")
    return frame.assign(**{name: np.asarray(column) for name, column in columns.items()})


def new_response(model: Regression, newdata: Any) -> Floats | None:
    """The response in new data, if that has its variables."""
    recipe, response = (
        model.source.template.frame.recipe.updated(data=newdata),
        model.formula.response,
    )
    assert response is not None and recipe.data is not None
    if not all(name in recipe.data for name in symbols(response)):
        return None
    value = Evaluator(recipe.data, recipe.memory, new="newdata")(response)
    return (
        None if isinstance(value, Vector) and value.is_text else value.values.astype(float).ravel()
    )


def training_rows(
    influence: Influence, data: Any, columns: Mapping[str, pd.Series], standardised: Floats
) -> pd.DataFrame:
    """The model frame, or the user's `data`, with `columns` and the measures of influence."""
    rows = influence.design.rows
    used = rows.complete if rows.pads and rows.complete is not None else slice(None)
    added = {name: column.to_numpy()[used] for name, column in columns.items()}
    for name, values, weightless in (
        (".hat", influence.hat, 0.0),
        (".sigma", influence.sigma, 0.0),
        (".cooksd", influence.cooks_distance(), 0.0),
        (".std.resid", standardised, np.nan),
    ):
        added[name] = np.full(len(rows), weightless)
        added[name][influence.counted] = values
    frame = influence.model.model_frame() if data is None else as_data_frame(data, "data")
    extra = pd.DataFrame(added, copy=False)
    if data is not None and len(frame) == len(rows.data_index):
        common_index({"the model's data": rows.data_index, "data": index_of(data)})
        check_row_order(influence.design, data, "data")
        if rows.positions is not None:
            places = np.full(len(frame), -1)
            places[rows.positions] = np.arange(len(rows))
            extra = extra.reindex(places)
    elif len(frame) == len(rows):
        common_index({"the model's rows": rows.index, "data": index_of(data)})
    else:
        raise InputError(
            f"`data` has {len(frame)} rows, but the model was fitted to {len(rows)} of "
            f"{len(rows.data_index)}. For other rows, use `newdata=`."
        )
    frame = frame.drop(columns=list(added), errors="ignore")
    return pd.concat([frame, extra.set_axis(frame.index)], axis=1)
