"""Thresholds, costs, calibration, and setting models side by side."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import LinearSVC

import rlearn as rl
from rlearn.core.decisions import Costs
from rlearn.errors import RlearnError, RlearnWarning

COSTS = {"false_positive": 1, "false_negative": 6}


def synthetic(count, seed):
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, count))
    is_case = random.random(count) < 1 / (1 + np.exp(1 - 1.5 * x))
    rows = {"x": x, "z": z, "g": random.choice(list("abc"), count), "y": np.where(is_case, "yes", "no")}
    return pd.DataFrame(rows, index=np.arange(count) + 1000 * seed)


learning, test = synthetic(150, 1), synthetic(80, 2)
logistic = rl.fit("y ~ x + z", learning)


@pytest.mark.parametrize("method", "logistic multinom lda qda naive_bayes knn rpart rf gbm svm lasso nnet".split())
def test_every_classifier_takes_a_threshold(method):
    model = rl.fit("y ~ x + z", learning, method)
    shares = model.predict(test, type="prob")
    assert (rl.predict(model, test, threshold=0.2) == "yes").equals(shares["yes"] > 0.2)
    assert (model.predict(test, threshold=0.9, positive="no") == "no").equals(shares["no"] > 0.9)
    assert rl.evaluate(model, test, threshold=0.2)["recall"] == (shares["yes"] > 0.2)[test["y"] == "yes"].mean()


def test_a_threshold_keeps_missing_rows_and_the_models_own_options():
    assert logistic.predict({"x": [2, None], "z": [0, 0]}, threshold=0.5).isna().tolist() == [False, True]
    boosted = rl.fit("y ~ x", learning, "gbm")
    early = boosted.predict(test, "prob", n_trees=2)["yes"]
    assert (boosted.predict(test, n_trees=2, threshold=0.3) == "yes").equals(early > 0.3)
    manual = rl.glm("am ~ wt", "binomial", rl.data("mtcars"))
    assert manual.predict(threshold=0.8).tolist() == (manual.predict(type="response") > 0.8).tolist()
    cars = rl.data("mtcars").reset_index(drop=True)
    assert (
        rl.evaluate(manual, cars, threshold=0.8)["Accuracy"]
        == (manual.predict(cars, threshold=0.8) == cars["am"]).mean()
    )


def test_naive_bayes_keeps_the_threshold_of_r_unless_a_class_is_named():
    model = rl.naive_bayes("y ~ x", learning)
    with pytest.warns(RlearnWarning, match="give positive"):
        assert model.predict(test, threshold=0.1).equals(model.predict(test))
    assert (model.predict(test, threshold=0.1, positive="yes") == "yes").equals(
        model.predict(test, "prob")["yes"] > 0.1
    )


@pytest.mark.parametrize("seed", range(20))
def test_no_threshold_is_cheaper_than_the_chosen_one(seed):
    random = np.random.default_rng(seed)
    shares, is_case, costs = random.random(30).round(1), random.random(30) < 0.4, Costs(*random.integers(1, 9, 2))
    least = min(costs.mean(shares > bar, is_case) for bar in np.linspace(0, 1, 41))
    assert costs.mean(shares > costs.cheapest_threshold(shares, is_case), is_case) == pytest.approx(least)


def test_the_rows_of_a_fold_have_no_say_in_its_threshold():
    def held_out(data):
        return rl.cross_validate("y ~ x", data, costs=COSTS, folds=3, stratify=False, seed=1).predictions

    before = held_out(learning)
    first = before["fold"] == before["fold"].iloc[0]
    after = held_out(learning.assign(x=learning["x"].mask(first, -learning["x"])))
    assert after["threshold"][first].equals(before["threshold"][first])
    assert not after["threshold"][~first].equals(before["threshold"][~first])
    assert (before["predicted"] == "yes").equals(before["prob_yes"] > before["threshold"])


def test_a_trained_model_keeps_its_threshold(tmp_path):
    model = rl.train("y ~ x", learning, "lda", costs=COSTS, tr_control=rl.train_control("cv", 3), seed=1)
    assert model.threshold < 0.35
    assert "Predicts yes if its probability is above" in repr(model)
    rl.save_model(model, tmp_path / "model.rlearn")
    for copy in (model, pickle.loads(pickle.dumps(model)), rl.load_model(tmp_path / "model.rlearn")):
        assert (copy.predict(test) == "yes").equals(model.predict(test, "prob")["yes"] > model.threshold)
    called, is_case = model.predict(test) == "yes", test["y"] == "yes"
    expected = (called & ~is_case).mean() + 6 * (~called & is_case).mean()
    assert rl.evaluate(model, test, costs=COSTS)["cost"] == pytest.approx(expected)
    assert rl.cross_validate(model, folds=3, seed=1).predictions["threshold"].nunique() > 1


def test_resampling_takes_a_threshold():
    shared = {"threshold": 0, "metric": "recall", "folds": 3, "seed": 1}
    assert rl.cross_validate("y ~ x", learning, "lda", **shared).mean["Recall"] == 1
    assert (rl.compare("y ~ x", learning, ["lda", "qda"], **shared).table["Recall"] == 1).all()
    assert (rl.learning_curve("y ~ x", learning, "lda", sizes=[1], **shared).table == 1).all(axis=None)
    assert (rl.validation_curve("y ~ poly(x, d)", learning, "lda", over={"d": [1]}, **shared).table == 1).all(axis=None)


@pytest.mark.parametrize("names", [("AUC", "roc"), ("Recall", "SENS", "sensitivity"), ("log_loss", "logloss")])
def test_the_names_of_a_metric_agree(names):
    means = {rl.cross_validate("y ~ x", learning, metric=name, folds=3, seed=1).mean.iloc[0] for name in names}
    assert len(means) == len({rl.evaluate(logistic, test)[name] for name in names}) == 1


def test_an_estimator_gets_the_same_folds_and_design():
    ours = rl.compare("x ~ poly(z, 2) + g", learning, ["lm", LinearRegression()], folds=3, seed=1).scores
    assert ours["LinearRegression"].tolist() == pytest.approx(ours["lm"].tolist())
    methods = {"logistic": {}, "theirs": LogisticRegression(C=1e9, tol=1e-9)}
    scores = rl.compare("y ~ .", learning, methods, metric="logLoss", folds=3, seed=1).scores
    assert scores["theirs"].tolist() == pytest.approx(scores["logistic"].tolist(), rel=1e-4)
    forest = RandomForestClassifier(3)
    first, again = (rl.compare("y ~ .", learning, [forest, LinearSVC()], folds=3, seed=1).table for _ in range(2))
    assert first.equals(again)
    assert forest.random_state is None
    assert not hasattr(forest, "classes_")


def test_a_dict_of_models_is_scored_on_the_same_rows():
    models, holed = {"x": rl.fit("y ~ x", learning), "both": logistic}, test.assign(z=test["z"].mask(test["z"] > 1))
    with pytest.warns(RlearnWarning, match="the same|leaves out"):
        result = rl.evaluate(models, holed, costs=COSTS)
    assert result["x"].scores.equals(rl.evaluate(models["x"], holed.dropna(), costs=COSTS).scores)
    assert result.table.index.tolist() == ["x", "both"]


def test_a_dict_of_models_gives_a_curve_for_each():
    models = {"flat": rl.lm("x ~ 1", learning), "cubic": rl.lm("x ~ poly(z, 3)", learning)}
    curves = rl.plot_fit(models).data
    cubic = curves[curves["model"] == "cubic"]
    assert cubic["fit"].tolist() == pytest.approx(models["cubic"].predict({"z": cubic["x"]}).tolist())
    assert curves["fit"][curves["model"] == "flat"].tolist() == pytest.approx([learning["x"].mean()] * len(cubic))


def test_calibration_never_parts_equal_probabilities():
    bins = rl.plot_calibration(rl.roc([0, 0, 0, 1, 1, 1], [0.2, 0.2, 0.2, 0.2, 0.9, 0.9])).data
    assert bins[["predicted", "observed", "rows"]].to_numpy().tolist() == [[0.2, 0.25, 4], [0.9, 1, 2]]
    assert bins["high"][0] == pytest.approx(0.6993582)  # prop.test(1, 4, correct = FALSE)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: logistic.predict(test, threshold=30), "between 0 and 1"),
        (lambda: logistic.predict(test, "prob", threshold=0.3), "type must be"),
        (lambda: logistic.predict(test, positive="yes"), "Give threshold"),
        (lambda: rl.fit("g ~ x", learning, "lda").predict(threshold=0.3), "this one has 3"),
        (lambda: rl.cross_validate("x ~ z", learning, threshold=0.3), "is a regression"),
        (lambda: rl.cross_validate("y ~ z", learning, costs={"miss": 3}), "price the two errors"),
        (lambda: rl.cross_validate("y ~ z", learning, metric="cost"), "needs costs"),
        (lambda: rl.evaluate({"a": logistic, "b": rl.lm("x ~ z", learning)}, test), "same response"),
        (lambda: rl.compare("y ~ x", learning, [LinearSVC]), "parentheses"),
        (lambda: rl.compare("y ~ x", learning, [LinearSVC()], metric="AUC"), "no probabilities"),
        (lambda: rl.cross_validate(pickle.loads(pickle.dumps(logistic)), folds=3, group="g"), "data="),
        (lambda: rl.evaluate(rl.lm("x[1:20] ~ z[1:20]", learning), test), "has 20 values"),
        (lambda: rl.coords(logistic), "from roc"),
        (lambda: rl.plot_calibration(rl.roc("y ~ x", test)), "needs probabilities"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(RlearnError, match=message):
        call()
