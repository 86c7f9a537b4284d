"""`ridge`, `lasso`, `elastic_net` and `logistic`, with the penalties that textbooks write."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...core.arithmetic import Floats
from ...core.checks import check_flag
from ...core.errors import InputError, InputTypeError
from ...core.public import public
from ...formula.call import Call, record_call
from ...formula.recipe import Recipe, make_recipe
from ...frames.columns import is_frame
from ...output.progress import Progress
from .arguments import penalties, per_column, sample_of
from .arrays import BINOMIAL, GAUSSIAN
from .folds import choose_folds
from .inputs import Inputs, formula_inputs
from .prediction import warn_if_unsettled
from .problem import Rules
from .response import check_classes
from .textbook_fit import cross_validate, solve
from .textbook_result import Method, Penalised
from .updating import kept_arguments, rereadable, updated_request

_RIDGE = Method("ridge", GAUSSIAN, "RSS + lambda * sum(b^2)", None, "lambda_")
_TOWARD_OBJECTIVE = "RSS + lambda * sum((b - toward)^2)"
_LASSO = Method("lasso", GAUSSIAN, "RSS + lambda * sum(|b|)", "lambda_", None)
_ELASTIC_NET = Method(
    "elastic_net", GAUSSIAN, "RSS + lambda1 * sum(|b|) + lambda2 * sum(b^2)", "lambda1", "lambda2"
)
_LOGISTIC = Method("logistic", BINOMIAL, "mean logistic loss + gamma * sum(b^2)", None, "gamma")


@public
def ridge(
    formula: Any,
    data: Any = None,
    lambda_: Any = None,
    toward: Any = None,
    *,
    standardize: bool = False,
    penalize_intercept: bool = False,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    contrasts: Any = None,
    nfolds: int = 10,
    foldid: Any = None,
) -> Penalised:
    """Ridge regression: minimise RSS + λ‖β − ξ‖², where ξ is `toward`, or else zero.

    A vector `lambda_` gives a path, and none chooses λ by cross-validation. `toward` lists the
    penalised coefficients, or names some in a dict. `standardize` penalises the coefficients of
    columns divided by their standard deviations, and reports them in the original units.

    >>> rprint(coef(ridge("mpg ~ disp + hp + wt", data("mtcars"), lambda_=5)), digits=5)
    (Intercept)        disp          hp          wt
      34.242974   -0.014154   -0.028316   -2.092826
    """
    return _called(_RIDGE, locals())


@public
def lasso(
    formula: Any,
    data: Any = None,
    lambda_: Any = None,
    *,
    standardize: bool = False,
    penalize_intercept: bool = False,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    contrasts: Any = None,
    nfolds: int = 10,
    foldid: Any = None,
) -> Penalised:
    """The lasso: minimise RSS + λ‖β‖₁. The arguments are those of `ridge`.

    >>> rprint(coef(lasso("mpg ~ cyl + drat + wt", data("mtcars"), lambda_=150)), digits=4)
    (Intercept)         cyl        drat          wt
         33.191      -2.117       0.000       0.000
    """
    return _called(_LASSO, locals())


@public
def elastic_net(
    formula: Any,
    data: Any = None,
    lambda1: Any = None,
    lambda2: Any = None,
    *,
    standardize: bool = False,
    penalize_intercept: bool = False,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    contrasts: Any = None,
    nfolds: int = 10,
    foldid: Any = None,
) -> Penalised:
    """The elastic net: minimise RSS + λ₁‖β‖₁ + λ₂‖β‖². Other arguments are those of `ridge`.

    Two vectors are taken in pairs. Cross-validation chooses each penalty that is left out.

    >>> fit = elastic_net("Fertility ~ .", data("swiss"), lambda1=1500, lambda2=300)
    >>> rprint(coef(fit)[["Examination", "Education"]], digits=4)
    Examination   Education
         0.0000     -0.5961
    """
    return _called(_ELASTIC_NET, locals())


@public
def logistic(
    formula: Any,
    data: Any = None,
    gamma: Any = None,
    *,
    standardize: bool = False,
    penalize_intercept: bool = False,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    contrasts: Any = None,
    nfolds: int = 10,
    foldid: Any = None,
) -> Penalised:
    """Penalised logistic regression: minimise the mean logistic loss + γ‖β‖².

    It models the response's second level. The other arguments are those of `ridge`.

    >>> fit = logistic("am ~ wt", data("mtcars"), gamma=0)
    >>> rprint(coef(fit), digits=4)
    (Intercept)          wt
         12.040      -4.024
    """
    return _called(_LOGISTIC, locals())


_FUNCTIONS: dict[Method, Callable[..., Penalised]] = {
    _RIDGE: ridge,
    _LASSO: lasso,
    _ELASTIC_NET: elastic_net,
    _LOGISTIC: logistic,
}


def update_penalised(model: Penalised, formula: Any, changes: Mapping[str, Any]) -> Penalised:
    """The model of the running ``update``."""
    method = next(method for method in _FUNCTIONS if method.name == model._method.name)
    call, given, recipe = updated_request(
        _FUNCTIONS[method], model.call, model._arguments, model._variables, formula, changes
    )
    assert recipe is not None
    return _fit(method, call, given, recipe)


def _called(method: Method, given: Mapping[str, Any]) -> Penalised:
    if is_frame(given["formula"]) or isinstance(given["formula"], np.ndarray):
        raise InputTypeError(
            f'{method.name}() takes a formula and its data, such as ("y ~ .", data). For a matrix '
            "`x` and a response `y`, use glmnet()."
        )
    row_arguments = {name: given[name] for name in ("weights", "subset", "na_action", "contrasts")}
    recipe = make_recipe(given["formula"], given["data"], **row_arguments)
    return _fit(method, record_call(method.name), rereadable(given), recipe)


def _fit(method: Method, call: Call, given: Mapping[str, Any], recipe: Recipe) -> Penalised:
    if given.get("toward") is not None:
        method = method._replace(objective=_TOWARD_OBJECTIVE)
    first, second = _read_penalties(method, given)
    inputs = formula_inputs(recipe, method.family, drop_unused=True)
    check_classes(inputs.response, slice(None), 1)
    rules = _read_rules(inputs, given)
    toward = _read_toward(given.get("toward"), inputs, rules)
    shifted = inputs
    if toward.any():  # β − ξ is a plain ridge fit to what ξ leaves of the response.
        guess = inputs.x.times(toward)[None]
        shifted = inputs._replace(offset=guess if inputs.offset is None else guess + inputs.offset)
    sample = sample_of(shifted, method.family, rules)
    if first is None or second is None:  # Each fold reads its own rows.
        sample = sample.stored()
    weight = float(sample.weights.sum())
    units = (2 * weight, weight) if method.family == GAUSSIAN else (1.0, 0.5)

    validation, compressed = None, sample.without(None)
    if first is None or second is None:
        folds = choose_folds(inputs, given["nfolds"], given["foldid"], 1)
        fixed = [
            None if p is None else p.item() / unit
            for p, unit in zip((first, second), units, strict=True)
        ]
        validation = cross_validate(sample, rules, folds, *fixed)
        best = [validation.curve.best]
        path = validation.path.take(best)
        first = validation.l1[best] * units[0] if first is None else first
        second = validation.l2[best] * units[1] if second is None else second
    else:
        with Progress(method.name, len(first), "fit") as progress:
            path = solve(compressed, rules, first / units[0], second / units[1], progress)
    warn_if_unsettled(path, method.family)
    is_path = any(np.ndim(given[name]) > 0 for name in method.arguments) and validation is None
    response = inputs.response._replace(
        y=inputs.response.y.copy(), weights=sample.weights, codes=None
    )
    return Penalised(
        *(call, method, inputs.variables, response, compressed, rules),
        *(np.array([first, second]), units, path, toward, is_path, validation),
        kept_arguments(given, inputs, sample),
    )


def _read_penalties(method: Method, given: Mapping[str, Any]) -> list[Floats | None]:
    """The L1 and L2 penalties, of one length; None where cross-validation is to choose."""
    values = [
        np.zeros(1)
        if name is None
        else None
        if given[name] is None
        else penalties(given[name], name)
        for name in (method.l1_argument, method.l2_argument)
    ]
    lengths = [len(value) for value in values if value is not None]
    if len(lengths) == 1 and lengths[0] > 1:
        raise InputError("To choose one penalty by cross-validation, give one value of the other.")
    if len(lengths) < 2:
        return values
    if given["foldid"] is not None:
        raise InputError("`foldid` is for choosing the penalty, so leave the penalty out.")
    if 1 < min(lengths) < max(lengths):
        raise InputError(f"`lambda1` has {lengths[0]} values, but `lambda2` has {lengths[1]}.")
    return [np.full(max(lengths), value) for value in values if value is not None]


def _read_rules(inputs: Inputs, given: Mapping[str, Any]) -> Rules:
    design = inputs.variables.design
    has_intercept = design is not None and design.encoding.intercept
    penalised = check_flag("penalize_intercept", given["penalize_intercept"])
    return Rules(
        check_flag("standardize", given["standardize"]),
        "none" if not has_intercept else "penalised" if penalised else "free",
        drops_constants=has_intercept and not penalised,
    )


def _read_toward(toward: Any, inputs: Inputs, rules: Rules) -> Floats:
    """The point that each coefficient, the intercept first, is shrunk toward."""
    point = np.zeros(inputs.variables.count + 1)
    if toward is not None:
        first = int(rules.intercept != "penalised")
        names = ["(Intercept)", *inputs.variables.labels][first:]
        point[first:] = per_column(toward, "toward", names, 0.0)
        if np.isinf(point).any():
            raise InputError("`toward` must be finite.")
    return point
