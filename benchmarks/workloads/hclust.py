"""Distances, trees, cuts and silhouettes."""

import fastcluster
import numpy as np
import pandas as pd
import polars as pl
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from rstyle import (
    as_dist,
    as_matrix,
    cophenetic,
    cutree,
    dist,
    hclust,
    silhouette,
    sortSilhouette,
    summary,
    tidy,
)

from ..harness import Workload


def normal(rows, columns, rounded=False):
    def make(rng):
        x = rng.normal(size=(rows, columns))
        return {"x": x.round() if rounded else x}

    return make


def grouped(rows, columns):
    """Skewed groups of unequal sizes."""

    def make(rng):
        groups = 4 * rng.normal(size=(30, columns))[rng.geometric(0.15, rows) % 30]
        return {"x": groups + rng.exponential(size=(rows, columns))}

    return make


def with_na(rng):
    x = rng.normal(size=(3000, 20))
    return {"x": pd.DataFrame(np.where(rng.random(x.shape) < 0.05, np.nan, x)).add_prefix("v")}


def lecture(rng):
    names = [f"row {i}" for i in range(32)]
    return {"x": pd.DataFrame(rng.normal(size=(32, 4)), names).add_prefix("v")}


def tree_workload(name, method, data, *, slow_peers=False, tied=False, huge=False):
    """R and SciPy, which are well behind fastcluster, run only as `slow_peers`."""
    theirs = method.removesuffix(".D2")

    def peer(linkage):
        def run(x):
            top = linkage(x, theirs)[-3:, 2]
            return None if tied else top  # The peers break ties otherwise.

        return run

    peers = {"fastcluster": peer(fastcluster.linkage)}
    if theirs in ("single", "ward"):
        peers["fastcluster vector"] = peer(fastcluster.linkage_vector)
    if slow_peers:
        peers["SciPy"] = peer(hierarchy.linkage)
    return Workload(
        f"hclust {method}, {name}",
        data,
        lambda x: hclust(dist(x), method).height[-3:],
        f'tail(hclust(dist(x), "{method}")$height, 3)' if slow_peers else None,
        peers,
        target=2,
        huge=huge,
    )


def dist_workload(name, method, data, theirs=None, *, r=True, **options):
    """`theirs` is SciPy's name for the method."""
    power = {"p": 3} if method == "minkowski" else {}

    def scipy(x):
        return pdist(x != 0 if method == "binary" else x, theirs, **power)[-3:]

    return Workload(
        f"dist {method}, {name}",
        data,
        lambda x: dist(x, method, **power)[-3:],
        f'd <- dist(x, "{method}", p = 3); d[length(d) - 2:0]' if r else None,
        {"SciPy": scipy} if theirs else {},
        target=2,
        **options,
    )


def fitted(x):
    d = as_dist(dist(x).values)
    tree = hclust(d)
    labels = cutree(tree, 4)
    made = {"d": d, "tree": tree, "labels": labels, "square": as_matrix(d)}
    return made | {"widths": silhouette(labels, d), "linkage": tree.to_scipy()}


def printed(x):
    str(x)
    return 0


_R_FITTED = """d <- dist(x); tree <- hclust(d); labels <- cutree(tree, 4); square <- as.matrix(d)
    widths <- cluster::silhouette(labels, d)"""
