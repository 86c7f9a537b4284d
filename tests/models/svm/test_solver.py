import _thread
import threading
import tracemalloc

import numpy as np
import pytest

from rstyle import RStyleWarning, set_seed, svm, tune_svm
from rstyle.models.svm import dual, validation, watch
from rstyle.output import progress

TYPES = ["C-class", "nu-class", "one-class", "eps-reg", "nu-reg"]


def problem(rows, kind="C-class", columns=3):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(rows, columns))
    y = x[:, 0] * x[:, 1] + rng.normal(0, 0.5, rows)
    return x, y if "reg" in kind else np.digitize(y, [-0.4, 0.4]).astype(str)


@pytest.mark.parametrize("kind", TYPES)
def test_the_cache_size_does_not_change_the_path(kind):
    fits = [
        svm(*problem(600, kind), type=kind, cost=20, cachesize=size) for size in (1e-6, 0.3, 40)
    ]
    assert len({(fit.coefs.tobytes(), fit.iterations.tobytes()) for fit in fits}) == 1


@pytest.mark.parametrize("kernel", ["linear", "radial"])
def test_wide_rows_take_the_same_path_with_all_their_products_at_hand(kernel):
    x, y = problem(210, "eps-reg", columns=333)
    x[x > 1] = 0
    few, every = (svm(x, y > 0, kernel=kernel, scale=False, cachesize=size) for size in (0.01, 40))
    assert few.coefs.tobytes() == every.coefs.tobytes()


@pytest.mark.parametrize("kind", TYPES)
def test_folds_score_alike_together_and_one_at_a_time(kind, monkeypatch):
    scores = []
    for rows in (1, 1000):
        monkeypatch.setattr(validation, "_ROWS_TOGETHER", rows)
        set_seed(1)
        scores.append(svm(*problem(60, kind), type=kind, nu=0.3, cross=7).validation.by_fold)
    np.testing.assert_allclose(*scores, rtol=1e-10)


@pytest.mark.parametrize("multiclass", ["ovo", "ova"])
def test_a_fold_never_predicts_a_class_that_it_has_not_seen(multiclass):
    x = np.array([[0, 0.1, 0.2, 5, 5.1, 5.2, 2.5], [0, 0, 0, 0, 0, 0, 9]]).T
    set_seed(1)
    fit = svm(x, [*"aaabbbc"], kernel="linear", cost=100, cross=7, multiclass=multiclass)
    assert sorted(fit.accuracies) == [0, *[100] * 6]


@pytest.mark.parametrize("shrinking", [True, False])
@pytest.mark.parametrize("kernel", ["linear", "polynomial", "radial", "inverse_multiquadric"])
def test_the_solution_meets_the_optimality_conditions(kernel, shrinking):
    x, y = problem(300, "eps-reg")
    fit = svm(x, y, kernel=kernel, cost=5, scale=False, shrinking=shrinking, tolerance=1e-5)
    beta = np.zeros(300)
    beta[fit.index - 1] = fit.coefs[:, 0]
    outside = np.abs(fit.residuals) - 0.1
    assert abs(beta.sum()) < 1e-9
    assert outside[np.abs(beta) < 5].max() < 1e-3
    assert outside[beta != 0].min() > -1e-3
    assert (beta * fit.residuals >= 0).all()


def test_the_threads_do_not_change_the_result(monkeypatch):
    results = set()
    for threads in "13":
        monkeypatch.setenv("RSTYLE_NUM_THREADS", threads)
        set_seed(1)
        fit = svm(*problem(600), probability=True, cross=3)
        results.add(b"".join(a.tobytes() for a in (fit.coefs, fit.probA, fit.accuracies)))
    assert len(results) == 1


def test_memory_is_bounded_by_the_cache_size():
    x, y = problem(6000, "eps-reg")
    svm(x[:9], y[:9])
    tracemalloc.start()
    svm(x, y > 0, cachesize=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6  # The whole matrix would take 144 MB.


def test_a_small_job_that_proves_long_is_begun_again(monkeypatch):
    x, y = problem(90)
    expected = svm(x, y, cost=100)
    monkeypatch.setattr(watch, "_BRIEF_ITERATIONS", 1)
    assert expected.iterations.max() > 90
    assert (svm(x, y, cost=100).coefs == expected.coefs).all()


def test_the_limit_of_iterations_warns(monkeypatch):
    monkeypatch.setattr(dual, "MOST_ITERATIONS", 1)
    with pytest.warns(RStyleWarning, match="limit of iterations"):
        fit = svm(*problem(60, "eps-reg"), kernel="linear", cost=1e6)
    assert fit.iterations.tolist() == [100 * 120]


@pytest.mark.parametrize("function", [svm, tune_svm])
def test_ctrl_c_stops_the_solver_once_progress_shows(function, monkeypatch, capsys):
    x, y = problem(3000, "eps-reg")
    svm(x[:9], y[:9])
    monkeypatch.setattr(progress, "_DELAY", 0)
    monkeypatch.setattr(progress, "_is_watched", lambda: True)
    show = watch.Watch._show
    monkeypatch.setattr(watch.Watch, "_show", lambda self: (show(self), _thread.interrupt_main()))
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        function(x, y, cost=1e9, tolerance=1e-12)  # Minutes of work.
    for thread in set(threading.enumerate()) - before:
        if "tqdm" not in type(thread).__module__:
            thread.join(30)
            assert not thread.is_alive()
    assert function.__name__.partition("_")[0] in capsys.readouterr().err
