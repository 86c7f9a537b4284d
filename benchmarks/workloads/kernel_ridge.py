"""Kernel ridge against scikit-learn, and at lecture size against the closed form in R."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV

from benchmarks.harness import Workload
from rstyle import coef, kernel_matrix, krr, predict

LAMBDA = 1e-4
R_KERNEL = "exp(-as.matrix(dist(x))^2 / ncol(x))"


def sine(rng, rows, columns):
    x = rng.normal(size=(rows, columns))
    y = np.sin(2 * x[:, 0]) + 0.3 * rng.normal(size=rows)
    return {"x": x, "d": pd.DataFrame(x).add_prefix("x").assign(y=y)}


def peer(x, d, kernel="rbf"):
    return KernelRidge(alpha=len(x) * LAMBDA, kernel=kernel).fit(x, d["y"])


def fitting(rows, columns, kernel="radial", **rest):
    theirs = {"radial": "rbf"}.get(kernel, kernel)
    return Workload(
        f"krr {kernel} {rows:,} x {columns}",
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


WORKLOADS = [
    fitting(
        32,
        2,
        r="x <- model.matrix(y ~ . - 1, d); "
        f"solve({R_KERNEL} + 32 * {LAMBDA} * diag(32), model.response(model.frame(y ~ ., d)))",
    ),
    fitting(4000, 10, target=2),
    fitting(4000, 1, target=2),
    fitting(4000, 30, "linear", target=2),
    Workload(
        "krr choosing lambda 1,000 x 10",
        partial(sine, rows=1000, columns=10),
        lambda x, d: krr("y ~ .", d).lambda_,
        peers={"scikit-learn": grid_search},
        target=2,
    ),
    Workload(
        "krr predict 100,000 x 10",
        partial(sine, rows=100_000, columns=10),
        lambda x, d, ours, theirs: predict(ours, d),
        peers={"scikit-learn": lambda x, d, ours, theirs: theirs.predict(x)},
        prepare=fitted_models,
        target=2,
    ),
    *(
        Workload(
            f"kernel_matrix {rows:,} x 10",
            partial(sine, rows=rows, columns=10),
            lambda x, d: kernel_matrix(x)[1],
            f"{R_KERNEL}[2, ]",
            {"scikit-learn": lambda x, d: rbf_kernel(x)[1]},
            target=target,
        )
        for rows, target in [(32, 1), (5000, 2)]
    ),
    fitting(12_000, 10, target=2, huge=True),
]
