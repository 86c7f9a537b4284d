"""glmnet and cv_glmnet: departures from R, inputs of every kind, refusals and executors."""

import multiprocessing
import pickle
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from rstyle import (
    RStyleError,
    RStyleWarning,
    augment,
    binomial,
    coef,
    cv_glmnet,
    data,
    glmnet,
    lm,
    predict,
    set_seed,
)

CARS = data("mtcars")
X, Y = CARS[["cyl", "hp", "wt", "qsec"]], CARS["mpg"]


def test_s_outside_the_path_is_solved_rather_than_clamped():
    exact = coef(lm("mpg ~ cyl + hp + wt + qsec", CARS))
    for alpha in (0, 1):
        fit = glmnet(X, Y, alpha=alpha, lambda_=[2, 1])
        assert_allclose(coef(fit, s=0).iloc[:, 0], exact, rtol=1e-9)
        direct = glmnet(X, Y, alpha=alpha, lambda_=[4, 1, 0.2])
        assert_allclose(coef(fit, s=[0.2, 4, 1]), coef(direct).iloc[:, [2, 0, 1]], atol=1e-9)


def test_new_columns_are_matched_by_name():
    fit = glmnet(X, Y)
    assert_array_equal(predict(fit, CARS.iloc[::-1, ::-1], s=1)[::-1], predict(fit, X, s=1))
    assert_allclose(predict(fit, X.iloc[3][::-1], s=1), predict(fit, X.iloc[[3]], s=1))
    with pytest.raises(RStyleError, match="`newx` has no column `wt`"):
        predict(fit, X.drop(columns="wt"))


def test_predicted_classes_are_text_that_matches_numbers():
    y = np.repeat([1, 1.5, 2], 10)
    x = np.column_stack([y, np.arange(30) % 2])
    predicted = predict(glmnet(x, y, "multinomial"), x, s=[0.01, 0.02], type="class")
    assert predicted.iloc[::10, 0].tolist() == ["1", "1.5", "2"]
    assert (predicted == y[:, None]).all(axis=None)
    assert (y == predicted.iloc[:, 1].to_numpy()).all()
    assert not (predicted.iloc[:, 0] != y).any()


def test_a_fold_predicts_the_first_of_two_classes_that_tie():
    rng = np.random.default_rng(1)
    for size in range(9, 30):  # Classes 0 and 2 tie outside fold 3, which has only the first.
        y = np.tile(np.repeat([0, 1, 2], [size, 8, size]), 3)
        folds = np.repeat([1, 2, 3], len(y) // 3)
        y[folds == 3] = np.minimum(y[folds == 3], 1)
        order = rng.permutation(len(y))
        arguments = {"lambda_": [9, 8], "foldid": folds[order], "type_measure": "class"}
        cv = cv_glmnet(rng.normal(size=(len(y), 2)), y[order], family="multinomial", **arguments)
        called = [np.bincount(y[folds != fold]).argmax() for fold in folds]
        assert_allclose(cv.cvm, np.mean(y != called))


def test_rows_with_an_na_stay_as_na():
    new = CARS.head(3).assign(wt=[2, np.nan, 3], qsec=[np.nan, 17, 17])
    assert predict(glmnet(X, Y), new, s=2).iloc[:, 0].isna().tolist() == [False, True, False]
    fit = glmnet("am ~ wt + hp", CARS, "binomial")
    assert predict(fit, new, s=0.1, type="class").iloc[:, 0].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        pa.table,
        np.asarray,
        sparse.csr_array,
        sparse.coo_matrix,
        pd.DataFrame.convert_dtypes,
        lambda x: x.to_dict("list"),
    ],
)
def test_every_kind_of_matrix_gives_the_same_path(convert):
    x, y = X.reset_index(drop=True), Y.to_numpy()
    fit, expected = glmnet(convert(x), y, alpha=0.5), glmnet(x, y, alpha=0.5)
    assert_allclose(coef(fit), coef(expected), atol=1e-8)
    assert_allclose(predict(fit, convert(x), s=1), predict(expected, x, s=1))


def test_a_sparse_matrix_is_never_made_dense():
    rng = np.random.default_rng(1)
    x = sparse.random(10_000, 5_000, 5e-4, random_state=rng)
    y = x @ (np.arange(5_000) < 50) + 0.05 * rng.normal(size=10_000)
    glmnet(X, Y)
    tracemalloc.start()
    fit = cv_glmnet(x, y, nfolds=3, nlambda=5, lambda_min_ratio=0.3)
    assert predict(fit, x, s="lambda.min").shape == (10_000, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.1 * 8 * 10_000 * 5_000


def test_the_model_pickles_and_ignores_later_edits():
    x, y = X.to_numpy(copy=True), Y.to_numpy(copy=True)
    fit = cv_glmnet(x, y, foldid=np.arange(32) % 4)
    assert_array_equal(x, X)
    before = predict(fit, X, s=[0, 1])
    x[:], y[:], fit.lambda_[:], fit.cvm[:] = 0, 0, 0, 0
    table = coef(fit.glmnet_fit)
    table.iloc[:] = 0
    assert_array_equal(predict(pickle.loads(pickle.dumps(fit)), X, s=[0, 1]), before)


def test_a_constant_column_gets_no_coefficient():
    fit = glmnet(X.assign(same=0.1), Y)
    assert not coef(fit).loc["same"].any()
    assert_allclose(coef(fit).drop("same"), coef(glmnet(X, Y)), atol=1e-9)


def test_compressed_folds_agree_with_plain_ones():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(3000, 20))
    x[:, 0], x[5, 1] = np.arange(3000) == 7, 1e7  # Each lives in one fold.
    y, folds = x[:, 2:5].sum(axis=1) + rng.normal(size=3000), np.arange(3000) % 4
    dense, plain = (cv_glmnet(m, y, foldid=folds, nlambda=15) for m in (x, sparse.csc_array(x)))
    assert_allclose(dense.cvm, plain.cvm, rtol=1e-7)


