import gzip
import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from rstyle import RStyleError, RStyleWarning, read_csv, read_csv2, read_delim, read_table

CLEAN = "town,rate,n,ok\nSt John's,1.25,3,TRUE\nlinz #2,NA,,FALSE\ngraz,-0.5,7,TRUE\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "semicolons and decimal commas": SEMICOLONS,
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "empty lines": "\n\n" + CLEAN.replace("\n", "\n\n  \n"),
    "rows of separators": ",,,\n" + CLEAN.replace("\n", "\n,,,\n"),
    "title": "Rates by town\n" + CLEAN,
    "titles": "Rates, by town\nExported in 2026\n\n" + CLEAN,
    "padded title": "Rates by town,,,\n,,,\n" + CLEAN,
    "title and semicolons": "Rates, by town\n" + SEMICOLONS,
    "spaces round cells": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "sep line": "sep=;\n" + SEMICOLONS,
    "every cell quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "separator ends each line": CLEAN.replace("\n", ",\n"),
    "separator ends each row": CLEAN.replace("E\n", "E,\n"),
}


def read(text, reader=read_csv, **arguments):
    return reader(io.BytesIO(text.encode()), **arguments)


def test_clean_file_has_r_types():
    frame = read(CLEAN)
    assert frame["town"].tolist() == ["St John's", "linz #2", "graz"]
    assert [str(kind) for kind in frame.dtypes[1:]] == ["float64", "Int64", "bool"]
    assert frame.index.equals(pd.RangeIndex(1, 4))


@pytest.mark.parametrize("reader", [read_csv, read_csv2, read_delim, read_table])
@pytest.mark.parametrize("variant", SAVED)
def test_saved_forms_read_as_the_clean_file(variant, reader):
    assert_frame_equal(read(SAVED[variant], reader, header=True), read(CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n3\n4,5\n", "Line 3 has 1 field where the others have 2"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 fields where the others have 2"),
        ("a,b\n" + "1,2\n" * 500 + "3\n", "Line 502 has 1 field"),
        ("a,b\n" + "1,2\n" * 500 + "3,4,5\n", "Line 502 has 3 fields"),
        ("a,b\n" + '1,"x,y"\n' * 500 + "3\n", "Line 502 has 1 field"),
        ('a,b\n"5 inch,2\n3,4\n"6,7\n', "Line 2 opens a quotation"),
        ("a,b\n" + "x,2\n" * 500 + '"5 inch,2\nx,4\n"y,7\n', "Line 502 opens a quotation"),
        ("Title\nx,1\ny,2\n", "`skip=1`"),
        ("Sales, 2026\na,b,c\n1,2,3\n4,5,6\n", "`skip=1`"),
        ("a\tb\n1,234\t2\n5,678\t3\n", "1,234 could have a decimal mark or a thousands.*`dec=`"),
        ("a;b\n1,5;2.5\n", "both 2.5 and 1,5.*`dec=`"),
        ("a;b|c\nx;y|z\n", "';' or by '\\|'.*`sep=`"),
        ('"a"\n"r",1\n"r",2\n', "row names have 'r' more than once"),
        ("\n\n", "no lines"),
    ],
)
def test_doubtful_files_name_the_cause(text, message):
    with pytest.raises(RStyleError, match=message):
        read(text)


def test_short_header_means_row_names():
    assert read("a,b\nr1,1,2\nr2,3,4\n").index.tolist() == ["r1", "r2"]
    assert read('"a"\nr1,1\nr2,3\n').index.tolist() == ["r1", "r2"]


def test_apostrophes_and_hashes_lose_no_row():
    frame = read("# a note\nname n\nO'Hara 1\n#2 2\nd'Arcy 3\n", read_table, header=True)
    assert frame["name"].tolist() == ["O'Hara", "#2", "d'Arcy"]
    assert read("'a b' 1\n'c d' 2\n", read_table)["V1"].tolist() == ["a b", "c d"]


def test_rows_of_nas_stay():
    assert len(read("a,b\n1,2\nNA,NA\n,\n3,4\n")) == 3


def test_numbers_are_exact():
    values = np.random.default_rng(1).normal(size=500) * 10.0 ** np.arange(-250, 250)
    assert read("x\n" + "\n".join(map(repr, values.tolist())))["x"].tolist() == values.tolist()
    assert read("id\n9007199254740993\nNA\n")["id"].iloc[0] == 9007199254740993


@pytest.mark.filterwarnings("ignore:`b` is read as text")
def test_the_type_of_a_column_rests_on_all_of_it():
    head = "a;b;c\n" + "1;007;1\n" * 500
    frame = read(head + "2,5;x;NA\n")
    assert frame.iloc[-1, 0] == 2.5
    assert frame["b"].iloc[0] == "007"
    assert str(frame["c"].dtype) == "Int64"


