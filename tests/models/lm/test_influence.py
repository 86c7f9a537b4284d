import numpy as np
import pandas as pd
import pytest

import rstyle as rs
from rstyle import RStyleError, RStyleWarning, data, lm


def make_frame(rows):
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["y", "a", "b"])
    return frame.assign(f=np.resize(list("pqrstuvwxyz"), rows), w=rng.uniform(1, 3, rows))


@pytest.mark.parametrize("rows", [40, 40_000])
def test_measures_agree_with_leaving_the_row_out(rows):
    frame, row = make_frame(rows), rows - 3
    full, without = (lm("y ~ a * b + f", d, weights="w") for d in (frame, frame.drop(row)))
    change = rs.coef(full) - rs.coef(without)
    miss = frame.loc[row, "y"] - rs.predict(without, frame.loc[[row]])[row]
    errors = np.sqrt(np.diag(rs.vcov(full))) * without.sigma() / full.sigma()
    assert rs.dfbeta(full).loc[row].to_numpy() == pytest.approx(change, abs=1e-11)
    assert rs.dfbetas(full).loc[row].to_numpy() == pytest.approx(change / errors, abs=1e-8)
    assert rs.rstandard(full, type="pred")[row] == pytest.approx(miss * frame.loc[row, "w"] ** 0.5)
    distance = change @ np.linalg.solve(rs.vcov(full), change) / full.rank
    assert rs.cooks_distance(full)[row] == pytest.approx(distance)
    assert rs.hatvalues(full).sum() == pytest.approx(full.rank)


def test_rows_without_weight_are_left_out_and_excluded_ones_stay():
    frame = make_frame(8).set_axis(list("abcdefgh"))
    frame.loc["b", "a"], frame.loc["d", "w"] = np.nan, 0
    fit = lm("y ~ a", frame, subset=[1, 2, 3, 4, 5, 7, 8], weights="w", na_action=rs.na_exclude)
    assert list(rs.rstudent(fit).index) == list("abcegh")
    assert list(rs.rstudent(fit).dropna().index) == list("acegh")


@pytest.mark.parametrize("rows", [30, 20_000])
def test_a_row_with_its_own_level_has_leverage_one(rows):
    frame = make_frame(rows)
    frame.loc[5, "f"] = "alone"
    fit = lm("y ~ a + f", frame)
    assert rs.hatvalues(fit)[5] == 1
    assert list(np.flatnonzero(rs.cooks_distance(fit).isna())) == [5]


def test_a_far_outlier_is_not_taken_for_leverage_one():
    frame = make_frame(30)
    frame.loc[5, "a"] = 999_999
    assert rs.cooks_distance(lm("y ~ a", frame))[5] > 1e6


def test_vif_refuses_what_has_none():
    mtcars = data("mtcars")
    with pytest.raises(RStyleError, match=r"aliased coefficients .* `I\(2 \* wt\)`"):
        rs.vif(lm("mpg ~ wt + I(2 * wt)", mtcars))
    with pytest.raises(RStyleError, match="two or more terms"):
        rs.vif(lm("mpg ~ wt", mtcars))
    with pytest.warns(RStyleWarning, match="No intercept"):
        rs.vif(lm("mpg ~ wt + hp - 1", mtcars))


def test_augment_aligns_with_the_original_rows():
    air = data("airquality")
    fit = lm("log(Ozone) ~ Wind", air, subset="Month > 5")
    table = rs.augment(fit, data=air)
    assert list(air.columns) == list(data("airquality").columns)
    assert table[".fitted"].dropna().to_dict() == pytest.approx(rs.fitted(fit).to_dict())
    assert table[".cooksd"].dropna().equals(rs.cooks_distance(fit))
    with pytest.raises(RStyleError, match="`data` has 6 rows"):
        rs.augment(fit, data=rs.head(air))


def test_augment_of_new_rows_has_residuals_only_with_the_response():
    fit = lm("log(dist) ~ speed", data("cars"))
    assert list(rs.augment(fit, newdata={"speed": [10]})) == ["speed", ".fitted"]
    table = rs.augment(fit, newdata={"speed": [10, None], "dist": [1, 2]})
    assert table[".resid"][1] == -table[".fitted"][1]
    assert np.isnan(table[".fitted"][2])
