"""Arguments, errors, warnings and methods."""

import pickle
import re
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rstyle import (
    RStyleError,
    RStyleWarning,
    augment,
    data,
    fitted,
    kmeans,
    plot,
    predict,
    rnorm,
    set_seed,
    summary,
    tidy,
)

FAITHFUL, IRIS = data("faithful"), data("iris")
START = [[2, 50], [4.5, 90]]
LINE = [1.0, 2, 4, 8]


@pytest.fixture
def km():
    return kmeans(FAITHFUL, START)


@pytest.mark.parametrize(
    ("x", "centers", "options", "text"),
    [
        (IRIS, 3, {}, "`Species`"),
        (data("airquality"), 3, {}, "`x` has NA in column `Ozone`, row 5."),
        ([1, np.inf, 2], 2, {}, "`x` has Inf in column 1, row 2."),
        ([1, -1e200, 2], 2, {}, "`x` has a value of size 1e+200"),
        (FAITHFUL.iloc[:0], 2, {}, "`x` has no rows."),
        (FAITHFUL[[]], 2, {}, "`x` has no columns."),
        ([1, 1, 2, 2], 3, {}, "`centers` asks for 3 clusters, but `x` has only 2 distinct rows."),
        ([[1, 2]], 10**15, {}, "but `x` has only 1 distinct row."),
        (LINE, 4, {}, "Hartigan-Wong needs more rows than clusters."),
        (LINE, [1, 90], {}, "Cluster 2 is an empty cluster: no row is nearest to its centre."),
        (LINE, [1, 90], {"algorithm": "Lloyd"}, "Cluster 2 is an empty cluster"),
        (LINE, [1, 90], {"algorithm": "MacQueen"}, "Cluster 2 is an empty cluster"),
        (LINE, [1, 90], {"trace": 1}, "Cluster 2 is an empty cluster"),
        (LINE, [0.0, 3, -0.0], {}, "`centers` must be distinct, but row 3 repeats an earlier one."),
        (LINE, [1, 2, 3, 4, 5], {}, "`centers` has 5 rows, but `x` has only 4."),
        (LINE, [1, np.nan], {}, "`centers` has NA in column 1, row 2."),
        (LINE, [], {}, "`centers` has no rows."),
        (FAITHFUL, [2, 50], {}, "`centers` has 1 column, but `x` has 2."),
        (LINE, 0, {}, "`centers` must be at least 1, not 0."),
        (LINE, 2.5, {}, "`centers` must be a whole number, not 2.5."),
        (LINE, "2", {}, "`centers` must be a number, not '2'."),
        (LINE, None, {}, "`centers` must be a number, not None."),
        (LINE, 2, {"iter_max": 0}, "`iter_max` must be at least 1"),
        (LINE, 2, {"nstart": 0}, "`nstart` must be at least 1"),
        (LINE, 2, {"algorithm": "lloyd"}, "Did you mean 'Lloyd'?"),
        (LINE, 2, {"n_init": 3}, "kmeans() has no argument 'n_init'. Did you mean 'nstart'?"),
        (None, 2, {}, "`x`"),
        (np.zeros((2, 2, 2)), 2, {}, "`x`"),
    ],
)
@pytest.mark.filterwarnings("ignore:empty cluster")
def test_bad_input_is_named(x, centers, options, text):
    with pytest.raises(RStyleError, match=re.escape(text)):
        kmeans(x, centers, **options)


def warnings_of(*args, **kwargs):
    with warnings.catch_warnings(record=True, action="always") as said:
        kmeans(*args, **kwargs)
    assert all(w.category is RStyleWarning and w.filename == __file__ for w in said)
    return [str(w.message) for w in said]


def test_warnings_are_rs_and_come_for_each_start():
    set_seed(1)
    noise = rnorm(300_000).reshape(10, -1).T
    assert warnings_of(noise, 3) == ["Quick-TRANSfer stage steps exceeded maximum (= 1500000)"]
    assert warnings_of(noise, 3, 2, 2, "Lloyd") == ["did not converge in 2 iterations"] * 2
    assert warnings_of(noise[:200], 6, 1) == ["did not converge in 1 iteration"]
    assert warnings_of(FAITHFUL, 2) == []


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, pa.Table.from_pydict, dict, pd.DataFrame.convert_dtypes],
)
def test_every_frame_library_gives_the_same(convert, km):
    frame = FAITHFUL.reset_index(drop=True).rename(lambda i: i + 1)
    columns = {name: frame[name].to_numpy() for name in frame}
    x = convert(columns if convert in (pa.Table.from_pydict, dict) else frame)
    other = kmeans(x, START)
    pd.testing.assert_frame_equal(other.centers, km.centers)
    assert other.cluster.index.tolist() == list(range(1, 273))
    assert other.cluster.tolist() == predict(km, x).tolist() == km.cluster.tolist()


def test_arrays_in_give_arrays_out(km):
    x = FAITHFUL.to_numpy()
    x.flags.writeable = False
    for labels in (kmeans(x, START).cluster, predict(km, x)):
        assert isinstance(labels, np.ndarray)
        assert labels.tolist() == km.cluster.tolist()


