"""Generalised linear models: warnings, refusals and large fits."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest

from rstyle import (
    RStyleError,
    RStyleWarning,
    binomial,
    data,
    gaussian,
    glm,
    model_matrix,
    predict,
    summary,
)


def warnings_of(*args, **kwargs):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        summary(glm(*args, **kwargs))
    return "\n".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("formula", "family", "options", "text"),
    [
        ("am ~ I(gear == 3) + hp", "binomial", {}, "separation: `I(gear == 3)` can predict `am`"),
        ("am ~ I(gear == 3) + hp", binomial("probit"), {}, "separation: `I(gear == 3)` can"),
        ("am ~ I(gear == 3) + hp", "poisson", {}, "separation: `I(gear == 3)` can"),
        ("mpg > 20 ~ I(qsec + 2000) + mpg", "binomial", {}, "exactly, mainly by `mpg`, so"),
        ("mpg > 20 ~ mpg", "binomial", {}, "fitted probabilities numerically 0 or 1"),
        ("factor(cyl) ~ drat", "binomial", {}, "has 3 levels"),
        ("am ~ wt", "binomial", {"maxit": 2}, "did not converge"),
        ("am / 2 ~ wt", "binomial", {}, "non-integer #successes"),
        ("cbind(wt, carb) ~ hp", "binomial", {}, "non-integer counts"),
        ("wt ~ hp", "poisson", {}, "`wt` is not whole"),
        ("mpg ~ hp", "gaussian", {"weights": "am"}, "zero weight not used"),
        ("am ~ wt", binomial("log"), {"start": [-0.5, -0.1]}, "step size truncated"),
    ],
)
def test_warnings(formula, family, options, text):
    assert text in warnings_of(formula, family, data("mtcars"), **options)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_overlapping_classes_give_no_warning(link):
    assert not warnings_of("vs ~ drat + am", binomial(link), data("mtcars"))


@pytest.mark.parametrize(
    ("formula", "family", "options", "text"),
    [
        ("carb ~ wt", "binomial", {}, "`carb` has 4 in row Mazda RX4"),
        ("am ~ wt", "Gamma", {}, "has 0 in row Hornet 4 Drive"),
        ("-carb ~ wt", "poisson", {}, "needs values 0 or more"),
        ("cbind(am, -vs) ~ wt", "binomial", {}, "counts of 0 or more"),
        ("cbind(am, vs) ~ wt", "poisson", {}, "has 2 columns"),
        ("am ~ wt", gaussian("log"), {}, "please give `start`"),
        ("am ~ wt", "binomal", {}, "Did you mean 'binomial'"),
        ("am ~ wt", data("cars"), {}, "write `data=`"),
        ("am ~ wt", "binomial", {"start": [0]}, "there are 2 coefficients"),
        ("am ~ wt", "binomial", {"control": {"maxiter": 3}}, "Did you mean 'maxit'"),
        ("am ~ wt", "binomial", {"weights": "0 * wt"}, "weight of 0"),
    ],
)
def test_errors(formula, family, options, text):
    with pytest.raises(RStyleError, match=text):
        glm(formula, family, data("mtcars"), **options)


@pytest.mark.parametrize("extra", ["", "+ I(2 * x)"])
def test_large_fit_solves_the_score_equations(extra):
    rng = np.random.default_rng(5)
    d = pd.DataFrame({"x": rng.normal(size=50_001), "g": rng.choice(list("abcdefghijk"), 50_001)})
    d["y"] = d.x + (d.g == "c") + rng.logistic(size=len(d)) > 0
    fit = glm(f"y ~ x + g {extra}", binomial, d)
    mu = fit.fitted()
    np.testing.assert_allclose(model_matrix(fit).T @ (d.y - mu), 0, atol=1e-4)
    assert fit.deviance == pytest.approx(-2 * np.log(np.where(d.y, mu, 1 - mu)).sum(), rel=1e-12)
    assert fit.aic == pytest.approx(fit.deviance + 2 * 12)


def test_model_ignores_later_edits_and_pickles():
    mtcars = data("mtcars")
    fit, new = glm("am ~ wt", binomial, mtcars), mtcars.copy()
    before = str(summary(fit)), predict(fit, new, type="response").tolist()
    mtcars["wt"] = 0.0
    with pytest.warns(RStyleWarning, match="`mtcars` has changed"):
        fit = pickle.loads(pickle.dumps(fit)).update()
    assert (str(summary(fit)), predict(fit, new, type="response").tolist()) == before
