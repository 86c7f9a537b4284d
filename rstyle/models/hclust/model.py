"""R's ``hclust``, and what is done with a tree."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats, Ints
from ...core.checks import check_choice, check_count, check_flag, check_length, check_number, shown
from ...core.coercion import as_floats, as_vector
from ...core.errors import InputError, InputTypeError, message
from ...core.memory import check_memory
from ...core.public import public
from ...core.records import record
from ...core.vectors import shortest_text
from ...formula.call import Call, record_call
from ...frames.building import as_data_frame
from ...frames.labels import automatic_index, common_index, index_of
from ...output.printable import Printable
from ...output.values import format_cells
from .distances import Dist, check_room, unusable_distance
from .fit import Tree, UnusableDistance, cluster_edges, cophenetic_distances, cut_tree, grow_tree
from .forest import LINKAGES, row_cells
from .items import Items
from .source import Source
from .summary import HclustSummary, merge_sizes, summarise
from .text import tree_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@record
class Hclust(Printable):
    """A tree of clusters, with R's components."""

    _tree: Tree
    _items: Items
    method: str
    dist_method: str | None
    call: Call

    @cached_property
    def merge(self) -> Ints:
        """The two parts that each step joins: -j is item j, and +j is what step j formed."""
        return self._tree.merge.copy()

    @cached_property
    def height(self) -> Floats:
        """The distance between the two parts of each step."""
        return self._tree.height.copy()

    @cached_property
    def order(self) -> Ints:
        """The items, counted from 1, from left to right in the dendrogram."""
        return self._tree.order.copy()

    @cached_property
    def labels(self) -> Any:
        """The items' names, or None."""
        return self._items.labels()

    def format(self) -> str:
        return tree_text(self.call, self.method, self.dist_method, self._items.size)

    @public
    def summary(self, k: int = 8) -> HclustSummary:
        """The merge heights, and the cuts into 2 to `k` clusters."""
        return summarise(self._tree, self.format(), check_count("k", k, at_least=2))

    def to_scipy(self) -> Floats:
        """The tree as a linkage matrix of `scipy.cluster.hierarchy`.

        >>> hclust(dist([1, 2, 4])).to_scipy()
        array([[0., 1., 1., 2.],
               [2., 3., 3., 3.]])
        """
        merge = self._tree.merge
        nodes = np.where(merge < 0, -merge, merge + self._items.size) - 1
        return np.column_stack([nodes, self._tree.height, merge_sizes(self._tree)])

    def tidy(self) -> pd.DataFrame:
        """A row for each step: its parts as in `merge`, its `height` and its `size`."""
        steps = automatic_index(self._items.size - 1)
        left, right = self._tree.merge.T
        columns = {"step": steps, "left": left, "right": right, "height": self._tree.height}
        return pd.DataFrame({**columns, "size": merge_sizes(self._tree)}, index=steps)

    def glance(self) -> pd.DataFrame:
        """One row: the methods, the height of the last merge and the number of items."""
        row = {"method": self.method, "dist.method": self.dist_method}
        top = {"height": self._tree.height[-1], "nobs": self._items.size}
        return pd.DataFrame({**row, **top}, index=automatic_index(1))

    @public
    def augment(self, data: Any, k: int | None = None, h: float | None = None) -> pd.DataFrame:
        """The data with `.cluster`, a factor, from the cut into `k` clusters or at height `h`."""
        frame, count = as_data_frame(data, "data"), _one_cut(self, k, h)
        check_length("data", len(frame), self._items.size, "the tree")
        common_index({"tree": self._items.index, "data": index_of(data)})
        levels = [str(number) for number in range(1, count + 1)]
        cluster = pd.Categorical.from_codes(cut_tree(self._tree, count) - 1, levels)
        return frame.assign(**{".cluster": cluster})

    @public
    def plot(
        self,
        labels: Any = None,
        hang: float = 0.1,
        *,
        axes: bool = True,
        frame_plot: bool = False,
        ann: bool = True,
        main: str | None = "Cluster Dendrogram",
        sub: str | None = None,
        xlab: str | None = None,
        ylab: str | None = "Height",
        cex: float | None = None,
        col: Any = 1,
        lty: Any = 1,
        lwd: float = 1,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the dendrogram, with leaf k of `order` at x = k.

        Leaves hang by the fraction `hang` of the tree's height, or from 0 if it is negative.
        `labels` is a label per item, or False. Labels shrink to fit, unless `cex` sets their size.
        """
        from .plot import Captions, Pen, dendrogram

        captions = Captions(
            main,
            self.call.argument("d") if xlab is None else xlab,
            ylab,
            f'hclust (*, "{self.method}")' if sub is None else sub,
        )
        return dendrogram(
            self._tree,
            self._leaf_labels(labels),
            check_number("hang", hang),
            captions if check_flag("ann", ann) else Captions(),
            Pen(col, lty, check_number("lwd", lwd, at_least=0)),
            cex=None if cex is None else check_number("cex", cex, above=0),
            axis=check_flag("axes", axes),
            box=check_flag("frame_plot", frame_plot),
            ax=ax,
        )

    def _leaf_labels(self, labels: Any) -> list[str] | None:
        if labels is None or isinstance(labels, bool | np.bool_):
            return self._items.texts() if labels is None or labels else None
        vector = as_vector(labels, "labels")
        check_length("labels", len(vector), self._items.size)
        common_index({"tree": self._items.index, "labels": index_of(labels)})
        if vector.kind == "double":
            return [shortest_text(value) for value in vector.values.tolist()]
        return format_cells(vector)


@public
def hclust(d: Dist, method: str = "complete", members: Any = None) -> Hclust:
    """Cluster hierarchically: join the nearest two clusters until one is left.

    `method` is "complete", "single", "average", "mcquitty", "ward.D", "ward.D2", "centroid" or
    "median". With `members`, `d` is between clusters of those sizes. Ties fall as in R.

    >>> tree = hclust(dist([10, 1, 2, 4]), method="average")
    >>> rprint(tree.height)
    [1] 1.000000 2.500000 7.666667
    >>> rprint(tree.order)
    [1] 1 4 2 3
    """
    if not isinstance(d, Dist):
        raise InputTypeError(
            f"`d` must be distances, not {shown(d)}. Use `dist(x)` for the rows of data, or "
            "`as_dist(m)` for a matrix of distances."
        )
    if isinstance(method, str) and method == "ward":
        message('The "ward" method has been renamed to "ward.D"; note new "ward.D2"')
        method = "ward.D"
    method, size = check_choice("method", method, LINKAGES), d.Size
    if size < 2:
        raise InputError(f"`d` must have at least 2 objects to cluster, but has {size}.")
    sizes = np.ones(size) if members is None else _read_members(members, d.items)
    check_memory(8.0 * (row_cells(size) + d.cells_needed()), f"Clustering {size:,} rows")
    try:
        tree = grow_tree(d.source(), LINKAGES.index(method), sizes)
    except UnusableDistance as found:
        raise unusable_distance(d, found.args[0], "d") from None
    return Hclust(tree, d.items, method, d.method, record_call("hclust"))


def _read_members(members: Any, items: Items) -> Floats:
    sizes = np.array(as_floats(members, "members"))
    check_length("members", len(sizes), items.size, "`d`")
    if items.named:
        common_index({"d": items.index, "members": index_of(members)})
    if not (usable := (sizes > 0) & (sizes < np.inf)).all():
        value = shortest_text(sizes[usable.argmin()])
        raise InputError(f"`members` must be positive and finite, but has {value}.")
    return sizes


def _check_tree(tree: object, name: str) -> None:
    if not isinstance(tree, Hclust):
        raise InputTypeError(f"`{name}` must be the result of `hclust`, not {shown(tree)}.")


def _cuts(tree: Hclust, k: Any, h: Any) -> tuple[list[int], list[float]]:
    """The number of clusters in each cut, and the `k` or `h` that asks for it."""
    size, height = tree._items.size, tree._tree.height
    if k is None and h is None:
        raise InputError("Give `k`, the number of clusters, or `h`, the height of the cut.")
    name, given = ("h", h) if k is None else ("k", k)
    values = [given] if type(given) in (int, float) else as_floats(given, name).tolist()
    if not values:
        raise InputError(f"`{name}` is empty.")
    if k is not None:
        counts = [check_count("k", value, at_least=1, at_most=size) for value in values]
        return counts, list(counts)
    if (height[1:] < height[:-1]).any():
        raise InputError(
            "The tree cannot be cut at a height `h`, because its heights do not rise from step to "
            "step. Give `k` instead."
        )
    levels = [check_number("h", value, finite=False) for value in values]
    return (size - height.searchsorted(levels, "right")).tolist(), levels


def _one_cut(tree: Hclust, k: Any, h: Any) -> int:
    counts = _cuts(tree, k, h)[0]
    if len(counts) > 1 or (k is not None and h is not None):
        raise InputError("Give one number, as either `k` or `h`.")
    return counts[0]


@public
def cutree(tree: Hclust, k: Any = None, h: Any = None) -> Any:
    """Each item's cluster when the tree is cut into `k` clusters, or else at height `h`.

    Clusters are numbered from 1 in order of appearance. Several cuts give a column each.

    >>> rprint(cutree(hclust(dist([10, 1, 2, 4])), k=2))
    [1] 1 2 2 2
    """
    _check_tree(tree, "tree")
    counts, asked = _cuts(tree, k, h)
    if len(counts) == 1:
        return tree._items.vector(cut_tree(tree._tree, counts[0]))
    check_memory(8.0 * len(counts) * tree._items.size, f"A matrix of {len(counts):,} cuts")
    labels = np.empty((len(counts), tree._items.size), np.int64)
    for row, count in zip(labels, counts, strict=True):
        row[:] = cut_tree(tree._tree, count)
    return tree._items.matrix(labels.T, asked)


@public
def cophenetic(x: Hclust) -> Dist:
    """The height at which each pair of items first shares a cluster.

    >>> cophenetic(hclust(dist([1, 5, 7])))
      1 2
    2 6
    3 6 2
    """
    _check_tree(x, "x")
    check_room(x._items.size)
    return Dist(Source(x._items.size, condensed=cophenetic_distances(x._tree)), x._items)


@public
def rect_hclust(
    tree: Hclust,
    k: int | None = None,
    which: Any = None,
    x: Any = None,
    h: float | None = None,
    border: Any = 2,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw a box round each cluster of a cut, on the current dendrogram or on `ax`.

    `which` picks boxes by number from the left, and `x` by a horizontal position in them.

    >>> tree = hclust(dist(data("USArrests")))
    >>> ax = plot(tree)
    >>> len(rect_hclust(tree, k=3, border=[2, 3, 4]).patches)
    3
    """
    from .plot import boxes

    _check_tree(tree, "tree")
    count, size = _one_cut(tree, k, h), tree._items.size
    if not 2 <= count < size:
        raise InputError(f"The cut must give from 2 to {size - 1} clusters, but gives {count}.")
    if which is not None and x is not None:
        raise InputError("Give `which` or `x`, not both.")
    edges = cluster_edges(tree._tree, count)
    if x is not None:
        places = [check_number("x", v, above=0, at_most=size) for v in as_floats(x, "x").tolist()]
        which = edges.searchsorted(places)
    numbers = range(1, count + 1) if which is None else as_floats(which, "which").tolist()
    picked = [check_count("which", number, at_least=1, at_most=count) for number in numbers]
    top = float(tree._tree.height[-count:][:2].mean())
    return boxes([(edges[n - 1] + 1, edges[n]) for n in picked], top, border, ax)
