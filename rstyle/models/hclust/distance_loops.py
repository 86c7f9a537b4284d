"""Distances between points, and walks of the condensed matrix.

Each distance adds its terms in the order of the variables, as R does, so ties fall alike. The
vector lanes run across points.
"""

import sys

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.compiling import compiled, inlined, inner
from .source import BINARY, CANBERRA, EUCLIDEAN, MAXIMUM, MINKOWSKI, STORED, TILE, Source

_BAND = 32
_TINY = sys.float_info.min


@inner
def row_start(size: int, point: int) -> int:
    """Where a point's distances to the later points begin in a condensed matrix."""
    return point * (2 * size - point - 1) // 2


@inner
def _with_gap(metric: int, total: float, gap: float) -> float:
    if metric == EUCLIDEAN:
        return total + gap * gap
    if metric == MAXIMUM:
        return abs(gap) if abs(gap) > total else total
    return total + abs(gap)


@inner
def _raised(value: float, power: float) -> float:
    return value * value if power == 2 else value**power  # R squares by multiplying.


@inner
def total_gaps(columns: Floats, metric: int, point: int, start: int, totals: Floats) -> None:
    """Distances from `point` to the points from `start` on, but for the Euclidean square root."""
    for k in range(len(totals)):
        totals[k] = 0.0
    odd = len(columns) % 4
    for v in range(odd):
        own = columns[v, point]
        for k in range(len(totals)):
            totals[k] = _with_gap(metric, totals[k], columns[v, np.uint64(start + k)] - own)
    for v in range(odd, len(columns), 4):
        a, b = columns[v, point], columns[v + 1, point]
        c, d = columns[v + 2, point], columns[v + 3, point]
        for k in range(len(totals)):
            other = np.uint64(start + k)
            total = _with_gap(metric, totals[k], columns[v, other] - a)
            total = _with_gap(metric, total, columns[v + 1, other] - b)
            total = _with_gap(metric, total, columns[v + 2, other] - c)
            totals[k] = _with_gap(metric, total, columns[v + 3, other] - d)


@inlined
def _plain_tile(columns: Floats, metric: int, point: int, start: int, totals: Floats) -> None:
    total_gaps(columns, metric, point, start, totals)
    if metric == EUCLIDEAN:
        for k in range(len(totals)):
            totals[k] = np.sqrt(totals[k])


@inner
def _general_tile(source: Source, point: int, start: int, totals: Floats, used: Floats) -> None:
    """As `_plain_tile`, for any metric, passing over the terms that are not defined."""
    columns, metric, power = source.columns, source.metric, source.power
    for k in range(len(totals)):
        totals[k] = used[k] = 0.0
    for v in range(len(columns)):
        own = columns[v, point]
        if metric == BINARY:
            for k in range(len(totals) if abs(own) < np.inf else 0):
                other = columns[v, np.uint64(start + k)]
                known = 1.0 if abs(other) < np.inf else 0.0
                totals[k] += known if (own != 0) != (other != 0) else 0.0
                # A pair of zeros is known but not counted, so it leaves only a trace.
                used[k] += (1.0 if (own != 0) | (other != 0) else _TINY) if known else 0.0
        elif metric == CANBERRA:
            for k in range(len(totals)):
                other = columns[v, np.uint64(start + k)]
                gap, both = abs(other - own), abs(other) + abs(own)
                known, ratio = 1.0 if (both > _TINY) & (gap == gap) else 0.0, gap / both
                totals[k] += known * (ratio if ratio < 1.0 else 1.0)  # Inf / Inf counts as 1.
                used[k] += known
        elif metric == MINKOWSKI:
            for k in range(len(totals)):
                term = _raised(abs(columns[v, np.uint64(start + k)] - own), power)
                totals[k] += term if term == term else 0.0
                used[k] += term == term
        else:
            for k in range(len(totals)):
                gap = columns[v, np.uint64(start + k)] - own
                totals[k] = _with_gap(metric, totals[k], gap if gap == gap else 0.0)
                used[k] += 1.0 if gap == gap else 0.0
    for k in range(len(totals)):
        if used[k] == 0:
            totals[k] = np.nan
        elif metric == BINARY:
            totals[k] /= used[k]
        elif metric != MAXIMUM:
            totals[k] /= used[k] / len(columns)
            if metric == EUCLIDEAN:
                totals[k] = np.sqrt(totals[k])
            elif metric == MINKOWSKI:
                totals[k] = _raised(totals[k], 1 / power)


