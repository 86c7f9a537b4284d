"""Dendrograms, their boxes, and silhouettes."""

from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pytest

from rstyle import RStyleError, cutree, data, dist, hclust, plot, rect_hclust, silhouette


def test_the_dendrogram_has_rs_captions_and_its_labels_fit():
    USArrests = data("USArrests")
    tree = hclust(dist(USArrests), "ave")
    ax = plot(tree)
    assert (ax.get_title(), ax.get_ylabel()) == ("Cluster Dendrogram", "Height")
    assert ax.get_xlabel() == 'dist(USArrests)\nhclust (*, "average")'
    assert [text.get_text() for text in ax.texts] == tree.labels[tree.order - 1].tolist()
    ax.figure.draw_without_rendering()
    extents = [text.get_window_extent() for text in ax.texts]
    assert min(extent.y0 for extent in extents) >= ax.bbox.y0
    assert all(a.x1 <= b.x0 + 1 for a, b in pairwise(extents))


def test_leaves_hang_from_their_merge_or_from_zero():
    tree = hclust(dist([1, 2, 12]))
    hanging = plot(tree).lines[0].get_xydata()
    assert hanging[:4].tolist() == [[2, 0], [2, 1], [3, 1], [3, 0]]
    assert hanging[5:9].tolist() == [[1, 10], [1, 11], [2.5, 11], [2.5, 1]]
    assert plot(tree, hang=-1).lines[0].get_ydata()[5] == 0


def test_labels_are_the_users_text():
    tree, ax = hclust(dist([1, 2, 12])), plt.subplots()[1]
    assert plot(tree, ["$a^$", "b", ""], ann=False, ax=ax) is ax
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.texts] == ["", "$a^$", "b"]
    assert not ax.get_title()
    assert not plot(tree, labels=False).texts
    with pytest.raises(RStyleError, match="`labels` has 2 values"):
        plot(tree, labels=["a", "b"])


def test_a_deep_tree_is_one_line_without_labels():
    ax = plot(hclust(dist(np.arange(2000) ** 2), "single"))
    assert (len(ax.lines), len(ax.texts)) == (1, 0)


def test_boxes_enclose_the_clusters():
    tree = hclust(dist([1, 2, 4, 20, 22, 50]))

    def drawn(**cut):
        plot(tree)
        corners = [box.get_bbox() for box in rect_hclust(tree, **cut).patches]
        return [(round(box.x0 + 0.4), round(box.x1 - 0.4), round(box.y1, 9)) for box in corners]

    assert drawn(k=3) == drawn(h=10) == [(1, 1, 12), (2, 3, 12), (4, 6, 12)]
    assert drawn(k=3, which=[2]) == drawn(k=3, x=3) == [(2, 3, 12)]
    with pytest.raises(RStyleError, match="from 2 to 5 clusters"):
        drawn(k=1)


def test_silhouette_bars_go_by_cluster_and_width():
    d = dist([1, 2, 4, 20, 22, 25])
    widths = silhouette(cutree(hclust(d), 2), d)
    ax = plot(widths, col=[2, 3])
    lengths = [path.vertices[1, 0] for path in ax.collections[0].get_paths()]
    assert lengths == widths.sil_width[[1, 0, 2, 4, 5, 3]].tolist()
    assert [label.get_text() for label in ax.get_yticklabels()] == list("213564")
    assert "1: 3 | 0.90" in [text.get_text() for text in ax.texts]
