"""`glmnet`: from its arguments to its result."""

from collections.abc import Mapping
from typing import Any

from ...core.errors import warn
from ...core.public import public
from ...formula.call import Call, record_call
from ...output.progress import Progress
from .arguments import Job, read_job
from .fit import Fit, glmnet_path
from .prediction import warn_if_unsettled
from .result import Glmnet
from .sample import Sample
from .updating import kept_arguments, rereadable, updated_request


@public
def glmnet(
    x: Any = None,
    y: Any = None,
    family: Any = "gaussian",
    weights: Any = None,
    offset: Any = None,
    alpha: float = 1,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: Any = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float | None = None,
    dfmax: int | None = None,
    pmax: int | None = None,
    exclude: Any = None,
    penalty_factor: Any = None,
    lower_limits: Any = None,
    upper_limits: Any = None,
    maxit: int | None = None,
    *,
    type_gaussian: str = "covariance",
    type_logistic: str = "Newton",
    trace_it: int = 0,
    control: Mapping[str, Any] | None = None,
    formula: Any = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    contrasts: Any = None,
) -> Glmnet:
    """The lasso, ridge or elastic-net path of R's glmnet, solved to the optimum.

    It minimises deviance / 2n + λ (alpha ‖β‖₁ + (1 − alpha) ‖β‖² / 2) for falling λ. Give a matrix
    `x`, which may be sparse, and `y`; or a formula and `data`. `family` is gaussian, binomial,
    poisson or multinomial.

    >>> mtcars = data("mtcars")
    >>> fit = glmnet("mpg ~ wt + hp + qsec", data=mtcars, nlambda=3)
    >>> fit
    <BLANKLINE>
    Call:  glmnet(formula = mpg ~ wt + hp + qsec, data = mtcars, nlambda = 3)
    <BLANKLINE>
      Df  %Dev Lambda
    1  0  0.00 5.1470
    2  3 83.46 0.0515
    3  3 83.48 0.0005
    >>> rprint(coef(fit, s=1, exact=True), digits=3)
                    s=1
    (Intercept) 33.9028
    wt          -3.2518
    hp          -0.0228
    qsec         0.0000
    """
    given = rereadable(locals())
    job = read_job(given)
    return _fit(recorded("glmnet", job), given, job)


def update_glmnet(model: Glmnet, formula: Any, changes: Mapping[str, Any]) -> Glmnet:
    """The model of the running ``update``."""
    call, given, recipe = updated_request(
        glmnet, model.call, model._arguments, model._variables, formula, changes
    )
    return _fit(call, given, read_job(given, recipe))


def _fit(call: Call, given: Mapping[str, Any], job: Job) -> Glmnet:
    sample = job.sample.without(None)
    with Progress("glmnet", job.plan.length, "λ") as progress:
        fit = glmnet_path(sample, job.inputs.x.shape[0], job.plan, progress)
    return make_glmnet(call, given, job, sample, fit)


def recorded(function: str, job: Job) -> Call:
    """The running call. A formula and its data that came by position get their own names."""
    if job.inputs.variables.design is None:
        return record_call(function, ())
    call = record_call(function, ("x", "formula", "subset", "weights", "offset"))
    names: dict[str | None, str] = {"x": "formula", "y": "data"}
    arguments = [(names.get(name, name), value) for name, value in call.arguments]
    arguments.sort(key=lambda argument: (argument[0] != "formula", argument[0] != "data"))
    return Call(function, tuple(arguments))


def make_glmnet(call: Call, given: Mapping[str, Any], job: Job, sample: Sample, fit: Fit) -> Glmnet:
    """The model of a job's fit. `sample` is kept, to solve at other values of λ."""
    warn_if_unsettled(fit.path, sample.family)
    if fit.passed_pmax:
        warn(f"The path ends after {len(fit.path)} fits: the next passes `pmax` = {job.plan.pmax}.")
    inputs, weight = job.inputs, float(job.sample.weights.sum())
    rows, classes = inputs.x.shape[0], inputs.response.classes
    kept = kept_arguments(given, inputs, job.sample)
    return Glmnet(call, rows, classes, inputs.variables, sample, job.plan, fit, weight, kept)
