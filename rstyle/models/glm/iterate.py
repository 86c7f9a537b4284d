"""What one vector of a glm's coefficients says of each row: means, weights and residuals."""

import numpy as np

from ...core.arithmetic import Floats
from ...core.families import Family, weighted
from ...core.records import record
from ...formula.observations import Block


@record
class Iterate:
    """A linear predictor for every row: that of `coefficients`, or else the family's start.

    As in R, the start of a `submodel` depends on the response and the prior weights alone.
    """

    family: Family
    coefficients: Floats | None
    submodel: bool = False

    def eta(self, block: Block) -> Floats:
        """The linear predictor, with the offset."""
        if self.coefficients is not None:
            return block.linear_predictor(self.coefficients)
        if block.start is not None and not self.submodel:
            return block.start
        trials = None if self.submodel else block.trials
        return self.family.linkfun(self.family.starting_mean(block.y, block.weights, trials))

    def mu(self, block: Block) -> Floats:
        """The fitted means."""
        return self.family.linkinv(self.eta(block))

    def weighted_problem(self, block: Block) -> tuple[Floats, Floats]:
        """The working response and the root weights of the least squares that starts here."""
        eta = self.eta(block)
        return linearised(self.family, block, eta, *self.family.link_function.mean_and_slope(eta))

    def working_weights(self, block: Block) -> Floats:
        """The weights of the least-squares problem that starts here."""
        mu, slope = self.family.link_function.mean_and_slope(self.eta(block))
        return _working_weights(self.family, block, mu, slope)

    def working_residuals(self, block: Block) -> Floats:
        """The residuals on the scale of the linear predictor."""
        eta = self.eta(block)
        return (block.y - self.family.linkinv(eta)) / self.family.mu_eta(eta)

    def response_residuals(self, block: Block) -> Floats:
        """The response less the fitted means."""
        return block.y - self.mu(block)

    def pearson_residuals(self, block: Block) -> Floats:
        """The residuals over their standard deviations."""
        mu = self.mu(block)
        return (block.y - mu) * np.sqrt(weighted(1 / self.family.variance(mu), block.weights))

    def deviance_residuals(self, block: Block) -> Floats:
        """The signed roots of the rows' parts of the deviance."""
        mu = self.mu(block)
        roots = np.sqrt(np.maximum(self.family.dev_resids(block.y, mu, block.weights), 0))
        return np.where(block.y > mu, roots, -roots)


def _working_weights(family: Family, block: Block, mu: Floats, slope: Floats) -> Floats:
    return weighted(slope * slope, block.weights) / family.variance(mu)


def linearised(
    family: Family, block: Block, eta: Floats, mu: Floats, slope: Floats
) -> tuple[Floats, Floats]:
    """The working response and the root weights at these means, whose `slope` is dμ/dη."""
    target = (block.y - mu) / slope + (eta if block.offset is None else eta - block.offset)
    roots = np.sqrt(_working_weights(family, block, mu, slope))
    if not roots.min() > 0:  # As in R, rows with no weight or no slope drop out.
        target[roots == 0] = 0
    return target, roots
