"""The settings of a glm's iterations."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ...core.checks import check_count, check_flag, check_number, shown
from ...core.errors import InputTypeError
from ...core.public import public
from ...frames.printing import printout
from ...output.printable import Printable


@dataclass(frozen=True, repr=False)
class Control(Printable):
    """When the iterations stop, and whether they print their deviance."""

    epsilon: float = 1e-8
    maxit: int = 25
    trace: bool = False

    @property
    def tol(self) -> float:
        """The tolerance for aliased columns."""
        return min(1e-7, self.epsilon / 1000)

    def format(self, digits: int | None = None) -> str:
        return printout(asdict(self), digits=digits)


@public
def glm_control(epsilon: float = 1e-8, maxit: int = 25, trace: bool = False) -> Control:
    """When `glm` stops: at a relative change in deviance under `epsilon`, or after `maxit`.

    >>> glm_control(maxit=50).maxit
    50
    """
    return Control(
        check_number("epsilon", epsilon, above=0),
        check_count("maxit", maxit, at_least=1),
        check_flag("trace", trace),
    )


def read_control(own: dict[str, Any]) -> Control:
    """The settings among a glm's `own` arguments, whose `control` becomes a dict of its own."""
    control = own["control"]
    if not isinstance(control, Control | Mapping | None):
        raise InputTypeError(
            f'`control` must be such as {{"maxit": 50}} or a glm_control(), not {shown(control)}.'
        )
    direct = {name: own[name] for name in ("epsilon", "maxit", "trace") if own[name] is not None}
    own["control"] = asdict(control) if isinstance(control, Control) else dict(control or {})
    return glm_control(**{**own["control"], **direct})
