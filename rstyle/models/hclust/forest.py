"""The state of an agglomeration under way, which `loops` advances.

A cluster goes by its *name*: the first of its points, from 0. The live clusters also have *places*
0, 1, ... with no holes: a merge takes the place of its first part, and the cluster in the last
place moves to that of the second. A *node* is a point, or the number of points plus a step.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Bools, Floats, Ints

# The first two take an extreme, and the last two weigh the third cluster's size.
LINKAGES = ("single", "complete", "average", "mcquitty", "median", "centroid", "ward.D", "ward.D2")
SINGLE, COMPLETE, AVERAGE, MCQUITTY, MEDIAN, CENTROID, WARD, WARD_SQUARED = range(len(LINKAGES))
SHORTLIST = 12
LARGEST = 1e290  # Leaves room for the sums in the Lance-Williams formula.
UNLISTED = -1e300  # The bound of a point that has no shortlist yet.

Records = NDArray[Any]

_CLUSTER = np.dtype(
    [
        ("place", np.int64),
        ("node", np.int64),
        ("born", np.int64),  # The number of steps done when it formed.
        ("row", np.int64),  # Where its distances begin in `rows`.
        ("as_of", np.int64),  # The number of steps that they reflect, or -1 if it has no row.
    ]
)
_CANDIDATE = np.dtype([("node", np.int64), ("distance", np.float64)])
STEP = np.dtype(
    [
        ("first_place", np.uint32),
        ("second_place", np.uint32),
        # The terms of the Lance-Williams formula that are the same for every third cluster.
        ("first_weight", np.float64),
        ("second_weight", np.float64),
        ("correction", np.float64),
        ("height", np.float64),
    ]
)


class Forest(NamedTuple):
    """The clusters so far, and the steps that made them."""

    linkage: int
    # By place.
    names: Ints
    sizes: Floats
    horizons: Floats  # No later-named cluster off the shortlist is nearer than this.
    # By name.
    clusters: Records
    shortlists: Records  # Some of the nearest later-named clusters. They may since have merged.
    bounds: Floats  # No later-named cluster is nearer than this.
    winners: Ints  # A tournament over `bounds`.
    # By node.
    merged: Bools
    # By step.
    steps: Records
    merge: Ints  # The two nodes.
    # The rows of distances; in `spare`, the count of free rows, the first unused cell, free rows.
    rows: Floats
    spare: Ints


def most_fetched(size: int) -> int:
    """How many points may have a row in waiting."""
    return size // 12


def row_cells(size: int) -> int:
    """The most cells that the rows can take, which is about one condensed matrix."""
    pairs = size // 2
    return (pairs + most_fetched(size)) * size - pairs * (pairs - 1) // 2


def new_forest(linkage: int, sizes: Floats) -> Forest:
    """Points of these sizes, none of them merged or listed."""
    size = len(sizes)
    leaves = 1 << (size - 1).bit_length()
    names = np.arange(size, dtype=np.int32)
    clusters = np.zeros(size, _CLUSTER)
    clusters["place"] = clusters["node"] = names
    clusters["as_of"] = -1
    bounds = np.empty(leaves)
    bounds[:size], bounds[size:] = UNLISTED, np.inf
    return Forest(
        linkage,
        names=names,
        sizes=sizes,
        horizons=bounds[:size].copy(),
        clusters=clusters,
        shortlists=np.zeros((size, SHORTLIST), _CANDIDATE),
        bounds=bounds,
        winners=np.empty(2 * leaves, np.int64),
        merged=np.zeros(2 * size, bool),
        steps=np.empty(size - 1, STEP),
        merge=np.empty((size - 1, 2), np.int64),
        rows=np.empty(row_cells(size)),
        spare=np.zeros(size + 2, np.int64),
    )
