"""Finding the nearest centre for the `found` rows, by four tests of rising cost.

Each of the first three settles the rows that it can prove to be nearest to one centre by more than
`slack`, and flags the others for the next. `loops` describes the bounds and the records.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...core.arithmetic import Bools, Floats, Ints
from ...core.compiling import INNER, OPTIONS, compiled, helper
from ...core.prefetch import prefetch
from .loops import Labels, Records, all_distances, at_least, at_most, relabel, two_distances

Singles = NDArray[np.float32]

_CENTRES_TOGETHER = 10
SPARE_TILE_ROWS = 7 + _CENTRES_TOGETHER
_AHEAD = 16
_LINE = 8  # Doubles in a cache line.


@helper
def _prefetch_row(x: Floats, i: int) -> None:
    row = x[i]
    for j in range(0, len(row) + _LINE - 1, _LINE):
        prefetch(row, j)


@compiled
def check_bounds(
    labels: Labels,
    rows: Records,
    clusters: Records,
    slack: float,
    found: Ints,
    flags: Bools,
    expiry: Floats,
) -> None:
    """Use the bounds alone. A row then needs no look until the odometers pass its `expiry`."""
    any_reach = clusters[len(clusters) - 1]["reach"]
    for position in range(len(found)):
        i = np.uint64(found[position])
        ahead = found[min(position + _AHEAD, len(found) - 1)]
        prefetch(rows, ahead)
        prefetch(labels, ahead)
        row = rows[i]
        lower = min(row["to_second"] - clusters[row["second"]]["reach"], row["to_rest"] - any_reach)
        gap = lower - (row["to_own"] + clusters[labels[i]]["reach"])
        flags[position] = not gap > slack
        expiry[i] = any_reach * (1 - 1e-9) + 0.499 * gap  # Two centres can close it together.


@compiled
def compare_two(
    x: Floats,
    centres: Floats,
    labels: Labels,
    rows: Records,
    clusters: Records,
    slack: float,
    found: Ints,
    flags: Bools,
) -> None:
    """Measure the distances to the row's own centre and its second."""
    any_reach = clusters[len(centres)]["reach"]
    for position in range(len(found)):
        i = np.uint64(found[position])
        ahead = found[min(position + _AHEAD, len(found) - 1)]
        _prefetch_row(x, ahead)
        prefetch(rows, ahead)
        row = rows[i]
        own, second = labels[i], row["second"]
        to_own, to_second = two_distances(x, i, centres, own, second)
        if to_second < to_own:
            own, second, to_own, to_second = second, own, to_second, to_own
        upper, lower = at_most(to_own), at_least(to_second)
        labels[i], row["second"] = own, second
        row["to_own"] = upper - clusters[own]["credit"]
        row["to_second"] = lower + clusters[second]["credit"]
        upper += slack
        flags[position] = not ((upper < lower) & (upper < row["to_rest"] - any_reach))


@njit(fastmath={"contract"}, forceinline=True, **INNER)
def _add_products(tile: Singles, weights: Singles, scores: Singles, count: int) -> None:
    """The centres take four columns in turn, while those are in the first-level cache."""
    for j in range(0, weights.shape[1] - 1, 4):
        a, b, c, d = tile[j], tile[j + 1], tile[j + 2], tile[j + 3]
        for centre in range(len(weights)):
            weight, score = weights[centre], scores[centre]
            wa, wb, wc, wd = weight[j], weight[j + 1], weight[j + 2], weight[j + 3]
            for t in range(count):
                score[t] += a[t] * wa + b[t] * wb + c[t] * wc + d[t] * wd


