"""Numba's decorators for loops that allocate nothing. Only loop modules import this one.

Such loops need no reference counts, which threads would fight over. Leaving those out, with the
wrappers that nothing calls, also saves much of the time that a first call spends compiling.
"""

from typing import Any

from numba import njit

OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INNER: dict[str, Any] = {**OPTIONS, "no_cpython_wrapper": True}

# For what Python calls.
compiled = njit(cache=True, nogil=True, **OPTIONS)
# For what only other loops call.
inner = njit(**INNER)
# For a few lines in a hot loop.
helper = njit(forceinline=True, **INNER)
# For a thin layer over a large loop, which would otherwise be compiled once more.
inlined = njit(inline="always", **OPTIONS)
