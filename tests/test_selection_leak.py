"""After `select` has seen every response, a model reports no error from its own rows. The noise is synthetic."""

import numpy as np
import pandas as pd
import pytest

from rlearn import RlearnError, cross_validate, data, fit, glance, plot, plotcp, summary, tidy, up_sample


@pytest.fixture(scope="module")
def noise():
    columns = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 200))).add_prefix("x")
    return columns.assign(y=pd.Categorical(["a", "b"] * 30))


def selected(noise, method, **parameters):
    return fit("y ~ .", noise, method=method, pre_process="select", **parameters)


@pytest.mark.parametrize(
    ("method", "parameters", "estimate"),
    [("rf", {"ntree": 20}, "OOB"), ("lasso", {}, "(SE "), ("knn", {}, "Leaving out")],
)
def test_the_summary_points_to_cross_validate(noise, method, parameters, estimate):
    text = str(summary(selected(noise, method, **parameters)))
    assert estimate not in text
    assert "cross_validate" in text
    all_kept = fit("y ~ x1 + x2", noise, method=method, pre_process="select", **parameters)
    assert estimate in str(summary(all_kept))


def test_tables_leave_the_estimate_out(noise):
    assert "xerror" not in selected(noise, "rpart").cptable
    assert "cv_error" not in tidy(selected(noise, "gbm", n_trees=3, cv_folds=2, n_minobsinnode=2))
    assert "oob.error" not in glance(selected(noise, "rf", ntree=20))
    assert glance(selected(noise, "knn"))["error"].isna().all()


@pytest.mark.parametrize(
    "ask",
    [
        lambda noise: selected(noise, "rf", ntree=20).err_rate,
        lambda noise: selected(noise, "rf", ntree=20).confusion,
        lambda noise: selected(noise, "rpart", xval=5),
        lambda noise: plotcp(selected(noise, "rpart")),
        lambda noise: plot(selected(noise, "lasso"), which="cv"),
        lambda noise: selected(noise, "lda").leave_one_out(),
    ],
)
def test_asking_for_the_estimate_is_refused(noise, ask):
    with pytest.raises(RlearnError, match="cross_validate"):
        ask(noise)


def test_the_advice_works(noise):
    assert "Accuracy" in str(cross_validate(selected(noise, "rf", ntree=20), seed=1))


def test_copies_follow_their_original_into_given_folds(noise):
    rare = pd.Series(pd.Categorical(["a"] * 52 + ["b"] * 8))
    balanced = up_sample(noise.iloc[:, :8], rare, seed=1)
    folds = np.arange(len(balanced)) % 5
    lasso = fit("Class ~ .", balanced, method="lasso", foldid=folds, lambda_min_ratio=0.1)
    assert pd.Series(lasso.cv.foldid).groupby(balanced["x0"]).nunique().eq(1).all()
    tree = fit("Class ~ .", balanced, method="rpart", xval=folds)
    assert tree.cptable["xerror"].min() > 0.6


def test_which_picks_the_rows_of_its_condition():
    air = data("airquality")
    by_position = fit("Temp ~ Wind", air, subset="which(Ozone > 40)")
    assert by_position.fitted().index.equals(air.index[air["Ozone"] > 40])


@pytest.mark.parametrize("which", [{"a": 1}, [{"a": 1}], [[1], [2, 3]], {1, 2}])
def test_odd_panel_numbers_are_named(which):
    with pytest.raises(RlearnError, match="which must be"):
        plot(fit("mpg ~ wt", data("mtcars")), which)
