"""Penalised regression. The peers run at their default tolerance, and rstyle at the optimum."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from benchmarks.harness import Workload
from rstyle import bias_variance, cv_glmnet, data, elastic_net, glmnet, lasso, logistic, ridge

GLMNET = "library(glmnet)"
FRAMES = ("pandas", "Polars")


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


def frame(rows, *, untidy=False):
    """Thirty numbers and a factor of twenty levels: 49 columns. `untidy` has text and NA."""

    def make(rng):
        inputs = problem(rows, 30)(rng)
        groups = rng.integers(0, 20, rows).astype(str)
        d = pd.DataFrame(inputs["x"]).add_prefix("x")
        d = d.assign(group=groups if untidy else pd.Categorical(groups), y=inputs["y"])
        if untidy:
            d["x0"] = d["x0"].mask(rng.random(rows) < 0.05)
        return {"d": d, "folds": inputs["folds"]}

    return make


def held_in(library, name):
    """A `prepare` that gives rstyle, as `given`, the input `name` in one library's container."""

    def prepare(**inputs):
        if library == "arrays":
            return {"given": inputs[name]}
        given = pd.DataFrame(inputs[name]).rename(columns=str)
        if library == "Polars":
            import polars

            given = polars.from_pandas(given)
        return {"given": given}

    return prepare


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


def scikit_learn(model, d, y, **options):
    from sklearn import linear_model

    x = pd.get_dummies(d.drop(columns="y"), drop_first=True, dtype=float)
    return np.ravel(getattr(linear_model, model)(**options).fit(x, y).coef_)[:5]


# Each textbook model of `d`, and scikit-learn's with the same penalty.
TEXTBOOK = {
    "ridge": (
        lambda d: ridge("y ~ .", d, 100),
        lambda d: scikit_learn("Ridge", d, d["y"], alpha=100),
    ),
    "lasso": (
        lambda d: lasso("y ~ .", d, 0.02 * len(d)),
        lambda d: scikit_learn("Lasso", d, d["y"], alpha=0.01),
    ),
    "elastic_net": (
        lambda d: elastic_net("y ~ .", d, 0.02 * len(d), 0.01 * len(d)),
        lambda d: scikit_learn("ElasticNet", d, d["y"], alpha=0.02, l1_ratio=0.5),
    ),
    "logistic": (
        lambda d: logistic("I(y > 0) ~ .", d, 1e-3),
        lambda d: scikit_learn("LogisticRegression", d, d["y"] > 0, C=1 / (2e-3 * len(d))),
    ),
}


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


def against_glmnet(name, make, prepare, ours, theirs, setup="", target=2):
    r_setup = f"{GLMNET}; {setup}"
    return Workload(
        name, make, ours, theirs, target=target, tolerance=1e-2, r_setup=r_setup, prepare=prepare
    )


def textbook(name, library, rows):
    ours, theirs = TEXTBOOK[name]
    return Workload(
        f"{name}, formula, {library}, {rows:,} × 49",
        frame(rows),
        lambda given, **_: ours(given).coefficients.iloc[1:6],
        peers={"scikit-learn": lambda d, **_: theirs(d)},
        target=2,
        tolerance=1e-2 if name == "logistic" else 1e-4,
        prepare=held_in(library, "d"),
    )


def risk(library, rows):
    return Workload(
        f"bias_variance, {library}, {rows:,} × 100",
        problem(rows, 100),
        lambda given, **_: bias_variance(given, np.ones(100), 1, 10 * np.arange(100)).mse,
        """e <- eigen(crossprod(x), symmetric = TRUE); along <- colSums(e$vectors)
        sapply(10 * 0:99, function(l) sum((e$values + (l * along)^2) / (e$values + l)^2))""",
        prepare=held_in(library, "x"),
    )


