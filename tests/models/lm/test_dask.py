"""lm and glm on Dask frames give what they give in memory."""

import gc
import itertools
import os
import pickle
import signal
from itertools import pairwise

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import rstyle
from rstyle import RStyleError, glm, lm, predict, residuals, summary
from rstyle.formula import scratch
from rstyle.formula.partitions import Partitions
from tests.cluster import worker_processes


def make_frame(rows=600):
    rng = np.random.default_rng(9)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=rows),
            "z": rng.uniform(1, 3, rows),
            "k": rng.choice([4, 10, 6], rows),
            "g": rng.choice(["b", "B", "c"], rows),
            "w": rng.integers(0, 4, rows).astype(float),
        }
    )
    frame.loc[rows - 30 :, "g"] = "a"  # The baseline lives in the last partition.
    frame["y"] = frame.x + frame.z + (frame.g == "c") + rng.normal(size=rows)
    frame["count"] = rng.poisson(frame.z)
    frame["class"] = np.where(frame.y + rng.normal(size=rows) > 2, "yes", "no")
    frame.loc[:99, "class"] = "yes"  # The first partition has no failure.
    frame["o"] = pd.Categorical(rng.choice(["lo", "hi"], rows), ["lo", "mid", "hi"], ordered=True)
    frame.loc[200:249, "x"] = np.nan  # One partition has no complete row.
    return frame


FRAME = make_frame()


def partitioned(frame=FRAME, edges=(0, 100, 100, 200, 250, 450, 600)):
    parts = [frame.iloc[a:b] for a, b in pairwise(edges)]
    return dd.from_delayed([dask.delayed(part) for part in parts], meta=frame.iloc[:0])


MODELS = {
    "numbers": lambda d: lm("y ~ x + log(z)", d),
    "levels": lambda d: lm("y ~ x * g + relevel(factor(k), '6') + o", d),
    "arguments": lambda d: lm("y ~ x + g", d, "k > 4 & g != 'B'", "w", offset="z"),
    "aliased": lambda d: lm("y ~ x + z + I(x + z) + poly(k, 2, raw = TRUE)", d),
    "bases": lambda d: lm(
        "y ~ cut(z, c(1, 2, 3)) + ns(x, knots = 0, Boundary.knots = c(-2, 2))", d
    ),
    "responses": lambda d: lm("cbind(y, z) ~ x + as.numeric(factor(g))", d),
    "binomial": lambda d: glm("class ~ x + g", "binomial", d),
    "poisson": lambda d: glm("count ~ x + offset(log(z))", "quasipoisson", d, weights="w + 1"),
}


@pytest.fixture(autouse=True)
def _serial_scheduler():
    with dask.config.set(scheduler="sync"):
        yield


@pytest.mark.parametrize("name", MODELS)
def test_summary_is_that_of_memory(name):
    assert str(summary(MODELS[name](partitioned()))) == str(summary(MODELS[name](FRAME)))


@pytest.mark.parametrize("name", ["arguments", "binomial"])
def test_results_per_row_are_lazy_and_aligned(name):
    lazy, eager = MODELS[name](partitioned()), MODELS[name](FRAME)
    new = FRAME[FRAME.g != "B"]
    for result, expected in [
        (residuals(lazy), residuals(eager)),
        (lazy.fitted(), eager.fitted()),
        (predict(eager, dd.from_pandas(new, 3)), predict(lazy, new)),
        (predict(lazy, se_fit=True).se_fit, predict(eager, se_fit=True).se_fit),
    ]:
        assert isinstance(result, dd.Series)
        pd.testing.assert_series_equal(result.compute(), expected, check_index_type=False)


def test_inference_and_update_stay_on_the_partitions():
    lazy, eager = (MODELS["levels"](d) for d in (partitioned(), FRAME))
    pd.testing.assert_frame_equal(lazy.vcov(), eager.vcov())
    pd.testing.assert_frame_equal(lazy.confint(), eager.confint())
    assert str(lazy.update(". ~ . - o")) == str(eager.update(". ~ . - o"))
    assert str(pickle.loads(pickle.dumps(lazy))) == str(eager)


def test_weights_can_be_a_dask_series():
    d = partitioned()
    expected = lm("y ~ .", FRAME[["y", "x"]], weights=FRAME.z).coef()
    pd.testing.assert_series_equal(lm("y ~ .", d[["y", "x"]], weights=d.z).coef(), expected)


def test_unknown_categories_take_r_order():
    d = partitioned().astype({"g": "category"})
    assert lm("y ~ g", d).xlevels == {"g": ["a", "b", "B", "c"]}


