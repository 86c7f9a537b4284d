"""Random vectors, matrices and frames through `rprint`."""

import numpy as np
import pandas as pd

from tests.differential import values
from tests.differential.compare import Problem, text_differences
from tests.reference import r_literal

COUNT = 5000


def problem(rng):
    shape = rng.choice(["vector", "vector", "named", "matrix", "matrix", "frame"])
    n, r_x = int(rng.choice([1, 2, 3, 5, 9, 12, 30])), "x"
    if shape == "matrix":
        columns = int(rng.integers(1, 12))
        x = np.column_stack([values.doubles(rng, n) for _ in range(columns)])
        if rng.random() < 0.2:
            x = values.vector(rng, n * columns, "character").reshape(n, columns)
    else:
        x = values.frame(rng, n, rng.integers(1, 9)) if shape == "frame" else values.vector(rng, n)
    variables = {"x": x}
    if shape == "named":
        labels = [f"{rng.choice(['a', 'name', '名前', 'a longer name'])}{i}" for i in range(n)]
        variables, r_x = {"x": pd.Series(x, index=labels)}, f"setNames(x, {r_literal(labels)})"
    digits, width = (
        rng.choice([7, 7, 7, 1, 2, 3, 4, 5, 10, 14]),
        rng.choice([80, 80, 80, 30, 53, 120]),
    )
    scipen = rng.choice([0, 0, 0, 0, 3, -2])
    return Problem(
        f"options(width = {width}, scipen = {scipen}); print({r_x}, digits = {digits})",
        f"with options(width={width}, scipen={scipen}): rprint(x, digits={digits})",
        variables,
    )


def run(rng, count):
    return text_differences([problem(rng) for _ in range(count)])
