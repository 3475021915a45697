"""factor, relevel, cut, quantile and xtabs on pandas' values. The expected values are R's."""

import numpy as np
import pandas as pd
import pytest

from rlearn import RlearnError, data
from rlearn.describe.recoding import cut, factor, quantile, relevel, xtabs


def test_factor_sorts_numbers_as_numbers_and_keeps_the_rows():
    coded = factor(pd.Series([10, 2, np.nan, 2], list("abcd"), name="x"))
    assert list(coded.cat.categories) == ["2", "10"]
    assert coded.cat.codes.to_dict() == {"a": 1, "b": 0, "c": -1, "d": 0}
    assert coded.name == "x"


def test_factor_takes_levels_and_merges_labels():
    coded = factor(["b", "a", "c", "z"], levels=["c", "b", "a"], labels=["high", "low", "low"], ordered=True)
    assert list(coded.cat.categories) == ["high", "low"]
    assert coded.cat.codes.tolist() == [1, 1, 0, -1]
    assert coded.cat.ordered


def test_text_is_in_dictionary_order():
    assert list(relevel(["b", "C", "a", "d"], "d").cat.categories) == ["d", "a", "b", "C"]


def test_cut():
    assert list(cut(range(1, 11), 3).cat.categories) == ["(0.991,4]", "(4,7]", "(7,10]"]
    assert cut(np.arange(1, 7), 2, labels=False).tolist() == [1, 1, 1, 2, 2, 2]
    assert cut([0, 5, 9], [0, 5, 8], right=False).cat.codes.tolist() == [0, 1, -1]


def test_quantile():
    assert quantile([1, 2, np.nan, 10], 0.75, na_rm=True).to_dict() == {"75%": 6}
    assert list(quantile([1, 2]).index) == ["0%", "25%", "50%", "75%", "100%"]


def test_xtabs_keeps_empty_levels_and_missing_sums():
    assert xtabs("~ Species", data("iris")[:60]).values.tolist() == [50, 10, 0]
    assert xtabs("~ Species", data("iris"), "Sepal.Length > 6").values.tolist() == [0, 20, 41]
    frame = pd.DataFrame({"a": list("xyyz"), "b": ["u", "v", "v", None], "n": [1, np.nan, 2, 3]})
    assert xtabs("~ a + b", frame).values.tolist() == [[1, 0], [0, 2], [0, 0]]
    np.testing.assert_equal(xtabs("n ~ .", frame).values, [[1, 0], [0, np.nan], [0, 0]])
    assert xtabs("n ~ a", frame, na_rm=True).values.tolist() == [1, 2, 3]
    assert xtabs("~ b", frame, add_na=True).values.tolist() == [1, 2, 1]
    assert xtabs("cbind(n, 2 * n) ~ b", frame, na_rm=True).values.tolist() == [[1, 2], [2, 4]]


def test_xtabs_adds_up_a_response():
    assert xtabs("breaks ~ wool", data("warpbreaks")).values.tolist() == [838, 682]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: factor([1, 2], labels=["a", "b", "c"]), "3 labels for 2 levels"),
        (lambda: relevel(["low", "high"], "hihg"), "'high'"),
        (lambda: cut(["a"], 2), "numbers"),
        (lambda: quantile([1, np.nan]), "na_rm=True"),
        (lambda: quantile([1, 2], 50), "between 0 and 1"),
        (lambda: xtabs("~ 1", data("iris")), "a variable"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(RlearnError, match=cause):
        call()
