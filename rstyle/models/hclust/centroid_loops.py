"""Finding the cluster that Ward's criterion puts nearest, from the centroids.

Two clusters would join at the distance between their centroids, over the root of the sum of their
`halves`: half the reciprocals of their sizes. Single precision rules out nearly all of them.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...core.arithmetic import Floats
from ...core.compiling import INNER, compiled, helper
from .forest import Records

Singles = NDArray[np.float32]

SINGLES_TILE = 512
MOST_TRIES = 200  # A search gives up after so many clusters that look alike in single precision.
SEARCH = np.dtype(
    [
        ("seeker", np.int64),
        ("doubt", np.float64),  # How far the centroids' errors could move two heights apart.
        ("neighbour", np.int64),
        ("nearest", np.float64),  # The least height so far.
        ("reach", np.float64),  # A height up to this might be the least in R's arithmetic.
        ("next", np.float64),  # The second least, if that is within reach.
        ("blur", np.float64),  # Bounds what rounding to single precision adds to a square.
        ("tries", np.int64),
    ]
)

_MARGIN = 1e-9  # Far more than the relative error of the Lance-Williams formula.


@njit(fastmath={"contract"}, **INNER)
def _rough_squares(
    singles: Singles, one: int, other: int, start: int, to_one: Singles, to_other: Singles
) -> None:
    """Squared distances from two centroids to those from `start` on, four variables at a time."""
    for k in range(len(to_one)):
        to_one[k] = to_other[k] = 0.0
    for v in range(0, len(singles) - 1, 4):
        w, x, y, z = singles[v], singles[v + 1], singles[v + 2], singles[v + 3]
        first, second = (w[one], x[one], y[one], z[one]), (w[other], x[other], y[other], z[other])
        for k in range(len(to_one)):
            at = np.uint64(start + k)
            theirs = w[at], x[at], y[at], z[at]
            to_one[k] = _with_squares(to_one[k], first, theirs)
            to_other[k] = _with_squares(to_other[k], second, theirs)


@njit(fastmath={"contract"}, forceinline=True, **INNER)
def _with_squares(total: Any, own: Any, theirs: Any) -> Any:
    a, b, c, d = own[0] - theirs[0], own[1] - theirs[1], own[2] - theirs[2], own[3] - theirs[3]
    return total + a * a + b * b + c * c + d * d


@helper
def _any_within_reach(search: Any, own: float, squares: Singles, halves: Singles) -> bool:
    slope = 1.01 * search.reach * search.reach
    per_half, limit = np.float32(slope), np.float32(slope * own + search.blur)
    found = False
    for k in range(len(squares)):
        found |= squares[k] < limit + per_half * halves[k]
    return found


@helper
def _likeliest(own: float, squares: Singles, halves: Singles) -> Any:
    """Where the height is about least. Positions ride in the last bits, so that it vectorises."""
    least, last_bits = np.int32(2**31 - 1), SINGLES_TILE - 1
    for k in range(len(squares)):
        bits = np.float32(squares[k] / (np.float32(own) + halves[k])).view(np.int32)
        least = min(least, np.int32(bits & ~last_bits | k))
    return least & last_bits


@helper
def _compare(search: Any, centroids: Floats, halves: Floats, other: int) -> None:
    """Try a cluster in double precision."""
    square = 0.0
    for v in range(len(centroids)):
        square += (centroids[v, other] - centroids[v, search.seeker]) ** 2
    height = np.sqrt(square / (halves[search.seeker] + halves[other]))
    search.next = min(search.next, max(height, search.nearest))
    if height < search.nearest:
        search.neighbour, search.nearest = other, height
        search.reach = height * (1 + _MARGIN) + search.doubt


@compiled
def find_nearest(
    centroids: Floats,
    halves: Floats,
    singles: Singles,
    searches: Records,
    rough: Singles,
) -> None:
    """Carry out the searches, whose heights start as infinite. `rough` is scratch.

    `singles` is `centroids`, then rows of zeros up to a multiple of four, then `halves`.
    """
    for s in range(len(searches)):
        searches[s].blur, searches[s].tries = 1e-30, 0
        for column in centroids:
            searches[s].blur += 2.0**-38 * column[searches[s].seeker] ** 2
    for start in range(0, len(halves), SINGLES_TILE):
        count = min(SINGLES_TILE, len(halves) - start)
        theirs = singles[len(singles) - 1, start:]
        for s in range(len(searches)):
            search = searches[s]
            if s % 2 == 0:
                partner = searches[min(s + 1, len(searches) - 1)].seeker
                _rough_squares(singles, search.seeker, partner, start, rough[0, :count], rough[1])
            own, squares = halves[search.seeker], rough[s % 2, :count]
            if start <= search.seeker < start + count:
                squares[search.seeker - start] = np.inf
            while search.tries < MOST_TRIES and _any_within_reach(search, own, squares, theirs):
                k = _likeliest(own, squares, theirs)
                _compare(search, centroids, halves, start + k)
                squares[k], search.tries = np.inf, search.tries + 1
