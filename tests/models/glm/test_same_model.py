from rstyle import anova, data, glm, poisson, update


def test_one_model_spelt_twice_gains_exactly_nothing():
    small = glm("carb ~ wt + hp", poisson, data("mtcars"))
    table = anova(small, update(small, "~ . + I(wt + hp)"), test="Rao").to_pandas()
    assert table.iloc[1][["Df", "Deviance", "Rao"]].tolist() == [0, 0, 0]
