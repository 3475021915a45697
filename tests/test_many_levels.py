"""A factor of many levels is absorbed, and must give the answers of the design written out."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines import scoring
from rlearn.models.linear import submodels
from tests.versions import COPIES_ON_WRITE

pytestmark = pytest.mark.filterwarnings("ignore::rlearn.RlearnWarning")


def synthetic(rows=1200, levels=60, seed=0):
    random = np.random.default_rng(seed)
    codes, (x, z) = random.integers(levels, size=rows), random.normal(size=(2, rows))
    signal = x / 2 + random.normal(0, 0.3, levels)[codes]
    return pd.DataFrame(
        {
            "g": [f"g{code}" for code in codes],
            "region": [f"r{code % 4}" for code in codes],
            "size": 1e4 + random.normal(size=levels)[codes],
            "h": random.choice(list("abc"), rows),
            "x": x,
            "year": 2000 + z,
            "w": np.where(codes == 7, 0, random.integers(3, size=rows)),
            "y": signal + random.normal(size=rows),
            "yes": signal + random.logistic(size=rows) > 0,
            "count": random.poisson(np.exp(signal) * random.gamma(3, 1 / 3, rows)),
        }
    )


DATA = synthetic()
RIGHT_SIDES = [
    "g",
    "0 + g",
    "x + g + year * h",
    "region + size + g + x",
    "g + region + size + x + I(2 * x)",
    "0 + h + C(g, sum) + poly(year, 2) + offset(x / 3)",
]


def assert_as_if_written_out(work, monkeypatch):
    found = work()
    monkeypatch.setattr(submodels, "_MANY_LEVELS", np.inf)
    for ours, theirs in zip(found, work(), strict=True):
        np.testing.assert_allclose(np.asarray(ours, float), np.asarray(theirs, float), rtol=1e-6, atol=1e-8)


def test_the_factor_is_absorbed():
    frame = rl.lm("y ~ x + g", DATA).frame
    assert submodels.absorbed(frame, frame.blueprint.design()).dense.shape == (len(DATA), 2)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("right", RIGHT_SIDES)
def test_lm(right, weights, monkeypatch):
    def work():
        model = rl.lm(f"y ~ {right}", DATA, weights=weights)
        return rl.coef(model), rl.vcov(model), rl.residuals(model), rl.anova(model).table, rl.drop1(model).table

    assert_as_if_written_out(work, monkeypatch)


@pytest.mark.parametrize(("left", "family", "weights"), [("yes", "binomial", None), ("count", "poisson", "w")])
@pytest.mark.parametrize("right", [right.replace("+ size", "") for right in RIGHT_SIDES])
def test_glm(right, left, family, weights, monkeypatch):
    def work():
        model = rl.glm(f"{left} ~ {right}", family, DATA, weights=weights)
        return rl.coef(model), rl.vcov(model), rl.fitted(model), model.iter, rl.anova(model).table

    assert_as_if_written_out(work, monkeypatch)


def test_refits_of_some_columns(monkeypatch):
    def work():
        model, counts = rl.glm("yes ~ x + g + h", "binomial", DATA), rl.glm_nb("count ~ x + g", DATA)
        return rl.confint(model, ["x", "gg3"]), rl.drop1(model).table, rl.coef(counts), counts.theta

    assert_as_if_written_out(work, monkeypatch)


@pytest.mark.parametrize("family", [rl.binomial(), rl.binomial("cauchit"), rl.binomial("cloglog")], ids=str)
@pytest.mark.parametrize("epsilon", [1e-3, 1e-5, 1e-8, 1e-12])
def test_a_last_pass_without_products_changes_nothing(family, epsilon, monkeypatch):
    expected = rl.glm("yes ~ x + h", family, DATA, epsilon=epsilon)
    monkeypatch.setattr(scoring, "MANY_ROWS", 0)
    found = rl.glm("yes ~ x + h", family, DATA, epsilon=epsilon)
    assert found.iter == expected.iter
    np.testing.assert_allclose(rl.vcov(found), rl.vcov(expected), rtol=1e-10)
    np.testing.assert_allclose(rl.coef(found), rl.coef(expected), rtol=1e-10)


@pytest.mark.parametrize("missing", [False, True])
@pytest.mark.parametrize(("columns", "levels"), [(20, 2), (2, 200)])
@pytest.mark.parametrize("method", ["lm", "logistic"])
def test_memory_peaks_under_twice_the_design(method, columns, levels, missing):
    random, rows = np.random.default_rng(0), 60_000
    data = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    data["g"] = pd.Categorical(random.integers(levels, size=rows))
    data["y"] = random.normal(size=rows) if method == "lm" else random.normal(size=rows) > 0
    data.loc[::50, "x0"] = np.nan if missing else 0
    rl.fit("y ~ .", data[:2000], method)
    tracemalloc.start()
    rl.fit("y ~ .", data, method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    own_copy = 0 if COPIES_ON_WRITE else data.memory_usage().sum()  # which keeps later changes from the model
    assert peak - own_copy < 2 * 8 * rows * (columns + levels)
