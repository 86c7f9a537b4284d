"""The rows of a regression, seen through sums over blocks.

A model is fitted by `Source.reduce` alone, so the same code serves rows in memory and rows in the
partitions of a Dask frame.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from ..core.arithmetic import Floats, quantiles
from ..core.records import record
from ..core.threads import parallel_map, serial_blas
from .blocks import DesignBlock, Layout, lay_out
from .design import Design
from .encoding import Encoding
from .recipe import Recipe, make_recipe

# Below this, BLAS keeps to one thread by itself, and limiting it would cost more than the work.
_SMALL_CELLS = 1 << 13


class Response(NamedTuple):
    """What a model reads beside the design. Weights of None are 1, and an offset of None is 0.

    `trials` are the row totals of a two-column binomial response. `start` is a linear predictor
    for a glm's first iteration.
    """

    y: Floats
    weights: Floats | None = None
    offset: Floats | None = None
    trials: Floats | None = None
    start: Floats | None = None


Reader = Callable[[Design], Response]


class Block(DesignBlock):
    """Some rows of the design, with their part of the response."""

    def __init__(self, layout: Layout, rows: slice, response: Response) -> None:
        super().__init__(layout, rows, response.y.shape[1] if response.y.ndim == 2 else 1)
        self.y: Floats = response.y[rows]
        self.weights, self.offset, self.trials, self.start = (
            None if part is None else part[rows] for part in response[1:]
        )

    def linear_predictor(self, coefficients: Floats) -> Floats:
        """Xβ plus the offset."""
        product = self.times(coefficients)
        return product if self.offset is None else product + self.offset


@dataclass(frozen=True)
class Largest:
    """A part of a total that is a maximum, not a sum."""

    value: float

    def __add__(self, other: Largest) -> Largest:
        return self if self.value >= other.value else other


def added(first: Any, second: Any) -> Any:
    """The total of two blocks' results. Tuples are added field by field, and None is nothing."""
    if first is None or second is None:
        return second if first is None else first
    if isinstance(first, tuple):
        return getattr(type(first), "_make", tuple)(map(added, first, second, strict=True))
    return first + second


class Source(ABC):
    """Where a regression's rows are. `template` encodes new data; its own rows may be none."""

    template: Design
    read: Reader

    @property
    def encoding(self) -> Encoding:
        """The design's columns."""
        return self.template.encoding

    @property
    @abstractmethod
    def counts(self) -> tuple[int, int]:
        """How many rows are used, and how many were dropped for an NA."""

    @property
    @abstractmethod
    def is_small(self) -> bool:
        """Whether the rows are known to be one small block."""

    @abstractmethod
    def reduce[Total](self, task: Callable[[Block], Total], *, dense: bool = False) -> Total:
        """The total of `task` over all blocks. `dense` says that it writes them out in full."""

    def for_many_passes(self) -> Source:
        """The same rows, made quick to `reduce` again. Drop it afterwards: it may hold copies."""
        return self

    @abstractmethod
    def per_row(
        self,
        task: Callable[[Block], Floats],
        columns: Sequence[str] | None = None,
        *,
        padded: bool = False,
        dense: bool = False,
    ) -> Any:
        """`task` of every block, labelled by the rows. `padded` heeds ``na_exclude``."""

    @abstractmethod
    def quantiles(self, task: Callable[[Block], Floats], shares: Sequence[float]) -> list[float]:
        """The exact quantiles of a value per row."""

    @abstractmethod
    def in_memory(self, what: str) -> Observations:
        """All the rows at once, or an error that says that `what` needs them."""


@record
class Observations(Source):
    """Rows in memory. They are not `threaded` where the caller runs threads of its own."""

    design: Design
    read: Reader
    threaded: bool = True

    @property
    def template(self) -> Design:  # type: ignore[override]
        return self.design

    @cached_property
    def response(self) -> Response:
        """The response, weights and offset of all the rows. Never write to them."""
        return self.read(self.design)

    @cached_property
    def layout(self) -> Layout:
        """The design's dense and sparse parts."""
        return lay_out(self.design)

    @cached_property
    def counts(self) -> tuple[int, int]:
        return len(self.design.rows), self.design.rows.omitted

    @cached_property
    def is_small(self) -> bool:
        return self.counts[0] * (self.encoding.width + 1) <= _SMALL_CELLS

    def whole(self) -> Block:
        """All the rows as one block."""
        return Block(self.layout, slice(0, self.counts[0]), self.response)

    def _map[Total](self, task: Callable[[Block], Total], dense: bool) -> Iterator[Total]:
        layout, response = self.layout, self.response

        def run(rows: slice) -> Total:
            return task(Block(layout, rows, response))

        if self.threaded:
            yield from parallel_map(run, layout.blocks(dense))
        else:
            with serial_blas():
                yield from map(run, layout.blocks(dense))

    def reduce[Total](self, task: Callable[[Block], Total], *, dense: bool = False) -> Total:
        with np.errstate(all="ignore"):
            return task(self.whole()) if self.is_small else reduce(added, self._map(task, dense))

    def values(self, task: Callable[[Block], Floats], *, dense: bool = False) -> Any:
        """`task` of every block, joined into one array."""
        with np.errstate(all="ignore"):
            if self.is_small:
                return task(self.whole())
            return np.concatenate(list(self._map(task, dense)))

    def per_row(
        self,
        task: Callable[[Block], Floats],
        columns: Sequence[str] | None = None,
        *,
        padded: bool = False,
        dense: bool = False,
    ) -> Any:
        rows = self.design.rows
        return (rows.padded if padded else rows.labelled)(self.values(task, dense=dense), columns)

    def quantiles(self, task: Callable[[Block], Floats], shares: Sequence[float]) -> list[float]:
        return quantiles(self.values(task), shares)

    def in_memory(self, what: str) -> Observations:
        return self


def recipe_of(previous: Source | None, arguments: dict[str, Any]) -> Recipe:
    """The recipe of the user's data arguments, or a `previous` fit's with those changed."""
    if previous is None:
        return make_recipe(**arguments)
    return previous.template.frame.recipe.updated(**arguments)
