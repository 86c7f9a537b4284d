"""Models side by side, as text, Markdown, LaTeX or HTML."""

import math
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
lazy from tabulate import tabulate

from ..core.checks import check_choice, check_count, check_flag, shown
from ..core.errors import InputError, InputTypeError
from ..core.public import is_ours, public
from ..output.coefficients import stars
from ..output.strings import escaped

_FORMATS = {"text": "simple", "markdown": "pipe", "latex": "latex_raw", "html": "html"}
_STATISTICS = {
    "nobs": "Observations",
    "r.squared": "R-squared",
    "adj.r.squared": "Adj. R-squared",
    "sigma": "Residual std. error",
    "logLik": "Log-likelihood",
    "AIC": "AIC",
    "BIC": "BIC",
}
_LATEX = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        **{char: f"{{{char}}}" for char in "[]*"},  # After a row's \\ these would be its options.
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)


class Markup(str):
    """A table's source. A notebook renders it, and the prompt shows it without quotes."""

    kind = "text"

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str | None:
        return str(self) if self.kind == "html" else None

    def _repr_markdown_(self) -> str | None:
        return str(self) if self.kind == "markdown" else None


def _as_text(text: str, kind: str) -> str:
    """Text that stays text. tabulate itself escapes HTML."""
    text = escaped(text).replace("\\\\", "\\")
    if kind == "markdown":
        return re.sub(r"([\\`*_\[\]<>|&~$^@:])", r"\\\1", text)
    return re.sub("-(?=-)", "-{}", text.translate(_LATEX)) if kind == "latex" else text


def _number(value: float, digits: int) -> str:
    if not math.isfinite(value):
        return "NA"
    too_small = 0 < abs(value) < 10 ** (1 - digits)
    return (
        f"{value:.{max(digits - 1, 1)}g}"
        if too_small or abs(value) >= 1e9
        else f"{value:.{digits}f}"
    )


def _coefficients(fit: Any, position: int) -> pd.DataFrame:
    """A fit's `tidy` table, indexed by term."""
    table = fit.tidy() if is_ours(type(fit)) and hasattr(fit, "tidy") else None
    if table is None or not {"term", "estimate"} <= set(table.columns):
        raise InputTypeError(f"Model {position} must be a fit with coefficients, not {shown(fit)}.")
    terms = table["term"].astype(str)
    if "response" in table:
        terms = table["response"].astype(str) + ":" + terms
    if terms.duplicated().any():
        raise InputError(
            f"Model {position} has several estimates of `{terms[terms.duplicated()].iloc[0]}`. Fit "
            "it at one penalty."
        )
    return table.set_index(terms)


def _cells(table: pd.DataFrame, term: str, digits: int, starred: bool) -> tuple[str, str]:
    """A term's estimate, and its standard error to go below."""
    if term not in table.index:
        return "", ""
    row = table.loc[term]
    error, p_value = row.get("std.error", math.nan), row.get("p.value", math.nan)
    code = stars(p_value).strip(" .") * starred
    return _number(row["estimate"], digits) + code, f"({_number(error, digits)})" * math.isfinite(
        error
    )


@public
def model_table(
    *fits: Any,
    format: str = "text",
    names: Sequence[str] | None = None,
    digits: int = 3,
    signif_stars: bool = True,
) -> Markup:
    """Estimates, standard errors and measures of fit, with a column per model.

    `format` is "text", "markdown", "latex" or "html". Stars mark p-values up to 0.001, 0.01
    and 0.05.

    >>> cars = data("cars")
    >>> model_table(lm("dist ~ 1", cars), lm("dist ~ speed", cars), names=["mean", "line"])
                              mean      line
    -------------------  ---------  --------
    (Intercept)          42.980***  -17.579*
                           (3.644)   (6.758)
    speed                           3.932***
                                     (0.416)
    Observations                50        50
    ...
    """
    kind = check_choice(
        "format", format.lower() if isinstance(format, str) else format, list(_FORMATS)
    )
    digits, starred = (
        check_count("digits", digits, at_least=1, at_most=15),
        check_flag("signif_stars", signif_stars),
    )
    if len(fits) == 1 and isinstance(fits[0], list | tuple):
        fits = tuple(fits[0])
    if not fits:
        raise InputError("model_table() needs at least one fitted model.")
    headings = (
        [f"Model {i}" for i in range(1, len(fits) + 1)] if names is None else [*map(str, names)]
    )
    if len(headings) != len(fits):
        raise InputError(f"`names` has {len(headings)} names for {len(fits)} models.")

    tables = [_coefficients(fit, position) for position, fit in enumerate(fits, 1)]
    spellings: dict[tuple[str, ...], str] = {}  # `a:b` and `b:a` share a row.
    for table in tables:
        shared = [spellings.setdefault(tuple(sorted(t.split(":"))), t) for t in table.index]
        if len(set(shared)) == len(shared):
            table.index = pd.Index(shared)
    rows = []
    for term in dict.fromkeys(term for table in tables for term in table.index):
        estimates, errors = zip(
            *(_cells(table, term, digits, starred) for table in tables), strict=True
        )
        rows += [[term, *estimates], *[["", *errors]] * any(errors)]
    measures: list[Any] = [
        fit.glance().iloc[0].dropna() if hasattr(fit, "glance") else {} for fit in fits
    ]
    for key, label in _STATISTICS.items():
        cells = [
            "" if key not in m else f"{m[key]:.0f}" if key == "nobs" else _number(m[key], digits)
            for m in measures
        ]
        rows += [[label, *cells]] * any(cells)

    result = Markup(
        tabulate(
            [[_as_text(cell, kind) for cell in row] for row in rows],
            ["", *(_as_text(heading, kind) for heading in headings)],
            tablefmt=_FORMATS[kind],
            disable_numparse=True,
            colalign=["left", *["right"] * len(fits)],
        )
    )
    result.kind = kind
    return result
