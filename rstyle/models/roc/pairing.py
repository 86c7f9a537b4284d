"""Finding the two curves of a test, and whether they describe the same subjects."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...core.callsite import typed_arguments
from ...core.errors import InputError, InputTypeError, warn
from ...formula.call import argument_expr
from ...formula.deparse import deparse
from ...frames.columns import as_columns, is_frame
from ...frames.labels import common_index, index_of
from .arguments import Given, from_vectors, read_arguments, read_variables
from .building import (
    CURVE_ARGUMENTS,
    build_roc,
    check_keywords,
    existing_roc,
    refuse_curve_arguments,
)
from .curve import trace_curve
from .model import Roc
from .observations import Observations, Variables, scores_by_class

_CURVES = ("roc1", "roc2")
_VECTORS = ("response", "predictor1", "predictor2")
_KEYWORDS = (CURVE_ARGUMENTS - {"predictor", "controls", "cases"}) | {*_CURVES, *_VECTORS}


def two_curves(args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[list[Roc], str] | None:
    """The running test's curves and the text that names them; None if an NA is to be kept."""
    check_keywords(keywords, _KEYWORDS)
    curves = [existing_roc(x) for x in [*args, *(keywords[k] for k in _CURVES if k in keywords)]]
    if any(curves) or keywords.keys() & {*_CURVES}:
        if len(curves) < 2 or None in curves[:2]:
            raise InputTypeError("`roc1` and `roc2` must both be curves from roc().")
        refuse_curve_arguments(args[2:], keywords.keys() - {*_CURVES})
        typed = [a for a in typed_arguments() if a.name in (None, *_CURVES)]
        typed.sort(key=lambda a: {"roc1": 0, None: 1, "roc2": 2}[a.name])
        names = " and ".join(deparse(argument_expr(a)) for a in typed)
        return [curve for a in typed if (curve := existing_roc(a.value))], names
    given = read_arguments(_VECTORS)
    variables, names = _two_predictors(given)
    built = [curve for v in variables if (curve := build_roc(given, v))]
    if len(built) < 2:
        return None
    control, case = built[0].observations.levels
    return built, f"{names} by {variables[0].labels[0]} ({control}, {case})"


def _two_predictors(given: Given) -> tuple[list[Variables], str]:
    values = given.values
    source: str | None
    if given.method == "formula":
        variables = read_variables(given)
        source = f" in {given.text('data')}" if "data" in values else ""
    elif given.method == "default" and {"response", "predictor1"} <= values.keys():
        predictors, source = _named_predictors(given)
        response = given.text("response")
        variables = [from_vectors(values["response"], x, (response, n)) for n, x in predictors]
        common_index({name: index_of(x) for name, x in predictors})
        if source is None:
            return variables, given.text("predictor1")
    else:
        raise InputTypeError(
            'Give two curves, a formula such as "y ~ a + b", or `response`, `predictor1` and '
            "`predictor2`."
        )
    if len(variables) != 2:
        raise InputError(f"A test compares two predictors, not {len(variables)}.")
    return variables, " and ".join(v.labels[1] for v in variables) + source


def _named_predictors(given: Given) -> tuple[list[tuple[str, Any]], str | None]:
    """Each predictor's name and values, and where they are from; None for a nameless matrix."""
    first, text = given.values["predictor1"], given.text("predictor1")
    if "predictor2" in given.values:
        return [(text, first), (given.text("predictor2"), given.values["predictor2"])], ""
    if isinstance(first, np.ndarray) and first.shape[1:] == (2,):
        return [(f"{text}[, {j + 1}]", first[:, j]) for j in range(2)], None
    if not is_frame(first):
        raise InputTypeError("`predictor2` is needed unless `predictor1` has two columns.")
    table = as_columns(first, "predictor1")
    columns = [pd.Series(table.vector(n).to_array(), table.own_index) for n in table.names]
    plain = table.own_index is None
    return [
        (n, c.array if plain else c) for n, c in zip(table.names, columns, strict=True)
    ], f" in {text}"


def paired_curves(curves: list[Roc], paired: bool | None) -> list[Roc] | None:
    """The curves on the rows that both score, or None if the test is to be unpaired.

    By default they are paired where pROC pairs them: the responses must also have the same form.
    """
    first, second = (curve.observations for curve in curves)
    shared = first.with_same_subjects(second)
    if shared is None:
        if paired:
            raise InputError("The paired ROC test cannot be applied to unpaired curves.")
        return None
    if paired is False or (paired is None and not first.has_form_of(second)):
        advice = "Consider performing a paired test, with `paired=True`."
        warn(f"The ROC curves seem to be paired, but this test is unpaired. {advice}")
        return None
    return [_on_rows(curve, rows) for curve, rows in zip(curves, shared, strict=True)]


def _on_rows(curve: Roc, observations: Observations) -> Roc:
    if observations is curve.observations:
        return curve
    controls, cases = scores_by_class(observations)
    traced = trace_curve(controls, cases, curve.curve.direction)
    return replace(curve, observations=observations, curve=traced, ci=None)
