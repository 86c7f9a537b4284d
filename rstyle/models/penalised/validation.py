"""`cv_glmnet`: from its arguments to its result."""

import inspect
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from copy import deepcopy
from functools import cache, partial, update_wrapper
from typing import Any, cast

from ...core.checks import check_choice, check_flag
from ...core.errors import InputError
from ...core.executors import check_executor
from ...core.public import public, unknown_argument
from ...formula.call import Call
from ...formula.recipe import Recipe
from .arguments import read_job
from .arrays import GAUSSIAN
from .folds import choose_folds, validation_curve
from .measures import MEASURES, choose_measure
from .model import glmnet, make_glmnet, recorded
from .updating import rereadable, updated_request
from .validation_fit import fit_folds, matched
from .validation_result import CvGlmnet

_GLMNET_DEFAULTS = {name: p.default for name, p in inspect.signature(glmnet).parameters.items()}
_OWN = ("type_measure", "nfolds", "foldid", "alignment", "grouped", "keep", "parallel", "executor")
_ALL_MEASURES = ("default", "mse", "deviance", "class", "auc", "mae")


@public
def cv_glmnet(
    x: Any = None,
    y: Any = None,
    weights: Any = None,
    offset: Any = None,
    lambda_: Any = None,
    type_measure: str = "default",
    nfolds: int = 10,
    foldid: Any = None,
    alignment: str = "lambda",
    grouped: bool = True,
    keep: bool = False,
    parallel: bool = False,
    *,
    trace_it: int = 0,
    executor: Executor | None = None,
    **arguments: Any,
) -> CvGlmnet:
    """Choose glmnet's λ by cross-validation, on R's folds. Other `arguments` are `glmnet`'s.

    `type_measure` is mse, mae, deviance, class or auc. The folds run on threads, whatever
    `parallel` says, or on `executor`; the result is the same.

    >>> mtcars = data("mtcars")
    >>> set_seed(1)
    >>> cv = cv_glmnet("mpg ~ .", data=mtcars)
    >>> cv
    <BLANKLINE>
    Call:  cv.glmnet(formula = mpg ~ ., data = mtcars)
    <BLANKLINE>
    Measure: Mean-Squared Error
    <BLANKLINE>
        Lambda Index Measure    SE Nonzero
    min 0.6648    23   7.950 2.337       4
    1se 1.3993    15   9.843 3.213       3
    """
    named = {name: value for name, value in locals().items() if name != "arguments"}
    for name in sorted(arguments.keys() - _GLMNET_DEFAULTS.keys()):
        raise unknown_argument("cv_glmnet", name, frozenset([*_GLMNET_DEFAULTS, *_OWN]))
    return _validate(None, rereadable(_GLMNET_DEFAULTS | arguments | named), None)


def update_cv_glmnet(model: CvGlmnet, formula: Any, changes: Mapping[str, Any]) -> CvGlmnet:
    """The result of the running ``update``."""
    fit = model.glmnet_fit
    kept = {**fit._arguments, **model._arguments}
    return _validate(
        *updated_request(_spelt_out(), model.call, kept, fit._variables, formula, changes)
    )


@cache
def _spelt_out() -> Callable[..., CvGlmnet]:
    """`cv_glmnet`, with a signature that lists the arguments that it passes on."""
    parameters = inspect.signature(glmnet).parameters | inspect.signature(cv_glmnet).parameters
    listed = [
        p.replace(kind=p.KEYWORD_ONLY) for p in parameters.values() if p.kind != p.VAR_KEYWORD
    ]
    function: Any = update_wrapper(partial(cv_glmnet), cv_glmnet)
    function.__signature__ = inspect.Signature(listed)
    return cast(Callable[..., CvGlmnet], function)


def _validate(call: Call | None, given: Mapping[str, Any], recipe: Recipe | None) -> CvGlmnet:
    """Without a `call`, it is the running one."""
    type_measure = check_choice("type_measure", given["type_measure"], _ALL_MEASURES)
    alignment = check_choice("alignment", given["alignment"], ("lambda", "fraction"))
    grouped, keep = check_flag("grouped", given["grouped"]), check_flag("keep", given["keep"])
    check_flag("parallel", given["parallel"])
    executor = check_executor(given["executor"])
    job = read_job(given, recipe)
    inputs, sample, plan = job.inputs, job.sample.stored(), job.plan
    if plan.length < 2:
        raise InputError("Cross-validation needs more than one value of λ to choose from.")
    call = call or recorded("cv.glmnet", job)
    folds = choose_folds(inputs, given["nfolds"], given["foldid"], 2)
    measure, grouped = choose_measure(
        type_measure, grouped, sample.family, len(folds.of_row) / len(folds.names)
    )

    compressed = sample.without(None)  # First, so that the folds share its cross-products.
    whole, parts = fit_folds(sample, plan, folds, executor)
    curve = validation_curve(
        sample,
        folds,
        lambda fold: matched(sample, parts[fold], whole, alignment == "fraction"),
        measure,
        grouped=grouped,
        keep=keep,
        row_weights=inputs.response.row_weights,
    )
    own = {name.replace("_", ".") for name in _OWN}
    inner = Call("glmnet", tuple(pair for pair in call.arguments if pair[0] not in own))
    passed_on = {name: given[name] for name in _GLMNET_DEFAULTS}
    model = make_glmnet(inner, passed_on, job, compressed, whole)
    preval = None
    if curve.links is not None:
        if sample.family == GAUSSIAN:
            curve.links[:, :, 0] += (inputs.response.y - sample.y).T  # Its centre and offset.
        preval = model._by_row(curve.links, inputs.labels, model._step_labels)
    title = MEASURES[sample.family][measure]
    kept = {name: deepcopy(given[name]) for name in _OWN if name != "executor"} | {"executor": None}
    return CvGlmnet(call, model, preval, measure, title, curve._replace(links=None), folds, kept)
