"""Sets of colours."""

import colorsys

import numpy as np
from numpy.typing import NDArray

from ..core.checks import check_count, check_number
from ..core.public import public


@public
def rainbow(
    n: int,
    s: float = 1,
    v: float = 1,
    start: float = 0,
    end: float | None = None,
    alpha: float | None = None,
) -> NDArray[np.object_]:
    """`n` colours round the colour wheel.

    >>> rprint(rainbow(3))
    [1] "#FF0000" "#00FF00" "#0000FF"
    """
    n = check_count("n", n, at_most=1_000_000)
    given = {
        "s": s,
        "v": v,
        "start": start,
        "end": max(1, n - 1) / max(n, 1) if end is None else end,
    }
    s, v, start, end = (check_number(k, x, at_least=0, at_most=1) for k, x in given.items())
    opacity = [] if alpha is None else [check_number("alpha", alpha, at_least=0, at_most=1)]
    hues = np.linspace(start, end + (start > end), n) % 1
    rgb = np.reshape([colorsys.hsv_to_rgb(hue, s, v) for hue in hues.tolist()], (n, 3))
    parts = np.column_stack([rgb, np.tile(opacity, (n, 1))])
    codes = (255 * parts + 0.5).astype(np.uint8).tobytes().hex(" ", parts.shape[1]).upper()
    return np.array(["#" + code for code in codes.split()], dtype=object)
