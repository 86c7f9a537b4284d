"""R's random generators. A parameter is one number, or one per draw."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..arithmetic import Floats, Ints
from ..checks import check_count, check_flag
from ..coercion import as_floats, as_vector, is_strings
from ..errors import InputError
from ..memory import check_memory
from ..normal_quantile import normal_quantiles
from ..public import public
from ..threads import spans
from . import rejection_loops
from .driver import fill
from .rejection_loops import FINE_GRID
from .sampling import sample_positions
from .stream import STREAM

_BLOCK = 1 << 14


def _count(n: Any) -> int:
    count = len(n) if np.ndim(n) == 1 and len(n) != 1 else check_count("n", n)
    check_memory(8.0 * count, f"A draw of {count:,} values")
    return count


def _parameter(
    name: str, value: Any, count: int, low: float = -math.inf, high: float = math.inf
) -> Floats:
    values = as_floats(value, name)
    if len(values) not in (1, count):
        raise InputError(f"`{name}` has {len(values)} values, but `n` is {count}.")
    allowed = np.isfinite(values) & (values >= low) & (values <= high)
    if not allowed.all():
        bounds = (
            f" from {low:g} to {high:g}"
            if high < math.inf
            else f" of at least {low:g}" * (low > -math.inf)
        )
        raise InputError(f"`{name}` must be a finite number{bounds}, not {values[~allowed][0]:g}.")
    return values


def _shifted(start: Floats, spread: Floats, count: int, draw: Callable[[int], Floats]) -> Floats:
    """``start + spread * draw``. As in R, no number is drawn where `spread` is 0."""
    if spread.all():
        values = _in_blocks(draw, count)
    else:
        values, varying = np.zeros(count), np.broadcast_to(spread != 0, count)
        values[varying] = _in_blocks(draw, int(np.count_nonzero(varying)))
    values *= spread
    values += start
    return values


def _in_blocks(draw: Callable[[int], Floats], count: int) -> Floats:
    """``draw(count)``, in pieces that stay in the cache."""
    out = np.empty(count)
    with STREAM.lock:
        for block in spans(count, _BLOCK):
            out[block] = draw(block.stop - block.start)
    return out


def _standard_normals(count: int) -> Floats:
    """Normal draws by inversion, each from two uniforms for a finer grid."""
    uniforms = STREAM.take(2 * count)
    return normal_quantiles((np.floor(FINE_GRID * uniforms[::2]) + uniforms[1::2]) / FINE_GRID)


@public
def runif(n: int, min: Any = 0.0, max: Any = 1.0) -> Floats:
    """Uniform draws.

    >>> set_seed(1)
    >>> rprint(runif(2, max=10))
    [1] 2.655087 3.721239
    """
    count = _count(n)
    low, high = _parameter("min", min, count), _parameter("max", max, count)
    if (low > high).any():
        raise InputError("`min` must not be greater than `max`.")
    return _shifted(low, high - low, count, STREAM.take)


@public
def rnorm(n: int, mean: Any = 0.0, sd: Any = 1.0) -> Floats:
    """Normal draws.

    >>> set_seed(1)
    >>> rprint(rnorm(2))
    [1] -0.6264538  0.1836433
    """
    count = _count(n)
    return _shifted(
        _parameter("mean", mean, count), _parameter("sd", sd, count, 0), count, _standard_normals
    )


@public
def rexp(n: int, rate: Any = 1.0) -> Floats:
    """Exponential draws.

    >>> set_seed(1)
    >>> rprint(rexp(2))
    [1] 0.7551818 1.1816428
    """
    out = np.empty(_count(n))
    rates = _parameter("rate", rate, len(out), 0)
    if not rates.all():
        raise InputError("`rate` must be above 0, not 0.")
    fill(rejection_loops.exponentials, out, work=2)
    out *= 1 / rates
    return out


@public
def rbinom(n: int, size: Any, prob: Any) -> Ints:
    """Binomial draws.

    >>> set_seed(1)
    >>> rprint(rbinom(5, size=10, prob=0.5))
    [1] 4 4 5 7 4
    """
    out = np.empty(_count(n), dtype=np.int64)
    sizes = _parameter("size", size, len(out), 0, 2**31 - 2)
    if (sizes % 1).any():
        raise InputError(f"`size` must be a whole number, not {sizes[sizes % 1 != 0][0]:g}.")
    chances = _parameter("prob", prob, len(out), 0, 1)
    fill(rejection_loops.binomials, out, sizes.copy(), chances.copy(), work=4)
    return out


@public
def rpois(n: int, lambda_: Any) -> Ints:
    """Poisson draws.

    >>> set_seed(1)
    >>> rprint(rpois(5, 3))
    [1] 2 2 3 5 2
    """
    out = np.empty(_count(n), dtype=np.int64)
    means = _parameter("lambda_", lambda_, len(out), 0, 1e15)
    totals = np.empty(rejection_loops.POISSON_TABLE)
    fill(rejection_loops.poissons, out, means.copy(), totals, work=4)
    return out


@public
def sample(x: Any, size: int | None = None, replace: bool = False, prob: Any = None) -> Any:
    """A sample of the values of `x`, or of 1 to `x` if it is a number.

    It has no labels, by which pandas would put a shuffled column back in its old order. A sample
    of an Index is an Index, which `subset` reads as row labels.

    >>> set_seed(1)
    >>> rprint(sample(10, 3))
    [1] 9 4 7
    """
    is_count = isinstance(x, int | float | np.number)
    if not (is_count or is_strings(x) or isinstance(x, pd.Index)):
        x = as_vector(x, "x")
    population = check_count("x", x, at_most=4_500_000_000_000_000) if is_count else len(x)
    weights = None if prob is None else as_floats(prob, "prob")
    if weights is not None and len(weights) != population:
        raise InputError(
            f"`prob` has {len(weights)} values, but there are {population} to draw from."
        )
    # R truncates a fractional size, as in `sample(n, n / 2)`.
    count = (
        None
        if size is None
        else check_count(
            "size", math.trunc(size) if isinstance(size, float) and math.isfinite(size) else size
        )
    )
    chosen = sample_positions(population, count, check_flag("replace", replace), weights)
    if is_count:
        return chosen + 1
    if isinstance(x, pd.Index):
        return x[chosen]
    if is_strings(x) and 10 * len(chosen) < population:  # Not worth reading the whole column.
        return x.array.take(chosen).to_numpy(object, na_value=None)
    return as_vector(x, "x").take(chosen).to_array()
