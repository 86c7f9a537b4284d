"""The normal, t, F and chi-squared distributions, with R's arguments.

Scalars in give a float, a Series gives a Series, and anything else an array.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special

from .arithmetic import Floats
from .checks import check_flag
from .coercion import as_floats
from .errors import InputError, warn
from .public import public
from .threads import parallel_map, spans

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
_BLOCK = 1 << 15
_SMALLEST = 1e-290  # SciPy underflows early, so a smaller tail comes from its logarithm.


def _apply(function: Callable[..., Any], **arguments: Any) -> Any:
    """Call `function` on arrays of one length, and shape the result as the first argument."""
    first = next(iter(arguments.values()))
    shape = first.shape if isinstance(first, np.ndarray) and first.ndim > 1 else None
    arrays = {k: as_floats(np.ravel(v) if shape else v, k) for k, v in arguments.items()}
    lengths = {name: len(array) for name, array in arrays.items() if len(array) != 1}
    if len(set(lengths.values())) > 1:
        raise InputError(f"The arguments differ in length: {lengths}.")
    values = np.broadcast_arrays(*arrays.values())
    with np.errstate(all="ignore"):
        blocks = spans(len(values[0]), _BLOCK)
        if len(blocks) > 1:
            parts = parallel_map(lambda block: function(*(v[block] for v in values)), blocks)
            result = np.concatenate(list(parts))
        else:
            result = function(*values)
    if np.isnan(result).any() and (np.isnan(result) & ~np.isnan(values).any(axis=0)).any():
        warn("NaNs produced")
    if isinstance(first, pd.Series) and len(first) == len(result):
        return pd.Series(result, index=first.index)
    if all(map(pd.api.types.is_scalar, arguments.values())):
        return result.item()
    return result.reshape(shape) if shape else result


def _probability(
    tail: Callable[..., Floats],
    log_tail: Callable[..., Floats],
    lower_tail: bool,
    log_p: bool,
    **arguments: Any,
) -> Any:
    """``tail(lower, ...)`` or its logarithm, which `log_tail` gives where the tail underflows."""
    lower, logged = check_flag("lower_tail", lower_tail), check_flag("log_p", log_p)

    def side(lower: bool, logged: bool, values: tuple[Floats, ...]) -> Floats:
        p = tail(lower, *values)
        result = p
        if logged:
            result = np.where(p > 0.5, np.log1p(-side(not lower, False, values)), np.log(p))
        if (tiny := p < _SMALLEST).any():
            logs = log_tail(lower, *(value[tiny] for value in values))
            direct = logs if logged else np.exp(logs)
            result[tiny] = np.where(np.isfinite(logs), direct, result[tiny])
        return result

    return _apply(lambda *values: side(lower, logged, values), **arguments)


def _quantile(
    inverse: Callable[..., Floats], lower_tail: bool, log_p: bool, **arguments: Any
) -> Any:
    """``inverse(lower, p, ...)``, called with the smaller tail, whose digits are all known."""
    lower, logged = check_flag("lower_tail", lower_tail), check_flag("log_p", log_p)

    def compute(given: Floats, *values: Floats) -> Floats:
        p, rest = (np.exp(given), -np.expm1(given)) if logged else (given, 1 - given)
        result = np.full(len(p), np.nan)
        for side, share, where in (
            (lower, p, (p >= 0) & (p <= 0.5)),
            (not lower, rest, (p > 0.5) & (p <= 1)),
        ):
            result[where] = inverse(side, share[where], *(value[where] for value in values))
        return result

    return _apply(compute, **arguments)


def _log_beta_tail(a: Floats, b: Floats, x: Floats) -> Floats:
    series = np.log(special.hyp2f1(a + b, 1, a + 1, x))
    return a * np.log(x) + b * np.log1p(-x) - np.log(a) - special.betaln(a, b) + series


def _beta_odds(a: Floats, b: Floats, p: Floats) -> Floats:
    """x / (1 - x) at the beta quantile x. Near 1, the difference is found for itself."""
    x = special.betaincinv(a, b, p)
    rest, close = 1 - x, x > 0.9
    rest[close] = special.betainccinv(b[close], a[close], p[close])
    return x / rest


def _log_normal_tail(z: Floats) -> Floats:
    logs, far = special.log_ndtr(z), z > 37  # Past this, SciPy takes the other tail for 0.
    logs[far] = -np.exp(special.log_ndtr(-z[far]))
    return logs


def _standardised(x: Floats, mean: Floats, sd: Floats) -> Floats:
    return np.where(sd < 0, np.nan, np.where((sd == 0) & (x == mean), np.inf, (x - mean) / sd))


@public
def dnorm(x: Any, mean: Any = 0.0, sd: Any = 1.0, log: bool = False) -> Any:
    """The normal density.

    >>> rprint(dnorm(0))
    [1] 0.3989423
    """

    def density(x: Floats, mean: Floats, sd: Floats) -> Floats:
        logs = -0.5 * _standardised(x, mean, sd) ** 2 - _LOG_ROOT_TWO_PI - np.log(sd)
        logs = np.where(sd == 0, np.where(x == mean, np.inf, -np.inf), logs)
        return logs if check_flag("log", log) else np.exp(logs)

    return _apply(density, x=x, mean=mean, sd=sd)


@public
def pnorm(
    q: Any, mean: Any = 0.0, sd: Any = 1.0, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The normal distribution function.

    >>> rprint(pnorm(1.96))
    [1] 0.9750021
    """
    function = _log_normal_tail if check_flag("log_p", log_p) else special.ndtr
    sign = 1 if check_flag("lower_tail", lower_tail) else -1
    return _apply(lambda *values: function(sign * _standardised(*values)), q=q, mean=mean, sd=sd)


