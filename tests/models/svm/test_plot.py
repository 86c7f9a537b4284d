import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.contour import ContourSet

from rstyle import RStyleError, data, set_seed, svm, tune, tune_control, tune_svm

THREE = tune_control(cross=3)


def marked(axes, marker):
    return np.vstack([line.get_xydata() for line in axes.lines if line.get_marker() == marker])


def contours(axes):
    found = [item for item in axes.collections if isinstance(item, ContourSet) and not item.filled]
    return {item.levels[0]: item.get_paths()[0].vertices for item in found}


def test_the_boundary_and_margins_lie_in_the_slice():
    fit = svm("Species ~ .", data("iris").iloc[50:], kernel="linear")
    held = {"Sepal.Width": 3, "Sepal.Length": 6}
    axes = fit.plot(formula="Petal.Width ~ Petal.Length", slice=held)
    assert sorted(contours(axes)) == [-1, 0, 1]
    for level, points in contours(axes).items():
        new = {"Petal.Length": points[:, 0], "Petal.Width": points[:, 1], **held}
        values = fit.predict(new, decision_values=True).decision_values
        np.testing.assert_allclose(values, level, atol=1e-9)
    assert len(marked(axes, "x")) == fit.tot_nSV == 100 - len(marked(axes, "o"))


def test_other_rows_are_not_marked_as_support_vectors():
    cars = data("mtcars")
    fit = svm("factor(gear) ~ wt + log(hp)", cars.iloc[:20])
    axes = fit.plot(cars.iloc[20:], ax=(given := plt.subplots()[1]))
    assert axes is given
    assert (len(marked(axes, "x")), len(marked(axes, "o"))) == (0, 12)
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("hp", "wt")


def test_a_regression_on_one_variable_draws_its_curve():
    fit = svm("dist ~ speed", data("cars"))
    for axes in (fit.plot(), fit.lines(ax=plt.subplots()[1])):
        x, y = axes.lines[-1].get_data()
        np.testing.assert_allclose(y, fit.predict({"speed": x}))


def test_every_kind_of_machine_draws():
    iris, cars = data("iris"), data("mtcars")
    for fit, arguments in [
        (svm(data("faithful")), {}),
        (svm("Species ~ Petal.Length", iris), {"fill": False}),
        (svm(iris.iloc[:, :2], iris["Species"], multiclass="ova"), {"symbolPalette": [2, 3, 4]}),
        (svm("mpg ~ wt + hp + factor(am)", cars), {"formula": "hp ~ wt", "slice": {"am": 1}}),
    ]:
        assert len(marked(fit.plot(grid=20, **arguments), "x")) == fit.tot_nSV


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "`formula` must choose two"),
        ({"formula": "wt ~ mp"}, "`mp` is not one of the machine's variables"),
        ({"formula": "wt ~ hp", "slice": {"qsek": 1}}, "Did you mean 'qsec'"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(RStyleError, match=message):
        svm("factor(am) ~ wt + hp + qsec", data("mtcars")).plot(**arguments)


def test_the_error_curve_and_surface_mark_the_winner():
    set_seed(1)
    cars = data("cars")
    curve = tune_svm("dist ~ speed", data=cars, cost=[4, 0.1, 1], gamma=1, tunecontrol=THREE)
    expected = curve.performances.sort_values("cost")[["cost", "error"]]
    np.testing.assert_array_equal(marked(curve.plot(), "o"), expected)
    surface = tune_svm("dist ~ speed", data=cars, cost=[1, 4], gamma=[0.5, 2], tunecontrol=THREE)
    axes = surface.plot(transform_x=np.log2, transform_y=np.log2, swapxy=True)
    np.testing.assert_array_equal(
        marked(axes, "*"), np.log2(surface.best_parameters)[["cost", "gamma"]]
    )
    assert surface.plot("perspective").get_zlabel() == "error"
    grid = {"kernel": ["linear", "radial"], "cost": [1, 2]}
    axes = tune(svm, "dist ~ speed", data=cars, ranges=grid, tunecontrol=THREE).plot()
    assert [tick.get_text() for tick in axes.get_xticklabels()] == grid["kernel"]


@pytest.mark.parametrize(
    "fill", [{"col": ["red", "blue"]}, {"color_palette": lambda n: ["red", "blue"][:n]}]
)
def test_regions_take_the_given_colours(fill):
    ax = svm("factor(am) ~ wt + hp", data("mtcars")).plot(**fill)
    # The first row's class, 1, is on the positive side, which is filled last.
    assert ax.collections[0].get_facecolor().tolist() == [[1, 0, 0, 1], [0, 0, 1, 1]]
