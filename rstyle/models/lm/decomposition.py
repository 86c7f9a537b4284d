"""R's ``qr`` and ``effects`` components, which need the whole weighted design."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ...core.arithmetic import Floats
from ...core.householder import Reflections, decompose
from ...core.records import record
from ...formula.observations import Block, Source
from ...frames.labels import labelled_matrix


@record
class Decomposition:
    """R's compact QR: the triangle above the diagonal of `qr`, and the reflections below it."""

    qr: pd.DataFrame
    qraux: Floats
    pivot: Any
    tol: float
    rank: int


def reflected(
    source: Source, problem: Callable[[Block], tuple[Floats, Floats | None]], tol: float, what: str
) -> tuple[Reflections, pd.Index]:
    """Decompose the rows that count. `problem` gives a block's response and root weights."""
    rows, (count, width) = source.in_memory(what), (source.counts[0], source.encoding.width)
    source.encoding.check_memory(32.0 * count * width)
    block = rows.whole()
    response, roots = problem(block)
    used = slice(None) if roots is None else roots > 0
    return decompose(block.beside(response, roots)[used], width, tol), rows.design.rows.index[used]


def effects_of(found: Reflections, names: list[str]) -> pd.Series:
    """Q'y. The first values belong to the coefficients that are not aliased."""
    values = found.reflected[:, -1]
    labels = [names[j] for j in found.kept] + [""] * (len(values) - len(found.kept))
    return pd.Series(values, index=labels, copy=True)


def compact(found: Reflections, index: pd.Index, names: list[str]) -> Decomposition:
    """The decomposition as R stores it, with the aliased columns last."""
    order = [*found.kept, *sorted(set(range(len(names))).difference(found.kept))]
    packed, leading = found.reflected[:, order], np.zeros(len(names))
    for row, vector in enumerate(found.vectors):
        leading[row], packed[row + 1 :, row] = vector[0], vector[1:]
    table = labelled_matrix(packed, index, [names[j] for j in order])
    return Decomposition(table, leading, np.array(order) + 1, found.tol, len(found.kept))
