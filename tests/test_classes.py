"""The positive class, and copies of a row in validation."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.core.copies import origins, origins_in
from rlearn.core.screening import _association
from rlearn.formula.columns import as_value

kyphosis, iris = rl.data("kyphosis"), rl.data("iris")


def noise(seed=0, rows=160, columns=20):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(y=np.where(random.random(rows) < 0.15, "yes", "no"))


@pytest.fixture(params=["step", "frame", "renumbered"])
def up_sampled(request):
    """Fits a method to noise that was up-sampled in one of three ways."""
    if request.param == "step":
        rl.set_seed(1)
        return lambda method, **settings: rl.fit("y ~ .", noise(), method, pre_process="up", **settings)
    frame = rl.up_sample(noise(), "y", seed=1).sample(frac=1, random_state=1)
    frame = frame.reset_index(drop=True) if request.param == "renumbered" else frame
    return lambda method, **settings: rl.fit("y ~ .", frame, method, **settings)


def together(folds, model):
    return pd.Series(folds).groupby(origins(model.training)).nunique().max() == 1


def test_a_forest_finds_nothing_in_up_sampled_noise(up_sampled):
    forest = up_sampled("rf", ntree=40, seed=1)
    assert origins(forest.training).max() + 1 == 160 < forest.nobs()
    assert forest.err_rate["OOB"].iloc[-1] > 0.4 and forest.oob_times.min() > 0
    assert forest.importance(1, scale=False).abs().max().item() < 0.03


def test_folds_keep_copies_together(up_sampled):
    tree, lasso = up_sampled("rpart", seed=1), up_sampled("lasso", seed=1, nlambda=10, nfolds=4)
    assert together(tree.growth.folds, tree) and tree.cptable["xerror"].min() > 0.6
    assert together(lasso.cv.foldid, lasso)


def test_leaving_a_row_out_leaves_its_copies_out(up_sampled):
    assert up_sampled("knn", k=1).glance()["error"].item() > 0.4
    model = up_sampled("qda")
    assert (model.leave_one_out().class_.to_numpy() == model.training.outcome.strings()).mean() < 0.6


def test_svm_is_not_sure_of_up_sampled_noise(up_sampled):
    shares = up_sampled("svm", cost=100).predict(noise(1), type="prob")
    assert shares["yes"].mean() > 0.15


def test_a_network_stops_early_on_up_sampled_noise():
    pytest.importorskip("torch")
    model = rl.fit("y ~ .", noise(), "cnn", pre_process="up", validation=0.3, epochs=25, learning_rate=0.01, seed=1)
    assert model.descent.history["validation"].min() > 0.55


def test_resampling_and_splitting_keep_the_copies_of_up_sample_together():
    frames = [rl.up_sample(noise(seed), "y", seed=1) for seed in range(6)]
    kappas = [rl.cross_validate("y ~ .", frame, "knn", k=1, seed=1).mean["Kappa"] for frame in frames]
    assert abs(np.mean(kappas)) < 0.1
    frame = frames[1]
    for part in rl.train("y ~ .", frame, "knn", tune_grid={"k": [1]}, seed=1).rounds:
        assert not set(frame["x0"].iloc[part.train]) & set(frame["x0"].iloc[part.test])
    assert rl.tune("knn", "y ~ .", frame, {"k": [1]}, seed=1).best_performance > 0.35
    learning, test = rl.split_data(frame, stratify="y", seed=1)
    assert not set(learning["x0"]) & set(test["x0"]) and len(learning) + len(test) == len(frame)


def test_rows_that_are_merely_equal_are_not_copies():
    frame = pd.DataFrame({"x": list("ababababab"), "y": list("nnnnnnnyyy")})
    assert origins_in(rl.up_sample(frame, "y", seed=1)).max() + 1 == 10


def test_sampling_keeps_the_classes():
    x, y = kyphosis[["Age"]], kyphosis["Kyphosis"]
    assert rl.down_sample(x, y)["Class"].value_counts().tolist() == [17, 17]
    assert list(rl.up_sample(x, y, yname="k")) == ["Age", "k"]
    assert list(rl.up_sample(kyphosis, y)) == list(kyphosis)


@pytest.mark.parametrize("predictor", ["Petal.Width", "band"])
@pytest.mark.parametrize("response", ["Sepal.Width", "Species"])
def test_select_ranks_by_adjusted_r_squared(predictor, response):
    frame = iris.assign(band=pd.cut(iris["Sepal.Length"], 5, labels=list("abcde")))
    x, y = (pd.get_dummies(frame[[name]]).astype(float) for name in (predictor, response))
    x, y = (x - x.mean()).to_numpy(), (y - y.mean()).to_numpy()
    slopes, _, rank, _ = np.linalg.lstsq(x, y, rcond=1e-10)
    expected = 1 - np.square(y - x @ slopes).sum() / np.square(y).sum() * 149 / (149 - rank)
    assert _association(*(as_value(frame[name], name) for name in (predictor, response))) == pytest.approx(expected)


SCORED = {
    "cross_validate": lambda **given: rl.cross_validate("Kyphosis ~ .", kyphosis, "lda", metrics="Sens", **given),
    "compare": lambda **given: rl.compare("Kyphosis ~ .", kyphosis, ["lda", "knn"], metrics="Sens", **given),
    "learning": lambda **given: rl.learning_curve("Kyphosis ~ .", kyphosis, "knn", metric="Sens", sizes=[1], **given),
    "validation": lambda **given: rl.validation_curve(
        "Kyphosis ~ .", kyphosis, "knn", over={"k": [3, 5]}, metric="Sens", **given
    ),
}


@pytest.mark.parametrize("name", SCORED)
def test_the_second_class_is_positive_and_is_named(name):
    default, first = (SCORED[name](folds=3, seed=1, positive=level) for level in (None, "absent"))
    assert "Positive class: present" in str(default) and "Positive class: absent" in str(first)
    assert default.plot().labels.subtitle == "Positive class: present"
    assert not default.tidy().equals(first.tidy())


def test_folds_score_the_positive_class():
    result = rl.cross_validate("Species ~ .", iris, "lda", metrics="F1", positive="virginica", folds=2, seed=1)
    held = result.predictions.query("fold == 'Fold1'")
    assert result.scores["F1"].iloc[0] == rl.f1(held["predicted"], held["observed"], "virginica")
    assert SCORED["cross_validate"](folds=3, seed=1).mean["Sens"] < 0.6


def test_train_keeps_the_first_class_of_caret():
    settings = {"metric": "ROC", "tr_control": rl.train_control("cv", 3), "seed": 1}
    first, second = (rl.train("Kyphosis ~ .", kyphosis, "lda", positive=p, **settings) for p in (None, "present"))
    assert "Positive class: absent" in str(first)
    assert first.results["Sens"].item() == second.results["Spec"].item() > 0.8


def test_curves_and_losses_take_the_positive_class():
    curve = rl.roc("Kyphosis ~ Start", kyphosis)
    assert round(curve.auc, 4) == 0.8235 and "17 cases (Kyphosis present)" in str(curve)
    assert rl.log_loss([0.9, 0.2], ["a", "b"], positive="a") == pytest.approx(rl.log_loss([0.1, 0.8], ["a", "b"]))
    assert rl.auc(list("abcc"), [4, 1, 2, 3], positive="a") == 1
    with pytest.raises(rl.ArgumentError, match="positive class is present"):
        rl.plot_roc(curve, positive="absent")


def test_evaluate_counts_the_rows_that_it_scored():
    learning, test = rl.split_data(iris, stratify="Species", seed=1)
    test = test.assign(**{"Sepal.Width": test["Sepal.Width"].mask(np.arange(45) < 4)})
    for formula in ("Species ~ .", "Petal.Width ~ ."):
        model = rl.fit(formula, learning, "knn")
        with pytest.warns(rl.RlearnWarning, match="leaves out 4 rows"):
            assert "on 41 rows" in str(rl.evaluate(model, test))
    with pytest.warns(rl.RlearnWarning, match="105 of these are rows that the model learned from"):
        result = rl.evaluate(rl.fit("Species ~ .", learning, "lda"), iris, positive="setosa")
    assert result["F1"] == 1 and "Positive class: setosa" in str(result)


@pytest.mark.parametrize(
    "call",
    [
        lambda y: rl.split_data(iris, group=y),
        lambda y: rl.split_data(iris, stratify=y),
        lambda y: rl.up_sample(iris, y),
        lambda y: rl.roc(y, iris["Sepal.Width"], positive="setosa"),
        lambda y: rl.cross_validate(rl.lm("Sepal.Width ~ .", iris), group=y, folds=3),
        lambda y: rl.train("Sepal.Width ~ .", iris, "lm", tr_control=rl.train_control("cv", 3, group=y)),
        lambda y: rl.rpart("Species ~ .", iris, control=rl.rpart_control(xval=y)),
    ],
)
def test_labels_in_another_order_are_refused(call):
    with pytest.raises(rl.DataError, match="different orders"):
        call(iris["Species"].sample(frac=1, random_state=1))


def test_knn_reads_a_single_row_by_name():
    x = iris.iloc[:, :4]
    assert list(rl.knn(x, x.iloc[3][::-1], iris["Species"])) == ["setosa"]


def test_a_constant_column_stops_all_scaling_in_svm_as_in_r():
    with pytest.warns(rl.RlearnWarning, match="no column is scaled"):
        model = rl.svm("Species ~ .", iris.assign(one=1.0))
    assert model.n_sv.tolist() == rl.svm("Species ~ .", iris.assign(one=1.0), scale=False).n_sv.tolist()
