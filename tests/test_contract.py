"""What every registered method promises, checked for each task that it declares."""

import dataclasses
import functools
import importlib.util
import pickle

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.core.request import SUPERVISED
from rlearn.models.registry import METHODS, find_method
from rlearn.report.base import Report

pytestmark = pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
FORMULAS = {"regression": "y ~ x + `z value` + g", "classification": "label ~ x + `z value` + g"}
FORMULAS["survival"] = "Surv(exp(-y), label == 'yes') ~ x + `z value` + g"
OWN_FORMULAS = {"ca": "~ abs(x) + `z value` + abs(y)", "mca": "~ g + label + I(x > 0)"}  # counts, and categories
NUMERIC_ONLY = {"loess": " + g", "smooth_spline": " + `z value` + g"}  # as in R, these go without some terms
UNAVAILABLE = () if importlib.util.find_spec("torch") else ("cnn", "autoencoder")  # test_deep.py covers their absence
ALL = [(name, task) for name in METHODS if name not in UNAVAILABLE for task in find_method(name).tasks]
WITH_RESPONSE = [(name, task) for name, task in ALL if task in SUPERVISED]


def example(rows=120):
    random = np.random.default_rng(1)
    x, z, g = random.normal(size=rows), random.uniform(size=rows), random.choice(["a", "b", "c"], rows)
    signal = 2 * x - z + (g == "b")
    label = pd.Categorical(np.where(signal + random.normal(size=rows) > 0, "yes", "no"))
    columns = {"y": signal + random.normal(0, 0.3, rows), "label": label, "x": x, "z value": z, "g": g}
    return pd.DataFrame(columns, index=[f"row {i}" for i in range(rows)])


def call_for(name, task):
    """A formula on the example that suits the method, and the arguments that it cannot do without."""
    needed = {"k": 3} if task == "clustering" and "k" in find_method(name).parameters else {}
    needed |= {"factors": 1} if "factors" in find_method(name).parameters else {}
    needed |= {"stepmax": 3000} if name == "neuralnet" else {}  # which would take seconds
    formula = OWN_FORMULAS.get(name) or FORMULAS.get(task, "~ x + `z value` + y")
    if "groups" in find_method(name).accepts:
        formula += " + (1 | g)"
    if name == "glm_nb":  # which needs counts
        formula = formula.replace("y ~", "round(5 * exp(y / 3)) ~")
    if name == "nls":  # whose formula names its parameters
        formula = "y ~ b0 + b1 * x + b2 * `z value` + b3 * (g == 'b')"
        needed = {"start": dict.fromkeys(["b0", "b1", "b2", "b3"], 1)}
    return formula.removesuffix(NUMERIC_ONLY.get(name, "")), needed


def fit(name, task, data, **arguments):
    formula, needed = call_for(name, task)
    seeded = {"seed": 1} if "seed" in find_method(name).parameters else {}
    return rl.fit(formula, data, name, **needed, **seeded, **arguments)


@functools.cache
def fitted(name, task):
    return fit(name, task, example())


@pytest.mark.parametrize(("name", "task"), ALL)
class TestEveryModel:
    def test_reports(self, name, task):
        model = fitted(name, task)
        assert (model.method, model.task) == (name, task)
        for report in (model, rl.summary(model)):
            assert isinstance(report, Report) and repr(report).strip() and "<div" in report._repr_html_()
        assert len(rl.tidy(model)) and len(rl.glance(model)) == 1
        assert rl.augment(model).index.equals(example().index)

    def test_is_immutable_and_pickles(self, name, task):
        model = fitted(name, task)
        with pytest.raises(dataclasses.FrozenInstanceError):
            model.training = None
        copy = pickle.loads(pickle.dumps(model))
        assert repr(rl.summary(copy)) == repr(rl.summary(model))
        pd.testing.assert_frame_equal(rl.augment(copy), rl.augment(model))

    def test_shares_nothing_with_the_data(self, name, task):
        data = example()
        model = fit(name, task, data)
        pd.testing.assert_frame_equal(data, example())
        data.loc[:, ["x", "y"]] = 0.0
        pd.testing.assert_frame_equal(rl.augment(model), rl.augment(fitted(name, task)))

    def test_unknown_parameter_is_named(self, name, task):
        with pytest.raises(rl.ArgumentError, match="no argument 'colour'"):
            fit(name, task, example(), colour=1)

    def test_weights_are_used_or_refused(self, name, task):
        weights = np.where(example()["x"] > 0, 20.0, 1.0)
        if "weights" in find_method(name).accepts:
            assert not rl.augment(fit(name, task, example(), weights=weights)).equals(rl.augment(fitted(name, task)))
        else:
            with pytest.raises(rl.ArgumentError, match="cannot use weights"):
                fit(name, task, example(), weights=weights)


@pytest.mark.parametrize(("name", "task"), WITH_RESPONSE)
class TestEverySupervisedModel:
    def test_learns(self, name, task):
        data = example()
        predicted = rl.predict(fitted(name, task), data)
        if task == "regression":
            assert np.corrcoef(predicted, data["y"])[0, 1] > 0.8
        else:
            assert predicted.dtype == data["label"].dtype and (predicted == data["label"]).mean() > 0.7

    def test_one_prediction_for_each_row(self, name, task):
        model, new = fitted(name, task), example().iloc[[5, 3, 3, 9]][["g", "z value", "x"]]
        whole = rl.predict(model, example())
        new.iloc[3, 2] = np.nan
        predicted = rl.predict(model, new)
        assert predicted.index.equals(new.index)
        assert predicted.iloc[:3].tolist() == pytest.approx(whole.iloc[[5, 3, 3]].tolist())
        assert pd.isna(predicted.iloc[3]) != find_method(name).keeps_missing
        assert len(rl.predict(model, new.iloc[:0])) == 0 and len(rl.predict(model, new.iloc[3:])) == 1
        assert rl.augment(model, new).index.equals(new.index)

    def test_types_of_prediction(self, name, task):
        model = fitted(name, task)
        if task == "regression":
            pd.testing.assert_series_equal(rl.predict(model, type="response"), rl.predict(model))
        else:
            probabilities = rl.predict(model, example(), type="prob")
            assert probabilities.columns.tolist() == ["no", "yes"] and (probabilities >= 0).all(axis=None)
            np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        with pytest.raises(rl.ArgumentError, match="type"):
            rl.predict(model, type="nonsense")

    def test_can_be_explained(self, name, task):
        model = fitted(name, task)
        assert rl.importance(model, example(), seed=1).index[0] == "x"
        assert len(rl.importance(model)) >= min(2, len(model.frame.terms.labels))
        curve = rl.partial_dependence(model, "x", n_pt=5).table.iloc[:, -1]
        assert curve.iloc[-2] > curve.iloc[1]
        if task == "classification":
            assert set(rl.plot_boundary(model, resolution=15).data["label"]) == {"no", "yes"}

    def test_incomplete_rows_are_omitted_on_request(self, name, task):
        data = example()
        data.iloc[:7, 2] = np.nan
        assert rl.nobs(fit(name, task, data, na_action="omit")) == len(data) - 7

    def test_bad_new_data_is_named(self, name, task):
        model = fitted(name, task)
        with pytest.raises(rl.DataError, match="no column 'x'"):
            rl.predict(model, example().drop(columns="x"))
        if name not in NUMERIC_ONLY:
            with pytest.raises(rl.DataError, match="'d' in newdata"):
                rl.predict(model, example().assign(g="d"))
        with pytest.raises(rl.ArgumentError, match="newdata"):
            rl.predict(model, data=example())
