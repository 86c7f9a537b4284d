"""Support vector machines and their tuning, against e1071 and scikit-learn."""

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

import rstyle
from benchmarks.harness import Workload
from rstyle import (
    coef,
    fitted,
    predict,
    set_seed,
    summary,
    svm,
    tune,
    tune_control,
    tune_svm,
    update,
)

E1071 = "library(e1071)"
PEER_KERNELS = {"radial": "rbf", "polynomial": "poly"}


def workload(name, data, ours, r, peer=None, target=2, r_setup="", **rest):
    peers = {"scikit-learn": peer} if peer else {}
    return Workload(name, data, ours, r, peers, target, r_setup=f"{E1071}; {r_setup}", **rest)


def noisy(rows, columns, classes=2, new_rows=0, decimals=None):
    """A frame `d`, and the same as `x` and `y`. With no `classes`, the response is a number."""

    def make(rng):
        x = rng.normal(size=(rows, columns))
        y = x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + rng.normal(0, 0.5, rows)
        x = x if decimals is None else x.round(decimals)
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


def classification(name, data, target=2, kernel="radial", huge=False):
    def ours(d, y, **_):
        return share_right(fitted(svm("y ~ .", data=d, kernel=kernel)), y)

    theirs = classifier_peer(SVC(kernel=PEER_KERNELS.get(kernel, kernel), gamma="auto"))
    r = f"mean(fitted(svm(y ~ ., data = d, kernel = '{kernel}')) == y)"
    # scikit-learn orders the classes otherwise, and so breaks tied votes otherwise.
    return workload(name, data, ours, r, theirs, target, tolerance=0.02, huge=huge)


def classifier_peer(model):
    def theirs(x, y, **_):
        x, codes = standard(x), y.cat.codes
        return share_right(model.fit(x, codes).predict(x), codes)

    return theirs


def cross_validation_peer(x, y, **_):
    x, model = standard(x), SVC(gamma="auto")
    cross_val_score(model.fit(x, y.cat.codes), x, y.cat.codes, cv=10)  # On folds of its own.


def regression(name, data, type="eps-regression", huge=False):
    def theirs(x, y, **_):
        x, model = standard(x), (SVR if type == "eps-regression" else NuSVR)(gamma="auto")
        return model.fit(x, standard(y)).predict(x) * y.std() + y.mean()

    def ours(d, **_):
        return fitted(svm("y ~ .", data=d, type=type))

    r = f"fitted(svm(y ~ ., data = d, type = '{type}'))"
    return workload(name, data, ours, r, theirs, tolerance=1e-3, huge=huge)


def prediction(name, data, huge=False):
    def trained(x, y, **_):
        peer = make_pipeline(StandardScaler(), SVC(gamma="auto")).fit(x, y.cat.codes)
        return {"fit": svm(x, y), "peer": peer}

    return workload(
        name,
        data,
        lambda fit, new, **_: np.mean(predict(fit, new) == "c00"),
        "mean(predict(fit, new) == 'c00')",
        lambda peer, new, **_: np.mean(peer.predict(new) == 0),
        tolerance=1e-3,
        r_setup="fit <- svm(x, y)",
        prepare=trained,
        huge=huge,
    )


def tuning(name, data, gamma, cost, target, huge=False):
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
    return Workload(
        name,
        lambda rng: data(rng) | inputs,
        ours,
        None if huge else r,  # R takes four times as long as the peer.
        {"GridSearchCV": theirs},
        target=target,
        r_setup=E1071,
        huge=huge,
    )


def tuning_of_lm(rows, huge=False):
    return workload(
        f"tune of lm, {rows:,} × 10",
        lambda rng: {"d": noisy(rows, 10, classes=0)(rng)["d"]},
        seeded(lambda d: tune(rstyle.lm, "y ~ .", data=d).best_performance),
        "set.seed(1); tune(lm, y ~ ., data = d)$best.performance",
        huge=huge,
    )


