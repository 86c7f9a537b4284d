"""`kmeans` and its result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from ...core.arithmetic import Floats, Ints, extended_sum
from ...core.checks import check_choice, check_count, check_length
from ...core.errors import InputError
from ...core.public import public
from ...core.records import record
from ...core.vectors import Matrix, Vector
from ...frames.building import as_data_frame, frame_of_arrays
from ...frames.columns import is_frame
from ...frames.components import sealed
from ...frames.labels import (
    automatic_index,
    common_index,
    index_of,
    label_texts,
    labelled_matrix,
)
from ...frames.matrices import read_matrix, read_new_matrix
from ...frames.row_names import drawn_from, has_row_names, per_row
from ...output.printable import Printable, printing_digits
from ...output.values import shown_count
from .cells import own_copy
from .partition import Partition
from .summary import KMeansSummary, total_squares
from .text import Trace, format_kmeans
lazy from .fit import best_partition
lazy from .plot import plot_clusters, view
lazy from .prediction import nearest_centres

_ALGORITHMS = ("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen")
_MOST_STARTS = 1_000_000


@public
def kmeans(
    x: Any,
    centers: Any,
    iter_max: int = 10,
    nstart: int = 1,
    algorithm: str = "Hartigan-Wong",
    trace: bool | int = False,
) -> KMeans:
    """Split the rows of `x` into clusters with a small sum of squares, like R's ``kmeans``.

    `centers` is the number of clusters, or a matrix of starting centres. For a number, the best of
    `nstart` random starts is kept. `algorithm` is "Hartigan-Wong", "Lloyd" (or "Forgy") or
    "MacQueen". `trace` prints Hartigan-Wong's passes.

    >>> set_seed(123)
    >>> km = kmeans(data("faithful"), 2)
    >>> rprint(km.centers)
      eruptions  waiting
    1   4.29793 80.28488
    2   2.09433 54.75000
    >>> rprint(km.size)
    [1] 172 100
    """
    iter_max = check_count("iter_max", iter_max, at_least=1, at_most=2**31 - 1)
    nstart = check_count("nstart", nstart, at_least=1, at_most=_MOST_STARTS)
    algorithm = check_choice("algorithm", algorithm, _ALGORITHMS).replace("Forgy", "Lloyd")
    level = check_count("trace", int(trace) if isinstance(trace, bool | np.bool_) else trace)
    rows, largest = own_copy(_indexed(read_matrix(x, "x"), x), "x")
    start = _read_centers(centers, rows)
    tracer = Trace(level) if level else None
    partition = best_partition(rows.values, largest, start, nstart, algorithm, iter_max, tracer)
    return KMeans(rows, partition, algorithm, has_row_names(x, rows.index))


def _indexed(matrix: Matrix, source: object) -> Matrix:
    """The rows of a frame whose library has no index are numbered from 1."""
    if matrix.index is None and is_frame(source):
        return replace(matrix, index=automatic_index(len(matrix)))
    return matrix


def _read_centers(centers: Any, x: Matrix) -> Floats | int:
    """The number of clusters, or the starting centres. As in R, a single value is a number."""
    if centers is None or np.isscalar(centers):
        return check_count("centers", centers, at_least=1)
    given = read_matrix(centers, "centers")
    if given.values.size == 1:
        return check_count("centers", given.values, at_least=1)
    count, width = given.values.shape
    if width != x.values.shape[1]:
        raise InputError(
            f"`centers` has {width} column{'s' * (width != 1)}, but `x` has {x.values.shape[1]}."
        )
    if count > len(x):
        raise InputError(f"`centers` has {count} rows, but `x` has only {len(x)}.")
    if given.columns and x.columns and set(given.columns) == set(x.columns):
        given = read_matrix(centers, "centers", x.columns)
    return own_copy(given, "centers")[0].values


@sealed("cluster", "centers")
@record
class KMeans(Printable):
    """A k-means clustering, with R's components. Clusters are numbered from 1."""

    _x: Matrix
    _partition: Partition
    algorithm: str
    _has_row_names: bool

    @property
    def _numbers(self) -> Ints:
        return np.add(self._partition.labels, 1, dtype=np.int64)

    @cached_property
    def cluster(self) -> Any:
        """Each row's cluster: a Series for a frame or Series, otherwise an array."""
        return self.fitted("classes")

    @cached_property
    def centers(self) -> pd.DataFrame:
        """The mean of each cluster."""
        centres = self._partition.centres
        return labelled_matrix(centres.copy(), automatic_index(len(centres)), self._x.columns)

    @cached_property
    def totss(self) -> float:
        """The sum of squares about the overall mean."""
        return total_squares(self._x.values)

    @property
    def withinss(self) -> Floats:
        """Each cluster's sum of squares about its centre."""
        return self._partition.within.copy()

    @property
    def tot_withinss(self) -> float:
        """The sum of `withinss`, which the algorithms minimise."""
        return float(extended_sum(self._partition.within))

    @property
    def betweenss(self) -> float:
        """``totss - tot_withinss``."""
        return self.totss - self.tot_withinss

    @property
    def size(self) -> Ints:
        """The number of rows in each cluster."""
        return self._partition.sizes.copy()

    @property
    def iter(self) -> int:
        """The number of iterations, which is ``iter_max + 1`` if they ran out."""
        return self._partition.iterations

    @property
    def ifault(self) -> int | None:
        """2 if the iterations ran out and 4 if the quick transfers did; otherwise 0 or None."""
        return self._partition.fault

    def nobs(self) -> int:
        """The number of rows."""
        return len(self._x)

    @public
    def fitted(self, method: str = "centers") -> Any:
        """Each row's centre, which `rprint` labels by cluster; or, for "classes", its cluster."""
        if check_choice("method", method, ("centers", "classes")) == "classes":
            return per_row(self._numbers, self._x.index, self._has_row_names)
        centres = self._partition.centres.take(self._partition.labels, axis=0)
        if self._x.index is None:
            return labelled_matrix(centres, pd.Index(self._numbers, copy=False), self._x.columns)
        table = labelled_matrix(centres, self._x.index, self._x.columns)
        return drawn_from(table, self._partition.centres)

    @public
    def predict(self, newdata: Any = None) -> Any:
        """The cluster whose centre is nearest to each row; NA for a row with an NA."""
        if newdata is None:
            return self.fitted("classes")
        centres = self._partition.centres
        new = read_new_matrix(newdata, "newdata", self._x.columns, centres.shape[1])
        new = _indexed(new, newdata)
        numbers = nearest_centres(new, centres)
        return per_row(numbers.to_array(), new.index, has_row_names(newdata, new.index))

    def summary(self) -> KMeansSummary:
        """Sizes, centres and sums of squares."""
        return KMeansSummary(
            algorithm=self.algorithm,
            iter=self.iter,
            ifault=self.ifault,
            size=self.size,
            centers=self.centers,
            withinss=self.withinss,
            totss=self.totss,
            tot_withinss=self.tot_withinss,
            betweenss=self.betweenss,
        )

    @public
    def tidy(self, col_names: Sequence[str] | None = None) -> pd.DataFrame:
        """A row per cluster: its centre, `size`, `withinss` and `cluster`."""
        centres = self._partition.centres
        k, width = centres.shape
        names = self._column_names if col_names is None else list(col_names)
        if len(names) != width:
            raise InputError(f"`col_names` has {len(names)} names, but there are {width} columns.")
        arrays = [*centres.T.copy(), self.size, self.withinss, self._as_factor(np.arange(k))]
        columns = list(zip([*names, "size", "withinss", "cluster"], arrays, strict=True))
        return frame_of_arrays(columns, automatic_index(k), copy=False)

    def glance(self) -> pd.DataFrame:
        """One row: `totss`, `tot.withinss`, `betweenss` and `iter`."""
        row = {"totss": self.totss, "tot.withinss": self.tot_withinss, "betweenss": self.betweenss}
        columns = [(name, np.array([value])) for name, value in {**row, "iter": self.iter}.items()]
        return frame_of_arrays(columns, automatic_index(1), copy=False)

    @public
    def augment(self, data: Any = None) -> pd.DataFrame:
        """`data`, by default the clustered columns, with the factor `.cluster` added."""
        if is_frame(data):
            table = as_data_frame(data).copy()
        else:
            matrix = self._x if data is None else read_matrix(data, "data")
            width = matrix.values.shape[1]
            table = pd.DataFrame(
                matrix.values,
                index=automatic_index(len(matrix)) if matrix.index is None else matrix.index,
                columns=matrix.columns or [f"X{j}" for j in range(1, width + 1)],
                copy=True,
            )
        check_length("data", len(table), len(self._x), "the clustering")
        common_index({"x": self._x.index, "data": index_of(data)})
        table.attrs = {}
        table[".cluster"] = self._as_factor(self._partition.labels)
        return table

    @public
    def plot(
        self,
        dims: Sequence[str | int] | None = None,
        *,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The rows coloured by cluster, with the numbered centres.

        `dims` picks one or two columns, by name or by position from 1. Without it, data of more
        than two columns are shown on their first two principal components.
        """
        shown = view(self._x.values, self._partition.centres, self._column_names, dims)
        return plot_clusters(shown, self._partition.labels, main, xlab, ylab, ax)

    def format(self, digits: int | None = None) -> str:
        """R's printout."""
        names = None
        if self._has_row_names and self._x.index is not None:
            names = label_texts(self._x.index[: shown_count(len(self._x))])
        explained = 100 * self.betweenss / self.totss if self.totss else np.nan
        return format_kmeans(
            self._partition, self._x.columns, names, explained, printing_digits(digits)
        )

    @property
    def _column_names(self) -> list[str]:
        width = self._x.values.shape[1]
        return list(self._x.columns or (f"x{j}" for j in range(1, width + 1)))

    def _as_factor(self, labels: Ints) -> pd.Categorical:
        levels = [str(number) for number in range(1, len(self._partition.centres) + 1)]
        return Vector("factor", labels.astype(np.int32), None, levels).to_array()
