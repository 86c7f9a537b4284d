"""R's ``dist``, and conversions between distances and square matrices."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.mixins import NDArrayOperatorsMixin

from ...core.arithmetic import Floats, r_round
from ...core.checks import check_choice, check_flag, check_number
from ...core.errors import InputError, warn
from ...core.memory import check_memory
from ...core.public import public
from ...core.records import record
from ...core.vectors import shortest_text
from ...frames import summaries
from ...frames.labels import labelled_matrix
from ...frames.matrices import read_matrix
from ...frames.row_names import has_row_names
from ...output.printable import Printable, printing_digits
from .fit import condensed_distances, distances_from, lower_triangle, square_rows
from .items import Items
from .source import BINARY, MANHATTAN, METRICS, MINKOWSKI, STORED, Source, aligned_copy, pair_count
from .text import dist_text

# With up to this many variables, a distance is quicker to compute again than to fetch.
_NARROW = 32


@record
class Dist(Printable, NDArrayOperatorsMixin):
    """The distance between each pair of items, in the order (1, 2), (1, 3), ..., (2, 3), ...

    NumPy and SciPy read it as that condensed vector. Arithmetic, as in ``d**2``, gives a `Dist`.
    """

    _source: Source
    items: Items
    method: str | None = None
    Diag: bool = False
    Upper: bool = False

    @property
    def Size(self) -> int:
        """The number of items."""
        return self.items.size

    @property
    def Labels(self) -> Any:
        """The items' names, or None."""
        return self.items.labels()

    @property
    def p(self) -> float | None:
        """The power of a Minkowski distance."""
        return self._source.power if self.method == METRICS[MINKOWSKI] else None

    @cached_property
    def _stored(self) -> Source:
        source = self._source
        if source.metric == STORED:
            return source
        return Source(source.size, condensed=condensed_distances(source), power=source.power)

    @property
    def values(self) -> Floats:
        """The condensed matrix, read-only. It is computed when first wanted, and then kept."""
        view = self._stored.condensed.view()
        view.flags.writeable = False
        return view

    def source(self) -> Source:
        """Where the loops get these distances soonest."""
        return self._stored if self.cells_needed() else self._source

    def cells_needed(self) -> int:
        """The number of distances that `source` keeps in memory."""
        is_quick = self._source.plain and len(self._source.columns) <= _NARROW
        return 0 if is_quick else len(self)

    def __len__(self) -> int:
        return pair_count(self.Size)

    def __getitem__(self, key: Any) -> Any:
        return self.values[key]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        # A copy by default, since older SciPy refuses the read-only original.
        return np.array(self.values, dtype=dtype, copy=copy is not False)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if kwargs.get("out", (None,))[0] is self:  # `d **= 2` binds `d` to a new object.
            del kwargs["out"]
        if len({len(x) for x in inputs if isinstance(x, Dist)}) > 1:
            sizes = " and ".join(str(x.Size) for x in inputs)
            raise InputError(f"The distances are between {sizes} items, so they do not pair up.")
        arrays = [x.values if isinstance(x, Dist) else x for x in inputs]
        result = getattr(ufunc, method)(*arrays, **kwargs)
        is_new = method == "__call__" and "out" not in kwargs and type(result) is np.ndarray
        if not is_new or result.dtype != float or result.shape != (len(self),):
            return result
        return self._holding(result)

    def __round__(self, ndigits: int = 0) -> Dist:
        rounded = r_round(self.values, ndigits)
        return self._holding(rounded)

    def _holding(self, values: Floats) -> Dist:
        return replace(self, _source=Source(self.Size, condensed=values, power=self._source.power))

    def format(
        self,
        digits: int | None = None,
        diag: bool | None = None,
        upper: bool | None = None,
        right: bool = True,
    ) -> str:
        return dist_text(
            self.values,
            self.items.texts(),
            printing_digits(digits),
            diag=self.Diag if diag is None else check_flag("diag", diag),
            upper=self.Upper if upper is None else check_flag("upper", upper),
            right=check_flag("right", right),
        )

    def summary(self) -> Any:
        """The extremes, quartiles and mean of the distances."""
        return summaries.summary(self.values)

    @public
    def tidy(self, diagonal: bool | None = None, upper: bool | None = None) -> pd.DataFrame:
        """A row for each pair: `item1`, `item2` and `distance`. `upper` adds the mirror images."""
        size = self.Size
        check_memory(32.0 * size * size, f"A table of the pairs of {size:,} items")
        both = self.Upper if upper is None else check_flag("upper", upper)
        wanted = np.ones((size, size), bool) if both else ~np.tri(size, dtype=bool)
        np.fill_diagonal(
            wanted, self.Diag if diagonal is None else check_flag("diagonal", diagonal)
        )
        first, second = wanted.nonzero()
        codes, names = pd.factorize(pd.Index(self.items.texts(), dtype=str))
        columns = {
            "item1": pd.Categorical.from_codes(codes[first], names),
            "item2": pd.Categorical.from_codes(codes[second], names),
            "distance": square_rows(self.values, size, size)[wanted],
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(1, len(first) + 1))


