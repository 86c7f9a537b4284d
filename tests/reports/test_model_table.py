import pytest

from rstyle import RStyleError, binomial, data, glm, kmeans, lm, model_table, ridge

AWKWARD = "<b>a_b & 5% |x| #{$}~^\\"


def awkward_fit():
    frame = data("cars").rename(columns={"speed": AWKWARD})
    return lm("dist ~ .", frame)


def test_models_of_different_kinds_side_by_side():
    mtcars = data("mtcars")
    fits = (
        lm("am ~ wt", mtcars),
        glm("am ~ wt + hp", binomial, mtcars),
        ridge("am ~ hp", mtcars, lambda_=1),
    )
    rows = [line.split() for line in model_table(*fits).splitlines()]
    assert rows[0] == ["Model", "1", "Model", "2", "Model", "3"]
    assert ["wt", "-0.353***", "-8.083**"] in rows
    assert ["(0.067)", "(3.069)"] in rows
    assert ["Observations", "32", "32", "32"] in rows


@pytest.mark.parametrize(
    ("format", "spelt"),
    [
        ("html", "&lt;b&gt;a_b &amp; 5% |x|"),
        ("markdown", r"\<b\>a\_b \& 5% \|x\| #{\$}\~\^"),
        ("latex", r"\textless{}b\textgreater{}a\_b \& 5\% \textbar{}x\textbar{} \#\{\$\}"),
    ],
)
def test_names_stay_text(format, spelt):
    assert model_table(awkward_fit(), format=format, names=[AWKWARD]).count(spelt) == 2


def test_a_model_without_coefficients_is_refused():
    with pytest.raises(RStyleError, match="Model 2 must be a fit with coefficients"):
        model_table(awkward_fit(), kmeans(data("cars"), 2))


def test_both_spellings_of_an_interaction_share_a_row():
    mtcars = data("mtcars")
    text = model_table(lm("mpg ~ wt * hp", mtcars), lm("mpg ~ hp * wt", mtcars))
    assert ["wt:hp", "0.028***", "0.028***"] in [line.split() for line in text.splitlines()]
