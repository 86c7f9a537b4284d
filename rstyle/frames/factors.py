"""Making and changing factors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import check_count, check_flag, shown
from ..core.coercion import as_vector
from ..core.collation import collation_order
from ..core.errors import InputError, InputTypeError, suggestion
from ..core.public import public
from ..core.vectors import Vector, level_text, shortest_texts
from ..output.values import date_texts
from .labels import labelled_like


def recoded(vector: Vector, levels: Sequence[str]) -> Vector:
    """A factor or character vector as a factor with these levels; other values become NA."""
    position = {level: code for code, level in enumerate(levels)}
    codes = np.array([*(position.get(level, -1) for level in vector.levels), -1], dtype=np.int32)
    return Vector("factor", codes[vector.values], levels=levels, ordered=vector.ordered)


def used_levels(vector: Vector) -> list[str]:
    """The levels of a factor or character vector that occur in it."""
    used = np.zeros(len(vector.levels) + 1, dtype=bool)
    used[vector.values] = True
    return [level for level, occurs in zip(vector.levels, used.tolist(), strict=False) if occurs]


def to_factor(vector: Vector) -> Vector:
    """R's ``factor(x)``: the levels are the values that occur, sorted."""
    if vector.is_text:
        levels = used_levels(vector)
        if vector.kind == "character":
            levels = [levels[i] for i in collation_order(levels)]
        elif len(levels) == len(vector.levels):
            return vector
        return recoded(vector, levels)
    values = vector.values
    if vector.missing is not None and len(values):
        values = np.where(vector.missing, values[vector.missing.argmin()], values)
    codes, distinct = pd.factorize(values, sort=True)
    if vector.missing is not None:
        codes[vector.missing] = -1
        distinct = distinct[:0] if vector.missing.all() else distinct
    if vector.kind == "date":
        texts = [str(text) for text in date_texts(Vector("date", distinct))]
    elif vector.kind == "double":
        texts = shortest_texts(distinct)
    else:
        texts = [level_text(value) for value in distinct.tolist()]
    factor = Vector("factor", codes, levels=texts)
    # Doubles that differ only past 15 digits are one level.
    return factor if len(set(texts)) == len(texts) else recoded(factor, list(dict.fromkeys(texts)))


def as_factor(vector: Vector) -> Vector:
    """R's ``as.factor(x)``: a factor keeps its unused levels."""
    return vector if vector.kind == "factor" else to_factor(vector)


def as_text(vector: Vector) -> Vector:
    """R's ``as.character(x)``."""
    return replace(vector if vector.is_text else to_factor(vector), kind="character", ordered=False)


def spelt_as(vector: Vector, levels: Sequence[str]) -> Vector:
    """A vector as text, where a number takes the spelling, 100000 or 1e+05, that `levels` has."""
    if vector.is_text:
        return vector
    text = as_text(vector)
    if vector.kind not in ("integer", "double"):
        return text
    known = set(levels)

    def spelling(level: str) -> str:
        number = float(level)
        others = (str(int(number)), level_text(number)) if number.is_integer() else ()
        return next((choice for choice in (level, *others) if choice in known), level)

    return replace(text, levels=list(map(spelling, text.levels)))


def match_levels(vector: Vector, levels: Vector) -> Vector:
    """A factor with the given levels. Numbers match as numbers, so 4 finds 4.0."""
    texts = [text for text in as_text(levels).strings().tolist() if text is not None]
    if len(set(texts)) < len(texts):
        repeated = next(text for text in texts if texts.count(text) > 1)
        raise InputError(f"`levels` has {repeated!r} more than once.")
    if vector.kind == "logical" and levels.kind in ("integer", "double"):
        vector = Vector("double", vector.floats())
    return recoded(spelt_as(vector, texts), texts)


