"""Kernel ridge regression."""

__all__: list[str] = []
