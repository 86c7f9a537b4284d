"""Generalised linear models."""

from .control import glm_control
from .families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasi,
    quasibinomial,
    quasipoisson,
)
from .model import glm

__all__ = [
    "Gamma",
    "binomial",
    "gaussian",
    "glm",
    "glm_control",
    "inverse_gaussian",
    "poisson",
    "quasi",
    "quasibinomial",
    "quasipoisson",
]