def through_each_interface(rows):
    def formula_path(library):
        return against_glmnet(
            *(f"glmnet, formula, {library}, {rows:,} × 49", frame(rows), held_in(library, "d")),
            lambda given, **_: glmnet("y ~ .", data=given).dev_ratio[30],
            "glmnet(model.matrix(y ~ ., d)[, -1], d$y)$dev.ratio[31]",
        )

    def matrix_path(library):
        return against_glmnet(
            *(
                f"glmnet, matrix, {library}, {rows:,} × 30",
                problem(rows, 30),
                held_in(library, "x"),
            ),
            lambda given, y, **_: glmnet(given, y).dev_ratio[30],
            "glmnet(x, y)$dev.ratio[31]",
        )

    def formula_validated(library):
        return against_glmnet(
            f"cv_glmnet, formula, {library} with text and NA, {rows // 5:,} × 49",
            *(frame(rows // 5, untidy=True), held_in(library, "d")),
            lambda given, folds, **_: cv_glmnet("y ~ .", data=given, foldid=folds).cvm.min(),
            """k <- complete.cases(d)
            min(cv.glmnet(model.matrix(y ~ ., d)[, -1], d$y[k], foldid = folds[k])$cvm)""",
        )

    return [
        *(
            make(library)
            for make in (formula_path, matrix_path, formula_validated)
            for library in FRAMES
        ),
        against_glmnet(
            *(f"predict of glmnet, arrays, {rows:,} × 30", problem(rows, 30)),
            lambda x, y, folds: {"fit": glmnet(x, y)},
            lambda fit, x, **_: fit.predict(x).iloc[:5, 30],
            *("predict(fit, x)[1:5, 31]", "fit <- glmnet(x, y)", 1),
        ),
        against_glmnet(
            *(f"predict of glmnet, formula, pandas, {rows:,} × 49", frame(rows)),
            lambda d, folds: {"fit": glmnet("y ~ .", data=d)},
            lambda fit, d, **_: fit.predict(d, s=0.1).iloc[:5],
            "predict(fit, model.matrix(y ~ ., d)[, -1], s = 0.1)[1:5]",
            *("fit <- glmnet(model.matrix(y ~ ., d)[, -1], d$y)", 1),
        ),
        *(textbook(name, library, rows) for name in TEXTBOOK for library in FRAMES),
        *(risk(library, rows // 5) for library in ("arrays", *FRAMES)),
    ]


def large(scale):
    """The large workloads, with their longer side `scale` times as long."""

    def shape(name, rows, columns, *family, **options):
        rows, columns = (rows * scale, columns) if rows > columns else (rows, columns * scale)
        return name.format(f"{rows:,} × {columns:,}"), problem(rows, columns, *family, **options)

    return [
        validated(*shape("lasso, {}", 50_000, 200), peers={"LassoCV": lasso_cv}),
        validated(*shape("lasso, {}", 300, 8000)),
        validated(
            *(*shape("binomial elastic net, {}", 10_000, 100, "binomial"), "binomial", 0.5),
            peers={"glum": glum_cv} if scale == 1 else {},
        ),
        path(*shape("sparse, {} at 1%", 20_000, 5000, density=0.01)),
        path(*shape("correlated columns, {}", 2000, 500, shared=0.8)),
        path(*shape("ridge, {}", 300, 8000), alpha=0),
        path(*shape("wide elastic net, {}", 200, 10_000), alpha=0.3),
        path(*shape("wide binomial, {}", 200, 10_000, "binomial"), "binomial"),
        path(*shape("poisson, {}", 50_000, 40, "poisson"), "poisson"),
        path(*shape("four classes, {}", 5000, 40, "multinomial"), "multinomial"),
        *through_each_interface(100_000 * scale),
    ]


def lecture(name, ours, theirs, **options):
    """R's side gives no number: its glmnet stops short of the optimum."""

    def timed(**inputs):
        ours(**inputs)
        return 0

    return Workload(f"{name}, 32 rows", cars, timed, f"{theirs}; NULL", r_setup=GLMNET, **options)


R_DESIGN = "model.matrix(mpg ~ ., d)[, -1], d$mpg"
WORKLOADS = [
    *large(1),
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
    *(replace(workload, huge=True) for workload in large(10)),
]
