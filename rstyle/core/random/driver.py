"""Running the methods that use a varying amount of the stream per draw.

Each loop is written once, in the Python that Numba compiles. A short job runs it as it is, and so
never waits for Numba to load.
"""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from numpy.typing import NDArray
lazy from numba import njit
lazy from numba.extending import register_jitable

from .stream import STREAM

_WORTH_COMPILING = 2000
_CHUNK = 1 << 14


@cache
def _compiled(loop: Any) -> Callable[..., Any]:
    _expose_helpers(loop)
    return njit(cache=True, nogil=True, error_model="numpy")(loop)


def _expose_helpers(function: Any) -> None:
    for name in function.__code__.co_names:
        if isinstance(helper := function.__globals__.get(name), FunctionType):
            _expose(helper)


@cache
def _expose(helper: FunctionType) -> None:
    """Let Numba compile a plain function that a loop calls."""
    _expose_helpers(helper)
    # The helpers make no arrays, and counting references to theirs would take most of the time.
    register_jitable(error_model="numpy", _nrt=False)(helper)


def fast_enough(loop: Callable[..., Any], steps: float) -> Callable[..., Any]:
    """`loop` itself for a few `steps`, otherwise its compiled form."""
    return loop if steps < _WORTH_COMPILING else _compiled(loop)


def fill(loop: Callable[..., Any], out: NDArray[Any], *parameters: Any, work: float = 1) -> None:
    """Fill `out` with draws, each of which takes about `work` steps.

    ``loop(uniforms, out, start, *parameters)`` draws from position `start` until `out` is full or
    the uniforms may run out, and returns how far it got and how many uniforms those draws used.
    """
    run = fast_enough(loop, len(out) * work)
    done, spare = 0, 64
    with STREAM.lock:
        while done < len(out):
            uniforms = STREAM.peek(min(2 * (len(out) - done), _CHUNK) + spare)
            numbers = uniforms.tolist() if run is loop else uniforms
            reached, used = run(numbers, out, done, *parameters)
            STREAM.skip(used)
            spare = 64 if reached > done else 2 * spare
            done = reached
