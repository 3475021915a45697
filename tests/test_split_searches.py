"""Forests and boosting grow the same trees with numpy as with their kernels, on awkward synthetic data."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines import boosting, forest
from rlearn.models.forests import growing


def awkward(seed, rows):
    """Heavy tails, ties, a constant, a copy, a rare value and factors, with a response of each kind."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"tails": random.standard_cauchy(rows), "plain": random.normal(size=rows), "same": 1.0})
    frame["tied"] = random.normal(size=rows).round(1).clip(0)
    frame["copy"] = -frame["plain"]
    frame["rare"] = (random.random(rows) < 0.02) * 1.0
    y = frame["plain"] * frame["tied"] + (frame["tails"] > 20) * 5 + random.standard_t(2, rows)
    for levels in (3, 40):
        codes = random.integers(levels, size=rows)
        frame[f"of{levels}"] = pd.Categorical(codes)
        y += random.normal(size=levels)[codes] / 2
    return frame, y, random


def response(y, classes):
    return pd.qcut(y, classes, labels=False).map("class{}".format) if classes else y


@pytest.mark.parametrize(
    ("classes", "settings"),
    [
        (0, {}),
        (0, {"mtry": 8, "maxnodes": 20}),
        (2, {"mtry": 1}),
        (2, {"classwt": [1, 7], "nodesize": 9}),
        (7, {"replace": False}),
        (3, {"classwt": [1, 1000, 3]}),
    ],
)
def test_forests(classes, settings, monkeypatch):
    frame, y, _ = awkward(classes, 2500)
    frame["y"] = response(y, classes)
    monkeypatch.setattr(growing, "_WORTH_COMPILING", 0)
    found = []
    for limit, walk in ((np.inf, forest._walk.function), (0, forest._walk.compiled)):
        monkeypatch.setattr(growing, "_COURSE_SIZED", limit)
        monkeypatch.setattr(forest._walk, "sized", lambda _, walk=walk: walk)
        model = rl.random_forest("y ~ .", frame, ntree=3, importance=True, seed=1, **settings)
        said = model.predict(awkward(9, 300)[0]).tolist()
        found.append([vars(model.batches[0].trees), model.errors, model.importance().to_numpy(), said])
    np.testing.assert_equal(*found)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("distribution", ["gaussian", "laplace", "bernoulli", "multinomial"])
def test_boosting(distribution, seed, monkeypatch):
    frame, y, random = awkward(seed, 150 + 400 * seed)
    if seed % 2:
        frame = frame.mask(random.random(frame.shape) < 0.1).assign(never=np.nan)
        frame["plain"] = frame["plain"].mask(y > 3)
    frame["y"] = response(y, {"bernoulli": 2, "multinomial": 3}.get(distribution, 0))
    weights = random.lognormal(0, 2, len(y)) if seed % 3 == 1 else None
    settings = {"n_trees": 4, "interaction_depth": 6, "n_minobsinnode": [10, 3, 30][seed % 3], "seed": seed}
    monkeypatch.setattr(boosting, "_MANY_CELLS", 0)
    splits, gains = [], []
    for limit in (np.inf, 0):
        monkeypatch.setattr(boosting, "_COURSE_SIZED", limit)
        model = rl.gbm("y ~ .", frame, distribution, weights, **settings)
        made = [split for trees in model.trees for tree in trees for split in tree.splits]
        made = [split for split in made if split.gain > 1e-20]  # rounding alone splits a node of equal gradients
        splits.append([split[1:] for split in made])
        gains.append([split.gain for split in made])
    np.testing.assert_equal(*splits)
    np.testing.assert_allclose(*gains, rtol=1e-8)
