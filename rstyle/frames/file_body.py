"""Parsing a file's rows with pandas, and making sure that it lost and merged none.

pandas pads a short row, keeps spaces after a cell and runs past a quote that does not close. Where
its result leaves room for any of these, the rows are split again, slowly, by `records`.
"""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.records import record
from .cell_types import INTEGER, LARGEST_EXACT, are_doubles, could_convert
from .file_layout import Layout, Record, records
from .file_text import Disk

_SAMPLED = 1 << 16
_ZERO_PADDED = re.compile(r"0\d")
_EDGE = "\0"  # Stands between joined cells, since no cell can hold it.
_KEPT = "\ue000"  # Marks a quoted "NA", which is text, until pandas has passed it.


@record
class Body:
    """The text of a file's rows, from `first_line` on, and the rules for reading it.

    With `disk`, `text` is only the first rows, and pandas reads the file itself.
    """

    text: str
    first_line: int
    layout: Layout
    quote: str
    marks: Sequence[str]
    na_strings: Sequence[str]
    fill: bool
    nrows: int | None
    disk: Disk | None

    @cached_property
    def samples(self) -> list[list[tuple[str, bool]]]:
        """The first known cells of each column, and whether each was quoted."""
        columns: list[list[tuple[str, bool]]] = [[] for _ in range(self.layout.width)]
        for row in self.layout.body:
            for column, cell, quoted in zip(columns, row.cells, row.quoted, strict=False):
                if (quoted and cell in ("", "NA")) or (cell and cell not in self.na_strings):
                    column.append((cell, quoted))
        return columns

    @cached_property
    def quoted(self) -> set[int]:
        """The columns whose quotes say that they are text."""
        if not self._quotes_mark_text:
            return set()
        return {j for j, cells in enumerate(self.samples) if cells and all(q for _, q in cells)}

    @cached_property
    def wordy(self) -> set[int]:
        """The columns that are plainly text."""
        starts = ([cell for cell, _ in cells[:20]] for cells in self.samples)
        return {
            j for j, cells in enumerate(starts) if 2 * sum(map(could_convert, cells)) < len(cells)
        }

    def columns(self, as_text: Collection[int]) -> list[pd.Series] | None:
        """Each column as numbers, or as text; None if the whole text is needed to be sure."""
        numeric = {
            j
            for j, cells in enumerate(self.samples)
            if j not in as_text
            and j not in self.quoted
            and cells
            and are_doubles([cell for cell, _ in cells], self.marks[0])
        }
        inferred = numeric | self.wordy.difference(as_text)  # pandas is fastest left to itself.
        if self.disk is not None:
            return self._parsed(self.text, inferred, trusted=False)
        text = self._protected() if self._quotes_mark_text else self.text
        found = self._parsed(text, inferred, trusted=False)
        found = found or self._parsed(self._respelt(text), inferred, trusted=True)
        if found is None:
            raise InputError(
                'The file cannot be split into rows. Check `sep=`, or give `quote=""`.'
            )
        if len(text) == len(self.text):
            return found
        return [c.str.removeprefix(_KEPT) if _is_text(c) and c.notna().any() else c for c in found]

    @cached_property
    def _quotes_mark_text(self) -> bool:
        """Whether a quoted cell is text, which it need not be in a file that quotes every cell."""
        if not all(quoted for cells in self.samples for _, quoted in cells):
            return True
        header = self.layout.header
        named = self.layout.has_row_names or (header is not None and not header.cells[0])
        for sample in self.samples[named:]:
            cells = [cell for cell, _ in sample if cell and cell not in self.na_strings]
            numbers = cells and are_doubles(cells, self.marks[0])
            if numbers and not any(map(_ZERO_PADDED.match, cells)):
                return False
        return True

    def _protected(self) -> str:
        text, sep = self.text, re.escape(self.layout.sep) or " \t"
        if "NA" not in self.na_strings or not self.quote or self.quote not in text or _KEPT in text:
            return text
        cell = re.escape(f"{self.quote}NA{self.quote}")
        whole_cell = f"{cell}(?<![^{sep}\n]{cell})(?![^{sep}\n])"
        return re.sub(whole_cell, lambda match: match[0][0] + _KEPT + match[0][1:], text)

    def _respelt(self, text: str) -> str:
        """The rows, checked one by one, in the plainest spelling."""
        sep, quote, width = self.layout.sep, self.quote, self.layout.width
        rows = islice(records(text, sep, quote, self.first_line), self.nrows)
        lines = []
        for row in checked_rows(rows, width, quote, self.fill):
            cells = row.cells + [""] * (width - len(row.cells))
            if quote:
                cells = [quote + cell.replace(quote, 2 * quote) + quote for cell in cells]
            lines.append((sep or " ").join(cells))
        return "\n".join(lines)

    def _parsed(self, text: str, inferred: set[int], trusted: bool) -> list[pd.Series] | None:
        """The columns as pandas reads them, or None if it may have misread the rows."""
        try:
            frame = self._frame(text, inferred)
        except pd.errors.ParserError, pd.errors.EmptyDataError, UnicodeDecodeError:
            return None
        if frame.shape[1] != self.layout.width:
            return None
        columns = [column for _, column in frame.items()]
        # Further down than the sample, a column may change its type or have a huge integer.
        if failed := [j for j in inferred if not self._is_as_sampled(columns[j], j)]:
            for j, column in self._frame(text, set(), failed).items():
                columns[j] = column
        if trusted:
            return columns
        cells = {j: self._cells(column, j) for j, column in enumerate(columns) if _is_text(column)}
        # Padding, or a quote that ran on.
        suspect = ["\t", "\r", "\n", f" {_EDGE}", *[f"{_EDGE} "] * (not self._skips_spaces)]
        if _any_has(cells, suspect) or self._is_unusual_on_disk(columns, cells):
            return None
        if not self._is_rectangular(text, columns, cells):
            return None
        return self._without_empty_rows(text, columns)

    def _cells(self, column: pd.Series, j: int) -> str:
        """A text column's cells as one string, without repeats if it has many, for searching."""
        repeats = len(column) > 1000 and len(set(self.samples[j])) < 0.9 * len(self.samples[j])
        cells = np.asarray(column.unique() if repeats else column.array, dtype=object).tolist()
        return _EDGE.join(["", *(cell for cell in cells if isinstance(cell, str)), ""])

    @cached_property
    def _skips_spaces(self) -> bool:
        return self.layout.sep != " " and f"{self.layout.sep} " in self.text[:_SAMPLED]

    def _is_as_sampled(self, column: pd.Series, j: int) -> bool:
        if j in self.wordy:
            return pd.api.types.infer_dtype(column) == "string"
        if column.dtype.kind == "f" and self.looks_whole(j):
            return not (np.abs(column.to_numpy()) >= LARGEST_EXACT).any()
        return not _is_text(column)

    def looks_whole(self, j: int) -> bool:
        """Whether a column starts with integers, which pandas makes floats if it has an NA."""
        return all(INTEGER.fullmatch(cell) for cell, _ in self.samples[j])

    def _frame(self, text: str, inferred: set[int], only: list[int] | None = None) -> pd.DataFrame:
        fields = range(self.layout.width)
        numeric = inferred - self.wordy
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(text.encode()) if self.disk is None else self.disk.path,
                skiprows=0 if self.disk is None else self.first_line - 1,
                compression=None,
                sep=self.layout.sep or r"\s+",
                header=None,
                usecols=only,
                dtype={j: object for j in fields if j not in inferred} or None,
                na_values={j: [*self.na_strings, *("", "NaN") * (j in numeric)] for j in fields},
                keep_default_na=False,
                decimal=self.marks[0],
                quotechar=self.quote or '"',
                quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
                skipinitialspace=self._skips_spaces,
                nrows=self.nrows,
            )

    def _is_unusual_on_disk(self, columns: list[pd.Series], cells: dict[int, str]) -> bool:
        """Whether the file has a comment, an escaped quote or a quoted "NA" to see to first."""
        if self.disk is None:
            return False
        marks = ["\0"]
        if _any_has(cells, "\\#"):
            marks += ['\\"', *["# ", "#\n", "#\r", "##"] * self.disk.has_comments]
        if self._quotes_mark_text and any(columns[j].hasnans for j in cells):
            marks += [f"{self.quote}NA{self.quote}"] * ("NA" in self.na_strings)
        return any(map(self.disk.contains, marks))

    def _is_rectangular(self, text: str, columns: list[pd.Series], cells: dict[int, str]) -> bool:
        """A quick proof that no row is short. pandas itself refuses the long ones."""
        last, sep = columns[-1], self.layout.sep
        padding = last == "" if _is_text(last) and "" not in self.na_strings else last.array.isna()
        if not padding.any():
            return True
        if not sep:  # Between spaces, only a short row ends in an empty cell.
            ends = replace(self, na_strings=())._frame(text, set(), [len(columns) - 1])
            return not (ends == "").any(axis=None)
        inside = sum(columns[j].str.count(re.escape(sep)).sum() for j in cells if sep in cells[j])
        total = text.count(sep) if self.disk is None else self.disk.count(sep, self.first_line)
        return total - inside == len(last) * (len(columns) - 1)

    def _without_empty_rows(self, text: str, columns: list[pd.Series]) -> list[pd.Series]:
        """Drop rows that are only separators, but not rows of NAs."""
        empty = np.full(len(columns[0]), len(columns) > 1)
        for column in columns:
            empty &= np.asarray(
                column.isna() | (column == "") if _is_text(column) else column.array.isna()
            )
            if not empty.any():
                return columns
        for _, cells in replace(self, na_strings=())._frame(text, set()).items():
            empty &= np.asarray(cells == "")
        return [self._whole_again(column[~empty], j) for j, column in enumerate(columns)]

    def _whole_again(self, column: pd.Series, j: int) -> pd.Series:
        """Integers that only an empty row's NA had made floats."""
        is_whole = column.dtype.kind == "f" and self.looks_whole(j) and (column % 1 == 0).all()
        return column.astype(np.int64) if is_whole else column


def checked_rows(rows: Iterable[Record], width: int, quote: str, fill: bool) -> Iterator[Record]:
    """The rows, up to one that is ragged or has a quotation that does not close."""
    for row in rows:
        for cell, quoted in zip(row.cells, row.quoted, strict=True):
            if quote and not quoted and cell.startswith(quote) and cell.count(quote) % 2:
                raise InputError(
                    f"Line {row.line} opens a quotation that does not close, at {cell!r:.40}. "
                    'If quotes are part of the text, give `quote=""`.'
                )
        count = len(row.cells)
        if count > width or (count < width and not fill):
            short = "give `fill=True` to pad short lines with NA"
            advice = short if count < width else "quote a cell that has the separator in it"
            raise InputError(
                f"Line {row.line} has {count} field{'s' * (count != 1)} where the others have "
                f"{width}: {row.cells!r:.80}. Mend it, or {advice}; `skip=`, `nrows=` and "
                "`comment_char=` leave out lines that are not data."
            )
        yield row


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "if"


def _any_has(cells: dict[int, str], parts: Iterable[str]) -> bool:
    return any(part in joined for part in parts for joined in cells.values())