def test_encoding_is_utf8_unless_given(tmp_path):
    path = tmp_path / "towns.csv"
    path.write_bytes("a,b\n1,Köln\n".encode("cp1252"))
    with pytest.raises(RStyleError, match=r"Line 2 is not UTF-8.*`fileEncoding=`"):
        read_csv(path)
    assert read_csv(path, fileEncoding="cp1252")["b"].item() == "Köln"
    with pytest.raises(FileNotFoundError, match=r"Did you mean 'towns\.csv'"):
        read_csv(tmp_path / "town.csv")


def test_arguments(tmp_path):
    path = tmp_path / "d.csv.gz"
    path.write_bytes(gzip.compress(b"id,zip,day,x\na,007,2026-01-31,?\nb,010,,2\nc\n"))
    classes = {"zip": "character", "day": "Date"}
    frame = read_csv(path, row_names="id", colClasses=classes, na_strings="?", fill=True)
    assert frame.loc["a"].tolist()[:2] == ["007", pd.Timestamp("2026-01-31")]
    assert frame["x"].isna().tolist() == [True, False, True]
    assert read_csv(path, nrows=2, col_names=list("pqrs")).shape == (2, 4)
    with pytest.raises(RStyleError, match="makes `x` numeric, but it has the cell '\\?'"):
        read_csv(path, nrows=2, colClasses={"x": "numeric"})


def test_random_text_gives_a_frame_or_our_error():
    rng = np.random.default_rng(7)
    pieces = [*"ab1,,,;;\t\n\n\n\"' #.\\-é", "NA", "1.5", "\r\n", "TRUE", "1e999", "sep="]
    frames = 0
    for _ in range(600):
        text = "".join(rng.choice(pieces, rng.integers(0, 25)))
        try:
            frames += (
                len(read(text, [read_csv, read_table][rng.integers(2)])) <= text.count("\n") + 1
            )
        except RStyleError:
            continue
    assert frames > 100


@pytest.mark.parametrize(
    "ending",
    ["", 'w,"NA",1\n', "w ,x,NA\n", 'w,"a\nb",1\n', ",,\n", "w,x,oops\n", 'w,"a \\"b\\" c",1\n'],
)
@pytest.mark.filterwarnings("ignore:`c` is read as text")
def test_a_large_file_reads_by_path_as_it_does_from_memory(tmp_path, monkeypatch, ending):
    monkeypatch.setattr("rstyle.frames.file_text._LARGE", 1 << 17)
    rows = "".join(f'{"word" * 30}{i},"t,{i % 3}",{i % 7 or ""}\r\n' for i in range(4200))
    text = "A title\r\na,b,c\r\n" + rows + ending
    path = tmp_path / "large.csv"
    path.write_bytes(text.encode())
    assert_frame_equal(read_csv(path), read(text))
    path.write_bytes(f"{text}w,x\n".encode())
    with pytest.raises(RStyleError, match="has 2 fields where the others have 3"):
        read_csv(path)


def test_numbers_that_are_not_plain_are_named():
    with pytest.warns(RStyleWarning, match="`n` is read as text, because '1.200' is not a plain"):
        frame = read("x;n\n1,5;3\n2,25;14\n3;7\n4;1.200\n")
    assert frame["n"].iloc[-1] == "1.200"


def test_one_word_above_text_could_be_a_title_or_a_header():
    with pytest.raises(RStyleError, match=r"Line 1 has only 'Country'.*`skip=1`"):
        read("Country,,\nFR,Paris,north\nDE,Berlin,east\nIT,Rome,south\n")


def test_an_empty_row_leaves_integers_integers():
    assert_frame_equal(read("a,n\nx,1\n,\ny,2\n"), read("a,n\nx,1\ny,2\n"))


@pytest.mark.parametrize(
    "spelling", ["%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%d-%B-%Y"]
)
def test_dates_read_alike_in_each_spelling(spelling):
    days = pd.to_datetime(["2024-01-02", "2024-05-31", None])
    text = "day;n\n" + "".join(f"{cell};1\n" for cell in days.strftime(spelling).fillna(""))
    assert read(text, colClasses={"day": "Date"})["day"].tolist() == days.tolist()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (
            "01/01/2024\n01/02/2024",
            "'01/02/2024', which could start with the day or with the month",
        ),
        ("2024-01-31\n2024-02-01\n31/01/2024", "'31/01/2024' is not a date"),
        ("01/02/24", "'01/02/24' is not a date with a four-digit year"),
    ],
)
def test_doubtful_dates_are_named(cells, message):
    with pytest.raises(RStyleError, match=message):
        read(f"day\n{cells}\n", colClasses="Date")
