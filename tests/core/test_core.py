import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rstyle as r
from rstyle import RStyleError
from rstyle.core.coercion import as_vector
from rstyle.core.threads import parallel_map, stop_if_abandoned


def test_options_are_restored_and_a_bad_call_changes_none():
    with pytest.raises(KeyError), r.options(digits=3):
        raise KeyError
    with pytest.raises(RStyleError, match="`width` must be at least 10 and at most 10000, not 2"):
        r.options(digits=4, width=2)
    assert r.options().digits == 7


@pytest.mark.parametrize(
    "draw",
    [
        r.rexp,
        lambda n: r.rpois(n, 3),
        lambda n: r.rpois(n, 30),
        lambda n: r.rbinom(n, 9, 0.7),
        lambda n: r.rbinom(n, 900, 0.3),
        lambda n: r.sample(70_000, n, replace=True),
    ],
)
def test_compiled_and_plain_loops_draw_alike(draw):
    r.set_seed(1)
    at_once = draw(20_000)
    r.set_seed(1)
    np.testing.assert_array_equal(at_once, np.concatenate([draw(200) for _ in range(100)]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.rnorm(4, mean=[1, 2]), "`mean` has 2 values, but `n` is 4"),
        (lambda: r.rnorm(4, sd=-1), "`sd` must be a finite number of at least 0, not -1"),
        (lambda: r.rbinom(1, 2.5, 0.5), "`size` must be a whole number, not 2.5"),
        (lambda: r.runif(10**15), "needs .* GB"),
        (lambda: r.sample(3, 4), "`size` is 4, but there are only 3"),
        (lambda: r.sample(3, prob=[1, 0, 1]), "`prob` has 2 positive values"),
        (lambda: r.set_seed("a"), "`seed` must be a number, not 'a'"),
        (lambda: r.pt([1, 2, 3], [1, 2]), "differ in length"),
        (lambda: r.data_frame(a=[1, 2, 3, 4], b=[1, 2]), "`b` has 2 values, but `a` has 4"),
        (lambda: r.table([1, 2], [1]), "must have one length"),
        (lambda: r.t_test([1, 2, 3], [1, 2], paired=True), "one length, not 3 and 2"),
        (lambda: r.seq(1, 5, by=-1), "never leads from 1 to 5"),
        (lambda: r.rprint([1], qoute=False), "Did you mean 'quote'"),
        (lambda: r.coef(3), r"coef\(\) has no method for 3"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(RStyleError, match=message):
        call()


def test_a_factor_of_no_rows_from_a_column_with_nas():
    none_left = as_vector([1, None], "x").take(slice(0))
    assert len(r.factor(none_left)) == 0


def test_dmvnorm_of_independent_variables_is_a_product():
    points = np.array([[0.3, -1.0], [2.0, 0.5]])
    expected = r.dnorm(points[:, 0], 1, 2) * r.dnorm(points[:, 1], 0, 3)
    np.testing.assert_allclose(r.dmvnorm(points, [1, 0], np.diag([4.0, 9])), expected)


@pytest.mark.parametrize(
    "dates",
    [
        pd.Series(pd.to_datetime(["1970-01-03", None])),
        pd.Series(pd.to_datetime(["1970-01-03", None])).dt.tz_localize("Asia/Tokyo"),
        pd.Series(pd.to_datetime(["1970-01-03", None])).dt.date,
        pd.Series(pd.to_datetime(["1970-01-03", None])).astype("date32[pyarrow]"),
        pl.Series([2, None]).cast(pl.Date),
    ],
)
def test_dates_are_days_since_1970(dates):
    np.testing.assert_array_equal(as_vector(dates, "x").floats(), [2, np.nan])


def test_an_error_on_one_thread_stops_the_others(monkeypatch):
    monkeypatch.setenv("RSTYLE_NUM_THREADS", "2")
    started = threading.Event()

    def task(item):
        if not item:
            started.wait()
            raise KeyError
        started.set()
        while True:
            stop_if_abandoned()

    with pytest.raises(KeyError):
        list(parallel_map(task, range(2)))
