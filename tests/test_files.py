"""Files as people save them."""

import datetime
import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import rlearn as rl
from rlearn.arrays import TEXT
from rlearn.cli import main
from rlearn.io.cells import plainest
from tests.versions import TIME

FILES = Path(__file__).with_name("files")
CLEAN = "nom,poids (kg),pas,jour,ok\nZoé,68.5,9100,2024-01-15,TRUE\n"
CLEAN += "None,1270.25,7400,2024-02-03,FALSE\nÉlise,-3.75,12000,2023-12-31,TRUE\n"
FRENCH = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {
        "nom": ["Zoé", "None", "Élise"],
        "poids..kg.": [68.5, 1270.25, -3.75],
        "pas": [9100, 7400, 12000],
        "jour": ["2024-01-15", "2024-02-03", "2023-12-31"],
        "ok": [True, False, True],
    }
)


def read(text, **options):
    return rl.read_csv(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options)


def changed(text, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        text = text.replace(old, new)
    return text


SAVED = {
    "clean": CLEAN,
    "french": FRENCH,
    "tabs": FRENCH.replace(";", "\t"),
    "spaced": CLEAN.replace(",", ", "),
    "stray spaces and split accents": CLEAN.replace("Zoé", " Zoe\u0301 "),
    "bom and crlf": FRENCH.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "windows": FRENCH.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "announced": "sep=;\n" + FRENCH,
    "title": "Mesures, mars 2024\n\n" + FRENCH,
    "padded title and empty rows": "Mesures;;;;\n;;;;\n" + FRENCH.replace("\nNone", "\n;;;;\n\nNone") + ";;;;\n",
    "empty columns": "".join(f";{line};\n" for line in FRENCH.splitlines()),
    "thousands": changed(FRENCH, "1270,25", "1\u202f270,25", "9100", "9 100", "12000", "12 000"),
    "accountant": changed(CLEAN, "-3.75", "($3.75)", "1270.25", '"$1,270.25"', "68.5", "$68.50"),
    "day first": changed(FRENCH, "2024-01-15", "15/01/2024", "2024-02-03", "03/02/2024", "2023-12-31", "31/12/2023"),
    "month first": changed(CLEAN, "2024-01-15", "1/15/2024", "2024-02-03", "2/3/2024", "2023-12-31", "12/31/2023"),
    "month names": changed(
        CLEAN, "2024-01-15", "15-Jan-2024", "2024-02-03", "3 févr. 2024", "2023-12-31", "Dec 31 2023"
    ),
    "letter case": changed(FRENCH, "TRUE", "Vrai", "FALSE", "FAUX"),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_saved_form_reads_as_the_clean_one(name):
    pd.testing.assert_frame_equal(read(SAVED[name]), EXPECTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "Total,1335,28500,,\n", "sums up the others"),
        (
            "".join('"' + line.replace(",", '","') + '"\n' for line in (CLEAN + "Total,1335,28500,,").split("\n")),
            "sums",
        ),
        (CLEAN.replace("ok\n", "ok\n-,kg,-,-,-\n"), "units or notes"),
        (CLEAN.replace("ok\n", "ok\n-,-,-,-,-\n"), "units or notes"),
        ("```csv\n" + CLEAN + "```\n", "note below the table"),
        (CLEAN + "\nSource: a survey\n", "note below the table"),
        (CLEAN.replace("ok\n", "ok\n,kg,per day,,\n"), "units or notes"),
    ],
)
def test_rows_that_are_not_data_are_left_out_and_named(text, message):
    with pytest.warns(rl.RlearnWarning, match=message):
        pd.testing.assert_frame_equal(read(text), EXPECTED)


def test_rows_that_only_look_odd_are_kept():
    assert len(read(CLEAN + "Total,5,6,,\nYann,,,,\nNA,NA,NA,NA,NA\n")) == 6
    assert read("sex,x\nF,1\nF,\n").to_dict("list") == {"sex": ["F", "F"], "x": [1, None]}
    assert read("x\n1,5\n2,25\n")["x"].tolist() == [1.5, 2.25]
    assert read('a,b\n"two\nlines",1\n')["a"].tolist() == ["two\nlines"]