def test_quantiles_are_exact_among_many_ties():
    y = np.random.default_rng(1).normal(size=40_000)
    y[:25_000] = np.round(y[:25_000], 0)
    frame = pd.DataFrame({"y": y})
    quartiles = summary(lm("y ~ 0", dd.from_pandas(frame, 3))).residual_quartiles
    assert quartiles == summary(lm("y ~ 0", frame)).residual_quartiles


def centred(values):
    return values - values.mean()


@pytest.mark.parametrize(
    "term",
    ["poly(z, 2)", "scale(z)", "ns(z, 3)", "cut(z, 3)", "mean(z)", "centred(z)", "z[1]", "outside"],
)
def test_terms_of_the_whole_column_are_refused_by_name(term):
    outside = np.arange(100.0)  # noqa: F841  As long as the first partition.
    with pytest.raises(RStyleError) as caught:
        lm(f"y ~ I(x - {term})", partitioned())
    assert f"`{term}`" in str(caught.value)


@pytest.mark.parametrize(
    ("action", "text"),
    [
        (lambda d: lm("y ~ x", d).model_matrix(), "needs all the rows in memory"),
        (lambda d: lm("y ~ x", d, weights=np.ones(600)), "must be a Dask Series or text"),
        (lambda d: lm("y ~ x", d, weights="z - 2"), "must not be negative"),
        (lambda d: lm("y ~ x", d, subset="k"), "must be a condition"),
        (lambda d: lm("y ~ x", d, subset="z > 5"), "No row"),
        (lambda d: lm("g ~ x", d), "must hold numbers"),
        (lambda d: lm("y ~ zz", d), "Did you mean 'z'"),
        (lambda d: lm("y ~ x", d, na_action=rstyle.na_fail), "`x` is NA in row 200"),
        (lambda d: glm("y ~ x", "poisson", d), "needs values 0 or more"),
    ],
)
def test_errors(action, text):
    with pytest.raises(RStyleError, match=text):
        action(partitioned())


def test_cluster_gives_the_same_summaries_though_a_worker_is_lost(monkeypatch):
    expected = {name: str(summary(MODELS[name](FRAME))) for name in ("levels", "binomial")}
    with worker_processes(2) as (client, workers):
        for name in expected:
            assert str(summary(MODELS[name](partitioned()))) == expected[name]

        passes, reduce = itertools.count(), Partitions.reduce

        def lose_a_worker(source, *args, **kwargs):
            """Before the third pass, end a worker that holds copies of partitions."""
            if next(passes) == 2:
                holder = next(address for address, keys in client.has_what().items() if keys)
                os.kill(client.run(os.getpid)[holder], signal.SIGKILL)
            return reduce(source, *args, **kwargs)

        monkeypatch.setattr(Partitions, "reduce", lose_a_worker)
        assert str(summary(MODELS["binomial"](partitioned()))) == expected["binomial"]
        assert sorted(worker.poll() is None for worker in workers) == [False, True]


@pytest.mark.parametrize("spare", [0, 1 << 60])
def test_glm_reads_once_if_the_disk_has_room(tmp_path, monkeypatch, spare):
    monkeypatch.setattr(scratch, "_SPARE_BYTES", spare)
    last, seen = FRAME.index[-1], tmp_path / "seen"

    def noted(partition):
        with seen.open("a") as file:
            file.write("." * (last in partition.index))
        return partition

    frame = partitioned().map_partitions(noted, meta=FRAME.iloc[:0])
    with dask.config.set({"temporary-directory": str(tmp_path)}):
        fit = glm("z > 2 ~ x", "binomial", frame)
    assert fit.coef().to_numpy() == pytest.approx(glm("z > 2 ~ x", "binomial", FRAME).coef())
    assert len(seen.read_text()) == (fit.iter + 2 if spare else 1)
    gc.collect()
    assert list(tmp_path.iterdir()) == [seen]


def test_a_copy_on_disk_travels_with_its_rows(monkeypatch):
    monkeypatch.setattr(scratch, "_SPARE_BYTES", 0)
    sent = pickle.dumps(scratch.OnDisk(FRAME))
    pd.testing.assert_frame_equal(pickle.loads(sent).load(), FRAME)


def test_a_later_assignment_to_the_frame_does_not_reach_the_model():
    frame = make_frame()
    lazy = dd.from_pandas(frame, npartitions=3)
    fit = lm("y ~ z", lazy)
    lazy["z"] = lazy.z * 2
    assert residuals(fit).compute().to_numpy() == pytest.approx(residuals(lm("y ~ z", frame)))


def test_lazy_predictions_print_without_computing():
    lazy = dd.from_pandas(make_frame(), npartitions=3)
    assert ".compute()" in repr(predict(lm("y ~ z", lazy), lazy, se_fit=True))
