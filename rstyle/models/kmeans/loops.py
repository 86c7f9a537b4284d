"""The loops that all three algorithms share: nearest centres, means and sums of squares.

Every distance that settles a label is summed over the columns in order, without fused
multiply-adds, so ties fall as they do in R. Speed comes from not computing most distances. Each
row keeps an upper bound on the distance to its own centre and lower bounds on those to its second
centre and to all the rest (Hamerly, 2010). Each centre keeps an odometer, and the bounds are
stored relative to its reading, so a moving centre loosens them without any row being touched.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ...core.arithmetic import Floats, Ints
from ...core.compiling import compiled, helper

Records = NDArray[np.void]
Labels = NDArray[np.uint32]

ROW = np.dtype(
    [("second", "u4"), ("to_own", "f8"), ("to_second", "f8"), ("to_rest", "f8")], align=True
)
# An array of these has one extra record at the end, which holds the worst case over all clusters.
CLUSTER = np.dtype(
    [
        ("size", "f8"),
        ("travelled", "f8"),  # The length of the path through the centre's anchors.
        ("reach", "f8"),  # That, plus the centre's distance from its last anchor.
        ("credit", "f8"),  # That, minus the same distance.
        ("terms", "f8"),  # Additions to its column sums since they were last made afresh.
        ("leaving", "f8"),  # n / (n - 1): a squared distance times this is what leaving saves.
        ("joining", "f8"),  # n / (n + 1): a squared distance times this is what joining costs.
        ("live_until", "i8"),
        ("changed_until", "i8"),
    ]
)

# Bounds are loosened by far more than rounding or underflow could move them.
_OVER, _UNDER, _TINY = 1 + 1e-9, 1 - 1e-9, 1e-150


@helper
def at_most(squared: float) -> float:
    """An upper bound on a distance, from its computed square."""
    return math.sqrt(squared) * _OVER + _TINY


@helper
def at_least(squared: float) -> float:
    """A lower bound on a distance, from its computed square."""
    return math.sqrt(squared) * _UNDER


@helper
def two_distances(x: Floats, i: int, centres: Floats, a: int, b: int) -> tuple[float, float]:
    """The squared distances from row `i` to centres `a` and `b`."""
    to_a = to_b = 0.0
    for j in range(x.shape[1]):
        from_a, from_b = x[i, j] - centres[a, j], x[i, j] - centres[b, j]
        to_a += from_a * from_a
        to_b += from_b * from_b
    return to_a, to_b


@helper
def all_distances(x: Floats, i: int, centres: Floats, out: Floats) -> None:
    """The squared distance from row `i` to every centre. Four sums at once hide their latency."""
    last = len(centres) - 1
    for first in range(0, last + 1, 4):
        a = np.uint32(first)
        b = np.uint32(first + 1 if first + 1 < last else last)
        c = np.uint32(first + 2 if first + 2 < last else last)
        d = np.uint32(first + 3 if first + 3 < last else last)
        to_a = to_b = to_c = to_d = 0.0
        for j in range(x.shape[1]):
            cell = x[i, j]
            from_a, from_b = cell - centres[a, j], cell - centres[b, j]
            from_c, from_d = cell - centres[c, j], cell - centres[d, j]
            to_a += from_a * from_a
            to_b += from_b * from_b
            to_c += from_c * from_c
            to_d += from_d * from_d
        out[a], out[b], out[c], out[d] = to_a, to_b, to_c, to_d


@helper
def least(distances: Floats) -> float:
    """The least, where none is NaN. Their bits sort as they do, and compare without a wait."""
    bits = np.float64(math.inf).view(np.int64)
    for c in range(len(distances)):
        bits = min(bits, np.float64(distances[c]).view(np.int64))
    return np.int64(bits).view(np.float64)


@helper
def relabel(i: int, distances: Floats, labels: Labels, rows: Records, clusters: Records) -> float:
    """Give row `i` its two nearest centres, the first on a tie; return a lower bound on the gap."""
    own = second = 0
    to_own = to_second = to_rest = math.inf
    for c in range(len(distances)):
        distance = distances[c]
        if distance < to_rest:
            to_rest = distance
            if distance < to_own:
                own, second, to_own, to_second, to_rest = c, own, distance, to_own, to_second
            elif distance < to_second:
                second, to_second, to_rest = c, distance, to_second
    row, upper, lower = rows[i], at_most(to_own), at_least(to_second)
    labels[i], row["second"] = own, second
    row["to_own"] = upper - clusters[own]["credit"]
    row["to_second"] = lower + clusters[second]["credit"]
    row["to_rest"] = at_least(to_rest) + clusters[len(distances)]["credit"]
    return lower - upper


@helper
def from_anchor(centres: Floats, anchors: Floats, c: int) -> float:
    """How far a centre is from its anchor. That of an empty cluster is near no row, so gives 0."""
    squared = 0.0
    for j in range(centres.shape[1]):
        step = centres[c, j] - anchors[c, j]
        squared += step * step
    return at_most(squared) if squared < math.inf else 0.0


@helper
def set_odometer(cluster: np.void, away: float) -> None:
    """Note that a centre is `away` from its anchor."""
    cluster["reach"] = (cluster["travelled"] + away) * _OVER
    cluster["credit"] = cluster["travelled"] - away


@compiled
def drop_anchors(centres: Floats, anchors: Floats, clusters: Records) -> None:
    """Add each centre's net move to its odometer, and measure from its new place."""
    k, farthest = len(centres), 0.0
    for c in range(k + 1):
        away = farthest
        if c < k:
            away = from_anchor(centres, anchors, c)
            farthest = away if away > farthest else farthest
            for j in range(centres.shape[1]):
                anchors[c, j] = centres[c, j]
        clusters[c]["travelled"] += away
        set_odometer(clusters[c], 0.0)


