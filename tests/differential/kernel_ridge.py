"""Kernel ridge against its closed form in R, and leave-one-out against refitting there."""

import numpy as np
import pandas as pd

from rstyle import coef, hatvalues, krr, predict, residuals
from tests.reference import R_ERROR, r_literal, run_r

COUNT = 300
_KERNELS = {
    "linear": "dot",
    "polynomial": "(gamma * dot + coef0)^degree",
    "radial": "exp(-gamma * square)",
    "sigmoid": "tanh(gamma * dot + coef0)",
    "inverse_multiquadric": "(coef0 + gamma * square)^-alpha",
}
_R = """
K <- function(u, v) {{
  dot <- tcrossprod(u, v)
  square <- Reduce(`+`, lapply(seq_len(ncol(u)), function(j) outer(u[, j], v[, j], "-")^2))
  {kernel}
}}
x <- model.matrix(y ~ . - 1, d); m <- nrow(x); G <- K(x, x); y <- d$y
lifted <- G + m * lambda * diag(m); weights <- solve(lifted, y)
left_out <- function(i) y[i] - G[i, -i] %*% solve(G[-i, -i] + (m - 1) * lambda * diag(m - 1), y[-i])
answers <- list(weights, K(model.matrix(y ~ . - 1, new), x) %*% weights,
                diag(solve(lifted, G)), sapply(1:3, left_out))
for (answer in answers) cat(sprintf("%.17g", answer), "\\n")
"""


def _problem(rng):
    # A few are large enough for the low-rank and the single-precision solvers.
    rows = int(rng.integers(800, 900) if rng.random() < 0.05 else rng.integers(5, 120))
    frame = pd.DataFrame(rng.normal(size=(rows + 4, rng.integers(1, 6)))).add_prefix("x")
    frame["y"] = np.sin(2 * frame["x0"]) + 0.3 * rng.normal(size=rows + 4)
    if rng.random() < 0.3:
        frame["f"] = pd.Categorical(np.resize(["a", "b", "c"], rows + 4))
    parameters = {
        "gamma": 10 ** rng.uniform(-1.5, 0),
        "degree": int(rng.integers(1, 4)),
        "coef0": rng.uniform(0.1, 2),
        "alpha": rng.choice([0.5, 1.3]),
    }
    lambda_ = None if rng.random() < 0.3 else 10 ** rng.uniform(-5, 0)
    train, new = frame.iloc[:rows], frame.iloc[rows:]
    fit = krr("y ~ .", train, str(rng.choice(list(_KERNELS))), lambda_, **parameters)
    variables = {"d": train, "new": new, "lambda": fit.lambda_, **parameters}
    program = "".join(f"{name} <- {r_literal(value)}\n" for name, value in variables.items())
    ours = {
        "coefficients": coef(fit),
        "predictions": predict(fit, new),
        "leverages": hatvalues(fit),
        "left-out residuals": residuals(fit, type="loo").iloc[:3],
    }
    return fit, ours, program + _R.format(kernel=_KERNELS[fit.kernel.name])


def run(rng, count):
    problems = [_problem(rng) for _ in range(count)]
    outputs = run_r([program for _, _, program in problems])
    for number, ((fit, ours, _), output) in enumerate(zip(problems, outputs, strict=True)):
        if R_ERROR in output:
            yield f"problem {number}: {output}"
            continue
        for (name, values), line in zip(ours.items(), output.splitlines(), strict=True):
            theirs = np.array(line.split(), dtype=float)
            gap = np.abs(values.to_numpy() - theirs).max() / max(np.abs(theirs).max(), 1)
            if not gap < 1e-6:
                yield f"problem {number}: {name} differ by {gap:.1e}{fit}"
