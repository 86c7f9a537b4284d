"""lm and glm from Parquet files, on two worker processes of 1 GB each.

R reads the same rows from raw binary files, a million at a time, which costs it no decoding. It
uses biglm if that is installed, and otherwise updates a QR triangle chunk by chunk.
"""

import atexit
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Workload
from rstyle import glm, lm, summary

CHUNK = 1_000_000
NAMES = [f"x{j}" for j in range(1, 11)]

R_CHUNKS = f"""
chunk <- function(path) {{
  file <- file(path, "rb")
  on.exit(close(file))
  names <- c(paste0("x", 1:{len(NAMES)}), "y")
  list2DF(sapply(names, function(name) readBin(file, "double", {CHUNK}), simplify = FALSE))
}}
model <- reformulate(paste0("x", 1:{len(NAMES)}), "y")
chunked_lm <- function(paths) {{
  if (requireNamespace("biglm", quietly = TRUE)) {{
    fit <- biglm::biglm(model, chunk(paths[1]))
    for (path in paths[-1]) fit <- update(fit, chunk(path))
    return(coef(fit))
  }}
  triangle <- NULL
  for (path in paths) {{
    d <- chunk(path)
    triangle <- qr.R(qr(rbind(triangle, qr.R(qr(cbind(model.matrix(model, d), d$y))))))
  }}
  last <- ncol(triangle)
  backsolve(triangle[-last, -last], triangle[-last, last])
}}
"""


def files(rows, rng, *, classes=False):
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    effects = np.linspace(-0.5, 0.5, len(NAMES))
    for number in range(rows // CHUNK):
        x = rng.normal(size=(len(NAMES), CHUNK))
        y = effects @ x + rng.logistic(size=CHUNK)
        columns = np.vstack([x, y > 0 if classes else y])
        path = Path(folder.name, f"{number:03}")
        table = pd.DataFrame(columns.T, columns=[*NAMES, "y"])
        table.to_parquet(path.with_suffix(".parquet"), use_dictionary=False)
        if not classes:
            columns.tofile(path.with_suffix(".bin"))
    return {"folder": folder.name}


@cache
def client():
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit="1GB",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=40,
    )
    atexit.register(cluster.close)
    return Client(cluster)


def read(folder):
    import dask.dataframe as dd

    client()
    return dd.read_parquet(f"{folder}/*.parquet")


def our_lm(folder):
    fit = lm("y ~ .", data=read(folder))
    str(summary(fit))
    return fit.coef().to_numpy()


def our_glm(folder):
    fit = glm("y ~ .", family="binomial", data=read(folder))
    str(summary(fit))
    return fit.coef().to_numpy()


def design_and_response(path):
    return pd.read_parquet(path).assign(intercept=1.0)[["intercept", *NAMES, "y"]].to_numpy()


def dask_glm(folder):
    import dask
    import dask.array as da
    from dask_glm.algorithms import newton
    from dask_glm.families import Logistic

    # Arrays made by `to_dask_array` fail inside dask-glm with a missing dependency.
    parts = map(dask.delayed(design_and_response), sorted(Path(folder).glob("*.parquet")))
    rows = da.concatenate([da.from_delayed(part, (CHUNK, len(NAMES) + 2), float) for part in parts])
    # It loses workers on the capped cluster, so it runs on threads, with no cap.
    with dask.config.set(scheduler="threads"):
        return newton(rows[:, :-1], rows[:, -1], family=Logistic, normalize=False)


def workloads(rows):
    size = f"{rows:,} × {len(NAMES)} from Parquet"
    return [
        Workload(
            f"Dask lm, {size}",
            partial(files, rows),
            our_lm,
            'chunked_lm(Sys.glob(file.path(folder, "*.bin")))',
            r_setup=R_CHUNKS,
            target=2,
            huge=True,
        ),
        Workload(
            f"Dask glm binomial, {size}",
            partial(files, rows, classes=True),
            our_glm,
            peers={"dask-glm": dask_glm},
            target=2,
            tolerance=1e-4,
            huge=True,
        ),
    ]


WORKLOADS = [*workloads(5_000_000), *workloads(50_000_000)]
