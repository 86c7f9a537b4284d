"""The summary of `ridge`, `lasso`, `elastic_net` and `logistic`."""

from typing import Any

import pandas as pd

from ...core.records import record
from ...output.printable import Printable, printing_digits
from .textbook_text import Heading, summary_text


@record
class PenalisedSummary(Printable):
    """A penalised fit's `coefficients`, and the `statistics` of each of its penalties."""

    coefficients: Any
    statistics: pd.DataFrame
    _heading: Heading
    _omitted: int

    def coef(self) -> Any:
        """The model's coefficients."""
        return self.coefficients

    def format(self, digits: int | None = None) -> str:
        """The printout. Shrunken estimates are biased, so it has no standard errors."""
        columns = {str(name): column.to_numpy() for name, column in self.statistics.items()}
        digits = printing_digits(digits, 3, 3)
        return summary_text(self._heading, self.coefficients, columns, self._omitted, digits)
