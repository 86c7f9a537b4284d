"""Inputs, components and errors of distances, trees and silhouettes."""

import pickle
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.spatial.distance import pdist

from rstyle import (
    RStyleError,
    RStyleWarning,
    as_dist,
    as_matrix,
    augment,
    cophenetic,
    cutree,
    data,
    dist,
    glance,
    hclust,
    silhouette,
    summary,
    tidy,
)

ARRESTS = data("USArrests")
D = dist([1, 2, 4, 8, 16])


def tree():
    return hclust(D)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x.to_numpy(),
        lambda x: x.to_numpy().tolist(),
        lambda x: x.convert_dtypes(),
        lambda x: x.convert_dtypes(dtype_backend="pyarrow"),
        lambda x: x.set_index([[0] * 50, [1, 2] * 25]),
        lambda x: x.to_dict("list"),
        lambda x: pl.DataFrame(x.to_dict("list")),
        lambda x: pa.table(x.to_dict("list")),
    ],
)
def test_any_frame_gives_the_same_clusters(convert):
    ours, wanted = hclust(dist(convert(ARRESTS))), hclust(dist(ARRESTS))
    np.testing.assert_array_equal(ours.height, wanted.height)
    np.testing.assert_array_equal(cutree(ours, 4), cutree(wanted, 4))


def test_results_carry_the_frames_index():
    x = ARRESTS.reset_index(drop=True)
    d = dist(x)
    labels = cutree(hclust(d), 3)
    assert hclust(d).labels is None
    for result in (labels, as_matrix(d), cutree(hclust(d), [2, 3]), tidy(silhouette(labels, d))):
        assert result.index.equals(x.index)


def test_later_edits_change_nothing():
    x, members = np.array([[1.0], [2], [4], [8]]), np.ones(4)
    square = as_matrix(dist(x)).to_numpy(copy=True)
    from_points, from_square = dist(x), as_dist(square)
    x[:] = square[:] = 0
    assert from_points.values.tolist() == from_square.values.tolist() == [1, 3, 7, 2, 6, 4]
    fit = hclust(from_points, "average", members)
    for component in (fit.merge, fit.height, fit.order):
        with pytest.raises(ValueError, match="read-only"):
            component[:] = 0
    assert cutree(fit, h=3).tolist() == [1, 1, 1, 2]
    assert members.tolist() == [1, 1, 1, 1]
    with pytest.raises(ValueError, match="read-only"):
        from_points.values[0] = 5


def test_results_pickle():
    for result in (D, tree(), summary(tree()), silhouette([1, 1, 1, 2, 2], D)):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_arithmetic_keeps_the_labels():
    d = squared = dist(ARRESTS)
    squared **= 2
    assert (squared.method, squared.Size, squared.Labels[0]) == ("euclidean", 50, "Alabama")
    np.testing.assert_allclose(squared, pdist(ARRESTS, "sqeuclidean"))
    np.testing.assert_allclose(np.sqrt(squared) - d, 0, atol=1e-12)
    assert (d > 100).dtype == bool


def test_as_dist_takes_a_condensed_vector():
    assert str(as_dist(pdist([[1], [2], [4], [8], [16]]))) == str(D)


def test_silhouette_takes_a_clustering_or_any_labels():
    wanted = silhouette([1, 1, 1, 2, 2], D).sil_width
    for x in (SimpleNamespace(cluster=[1, 1, 1, 2, 2]), list("bbbaa"), [0, 0, 0, 1, 1]):
        np.testing.assert_array_equal(silhouette(x, D)[:, "sil_width"], wanted)


def test_an_infinite_height_gives_one_cluster():
    assert cutree(tree(), h=np.inf).tolist() == [1] * 5


