"""kmeans beside R and scikit-learn."""

import numpy as np
import pandas as pd

from benchmarks.harness import Workload
from rstyle import augment, fitted, glance, kmeans, predict, set_seed, summary, tidy


def blobs(count, width, k, spread=3.0, digits=None):
    """Rows round `k` normal means, and `k` of the distinct rows as starting centres."""

    def make(rng):
        means = spread * rng.normal(size=(k, width))
        x = means[rng.integers(k, size=count)] + rng.normal(size=(count, width))
        x = x if digits is None else x.round(digits)
        return {"x": x, "start": rng.permutation(np.unique(x[: 20 * k], axis=0))[:k]}

    return make


def one_start_each(count, width, k):
    """Overlapping clusters with a start inside each, which Lloyd's algorithm soon settles."""

    def make(rng):
        means = 1.5 * rng.normal(size=(k, width))
        x = means[np.arange(count) % k] + rng.normal(size=(count, width))
        return {"x": rng.permutation(x), "start": (means + x[:k]) / 2}

    return make


def as_frame(make):
    return lambda rng: {"x": pd.DataFrame(make(rng)["x"]).add_prefix("v")}


def answer(km):
    return np.append(km.size, km.tot_withinss / km.size.sum())


def random_starts(name, data, k, nstart, algorithm="Hartigan-Wong", **options):
    def ours(x, **_):
        set_seed(1)
        return answer(kmeans(x, k, nstart=nstart, algorithm=algorithm))

    r = f"""set.seed(1); km <- kmeans(x, {k}, nstart = {nstart}, algorithm = "{algorithm}")
        c(km$size, km$tot.withinss / nrow(x))"""
    return Workload(f"kmeans {name}", data, ours, r, tolerance=1e-12, **options)


def scikit_learn(algorithm):
    def fit(x, start):
        from sklearn.cluster import KMeans

        model = KMeans(len(start), init=start, n_init=1, max_iter=1000, tol=0, algorithm=algorithm)
        return np.append(np.bincount(model.fit(x).labels_), model.inertia_ / len(x))

    return fit


def lloyd(name, data, *, elkan=False, **options):
    """Elkan's algorithm is scikit-learn's slower one here, so it runs only where that is brief."""
    peers = {"scikit-learn Elkan": scikit_learn("elkan")} if elkan else {}
    return Workload(
        f"kmeans Lloyd to convergence, {name}",
        data,
        lambda x, start: answer(kmeans(x, start, iter_max=1000, algorithm="Lloyd")),
        peers={"scikit-learn": scikit_learn("lloyd"), **peers},
        target=2,
        **options,
    )


def with_model(x, start):
    from sklearn.cluster import KMeans

    km = kmeans(x[:1000], start)
    peer = KMeans(len(start), init=start, n_init=1).fit(x[:1000])
    peer.cluster_centers_ = km.centers.to_numpy().copy()
    return {"km": km, "peer": peer}


def method(name, ours, r, size="32 × 4", data=None):
    def call(km, **_):
        ours(km)
        return 0

    return Workload(
        f"kmeans {name}, {size}",
        data or SMALL,
        call,
        f"{r}; 0",
        r_setup="km <- kmeans(x, start)",
        prepare=lambda x, start: {"km": kmeans(x, start)},
    )


def prediction(name, data, convert=np.asarray):
    return Workload(
        f"kmeans predict, {name}",
        data,
        lambda new, km, **_: predict(km, new)[:1000],
        peers={"scikit-learn": lambda new, peer, **_: peer.predict(new)[:1000] + 1},
        prepare=lambda x, start: {**with_model(x, start), "new": convert(x)},
        target=2,
    )


def as_polars(x):
    import polars

    return {"x": polars.from_pandas(x)}


SMALL, LARGE = blobs(32, 4, 3), blobs(100_000, 10, 12)
WORKLOADS = [
    random_starts("Hartigan-Wong, 100,000 × 10, 12 centres, 10 starts", LARGE, 12, 10, target=3),
    lloyd("300,000 × 10, 20 given centres", blobs(300_000, 10, 20)),
    lloyd("300,000 × 10, 20 good centres", one_start_each(300_000, 10, 20), elkan=True),
    random_starts(
        "Hartigan-Wong, 100,000 × 10 without clusters, Polars, 2 starts",
        as_frame(blobs(100_000, 10, 1)),
        12,
        2,
        target=2,
        prepare=as_polars,
    ),
    random_starts(
        "Hartigan-Wong, 5,000 × 300, 8 centres", blobs(5000, 300, 8, 0.1), 8, 1, target=2
    ),
    random_starts(
        "Hartigan-Wong, 200,000 × 3 tied, pandas, 40 centres",
        as_frame(blobs(200_000, 3, 10, digits=0)),
        40,
        1,
        target=2,
    ),
    random_starts(
        "MacQueen, 100,000 × 10, 12 centres, 4 starts", LARGE, 12, 4, "MacQueen", target=2
    ),
    lloyd("50,000 × 10 without clusters, 20 centres", blobs(50_000, 10, 20, 0)),
    lloyd("20,000 × 200, 10 centres", blobs(20_000, 200, 10, 0.1)),
    lloyd("100,000 × 3, 256 centres", blobs(100_000, 3, 256)),
    prediction("1,000,000 × 10, 20 centres", blobs(1_000_000, 10, 20)),
    prediction("100,000 × 60, pandas, 5 centres", blobs(100_000, 60, 5), pd.DataFrame),
    method("fitted", fitted, "fitted(km)", "100,000 × 10", LARGE),
    method("print", str, "print(km)", "100,000 × 10", LARGE),
    method("augment", augment, "broom::augment(km, x)", "100,000 × 10", LARGE),
    random_starts("32 × 4, matrix", SMALL, 3, 1),
    random_starts("32 × 4, pandas", as_frame(SMALL), 3, 1),
    random_starts("32 × 4, Polars", as_frame(SMALL), 3, 1, prepare=as_polars),
    random_starts("32 × 4, MacQueen", SMALL, 3, 1, "MacQueen"),
    random_starts("32 × 4, 25 starts", SMALL, 3, 25),
    random_starts("32 × 4, Lloyd", SMALL, 3, 1, "Lloyd"),
    method("print", str, "print(km)"),
    method("fitted", fitted, "fitted(km)"),
    method("tidy", tidy, "broom::tidy(km)"),
    method("glance", glance, "broom::glance(km)"),
    method("summary", lambda km: str(summary(km)), "print(summary(km))"),
    random_starts(
        "Hartigan-Wong, 1,000,000 × 10, 12 centres, 10 starts",
        blobs(1_000_000, 10, 12),
        12,
        10,
        target=3,
        huge=True,
    ),
    lloyd("3,000,000 × 10, 20 given centres", blobs(3_000_000, 10, 20), huge=True),
]
