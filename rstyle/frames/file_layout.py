"""Working out how a text file is laid out, from its first lines.

The questions are the separator, the decimal mark, where the header is, and whether rows have names.
Where the lines allow two answers, the error names the argument that settles it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from ..core.errors import InputError
from .cell_types import GROUPED

WHITESPACE = ""
_SEPARATORS = (",", ";", "\t", "|")
_SAMPLE_RECORDS = 200
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_YEAR = re.compile(r"(?:1[89]|2[01])\d\d")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Record(NamedTuple):
    """One row of the file: the lines that it starts and ends on, from 1, and its cells."""

    line: int
    last_line: int
    cells: list[str]
    quoted: list[bool]

    @property
    def filled(self) -> int:
        """The number of cells, less the empty ones at the end."""
        return next(
            (j + 1 for j in reversed(range(len(self.cells))) if self.cells[j] or self.quoted[j]), 0
        )


@dataclass(frozen=True)
class Layout:
    """How to read a file. `body` is its first rows of data, each with `width` cells."""

    sep: str
    header: Record | None
    body: list[Record]
    width: int
    titles: int = 0
    doubt: str | None = None

    @property
    def has_row_names(self) -> bool:
        """Whether the header is one name short because each row starts with its own name."""
        if self.header is None or len(self.header.cells) != self.width - 1:
            return False
        # A separator at the end of each row also makes the header look short.
        return any(row.filled == self.width for row in self.body) or all(
            r.quoted[0] for r in self.body
        )


@cache
def _field_pattern(sep: str, quote: str) -> re.Pattern[str]:
    q = re.escape(quote)
    space = "[ ]*" if sep == "\t" else "[ \t]*" if sep != " " else ""
    stop = re.escape(sep) or " \t"
    quoted = f"{q}((?:[^{q}]|{q}{q})*+){q}(?={space}(?:[{stop}\n]|\\Z))" if quote else "(?!)()"
    end = f"{space}(?:({stop})|\n|\\Z)" if sep else "(?:[ \t]*(?:\n|\\Z)|([ \t]+))"
    return re.compile(f"{space}(?:{quoted}|([^{stop}\n]*+)){end}")


def records(text: str, sep: str, quote: str, first_line: int) -> Iterator[Record]:
    """The rows of `text` that are not empty. Unquoted cells lose the spaces round them."""
    start = line = first_line
    cells: list[str] = []
    quoted: list[bool] = []
    for match in _field_pattern(sep, quote).finditer(text):
        inside, bare, separator = match.groups()
        quoted.append(inside is not None)
        if inside is None:
            cells.append(bare.strip(" \t"))
        else:
            cells.append(inside.replace(quote * 2, quote))
            line += inside.count("\n")
        if separator is None:
            if any(cells) or (len(cells) == 1 and quoted[0]):
                yield Record(start, line, cells, quoted)
            cells, quoted = [], []
            start = line = line + 1


def find_layout(
    text: str,
    first_line: int,
    whole: bool,
    sep: str | None,
    usual: str,
    quote: str,
    header: bool | None,
) -> Layout:
    """The layout of a file that starts with `text`. `usual` is the reader's own separator."""
    candidates = (
        [sep] if sep is not None else [usual, *(s for s in _SEPARATORS if s != usual and s in text)]
    )
    layouts = []
    for candidate in candidates:
        rows = list(islice(records(text, candidate, quote, first_line), _SAMPLE_RECORDS))
        rows = rows if whole or len(rows) in (1, _SAMPLE_RECORDS) else rows[:-1]
        if rows:
            layouts.append(_arranged(rows, candidate, header))
    if not layouts:
        raise InputError("The file has no lines to read.")
    # A tie keeps the usual separator first.
    ranked = sorted(layouts, key=_merit, reverse=True) if len(layouts) > 1 else layouts
    best = ranked[0]
    if len(ranked) > 1 and best.sep != usual and _merit(ranked[1]) == _merit(best):
        raise InputError(
            f"The file could be separated by {best.sep!r} or by {ranked[1].sep!r}. Say which with "
            "`sep=`."
        )
    if best.doubt is not None:
        raise InputError(best.doubt)
    return best


def _merit(layout: Layout) -> tuple[object, ...]:
    """A separator is the better if it splits rows evenly into cells that are numbers."""
    rows = layout.body or [row for row in [layout.header] if row]
    cells = [cell for row in layout.body[:50] for cell in row.cells if cell]
    numbers = sum(map(_is_number, cells)) / max(1, len(cells))
    even = sum(len(row.cells) == layout.width for row in rows) / len(rows)
    if layout.width == 1:  # One column is the answer if it is numbers, or if nothing else fits.
        return (numbers > 0.5 or 0.5, even > 0.5, True, 0, even, numbers)
    plain = layout.doubt is None
    return (
        1 if even > 0.5 else 0,
        True,
        plain,
        -layout.titles,
        even,
        numbers,
        layout.sep != WHITESPACE,
    )


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _looks_like_header(row: Record, below: list[Record]) -> bool:
    """Whether `row` has words above every column of numbers, and there is such a column."""
    numeric = [
        cell
        for j, cell in enumerate(row.cells[:200])
        if (
            column := [
                r.cells[j] for r in below[:20] if j < len(r.cells) and r.cells[j] not in ("", "NA")
            ]
        )
        and all(map(_is_number, column))
    ]
    return any(numeric) and not any(
        _is_number(cell) or cell in ("NA", "NaN", ".") for cell in numeric
    )


