"""Distances between groups of equal points, as R's steps within the groups leave them."""

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.compiling import compiled, inner
from .distance_loops import row_start
from .forest import AVERAGE, CENTROID, LARGEST, WARD
from .row_loops import read_point, weighted
from .source import Source


@inner
def _keeps_first_nearest(row: Floats, peaks: Floats, sizes: Ints) -> bool:
    """Whether R surely has the first of the nearest groups as the neighbour, as at a fresh start.

    If rounding took that group away and brought it back, R may have kept a lone point instead.
    """
    nearest, came_back = np.inf, False
    for k in range(len(row)):
        nearest = min(nearest, row[k])
    for k in range(len(row)):
        if row[k] == nearest:
            if came_back and sizes[k] == 1:
                return False
            came_back |= peaks[k] > nearest
    return True


@compiled
def fill_between_groups(
    linkage: int,
    source: Source,
    sizes: Ints,
    groups: Ints,
    ranks: Ints,
    first: int,
    stop: int,
    condensed: Floats,
    scratch: Floats,
) -> bool:
    """Store the distances from groups `first` to `stop` to all later ones, on the linkage's scale.

    `source` has a point of each group. Each step within a group has its entry in `groups` and
    `ranks`. Return whether clustering these distances is sure to give R's tree.
    """
    count, by_third = source.size, 1.0 * (linkage >= WARD)
    weighs_sizes = linkage == AVERAGE or linkage >= CENTROID  # The others change no distance.
    for own in range(first, stop):
        read_point(linkage, source, own, own + 1, count, scratch[0])
        to_point, peaks = scratch[0, own + 1 : count], scratch[1, own + 1 : count]
        row = condensed[row_start(count, own) : row_start(count, own + 1)]
        for k in range(len(row)):
            row[k] = to_point[k]
        for rank in range(1, sizes[own] if weighs_sizes else 1):
            for k in range(len(row)):
                row[k] = weighted((float(rank), 1.0, 0.0, 0.0), row[k], to_point[k], by_third)
        for k in range(len(row)):
            to_point[k] = peaks[k] = row[k]
        for step in range(len(groups) if weighs_sizes else 0):
            if groups[step] > own:
                at, terms = np.uint64(groups[step] - own - 1), (float(ranks[step]), 1.0, 0.0, 0.0)
                row[at] = weighted(terms, row[at], to_point[at], by_third * sizes[own])
                peaks[at] = max(peaks[at], row[at])
        usable = _keeps_first_nearest(row, peaks, sizes[own + 1 :])
        for k in range(len(row)):
            usable &= (row[k] > 0) & (row[k] < LARGEST)
        if not usable:
            return False
    return True
