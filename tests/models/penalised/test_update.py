"""`update` gives what the changed call would."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import sparse

from rstyle import (
    RStyleError,
    RStyleWarning,
    binomial,
    coef,
    cv_glmnet,
    data,
    elastic_net,
    glmnet,
    lasso,
    logistic,
    ridge,
    update,
)

CARS = data("mtcars")
X, Y = CARS[["hp", "wt", "qsec"]], CARS["mpg"]
FOLDS = np.arange(32) % 4


@pytest.mark.parametrize("convert", [lambda x: x, np.array, pl.from_pandas, sparse.csr_array])
@pytest.mark.parametrize(
    "changes",
    [{"alpha": 0.5}, {"intercept": False}, {"weights": CARS["gear"]}, {"y": CARS["disp"]}],
)
def test_a_matrix_fit(convert, changes):
    arguments = {"x": convert(X), "y": Y, "offset": CARS["am"], "penalty_factor": [1, 2, 3]}
    fit = pickle.loads(pickle.dumps(glmnet(**arguments)))
    assert_frame_equal(coef(update(fit, **changes)), coef(glmnet(**arguments | changes)), rtol=1e-7)


def test_a_tall_fit_keeps_its_rows_and_ignores_later_edits():
    rng = np.random.default_rng(0)
    x, factors = rng.normal(size=(6000, 10)) + 50, np.arange(1.0, 11)
    y = rng.poisson(np.exp(x[:, 0] - 50))
    fit = glmnet(x, y, penalty_factor=factors)
    expected = glmnet(x, y, "poisson", penalty_factor=factors)
    x[:], y[:], factors[:] = 0, 0, 1
    assert_allclose(coef(update(fit, family="poisson")), coef(expected), atol=1e-7)


def test_arguments_that_can_be_read_only_once():
    fit = glmnet(X, iter(Y), lambda_={"a": 1, "b": 2}.values())
    again = update(update(fit, weights=(w for w in CARS["gear"])))
    assert_allclose(coef(again), coef(glmnet(X, Y, lambda_=[1, 2], weights=CARS["gear"])))


def test_cross_validation_keeps_given_folds_but_no_executor():
    with ThreadPoolExecutor() as pool:
        cv = cv_glmnet(X, CARS["am"], family=binomial(), foldid=FOLDS, executor=pool, alpha=0.1)
    again = update(pickle.loads(pickle.dumps(cv)), x=X[["hp", "wt"]], alpha=0)
    expected = cv_glmnet(X[["hp", "wt"]], CARS["am"], family="binomial", foldid=FOLDS, alpha=0)
    assert_allclose(again.cvm, expected.cvm)


@pytest.mark.parametrize(
    ("function", "old", "new"),
    [
        (glmnet, {"nlambda": 5}, {"alpha": 0.5}),
        (cv_glmnet, {"foldid": FOLDS, "alpha": 0}, {"type_measure": "mae"}),
        (ridge, {"lambda_": 3}, {"toward": {"wt": -1}}),
        (ridge, {"lambda_": 3, "toward": 1}, {"toward": None}),
        (lasso, {"lambda_": 3}, {"lambda_": None, "foldid": FOLDS}),
        (elastic_net, {"lambda1": 1, "lambda2": 2}, {"lambda2": [1, 5], "subset": "cyl > 4"}),
        (logistic, {"gamma": 0.1}, {"standardize": True}),
    ],
)
def test_a_formula_fit(function, old, new):
    d = CARS.copy()
    fit = function("am ~ wt + hp", data=d, weights="gear", **old)
    d["z"] = d["qsec"] ** 2
    found = update(fit, ". ~ . + z", **new)
    expected = function("am ~ wt + hp + z", data=d, weights="gear", **old | new)
    assert str(coef(found)) == str(coef(expected))
    assert ("toward)^2" in str(found)) == (new.get("toward") is not None)
    assert "(formula = am ~ wt + hp + z, data = d, " in found.call.text(500)
    d["wt"] = d["wt"] ** 2
    with pytest.warns(RStyleWarning, match="`d` has changed"):
        assert_allclose(coef(update(fit)), coef(fit))


@pytest.mark.parametrize("function", [glmnet, cv_glmnet])
def test_refusals(function):
    by_matrix, by_formula = function(X, Y), function("mpg ~ wt + hp", CARS)
    for fit, changes, message in [
        (by_matrix, {"formula": ". ~ . + wt"}, "no formula to update"),
        (by_matrix, {"data": CARS}, "`data` needs a formula"),
        (by_matrix, {"alpah": 1}, "Did you mean 'alpha'"),
        (by_matrix, {"alpha": 2}, "`alpha` must be"),
        (by_formula, {"x": X}, "give `data=` in place of `x`"),
    ]:
        with pytest.raises(RStyleError, match=message):
            update(fit, **changes)
