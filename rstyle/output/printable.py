"""The base of every object whose text is R's printout."""

from abc import ABC, abstractmethod

from ..core.checks import check_count
from ..core.options import settings


class Printable(ABC):
    """An object that prints as in R. `rprint` passes its keywords to `format`."""

    @abstractmethod
    def format(self) -> str:
        """All that R's ``print`` writes, the last newline included."""

    def __repr__(self) -> str:
        return self.format().removesuffix("\n")


def printing_digits(digits: int | None, fewer: int = 0, at_least: int = 1) -> int:
    """The `digits` that the user gave, or else the option less `fewer`.

    Models print with ``printing_digits(digits, 3, 3)``, R's ``max(3, getOption("digits") - 3)``.
    """
    if digits is None:
        return max(at_least, settings().digits - fewer)
    return check_count("digits", digits, at_least=1, at_most=22)
