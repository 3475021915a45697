"""Formulas: input types, scoping, replay on new data, bad input, limits and safety."""

import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st

import rlearn as rl
from rlearn.syntax.deparse import deparse, quote_name
from rlearn.syntax.parser import parse

BASE = pd.DataFrame(
    {"y": [1.0, 3, 2, 5, 4, 8], "x": [1, 2, 3, 5, 8, 13], "g": list("bBabBa"), "on": [True, False] * 2 + [True] * 2}
)


def coefficients(formula, data=BASE, **arguments):
    return rl.coef(rl.lm(formula, data, **arguments))


@pytest.mark.parametrize(
    ("column", "dtype"),
    [
        *(("x", dtype) for dtype in ("int8", "uint64", "float32", "Int64", "Float64", object, "int32[pyarrow]")),
        ("x", pd.SparseDtype(float)),
        *(("g", dtype) for dtype in (object, "string", "string[python]", pd.ArrowDtype(pa.string()))),
        ("g", pd.CategoricalDtype(["a", "b", "B", "unused"])),
        *(("on", dtype) for dtype in (object, "boolean", "bool[pyarrow]")),
    ],
)
def test_dtype_does_not_matter(column, dtype):
    pd.testing.assert_series_equal(coefficients("y ~ .", BASE.astype({column: dtype})), coefficients("y ~ ."))


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas, lambda frame: frame.to_dict("list")])
def test_other_frames(convert):
    pd.testing.assert_series_equal(coefficients("y ~ .", convert(BASE)), coefficients("y ~ ."))


def test_arrays_and_integer_column_labels():
    assert coefficients("V1 ~ .", BASE[["y", "x"]].to_numpy()).index.tolist() == ["(Intercept)", "V2"]
    assert coefficients("`0` ~ .", pd.DataFrame(BASE[["y", "x"]].to_numpy())).index.tolist() == ["(Intercept)", "`1`"]


@pytest.mark.parametrize("dtype", ["datetime64[s]", "datetime64[ns]", object, "date32[pyarrow]"])
def test_dates_count_in_days_even_if_new_data_have_times(dtype):
    days = pd.Series([datetime.date(1970, 1, 1 + x) for x in BASE["x"]]).astype(dtype)
    model = rl.lm("y ~ x", BASE.assign(x=days))
    pd.testing.assert_series_equal(rl.coef(model), coefficients("y ~ x"))
    noon = rl.predict(model, {"x": pd.to_datetime(["1970-01-03 12:00"])})
    assert noon[0] == pytest.approx(rl.coef(model) @ [1, 2.5])


def test_repeated_index_with_missing_values():
    data = BASE.assign(x=[1, np.nan, 3, 5, 8, 13]).set_axis([7] * 6)
    predicted = rl.predict(rl.lm("y ~ x", data), data)
    assert predicted.isna().tolist() == data["x"].isna().tolist() and predicted.index.equals(data.index)


def test_names_resolve_to_column_then_env_then_caller():
    x, power = np.zeros(6), 3  # noqa: F841
    cubed = coefficients("y ~ I(x^3)").tolist()
    assert rl.coef(rl.lm("y ~ I(x^power)", BASE)).tolist() == cubed
    assert coefficients("y ~ I(x^power)", env={"power": 1, "x": 0}).tolist() == coefficients("y ~ x").tolist()
    assert coefficients("y ~ cube(x)", env={"cube": lambda values: values**3}).tolist() == cubed
    assert (
        coefficients("y ~ log(log)", BASE.rename(columns={"x": "log"})).tolist() == coefficients("y ~ log(x)").tolist()
    )


def test_caller_variables_are_captured_at_the_fit():
    y, x, shift = BASE["y"].to_numpy().copy(), BASE["x"].to_numpy(float).copy(), [2]  # noqa: F841
    model = rl.lm("y ~ I(x + shift[1])")
    expected = rl.fitted(model)
    x[:], shift[0] = 0, 100
    pd.testing.assert_series_equal(rl.predict(model, BASE), expected)
    pd.testing.assert_series_equal(rl.fitted(rl.update(model, ". ~ .")), expected)
    with pytest.raises(rl.DataError, match="newdata has no column 'x'"):
        rl.predict(model, {"other": [1] * 6})


def test_dollar_terms_predict_from_new_data():
    assert rl.predict(rl.lm("BASE$y ~ BASE$x"), {"x": [4]})[0] == rl.predict(rl.lm("y ~ x", BASE), {"x": [4]})[0]


