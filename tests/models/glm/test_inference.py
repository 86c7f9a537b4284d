import numpy as np
import pandas as pd
import pytest

import rstyle as rs
from rstyle import RStyleError, RStyleWarning, data, glm
from rstyle.models.glm import selection_fits
from rstyle.models.glm.profile_spline import spline

FAMILIES = [
    ("hit", rs.binomial()),
    ("hit", rs.binomial(link="cloglog")),
    ("count", rs.poisson(link="sqrt")),
    ("count", rs.quasipoisson()),
    ("size", rs.Gamma()),
    ("size", rs.inverse_gaussian(link="log")),
]


def make_frame(rows):
    rng = np.random.default_rng(5)
    a, b, c = rng.uniform(-1, 1, size=(3, rows))
    return pd.DataFrame(
        {
            "a": a,
            "b": b,
            "c": c,
            "f": np.resize(list("pqr"), rows),
            "w": rng.integers(0, 4, rows),
            "hit": rng.random(rows) < 0.5 + 0.2 * a,
            "count": rng.poisson(6 + 2 * a),
            "size": rng.gamma(20, 0.2 + 0.03 * a),
        }
    )


@pytest.mark.parametrize("rows", [200, 3000])
@pytest.mark.parametrize(("response", "family"), FAMILIES)
def test_submodels_side_by_side_are_those_fitted_alone(rows, response, family, monkeypatch):
    fit = glm(f"{response} ~ a + f + b + offset(c / 100)", family, make_frame(rows), weights="w")

    def results():
        tables = rs.anova(fit, test="Rao"), rs.drop1(fit, test="Rao"), rs.add1(fit, "~ . + a:f + c")
        return np.concatenate([*(t.to_pandas() for t in tables), rs.confint(fit, 2)], axis=None)

    with monkeypatch.context() as patch:
        patch.setattr(selection_fits, "irls", None)
        together = results()
    monkeypatch.setattr(selection_fits, "fit_together", lambda *given: [None] * len(given[3]))
    assert together == pytest.approx(results(), rel=1e-7, abs=1e-8, nan_ok=True)


def test_results_do_not_depend_on_threads(monkeypatch):
    fit = glm("hit ~ a + b + f", "binomial", make_frame(20_000))
    limits = []
    for threads in ("1", "3"):
        monkeypatch.setenv("RSTYLE_NUM_THREADS", threads)
        limits.append(rs.confint(fit))
    assert limits[0].equals(limits[1])


def test_the_deviance_at_a_limit_is_the_chi_square_quantile():
    frame = make_frame(90)
    fit = glm("hit ~ a + b", "binomial", frame)
    for limit in rs.confint(fit, "a"):
        held = glm("hit ~ b", "binomial", frame, offset=limit * frame["a"])
        assert held.deviance - fit.deviance == pytest.approx(rs.qchisq(0.95, 1), rel=2e-3)


def test_the_score_test_of_a_term_is_the_same_added_or_dropped():
    """R's ``add1`` takes the offset from the working residuals, and so disagrees with itself."""
    small = glm("count ~ a + offset(c)", "poisson", make_frame(90))
    large = rs.update(small, "~ . + f")
    added = rs.add1(small, "f", test="Rao")["Rao score"]["f"]
    assert added == pytest.approx(rs.drop1(large, test="Rao")["Rao score"]["f"])
    assert added == pytest.approx(rs.anova(small, large, test="Rao").Rao[2])


def test_profiling_announces_itself_on_stderr(capsys):
    rs.confint(glm("am ~ wt", "binomial", data("mtcars")))
    assert capsys.readouterr() == ("", "Waiting for profiling to be done...\n")


def test_profiling_an_unconverged_fit_is_refused():
    with pytest.warns(RStyleWarning, match="did not converge"):
        fit = glm("am ~ wt + hp", "binomial", data("mtcars"), maxit=2)
        with pytest.raises(RStyleError, match="original fit had not converged"):
            rs.confint(fit)


def test_submodels_warn_as_the_fit_does():
    with pytest.warns(RStyleWarning):
        fit = glm("am ~ wt + qsec + hp", "binomial", data("mtcars"))
    with pytest.warns(RStyleWarning) as caught:
        rs.anova(fit)
    assert any("numerically 0 or 1" in str(warning.message) for warning in caught)


def test_f_tests_of_a_fixed_dispersion_warn():
    fit = glm("carb ~ wt", "poisson", data("mtcars"))
    with pytest.warns(RStyleWarning, match="with a 'poisson' family is inappropriate"):
        rs.anova(fit, test="F")
    with pytest.warns(RStyleWarning, match="assumes 'quasipoisson' family"):
        rs.drop1(fit, test="F")


def test_the_spline_is_exact_for_a_cubic():
    x, at = np.array([0, 1, 1.5, 3, 4, 7]), np.linspace(0, 7, 15)
    assert spline(x, x**3 - 2 * x**2, at) == pytest.approx(at**3 - 2 * at**2)
