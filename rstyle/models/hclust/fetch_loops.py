"""Preparing points' rows before the agglomeration asks for them.

A row is the same whenever it is made, so a wrong guess of what merges next costs time at most.
"""

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.compiling import compiled
from .forest import SHORTLIST, Forest
from .row_loops import free_row, read_point, replay, take_row
from .source import TILE, Source


@compiled
def rate_points(forest: Forest, urgency: Floats) -> int:
    """Guess the height at which each point will merge. Return how many have a row in waiting."""
    size, merged, waiting = len(urgency), forest.merged, 0
    for point in range(size):
        urgency[point] = np.inf
    for name in range(size):
        if forest.bounds[name] < np.inf:
            nearest = forest.horizons[forest.clusters[name].place]
            for k in range(SHORTLIST):
                node, distance = (
                    forest.shortlists[name, k].node,
                    forest.shortlists[name, k].distance,
                )
                if distance < np.inf and not merged[node]:
                    nearest = min(nearest, distance)
                    if node < size:
                        urgency[node] = min(urgency[node], distance)
            if not merged[name]:
                urgency[name] = min(urgency[name], nearest)
        waiting += not merged[name] and forest.clusters[name].as_of >= 0
    return waiting


@compiled
def reserve_rows(forest: Forest, done: int, rows: Ints) -> None:
    """Find room for this many rows."""
    for k in range(len(rows)):
        rows[k] = take_row(forest.spare, len(forest.names) - done)


@compiled
def fetch_rows(
    forest: Forest, source: Source, done: int, points: Ints, sizes: Floats, rows: Ints, band: Floats
) -> None:
    """Write the points' rows as of `done` steps. It reads nothing that later steps change.

    The points of a `band` are read side by side, to share the cache lines and pages they touch.
    """
    size, linkage = source.size, forest.linkage
    for first in range(0, len(points), len(band)):
        count = min(len(band), len(points) - first)
        for tile in range(0, size, TILE):
            for k in range(count):
                read_point(
                    linkage, source, points[first + k], tile, min(tile + TILE, size), band[k]
                )
        for k in range(count):
            replay(linkage, forest.steps[:done], sizes[first + k], band[k, :size])
            stored = forest.rows[rows[first + k] :]
            for place in range(size - done):
                stored[place] = band[k, place]


@compiled
def hand_over(forest: Forest, done: int, points: Ints, rows: Ints) -> None:
    """Give the fetched rows to the points that have not merged meanwhile."""
    for k in range(len(points)):
        if forest.merged[points[k]]:
            free_row(forest.spare, rows[k])
        else:
            cluster = forest.clusters[points[k]]
            cluster.row, cluster.as_of = rows[k], done
