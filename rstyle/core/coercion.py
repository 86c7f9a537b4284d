"""Reading users' scalars, lists, arrays and Series as R's vectors."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy import narwhals

from .arithmetic import Floats
from .errors import InputError, InputTypeError
from .vectors import Kind, Vector, level_text

_DAY = np.timedelta64(1, "D")
_WORTH_A_QUERY = 2000
_NUMPY_KINDS: dict[str, Kind] = {"b": "logical", "i": "integer", "u": "integer", "f": "double"}


def as_vector(x: object, name: str) -> Vector:
    """Read a scalar, list, array or Series of any frame library. Errors call it `name`."""
    if isinstance(x, Vector):
        return x
    if isinstance(x, pd.Series | pd.Index):
        array = x.values if isinstance(x.dtype, np.dtype) else x.array
    elif isinstance(x, np.ma.MaskedArray):
        array = np.array(x.tolist(), dtype=object)
    elif isinstance(x, np.ndarray | pd.api.extensions.ExtensionArray):
        array = x
    else:
        array = _foreign_array(x, name)
        if isinstance(array, Vector):
            return array
    if array.ndim == 0 or (array.ndim == 2 and array.shape[1] == 1):
        array = np.asarray(array).reshape(-1)
    if array.ndim != 1:
        raise InputError(f"`{name}` must be a vector, not an array of shape {array.shape}.")
    return _from_numpy(array, name) if isinstance(array, np.ndarray) else _from_pandas(array, name)


def is_strings(x: object) -> TypeGuard[pd.Series]:
    """Whether `x` is a Series of pandas' own text type, which is slow to read as a Vector."""
    return isinstance(x, pd.Series) and isinstance(x.dtype, pd.StringDtype)


def _foreign_array(x: object, name: str) -> Any:
    if isinstance(x, range):
        return np.arange(x.start, x.stop, x.step)
    if isinstance(x, float | bool | np.number | np.bool_):
        return np.array([x])
    if pd.api.types.is_scalar(x):
        return np.array([x], dtype=object)
    if isinstance(x, pd.DataFrame) and x.shape[1] == 1:
        return x.iloc[:, 0].array
    if not isinstance(x, list | tuple):
        if narwhals.dependencies.is_polars_series(x) and x.dtype.is_float():
            return x.to_numpy()  # Wrapping a short column costs ten times as much as reading it.
        series = narwhals.from_native(x, series_only=True, pass_through=True)
        if isinstance(series, narwhals.Series):
            return _series_array(series)
        if hasattr(x, "to_pandas") and not hasattr(x, "columns"):  # A PyArrow array.
            return x.to_pandas().array
        if not isinstance(x, Iterable) or isinstance(x, Mapping | set) or hasattr(x, "columns"):
            hint = " Call it, with `()`." * inspect.ismethod(x)
            raise InputTypeError(f"`{name}` must be a vector, not a {type(x).__name__}.{hint}")
    values = list(x)
    return np.fromiter(values, dtype=object, count=len(values))


def _series_array(series: Any) -> Any:
    """A narwhals Series (of Polars or PyArrow) as a NumPy or pandas array, or a Vector."""
    dtype = series.dtype
    if dtype.is_integer() or dtype == narwhals.Boolean:
        if not series.null_count():
            return series.to_numpy()
        kind: Kind = "integer" if dtype.is_integer() else "logical"
        filled = series.fill_null(0 if kind == "integer" else False)
        return Vector(kind, filled.to_numpy(), series.is_null().to_numpy())
    if dtype.is_numeric():
        return series.cast(narwhals.Float64).to_numpy()
    if series.implementation.is_pyarrow():
        return series.to_native().to_pandas().array
    if dtype == narwhals.Enum:
        return pd.Categorical(series.to_numpy(), categories=dtype.categories)
    if dtype in (narwhals.String, narwhals.Categorical):
        # Polars' Categorical keeps no order of its own, so it is text.
        if len(series) < _WORTH_A_QUERY:
            return _character(np.array(series.to_list(), dtype=object))
        text = series.cast(narwhals.String)
        levels = text.drop_nulls().unique(maintain_order=True).to_list()
        codes = text.cast(narwhals.Enum(levels)).to_native().to_physical().cast(int).fill_null(-1)
        return Vector("character", codes.to_numpy(), levels=levels)
    if dtype == narwhals.Datetime:
        return series.dt.replace_time_zone(None).to_numpy()
    return series.to_numpy()


