"""ROC curves and confusion matrices against pROC and scikit-learn."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from sklearn import metrics

from benchmarks.harness import Workload
from rstyle import auc, ci_auc, confusion_matrix, coords, roc, roc_test, set_seed

PROC = "library(pROC)"


def scores(rng, rows, decimals=None, second=False):
    y = rng.integers(0, 2, rows)
    a = rng.normal(size=rows) + y
    inputs = {"y": y, "a": a if decimals is None else a.round(decimals)}
    return inputs | ({"b": a + rng.normal(size=rows)} if second else {})


def frame(rng, rows):
    y, a = scores(rng, rows).values()
    return {"d": pd.DataFrame({"y": pd.Categorical.from_codes(y, ["no", "yes"]), "a": a})}


def labels(rng, rows):
    y, a = scores(rng, rows).values()
    return {"y": y, "guess": (a > 0.5).astype(int)}


def untidy(rng, rows):
    y, a, b = scores(rng, rows, second=True).values()
    a[rng.random(rows) < 0.05] = np.nan
    return {"d": pd.DataFrame({"y": np.where(y, "yes", "no"), "a": a, "b": b.round(2)})}


def words(rng, rows):
    y = rng.permutation(rows) % 20
    guess, wrong = y.copy(), slice(None, None, 3)
    guess[wrong] = rng.permutation(y[wrong])  # Every class is guessed, so R's table is square.
    names = np.array([f"class {k}" for k in range(20)])
    return {"d": pd.DataFrame({"y": names[y], "guess": names[guess]})}


def curve_and_area(y, a):
    curve = roc(y, a, quiet=True)
    return auc(curve), len(curve.thresholds), curve.sensitivities[1], curve.specificities[1]


def sklearn_curve(y, a):
    fpr, tpr, thresholds = metrics.roc_curve(y, a, drop_intermediate=False)
    return metrics.auc(fpr, tpr), len(thresholds), tpr[-2], 1 - fpr[-2]


def bootstrap(y, a):
    set_seed(1)
    return list(ci_auc(y, a, method="bootstrap", quiet=True))


def workload(name, data, ours, r, target=1.0, **rest):
    return Workload(name, data, ours, r, target=target, r_setup=PROC, **rest)


def of_curves(name, data, ours, r, target):
    def curves(y, a, b=None):
        return {"first": roc(y, a, quiet=True), "second": roc(y, a if b is None else b, quiet=True)}

    setup = f"{PROC}; first <- roc(y, a); if (exists('b')) second <- roc(y, b)"
    return Workload(name, data, ours, r, target=target, r_setup=setup, prepare=curves)


def curve_workload(name, data, target, r=True, **rest):
    code = "r <- roc(y, a); c(auc(r), length(r$thresholds), r$sensitivities[2], r$specificities[2])"
    peers = {"scikit-learn": sklearn_curve}
    return workload(name, data, curve_and_area, code if r else None, target, peers=peers, **rest)


def at_size(rows, target, huge=False):
    one, two = partial(scores, rows=rows), partial(scores, rows=rows, second=True)
    workloads = [
        workload(
            f"roc formula {rows:,}",
            partial(frame, rows=rows),
            lambda d: roc("y ~ a", d, quiet=True).auc,
            "roc(y ~ a, d)$auc",
            target,
        ),
        workload(
            f"auc {rows:,}",
            one,
            lambda y, a: auc(y, a, quiet=True),
            "auc(y, a)",
            target,
            peers={"scikit-learn": lambda y, a: metrics.roc_auc_score(y, a)},
        ),
        workload(
            f"auc partial {rows:,}",
            one,
            lambda y, a: auc(y, a, partial_auc=[1, 0.8], partial_auc_correct=True, quiet=True),
            "auc(y, a, partial.auc = c(1, 0.8), partial.auc.correct = TRUE)",
            target,
            peers={"scikit-learn": lambda y, a: metrics.roc_auc_score(y, a, max_fpr=0.2)},
        ),
        workload(
            f"coords best {rows:,}",
            one,
            lambda y, a: coords(roc(y, a, quiet=True), "best"),
            't(coords(roc(y, a), "best"))',
            target,
        ),
        workload(
            f"ci_auc {rows:,}",
            one,
            lambda y, a: list(ci_auc(y, a, quiet=True)),
            "ci.auc(y, a)",
            target,
        ),
        workload(
            f"roc_test {rows:,}",
            two,
            lambda y, a, b: roc_test(y, a, b, quiet=True).statistic,
            "roc.test(y, a, b)$statistic",
            target,
        ),
        workload(
            f"confusion_matrix {rows:,}",
            partial(labels, rows=rows),
            lambda y, guess: np.asarray(confusion_matrix(guess, y).table),
            "t(table(guess, y))",
            target,
            peers={"scikit-learn": lambda y, guess: metrics.confusion_matrix(y, guess).T},
        ),
    ]
    return [replace(one, huge=huge) for one in workloads]


def other_forms(rows, target):
    one, two = partial(scores, rows=rows), partial(scores, rows=rows, second=True)
    return [
        workload(
            f"roc of text with NAs, two predictors, {rows:,}",
            partial(untidy, rows=rows),
            lambda d: [curve.auc for curve in roc("y ~ a + b", d, quiet=True).values()],
            "sapply(roc(y ~ a + b, d), auc)",
            target,
        ),
        workload(
            f"roc of controls and cases {rows:,}",
            two,
            lambda y, a, b: roc(controls=a, cases=b, quiet=True).auc,
            "roc(controls = a, cases = b)$auc",
            target,
        ),
        of_curves(
            f"coords of every measure {rows:,}",
            one,
            lambda first, **_: coords(first, ret="all").iloc[5],
            "coords(first, ret = 'all')[6, ]",
            target,
        ),
        of_curves(
            f"coords at 11 specificities {rows:,}",
            one,
            lambda first, **_: coords(first, np.arange(11) / 10, "specificity")["sensitivity"],
            "coords(first, 0:10 / 10, 'specificity')$sensitivity",
            target,
        ),
        of_curves(
            f"roc_test unpaired {rows:,}",
            two,
            lambda first, second, **_: roc_test(first, second, paired=False).statistic,
            "roc.test(first, second, paired = FALSE)$statistic",
            target,
        ),
        workload(
            f"confusion_matrix of text, 20 classes, {rows:,}",
            partial(words, rows=rows),
            lambda d: np.trace(np.asarray(confusion_matrix(d["guess"], d["y"]).table)),
            "sum(diag(table(d$guess, d$y)))",
            target,
        ),
    ]


WORKLOADS = [
    curve_workload("roc and auc 5,000,000", partial(scores, rows=5_000_000), 2),
    curve_workload("roc tied 1,000,000", partial(scores, rows=1_000_000, decimals=1), 2),
    workload(
        "roc Polars 1,000,000",
        partial(frame, rows=1_000_000),
        lambda d, polars: roc("y ~ a", polars, quiet=True).auc,
        None,
        2,
        peers={"scikit-learn": lambda d, polars: metrics.roc_auc_score(d["y"].cat.codes, d["a"])},
        prepare=lambda d: {"polars": pl.from_pandas(d)},
    ),
    workload(
        "ci_auc bootstrap 500",
        partial(scores, rows=500),
        bootstrap,
        'set.seed(1); ci.auc(y, a, method = "bootstrap")',
        2,
    ),
    workload(
        "roc_test bootstrap of partial areas 2,000",
        partial(scores, rows=2000, second=True),
        lambda y, a, b: (
            set_seed(1),
            roc_test(y, a, b, partial_auc=[1, 0.8], boot_n=200, quiet=True).statistic,
        )[1],
        "set.seed(1); roc.test(y, a, b, partial.auc = c(1, 0.8), boot.n = 200)$statistic",
        2,
    ),
    *at_size(32, 1),
    *other_forms(32, 1),
    *at_size(300_000, 2),
    *other_forms(300_000, 2),
    *at_size(3_000_000, 2, huge=True),
    curve_workload("roc and auc 50,000,000", partial(scores, rows=50_000_000), 2, False, huge=True),
]
