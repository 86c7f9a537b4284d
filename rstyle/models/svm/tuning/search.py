"""What a search over the grid is given, and how its fits reach an executor."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ....core.arithmetic import Ints
from .control import TuneControl
from .table import Table


class Split(NamedTuple):
    """Rows of the training table to fit, in order, and rows of the validation table to score."""

    train: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Search:
    """The data and options of one call. `validation` is `table` itself unless one was given."""

    formula: Any
    table: Table
    validation: Table
    fixed: dict[str, Any]
    control: TuneControl
    executor: Any


def on_executor(
    executor: Any, function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]
) -> Iterator[Any]:
    """Yield ``function(*task)`` in order. An error or Ctrl-C cancels what has not started."""
    futures = []
    try:
        futures.extend(executor.submit(function, *task) for task in tasks)
        for future in futures:
            yield future.result()
    finally:
        for future in futures:
            if not future.done():
                future.cancel()
