"""Every method on awkward frames gives an answer or an error that names the cause. And what must change no result."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.models.registry import find_method
from rlearn.syntax.deparse import quote_name
from tests.test_contract import ALL, example

pytestmark = pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
OWN_RESPONSES = {"glm_nb": "round(y^2)", "coxph": "Surv(abs(y), y > -2)"}
QUICK = {
    "rf": {"ntree": 10},
    "gbm": {"n_trees": 10, "n_minobsinnode": 2},
    "mlp": {"maxit": 20},
    "cnn": {"epochs": 2},
    "autoencoder": {"epochs": 2},
    "rbm": {"epochs": 2},
    "gmm": {"covariance": "diag"},
    "neuralnet": {"stepmax": 2000},
    "regsubsets": {"nvmax": 4},
}
QUICK |= {name: {"lambda_": 0.05} for name in ("ridge", "lasso", "elasticnet")}
base = example(40).reset_index(drop=True).rename(columns={"z value": "z"})
noise = pd.DataFrame(np.random.default_rng(2).normal(size=(12, 30))).add_prefix("v")
FRAMES = {
    "empty": base.head(0),
    "one row": base.head(1),
    "three rows": base.iloc[[0, 3, 4]],
    "wide": pd.concat([base.head(12), noise], axis=1),
    "constant": base.assign(z=7.0),
    "all constant": base.assign(x=1.0, z=7.0, g="a"),
    "constant response": base.assign(y=1.0, label="yes"),
    "duplicate": base.assign(again=base["x"]),
    "one name twice": base.set_axis(["y", "label", "x", "x", "g"], axis=1),
    "repeated rows": base.iloc[[0, 3, 4, 7] * 10],
    "all missing": base.assign(z=np.nan),
    "some missing": base.mask(np.random.default_rng(3).uniform(size=base.shape) < 0.05),
    "infinite": base.assign(x=base["x"].mask(base.index == 3, np.inf)),
    "infinite response": base.assign(y=base["y"].mask(base.index == 3, -np.inf)),
    "huge": base.assign(x=base["x"] * 1e100, y=base["y"] * 1e100),
    "tiny": base.assign(x=base["x"] * 1e-100, z=base["z"] * 1e-100, y=base["y"] * 1e-100),
    "beyond squaring": base.assign(x=base["x"] * 1e200),
    "dates": base.assign(z=pd.Timestamp("2020-01-01") + pd.to_timedelta(base.index % 9, "D")),
    "booleans": base.assign(z=base["z"] > 0.5, label=base["label"] == "yes"),
    "hostile names": base.rename(columns={"x": "<b>é`$\\", "z": "(Intercept)", "g": "a:b ~ {c}"}),
    "rare level": base.assign(
        g=base["g"].mask(base.index == 5, "rare"), label=base["label"].astype(str).mask(base.index == 6, "odd")
    ),
    "unused level": base.assign(
        g=pd.Categorical(base["g"], [*"zabc"]), label=base["label"].cat.add_categories("never")
    ),
}


def fit(name, task, frame):
    parameters = find_method(name).parameters
    settings = QUICK.get(name, {}) | ({"seed": 1} if "seed" in parameters else {})
    settings |= {"factors": 1} if "factors" in parameters else {}
    settings |= {"k": 2} if task == "clustering" and "k" in parameters else {}
    response = {"regression": "y", "survival": "y", "classification": "label"}.get(task, "")
    words = [column for column in frame.columns[4:5] if name == "loess" or not response]
    if name == "smooth_spline":  # which takes one predictor
        words = list(frame.columns[3:])
    kept = "y" if name == "factanal" else response  # which needs three variables
    frame = frame.drop(columns=[*({"y", "label"} - {kept}), *words])
    if name in ("ca", "mca"):  # which take counts, and categories
        frame = frame.apply(lambda column: column.abs() if column.dtype.kind in "fO" else column)
        frame = frame if name == "ca" else frame.map(lambda value: f"v{value}"[:4], na_action="ignore")
    random = f" + (1 | {quote_name(frame.columns[3])})" if "groups" in find_method(name).accepts else ""
    if name == "nls":  # whose formula names its parameters
        curve = f"y ~ a * {quote_name(frame.columns[1])} + exp(b * {quote_name(frame.columns[2])})"
        return rl.fit(curve, frame, name, start={"a": 1, "b": -1}), frame
    return rl.fit(f"{OWN_RESPONSES.get(name, response)} ~ .{random}", frame, name, **settings), frame


@pytest.mark.parametrize(("name", "task"), ALL)
def test_an_answer_or_our_own_error(name, task):
    for title, frame in FRAMES.items():
        before = frame.copy()
        try:
            model, used = fit(name, task, frame)
            assert (
                repr(model) and repr(rl.summary(model)) and len(rl.glance(model)) == 1 and rl.tidy(model) is not None
            ), title
            predicted = pd.DataFrame(rl.predict(model, None if task in ("clustering", "reduction") else used))
        except rl.RlearnError as error:
            assert len(str(error).split()) > 3, title
        except Exception as error:
            raise AssertionError(f"{title}: {error!r}") from error
        else:
            complete = predicted[used.notna().all(axis=1).to_numpy()] if len(predicted) == len(used) else predicted
            assert complete.notna().all(axis=None) and np.isfinite(complete.select_dtypes(float)).all(axis=None), title
        pd.testing.assert_frame_equal(frame, before)


def answer(name, task, frame):
    model, used = fit(name, task, frame)
    if task in ("clustering", "reduction"):
        return rl.predict(model).to_numpy(float)
    options = {"type": "prob"} if task == "classification" else {}
    return rl.predict(model, used, **options).to_numpy(float)


@pytest.mark.parametrize(("name", "task"), ALL)
def test_labels_and_dtypes_change_nothing(name, task):
    expected = answer(name, task, base)
    labelled = [
        base.set_axis(index)
        for index in (np.arange(40)[::-1], [0] * 40, pd.MultiIndex.from_product([range(8), list("abcde")]))
    ]
    for frame in (*labelled, base.convert_dtypes(), base.convert_dtypes(dtype_backend="pyarrow"), base.astype(object)):
        np.testing.assert_array_equal(answer(name, task, frame), expected)


# Methods that draw, visit rows in turn, or number their results by first appearance depend on order by their nature.
ORDERLESS = (
    "lm",
    "glm",
    "logistic",
    "multinom",
    "loess",
    "naive_bayes",
    "lda",
    "qda",
    "ridge",
    "lasso",
    "elasticnet",
    "knn",
    "label_spreading",
    "self_training",
)


@pytest.mark.parametrize(("name", "task"), [case for case in ALL if case[0] in ORDERLESS])
@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_rows_and_columns_changes_nothing(name, task, seed):
    order = np.random.default_rng(seed).permutation(len(base))
    shuffled = answer(name, task, base.iloc[order][["y", "label", "z", "x", "g"]])
    np.testing.assert_allclose(shuffled, answer(name, task, base)[order], atol=1e-5)