def test_ambiguity_is_named():
    with pytest.warns(rl.RlearnWarning, match="1,234 could have three decimals"):
        assert read("a\tb\n1,234\t5\n")["a"][0] == "1,234"
    with pytest.warns(rl.RlearnWarning, match="9.100 could have three decimals"):
        assert read("a;b\n9.100;5,5\n")["a"][0] == "9.100"
    assert read("a;b\n9.100;5,5\n", dec=",")["a"][0] == 9100
    with pytest.warns(rl.RlearnWarning, match="day could be first or second"):
        assert read("a,b\n01/02/2024,5\n")["a"][0] == "01/02/2024"
    assert read("a,b\n01/02/2024,5\n", date_format="%d/%m/%Y", col_classes={"a": "Date"})["a"][0] == pd.Timestamp(
        "2024-02-01"
    )


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("a,b\n1,2\n3,4\n5,6,7\n", {}, "Line 4 has 3 cells, but the header has 2"),
        ("a,b\n" + "1,2\n" * 2000 + "5,6,7\n", {}, "Line 2002 has 3 cells"),
        ('a,b\n1,"open\n2,3\n', {}, "never closed"),
        (b"PK\x03\x04", {}, "read_excel"),
        (CLEAN, {"col_classes": {"nom": "numeric"}}, "nom cannot be read as numeric: it holds 'Zoé'"),
        (CLEAN, {"row_names": "ok"}, "distinct"),
    ],
    ids=range(7),
)
def test_bad_files_name_their_cause(text, options, message):
    with pytest.raises(rl.RlearnError, match=message):
        read(text, **options)


@pytest.mark.parametrize("factors", [False, True])
def test_a_stray_word_far_down_is_named_by_the_model(factors):
    frame = read(
        "y,x\n" + "".join(f"{i},{'oops' if i == 1500 else i / 8}\n" for i in range(2000)), strings_as_factors=factors
    )
    with pytest.raises(rl.DataError, match="row 1500 holds the text 'oops'"):
        rl.lm("y ~ x", frame)


def test_repeated_logicals_and_codes_in_a_long_file():
    text = "ok,code\n" + "TRUE,007\nFALSE,010\n" * 20
    assert read(text, col_classes={"code": "character"}).tail(2).to_dict("list") == {
        "ok": [True, False],
        "code": ["007", "010"],
    }


def test_a_title_above_names_that_could_be_units():
    assert read("Survey\nsite,day,count\na,1,2\nb,3,4\n").columns.tolist() == ["site", "day", "count"]


def test_points_that_may_mark_thousands_are_named(tmp_path):
    with pytest.warns(rl.RlearnWarning, match="1.200 could have three decimals"):
        assert read("n\tg\n1.200\ta\n35\tb\n")["n"].tolist() == ["1.200", "35"]
    pd.DataFrame({"n": ["1.200", 35], "debt": ["(3.75)", 2]}).to_excel(path := tmp_path / "book.xlsx", index=False)
    with pytest.warns(rl.RlearnWarning, match="1.200 could have three decimals"):
        assert rl.read_excel(path).to_dict("list") == {"n": ["1.200", "35"], "debt": [-3.75, 2]}


def test_r_arguments():
    frame = read(CLEAN, row_names=1, na_strings=["7400"], strings_as_factors=True, check_names=False, nrows=2)
    assert frame.index.tolist() == ["Zoé", "None"] and frame["pas"].isna().tolist() == [False, True]
    assert frame.columns[0] == "poids (kg)" and frame["jour"].dtype == "category"
    assert read(CLEAN, header=False, skip=2).columns.tolist() == ["V1", "V2", "V3", "V4", "V5"]
    assert rl.read_table(io.StringIO('"a" "b"\n"r1" 1 "x y"\n"r2" 2 "z"\n')).to_dict("index")["r1"] == {
        "a": 1,
        "b": "x y",
    }


def test_excel_with_a_title_and_numbers_typed_as_text(tmp_path):
    expected = EXPECTED.assign(jour=pd.to_datetime(EXPECTED["jour"]))
    messy = expected.astype(object).set_axis(CLEAN.split("\n")[0].split(","), axis=1)
    messy.iloc[0, 1], messy.iloc[0, 3] = "68,5", "15/01/2024"
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Read me": []}).to_excel(book, sheet_name="Notes", index=False)
        messy.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)
        book.sheets["Data"]["A1"] = "Mesures"
    for sheet in (None, "Data", 2):
        pd.testing.assert_frame_equal(rl.read_excel(path, sheet), expected)
    with pytest.raises(rl.ArgumentError, match="Did you mean 'Data'"):
        rl.read_excel(path, "data")