def _could_be_titles(above: list[Record], row: Record, width: int, full: int) -> bool:
    """Whether the lines `above` are sparse enough for titles, and `row` could name the columns."""
    named = row.cells[: row.filled]
    numbers = list(filter(_is_number, named))
    if all(r.filled == 1 for r in above) and full > 2 and not _is_number(named[0]):
        # A line that is as wide as the rows may be their header, unless years head the columns.
        return all(len(r.cells) != width or " " in r.cells[0] for r in above) or all(
            map(_YEAR.fullmatch, numbers)
        )
    return not numbers and all(
        2 * r.filled <= full and (len(r.cells) != width or r.filled == 1) for r in above
    )


def _arranged(rows: list[Record], sep: str, header: bool | None) -> Layout:
    """Find the header, and any titles above it, among rows split at `sep`."""
    counts = Counter(len(row.cells) for row in rows)
    first = rows[0]
    width = max(
        counts, key=lambda n: (counts[n], n == len(first.cells) + 1, n > 1, n == len(first.cells))
    )
    start = next(i for i, row in enumerate(rows) if len(row.cells) == width)
    if header is False or (header is None and start == 0):
        return Layout(sep, None, rows, width)

    if start == 1 and len(first.cells) == width - 1:
        layout = Layout(sep, first, rows[1:], width)
        apart = rows[1].line > first.last_line + 1
        second_header = _looks_like_header(rows[1], rows[2:])
        if not (apart and second_header):
            if second_header or (width == 2 and not first.quoted[0] and layout.has_row_names):
                doubt = (
                    f"Line {first.line} has one field fewer than the lines below it. If it is a "
                    f"title, give `skip={first.last_line}`. If it is the header, and each row "
                    "starts with its name, quote its names. If a separator is a decimal comma, "
                    "give `sep=` and `dec=`."
                )
                return Layout(sep, first, rows[1:], width, doubt=doubt)
            return layout

    # A spreadsheet pads a title with separators, so count the cells that are filled.
    full = max(row.filled for row in rows[start:] if len(row.cells) == width)
    top = next(
        i
        for i, row in enumerate(rows)
        if len(row.cells) == width and (row.filled == full or 2 * row.filled > max(full, 2))
    )
    if top and header:
        below = Layout(sep, rows[top], rows[top + 1 :], width, titles=top)
        if _looks_like_header(rows[top], rows[top + 1 :]):
            return below
        if _could_be_titles(rows[:top], rows[top], width, full):
            one_name = top == 1 and len(first.cells) == width and " " not in first.cells[0]
            if not one_name or rows[1].line > first.last_line + 1:
                return below
            doubt = (
                f"Line {first.line} has only {first.cells[0]!r:.40}. If it is a title, give "
                f"`skip={first.last_line}`. If it is the header, name its other columns."
            )
            return replace(below, doubt=doubt)
    if header is None:
        return Layout(sep, None, rows, width)
    return Layout(sep, first, rows[1:], width if start else len(first.cells))


def decimal_mark(columns: list[list[str]], sep: str, usual: str) -> str | None:
    """The decimal mark that columns of numbers show, or None if they show none."""
    examples: dict[str, list[str]] = {".": [], ",": []}
    for column in columns:
        if all(map(_is_number, column)):
            for mark, cells in examples.items():
                cells += [cell for cell in column if mark in cell]
        for grouped in filter(None, map(GROUPED.fullmatch, column)):
            if grouped[2]:  # As in 1.234,5, which leaves no doubt.
                return grouped[2]
    sure = {
        m: next((c for c in cells if not _MAYBE_THOUSANDS.fullmatch(c)), None)
        for m, cells in examples.items()
    }
    if sure["."] and sure[","]:
        raise InputError(
            f"The file has both {sure['.']} and {sure[',']}. Give its decimal mark with `dec=`."
        )
    for mark in ".,":
        if sure[mark]:
            return mark
    seen = [mark for mark, cells in examples.items() if cells]
    if len(seen) == 1 and seen[0] in (("," if sep == ";" else "."), usual):
        return seen[0]
    if seen:
        raise InputError(
            f"{examples[seen[-1]][0]} could have a decimal mark or a thousands separator. "
            "Give the file's decimal mark with `dec=`."
        )
    return None
