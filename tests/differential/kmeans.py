"""kmeans: labels, every component to the last bit, warnings, the trace and the printout.

Half of the problems are on rounded data with tied distances and duplicated rows.
"""

import numpy as np
import pandas as pd

from tests.differential.compare import Problem, text_differences

COUNT = 500
_BATCH = 100

# Some of R's warnings come twice for one start, so each text is compared once.
_R = """
set.seed(seed)
said <- character()
km <- withCallingHandlers(
  kmeans(x, centers, iter.max = iter_max, nstart = nstart, algorithm = algorithm, trace = trace),
  warning = function(w) said <<- c(said, conditionMessage(w)))
stopifnot(km$size > 0)  # A departure from R: rstyle never returns an empty cluster.
writeLines(sort(unique(said), method = "radix"))
print(km)
numbers <- c(km$centers, km$withinss, km$totss, km$tot.withinss, km$betweenss, runif(1))
writeLines(tolower(sprintf("%.17g", numbers)))
print(km$iter)
print(km$ifault)
"""
_PYTHON = """
import warnings
set_seed(seed)
with warnings.catch_warnings(record=True, action="always") as said:
    km = kmeans(x, centers, iter_max=iter_max, nstart=nstart, algorithm=algorithm, trace=trace)
for text in sorted({str(w.message) for w in said}):
    print(text)
print(km)
centres = km.centers.to_numpy().ravel(order="F")
for number in [*centres, *km.withinss, km.totss, km.tot_withinss, km.betweenss, *runif(1)]:
    print(f"{number:.17g}")
rprint(km.iter)
rprint(km.ifault)
"""


def _rows(rng, rounded):
    count = int(
        rng.choice(
            [rng.integers(2, 15), rng.integers(15, 400), rng.integers(2000, 6000)],
            p=[0.2, 0.68, 0.12],
        )
    )
    width = int(rng.integers(1, 4 if rounded and rng.random() < 0.6 else 12))
    means = rng.normal(size=(rng.integers(1, 7), width)) * rng.choice([0, 1, 4])
    noise = rng.choice([rng.normal, rng.uniform, rng.exponential, rng.standard_cauchy])
    x = means[rng.integers(len(means), size=count)] + noise(size=(count, width))
    if rounded:
        x = np.round(x * rng.choice([1, 2, 3]), rng.choice([0, 0, 1]))
        x = x[rng.integers(count, size=count)] if rng.random() < 0.5 else x
    return x * rng.choice([1, 1, 1, 0.1, 1e-8, 1e6]) + rng.choice([0, 0, 0, 0.3, 1e7])


def _problem(rng, rounded):
    x = _rows(rng, rounded)
    centers = int(rng.integers(1, min(len(x) + 2, rng.choice([5, 9, 30]))))
    if rng.random() < 0.3 and centers > 1:
        distinct = rng.permutation(np.unique(x, axis=0))[: centers + 1]
        if distinct.size > 1:
            # Centres off the data can leave a cluster empty.
            shift = rng.choice([0, 0, 1]) * x.std() * rng.integers(-1, 2, size=distinct.shape)
            centers = distinct + shift
    if rng.random() < 0.4:
        names = [f"r{i}" for i in range(len(x))] if rng.random() < 0.5 else None
        x = pd.DataFrame(x, index=names).add_prefix("v")
    variables = {
        "x": x,
        "centers": centers,
        "seed": int(rng.integers(10**6)),
        "iter_max": int(rng.choice([1, 2, 10, 10, 300, 300])),
        "nstart": int(rng.choice([1, 1, 2, 10])),
        "algorithm": str(rng.choice(["Hartigan-Wong"] * 3 + ["Lloyd", "Forgy", "MacQueen"])),
        "trace": int(rng.choice([0, 0, 1, 2])),
    }
    return Problem(_R, _PYTHON, variables)


def run(rng, count):
    for first in range(0, count, _BATCH):
        numbers = range(first, min(first + _BATCH, count))
        yield from text_differences([_problem(rng, number % 2) for number in numbers])
