"""``lm``: from the user's arguments to a fitted model."""

from collections.abc import Mapping
from typing import Any

from ...core.checks import check_flag, check_number
from ...core.public import public
from ...formula.call import Call, record_call
from ...formula.design import Design
from ...formula.observations import Response, Source
from .arguments import check_fit, check_kept, numeric_response, open_source
from .fit import fit_linear
from .multiple import MultipleLm
from .result import Lm


@public
def lm(
    formula: Any,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: Any = None,
    *,
    model: bool = True,
    x: bool = False,
    y: bool = False,
    qr: bool = True,
    singular_ok: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float = 1e-7,
) -> Lm:
    """Fit a linear model by least squares.

    `data` is a frame of pandas, Polars, PyArrow or Dask, or a dict. `subset`, `weights` and
    `offset` are vectors, or R text to evaluate in it. A column is aliased, and its coefficient
    NaN, if the earlier ones leave under `tol` of its length unexplained; ``singular_ok=False``
    makes that an error. ``cbind(y1, y2) ~ x`` fits several responses at once. The components
    `model`, `x`, `y` and `qr` are computed on demand, so their switches change nothing.

    >>> cars = data("cars")
    >>> lm("dist ~ speed", data=cars)
    <BLANKLINE>
    Call:
    lm(formula = dist ~ speed, data = cars)
    <BLANKLINE>
    Coefficients:
    (Intercept)        speed
        -17.579        3.932
    <BLANKLINE>
    """
    arguments = dict(locals())
    return fit_lm(record_call("lm"), None, **arguments)


def fit_lm(
    call: Call, previous: Source | None, singular_ok: bool = True, tol: float = 1e-7, **data: Any
) -> Any:
    """Fit the model that the `data` arguments describe, or make of a `previous` one's."""
    singular_ok = check_flag("singular_ok", singular_ok)
    tol = check_number("tol", tol, at_least=0, below=1)
    check_kept(data)
    source = open_source(_read_response, previous, **data)
    fits = fit_linear(source, tol)
    check_fit(source, fits[0].weights.count, fits[0].solution, singular_ok)
    if len(fits) > 1:
        return MultipleLm(call, source, tol, singular_ok, fits)
    return Lm(call, source, tol, singular_ok, fits[0])


def _read_response(design: Design) -> Response:
    y = numeric_response(design, "For two classes, use glm() with `family=binomial`.")
    return Response(y, design.frame.weights, design.frame.offset)
