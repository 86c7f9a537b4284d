import pickle

import numpy as np
import pandas as pd
import pytest

from rstyle import (
    RStyleError,
    anova,
    augment,
    data,
    factor,
    glance,
    glm,
    hatvalues,
    lm,
    plot,
    predict,
    sample,
    scale,
    seq,
    set_seed,
    svm,
    t_test,
    table,
    unique,
)


def test_a_factor_still_matches_numbers_after_pandas_has_handled_it():
    cars = data("mtcars").assign(cyl=lambda d: factor(d.cyl))
    handled = [
        pd.concat([cars[:9], cars[9:]]),
        cars.sort_values("hp"),
        pickle.loads(pickle.dumps(cars)),
    ]
    assert [(frame.cyl == 4).sum() for frame in handled] == [11] * 3


def test_a_factor_still_matches_numbers_outside_pandas():
    cars = data("mtcars")
    cyl, manual = factor(cars.cyl), factor(cars.am == 1)
    assert (cyl.to_numpy() == cars.cyl.to_numpy()).all()
    assert not (cars.am.to_numpy() != np.asarray(manual)).any()
    assert (cyl.to_numpy() == "4").sum() == 11
    assert cyl.map({4: "small", "6": "mid", 8: "big"}).tolist()[:3] == ["mid", "mid", "small"]
    assert pd.isna(factor([1, None]).to_numpy()).tolist() == [False, True]


def test_a_sample_of_an_index_names_rows_in_subset():
    cars = data("cars").reset_index(drop=True)
    set_seed(3)
    train = sample(cars.index, 20)
    assert lm("dist ~ speed", cars, subset=train).fitted().index.tolist() == train.tolist()
    set_seed(3)
    assert (sample(50, 20) - 1).tolist() == train.tolist()


def test_text_is_sampled_and_thinned_alike_in_any_container():
    words = ["b", None, "a", "b"] * 25
    draws = []
    for x in (words, pd.Series(words, dtype="str"), pd.Series(words, dtype="string")):
        set_seed(1)
        draws.append([*sample(x, 9), *sample(x)])
        assert unique(x).tolist() == ["b", None, "a"]
    assert draws[0] == draws[1] == draws[2]


def test_augment_puts_each_result_on_its_own_row():
    cars = data("cars")
    fit = lm("dist ~ speed", cars, subset=list(range(50, 0, -1)))
    pd.testing.assert_series_equal(
        augment(fit, data=cars)[".fitted"], predict(fit, cars), check_names=False
    )
    with pytest.raises(RStyleError, match="index"):
        augment(lm("dist ~ speed", cars), data=cars.sort_values("dist"))
    with pytest.raises(RStyleError, match="rows of `dist` in another order"):
        augment(fit, data=cars.sort_values("dist").set_axis(cars.index))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: table(d.vs, d.am)[0, 1], 'from 1 to 2.*such as "0"'),
        (lambda d: table(d.vs, d.am) / [18, 14], "rows or with its columns"),
        (lambda d: table(d.vs, usena="ifany"), "no argument 'usena'. Did you mean 'useNA'"),
        (lambda d: scale(d[["hp"]], center=d[["wt"]].mean()), "no value for `hp`"),
        (lambda d: plot(d.hp, d.wt, col=d.cyl.sort_values()), "`col` and `x` have different"),
        (lambda d: plot(lm("mpg ~ hp", d), labels_id=d.cyl.sort_values()), "different indexes"),
        (lambda d: glance(lm("mpg ~ hp", d), conf_int=True), "no argument 'conf_int'"),
        (lambda d: hatvalues(lm("mpg ~ hp", d), d), "too many positional arguments"),
        (lambda d: lm("mpg ~ C(cyl)", d), "Did you mean 'factor'"),
        (lambda d: lm("d['mpg'] ~ d['hp']"), r"write `d\$mpg`"),
        (lambda d: predict(lm("d$mpg ~ d$hp"), {"hp": [1]}), "bare names and `data=`"),
        (lambda d: lm("mpg ~ hp", d, subset="am == 1 and vs == 1"), "write `&`"),
        (lambda d: lm("mpg ~ hp", d, subset=np.where(d.am)), "without `np.where`"),
        (lambda d: lm("am ~ hp", d, family="binomial"), r"Use glm\(\)"),
        (lambda d: anova([lm("mpg ~ hp", d)] * 2), r"for a list\. .*`anova\(\*models\)`"),
        (lambda d: svm("mpg ~ hp", d, cost=[1, 10]), "one number.*tune_svm"),
        (lambda d: seq(1, 2, length=3, length_out=4), "not both"),
        (lambda d: lm("d.mpg ~ d.hp"), r"write `d\$mpg`"),
        (lambda d: predict(lm("mpg ~ hp", d), d.iloc[0]), r"\.loc\[\[label\]\]"),
        (lambda d: lm("mpg ~ factor(cyl)", d, contrasts={"cyl": "contr.sum"}), "not a factor"),
    ],
)
def test_slips_are_named(call, message):
    with pytest.raises(RStyleError, match=message):
        call(data("mtcars"))


@pytest.mark.parametrize("dtype", ["Int64", "boolean", "int64[pyarrow]", "float"])
def test_a_factor_matches_numbers_on_either_side(dtype):
    am = data("mtcars").am
    assert (am.astype(dtype) == factor(am)).all()
    assert (factor(am) == am.astype(dtype)).all()


def test_editing_a_component_leaves_a_test_as_it_was():
    test = t_test(data("cars").speed)
    before, estimate = str(test), test.estimate
    estimate *= 2
    with pytest.raises(ValueError, match="read-only"):
        test.conf_int[0] = 0
    assert str(test) == before


def test_starting_values_go_by_name():
    cars = data("mtcars")
    start = glm("am ~ hp + wt", "binomial", cars).coefficients
    assert glm("am ~ wt + hp", "binomial", cars, start=start).iter == 1
