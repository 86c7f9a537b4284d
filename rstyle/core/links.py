"""Link functions. As in R, their inverses stop just short of the ends of the mean's range."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from scipy.special import ndtr, ndtri

from .arithmetic import EPSILON, Floats


class Link(ABC):
    """The map from the mean μ to the linear predictor η, under R's names for its parts."""

    name: ClassVar[str]

    @abstractmethod
    def linkfun(self, mu: Floats) -> Floats:
        """η at these means."""

    @abstractmethod
    def linkinv(self, eta: Floats) -> Floats:
        """μ at these linear predictors."""

    @abstractmethod
    def mu_eta(self, eta: Floats) -> Floats:
        """dμ/dη."""

    def mean_and_slope(self, eta: Floats) -> tuple[Floats, Floats]:
        """μ and dμ/dη, which often share their costly part."""
        return self.linkinv(eta), self.mu_eta(eta)

    def valideta(self, eta: Floats) -> bool:
        """Whether the inverse is defined at all these linear predictors."""
        return True


def all_positive(values: Floats) -> bool:
    """Whether all values are finite and above 0."""
    return bool(values.min() > 0 and values.max() < math.inf)


class Identity(Link):
    name = "identity"

    def linkfun(self, mu: Floats) -> Floats:
        return mu

    def linkinv(self, eta: Floats) -> Floats:
        return eta

    def mu_eta(self, eta: Floats) -> Floats:
        return np.ones_like(eta)


class Log(Link):
    name = "log"

    def linkfun(self, mu: Floats) -> Floats:
        return np.log(mu)

    def linkinv(self, eta: Floats) -> Floats:
        return np.maximum(np.exp(eta), EPSILON)

    mu_eta = linkinv

    def mean_and_slope(self, eta: Floats) -> tuple[Floats, Floats]:
        mu = self.linkinv(eta)
        return mu, mu


class Logit(Link):
    name = "logit"
    _LIMIT = 30

    def linkfun(self, mu: Floats) -> Floats:
        return np.log(mu / (1 - mu))

    def linkinv(self, eta: Floats) -> Floats:
        return self.mean_and_slope(eta)[0]

    def mu_eta(self, eta: Floats) -> Floats:
        return self.mean_and_slope(eta)[1]

    def mean_and_slope(self, eta: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(eta)
        if not np.abs(eta).max(initial=0) <= self._LIMIT:
            odds = np.select([eta < -self._LIMIT, eta > self._LIMIT], [EPSILON, 1 / EPSILON], odds)
        total = 1 + odds
        mu = odds / total
        return mu, mu / total


class Probit(Link):
    name = "probit"
    _LIMIT = -float(ndtri(EPSILON))

    def linkfun(self, mu: Floats) -> Floats:
        return ndtri(mu)

    def linkinv(self, eta: Floats) -> Floats:
        return ndtr(np.clip(eta, -self._LIMIT, self._LIMIT))

    def mu_eta(self, eta: Floats) -> Floats:
        return np.maximum(np.exp(-0.5 * eta * eta) / math.sqrt(2 * math.pi), EPSILON)


class Cauchit(Link):
    name = "cauchit"
    _LIMIT = 1 / math.tan(math.pi * EPSILON)

    def linkfun(self, mu: Floats) -> Floats:
        return np.tan(np.pi * (mu - 0.5))

    def linkinv(self, eta: Floats) -> Floats:
        tail = np.arctan2(1, np.minimum(np.abs(eta), self._LIMIT)) / np.pi
        return np.where(eta > 0, 1 - tail, tail)

    def mu_eta(self, eta: Floats) -> Floats:
        return np.maximum(1 / (np.pi * (1 + eta * eta)), EPSILON)


class ComplementaryLogLog(Link):
    name = "cloglog"

    def linkfun(self, mu: Floats) -> Floats:
        return np.log(-np.log(1 - mu))

    def linkinv(self, eta: Floats) -> Floats:
        return np.clip(-np.expm1(-np.exp(eta)), EPSILON, 1 - EPSILON)

    def mu_eta(self, eta: Floats) -> Floats:
        hazard = np.exp(np.minimum(eta, 700))
        return np.maximum(hazard * np.exp(-hazard), EPSILON)


class SquareRoot(Link):
    name = "sqrt"

    def linkfun(self, mu: Floats) -> Floats:
        return np.sqrt(mu)

    def linkinv(self, eta: Floats) -> Floats:
        return eta * eta

    def mu_eta(self, eta: Floats) -> Floats:
        return 2 * eta

    def valideta(self, eta: Floats) -> bool:
        return all_positive(eta)


class Inverse(Link):
    name = "inverse"

    def linkfun(self, mu: Floats) -> Floats:
        return 1 / mu

    def linkinv(self, eta: Floats) -> Floats:
        return 1 / eta

    def mu_eta(self, eta: Floats) -> Floats:
        return -1 / (eta * eta)

    def valideta(self, eta: Floats) -> bool:
        return all_positive(np.abs(eta))


class InverseSquare(Link):
    name = "1/mu^2"

    def linkfun(self, mu: Floats) -> Floats:
        return 1 / (mu * mu)

    def linkinv(self, eta: Floats) -> Floats:
        return 1 / np.sqrt(eta)

    def mu_eta(self, eta: Floats) -> Floats:
        return -0.5 / (eta * np.sqrt(eta))

    def valideta(self, eta: Floats) -> bool:
        return all_positive(eta)


LINKS = {link.name: link() for link in Link.__subclasses__()}
