"""Kernel blocks and sums against the definitions, computed pair by pair."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rstyle.core.errors import InputError, InputTypeError
from rstyle.core.kernels import make_kernel

CASES = [
    ("linear", {}, lambda dot, square: dot),
    ("poly", {"degree": 5, "coef0": 1}, lambda dot, square: (dot / 3 + 1) ** 5),
    ("poly", {"degree": 0}, lambda dot, square: dot**0),
    ("rad", {"gamma": 0.7}, lambda dot, square: np.exp(-0.7 * square)),
    ("sig", {"coef0": -1}, lambda dot, square: np.tanh(dot / 3 - 1)),
    ("inv", {}, lambda dot, square: (1 + square / 3) ** -0.5),
    ("inv", {"coef0": 2, "alpha": 1.5}, lambda dot, square: (2 + square / 3) ** -1.5),
]


def pairs(x, y):
    return x @ y.T, ((x[:, None] - y) ** 2).sum(axis=2)


@pytest.mark.parametrize(("name", "parameters", "definition"), CASES)
def test_every_route_gives_the_definition(name, parameters, definition):
    rng = np.random.default_rng(1)
    x, y, weights = rng.normal(size=(300, 3)), rng.normal(size=(600, 3)), rng.normal(size=(600, 2))
    kernel = pickle.loads(pickle.dumps(make_kernel(name, 3, **parameters)))
    expected = definition(*pairs(x, y))
    assert_allclose(kernel.block(x, y), expected, rtol=1e-12, atol=1e-13)
    assert_allclose(kernel.matrix(x, y), expected, rtol=1e-12, atol=1e-13)
    assert_allclose(kernel.times(x, y, weights), expected @ weights, atol=1e-9)
    assert_allclose(kernel.times(x, y, weights[:, 0]), expected @ weights[:, 0], atol=1e-9)
    gram = kernel.matrix(y)
    assert_array_equal(gram, gram.T)
    assert_allclose(gram, definition(*pairs(y, y)), rtol=1e-12, atol=1e-13)


@pytest.mark.parametrize("far_rows", [slice(None), slice(20)])
def test_distances_stay_accurate_far_from_the_origin(far_rows):
    x = np.random.default_rng(2).normal(size=(40, 2))
    x[far_rows] += 1e9
    expected = np.exp(-0.5 * pairs(x, x)[1])
    assert_allclose(make_kernel("radial", 2).block(x, x), expected, atol=1e-13)


def test_results_do_not_depend_on_the_threads(monkeypatch):
    rng = np.random.default_rng(3)
    x, centres, weights = rng.normal(size=(9000, 4)), rng.normal(size=(700, 4)), rng.random(700)
    results = []
    for threads in "13":
        monkeypatch.setenv("RSTYLE_NUM_THREADS", threads)
        results.append(make_kernel("radial", 4).times(x, centres, weights))
    assert_array_equal(*results)


def test_no_rows_or_no_centres():
    kernel, x = make_kernel("radial", 2), np.ones((3, 2))
    assert kernel.times(x[:0], x, np.ones(3)).shape == (0,)
    assert kernel.times(x, x[:0], np.ones(0)).tolist() == [0, 0, 0]


def test_a_callable_takes_two_vectors_and_must_give_a_number():
    x = np.arange(6.0).reshape(3, 2)
    assert_array_equal(make_kernel(np.dot, 2).matrix(x), x @ x.T)
    with pytest.raises(InputTypeError, match="one number for two vectors"):
        make_kernel(np.add, 2).matrix(x)
    with pytest.raises(InputError, match="finite number"):
        make_kernel(lambda u, v: np.nan, 2).matrix(x)


@pytest.mark.parametrize(
    ("name", "parameters", "text"),
    [
        ("rbf", {}, "'rbf' is 'radial' here"),
        ("radail", {}, "Did you mean 'radial'"),
        ("radial", {"gamma": -1}, "`gamma` must be at least 0"),
        ("polynomial", {"degree": 2.5}, "`degree` must be a whole number"),
        ("inverse", {"coef0": 0}, "`coef0` must be above 0"),
    ],
)
def test_bad_arguments_are_named(name, parameters, text):
    with pytest.raises(InputError, match=text):
        make_kernel(name, 2, **parameters)
