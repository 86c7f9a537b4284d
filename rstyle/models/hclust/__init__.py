"""Distances and hierarchical clustering."""

from .distances import as_dist, as_matrix, dist
from .model import cophenetic, cutree, hclust, rect_hclust
from .silhouettes import silhouette, sortSilhouette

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
