"""Boosting 100 trees of three splits. The answer is the training R-squared."""

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def ours(frame):
    fitted = rl.gbm("y ~ .", frame, "gaussian", interaction_depth=3, seed=1)
    return 1 - fitted.train_error[-1] / frame["y"].var()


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
PEERS = {"scikit-learn": exact, "scikit-learn histogram": histogram}
TOLERANCE = 0.05  # each booster draws its own bags
WORKLOADS = [
    Workload("gbm, 500 x 10", lambda: gaussian(500, 10), ours, {"fastest": 1}, PEERS, R_FIT, TOLERANCE),
    Workload("gbm, 2e4 x 10", lambda: gaussian(20_000, 10), ours, {"fastest": 2}, PEERS, R_FIT, TOLERANCE),
]
