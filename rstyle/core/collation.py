"""The order in which R sorts strings under a UTF-8 locale: ICU's root collation.

Base letters decide first, then accents, then case (lower first). Scripts other than Latin follow
the Latin letters in code-point order.
"""

import unicodedata
from collections.abc import Sequence

_BASE_ORDER = (
    "\t\n\v\f\r _-‐–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%‰`´^°©®+±÷×<=>¬|~−≤≥¤¢$£¥€"
    "0123456789abcdefghijklmnopqrstuvwxyzþ"
)
_ACCENT_ORDER = (
    "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304\u0335"
)
# Letters that Unicode does not decompose, as base letters and a mark.
_EXPANSIONS = str.maketrans(
    {
        letter: spelling
        for small, spelt in {
            "ß": "s\u036fs",
            "æ": "a\u036fe",
            "œ": "o\u036fe",
            "ø": "o\u0338",
            "ł": "l\u0335",
            "đ": "d\u0335",
            "ð": "d\u036f",
        }.items()
        for letter, spelling in ((small, spelt), (small.upper(), spelt.upper()))
        if len(letter) == 1
    }
)
_RANKS = {ord(char): rank for rank, char in enumerate(_BASE_ORDER, start=1)}
_ASCII_RANKS = bytes(_RANKS.get(ord(chr(code).lower()), 0) for code in range(128)).ljust(256, b"\0")


def _key(text: str) -> tuple[str, list[list[int]], list[bool]]:
    letters: list[str] = []
    accents: list[list[int]] = []
    for char in unicodedata.normalize("NFKD", text.translate(_EXPANSIONS)):
        if letters and unicodedata.combining(char):
            accents[-1].append(_ACCENT_ORDER.index(char) if char in _ACCENT_ORDER else ord(char))
        else:
            letters.append(char)
            accents.append([])
    return "".join(letters).lower().translate(_RANKS), accents, [c.isupper() for c in letters]


def collation_order(texts: Sequence[str]) -> list[int]:
    """The positions of `texts` in sorted order."""
    keys: Sequence[bytes] | Sequence[tuple[str, list[list[int]], list[bool]]]
    if all(map(str.isascii, texts)):  # No accents, so a byte string is key enough.
        raw = map(str.encode, texts)
        keys = [text.translate(_ASCII_RANKS) + b"\0" + text.swapcase() for text in raw]
    else:
        keys = [_key(text) for text in texts]
    return sorted(range(len(texts)), key=keys.__getitem__)
