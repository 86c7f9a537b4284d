"""Distances, trees, cuts and silhouettes. Every second problem has ties and duplicated rows.

Distances and heights are compared to the last bit.
"""

import numpy as np
import pandas as pd

from rstyle.models.hclust.forest import LINKAGES
from rstyle.models.hclust.source import METRICS

from .compare import Problem, text_differences

COUNT = 500

_R = """
exact <- function(v) cat(ifelse(is.na(v), "NA", sprintf("%.17g", v + 0)), "\\n")
d <- dist(x, metric, diag = diagonal, upper = upper, p = p)
if (squared) d <- d^2
if (NROW(x) <= 60) exact(d)
if (NROW(x) <= 25) { print(d, digits = digits); print(as.matrix(d)) }
if (all(is.finite(d))) {
for (linkage in linkages) {
  tree <- hclust(d, linkage, MEMBERS)
  print(tree$merge); exact(tree$height); print(tree$order)
  print(cutree(tree, k = k))
  if (!is.unsorted(tree$height)) print(unname(cutree(tree, h = tree$height[at])))
  if (NROW(x) <= 60) exact(cophenetic(tree))
  labels <- cutree(tree, k = k[1])
  if (k[1] > 1 && k[1] < NROW(x)) {
    widths <- cluster::silhouette(labels, d)
    exact(widths[, 3]); exact(widths[, 2])
    print(summary(widths)$clus.avg.widths[[1]])
  }
}}
"""
_PYTHON = """
def exact(v):
    print(*["NA" if a != a else "Inf" if a == np.inf else f"{a + 0:.17g}" for a in v], "")
d = dist(x, metric, diag=diagonal, upper=upper, p=p)
if squared:
    d = d**2
if len(x) <= 60:
    exact(d.values)
if len(x) <= 25:
    rprint(d, digits=digits); rprint(as_matrix(d))
for linkage in linkages if np.isfinite(d).all() else []:
    tree = hclust(d, linkage, MEMBERS)
    rprint(tree.merge); exact(tree.height); rprint(tree.order)
    rprint(cutree(tree, k=k))
    if (np.diff(tree.height) >= 0).all():
        rprint(np.asarray(cutree(tree, h=tree.height[at - 1])))
    if len(x) <= 60:
        exact(cophenetic(tree).values)
    labels = cutree(tree, k=k[0])
    if 1 < k[0] < len(x):
        widths = silhouette(labels, d)
        exact(widths[:, 2]); exact(widths[:, 1])
        rprint(summary(widths).clus_avg_widths.iloc[0])
"""


def _points(rng, tied, large):
    size = int(rng.choice([rng.integers(2, 26), rng.integers(26, 120), rng.integers(120, 700)]))
    size += 2500 * large  # From which other algorithms take over.
    width = int(rng.choice([1, 2, 2, 3, 4, 5, 9, 40]))
    centres = rng.normal(size=(rng.integers(1, 6), width)) * 2
    x = centres[rng.integers(len(centres), size=size)] + rng.normal(size=(size, width))
    if tied:
        x = [x.round(), x.round(1), (x > 0) * 1.0, (x / 2).round() / 10][rng.integers(4)]
        copies = rng.random(size) < rng.choice([0.05, 0.3])
        x[copies] = x[rng.integers(size, size=copies.sum())]
    else:
        x *= 10.0 ** rng.integers(-4, 5)
    if width > 2 and rng.random() < 0.2:
        x[rng.random(x.shape) < 0.04] = np.nan
    if size < 26 and rng.random() < 0.1:
        x.flat[rng.integers(x.size, size=3)] = np.inf, np.inf, -np.inf
    if rng.random() < 0.3:
        return pd.DataFrame(x, [f"r{i}" for i in rng.permutation(size)]).add_prefix("v")
    return x


def _problem(rng, tied, large):
    x = _points(rng, tied, large)
    size = len(x)
    variables = {
        "x": x,
        "metric": str(rng.choice(METRICS, p=[0.45, 0.1, 0.2, 0.08, 0.07, 0.1])),
        "p": float(rng.choice([0.5, 1, 2, 3, 2.5])),
        "diagonal": bool(rng.random() < 0.3),
        "upper": bool(rng.random() < 0.3),
        "squared": bool(rng.random() < 0.2),
        "digits": int(rng.choice([3, 7, 7, 10])),
        "linkages": list(LINKAGES),
        "k": np.minimum(size, [rng.integers(2, 9), rng.integers(1, size + 1)]),
        "at": int(rng.integers(1, size)),
    }
    if weighted := rng.random() < 0.25:
        variables["members"] = rng.integers(1, 9, size) / rng.choice([1, 1, 10])
    r = _R.replace("MEMBERS", "members" if weighted else "NULL")
    return Problem(r, _PYTHON.replace("MEMBERS", "members" if weighted else "None"), variables)


def run(rng, count):
    problems = [_problem(rng, number % 2, number % 49 == 48) for number in range(count)]
    yield from text_differences(problems)
