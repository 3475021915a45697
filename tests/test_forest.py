"""Random forests: accuracy beside R, reproducibility, factors and errors."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl

# The least and greatest out-of-bag error of R's randomForest, with 200 trees and seeds 1 to 20.
R_SPREAD = [
    ("Species ~ .", "iris", 0.04, 0.06),
    ("mpg ~ .", "mtcars", 5.145, 6.374),
    ("len ~ .", "ToothGrowth", 17.27, 19.88),
    ("breaks ~ .", "warpbreaks", 131.7, 137.7),
    ("Fertility ~ .", "swiss", 60.63, 73.79),
    ("Kyphosis ~ .", "kyphosis", 0.1728, 0.2469),
    ("Sepal.Length ~ .", "iris", 0.1343, 0.1447),
]


@pytest.mark.parametrize(("formula", "name", "low", "high"), R_SPREAD)
def test_error_is_within_the_spread_of_r(formula, name, low, high):
    errors = [rl.random_forest(formula, rl.data(name), ntree=200, seed=seed).errors[-1, 0] for seed in range(5)]
    assert low <= np.mean(errors) <= high


def test_a_thousand_levels_split_as_sets():
    codes = np.arange(8000) % 1000
    rows = pd.DataFrame({"g": codes.astype(str), "y": codes % 2 == 0})
    model = rl.random_forest("y ~ g", rows, ntree=9, maxnodes=2, seed=1)
    assert (model.predict(rows) == rows["y"]).all() and model.summary().leaves == 2


def test_x_y_form_votes_and_importance():
    iris = rl.data("iris")
    model = rl.random_forest(iris.iloc[:, :4], iris["Species"], ntree=50, sampsize=[20, 20, 20], seed=1)
    assert model.importance(1).iloc[:, 0].idxmax().startswith("Petal")
    assert (model.predict(iris, "vote", norm_votes=False).sum(axis=1) == 50).all()
    assert model.err_rate["OOB"].iloc[-1] == pytest.approx((model.predicted != iris["Species"]).mean())


def test_rows_never_out_of_bag_have_no_prediction():
    model = rl.random_forest("Species ~ .", rl.data("iris"), ntree=2, seed=1)
    assert model.predicted.isna().tolist() == (model.oob_times == 0).tolist()


@pytest.mark.parametrize("bad", [{"sampsize": 99}, {"sampsize": "a"}, {"ntree": 10**9}, {"mtry": 0}])
def test_bad_arguments(bad):
    with pytest.raises((rl.ArgumentError, rl.LimitError)):
        rl.random_forest("mpg ~ .", rl.data("mtcars"), **bad)
