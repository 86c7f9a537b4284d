"""Distances and hierarchical clustering."""

__all__: list[str] = []