def iris(_):
    d = rstyle.data("iris").rename(columns={"Species": "y"})
    return {"d": d, "x": d.iloc[:, :4].to_numpy(), "y": d["y"]}


def with_factors(rng, rows=5000):
    d = noisy(rows, 6)(rng)["d"]
    groups = {f"g{k}": pd.Categorical(rng.choice([*"abcdefghijkl"], len(d))) for k in range(3)}
    return {"d": d.assign(**groups, x5=d["x5"].mask(rng.random(len(d)) < 0.05))}


def with_text(rng):
    d = noisy(2000, 6, classes=0)(rng)["d"]
    return {"d": d.assign(town=rng.choice([f"t{k}" for k in range(200)], len(d)))}


def word_counts(rng):
    x = sparse.random(1500, 3000, density=0.01, format="csr", random_state=rng)
    return {"x": x, "y": pd.Series(pd.Categorical(np.where(x @ rng.normal(size=3000) > 0, *"ab")))}


def separable(rng):
    x = rng.normal(size=(20_000, 10))
    x = x[np.abs(x[:, 0] + x[:, 1]) > 0.1]
    return {"x": x, "y": pd.Series(pd.Categorical(np.where(x[:, 0] + x[:, 1] > 0, *"ab")))}


def seeded(job):
    return lambda **inputs: (set_seed(1), job(**inputs))[1]


def probabilities(name, data):
    def ours(x, y, **_):
        return predict(svm(x, y, probability=True), x, probability=True).probabilities.T

    r = "set.seed(1); fit <- svm(x, y, probability = TRUE);"
    r += "attr(predict(fit, x, probability = TRUE), 'probabilities')"
    return workload(name, data, seeded(ours), r)


def lecture(name, ours, r, **rest):
    def cars(_):
        d = rstyle.data("mtcars")
        return {"d": d, "f": d.assign(cyl=rstyle.factor(d["cyl"]))}

    return workload(f"{name}, 32 rows", cars, ours, r, target=1, **rest)


def of_machine(name, ours, r):
    return lecture(
        name,
        ours,
        r,
        r_setup="fit <- svm(mpg ~ wt + hp, data = d, kernel = 'linear')",
        prepare=lambda d, f: {"fit": svm("mpg ~ wt + hp", data=d, kernel="linear")},
    )


GAMMAS, COSTS = np.geomspace(0.01, 0.3, 4), np.geomspace(0.1, 10, 4)
CURVED = "y ~ ns(x0, 4) + x1 * x2 + poly(x3, 3) + town"

