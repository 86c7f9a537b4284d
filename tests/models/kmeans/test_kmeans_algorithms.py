"""The shortcuts never change a label. R's own answers are in tests/golden."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rstyle import RStyleError, kmeans, predict, set_seed
from rstyle.models.kmeans import fit, state
from rstyle.output import progress

pytestmark = pytest.mark.filterwarnings("ignore::rstyle.RStyleWarning")
ALGORITHMS = ["Hartigan-Wong", "Lloyd", "MacQueen"]
FORMS = {
    "plain": lambda x: x,
    "tied": lambda x: np.round(2 * x) / 10,
    "far from zero": lambda x: np.round(x, 1) + 1e11,
    "tiny": lambda x: x * 1e-30,
    "huge": lambda x: x * 1e100,
    "heavy tails": lambda x: x**9,
}


def problem(form="plain", count=6000, width=3, k=7):
    x = FORMS[form](np.random.default_rng(1).normal(size=(count, width)))
    return x, np.random.default_rng(2).permutation(np.unique(x, axis=0))[:k]


def plain_nearest(x, centres):
    squares = sum((x[:, [j]] - centres[:, j]) ** 2 for j in range(x.shape[1]))
    return np.nanargmin(squares, axis=1)


def plain_lloyd(x, centres, iter_max):
    labels = None
    for _ in range(iter_max):
        previous, labels = labels, plain_nearest(x, centres)
        if np.array_equal(previous, labels):
            break
        sums = [np.bincount(labels, column, len(centres)) for column in x.T]
        with np.errstate(invalid="ignore"):
            centres = (sums / np.bincount(labels, minlength=len(centres))).T
    return labels + 1, centres


def assert_same(first, second):
    np.testing.assert_array_equal(first.cluster, second.cluster)
    np.testing.assert_array_equal(first.centers, second.centers)
    np.testing.assert_array_equal(first.withinss, second.withinss)
    assert (first.iter, first.ifault) == (second.iter, second.ifault)


@pytest.mark.parametrize("form", FORMS)
def test_lloyd_equals_the_textbook_loop_to_the_last_bit(form):
    x, start = problem(form)
    km = kmeans(x, start, iter_max=60, algorithm="Lloyd")
    labels, centres = plain_lloyd(x, start, 60)
    np.testing.assert_array_equal(km.cluster, labels)
    np.testing.assert_array_equal(km.centers, centres)


@pytest.mark.parametrize("width", [1, 4, 7, 130])
@pytest.mark.parametrize("form", FORMS)
def test_predict_takes_the_first_nearest_centre(form, width):
    x, start = problem(form, 60_000 // (width + 3), width)
    km = kmeans(start, start, algorithm="Lloyd")
    np.testing.assert_array_equal(predict(km, x), plain_nearest(x, start) + 1)


@pytest.mark.filterwarnings("ignore:empty cluster")
def test_an_empty_cluster_attracts_no_row_and_is_refused():
    x, start = problem()
    start[[2, 3, 5]] += 100
    with pytest.raises(RStyleError, match="Cluster 3 is an empty cluster"):
        kmeans(x, start, iter_max=200, algorithm="Lloyd")


def test_no_single_transfer_improves_on_hartigan_wong():
    x, start = problem(count=3000)
    km = kmeans(x, start, iter_max=100)
    squares = ((x[:, None] - km.centers.to_numpy()) ** 2).sum(axis=2)
    own = km.cluster[:, None] == np.arange(1, 8)
    saving = (squares * km.size / (km.size - 1))[own]
    cost = np.where(own, np.inf, squares * km.size / (km.size + 1)).min(axis=1)
    assert km.ifault == 0
    assert (cost >= saving - 1e-12).all()


@pytest.mark.parametrize("nstart", [1, 3])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_blocks_and_threads_change_nothing(algorithm, nstart, monkeypatch):
    def run():
        set_seed(1)
        return kmeans(problem("tied")[0], 7, iter_max=30, nstart=nstart, algorithm=algorithm)

    monkeypatch.setenv("RSTYLE_NUM_THREADS", "1")
    whole = run()
    monkeypatch.setenv("RSTYLE_NUM_THREADS", "3")
    monkeypatch.setattr(state, "_BLOCK_WORK", 60_000)
    for module, name in [(state, "_WORTH_THREADS"), (fit, "_WORTH_THREADS"), (fit, "_SMALL")]:
        monkeypatch.setattr(module, name, 0)
    assert_same(run(), whole)


def test_threads_that_settle_ties_at_once_do_not_disturb_each_other(monkeypatch):
    x, start = problem("huge", 150_000, k=40)  # Past single precision, every row counts as a tie.
    monkeypatch.setenv("RSTYLE_NUM_THREADS", "4")
    km = kmeans(x, start, iter_max=1, algorithm="Lloyd")
    np.testing.assert_array_equal(km.cluster, plain_nearest(x, start) + 1)


def test_fits_from_several_threads_agree_with_serial_ones():
    x, start = problem()
    with ThreadPoolExecutor(3) as pool:
        fits = list(pool.map(lambda name: kmeans(x, start, algorithm=name), ALGORITHMS))
    for km in fits:
        assert_same(km, kmeans(x, start, algorithm=km.algorithm))


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_the_starts_and_their_threads():
    x, _ = problem(count=50_000)
    kmeans(x, 7)
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        try:
            timer.start()
            kmeans(x, 7, nstart=2000)
        finally:
            timer.cancel()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("rstyle")]


@pytest.mark.parametrize(("nstart", "unit"), [(1, "pass"), (3, "start")])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_long_work_shows_progress(algorithm, nstart, unit, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_DELAY", -1)
    monkeypatch.setattr(progress, "_is_watched", lambda: True)
    kmeans(problem(count=30_000)[0], 7, nstart=nstart, algorithm=algorithm)
    shown = capsys.readouterr().err
    assert "kmeans" in shown
    assert unit in shown
