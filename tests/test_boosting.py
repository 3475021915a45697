"""Boosting, against the range of R's final training loss over the seeds 1 to 20 (gbm 2.2.3)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines import boosting

R_SPREAD = [
    ("iris", "Sepal.Length ~ .", "gaussian", 0.07572, 0.08283),
    ("iris", "Species ~ .", "multinomial", 0.00794, 0.01455),
    ("airquality", "Temp ~ .", "laplace", 2.95865, 3.14912),
    ("warpbreaks", "breaks ~ .", "poisson", -133.20119, -133.16333),
    ("faithful", "I(1 * (waiting > 70)) ~ eruptions", "bernoulli", 0.16461, 0.17323),
    ("ToothGrowth", "len ~ .", "gaussian", 12.67532, 13.75197),
]


@pytest.mark.parametrize(("name", "formula", "distribution", "low", "high"), R_SPREAD)
def test_loss_is_within_the_spread_of_r(name, formula, distribution, low, high):
    fits = [rl.gbm(formula, rl.data(name), distribution, interaction_depth=2, seed=seed) for seed in range(3)]
    assert low <= np.mean([fit.train_error[-1] for fit in fits]) <= high


def test_seeded_predictions_give_the_recorded_loss():
    air = rl.data("airquality")
    first, second = (rl.gbm("Temp ~ .", air, cv_folds=2, train_fraction=0.8, seed=1) for _ in range(2))
    assert np.array_equal(first.cv_error, second.cv_error)
    errors = (first.predict(air, n_trees=30) - air["Temp"])[122:]
    assert (errors**2).mean() == pytest.approx(first.valid_error[29])


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"distribution": "bernoulli"}, "needs classes"), ({"bag_fraction": 0.1}, "too few"), ({"cv_folds": 999}, "most")],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(rl.RlearnError, match=message):
        rl.gbm("Temp ~ .", rl.data("airquality"), **settings)


RECORDED = json.loads((Path(__file__).parent / "parity" / "gbm_trees.json").read_text())


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("case", RECORDED["cases"])
def test_trees_are_those_of_r(case, compiled, monkeypatch):
    monkeypatch.setattr(boosting, "_COURSE_SIZED", 0 if compiled else np.inf)
    monkeypatch.setattr(boosting, "_MANY_CELLS", 0)
    frame = pd.DataFrame(RECORDED["data"])
    settings = {"weights": frame["w"], "train_fraction": 0.9} if case["weighted"] else {}
    settings |= {"n_trees": 25, "interaction_depth": case["depth"], "bag_fraction": case["bag"], "seed": 7}
    model = rl.gbm(case["formula"], frame, case["distribution"], **settings)
    np.testing.assert_allclose(model.predict(frame[9::10], n_trees=25), case["link"], atol=1e-8)
    np.testing.assert_allclose(model.train_error[[0, -1]], case["train"], atol=1e-8)


def test_up_sampled_noise_is_not_learnt():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(300, 4)), columns=list("abcd"))
    frame["y"] = np.where(random.random(300) < 0.15, "yes", "no")
    errors = rl.fit("y ~ .", frame, "gbm", pre_process="up", cv_folds=3, seed=1).cv_error
    assert errors[-1] > errors[0]
