"""The calls round the models: random draws, frames, printing, formulas and files."""

import atexit
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import rstyle as r
from benchmarks.harness import Workload
from tests.reference import printed

FOLDER = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, FOLDER)


def frame(rows):
    """Numbers, counts with NAs, a factor and text."""

    def make(rng):
        columns = {f"x{j}": rng.normal(size=rows).round(6) for j in range(6)}
        counts = pd.array(rng.integers(0, 1000, rows), dtype="Int64")
        counts[::17] = None
        words = np.array([f"town {j}" for j in range(min(rows // 4, 500))], dtype=object)
        group = pd.Categorical(rng.choice(list("abcde"), rows))
        return {"d": r.data_frame(**columns, group=group, town=rng.choice(words, rows), k=counts)}

    return make


def nothing(rng):
    return {}


def seeded(draw):
    def job():
        r.set_seed(1)
        return draw()[-3:]

    return job


def draws(n):
    calls = {
        f"runif({n})": lambda: r.runif(n),
        f"rnorm({n})": lambda: r.rnorm(n),
        f"rexp({n})": lambda: r.rexp(n),
        f"rbinom({n}, 200, 0.4)": lambda: r.rbinom(n, 200, 0.4),
        f"rbinom({n}, 1, 0.3)": lambda: r.rbinom(n, 1, 0.3),
        f"rpois({n}, 4)": lambda: r.rpois(n, 4),
        f"rpois({n}, 40)": lambda: r.rpois(n, 40),
        f"sample({n})": lambda: r.sample(n),
    }
    return [
        Workload(call, nothing, seeded(job), f"set.seed(1); tail({call}, 3)", huge=n > 10**6)
        for call, job in calls.items()
    ]


def shown(action):
    return lambda d: printed(lambda: action(d)) and None


def on_frames(rows):
    out, formula = FOLDER / "out.csv", "~ poly(x0, 3) + ns(x1, 4) + group * x2"
    jobs = {
        "`factor` of text": (
            lambda d: r.factor(d["town"]).array.codes[:5] + 1,
            "as.integer(factor(d$town)[1:5])",
        ),
        "`factor` of distinct numbers": (
            lambda d: r.factor(d["x0"]).array.codes[:5] + 1,
            "as.integer(factor(d$x0)[1:5])",
        ),
        "`sample` of text": (lambda d: len(r.sample(d["town"])), "length(sample(d$town))"),
        "`data_frame` with text": (
            lambda d: len(r.data_frame(x=d["x0"], town=d["town"])),
            "nrow(data.frame(x = d$x0, town = d$town))",
        ),
        "`model_matrix` with `round`": (
            lambda d: r.model_matrix("~ round(x0, 1)", d).iloc[0],
            "model.matrix(~ round(x0, 1), d)[1, ]",
        ),
        "`table`, two-way": (
            lambda d: r.table(d["town"], d["group"]).values[0],
            "table(d$town, d$group)[1, ]",
        ),
        "`cut`": (
            lambda d: r.cut(d["x0"], 10).array.codes[:5] + 1,
            "as.integer(cut(d$x0, 10)[1:5])",
        ),
        "`scale`": (lambda d: r.scale(d.iloc[:, :6]).iloc[0], "scale(d[1:6])[1, ]"),
        "`na_omit`": (lambda d: len(r.na_omit(d)), "nrow(na.omit(d))"),
        "`na_fail`": (lambda d: len(r.na_fail(d.iloc[:, :8])), "nrow(na.fail(d[1:8]))"),
        "`contrasts`": (lambda d: r.contrasts(d["group"]).iloc[1], "contrasts(d$group)[2, ]"),
        "`unique`": (lambda d: len(r.unique(d["x0"])), "length(unique(d$x0))"),
        "`relevel`": (
            lambda d: r.relevel(d["group"], "c").array.codes[:5] + 1,
            'as.integer(relevel(d$group, "c")[1:5])',
        ),
        "`droplevels`": (
            lambda d: r.droplevels(d["group"]).array.codes[:5] + 1,
            "as.integer(droplevels(d$group)[1:5])",
        ),
        "`head` and `tail`": (lambda d: len(r.head(r.tail(d, -3))), "nrow(head(tail(d, -3)))"),
        "`seq`": (
            lambda d: r.seq(0, 1, length_out=len(d))[:3],
            "seq(0, 1, length.out = nrow(d))[1:3]",
        ),
        "`model_frame`": (
            lambda d: len(r.model_frame("x0 ~ log(k + 1) + town", d)),
            "nrow(model.frame(x0 ~ log(k + 1) + town, d))",
        ),
        "`t_test`": (lambda d: r.t_test(d["x0"], d["x1"]).p_value, "t.test(d$x0, d$x1)$p.value"),
        "`summary` of a frame": (shown(lambda d: print(r.summary(d))), "print(summary(d)); NULL"),
        "`rprint` of a frame": (shown(r.rprint), "print(d); NULL"),
        "`rstr`": (shown(r.rstr), "str(d)"),
        "`model_matrix`, splines and an interaction": (
            lambda d: r.model_matrix(formula, d).iloc[0],
            f"model.matrix({formula}, d)[1, ]",
        ),
        "`write_csv`": (lambda d: r.write_csv(d, out), 'write.csv(d, "out.csv")'),
    }
    return [
        Workload(
            f"{name}, {rows:,} rows",
            frame(rows),
            job,
            code,
            exempt_below=0.001,
            r_setup="library(splines)",
            huge=rows > 10**6,
        )
        for name, (job, code) in jobs.items()
    ]


def distributions(rows):
    def one(name, degrees):
        function, text = getattr(r, name), "".join(f", {df}" for df in degrees)
        spread = 1 if name[0] == "q" else 6
        return Workload(
            f"`{name}`, {rows:,} values",
            lambda rng: {"x": spread * rng.random(rows)},
            lambda x: function(x, *degrees)[:3],
            f"{name}(x{text})[1:3]",
            exempt_below=0.001,
            huge=rows > 10**6,
        )

    families = {
        "norm": ("dpq", ()),
        "t": ("dpq", (7,)),
        "chisq": ("pq", (3,)),
        "f": ("pq", (3, 20)),
    }
    return [one(kind + name, df) for name, (kinds, df) in families.items() for kind in kinds]


def saved(d):
    r.write_csv(d, FOLDER / "in.csv", row_names=False)
    return {"path": FOLDER / "in.csv"}


def separated(name, rows, sep, dec="."):
    path, read = FOLDER / "in.txt", getattr(r, name)
    return Workload(
        f"`{name}`, {rows:,} rows",
        frame(rows),
        lambda d: read(path)["x0"].sum(),
        f"sum({name.replace('_', '.')}(path)$x0)",
        r_setup=f"path <- tempfile(); write.table(d, path, sep = {sep!r}, dec = {dec!r})",
        prepare=lambda d: r.write_table(d, path, sep=sep, dec=dec) or {},
    )


def normal_densities(rows, columns):
    def scipy_density(x, sigma):
        from scipy.stats import multivariate_normal

        return multivariate_normal(cov=sigma).pdf(x)[:3]

    return Workload(
        f"`dmvnorm`, {rows:,} × {columns}",
        lambda rng: {"x": rng.normal(size=(rows, columns)), "sigma": np.eye(columns) + 0.5},
        lambda x, sigma: r.dmvnorm(x, sigma=sigma)[:3],
        peers={"SciPy": scipy_density},
    )


def reading(name, rows, in_r):
    return Workload(
        name,
        frame(rows),
        lambda d, path: r.read_csv(path)["x0"].sum(),
        "sum(read.csv(path)$x0)" if in_r else None,
        {} if in_r else {"pandas, exact": lambda d, path: pd.read_csv(path)["x0"].sum()},
        target=1 if in_r else 1 / 1.3,
        r_setup="path <- tempfile(); write.csv(d, path, row.names = FALSE)",
        prepare=saved,
    )


WORKLOADS = [
    *draws(500_000),
    *on_frames(32),
    *on_frames(500_000),
    reading("`read_csv`, 32 rows", 32, in_r=True),
    reading("`read_csv`, 5,000 rows", 5000, in_r=True),
    separated("read_table", 100_000, " "),
    separated("read_csv2", 100_000, ";", ","),
    separated("read_delim", 100_000, "\t"),
    normal_densities(32, 2),
    normal_densities(200_000, 10),
    Workload(
        "`rainbow`, 1,000 colours",
        nothing,
        lambda: len(r.rainbow(1000)),
        "length(rainbow(1000))",
        exempt_below=0.001,
    ),
    *distributions(32),
    *distributions(200_000),
    reading("`read_csv`, 100 MB", 1_330_000, in_r=False),
    *draws(5_000_000),
    *on_frames(5_000_000),
    *distributions(2_000_000),
]