def test_the_summary_of_a_tree():
    assert str(summary(tree(), k=3)).endswith(
        "Merge heights:\n"
        "   Min. 1st Qu.  Median    Mean 3rd Qu.    Max. \n"
        "    1.0     2.5     5.0     6.5     9.0    15.0 \n\n"
        "Cuts:\n"
        " clusters height gap smallest largest\n"
        "        2      7   8        1       4\n"
        "        3      3   4        1       3"
    )
    assert summary(hclust(dist(np.eye(3)), "centroid")).inversions == 1
    assert summary(hclust(dist([1, 2]))).cuts.empty


def test_tables():
    assert tidy(tree()).loc[2].tolist() == [2, -3, 1, 3, 3]
    assert glance(tree()).loc[1].tolist() == ["complete", "euclidean", 15, 5]
    assert augment(tree(), {"x": range(5)}, k=2)[".cluster"].tolist() == list("11112")
    assert glance(silhouette([1, 1, 1, 2, 2], D))["clusters"].item() == 2


def test_binary_warns_of_infinities():
    with pytest.warns(RStyleWarning, match="non-finite"):
        dist([[np.inf, 1], [0, 1]], "binary")


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda: dist(np.zeros(3_000_000)), "between 3,000,000 rows needs 36,000.0 GB"),
        (lambda: dist(data("iris")), "`Species` must hold numbers"),
        (lambda: dist(np.empty((3, 0))), "`x` has no columns"),
        (lambda: dist([1, 2], "cosine"), "`method` must be one of"),
        (lambda: dist([1, 2], "minkowski", p=0), "`p` must be above 0"),
        (lambda: dist([1, 2], metric="manhattan"), "no argument 'metric'"),
        (lambda: as_dist(ARRESTS), "square matrix of distances, but is 50 by 4"),
        (lambda: as_dist([1, 2]), "not a number of pairs"),
        (lambda: D + dist([1, 2]), "between 5 and 2 items"),
        (lambda: hclust(ARRESTS), "Use `dist(x)`"),
        (lambda: hclust(dist([])), "at least 2 objects to cluster, but has 0"),
        (lambda: hclust(dist([1])), "at least 2 objects to cluster, but has 1"),
        (lambda: hclust(dist([1, 2, None])), "distance of NA between rows 1 and 3"),
        (lambda: hclust(dist([1, np.inf])), "distance of Inf between rows 1 and 2"),
        (lambda: hclust(dist([*range(2600), None]), "single"), "NA between rows 1 and 2601"),
        (lambda: hclust(D * 1e200, "ward.D2"), "too large to work with"),
        (lambda: hclust(D * 1e200, "ward.D", [1e200] * 5), "heights overflow"),
        (lambda: hclust(D, "m"), "`method` must be one of"),
        (lambda: hclust(D, members=[1, 2]), "`members` has 2 values, but `d` has 5"),
        (lambda: hclust(D, members=[1, 0, 1, 1, 1]), "positive and finite, but has 0"),
        (lambda: cutree(D, 2), "`tree` must be the result of `hclust`"),
        (lambda: cutree(tree()), "Give `k`"),
        (lambda: cutree(tree(), 6), "at least 1 and at most 5"),
        (lambda: cutree(tree(), 2.5), "whole number"),
        (lambda: cutree(tree(), []), "`k` is empty"),
        (lambda: cutree(hclust(dist(np.eye(3)), "centroid"), h=1), "Give `k` instead"),
        (lambda: cophenetic(D), "`x` must be the result of `hclust`"),
        (lambda: silhouette([1] * 5, D), "at least 2 clusters"),
        (lambda: silhouette([1, 2], D), "`x` has 2 values, but `dist` has 5"),
        (lambda: silhouette([1, 1, None, 2, 2], D), "has NA in row 3"),
        (lambda: silhouette([1, 1, 2]), "either `dist` or `dmatrix`"),
        (lambda: silhouette([1, 1, 2], dist([1, 2, None])), "distance of NA"),
        (lambda: silhouette(pd.Series([1, 2] * 25), dist(ARRESTS)), "different indexes"),
    ],
)
def test_bad_input_is_named(call, text):
    with pytest.raises(RStyleError, match=re.escape(text)):
        call()
