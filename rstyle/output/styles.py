"""R's graphical parameters, as matplotlib spells them. This module imports matplotlib."""

import re
from typing import Any

import numpy as np
from matplotlib.colors import is_color_like, to_hex, to_rgb, to_rgba_array
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from ..core.arithmetic import Floats
from ..core.checks import check_choice, check_count, shown
from ..core.coercion import as_vector
from ..core.errors import InputError
from .figures import PALETTE

_LINE_TYPES = {
    "blank": "none",
    "solid": "-",
    "dashed": (0, (4, 4)),
    "dotted": (0, (1, 3)),
    "dotdash": (0, (1, 3, 4, 3)),
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}
_MARKERS = "so^+xDvX*dPHhps" "so^Do." "osD^v"  # fmt: skip
# Where R's colour of a name is not the web's.
_R_COLOURS = {
    "green": "#00FF00",
    "gray": "#BEBEBE",
    "grey": "#BEBEBE",
    "purple": "#A020F0",
    "maroon": "#B03060",
}
_SHADES = {"1": 1.0, "2": 238 / 255, "3": 205 / 255, "4": 139 / 255}  # As in "red3".


def colours(col: Any) -> Floats:
    """RGBA rows for R's `col`: palette numbers, a factor, or names such as "grey40"."""
    vector = as_vector(col, "col")
    if vector.kind == "character":
        return to_rgba_array([*map(_named_colour, vector.levels), "none"])[vector.values]
    numbers = np.nan_to_num(vector.floats(), posinf=0, neginf=0).astype(int)
    if (numbers < 0).any():
        raise InputError(f"`col` counts from 1, but has {numbers.min()}.")
    return to_rgba_array([*PALETTE, "none"])[
        np.where(numbers > 0, (numbers - 1) % len(PALETTE), -1)
    ]


def _named_colour(name: str) -> Any:
    plain = name.lower().replace(" ", "")
    if grey := re.fullmatch(r"gr[ae]y(\d\d?|100)", plain):
        return str(int(grey[1]) / 100)
    if plain.isdigit():
        return PALETTE[(int(plain) - 1) % len(PALETTE)]
    if (shade := re.fullmatch(r"([a-z]{3,})([1-4])", plain)) and is_color_like(shade[1]):
        full = np.array(to_rgb(_named_colour(shade[1])))
        return to_hex(tuple(full / (full.max() or 1) * _SHADES[shade[2]]))
    plain = "none" if plain == "transparent" else _R_COLOURS.get(plain, plain)
    candidate = name if plain == name.lower() else plain
    if is_color_like(candidate):
        return candidate
    raise InputError(f"`col` has {shown(name)}, which is not a colour.")


def line_style(lty: Any) -> Any:
    """The dashes for R's `lty`: 0 to 6, or a name such as "dashed"."""
    if isinstance(lty, str):
        return _LINE_TYPES[check_choice("lty", lty, list(_LINE_TYPES))]
    number = check_count("lty", lty)
    return list(_LINE_TYPES.values())[number and (number - 1) % 6 + 1]


def scatter_paint(marker: str | Path, filled: bool, colour: Floats) -> dict[str, Any]:
    """The colours for ``Axes.scatter``: outlines, unless the marker is a filled one."""
    if MarkerStyle(marker).is_filled() and not filled:
        return {"facecolors": np.zeros((1, 4)), "edgecolors": colour}
    return {"color": colour}


def marker_style(pch: Any) -> tuple[str | Path, bool]:
    """The marker for R's `pch`, 0 to 25 or a character, and whether it is filled."""
    if not isinstance(pch, str):
        number = check_count("pch", pch, at_most=25)
        return _MARKERS[number], 15 <= number <= 20
    if pch in (".", "o", "+", "x", "") or pch.isspace():
        return {".": ","}.get(pch, pch.strip()), pch == "."
    glyph = TextPath((0, 0), pch[0], usetex=False)
    return glyph.transformed(Affine2D().translate(*-glyph.get_extents().get_points().mean(0))), True