@compiled
def fill_condensed(source: Source, first: int, stop: int, condensed: Floats, used: Floats) -> None:
    """Store the distances from points `first` to `stop` to all later points."""
    size = source.size
    for tile in range(first + 1, size, TILE):
        for point in range(first, stop):
            start, end = max(tile, point + 1), min(tile + TILE, size)
            if start < end:
                shift = row_start(size, point) - point - 1
                totals = condensed[shift + start : shift + end]
                if source.plain:
                    _plain_tile(source.columns, source.metric, point, start, totals)
                else:
                    _general_tile(source, point, start, totals, used)


@inlined
def read_span(source: Source, point: int, start: int, stop: int, row: Floats) -> None:
    """Put the distance from `point` to each point k of a span in ``row[k]``.

    The source is stored or plain. A few cells before the span may be filled too.
    """
    if source.metric != STORED:
        for tile in range(start & -8, stop, TILE):  # From the start of a cache line.
            totals = row[tile : min(tile + TILE, stop)]
            _plain_tile(source.columns, source.metric, point, tile, totals)
        return
    condensed, size = source.condensed, source.size
    cell = row_start(size, start) + point - start - 1
    for k in range(start, min(point, stop)):
        row[np.uint64(k)] = condensed[np.uint64(cell)]
        cell += size - k - 2
    row[point] = 0.0
    shift = row_start(size, point) - point - 1
    for k in range(max(start, point + 1), stop):
        row[np.uint64(k)] = condensed[np.uint64(shift + k)]


@compiled
def read_row(source: Source, point: int, row: Floats) -> None:
    """All of a point's distances."""
    read_span(source, point, np.int64(0), source.size, row)


@compiled
def add_cluster_totals(
    source: Source, first: int, stop: int, codes: Ints, totals: Floats, scratch: Floats
) -> None:
    """Add these points' pairs with later points to ``totals[cluster, point]``, in R's order."""
    row, own = scratch[0], scratch[1, : len(totals)]
    for point in range(first, stop):
        read_span(source, point, point + 1, source.size, row)
        later, theirs = row[point + 1 : source.size], totals[codes[point], point + 1 :]
        for k in range(len(later)):
            theirs[k] += later[k]
        for cluster in range(len(own)):
            own[cluster] = totals[cluster, point]
        later_codes = codes[point + 1 :]
        for k in range(len(later)):
            own[np.uint64(later_codes[k])] += later[k]
        for cluster in range(len(own)):
            totals[cluster, point] = own[cluster]


@compiled
def fill_cophenetic(
    places: Ints,
    joins: Ints,
    height: Floats,
    first: int,
    stop: int,
    condensed: Floats,
    heights: Floats,
) -> None:
    """Store the heights at which points `first` to `stop` join each later point.

    Two leaves join at the latest of the `joins` that lie between their `places` in the drawing.
    """
    size = len(places)
    for point in range(first, stop):
        latest = 0
        for place in range(places[point] + 1, size):
            latest = max(latest, joins[np.uint64(place - 1)])
            heights[np.uint64(place)] = height[np.uint64(latest)]
        latest = 0
        for place in range(places[point] - 1, -1, -1):
            latest = max(latest, joins[np.uint64(place)])
            heights[np.uint64(place)] = height[np.uint64(latest)]
        later, out = places[point + 1 :], condensed[row_start(size, point) :]
        for k in range(len(later)):
            out[k] = heights[np.uint64(later[k])]


@compiled
def fill_square(condensed: Floats, first: int, stop: int, square: Floats) -> None:
    """Fill these rows of the full matrix. Rows side by side share the lines that they read."""
    size = square.shape[1]
    for band in range(first, stop, _BAND):
        end = min(band + _BAND, stop)
        for other in range(end):
            shift = row_start(size, other) - other - 1
            for point in range(max(band, other + 1), end):
                square[point, other] = condensed[shift + point]
        for point in range(band, end):
            square[point, point] = 0.0
            later, stored = square[point, point + 1 :], condensed[row_start(size, point) :]
            for k in range(len(later)):
                later[k] = stored[k]


@compiled
def fill_triangle(square: Floats, first: int, stop: int, condensed: Floats) -> None:
    """Store these columns of the lower triangle, a block of neighbouring cells at a time."""
    size = len(square)
    for band in range(first + 1, size, TILE):
        for point in range(first, stop):
            shift = row_start(size, point) - point - 1
            for other in range(max(band, point + 1), min(band + TILE, size)):
                condensed[np.uint64(shift + other)] = square[np.uint64(other), point]
