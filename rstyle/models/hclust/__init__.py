"""Distances and hierarchical clustering."""

from .distances import as_dist, as_matrix, dist
from .model import hclust
from .silhouettes import silhouette, sortSilhouette
from .trees import cophenetic, cutree, rect_hclust

__all__ = [
    "as_dist",
    "as_matrix",
    "cophenetic",
    "cutree",
    "dist",
    "hclust",
    "rect_hclust",
    "silhouette",
    "sortSilhouette",
]
