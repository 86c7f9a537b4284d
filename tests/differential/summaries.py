"""Random lm and glm fits over scales from 1e-8 to 1e8: printouts, predictions and the rest.

A line may differ only where R itself prints it differently once its input is moved by a few
units in the last place. Such problems are counted and reported.
"""

import re

import numpy as np
import pandas as pd

from rstyle import RStyleError
from tests.differential.compare import Problem, text_differences
from tests.reference import R_ERROR, run_python, run_r

COUNT = 500
SHAKES = 12
TERMS = [
    "a", "b", "c", "f", "g", "o", "flag", "log(c)", "I(a^2)", "poly(b, 2)", "ns(c, 3)", "a:b",
    "a:f", "f:g", "factor(k)", "scale(b)", "twice",
]  # fmt: skip
FAMILIES = {
    "gaussian": ["identity", "log", "inverse"],
    "binomial": ["logit", "probit", "cloglog", "cauchit"],
    "quasibinomial": ["logit", "probit"],
    "poisson": ["log", "sqrt", "identity"],
    "quasipoisson": ["log"],
    "Gamma": ["inverse", "log", "identity"],
    "inverse.gaussian": ["1/mu^2", "log", "inverse"],
}
# What to ask of a fit, in R. `translated` gives the Python.
QUESTIONS = [
    "fit", "vcov(fit)", "logLik(fit)", "AIC(fit)", "BIC(fit)", "sigma(fit)", "deviance(fit)",
    "nobs(fit)", "df.residual(fit)", "head(fitted(fit))", "confint.default(fit, level = 0.9)",
    "head(residuals(fit))", 'head(residuals(fit, type = "pearson"))', "head(predict(fit))",
    'head(residuals(fit, type = "working"))', 'head(residuals(fit, type = "partial"), 3)',
    "predict(fit, new)", 'head(predict(fit, new, type = "terms"), 3)',
    "summary(fit, correlation = TRUE)", 'update(fit, ". ~ . + k")',
]  # fmt: skip
TRAINING_INTERVALS = 'head(predict(fit, interval = "prediction"))'
LM_QUESTIONS = [
    "confint(fit)", 'predict(fit, new, interval = "confidence")', "logLik(fit, REML = TRUE)",
    'predict(fit, new, interval = "prediction", level = 0.8)',
    TRAINING_INTERVALS, "as.vector(predict(fit, new, se.fit = TRUE)$se.fit)",
    'head(predict(fit, new, type = "terms", se.fit = TRUE)$se.fit)',
]  # fmt: skip
GLM_QUESTIONS = [
    'as.vector(predict(fit, new, type = "response", se.fit = TRUE)$se.fit)',
    'predict(fit, new, type = "response")', "head(fit$weights)",
    'head(residuals(fit, type = "response"))', "summary(fit, dispersion = 2)",
]  # fmt: skip


def translated(code):
    code = re.sub(r"(?<=[a-z])\.(?=[a-z])", "_", code)
    return code.replace("TRUE", "True").replace("$", ".").replace("as_vector", "np.asarray")


def random_frame(rng, rows):
    def scale():
        return 10.0 ** rng.uniform(-8, 8) if rng.random() < 0.6 else 1.0

    a, b, c = (
        rng.normal(size=rows),
        rng.normal(rng.choice([0, 5]), 1, rows),
        rng.uniform(1, 4, rows),
    )
    d = pd.DataFrame({"a": a * scale(), "b": b * scale(), "c": c * scale()})
    d["twice"] = 2 * d["a"]
    d["f"] = rng.choice(["u", "v", "W"], rows)
    d["g"] = pd.Categorical(rng.choice(["q", "p"], rows), ["q", "none", "p"])
    d["o"] = pd.Categorical(rng.choice(list("xyz"), rows), list("zxy"), ordered=True)
    d["flag"] = rng.random(rows) < 0.5
    d["k"] = rng.integers(1, 4 if rows < 1000 else 12, rows)
    d["w"] = rng.integers(rng.integers(2), 5, rows).astype(float)
    d["t"] = rng.uniform(0, 0.1, rows)
    d.index += 1
    return d, rng.uniform(0, 0.3) * a + 0.1 * c + 0.2 * (d["f"] == "u").to_numpy(), scale()


def add_response(rng, d, family, signal, scale):
    if family.endswith("binomial"):
        trials = rng.integers(1, 9, len(d)) if rng.random() < 0.5 else 1
        d["y"] = rng.binomial(trials, 1 / (1 + np.exp(0.5 - 2 * signal)))
        d["rest"] = trials - d["y"]
        return "cbind(y, rest)" if np.ndim(trials) else rng.choice(["y", "y > 0", "factor(y)"])
    if family.endswith("poisson"):
        d["y"] = rng.poisson(np.exp(signal) * 10 ** rng.uniform(0.7, 4))
    elif family == "lm":
        d["y"] = (signal + rng.normal(size=len(d)) * 10 ** rng.uniform(-3, 1)) * scale
    else:
        d["y"] = rng.gamma(30, (2 + signal).clip(0.5) / 30) * scale
    return "y"


