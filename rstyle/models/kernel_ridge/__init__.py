"""Kernel ridge regression."""

from .matrix import kernel_matrix
from .model import krr

__all__ = ["kernel_matrix", "krr"]
