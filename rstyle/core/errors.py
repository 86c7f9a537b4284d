"""rstyle's exceptions and warnings: R's ``stop``, ``warning`` and ``message``."""

import sys
import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from types import FrameType


class RStyleError(Exception):
    """The base of every error that rstyle raises.

    >>> try:
    ...     data("mtcar")
    ... except RStyleError as error:
    ...     print(error)
    There is no data set 'mtcar'. Did you mean 'mtcars'? `data()` lists them.
    """


class InputError(RStyleError, ValueError):
    """An argument, column or cell has a value that cannot be used."""


class InputTypeError(RStyleError, TypeError):
    """An argument is unknown or of the wrong type."""


class FormulaError(InputError):
    """A formula, or other R text, cannot be parsed or evaluated."""


class LimitError(InputError):
    """The input is past one of the limits that the manual states."""


class MissingFileError(RStyleError, FileNotFoundError):
    """A file or folder does not exist."""


class RStyleWarning(UserWarning):
    """The category of every warning that rstyle gives.

    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=RStyleWarning):
    ...     fit = lm("mpg ~ wt^2", data=data("mtcars"))
    """


def is_internal(frame: FrameType) -> bool:
    """Whether a frame of execution runs rstyle's own code."""
    return str(frame.f_globals.get("__name__")).startswith("rstyle.") and not (
        frame.f_code.co_filename.startswith("<doctest")
    )


def warn(text: str) -> None:
    """Warn, and point at the user's line however deep inside rstyle the cause is."""
    frame, level = sys._getframe(1), 2
    while frame.f_back is not None and is_internal(frame):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, RStyleWarning, stacklevel=level)


def message(text: str) -> None:
    """Tell the user something on stderr."""
    print(text, file=sys.stderr)


def suggestion(name: object, known: Iterable[str]) -> str:
    """The sentence " Did you mean 'x'?" for the nearest known name, or "" if none is near."""
    by_folded = {str(candidate).lower(): candidate for candidate in known}
    close = get_close_matches(str(name).lower()[:200], by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""
