"""A port's frames and columns have R's operators, and pandas' own answer to every method."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from rlearn import r
from rlearn.language.frames import Frame, as_r_frame

pytestmark = pytest.mark.filterwarnings("error", "ignore:The inplace keyword", "ignore:The default fill_method")


def plain_frame():
    columns = {"x": [1.0, 4, np.nan, 2, 8, 3], "xy": [2.0, 3, 5, 7, 1, 6], "n": [3, 1, 2, 2, 5, 4]}
    return pd.DataFrame(columns | {"g": list("abbaab")}, index=list("uvwxyz"))


ON_EITHER = """
    pct_change(); diff(); cumsum(); rank(); describe(); clip(2, 5); round(1); abs(); fillna(0); dropna(); interpolate();
    quantile([.2, .7]); sem(); skew(); mode(); idxmax(); shift(1); isin([2, 3]); duplicated(); value_counts(); add(1);
    rsub(2); gt(2); pow(2); replace(2, 9); rolling(2).mean(); ewm(1).mean(); expanding().std(); agg(['min', 'max']);
    transform(lambda v: v * 2); where(lambda v: v > 2); mask(lambda v: v > 2, 0); sample(3, random_state=1); to_csv();
    T; loc[lambda v: v.index > 'v']; iloc[1:3]; pipe(lambda v: v > 2); convert_dtypes(); copy()
""".split(";")
EXPRESSIONS = [
    *(f"{subject}.{method.strip()}" for subject in ("numbers", "d['x']") for method in ON_EITHER),
    "d.query('x > 2 and n < 5')",
    "d.query('x > @limit')",
    "d.eval('z = x + n')",
    "d.assign(z=lambda f: f['x'] > f['n'])",
    "d.nlargest(2, 'n')",
    "d.sort_values(['g', 'x'])",
    "d.set_index('g')",
    "d.melt('g')",
    "d.pivot_table('x', 'g')",
    "d.merge(d, on='n')",
    "d.loc[:, 'x'] + 1",
    "d.groupby('g').mean()",
    "d.groupby('g')['n'].pct_change()",
    "d.groupby('g')['n'].apply(lambda v: (v > 2).mean())",
    "d['n'].groupby(d['g']).sum()",
    "d['x'].between(d['n'], d['xy'])",
    "d['x'].clip(lower=d['n'])",
    "d['x'].corr(d['n'])",
    "d['x'].where(d['x'] > 2)",
    "d['g'].str.upper()",
    "d['n'][d['n'] > 2]",
    "d[d['x'] > 2]",
    "d.loc[d['n'] > 2]",
    "d.loc[d['x'] > 2, 'n']",
    "numbers.where(numbers > 1.5, 0).iloc[:, 1:]",
    "numbers.corrwith(d['n'])",
    "numbers.compare(numbers.fillna(0))",
    "pd.concat([d, d])",
    "pd.concat([d['x'], d['n']], axis=1)",
    "pd.merge(d, d, on='g')",
    "pd.crosstab(d['g'], d['n'])",
    "pd.get_dummies(d)",
    "pd.cut(d['n'], 2)",
    "pd.qcut(d['n'], 2)",
    "pd.melt(d, 'g')",
    "pd.pivot_table(d, 'x', 'g', margins=True)",
    "np.log(d['x'])",
]


def assert_same(found, expected):
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected)
    elif isinstance(expected, pd.Series):
        pd.testing.assert_series_equal(found, expected)
    else:
        assert found == expected
    assert type(found) is type(expected)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_pandas_gives_its_own_answer(expression):
    def value(kind):
        names = {"d": kind(plain_frame()), "numbers": kind(plain_frame().drop(columns="g")), "limit": 2}
        return eval(expression, names | {"pd": pd, "np": np})

    assert_same(value(as_r_frame), value(pd.DataFrame))


@pytest.mark.parametrize(
    "statement",
    [
        "d.loc['v', 'x'] = 0",
        "d.loc['new'] = [1, 2, 3, 'c']",
        "d['z'] = d['n'] * 2.5",
        "d.dropna(inplace=True)",
        "d.insert(0, 'z', 1)",
        "d.pop('x')",
        "del d['x']",
        "d.columns = list('abcd')",
    ],
)
def test_a_change_in_place_reaches_the_frame_and_not_its_source(statement):
    source, expected = plain_frame(), plain_frame()
    ours = as_r_frame(source)
    for frame in (ours, expected):
        exec(statement, {"d": frame})
    pd.testing.assert_frame_equal(ours.copy(), expected)
    assert repr(ours) == repr(expected)
    pd.testing.assert_frame_equal(source, plain_frame())


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_pickle(protocol):
    ours = pickle.loads(pickle.dumps(as_r_frame(plain_frame()), protocol))
    assert type(ours) is Frame
    assert_same(ours.query("n > 2"), plain_frame().query("n > 2"))
    assert_same(copy.deepcopy(ours), plain_frame())


def test_operators_keep_the_meaning_of_r():
    d = as_r_frame(plain_frame().drop(columns="g"))
    assert repr(d["n"] + r.c(0, 10)) == "[1]  3 11  2 12  5 14"
    assert repr(d["x"] > 2) == "[1] FALSE  TRUE    NA FALSE  TRUE  TRUE"
    assert (d > 1).dim == (6, 3)


def test_helpers_take_plain_values():
    plain = plain_frame()
    assert r.mean(plain["n"]) == r.mean(plain["n"].to_numpy()) == plain["n"].mean()
    assert r.nrow(r.subset(plain, lambda d: d["n"] > 2)) == 3
    assert repr(r.c(pd.Series([1, None], dtype=object), pd.Series([True, None]))) == "[1]  1 NA  1 NA"
    assert repr(r.c(pd.Series(["a", 2, None]))) == '[1] "a" "2" NA '
