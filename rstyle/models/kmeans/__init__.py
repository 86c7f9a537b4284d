"""K-means clustering."""

from .model import kmeans

__all__ = ["kmeans"]
