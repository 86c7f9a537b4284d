"""Kernel ridge against its closed form and against refitting."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rstyle import (
    RStyleError,
    augment,
    coef,
    data,
    fitted,
    glance,
    hatvalues,
    kernel_matrix,
    krr,
    lines,
    na_exclude,
    nobs,
    plot,
    predict,
    residuals,
    summary,
    update,
)


def sine(rows, columns):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(y=np.sin(2 * frame["x0"]) + 0.3 * rng.normal(size=rows))


@pytest.mark.parametrize(
    ("rows", "columns", "kernel", "lambda_"),
    [
        (1, 1, "radial", 0.1),
        (40, 3, "sigmoid", 0.01),
        (30, 8, "radial", 0),
        (900, 1, "radial", 1e-5),  # Low rank.
        (900, 3, "polynomial", 1e-3),
        (900, 8, "radial", 1e-4),  # Single precision, refined.
        (900, 8, "inverse_multiquadric", 1e-8),  # Double precision, on threads.
    ],
)
def test_every_solver_gives_the_closed_form(rows, columns, kernel, lambda_, monkeypatch):
    frame = sine(rows, columns)
    gram = kernel_matrix(frame.drop(columns="y").to_numpy(), kernel=kernel)
    expected = np.linalg.solve(gram + rows * lambda_ * np.eye(rows), frame["y"])
    fit = krr("y ~ .", frame, kernel, lambda_)
    assert_allclose(coef(fit), expected, rtol=0, atol=1e-9 * np.abs(expected).max())
    assert_allclose(fitted(fit), gram @ expected, atol=1e-7)
    assert_allclose(predict(fit, frame), fitted(fit), atol=1e-7)
    monkeypatch.setenv("RSTYLE_NUM_THREADS", "1")
    assert_array_equal(coef(krr("y ~ .", frame, kernel, lambda_)), coef(fit))


@pytest.mark.parametrize(("rows", "kernel"), [(20, "radial"), (20, "sigmoid"), (850, "radial")])
def test_left_out_residuals_are_those_of_refitting(rows, kernel):
    frame = sine(rows, 1)
    left_out = residuals(krr("y ~ .", frame, kernel, 0.003), type="loo")
    for row in range(4):
        others = krr("y ~ .", frame.drop(row), kernel, 0.003)
        error = frame["y"][row] - predict(others, frame.loc[[row]]).item()
        assert left_out[row] == pytest.approx(error, abs=1e-10)


@pytest.mark.parametrize("lambda_", [1e-3, 1e-8])
def test_influence_over_several_panels_is_that_of_the_inverse(lambda_, monkeypatch):
    frame = sine(450, 4)
    gram = kernel_matrix(frame.drop(columns="y").to_numpy())
    with_all, without_one = (np.linalg.inv(gram + m * lambda_ * np.eye(450)) for m in (450, 449))
    fit = krr("y ~ .", frame, lambda_=lambda_)
    assert_allclose(hatvalues(fit), (gram @ with_all).diagonal(), atol=1e-7)
    left_out = without_one @ frame["y"] / without_one.diagonal()
    assert_allclose(residuals(fit, type="loo"), left_out, atol=1e-6)
    monkeypatch.setenv("RSTYLE_NUM_THREADS", "1")
    assert_array_equal(hatvalues(update(fit)), hatvalues(fit))


def test_the_chosen_lambda_beats_every_other():
    frame, grid = sine(60, 1), np.logspace(-8, 1, 40)
    errors = [krr("y ~ .", frame, lambda_=value).loo_mse for value in grid]
    fit = krr("y ~ .", frame)
    assert fit.loo_mse <= min(errors) + 1e-7
    assert_allclose(coef(fit), coef(krr("y ~ .", frame, lambda_=fit.lambda_)), rtol=1e-8)
    among = krr("y ~ .", frame, lambda_=grid)
    assert among.lambda_ == grid[np.argmin(errors)]
    assert_allclose(among.cv["mse"], errors, rtol=1e-6)


def test_a_smooth_kernel_needs_no_square_matrix():
    fit = krr("y ~ .", sine(60_000, 1), gamma=0.5)
    assert fit.loo_mse == pytest.approx(0.09, rel=0.03)
    assert update(fit, lambda_=fit.lambda_).loo_mse == pytest.approx(fit.loo_mse)


def test_summary_text():
    cars = data("cars")
    assert str(summary(krr("dist ~ speed", cars, gamma=0.01))).split("\n")[2:] == [
        "krr(formula = dist ~ speed, data = cars, gamma = 0.01)",
        "",
        "Kernel ridge regression on 50 observations",
        "Kernel: radial (gamma = 0.01)",
        "Lambda: 0.0007105 (chosen by leave-one-out)",
        "",
        "Residuals:",
        "    Min      1Q  Median      3Q     Max ",
        "-24.919  -8.413  -3.032   7.025  42.419 ",
        "",
        "Effective degrees of freedom: 4.928",
        "Mean squared error: 207.1 in training, 247.8 by leave-one-out",
        "R-squared: 0.6818",
        "",
    ]


def test_missing_rows_keep_their_place():
    air = data("airquality")
    fit = krr("Temp ~ scale(Ozone) + factor(Month)", air, na_action=na_exclude)
    assert (nobs(fit), len(fit.residuals), len(augment(fit))) == (116, 116, 116)
    assert residuals(fit).isna().equals(air["Ozone"].isna())
    assert_allclose(predict(fit, air), fitted(fit))
    assert_allclose(augment(fit, air)[".fitted"], fitted(fit))
    assert hatvalues(fit).sum() == pytest.approx(glance(fit)["df"].item())
    assert predict(fit, air.iloc[:0]).empty


@pytest.mark.parametrize("convert", [dict, pl.DataFrame, pa.table])
def test_other_frames_pickling_and_later_edits(convert):
    frame = sine(25, 2)
    expected = predict(krr("y ~ .", frame), frame).to_numpy()
    columns = {name: frame[name].to_numpy(copy=True) for name in frame}
    fit = krr("y ~ .", convert(columns))
    columns["x0"][:] = 0
    returned = fit.coefficients
    returned.iloc[:] = 0
    shuffled = frame.iloc[::-1, ::-1].assign(unused=None)
    assert_allclose(predict(pickle.loads(pickle.dumps(fit)), shuffled), expected[::-1])


def test_plots():
    fit = krr("y ~ x0", sine(30, 1))
    ax = plot(fit, main="title")
    grid, curve = ax.lines[-1].get_data()
    assert_allclose(curve, predict(fit, {"x0": grid}))
    assert lines(fit, col="blue") is ax
    assert plot(fit, "cv").lines[-1].get_xdata()[0] == fit.lambda_
    assert plot(krr("y ~ .", sine(30, 2))).get_xlabel() == "Fitted values"


def test_kernel_matrix_keeps_labels_and_matches_columns_by_name():
    x = data("mtcars")[["wt", "drat"]]
    cross = kernel_matrix(x, x.iloc[:2, ::-1])
    assert_allclose(cross, kernel_matrix(x).iloc[:, :2])
    assert (cross.index[2], cross.columns[1]) == ("Datsun 710", "Mazda RX4 Wag")


@pytest.mark.parametrize(
    ("action", "text"),
    [
        (lambda d: krr("dist ~ speed", d, lambda_=-1), "`lambda_` must be at least 0"),
        (lambda d: krr("dist ~ speed", d, lambda_=0), "numerically singular"),
        (lambda d: krr("dist ~ speed", d, lambda_=[0, 0]), "numerically singular"),
        (lambda d: krr("dist ~ speed", d, lambda_=[]), "has no values"),
        (lambda d: krr("dist ~ speed", d, lamda=1), "Did you mean 'lambda_'"),
        (lambda d: krr("dist ~ speed", d, "poly", degree=500), "overflows"),
        (lambda d: krr("dist ~ speed", d.iloc[:1]), "at least 2 rows"),
        (lambda d: krr("dist ~ speed", d.iloc[:0]), "no rows"),
        (lambda d: krr("dist ~ 1", d), "needs a predictor"),
        (lambda d: krr("dist ~ speed + offset(speed)", d), "no offset"),
        (lambda d: krr("factor(dist) ~ speed", d), "must hold numbers"),
        (lambda d: krr("dist ~ log(speed - 4)", d), "-Inf"),
        (lambda d: predict(krr("dist ~ speed", d), d[["dist"]]), "speed"),
        (lambda d: plot(krr("dist ~ speed", d, lambda_=1), "cv"), "one `lambda_`"),
        (lambda d: krr("y ~ .", sine(300_000, 2), "sigmoid"), "300,000 rows needs"),
        (lambda d: kernel_matrix(d, np.ones((2, 3))), "`y` has 3 columns, but `x` has 2"),
        (lambda d: kernel_matrix([[1, np.nan]]), "NA in column 2"),
    ],
)
def test_refusals(action, text):
    with pytest.raises(RStyleError, match=text):
        action(data("cars"))


def test_update_keeps_what_it_is_not_given():
    trees = data("trees")
    fit = krr("Volume ~ Girth", trees, lambda_=0.1, subset="Height > 70")
    wider = krr("Volume ~ Girth + Height", trees, lambda_=0.1, subset="Height > 70")
    assert str(update(fit, ". ~ . + Height")) == str(wider)  # The default gamma follows the width.
    searched = update(fit, lambda_=None, gamma=0.05, subset=None)
    assert str(searched) == str(krr("Volume ~ Girth", trees, gamma=0.05))
    assert update(searched, data=trees.iloc[:20]).cv is not None
    with pytest.raises(RStyleError, match="Did you mean 'gamma'"):
        update(fit, gama=1)
