"""Driving the loops in short pieces, so that threads share them and Ctrl-C gets through."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.errors import InputError
from ...core.threads import parallel_map, spans
from ...output.progress import Progress
from .copies import Copies, find_copies
from .forest import SINGLE, WARD, WARD_SQUARED, Forest, most_fetched, new_forest
from .source import MINKOWSKI, TILE, Source, aligned_copy, aligned_rows, pair_count
from .ward import ward_by_centroids
lazy from .copy_loops import fill_between_groups
lazy from .distance_loops import (
    add_cluster_totals,
    fill_condensed,
    fill_cophenetic,
    fill_square,
    fill_triangle,
    read_row,
)
lazy from .fetch_loops import fetch_rows, hand_over, rate_points, reserve_rows
lazy from .loops import agglomerate, arrange, remembered_neighbour
lazy from .shortlist_loops import list_neighbours
lazy from .spanning_loops import extend_spanning_tree, nodes_of_edges

_PIECE = 8_000_000  # Terms of distances in one piece of work: some milliseconds' worth.
_LARGE = 2500  # Points from which the ways that take more setting up are the quicker.
_FETCHED_TOGETHER = 32
_BAND = 8
_ROUNDS = 40


class Tree(NamedTuple):
    """R's three arrays, and for each leaf of `order` the step, from 0, that joins the next."""

    merge: Ints
    height: Floats
    order: Ints
    joins: Ints


class UnusableDistance(Exception):
    """A distance from the point ``args[0]`` to a later one is NA, infinite or too large."""


