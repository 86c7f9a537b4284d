"""Curves against their definitions, their messages, and their refusals."""

import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rstyle import (
    RStyleError,
    RStyleWarning,
    auc,
    ci_auc,
    coords,
    data,
    factor,
    glance,
    roc,
    roc_test,
    set_seed,
    summary,
    tidy,
)

Y = [0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 0, 1]
A = [1, 2, 2, 2, 3, 3, 3, 5, 5, 1, 4, 6]
B = [2, 1, 4, 3, 3, 7, 5, 2, 8, 1, 1, 3]


def wins(y, scores):
    """For each case (a row) and control, whether the case has the larger score."""
    return (1 + np.sign(scores[y == 1, None] - scores[y == 0])) / 2


def test_area_and_delong_agree_with_counting_every_pair():
    rng = np.random.default_rng(1)
    y = rng.integers(0, 2, 200)
    a, b = (rng.normal(size=(2, 200)) + y).round(1)
    assert auc(y, a) == pytest.approx(wins(y, a).mean())
    difference = wins(y, a) - wins(y, b)
    variance = sum(m.var(ddof=1) / len(m) for m in (difference.mean(0), difference.mean(1)))
    z = roc_test(y, a, b).statistic["Z"]
    assert z == pytest.approx(difference.mean() / math.sqrt(variance))


@pytest.mark.parametrize("direction", "<>")
def test_each_threshold_gives_its_rates_even_between_neighbouring_doubles(direction):
    y, scores = np.array([0, 1, 0, 1, 1, 0]), np.r_[1 + np.arange(4) * 2.0**-52, 1e308, 1.7e308]
    curve = roc(y, scores, direction=direction)
    positive = (np.greater_equal if direction == "<" else np.less_equal)(
        scores, curve.thresholds[:, None]
    )
    assert_allclose(curve.sensitivities, positive[:, y == 1].mean(axis=1))
    assert_allclose(curve.specificities, (~positive[:, y == 0]).mean(axis=1))


def test_large_curves_do_not_depend_on_the_threads(monkeypatch):
    rng = np.random.default_rng(2)
    y = rng.integers(0, 2, 120_000)
    a, b = rng.normal(size=(2, len(y))) + y
    found = []
    for threads in "12":
        monkeypatch.setenv("RSTYLE_NUM_THREADS", threads)
        found.append(roc_test(y, a, b).p_value)
    assert found[0] == found[1]


def test_messages_say_what_was_chosen(capsys):
    roc(Y, A)
    assert capsys.readouterr().err == (
        "Setting levels: control = 0, case = 1\nSetting direction: controls < cases\n"
    )
    roc(Y, A, quiet=True)
    roc(Y, A, levels=[0, 1], direction="<")
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    "convert",
    [dict, pd.DataFrame, pl.DataFrame, pa.table, lambda d: pd.DataFrame(d, dtype="Int64")],
)
def test_every_frame_library_gives_one_curve(convert):
    frame = convert({"y": Y, "a": A})
    for curve in roc("y ~ a", frame), roc(frame, "y", "a"), roc(frame["y"], frame["a"]):
        assert_array_equal(curve.sensitivities, roc(Y, A).sensitivities)


def test_a_curve_pickles_and_ignores_later_edits():
    y, scores = np.array(Y), np.array(A, dtype=float)
    curve = roc(y, scores, ci=True)
    before = str(curve), coords(curve), ci_auc(curve).lower
    y[:], scores[:] = 0, 0
    with pytest.raises(ValueError, match="read-only"):
        curve.sensitivities[:] = 0
    curve = pickle.loads(pickle.dumps(curve))
    assert (str(curve), ci_auc(curve).lower) == (before[0], before[2])
    pd.testing.assert_frame_equal(coords(curve), before[1])
    assert curve.response.tolist() == Y
    assert str(pickle.loads(pickle.dumps(curve.auc))) == "Area under the curve: 0.8333"


def test_areas_are_numbers_and_intervals_are_sequences():
    curve = roc(Y, A)
    assert (f"{curve.auc:.2f}", round(2 * auc(curve), 3)) == ("0.83", 1.667)
    lower, middle, upper = interval = ci_auc(curve, 0.9)
    assert np.asarray(interval).tolist() == [lower, middle, upper] == [interval[0], curve.auc, 1]


def test_rows_keep_their_labels():
    air = data("airquality")
    curve = roc(air["Temp"] > 80, air["Ozone"])
    assert curve.predictor.index.equals(air["Ozone"].dropna().index)
    assert len(curve.original_predictor) == 153
    assert math.isnan(roc(air["Temp"] > 80, air["Ozone"], na_rm=False))


def test_ordered_scores_are_their_numbers_or_their_ranks():
    assert roc(Y, factor(10 * np.array(A), ordered=True)).thresholds[1] == 15
    with pytest.warns(RStyleWarning, match="Ordered predictor converted"):
        assert roc(Y, factor(["abcdefg"[i] for i in A], ordered=True)).thresholds[1] == 1.5


def test_curves_of_different_form_are_unpaired_as_in_r_unless_asked():
    first, second = roc(Y, A), roc("y ~ b", {"y": Y, "b": B})
    with pytest.warns(RStyleWarning, match="seem to be paired"):
        assert "correlated" not in roc_test(first, second).method
    assert roc_test(first, second, paired=True).p_value == roc_test(Y, A, B).p_value


