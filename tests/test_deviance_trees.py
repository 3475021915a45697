"""`tree` and its pruning, and the forests' priors and proximities, beyond what is compared with R."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines.cart import search
from rlearn.errors import LimitError, RlearnError
from rlearn.models.forests import random_forest

IRIS, AIR, CARS = rl.data("iris"), rl.data("airquality"), rl.data("mtcars")


@pytest.mark.parametrize("formula", ["Temp ~ Ozone + Wind", "factor(Month) ~ Ozone + Wind"])
def test_loops_and_arrays_grow_the_same_tree(formula, monkeypatch):
    expected = repr(rl.tree(formula, AIR, weights="Day", na_action="pass"))
    monkeypatch.setattr(search, "_CELLS_WORTH_COMPILING", 0)
    monkeypatch.setattr(search, "_ROWS_WORTH_COMPILING", 0)
    for loop in (search.loops.scan_lines, search.loops.select):
        monkeypatch.setitem(vars(loop), "compiled", loop.function)
    assert repr(rl.tree(formula, AIR, weights="Day", na_action="pass")) == expected


@pytest.mark.parametrize("seed", range(3))
def test_weights_act_as_copies_in_any_order(seed):
    random = np.random.default_rng(seed)
    d = pd.DataFrame({"x": random.normal(size=40), "y": random.normal(size=40), "w": random.integers(1, 4, 40)})
    copies = d.loc[d.index.repeat(d["w"])].sample(frac=1, random_state=seed)
    weighted, copied = rl.tree("y ~ x", d, weights="w", minsize=2), rl.tree("y ~ x", copies, minsize=2)
    pd.testing.assert_frame_equal(weighted.tidy(), copied.tidy())


def test_each_subtree_has_the_deviance_that_the_sequence_states():
    grown = rl.tree("Temp ~ .", AIR, mindev=0.001)
    sequence = rl.prune_tree(grown)
    np.testing.assert_allclose([rl.prune_tree(grown, best=size).deviance() for size in sequence.size], sequence.dev)
    np.testing.assert_allclose(rl.prune_tree(grown, newdata=AIR.dropna()).dev, sequence.dev)
    assert rl.fit("Temp ~ .", AIR, method="tree", mindev=0.001, size=3).deviance() == pytest.approx(sequence.dev[-3])


def test_gini_takes_the_purest_split():
    assert rl.tree("Species ~ .", IRIS, split="gini").tidy()["split"][1] == "Petal.Length < 2.45"


def test_a_cut_keeps_the_digits_that_the_rows_need():
    d = pd.DataFrame({"x": 1e7 + np.arange(20), "y": np.repeat([1.0, 2.0], 10)})
    assert rl.predict(rl.tree("y ~ x", d), d).tolist() == d["y"].tolist()


def test_tied_classes_are_drawn_as_in_r():
    d = pd.DataFrame({"y": list("ababba"), "x": range(6)})
    rl.set_seed(2)
    assert "".join(rl.predict(rl.tree("y ~ x", d), d, type="class")) == "aabbbb"


def test_cv_tree_says_that_it_drops_the_settings():
    with pytest.warns(UserWarning, match="default settings"):
        rl.cv_tree(rl.tree("mpg ~ .", CARS, mindev=0), seed=1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rl.tree("mpg ~ .", CARS, mincut=6, minsize=10), "half of minsize"),
        (lambda: rl.tree("mpg ~ .", CARS, split="gini"), "for classes"),
        (lambda: rl.prune_misclass(rl.tree("mpg ~ .", CARS)), "regression tree"),
        (lambda: rl.prune_tree(rl.rpart("mpg ~ .", CARS)), "tree"),
        (lambda: rl.cv_tree(rl.tree("mpg ~ .", CARS), k=1), "one fold"),
        (lambda: rl.cv_tree(rl.tree("mpg ~ .", CARS), [1, 2]), "32 rows"),
        (lambda: rl.random_forest("Species ~ .", IRIS, classwt=[1, 2]), "each class"),
        (lambda: rl.random_forest("mpg ~ .", CARS, classwt=[1, 2]), "classification"),
        (lambda: rl.gbm("Species ~ .", IRIS, "adaboost"), "3 classes"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(RlearnError, match=cause):
        call()


def test_priors_move_the_votes():
    def votes(classwt):
        return rl.random_forest("factor(am) ~ qsec + hp", CARS, classwt=classwt, nodesize=15, ntree=40, seed=1).votes

    assert votes([9, 1])["1"].mean() < votes(None)["1"].mean() < votes([1, 9])["1"].mean()
    pd.testing.assert_frame_equal(votes({1: 9, 0: 1}), votes([1, 9]))


@pytest.mark.parametrize("oob_prox", [True, False])
def test_proximity_is_the_share_of_trees_with_a_common_leaf(oob_prox, monkeypatch):
    forest = rl.random_forest("mpg ~ wt + hp", CARS, ntree=9, proximity=True, oob_prox=oob_prox, seed=1)
    (batch,) = forest.batches
    x, rows = CARS[["wt", "hp"]].to_numpy(float), np.arange(32)
    leaves = np.array([batch.trees.leaves(x, np.full(32, tree), rows) for tree in range(9)])
    asked = batch.out_of_bag | (not oob_prox)
    both = asked[:, :, None] & asked[:, None, :]
    expected = (both & (leaves[:, :, None] == leaves[:, None, :])).sum(axis=0) / both.sum(axis=0).clip(1)
    np.testing.assert_allclose(forest.proximity, np.maximum(expected, np.eye(32)))
    monkeypatch.setattr(random_forest, "_MOST_PROXIMITY_ROWS", 31)
    with pytest.raises(LimitError, match="at most 31 rows"):
        _ = forest.proximity
