"""The total sum of squares, and the summary of a clustering."""

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats, Ints, extended_sum
from ...core.records import record
from ...frames.components import sealed
from ...output.printable import Printable, printing_digits
from .text import format_summary


def total_squares(x: Floats) -> float:
    """The sum of squares about the column means, to R's last bit, which shows when k is 1."""
    columns = x.T.copy()
    columns -= np.array([[float(extended_sum(column) / len(x))] for column in columns])
    return float(extended_sum(np.square(columns, out=columns).ravel()))


@sealed("size", "centers", "withinss")
@record
class KMeansSummary(Printable):
    """The components of a clustering, without the label of each row."""

    algorithm: str
    iter: int
    ifault: int | None
    size: Ints
    centers: pd.DataFrame
    withinss: Floats
    totss: float
    tot_withinss: float
    betweenss: float

    @property
    def radius(self) -> Floats:
        """The root mean square distance of each cluster's rows from its centre."""
        with np.errstate(invalid="ignore"):
            return np.sqrt(self.withinss / self.size)

    def format(self, digits: int | None = None) -> str:
        """A table of the clusters, their means, and how the sum of squares divides."""
        return format_summary(self, printing_digits(digits, 3, 3))
