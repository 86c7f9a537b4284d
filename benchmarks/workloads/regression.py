"""lm and glm, from a DataFrame to the printed summary, and what is asked of a fit afterwards."""

from functools import partial

import numpy as np
import pandas as pd

import rstyle
from benchmarks.harness import Workload
from rstyle import glm, lm, predict, summary


def simulated(rows, columns, rng, *, family="gaussian", levels=0, missing=0.0):
    d = pd.DataFrame({f"x{j}": rng.normal(size=rows) for j in range(1, columns + 1)})
    eta = d.to_numpy() @ rng.normal(size=columns) / np.sqrt(columns)
    if levels:
        codes = rng.integers(levels, size=rows)
        d["g"] = pd.Categorical.from_codes(codes, [f"g{level:04}" for level in range(levels)])
        eta += 0.5 * rng.normal(size=levels)[codes]
    if family == "binomial":
        d["y"] = (rng.random(rows) < 1 / (1 + np.exp(-eta))).astype(float)
    elif family == "Gamma":
        d["y"] = rng.gamma(2, 1 / (8 + eta))
    else:
        d["y"] = rng.poisson(np.exp(eta)) if family == "poisson" else eta + rng.normal(size=rows)
    if missing:
        d["x1"] = d["x1"].mask(rng.random(rows) < missing)
    return {"d": d}


def as_text(rng):
    return {"d": simulated(300_000, 8, rng, levels=20)["d"].astype({"g": str})}


def written_out(d):
    return "y ~ " + " + ".join(d.columns.drop("y"))


def our_lm(d, formula="y ~ ."):
    fit = lm(formula, data=d)
    str(summary(fit))
    return fit.solution.coefficients


def our_glm(d, family="binomial"):
    fit = glm("y ~ .", family=family, data=d)
    str(summary(fit))
    return fit.solution.coefficients


def r_summary(call):
    return f"fit <- {call}; print(summary(fit)); coef(fit)"


def in_r_order(estimates):
    """A peer's coefficients, whose factor comes before the numbers, in the frame's order."""
    names = sorted(estimates.index[1:], key=lambda name: name.startswith("g"))
    return estimates[[estimates.index[0], *names]].to_numpy()


def statsmodels_lm(d):
    import statsmodels.formula.api as smf

    fit = smf.ols(written_out(d), d).fit()
    str(fit.summary())
    return in_r_order(fit.params)


def statsmodels_glm(d):
    import statsmodels.api as sm

    fit = sm.formula.glm(written_out(d), d, family=sm.families.Binomial()).fit()
    str(fit.summary())
    return fit.params.to_numpy()


def pyfixest_lm(d):
    import pyfixest

    return in_r_order(pyfixest.feols(written_out(d), d, vcov="iid").tidy()["Estimate"])


def glum_glm(d, family="binomial"):
    from glum import GeneralizedLinearRegressor

    model = GeneralizedLinearRegressor(family=family, alpha=0, drop_first=True)
    model.fit(d.drop(columns="y"), d["y"])
    return np.append(model.intercept_, model.coef_)


def scikit_glm(d):
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=np.inf).fit(d.drop(columns="y"), d["y"])
    return np.append(model.intercept_, model.coef_)


def as_polars(d):
    import polars

    return {"d": polars.from_pandas(d)}


def large_lm(name, data, formula="y ~ .", **options):
    r = r_summary(f"lm({formula}, data = d)")
    return Workload(name, data, partial(our_lm, formula=formula), r, **options)


def large_glm(name, data, family="binomial", **options):
    r = r_summary(f"glm(y ~ ., {family}, d)")
    return Workload(name, data, partial(our_glm, family=family), r, tolerance=2e-3, **options)


def after_fit(name, ours, r, rows=32, family="gaussian"):
    """A question to a model that is already fitted."""
    is_lm = family == "gaussian"
    return Workload(
        f"{name}, {rows:,} rows",
        partial(simulated, rows, 3 if rows < 1000 else 10, family=family, levels=3),
        ours,
        r,
        r_setup="fit <- " + ("lm(y ~ ., d)" if is_lm else f"glm(y ~ ., {family}, d)"),
        prepare=lambda d: {"fit": lm("y ~ .", d) if is_lm else glm("y ~ .", family, d)},
    )


def generic(name, rows=32, family="gaussian"):
    function, code = getattr(rstyle, name), f"{name.replace('_', '.')}(fit)"
    model = "lm" if family == "gaussian" else "glm"
    return after_fit(f"{name} of {model}", lambda d, fit: function(fit), code, rows, family)


def other_family(name, code, drawn_from):
    family = getattr(rstyle, name)
    return Workload(
        f"glm {name}, 100,000 × 10",
        partial(simulated, 100_000, 10, family=drawn_from),
        partial(our_glm, family=family(link="log") if "log" in code else family),
        r_summary(f"glm(y ~ ., {code}, d)"),
        target=2,
    )


def padded_residuals(d):
    return rstyle.resid(lm("y ~ .", d, na_action=rstyle.na_exclude)).to_numpy()[:50]


def side_by_side(d, fits, theirs):
    rstyle.model_table(*fits)
    return []


def statsmodels_table(d, fits, theirs):
    from statsmodels.iolib.summary2 import summary_col

    str(summary_col(theirs, stars=True))


