"""Ward's tree of points in Euclidean space, in two stages that need no matrix.

The clusters' centroids say which clusters join, provided that no choice is within rounding error
of a tie. R's heights differ from theirs in the last bits, so `ward_loops` then works out those.
"""

import numpy as np

from ...core.arithmetic import EPSILON, Bools, Floats, Ints
from ...core.threads import parallel_map, spans
from ...output.progress import Progress
from .branches import Branches, new_branches, new_stack, new_workspace, twigs
from .forest import Records
from .source import EUCLIDEAN, Source, aligned_copy, aligned_rows, pair_count
lazy from .centroid_loops import MOST_TRIES, SEARCH, SINGLES_TILE, find_nearest
lazy from .ward_loops import climb, lay_out, measure_branch, measure_steps

_SEARCHED_TOGETHER, _MEASURED_TOGETHER = 3_000_000, 800_000  # Pairs in a piece of work.
_RANGE = 1e100  # Distances within this factor of 1 can be squared and summed safely.
_PATIENCE = 16  # Searches for each point, on average, after which the general way is the quicker.
_ROUND_COST = 40  # Searches that take as long as a round's bookkeeping.


def ward_by_centroids(source: Source) -> tuple[Ints, Floats] | None:
    """The nodes and squared heights of ``ward.D2``, unless the data need the general way."""
    if source.metric != EUCLIDEAN:
        return None
    columns = source.columns[:, : source.size]
    if abs(columns).max() > _RANGE:
        return None
    centred = columns - np.median(columns, axis=1, keepdims=True)
    spread = abs(centred).max()
    if spread < 1 / _RANGE or (merge := _reciprocal_merges(centred / spread)) is None:
        return None
    branches = _measured(merge, source)
    steps = branches.nodes[source.size :]
    order = np.lexsort((steps["name"], steps["height"]))
    renumbered = np.concatenate([np.arange(source.size), source.size + order.argsort()])
    return renumbered[merge[order]], steps["height"][order]


def _reciprocal_merges(centroids: Floats) -> Ints | None:
    """The two nodes of each merge, parts before wholes; None if one is too close to call.

    Each round joins all the pairs that are each other's nearest. That brings no third cluster
    nearer (Murtagh 1983), so only those that have lost their neighbour search again. No cell of
    `centroids`, which has a row for each variable, is over 1 in size.
    """
    width, size = centroids.shape
    drift = 32 * EPSILON * np.sqrt(width)  # Bounds what a round adds to a distance's error.
    nodes, sizes, stale = np.arange(size), np.ones(size), np.arange(size)
    neighbours, clear = np.empty(size, np.int64), np.empty(size, bool)
    merges: list[Ints] = []
    searches = 0
    with Progress("hclust", size - 1, "merge") as progress:
        while (live := len(nodes)) > 1:
            error = (len(merges) + 1) * drift
            neighbours[stale], clear[stale] = _search(centroids, sizes, stale, error)
            places = np.arange(live)
            (first,) = ((neighbours[neighbours] == places) & (places < neighbours)).nonzero()
            second = neighbours[first]
            paired = np.concatenate([first, second])
            searches += len(stale) + _ROUND_COST
            if not len(first) or not clear[paired].all() or searches > _PATIENCE * size:
                return None
            merges.append(np.column_stack([nodes[first], nodes[second]]))
            nodes[first] = 2 * size - live + np.arange(len(first))
            sizes[first] += sizes[second]
            share = sizes[second] / sizes[first]
            centroids[:, first] += share * (centroids[:, second] - centroids[:, first])
            changed, kept = np.zeros(live, bool), np.ones(live, bool)
            changed[paired], kept[second] = True, False
            (stale,) = changed[neighbours[kept]].nonzero()
            neighbours = (kept.cumsum() - 1)[neighbours[kept]]
            nodes, sizes, clear = nodes[kept], sizes[kept], clear[kept]
            centroids = centroids.compress(kept, axis=1)
            progress.advance(len(first))
    return np.concatenate(merges)


def _search(centroids: Floats, sizes: Floats, seekers: Ints, error: float) -> tuple[Ints, Bools]:
    """Each seeker's nearest cluster, and whether it would be so despite an `error` in distances."""
    (width, live), halves = centroids.shape, 0.5 / sizes
    singles = aligned_rows(-(-width // 4) * 4 + 1, live, np.float32)
    singles[:width, :live], singles[width:], singles[-1, :live] = centroids, 0.0, halves
    searches = np.empty(len(seekers), SEARCH)
    searches["seeker"], searches["doubt"] = seekers, error * np.sqrt(sizes[seekers])
    searches["nearest"] = searches["next"] = searches["reach"] = np.inf

    def search(part: slice) -> None:
        squares = aligned_rows(2, SINGLES_TILE, np.float32)
        find_nearest(centroids, halves, singles, searches[part], squares)

    parts = spans(len(seekers), max(16, _SEARCHED_TOGETHER // live))
    list((parallel_map if len(parts) > 1 else map)(search, parts))
    clear = (searches["next"] > searches["reach"]) & (searches["tries"] < MOST_TRIES)
    return searches["neighbour"], clear


def _measured(merge: Ints, source: Source) -> Branches:
    """The tree of this shape, with its heights."""
    size, branches = source.size, new_branches(source.size)
    lay_out(branches, merge)
    in_order = source._replace(columns=aligned_copy(source.columns[:, branches.leaves]))
    work, stack, node = new_workspace(size), new_stack(size), size
    with Progress("hclust", pair_count(size), "pair") as progress:
        while node < 2 * size - 1:
            node, pairs = measure_steps(branches, in_order, work, stack, node, _MEASURED_TOGETHER)
            progress.advance(pairs)
            if node < 2 * size - 1:
                _measure_on_threads(branches, in_order, work.steps, node, progress)
                node += 1
    return branches


def _measure_on_threads(
    branches: Branches, source: Source, steps: Records, node: int, progress: Progress
) -> None:
    nodes, stack = branches.nodes, new_stack(source.size)
    left, right = nodes["left"][node], nodes["right"][node]
    start, width = nodes["start"][left], nodes["size"][left]
    places = slice(start, start + width)

    def row_of(twig: int) -> Floats:
        own = new_stack(source.size)
        measure_branch(branches, source, steps, own, left, twig)
        progress.advance(width * nodes["size"][twig])
        return own.rows[0, places]

    parts = twigs(nodes, right, max(1, _MEASURED_TOGETHER // width))
    for twig, row in zip(parts, parallel_map(row_of, parts), strict=True):
        stack.rows[stack.state["depth"][0], places] = row
        climb(nodes, steps, stack, left, twig, right)
    nodes["height"][node] = stack.rows[0, start]
