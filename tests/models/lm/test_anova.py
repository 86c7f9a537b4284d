import pickle

import numpy as np
import pytest

from rstyle import RStyleError, RStyleWarning, anova, data, data_frame, glm, lm, rprint, tidy


@pytest.fixture
def mtcars():
    return data("mtcars")


def test_columns_are_components(mtcars):
    table = anova(lm("mpg ~ wt + factor(cyl)", mtcars))
    assert table.Df.to_dict() == {"wt": 1, "factor(cyl)": 2, "Residuals": 28}
    assert table.Sum_Sq.sum() == pytest.approx(31 * mtcars["mpg"].var())
    assert np.isnan(table["Pr(>F)"]["Residuals"])
    assert str(pickle.loads(pickle.dumps(table))) == str(table)
    with pytest.raises(KeyError, match="Did you mean 'F value'"):
        table["F values"]


def test_rows_of_models_count_from_one(mtcars):
    table = anova(lm("mpg ~ wt", mtcars), lm("mpg ~ wt + hp", mtcars))
    assert table.Res_Df.to_dict() == {1: 30, 2: 29}
    assert list(tidy(table)["term"]) == ["mpg ~ wt", "mpg ~ wt + hp"]


def test_rprint_takes_digits_and_stars(mtcars, capsys):
    rprint(anova(lm("mpg ~ wt", mtcars)), digits=3, signif_stars=False)
    assert "wt         1    848     848    91.4 1.3e-10\n" in capsys.readouterr().out


def test_models_must_have_equal_rows():
    air = data("airquality")
    with pytest.raises(RStyleError, match=r"same size of dataset: they have \[116, 111\] rows"):
        anova(lm("Ozone ~ Wind", air), lm("Ozone ~ Wind + Solar.R", air))


def test_only_models_are_compared(mtcars):
    with pytest.raises(TypeError, match='Did you mean `test="Chisq"`'):
        anova(lm("mpg ~ wt", mtcars), "Chisq")
    with pytest.raises(TypeError, match=r"fits of glm\(\), not a Lm"):
        anova(glm("mpg ~ wt", data=mtcars), lm("mpg ~ wt + hp", mtcars))


def test_warns_of_another_response(mtcars):
    with pytest.warns(RStyleWarning, match="response `hp` removed"):
        anova(lm("mpg ~ wt", mtcars), lm("hp ~ wt", mtcars))


def test_warns_of_a_perfect_fit():
    line = data_frame(x=[1, 2, 3, 5], y=[2, 4, 6, 10])
    with pytest.warns(RStyleWarning, match="essentially perfect fit"):
        anova(lm("y ~ x", line))


def test_dependent_responses_are_refused(mtcars):
    with pytest.raises(RStyleError, match="2 responses have rank 1"):
        anova(lm("cbind(mpg, 2 * mpg) ~ wt", mtcars))


def test_one_weighted_contrast_of_responses_is_a_univariate_test(mtcars):
    both = anova(lm("cbind(mpg, qsec) ~ wt", mtcars, weights="carb"), T=[1, -1])
    single = anova(lm("I(mpg - qsec) ~ wt", mtcars, weights="carb"))
    assert both["approx F"]["wt"] == pytest.approx(single["F value"]["wt"])
