"""What a search over the grid is given."""

from concurrent.futures import Executor
from typing import Any, NamedTuple

from ....core.arithmetic import Ints
from ....core.records import record
from .control import TuneControl
from .table import Table


class Split(NamedTuple):
    """Rows of the training table to fit, in order, and rows of the validation table to score."""

    train: Ints
    test: Ints


@record
class Search:
    """The data and options of one call. `validation` is `table` itself unless one was given."""

    formula: Any
    table: Table
    validation: Table
    fixed: dict[str, Any]
    control: TuneControl
    executor: Executor | None
