"""``read_table`` and its kin."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from ..core.checks import check_count, check_flag, shown
from ..core.coercion import as_vector
from ..core.errors import InputError
from ..core.public import public
from .factors import as_text
from .file_body import Body, checked_rows
from .file_frame import assembled, column_classes, typed_column
from .file_layout import WHITESPACE, Layout, decimal_mark, find_layout
from .file_text import Disk, decoded, doubled_quotes, first_lines, quote_mark, skipped, uncommented

_SAMPLE_CHARACTERS = 1 << 17


class _Habits(NamedTuple):
    """What a reader takes where neither the arguments nor the file say otherwise."""

    sep: str
    dec: str
    header: bool | None


class _Request(NamedTuple):
    """A reader's arguments, checked."""

    habits: _Habits
    header: bool | None
    sep: str | None
    quote: str | None
    dec: str | None
    comment_char: str | None
    skip: int
    nrows: int | None
    fill: bool
    na_strings: Sequence[str]
    col_names: Sequence[str] | None
    colClasses: Any
    factors: bool


def _reader(name: str, habits: _Habits, doc: str) -> Callable[..., pd.DataFrame]:
    def read(
        file: Any = None,
        header: bool | None = habits.header,
        sep: str | None = None,
        quote: str | None = None,
        dec: str | None = None,
        *,
        row_names: Any = None,
        col_names: Sequence[str] | None = None,
        na_strings: str | Sequence[str] = "NA",
        colClasses: Any = None,
        nrows: int = -1,
        skip: int = 0,
        check_names: bool = True,
        fill: bool = False,
        comment_char: str | None = None,
        stringsAsFactors: bool = False,
        fileEncoding: str = "UTF-8",
        text: str | None = None,
    ) -> pd.DataFrame:
        for argument, value in (("sep", sep), ("dec", dec), ("comment_char", comment_char)):
            if (
                not isinstance(value, str | None)
                or len((value or "").encode()) > 1
                or value == "\n"
            ):
                raise InputError(f"`{argument}` must be one ASCII character, not {shown(value)}.")
        request = _Request(
            habits=habits,
            header=None if header is None else check_flag("header", header),
            sep=sep,
            quote=quote,
            dec=dec,
            comment_char=comment_char,
            skip=check_count("skip", skip),
            nrows=check_count("nrows", nrows, at_least=-1) if nrows not in (-1, 0) else None,
            fill=check_flag("fill", fill),
            na_strings=as_text(as_vector(na_strings, "na_strings")).levels,
            col_names=col_names,
            colClasses=colClasses,
            factors=check_flag("stringsAsFactors", stringsAsFactors),
        )
        start = first_lines(file, fileEncoding) if text is None else None
        fields = None if start is None else _fields(request, *start)
        fields = fields or _fields(
            request, decoded(file, fileEncoding) if text is None else str(text)
        )
        assert fields is not None
        return assembled(*fields, row_names, check_flag("check_names", check_names))

    read.__name__ = read.__qualname__ = name
    read.__doc__ = doc
    return public(read)


def _fields(
    asked: _Request, text: str, disk: Disk | None = None
) -> tuple[dict[int, Any], list[str | None]] | None:
    """Each field's array and name. With `disk`, `text` is only the start; None asks for all."""
    habits, sep = asked.habits, asked.sep
    spaced = habits.sep == WHITESPACE
    content, line = skipped(text, asked.skip)
    if declared := re.match(r'"?sep=([\t -~])"?[^\w\n]*\n', content):  # Excel's first line.
        sep, content, line = sep or declared[1], content[declared.end() :], line + 1
    quote = quote_mark(content, asked.quote, (habits.sep if sep is None else sep) == WHITESPACE)
    plain = uncommented(doubled_quotes(content, quote), asked.comment_char, quote, spaced)
    if disk is not None:
        if plain != content or asked.comment_char or len(plain) < _SAMPLE_CHARACTERS:
            return None
        disk = replace(disk, has_comments=spaced)
    sample = plain[: max(_SAMPLE_CHARACTERS, 8 * plain.find("\n"))]
    layout = find_layout(
        sample, line, len(sample) == len(plain), sep, habits.sep, quote, asked.header
    )
    list(checked_rows(layout.body[: asked.nrows], layout.width, quote, asked.fill))
    names = _column_names(layout, asked.col_names)
    if layout.header is not None:
        plain, _ = skipped(plain, layout.header.last_line - line + 1)
        line = layout.header.last_line + 1
    if disk is not None and any(
        above.count('"') % 2 for above in text.split("\n", line)[: line - 1]
    ):
        return None  # pandas would skip past the end of such a line.

    usual = habits.dec if asked.dec is None and asked.sep is None else None
    marks = _decimal_marks(layout, asked.na_strings, usual) or [asked.dec or habits.dec]
    body = Body(plain, line, layout, quote, marks, asked.na_strings, asked.fill, asked.nrows, disk)
    classes = column_classes(asked.colClasses, names)
    columns = body.columns(classes) if layout.body else [pd.Series([], dtype=object)] * len(names)
    if columns is None:
        return None
    return {
        j: typed_column(column, j, body, classes.get(j), asked.factors, names[j] or f"V{j + 1}")
        for j, column in enumerate(columns)
        if classes.get(j) != "NULL"
    }, names


