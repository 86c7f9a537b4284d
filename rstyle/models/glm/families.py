"""The functions that name a family and its link."""

from collections.abc import Callable

from ...core import families
from ...core.checks import check_choice, shown
from ...core.errors import InputTypeError
from ...core.families import Family
from ...core.links import LINKS, Link
from ...core.names import r_spelling
from ...core.public import public
from ...output.printable import Printable

Printable.register(Family)  # type: ignore[type-abstract]

_VARIANCES = {
    kind.varfun: kind
    for kind in (
        families.Gaussian,
        families.Binomial,
        families.Poisson,
        families.Gamma,
        families.InverseGaussian,
    )
}


def _link(name: str) -> Link:
    return LINKS[check_choice("link", name, list(LINKS))]


@public
def gaussian(link: str = "identity") -> Family:
    """The normal family. Its usual links are identity, log and inverse.

    >>> gaussian(link="log").link
    'log'
    """
    return families.Gaussian("gaussian", _link(link))


@public
def binomial(link: str = "logit") -> Family:
    """The family of proportions. Its usual links are logit, probit, cauchit, log and cloglog.

    The response is logical, a factor whose first level is failure, a proportion with the trials
    as weights, or ``cbind(successes, failures)``.

    >>> binomial("probit")
    <BLANKLINE>
    Family: binomial
    Link function: probit
    <BLANKLINE>
    """
    return families.Binomial("binomial", _link(link))


@public
def poisson(link: str = "log") -> Family:
    """The family of counts. Its usual links are log, identity and sqrt.

    >>> poisson().linkinv(np.array([0.0]))
    array([1.])
    """
    return families.Poisson("poisson", _link(link))


@public
def Gamma(link: str = "inverse") -> Family:
    """The family with variance μ². Its usual links are inverse, identity and log.

    >>> Gamma().variance(np.array([3.0]))
    array([9.])
    """
    return families.Gamma("Gamma", _link(link))


@public
def inverse_gaussian(link: str = "1/mu^2") -> Family:
    """The family with variance μ³. Its usual links are 1/mu^2, inverse, identity and log.

    >>> inverse_gaussian().family
    'inverse.gaussian'
    """
    return families.InverseGaussian("inverse.gaussian", _link(link))


@public
def quasibinomial(link: str = "logit") -> Family:
    """As `binomial`, but the dispersion is estimated.

    >>> quasibinomial().estimates_dispersion
    True
    """
    return families.Binomial("quasibinomial", _link(link))


@public
def quasipoisson(link: str = "log") -> Family:
    """As `poisson`, but the dispersion is estimated.

    >>> fit = glm("count ~ spray", quasipoisson, data("InsectSprays"))
    >>> rprint(summary(fit).dispersion)
    [1] 1.507713
    """
    return families.Poisson("quasipoisson", _link(link))


@public
def quasi(link: str = "identity", variance: str = "constant") -> Family:
    """Any link with the `variance` "constant", "mu(1-mu)", "mu", "mu^2" or "mu^3".

    >>> quasi(link="log", variance="mu^2").varfun
    'mu^2'
    """
    return _VARIANCES[check_choice("variance", variance, list(_VARIANCES))]("quasi", _link(link))


_BY_NAME: dict[str, Callable[[], Family]] = {
    r_spelling(function.__name__): function
    for function in (
        gaussian, binomial, poisson, Gamma, inverse_gaussian, quasibinomial, quasipoisson, quasi
    )
}  # fmt: skip


def as_family(family: object) -> Family:
    """A family given as its function, its name or the function's result."""
    if isinstance(family, str):
        return _BY_NAME[check_choice("family", r_spelling(family), list(_BY_NAME))]()
    if isinstance(family, Family):
        return family
    for function in _BY_NAME.values():
        if family is function:
            return function()
    advice = " The second argument of glm() is `family`: write `data=`." * hasattr(
        family, "columns"
    )
    raise InputTypeError(
        f'`family` must be such as binomial, "poisson" or Gamma(link="log"), not {shown(family)}.'
        + advice
    )
