"""Time whole scripts, from a new process, against ``import pandas, formulaic``.

Usage: ``python -m benchmarks.startup``. Install rstyle first, so that its bytecode is compiled.
"""

import os
import subprocess
import sys
import tempfile
import time

BASE = "import pandas, formulaic"
START = 'from rstyle import *; mtcars = data("mtcars"); iris = data("iris"); '
REGRESSION = 'print(summary(lm("mpg ~ disp + hp", data=mtcars)))'
COMPILED = {
    "svm": 'print(svm("Species ~ .", iris))',
    "glmnet": 'print(glmnet("mpg ~ .", data=mtcars))',
    "kmeans": "print(kmeans(mtcars, 3))",
    "hclust": "print(hclust(dist(mtcars)))",
}


def seconds(program: str, folder: str) -> float:
    environment = {**os.environ, "NUMBA_CACHE_DIR": folder}
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", program],
        cwd=folder,
        env=environment,
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    print("| Script | Time | Ratio to the import | Limit |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        pairs = [(seconds(BASE, folder), seconds(START + REGRESSION, folder)) for _ in range(7)]
        base, regression = map(min, zip(*pairs, strict=True))
        rows = [(f"`{BASE}`", base, ""), ("`summary(lm(...))`", regression, "1.3×")]
        for name, call in COMPILED.items():
            rows.append((f"`{name}`, first ever", seconds(START + call, folder), "12×"))
            later = min(seconds(START + call, folder) for _ in range(3))
            rows.append((f"`{name}`, later", later, "2.5×"))
    for name, taken, limit in rows:
        print(f"| {name} | {taken:.2f} s | {taken / base:.2f}× | {limit} |")