_AFTER_FITTING = {
    "hclust of stored distances": (
        lambda d, **_: hclust(d).height[-1],
        "tail(hclust(d)$height, 1)",
        {"fastcluster": lambda d, **_: fastcluster.linkage(d.values, "complete")[-1, 2]},
    ),
    "cutree": (lambda tree, **_: cutree(tree, 4), "cutree(tree, 4)", {}),
    "cutree at 20 heights": (
        lambda tree, **_: cutree(tree, h=tree.height[-20:]).to_numpy()[-1],
        "tail(cutree(tree, h = tail(tree$height, 20)), 1)",
        {},
    ),
    "cophenetic": (
        lambda tree, **_: cophenetic(tree)[0],
        "cophenetic(tree)[1]",
        {"SciPy": lambda linkage, **_: hierarchy.cophenet(linkage)[0]},
    ),
    "as_matrix": (
        lambda d, **_: len(as_matrix(d)),
        "nrow(as.matrix(d))",
        {"SciPy": lambda d, **_: len(squareform(d.values))},
    ),
    "as_dist": (
        lambda square, **_: as_dist(square)[0],
        "as.dist(square)[1]",
        {"SciPy": lambda square, **_: squareform(square.to_numpy(), checks=False)[0]},
    ),
    "summary of dist": (lambda d, **_: printed(summary(d)), "print(summary(d)); 0", {}),
    "print of dist": (lambda d, **_: printed(d), "print(d); 0", {}),
    "tidy of dist": (lambda d, **_: len(tidy(d)), "nrow(broom::tidy(d))", {}),
    "sortSilhouette": (
        lambda widths, **_: sortSilhouette(widths).iOrd,
        'attr(cluster::sortSilhouette(widths), "iOrd")',
        {},
    ),
    "silhouette": (
        lambda labels, d, **_: summary(silhouette(labels, d)).avg_width,
        "summary(cluster::silhouette(labels, d))$avg.width",
        {"scikit-learn": lambda labels, x, **_: silhouette_score(x, labels)},
    ),
}

WORKLOADS = [
    tree_workload("10,000 × 10", "complete", normal(10_000, 10), slow_peers=True),
    *(
        tree_workload("10,000 × 10", m, normal(10_000, 10))
        for m in ("single", "average", "ward.D2")
    ),
    tree_workload("6,000 × 4, tied", "average", normal(6000, 4, True), tied=True),
    tree_workload("2,000 × 300", "complete", normal(2000, 300)),
    tree_workload("7,000 × 5, grouped", "ward.D2", grouped(7000, 5)),
    tree_workload("6,000 × 4, tied", "ward.D2", normal(6000, 4, True), tied=True),
    tree_workload("32,000 × 10", "complete", normal(32_000, 10), huge=True),
    Workload(
        "hclust ward.D2, 32,000 × 10",
        normal(32_000, 10),
        lambda x: hclust(dist(x), "ward.D2").height[-3:],
        peers={"fastcluster vector": lambda x: fastcluster.linkage_vector(x, "ward")[-3:, 2]},
        target=2,
        huge=True,
    ),
    dist_workload("3,000 × 20", "euclidean", normal(3000, 20), "euclidean"),
    dist_workload("3,000 × 20", "canberra", normal(3000, 20), "canberra"),
    dist_workload("3,000 × 20, tied", "binary", normal(3000, 20, True), "jaccard"),
    dist_workload("1,000 × 20", "minkowski", normal(1000, 20), "minkowski"),
    dist_workload("700 × 500", "manhattan", normal(700, 500), "cityblock"),
    dist_workload("5,000 × 3", "maximum", normal(5000, 3), "chebyshev"),
    dist_workload("3,000 × 20, pandas with NAs", "euclidean", with_na),
    dist_workload("10,000 × 20", "euclidean", normal(10_000, 20), "euclidean", r=False, huge=True),
    Workload("dist, 32 rows", lecture, lambda x: dist(x)[0], "dist(x)[1]"),
    Workload("dist, 32 rows, matrix", normal(32, 4), lambda x: dist(x)[0], "dist(x)[1]"),
    Workload(
        "hclust(dist), 32 rows", lecture, lambda x: hclust(dist(x)).height, "hclust(dist(x))$height"
    ),
    Workload(
        "hclust(dist), 32 rows, Polars",
        lecture,
        lambda frame, **_: hclust(dist(frame)).height,
        "hclust(dist(x))$height",
        prepare=lambda x: {"frame": pl.from_pandas(x)},
    ),
    *(
        Workload(
            f"{name}, {rows} rows",
            data,
            ours,
            r,
            peers if target > 1 else {},
            target,
            r_setup=_R_FITTED,
            prepare=fitted,
            huge=target > 1 and name in ("print of dist", "tidy of dist"),  # Long in R.
        )
        for rows, data, target in [("32", lecture, 1), ("3,000", normal(3000, 10), 2)]
        for name, (ours, r, peers) in _AFTER_FITTING.items()
    ),
]
