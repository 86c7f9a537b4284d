import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from rstyle import RStyleError, RStyleWarning, data, na_exclude, na_fail, set_seed, svm


@pytest.fixture
def iris():
    return data("iris")


@pytest.fixture
def cars():
    return data("mtcars")


def decisions(fit, newdata=None):
    return fit.predict(newdata, decision_values=True).decision_values.to_numpy()


def test_rows_with_na_stay_and_unused_columns_do_not_matter(iris):
    fit = svm("Species ~ Petal.Length + Petal.Width", iris)
    new = iris.loc[[1, 51, 101]].assign(**{"Sepal.Width": np.nan})
    new.loc[51, "Petal.Width"] = np.nan
    result = fit.predict(new, decision_values=True)
    assert result.fit.isna().tolist() == [False, True, False]
    assert result.fit.dropna().tolist() == ["setosa", "virginica"]
    assert result.decision_values.isna().all(axis=1).tolist() == [False, True, False]
    assert fit.predict(new.loc[[51]]).isna().all()
    assert len(fit.predict(new.iloc[:0])) == 0


def test_new_columns_match_by_name(iris):
    fit = svm(iris.iloc[:, :4], iris["Species"])
    assert fit.predict(iris.iloc[::-1, ::-1]).sort_index().equals(fit.fitted)
    with pytest.raises(RStyleError, match=r"no column `Petal\.Width`"):
        fit.predict(iris.iloc[:, :3])


def test_a_constant_column_leaves_the_others_scaled(cars):
    with pytest.warns(RStyleWarning, match="not scaled: `one`"):
        fit = svm("mpg ~ wt + hp + one", cars.assign(one=1.0), gamma=0.5, tolerance=1e-9)
    assert fit.scaled.tolist() == [True, True, False]
    np.testing.assert_allclose(fit.fitted, svm("mpg ~ wt + hp", cars, tolerance=1e-9).fitted)


def test_coef_has_the_designs_names(cars):
    fit = svm("mpg ~ factor(cyl) + wt", cars, kernel="linear", scale=False)
    names = ["(Intercept)", "factor(cyl)4", "factor(cyl)6", "factor(cyl)8", "wt"]
    assert fit.coef().index.tolist() == names
    assert fit.coef() @ [1, 0, 1, 0, 2.62] == pytest.approx(fit.fitted.iloc[0])


def test_text_and_logical_responses_are_classes(cars):
    by_factor = svm("factor(am) ~ wt", cars)
    for response in (cars["am"] == 1, cars["am"].map({0: "auto", 1: "manual"})):
        assert svm("y ~ wt", cars.assign(y=response)).rho == by_factor.rho


def test_a_tube_that_holds_every_row_gives_a_constant(cars):
    fit = svm("mpg ~ wt", cars, epsilon=5)
    assert fit.tot_nSV == 0
    np.testing.assert_allclose(fit.fitted, (cars["mpg"].min() + cars["mpg"].max()) / 2)


def test_na_exclude_pads_the_generics_only():
    fit = svm("Ozone ~ Wind", data("airquality"), na_action=na_exclude)
    assert (len(fit.fitted), len(fit.get_fitted()), len(fit.get_residuals())) == (116, 153, 153)


def test_arrays_in_give_arrays_out(iris):
    x = iris.iloc[:, :4].to_numpy()
    assert isinstance(svm(x, iris["Species"].array).fitted, pd.Categorical)
    assert isinstance(svm(x[:, 1:], x[:, 0]).predict(x[:, 1:]), np.ndarray)
    assert svm(x).fitted.dtype == bool


def test_a_sparse_matrix_is_not_scaled(iris):
    x, y = iris.iloc[:, :4].to_numpy(), iris["Species"]
    fit = svm(sparse.csr_array(x), y)
    assert (decisions(fit, sparse.csr_array(x)) == decisions(svm(x, y, scale=False))).all()


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.table, lambda d: dict(d.items())])
def test_frame_libraries_agree(iris, convert):
    other = convert(iris.reset_index(drop=True))
    assert (
        decisions(svm("Species ~ .", other), other) == decisions(svm("Species ~ .", iris))
    ).all()


@pytest.mark.parametrize("as_matrix", [False, True])
def test_the_fit_is_its_own(cars, as_matrix):
    x, y = cars[["wt", "hp"]].to_numpy(copy=True), cars["mpg"].to_numpy(copy=True)
    make = (lambda: svm(x, y)) if as_matrix else (lambda: svm("mpg ~ wt + hp", cars))
    fit, expected = make(), np.array(make().residuals)
    x[:], y[:], cars.loc[:, "wt"], cars.loc[:, "mpg"] = 0, 0, 0.0, 0.0
    for component in (fit.coefs, fit.rho, fit.fitted, fit.SV):
        component[:] = 0
    assert (np.array(pickle.loads(pickle.dumps(fit)).residuals) == expected).all()


def test_threads_agree(iris):
    def fit(cost):
        return svm("Species ~ .", iris, cost=cost).coefs.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fit, range(1, 9))) == [fit(cost) for cost in range(1, 9)]


def test_a_callable_kernel_equals_the_built_in_one(iris):
    rows = iris.iloc[::3]
    own = svm("Species ~ .", rows, kernel=lambda u, v: (1 + 0.25 * (u - v) @ (u - v)) ** -0.5)
    built_in = svm("Species ~ .", rows, kernel="inverse_multiquadric")
    np.testing.assert_allclose(decisions(own), decisions(built_in), atol=1e-6)
    assert "SVM-Kernel:  custom" in str(own)


