"""Local regression: the contract on numeric predictors, large data, and degenerate input."""

import contextlib
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from tests import test_contract as contract

pytestmark = pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
CHECKS = [
    (group, name)
    for group in (contract.TestEveryModel, contract.TestEverySupervisedModel)
    for name in vars(group)
    if name.startswith("test_") and name != "test_bad_new_data_is_named"  # it needs a factor
]


def wave(rows, width=1):
    random = np.random.default_rng(rows)
    x = pd.DataFrame(random.uniform(-3, 3, (rows, width)), columns=list("abcd")[:width])
    return x.assign(y=np.sin(x).sum(axis=1) + random.normal(0, 0.3, rows))


@pytest.mark.parametrize(("group", "name"), CHECKS)
def test_contract(group, name, monkeypatch):
    monkeypatch.setitem(contract.FORMULAS, "regression", "y ~ x + `z value`")
    getattr(group(), name)("loess", "regression")


def test_only_a_direct_surface_extrapolates():
    new = pd.DataFrame({"a": [-4.0, 0.0]})
    assert rl.loess("y ~ a", wave(60)).predict(new, se=True).se_fit.isna().tolist() == [True, False]
    assert rl.loess("y ~ a", wave(60), surface="direct").predict(new).notna().all()
    with pytest.raises(rl.DataError, match="no column 'a'"):
        rl.loess("y ~ a", wave(60)).predict(new.rename(columns={"a": "b"}))


@pytest.mark.parametrize("width", [1, 2, 3])
def test_the_trace_and_errors_are_those_of_the_whole_smoother_matrix(width):
    smoother = rl.loess("y ~ .", wave(50, width)).smoother
    matrix = np.column_stack([replace(smoother, y=unit).fitted_values for unit in np.eye(50)])
    assert smoother.statistics.trace_hat == pytest.approx(matrix.trace())
    np.testing.assert_allclose(smoother.unit_errors(smoother.x, smoother.weights), np.linalg.norm(matrix, axis=1))


def test_more_rows_than_a_square_matrix_could_hold():
    data = wave(70_000)
    model = pickle.loads(pickle.dumps(rl.loess("y ~ a", data, span=0.3)))
    found = model.predict(data[:5], se=True)
    assert model.s == pytest.approx(0.3, rel=0.02) and found.se_fit.between(0.001, 0.02).all()
    np.testing.assert_allclose(found.fit, np.sin(data["a"][:5]), atol=0.03)
    np.testing.assert_allclose(model.predict(se=True).se_fit[:5], found.se_fit)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("mpg ~ wt", {"span": 0.01}, "larger span"),
        ("mpg ~ wt", {"iterations": 2}, "symmetric"),
        ("mpg ~ factor(cyl)", {}, "numeric"),
        ("mpg ~ .", {}, "one to four"),
        ("mpg ~ 1", {}, "one to four"),
        ("mpg ~ I(0 * wt)", {}, "distinct values"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(rl.RlearnError, match=message):
        rl.loess(formula, rl.data("mtcars"), **options)


def test_singular_fits_warn():
    with pytest.warns(rl.RlearnWarning, match="pseudoinverse"):
        rl.loess("mpg ~ carb", rl.data("mtcars"))


def test_degenerate_data_fit_or_are_refused():
    random, fits = np.random.default_rng(0), 0
    for _ in range(80):
        data = wave(random.choice([1, 3, 6, 12, 30]), random.integers(1, 4)).round(random.integers(2))
        options = {"span": random.choice([0.02, 0.3, 1]), "degree": random.integers(3)}
        with contextlib.suppress(rl.RlearnError):
            model = rl.loess("y ~ .", data, family=random.choice(["gaussian", "symmetric"]), **options)
            assert model.predict(data, se=True).fit.notna().all()
            fits += 1
    assert 0 < fits < 80