def test_r_data_files():
    """Written by R from a frame with a factor, text, integers with a gap, logicals, dates and row names."""
    frame = rl.read_rds(FILES / "frame.rds")
    assert frame.index.tolist() == ["p", "q"] and frame["f"].cat.categories.tolist() == ["z", "é"]
    assert frame.dtypes.astype(str).tolist() == [
        "category",
        str(pd.api.types.pandas_dtype(TEXT)),
        "Int64",
        "bool",
        "datetime64[us]",
    ]
    assert frame["d"].tolist() == [pd.Timestamp("2024-01-15"), pd.NaT]
    objects = rl.load(FILES / "objects.RData")
    pd.testing.assert_frame_equal(objects["women"], rl.data("women"))
    assert objects["v"].tolist() == [1.5, 2]
    with pytest.raises(rl.DataError, match="cannot be read as R data"):
        rl.read_rds(__file__)


def test_write_csv_never_overwrites_and_keeps_text_as_text(tmp_path):
    frame = pd.DataFrame({"a": ["=1+1", "@x", 'say "hi", twice', "-5"], "b": [1e5, 0.1 + 0.2, np.nan, 1 / 3]})
    rl.write_csv(frame, path := tmp_path / "out.csv", row_names=False)
    assert path.read_text().splitlines()[1:3] == ['"\'=1+1",1e+05', '"\'@x",0.30000000000000004']
    pd.testing.assert_frame_equal(rl.read_csv(path), frame)
    with pytest.raises(rl.DataError, match="overwrite=True"):
        rl.write_csv(EXPECTED, path)
    assert len(rl.read_csv(path)) == 4


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=8), st.sampled_from([",.", ";,", "\t.", "\t,"]))
def test_numbers_survive_any_separator_and_decimal_mark(values, marks):
    frame = pd.DataFrame({"x": [0.5, *values], "g": "a"})
    pd.testing.assert_frame_equal(read(frame.to_csv(index=False, sep=marks[0], decimal=marks[1])), frame)


def test_command_line_reads_a_french_file(tmp_path, capsys):
    rl.data("iris").to_csv(path := tmp_path / "iris.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig")
    assert main(["fit", "Sepal.Length ~ Sepal.Width + Petal.Width", str(path)]) == 0
    assert "R-squared:  0.7072" in capsys.readouterr().out


def test_data_of_r_packages():
    auto = rl.data("Auto", package="ISLR")
    assert auto.shape == (392, 9) and rl.coef(rl.lm("mpg ~ horsepower", auto))["horsepower"] == pytest.approx(
        -0.1578447
    )
    with pytest.raises(rl.ArgumentError, match="Did you mean 'Auto'"):
        rl.data("auto", package="ISLR")


@pytest.mark.parametrize(
    "cells",
    [
        ["10-11-12", "14-11-12"],
        ["15/01/55", "30/11/71"],
        ["5-", "2"],
        ["10²", "10³"],
        ["?", "1"],
        ["<0.1", "2"],
        ["192.168.100.200", "172.116.254.101"],
        ["2024-01-01T10:00:00.25", "2024-01-01T10:00:00.75"],
    ],
)
@pytest.mark.parametrize("sep", ",;\t ")
def test_codes_stay_as_typed(cells, sep):
    assert read(f"a{sep}b\n" + "".join(f"{cell}{sep}1\n" for cell in cells))["a"].tolist() == cells


@pytest.mark.parametrize("above", ["", "# made 2020, site A\n", "Population,,\n", "Population\n\n"])
def test_titles_above_years_in_a_compressed_file(above):
    frame = read(gzip.compress(f"{above},2019,2020\nA,1,2\nB,4,5\n".encode()))
    assert frame.to_dict("list") == {"X": ["A", "B"], "X2019": [1, 4], "X2020": [2, 5]}


@pytest.mark.parametrize(
    "odd", ["1,2.5,a", "x,2.5,a", ",2.5,a", "NA,NA,NA", ",,", "1", '1,2,"a,b"', "1,2,a,,", "1.0,inf, b"]
)
def test_an_oddity_late_in_a_file_reads_the_same_by_either_parser(odd):
    text = "i,x,g\n" + "".join(f"{i},{i / 8},a\n" for i in range(700)) + odd + "\n2,2,b\n"
    pd.testing.assert_frame_equal(read(text), read(text, nrows=10**6))  # nrows splits row by row