def test_two_predictors_in_any_form():
    expected = roc_test(Y, A, B).statistic["Z"]
    for both in pd.DataFrame({"a": A, "b": B}), pl.DataFrame({"a": A, "b": B}), np.c_[A, B]:
        assert roc_test(Y, both).statistic["Z"] == expected
    assert roc_test(roc2=roc(Y, B), roc1=auc(Y, A)).statistic["Z"] == expected


def test_summary_and_tables():
    curve = roc(Y, A)
    assert summary(curve).best["threshold"].tolist() == [2.5, 4.5]
    assert "95% CI: 0.6023-1 (DeLong)" in str(summary(curve))
    assert tidy(curve).loc[3].tolist() == pytest.approx([2.5, 1 / 3, 5 / 6])
    assert glance(curve).loc[1].tolist() == pytest.approx([5 / 6, 6, 6, 12])
    test = roc_test(Y, A, B)
    assert tidy(test).loc[1, ["p.value", "conf.low"]].tolist() == [test.p_value, test.conf_int[0]]


@pytest.mark.parametrize(
    ("action", "text"),
    [
        (lambda: roc(A, B), "more than two levels"),
        (lambda: ci_auc(Y, Y), "AUC == 1"),
        (lambda: ci_auc(roc(Y, A), partial_auc=[1, 0.5]), "`partial_auc` is ignored"),
        (lambda: roc_test(Y, A, -np.array(B), method="delong"), "different direction"),
        (lambda: roc_test(roc(Y, A), roc(Y, B, percent=True)), "Different AUC specifications"),
        (lambda: coords(roc(Y, A, partial_auc=[0.99, 0.98]), "best"), "No point"),
        (lambda: ci_auc(Y[:3], A[:3], method="b", boot_stratified=False), "were ignored"),
    ],
)
def test_warnings(action, text):
    set_seed(1)
    with pytest.warns(RStyleWarning, match=text):
        action()


@pytest.mark.parametrize(
    ("action", "text"),
    [
        (lambda: roc(), "No valid data provided"),
        (lambda: roc([], []), "must have two levels"),
        (lambda: roc([1], [2]), "must have two levels"),
        (lambda: roc(Y, A[1:]), "`Y` has 12 values, but .* has 11"),
        (lambda: roc(Y, [None] * 12), "No control observation"),
        (lambda: roc(Y, A, levels=[0, 2]), "No case observation"),
        (lambda: roc(Y, A, levels=[0, 1, 2]), "`levels` must be two values"),
        (lambda: roc(controls=A, cases=[]), "`cases` has no score"),
        (lambda: roc(Y, [math.inf, *A[1:]]), "is Inf in row 1"),
        (lambda: roc(Y, factor(A)), "must be numeric or ordered, not factor"),
        (lambda: roc(Y, np.ones((12, 2))), "must be a vector"),
        (lambda: roc(pd.Series(Y), pd.Series(A, range(1, 13))), "different indexes"),
        (lambda: roc(Y, A, [0, 1]), "by position"),
        (lambda: roc(Y, A, directon="<"), "Did you mean 'direction'"),
        (lambda: roc(Y, A, subset=[1, 2]), "`subset` cannot be used"),
        (lambda: roc("y ~ a:b", {"y": Y, "a": A, "b": B}), "The formula must read"),
        (lambda: roc("y ~ poly(a, 2)", {"y": Y, "a": A}), "must be one column"),
        (lambda: roc({"y": Y}, "y", "score"), "no column `score`"),
        (lambda: auc(Y, A, partial_auc=[100, 80]), "at most 1"),
        (lambda: auc(Y, A, partial=[1, 0.8]), "Did you mean 'partial_auc'"),
        (lambda: auc(roc(Y, A), direction=">"), "cannot change a curve"),
        (lambda: ci_auc(Y, A, conf_level=95), "`conf_level` must be above 0 and below 1"),
        (lambda: ci_auc(Y, A, partial_auc=[1, 0.8], method="delong"), "not supported"),
        (lambda: coords(A), "must be a curve"),
        (lambda: coords(roc(Y, A), 1.2, "se"), "sensitivity runs from 0 to 1"),
        (lambda: coords(roc(Y, A), 0.5, "accuracy"), "monotone"),
        (lambda: coords(roc(Y, A), ret=["tp", "sensitivty"]), "Did you mean 'sensitivity'"),
        (lambda: roc_test(roc(Y, A), B), "must both be curves"),
        (lambda: roc_test(Y, A), "`predictor2` is needed"),
        (lambda: roc_test(roc(Y, A), roc(Y[::-1], B), paired=True), "unpaired curves"),
        (lambda: roc_test(Y, A, B, method="specificity"), "`specificity` must be a number"),
    ],
)
def test_refusals(action, text):
    with pytest.raises(RStyleError, match=text):
        action()


def test_the_same_rows_in_another_order_are_not_paired_by_position():
    mtcars = data("mtcars")
    u, v = mtcars.sort_values(["am", "hp"]), mtcars.sort_values(["am", "qsec"])
    with pytest.raises(RStyleError, match="`roc2` and `roc1` have different indexes"):
        roc_test(roc(u.am, u.wt, quiet=True), roc(v.am, v.disp, quiet=True))
