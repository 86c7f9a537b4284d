import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rstyle import (
    RStyleError,
    RStyleWarning,
    coef,
    data,
    data_frame,
    fitted,
    lm,
    model_frame,
    model_matrix,
    na_fail,
    predict,
)

mtcars = data("mtcars")


def test_integers_never_wrap():
    columns = model_matrix(
        "~ 0 + I(k * k) + I(k^9) + k:j", {"k": np.int8([100]), "j": np.int8([100])}
    )
    assert columns.iloc[0].tolist() == [1e4, 1e18, 1e4]


def test_logic_knows_na():
    frame = {"a": [True, False, None, None, None], "b": [None, None, True, False, None]}
    assert model_frame("~ I(a & b)", frame).iloc[:, 0].to_dict() == {2: False, 4: False}
    assert model_frame("~ I(a | b)", frame).iloc[:, 0].to_dict() == {1: True, 3: True}


def test_names_and_cells_are_never_code():
    name = "__import__('os').getcwd()"
    columns = model_matrix("~ .", {name: ["a + b", "log(x)"], "x`y": [1.0, 2]}).columns
    assert columns.tolist() == ["(Intercept)", f"`{name}`log(x)", "`x\\`y`"]


@pytest.mark.parametrize(
    "term",
    [
        "I(wt - mean(wt))",
        "I(scale(wt)^2)",
        "log(wt / max(wt))",
        "cut(wt, 3)",
        "as.numeric(factor(cyl))",
        "factor(am, labels = c('a', 'm'))",
        "I(wt > median(wt))",
        "poly(wt, hp, degree = 2)",
    ],
)
def test_a_new_row_is_coded_as_the_training_rows_were(term):
    fit = lm(f"mpg ~ {term}", mtcars)
    assert predict(fit, mtcars.iloc[[4]]).item() == pytest.approx(fitted(fit).iloc[4])


def test_a_factors_codes_are_the_training_ones():
    fit = lm("breaks ~ as.numeric(tension)", data("warpbreaks"))
    assert predict(fit, {"tension": ["H"]}).item() == pytest.approx(coef(fit) @ [1, 3])


def test_the_callers_variables_are_copied_and_seen_from_a_comprehension():
    knot = np.array([3.0])
    fits = [lm("mpg ~ poly(hp, k) + pmax(wt, knot)", mtcars) for k in (1, 2)]
    before = predict(fits[1], mtcars)
    knot[0] = 9
    assert predict(fits[1], mtcars.assign(k=7)).equals(before)


def test_dollar_and_brackets_pick_columns_and_rows():
    assert (
        coef(lm("mtcars$mpg[-1] ~ mtcars$wt[-1]")).tolist()
        == coef(lm("mpg ~ wt", mtcars[1:])).tolist()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": pd.Series(np.ones(32))}, "`weights` and `data` have different indexes"),
        ({"weights": [1, 2]}, "`weights` has 2 values, but the data has 32 rows"),
        ({"weights": "wt - 2"}, "`weights` is -0.487 in row Lotus Europa"),
        ({"subset": [0, 1, 2]}, "positions count from 1 to 32, but it has 0"),
        ({"subset": [True, False]}, "it has 2 values for 32 rows"),
        ({"subset": "cyl > 9"}, "`subset` leaves no rows"),
        ({"subset": "cyl == 4"}, r"`factor\(cyl\)` has only the level '4'"),
        ({"offset": "log(am)"}, "`offset` is -Inf in row Hornet 4 Drive"),
        ({"contrasts": {"factor(cly)": "contr.sum"}}, r"Did you mean 'factor\(cyl\)'"),
        ({"weights": "ifelse(am, 1, NA)", "na_action": na_fail}, "`weights` is NA in row Hornet 4"),
    ],
)
def test_row_arguments_are_checked(arguments, message):
    with pytest.raises(RStyleError, match=message):
        lm("mpg ~ factor(cyl)", mtcars, **arguments)


def test_an_unseen_level_is_named():
    fit = lm("Sepal.Length ~ Species", data("iris"))
    with pytest.raises(
        RStyleError, match=r"`Species` has the level 'Setosa'.*Did you mean 'setosa'"
    ):
        predict(fit, {"Species": ["Setosa"]})


def test_warnings_that_r_lacks():
    with pytest.warns(RStyleWarning, match=r"`wt\^2` is just `wt`. Write `I\(wt\^2\)`") as caught:
        lm("mpg ~ wt^2", mtcars)
    assert caught[0].filename == __file__
    with pytest.warns(RStyleWarning, match="`x` is text.*not a number is 'n/a'"):
        model_matrix("~ x", data_frame(x=["1.5", "2", "n/a", "7", "9"]))


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_an_id_column_is_refused_by_name_under_a_memory_cap():
    program = """
import resource
from rstyle import *
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
for rows in (20_000, 300_000):
    d = data_frame(y=runif(rows), id=[f"p{i}" for i in range(rows)])
    for fit in (lm, glm, svm, krr, model_matrix):
        try:
            fit("y ~ id", data=d)
        except RStyleError as error:
            print("The term `id` gives" in str(error))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["True"] * 10, "")
