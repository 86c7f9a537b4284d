"""Laying out cells that are already text, as R lays out vectors and matrices.

Every function returns whole lines, each ending in a newline.
"""

from collections.abc import Sequence

from ..core.options import settings
from .strings import display_width, pad_left, pad_right


def widest(texts: Sequence[str]) -> int:
    """The display width of the widest text."""
    return max(map(len if "".join(texts).isascii() else display_width, texts), default=0)


def padded(texts: Sequence[str], width: int | None = None, *, right: bool = True) -> list[str]:
    """Texts at one width, by default that of the widest."""
    width = widest(texts) if width is None else width
    if "".join(texts).isascii():
        return [t.rjust(width) for t in texts] if right else [t.ljust(width) for t in texts]
    return [(pad_left if right else pad_right)(text, width) for text in texts]


def indexed_vector(cells: Sequence[str], *, right: bool = True, gap: int = 1) -> str:
    """A vector without names: each line starts with the position of its first cell."""
    cells = padded(cells, right=right)
    margin = len(str(len(cells))) + 2
    per_line = max(1, (settings().width - margin) // (display_width(cells[0]) + gap))
    space = " " * gap
    return "".join(
        f"[{start + 1}]".rjust(margin) + space + space.join(cells[start : start + per_line]) + "\n"
        for start in range(0, len(cells), per_line)
    )


def named_vector(names: Sequence[str], cells: Sequence[str], *, gap: int = 1) -> str:
    """A vector with each name above its cell."""
    width = max(widest(names), widest(cells))
    rows = padded(names, width), padded(cells, width)
    per_line = max(1, settings().width // (width + gap))
    space = " " * gap
    return "".join(
        space.join(row[start : start + per_line]) + space + "\n"
        for start in range(0, len(cells), per_line)
        for row in rows
    )


def grid(
    columns: Sequence[Sequence[str]],
    row_names: Sequence[str],
    column_names: Sequence[str] | None,
    *,
    right: bool = True,
    gap: int = 1,
    margin: int = 0,
    titles: tuple[str, str] | None = None,
) -> str:
    """A matrix, in as many blocks of columns as the page needs.

    Missing column names become ``[,1]``. `titles` names the two dimensions, as in a table.
    The row names take at least `margin` columns.
    """
    if column_names is None:
        column_names = [f"[,{j}]" for j in range(1, len(columns) + 1)]
    margin, corner = max(margin, widest(row_names)), ""
    if titles is not None:
        corner = titles[0]
        indent = max(2, display_width(corner) - margin)
        margin += indent
        row_names = [" " * indent + name for name in row_names]
    labels = padded([corner, *row_names], margin, right=False)
    above = "" if titles is None else " " * margin + titles[1] + "\n"
    page = settings().width
    blocks: list[list[list[str]]] = [[labels]]
    used = margin
    for name, cells in zip(column_names, columns, strict=True):
        column = padded([name, *cells], right=right)
        width = display_width(column[0]) + gap
        if used + width >= page and len(blocks[-1]) > 1:
            blocks.append([labels])
            used = margin
        blocks[-1].append(column)
        used += width
    space = " " * gap
    return "".join(
        above + "\n".join(map(space.join, zip(*block, strict=True))) + "\n" for block in blocks
    )
