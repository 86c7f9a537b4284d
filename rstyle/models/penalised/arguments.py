"""Checking glmnet's arguments."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.checks import check_choice, check_count, check_flag, check_number, shown
from ...core.coercion import as_floats, as_vector
from ...core.errors import InputError, InputTypeError, suggestion, warn
from ...formula.recipe import Recipe, make_recipe
from ...formula.terms import Formula
from ...frames.labels import label_texts
from .fit import Plan
from .inputs import Inputs, Variables, formula_inputs, matrix_inputs
from .problem import TOLERANCE, Rules
from .response import check_classes, check_family
from .sample import Sample, make_sample
from .stepping import Ending

_CONTROLS = ("thresh", "maxit", "dfmax", "pmax", "fdev", "devmax", "mnlam")
_MOST_LAMBDAS = 100_000


class Job(NamedTuple):
    """Everything that a call of glmnet asks for, checked."""

    inputs: Inputs
    sample: Sample
    plan: Plan


def read_job(given: Mapping[str, Any], recipe: Recipe | None = None) -> Job:
    """Check glmnet's arguments, which `given` has by name. A `recipe` stands for a formula's."""
    family = check_family(given["family"])
    inputs = _read_inputs(given, family, recipe)
    if inputs.x.shape[0] < 2:
        raise InputError("There is only one row, and a fit needs at least two.")
    if check_classes(inputs.response, slice(None), 2) < 8 and inputs.response.classes:
        warn("A class has fewer than 8 rows, so its coefficients are unreliable.")
    plan = _read_plan(given, inputs.variables)
    return Job(inputs, sample_of(inputs, family, plan.rules), plan)


def sample_of(inputs: Inputs, family: int, rules: Rules) -> Sample:
    """The solvers' own copy of the data."""
    y, weights, *_ = inputs.response
    return make_sample(family, inputs.x, y, weights, inputs.offset, rules.intercept == "free")


def _read_inputs(given: Mapping[str, Any], family: int, recipe: Recipe | None) -> Inputs:
    if recipe is not None:
        return formula_inputs(recipe, family, drop_unused=False)
    x, y, formula, data = (given[name] for name in ("x", "y", "formula", "data"))
    if formula is None and isinstance(x, str | Formula):
        formula, x = x, None
        if data is None:
            data, y = y, None
    if formula is None:
        for name in ("data", "subset", "na_action", "contrasts"):
            if given[name] is not None:
                raise InputTypeError(f"`{name}` needs a formula in place of the matrix `x`.")
        return matrix_inputs(x, y, family, given["weights"], given["offset"])
    if x is not None or y is not None:
        raise InputTypeError("Give either `x` and `y`, or a formula and `data`, not both.")
    names = ("weights", "offset", "subset", "na_action", "contrasts")
    recipe = make_recipe(formula, data, **{name: given[name] for name in names})
    return formula_inputs(recipe, family, drop_unused=False)


def penalties(values: object, name: str) -> Floats:
    """One or more finite penalties, none negative, as a new array."""
    numbers = as_floats(values, name).copy()
    if not 0 < len(numbers) <= _MOST_LAMBDAS:
        raise InputError(f"`{name}` must have 1 to {_MOST_LAMBDAS:,} values, not {len(numbers):,}.")
    if not (usable := np.isfinite(numbers) & (numbers >= 0)).all():
        raise InputError(f"`{name}` must be finite and not negative, not {numbers[~usable][0]:g}.")
    return numbers


def per_column(values: Any, name: str, labels: list[str], default: float) -> Floats:
    """A number for each column: a scalar, a vector, or a dict or Series by the columns' names."""
    by_name = isinstance(values, pd.Series) and not pd.api.types.is_numeric_dtype(values.index)
    if by_name or isinstance(values, Mapping):
        named = pd.Series(values)
        places = {label: j for j, label in enumerate(labels)}
        numbers = np.full(len(labels), default)
        for label, number in zip(label_texts(named.index), as_floats(named, name), strict=True):
            if label not in places:
                hint = suggestion(label, labels) or f" They are {shown(labels)}."
                raise InputError(
                    f"`{name}` names `{label}`, which is not a penalised column.{hint}"
                )
            numbers[places[label]] = number
    else:
        numbers = as_floats(values, name)
        if len(numbers) not in (1, len(labels)):
            raise InputError(
                f"`{name}` has {len(numbers)} values, but there are {len(labels)} penalised "
                f"columns: {shown(labels)}."
            )
        numbers = np.full(len(labels), numbers)
    if np.isnan(numbers).any():
        raise InputError(f"`{name}` is NA for `{labels[np.isnan(numbers).argmax()]}`.")
    return numbers