def test_separable_classes_without_a_penalty_warn():
    with pytest.warns(RStyleWarning, match="can be separated"):
        glmnet(X, X["wt"] > 3, "binomial", lambda_=0)


def test_augment_adds_the_prediction():
    fit = cv_glmnet("Ozone ~ Wind + Temp", data("airquality"), foldid=np.arange(153) % 5)
    table = augment(fit, s="lambda.min")
    assert list(table) == ["Ozone", "Wind", "Temp", ".fitted"]
    assert_allclose(table[".fitted"], predict(fit, table, s="lambda_min").iloc[:, 0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": np.full(32, 0.1)}, "`y` is constant"),
        ({"y": np.zeros(32), "family": "poisson"}, "`y` is constant"),
        ({"x": X * 0}, "Every column of `x` is constant"),
        ({"x": X.mask(X == 110)}, "`x` has NA in column `hp`, row Mazda RX4"),
        ({"x": sparse.csr_array(X.mask(X == 110))}, "`x` has NA in column 2, row 1"),
        ({"y": Y.mask(Y == 21, np.inf)}, "`y` has Inf"),
        ({"y": Y * 1e200}, "too large"),
        ({"x": X * 1e200}, "too large"),
        ({"x": X.head(0), "y": []}, "`x` has no rows"),
        ({"x": X.head(1), "y": [1]}, "only one row"),
        ({"x": X.assign(hp="a")}, "hp"),
        ({"y": Y.to_numpy()[:5]}, "`y` has 5 values"),
        ({"y": Y[::-1]}, "different indexes"),
        ({"y": ["a", "b"] * 16}, "`y` holds text"),
        ({"y": -Y, "family": "poisson"}, "cannot be negative"),
        ({"y": X["cyl"], "family": "binomial"}, "`y` has 3 classes"),
        ({"y": np.arange(32) == 0, "family": "binomial"}, "'TRUE' has 1 row"),
        ({"family": binomial(link="probit")}, "logit link, not probit"),
        ({"lambda_": [1, -1]}, "`lambda_` must be finite and not negative, not -1"),
        ({"alpha": 2}, "`alpha` must be at least 0 and at most 1"),
        ({"weights": np.zeros(32)}, "`weights` is zero"),
        ({"weights": -np.ones(32)}, "`weights` must not be negative"),
        ({"penalty_factor": [1, 2]}, "`penalty_factor` has 2 values"),
        ({"penalty_factor": {"w": 0}}, "Did you mean 'wt'"),
        ({"lower_limits": 1}, "`lower_limits` must not be positive"),
        ({"exclude": 0}, "`exclude` must be at least 1"),
        ({"control": {"tresh": 1}}, "Did you mean 'thresh'"),
        ({"l1_ratio": 1}, "Did you mean 'alpha'"),
        ({"data": CARS}, "`data` needs a formula"),
    ],
)
@pytest.mark.parametrize("function", [glmnet, cv_glmnet])
def test_bad_input_is_refused_with_its_cause(function, arguments, message):
    with pytest.raises(RStyleError, match=message):
        function(**{"x": X, "y": Y, **arguments})


@pytest.mark.filterwarnings("ignore:A class has fewer")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": np.arange(32) % 4 == 0, "family": "binomial"}, "'TRUE' has 0 rows outside fold 1"),
        ({"y": np.arange(32) % 4 == 1}, "Without the rows of fold 2: `y` is constant"),
        ({"foldid": [1, 2] * 16}, "at least 3 folds"),
        ({"lambda_": 1}, "more than one value"),
        ({"executor": 2}, "`executor` must be"),
    ],
)
def test_folds_that_cannot_work_are_refused(arguments, message):
    with pytest.raises(RStyleError, match=message):
        cv_glmnet(**{"x": X, "y": Y, "foldid": np.arange(32) % 4 + 1, **arguments})


def curves(executor=None):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(3000, 20))
    y = x[:, 0] + rng.normal(size=3000)
    set_seed(1)
    options = {"nfolds": 4, "nlambda": 10, "executor": executor}
    fits = cv_glmnet(x, y, **options), cv_glmnet(x, y > 0, family="binomial", **options)
    return [[*fit.cvm, *fit.cvsd, *coef(fit).iloc[:, 0]] for fit in fits]


def test_threads_change_no_bit(monkeypatch):
    expected = curves()
    with ThreadPoolExecutor(3) as executor:
        assert curves(executor) == expected
    monkeypatch.setenv("RSTYLE_NUM_THREADS", "1")
    assert curves() == expected


def test_a_process_pool_changes_no_bit():
    expected = curves()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert curves(executor) == expected


def test_a_dask_client_changes_no_bit():
    from tests.cluster import worker_processes

    expected = curves()
    with worker_processes(1) as (client, _):
        assert curves(client.get_executor()) == expected
        assert curves(client) == expected
