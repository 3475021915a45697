"""Files saved by R (tests/files/r_data/make.R), and the data sets of R's packages."""

import gzip
import random
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.arrays import TEXT
from rlearn.io.r_data import saved_objects
from rlearn.r.loading.saved import as_in_r
from rlearn.timeseries.series import Series

FILES = Path(__file__).with_name("files") / "r_data"
SKIPPED = r"compiled \(function\), formula \(formula\), model \(lm\), nested\$f \(function\), place .*, s4 .*, weak"


@pytest.fixture(scope="module", params=["gzip3", "bzip2", "xz3", "ascii3"])
def saved(request):
    with pytest.warns(rl.RlearnWarning, match=SKIPPED):
        return rl.load(FILES / f"{request.param}.RData")


def cells(values):
    return [None if pd.isna(value) else value for value in values]


def test_columns_keep_their_values(saved):
    d = saved["d"]
    expected = {
        "i": [1, None, 3],
        "b": [True, None, False],
        "s": ["é", None, "NA"],
        "down": [3, 2, 1],
        "level": ["b", "<NA>", "a"],
        "rank": ["lo", "hi", None],
        "series": [5, 6, 7],
        "m.p": [1, 2, 3],
        "m.q": [4, 5, 6],
        "inner.u": [7, 8, 9],
        "asis": ["a", "b", "c"],
        "latin": ["süß", "a", "b"],
        "big": [2**53 + 1, None, 1],
        "answer": [1, 2, None],
    }
    assert {name: cells(d[name]) for name in expected} == expected
    assert d["z"].tolist() == pytest.approx([-0.8728716, -0.2182179, 1.0910895])
    assert d["rank"].dtype == pd.CategoricalDtype(["lo", "hi"], ordered=True)
    assert d["cells"][1].tolist() == [1, 2]
    assert d.attrs["labels"] == {"answer": {"yes": 1, "no": 2}}


def test_times(saved):
    d = saved["d"]
    for name in ("paris", "lt"):
        assert [*map(str, d[name])] == ["2020-06-01 00:30:00.250000+02:00", "NaT", "2020-01-01 12:00:00+01:00"]
    assert [str(day)[:10] for day in d["day"]] == ["1500-03-01", "NaT", "2024-02-29"]
    assert cells(d["wait"].dt.total_seconds()) == [5400, None, 10800]


def test_frames(saved):
    assert saved["twice"].columns.tolist() == ["a", "a"]
    assert saved["twice"].to_numpy().tolist() == [[1, 3], [2, 4]]
    assert saved["picked"].index.tolist() == ["3", "5"]
    pd.testing.assert_frame_equal(saved["empty"], rl.data("iris").iloc[:0])
    assert saved["tibble"].to_dict("list") == {"g": ["a", "b"], "x": [1, 2]}
    assert saved["table"].to_dict("list") == {"x": [1, 2]}


def test_vectors_and_lists(saved):
    assert saved["down"].tolist() == list(range(10, 0, -1))
    assert cells(saved["spelled"]) == ["1", None, "100000"]
    assert cells(saved["decimals"]) == ["0.3", None, "NaN", "1e+05"]
    assert list(saved["sorted"].items()) == [("a", 1), ("b", 2)]
    assert cells(saved["gaps"]) == [1, None, 3]
    assert saved["bytes"].tolist() == [1, 255]
    assert list(saved["nested"]) == ["a", "[[2]]", "a[[3]]"]
    assert saved["nested"]["a[[3]]"]["b"] is None
    assert saved["zzz"].tolist() == ["read to the end"]


def test_arrays_and_series(saved):
    assert saved["letter_grid"].tolist() == [["a", "c", "e"], ["b", "d", "f"]]
    assert cells(saved["named_grid"].loc["s"]) == [2, None]
    assert saved["cube"][1, 0, 2] == 14
    assert saved["titanic"]["Crew", "Male", "Adult", "No"] == 670
    assert rl.chisq_test(saved["counts"]).p_value == pytest.approx(0.5555, abs=1e-4)
    bundled = rl.data("AirPassengers").set_index("time")["passengers"]
    pd.testing.assert_series_equal(saved["air"], bundled, check_names=False, check_index_type=False)
    assert saved["several"].loc["2000-07-01"].tolist() == [2, 5]
    assert saved["daily"]["2020-01-02"] == 2


