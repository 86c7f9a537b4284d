"""What holds for every model. A new model joins by an entry in MODELS."""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import rstyle as r
from rstyle import RStyleError

NUMERIC, BINARY = "y ~ x + k + g + flag", "label ~ x + k + g + flag"
FOLDS = np.arange(48) % 3 + 1


def inputs(d):
    """The numeric predictors, in the library of `d`."""
    if isinstance(d, dict):
        return {name: d[name] for name in ("x", "k")}
    return d.select(["x", "k"]) if isinstance(d, pa.Table) else d[["x", "k"]]


def folds(d):
    return FOLDS[: len(d["x"])]


MODELS = {
    "lm": lambda d: r.lm(NUMERIC, d),
    "lm, two responses": lambda d: r.lm("cbind(y, k) ~ x + g + flag", d),
    "glm": lambda d: r.glm(BINARY, r.binomial, d),
    "glmnet": lambda d: r.glmnet(NUMERIC, data=d, nlambda=5),
    "glmnet, matrix": lambda d: r.glmnet(inputs(d), d["y"], nlambda=5),
    "cv_glmnet": lambda d: r.cv_glmnet(
        BINARY, data=d, family="binomial", foldid=folds(d), nlambda=5
    ),
    "ridge": lambda d: r.ridge(NUMERIC, d, lambda_=1),
    "lasso": lambda d: r.lasso(NUMERIC, d, lambda_=1),
    "elastic_net": lambda d: r.elastic_net(NUMERIC, d, lambda1=1, lambda2=1),
    "logistic": lambda d: r.logistic(BINARY, d, gamma=0.1),
    "svm": lambda d: r.svm(BINARY, d),
    "svm, matrix": lambda d: r.svm(inputs(d), d["y"]),
    "tune_svm": lambda d: r.tune_svm(NUMERIC, data=d, cost=[2]).best_model,
    "krr": lambda d: r.krr(NUMERIC, d),
    "kmeans": lambda d: r.kmeans(inputs(d), [[-1, 2], [1, 6]]),
    "hclust": lambda d: r.hclust(r.dist(inputs(d))),
    "roc": lambda d: r.roc("label ~ x", d),
    "t_test": lambda d: r.t_test("x ~ label", d),
}
RESULTS = {"hclust": "height", "roc": "sensitivities", "t_test": "conf_int"}
every_model = pytest.mark.parametrize("name", MODELS)
every_predictor = pytest.mark.parametrize("name", [name for name in MODELS if name not in RESULTS])


def training():
    rng = np.random.default_rng(0)
    x = rng.normal(size=48)
    return r.data_frame(
        y=x + rng.normal(size=48),
        label=np.where(x + 2 * rng.normal(size=48) > 0, "yes", "no"),
        x=x,
        k=rng.integers(0, 9, 48),
        g=rng.choice(["low", "Mid", "top"], 48),
        flag=rng.random(48) < 0.5,
    )


def answer(name, model, new=None):
    """Numbers that stand for the whole fit."""
    if name in RESULTS:
        return np.array(getattr(model, RESULTS[name]))
    predicted = r.predict(model, training() if new is None else new)
    return np.array(getattr(getattr(predicted, "cat", None), "codes", predicted), dtype=float)


def reference(name):
    return answer(name, MODELS[name](training()))


FORMS = {
    "nullable": lambda d: d.convert_dtypes(),
    "arrow": lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda d: d.astype(object),
    "narrow integers": lambda d: d.astype({"k": "uint8"}),
    "categorical": lambda d: d.assign(g=r.factor(d["g"]), label=r.factor(d["label"])),
    "dates": lambda d: d.assign(k=pd.to_datetime(d["k"], unit="D")),
    "duplicated index": lambda d: d.set_axis([7, 3] * 24),
    "multi-level index": lambda d: d.set_axis(
        pd.MultiIndex.from_product([range(8), list("abcdef")])
    ),
    "a label that is not text": lambda d: pd.concat([d, d["x"].rename(3)], axis=1),
    "polars": lambda d: pl.from_pandas(d),
    "pyarrow": lambda d: pa.Table.from_pandas(d, preserve_index=False),
    "dict of lists": lambda d: d.to_dict("list"),
}


@every_model
@pytest.mark.parametrize("form", FORMS)
def test_any_frame_gives_the_same_result(name, form):
    d = FORMS[form](training())
    model = MODELS[name](d)
    np.testing.assert_allclose(answer(name, model, d), reference(name), rtol=1e-10, atol=1e-12)
    assert str(model)


@every_model
def test_inputs_are_left_alone_and_later_edits_change_nothing(name):
    d = training()
    model = MODELS[name](d)
    assert_frame_equal(d, training())
    d.loc[:, ["x", "y"]] = 0.0
    d.loc[:, "g"] = "top"
    columns = {key: np.array(values) for key, values in training().items()}
    from_arrays = MODELS[name](columns)
    for values in columns.values():
        values[:] = values[0]
    for fit in (model, from_arrays):
        np.testing.assert_allclose(answer(name, fit), reference(name), rtol=1e-10, atol=1e-12)
        assert name == "t_test" or name == "roc" or str(r.summary(fit))


