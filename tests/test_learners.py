"""The course's recipe for every classifier, and neighbours, margins and networks beyond the parity cases."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import rlearn as rl
from rlearn.engines import neighbours
from tests.test_contract import ALL

iris, steps = rl.data("iris"), rl.data("steps")
GATE = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
# R's accuracy on the same split, from the counterpart of each method with its defaults.
R_ACCURACY = {
    "glm": 0.941,
    "logistic": 0.941,
    "perceptron": 0.941,
    "multinom": 0.98,
    "lda": 0.98,
    "qda": 0.96,
    "naive_bayes": 0.96,
    "svm": 0.98,
    "knn": 0.98,
    "rpart": 0.96,
    "rf": 0.96,
    "gbm": 0.94,
    "ridge": 0.94,
    "lasso": 1,
    "elasticnet": 1,
    "mlp": 0.98,
}


@pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
@pytest.mark.parametrize(
    "method", [name for name, task in ALL if task == "classification" and name not in ("cnn", "glmer")]
)
def test_the_course_recipe_scores_like_r(method):
    """A method that R lacks is held to R's weakest. `cnn` is for pictures, and test_deep.py scores it on those.

    `glmer` needs groups, and test_mixed.py scores it.
    """
    rows = rl.sample(range(150), 100, seed=1)
    learning, test = iris.iloc[rows], iris.drop(index=rows)
    if method in ("glm", "gam", "logistic", "perceptron"):
        learning, test = (part[part["Species"] != "setosa"] for part in (learning, test))
    rl.set_seed(1)
    accuracy = (rl.predict(rl.fit("Species ~ .", learning, method=method), test) == test["Species"]).mean()
    assert accuracy >= R_ACCURACY.get(method, min(R_ACCURACY.values())) - 0.045


@given(
    st.integers(0, 99), st.sampled_from([1, 2, 9]), st.sampled_from([1, 3, 20]), st.sampled_from([0, 6]), st.booleans()
)
def test_both_searches_find_what_brute_force_does(seed, width, k, digits, by_tree):
    random = np.random.default_rng(seed)
    points = (1e6 + random.normal(size=(2600, width)) * 10.0 ** random.integers(0, 4, width)).round(digits)
    train, queries = points[:-9], points[-9:]
    y = random.normal(size=len(train))
    with pytest.MonkeyPatch.context() as patch:
        if by_tree:
            patch.setattr(neighbours, "_by_products", lambda x, k: neighbours._by_tree(x, np.ones(len(x)), k))
        found = neighbours.search(train, y, queries, k, neighbours.Neighbours.means)
    distances = ((queries[:, None] - train) ** 2).sum(axis=2)
    near = distances <= np.sort(distances)[:, [k - 1]] * neighbours.TIE
    np.testing.assert_allclose(found, near @ y / near.sum(axis=1), atol=1e-12)


def test_knn_leaves_each_row_out():
    mtcars = rl.data("mtcars")
    guesses = [
        rl.knn_reg(mtcars.drop(index=car)["wt"], [mtcars["wt"][car]], mtcars.drop(index=car)["mpg"]).item()
        for car in mtcars.index
    ]
    assert rl.glance(rl.knn("mpg ~ wt", mtcars, k=3))["error"][0] == pytest.approx(
        np.sqrt(np.mean((guesses - mtcars["mpg"]) ** 2))
    )


def test_svm_probabilities_agree_with_its_classes():
    model = rl.svm("Species ~ .", iris[::-1])
    shares = rl.predict(model, iris, type="prob")
    assert (shares.idxmax(axis=1) == rl.predict(model, iris)).mean() > 0.97 and shares["setosa"][:50].min() > 0.8


@pytest.mark.parametrize(("gate", "converges"), [("a & b", True), ("a | b", True), ("a != b", False)])
def test_perceptron_on_gates(gate, converges):
    model = rl.perceptron(f"{gate} ~ a + b", GATE)
    assert model.converged == converges and ("not linearly separable" in repr(model)) != converges
    assert model.history.iloc[0].tolist() == [1, 0, -1, 0, 0]
    if converges:
        assert model.history.iloc[-1, 2:].tolist() == rl.coef(model).tolist()


def test_perceptron_tells_slow_from_impossible():
    assert "can be separated" in repr(rl.perceptron("steps > 7000 ~ steps", steps, max_epochs=3))


@pytest.mark.parametrize("seed", range(10))
def test_mlp_defaults_learn_xor(seed):
    assert rl.predict(rl.fit("a != b ~ a + b", GATE, "mlp", seed=seed)).tolist() == [False, True, True, False]


def test_mlp_defaults_learn_steps_and_large_data():
    assert rl.predict(rl.fit("weight ~ steps", steps, "mlp", seed=1), {"steps": [10_000]})[0] == pytest.approx(
        70.6, abs=2
    )
    assert rl.predict(rl.fit("flue ~ steps", steps, "mlp", seed=1), {"steps": [3000, 11000]}).tolist() == ["yes", "no"]
    x = np.random.default_rng(0).normal(size=(8000, 2))
    assert (rl.predict(rl.mlp(x, x[:, 0] * x[:, 1] > 0, (8, 4), seed=1)) == (x[:, 0] * x[:, 1] > 0)).mean() > 0.97


PICTURES = {
    "margins": lambda: rl.plot(rl.svm("Species ~ Petal.Length + Petal.Width", iris)),
    "tube": lambda: rl.plot(rl.svm("weight ~ steps", steps)),
    "steps": lambda: rl.plot(rl.perceptron("a & b ~ a + b", GATE)),
    "network": lambda: rl.plot(rl.mlp("Species ~ .", iris, (6, 4), seed=1), "network"),
    "loss": lambda: rl.plot(rl.mlp("Species ~ .", iris, seed=1)),
    "k": lambda: rl.plot(rl.fit("Species ~ .", iris, "knn")),
    "tree": lambda: rl.plot(rl.rpart("Species ~ .", iris)),
    "forest": lambda: rl.plot(rl.random_forest("Species ~ .", iris, ntree=60, seed=1)),
    "path": lambda: rl.plot(rl.fit("mpg ~ .", rl.data("mtcars"), "lasso", seed=1)),
}


@pytest.mark.parametrize("name", PICTURES)
def test_pictures_draw(name):
    assert all(panel.collections or panel.lines for panel in PICTURES[name]().draw().axes)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: rl.fit("Species ~ .", iris[:50], "svm"), "only one class"),
        (lambda: rl.svm("Species ~ .", iris, cost=0), "cost must be a number above 0"),
        (lambda: rl.svm("Species ~ .", iris[40:], type="nu-class", nu=0.9), "Lower nu"),
        (lambda: rl.knn(iris, iris, iris["Species"]), "Species is not"),
        (lambda: rl.perceptron("Species ~ .", iris), "two classes"),
        (lambda: rl.mlp("Species ~ .", iris, (2000, 2000)), "the limit"),
    ],
)
def test_mistakes_name_their_cause(mistake, message):
    with pytest.raises(rl.RlearnError, match=message):
        mistake()
