"""A random forest with its out-of-bag error."""

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def ours(frame):
    return rl.random_forest("factor(y) ~ .", frame, ntree=100, seed=1).err_rate["OOB"].iloc[-1]


def scikit_learn(frame):
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(100, oob_score=True, n_jobs=-1, random_state=1)
    return 1 - forest.fit(frame.drop(columns="y"), frame["y"]).oob_score_


WORKLOADS = [
    Workload(
        "forest of 100 trees, 2e4 x 20",
        lambda: gaussian(20_000, 20, binary=True),
        ours,
        {"fastest": 2},
        {"scikit-learn": scikit_learn},
        "randomForest::randomForest(factor(y) ~ ., d, ntree = 100)$err.rate[100, 1]",
        tolerance=0.03,  # the forests draw different random numbers
    )
]