TRICKY = [
    "007",
    "1,2",
    "12%",
    "$5",
    "15/01/2024",
    " a ",
    "",
    "=1",
    "'=1",
    "# x",
    "Total",
    "a\r\nb",
    'a"b',
    "e\u0301",
    "VRAI",
    "NA",
    "TRUE",
    "2024-01-15",
]
KINDS = [
    (st.sampled_from(TRICKY) | st.text(st.characters(min_codepoint=1, codec="utf-8")), TEXT),
    (st.integers().map(str), TEXT),
    (st.sampled_from(TRICKY), "category"),
    (st.integers(-(2**62), 2**62), "Int64"),
    (st.booleans(), "boolean"),
    (st.floats(allow_nan=False), "float64"),
    (st.dates(datetime.date(1700, 1, 1), datetime.date(2200, 1, 1)), TIME),
    (st.datetimes(datetime.datetime(1700, 1, 1), datetime.datetime(2200, 1, 1)), TIME),
]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.data(), st.integers(1, 5), st.lists(st.sampled_from(KINDS), min_size=1, max_size=4), st.booleans())
def test_a_written_frame_comes_back_whole_and_column_by_column(tmp_path_factory, data, rows, kinds, row_names):
    frame = pd.DataFrame()
    for i, (cell, dtype) in enumerate(kinds):
        cells = [data.draw(cell), *data.draw(st.lists(cell | st.none(), min_size=rows - 1, max_size=rows - 1))]
        frame[f"c {i}"] = plainest(pd.Series(cells, dtype=dtype))
    if row_names:
        frame.index = data.draw(st.sampled_from([frame.index, frame.index * 2 + 3, list("abcde")[:rows]]))
    path = tmp_path_factory.getbasetemp() / "written.csv"
    for part in (frame, *(frame[[name]] for name in frame)):
        rl.write_csv(part, path, row_names=row_names, overwrite=True)
        expected = part.astype(dict.fromkeys(part.select_dtypes("category"), TEXT))
        pd.testing.assert_frame_equal(rl.read_csv(path), expected, check_exact=True)


def test_arguments_apply_to_a_written_file(tmp_path):
    frame = pd.DataFrame({"a b": ["007", "NA", None], "n": [1, -99, 3], "g": ["x", "y", "x"]})
    rl.write_csv(frame, path := tmp_path / "out.csv")
    got = rl.read_csv(path, col_classes={"g": "factor"}, na_strings=-99, check_names=True, nrows=2)
    assert got.to_dict("list") == {"a.b": ["007", "NA"], "n": [1, None], "g": ["x", "y"]}
    assert got["g"].dtype == "category"
    pd.testing.assert_frame_equal(rl.read_csv(path, row_names="X"), frame)
    assert rl.read_csv(path, strings_as_factors=True)["a b"].cat.categories.tolist() == ["007", "NA"]


@pytest.mark.filterwarnings("ignore::rlearn.RlearnWarning")
@pytest.mark.parametrize("sep", ",;\t| ")
def test_no_column_depends_on_another(sep):
    columns = [("1,2", "3"), ("1.234", "2.500"), ("1,234", "2,500"), ("1.5", "2.25"), ("1,5", "2,25"), ("1.234,5", "2")]

    def first(*chosen):
        rows = [("a", "b"), *zip(*chosen, strict=False)]
        return read("".join(sep.join(f'"{cell}"' for cell in row) + "\n" for row in rows))["a"].tolist()

    for column in columns:
        assert all(first(column, other) == first(column, ("7", "8")) for other in columns)
    assert first(columns[0], columns[3]) == ([1.2, 3] if sep == ";" else ["1,2", "3"])


@pytest.mark.parametrize(("writer", "reader"), [("write_sav", "read_spss"), ("write_dta", "read_stata")])
def test_value_labels_become_factors(tmp_path, capsys, writer, reader):
    import pyreadstat

    frame = pd.DataFrame({"g": [2, 1, 2], "x": [1, 2, 3], "y": [2.0, 4, 7]})
    labels = {"g": {1: "yes", 2: "no"}, "x": {1: "low"}}
    getattr(pyreadstat, writer)(frame, path := str(tmp_path / "survey"), variable_value_labels=labels)
    got = getattr(rl, reader)(path)
    assert got["g"].tolist() == ["no", "yes", "no"] and got["g"].cat.categories.tolist() == ["yes", "no"]
    assert got["x"].tolist() == [1, 2, 3]
    assert main(["fit", "y ~ x", path]) == 0 and "2.5000" in capsys.readouterr().out
    with pytest.raises(rl.DataError, match=reader):
        rl.read_csv(path)
