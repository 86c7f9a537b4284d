"""What a ROC plot holds."""

import numpy as np
import pytest

from rstyle import (
    data,
    lines,
    plot,
    roc,
)


@pytest.fixture
def curve():
    return roc("am ~ wt", data("mtcars"), ci=True)


def test_specificity_falls_and_curves_can_be_added(curve):
    ax = plot(curve)
    assert ax.xaxis_inverted()
    assert ax.lines[-1].get_xdata().tolist() == curve.specificities.tolist()
    assert lines(curve, col=2) is plot(curve, add=True) is ax
    assert len(ax.lines) == 4  # One diagonal and three curves.


def test_labels_are_proc_s(curve):
    ax = plot(curve, print_auc=True, print_thres=True, legacy_axes=True, auc_polygon=True)
    texts = [text.get_text() for text in ax.texts]
    assert texts == ["3.180 (0.895, 0.923)", "AUC: 0.933 (0.839–1.000)"]
    assert (ax.get_xlabel(), ax.xaxis.get_major_formatter()(1.0)) == ("1 - Specificity", "0.0")


def test_a_long_curve_is_thinned_but_keeps_its_area():
    rng = np.random.default_rng(1)
    y = rng.integers(0, 2, 100_000)
    curve = roc(y, y + rng.normal(size=len(y)))
    x, heights = plot(curve).lines[-1].get_data()
    assert len(x) < 20_000
    assert np.trapezoid(heights, x) == pytest.approx(curve.auc, abs=1e-5)


def test_bad_styles_are_named(curve):
    with pytest.raises(TypeError, match="Did you mean 'print_auc'"):
        plot(curve, printauc=True)
    with pytest.raises(ValueError, match="`print_auc_pattern`"):
        plot(curve, print_auc=True, print_auc_pattern="%y")
    with pytest.raises(ValueError, match="no plot to add to"):
        lines(curve)


def test_the_areas_of_added_curves_do_not_overlap(curve):
    ax = plot(curve, print_auc=True)
    lines(curve, print_auc=True)
    lines(curve, print_auc=True, print_auc_y=0.1, print_auc_cex=2)
    first, second, placed = ax.texts
    ax.figure.draw_without_rendering()
    assert not first.get_window_extent().overlaps(second.get_window_extent())
    assert placed.get_position() == (0.5, 0.1)
    assert placed.get_size() == 2 * first.get_size()