@pytest.mark.parametrize(
    "term",
    [
        *("I(x - mean(x))", "I(x > median(x))", "cut(x, 2)", "as.numeric(factor(g))", "log(scale(x) + 3)"),
        *("factor(g, labels = c('p', 'q', 'r'))", "relevel(g, 'b')", "reorder(g, x, median)", "I(poly(x, 2)[, 2])"),
    ],
)
def test_a_new_row_is_transformed_as_in_training(term):
    model = pickle.loads(pickle.dumps(rl.lm(f"y ~ {term}", BASE)))
    for row in range(len(BASE)):
        assert rl.predict(model, BASE.iloc[[row]]).item() == pytest.approx(rl.fitted(model)[row])


def test_numeric_levels_match_across_integer_and_float():
    model = rl.lm("y ~ factor(code)", BASE.assign(code=[100000, 2] * 3))
    assert rl.predict(model, {"code": [1e5]})[0] == pytest.approx(BASE["y"][::2].mean())


@pytest.mark.parametrize("subset", ["x > 1 & x != 8", BASE["x"].isin([2, 3, 5, 13]), [1, 2, 3, 5]])
def test_forms_of_subset(subset):
    pd.testing.assert_series_equal(coefficients("y ~ x", subset=subset), coefficients("y ~ x", BASE.iloc[[1, 2, 3, 5]]))


@pytest.mark.parametrize(
    ("formula", "change", "arguments", "message"),
    [
        ("y ~ xx", {}, {}, "no column 'xx'. Did you mean 'x'"),
        ("y ~ lg(x)", {}, {}, "no function 'lg'.*Did you mean 'log'"),
        ("y ~ poly(x, degre = 2, rwa = TRUE)", {}, {}, "no argument 'rwa'. Did you mean 'raw'"),
        ("y ~ x", {"x": [1, 2, "n/a", 5, 8, 13]}, {}, "x looks numeric, but row 2 holds the text 'n/a'"),
        ("y ~ x", {"y": ["1.5", "3", "?", "5", "4", "8"]}, {}, "y looks numeric, but row 2 holds the text '\\?'"),
        ("y ~ log(g)", {}, {}, "In log\\(g\\): it needs numbers"),
        ("y ~ x", {"x": [1, np.inf, 3, 4, 5, 6]}, {}, "x is infinite in 1 row, first in row 1"),
        ("y ~ x", {"x": np.nan}, {}, "None of the 6 rows is complete: x is missing in 6 rows"),
        ("y ~ g", {"g": "a"}, {}, "g has only one level, 'a'"),
        ("y ~ poly(x, 2)", {"x": [1, np.nan, 3, 4, 5, 6]}, {}, "poly cannot use missing"),
        ("y ~ x", {"x": [[1]] * 6}, {}, "x holds lists"),
        ("g ~ x", {}, {}, "holds classes"),
        ("y ~ x + * g", {}, {}, "Unexpected '\\*'.\n  y ~ x \\+ \\* g\n          \\^"),
        ("y ~ log(x", {}, {}, "parenthesis is never closed"),
        ("y ~ my x", {}, {}, "needs backticks"),
        ("y + x", {}, {}, "needs a ~"),
        ("~ x", {}, {}, "with a response"),
        ("y ~ 2 * x", {}, {}, "inside I\\(\\)"),
        ("y ~ I(g == c('a', 'b'))", {}, {}, "use %in%"),
        ("y ~ x", {}, {"weights": "x - 5"}, "must not be negative"),
        ("y ~ x", {}, {"weights": [1, 2]}, "weights has 2 values, but the data have 6 rows"),
        ("y ~ x", {}, {"weights": BASE["x"][::-1]}, "row labels in different orders"),
        ("y ~ x", {}, {"subset": "x > 99"}, "selects no rows"),
        ("y ~ x", {}, {"subset": [-1]}, "positions from 0 to 5"),
        ("y ~ g", {}, {"contrasts": {"G": "contr.sum"}}, "Did you mean 'g'"),
        ("y ~ x", {"x": [np.nan, 2, 3, 4, 5, 6]}, {"na_action": "fail"}, "x is missing in 1 row"),
    ],
)
def test_bad_input_names_its_cause(formula, change, arguments, message):
    with pytest.raises(rl.RlearnError, match=message):
        rl.lm(formula, BASE.assign(**change), **arguments)


