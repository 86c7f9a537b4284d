"""R's ``hclust`` and its result."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from ...core.arithmetic import Floats, Ints
from ...core.checks import check_choice, check_count, check_flag, check_length, check_number, shown
from ...core.coercion import as_floats, as_vector
from ...core.errors import InputError, InputTypeError, message
from ...core.memory import check_memory
from ...core.public import public
from ...core.records import record
from ...core.vectors import shortest_text, shortest_texts
from ...formula.call import Call, record_call
from ...frames.building import as_data_frame
from ...frames.components import sealed
from ...frames.labels import automatic_index, common_index, index_of
from ...output.printable import Printable
from ...output.values import format_cells
from .cuts import cut_tree, read_one_cut
from .distances import Dist, unusable_distance
from .fit import Tree, UnusableDistance, grow_tree
from .forest import LINKAGES, row_cells
from .items import Items
from .summary import HclustSummary, merge_sizes, summarise
from .text import tree_text
lazy from .plot import Captions, Pen, dendrogram


@sealed("merge", "height", "order", "labels")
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
        return self._tree.merge

    @cached_property
    def height(self) -> Floats:
        """The distance between the two parts of each step."""
        return self._tree.height

    @cached_property
    def order(self) -> Ints:
        """The items, counted from 1, from left to right in the dendrogram."""
        return self._tree.order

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
        frame, count = as_data_frame(data, "data"), read_one_cut(self._tree, k, h)
        check_length("data", len(frame), self._items.size, "the tree")
        common_index({"tree": self._items.index, "data": index_of(data)})
        levels = [str(number) for number in range(1, count + 1)]
        cluster = pd.Categorical.from_codes(cut_tree(self._tree, [count])[0] - 1, levels)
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
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the dendrogram, with leaf k of `order` at x = k.

        Leaves hang by the fraction `hang` of the tree's height, or from 0 if it is negative.
        `labels` is a label per item, or False. Labels shrink to fit, unless `cex` sets their size.
        """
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
            return shortest_texts(vector.values)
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