@njit(cache=True, nogil=True, fastmath={"contract"}, **OPTIONS)
def screen_all(
    x: Floats,
    origin: Floats,
    weights: Singles,
    labels: Labels,
    rows: Records,
    clusters: Records,
    slack: float,
    found: Ints,
    flags: Bools,
    tile: Singles,
) -> None:
    """Estimate the distances to all centres in single precision, as |x|² + |c|² - 2 x·c.

    Both x and c are measured from `origin`. A row of `weights` is -2c, padded with zeros to a
    multiple of four, and then |c|². Rows are transposed into `tile`, which starts as zeros, so that
    the loops vectorise over them. An estimate is off by at most γ(|x| + |c|)², where γ is the unit
    roundoff times the depth of the sums, and so by at most γ(8|x|² + 2d²) at a distance d.
    """
    k, padded = len(weights), weights.shape[1] - 1
    norm, scores = tile[padded], tile[padded + 7 :]
    least, next_least, third_least = tile[padded + 1], tile[padded + 2], tile[padded + 3]
    nearest, next_nearest, beyond = tile[padded + 4], tile[padded + 5], tile[padded + 6]
    gamma = np.float32((padded / 4 + 16) * 2.0**-24)
    zero, one, tiny = np.float32(0), np.float32(1), np.float32(1e-30)
    over, under = one + np.float32(3) * gamma, one - np.float32(3) * gamma
    for start in range(0, len(found), tile.shape[1]):
        count = min(len(found) - start, tile.shape[1])
        for t in range(count):
            i = np.uint64(found[np.uint64(start + t)])
            _prefetch_row(x, found[min(start + t + _AHEAD, len(found) - 1)])
            prefetch(rows, found[start + t])
            for j in range(len(origin)):
                tile[j, t] = x[i, j] - origin[j]
        for t in range(count):
            least[t] = next_least[t] = third_least[t] = math.inf
            norm[t] = nearest[t] = next_nearest[t] = zero
        for j in range(0, padded, 4):
            a, b, c, d = tile[j], tile[j + 1], tile[j + 2], tile[j + 3]
            for t in range(count):
                norm[t] += a[t] * a[t] + b[t] * b[t] + c[t] * c[t] + d[t] * d[t]
        for centre in range(k):
            if not centre % _CENTRES_TOGETHER:
                _add_products(tile, weights[centre : centre + _CENTRES_TOGETHER], scores, count)
            score, length = scores[centre % _CENTRES_TOGETHER], weights[centre, padded]
            if math.isnan(length):
                for t in range(count):
                    score[t] = zero
                continue
            number = np.float32(centre)
            for t in range(count):
                new, score[t] = score[t] + length, zero
                first, second = least[t], next_least[t]
                best, runner_up = nearest[t], next_nearest[t]
                # Written so that no store is conditional: masked stores are slow.
                third_least[t] = max(second, min(third_least[t], new))
                next_least[t] = max(first, min(second, new))
                least[t] = min(first, new)
                challenger = best if new < first else number
                nearest[t] = best + (number - best) * np.float32(new < first)
                next_nearest[t] = runner_up + (challenger - runner_up) * np.float32(new < second)
        for t in range(count):
            error = np.float32(8) * gamma * norm[t] + tiny
            high, low = norm[t] + error, norm[t] - error
            beyond[t] = np.sqrt((next_least[t] + high) * over)
            least[t] = np.sqrt((least[t] + high) * over)
            next_least[t] = np.sqrt(max(next_least[t] + low, zero) * under)
            third_least[t] = np.sqrt(max(third_least[t] + low, zero) * under)
        for t in range(count):
            position = np.uint64(start + t)
            i = np.uint64(found[position])
            row, own, other = rows[i], np.uint32(nearest[t]), np.uint32(next_nearest[t])
            labels[i], row["second"] = own, other
            row["to_own"] = least[t] - clusters[own]["credit"]
            row["to_second"] = next_least[t] + clusters[other]["credit"]
            row["to_rest"] = third_least[t] + clusters[k]["credit"]
            flags[position] = (least[t] + slack >= next_least[t]) | (beyond[t] >= third_least[t])


@compiled
def compare_all(
    x: Floats,
    centres: Floats,
    labels: Labels,
    rows: Records,
    clusters: Records,
    found: Ints,
    distances: Floats,
) -> float:
    """Measure every distance as R does. Returns the least gap between a row's nearest two."""
    narrowest = math.inf
    for position in range(len(found)):
        i = np.uint64(found[position])
        all_distances(x, i, centres, distances)
        gap = relabel(i, distances, labels, rows, clusters)
        narrowest = gap if gap < narrowest else narrowest
    return narrowest
