"""R's warnings about how the iterations of a fit, or of one of its submodels, ended."""

import math

from ...core.arithmetic import EPSILON, Floats
from ...core.errors import warn
from ...core.families import Binomial, Family, Poisson
from .fit import Irls


def is_extreme(family: Family, mu: Floats) -> bool:
    """Whether some probability or rate is at the end of its range, to rounding error."""
    if not isinstance(family, Binomial | Poisson):
        return False
    top = 1 if isinstance(family, Binomial) else math.inf
    return bool(mu.min() < 10 * EPSILON or mu.max() > top - 10 * EPSILON)


def warn_of_iterations(family: Family, result: Irls, extreme: int) -> None:
    """Warn of no convergence, of a shortened step, and of `extreme` means."""
    if not result.iterations:
        return
    if not result.converged:
        warn("glm.fit: algorithm did not converge")
    if result.boundary:
        warn("glm.fit: algorithm stopped at boundary value")
    if extreme and family.family == "binomial":
        warn("glm.fit: fitted probabilities numerically 0 or 1 occurred")
    if extreme and family.family == "poisson":
        warn("glm.fit: fitted rates numerically 0 occurred")
