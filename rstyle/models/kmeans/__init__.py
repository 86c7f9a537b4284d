"""K-means clustering."""

__all__: list[str] = []
