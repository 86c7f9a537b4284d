"""What `update` does when the caller has changed the data since the fit."""

import pandas as pd
import pytest

from rstyle import RStyleWarning, coef, data, factor, glm, lm, residuals, update


@pytest.mark.parametrize("fitter", [lm, glm])
def test_a_column_added_since_the_fit_can_be_used(fitter):
    cars = data("cars")
    fit = fitter("dist ~ speed", data=cars)
    cars["square"] = cars.speed**2
    expected = coef(fitter("dist ~ speed + square", data=cars))
    pd.testing.assert_series_equal(coef(update(fit, ". ~ . + square")), expected)


def test_a_dot_does_not_take_in_new_columns():
    cars = data("cars")
    fit = lm("dist ~ .", data=cars)
    cars["left"] = residuals(fit)
    assert list(coef(update(fit, subset="speed > 5")).index) == ["(Intercept)", "speed"]


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.iloc[1:],
        lambda frame: frame.assign(mpg=frame.mpg * 2),
        lambda frame: frame.assign(hp=1),
        lambda frame: frame.assign(cyl=factor(frame.cyl)),
        lambda frame: frame.drop(columns="cyl"),
    ],
)
def test_changed_data_is_not_passed_over_in_silence(change):
    mtcars = data("mtcars")
    fit = lm("mpg ~ cyl", data=mtcars, weights="hp")
    mtcars = change(mtcars)
    with pytest.warns(RStyleWarning, match="`mtcars` has changed.*give `data=mtcars`"):
        again = update(fit)
    pd.testing.assert_series_equal(coef(again), coef(fit))


def test_a_changed_variable_is_not_passed_over_in_silence():
    x, y = data("cars").to_numpy().T  # noqa: RUF059
    fit = lm("y ~ x")
    x = x * 2
    with pytest.warns(RStyleWarning, match="`x` has changed"):
        again = update(fit)
    pd.testing.assert_series_equal(coef(again), coef(fit))


def test_none_takes_an_argument_back_to_its_default():
    cars = data("cars")
    fit = update(glm("dist ~ speed", "poisson", cars, weights="speed"), family=None, weights=None)
    assert str(fit) == str(glm("dist ~ speed", data=cars))


def test_changed_weights_are_not_passed_over_in_silence():
    cars = data("cars")
    w = cars.speed
    fit = lm("dist ~ speed", cars, weights=w)
    w = 1 / w
    with pytest.warns(RStyleWarning, match="`w` has changed"):
        update(fit)
    assert update(fit, weights=w).sigma() == lm("dist ~ speed", cars, weights=w).sigma()


def test_step_and_add1_take_a_new_term_as_it_is_now():
    mtcars = data("mtcars")
    fit = lm("mpg ~ wt", mtcars)
    mtcars["hp"] = mtcars["hp"] / 100
    expected = coef(lm("mpg ~ wt + hp", mtcars))
    pd.testing.assert_series_equal(coef(fit.step("~ . + hp", trace=0)), expected)