@pytest.mark.parametrize("name", [name for name in MODELS if name != "t_test"])
def test_editing_a_component_changes_nothing(name):
    model = MODELS[name](training())
    for component in [key for key in dir(model) if not key.startswith("_")]:
        with suppress(RStyleError, AttributeError):  # This kind of fit has none.
            value = getattr(model, component)
            if isinstance(value, pd.Series | pd.DataFrame | np.ndarray):
                before = value.copy()
                with suppress(TypeError, ValueError):  # It is text, or read-only.
                    value += 1
                assert str(getattr(model, component)) == str(before), component


@pytest.mark.parametrize("function", [r.lm, r.glm, r.svm, r.krr])
def test_update_takes_new_columns_and_warns_of_changed_ones(function):
    d = training()
    model = function("y ~ x", data=d)
    d["z"] = d.k**2
    expected = r.predict(function("y ~ x + z", data=d), d)
    np.testing.assert_allclose(r.predict(r.update(model, ". ~ . + z"), d), expected)
    d["x"] = d.x**3
    with pytest.warns(r.RStyleWarning, match="`d` has changed"):
        r.update(model)


@every_model
def test_pickles(name):
    model = MODELS[name](training())
    copy = pickle.loads(pickle.dumps(model))
    assert str(copy) == str(model)
    np.testing.assert_array_equal(answer(name, copy), answer(name, model))


@every_model
def test_holds_nothing_of_the_caller(name):
    def fit():
        bystander = np.zeros(3)
        return MODELS[name](training()), weakref.ref(bystander)

    model, bystander = fit()
    gc.collect()
    assert bystander() is None
    assert str(model)


@every_predictor
def test_predictions_ignore_order_and_unused_columns(name):
    model, d = MODELS[name](training()), training()
    order = np.random.default_rng(1).permutation(len(d))[:9]
    new = d.iloc[order, ::-1].assign(unused=np.nan, note="text")
    np.testing.assert_allclose(
        answer(name, model, new), reference(name)[order], rtol=1e-10, atol=1e-12
    )
    assert r.predict(model, new).index.equals(new.index)
    np.testing.assert_allclose(answer(name, model, d.iloc[:1]), reference(name)[:1], rtol=1e-10)


@every_predictor
def test_a_column_that_new_data_lacks_is_named(name):
    x = training()["x"]  # R would quietly use this one.
    with pytest.raises(RStyleError, match="`x`"):
        r.predict(MODELS[name](training()), training().drop(columns=x.name))


@every_predictor
@pytest.mark.parametrize("value", [np.inf, "text"])
def test_bad_new_data_is_named(name, value):
    with pytest.raises(RStyleError, match="`x`"):
        r.predict(MODELS[name](training()), training().assign(x=value))


BAD = {
    "empty": lambda d: d.iloc[:0],
    "all NA": lambda d: d.assign(x=np.nan, k=np.nan),
    "infinite": lambda d: d.assign(x=d["x"].mask(d.index == 5, np.inf)),
    "complex": lambda d: d.assign(x=d["x"] * 1j),
    "lists in cells": lambda d: d.assign(x=[[1, 2]] * len(d)),
    "text among numbers": lambda d: d.assign(x=d["x"].astype(object).mask(d.index == 5, "n/a")),
    "repeated name": lambda d: pd.concat([d, d["x"]], axis=1),
    "Series that disagree": lambda d: {**dict(d.items()), "x": d["x"].iloc[::-1]},
    "one row": lambda d: d.iloc[:1],
}


@every_model
@pytest.mark.parametrize("fault", BAD)
def test_bad_data_gives_our_own_error(name, fault):
    before = repr(r.options())
    with pytest.raises(RStyleError):
        MODELS[name](BAD[fault](training()))
    assert repr(r.options()) == before


@pytest.mark.parametrize(
    "name", [name for name in MODELS if not name.startswith(("lm", "glm")) or "net" in name]
)
def test_a_dask_frame_is_refused_with_the_reason(name):
    dd = pytest.importorskip("dask.dataframe")
    lazy = dd.from_pandas(training(), npartitions=2)
    with pytest.raises(RStyleError, match="Dask"):
        MODELS[name](lazy)


def test_fits_from_several_threads_agree_with_serial_ones():
    names = list(MODELS) * 3
    with ThreadPoolExecutor(4) as pool:
        for name, found in zip(names, pool.map(reference, names), strict=True):
            np.testing.assert_array_equal(found, reference(name))


@every_predictor
def test_predict_refuses_a_misspelt_argument(name):
    with pytest.raises(TypeError, match=r"no argument 'data'\. Did you mean 'new"):
        r.predict(MODELS[name](training()), data=training())