def _decimal_marks(layout: Layout, missing: Sequence[str], usual: str | None) -> list[str]:
    """The decimal marks to try, if they are to be found from the file."""
    if usual is None:
        return []
    if layout.sep == ",":
        return ["."]
    rows = [row for row in layout.body if len(row.cells) == layout.width]
    plain = any(not quoted for row in rows for quoted in row.quoted)
    columns = [
        [
            cell
            for row in rows
            if (cell := row.cells[j]) and cell not in missing and not (plain and row.quoted[j])
        ]
        for j in range(layout.width)
    ]
    mark = decimal_mark(columns, layout.sep, usual)
    return [mark] if mark else [",", "."] if layout.sep == ";" else [usual]


def _column_names(layout: Layout, given: Sequence[str] | None) -> list[str | None]:
    """A name per field. A column of row names, or one that is only a last separator, has None."""
    header = layout.header
    names: list[str | None] = [f"V{j}" for j in range(1, layout.width + 1)]
    if header is not None:
        names = [None] * layout.has_row_names + list(header.cells)
        if len(names) == layout.width - 1 and all(row.filled < layout.width for row in layout.body):
            names.append("")
        if len(names) != layout.width:
            raise InputError(
                f"Line {header.line} has {len(header.cells)} names, but the rows have "
                f"{layout.width} fields. If it is a title, give `skip={header.last_line}`; "
                "otherwise check `sep=`."
            )
    if given is not None:
        named = [str(name) for name in as_text(as_vector(given, "col_names")).strings()]
        if len(named) != layout.width - layout.has_row_names:
            raise InputError(
                f"`col_names` has {len(named)} names for {layout.width - layout.has_row_names} "
                "columns."
            )
        names[layout.has_row_names :] = named
    return names


read_table = _reader(
    "read_table",
    _Habits(WHITESPACE, ".", None),
    """Read a table of text. There is a header if `header` says so, or if it is one name short.

    With no `sep` or `dec`, they are found from the file. See docs/data.md for the rules.

    >>> rprint(read_table(text="x y\\n1 a\\n2 b", header=True))
      x y
    1 1 a
    2 2 b
    """,
)
read_csv = _reader(
    "read_csv",
    _Habits(",", ".", True),
    """`read_table` for a file with a header and, unless it shows otherwise, commas.

    >>> rstr(read_csv(text="x,y\\n1.5,a"))
    'data.frame':	1 obs. of  2 variables:
     $ x: num 1.5
     $ y: chr "a"
    """,
)
read_csv2 = _reader(
    "read_csv2",
    _Habits(";", ",", True),
    """`read_table` for a file with a header, semicolons and decimal commas.

    >>> rprint(read_csv2(text="x;y\\n1,5;a"))
        x y
    1 1.5 a
    """,
)
read_delim = _reader(
    "read_delim",
    _Habits("\t", ".", True),
    """`read_table` for a file with a header and tabs.

    >>> rprint(read_delim(text="x\\ty\\n1.5\\ta"))
        x y
    1 1.5 a
    """,
)
