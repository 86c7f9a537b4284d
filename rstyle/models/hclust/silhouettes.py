"""Silhouettes, as R's cluster package gives them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from ...core.arithmetic import Floats, Ints, r_mean
from ...core.checks import check_count, check_flag, check_length, shown
from ...core.coercion import as_vector
from ...core.errors import InputError, InputTypeError
from ...core.memory import check_memory
from ...core.public import public
from ...core.records import record
from ...core.vectors import Vector, shortest_text
from ...formula.call import Call, record_call
from ...frames import summaries
from ...frames.components import sealed
from ...frames.factors import as_factor
from ...frames.labels import automatic_index, common_index, index_of
from ...output.attributes import attribute_text
from ...output.printable import Printable, printing_digits
from ...output.values import matrix_text, vector_text
from .distances import as_distances, unusable_distance
from .fit import UnusableDistance, silhouette_widths
from .items import Items
from .text import silhouette_summary_text
lazy from .plot import Captions, silhouette_bars

_COLUMNS = ("cluster", "neighbor", "sil_width")


@record
class SilhouetteSummary(Printable):
    """The size and average width of each cluster, and the spread of all the widths."""

    _ids: Ints
    _sizes: Ints
    _averages: Floats
    avg_width: float
    si_summary: Any
    call: Call

    @property
    def clus_sizes(self) -> pd.Series:
        """The number of items in each cluster."""
        return pd.Series(self._sizes, index=self._ids, copy=True)

    @property
    def clus_avg_widths(self) -> pd.Series:
        """The average width in each cluster."""
        return pd.Series(self._averages, index=self._ids, copy=True)

    def format(self, digits: int | None = None) -> str:
        clusters = silhouette_summary_text(
            self.call, _codes(self._ids), self._sizes, self._averages, digits
        )
        return clusters + self.si_summary.format(printing_digits(digits, 3, 3))


@sealed("cluster", "neighbor", "sil_width")
@record
class Silhouette(Printable):
    """Each item's `cluster`, its nearest other cluster (`neighbor`) and its `sil_width`.

    NumPy reads it, and it is indexed, as the matrix of those three columns.
    """

    _items: Items
    _ids: Ints  # The clusters' own numbers, which the next two are positions in.
    _own: Ints
    _other: Ints
    _widths: Floats
    call: Call
    iOrd: Ints | None = None

    @cached_property
    def cluster(self) -> Any:
        """Each item's cluster."""
        return self._items.vector(self._ids[self._own])

    @cached_property
    def neighbor(self) -> Any:
        """The other cluster that is nearest on average."""
        return self._items.vector(self._ids[self._other])

    @cached_property
    def sil_width(self) -> Any:
        """From -1, if the item is far nearer to its neighbour, to 1, if far nearer to its own."""
        return self._items.vector(self._widths.copy())

    @property
    def Ordered(self) -> bool:
        """Whether `sortSilhouette` has sorted the rows."""
        return self.iOrd is not None

    def __len__(self) -> int:
        return len(self._widths)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        columns = self._ids[self._own], self._ids[self._other], self._widths
        return np.asarray(np.column_stack(columns), dtype=dtype)

    def __getitem__(self, key: Any) -> Any:
        rows, column = key if isinstance(key, tuple) and len(key) == 2 else (slice(None), key)
        if not isinstance(column, str):
            return np.asarray(self)[key]
        if column not in _COLUMNS:
            raise InputError(f"A silhouette has the columns {list(_COLUMNS)}, not {column!r}.")
        return np.asarray(self)[rows, _COLUMNS.index(column)]

    def format(self, digits: int | None = None) -> str:
        columns = [Vector("double", column) for column in np.asarray(self).T]
        codes = _codes(self._ids)
        attributes = {} if codes is None else {"codes": vector_text(Vector("integer", codes))}
        common = {"call": self.call.text() + "\n", "class": '[1] "silhouette"\n'}
        if self.iOrd is None:
            attributes |= {"Ordered": "[1] FALSE\n", **common}
        else:
            order = vector_text(Vector("integer", self.iOrd))
            attributes |= {**common, "iOrd": order, "Ordered": "[1] TRUE\n"}
        names = None if self.iOrd is None else [str(row) for row in self.iOrd.tolist()]
        return matrix_text(columns, names, _COLUMNS, digits=digits) + attribute_text(attributes)

    @public
    def summary(self, FUN: Callable[[Floats], float] = r_mean) -> SilhouetteSummary:
        """The clusters' sizes, and their widths averaged by `FUN`."""
        if not callable(FUN):
            raise InputTypeError(f"`FUN` must be a function, not {shown(FUN)}.")
        sizes = np.bincount(self._own)
        groups = np.split(self._widths[self._own.argsort(kind="stable")], sizes.cumsum()[:-1])
        averages = np.array([float(FUN(group)) for group in groups])
        overall = float(FUN(self._widths.copy()))
        spread = summaries.summary(self._widths)
        return SilhouetteSummary(self._ids, sizes, averages, overall, spread, self.call)

    def tidy(self) -> pd.DataFrame:
        """A row for each item: `cluster`, `neighbor` and `sil_width`."""
        columns = self._ids[self._own], self._ids[self._other], self._widths
        return pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True)), self._items.row_index())

    def glance(self) -> pd.DataFrame:
        """One row: the average width, and the numbers of clusters and items."""
        row = {"avg.width": r_mean(self._widths), "clusters": len(self._ids), "nobs": len(self)}
        return pd.DataFrame(row, index=automatic_index(1))

    @public
    def plot(
        self,
        *,
        nmax_lab: int = 40,
        max_strlen: int = 5,
        main: str | None = None,
        sub: str | None = None,
        xlab: str | None = "Silhouette width",
        col: Any = "gray",
        border: Any = 0,
        do_n_k: bool = True,
        do_clus_stat: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw a bar for each item, cluster by cluster. `col` is per cluster or per item.

        With fewer than `nmax_lab` items, the bars are labelled, in up to `max_strlen` characters.
        """
        order, summary = self._plotting_order(), self.summary()
        arguments = self.call.text(500).removeprefix(self.call.function)
        captions = Captions(
            f"Silhouette plot of {arguments}" if main is None else main,
            xlab,
            sub=f"Average silhouette width: {summary.avg_width:.2f}" if sub is None else sub,
        )
        length = check_count("max_strlen", max_strlen, at_least=1)
        labelled = len(self) < check_count("nmax_lab", nmax_lab)
        return silhouette_bars(
            self._widths,
            order,
            (self._ids, summary._sizes, summary._averages),
            [text[:length] for text in self._items.texts()] if labelled else None,
            captions,
            col=col,
            border=border,
            counts=check_flag("do_n_k", do_n_k),
            statistics=check_flag("do_clus_stat", do_clus_stat),
            ax=ax,
        )

    def _plotting_order(self) -> Ints:
        return np.lexsort((-self._widths, self._own))


def _codes(ids: Ints) -> Ints | None:
    """The clusters' numbers, unless they are simply 1 to k."""
    return None if ids[0] == 1 and ids[-1] == len(ids) else ids


def _read_clusters(labels: Any) -> tuple[Ints, Ints]:
    """The clusters' numbers, and each item's position among them."""
    vector = as_vector(labels, "x")
    numbers = (as_factor(vector) if vector.kind == "character" else vector).floats()
    if not (whole := (numbers == np.rint(numbers)) & (abs(numbers) < 2**53)).all():
        row = int(whole.argmin())
        raise InputError(
            f"`x` must number the clusters, but has {shortest_text(numbers[row])} in row {row + 1}."
        )
    ids = np.unique(numbers)
    return ids.astype(np.int64), ids.searchsorted(numbers)


@public
def silhouette(x: Any, dist: Any = None, dmatrix: Any = None) -> Silhouette:
    """How much nearer each item is to its own cluster than to the next (Rousseeuw 1987).

    `x` gives each item's cluster, or has them as `.cluster`, as the result of `kmeans` does.
    `dist` is the distances between the items, or `dmatrix` is their square matrix.

    >>> d = dist([1, 2, 4, 9, 10])
    >>> widths = silhouette(cutree(hclust(d), k=2), d)
    >>> rprint(summary(widths).avg_width)
    [1] 0.7659451
    """
    if (dist is None) == (dmatrix is None):
        raise InputError("Give the distances, as either `dist` or `dmatrix`.")
    name = "dist" if dmatrix is None else "dmatrix"
    d = as_distances(dist if dmatrix is None else dmatrix, name)
    labels = x if isinstance(x, pd.Series) else getattr(x, "cluster", x)
    ids, own = _read_clusters(labels)
    check_length("x", len(own), d.Size, f"`{name}`")
    index = common_index({name: d.items.index, "x": index_of(labels)})
    if not 2 <= len(ids) < d.Size:
        raise InputError(
            f"A silhouette needs at least 2 clusters, and fewer than the {d.Size} items, "
            f"but `x` has {len(ids)}."
        )
    cells = len(ids) * d.Size + d.cells_needed()
    check_memory(8.0 * cells, f"A silhouette of {d.Size:,} rows in {len(ids):,} clusters")
    try:
        other, widths = silhouette_widths(d.source(), own, np.bincount(own))
    except UnusableDistance as found:
        raise unusable_distance(d, found.args[0], name) from None
    items = Items(d.Size, index, d.items.named)
    return Silhouette(items, ids, own, other, widths, record_call("silhouette.default"))


@public
def sortSilhouette(object: Silhouette) -> Silhouette:
    """The silhouette in the order of its plot: by cluster, and the widest first.

    >>> rprint(sortSilhouette(silhouette([2, 2, 1, 1], dist([1, 2, 4, 9]))).iOrd)
    [1] 4 3 1 2
    """
    if not isinstance(object, Silhouette):
        raise InputTypeError(f"`object` must be the result of `silhouette`, not {shown(object)}.")
    if object.Ordered:
        return object
    order = object._plotting_order()
    return replace(
        object,
        _items=Items(len(order), object._items.row_index()[order], True),
        _own=object._own[order],
        _other=object._other[order],
        _widths=object._widths[order],
        iOrd=order + 1,
    )
