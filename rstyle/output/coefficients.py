"""Tables of estimates and tests: R's ``printCoefmat``."""

import math
from collections.abc import Collection, Sequence

from ..core.arithmetic import r_round, zapsmall
from ..core.options import settings
from .layout import grid, padded
from .numbers import format_numbers, format_p_values
from .strings import escaped, single_quoted, wrapped

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."), (1, " "))


def stars(p_value: float) -> str:
    """The significance code of a p-value."""
    for bound, code in _STARS:
        if p_value <= bound:
            return code
    return ""


def stars_legend() -> str:
    """The lines that explain the stars."""
    codes = "0 " + " ".join(f"{single_quoted(code)} {bound}" for bound, code in _STARS)
    width = settings().width
    if width < len(codes):
        lines = "".join(f"  {line}\n" for line in wrapped(codes, width - 4))
        return f"---\nSignif. codes:  \n{lines}"
    fits = len("Signif. codes:  ") + len(codes) <= width
    return f"---\nSignif. codes:  {'' if fits else chr(10)}{codes}\n"


def coefficient_table(
    columns: Sequence[Sequence[float]],
    row_names: Sequence[str],
    column_names: Sequence[str],
    *,
    digits: int,
    signif_stars: bool | None = None,
    estimates: Sequence[int] = (0, 1),
    statistics: Sequence[int] = (2,),
    zapped: Sequence[int] = (),
    has_p_value: bool = True,
    na: str = "NA",
    undefined: Collection[tuple[int, int]] = (),
) -> str:
    """Format a table given as lists of floats, one per column.

    The `estimates` columns share their decimals, `statistics` are rounded as test statistics,
    `zapped` ones lose their negligible digits, and the last holds p-values if `has_p_value`.
    NaN reads `na`, except in the (row, column) cells of `undefined`, where R has NaN.
    """
    rows = len(row_names)
    test_digits = max(1, min(5, digits - 1))
    values = [zapsmall(c, digits) if j in zapped else c for j, c in enumerate(columns)]
    cells: list[list[str]] = [[] for _ in values]

    def format_together(group: Sequence[int], places: int) -> None:
        texts = format_numbers(
            r_round([v for j in group for v in values[j]], places).tolist(), digits
        )
        for position, j in enumerate(group):
            cells[j] = texts[position * rows : (position + 1) * rows]

    sizes = [abs(v) for j in estimates for v in values[j] if v and math.isfinite(v)]
    if estimates:
        leading = 1 + math.floor(math.log10(min(sizes))) if sizes else 1
        format_together(estimates, max(1, digits - leading))
    if statistics:
        format_together(statistics, test_digits)
    plain = [j for j in range(len(values) - has_p_value) if j not in statistics]
    for j in plain:
        cells[j] = cells[j] or format_numbers(values[j], digits)
    # A value that is not zero must not read as zero.
    lost = [(i, j) for j in plain for i, v in enumerate(values[j]) if v and _is_zero(cells[j][i])]
    if lost:
        texts = format_numbers([values[j][i] for i, j in lost], max(1, digits - 1))
        for (i, j), text in zip(lost, texts, strict=True):
            cells[j][i] = text

    if has_p_value:
        cells[-1] = format_p_values(values[-1], test_digits)
    for j, column in enumerate(values):
        for i, value in enumerate(column):
            if value != value:
                cells[j][i] = "NaN" if (i, j) in undefined else na

    names, legend = list(column_names), ""
    wanted = settings().show_signif_stars if signif_stars is None else signif_stars
    if has_p_value and wanted and any(p < 0.1 for p in values[-1]):
        cells.append(padded([stars(p) for p in values[-1]], right=False))
        names.append("")
        legend = stars_legend()
    return grid(cells, [escaped(name) for name in row_names], names) + legend


def _is_zero(text: str) -> bool:
    return not text.strip(" -0.e+")
