import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest

from rstyle import (
    RStyleError,
    RStyleWarning,
    data,
    krr,
    runif,
    set_seed,
    svm,
    tune,
    tune_control,
    tune_svm,
)

THREE = tune_control(cross=3)


class Neighbours:
    """A user's own model, on `x` and `y`."""

    def __init__(self, x, y, k):
        self.x, self.y, self.k = np.asarray(x), np.asarray(y), k

    def predict(self, new):
        distances = ((np.asarray(new)[:, None] - self.x) ** 2).sum(axis=2)
        return self.y[distances.argsort(axis=1)[:, : self.k]].mean(axis=1)


def seeded(function, *args, **kwargs):
    set_seed(4)
    tuned = function(*args, **kwargs)
    return tuned.performances.values.tolist(), float(runif(1)[0])


@pytest.mark.parametrize(
    ("formula", "name", "ranges", "fixed"),
    [
        (
            "Species ~ .",
            "iris",
            {"cost": [0.1, 9], "kernel": ["lin", "rad"]},
            {"probability": True},
        ),
        ("Species ~ .", "iris", {"multiclass": ["ovo", "ova"], "nu": [0.2, 0.5]}, {"type": "nu-c"}),
        ("Species ~ .", "iris", {"class_weights": ["inverse", {"virginica": 9}, None]}, {}),
        ("Ozone ~ Solar.R + log(Wind)", "airquality", {"gamma": [1, 2], "epsilon": [0, 1]}, {}),
        ("mpg ~ (wt + hp + qsec + drat + am + disp)^2", "mtcars", {"gamma": [0.01, 0.1]}, {}),
        ("~ .", "USArrests", {"nu": [0.1, 0.4]}, {}),
    ],
)
def test_batches_give_what_separate_fits_give(formula, name, ranges, fixed):
    arguments = {"data": data(name), "ranges": ranges, "tunecontrol": THREE, **fixed}
    batched, draw = seeded(tune, svm, formula, **arguments)
    separate, same = seeded(tune, svm, formula, predict_func=lambda m, d: m.predict(d), **arguments)
    np.testing.assert_allclose([row[-2:] for row in batched], [row[-2:] for row in separate])
    assert draw == same


def test_a_users_own_model():
    x, y = data("mtcars")[["wt", "qsec"]], data("mtcars")["mpg"]
    tuned = tune(Neighbours, x, y, ranges={"k": range(1, 5)}, tunecontrol=tune_control(cross=32))
    errors = [
        np.mean(
            [(Neighbours(x.drop(i), y.drop(i), k).predict(x.loc[[i]]) - y[i]) ** 2 for i in x.index]
        )
        for k in range(1, 5)
    ]
    np.testing.assert_allclose(tuned.performances["error"], errors)
    assert tuned.best_model.k == np.argmin(errors) + 1 == tuned.glance().loc[1, "k"]
    assert "tuning of ‘Neighbours’" in str(pickle.loads(pickle.dumps(tuned)))


def test_a_formula_sees_the_callers_variables():
    speed, dist, power = data("cars")["speed"].to_numpy(), data("cars")["dist"].to_numpy(), 2
    grid = {"lambda_": [0.1, 1]}
    with_frame = seeded(tune, krr, "dist ~ I(speed^2)", data("cars"), ranges=grid)
    set_seed(4)
    tuned = tune(krr, "dist ~ I(speed^power)", ranges=grid)
    assert tuned.performances.values.tolist() == with_frame[0]
    assert (len(speed), len(dist), power) == (50, 50, 2)


def test_error_fun_gets_aligned_series():
    control = tune_control(error_fun=lambda true, predicted: (true != predicted).mean())
    arguments = {"data": pl.from_pandas(data("iris")), "cost": [0.1, 1]}
    own = seeded(tune_svm, "Species ~ .", tunecontrol=control, **arguments)[0]
    np.testing.assert_allclose(own, seeded(tune_svm, "Species ~ .", **arguments)[0])


def test_costs_that_never_bind_tie_and_the_first_wins():
    set_seed(1)
    tuned = tune_svm("weight ~ height", data=data("women"), cost=np.arange(1000.0, 1013))
    assert tuned.performances["error"].nunique() == 1
    assert tuned.best_parameters["cost"].item() == 1000


def test_a_split_with_one_class_predicts_it():
    frame = pd.DataFrame({"x": np.arange(10.0), "y": [*"aaaaaaaaab"]})
    assert tune_svm("y ~ x", data=frame, cost=0.01).best_performance == pytest.approx(0.1)


def test_a_dict_of_class_weights_is_one_point():
    weights = {"setosa": 1, "virginica": 5}
    tuned = tune_svm("Species ~ .", data=data("iris"), cost=[1, 2], class_weights=weights)
    assert tuned.nparcomb == 2
    assert dict(tuned.best_model.settings.class_weights) == weights


@pytest.fixture(params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "dask":
        from tests.cluster import worker_processes

        with worker_processes(1) as (client, _):
            yield client.get_executor()
    elif request.param == "threads":
        with ThreadPoolExecutor(3) as pool:
            yield pool
    else:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            yield pool


def test_an_executor_changes_nothing(executor):
    control = tune_control(cross=3, error_fun=lambda true, predicted: (true != predicted).mean())
    machines = {"data": data("iris"), "cost": [1, 8], "probability": True, "tunecontrol": control}
    serial = seeded(tune_svm, "Species ~ .", **machines)
    assert seeded(tune_svm, "Species ~ .", executor=executor, **machines) == serial

    def ridge(power, **extra):
        grid = {"lambda_": [0.1, 1]}
        set_seed(1)
        return tune(
            krr, "dist ~ I(speed^power)", data("cars"), ranges=grid, tunecontrol=THREE, **extra
        )

    assert ridge(0.5, executor=executor).performances.equals(ridge(0.5).performances)


def test_a_model_that_draws_runs_in_turn():
    arguments = {"data": data("cars"), "cost": [1, 2], "cross": 2, "tunecontrol": THREE}
    with ThreadPoolExecutor(2) as pool, pytest.warns(RStyleWarning, match="draws random numbers"):
        result = seeded(tune_svm, "dist ~ speed", executor=pool, **arguments)
    assert result == seeded(tune_svm, "dist ~ speed", **arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"C": [1, 2]}, "no argument 'C'. Did you mean 'cost'"),
        ({"cost": []}, "no values of `cost`"),
        ({"cost": [1, -1]}, "`cost` must be above 0"),
        ({"tunecontrol": {"cross": 3}}, "must come from tune_control"),
        ({"tunecontrol": tune_control(cross=51)}, "50 rows, too few for 51 folds"),
        ({"tunecontrol": tune_control(sampling="fix", fix=1)}, "nothing to score"),
        ({"tunecontrol": tune_control(error_fun=lambda a, b: a - b)}, "must return one number"),
        ({"validation_x": data("cars")}, "no use for `validation_x`"),
        ({"subset": "speed > 5"}, "its own subsets"),
        ({"executor": 2}, "must be a concurrent.futures.Executor"),
        (dict.fromkeys(["cost", "gamma", "epsilon"], range(1, 200)), "the limit is 1,000,000"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(RStyleError, match=message):
        tune_svm("dist ~ speed", data=data("cars"), **arguments)


def test_a_point_that_leaves_no_margin_is_refused_as_svm_refuses_it():
    control = tune_control(cross=3, best_model=False)
    iris = data("iris").iloc[:, :4]
    with pytest.raises(RStyleError, match="`nu` is 1, which leaves no margin"):
        tune_svm("~ .", data=iris, type="one", nu=[0.5, 1], tunecontrol=control)
