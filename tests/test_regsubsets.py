"""Subset selection against brute force, and its edges."""

import io
import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.models.subsets import search

pytestmark = pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
CARS = rl.data("mtcars")


@pytest.mark.parametrize("seed", range(12))
def test_exhaustive_search_equals_brute_force(seed):
    random, rows = np.random.default_rng(seed), 7 if seed % 4 == 3 else 30
    x, y = random.normal(size=(rows, 8)) + random.normal(size=(rows, 1)), random.normal(size=rows)
    if seed % 2 == 0:
        x[:, 3] = x[:, 0] - x[:, 1]
    found = rl.regsubsets(x, y, nbest=3, nvmax=5).summary().rss
    for size in range(1, 6):
        designs = (np.column_stack([np.ones(rows), x[:, columns]]) for columns in combinations(range(8), size))
        every = [rss for design in designs for rss in np.linalg.lstsq(design, y, rcond=1e-9)[1]]
        np.testing.assert_allclose(found[size], sorted(every)[:3], rtol=1e-7)


def test_a_model_is_the_linear_regression_on_its_columns():
    best, line = pickle.loads(pickle.dumps(rl.regsubsets("mpg ~ .", CARS))), rl.lm("mpg ~ wt + qsec + am", CARS)
    assert best.glance().loc[0, "id"] == 3 and len(best.tidy()) == 8 and len(best.coef([1, 2])) == 2
    pd.testing.assert_frame_equal(best.vcov(3), line.vcov())
    pd.testing.assert_series_equal(rl.predict(best, CARS[:4], id=3), line.predict(CARS[:4]))
    np.testing.assert_allclose(rl.augment(best)[".resid"], line.residuals())
    assert best.predict(CARS[:0]).empty


def test_the_matrix_form_predicts_from_what_it_was_given():
    for x in (CARS[["wt", "hp"]].to_numpy(), CARS[["wt", "hp"]].set_axis(["my wt", "y"], axis=1)):
        best = rl.regsubsets(x, CARS["mpg"])
        np.testing.assert_allclose(best.predict(x, id=2), rl.lm("mpg ~ wt + hp", CARS).fitted())
    assert best.coef(1).index.tolist() == ["(Intercept)", "my wt"]


def test_forced_columns():
    which = rl.regsubsets("mpg ~ .", CARS, force_in="gear", force_out=["wt"], nvmax=None).summary().which
    assert which["gear"].all() and not which["wt"].any() and which.index.tolist() == list(range(2, 10))


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
def test_dependencies_are_named(method):
    with pytest.warns(rl.RlearnWarning, match=r"I\(2 \* wt\)"):
        which = rl.regsubsets("mpg ~ wt + I(2 * wt) + hp", CARS, method=method).summary().which
    assert len(which) == 2 and not (which["wt"] & which["I(2 * wt)"]).any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rl.regsubsets("mpg ~ .", CARS, force_in="wtt"), "Did you mean 'wt'"),
        (lambda: rl.regsubsets("mpg ~ .", CARS, force_in=1, force_out="cyl"), "both in and out"),
        (lambda: rl.regsubsets("mpg ~ 1", CARS), "No predictor"),
        (lambda: rl.regsubsets("I(0 * mpg) ~ wt + hp", CARS), "constant"),
        (lambda: rl.regsubsets("mpg ~ .", CARS).coef(9), "from 1 to 8"),
        (lambda: rl.regsubsets(CARS, [1, 2]), "one value for each"),
        (lambda: rl.regsubsets(np.eye(60), np.arange(60)), "really_big"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(rl.RlearnError, match=message):
        call()


def test_a_long_search_needs_really_big(monkeypatch):
    monkeypatch.setattr(search, "MOST_NODES", 2)
    with pytest.raises(rl.LimitError, match="really_big"):
        rl.regsubsets("mpg ~ .", CARS)
    assert len(rl.regsubsets("mpg ~ .", CARS, really_big=True).tidy()) == 8


@pytest.mark.parametrize("options", [{"scale": "adjr2"}, {"type": "criteria"}])
def test_plots_render(options):
    rl.plot(rl.regsubsets("mpg ~ .", CARS, nbest=2), **options).save(png := io.BytesIO(), "png", dpi=30, verbose=False)
    assert png.getvalue().startswith(b"\x89PNG")
