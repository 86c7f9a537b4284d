"""The families of generalised linear models (McCullagh and Nelder 1989, chapter 2).

Weights of None are all 1. `trials` are the row totals of a two-column binomial response.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import betaln, gammaln

from .arithmetic import EPSILON, Bools, Floats
from .links import Link, all_positive

_FACTORS = 16
_TINY = float(np.finfo(float).tiny)


def weighted(values: Floats, weights: Floats | None) -> Floats:
    """Each value times its weight."""
    return values if weights is None else weights * values


def _y_log_ratio(y: Floats, mu: Floats) -> Floats:
    """y log(y/μ), which is 0 at y = 0."""
    return y * np.log(np.where(y == 0, 1.0, y / mu))


@dataclass(frozen=True, repr=False)
class Family(ABC):
    """A response distribution and a link, under R's names for their parts.

    A quasi family has the variance of its distribution, a free dispersion and no likelihood.
    """

    family: str
    link_function: Link

    varfun: ClassVar[str]
    support: ClassVar[str] = "finite"
    has_scale: ClassVar[bool] = True

    @property
    def link(self) -> str:
        """The name of the link."""
        return self.link_function.name

    @property
    def is_quasi(self) -> bool:
        """Whether there is only a quasi-likelihood."""
        return self.family.startswith("quasi")

    @property
    def estimates_dispersion(self) -> bool:
        """Whether the dispersion is estimated, rather than 1."""
        return self.has_scale or self.is_quasi

    def linkfun(self, mu: Floats) -> Floats:
        """The linear predictor at these means."""
        return self.link_function.linkfun(mu)

    def linkinv(self, eta: Floats) -> Floats:
        """The mean at these linear predictors."""
        return self.link_function.linkinv(eta)

    def mu_eta(self, eta: Floats) -> Floats:
        """The derivative of the mean by the linear predictor."""
        return self.link_function.mu_eta(eta)

    @abstractmethod
    def variance(self, mu: Floats) -> Floats:
        """The variance at these means, apart from the dispersion."""

    @abstractmethod
    def dev_resids(self, y: Floats, mu: Floats, wt: Floats | None = None) -> Floats:
        """Each row's part of the deviance."""

    def deviance(self, y: Floats, mu: Floats, weights: Floats | None) -> float:
        """The sum of `dev_resids`."""
        return float(self.dev_resids(y, mu, weights).sum())

    def validmu(self, mu: Floats) -> bool:
        """Whether all these means are possible."""
        return True

    def outside(self, y: Floats) -> Bools:
        """Which responses are not in the `support`."""
        return np.zeros(len(y), dtype=bool)

    def starting_mean(self, y: Floats, weights: Floats | None, trials: Floats | None) -> Floats:
        """The means at which the iterations start."""
        return y + 0.1 * (y == 0) if self.family == "quasi" else y

    @abstractmethod
    def likelihood_sums(
        self, y: Floats, mu: Floats, weights: Floats | None, trials: Floats | None
    ) -> Floats:
        """The sums over rows that `aic` needs."""

    def aic(self, sums: Floats, deviance: float) -> float:
        """−2 log-likelihood, plus 2 if there is a scale parameter."""
        return -2 * float(sums[0])

    def format(self) -> str:
        """R's printout."""
        return f"\nFamily: {self.family} \nLink function: {self.link} \n\n"

    def __repr__(self) -> str:
        return self.format().removesuffix("\n")


class Gaussian(Family):
    varfun = "constant"

    def variance(self, mu: Floats) -> Floats:
        return np.ones_like(mu)

    def dev_resids(self, y: Floats, mu: Floats, wt: Floats | None = None) -> Floats:
        return weighted(np.square(y - mu), wt)

    def starting_mean(self, y: Floats, weights: Floats | None, trials: Floats | None) -> Floats:
        return y

    def likelihood_sums(
        self, y: Floats, mu: Floats, weights: Floats | None, trials: Floats | None
    ) -> Floats:
        return np.array([len(y), 0 if weights is None else np.log(weights).sum()])

    def aic(self, sums: Floats, deviance: float) -> float:
        rows, log_weights = sums
        return float(rows * (np.log(2 * np.pi * deviance / rows) + 1) + 2 - log_weights)


