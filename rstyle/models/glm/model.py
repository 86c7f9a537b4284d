"""``glm``: from the user's arguments to a fitted model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.arithmetic import Floats
from ...core.checks import check_flag, shown
from ...core.coercion import as_floats
from ...core.errors import InputError, warn
from ...core.public import public
from ...formula.call import Call, record_call
from ...formula.observations import Source
from ...formula.recipe import Given, row_argument
from ...frames.labels import by_name
from ..lm.arguments import check_fit, check_kept, open_source
from .control import Control, read_control
from .families import as_family, gaussian
from .response import ResponseReader, response_levels
from .result import Glm
from .statistics import fit_glm

_R_TEXT = ("formula", "subset", "weights", "offset", "etastart", "mustart")
_OWN_ARGUMENTS = (
    "family", "start", "etastart", "mustart", "control", "singular_ok", "epsilon", "maxit", "trace",
)  # fmt: skip


@public
def glm(
    formula: Any,
    family: Any = gaussian,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    start: Any = None,
    etastart: Any = None,
    mustart: Any = None,
    offset: Any = None,
    control: Control | Mapping[str, Any] | None = None,
    *,
    model: bool = True,
    x: bool = False,
    y: bool = True,
    singular_ok: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    epsilon: float | None = None,
    maxit: int | None = None,
    trace: bool | None = None,
) -> Glm:
    """Fit a generalised linear model by iteratively reweighted least squares.

    `family` is such as ``binomial``, ``"poisson"`` or ``Gamma(link="log")``. The iterations begin
    at the coefficients `start`, the linear predictors `etastart` or the means `mustart`. `control`
    is a dict or a `glm_control`, whose arguments can also be given directly. The other arguments
    are as in `lm`.

    >>> fit = glm("am ~ wt", family=binomial, data=data("mtcars"))
    >>> rprint(coef(fit))
    (Intercept)          wt
       12.04037    -4.02397
    """
    arguments = dict(locals())
    return fit_call(record_call("glm", _R_TEXT), None, **arguments)


def fit_call(call: Call, previous: Source | None, **arguments: Any) -> Glm:
    """Fit the model that the arguments of `glm` describe, or make of a `previous` one's rows."""
    check_kept(arguments)
    own = {name: arguments.pop(name) for name in _OWN_ARGUMENTS}
    family = own["family"] = as_family(own["family"])
    control = read_control(own)
    singular_ok = check_flag("singular_ok", own["singular_ok"])
    starts = {}
    for name in ("etastart", "mustart"):
        if own[name] is not None and not isinstance(own[name], str | Given):
            own[name] = row_argument(own[name], name)
        starts[name] = row_argument(own[name], name) if isinstance(own[name], str) else own[name]
    source = open_source(ResponseReader(family, **starts), previous, **arguments)
    if own["start"] is not None:
        own["start"] = _start(own["start"], source.encoding.column_names)
    start = own["start"] if own["etastart"] is None else None
    fit = fit_glm(source.for_many_passes(), family, control, start)
    check_fit(source, fit.irls.count, fit.irls.solution, singular_ok)
    if len(levels := response_levels(source.template)) > 2:
        warn(
            f"`{source.template.frame.response_name}` has {len(levels)} levels, but a binomial "
            f"model has two outcomes: {levels[0]!r} counts as failure and all others as success."
        )
    return Glm(call, source, family, control, fit, own)


def _start(start: Any, names: list[str]) -> Floats:
    values = as_floats(by_name("start", start, names), "start").copy()
    if len(values) != len(names):
        raise InputError(
            f"`start` has {len(values)} values, but there are {len(names)} coefficients: "
            f"{shown(names)}."
        )
    if not np.isfinite(values).all():
        raise InputError(f"`start` must be finite, but is {shown(values.tolist())}.")
    return values