def _from_numpy(array: NDArray[Any], name: str) -> Vector:
    letter = array.dtype.kind
    if letter == "f" or (letter == "u" and array.itemsize == 8):
        return Vector("double", np.asarray(array, dtype=float))
    if letter in _NUMPY_KINDS:
        return Vector(_NUMPY_KINDS[letter], np.asarray(array))
    if letter == "M":
        return Vector("date", (array - np.datetime64(0, "D")) / _DAY)
    if letter == "m":
        return Vector("double", array / _DAY)
    if letter in "UTS":
        return _character(array.astype(str if letter == "S" else array.dtype).astype(object))
    if letter == "O":
        return _from_objects(array, name)
    raise InputTypeError(f"`{name}` has type {array.dtype}; use numbers, logicals, text or dates.")


def _from_pandas(array: Any, name: str) -> Vector:
    if isinstance(array, pd.Categorical):
        return _from_categorical(array, name)
    if type(array) is pd.arrays.NumpyExtensionArray:
        return _from_numpy(np.asarray(array), name)
    dtype = array.dtype
    if isinstance(dtype, pd.ArrowDtype) and hasattr(dtype.pyarrow_dtype, "index_type"):
        return _from_categorical(array.__arrow_array__().to_pandas().array, name)
    if dtype.kind == "f" or (dtype.kind == "u" and dtype.itemsize == 8):
        return Vector("double", array.to_numpy(dtype=float, na_value=np.nan))
    if dtype.kind in _NUMPY_KINDS:
        missing = np.asarray(array.isna())
        values = array.to_numpy(dtype=bool if dtype.kind == "b" else np.int64, na_value=False)
        return Vector(_NUMPY_KINDS[dtype.kind], values, missing if missing.any() else None)
    if dtype.kind == "M":
        return _from_numpy(pd.DatetimeIndex(array).tz_localize(None).to_numpy(), name)
    if dtype.kind == "m":
        return _from_numpy(pd.TimedeltaIndex(array).to_numpy(), name)
    if dtype.type is str:
        return _character(array)
    return _from_objects(np.asarray(array, dtype=object), name)


def _from_categorical(array: pd.Categorical, name: str) -> Vector:
    levels = array.categories.tolist()
    if not all(isinstance(level, str) for level in levels):
        levels = [level_text(level) for level in levels]
        if len(set(levels)) < len(levels):
            raise InputError(f"`{name}` has different categories that read alike: {levels[:8]}.")
    return Vector("factor", array.codes, levels=levels, ordered=bool(array.ordered))


def _character(array: Any) -> Vector:
    codes, levels = pd.factorize(array)
    return Vector("character", codes, levels=np.asarray(levels, dtype=object).tolist())


def _from_objects(array: NDArray[np.object_], name: str) -> Vector:
    found = pd.api.types.infer_dtype(array, skipna=True)
    if found == "string":
        return _character(array)
    missing = pd.isna(array)
    if missing.all():
        return Vector("double", np.full(len(array), np.nan))
    if missing.any():
        found = pd.api.types.infer_dtype(array[~missing])
    if found in ("date", "datetime", "datetime64"):
        return _from_pandas(pd.to_datetime(array).array, name)
    if found == "timedelta":
        return _from_pandas(pd.to_timedelta(array).array, name)
    filled = np.where(missing, 0, array)
    if found == "boolean":
        return Vector("logical", filled.astype(bool), missing if missing.any() else None)
    if found == "integer" and np.abs(filled).max() < 2**63:
        return Vector("integer", filled.astype(np.int64), missing if missing.any() else None)
    if found in ("integer", "floating", "mixed-integer-float", "decimal"):
        return Vector("double", np.where(missing, np.nan, filled.astype(float)))
    if found in ("string", "interval", "period"):
        return _character(np.where(missing, np.array(None), np.frompyfunc(str, 1, 1)(array)))
    examples = {type(value).__name__: value for value in array[~missing][::-1]}
    held = ", ".join(f"{kind} ({value!r:.30})" for kind, value in list(examples.items())[:3])
    raise InputTypeError(
        f"`{name}` must hold numbers, logicals, text or dates, all of one kind, but holds {held}."
    )


def as_floats(x: object, name: str) -> Floats:
    """Read a vector of numbers, with NaN for NA. Logicals count as 0 and 1."""
    vector = as_vector(x, name)
    if vector.is_text:
        example = f", such as {vector.levels[0]!r}" if len(vector.levels) else ""
        raise InputTypeError(f"`{name}` must hold numbers, but holds text{example}.")
    return vector.floats()
