"""The loops that all three algorithms share: nearest centres, means and sums of squares.

Every distance that settles a label is summed over the columns in order, without fused
multiply-adds, so ties fall as they do in R. Speed comes from not computing most distances. Each
row keeps an upper bound on the distance to its own centre and lower bounds on those to its second
centre and to all the rest (Hamerly, 2010). Each centre keeps an odometer, and the bounds are
stored relative to its reading, so a moving centre loosens them without any row being touched.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...core.arithmetic import Floats, Ints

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

compiled = njit(cache=True, nogil=True, error_model="numpy")
helper = njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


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
def unsettled_rows(
    labels: Labels, rows: Records, clusters: Records, slack: float, found: Labels
) -> int:
    """List the rows whose bounds no longer show their own centre nearest by `slack`."""
    count, any_reach = 0, clusters[len(clusters) - 1]["reach"]
    for i in range(len(labels)):
        row = rows[i]
        own = row["to_own"] + clusters[labels[i]]["reach"] + slack
        second = row["to_second"] - clusters[row["second"]]["reach"]
        found[count] = i
        count += not ((own < second) & (own < row["to_rest"] - any_reach))
    return count


@compiled
def compare_two(
    x: Floats,
    centres: Floats,
    labels: Labels,
    rows: Records,
    clusters: Records,
    slack: float,
    found: Labels,
) -> int:
    """Settle the `found` rows that are a contest between two centres, and list the others."""
    count, any_reach = 0, clusters[len(centres)]["reach"]
    for position in range(len(found)):
        i = found[position]
        row = rows[i]
        own, second = labels[i], row["second"]
        to_own, to_second = two_distances(x, i, centres, own, second)
        if to_second < to_own:
            own, second, to_own, to_second = second, own, to_second, to_own
        upper, lower = at_most(to_own), at_least(to_second)
        labels[i], row["second"] = own, second
        row["to_own"] = upper - clusters[own]["credit"]
        row["to_second"] = lower + clusters[second]["credit"]
        found[count] = i
        count += not ((upper + slack < lower) & (upper + slack < row["to_rest"] - any_reach))
    return count


@compiled
def compare_all(
    x: Floats,
    centres: Floats,
    labels: Labels,
    rows: Records,
    clusters: Records,
    slack: float,
    found: Labels,
    tile: Floats,
) -> bool:
    """Give the `found` rows their two nearest centres, the first on a tie.

    Rows are transposed into `tile`, which has six spare rows, so that the loops vectorise over
    them. Returns whether any row is within `slack` of a tie.
    """
    k, width = centres.shape
    squared, least, next_least = tile[width], tile[width + 1], tile[width + 2]
    third_least, nearest, next_nearest = tile[width + 3], tile[width + 4], tile[width + 5]
    close = False
    for start in range(0, len(found), tile.shape[1]):
        count = len(found) - start if len(found) - start < tile.shape[1] else tile.shape[1]
        for t in range(count):
            i = found[start + t]
            for j in range(width):
                tile[j, t] = x[i, j]
            least[t] = next_least[t] = third_least[t] = math.inf
            squared[t] = nearest[t] = next_nearest[t] = 0.0
        for c in range(k):
            for j in range(0, width - 1, 2):
                left, right = centres[c, j], centres[c, j + 1]
                lefts, rights = tile[j], tile[j + 1]
                for t in range(count):
                    a, b = lefts[t] - left, rights[t] - right
                    squared[t] = squared[t] + a * a + b * b
            last, lasts, odd = centres[c, width - 1], tile[width - 1], float(width % 2)
            for t in range(count):
                a = (lasts[t] - last) * odd
                new, squared[t] = squared[t] + a * a, 0.0
                first, second, third = least[t], next_least[t], third_least[t]
                best, runner_up = nearest[t], next_nearest[t]
                third_least[t] = second if new < second else new if new < third else third
                next_least[t] = first if new < first else new if new < second else second
                next_nearest[t] = best if new < first else c if new < second else runner_up
                least[t] = new if new < first else first
                nearest[t] = c if new < first else best
        for t in range(count):
            i = found[start + t]
            row = rows[i]
            labels[i], row["second"] = nearest[t], next_nearest[t]
            upper, lower = at_most(least[t]), at_least(next_least[t])
            row["to_own"] = upper - clusters[labels[i]]["credit"]
            row["to_second"] = lower + clusters[row["second"]]["credit"]
            row["to_rest"] = at_least(third_least[t]) + clusters[k]["credit"]
            close |= upper + slack >= lower
    return close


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
    """Update the means for the `moved` rows alone.

    Returns how far a coordinate may now be from that of `average`, in units of machine epsilon
    times the largest cell of `x`.
    """
    k, width = centres.shape
    for position in range(len(moved)):
        i = moved[position]
        old, new = previous[i], labels[i]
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
