"""Running programs in R and in rstyle. Only recording and the differential run need R."""

import contextlib
import io
import math
import os
import runpy
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

# Heart.csv, Credit.csv and nist/ are not part of the project. Tests that need them skip without.
DATA = Path(
    os.environ.get("RSTYLE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data")
).resolve()
R_ERROR = "R ERROR: "
_DRIVER = f"""
suppressMessages({{library(e1071); library(pROC); library(glmnet); library(splines)}})
local({{
  settings <- options()
  for (number in seq_len(as.integer(commandArgs(TRUE)[2]))) {{
    assign("DATA", commandArgs(TRUE)[1], globalenv())
    sink(paste0(number, ".out"))
    tryCatch(suppressMessages(suppressWarnings(source(paste0(number, ".R"), print.eval = TRUE))),
             error = function(problem) cat("{R_ERROR}", conditionMessage(problem), "\\n", sep = ""))
    sink()
    options(settings)
    rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
  }}
}})
"""


def rscript():
    """The command that runs R: the environment's RSCRIPT, or Rscript."""
    return os.environ.get("RSCRIPT", "Rscript")


def run_r(programs):
    """What each R program prints, from one R process. An error prints R_ERROR and its message."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, program in enumerate(programs, 1):
            (folder / f"{number}.R").write_text(program, encoding="utf-8")
        (folder / "driver").write_text(_DRIVER)
        command = [rscript(), "driver", str(DATA), str(len(programs))]
        subprocess.run(command, cwd=folder, check=True, env={**os.environ, "LC_ALL": "C.UTF-8"})
        return [(folder / f"{n}.out").read_bytes().decode() for n in range(1, len(programs) + 1)]


def printed(action):
    """What `action()` writes to stdout, with warnings and messages silenced."""
    out = io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        action()
    return out.getvalue()


def run_python(program, **variables):
    """What a program prints when run as a script after ``from rstyle import *``."""
    names = {"np": np, "pd": pd, "math": math, "DATA": str(DATA), **variables}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        script = Path(folder, "case.py")
        script.write_text("from rstyle import *\n" + program, encoding="utf-8")
        return printed(lambda: runpy.run_path(str(script), init_globals=names))


def r_literal(x):
    """R code for a scalar, vector, matrix, factor or frame, exact to the last bit."""
    if isinstance(x, pd.DataFrame):
        columns = ", ".join(f"{r_literal(name)} = {r_literal(x[name])}" for name in x)
        names = "" if isinstance(x.index, pd.RangeIndex) else f", row.names = {r_literal(x.index)}"
        return f"data.frame({columns}{names}, check.names = FALSE)"
    if isinstance(getattr(x, "dtype", None), pd.CategoricalDtype):
        values, levels = r_literal(list(x)), r_literal(x.dtype.categories)
        return f"factor({values}, levels = {levels}, ordered = {r_literal(x.dtype.ordered)})"
    if np.ndim(x) == 2:
        return f"matrix({r_literal(np.ravel(x, order='F'))}, nrow = {len(x)})"
    if np.ndim(x) == 1:
        items = ", ".join(map(r_literal, x))
        kind = getattr(getattr(x, "dtype", None), "kind", "")
        return {"f": "as.double", "i": "as.integer"}.get(kind, "") + f"(c({items}))"
    if pd.isna(x):
        return "NA"
    if isinstance(x, bool | np.bool_):
        return "TRUE" if x else "FALSE"
    if isinstance(x, int | np.integer):
        return f"{x}L"
    if isinstance(x, str):
        return '"' + x.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "\\r") + '"'
    return float(x).hex() if math.isfinite(x) else "Inf" if x > 0 else "-Inf"