@compiled
def average(x: Floats, labels: Labels, sums: Floats, centres: Floats, clusters: Records) -> None:
    """Put each centre at its cluster's mean, adding up the rows in order."""
    k, width = centres.shape
    for c in range(k):
        clusters[c]["size"] = 0.0
        for j in range(width):
            sums[c, j] = 0.0
    for i in range(len(x)):
        own = labels[i]
        clusters[own]["size"] += 1.0
        for j in range(width):
            sums[own, j] += x[i, j]
    for c in range(k):
        clusters[c]["terms"] = clusters[c]["size"]
        for j in range(width):
            centres[c, j] = sums[c, j] / clusters[c]["size"]


@compiled
def adjust_averages(
    x: Floats,
    moved: Ints,
    previous: Labels,
    labels: Labels,
    sums: Floats,
    centres: Floats,
    clusters: Records,
) -> float:
    """Update the means, and the `previous` labels, for the `moved` rows alone.

    Returns how far a coordinate may now be from that of `average`, in units of machine epsilon
    times the largest cell of `x`.
    """
    k, width = centres.shape
    for position in range(len(moved)):
        i = moved[position]
        old, new = previous[i], labels[i]
        previous[i] = new
        clusters[old]["size"] -= 1.0
        clusters[new]["size"] += 1.0
        clusters[old]["terms"] += 1.0
        clusters[new]["terms"] += 1.0
        for j in range(width):
            sums[old, j] -= x[i, j]
            sums[new, j] += x[i, j]
    worst = 0.0
    for c in range(k):
        size, terms = clusters[c]["size"], clusters[c]["terms"]
        for j in range(width):
            centres[c, j] = sums[c, j] / size if size else math.nan
        if size and terms * terms / size > worst:
            worst = terms * terms / size
    return worst + 1.0


@compiled
def within_squares(x: Floats, labels: Labels, centres: Floats, stride: int, out: Floats) -> None:
    """Add up each cluster's squared deviations, over all rows for `stride` columns at a time."""
    for first in range(0, x.shape[1], stride):
        for i in range(len(x)):
            own = labels[i]
            total = out[own]
            for j in range(stride):
                deviation = x[i, np.uint32(first + j)] - centres[own, np.uint32(first + j)]
                total += deviation * deviation
            out[own] = total


@compiled
def first_occurrences(bits: Ints, table: Ints, found: Ints) -> int:
    """List the rows unlike any before them. `table` is zeros, of a length that is a power of 2."""
    count, width, mask = 0, bits.shape[1], len(table) - 1
    for i in range(len(bits)):
        code = 0
        for j in range(width):
            code = (code ^ bits[i, j] ^ (bits[i, j] >> 32)) * 0x2545F4914F6CDD1D
            code ^= code >> 29
        slot, repeated = (code ^ (code >> 32)) & mask, False
        while table[slot] and not repeated:
            repeated = True
            for j in range(width):
                repeated &= bits[table[slot] - 1, j] == bits[i, j]
            slot = (slot + 1) & mask
        if not repeated:
            table[slot], found[count] = i + 1, i
            count += 1
    return count