def test_named_centres_are_matched_by_name(km):
    start = pd.DataFrame(START, columns=FAITHFUL.columns)
    assert kmeans(FAITHFUL, start[["waiting", "eruptions"]]).iter == km.iter
    assert kmeans(FAITHFUL, start[["waiting", "eruptions"]]).cluster.equals(km.cluster)
    assert kmeans(FAITHFUL, start.set_axis(["a", "b"], axis=1)).cluster.equals(km.cluster)


def test_predict_matches_names_and_keeps_rows_with_na(km):
    new = pd.DataFrame(
        {"note": [None, "b", "c"], "waiting": [85, None, 50], "eruptions": [4.0, 3, 2]},
        index=["p", "p", "q"],
    )
    expected = pd.Series([2, None, 1], index=new.index, dtype="Int64")
    pd.testing.assert_series_equal(predict(km, new), expected)
    assert predict(km).equals(km.cluster)


@pytest.mark.parametrize(
    ("new", "text"),
    [
        (FAITHFUL[["waiting"]], "`newdata` has no column `eruptions`."),
        (np.zeros((2, 3)), "`newdata` has 3 columns, but the model was fitted to 2."),
        ([[np.nan, 1], [1, -np.inf]], "`newdata` has -Inf in column 2, row 2."),
        (FAITHFUL.iloc[:0], "`newdata` has no rows."),
    ],
)
def test_predict_refuses(new, text, km):
    with pytest.raises(RStyleError, match=re.escape(text)):
        predict(km, new)


def test_the_model_and_its_inputs_are_independent():
    x, start = FAITHFUL.to_numpy(copy=True), np.array(START)
    km = kmeans(x, start)
    assert np.array_equal(x, FAITHFUL) and start.tolist() == START
    expected = str(kmeans(x, start)), predict(km, FAITHFUL).tolist()
    x[:] = start[:] = km.size[:] = km.withinss[:] = 0
    with pytest.raises(ValueError, match="read-only"):
        km.cluster[:] = 0
    centres = km.centers
    centres.iloc[:] = 0.0
    for model in (km, pickle.loads(pickle.dumps(km))):
        assert (str(model), predict(model, FAITHFUL).tolist()) == expected


def test_the_sums_of_squares_add_up(km):
    centres = fitted(km)
    assert ((FAITHFUL - centres) ** 2).sum().sum() == pytest.approx(km.tot_withinss)
    assert ((centres - centres.mean()) ** 2).sum().sum() == pytest.approx(km.betweenss)


def test_summary(km):
    assert str(summary(km)).splitlines() == [
        "K-means clustering of 272 rows on 2 variables into 2 clusters",
        "Hartigan-Wong converged in 1 iteration",
        "",
        "Clusters:",
        "  Size Within SS RMS radius",
        "1  100      3456      5.879",
        "2  172      5446      5.627",
        "",
        "Cluster means:",
        "  eruptions waiting",
        "1     2.094   54.75",
        "2     4.298   80.28",
        "",
        "Sums of squares:",
        "        Sum Sq Percent",
        "Between  41538    82.4",
        "Within    8902    17.6",
        "Total    50440   100.0",
    ]
    with pytest.warns(RStyleWarning):
        stopped = kmeans(FAITHFUL, FAITHFUL.iloc[[0, 2]], iter_max=1, algorithm="Lloyd")
    assert "Lloyd did not converge in 1 iteration\n" in str(summary(stopped))


def test_tidy_keeps_a_column_that_is_named_like_its_own():
    table = tidy(kmeans({"size": LINE}, [1, 8]))
    assert table.columns.tolist() == ["size", "size", "withinss", "cluster"]
    assert table.iloc[1].tolist() == [8, 1, 0, "2"]


def test_augment_refuses_other_rows(km):
    assert augment(km)[".cluster"].astype(int).tolist() == km.cluster.tolist()
    with pytest.raises(RStyleError, match="different indexes"):
        augment(km, FAITHFUL[::-1])
    with pytest.raises(RStyleError, match="272 rows"):
        augment(km, FAITHFUL[:5])


def test_plot_draws_each_cluster_and_centre(km):
    ax = plot(km)
    assert [len(line.get_xdata()) for line in ax.lines] == km.size.tolist()
    np.testing.assert_array_equal(ax.collections[0].get_offsets(), km.centers)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("eruptions", "waiting")
    assert plot(km, "waiting", ax=ax) is ax
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("waiting", "Cluster")
    with pytest.raises(RStyleError, match="Did you mean 'waiting'"):
        plot(km, ["eruptions", "wait"])


@pytest.mark.parametrize("shape", [(40, 4), (6, 30)])
def test_plot_shows_wide_data_on_two_principal_components(shape):
    x = np.random.default_rng(1).normal(size=shape)
    ax = plot(kmeans(x, x[:3]))
    squares = np.linalg.svd(x - x.mean(axis=0), compute_uv=False) ** 2
    drawn = np.concatenate([line.get_xydata() for line in ax.lines])
    np.testing.assert_allclose((drawn**2).sum(axis=0), squares[:2])
    assert ax.get_xlabel() == f"PC1 ({100 * squares[0] / squares.sum():.1f}% of variance)"
