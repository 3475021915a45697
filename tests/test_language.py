"""Formulas and ported scripts share one table of functions."""

import subprocess
import sys

import numpy as np
import pytest

import rlearn as rl
from rlearn import r
from rlearn.formula.calling import FUNCTIONS

CARS = rl.data("mtcars")
WT = r.c(CARS["wt"])


def column(term, data=CARS):
    return rl.model_matrix(f"~ 0 + {term}", data).to_numpy()


@pytest.mark.parametrize(
    ("term", "ported"),
    [
        ("I(wt - mean(wt, trim = 0.2))", lambda: WT - r.mean(WT, trim=0.2)),
        ("I(wt / max(wt, 9))", lambda: WT / r.max(WT, 9)),
        ("pnorm(wt, 3, lower = FALSE)", lambda: r.pnorm(WT, 3, lower_tail=False)),
        ("rank(wt, ties = 'min')", lambda: r.rank(WT, ties_method="min")),
        ("poly(wt, 3)", lambda: r.poly(WT, 3)),
        ("ns(wt, 3, Boundary.knots = c(1, 6))", lambda: r.ns(WT, 3, boundary_knots=r.c(1, 6))),
    ],
)
def test_a_function_means_the_same_in_a_formula_and_a_port(term, ported):
    np.testing.assert_array_equal(column(term).squeeze(), np.asarray(ported()))


@pytest.mark.parametrize("name", ["get", "assign", "read.csv", "rnorm", "sample", "print", "do.call", "sapply"])
def test_impure_functions_are_out_of_reach(name):
    with pytest.raises(rl.FormulaError, match="no function"):
        column(f"{name}(wt)")
    with pytest.raises(rl.FormulaError, match="not a summary"):
        column(f"reorder(cyl, wt, '{name}')")


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("I(wt + c(1, 2))", "different lengths"),
        ("pmin(wt, c(1, 2))", "different lengths"),
        ("I(factor(cyl) + 1)", "needs numbers"),
        ("I(wt - mean(factor(cyl)))", "needs numbers"),
        ("I(factor(cyl) > 4)", "unordered factor"),
        ("rep(wt, 1e7)", "the limit is"),
    ],
)
def test_formulas_are_strict(term, message):
    with pytest.raises(rl.RlearnError, match=message):
        column(term)
    assert np.asarray(r.c(1, 2, 3, 4) + r.c(1, 2)).tolist() == [2, 4, 4, 6]


def test_integers_neither_overflow_nor_merge():
    assert column("I(k * k)", {"k": [100_000, 2]})[0, 0] == 1e10
    assert column("factor(k)", {"k": [2**60, 2**60 + 1]}).shape == (2, 2)


@pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
def test_odd_arguments_raise_only_our_errors():
    random, values = np.random.default_rng(0), 0
    pool = ["wt", "factor(cyl)", "'a'", "NA", "c()", "-1", "2", "1e300", "cbind(wt, hp)", "wt > 3"]
    for name in sorted(FUNCTIONS):
        for count in (0, 1, 1, 2, 2, 3):
            try:
                column(f"{name}({', '.join(random.choice(pool, count))})")
            except rl.RlearnError:
                continue
            values += 1
    assert values > 30


def test_bare_columns_do_without_the_table():
    program = "import sys, rlearn as rl; rl.lm('mpg ~ wt', rl.data('mtcars'))\n"
    program += "sys.exit('rlearn.language.maths' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_series_of_different_times_are_not_paired_by_position():
    with pytest.raises(rl.RlearnError, match="different times"):
        exec(rl.port("x <- window(Nile, 1871, 1880) - window(Nile, 1881, 1890)", literal=True), {})
