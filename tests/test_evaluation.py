"""Resampling learns nothing from the rows that it scores, for every method."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from sklearn import metrics as reference

import rlearn as rl
from rlearn import running
from tests.test_contract import WITH_RESPONSE, call_for, example

quiet = pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")


def noise(seed, rows=150):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 150))).add_prefix("x")
    return frame.assign(y=random.permutation(np.where(np.arange(rows) < 0.3 * rows, "rare", "usual")))


def test_selection_tuning_and_up_sampling_score_at_chance_on_noise():
    settings = {"pre_process": {"select": 10, "up": True}, "tune": {"k": [1, 5, 15]}, "metrics": ["ROC", "Kappa"]}
    frames = [noise(seed) for seed in range(6)]
    means = sum(rl.cross_validate("y ~ .", frame, "knn", folds=3, seed=1, **settings).mean for frame in frames) / 6
    assert abs(means["ROC"] - 0.5) < 0.05 and abs(means["Kappa"]) < 0.08
    frame = frames[0]
    # The same steps before the split do flatter the model, so this test can tell.
    chosen = frame.drop(columns="y").corrwith(frame["y"] == "rare").abs().nlargest(10).index
    leaky = rl.up_sample(frame[[*chosen, "y"]], "y", seed=1)
    leaky.attrs.clear()
    assert rl.cross_validate("y ~ .", leaky, "knn", k=1, metrics="Kappa", seed=1).mean["Kappa"] > 0.5


@quiet
@pytest.mark.parametrize(("name", "task"), WITH_RESPONSE)
def test_every_method_is_validated_and_trained(name, task):
    formula, needed = call_for(name, task)
    data = example()
    scores = rl.cross_validate(formula, data, name, folds=3, seed=1, **needed).mean
    assert scores["R2" if task == "regression" else "Accuracy"] > 0.6
    model = rl.train(formula, data, name, tr_control=rl.train_control("cv", 2), tune_length=2, seed=1, **needed)
    assert "Resampling" in repr(model) and rl.predict(model, data).index.equals(data.index)
    assert rl.evaluate(model, data.iloc[:50]).scores.notna().all()


@pytest.mark.parametrize(
    ("formula", "method", "arguments"),
    [
        ("y ~ ns(x, 3) + scale(`z value`)", "knn", {}),
        ("y ~ poly(x, 2) + g", "lm", {}),
        ("y ~ x + `z value` + g", "knn", {"pre_process": ["impute", "range"]}),
        ("y ~ x + `z value`", "lm", {"pre_process": {"pca": 1}}),
    ],
)
def test_a_fold_is_predicted_as_by_a_fit_to_the_other_rows(formula, method, arguments):
    data = example(40)
    if "impute" in arguments.get("pre_process", ()):
        data.iloc[::7, 2] = np.nan
    for folds in (4, "loo"):
        held = rl.cross_validate(formula, data, method, folds=folds, seed=1, **arguments).predictions
        rows = held.index[held["fold"] == held["fold"].iloc[0]]
        direct = rl.predict(rl.fit(formula, data.drop(rows), method, **arguments), data.loc[rows])
        np.testing.assert_allclose(held.loc[rows, "predicted"], direct)


@pytest.mark.parametrize(("method", "grid"), [("knn", {"k": [1, 4, 9]}), ("rpart", {"cp": [0.001, 0.02, 0.2]})])
def test_one_fit_for_a_grid_gives_the_scores_of_separate_fits(method, grid):
    control, ((name, values),) = rl.train_control("cv", 4), grid.items()

    def scores(grid):
        return rl.train("y ~ x + g", example(), method, tr_control=control, tune_grid=grid, seed=1).results["RMSE"]

    np.testing.assert_allclose(scores(grid), [scores({name: [value]})[0] for value in values])


def test_a_level_that_a_fold_lacks_is_named_and_its_rows_are_scored():
    data = example()
    data.iloc[0, 4] = "rare"
    with pytest.warns(rl.RlearnWarning, match="no training row of level 'rare'"):
        result = rl.cross_validate("y ~ x + g", data, seed=1)
    assert result.predictions["predicted"].notna().sum() == len(data)


def test_groups_stay_together_and_time_runs_forwards():
    data = example().assign(who=np.arange(120) // 10, when=np.arange(120)[::-1])
    folds = rl.cross_validate("y ~ x", data, group="who", folds=4, seed=1).predictions["fold"]
    assert (folds.groupby(data["who"]).nunique() == 1).all() and folds.nunique() == 4
    before = rl.cross_validate("y ~ x", data, time="when", folds=4).predictions
    after = rl.cross_validate("y ~ x", data.assign(y=data["y"].mask(data["when"] >= 105, 99)), time="when", folds=4)
    pd.testing.assert_series_equal(before["predicted"], after.predictions["predicted"])
    early, late = rl.split_data(data, time="when")
    assert early["when"].max() < late["when"].min()
    assert not set.intersection(*(set(part["who"]) for part in rl.split_data(data, group="who", seed=1)))


def test_the_number_of_cores_changes_nothing(monkeypatch):
    monkeypatch.setattr("rlearn.evaluation.resampling._SECONDS_WORTH_THREADS", 0)
    results = []
    for count in (1, 2):
        monkeypatch.setattr(running, "cores", lambda count=count: count)
        results.append(rl.cross_validate("y ~ x + g", example(), "rf", ntree=10, folds=4, seed=1).predictions)
    pd.testing.assert_frame_equal(*results)


def test_compare_ranks_on_the_same_folds_beside_a_baseline():
    result = rl.compare({"full": "y ~ x + g", "poor": "y ~ g"}, example(), ["lm", "rpart"], seed=1)
    assert result.table.index[0] == "lm: full" and "baseline" in result.table.index
    assert len({tuple(run.predictions["fold"]) for run in result.validations.values()}) == 1


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_metrics_agree_with_scikit_learn(seed, classes):
    random = np.random.default_rng(seed)
    truth, said = (random.permutation(np.r_[:classes, random.integers(classes, size=30)]) for _ in range(2))
    for ours, theirs in ((rl.precision, "precision_score"), (rl.recall, "recall_score"), (rl.f1, "f1_score")):
        for average in ("macro", "weighted", "micro"):
            expected = getattr(reference, theirs)(truth, said, average=average)
            assert ours(said, truth, average=average) == pytest.approx(expected)
    assert rl.kappa(said, truth) == pytest.approx(reference.cohen_kappa_score(truth, said))
    score = random.integers(9, size=len(truth)) / 10 + 0.05
    assert rl.roc(truth == 0, score, direction="<").auc == pytest.approx(reference.roc_auc_score(truth == 0, score))
    assert rl.pr_curve(truth == 0, score).auc == pytest.approx(reference.average_precision_score(truth == 0, score))
    assert rl.log_loss(score, truth == 0) == pytest.approx(reference.log_loss(truth == 0, score))


def test_scoring_the_training_rows_warns():
    with pytest.warns(rl.RlearnWarning, match="learned from"):
        rl.evaluate(rl.fit("y ~ x", example()), example())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: rl.cross_validate("y ~ x", d, folds=500), "from 2 to the 120 rows"),
        (lambda d: rl.cross_validate("y ~ x", d, metrics="Accuracy"), "metric of a regression"),
        (lambda d: rl.fit("y ~ x", d, pre_process="up"), "needs a classification"),
        (lambda d: rl.train("y ~ x", d, "knn", tune_grid={"kk": [1]}), "Did you mean 'k'"),
        (lambda d: rl.split_data(d, stratify="lable"), "Did you mean 'label'"),
        (lambda d: rl.rmse([1, 2], [1, 2, 3]), "2"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(rl.RlearnError, match=message):
        call(example())


def test_evaluate_warns_once_about_incomplete_rows():
    kyphosis = rl.data("kyphosis")
    test = kyphosis.tail(30).assign(Age=[None, *range(29)])
    with pytest.warns(rl.RlearnWarning, match="leaves out 1 row") as caught:
        rl.evaluate(rl.fit("Kyphosis ~ .", kyphosis.head(51)), test)
    assert len(caught) == 1
