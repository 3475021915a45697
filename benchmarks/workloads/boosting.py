"""Boosting 100 trees of three splits. The answer is the training R-squared."""

import numpy as np

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def ours(frame):
    fitted = rl.gbm("y ~ .", frame, "gaussian", interaction_depth=3, seed=1)
    return 1 - fitted.train_error[-1] / frame["y"].var()


def heavy_tailed():
    """Log-normal predictors, whose largest values matter most."""
    frame = gaussian(5000, 100)
    x = np.exp(frame.drop(columns="y"))
    return x.assign(y=frame["y"] + x.iloc[:, :5].sum(axis=1).clip(upper=20))


def exact(frame):
    from sklearn.ensemble import GradientBoostingRegressor

    return _score(GradientBoostingRegressor(max_leaf_nodes=4, min_samples_leaf=10, subsample=0.5), frame)


def histogram(frame):
    from sklearn.ensemble import HistGradientBoostingRegressor

    return _score(HistGradientBoostingRegressor(max_leaf_nodes=4, min_samples_leaf=10, early_stopping=False), frame)


def _score(booster, frame):
    x, y = frame.drop(columns="y"), frame["y"]
    return booster.fit(x, y).score(x, y)


R_FIT = '1 - gbm::gbm(y ~ ., "gaussian", d, interaction.depth = 3)$train.error[100] / var(d$y)'
BINNED = {"scikit-learn histogram": histogram}
PEERS = {"scikit-learn": exact} | BINNED
TOLERANCE = 0.05  # each booster draws its own bags
WORKLOADS = [
    Workload("gbm, 500 x 10", lambda: gaussian(500, 10), ours, PEERS, R_FIT, TOLERANCE),
    Workload("gbm, 2e4 x 10", lambda: gaussian(20_000, 10), ours, PEERS, R_FIT, TOLERANCE),
    Workload("gbm, 5000 x 100, heavy tails", heavy_tailed, ours, BINNED, R_FIT, TOLERANCE),
]
