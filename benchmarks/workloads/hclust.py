"""Distances, trees, cuts and silhouettes."""

import fastcluster
import pandas as pd
import polars as pl
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.metrics import silhouette_score

from rstyle import as_dist, as_matrix, cophenetic, cutree, dist, hclust, silhouette, summary

from ..harness import Workload


def normal(rows, columns, rounded=False):
    def make(rng):
        x = rng.normal(size=(rows, columns))
        return {"x": x.round() if rounded else x}

    return make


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


def fitted(x):
    d = as_dist(dist(x).values)
    tree = hclust(d)
    return {"d": d, "tree": tree, "labels": cutree(tree, 4), "square": as_matrix(d)}


_R_FITTED = "d <- dist(x); tree <- hclust(d); labels <- cutree(tree, 4); square <- as.matrix(d)"
_AFTER_FITTING = {
    "hclust of stored distances": (
        lambda d, **_: hclust(d).height[-1],
        "tail(hclust(d)$height, 1)",
        {"fastcluster": lambda d, **_: fastcluster.linkage(d.values, "complete")[-1, 2]},
    ),
    "cutree": (lambda tree, **_: cutree(tree, 4), "cutree(tree, 4)", {}),
    "cophenetic": (lambda tree, **_: cophenetic(tree)[0], "cophenetic(tree)[1]", {}),
    "as_matrix": (lambda d, **_: len(as_matrix(d)), "nrow(as.matrix(d))", {}),
    "as_dist": (lambda square, **_: as_dist(square)[0], "as.dist(square)[1]", {}),
    "silhouette": (
        lambda labels, d, **_: summary(silhouette(labels, d)).avg_width,
        "summary(cluster::silhouette(labels, d))$avg.width",
        {"scikit-learn": lambda labels, x, **_: silhouette_score(x, labels)},
    ),
}

WORKLOADS = [
    tree_workload("10,000 x 10", "complete", normal(10_000, 10), slow_peers=True),
    *(
        tree_workload("10,000 x 10", m, normal(10_000, 10))
        for m in ("single", "average", "ward.D2")
    ),
    tree_workload("6,000 x 4, tied", "average", normal(6000, 4, True), tied=True),
    tree_workload("2,000 x 300", "complete", normal(2000, 300)),
    tree_workload("32,000 x 10", "complete", normal(32_000, 10), huge=True),
    *(
        Workload(
            f"dist {method}, 3,000 x 20",
            normal(3000, 20),
            lambda x, method=method: dist(x, method)[-3:],
            f'd <- dist(x, "{method}"); d[length(d) - 2:0]',
            {"SciPy": lambda x, theirs=theirs: pdist(x, theirs)[-3:]},
            target=2,
        )
        for method, theirs in [("euclidean", "euclidean"), ("canberra", "canberra")]
    ),
    Workload("dist, 32 rows", lecture, lambda x: dist(x)[0], "dist(x)[1]"),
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
        )
        for rows, data, target in [("32", lecture, 1), ("3,000", normal(3000, 10), 2)]
        for name, (ours, r, peers) in _AFTER_FITTING.items()
    ),
]