def check_room(size: int) -> None:
    """Refuse a condensed matrix that cannot fit in memory."""
    check_memory(
        8.0 * pair_count(size),
        f"The matrix of distances between {size:,} rows",
        "Cluster a sample of the rows, or use `kmeans`.",
    )


def unusable_distance(d: Dist, point: int, name: str) -> InputError:
    """The error that names the worst of a point's distances."""
    row = distances_from(d.source(), point)
    other, labels = int(abs(row).argmax()), d.items.texts()
    first, second = (labels[k] for k in sorted((point, other)))
    reason = "" if not np.isfinite(row[other]) else ", which is too large to work with"
    advice = " Drop or fill in rows that have no column in common." * bool(np.isnan(row[other]))
    return InputError(
        f"`{name}` has a distance of {shortest_text(row[other])} between rows {first} and {second}"
        f"{reason}.{advice}"
    )


@public
def dist(
    x: Any, method: str = "euclidean", diag: bool = False, upper: bool = False, p: float = 2
) -> Dist:
    """The distances between the rows of a matrix or frame, or the values of a vector.

    `method` is "euclidean", "maximum", "manhattan", "canberra", "binary" or "minkowski", with power
    `p`. A pair's distance leaves out the columns where either has an NA, and is scaled up to make
    good. `diag` and `upper` choose what prints.

    >>> dist(head(data("USArrests"), 3), method="manhattan")
            Alabama Alaska
    Alaska     63.5
    Arizona    94.9   78.4
    """
    method = check_choice("method", "euclidean" if method == "euclidian" else method, METRICS)
    metric = METRICS.index(method)
    power = check_number("p", p, above=0) if metric == MINKOWSKI else 2.0
    if isinstance(x, Dist):
        x = as_matrix(x)
    matrix = read_matrix(x, "x")
    size, width = matrix.values.shape
    if not width:
        raise InputError("`x` has no columns.")
    check_room(size)
    columns = aligned_copy(matrix.values.T)
    finite = bool(np.isfinite(columns).all())
    if metric == BINARY and not finite and np.isinf(columns).any():
        warn("treating non-finite values as NA")
    return Dist(
        Source(size, metric, columns=columns, power=power, plain=finite and metric <= MANHATTAN),
        Items(size, matrix.index, has_row_names(x, matrix.index)),
        method,
        check_flag("diag", diag),
        check_flag("upper", upper),
    )


@public
def as_dist(m: Any, diag: bool | None = None, upper: bool | None = None) -> Dist:
    """Distances from the lower triangle of a square matrix, or from SciPy's condensed vector.

    >>> as_dist(1 - data("mtcars")[["mpg", "wt", "hp"]].corr())
             mpg        wt
    wt 1.8676594
    hp 1.7761684 0.3412521
    """
    d = as_distances(m, "m")
    flags = {"Diag": diag, "Upper": upper}
    given: dict[str, Any] = {k: check_flag(k.lower(), v) for k, v in flags.items() if v is not None}
    return replace(d, **given) if given else d


def as_distances(m: Any, name: str) -> Dist:
    """A `Dist`, a square matrix or a condensed vector, as a `Dist`."""
    if isinstance(m, Dist):
        return m
    matrix = read_matrix(m, name)
    size, width = matrix.values.shape
    if width == 1 and np.ndim(m) == 1:
        count, size = size, (1 + math.isqrt(1 + 8 * size)) // 2
        if pair_count(size) != count:
            raise InputError(
                f"`{name}` has {count} values, which is not a number of pairs, n (n - 1) / 2. "
                "`dist` gives the distances between values."
            )
        return Dist(Source(size, condensed=matrix.values[:, 0].copy()), Items(size))
    if size != width:
        raise InputError(
            f"`{name}` must be a square matrix of distances, but is {size} by {width}. "
            "`dist` gives the distances between rows."
        )
    items = Items(size, matrix.index, has_row_names(m, matrix.index))
    if not items.named and matrix.columns is not None:
        items = Items(size, pd.Index(matrix.columns), True)
    return Dist(Source(size, condensed=lower_triangle(matrix.values)), items)


@public
def as_matrix(x: Any) -> pd.DataFrame:
    """The square matrix of a `dist`, or a numeric frame or vector as one of R's matrices.

    >>> rprint(as_matrix(dist([1, 2, 4])))
      1 2 3
    1 0 1 3
    2 1 0 2
    3 3 2 0
    """
    if isinstance(x, Dist):
        size, index = x.Size, x.items.row_index()
        check_memory(8.0 * size * size, f"A square matrix of {size:,} rows")
        return labelled_matrix(square_rows(x.values, size, size), index, index)
    matrix = read_matrix(x, "x")
    frame = labelled_matrix(matrix.values.copy(), matrix.index, matrix.columns)
    frame.attrs["rownames"] = has_row_names(x, matrix.index)
    return frame
