"""Kernel ridge against scikit-learn, and at lecture size against the closed form in R."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV

from benchmarks.harness import Workload
from rstyle import coef, hatvalues, kernel_matrix, krr, predict

LAMBDA = 1e-4
R_KERNEL = "exp(-as.matrix(dist(x))^2 / ncol(x))"


def sine(rng, rows, columns):
    x = rng.normal(size=(rows, columns))
    y = np.sin(2 * x[:, 0]) + 0.3 * rng.normal(size=rows)
    return {"x": x, "d": pd.DataFrame(x).add_prefix("x").assign(y=y)}


def peer(x, d, kernel="rbf"):
    return KernelRidge(alpha=len(x) * LAMBDA, kernel=kernel, coef0=0).fit(x, d["y"])


def fitting(rows, columns, kernel="radial", **rest):
    theirs = {"radial": "rbf"}.get(kernel, kernel)
    return Workload(
        f"krr {kernel} {rows:,} × {columns}",
        partial(sine, rows=rows, columns=columns),
        lambda x, d: coef(krr("y ~ .", d, kernel, LAMBDA)),
        peers={"scikit-learn": lambda x, d: peer(x, d, theirs).dual_coef_},
        **rest,
    )


def grid_search(x, d):
    """Five folds and ten penalties: far less than every row and every penalty."""
    GridSearchCV(KernelRidge(kernel="rbf"), {"alpha": np.logspace(-4, 2, 10)}).fit(x, d["y"])


def fitted_models(x, d):
    return {"ours": krr("y ~ .", d[:1000], lambda_=LAMBDA), "theirs": peer(x[:1000], d[:1000])}


def predicting(rows, huge=False):
    def theirs(x, d, ours, theirs):  # In blocks, or its kernel matrix would not fit in memory.
        return np.concatenate([*map(theirs.predict, np.array_split(x, len(x) // 100_000))])

    return Workload(
        f"krr predict {rows:,} × 10",
        partial(sine, rows=rows, columns=10),
        lambda x, d, ours, theirs: predict(ours, d),
        peers={"scikit-learn": theirs},
        prepare=fitted_models,
        target=2,
        huge=huge,
    )


def choosing(rows, columns, huge=False):
    return Workload(
        f"krr choosing lambda {rows:,} × {columns}",
        partial(sine, rows=rows, columns=columns),
        lambda x, d: krr("y ~ .", d).lambda_,
        peers={"scikit-learn": grid_search},
        target=2,
        huge=huge,
    )


def matrix(rows, columns, target=2, r=None, huge=False):
    return Workload(
        f"kernel_matrix {rows:,} × {columns:,}",
        partial(sine, rows=rows, columns=columns),
        lambda x, d: kernel_matrix(x)[1],
        r,
        {"scikit-learn": lambda x, d: rbf_kernel(x)[1]},
        target=target,
        huge=huge,
    )


def with_text(rng):
    d = sine(rng, 3000, 4)["d"]
    towns = rng.choice([f"t{k}" for k in range(50)], len(d))
    return {"d": d.assign(town=towns, x3=d["x3"].mask(rng.random(len(d)) < 0.05))}


def dummies_peer(d, table):
    d = d.dropna()
    return peer(pd.get_dummies(d.drop(columns="y"), dtype=float), d).dual_coef_


R_DESIGN = "x <- model.matrix(y ~ . - 1, d); y <- model.response(model.frame(y ~ ., d))"
R_SYSTEM = f"{R_KERNEL} + nrow(x) * {LAMBDA} * diag(nrow(x))"

WORKLOADS = [
    fitting(32, 2, r=f"{R_DESIGN}; solve({R_SYSTEM}, y)"),
    Workload(
        "krr predict 32 × 2",
        partial(sine, rows=32, columns=2),
        lambda x, d, ours, theirs: predict(ours, d),
        "new <- model.matrix(y ~ . - 1, d);"
        "exp((2 * tcrossprod(new, x) - outer(rowSums(new^2), rowSums(x^2), '+')) / 2) %*% c",
        {"scikit-learn": lambda x, d, ours, theirs: theirs.predict(x)},
        r_setup=f"c <- solve({R_SYSTEM}, d$y)",
        prepare=fitted_models,
    ),
    Workload(
        "krr choosing lambda 32 × 2",
        partial(sine, rows=32, columns=2),
        lambda x, d: krr("y ~ .", d).lambda_,
        peers={"scikit-learn": grid_search},
    ),
    matrix(32, 10, 1, f"{R_KERNEL}[2, ]"),
    fitting(4000, 10, target=2),
    fitting(4000, 1, target=2),
    fitting(4000, 30, "linear", target=2),
    fitting(3000, 20, "polynomial", target=2),
    fitting(2000, 1000, target=2),
    Workload(
        "krr with text and NAs from Polars, 3,000 rows",
        with_text,
        lambda d, table: coef(krr("y ~ .", table, lambda_=LAMBDA)),
        peers={"scikit-learn": dummies_peer},
        prepare=lambda d: {"table": pl.from_pandas(d)},
        target=2,
    ),
    Workload(
        "krr hatvalues 1,000 × 10",
        partial(sine, rows=1000, columns=10),
        lambda x, d: hatvalues(krr("y ~ .", d, lambda_=LAMBDA)),
        f"1 - nrow(x) * {LAMBDA} * diag(chol2inv(chol({R_SYSTEM})))",
    ),
    choosing(1000, 10),
    choosing(2000, 2),
    predicting(100_000),
    matrix(5000, 10, r=f"{R_KERNEL}[2, ]"),
    matrix(2000, 2000, 1),
    Workload(
        "kernel_matrix polynomial, frames of 20,000 and 500 × 10",
        partial(sine, rows=20_000, columns=10),
        lambda x, d: kernel_matrix(d, d[:500], kernel="polynomial", coef0=1).iloc[1],
        "((tcrossprod(as.matrix(d), as.matrix(d[1:500, ])) / ncol(d) + 1)^3)[2, ]",
        {"scikit-learn": lambda x, d: polynomial_kernel(d, d[:500])[1]},
        target=2,
    ),
    fitting(12_000, 10, target=2, huge=True),
    choosing(3000, 10, huge=True),
    predicting(1_000_000, huge=True),
    matrix(16_000, 10, huge=True),
]
