"""Support vector machines and their tuning, against e1071 and scikit-learn."""

import numpy as np
import pandas as pd
import polars as pl
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

import rstyle
from benchmarks.harness import Workload
from rstyle import fitted, predict, set_seed, svm, tune, tune_control, tune_svm

E1071 = "library(e1071)"


def noisy(rows, columns, classes=2, new_rows=0):
    """A frame `d`, and the same as `x` and `y`. With no `classes`, the response is a number."""

    def make(rng):
        x = rng.normal(size=(rows, columns))
        y = x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + rng.normal(0, 0.5, rows)
        if classes:
            y = pd.qcut(y, classes, labels=[f"c{k:02}" for k in range(classes)])
        frame = pd.DataFrame(x, columns=[f"x{j}" for j in range(columns)]).assign(y=y)
        inputs = {"d": frame, "x": x, "y": frame["y"]}
        return inputs | ({"new": rng.normal(size=(new_rows, columns))} if new_rows else {})

    return make


def standard(x):
    return (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)


def share_right(predicted, y):
    return np.mean(np.asarray(predicted) == np.asarray(y))


def classification(name, data, target, kernel="radial", huge=False):
    def ours(d, y, **_):
        return share_right(fitted(svm("y ~ .", data=d, kernel=kernel)), y)

    def theirs(x, y, **_):
        x, codes = standard(x), y.cat.codes
        fit = SVC(kernel=kernel.replace("radial", "rbf"), gamma="auto").fit(x, codes)
        return share_right(fit.predict(x), codes)

    r = f"mean(fitted(svm(y ~ ., data = d, kernel = '{kernel}')) == y)"
    # scikit-learn orders the classes otherwise, and so breaks tied votes otherwise.
    return Workload(
        name,
        data,
        ours,
        r,
        {"scikit-learn": theirs},
        target=target,
        tolerance=0.02,
        r_setup=E1071,
        huge=huge,
    )


def regression_peer(x, y, **_):
    x = standard(x)
    return SVR(gamma="auto").fit(x, standard(y)).predict(x) * y.std() + y.mean()


def tuning(name, data, gamma, cost, target):
    def ours(d, **_):
        set_seed(1)
        return tune_svm("y ~ .", data=d, gamma=gamma, cost=cost).best_performance

    def theirs(x, y, **_):
        # The rows are scaled once and not in each fold, which spares the peer some work.
        GridSearchCV(SVC(), {"gamma": gamma, "C": cost}, cv=10, n_jobs=-1).fit(
            standard(x), y.cat.codes
        )

    r = "set.seed(1); tune.svm(y ~ ., data = d, gamma = gamma, cost = cost)$best.performance"
    inputs = {"gamma": gamma, "cost": cost}
    peers = {"GridSearchCV": theirs}
    return Workload(
        name, lambda rng: data(rng) | inputs, ours, r, peers, target=target, r_setup=E1071
    )


def iris(_):
    d = rstyle.data("iris").rename(columns={"Species": "y"})
    return {"d": d, "x": d.iloc[:, :4].to_numpy(), "y": d["y"]}


def with_factors(rng):
    d = noisy(5000, 6)(rng)["d"]
    groups = {f"g{k}": pd.Categorical(rng.choice([*"abcdefghijkl"], len(d))) for k in range(3)}
    return {"d": d.assign(**groups, x5=d["x5"].mask(rng.random(len(d)) < 0.05))}


def trained(x, y, **_):
    peer = make_pipeline(StandardScaler(), SVC(gamma="auto")).fit(x, y.cat.codes)
    return {"fit": svm(x, y), "peer": peer}


def seeded(job):
    return lambda **inputs: (set_seed(1), job(**inputs))[1]


def lecture(name, ours, r, **more):
    def cars(_):
        return {"d": rstyle.data("mtcars")}

    return Workload(f"{name}, 32 rows", cars, ours, r, **{"r_setup": E1071, **more})


