import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest

from rstyle import RStyleError, abline, data, lines, lm, plot, points, rainbow, table


def test_a_scatter_plot_with_additions():
    cars, before = data("cars"), dict(mpl.rcParams)
    ax = plot("dist ~ speed", data=cars, main="Stopping", xlim=[0, 30], pch=19)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title()) == ("speed", "dist", "Stopping")
    fit = lm("dist ~ speed", cars)
    x, y = abline(fit, col="red").lines[-1].get_data()
    np.testing.assert_allclose(y, fit.coefficients.iloc[0] + fit.coefficients.iloc[1] * x)
    assert lines([1, 2], [3, 4], lty=2) is points([1], [3]) is ax
    assert ax.get_xlim() == (0, 30)
    assert dict(mpl.rcParams) == before


def test_colours_follow_the_rows_that_a_formula_keeps():
    air = data("airquality")
    ax = plot("Ozone ~ Wind", data=air, col=air["Month"] - 4)
    assert sorted(len(line.get_xdata()) for line in ax.lines) == [9, 26, 26, 26, 29]


def test_frames_factors_and_tables():
    iris = data("iris")
    assert plot(iris, col=iris["Species"]).shape == (5, 5)
    labels = plot("Sepal.Width ~ Species", data=iris).get_xticklabels()
    assert [label.get_text() for label in labels] == ["setosa", "versicolor", "virginica"]
    assert [bar.get_height() for bar in plot(table(iris["Species"])).patches] == [50] * 3
    assert len(plot(np.arange(100.0), col=rainbow(100)).collections[0].get_offsets()) == 100


def test_labels_are_not_maths_on_the_users_own_axes():
    _, ax = plt.subplots()
    assert plot([1, 2], xlab=r"$\nope$", main="$a^$", ax=ax) is ax
    ax.figure.canvas.draw()


def test_a_failed_plot_leaves_no_figure():
    with pytest.raises(RStyleError, match="`col` has 'reddish', which is not a colour"):
        plot([1, 2], col="reddish")
    with pytest.raises(RStyleError, match="no plot to add to"):
        abline(h=0)
    assert plt.get_fignums() == []


def test_box_plots_have_rs_outliers():
    ax = plot("Sepal.Width ~ Species", data=data("iris"))
    assert [y for line in ax.lines if line.get_marker() == "o" for y in line.get_ydata()] == [2.3]
    assert len(plot("Sepal.Width ~ Species", data=data("iris")[:60]).patches) == 3


def test_a_line_on_log_axes_relates_the_logarithms():
    plot([1, 10, 100], [10, 1000, 100_000], log="xy")
    x, y = abline(1, 2).lines[-1].get_data()
    np.testing.assert_allclose(y, 10 * x**2)
    x, y = abline(1, 2, untf=True).lines[-1].get_data()
    np.testing.assert_allclose(y, 1 + 2 * x)


def test_additions_go_to_the_axes_last_drawn_on():
    _, (left, _right) = plt.subplots(1, 2)
    plot([1, 2], ax=left)
    assert abline(h=[1, 2], lty=[1, 2]) is left
    assert [line.get_linestyle() for line in left.lines[-2:]] == ["-", "--"]


def test_a_subset_a_subtitle_and_two_tone_symbols():
    ax = plot("dist ~ speed", data("cars"), subset="speed > 23", sub="fast", pch=21, bg="red4")
    assert ax.get_xlabel() == "speed\nfast"
    assert len(ax.lines[0].get_xdata()) == 5
    assert mpl.colors.to_hex(ax.lines[0].get_markerfacecolor()) == "#8b0000"