def test_duplicate_column_is_refused_only_if_used():
    data = pd.concat([BASE, BASE[["g"]]], axis=1)
    assert len(coefficients("y ~ x", data)) == 2
    with pytest.raises(rl.DataError, match="2 columns named 'g'"):
        rl.lm("y ~ .", data)


def test_bad_new_data():
    model = rl.lm("y ~ x + g", BASE)
    with pytest.raises(rl.DataError, match=r"x was numeric.*'four' in row 1"):
        rl.predict(model, {"x": ["3", "four"], "g": ["a", "a"]})
    with pytest.raises(rl.DataError, match="level '1' in newdata"):
        rl.predict(model, {"x": [3], "g": [1]})
    with pytest.raises(rl.FormulaError, match="depends on the other rows"):
        rl.predict(rl.lm("y ~ rank(x)", BASE), BASE)


def test_undefined_values_warn():
    with pytest.warns(rl.RlearnWarning, match="has no value in 2 rows"):
        assert rl.nobs(rl.lm("y ~ sqrt(x - 3)", BASE)) == 4


@pytest.mark.parametrize(
    "formula",
    [
        *(
            "V1 ~ .^30",
            "V1 ~ " + "*".join(f"V{i}" for i in range(2, 41)),
            "V1 ~ (. + V2:V3)^9",
            "V1 ~ poly(V2, 1e9, raw = TRUE)",
        ),
        *("V1 ~ " + "log(" * 500 + "V2" + ")" * 500, "V1 ~ " + "-" * 9999 + "V2", "V1 ~ I(V2" + "^2" * 999 + ")"),
        *("V1 ~ I(1:1e12)", "V1 ~ ns(V2, 1e7)", "V1 ~ V2" + " " * 600_000),
    ],
    ids=range(10),
)
def test_absurd_formulas_are_refused(formula):
    with pytest.raises(rl.LimitError):
        rl.lm(formula, np.random.default_rng(0).normal(size=(9, 40)))


@pytest.mark.parametrize("ids", [200_000, 40_000])
def test_a_factor_of_identifiers_is_refused(ids):
    with pytest.raises(rl.LimitError, match="identifier"):
        rl.lm("y ~ factor(y)", {"y": np.arange(200_000) % ids})


def test_a_sum_of_thousands_of_terms_needs_no_recursion():
    data = np.random.default_rng(0).normal(size=(5, 3000))
    names = " + ".join(f"V{i}" for i in range(2, 3001))
    model = pickle.loads(pickle.dumps(rl.lm(f"V1 ~ I({names})", data)))
    assert rl.model_matrix(f"V1 ~ {names}", data).shape == (5, 3000) and len(rl.coef(model)) == 2


@pytest.mark.parametrize(
    "attack",
    ["__import__('pathlib').Path('{}').touch()", "open('{}', 'w')", "x` + open('{}', 'w') + `x", "system('touch {}')"],
)
def test_neither_formulas_nor_column_names_run_code(attack, tmp_path):
    attack = attack.format(tmp_path / "marker")
    with pytest.raises(rl.FormulaError):
        rl.lm(f"y ~ {attack}", BASE)
    model = rl.lm("y ~ .", BASE[["y", "x"]].rename(columns={"x": attack}))
    assert rl.coef(rl.update(model, ". ~ .")).tolist() == coefficients("y ~ x").tolist()
    rl.plot_fit(model).draw()
    assert not list(tmp_path.iterdir())


@given(st.text(min_size=1))
def test_any_name_survives_quoting(name):
    assert parse(quote_name(name)).name == name


TOKENS = "y x g on . ~ + - * / : ^ ( ) [ ] , = $ ! & | > == %in% 0 1 2 'a' ` NA NULL"
TOKENS += " I( log( c( poly( cut( factor( ns( C( cbind( ifelse("


@pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
def test_token_soup_raises_only_our_errors():
    random, fits = np.random.default_rng(0), 0
    for _ in range(4000):
        text = " ".join(random.choice(TOKENS.split(), random.integers(1, 6)))
        text = f"y ~ {text}{')' * (text.count('(') - text.count(')'))}"
        try:
            rl.lm(text, BASE)
        except rl.RlearnError:
            continue
        fits += 1
        assert deparse(parse(deparse(parse(text)))) == deparse(parse(text))
    assert fits > 50