def _read_plan(given: Mapping[str, Any], variables: Variables) -> Plan:
    control = _read_control(given)
    rules, has_zero_limit = _read_rules(given, variables, control)
    lambdas, ratio = given["lambda_"], given["lambda_min_ratio"]
    dfmax = check_count("dfmax", control.get("dfmax", variables.count + 1))
    usual = Ending()
    fdev = check_number("fdev", control.get("fdev", usual.fdev), at_least=0)
    ending = Ending(
        check_count("mnlam", control.get("mnlam", usual.mnlam), at_least=2),
        0.0 if has_zero_limit else fdev,  # A coefficient held at zero can stall a path for a while.
        check_number("devmax", control.get("devmax", usual.devmax), above=0, at_most=1),
        dfmax,
    )
    return Plan(
        rules,
        check_number("alpha", given["alpha"], at_least=0, at_most=1),
        None if lambdas is None else -np.sort(-penalties(lambdas, "lambda_")),
        check_count("nlambda", given["nlambda"], at_least=1, at_most=_MOST_LAMBDAS),
        None if ratio is None else check_number("lambda_min_ratio", ratio, at_least=0, below=1),
        ending,
        check_count("pmax", control.get("pmax", 2 * dfmax + 20)),
    )


def _read_control(given: Mapping[str, Any]) -> dict[str, Any]:
    control = {} if given["control"] is None else given["control"]
    if not isinstance(control, Mapping):
        raise InputTypeError(
            f'`control` must be a dict such as {{"fdev": 0}}, not {shown(control)}.'
        )
    for name in control.keys() - set(_CONTROLS):
        hint = suggestion(name, _CONTROLS) or f" It takes {', '.join(_CONTROLS)}."
        raise InputError(f"`control` has no setting {name!r}.{hint}")
    merged = {name: given.get(name) for name in _CONTROLS} | dict(control)
    merged = {name: value for name, value in merged.items() if value is not None}
    # R's choices of solver and of progress bar, none of which bears on the optimum.
    check_count("maxit", merged.get("maxit", 1), at_least=1)
    check_choice("type_gaussian", given["type_gaussian"], ("covariance", "naive"))
    check_choice("type_logistic", given["type_logistic"], ("Newton", "modified.Newton"))
    check_flag("trace_it", given["trace_it"])
    return merged


def _read_rules(
    given: Mapping[str, Any], variables: Variables, control: Mapping[str, Any]
) -> tuple[Rules, bool]:
    """The rules, and whether the user put any limit at zero."""

    def read(name: str, default: float) -> Floats:
        if given[name] is None or given[name] is default:
            return np.full(variables.count, default)
        return per_column(given[name], name, variables.labels, default)

    factors = read("penalty_factor", 1.0)
    lower, upper = read("lower_limits", -np.inf), read("upper_limits", np.inf)
    for name, wrong, side in [
        ("penalty_factor", factors[factors < 0], "negative"),
        ("lower_limits", lower[lower > 0], "positive"),
        ("upper_limits", upper[upper < 0], "negative"),
    ]:
        if len(wrong):
            raise InputError(f"`{name}` must not be {side}, but has {wrong[0]:g}.")
    has_zero_limit = not (lower.all() and upper.all())
    excluded = np.isinf(factors)
    if given["exclude"] is not None:
        excluded[_excluded(given["exclude"], variables.labels)] = True
    factors[excluded], lower[excluded], upper[excluded] = 1, 0, 0
    if not factors.any():
        raise InputError("Every `penalty_factor` is zero, so nothing is penalised.")
    thresh = check_number("thresh", control.get("thresh", TOLERANCE), above=0)
    rules = Rules(
        check_flag("standardize", given["standardize"]),
        "free" if check_flag("intercept", given["intercept"]) else "none",
        factors * (len(factors) / factors.sum()),
        lower,
        upper,
        tolerance=min(max(thresh, 1e-22), TOLERANCE),
    )
    return rules, has_zero_limit


def _excluded(exclude: object, labels: list[str]) -> list[int]:
    """The positions, from 0, of columns given by name or by position from 1."""
    vector = as_vector(exclude, "exclude")
    if vector.is_text:
        named = per_column(dict.fromkeys(vector.strings(), 1), "exclude", labels, 0.0)
        return list(np.flatnonzero(named))
    positions = vector.values.tolist()
    return [check_count("exclude", j, at_least=1, at_most=len(labels)) - 1 for j in positions]