WORKLOADS = [
    classification("svm radial, 10,000 × 20, with fitted values", noisy(10_000, 20), 3),
    tuning(
        "tune_svm, 150 × 4, 10 × 10 grid, 10 folds",
        iris,
        np.geomspace(1, 10, 10),
        np.geomspace(0.1, 5, 10),
        10,
    ),
    tuning("tune_svm, 1,500 × 10, 4 × 4 grid, 10 folds", noisy(1500, 10), GAMMAS, COSTS, 3),
    regression("svm regression, 5,000 × 20", noisy(5000, 20, classes=0)),
    classification("svm linear kernel, 5,000 × 20", noisy(5000, 20), kernel="linear"),
    classification("svm ten classes, 5,000 × 20", noisy(5000, 20, classes=10)),
    prediction("svm predict, 100,000 rows", noisy(600, 20, new_rows=100_000)),
    classification("svm wide, 500 × 2,000", noisy(500, 2000)),
    classification("svm 40 classes, 2,000 × 8", noisy(2000, 8, classes=40)),
    classification("svm polynomial, 3,000 × 10", noisy(3000, 10), kernel="polynomial"),
    classification("svm sigmoid, 3,000 × 10", noisy(3000, 10), kernel="sigmoid"),
    classification("svm tied rows, 4,000 × 4", noisy(4000, 4, decimals=0)),
    regression("svm nu-regression, 3,000 × 6", noisy(3000, 6, classes=0), "nu-regression"),
    workload(
        "svm nu-classification, 3,000 × 10",
        noisy(3000, 10),
        lambda x, y, **_: share_right(fitted(svm(x, y, type="nu-classification")), y),
        "mean(fitted(svm(x, y, type = 'nu-classification')) == y)",
        classifier_peer(NuSVC(gamma="auto")),
        tolerance=1e-3,
    ),
    workload(
        "svm one-classification, 5,000 × 10",
        noisy(5000, 10),
        lambda x, **_: svm(x, nu=0.1).rho,
        "svm(x, nu = 0.1)$rho",
        lambda x, **_: OneClassSVM(gamma="auto", nu=0.1).fit(standard(x)).offset_,
        tolerance=1e-3,
    ),
    workload(
        "svm one against all, five classes, 2,000 × 10",
        noisy(2000, 10, classes=5),
        lambda x, y, **_: share_right(fitted(svm(x, y, multiclass="ova")), y),
        None,
        classifier_peer(OneVsRestClassifier(SVC(gamma="auto"))),
        tolerance=0.02,
    ),
    workload(
        "svm hard margin, 19,000 × 10",
        separable,
        lambda x, y: abs(svm(x, y, kernel="linear", cost=np.inf).rho),
        "abs(svm(x, y, kernel = 'linear', cost = 1e10)$rho)",
        lambda x, y: abs(SVC(kernel="linear", C=1e10).fit(standard(x), y.cat.codes).intercept_),
        tolerance=0.02,
    ),
    workload(
        "svm sparse, 1,500 × 3,000 at 1%",
        word_counts,
        lambda x, y: share_right(fitted(svm(x, y, kernel="linear")), y),
        None,
        lambda x, y: share_right(SVC(kernel="linear").fit(x, y).predict(x), y),
        tolerance=1e-3,
    ),
    workload(
        "svm with factors and NAs from Polars, 5,000 rows",
        with_factors,
        lambda table, **_: fitted(svm("y ~ .", data=table)).cat.codes.mean(),
        "mean(as.integer(fitted(svm(y ~ ., data = d))) - 1)",
        prepare=lambda d: {"table": pl.from_pandas(d)},
    ),
    workload(
        "svm with splines, an interaction and 200 levels of text, 2,000 rows",
        with_text,
        lambda d: fitted(svm(CURVED, data=d)),
        f"fitted(svm({CURVED}, data = d))",
        r_setup="library(splines)",
        tolerance=1e-3,
    ),
    probabilities("svm probabilities, three classes, 3,000 × 10", noisy(3000, 10, classes=3)),
    probabilities("svm probabilities, 20 classes, 1,000 × 8", noisy(1000, 8, classes=20)),
    workload(
        "svm with 10 folds, 2,000 × 10",
        noisy(2000, 10),
        seeded(lambda x, y, **_: svm(x, y, cross=10).accuracies),
        "set.seed(1); svm(x, y, cross = 10)$accuracies",
        cross_validation_peer,
    ),
    workload(
        "svm decision values of a frame with factors and NAs, 50,000 rows",
        lambda rng: with_factors(rng, 50_000),
        lambda d, fit: predict(fit, d, decision_values=True).decision_values.dropna(),
        "attr(predict(fit, d, decision.values = TRUE), 'decision.values')",
        r_setup="fit <- svm(y ~ ., data = d[1:500, ])",
        prepare=lambda d: {"fit": svm("y ~ .", data=d[:500])},
    ),
    workload(
        "tune_svm of a matrix, regression, 600 × 30, bootstrap",
        noisy(600, 30, classes=0),
        seeded(
            lambda x, y, **_: (
                tune_svm(
                    x, y, cost=[1, 8], epsilon=[0.1, 0.5], tunecontrol=tune_control(sampling="boot")
                ).best_performance
            )
        ),
        "set.seed(1); tune.svm(x, y, cost = c(1, 8), epsilon = c(0.1, 0.5),"
        "tunecontrol = tune.control(sampling = 'boot'))$best.performance",
        tolerance=1e-3,
    ),
    workload(
        "tune over kernels, ten classes, 400 × 6",
        noisy(400, 6, classes=10),
        seeded(
            lambda d, **_: tune(
                svm, "y ~ .", data=d, ranges={"kernel": ["linear", "radial"], "cost": [1, 4]}
            ).performances["error"]
        ),
        "set.seed(1); tune(svm, y ~ ., data = d,"
        "ranges = list(kernel = c('linear', 'radial'), cost = c(1, 4)))$performances$error",
    ),
    tuning_of_lm(30_000),
    lecture(
        "svm formula",
        lambda d, f: fitted(svm("mpg ~ wt + hp", data=d)),
        "fitted(svm(mpg ~ wt + hp, data = d))",
    ),
    lecture(
        "svm matrix",
        lambda x, y, **_: fitted(svm(x, y)),
        "fitted(svm(x, y))",
        r_setup="x <- as.matrix(d[-1]); y <- d$mpg",
        prepare=lambda d, f: {"x": d.iloc[:, 1:].to_numpy(), "y": d["mpg"].to_numpy()},
    ),
    lecture(
        "svm of three classes from Polars",
        lambda table, **_: svm("cyl ~ wt + hp", data=table).rho,
        "svm(cyl ~ wt + hp, data = f)$rho",
        prepare=lambda d, f: {"table": pl.from_pandas(f)},
    ),
    lecture(
        "svm probabilities",
        seeded(lambda d, f: svm("cyl ~ wt + hp", data=f, probability=True).probA),
        "set.seed(1); svm(cyl ~ wt + hp, data = f, probability = TRUE)$probA",
    ),
    lecture(
        "svm with 5 folds",
        seeded(lambda d, f: svm("cyl ~ wt + hp", data=f, cross=5).accuracies),
        "set.seed(1); svm(cyl ~ wt + hp, data = f, cross = 5)$accuracies",
    ),
    lecture(
        "svm predict",
        lambda d, f, fit: predict(fit, d),
        "predict(fit, d)",
        r_setup="fit <- svm(mpg ~ wt + hp, data = d)",
        prepare=lambda d, f: {"fit": svm("mpg ~ wt + hp", data=d)},
    ),
    of_machine("svm coef", lambda fit, **_: coef(fit), "coef(fit)"),
    of_machine("svm summary", lambda fit, **_: len(str(summary(fit))), "print(summary(fit)); NULL"),
    of_machine("svm update", lambda fit, **_: update(fit, cost=4).rho, "update(fit, cost = 4)$rho"),
    lecture(
        "tune_svm",
        seeded(lambda d, f: tune_svm("mpg ~ wt + hp", data=d, cost=[1, 4]).best_performance),
        "set.seed(1); tune.svm(mpg ~ wt + hp, data = d, cost = c(1, 4))$best.performance",
    ),
    lecture(
        "tune of lm",
        seeded(
            lambda d, f: (
                tune(
                    rstyle.lm, "mpg ~ wt", data=d, tunecontrol=tune_control(cross=8)
                ).best_performance
            )
        ),
        "set.seed(1); tune(lm, mpg ~ wt, data = d, tunecontrol = tune.control(cross = 8))"
        "$best.performance",
    ),
    classification("svm radial, 50,000 × 20", noisy(50_000, 20), 3, huge=True),
    prediction("svm predict, 1,000,000 rows", noisy(600, 20, new_rows=1_000_000), huge=True),
    tuning("tune_svm, 4,500 × 10, 4 × 4 grid, 10 folds", noisy(4500, 10), GAMMAS, COSTS, 3, True),
    tuning_of_lm(300_000, huge=True),
]
