"""Evenly spaced sequences: R's ``seq``."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arithmetic import Floats
from ..core.checks import check_count, check_number
from ..core.errors import InputError
from ..core.memory import check_memory
from ..core.public import public


@public
def seq(
    from_: float | None = None,
    to: float | None = None,
    by: float | None = None,
    length_out: int | None = None,
    *,
    length: int | None = None,
) -> NDArray[Any]:
    """An evenly spaced sequence that includes both ends.

    Integers give integers, except that two ends and a length always give doubles. `length` is
    `length_out`, as R programs usually shorten it.

    >>> rprint(seq(0, 1, by=0.25))
    [1] 0.00 0.25 0.50 0.75 1.00
    """
    if length is not None and length_out is not None:
        raise InputError("Give `length_out` or `length`, not both.")
    size = length_out if length is None else length
    given = {"from_": from_, "to": to, "by": by, "length_out": size}
    start, stop, step, wanted = (
        None if v is None else check_number(k, v) for k, v in given.items()
    )
    if wanted is None:
        if stop is None and step is None:
            start, stop = 1.0, start
        start, stop = (1.0 if end is None else end for end in (start, stop))
        values = _stepped(start, stop, step)
    else:
        count = check_count("length_out", math.ceil(wanted))
        check_memory(8.0 * count, f"A sequence of {count:,} values")
        if start is None or stop is None:
            steps = np.arange(count) * (1.0 if step is None else step)
            values = (
                (1.0 if start is None else start) + steps if stop is None else stop - steps[::-1]
            )
        elif step is None:
            values = np.linspace(start, stop, count)
        else:
            raise InputError("seq() takes at most three of `from_`, `to`, `by` and `length_out`.")
    colon = step is None and wanted is None  # R's `from:to` is integer even for 1.0.
    whole = colon or all(isinstance(v, int | np.integer | None) for v in (from_, to, by))
    whole = whole and None in (start, stop, wanted)  # A grid's type must not hang on its length.
    exact = whole and np.all(values[:2] % 1 == 0) and np.all(np.abs(values[-1:]) < 2**53)
    return np.rint(values).astype(np.int64) if exact else values


def _stepped(start: float, stop: float, step: float | None) -> Floats:
    if start == stop:
        return np.array([start])
    step = math.copysign(1, stop - start) if step is None else step
    if step == 0 or (stop - start) / step < 0:
        raise InputError(f"`by` is {step:g}, which never leads from {start:g} to {stop:g}.")
    steps = (stop - start) / step + 1e-10
    check_memory(8.0 * steps, f"A sequence of {steps:,.0f} values")
    values = start + np.arange(int(steps) + 1) * step
    return np.minimum(values, stop) if step > 0 else np.maximum(values, stop)
