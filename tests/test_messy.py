"""Pre-processing of gaps, rare levels and skew."""

import json

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.errors import ArgumentError, DataError
from tests.parity import preprocessing

STEPS = ["knn_impute", "indicate_missing", {"merge_rare": 0.1, "impute": None}, ["yeo_johnson", "impute"]]
ALL = {"knn_impute": 3, "indicate_missing": None, "merge_rare": 0.1, "yeo_johnson": None}


def messy(rows=90, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.exponential(size=rows), "b": random.normal(size=rows)})
    frame["c"] = frame.a + random.normal(size=rows)
    frame["g"] = random.choice(list("pqrstu"), rows, p=[0.4, 0.35, 0.09, 0.07, 0.05, 0.04])
    frame["y"] = frame.a + frame.b + random.normal(size=rows)
    for name in "abg":
        frame[name] = frame[name].mask(random.random(rows) < 0.12)
    return frame


@pytest.mark.parametrize("seed", range(10))
def test_numbers_and_printout_are_carets(seed):
    preprocessing.check(seed, json.loads(preprocessing.RECORD.read_text())[seed])


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ a + b + scale(c) + g"])
@pytest.mark.parametrize("steps", [*STEPS, ALL])
def test_a_fold_learns_from_its_training_rows_alone(steps, formula):
    """Each fold predicts as a model does that never met its rows, also when the model to validate has met them."""
    frame = messy()
    folds = np.arange(len(frame)) % 3
    expected = pd.concat(
        rl.predict(rl.fit(formula, frame[folds != fold], "lm", pre_process=steps), frame[folds == fold])
        for fold in range(3)
    ).sort_index()
    assert expected.notna().all()
    model = rl.fit(formula, frame, "lm", pre_process=steps)
    assert len(rl.fitted(model)) == len(frame)
    validated = rl.cross_validate(model, folds=3, group=folds)
    np.testing.assert_allclose(validated.predictions.sort_index()["predicted"], expected)


def test_new_rows_do_not_influence_each_other(tmp_path):
    model, new = rl.fit("y ~ .", messy(), "lm", pre_process=ALL), messy(12, seed=1)
    rl.save_model(model, tmp_path / "model.rlearn")
    alone = [rl.predict(model, new[row : row + 1]).item() for row in range(len(new))]
    np.testing.assert_allclose(rl.predict(rl.load_model(tmp_path / "model.rlearn"), new), alone)


def test_train_replays_the_steps():
    frame = messy()
    trained = rl.train("y ~ .", frame, "lm", pre_process=ALL, tr_control=rl.train_control("cv", 3), seed=1)
    direct = rl.fit("y ~ .", frame, "lm", pre_process=ALL)
    np.testing.assert_allclose(rl.predict(trained, frame), rl.predict(direct, frame))
    assert "nearest neighbor" in repr(trained)


def test_rare_and_unseen_levels_are_merged():
    frame = pd.DataFrame({"g": [*"a" * 12, *"b" * 5, "c", "d", "e"], "y": np.arange(20.0)})
    model = rl.fit("y ~ g", frame, "lm", pre_process={"merge_rare": 0.25})
    assert rl.coef(model).index.tolist() == ["(Intercept)", "gb", "gother"]
    new = pd.DataFrame({"g": ["b", "c", "new", None]})
    np.testing.assert_allclose(rl.predict(model, new), [14, 18, 18, np.nan])
    merged = rl.predict(rl.pre_process(frame[["g"]], {"merge_rare": 6}), new)["g"]
    assert merged.cat.codes.tolist() == [1, 1, 1, -1] and merged.cat.categories.tolist() == ["a", "other"]
    with pytest.raises(DataError, match="never saw"):  # nothing was rare, so there is no effect to give it
        rl.predict(rl.fit("y ~ g", frame[:17], "lm", pre_process="merge_rare"), new)


def test_indicators_mark_the_gaps_of_training_columns():
    frame, new = messy().rename(columns={"a": "a a"}), messy(seed=1).rename(columns={"a": "a a"})
    new.loc[0, "c"] = np.nan
    result = rl.predict(rl.pre_process(frame, "indicate_missing"), new)
    assert result.columns.tolist() == [*frame, "a a_missing", "b_missing", "g_missing"]
    for name in ("a a", "b", "g"):
        assert result[f"{name}_missing"].tolist() == new[name].isna().tolist()
    assert result.loc[0, "c"] == frame["c"].median()


def test_a_row_of_gaps_gets_the_mean_and_ties_go_to_earlier_rows():
    frame = pd.DataFrame({"x": [0.0, 0, 0, 1], "z": [0.0, 2, 8, 10]})
    learned = rl.pre_process(frame, ["knn_impute", "range"], k=2)
    result = rl.predict(learned, pd.DataFrame({"x": [0, np.nan], "z": np.nan}))
    np.testing.assert_allclose(result, [[0, 0.1], [0.25, 0.5]])


@pytest.mark.parametrize(
    ("steps", "error", "words"),
    [
        ({"knn_impute": 2.5}, ArgumentError, "whole number"),
        ({"knn_impute": 500}, DataError, "500 complete training rows"),
        (["impute", "knnImpute"], ArgumentError, "Choose one"),
        ("indicate_missing", DataError, "already there"),
    ],
)
def test_bad_steps(steps, error, words):
    with pytest.raises(error, match=words):
        rl.fit("y ~ .", messy().assign(a_missing=np.arange(90)), "lm", pre_process=steps)
