"""R's global options."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from .checks import check_choice, check_count, check_flag, shown
from .errors import InputError
from .public import public

CONTRASTS = ("contr.treatment", "contr.sum", "contr.helmert", "contr.poly", "contr.SAS")


@dataclass(frozen=True)
class Settings:
    """The value of every option."""

    digits: int = 7
    width: int = 80
    scipen: int = 0
    max_print: int = 99999
    show_signif_stars: bool = True
    useFancyQuotes: bool = True
    contrasts: tuple[str, str] = ("contr.treatment", "contr.poly")


_settings = Settings()


def settings() -> Settings:
    """The options now in force."""
    return _settings


class Options:
    """The options after a call of `options`. Leaving a ``with`` block undoes that call."""

    def __init__(self, previous: dict[str, Any]) -> None:
        self._previous = previous
        self._settings = _settings

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("_settings"), name)

    def __enter__(self) -> Options:
        return self

    def __exit__(self, *exception: object) -> None:
        global _settings
        _settings = replace(_settings, **self._previous)

    def __repr__(self) -> str:
        return repr(self._settings).replace("Settings", "options", 1)


@public
def options(
    *,
    digits: int | None = None,
    width: int | None = None,
    scipen: int | None = None,
    max_print: int | None = None,
    show_signif_stars: bool | None = None,
    useFancyQuotes: bool | None = None,
    contrasts: Sequence[str] | None = None,
) -> Options:
    """Set options for the process, or for a ``with`` block; the result has their values.

    `contrasts` names the coding of unordered and of ordered factors.

    >>> with options(digits=3):
    ...     rprint(2 / 3)
    [1] 0.667
    >>> options().digits
    7
    """
    global _settings
    changes: dict[str, Any] = {}
    for name, value, low, high in [
        ("digits", digits, 1, 22),
        ("width", width, 10, 10000),
        ("scipen", scipen, -9, 9999),
        ("max_print", max_print, 1, None),
    ]:
        if value is not None:
            changes[name] = check_count(name, value, at_least=low, at_most=high)
    for name, flag in [
        ("show_signif_stars", show_signif_stars),
        ("useFancyQuotes", useFancyQuotes),
    ]:
        if flag is not None:
            changes[name] = check_flag(name, flag)
    if contrasts is not None:
        if not isinstance(contrasts, list | tuple) or len(contrasts) != 2:
            raise InputError(
                "`contrasts` must name two codings, for unordered and for ordered factors, "
                f'such as ["contr.sum", "contr.poly"], not {shown(contrasts)}.'
            )
        changes["contrasts"] = tuple(check_choice("contrasts", c, CONTRASTS) for c in contrasts)
    previous = {name: getattr(_settings, name) for name in changes}
    _settings = replace(_settings, **changes)
    return Options(previous)
