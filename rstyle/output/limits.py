"""R's `xlim` and `ylim`."""

import numpy as np

from ..core.checks import shown
from ..core.coercion import as_floats
from ..core.errors import InputError


def check_limits(name: str, limits: object) -> tuple[float, float]:
    """The two ends of an axis, in the order given."""
    ends = as_floats(limits, name)
    if len(ends) != 2 or not np.isfinite(ends).all() or ends[0] == ends[1]:
        raise InputError(f"`{name}` must be two different numbers, not {shown(limits)}.")
    return ends[0], ends[1]
