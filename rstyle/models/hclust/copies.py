"""Equal points, which merge before any others and so can be put in groups at the start.

R joins them at height 0: group by group in order of appearance, and a group's points in order.
"""

from typing import NamedTuple

import numpy as np

from ...core.arithmetic import Ints
from .source import Source

# With at most this share of the points, the groups' matrix and rows take no more memory.
_MOST_GROUPS = 0.7


class Copies(NamedTuple):
    """Groups of equal points, in order of appearance.

    Each of the later `points` takes a step, in which it joins as many as its rank in its group.
    """

    firsts: Ints
    sizes: Ints
    points: Ints
    groups: Ints
    ranks: Ints

    def whole_merge(self, between: Ints) -> Ints:
        """The two nodes of every step, given those of the steps `between` the groups."""
        size, steps = len(self.firsts) + len(self.points), np.arange(len(self.points))
        so_far = np.where(self.ranks == 1, self.firsts[self.groups], size + steps - 1)
        wholes = np.where(self.sizes == 1, self.firsts, size + (self.sizes - 1).cumsum() - 1)
        nodes = np.concatenate([wholes, np.arange(size + len(steps), 2 * size - 1)])
        return np.vstack([np.column_stack([so_far, self.points]), nodes[between]])


def find_copies(source: Source) -> Copies | None:
    """The groups, if the points are at hand and enough of them are copies."""
    columns, most = source.columns[:, : source.size], _MOST_GROUPS * source.size
    if not source.plain or len(np.unique(columns[0])) > most:
        return None
    order = np.lexsort(columns)
    is_first = np.ones(source.size, bool)
    is_first[1:] = (columns[:, order[1:]] != columns[:, order[:-1]]).any(axis=0)
    if not 1 < is_first.sum() <= most:
        return None
    regrouped = order[is_first][is_first.cumsum() - 1].argsort(kind="stable")
    order, is_first = order[regrouped], is_first[regrouped]
    (starts,), (later,) = is_first.nonzero(), (~is_first).nonzero()
    groups, sizes = is_first.cumsum()[later] - 1, np.diff(starts, append=source.size)
    return Copies(order[starts], sizes, order[later], groups, later - starts[groups])
