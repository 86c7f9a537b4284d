"""Analysis of variance, choice of terms and diagnostics of a linear model."""

from .regression import Regression


class LmAnalysis(Regression):
    """The methods of a linear model that go beyond its fit."""
