"""A file's text, ready to be split: decoded, with plain line ends and quotes, and no comments."""

import bz2
import gzip
import io
import lzma
import mmap
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..core.checks import shown
from ..core.errors import InputError, InputTypeError, MissingFileError, suggestion
from ..core.records import record
from ..core.threads import parallel_map, spans

_LARGE = 1 << 20
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@record
class Disk:
    """A large file of plain UTF-8, which pandas reads fastest by its path."""

    path: Path
    has_comments: bool = False

    @contextmanager
    def _mapped(self) -> Iterator[mmap.mmap]:
        with (
            self.path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as raw,
        ):
            yield raw

    def contains(self, text: str) -> bool:
        """Whether `text` is anywhere in the file."""
        with self._mapped() as raw:
            return raw.find(text.encode()) >= 0

    def count(self, char: str, first_line: int) -> int:
        """How often an ASCII character occurs, from `first_line` on."""
        with self.path.open("rb") as file:
            start = sum(len(file.readline()) for _ in range(first_line - 1))
        codes = np.asarray(np.memmap(self.path, mode="r", offset=start))
        blocks = spans(len(codes), _LARGE)
        return sum(
            parallel_map(lambda block: int(np.count_nonzero(codes[block] == ord(char))), blocks)
        )


def first_lines(file: Any, encoding: str) -> tuple[str, Disk] | None:
    """The start of a large file of plain UTF-8, and the file; None for any other input."""
    if not isinstance(file, str | os.PathLike) or encoding.lower() not in ("utf-8", "utf8"):
        return None
    path = Path(file).expanduser()
    if path.suffix in OPENERS or not path.is_file() or path.stat().st_size < 4 * _LARGE:
        return None
    with path.open("rb") as stream:
        start = stream.read(_LARGE) + stream.readline(_LARGE)
    plain_ends = start.endswith(b"\n") and start.count(b"\r") in (0, start.count(b"\r\n"))
    return (decoded(io.BytesIO(start), encoding), Disk(path)) if plain_ends else None


def decoded(file: Any, encoding: str) -> str:
    """All the text of a path or an open file."""
    if hasattr(file, "read"):
        raw = file.read()
    elif isinstance(file, str | os.PathLike):
        path = Path(file).expanduser()
        if path.is_dir():
            raise InputError(f"`file` is the folder {str(path)!r}, not a file.")
        if not path.exists():
            others = [other.name for other in path.parent.glob("*")]
            raise MissingFileError(
                f"There is no file {str(path.resolve())!r}.{suggestion(path.name, others)}"
            )
        with OPENERS.get(path.suffix, open)(path, "rb") as stream:
            raw = stream.read()
    else:
        raise InputTypeError(f"`file` must be a path or an open file, not {shown(file)}.")
    try:
        return raw if isinstance(raw, str) else raw.decode(encoding.removesuffix("-BOM"))
    except LookupError:
        raise InputError(f"`fileEncoding` is {encoding!r}, which is not an encoding.") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line} is not {encoding} text. Give the file's encoding with `fileEncoding=`, "
            'such as "cp1252" for Excel on Windows, or "UTF-16". Save a workbook as CSV first.'
        ) from None


def skipped(text: str, lines: int) -> tuple[str, int]:
    """The text after its first `lines`, with plain line ends, and the number of its first line."""
    if "\0" in text:
        raise InputError(
            "The file is not UTF-8 text: it has a NUL byte. If it is text, give its encoding with "
            '`fileEncoding=`, such as "UTF-16LE". Save a workbook as CSV first.'
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    start = int(text.startswith("\ufeff"))
    for _ in range(lines):
        start = text.find("\n", start) + 1 or len(text)
        if start == len(text):
            break
    return text[start:], lines + 1


def quote_mark(text: str, quote: str | None, spaced: bool) -> str:
    """Apostrophes quote, as in R's ``read.table``, only if they always enclose whole cells."""
    if quote is not None:
        if not isinstance(quote, str) or not quote.isascii():
            raise InputError(f"`quote` must be a quotation mark, or empty, not {shown(quote)}.")
        return '"' if '"' in quote else quote[:1]
    if spaced and "'" in text and '"' not in text:
        return '"' if "'" in re.sub(r"(?<!\S)'[^'\n]*'(?!\S)", "", text) else "'"
    return '"'


def doubled_quotes(text: str, quote: str) -> str:
    r"""Respell the \" that R's ``write.table`` puts inside a quoted cell as the usual ""."""
    if quote != '"' or "\\" not in text or '\\"' not in text:
        return text
    first = re.search(r'"([ \t,;|])', text.partition("\n")[0])
    sep = re.escape(first[1]) if first else r"\s,;|"
    start, end = rf'(?<![^{sep}\n])"', rf'"(?![^{sep}\n])'
    # Between spaces R always escapes. Elsewhere a cell such as "C:\" is good as it is.
    doubled = "(?!)" if first and first[1] == " " else '(?:[^"]|"")*+'
    cell = rf'{start}(?:{doubled}{end}|((?:\\"|[^"])*){end})'
    return re.sub(cell, lambda m: '"' + m[1].replace('\\"', '""') + '"' if m[1] else m[0], text)


def uncommented(text: str, mark: str | None, quote: str, spaced: bool) -> str:
    """Drop comments. Unasked, only ``read_table`` does, and only whole lines that start "# "."""
    unasked = mark is None and spaced
    if not (mark or unasked) or (mark or "#") not in text:
        return text
    q = re.escape(quote)
    quoted = f"(?<![^\\s,;|]){q}(?:[^{q}]|{q}{q})*+{q}" if quote else "(?!)"
    comment = r"^[ \t]*#+(?: .*)?$" if mark is None else f"{re.escape(mark)}.*"
    return re.sub(f"({quoted})|{comment}", r"\1", text, flags=re.MULTILINE)
