"""Which rows a model used, and putting their labels on its results."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.arithmetic import Bools, Ints
from ..core.records import record
from ..core.vectors import Vector
from ..frames.labels import label_texts, labelled_matrix


@record
class Rows:
    """The rows of the data that `subset` chose (None: all), and the `complete` ones among them."""

    data_index: pd.Index
    chosen: Ints | None = None
    complete: Bools | None = None
    pads: bool = False

    @cached_property
    def positions(self) -> Ints | None:
        """Where in the data the used rows are, from 0; None if they are all of it."""
        if self.complete is None:
            return self.chosen
        return np.flatnonzero(self.complete) if self.chosen is None else self.chosen[self.complete]

    @cached_property
    def index(self) -> pd.Index:
        """The labels of the used rows."""
        return self.data_index if self.positions is None else self.data_index[self.positions]

    @property
    def omitted(self) -> int:
        """How many rows were dropped for an NA."""
        return 0 if self.complete is None else len(self.complete) - len(self)

    def __len__(self) -> int:
        return len(self.data_index if self.positions is None else self.positions)

    def name(self, row: int) -> str:
        """The label of the used row at this position, for an error message."""
        return label_texts(self.index[row : row + 1])[0]

    def labelled(self, values: NDArray[Any] | Vector, columns: Sequence[str] | None = None) -> Any:
        """A copy of one value per used row as a Series, or of a matrix as a DataFrame."""
        return _labelled(values.copy(), self.index, columns)

    def padded(
        self,
        values: NDArray[Any] | Vector,
        columns: Sequence[str] | None = None,
        fill: float = np.nan,
    ) -> Any:
        """As `labelled`, but under ``na_exclude``, and for new data, dropped rows stay, as NA."""
        if not self.pads or self.complete is None:
            return self.labelled(values, columns)
        index = self.data_index if self.chosen is None else self.data_index[self.chosen]
        if isinstance(values, Vector):
            source = np.where(self.complete, np.cumsum(self.complete) - 1, -1)
            array = values.to_array()
            array = array if values.kind in ("double", "character") else pd.array(array)
            return pd.Series(pd.api.extensions.take(array, source, allow_fill=True), index=index)
        full = np.full((len(index), *values.shape[1:]), fill, dtype=float)
        full[self.complete] = values
        return _labelled(full, index, columns)


def _labelled(values: NDArray[Any] | Vector, index: pd.Index, columns: Sequence[str] | None) -> Any:
    array = values.to_array() if isinstance(values, Vector) else values
    if array.ndim == 2:
        return labelled_matrix(array, index, columns)
    return pd.Series(array, index=index, copy=False)
