"""Ward's tree from centroids is, to the last bit, the one from the stored distances."""

import tracemalloc

import numpy as np
import pytest

from rstyle import dist, hclust
from rstyle.models.hclust import fit, ward

RNG = np.random.default_rng(8)
NORMAL = RNG.normal(size=(700, 9))
CLEAR = {
    "normal": NORMAL,
    "one column": NORMAL[:, 0],
    "32 columns": RNG.normal(size=(600, 32)),
    "far from the origin": NORMAL + 1e7,
    "tiny": NORMAL * 1e-60,
    "skewed": RNG.exponential(size=(700, 2)) ** 3,
    "tight, distant groups": NORMAL + 1e4 * RNG.integers(0, 3, (700, 1)),
    "repeated rows": RNG.permutation(np.r_[NORMAL, NORMAL[:80]]),
    "equal heights far apart": np.r_[NORMAL, NORMAL + 64].round(4),
}
UNCLEAR = {
    "tied": NORMAL.round(),
    "equally spaced": np.arange(700) / 10,
    "one point": np.ones((700, 2)),
    "a row three times": np.r_[NORMAL, NORMAL[:1], NORMAL[:1]],
    "squares underflow": NORMAL * 1e-160,
    "one pair a round": 1.02 ** np.arange(700),
}


@pytest.mark.parametrize("name", [*CLEAR, *UNCLEAR])
def test_agrees_with_the_general_way(name, monkeypatch):
    d = dist((CLEAR | UNCLEAR)[name])
    expected = hclust(d, "ward.D2")
    monkeypatch.setattr(fit, "_LARGE", 40)
    monkeypatch.setattr(ward, "_MEASURED_TOGETHER", 5000)
    assert (ward.ward_by_centroids(d.source()) is not None) == (name in CLEAR)
    tree = hclust(d, "ward.D2")
    np.testing.assert_array_equal(tree.merge, expected.merge)
    np.testing.assert_array_equal(tree.height, expected.height)


def test_members_count(monkeypatch):
    d, members = dist(NORMAL), 1 + np.arange(700) % 3
    expected = hclust(d, "ward.D2", members)
    monkeypatch.setattr(fit, "_LARGE", 40)
    np.testing.assert_array_equal(hclust(d, "ward.D2", members).height, expected.height)


def test_needs_no_matrix():
    d = dist(np.random.default_rng(9).normal(size=(4000, 4)))
    hclust(d, "ward.D2")
    tracemalloc.start()
    hclust(d, "ward.D2")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(d) / 8
