"""`cv_glmnet`: from its arguments to its result."""

import inspect
from concurrent.futures import Executor
from typing import Any

from ...core.checks import check_choice, check_flag
from ...core.errors import InputError
from ...core.executors import check_executor
from ...core.public import public, unknown_argument
from ...formula.call import Call
from .arguments import read_job
from .arrays import GAUSSIAN
from .folds import choose_folds, validation_curve
from .measures import MEASURES, choose_measure
from .model import glmnet, make_glmnet, recorded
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
    for name in sorted(arguments.keys() - _GLMNET_DEFAULTS.keys()):
        raise unknown_argument("cv_glmnet", name, frozenset([*_GLMNET_DEFAULTS, *_OWN]))
    type_measure = check_choice("type_measure", type_measure, _ALL_MEASURES)
    by_fraction = check_choice("alignment", alignment, ("lambda", "fraction")) == "fraction"
    grouped, keep = check_flag("grouped", grouped), check_flag("keep", keep)
    check_flag("parallel", parallel)
    executor = check_executor(executor)
    given = {
        "x": x,
        "y": y,
        "weights": weights,
        "offset": offset,
        "lambda_": lambda_,
        "trace_it": trace_it,
    }
    job = read_job(_GLMNET_DEFAULTS | given | arguments)
    inputs, sample, plan = job
    if plan.length < 2:
        raise InputError("Cross-validation needs more than one value of λ to choose from.")
    call = recorded("cv.glmnet", job)
    folds = choose_folds(inputs, nfolds, foldid, 2)
    measure, grouped = choose_measure(
        type_measure, grouped, sample.family, len(folds.of_row) / len(folds.names)
    )

    compressed = sample.without(None)  # First, so that the folds share its cross-products.
    whole, parts = fit_folds(sample, plan, folds, executor)
    curve = validation_curve(
        sample,
        folds,
        lambda fold: matched(sample, parts[fold], whole, by_fraction),
        measure,
        grouped=grouped,
        keep=keep,
        row_weights=inputs.response.row_weights,
    )
    own = {name.replace("_", ".") for name in _OWN}
    inner = Call("glmnet", tuple(pair for pair in call.arguments if pair[0] not in own))
    model = make_glmnet(inner, job, compressed, whole)
    preval = None
    if curve.links is not None:
        if sample.family == GAUSSIAN:
            curve.links[:, :, 0] += (inputs.response.y - sample.y).T  # Its centre and offset.
        preval = model._by_row(curve.links, inputs.labels, model._step_labels)
    title = MEASURES[sample.family][measure]
    return CvGlmnet(call, model, preval, measure, title, curve._replace(links=None), folds)