def nested_fits(d):
    import statsmodels.formula.api as smf

    formulas = ["y ~ x1", "y ~ x1 + x2", "y ~ x1 + x2 + x3 + g"]
    return {"fits": [lm(f, d) for f in formulas], "theirs": [smf.ols(f, d).fit() for f in formulas]}


def intervals(d, fit):
    return predict(fit, d, interval="prediction").to_numpy()[:5, 1]


def response_errors(d, fit):
    return predict(fit, d, type="response", se_fit=True).se_fit.to_numpy()[:5]


LM_PEERS = {"statsmodels": statsmodels_lm, "pyfixest": pyfixest_lm}
GLM_PEERS = {"glum": glum_glm, "scikit-learn": scikit_glm}
R_INTERVALS = 'predict(fit, d, interval = "prediction")[1:5, 2]'
R_ERRORS = 'predict(fit, d, type = "response", se.fit = TRUE)$se.fit[1:5]'

WORKLOADS = [
    large_lm("lm, 40 × 3", partial(simulated, 40, 3), peers={"statsmodels": statsmodels_lm}),
    large_glm(
        "glm binomial, 200 × 3",
        partial(simulated, 200, 3, family="binomial"),
        peers={"statsmodels": statsmodels_glm},
    ),
    large_lm("lm, 1,000,000 × 20", partial(simulated, 1_000_000, 20), peers=LM_PEERS, target=4),
    large_lm(
        "lm, 300,000 × 8 and a 100-level factor",
        partial(simulated, 300_000, 8, levels=100),
        peers=LM_PEERS,
        target=4,
    ),
    large_glm(
        "glm binomial, 500,000 × 20",
        partial(simulated, 500_000, 20, family="binomial"),
        peers=GLM_PEERS,
        target=2,
    ),
    large_lm(
        "lm, Polars, 500,000 × 10", partial(simulated, 500_000, 10), prepare=as_polars, target=2
    ),
    large_lm("lm, NAs, 500,000 × 10", partial(simulated, 500_000, 10, missing=0.1), target=2),
    large_lm("lm, wide, 3,000 × 500", partial(simulated, 3000, 500), target=2),
    large_lm(
        "lm, aliased, 500,000 × 10", partial(simulated, 500_000, 10), "y ~ . + I(x1 + x2)", target=2
    ),
    large_lm(
        "lm, interactions and a spline, 100,000 rows",
        partial(simulated, 100_000, 3, levels=30),
        "y ~ g * (x1 + x2) + ns(x3, 5)",
        r_setup="library(splines)",
        target=2,
    ),
    large_glm(
        "glm poisson, 100,000 × 5 and a 50-level factor",
        partial(simulated, 100_000, 5, family="poisson", levels=50),
        "poisson",
        peers={"glum": partial(glum_glm, family="poisson")},
        target=2,
    ),
    large_glm(
        "glm Gamma, 200,000 × 10",
        partial(simulated, 200_000, 10, family="Gamma"),
        "Gamma",
        target=2,
    ),
    other_family("quasibinomial", "quasibinomial", "binomial"),
    other_family("quasipoisson", "quasipoisson", "poisson"),
    other_family("inverse_gaussian", 'inverse.gaussian("log")', "Gamma"),
    other_family("quasi", 'quasi("log")', "Gamma"),
    Workload(
        "residuals of lm under na_exclude, 500,000 × 10",
        partial(simulated, 500_000, 10, missing=0.1),
        padded_residuals,
        "resid(lm(y ~ ., d, na.action = na.exclude))[1:50]",
        target=2,
    ),
    Workload(
        "model_table of three fits, 32 rows",
        partial(simulated, 32, 3, levels=3),
        side_by_side,
        peers={"statsmodels": statsmodels_table},
        prepare=nested_fits,
    ),
    large_lm("lm, text column, 300,000 × 8", as_text, target=2),
    after_fit("predict of lm with intervals", intervals, R_INTERVALS),
    after_fit("predict of lm with intervals", intervals, R_INTERVALS, 300_000),
    after_fit("predict of glm with errors", response_errors, R_ERRORS, family="poisson"),
    after_fit("predict of glm with errors", response_errors, R_ERRORS, 200_000, "poisson"),
    after_fit(
        "update of lm",
        lambda d, fit: fit.update(". ~ . - g").coef(),
        "coef(update(fit, . ~ . - g))",
    ),
    after_fit("confint of lm", lambda d, fit: fit.confint().to_numpy().T, "confint(fit)"),
    after_fit(
        "confint_default of lm",
        lambda d, fit: rstyle.confint_default(fit).to_numpy().T,
        "confint.default(fit)",
    ),
    after_fit("logLik of lm", lambda d, fit: float(rstyle.logLik(fit)), "logLik(fit)"),
    *map(generic, ["vcov", "residuals", "AIC", "extractAIC", "nobs", "df_residual"]),
    generic("weights", 300_000, "poisson"),
    *(generic(name, 300_000) for name in ("fitted", "residuals", "sigma", "deviance", "BIC")),
    large_lm("lm, 10,000,000 × 20", partial(simulated, 10_000_000, 20), target=4, huge=True),
    large_glm(
        "glm binomial, 5,000,000 × 20",
        partial(simulated, 5_000_000, 20, family="binomial"),
        peers=GLM_PEERS,
        target=2,
        huge=True,
    ),
]
