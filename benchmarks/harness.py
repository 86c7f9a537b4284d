"""Timing one workload in rstyle, R and the Python peers, on the same data."""

import json
import math
import subprocess
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tests.reference import r_literal, rscript

SECONDS = 0.5  # Each contestant repeats for about this long, and its best time counts.
_SLOW = 8.0  # A peer that takes longer runs once: its start-up no longer matters.


@dataclass(frozen=True)
class Workload:
    """One job, as each contestant would write it.

    `data` makes the inputs by name: frames, matrices, vectors or scalars. `rstyle` and each of
    `peers` take them as keywords; `r` sees them as variables. Each returns, and `r` ends on, a few
    numbers that must agree with rstyle's within `tolerance`, relative to the largest. A peer that
    answers a slightly different question returns None. `r_setup` and `prepare`, which adds inputs
    for Python, are not timed. `target` is the least ratio to the fastest other contestant; a call
    that takes less than `exempt_below` seconds is not held to it.
    """

    name: str
    data: Callable[[np.random.Generator], dict[str, Any]]
    rstyle: Callable[..., Any]
    r: str | None = None
    peers: dict[str, Callable[..., Any]] = field(default_factory=dict)
    target: float = 1.0
    exempt_below: float = 0.0
    tolerance: float = 1e-6
    r_setup: str = ""
    prepare: Callable[..., dict[str, Any]] | None = None
    huge: bool = False  # Minutes long, so run only on request.


@dataclass(frozen=True)
class Outcome:
    """Best times in seconds, rstyle's extra peak memory in bytes, and who answered otherwise."""

    seconds: dict[str, float]
    peak: int
    disagreeing: list[str]


def measure(workload: Workload) -> Outcome:
    inputs = workload.data(np.random.default_rng(2027))
    results = {} if workload.r is None else {"R": _time_r(workload, inputs)}
    if workload.prepare is not None:
        inputs = {**inputs, **workload.prepare(**inputs)}
    with warnings.catch_warnings(action="ignore"):
        for name, job in {"rstyle": workload.rstyle, **workload.peers}.items():
            results[name] = _time_python(job, inputs, repeat_slow=name == "rstyle")
        tracemalloc.start()
        workload.rstyle(**inputs)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    ours = results["rstyle"][1]
    disagreeing = [
        n for n, (_, answer) in results.items() if not _agree(ours, answer, workload.tolerance)
    ]
    return Outcome({name: seconds for name, (seconds, _) in results.items()}, peak, disagreeing)


def _agree(ours: Any, theirs: Any, tolerance: float) -> bool:
    if theirs is None:
        return True
    a, b = (np.ravel(np.asarray(answer, dtype=float)) for answer in (ours, theirs))
    scale = np.abs(a[np.isfinite(a)]).max(initial=0)
    return a.shape == b.shape and np.allclose(a, b, rtol=0, atol=tolerance * scale, equal_nan=True)


def _time_python(
    job: Callable[..., Any], inputs: dict[str, Any], repeat_slow: bool
) -> tuple[float, Any]:
    time.sleep(0.2)  # The last contestant's BLAS threads spin for a moment.
    start = time.perf_counter()
    answer = job(**inputs)  # Loads and compiles whatever it needs.
    if not repeat_slow and (first := time.perf_counter() - start) > _SLOW:
        return first, answer
    best, deadline = math.inf, time.perf_counter() + SECONDS
    while best == math.inf or time.perf_counter() < deadline:
        start = time.perf_counter()
        job(**inputs)
        best = min(best, time.perf_counter() - start)
    return best, answer


_R_TIMER = """
options(warn = -1)
.job <- function() {{ {code} }}
.clock <- function() {{
  start <- Sys.time()
  .answer <<- suppressMessages(.job())
  as.numeric(Sys.time() - start, units = "secs")
}}
sink(nullfile())
.best <- .clock()
.deadline <- Sys.time() + {seconds}
if (.best < 3) repeat {{
  .best <- min(.best, .clock())
  if (Sys.time() > .deadline) break
}}
sink()
.result <- list(.best, if (!is.null(.answer)) as.numeric(.answer))
cat(jsonlite::toJSON(.result, digits = NA, null = "null", na = "null"))
"""


def _time_r(workload: Workload, inputs: dict[str, Any]) -> tuple[float, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines = [f"{key} <- {_to_r(value, folder)}" for key, value in inputs.items()]
        lines += [f"suppressMessages({{ {workload.r_setup} }}) -> .unused"]
        (folder / "job.R").write_text(
            "\n".join(lines) + _R_TIMER.format(code=workload.r, seconds=SECONDS)
        )
        done = subprocess.run([rscript(), "job.R"], cwd=folder, stdout=subprocess.PIPE, check=True)
    seconds, answer = json.loads(done.stdout.splitlines()[-1])
    return seconds[0], answer


def _to_r(x: Any, folder: Path) -> str:
    """R code that rebuilds `x` from binary files written to `folder`."""
    if isinstance(x, pd.DataFrame):
        columns = ", ".join(f"{r_literal(name)} = {_to_r(x[name], folder)}" for name in x)
        return f"data.frame({columns}, check.names = FALSE)"
    if hasattr(x, "tocoo"):
        coo = x.tocoo()
        i, j, values = (_to_r(part, folder) for part in (coo.row + 1, coo.col + 1, coo.data))
        return f"Matrix::sparseMatrix({i}, {j}, x = {values}, dims = {r_literal(x.shape)})"
    if np.ndim(x) == 0:
        return r_literal(x)
    if np.ndim(x) == 2:
        return f"matrix({_to_r(np.ravel(x, order='F'), folder)}, nrow = {len(x)})"
    series = pd.Series(x)
    if series.dtype.kind not in "biuf":
        text = pd.Categorical(series)
        codes, levels = _to_r(text.codes, folder), r_literal(text.categories)
        values = f"factor({codes}, seq_len({len(text.categories)}) - 1, {levels})"
        return (
            values if isinstance(series.dtype, pd.CategoricalDtype) else f"as.character({values})"
        )
    path = folder / f"{len(list(folder.iterdir()))}.bin"
    series.to_numpy(dtype=float, na_value=np.nan).tofile(path)
    mode = {"b": "logical", "f": "double"}.get(series.dtype.kind, "integer")
    return f'as.{mode}(readBin("{path.name}", "double", {len(series)}))'