class Binomial(Family):
    varfun = "mu(1-mu)"
    support = "from 0 to 1"
    has_scale = False

    def variance(self, mu: Floats) -> Floats:
        return mu * (1 - mu)

    def dev_resids(self, y: Floats, mu: Floats, wt: Floats | None = None) -> Floats:
        failed = 1 - y
        if (y * failed).any():
            return weighted(2 * (_y_log_ratio(y, mu) + _y_log_ratio(failed, 1 - mu)), wt)
        # Each row is 0 or 1, so one logarithm will do: that of its own outcome's probability.
        return weighted(2 * np.log(1 / (y * mu + failed * (1 - mu))), wt)

    def deviance(self, y: Floats, mu: Floats, weights: Floats | None) -> float:
        if weights is not None or len(y) < 64 * _FACTORS or not self._is_binary(y, mu):
            return super().deviance(y, mu, weights)
        # One logarithm serves a product of probabilities, each too large for it to underflow.
        chances, spare = np.abs((1 - y) - mu), len(y) % _FACTORS
        products = chances[spare:].reshape(_FACTORS, -1).prod(axis=0)
        total = -2 * float(np.log(products).sum() + np.log(chances[:spare]).sum())
        # The deviance of separated classes is so small that each row's rounding shows in it.
        return total if total > 1e-3 else super().deviance(y, mu, weights)

    def _is_binary(self, y: Floats, mu: Floats) -> bool:
        return bool(mu.min() > EPSILON / 2 and mu.max() < 1 and ((y == 0) | (y == 1)).all())

    def validmu(self, mu: Floats) -> bool:
        return bool(mu.min() > 0 and mu.max() < 1)

    def outside(self, y: Floats) -> Bools:
        return (y < 0) | (y > 1)

    def starting_mean(self, y: Floats, weights: Floats | None, trials: Floats | None) -> Floats:
        if self.family == "quasi":
            return np.clip(y, 0.001, 0.999)
        size = trials if trials is not None else 1.0 if weights is None else weights
        return (size * y + 0.5) / (size + 1)

    def likelihood_sums(
        self, y: Floats, mu: Floats, weights: Floats | None, trials: Floats | None
    ) -> Floats:
        if weights is None:
            return np.array([-0.5 * self.deviance(np.rint(y), mu, None)])
        size = weights if trials is None else trials
        total, successes = np.rint(size), np.rint(size * y)
        failures = total - successes
        choices = -np.log1p(total) - betaln(successes + 1, failures + 1)
        density = choices + successes * np.log(mu) + failures * np.log1p(-mu)
        return np.array([(weights / np.maximum(size, _TINY) * density).sum()])


class Poisson(Family):
    varfun = "mu"
    support = "0 or more"
    has_scale = False

    def variance(self, mu: Floats) -> Floats:
        return mu

    def dev_resids(self, y: Floats, mu: Floats, wt: Floats | None = None) -> Floats:
        return weighted(2 * (_y_log_ratio(y, mu) - (y - mu)), wt)

    def validmu(self, mu: Floats) -> bool:
        return all_positive(mu)

    def outside(self, y: Floats) -> Bools:
        return y < 0

    def starting_mean(self, y: Floats, weights: Floats | None, trials: Floats | None) -> Floats:
        return y + 0.1 * (y == 0) if self.family == "quasi" else y + 0.1

    def likelihood_sums(
        self, y: Floats, mu: Floats, weights: Floats | None, trials: Floats | None
    ) -> Floats:
        density = y * np.log(mu) - mu - gammaln(y + 1)
        density[is_fractional(y)] = -np.inf
        return np.array([weighted(density, weights).sum()])


def is_fractional(counts: Floats) -> Bools:
    """Which counts are too far from a whole number to have a probability."""
    return np.abs(counts - np.rint(counts)) > 1e-9 * np.maximum(1, counts)


class _Positive(Family):
    @property
    def support(self) -> str:  # type: ignore[override]
        return "0 or more" if self.is_quasi else "above 0"

    def outside(self, y: Floats) -> Bools:
        return y < 0 if self.is_quasi else y <= 0

    def likelihood_sums(
        self, y: Floats, mu: Floats, weights: Floats | None, trials: Floats | None
    ) -> Floats:
        total = len(y) if weights is None else weights.sum()
        return np.array([total, weighted(np.log(y), weights).sum()])


class Gamma(_Positive):
    varfun = "mu^2"

    def variance(self, mu: Floats) -> Floats:
        return mu * mu

    def dev_resids(self, y: Floats, mu: Floats, wt: Floats | None = None) -> Floats:
        parts = weighted(-2 * (np.log(np.where(y == 0, 1.0, y) / mu) - (y - mu) / mu), wt)
        return np.maximum(parts, 0) if self.is_quasi else parts

    def validmu(self, mu: Floats) -> bool:
        return all_positive(mu)

    def aic(self, sums: Floats, deviance: float) -> float:
        total, log_y = sums
        if not deviance > 0:
            return math.nan
        shape = total / deviance
        if shape < 1e4:
            constant = shape * math.log(shape) - shape - math.lgamma(shape)
        else:  # Stirling's series, where those three terms would cancel.
            constant = 0.5 * math.log(shape / (2 * math.pi)) - 1 / (12 * shape)
        return float(total * (1 - 2 * constant) + 2 * log_y + 2)


class InverseGaussian(_Positive):
    varfun = "mu^3"

    def variance(self, mu: Floats) -> Floats:
        return mu * mu * mu

    def dev_resids(self, y: Floats, mu: Floats, wt: Floats | None = None) -> Floats:
        return weighted(np.square(y - mu) / (y * mu * mu), wt)

    def validmu(self, mu: Floats) -> bool:
        return not self.is_quasi or all_positive(mu)

    def aic(self, sums: Floats, deviance: float) -> float:
        total, log_y = sums
        return float(total * (1 + np.log(2 * np.pi * deviance / total)) + 3 * log_y + 2)
