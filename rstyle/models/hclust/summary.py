"""The summary of a tree."""

import numpy as np
import pandas as pd

from ...core.arithmetic import Ints
from ...core.records import record
from ...frames import summaries
from ...frames.printing import printout
from ...output.printable import Printable, printing_digits
from .cuts import cut_tree
from .fit import Tree


@record
class HclustSummary(Printable):
    """The merge heights, and the first few `cuts` from the top.

    A cut into `clusters` holds from `height` up, over a stretch of `gap`. `inversions` counts the
    merges that lie below an earlier merge of their own parts.
    """

    _heading: str
    heights: summaries.VectorSummary
    cuts: pd.DataFrame
    inversions: int

    def format(self, digits: int | None = None) -> str:
        digits = printing_digits(digits, 3, 3)
        text = f"{self._heading}Merge heights:\n{self.heights.format(digits)}"
        if len(self.cuts):
            text += f"\nCuts:\n{printout(self.cuts, digits=digits, row_names=False)}"
        return text + (f"\nInversions: {self.inversions}\n" if self.inversions else "")


def merge_sizes(tree: Tree) -> Ints:
    """The number of items in the cluster that each step forms."""
    sizes = [0]
    for left, right in tree.merge.tolist():
        sizes.append((sizes[left] if left > 0 else 1) + (sizes[right] if right > 0 else 1))
    return np.array(sizes[1:])


def summarise(tree: Tree, heading: str, most: int) -> HclustSummary:
    """Summarise the tree, with its cuts into 2 to `most` clusters."""
    height, size = tree.height, len(tree.order)
    clusters = np.arange(2, min(most, size - 1) + 1)
    sizes = [np.bincount(cut_tree(tree, [k])[0])[1:] for k in clusters.tolist()]
    cuts = {
        "clusters": clusters,
        "height": height[-clusters],
        "gap": height[1 - clusters] - height[-clusters],
        "smallest": np.array([counts.min() for counts in sizes], dtype=int),
        "largest": np.array([counts.max() for counts in sizes], dtype=int),
    }
    parts = np.where(tree.merge > 0, height[tree.merge.clip(1) - 1], -np.inf).max(axis=1)
    heights = summaries.summary(height)
    assert isinstance(heights, summaries.VectorSummary)
    return HclustSummary(
        heading,
        heights,
        pd.DataFrame(cuts, index=pd.RangeIndex(1, len(clusters) + 1)),
        int(np.count_nonzero(height < parts)),
    )
