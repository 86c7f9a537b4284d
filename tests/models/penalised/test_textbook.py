"""The textbook penalties against hand calculations, and the plots of every penalised model."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from rstyle import (
    RStyleError,
    RStyleWarning,
    augment,
    bias_variance,
    coef,
    cv_glmnet,
    data,
    elastic_net,
    fitted,
    glance,
    glmnet,
    lasso,
    lm,
    logistic,
    model_matrix,
    na_exclude,
    plot,
    predict,
    residuals,
    ridge,
    set_seed,
    summary,
    tidy,
)

CARS = data("mtcars")
MODEL = "mpg ~ wt + hp + qsec"
X, Y = model_matrix(MODEL, CARS).to_numpy(), CARS["mpg"].to_numpy()
SLOPES = np.diag([0.0, 1, 1, 1])


def test_a_weighted_ridge_path_keeps_its_order_and_matches_the_closed_form():
    w, guess = CARS["carb"].to_numpy(), np.array([0, -1, 0, 2])
    fit = ridge(MODEL, CARS, [1, 100, 0], {"qsec": 2, "wt": -1}, weights="carb")
    assert list(coef(fit)) == ["lambda=1", "lambda=100", "lambda=0"]
    for step, penalty in enumerate(fit.lambda_):
        inverse = np.linalg.inv(X.T * w @ X + penalty * SLOPES)
        beta = inverse @ (X.T @ (w * Y) + penalty * guess)
        assert_allclose(coef(fit).iloc[:, step], beta)
        assert_allclose(residuals(fit).iloc[:, step], Y - X @ beta)
        assert_allclose(fit.df[step], np.trace(inverse @ (X.T * w) @ X))
        assert_allclose(fit.deviance[step], w @ (Y - X @ beta) ** 2)
    assert_allclose(glance(fit)["r.squared"][3], summary(lm(MODEL, CARS, weights="carb")).r_squared)


@pytest.mark.parametrize("method", [ridge, lasso])
@pytest.mark.parametrize("formula", ["Employed ~ .", "Employed ~ 0 + GNP + offset(Year)"])
def test_no_penalty_is_least_squares(method, formula):
    longley = data("longley")
    assert_allclose(coef(method(formula, longley, 0)), coef(lm(formula, longley)), rtol=1e-7)
    assert_allclose(fitted(method(formula, longley, 0)), fitted(lm(formula, longley)))


def test_a_penalised_intercept_meets_the_lasso_conditions():
    beta = coef(elastic_net(MODEL, CARS, 30, 2, penalize_intercept=True)).to_numpy()
    pull = 2 * X.T @ (Y - X @ beta) - 2 * 2 * beta
    assert_allclose(pull[beta != 0], 30 * np.sign(beta[beta != 0]))
    assert (abs(pull) <= 30 + 1e-6).all()


def test_the_manuals_conversions_to_glmnet():
    n, sd = 32, Y.std()
    fit = glmnet(MODEL, CARS, alpha=0.3, lambda_=0.5)
    same = elastic_net(MODEL, CARS, 2 * n * 0.5 * 0.3, n * 0.5 * 0.7 / sd, standardize=True)
    assert_allclose(coef(same), coef(fit).iloc[:, 0])
    fit = glmnet("am ~ wt + hp", CARS, "binomial", alpha=0, lambda_=0.2, standardize=False)
    assert_allclose(coef(logistic("am ~ wt + hp", CARS, 0.1)), coef(fit).iloc[:, 0])


def test_cross_validation_keeps_the_penalty_for_each_row():
    folds = np.arange(32) % 4
    fit = ridge(MODEL, CARS, foldid=folds)
    errors = np.empty(32)
    for fold in range(4):
        part = ridge(MODEL, CARS[folds != fold], fit.lambda_ * 24 / 32)
        errors[folds == fold] = predict(part, CARS[folds == fold]) - Y[folds == fold]
    assert_allclose(fit.cv["cvm"].min(), np.mean(errors**2))
    assert_allclose(coef(fit), coef(ridge(MODEL, CARS, fit.lambda_)))


def test_each_penalty_that_is_left_out_is_chosen():
    set_seed(1)
    for given in ({}, {"lambda1": 3}, {"lambda2": 3}):
        fit = elastic_net(MODEL, CARS, standardize=True, **given)
        assert all(getattr(fit, name) == value for name, value in given.items())
        again = elastic_net(MODEL, CARS, fit.lambda1, fit.lambda2, standardize=True)
        assert_allclose(coef(fit), coef(again), atol=1e-8)
    assert "Chosen by cross-validation" in str(logistic("vs ~ wt + hp", CARS))


def test_logistic_predicts_the_second_level():
    flowers = data("iris").iloc[50:]
    fit = pickle.loads(pickle.dumps(logistic("Species ~ Petal.Width", flowers, 0.01)))
    link = predict(fit, flowers)
    assert_allclose(fitted(fit), expit(link))
    assert ((predict(fit, type="class") == "virginica") == (link > 0)).all()
    assert_allclose(augment(fit)[".resid"], (flowers["Species"] == "virginica") - expit(link))
    with pytest.warns(RStyleWarning, match="can be separated"):
        logistic("I(wt > 3) ~ wt", CARS, 0)


def test_excluded_rows_stay_as_na():
    air = data("airquality")
    fit = lasso("Ozone ~ Wind", air, 10, na_action=na_exclude)
    assert residuals(fit).isna().equals(air["Ozone"].isna().rename(None))
    assert len(augment(fit)) == fit.nobs == 116


def test_printouts():
    fit = lasso("mpg ~ wt + drat", data=CARS, lambda_=50)
    heading = (
        "\nCall:\nlasso(formula = mpg ~ wt + drat, data = CARS, lambda = 50)\n\n"
        "Minimises RSS + lambda * sum(|b|), lambda = 50\n\nCoefficients:\n"
    )
    assert str(fit).startswith(heading + "(Intercept)          wt        drat \n")
    assert "drat           0.000\n\nNon-zero coefficients, the intercept aside: 1\n" in str(
        summary(fit)
    )
    path = lasso("mpg ~ wt + drat", CARS, np.arange(30))
    assert "(10 of 30 rows; `summary` shows all)" in str(path)
    assert list(tidy(path)) == ["term", "step", "estimate", "lambda"]
    assert len(tidy(path)) == 90


def test_bias_variance_at_zero_is_least_squares():
    parts = bias_variance(X, [1, 2, 3, 4], 2, [0])
    assert parts.bias2[0] == 0
    assert_allclose(parts.variance, 4 * np.trace(np.linalg.inv(X.T @ X)))
    # One row sees only the sum of two coefficients, so their difference is all bias.
    assert_allclose(bias_variance([[1, 1]], [1, -1], 1, 0).bias2, 2)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: ridge(MODEL, CARS, -1), "not negative"),
        (lambda: ridge(MODEL, CARS, 1, [1, 2]), "`toward` has 2 values, but there are 3"),
        (lambda: ridge("mpg ~ 1", CARS, 1), "no predictor"),
        (lambda: lasso(MODEL, CARS.head(2)), "at least 3 folds"),
        (lambda: elastic_net(MODEL, CARS, [1, 2], [1, 2, 3]), "`lambda1` has 2 values"),
        (lambda: elastic_net(MODEL, CARS, [1, 2]), "one value of the other"),
        (lambda: logistic("cyl ~ wt", CARS, 1), "`cyl` has 3 classes"),
        (lambda: predict(ridge(MODEL, CARS, 1), CARS[["wt", "hp"]]), "qsec"),
        (lambda: lasso(X, CARS.mpg, 1), "For a matrix `x` and a response `y`, use glmnet"),
        (lambda: glmnet(MODEL, CARS).coef("lambda.min"), "Only a `cv_glmnet` has"),
        (lambda: bias_variance(X, [1], 1, 1), "`beta` has 1 values"),
    ],
)
def test_bad_input_is_refused_with_its_cause(action, message):
    with pytest.raises(RStyleError, match=message):
        action()


def test_the_path_plot_draws_and_names_each_coefficient():
    fit = glmnet(MODEL, CARS)
    ax = plot(fit, label=True)
    ends = [line[-1] for line in ax.collections[0].get_segments()]
    assert_allclose(ends, [(-np.log(fit.lambda_[-1]), b) for b in fit.beta.iloc[:, -1]])
    assert {label.get_text() for label in ax.texts} == {"wt", "hp", "qsec"}
    assert len(plot(glmnet("Species ~ .", data("iris"), "multinomial", nlambda=5), "norm")) == 3
    assert plot(lasso(MODEL, CARS, [0, 1, 10])).get_xscale() == "log"
    assert len(plot(lasso(MODEL, CARS, 1)).patches) == 3


def test_the_curves_mark_their_choices():
    cv = cv_glmnet(MODEL, CARS, foldid=np.arange(32) % 4)
    marks = [line.get_xdata()[0] for line in plot(cv, sign_lambda=1).lines[-2:]]
    assert_allclose(marks, np.log([cv.lambda_min, cv.lambda_1se]))
    parts = bias_variance(X, [1, 2, 3, 4], 2, [0, 0.1, 1])
    assert_allclose(plot(parts).lines[2].get_ydata(), parts.mse[1:])


def test_components_leave_out_the_rows_that_the_generics_pad():
    air = data("airquality")
    fit = ridge("Ozone ~ Wind", air, 1, na_action="na.exclude")
    assert_allclose(fit.fitted_values + fit.residuals, air.Ozone.dropna().astype(float))
    assert len(fit.fitted()) == len(fit.get_residuals()) == len(air)


@pytest.mark.parametrize("noise", [1, 1e-4])
def test_the_risk_of_a_tall_design_is_that_of_its_triangular_factor(noise):
    x = np.random.default_rng(1).normal(size=(12_000, 10))
    x[:, 9] = x[:, 0] + noise * x[:, 9]
    arguments = np.arange(10), 2, [0, 1, 1e4]
    tall, square = bias_variance(x, *arguments), bias_variance(np.linalg.qr(x, "r"), *arguments)
    assert_allclose(tall.tidy(), square.tidy(), rtol=1e-9)


def tall_frame():
    """Enough rows to be read in blocks; `t` is sorted, and far from zero."""
    rng = np.random.default_rng(3)
    d = {"t": 1e9 + np.arange(30_000.0), "u": rng.normal(size=30_000), "k": np.full(30_000, 0.1)}
    d["g"] = rng.choice(list("abcdefghijklmnopqrst"), 30_000)
    d["w"] = rng.exponential(size=30_000) * (d["t"] > 1e9 + 29_000)
    d["y"] = d["t"] % 1e9 / 100 + d["u"] + (d["g"] == "c") + rng.normal(size=30_000)
    return d


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("terms", ["t + u + g", "u + g - 1", "u + g + I(u + w / 1e4)"])
def test_a_tall_design_without_a_penalty_is_least_squares(terms, weights):
    d = tall_frame()
    expected = fitted(lm(f"y ~ {terms}", d, weights=weights))
    fit = ridge(f"y ~ {terms} + offset(k)", d, 0, toward=0.5, weights=weights)
    assert_allclose(fitted(fit), expected, atol=1e-6)


def test_a_tall_design_drops_a_constant_and_refuses_a_huge_value():
    d = tall_frame()
    assert coef(lasso("y ~ t + k + g", d, 1))["k"] == 0
    d["u"][1] = 1e200
    with pytest.raises(RStyleError, match="too large to square"):
        lasso("y ~ u + g", d, 1)


def test_a_tall_design_is_not_stored():
    rng = np.random.default_rng(4)
    d = {"y": rng.normal(size=400_000), "g": rng.integers(0, 100, 400_000)}
    tracemalloc.start()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("RSTYLE_NUM_THREADS", "1")
            ridge("y ~ factor(g)", d, 1)
        assert tracemalloc.get_traced_memory()[1] < 8 * 400_000 * 100 / 4
    finally:
        tracemalloc.stop()
