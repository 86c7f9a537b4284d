"""R's rules for names."""

import re
from collections.abc import Iterable

RESERVED = frozenset(
    "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA "  # noqa: SIM905
    "NA_integer_ NA_real_ NA_character_ NA_complex_".split()
)
NAME_PATTERN = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_NAME = re.compile(NAME_PATTERN)


def is_syntactic(name: str) -> bool:
    """Whether R reads `name` without backticks."""
    return _NAME.fullmatch(name) is not None and name not in RESERVED


def r_spelling(name: str) -> str:
    """R's spelling of one of rstyle's names: ``iter_max`` is ``iter.max``."""
    return name.rstrip("_").replace("_", ".")


def make_names(names: Iterable[str]) -> list[str]:
    """R's ``make.names(unique = TRUE)``. Names that were already good are the last to change."""
    given = list(names)
    mended = [re.sub(r"[^\w.]", ".", name if _NAME.match(name) else "X" + name) for name in given]
    mended = [name + "." if name in RESERVED else name for name in mended]
    taken, seen, counts = set(mended), set(), dict.fromkeys(mended, 1)
    for position in sorted(range(len(given)), key=lambda i: mended[i] != given[i]):
        name = mended[position]
        if name in seen:
            while f"{name}.{counts[name]}" in taken:
                counts[name] += 1
            mended[position] = f"{name}.{counts[name]}"
            taken.add(mended[position])
        seen.add(name)
    return mended
