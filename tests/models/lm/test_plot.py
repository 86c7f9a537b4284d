import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import rstyle as rs
from rstyle import RStyleError, RStyleWarning, data, glm, lm, plot
from rstyle.models.lm import smoother


@pytest.fixture
def fit():
    return lm("mpg ~ wt + hp", data("mtcars"))


def points(ax):
    return np.asarray(ax.collections[0].get_offsets())


def labels(ax):
    return {text.get_text() for text in ax.texts}


def test_the_default_panels(fit):
    residual, quantile, scale, leverage = plot(fit)
    assert points(residual) == pytest.approx(np.column_stack([rs.fitted(fit), rs.residuals(fit)]))
    assert points(quantile)[:, 1] == pytest.approx(rs.rstandard(fit))
    assert points(scale)[:, 1] ** 2 == pytest.approx(abs(rs.rstandard(fit)))
    assert points(leverage)[:, 0] == pytest.approx(rs.hatvalues(fit))
    assert labels(residual) == {"Chrysler Imperial", "Fiat 128", "Toyota Corolla"}
    assert labels(leverage) == {"Chrysler Imperial", "Maserati Bora", "Toyota Corolla", "0.5", "1"}


def test_contours_are_at_cooks_levels(fit):
    hat, residual = plot(fit, which=5, cook_levels=0.25).lines[-1].get_data()
    assert residual**2 * hat / (1 - hat) / fit.rank == pytest.approx(0.25)


def test_labels_do_not_overlap(fit):
    ax = plot(fit, which=2)
    ax.figure.canvas.draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1, 1, 1]


def test_draws_on_given_axes_and_keeps_text_as_text(fit):
    ax = plt.subplots()[1]
    assert plot(fit, 4, ax=ax, id_n=1, labels_id=[rf"$\{i}$" for i in range(32)]) is ax
    ax.figure.canvas.draw()
    assert labels(ax) == {r"$\16$"}


def test_a_glm_shows_pearson_residuals_and_a_half_normal_plot():
    fit = glm("am ~ wt", "binomial", data("mtcars"))
    residual, quantile = plot(fit, which=[1, 2])
    assert points(residual)[:, 1] == pytest.approx(rs.residuals(fit, "pearson"))
    assert points(quantile).min() > 0


def test_constant_leverage_shows_factor_levels():
    ax = plot(lm("breaks ~ wool + tension", data("warpbreaks")), which=5)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["A", "B"]
    assert labels(ax) == {"5", "9", "29"}


def test_rows_of_leverage_one_are_named_and_left_out():
    with pytest.warns(RStyleWarning, match="leverage one:\n  Ferrari Dino, Maserati Bora"):
        axes = plot(lm("mpg ~ factor(carb)", data("mtcars")), which=range(1, 7))
    assert len(points(axes[1])) == 30


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::rstyle.RStyleWarning")
@pytest.mark.parametrize("formula", ["y ~ 0", "y ~ 1", "y ~ x", "y ~ factor(x)", "I(0 * y) ~ x"])
def test_degenerate_fits_draw(formula):
    axes = plot(lm(formula, {"x": [1, 2, 4], "y": [1, 3, 2]}), which=range(1, 7))
    assert all(np.isfinite([*ax.get_xlim(), *ax.get_ylim()]).all() for ax in axes)


def test_many_points_are_thinned_but_extremes_stay():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.normal(size=(100_000, 2)), columns=["x", "y"])
    frame.loc[7, "y"] = 50
    ax = plot(lm("y ~ x", frame), which=1)
    assert len(points(ax)) < 40_000
    assert points(ax)[:, 1].max() > 49
    assert "7" in labels(ax)


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"which": 7}, "`which` must be at least 1 and at most 6"),
        ({"which": []}, "at least one"),
        ({"labels_id": ["a"]}, "`labels_id` has 1 values"),
        ({"col": [1, 2]}, "`col` has 2 values"),
        ({"cook_levels": 0}, "`cook_levels` must be above 0"),
    ],
)
def test_bad_arguments(fit, options, text):
    with pytest.raises(RStyleError, match=text):
        plot(fit, **options)


def test_lowess_is_rs():
    """``lowess(cars)`` at speeds of 4, 15 and 25."""
    curve = smoother.lowess(*data("cars").to_numpy(dtype=float).T)
    assert np.interp([4, 15, 25], *curve) == pytest.approx([4.965459, 36.757728, 84.328698])


def test_grouping_hardly_moves_the_curve(monkeypatch):
    rng = np.random.default_rng(4)
    x = rng.exponential(size=5000)
    y = np.sin(x) + rng.normal(size=5000)
    grouped = smoother.lowess(x, y)[1]
    monkeypatch.setattr(smoother, "_MOST_EXACT", 5000)
    assert grouped == pytest.approx(smoother.lowess(x, y)[1], abs=1e-3)


def test_points_and_names_take_their_sizes(fit):
    usual, changed = plot(fit, 1), plot(fit, 1, cex=0.5, cex_id=1.5)
    assert changed.collections[0].get_sizes() == usual.collections[0].get_sizes() / 4
    assert changed.texts[0].get_fontsize() == 2 * usual.texts[0].get_fontsize()
