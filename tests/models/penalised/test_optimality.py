"""The optimality conditions along whole paths, checked from their definition."""

import warnings

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from rstyle import RStyleWarning, coef, glmnet
from rstyle.models.penalised import loops_newton, newton
from tests.models.penalised.optimality import worst_violation

FAMILIES = ["gaussian", "binomial", "poisson", "multinomial"]


def columns(rng, kind):
    rows, count = (40, 90) if kind == "wide" else (120, 12)
    x = rng.normal(size=(rows, count))
    if kind == "correlated":
        x = 0.03 * x + rng.normal(size=(rows, 1))
    elif kind == "duplicated":
        x[:, 5], x[:, 9], x[:, 10] = x[:, 0], -2 * x[:, 1], x[:, 0] + x[:, 2]
    elif kind == "sparse":
        x = abs(x) * (rng.random(x.shape) < 0.25)
    elif kind == "scaled":
        x = (x + 100) * 10.0 ** rng.integers(-4, 5, count)
    return x


def response(rng, x, family):
    signal = (x[:, :3] - x[:, :3].mean(axis=0)) / x[:, :3].std(axis=0)
    link = signal @ [0.8, -0.6, 0.5]
    if family == "multinomial":
        return (signal + rng.gumbel(size=signal.shape)).argmax(axis=1)
    if family == "poisson":
        return rng.poisson(np.exp(link / 2 + 1))
    return link + rng.normal(size=len(x)) if family == "gaussian" else rng.binomial(1, expit(link))


def violation_of_random_path(seed, family, kind, alpha, **arguments):
    rng = np.random.default_rng(seed)
    x = columns(rng, kind)
    y = response(rng, x, family)
    weights = rng.uniform(0.2, 2, len(x)) if seed % 2 else np.ones(len(x))
    factors = rng.uniform(0.5, 2, x.shape[1]) if seed % 3 == 0 else np.ones(x.shape[1])
    factors[4] *= seed % 4 != 0
    arguments |= {"weights": weights, "alpha": alpha, "penalty_factor": factors}
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", "A class has fewer", RStyleWarning)
        fit = glmnet(sparse.csr_array(x) if kind == "sparse" else x, y, family, **arguments)
    return worst_violation(fit, x, y, **arguments)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", ["plain", "correlated", "duplicated", "wide", "sparse", "scaled"])
def test_every_fit_of_a_path_is_the_optimum(family, kind):
    for seed, alpha in enumerate([1, 1, 1, 0.5, 0.05, 0]):
        assert violation_of_random_path(seed, family, kind, alpha) < 1e-7


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("lower", [0, -0.1])
def test_limits_hold_at_the_optimum(family, lower):
    for seed, alpha in enumerate([1, 1, 0.5, 0]):
        limits = {"lower_limits": lower, "upper_limits": 0.2}
        assert violation_of_random_path(seed, family, "duplicated", alpha, **limits) < 1e-7


@pytest.mark.parametrize("family", FAMILIES)
def test_one_small_penalty_needs_no_path_to_reach_it(family):
    for kind in ("wide", "correlated"):
        assert violation_of_random_path(1, family, kind, 1, lambda_=1e-3) < 1e-7


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", ["correlated", "duplicated", "wide", "sparse"])
def test_descent_takes_over_when_the_working_set_outgrows_its_room(family, kind, monkeypatch):
    monkeypatch.setattr(newton, "_room", lambda problem: 4)
    for seed, alpha in enumerate([0.5, 1]):
        arguments = {"nlambda": 7, "lambda_min_ratio": 0.3 if kind == "correlated" else 0.02}
        assert violation_of_random_path(seed, family, kind, alpha, **arguments) < 1e-7


def test_descent_also_fits_more_unpenalised_columns_than_there_is_room_for(monkeypatch):
    rng = np.random.default_rng(1)
    x = columns(rng, "plain")
    arguments = {"x": x, "y": response(rng, x, "poisson"), "penalty_factor": np.arange(12) > 6}
    expected = glmnet(family="poisson", **arguments)
    monkeypatch.setattr(newton, "_room", lambda problem: 4)
    np.testing.assert_allclose(
        coef(glmnet(family="poisson", **arguments)), coef(expected), atol=1e-7
    )


def test_a_compressed_tall_problem_reaches_the_optimum():
    rng = np.random.default_rng(1)
    for noise in (1, 1e-5):
        x = rng.normal(size=(6000, 12)) + 50
        x[:, 3], x[:, 4] = x[:, 0], x[:, 1] + noise * x[:, 4]
        y, weights = response(rng, x, "gaussian"), rng.uniform(0, 2, len(x))
        for alpha in (1, 0.3, 0):
            fit = glmnet(x, y, weights=weights, alpha=alpha)
            assert worst_violation(fit, x, y, alpha=alpha, weights=weights) < 1e-9


def test_a_path_that_pauses_for_ctrl_c_carries_on_to_the_optimum(monkeypatch):
    statuses, follow = [], loops_newton.follow_path
    monkeypatch.setattr(
        newton, "follow_path", lambda *given: statuses.append(follow(*given)) or statuses[-1]
    )
    rng = np.random.default_rng(2)
    x = rng.normal(size=(12_000, 80))
    y = response(rng, x, "binomial")
    fit = glmnet(x, y, "binomial", nlambda=400, control={"fdev": 0})
    assert loops_newton.PAUSED in statuses
    assert worst_violation(fit, x, y) < 1e-7


@pytest.mark.parametrize("family", FAMILIES)
def test_a_hessian_made_in_tiles_is_the_one_made_by_rows(family):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(2500, 45))
    y, weights = response(rng, x, family), rng.uniform(0, 2, len(x))
    arguments = {"weights": weights, "alpha": 0.5, "lambda_": [0.03, 0.01, 0.001]}
    tiled, by_rows = (
        glmnet(form(x), y, family, **arguments) for form in (np.array, sparse.csc_array)
    )
    assert worst_violation(tiled, x, y, **arguments) < 1e-7
    assert tiled.npasses <= by_rows.npasses + 3  # A wrong Hessian would only take longer.


@pytest.mark.parametrize("family", FAMILIES[1:])
@pytest.mark.parametrize("outlier", [0, 300])
def test_a_start_from_some_rows_ends_at_the_same_optimum(family, outlier, monkeypatch):
    rng = np.random.default_rng(4)
    x = rng.normal(size=(12_000, 5))
    x[:, 4] = rng.random(len(x)) < 0.002
    y = response(rng, x, family)
    x[1, 0] += outlier  # In a row that the start does not see.
    for arguments in [{"lambda_": [0.01, 0.001]}, {"lambda_": 1e-5, "alpha": 0.1}]:
        started = glmnet(x, y, family, **arguments)
        with monkeypatch.context() as patch:
            patch.setattr(newton, "_LEAST_STRIDE", len(x))
            cold = glmnet(x, y, family, **arguments)
        assert worst_violation(started, x, y, **arguments) < 1e-7
        np.testing.assert_allclose(started.dev_ratio, cold.dev_ratio, rtol=1e-8)
        assert outlier or started.npasses < cold.npasses