def random_problem(rng):
    family = "lm" if rng.random() < 0.5 else str(rng.choice(list(FAMILIES)))
    rows = int(rng.choice([9, 25, 60, 200, 3000], p=[0.1, 0.3, 0.3, 0.24, 0.06]))
    rows += 30 * (family != "lm")
    d, signal, scale = random_frame(rng, rows)
    response = add_response(rng, d, family, signal, scale)
    terms = list(rng.choice(TERMS, rng.integers(1, 3 if rows < 20 else 6), replace=False))
    ending = " - 1" * (rng.random() < 0.12)
    text = {"formula": f"{response} ~ {' + '.join(terms)}{ending}"}
    other = {"data": "d"}
    link = "identity" if family == "lm" else str(rng.choice(FAMILIES[family]))
    if family != "lm":
        other["family"] = f'{family}(link = "{link}")'
    if rng.random() < 0.3:
        text["weights"] = "w"
    if rng.random() < 0.2 and (link in ("log", "logit", "probit") or 0.01 < scale < 100):
        text["offset"] = "t"
    if rng.random() < 0.2 and rows > 20:
        text["subset"] = "t > 0.02"
    if rng.random() < 0.25 and rows > 20:
        d.loc[rng.choice(d.index, rng.integers(1, 4)), ["a", "twice"]] = np.nan
        other["na.action"] = str(rng.choice(["na.omit", "na.exclude"]))
    new = d[d["t"] > 0.02].dropna().query("w > 0").head(4)
    new = new.set_axis(pd.RangeIndex(1, len(new) + 1))
    function, pool = ("lm", LM_QUESTIONS) if family == "lm" else ("glm", GLM_QUESTIONS)
    asked = ["summary(fit)", *rng.choice(QUESTIONS, 3, False), *rng.choice(pool, 2, False)]
    if "weights" in text and other.get("na.action") == "na.exclude":
        # R then pairs the weights with the wrong rows: its intervals are not centred on the fit.
        asked = [question for question in asked if question != TRAINING_INTERVALS]
    r_arguments = ", ".join(f"{k} = {v}" for k, v in {**text, **other}.items())
    quoted = [f"{k}={v!r}" for k, v in text.items()]
    arguments = ", ".join(quoted + [translated(f"{k}={v}") for k, v in other.items()])
    # The new rows are training rows, so R's doubt of them is rounding; rprint shows no attributes.
    r = "".join(f"print(`attr<-`({q}, 'non-estim', NULL))\n" for q in asked).replace(
        '". ~ . + k"', ". ~ . + k"
    )
    return Problem(
        f"fit <- {function}({r_arguments})\n{r}",
        f"fit = {function}({arguments})\n" + "".join(f"rprint({translated(q)})\n" for q in asked),
        {"d": d, "new": new},
    )


def our_text(problem):
    try:
        return run_python(problem.python, **problem.variables)
    except RStyleError:
        return R_ERROR


def shaken_programs(rng, problem):
    """The R program on inputs that are moved by up to two units in the last place."""
    shaken = []
    for _ in range(SHAKES):
        d = problem.variables["d"].copy()
        for name in d.columns.intersection(["a", "b", "c", "t", "y"]):
            if d[name].dtype == float:
                d[name] *= 1 + 2.0**-52 * rng.integers(-2, 3, len(d))
        d["twice"] = 2 * d["a"]
        shaken.append(problem._replace(variables={**problem.variables, "d": d}).r_program())
    return shaken


def unstable_only(theirs, ours, others):
    """Whether R's own answer is unstable in every line where ours differs from it."""
    lines = theirs.split("\n")
    variants = [text.split("\n") for text in others]
    if ours in others:
        return True
    if any(len(variant) != len(lines) for variant in variants):
        return True
    mine = ours.split("\n")
    return len(mine) == len(lines) and all(
        a == b or any(variant[i] != a for variant in variants)
        for i, (a, b) in enumerate(zip(lines, mine, strict=True))
    )


def run(rng, count):
    problems = [random_problem(rng) for _ in range(count)]
    answers = zip(
        problems, run_r([p.r_program() for p in problems]), map(our_text, problems), strict=True
    )
    differing = [
        (p, r, ours)
        for p, r, ours in answers
        if r != ours and not (R_ERROR in r and ours == R_ERROR)
    ]
    shaken = run_r([program for p, _, _ in differing for program in shaken_programs(rng, p)])
    real = [
        problem
        for number, (problem, theirs, ours) in enumerate(differing)
        if not unstable_only(theirs, ours, shaken[SHAKES * number : SHAKES * (number + 1)])
    ]
    print(f"summaries: {len(differing) - len(real)} problems differ only in R's own rounding noise")
    yield from text_differences(real)
