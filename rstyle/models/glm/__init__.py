"""Generalised linear models."""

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
from .model import glm, glm_control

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
