"""The printouts of distances, trees and silhouettes."""

from collections.abc import Sequence

import numpy as np

from ...core.arithmetic import Floats, Ints
from ...core.options import settings
from ...core.threads import parallel_map, spans
from ...core.vectors import Vector
from ...formula.call import Call
from ...output.layout import grid, padded
from ...output.numbers import format_numbers
from ...output.strings import escaped
from ...output.values import shown_rows, vector_text
from .fit import square_rows

_BLOCK = 1 << 16


def _specimens(values: Floats, digits: int) -> list[float]:
    """A few of the values, which between them call for the same format as all of them do."""
    odd = np.unique(values[~np.isfinite(values)])
    values = values[np.isfinite(values) & (values != 0)]
    powers = np.floor(np.log10(abs(values))).clip(-290)
    mantissas = np.rint(abs(values) * 10.0 ** (min(digits, 15) - 1 - powers)).astype(np.int64)
    zeros = np.zeros(len(values), np.int64)
    rounder = np.arange(len(values))
    for _ in range(min(digits, 15)):
        rounder = rounder[mantissas[rounder] % 10 == 0]
        mantissas[rounder] //= 10
        zeros[rounder] += 1
    by_kind = np.zeros(32 * 600)
    by_kind[(powers.astype(np.int64) + 290) * 32 + 2 * zeros + (values < 0)] = values
    return [*odd.tolist(), *by_kind[by_kind != 0].tolist()]


def dist_text(
    values: Floats, labels: Sequence[str], digits: int, *, diag: bool, upper: bool, right: bool
) -> str:
    """One triangle or both. All the distances share one format, even those past `max_print`."""
    size = len(labels)
    if size < 2:
        return "dist(0)\n"
    skipped = 0 if diag or upper else 1  # The first row and the last column would be blank.
    side = size - skipped
    height, width = shown_rows(side, side), min(side, settings().max_print)
    numbers = square_rows(values, size, skipped + height)[skipped:, :width].T.ravel().tolist()
    if height < side:
        blocks = spans(len(values), _BLOCK)
        for specimens in parallel_map(lambda block: _specimens(values[block], digits), blocks):
            numbers += specimens
    cells = format_numbers(numbers, digits)
    columns = [
        [
            cell if i > j or (diag if i == j else upper) else " " * len(cell)
            for i, cell in enumerate(cells[j * height : (j + 1) * height], skipped)
        ]
        for j in range(width)
    ]
    names = [escaped(label) for label in labels]
    body = grid(columns, padded(names[skipped:], right=False)[:height], names[:width], right=right)
    counts = (side - height, "row"), (side - width, "column")
    omitted = " and ".join(f"{count} {what}{'s' * (count > 1)}" for count, what in counts if count)
    return body + (
        omitted and f" [ reached 'max' / getOption(\"max.print\") -- omitted {omitted} ]\n"
    )


def one_line(call: Call) -> str:
    """The call as ``cat`` writes it: the lines that ``deparse`` makes, run together."""
    return call.text().replace("\n", "")


def tree_text(call: Call, method: str, dist_method: str | None, size: int) -> str:
    """What prints for a tree."""
    distance = "" if dist_method is None else f"Distance         : {dist_method} \n"
    return (
        f"\nCall:\n{one_line(call)}\n\nCluster method   : {method} \n"
        f"{distance}Number of objects: {size} \n\n"
    )


def silhouette_summary_text(
    call: Call, codes: Ints | None, sizes: Ints, averages: Floats, digits: int | None
) -> str:
    """The summary of a silhouette, down to the heading of the individual widths."""
    ids = "" if codes is None else f", ids = ({', '.join(map(str, codes.tolist()))}),"
    names = [str(size) for size in sizes.tolist()]
    return (
        f"Silhouette of {sizes.sum()} units in {len(sizes)} clusters from {call.text(500)} :\n"
        f" Cluster sizes{ids} and average silhouette widths:\n"
        f"{vector_text(Vector('double', averages), names, digits=digits)}"
        "Individual silhouette widths:\n"
    )