def test_contrasts_reach_models_after_rows_are_chosen(saved):
    coded = saved["coded"]
    fitted = rl.coef(rl.lm("breaks ~ wool + tension", coded[coded["breaks"] > 0].iloc[::-1]))
    assert fitted.index.tolist() == ["(Intercept)", "wool1", "tension1", "tension2"]
    assert fitted.tolist() == pytest.approx([28.148148, -2.888889, 8.240741, -1.759259])
    with pytest.warns(rl.RlearnWarning, match="contrasts set on tension are dropped"):
        assert "tensionM" in rl.coef(rl.lm("breaks ~ tension", coded[coded["tension"] != "H"]))


def test_ported_scripts_get_rs_own_kinds():
    with pytest.warns(rl.RlearnWarning):
        objects = saved_objects(FILES / "gzip3.RData", as_in_r)
    assert objects["named_grid"].dim == (2, 2) and objects["named_grid"].kind == "integer"
    assert objects["titanic"].classes == ("table",) and objects["titanic"].titles[0] == "Class"
    assert objects["nested"].names.tolist() == ["a", "", "a", "f"]
    assert np.isnan(objects["gaps"].values[1])
    assert objects["tibble"].attrs["tibble"]


def test_a_series_keeps_its_season():
    weekly = rl.read_rds(FILES / "weekly.rds")
    assert Series.read(weekly).period == 7
    assert Series.read(weekly.iloc[::2]).period == 1


def test_single_objects():
    assert rl.read_rds(FILES / "plain2.rds").to_numpy().tolist() == [[12, 7], [6, 7]]
    assert rl.read_rds(FILES / "windows2.rds").tolist() == ["süß"]
    with pytest.raises(rl.DataError, match="class lm, which is not data"):
        rl.read_rds(FILES / "model.rds")
    with pytest.raises(rl.DataError, match="Use read_rds"):
        rl.load(FILES / "plain2.rds")


def test_a_file_cut_short_is_refused(tmp_path):
    content = gzip.decompress((FILES / "gzip3.RData").read_bytes())
    for length in random.Random(1).sample(range(len(content)), 20):
        (tmp_path / "cut.RData").write_bytes(content[:length])
        with pytest.raises(rl.DataError, match="cannot be read as R data"):
            rl.load(tmp_path / "cut.RData")


@pytest.mark.parametrize(
    ("package", "name", "column", "dtype"),
    [
        ("lme4", "sleepstudy", "Days", "float64"),
        ("palmerpenguins", "penguins", "body_mass_g", "Int64"),
        ("ggplot2", "economics", "date", "datetime64[us]"),
        ("ggplot2", "mpg", "model", TEXT),
        ("survival", "lung", "ph.ecog", "float64"),
        ("ISLR2", "Boston", "chas", "int64"),
        ("lme4", "cbpp", "period", pd.CategoricalDtype(["1", "2", "3", "4"])),
        ("datasets", "esoph", "tobgp", pd.CategoricalDtype(["0-9g/day", "10-19", "20-29", "30+"], ordered=True)),
    ],
)
def test_package_data_have_rs_types(package, name, column, dtype):
    with warnings.catch_warnings(action="error", category=rl.RlearnWarning):
        assert rl.data(name, package)[column].dtype == dtype


def test_a_level_named_none_is_not_missing():
    assert (rl.data("Arthritis", "vcd")["Improved"] == "None").sum() == 42


def test_package_data_in_doubt_say_so():
    with pytest.warns(rl.RlearnWarning, match="not known for sex, sport"):
        rl.data("ais", "DAAG")
    with pytest.raises(rl.DataError, match="does not hold it"):
        rl.data("rats", "survival")
