"""Penalised regression. The peers run at their default tolerance, and rstyle at the optimum."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from benchmarks.harness import Workload
from rstyle import bias_variance, cv_glmnet, data, elastic_net, glmnet, lasso, logistic, ridge

GLMNET = "library(glmnet)"


def problem(rows, columns, family="gaussian", *, density=None, shared=0.0):
    """Twenty columns matter. `shared` is the correlation between any two columns."""

    def make(rng):
        if density is None:
            x = np.sqrt(1 - shared) * rng.normal(size=(rows, columns))
            x += np.sqrt(shared) * rng.normal(size=(rows, 1))
        else:
            x = sparse.csc_matrix(sparse.random(rows, columns, density, random_state=rng))
            x.data = rng.normal(size=x.nnz)
        link = x[:, :20] @ rng.normal(size=(20, 4 if family == "multinomial" else 1))
        y = {
            "gaussian": lambda: link[:, 0] + rng.normal(size=rows),
            "binomial": lambda: rng.binomial(1, expit(link[:, 0] / 2)),
            "poisson": lambda: rng.poisson(np.exp(link[:, 0] / 6)),
            "multinomial": lambda: (link / 3 + rng.gumbel(size=link.shape)).argmax(axis=1),
        }[family]()
        return {"x": x, "y": y, "folds": rng.permutation(rows) % 10 + 1}

    return make


def frame(rng):
    inputs = problem(100_000, 30)(rng)
    table = pd.DataFrame(inputs["x"]).add_prefix("x")
    groups = pd.Categorical(rng.integers(0, 20, len(table)).astype(str))
    return {"d": table.assign(group=groups, y=inputs["y"])}


def as_polars(d):
    import polars

    return {"d": polars.from_pandas(d)}


def cars(rng):
    d = data("mtcars")
    return {"d": d, "x": d.iloc[:, 1:].to_numpy(float), "y": d["mpg"].to_numpy()}


def splits(folds):
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(1, 11)]


def lasso_cv(x, y, folds):
    from sklearn.linear_model import LassoCV

    LassoCV(cv=splits(folds), eps=1e-2 if len(x) < x.shape[1] else 1e-3, n_jobs=-1).fit(x, y)


def glum_cv(x, y, folds):
    from glum import GeneralizedLinearRegressorCV

    options = {"l1_ratio": 0.5, "min_alpha_ratio": 1e-3, "n_alphas": 70, "cv": splits(folds)}
    GeneralizedLinearRegressorCV(family="binomial", **options).fit(x, y)


def sklearn_ridge(d):
    from sklearn.linear_model import Ridge

    x = pd.get_dummies(d.drop(columns="y"), drop_first=True, dtype=float)
    return Ridge(alpha=100).fit(x, d["y"]).coef_[:5]


def sklearn_logistic(d):
    from sklearn.linear_model import LogisticRegression

    x = pd.get_dummies(d.drop(columns="y"), drop_first=True, dtype=float)
    return LogisticRegression(C=1 / (2e-3 * len(d))).fit(x, d["y"] > 0).coef_[0, :5]


def validated(name, make, family="gaussian", alpha=1, **options):
    return Workload(
        f"cv_glmnet, {name}",
        make,
        lambda x, y, folds: cv_glmnet(x, y, family=family, alpha=alpha, foldid=folds).cvm.min(),
        f"min(cv.glmnet(x, y, family = '{family}', alpha = {alpha}, foldid = folds)$cvm)",
        **{"target": 2, "tolerance": 1e-2, "r_setup": GLMNET, **options},
    )


def path(name, make, family="gaussian", alpha=1, **options):
    return Workload(
        f"glmnet, {name}",
        make,
        lambda x, y, folds: glmnet(x, y, family, alpha=alpha).dev_ratio[30],
        f"glmnet(x, y, '{family}', alpha = {alpha})$dev.ratio[31]",
        **{"target": 2, "tolerance": 1e-2, "r_setup": GLMNET, **options},
    )


def formula_path(name, **options):
    return Workload(
        f"glmnet, formula, {name}, 100,000 × 49",
        frame,
        lambda d: glmnet("y ~ .", data=d).dev_ratio[30],
        "glmnet(model.matrix(y ~ ., d)[, -1], d$y)$dev.ratio[31]",
        **{"target": 2, "tolerance": 1e-3, "r_setup": GLMNET, **options},
    )


def lecture(name, ours, theirs, **options):
    """R's side gives no number: its glmnet stops short of the optimum."""

    def timed(**inputs):
        ours(**inputs)
        return 0

    return Workload(f"{name}, 32 rows", cars, timed, f"{theirs}; NULL", r_setup=GLMNET, **options)


