"""Numbers as R formats them."""

import math
from collections.abc import Sequence

from ..core.arithmetic import EPSILON, significant_digits
from ..core.options import settings


def number_format(finite: Sequence[float], digits: int, nsmall: int = 0, other: int = 0) -> str:
    """The %-format that R chooses for finite numbers that are shown together.

    It has the fewest digits with which each number shows as it would to `digits` significant
    digits, and is fixed unless scientific notation is narrower. `other` is the width of the
    widest NA or Inf beside them.
    """
    left, decimals, significant, negative, lowest, highest = 1, 0, 1, 0, 0, 0
    for value in finite:
        if not value:
            continue
        size = abs(value)
        needed, power = significant_digits(size, digits)
        whole = power + 1 if power > 0 else 1
        if (
            needed == 1
            and 0 < power <= 22
            and size < 10.0**power - 0.5 / 10 ** max(digits - power, 0)
        ):
            whole -= 1  # 99999 is 1e+05 to three digits, yet has five in fixed notation.
        if value < 0:
            negative = 1
            whole += 1
        if whole > left:
            left = whole
        if needed - power - 1 > decimals:
            decimals = needed - power - 1
        if needed > significant:
            significant = needed
        if power > highest:
            highest = power
        elif power < lowest:
            lowest = power
    exponent_width = 5 if highest >= 100 or lowest <= -100 else 4
    scientific_width = negative + significant + (significant > 1) + exponent_width
    if left + decimals + (decimals > 0) <= scientific_width + settings().scipen:
        decimals = max(decimals, nsmall)
        return f"%{max(left + decimals + (decimals > 0), other)}.{decimals}f"
    return f"%{max(scientific_width, other)}.{significant - 1}e"


def format_numbers(
    values: Sequence[float], digits: int | None = None, *, nsmall: int = 0, na: str = "NA"
) -> list[str]:
    """R's ``format`` of a vector: common decimals and a common width. NaN reads `na`."""
    finite = list(filter(math.isfinite, values))
    digits = digits or settings().digits
    if len(finite) == len(values):
        form = number_format(finite, digits, nsmall)
        return [form % (value + 0.0) for value in values]  # Adding 0 turns -0 into 0.
    words = [None if math.isfinite(value) else _word(value, na) for value in values]
    width = max(len(word) for word in words if word is not None)
    form = number_format(finite, digits, nsmall, width)
    if finite:
        width = len(form % (finite[0] + 0.0))
    return [
        form % (value + 0.0) if word is None else word.rjust(width)
        for value, word in zip(values, words, strict=True)
    ]


def format_number(
    value: float, digits: int | None = None, *, nsmall: int = 0, na: str = "NA"
) -> str:
    """R's ``format`` of one number, which is also what ``cat`` writes."""
    return format_numbers([value], digits, nsmall=nsmall, na=na)[0]


def format_c(value: float, digits: int, style: str = "g", *, na: str = "NaN") -> str:
    """R's ``formatC``, which is C's ``%g``, ``%f`` or ``%e``; a word is padded to `digits` + 1."""
    if math.isfinite(value):
        return f"{value:{digits + 1 if style == 'g' else 1}.{digits}{style}}"
    return _word(value, na).rjust(digits + 1)


def _word(value: float, na: str) -> str:
    return na if value != value else "Inf" if value > 0 else "-Inf"


def format_p_values(
    values: Sequence[float], digits: int, *, eps: float = EPSILON, na: str = "NA"
) -> list[str]:
    """R's ``format.pval``: small and large p-values are formatted apart, and tiny ones bounded."""
    texts = [na] * len(values)
    groups: tuple[list[int], list[int]] = ([], [])
    for position, value in enumerate(values):
        if value >= eps:
            power = math.floor(math.log10(value)) if 0 < value < math.inf else -50
            groups[power >= -3 or (power == -4 and digits > 1)].append(position)
    widest = 0
    for group in filter(None, groups):
        for position, text in zip(
            group, format_numbers([values[i] for i in group], digits), strict=True
        ):
            texts[position] = text
            widest = max(widest, len(text))
    tiny = [position for position, value in enumerate(values) if value < eps]
    if tiny:
        digits = max(1, digits - 2)
        if widest and digits > 1 and digits + 6 > widest:
            digits = max(1, widest - 7)
        bound = ("<" if digits == 1 and widest <= 6 else "< ") + format_number(eps, digits)
        for position in tiny:
            texts[position] = bound
    return texts


def percent_labels(probabilities: Sequence[float], separator: str = " ") -> list[str]:
    """The headings of an interval's columns, such as ``2.5 %`` and ``97.5 %``."""
    percents = [100 * probability for probability in probabilities]
    needs = (significant_digits(percent, 3) for percent in percents)
    decimals = max(0, *(count - 1 - power for count, power in needs))
    return [f"{percent:.{decimals}f}{separator}%" for percent in percents]
