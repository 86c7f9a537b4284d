"""Arguments that linear and generalised linear models share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.arithmetic import Floats
from ...core.checks import check_count, check_flag, check_number, shown
from ...core.errors import InputError, InputTypeError, suggestion
from ...core.least_squares import LeastSquares
from ...core.vectors import Matrix
from ...formula.design import Design, build_design
from ...formula.observations import Observations, Reader, Source, recipe_of
from ...frames.columns import is_dask
lazy from ...formula.partitions import open_partitions

_COPIES = 24  # Of a square of the design's width, that a fit may hold at once.


def open_source(read: Reader, previous: Source | None = None, **arguments: Any) -> Source:
    """The rows that the user's data arguments describe, or that they make of a `previous` fit's."""
    source: Source
    stays_on_dask = "data" not in arguments and not isinstance(previous, Observations | None)
    if stays_on_dask or is_dask(arguments.get("data")):
        source = open_partitions(read, previous, **arguments)
    else:
        source = Observations(build_design(recipe_of(previous, arguments)), read)
    source.encoding.check_memory(_COPIES * 8.0 * source.encoding.width**2)
    return source


def check_kept(arguments: dict[str, Any]) -> None:
    """Check and remove R's switches for components, which here are always available."""
    for name in ("model", "x", "y", "qr"):
        if (flag := arguments.pop(name, None)) is not None:
            check_flag(name, flag)


def numeric_response(design: Design, advice: str) -> Floats:
    """The left side as a vector or matrix of numbers."""
    response = design.frame.response
    if isinstance(response, Matrix):
        return response.values
    if response.is_text:
        raise InputTypeError(
            f"The response `{design.frame.response_name}` must hold numbers, but holds text, such "
            f"as {response.levels[0]!r}. {advice}"
        )
    return response.floats()


def check_fit(source: Source, count: int, solution: LeastSquares, singular_ok: bool) -> None:
    """Refuse a fit in which none of the rows `count`, or which is singular against orders."""
    if not count:
        raise InputError("Every row has a weight of 0, so there is nothing to fit.")
    if not singular_ok and solution.rank < source.encoding.width:
        name = source.encoding.column_names[solution.aliases[0][0]]
        raise InputError(f"singular fit encountered: `{name}` depends on the columns before it.")


def chosen_positions(name: str, chosen: Any, names: Sequence[str], what: str) -> list[int]:
    """Where in `names` the user's names, or positions from 1, are. None chooses all."""
    if chosen is None:
        return list(range(len(names)))
    positions = []
    for item in [chosen] if np.ndim(chosen) == 0 else chosen:
        if not isinstance(item, str):
            positions.append(check_count(name, item, at_least=1, at_most=len(names)) - 1)
        elif item in names:
            positions.append(names.index(item))
        else:
            hint = suggestion(item, names) or f" It has {shown(list(names))}."
            raise InputError(f"`{name}` has {item!r}, which is not a {what} of the model.{hint}")
    return positions


def tail_share(level: object) -> float:
    """The probability on each side of an interval of this `level`."""
    return (1 - check_number("level", level, above=0, below=1)) / 2
