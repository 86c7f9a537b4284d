"""Random formulas on random frames: the wrapped text, each column's name and term, the matrix."""

import numpy as np
import pandas as pd

from tests.differential.compare import Problem, text_differences

COUNT = 1000
VARIABLES = [
    *["x", "z", "a", "b", "g", "o", "lg", "ch", "k", "xna", "`my var`", "class"] * 3,
    "log(z)", "I(x^2)", "I(-x^2 + 2^-z)", "I(k%%3L)", "I(k%/%2)", "I(1/z)", "I(x*1e5)", "factor(k)",
    "poly(x, 2)", "poly(z, 3, raw=TRUE)", "poly(x, z, degree = 2)", "scale(xna)", "ns(x, df=3)",
    "bs(z, df = 5)", "ns(xna, 2)", "bs(k, df=4, degree=2)",
    "(x > 0)", "I(xna > 0 & lg)", "I(!lg | xna <= 0)",
    "cut(z, 3)", "relevel(a, 'mid')", "as.numeric(g)", "ordered(k)", "ifelse(xna > 0, z, -1)",
    "I(ch %in% c('no', 'Yes'))", "pmax(x, 0)", "I(x - mean(x))", "cbind(x, w = z)", "offset(z)",
    "I(o >= 'm')", "log(z, base = 2)", "sqrt(abs(x))", "interaction(b, lg)",
]  # fmt: skip
RESPONSES = ["y", "y", "log(z)", "y/z", "y^2", "", "cbind(y, z)"]
R = """
f <- {formula}
frame <- model.frame(f, d, drop.unused.levels = TRUE)
m <- model.matrix(terms(frame), frame)
writeLines(c(deparse(f), colnames(m), c("1", labels(terms(frame)))[attr(m, "assign") + 1], ""))
cat(nrow(m), sprintf("%.17g", m), "\\n")
"""
PYTHON = """
from rstyle.formula.design import build_design
from rstyle.formula.recipe import make_recipe
recipe = make_recipe({formula!r}, d)
design = build_design(recipe)
labels = [["1", *design.encoding.terms.labels][term] for term in design.encoding.assign]
print(recipe.formula, *design.encoding.column_names, *labels, "", sep="\\n")
print(design.shape[0], *design.matrix().ravel("F"))
"""


def frame(rng):
    n = int(rng.integers(25, 50))

    def drawn(levels, **how):
        return pd.Categorical(rng.permutation(np.resize(levels[:3], n)), levels, **how)

    return pd.DataFrame(
        {
            "y": rng.normal(size=n),
            "x": rng.normal(size=n),
            "z": rng.uniform(0.5, 9, n),
            "a": drawn(["lo", "mid", "hi"]),
            "b": drawn(["u", "v"]),
            "g": drawn(["3", "1", "2", "unused"]),
            "o": drawn(["s", "m", "l"], ordered=True),
            "lg": rng.permutation(np.arange(n) % 2 == 0),
            "ch": rng.choice(["no", "Yes", "<18", "école", "Zoo"], n),
            "k": rng.permutation(np.arange(n) % 5 + 1),
            "xna": np.where(np.arange(n) % 11 == 3, np.nan, rng.normal(size=n)),
            "my var": rng.normal(size=n),
            "class": rng.normal(size=n),
        }
    )


def predictors(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(VARIABLES) if rng.random() < 0.96 else rng.choice(["1", "0", "-1"])
    left, right = predictors(rng, depth - 1), predictors(rng, depth - 1)
    operator = rng.choice([" + ", "+", " + ", " + ", " - ", ":", " * ", "/", " %in% "])
    text = f"{left}{operator}{right}"
    return rng.choice([text, text, f"({text})", f"({text})^2" if depth == 1 else text])


def same(theirs, ours):
    (their_text, _, their_numbers), (our_text, _, our_numbers) = (
        t.rpartition("\n\n") for t in (theirs, ours)
    )
    if their_text != our_text or not their_text:
        return False
    a, b = (np.array(numbers.split(), dtype=float) for numbers in (their_numbers, our_numbers))
    return a.shape == b.shape and np.allclose(a, b, rtol=1e-11, atol=1e-12 * np.abs(a).max())


def run(rng, count):
    problems = []
    for _ in range(count):
        right = predictors(rng, rng.integers(1, 4)) + rng.choice(
            [""] * 12 + [" - 1", " + 0", " + . - z"]
        )
        formula = f"{rng.choice(RESPONSES)} ~ {right}"
        problems.append(
            Problem(R.format(formula=formula), PYTHON.format(formula=formula), {"d": frame(rng)})
        )
    return text_differences(problems, same)
