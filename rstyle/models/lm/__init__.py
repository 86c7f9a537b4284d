"""Linear models."""

from .model import lm

__all__ = ["lm"]