def relabelled(factor: Vector, labels: Vector) -> Vector:
    """A factor with its levels renamed. Equal labels merge levels; a single one is numbered."""
    texts = [str(text) for text in as_text(labels).strings().tolist()]
    count = len(factor.levels)
    if len(texts) == 1 and count > 1:
        texts = [f"{texts[0]}{number}" for number in range(1, count + 1)]
    if len(texts) != count:
        raise InputError(f"`labels` has {len(texts)} values, but there are {count} levels.")
    return recoded(replace(factor, levels=texts), list(dict.fromkeys(texts)))


def make_factor(
    vector: Vector, levels: Vector | None, labels: Vector | None, ordered: bool | None
) -> Vector:
    """R's ``factor`` with its arguments."""
    result = to_factor(vector) if levels is None else match_levels(vector, levels)
    if labels is not None:
        result = relabelled(result, labels)
    return replace(result, ordered=vector.ordered if ordered is None else ordered)


def releveled(vector: Vector, ref: object) -> Vector:
    """A factor with the level `ref`, a name or a position from 1, moved to the front."""
    if not vector.is_text or vector.ordered:
        raise InputTypeError("relevel() needs an unordered factor. Make one with `factor` first.")
    levels = list(as_factor(vector).levels)
    if not isinstance(ref, str):
        ref = levels[check_count("ref", ref, at_least=1, at_most=len(levels)) - 1]
    if ref not in levels:
        raise InputError(
            f"`ref` must be one of {shown(levels)}, not {ref!r}.{suggestion(ref, levels)}"
        )
    return recoded(vector, [ref, *(level for level in levels if level != ref)])


@public
def factor(x: Any, levels: Any = None, labels: Any = None, *, ordered: bool | None = None) -> Any:
    """A categorical Series if `x` is a Series, otherwise a Categorical. Levels are strings.

    >>> rprint(factor([0, 1, 1], labels=["no", "yes"]))
    [1] no  yes yes
    Levels: no yes
    """
    result = make_factor(
        as_vector(x, "x"),
        None if levels is None else as_vector(levels, "levels"),
        None if labels is None else as_vector(labels, "labels"),
        None if ordered is None else check_flag("ordered", ordered),
    )
    return labelled_like(x, result.copy())


@public
def levels(x: Any) -> Any:
    """The levels of a factor as an array of strings, or None if `x` is not a factor.

    >>> rprint(levels(data("ToothGrowth")["supp"]))
    [1] "OJ" "VC"
    """
    vector = as_vector(x.iloc[:0] if isinstance(x, pd.Series) else x, "x")
    return np.array(vector.levels, dtype=object) if vector.kind == "factor" else None


@public
def relevel(x: Any, ref: str | int) -> Any:
    """Make `ref` the first level, which models compare the others with.

    >>> rprint(relevel(factor(["a", "b"]), ref="b"))
    [1] a b
    Levels: b a
    """
    return labelled_like(x, releveled(as_vector(x, "x"), ref))


@public
def droplevels(x: Any) -> Any:
    """Drop the levels that do not occur, from a factor or from each factor of a DataFrame.

    >>> rprint(levels(droplevels(data("iris").iloc[:100])["Species"]))
    [1] "setosa"     "versicolor"
    """
    if isinstance(x, pd.DataFrame):
        result = x.copy()
        for position, dtype in enumerate(x.dtypes):
            if isinstance(dtype, pd.CategoricalDtype):
                result.isetitem(position, _without_unused(x.iloc[:, position].array))
        return result
    if isinstance(getattr(x, "dtype", None), pd.CategoricalDtype):
        dropped = _without_unused(getattr(x, "array", x))
        return pd.Series(dropped, x.index, name=x.name) if isinstance(x, pd.Series) else dropped
    raise InputTypeError(f"`x` must be a factor or a pandas DataFrame, not {shown(x)}.")


def _without_unused(array: Any) -> Any:
    """pandas' own method sorts the codes to find the used ones."""
    used = np.zeros(len(array.categories) + 1, dtype=bool)
    used[array.codes] = True
    return array.copy() if used[:-1].all() else array.set_categories(array.categories[used[:-1]])
