"""Strings as R shows them: display width, escapes, quotes and wrapping."""

import re
import unicodedata

from ..core.options import settings

_ESCAPES = {
    "\\": "\\\\",
    "\n": "\\n",
    "\t": "\\t",
    "\r": "\\r",
    "\a": "\\a",
    "\b": "\\b",
    "\f": "\\f",
    "\v": "\\v",
    "\0": "\\0",
}
_UNPRINTABLE = re.compile("[\\\\\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def display_width(text: str) -> int:
    """The columns that `text` takes on a terminal: 2 for a wide character, 0 for an accent."""
    if text.isascii():
        return len(text)
    return sum(
        0
        if unicodedata.category(char) in ("Mn", "Me", "Cf") and char != "\xad"
        else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def pad_left(text: str, width: int) -> str:
    """Right-justify by display width."""
    return " " * (width - display_width(text)) + text


def pad_right(text: str, width: int) -> str:
    """Left-justify by display width."""
    return text + " " * (width - display_width(text))


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return _ESCAPES.get(match[0]) or (f"\\{code:03o}" if code < 128 else f"\\u{code:04x}")


def escaped(text: str, quote: str = "") -> str:
    """R's ``encodeString``: control characters escaped, and the whole between `quote`."""
    text = _UNPRINTABLE.sub(_escape, text)
    return quote + text.replace(quote, "\\" + quote) + quote if quote else text


def single_quoted(text: str) -> str:
    """R's ``sQuote``."""
    return f"‘{text}’" if settings().useFancyQuotes else f"'{text}'"


def wrapped(
    text: str, width: float | None = None, *, indent: int = 0, exdent: int = 0
) -> list[str]:
    """R's ``strwrap`` of one paragraph: lines narrower than `width`, broken between words."""
    width = 0.9 * settings().width if width is None else width
    lines, line, gap = [], " " * indent, ""
    for word, space in re.findall(r"([^ \t\n]+)([ \t\n]*)", text):
        if gap and display_width(line + gap + word) >= width:
            lines.append(line)
            line, gap = " " * exdent, ""
        line += gap + word
        # Two spaces survive after the end of a sentence.
        gap = "  " if len(space) > 1 and re.search(r"[.?!][)\"']?$", word) else " "
    return [*lines, line]
