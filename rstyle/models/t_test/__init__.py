"""Student's t-test."""

from .model import t_test

__all__ = ["t_test"]