WORKLOADS = [
    classification("svm radial, 10,000 × 20, with fitted values", noisy(10_000, 20), 3),
    tuning(
        "tune_svm, 150 × 4, 10 × 10 grid, 10 folds",
        iris,
        np.geomspace(1, 10, 10),
        np.geomspace(0.1, 5, 10),
        10,
    ),
    tuning(
        "tune_svm, 1,500 × 10, 4 × 4 grid, 10 folds",
        noisy(1500, 10),
        np.geomspace(0.01, 0.3, 4),
        np.geomspace(0.1, 10, 4),
        3,
    ),
    Workload(
        "svm regression, 5,000 × 20",
        noisy(5000, 20, classes=0),
        lambda d, **_: fitted(svm("y ~ .", data=d)),
        "fitted(svm(y ~ ., data = d))",
        {"scikit-learn": regression_peer},
        target=2,
        tolerance=1e-3,
        r_setup=E1071,
    ),
    classification("svm linear kernel, 5,000 × 20", noisy(5000, 20), 2, "linear"),
    classification("svm ten classes, 5,000 × 20", noisy(5000, 20, classes=10), 2),
    Workload(
        "svm predict, 100,000 rows",
        noisy(600, 20, new_rows=100_000),
        lambda fit, new, **_: np.mean(predict(fit, new) == "c00"),
        "mean(predict(fit, new) == 'c00')",
        {"scikit-learn": lambda peer, new, **_: np.mean(peer.predict(new) == 0)},
        target=2,
        tolerance=1e-3,
        r_setup=E1071 + "; fit <- svm(x, y)",
        prepare=trained,
    ),
    classification("svm wide, 500 × 2,000", noisy(500, 2000), 2),
    classification("svm 40 classes, 2,000 × 8", noisy(2000, 8, classes=40), 2),
    Workload(
        "svm with factors and NAs from Polars, 5,000 rows",
        with_factors,
        lambda table, **_: fitted(svm("y ~ .", data=table)).cat.codes.mean(),
        "mean(as.integer(fitted(svm(y ~ ., data = d))) - 1)",
        target=2,
        r_setup=E1071,
        prepare=lambda d: {"table": pl.from_pandas(d)},
    ),
    Workload(
        "svm probabilities, three classes, 3,000 × 10",
        noisy(3000, 10, classes=3),
        seeded(
            lambda x, y, **_: (
                predict(svm(x, y, probability=True), x, probability=True).probabilities.T
            )
        ),
        "set.seed(1); fit <- svm(x, y, probability = TRUE);"
        "attr(predict(fit, x, probability = TRUE), 'probabilities')",
        target=2,
        r_setup=E1071,
    ),
    lecture(
        "svm formula",
        lambda d: fitted(svm("mpg ~ wt + hp", data=d)),
        "fitted(svm(mpg ~ wt + hp, data = d))",
    ),
    lecture(
        "svm matrix",
        lambda x, y, **_: fitted(svm(x, y)),
        "fitted(svm(x, y))",
        r_setup=E1071 + "; x <- as.matrix(d[-1]); y <- d$mpg",
        prepare=lambda d: {"x": d.iloc[:, 1:].to_numpy(), "y": d["mpg"].to_numpy()},
    ),
    lecture(
        "svm predict",
        lambda d, fit: predict(fit, d),
        "predict(fit, d)",
        r_setup=E1071 + "; fit <- svm(mpg ~ wt + hp, data = d)",
        prepare=lambda d: {"fit": svm("mpg ~ wt + hp", data=d)},
    ),
    lecture(
        "tune_svm",
        seeded(lambda d: tune_svm("mpg ~ wt + hp", data=d, cost=[1, 4]).best_performance),
        "set.seed(1); tune.svm(mpg ~ wt + hp, data = d, cost = c(1, 4))$best.performance",
    ),
    lecture(
        "tune of lm",
        seeded(
            lambda d: (
                tune(
                    rstyle.lm, "mpg ~ wt", data=d, tunecontrol=tune_control(cross=8)
                ).best_performance
            )
        ),
        "set.seed(1); tune(lm, mpg ~ wt, data = d, tunecontrol = tune.control(cross = 8))"
        "$best.performance",
    ),
    classification("svm radial, 50,000 × 20", noisy(50_000, 20), 3, huge=True),
]
