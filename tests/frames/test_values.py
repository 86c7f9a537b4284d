import pickle

import pandas as pd
import pytest

from rstyle import RStyleError, augment, data, factor, lm, predict, scale, table


def test_a_factor_still_matches_numbers_after_pandas_has_handled_it():
    cars = data("mtcars").assign(cyl=lambda d: factor(d.cyl))
    handled = [
        pd.concat([cars[:9], cars[9:]]),
        cars.sort_values("hp"),
        pickle.loads(pickle.dumps(cars)),
    ]
    assert [(frame.cyl == 4).sum() for frame in handled] == [11] * 3


def test_augment_puts_each_result_on_its_own_row():
    cars = data("cars")
    fit = lm("dist ~ speed", cars, subset=list(range(50, 0, -1)))
    pd.testing.assert_series_equal(
        augment(fit, data=cars)[".fitted"], predict(fit, cars), check_names=False
    )
    with pytest.raises(RStyleError, match="index"):
        augment(lm("dist ~ speed", cars), data=cars.sort_values("dist"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: table(d.vs, d.am)[0, 1], 'from 1 to 2.*such as "0"'),
        (lambda d: table(d.vs, d.am) / [18, 14], "rows or with its columns"),
        (lambda d: table(d.vs, usena="ifany"), "no argument 'usena'. Did you mean 'useNA'"),
        (lambda d: scale(d[["hp"]], center=d[["wt"]].mean()), "no value for `hp`"),
        (lambda d: lm("mpg ~ C(cyl)", d), "Did you mean 'factor'"),
        (lambda d: lm("d.mpg ~ d.hp"), r"write `d\$mpg`"),
        (lambda d: predict(lm("mpg ~ hp", d), d.iloc[0]), r"\.loc\[\[label\]\]"),
        (lambda d: lm("mpg ~ factor(cyl)", d, contrasts={"cyl": "contr.sum"}), "not a factor"),
    ],
)
def test_slips_are_named(call, message):
    with pytest.raises(RStyleError, match=message):
        call(data("mtcars"))