@public
def qnorm(
    p: Any, mean: Any = 0.0, sd: Any = 1.0, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The normal quantile function.

    >>> rprint(qnorm(0.975))
    [1] 1.959964
    """
    function = special.ndtri_exp if check_flag("log_p", log_p) else special.ndtri
    sign = 1 if check_flag("lower_tail", lower_tail) else -1

    def quantile(p: Floats, mean: Floats, sd: Floats) -> Floats:
        z = sign * function(p)
        return np.where(np.isinf(z), z, np.where(sd < 0, np.nan, mean + sd * z))

    return _apply(quantile, p=p, mean=mean, sd=sd)


@public
def dt(x: Any, df: Any, *, log: bool = False) -> Any:
    """The density of Student's t.

    >>> rprint(dt(0, df=3))
    [1] 0.3675526
    """

    def density(x: Floats, df: Floats) -> Floats:
        height = np.log(special.poch(df / 2, 0.5)) - 0.5 * np.log(np.pi * df)
        logs = height - (df + 1) / 2 * np.log1p(x * x / df)
        logs = np.where(df == np.inf, -0.5 * x * x - _LOG_ROOT_TWO_PI, logs)
        return logs if check_flag("log", log) else np.exp(logs)

    return _apply(density, x=x, df=df)


@public
def pt(q: Any, df: Any, *, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The distribution function of Student's t.

    >>> rprint(pt(2, df=10))
    [1] 0.963306
    """

    def tail(lower: bool, q: Floats, df: Floats) -> Floats:
        q = q if lower else -q
        p = special.stdtr(df, q)
        return np.where(df == np.inf, special.ndtr(q), p) if np.isinf(df).any() else p

    def log_tail(lower: bool, q: Floats, df: Floats) -> Floats:
        finite = _log_beta_tail(df / 2, np.full_like(df, 0.5), df / (df + q * q)) - math.log(2)
        return np.where(df == np.inf, special.log_ndtr(-np.abs(q)), finite)

    return _probability(tail, log_tail, lower_tail, log_p, q=q, df=df)


@public
def qt(p: Any, df: Any, *, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantile function of Student's t.

    >>> rprint(qt(0.975, df=10))
    [1] 2.228139
    """

    def inverse(lower: bool, p: Floats, df: Floats) -> Floats:
        odds = _beta_odds(df / 2, np.full_like(df, 0.5), 2 * p)
        size = np.where(df == np.inf, -special.ndtri(p), np.sqrt(df / odds))
        return (-size if lower else size) + 0.0

    return _quantile(inverse, lower_tail, log_p, p=p, df=df)


def _chisq_tail(lower: bool, q: Floats, df: Floats) -> Floats:
    return (special.gammainc if lower else special.gammaincc)(df / 2, np.maximum(q, 0) / 2)


def _chisq_inverse(lower: bool, p: Floats, df: Floats) -> Floats:
    return 2 * (special.gammaincinv if lower else special.gammainccinv)(df / 2, p)


@public
def pchisq(q: Any, df: Any, *, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chi-squared distribution function.

    >>> rprint(pchisq(3.84, df=1, lower_tail=False))
    [1] 0.05004352
    """

    def log_tail(lower: bool, q: Floats, df: Floats) -> Floats:
        a, x = df / 2, q / 2
        series = special.hyp1f1(1, a + 1, x) / a if lower else special.hyperu(1, a + 1, x)
        return a * np.log(x) - x - special.gammaln(a) + np.log(series)

    return _probability(_chisq_tail, log_tail, lower_tail, log_p, q=q, df=df)


@public
def qchisq(p: Any, df: Any, *, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chi-squared quantile function.

    >>> rprint(qchisq(0.95, df=1))
    [1] 3.841459
    """
    return _quantile(_chisq_inverse, lower_tail, log_p, p=p, df=df)


def _as_beta(lower: bool, q: Floats, df1: Floats, df2: Floats) -> tuple[Floats, Floats, Floats]:
    """The beta distribution and point whose lower tail is this tail of F."""
    ratio = df1 * np.maximum(q, 0) / df2
    return (df1 / 2, df2 / 2, 1 / (1 + 1 / ratio)) if lower else (df2 / 2, df1 / 2, 1 / (1 + ratio))


@public
def pf(q: Any, df1: Any, df2: Any, *, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The distribution function of F.

    >>> rprint(pf(4.2, 3, 20, lower_tail=False))
    [1] 0.01855742
    """

    def tail(lower: bool, q: Floats, df1: Floats, df2: Floats) -> Floats:
        p = special.betainc(*_as_beta(lower, q, df1, df2))
        if np.isinf(df1 + df2).any():
            p = np.where(df2 == np.inf, _chisq_tail(lower, q * df1, df1), p)
            p = np.where(df1 == np.inf, _chisq_tail(not lower, df2 / np.maximum(q, 0), df2), p)
        return np.where((df1 > 0) & (df2 > 0), p, np.nan)

    def log_tail(lower: bool, *values: Floats) -> Floats:
        return _log_beta_tail(*_as_beta(lower, *values))

    return _probability(tail, log_tail, lower_tail, log_p, q=q, df1=df1, df2=df2)


@public
def qf(p: Any, df1: Any, df2: Any, *, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantile function of F.

    >>> rprint(qf(0.95, df1=2, df2=10))
    [1] 4.102821
    """

    def inverse(lower: bool, p: Floats, df1: Floats, df2: Floats) -> Floats:
        a, b = (df1 / 2, df2 / 2) if lower else (df2 / 2, df1 / 2)
        odds = _beta_odds(a, b, p)
        q = df2 / df1 * (odds if lower else 1 / odds)
        if np.isinf(df1 + df2).any():
            q = np.where(df2 == np.inf, _chisq_inverse(lower, p, df1) / df1, q)
            q = np.where(df1 == np.inf, df2 / _chisq_inverse(not lower, p, df2), q)
        return q

    return _quantile(inverse, lower_tail, log_p, p=p, df1=df1, df2=df2)


@public
def dmvnorm(x: Any, mean: Any = None, sigma: Any = None, log: bool = False) -> Any:
    """The multivariate normal density of a point, or of each row of a matrix, as in R's mvtnorm.

    >>> rprint(dmvnorm([0, 0], sigma=[[1, 0.5], [0.5, 1]]))
    [1] 0.1837763
    """
    one_point = np.ndim(x) < 2
    points = as_floats(np.ravel(x), "x").reshape((1, -1) if one_point else np.shape(x))
    width = points.shape[1]
    centre = np.zeros(width) if mean is None else as_floats(mean, "mean")
    spread = np.eye(width) if sigma is None else as_floats(np.ravel(sigma), "sigma")
    if len(centre) != width or spread.size != width * width:
        raise InputError(
            f"`x` has {width} variables, so `mean` needs {width} values "
            f"and `sigma` {width} × {width}."
        )
    spread = spread.reshape(width, width)
    try:
        root = linalg.cholesky(spread, lower=True)
    except linalg.LinAlgError, ValueError:
        raise InputError("`sigma` must be finite and positive definite.") from None
    if np.abs(spread - spread.T).max() > 1e-8 * np.abs(spread).max():
        raise InputError("`sigma` must be symmetric.")
    whitened = linalg.solve_triangular(
        root, (points - centre).T, lower=True, overwrite_b=True, check_finite=False
    )
    squares = np.einsum("ij,ij->j", whitened, whitened)
    logs = -0.5 * squares - np.log(np.diag(root)).sum() - width * _LOG_ROOT_TWO_PI
    result = logs if check_flag("log", log) else np.exp(logs)
    if isinstance(x, pd.DataFrame):
        return pd.Series(result, index=x.index)
    return result.item() if one_point else result