def test_one_versus_all_is_the_binary_machines(iris):
    set_seed(1)
    fit = svm("Species ~ .", iris, multiclass="ova", probability=True)
    for level, values in fit.decision_values.items():
        binary = svm(iris.iloc[:, :4], iris["Species"] == level)
        sign = 1 if level == "setosa" else -1
        np.testing.assert_allclose(values, sign * decisions(binary)[:, 0], atol=1e-10)
    result = fit.predict(iris, probability=True)
    np.testing.assert_allclose(result.probabilities.sum(axis=1), 1)
    assert (result.fit == iris["Species"]).mean() > 0.95


@pytest.mark.parametrize("kernel", ["linear", "radial", "polynomial", "inverse_multiquadric"])
def test_the_hard_margin_has_no_violations(iris, kernel):
    rows = iris.iloc[:100]
    fit = svm("Species ~ .", rows, kernel=kernel, cost=math.inf, tolerance=1e-6)
    margins = decisions(fit)[:, 0] * np.repeat([1, -1], 50)
    assert margins.min() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("kernel", ["linear", "radial", "polynomial", "sigmoid"])
def test_the_hard_margin_refuses_overlapping_classes(iris, kernel):
    with pytest.raises(RStyleError, match="cannot separate"):
        svm("Species ~ Sepal.Length + Sepal.Width", iris, kernel=kernel, cost=math.inf)


def test_reports(iris, cars):
    fit = svm("Species ~ .", iris, kernel="linear")
    planes = fit.tidy().pivot(index="term", columns="classifier", values="estimate")
    values = fit.SV @ planes.loc[fit.SV.columns] + planes.loc["(Intercept)"]
    np.testing.assert_allclose(values, fit.decision_values.loc[fit.SV.index], atol=1e-12)
    assert fit.glance().loc[1, ["cost", "accuracy", "nobs"]].tolist() == [1, 145 / 150, 150]
    table = (fit := svm(cars[["wt", "hp"]], cars["mpg"])).augment()
    assert table.columns.tolist() == ["y", "wt", "hp", ".fitted", ".resid", ".support"]
    assert table[".support"].sum() == fit.tot_nSV
    np.testing.assert_allclose(fit.augment(newdata=cars)[".fitted"], table[".fitted"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"C": 100}, "no argument 'C'. Did you mean 'cost'"),
        ({"cost": -1}, "`cost` must be above 0"),
        ({"type": "nu-c", "nu": 0.9, "subset": range(1, 61)}, "infeasible: the class 'versicolor'"),
        ({"type": "one", "nu": 1}, "leaves no margin"),
        ({"subset": range(1, 51)}, "only the class 'setosa'"),
        ({"type": "eps"}, "`Species` is a factor"),
        ({"type": "nu-c", "cost": math.inf}, "is for C-classification"),
        ({"class_weights": {"setsa": 2}}, "Did you mean 'setosa'"),
        ({"class_weights": [1, 2, 3]}, "must be .inverse. or a dict"),
        ({"cross": 151}, "only 150 rows"),
        ({"scale": [True, False]}, "2 values, but the formula has 4 terms"),
        ({"kernel": "poly", "gamma": 1e20}, "too large to fit with"),
        ({"kernel": lambda u, v: u}, "must return one number"),
    ],
)
def test_bad_arguments(iris, arguments, message):
    with pytest.raises(RStyleError, match=message):
        svm("Species ~ .", iris, **arguments)


def test_bad_data(iris, cars):
    for call, message in [
        (lambda: svm("Species ~ .", iris.iloc[:0]), "no rows"),
        (lambda: svm("mpg ~ hp", cars.iloc[:1]), "only one complete row"),
        (lambda: svm("Species ~ 1", iris), "no predictors"),
        (lambda: svm("wt ~ hp", cars, type="C"), "whole numbers, but `wt` has 2.62"),
        (lambda: svm("mpg ~ hp", cars.assign(hp=np.inf)), "`hp` is Inf"),
        (lambda: svm("mpg ~ hp", cars.assign(hp=np.nan)), "No row is complete"),
        (lambda: svm("mpg ~ I(hp * 1e300)", cars), "too large"),
        (lambda: svm("Ozone ~ Wind", data("airquality"), na_action=na_fail), "`Ozone` is NA"),
        (lambda: svm(iris, iris["Species"]), "`Species` must hold numbers"),
        (lambda: svm(cars, [1, 2]), "`y` has 2 values"),
        (lambda: svm(cars, cars["mpg"][::-1]), "different indexes"),
        (lambda: svm("mpg ~ hp", cars).predict(cars, probability=True), "probability=True"),
        (lambda: svm("mpg ~ hp", cars).coef(), "needs a linear kernel"),
    ]:
        with pytest.raises(RStyleError, match=message):
            call()


def test_update_is_for_formulas_and_ignores_later_edits():
    iris, weights = data("iris"), {"virginica": 9}
    fit = svm("Species ~ .", iris, class_weights=weights)
    weights["virginica"] = 0.01
    assert fit.update().index.tolist() == fit.index.tolist()
    with pytest.raises(RStyleError, match="of the form"):
        svm(iris.iloc[:, :4], iris.Species).update(cost=2)


def test_scale_goes_by_name():
    mtcars, flags = data("mtcars"), pd.Series({"hp": True, "wt": False})
    assert list(svm("mpg ~ wt + hp", mtcars, scale=flags).scaled) == [False, True]
    assert list(svm(mtcars[["wt", "hp"]], mtcars.mpg, scale=flags).scaled) == [False, True]