R_DESIGN = "model.matrix(mpg ~ ., d)[, -1], d$mpg"
WORKLOADS = [
    validated("lasso, 50,000 × 200", problem(50_000, 200), peers={"LassoCV": lasso_cv}),
    validated("lasso, 300 × 8,000", problem(300, 8000)),
    validated(
        "binomial elastic net, 10,000 × 100",
        *(problem(10_000, 100, "binomial"), "binomial", 0.5),
        peers={"glum": glum_cv},
    ),
    path("sparse, 20,000 × 5,000 at 1%", problem(20_000, 5000, density=0.01)),
    path("correlated columns, 2,000 × 500", problem(2000, 500, shared=0.8)),
    path("ridge, 300 × 8,000", problem(300, 8000), alpha=0),
    path("wide elastic net, 200 × 10,000", problem(200, 10_000), alpha=0.3),
    path("wide binomial, 200 × 10,000", problem(200, 10_000, "binomial"), "binomial"),
    path("poisson, 50,000 × 40", problem(50_000, 40, "poisson"), "poisson"),
    path("four classes, 5,000 × 40", problem(5000, 40, "multinomial"), "multinomial"),
    formula_path("pandas"),
    formula_path("Polars", prepare=as_polars),
    Workload(
        "ridge, formula, 100,000 × 49",
        frame,
        lambda d: ridge("y ~ .", d, 100).coefficients.iloc[1:6],
        peers={"scikit-learn": sklearn_ridge},
        target=2,
    ),
    Workload(
        "logistic, formula, 100,000 × 49",
        frame,
        lambda d: logistic("I(y > 0) ~ .", d, 1e-3).coefficients.iloc[1:6],
        peers={"scikit-learn": sklearn_logistic},
        target=2,
        tolerance=1e-2,
    ),
    lecture("glmnet", lambda d, x, y: glmnet(x, y), "glmnet(x, y)"),
    lecture(
        "glmnet, binomial",
        lambda d, x, y: glmnet(x[:, :6], x[:, 7], "binomial"),
        "glmnet(x[, 1:6], x[, 8], 'binomial')",
    ),
    lecture("cv_glmnet", lambda d, x, y: cv_glmnet(x, y), "cv.glmnet(x, y)"),
    lecture(
        "predict of glmnet",
        lambda fit, x, **_: fit.predict(x, s=1),
        "if (!exists('fit')) fit <<- glmnet(x, y); predict(fit, x, s = 1)",
        prepare=lambda d, x, y: {"fit": glmnet(x, y)},
    ),
    lecture(
        "ridge", lambda d, **_: ridge("mpg ~ .", d, 5), f"glmnet({R_DESIGN}, alpha = 0, lambda = 1)"
    ),
    lecture("lasso", lambda d, **_: lasso("mpg ~ .", d, 5), f"glmnet({R_DESIGN}, lambda = 0.1)"),
    lecture(
        "elastic_net",
        lambda d, **_: elastic_net("mpg ~ .", d, 5, 5),
        f"glmnet({R_DESIGN}, alpha = 0.5, lambda = 0.1)",
    ),
    lecture(
        "logistic",
        lambda d, **_: logistic("am ~ .", d, 0.1),
        "glmnet(model.matrix(am ~ ., d)[, -1], d$am, 'binomial', alpha = 0, lambda = 0.2)",
    ),
    lecture(
        "bias_variance",
        lambda d, x, y: bias_variance(x, np.ones(10), 1, np.arange(20)),
        """sapply(0:19, function(l) {
          a <- solve(crossprod(x) + diag(l, 10), t(x)); c(sum((rowSums(a %*% x) - 1)^2), sum(a^2))
        })""",
    ),
    validated(
        "lasso, 500,000 × 200", problem(500_000, 200), peers={"LassoCV": lasso_cv}, huge=True
    ),
    validated("lasso, 300 × 80,000", problem(300, 80_000), huge=True),
    validated(
        "binomial elastic net, 100,000 × 100",
        *(problem(100_000, 100, "binomial"), "binomial", 0.5),
        huge=True,
    ),
    path("sparse, 200,000 × 5,000 at 1%", problem(200_000, 5000, density=0.01), huge=True),
]
