import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from rstyle import RStyleError, data, data_frame, read_csv, read_table, write_csv, write_table

TEXTS = [
    "NA",
    "007",
    "",
    " padded ",
    'say "hi" now',
    "a,b",
    "two\nlines",
    "=1+1",
    "#x",
    "T",
    "C:\\",
]


def written_and_read(frame, path, form):
    if form == "csv":
        write_csv(frame, path, row_names=False)
        return read_csv(path)
    write_table(frame, path, sep=form)
    return read_table(path)


@pytest.mark.parametrize("form", ["csv", " ", "\t", ";"])
@pytest.mark.parametrize("text", TEXTS)
def test_text_reads_back_unchanged(tmp_path, text, form):
    frame = data_frame(a=[text, text, None], b=[text, "x", "y"], n=[1, 2, 3])
    assert_frame_equal(written_and_read(frame, tmp_path / "f", form), frame)


@pytest.mark.parametrize("form", ["csv", " ", "\t"])
def test_random_frames_read_back(tmp_path, form):
    rng = np.random.default_rng(3)
    for _ in range(40):
        words = ["w" + "".join(rng.choice(list("a1 ,;'\"#\t\né"), 4)) for _ in range(4)]
        frame = data_frame(x=rng.normal(size=4).round(6), t=words, k=rng.integers(0, 9, 4))
        assert_frame_equal(written_and_read(frame, tmp_path / "f", form), frame)


def test_row_names_read_back(tmp_path):
    swiss = data("swiss")
    assert_frame_equal(written_and_read(swiss, tmp_path / "f", " "), swiss)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "f.csv"
    path.write_text("old")
    with pytest.raises(RStyleError, match="cannot write '日'"):
        write_csv(data_frame(a=["x", "日本"]), path, fileEncoding="latin1")
    with pytest.raises(RStyleError, match=r"Column `a` has 'x,y'.*`quote=True`"):
        write_csv(data_frame(a=["x,y"]), path, quote=False)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_append_and_dates(tmp_path):
    path, frame = tmp_path / "f", data_frame(day=pd.to_datetime(["2026-01-31"]))
    write_table(frame, path, row_names=False)
    write_table(frame, path, append=True, row_names=False, col_names=False)
    assert path.read_text() == '"day"\n2026-01-31\n2026-01-31\n'
