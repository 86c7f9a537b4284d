import pickle

import numpy as np
import pandas as pd
import pytest

from rstyle import (
    RStyleError,
    RStyleWarning,
    add1,
    anova,
    data,
    drop1,
    glm,
    lm,
    predict,
    step,
    update,
)


@pytest.fixture
def mtcars():
    return data("mtcars")


@pytest.mark.parametrize("rows", [60, 4000])
def test_tables_agree_with_refitting(rows):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["y", "a", "b", "c"])
    frame["f"] = np.resize(list("pqrstuvwxyz"), rows)
    fit = lm("y ~ a + f + b", frame, weights="exp(c)")
    for label, rss in drop1(fit).RSS.iloc[1:].items():
        assert rss == pytest.approx(update(fit, f"~ . - {label}").deviance, rel=1e-10)
    for label, rss in add1(fit, ["c", "a:f", "I(a + b)"]).RSS.iloc[1:].items():
        assert rss == pytest.approx(update(fit, f"~ . + {label}").deviance, rel=1e-10)


def test_add1_keeps_an_interaction_whose_label_is_respelt(mtcars):
    fit = lm("mpg ~ wt:hp + hp", mtcars)
    table = add1(fit, "~ . + qsec")
    assert table.RSS["<none>"] == pytest.approx(fit.deviance)
    assert table.RSS["qsec"] == pytest.approx(update(fit, "~ . + qsec").deviance)


def test_the_order_within_an_interaction_does_not_matter(mtcars):
    fit = lm("mpg ~ wt * hp", mtcars)
    assert drop1(fit, "hp:wt").RSS["hp:wt"] == drop1(fit).RSS["wt:hp"]


def test_step_gives_a_whole_model_and_leaves_its_start(mtcars, capsys):
    start = lm("mpg ~ wt + drat + hp", mtcars)
    best = pickle.loads(pickle.dumps(step(start, trace=0, keep=lambda model, aic: model.rank)))
    assert capsys.readouterr().out == ""
    assert list(best.anova["Step"]) == ["", "- drat"]
    assert best.keep == [4, 3]
    assert list(anova(best).Df.index) == ["wt", "hp", "Residuals"]
    assert predict(best, mtcars).equals(predict(lm("mpg ~ wt + hp", mtcars), mtcars))
    assert callable(start.anova)


def test_step_uses_the_models_own_variables_as_they_were(mtcars):
    start, upper = lm("mpg ~ wt", mtcars), lm("mpg ~ wt + hp + drat", mtcars)
    mtcars["wt"] = 0.0
    assert step(start, upper, trace=False).terms.labels == ["wt", "hp"]


def test_step_stops_when_rows_change():
    fit = lm("Ozone ~ Wind", data("airquality"))
    with (
        pytest.warns(RStyleWarning, match="using the 111/116 rows from a combined fit"),
        pytest.raises(RStyleError, match=r"from 116 to 111 at `\+ Solar.R`"),
    ):
        step(fit, "~ . + Solar.R", trace=0)


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda fit: drop1(fit, "wtt"), "`wtt`, which is not a term of the model. Did you mean"),
        (lambda fit: drop1(fit, 3), "`scope` must be a formula"),
        (lambda fit: drop1(fit, test="Rao"), "`test` must be one of"),
        (lambda fit: add1(fit, "~ ."), "no term that the model lacks"),
        (lambda fit: add1(fit, "qsec + am"), "not one term"),
        (lambda fit: add1(fit, "~ . + nowhere"), "nowhere"),
        (lambda fit: step(fit, "~ wt"), "upper `scope` lacks the term `hp`"),
        (lambda fit: step(fit, {"lower": "~ am"}), "lower `scope` has the term `am`"),
        (lambda fit: step(fit, {"uper": "~ .^2"}), "Did you mean 'upper'"),
        (lambda fit: step(fit, direction="up"), "`direction` must be one of"),
        (lambda fit: step(fit, keep=3), "`keep` must be a function"),
    ],
)
def test_bad_arguments(mtcars, call, text):
    with pytest.raises(RStyleError, match=text):
        call(lm("mpg ~ wt + hp", mtcars))


def test_step_needs_an_aic(mtcars):
    with pytest.raises(RStyleError, match="AIC is not defined"):
        step(glm("carb ~ wt", "quasipoisson", mtcars))
