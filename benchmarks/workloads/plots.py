"""Figures, from the call to a finished PNG of 700 × 500 pixels. Fits are not timed."""

import io

import matplotlib.pyplot as plt

import rstyle as r
from benchmarks.harness import Workload


def points(rows):
    def make(rng):
        x = rng.normal(size=rows)
        return {"d": r.data_frame(x=x, y=x + rng.normal(size=rows))}

    return make


def drawn(name, rows, draw, code, *, fit=None, r_fit="NULL"):
    def job(d, model):
        draw(d, model)
        plt.gcf().set_size_inches(7, 5)
        plt.savefig(io.BytesIO(), dpi=100)
        plt.close("all")

    return Workload(
        f"{name}, {rows:,} rows",
        points(rows),
        job,
        f'png("out.png", 700, 500); {code}; dev.off(); NULL',
        r_setup=f"model <- {r_fit}",
        prepare=lambda d: {"model": fit and fit(d)},
    )


def scatter(d, model):
    r.plot(d.x, d.y)
    r.points([0], [0], col="red")
    r.lines([-1, 1], [0, 0])
    r.abline(0, 1)


def tree(d, model):
    r.plot(model)
    r.rect_hclust(model, k=3)


R_SCATTER = 'plot(d); points(0, 0, col = "red"); lines(c(-1, 1), c(0, 0)); abline(0, 1)'

WORKLOADS = [
    *(drawn("scatter plot", rows, scatter, R_SCATTER) for rows in (32, 1_000_000)),
    *(
        drawn(
            "diagnostic plots of lm",
            rows,
            lambda d, model: r.plot(model),
            "par(mfrow = c(2, 2)); plot(model)",
            fit=lambda d: r.lm("y ~ x", d),
            r_fit="lm(y ~ x, d)",
        )
        for rows in (32, 100_000)
    ),
    *(
        drawn(
            "dendrogram",
            rows,
            tree,
            "plot(model); rect.hclust(model, k = 3)",
            fit=lambda d: r.hclust(r.dist(d)),
            r_fit="hclust(dist(d))",
        )
        for rows in (32, 10_000)
    ),
]
