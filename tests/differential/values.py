"""Random vectors and frames of every type, for the areas that print or write them."""

import numpy as np
import pandas as pd

WORDS = [
    "a", "B", "low", "High", "x y", "é", "日本", "", "NA", 'q"t', "b\\s", "t\tb", "-1", "<5",
    "zeta_long_label",
]  # fmt: skip


def doubles(rng, n):
    scale = 10.0 ** rng.choice([0, 0, 0, 1, 2, 3, 5, 8, 15, -1, -2, -4, -6, -12, 100, -100])
    values = rng.normal(size=n) * 10.0 ** rng.integers(0, rng.choice([1, 1, 3, 7]), n)
    if rng.random() < 0.3:
        values = np.abs(values)
    if rng.random() < 0.6:
        values = values.round(rng.integers(0, 4))
    values = values * scale
    for special in (np.nan, np.inf, -np.inf, 0.0, 99999.5 * scale):
        if n and rng.random() < 0.08:
            values[rng.integers(n)] = special
    return values


def vector(rng, n, kind=None):
    kind = kind or rng.choice(["double"] * 4 + ["integer", "logical", "character", "factor"])
    if kind == "double":
        return doubles(rng, n)
    if kind == "integer":
        values = pd.array(rng.integers(-5, 10 ** rng.integers(1, 9), n), dtype="Int64")
    elif kind == "logical":
        values = pd.array(rng.random(n) < rng.random(), dtype="boolean")
    else:
        words = rng.choice(WORDS, rng.integers(1, len(WORDS)), replace=False).tolist()
        values = np.array(rng.choice(words, n).tolist(), dtype=object)
        if kind == "factor":
            values = pd.Categorical(values, words, ordered=bool(rng.random() < 0.3))
    if n > 1 and rng.random() < 0.2:
        values[rng.integers(n)] = None
    return values


def frame(rng, rows, columns):
    names = [f"{rng.choice(['x', 'weight', 'a_long_column_name', 'é'])}{j}" for j in range(columns)]
    index = pd.RangeIndex(1, rows + 1)
    if rng.random() < 0.3:
        index = pd.Index([f"{'row' * rng.integers(1, 4)}{i}" for i in range(rows)])
    return pd.DataFrame({name: vector(rng, rows) for name in names}, index=index)
