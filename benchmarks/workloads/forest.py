"""A random forest with its out-of-bag error, and its predictions."""

import functools

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def ours(frame):
    return rl.random_forest("factor(y) ~ .", frame, ntree=100, seed=1).err_rate["OOB"].iloc[-1]


def scikit_learn(frame):
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(100, oob_score=True, n_jobs=-1, random_state=1)
    return 1 - forest.fit(frame.drop(columns="y"), frame["y"]).oob_score_


def explained(frame):
    return rl.random_forest("y ~ .", frame, ntree=100, seed=1).rsq[-1]


def scikit_learn_explained(frame):
    from sklearn.ensemble import RandomForestRegressor

    like_r = {"max_features": 1 / 3, "min_samples_split": 6}
    forest = RandomForestRegressor(100, oob_score=True, n_jobs=-1, random_state=1, **like_r)
    return forest.fit(frame.drop(columns="y"), frame["y"]).oob_score_


@functools.cache
def grown():
    from sklearn.ensemble import RandomForestClassifier

    frame = gaussian(5000, 20, binary=True)
    theirs = RandomForestClassifier(100, n_jobs=-1, random_state=1).fit(frame.drop(columns="y"), frame["y"])
    return rl.random_forest("y ~ .", frame, ntree=100, seed=1), theirs


WORKLOADS = [
    Workload(
        "forest of 100 trees, 2e4 x 20",
        lambda: gaussian(20_000, 20, binary=True),
        ours,
        {"scikit-learn": scikit_learn},
        "randomForest::randomForest(factor(y) ~ ., d, ntree = 100)$err.rate[100, 1]",
        tolerance=0.03,  # the forests draw different random numbers
    ),
    Workload(
        "regression forest of 100 trees, 1e4 x 30 whole numbers",
        lambda: gaussian(10_000, 30).round(),
        explained,
        {"scikit-learn": scikit_learn_explained},
        tolerance=0.03,
    ),
    Workload(
        "predict from a forest of 100 trees, 2e5 x 20",
        lambda: gaussian(200_000, 20),
        lambda frame: (rl.predict(grown()[0], frame) == "yes").mean(),
        {"scikit-learn": lambda frame: (grown()[1].predict(frame.drop(columns="y")) == "yes").mean()},
        tolerance=0.05,
    ),
]
