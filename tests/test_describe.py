"""Descriptive analysis and random numbers, beyond what the parity cases show."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import rlearn as rl
from rlearn.random import sampling, variates
from rlearn.random.stream import Stream

iris, mtcars = rl.data("iris"), rl.data("mtcars")


def test_a_private_seed_leaves_the_stream_alone():
    rl.set_seed(1)
    rl.rnorm(3, seed=9)
    assert rl.runif(2).tolist() == rl.runif(2, seed=1).tolist()


@given(st.integers(0, 10**6), st.integers(1, 70_000))
def test_draws_do_not_depend_on_how_they_are_batched(seed, first):
    stream = Stream(seed)
    parts = np.concatenate([stream.positions(1000, first, True), stream.positions(1000, 5, True)])
    assert parts.tolist() == Stream(seed).positions(1000, first + 5, True).tolist()


@pytest.mark.parametrize(
    ("kernel", "parameters"),
    [
        (variates.binomials, lambda: (np.resize([5, 900], 400), np.full(400, 0.7))),
        (variates.poissons, lambda: (np.resize([2.0, 11.0, 300.0], 400),)),
        (sampling.shuffle, lambda: (np.arange(70_000, dtype=np.int32),)),
    ],
)
def test_compiled_kernels_draw_what_interpreted_ones_do(kernel, parameters):
    uniforms, (a, b) = Stream(1).uniform(5000), np.zeros((2, 400), dtype=np.int64)
    assert kernel(uniforms, a, 0, *parameters()) == kernel.compiled(uniforms, b, 0, *parameters())
    assert a.tolist() == b.tolist()


def test_tables_index_by_level_and_keep_labels_in_arithmetic():
    counts = rl.table(cyl=mtcars["cyl"], am=mtcars["am"])
    assert counts[8, 0] == 12 and counts[:, "1"].values.tolist() == [8, 3, 2] and np.diag(counts).tolist() == [3, 3]
    assert repr(counts / counts.sum()) == repr(rl.prop_table(counts))
    assert rl.tidy(counts).iloc[1].tolist() == ["6", "0", 4] and counts.to_pandas().loc["4", "1"] == 8


def test_a_column_is_named_after_its_frame():
    assert rl.t_test(mtcars["mpg"], mtcars["wt"]).data_name == "mtcars$mpg and mtcars$wt"
    assert rl.tidy(rl.t_test("mpg ~ am", mtcars))["estimate"][0] == pytest.approx(-7.244939)


def test_simulated_p_values_approach_the_exact_ones():
    counts = rl.table(mtcars["carb"], mtcars["gear"])
    assert rl.fisher_test(counts, simulate_p_value=True, b=20_000, seed=1).p_value == pytest.approx(
        rl.fisher_test(counts).p_value, abs=0.01
    )
    simulated = rl.chisq_test([100, 120, 95], simulate_p_value=True, b=20_000, seed=1)
    assert simulated.p_value == pytest.approx(stats.chisquare([100, 120, 95]).pvalue, abs=0.02)


def test_aggregate_with_a_function_of_several_values():
    result = rl.aggregate("mpg ~ cyl", mtcars, lambda x: {"n": len(x), "top": x.max()})
    assert result.columns.tolist() == ["cyl", "mpg.n", "mpg.top"] and result.iloc[0].tolist() == [4, 11, 33.9]


def test_a_constant_column_has_no_correlation():
    with pytest.warns(rl.RlearnWarning, match="no correlation: c"):
        assert np.isnan(rl.cor(mtcars[["mpg"]].assign(c=0.1)).loc["mpg", "c"])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: rl.sample(150, 100), r"sample\(range\(150\).*sample\(range\(1, 150 \+ 1\)"),
        (lambda: rl.sample(range(5), 6), "replace=True"),
        (lambda: rl.sample(iris), "For rows"),
        (lambda: rl.rnorm(3, sd=-1), "sd must be"),
        (lambda: rl.runif(1e12), "the limit"),
        (lambda: rl.qnorm(95), "between 0 and 1"),
        (lambda: rl.cor(iris), "Species is not"),
        (lambda: rl.scale(mtcars.assign(one=0.1)), "one is constant"),
        (lambda: rl.t_test("Sepal.Length ~ Species", iris), "has 3: setosa"),
        (lambda: rl.t_test([1, 1, 1]), "constant"),
        (lambda: rl.t_test([1, 2], [1, 2, 3], paired=True), "lengths"),
        (lambda: rl.table(iris["Species"], useNA="ifany"), "Did you mean 'use_na'"),
        (lambda: rl.table(np.arange(9000), np.arange(9000)), "the limit"),
        (lambda: rl.prop_table(rl.table(iris["Species"]), 0), "1 for rows"),
        (lambda: rl.fisher_test(np.arange(36).reshape(6, 6) + 50), "too large"),
        (lambda: rl.hist(iris["Species"]), "needs numbers"),
    ],
)
def test_mistakes_name_their_cause(mistake, message):
    with pytest.raises(rl.RlearnError, match=message):
        mistake()


CHARTS = {
    "hist": lambda: rl.hist(iris),
    "hist by": lambda: rl.hist("Sepal.Length ~ Species", iris),
    "box": lambda: rl.boxplot("mpg ~ cyl + am", mtcars),
    "box sideways": lambda: rl.boxplot(iris, horizontal=True),
    "bar": lambda: rl.barplot("~ cyl + gear", mtcars, beside=True),
    "bar values": lambda: rl.barplot(mtcars["mpg"]),
    "pie": lambda: rl.pie("~ carb", mtcars),
    "pairs": lambda: rl.pairs(iris, col="Species"),
    "corrplot": lambda: rl.corrplot(mtcars, order="hclust"),
    "scatter": lambda: rl.plot("mpg ~ wt", mtcars),
    "factor and number": lambda: rl.plot(iris["Species"], iris["Petal.Width"]),
    "table": lambda: rl.plot(rl.table(pd.Series(["$a$", "b", "b"]))),
}


@pytest.mark.parametrize("name", CHARTS)
def test_charts_draw(name):
    axes = CHARTS[name]().draw().axes
    assert axes and all(panel.collections or panel.lines for panel in axes)


def test_plot_of_data_names_an_unknown_argument():
    with pytest.raises(rl.ArgumentError, match=r"plot\(\) has no argument 'color'. Did you mean 'col'"):
        rl.plot(rl.data("cars"), color="red")


def test_a_table_sorts_by_its_counts_and_keeps_ties_in_order():
    counts = rl.table(["a", "b", "c", "b"])
    assert counts.sort_values().levels == (("a", "c", "b"),)
    assert counts.sort_values(ascending=False).levels == (("b", "a", "c"),)
    with pytest.raises(rl.RlearnError, match="one dimension"):
        rl.table(["a", "b"], ["c", "d"]).sort_values()
