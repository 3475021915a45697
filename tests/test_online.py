"""Learning from chunks, and from rewards."""

import io
import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import rlearn as rl

pytestmark = pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
random = np.random.default_rng(0)
rows = pd.DataFrame(
    {
        "x": random.normal(1000, 1, 300),
        "z": random.normal(size=300),
        "w": random.uniform(size=300),
        "g": np.repeat(["m", "z", "a"], 100),
        "n": np.repeat([10, 2, 7, 2], 75),
    }
)
rows["o"] = pd.Categorical(random.choice(["low", "mid", "high"], 300), ["low", "mid", "high"], ordered=True)
rows["y"] = rows["x"] + rows["z"] * (rows["g"] == "a") + random.normal(size=300)
rows["label"] = np.where(rows["z"] + random.normal(0, 0.5, 300) > 0, "yes", "no")
rows.loc[[0, 1, 2, 150], "z"] = np.nan
FORMULAS = [
    "y ~ x + z",
    "y ~ g * z + x",
    "y ~ 0 + g + log(x)",
    "y ~ o * g + offset(z)",
    "y ~ factor(n) + C(g, sum)",
    "y ~ z + I(2 * z) + I(z > 0)",
]


def chunks(cuts):
    return (rows.iloc[part] for part in np.split(np.arange(len(rows)), sorted(cuts)))


@given(st.sampled_from(FORMULAS), st.sets(st.integers(1, 299), max_size=4), st.sampled_from([None, "w"]))
def test_chunked_lm_is_the_batch_fit(formula, cuts, weights):
    chunked, whole = (rl.fit(formula, data, "lm", weights=weights) for data in (chunks(cuts), rows))
    pd.testing.assert_frame_equal(rl.tidy(chunked).iloc[:, :3], rl.tidy(whole).iloc[:, :3], rtol=1e-10, atol=1e-10)
    pd.testing.assert_frame_equal(rl.glance(chunked), rl.glance(whole), rtol=1e-9)
    assert (
        repr(rl.summary(chunked)).partition("Coefficients")[2] == repr(rl.summary(whole)).partition("Coefficients")[2]
    )


def test_a_file_in_chunks():
    model = pickle.loads(pickle.dumps(rl.fit("y ~ g + z", pd.read_csv(io.StringIO(rows.to_csv()), chunksize=40))))
    whole = rl.lm("y ~ g + z", rows)
    pd.testing.assert_frame_equal(*(rl.predict(fit, rows, interval="prediction") for fit in (model, whole)))
    assert repr(rl.anova(model)) == repr(rl.anova(whole))
    for needs_rows in (rl.residuals, rl.fitted, rl.hatvalues, rl.step, rl.augment, rl.cross_validate, rl.importance):
        with pytest.raises(rl.ArgumentError, match="kept no rows"):
            needs_rows(model)


def test_what_chunks_cannot_give_is_refused():
    with pytest.raises(rl.FormulaError, match="depends on other rows"):
        rl.fit("y ~ poly(x, 2)", chunks([100]))
    with pytest.raises(rl.DataError, match="numbers in some chunks"):
        rl.fit("y ~ n", [rows, rows.assign(n="k")])


@pytest.mark.parametrize(
    ("formula", "method"), [("y ~ g + z", "lm"), ("label ~ g + z + o", "naive_bayes"), ("g ~ z + y", "naive_bayes")]
)
def test_partial_fit_is_exact_and_leaves_the_model_alone(formula, method):
    first, *rest = chunks([120, 121, 250])
    model = start = rl.fit(formula, first, method)
    for part in rest:
        before, older = repr(model), model
        model = rl.partial_fit(model, part)
        assert repr(older) == before
    whole = rl.fit(formula, rows, method)
    pd.testing.assert_frame_equal(rl.tidy(model), rl.tidy(whole), rtol=1e-9)
    assert rl.nobs(start) < rl.nobs(model) == rl.nobs(whole) and rl.plot(model).draw().get_axes()


@pytest.mark.parametrize("method", ["logistic", "perceptron", "mlp"])
def test_gradient_steps_follow_a_changed_rule(method):
    clean = rows.dropna().assign(label=lambda d: np.where(d["z"] > 0, "no", "yes"))
    model = rl.fit("label ~ z + w", rows, method)
    assert rl.accuracy(rl.predict(model, clean), clean["label"]) < 0.3
    timid = model if method == "perceptron" else rl.partial_fit(model, clean, learning_rate=1e-6)
    for _ in range(10):
        model = rl.partial_fit(model, clean, learning_rate=0.5, epochs=3)
    assert (
        rl.accuracy(rl.predict(timid, clean), clean["label"])
        < 0.3
        < 0.9
        < rl.accuracy(rl.predict(model, clean), clean["label"])
    )
    assert (
        rl.nobs(model) == 11 * len(clean)
        and "rows so far" in repr(rl.summary(model))
        and rl.plot(model).draw().get_axes()
    )
    with pytest.raises(rl.DataError, match="class 'maybe'"):
        rl.partial_fit(model, clean.assign(label="maybe"))


def test_mini_batches_find_the_batch_centres():
    geyser = rl.data("faithful")
    model = rl.partial_fit(rl.partial_fit(rl.kmeans(geyser[:20], 2, seed=1), geyser[20:100]), geyser[100:])
    np.testing.assert_allclose(model.centers, rl.kmeans(geyser, model.centers).centers, rtol=0.02)
    assert model.seen.sum() == len(geyser)


@pytest.mark.parametrize("world", [rl.grid_world(), rl.grid_world(["....#G", ".##.#.", ".X...."])])
def test_q_learning_finds_the_optimal_policy(world):
    learned, exact = rl.q_learning(world, 4000, seed=1), rl.value_iteration(world)
    for state, action in learned.policy.items():
        assert exact[action][state] == pytest.approx(exact.max(axis=1)[state])
    np.testing.assert_allclose(learned.values, exact.max(axis=1), atol=0.01)
    assert all(rl.plot(learned, which).draw().get_axes() for which in ("policy", "rewards"))


def test_q_learning_from_a_frame():
    steps = {
        "State": list("aabb"),
        "Action": ["stay", "go"] * 2,
        "Reward": [-1, -1, -1, 5],
        "NextState": ["a", "b", "b", None],
    }
    model = rl.q_learning(steps, gamma=0.5, seed=1)
    assert (
        model.values.tolist() == pytest.approx([1.5, 5], abs=1e-3)
        and rl.predict(model, ["b", "a"]).tolist() == ["go"] * 2
    )
    with pytest.raises(rl.DataError, match="state 'c'"):
        rl.predict(model, "c")


def test_q_learning_in_a_gymnasium_style_corridor():
    class Corridor:
        action_space = SimpleNamespace(n=2, start=0)

        def reset(self, seed=None):
            self.place = 0
            return np.int64(0), {}

        def step(self, action):
            self.place = max(0, self.place + 2 * action - 1)
            return np.int64(self.place), float(self.place == 4), self.place == 4, False, {}

    assert rl.q_learning(Corridor(), 200, seed=1).policy.tolist() == [1] * 4
