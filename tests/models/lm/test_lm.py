"""Linear models: accuracy, the paths of large fits, refusals and independence from the caller."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from rstyle import RStyleError, RStyleWarning, data, lm, model_matrix, predict, read_csv, summary
from tests.reference import DATA

# Correct digits in R's worst coefficient; for wampler2 and filip, those of exact arithmetic.
R_DIGITS = {
    "norris": 12.3, "pontius": 12.0, "longley": 12.9, "wampler1": 9.3, "wampler2": 13.2,
    "wampler3": 9.5, "wampler4": 8.1, "wampler5": 6.1, "filip": 7.6,
}  # fmt: skip


def nist_digits(name):
    exact = json.loads((DATA / "nist" / "exact.json").read_text())[name]
    frame = read_csv(DATA / "nist" / f"{name}.csv")
    fit = lm(exact["formula"], frame, tol=1e-12 if name == "filip" else 1e-7)
    return -np.log10(max(np.abs(fit.coef().to_numpy() / exact["coefficients"] - 1).max(), 1e-16))


@pytest.mark.skipif(not (DATA / "nist").exists(), reason="needs NIST's data")
@pytest.mark.parametrize("name", R_DIGITS)
def test_nist_digits(name):
    assert nist_digits(name) >= R_DIGITS[name] - 1


def large_frame(rows=40_000):
    rng = np.random.default_rng(3)
    d = pd.DataFrame({"x": rng.normal(size=rows), "w": rng.integers(0, 3, rows)})
    d["g"], d["h"] = rng.choice(list("abcdefghij"), rows), rng.choice(list("uvw"), rows)
    d["y"] = d.x + (d.g == "c") + rng.normal(size=rows)
    return d[(d.g != "j") | (d.h != "w")]


@pytest.mark.parametrize(
    ("formula", "aliased"),
    [
        ("y ~ x + h", []),
        ("y ~ g * x", []),
        ("y ~ g * h", ["gj:hw"]),
        ("y ~ x + I(2 * x) + g", ["I(2 * x)"]),
        ("y ~ I(x + 1e4) + g", []),
        ("y ~ h + I(x * 1e-170)", []),
    ],
)
def test_large_fits_agree_with_a_dense_solver(formula, aliased):
    d = large_frame()
    fit = lm(formula, d, weights="w")
    assert fit.coef().index[fit.coef().isna()].tolist() == aliased
    x, roots = model_matrix(fit).drop(columns=aliased).to_numpy(), np.sqrt(d.w.to_numpy())
    sizes = np.abs(x).max(axis=0)
    expected, rss = np.linalg.lstsq(x / sizes * roots[:, None], d.y * roots)[:2]
    np.testing.assert_allclose(fit.coef(complete=False) * sizes, expected, rtol=1e-8, atol=1e-10)
    np.testing.assert_allclose(fit.fitted(), x / sizes @ expected, atol=1e-8)
    assert fit.deviance == pytest.approx(rss[0], rel=1e-10)
    assert fit.nobs() == (d.w > 0).sum()


def test_results_do_not_depend_on_threads(monkeypatch):
    d = large_frame(100_000)
    with ThreadPoolExecutor(2) as pool:
        fits = list(pool.map(lambda _: lm("y ~ x + g", d), range(2)))
    monkeypatch.setenv("RSTYLE_NUM_THREADS", "1")
    assert all(fit.coef().equals(lm("y ~ x + g", d).coef()) for fit in fits)


def test_more_columns_than_rows():
    d = pd.DataFrame(np.random.default_rng(1).normal(size=(90, 120))).add_prefix("x")
    fit = lm("x0 ~ .", d)
    assert (fit.rank, fit.df_residual) == (90, 0)
    assert fit.coef().iloc[90:].isna().all()


def test_rows_that_cannot_be_estimated_are_na():
    fit = lm("mpg ~ factor(cyl) * factor(gear)", data("mtcars"))
    with pytest.warns(RStyleWarning, match="1 of the rows"):
        found = predict(fit, {"cyl": [8, 8], "gear": [4, 3]}, interval="confidence")
    assert found.iloc[0].isna().all()
    assert found["fit"].iloc[1] == pytest.approx(15.05)


def test_prediction_intervals_keep_each_weight_with_its_row():
    air = data("airquality")
    fits = [lm("Ozone ~ Wind", air, weights="Day", na_action=a) for a in ("na.omit", "na.exclude")]
    with pytest.warns(RStyleWarning):
        short, padded = (predict(fit, interval="prediction") for fit in fits)
    pd.testing.assert_frame_equal(padded.dropna(), short, check_index_type=False)


def test_model_ignores_later_edits_and_pickles():
    cars = data("cars")
    fit = lm("dist ~ speed", cars, weights=cars["speed"].to_numpy())
    before = str(summary(fit))
    cars.iloc[:] = 0
    for part in (fit.residuals, fit.weights, fit.coefficients, fit.model, fit.vcov()):
        part.iloc[:] = 0
    assert str(summary(pickle.loads(pickle.dumps(fit)))) == before
    with pytest.warns(RStyleWarning, match="`cars` has changed"):
        assert str(summary(fit.update())) == before


def test_perfect_fit_warns():
    with pytest.warns(RStyleWarning, match="essentially perfect fit"):
        summary(lm("y ~ x", {"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}))


@pytest.mark.parametrize(
    ("action", "text"),
    [
        (lambda d: lm("Species ~ Petal.Width", d), "`Species` must hold numbers"),
        (lambda d: lm("~ Petal.Width", d), "needs a response"),
        (lambda d: lm("Petal.Width ~ 1", d, weights=np.zeros(150)), "weight of 0"),
        (lambda d: lm("Petal.Width ~ I(0 * Petal.Length)", d, singular_ok=False), "singular fit"),
        (lambda d: lm("Petal.Width ~ 1", d).confint("x"), "not a coefficient"),
        (lambda d: lm("Petal.Width ~ 1", d).confint(level=95), "`level` must be"),
        (lambda d: lm("Petal.Width ~ 1", d).predict(data=d), "Did you mean 'newdata'"),
        (lambda d: lm("Petal.Width ~ 1", d).update(weight="x"), "Did you mean 'weights'"),
        (lambda d: lm("Petal.Width ~ Species", d).predict({"x": [1]}), "no column `Species`"),
    ],
)
def test_errors(action, text):
    with pytest.raises(RStyleError, match=text):
        action(data("iris"))


def test_the_names_of_statsmodels_point_to_ours():
    fit = lm("dist ~ speed", data("cars"))
    with pytest.raises(AttributeError, match="fitted already"):
        fit.fit()
    with pytest.raises(AttributeError, match=r"use `coef\(fit\)`"):
        _ = fit.params
    assert not hasattr(fit, "anything")


def test_no_new_rows_give_no_predictions():
    iris = data("iris")
    fit = lm("Petal.Width ~ Species", iris)
    assert predict(fit, iris.iloc[:0], interval="confidence").shape == (0, 3)


def test_editing_a_component_leaves_the_model_as_it_was():
    fit = lm("dist ~ speed", data("cars"))
    before, edited = fit.residuals.tolist(), fit.residuals
    edited -= 1
    edited.iloc[0] = 0
    assert fit.residuals.tolist() == fit.get_residuals().tolist() == before
