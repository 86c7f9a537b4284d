"""The fast ways give, to the last bit, what the textbook algorithm gives with R's rule for ties."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from rstyle import as_matrix, cophenetic, cutree, dist, hclust
from rstyle.models.hclust import fit
from rstyle.models.hclust.forest import LINKAGES


def lance_williams(method, a, b, height, m, n, others):
    if method in ("single", "complete"):
        return (np.minimum if method == "single" else np.maximum)(a, b)
    if method.startswith("ward"):
        return ((m + others) * a + (n + others) * b - others * height) / (m + n + others)
    m, n = (1.0, 1.0) if method in ("mcquitty", "median") else (m, n)
    shift = m * n * height / (m + n) if method in ("centroid", "median") else 0
    return (m * a + n * b - shift) / (m + n)


def textbook(d, method):
    """A row keeps its nearest later neighbour until that merges or another comes nearer."""
    square = as_matrix(d).to_numpy() ** (2 if method == "ward.D2" else 1)
    size = len(square)
    live, sizes, nodes = np.ones(size, bool), np.ones(size), list(range(size))
    later = ~np.tri(size, dtype=bool)
    neighbours, nearest, stale, steps = np.zeros(size, int), np.zeros(size), live.copy(), []
    for step in range(size - 1):
        rows = np.where(later[stale] & live, square[stale], np.inf)
        neighbours[stale], nearest[stale] = rows.argmin(axis=1), rows.min(axis=1)
        i = np.where(live, nearest, np.inf).argmin()
        j, height = neighbours[i], nearest[i]
        steps.append([*sorted((nodes[i], nodes[j])), height])
        row = lance_williams(method, square[i], square[j], height, sizes[i], sizes[j], sizes)
        square[i] = square[:, i] = row
        live[j], nodes[i], sizes[i] = False, size + step, sizes[i] + sizes[j]
        stale = live & ((neighbours == i) | (neighbours == j) | (later[:, i] & (row < nearest)))
    steps = np.array(steps)
    return steps[:, :2], np.sqrt(steps[:, 2]) if method == "ward.D2" else steps[:, 2]


def problems():
    rng = np.random.default_rng(5)
    yield dist(rng.normal(size=(300, 5)))
    yield dist(rng.normal(size=(200, 5))) * 1
    yield dist(rng.normal(size=(300, 2)).round(1))
    yield dist(rng.integers(0, 2, (200, 9)), "manhattan") / 10
    yield dist(np.zeros(90))
    for _ in range(6):
        yield dist(rng.integers(0, 7, (60, 3)) / 10, "maximum")
    yield dist(rng.normal(size=(300, 3)).round())
    yield dist(rng.integers(0, 3, (90, 2)) * [1e-200, 1])  # Unequal rows at a distance of 0.
    for seed in range(4):  # In the last two, rounding among equal rows sways a later tie.
        yield dist(np.random.default_rng(seed).normal(size=(60, 2)).round() / 10)


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("large", [40, 10**9], ids=["as if large", "as if small"])
def test_agrees_with_the_textbook(method, large, monkeypatch):
    monkeypatch.setattr(fit, "_LARGE", large)
    for d in problems():
        nodes, height = textbook(d, method)
        tree = hclust(d, method)
        np.testing.assert_array_equal(tree.to_scipy()[:, :2], nodes)
        np.testing.assert_array_equal(tree.height, height)


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward.D2"])
def test_a_large_tree_is_scipys_on_any_number_of_threads(method, monkeypatch):
    x = np.random.default_rng(1).normal(size=(2600, 3))
    trees = []
    for threads in "13":
        monkeypatch.setenv("RSTYLE_NUM_THREADS", threads)
        trees.append(hclust(dist(x), method).to_scipy())
    np.testing.assert_array_equal(*trees)
    np.testing.assert_allclose(trees[0], hierarchy.linkage(x, method.removesuffix(".D2")))


@pytest.mark.parametrize("method", LINKAGES)
def test_equal_rows_need_no_rows_of_their_own(method):
    d = dist(np.random.default_rng(3).integers(0, 4, (4000, 3)))
    hclust(d, method)
    tracemalloc.start()
    tree = hclust(d, method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (tree.height == 0).sum() == 4000 - 4**3
    assert peak < 8 * len(d) / 20


def test_scipy_reads_the_tree_and_the_distances():
    x = np.random.default_rng(2).normal(size=(1700, 3))
    d = dist(x)
    tree = hclust(d, "average")
    linkage = tree.to_scipy()
    np.testing.assert_allclose(d, pdist(x))
    np.testing.assert_allclose(hierarchy.linkage(d, "average"), linkage)
    np.testing.assert_array_equal(hierarchy.leaves_list(linkage) + 1, tree.order)
    np.testing.assert_array_equal(hierarchy.cophenet(linkage), cophenetic(tree))
    theirs = hierarchy.fcluster(linkage, 7, "maxclust")
    assert len(set(zip(theirs, cutree(tree, 7), strict=True))) == 7


def test_threads_share_one_dist():
    d = dist(np.random.default_rng(3).normal(size=(400, 3)).round(1), "canberra")
    with ThreadPoolExecutor(4) as pool:
        trees = list(pool.map(lambda method: hclust(d, method), LINKAGES))
    for tree in trees:
        np.testing.assert_array_equal(tree.merge, hclust(d, tree.method).merge)


def test_memory_stays_within_two_condensed_matrices():
    # Every point pairs off before anything else merges, which takes the most rows.
    x = np.random.default_rng(4).normal(size=(2000, 40)).repeat(2, axis=0)
    hclust(dist(x[:2600]))
    tracemalloc.start()
    hclust(dist(x))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 8 * 4000 * 3999 / 2


@pytest.mark.parametrize("method", LINKAGES)
def test_tied_data_take_a_bounded_number_of_row_reads_a_merge(method, monkeypatch):
    from rstyle.models.hclust import loops

    turns, agglomerate = [], loops.agglomerate

    def counted(forest, source, done, budget, *rest):
        done, left = agglomerate(forest, source, done, budget, *rest)
        turns.append(budget - left)
        return done, left

    monkeypatch.setattr(fit, "agglomerate", counted)
    rng = np.random.default_rng(6)
    for x in (np.zeros(600), rng.integers(0, 2, (600, 12)), np.eye(300).repeat(2, axis=0)):
        turns.clear()
        hclust(dist(x), method)
        assert 599 <= sum(turns) - 600 < 3 * 600  # Listing the points takes a turn each.


def test_ctrl_c_stops_the_work_and_leaves_the_distances_usable(monkeypatch):
    def interrupt(self, amount):
        raise KeyboardInterrupt

    d = dist(np.random.default_rng(7).normal(size=(2600, 2)))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fit.Progress, "advance", interrupt)
        hclust(d)
    assert hclust(d).height[-1] == np.max(d)
