"""Running independent tasks on the user's executor, or else on our own threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial

from .checks import shown
from .errors import InputTypeError
from .threads import parallel_map, serial_blas


def check_executor(executor: object) -> Executor | None:
    """None, or anything that submits as an Executor does, which a Dask client also does."""
    if executor is None or (hasattr(executor, "submit") and not isinstance(executor, type)):
        return executor  # type: ignore[return-value]
    raise InputTypeError(
        "`executor` must be a concurrent.futures.Executor, such as ProcessPoolExecutor(), "
        f"not {shown(executor)}."
    )


def _run_serially[Item, Result](function: Callable[[Item], Result], item: Item) -> Result:
    with serial_blas():
        return function(item)


def map_on[Item, Result](
    executor: Executor | None, function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """Yield ``function(item)`` in order, with the same bits wherever it runs.

    For another process, `function` and the items must pickle. After an error or Ctrl-C, tasks that
    have not started are cancelled.
    """
    if executor is None:
        yield from parallel_map(function, items)
        return
    futures = []
    try:
        for item in items:
            futures.append(executor.submit(partial(_run_serially, function), item))
        for future in futures:
            yield future.result()
    finally:
        for future in futures:
            future.cancel()