def _rows_per_piece(source: Source) -> int:
    terms = (len(source.columns) + 8) * (20 if source.metric == MINKOWSKI else 1)
    return max(1, _PIECE // (terms * max(1, source.size)))


def _over_rows[Result](
    task: Callable[[int, int], Result], source: Source, title: str, *, in_order: bool = False
) -> list[Result]:
    """Run ``task(first, stop)`` over the rows of a condensed matrix."""
    size, rows = source.size, _rows_per_piece(source)
    if rows >= size:
        return [task(0, size)]
    pieces, results = spans(size, rows), []
    outcomes = (map if in_order else parallel_map)(lambda p: task(p.start, p.stop), pieces)
    with Progress(title, pair_count(size), "pair") as progress:
        for piece, outcome in zip(pieces, outcomes, strict=True):
            results.append(outcome)
            progress.advance(pair_count(size - piece.start) - pair_count(size - piece.stop))
    return results


def condensed_distances(source: Source) -> Floats:
    """The distances between the points, in R's order: (1, 2), (1, 3), ..., (2, 3), ..."""
    condensed = np.empty(pair_count(source.size))
    _over_rows(
        lambda first, stop: fill_condensed(source, first, stop, condensed, np.empty(TILE)),
        source,
        "dist",
    )
    return condensed


def distances_from(source: Source, point: int) -> Floats:
    """One row of the full matrix."""
    row = np.empty(source.size)
    read_row(source, point, row)
    return row


def square_rows(condensed: Floats, size: int, count: int) -> Floats:
    """The first `count` rows of the full matrix."""
    square = np.empty((count, size))
    _over_rows(
        lambda first, stop: fill_square(condensed, first, min(stop, count), square),
        Source(size),
        "as_matrix",
    )
    return square


def lower_triangle(square: Floats) -> Floats:
    """The condensed form of a full matrix."""
    condensed = np.empty(pair_count(len(square)))
    _over_rows(
        lambda first, stop: fill_triangle(square, first, stop, condensed),
        Source(len(square)),
        "as_dist",
    )
    return condensed


def grow_tree(source: Source, linkage: int, sizes: Floats) -> Tree:
    """Merge the nearest two clusters until one is left. `sizes` is overwritten."""
    size = source.size
    found = _by_shortcut(source, linkage, sizes) if size >= _LARGE else None
    merge, height = found or _by_agglomeration(source, new_forest(linkage, sizes))
    order, joins = np.empty(size, np.int64), np.empty(size - 1, np.int64)
    arrange(merge, order, joins, np.empty((2, 2 * size), np.int64))
    return Tree(merge, np.sqrt(height) if linkage == WARD_SQUARED else height, order, joins)


def _by_shortcut(source: Source, linkage: int, sizes: Floats) -> tuple[Ints, Floats] | None:
    """The nodes and heights, if the data allow a quicker way than the general one."""
    are_points = (sizes == 1).all()
    if are_points and (copies := find_copies(source)):
        return _by_groups(source, linkage, copies)
    if linkage == SINGLE:
        return _by_spanning_tree(source)
    return ward_by_centroids(source) if linkage == WARD_SQUARED and are_points else None


def _by_groups(source: Source, linkage: int, copies: Copies) -> tuple[Ints, Floats] | None:
    count = len(copies.firsts)
    distinct = source._replace(size=count, columns=aligned_copy(source.columns[:, copies.firsts]))
    by_rank = copies.ranks.argsort(kind="stable")  # So that no step waits for the one before.
    steps, condensed = (copies.groups[by_rank], copies.ranks[by_rank]), np.empty(pair_count(count))

    def fill(first: int, stop: int) -> bool:
        return fill_between_groups(
            linkage, distinct, copies.sizes, *steps, first, stop, condensed, aligned_rows(2, count)
        )

    if not all(_over_rows(fill, distinct, "dist")):
        return None
    # The distances for ward.D2 are squared already.
    forest = new_forest(min(linkage, WARD), copies.sizes.astype(float))
    merge, height = _by_agglomeration(Source(count, condensed=condensed), forest)
    return copies.whole_merge(merge), np.concatenate([np.zeros(len(copies.points)), height])


def _by_spanning_tree(source: Source) -> tuple[Ints, Floats] | None:
    """Single linkage's nodes and heights, unless a tie or a bad distance needs the general way."""
    size = source.size
    source = source._replace(columns=aligned_copy(source.columns))
    points, links, lengths = np.arange(size), np.zeros(size, np.int64), np.full(size, np.inf)
    row = aligned_rows(1, size)[0, :size]
    with Progress("hclust", size - 1, "merge") as progress:
        for piece in spans(size - 1, _rows_per_piece(source)):
            if not extend_spanning_tree(
                source, piece.start, piece.stop, points, links, lengths, row
            ):
                return None
            progress.advance(piece.stop - piece.start)
    edges = lengths[1:].argsort() + 1
    height = lengths[edges]
    if (height[1:] == height[:-1]).any():
        return None
    merge = np.column_stack([points[edges], links[edges]])
    nodes_of_edges(merge, np.arange(2 * size))
    return merge, height


def _by_agglomeration(source: Source, forest: Forest) -> tuple[Ints, Floats]:
    size, done = source.size, 0
    advance, budget = _agglomerate, 3 * size
    if size >= _LARGE:
        _list_points(forest, source)
        advance, budget = _agglomerate_and_fetch, min(size // _ROUNDS, 4 * _rows_per_piece(source))
    with Progress("hclust", size - 1, "merge") as progress:
        while done < size - 1:
            before, done = done, advance(forest, source, done, budget)
            if done < 0:
                _list_points(new_forest(forest.linkage, forest.sizes), source)  # Finds a bad one.
                raise InputError("The heights overflow. Scale down `d` or `members`.")
            progress.advance(done - before)
    return forest.merge, forest.steps["height"].copy()


def _list_points(forest: Forest, source: Source) -> None:
    def list_rows(first: int, stop: int) -> int:
        return list_neighbours(forest, source, first, stop, aligned_rows(3, source.size))

    for point in _over_rows(list_rows, source, "dist"):
        if point >= 0:
            raise UnusableDistance(point)


def _agglomerate(forest: Forest, source: Source, done: int, budget: int) -> int:
    size, scratch, second = source.size, aligned_rows(3, source.size), -1
    while True:
        done, budget = agglomerate(forest, source, done, budget, second, scratch)
        if not budget or done == size - 1:
            return done
        tournament = np.empty_like(forest.bounds), np.empty_like(forest.winners)
        row, names = np.empty(size), np.empty(size, np.int64)
        second = remembered_neighbour(forest, source, done, row, names, *tournament)


def _agglomerate_and_fetch(forest: Forest, source: Source, done: int, budget: int) -> int:
    """`agglomerate`, while other threads prepare the rows of the points that look to merge next."""
    urgency = np.empty(source.size)
    room = most_fetched(source.size) - rate_points(forest, urgency)
    soon = urgency.argpartition(3 * budget)[: 3 * budget]
    soon = soon[(urgency[soon] < np.inf) & (forest.clusters["as_of"][soon] < 0)]
    points = np.sort(soon[urgency[soon].argsort()[:room]])
    sizes, rows = forest.sizes[forest.clusters["place"][points]], np.empty_like(points)
    reserve_rows(forest, done, rows)

    def fetch(part: slice) -> None:
        band = aligned_rows(_BAND, source.size)
        fetch_rows(forest, source, done, points[part], sizes[part], rows[part], band)

    tasks: list[Callable[[], Any]] = [partial(_agglomerate, forest, source, done, budget)] + [
        partial(fetch, part) for part in spans(len(points), _FETCHED_TOGETHER)
    ]
    now_done, *_ = parallel_map(operator.call, tasks)
    hand_over(forest, done, points, rows)
    return now_done


def cophenetic_distances(tree: Tree) -> Floats:
    """The height at which each pair of points joins, condensed."""
    places, condensed = tree.order.argsort(), np.empty(pair_count(len(tree.order)))
    _over_rows(
        lambda first, stop: fill_cophenetic(
            places, tree.joins, tree.height, first, stop, condensed, np.empty(len(places))
        ),
        Source(len(places)),
        "cophenetic",
    )
    return condensed


def silhouette_widths(source: Source, codes: Ints, sizes: Ints) -> tuple[Ints, Floats]:
    """Each point's nearest other cluster, from 0, and its width (Rousseeuw 1987)."""
    means = np.zeros((len(sizes), source.size))
    _over_rows(
        lambda first, stop: add_cluster_totals(
            source, first, stop, codes, means, aligned_rows(2, source.size)
        ),
        source,
        "silhouette",
        in_order=True,
    )
    points, others = np.arange(source.size), sizes[codes] - 1
    if not np.isfinite(totals := means.sum(axis=0)).all():
        raise UnusableDistance(int(np.isfinite(totals).argmin()))
    within = means[codes, points] / np.maximum(others, 1)
    means /= sizes[:, None]
    means[codes, points] = np.inf
    neighbours = means.argmin(axis=0)
    between = means[neighbours, points]
    widths = np.zeros(source.size)
    defined = (others > 0) & (between != within)
    np.divide(between - within, np.maximum(within, between), out=widths, where=defined)
    return neighbours, widths
