"""Analysis of deviance, choice of terms and diagnostics of a generalised linear model."""

from ..lm.regression import Regression


class GlmAnalysis(Regression):
    """The methods of a generalised linear model that go beyond its fit."""
