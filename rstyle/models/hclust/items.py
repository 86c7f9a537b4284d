"""The things that are clustered: how many there are, and what they are called."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.records import record
from ...frames.labels import automatic_index, label_texts, labelled_matrix
from ...frames.row_names import per_row


@record
class Items:
    """`index` is that of the user's frame, if any. `named` says whether R would see row names."""

    size: int
    index: pd.Index | None = None
    named: bool = False

    def row_index(self) -> pd.Index:
        """The labels that a table with a row per item carries."""
        return automatic_index(self.size) if self.index is None else self.index

    def texts(self) -> list[str]:
        """The names, or else the numbers from 1."""
        if self.named:
            return label_texts(self.row_index())
        return [str(number) for number in range(1, self.size + 1)]

    def labels(self) -> NDArray[np.object_] | None:
        """R's ``labels`` component."""
        return np.array(self.texts(), dtype=object) if self.named else None

    def vector(self, values: NDArray[Any]) -> Any:
        """A value per item: a Series if the data had an index, and otherwise an array."""
        return per_row(values, self.index, self.named)

    def matrix(self, values: NDArray[Any], columns: list[Any] | pd.Index) -> pd.DataFrame:
        """A row per item."""
        frame = labelled_matrix(values, self.row_index(), columns)
        frame.attrs["rownames"] = self.named
        return frame
