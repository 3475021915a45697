"""Trees: properties, edge cases and errors. Agreement with R is in the parity cases."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines.cart import search

IRIS, AIR = rl.data("iris"), rl.data("airquality")


@pytest.mark.parametrize("cp", [0.005, 0.02, 0.2])
def test_a_pruned_tree_has_the_error_that_its_table_states(cp):
    tree = rl.prune(rl.rpart("mpg ~ .", rl.data("mtcars"), cp=0, minsplit=4, xval=0), cp)
    assert (tree.residuals() ** 2).sum() / tree.root.risk == pytest.approx(tree.cptable["rel error"].iloc[-1])
    assert (tree.nodes["var"].iloc[tree.where - 1] == "<leaf>").all()


@pytest.mark.parametrize("formula", ["Temp ~ Ozone + Wind", "factor(Month) ~ Ozone + Wind"])
def test_loops_and_arrays_grow_the_same_tree(formula, monkeypatch):
    expected = repr(rl.summary(rl.rpart(formula, AIR, seed=1)))
    monkeypatch.setattr(search, "_CELLS_WORTH_COMPILING", 0)
    monkeypatch.setattr(search, "_ROWS_WORTH_COMPILING", 0)
    for loop in (search.loops.scan_lines, search.loops.select):
        monkeypatch.setitem(vars(loop), "compiled", loop.function)
    assert repr(rl.summary(rl.rpart(formula, AIR, seed=1))) == expected


def test_cross_validation_waits_but_its_folds_do_not():
    rl.set_seed(3)
    tree = rl.fit("Species ~ .", IRIS, method="rpart")
    assert "table" not in vars(tree.growth)
    rl.set_seed(4)
    pd.testing.assert_frame_equal(tree.cptable, rl.rpart("Species ~ .", IRIS, seed=3).cptable)


def test_incomplete_rows_are_kept_unless_omitted():
    assert [rl.rpart("Temp ~ Ozone + Wind", AIR, na_action=how).nobs() for how in (None, "omit")] == [153, 116]


def test_constant_response_gives_a_root():
    tree = rl.rpart("y ~ x", pd.DataFrame({"x": np.arange(30), "y": 0.1}))
    assert len(tree.nodes) == 1 and "Node number 1" in repr(rl.summary(tree)) and tree.importance().empty


def test_rules_and_pictures():
    tree = rl.rpart("Species ~ .", IRIS)
    assert rl.rpart_rules(tree).table["rule"].iloc[0] == "when Petal.Length < 2.5"
    assert rl.plotcp(tree).data["nsplit"].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"parms": {"prior": [0.5, 0.5]}}, "3 finite numbers"),
        ({"parms": {"loss": np.ones((3, 3))}}, "diagonal"),
        ({"xval": 1}, "xval must"),
        ({"maxdepth": 31}, "between 1 and 30"),
        ({"method": "anova"}, "holds classes"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(rl.RlearnError, match=message):
        rl.rpart("Species ~ .", IRIS, **arguments)


def test_too_many_levels_for_an_exhaustive_search():
    with pytest.raises(rl.LimitError, match="150 levels"):
        rl.rpart("Species ~ id", IRIS.assign(id=[f"r{i}" for i in range(150)]))
