import pickle
import warnings

import numpy as np
import pytest

from rstyle import RStyleError, data, model_matrix
from rstyle.formula.deparse import deparse
from rstyle.formula.parser import parse
from rstyle.formula.terms import as_formula, make_terms, updated_formula


@pytest.mark.parametrize(
    ("typed", "deparsed"),
    [
        ("x^-1+-y**2", "x^-1 + -y^2"),
        ("f(a=1e5,'b',,`c d`)[1,]", 'f(a = 1e+05, "b", , `c d`)[1, ]'),
        ("!a%in%c()&splines::bs(d$x,2L)", "!a %in% c() & splines::bs(d$x, 2L)"),
        ("a +\n b # why", "a + b"),
    ],
)
def test_deparse(typed, deparsed):
    assert deparse(parse(typed)) == deparsed


def test_a_prefix_operator_binds_after_a_tighter_one():
    columns = model_matrix("~ 0 + I(2^-x * 3) + I(-x^2) + I(2^x^2)", {"x": [1.0, 2]})
    assert columns.to_numpy().tolist() == [[1.5, -1, 2], [0.75, -4, 16]]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg ~ wt +* hp", "`*` is not expected here:\n  mpg ~ wt +* hp\n            ^"),
        ("mpg ~ log(wt", "This `(` is never closed:\n  mpg ~ log(wt\n           ^"),
        ("mpg ~ wt hp", "An operator is missing before `hp`"),
        ("mpg ~ wt +", "The formula ends too soon"),
        ("mpg = wt", "a formula has `~`"),
        ("mpg ~ wtt", "There is no column or variable `wtt`. Did you mean 'wt'?"),
        ("mpg ~ np.log(wt)", "there is no function `np.log`. Did you mean 'log'?"),
        ("mpg ~ poly(wt, 2, raw = True)", "write `TRUE` for `True`"),
        ("mpg ~ poly(wt, 2, rwa = TRUE)", "poly() has no argument `rwa`. Did you mean 'raw'?"),
        ("mpg ~ 2 * wt", "2 cannot be a term of a formula. Put arithmetic inside I()."),
        ("mpg ~ poly(cyl, 3)", "`degree` must be less than the 3 distinct values"),
        ("mpg ~ log(am)", "`log(am)` is -Inf in row Hornet 4 Drive."),
        ("mpg ~ I(wt + c(1, 2))", "its parts have different lengths, [2, 32]"),
        ("mpg ~ poly(cbind())", "it needs at least one column"),
        ("mpg ~ g(~wt ~ 0)", "there is no function `g`"),
        ("mpg ~ eval('1')", "there is no function `eval`"),
        ("mpg ~ np$pi", "There is no column or variable `np$pi`"),
    ],
)
def test_errors_say_what_and_where(formula, message):
    with pytest.raises(RStyleError) as caught:
        model_matrix(formula, data("mtcars"))
    assert message in str(caught.value)


def test_two_thousand_typed_terms():
    names = [f"x{j}" for j in range(2000)]
    formula = as_formula("y ~ " + " + ".join(names))
    assert make_terms(pickle.loads(pickle.dumps(formula))).labels == names
    assert formula.text().count("\n") > 100


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("~ " + "(" * 10_000 + "x" + ")" * 10_000, "nests more than 50 brackets"),
        ("~ " + "-" * 10_000 + "x", "nests more than 200 operators"),
        ("~ I(" + "x^" * 10_000 + "x)", "nests more than 200 operators"),
        ("~ x" + "[1]" * 10_000, "nests more than 200 operators"),
        ("~ .^10", "more than 20,000 terms"),
        ("~ " + "x + " * 200_000, "the limit is 500,000"),
    ],
    ids=range(6),
)
def test_limits(formula, message):
    with pytest.raises(RStyleError, match=message):
        model_matrix(formula, {f"x{j}": [1.0, 2] for j in range(100)})


def test_fifty_nested_calls_work_and_pickle():
    formula = "~ 0 + " + "abs(-" * 49 + "x" + ")" * 49
    assert model_matrix(formula, {"x": [-2.0]}).iloc[0, 0] == 2
    assert pickle.loads(pickle.dumps(parse(formula))) == parse(formula)


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("y ~ a * b", "~ . - a:b + offset(w)", "y ~ a + b + offset(w)"),
        ("y ~ a + offset(w) + b - 1", "~ . + z", "y ~ a + b + z + offset(w) - 1"),
        ("y ~ a", "~ . - a", "y ~ 1"),
        ("y + z ~ a + b", ".^2 ~ .:z", "(y + z)^2 ~ a:z + b:z"),
    ],
)
def test_update(old, new, result):
    assert updated_formula(as_formula(old), as_formula(new)).text() == result


def random_formula(rng):
    pieces = [*"++-*/:^~(()),,.=!&<[]$01 2", "%in%", "x", "x", "g", "g", "'a'", "`", "NA", "1e400"]
    pieces += [
        f"{f}("
        for f in (
            "I",
            "log",
            "poly",
            "ns",
            "bs",
            "cut",
            "factor",
            "c",
            "cbind",
            "scale",
            "ifelse",
            "offset",
            "relevel",
            "mean",
        )
    ]
    return "x ~ " + "".join(rng.choice(pieces, rng.integers(1, 9))) + ")" * rng.integers(0, 3)


def test_random_text_gives_a_matrix_or_our_error():
    rng, frame, built = np.random.default_rng(5), {"x": [1.0, 2, 4, 8], "g": list("abab")}, 0
    for _ in range(4000):
        text = random_formula(rng)
        try:
            with warnings.catch_warnings(action="ignore"):
                built += len(model_matrix(text, frame)) <= 4
        except RStyleError:
            continue
        assert deparse(parse(deparse(parse(text)))) == deparse(parse(text))
    assert built > 20
