"""The bundled data sets."""

import json
from functools import cache
from pathlib import Path
from typing import Any, overload

import pandas as pd

from ..core.checks import shown
from ..core.errors import InputError, suggestion
from ..core.public import public
from .labels import automatic_index

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel has the files inside the package; a checkout has them beside it.
_FOLDER = (
    _PACKAGE / "_datasets" if (_PACKAGE / "_datasets").is_dir() else _PACKAGE.parent / "datasets"
)


@cache
def _catalogue() -> dict[str, Any]:
    return json.loads((_FOLDER / "catalogue.json").read_text(encoding="utf-8"))


@cache
def _load(name: str) -> pd.DataFrame:
    entry = _catalogue()[name]
    path = _FOLDER / f"{name}.csv"
    named = entry["row_names"]
    factors = {c: str for c, kind in entry["columns"].items() if isinstance(kind, dict)}
    frame = pd.read_csv(path, index_col=0 if named else None, dtype=factors)
    frame.index = pd.Index(frame.index.to_numpy()) if named else automatic_index(len(frame))
    for column, kind in entry["columns"].items():
        if column in factors:
            frame[column] = pd.Categorical(frame[column], kind["levels"], ordered=kind["ordered"])
        elif kind == "double":
            frame[column] = frame[column].astype(float)
        elif frame[column].hasnans:
            frame[column] = frame[column].astype("Int64")
    return frame


@overload
def data(name: str) -> pd.DataFrame: ...
@overload
def data() -> list[str]: ...
@public
def data(name: str | None = None) -> pd.DataFrame | list[str]:
    """A fresh copy of one of R's data sets, or the list of their names.

    >>> rprint(head(data("cars"), 2))
      speed dist
    1     4    2
    2     4   10
    """
    names = list(_catalogue())
    if name is None:
        return names
    found = [known for known in names if isinstance(name, str) and name.replace("_", ".") == known]
    if not found:
        raise InputError(
            f"There is no data set {shown(name)}.{suggestion(name, names)} `data()` lists them."
        )
    return _load(found[0]).copy()
