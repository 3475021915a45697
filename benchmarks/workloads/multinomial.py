"""Multinomial logistic regression, small and large."""

import numpy as np
import pandas as pd

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def classes(rows, columns, count):
    frame, random = gaussian(rows, columns).drop(columns="y"), np.random.default_rng(1)
    scores = frame.to_numpy() @ random.normal(0, 0.3, (columns, count)) + random.gumbel(size=(rows, count))
    return frame.assign(y=pd.Categorical.from_codes(scores.argmax(axis=1), [f"c{i}" for i in range(count)]))


def ours(frame):
    return rl.deviance(rl.fit("y ~ .", frame))


def scikit_learn(frame):
    from sklearn.linear_model import LogisticRegression

    x, y = frame.drop(columns="y").to_numpy(), frame["y"].cat.codes.to_numpy()
    shares = LogisticRegression(C=np.inf).fit(x, y).predict_proba(x)
    return -2 * np.log(shares[np.arange(len(y)), y]).sum()


R_FIT = "deviance(nnet::multinom(factor(y) ~ ., d, trace = FALSE))"
WORKLOADS = [
    Workload(name, data, ours, {"R": 2, "scikit-learn": 2}, {"scikit-learn": scikit_learn}, R_FIT, tolerance=1e-5)
    for name, data in (
        ("multinom, 150 x 4, 3 classes", lambda: classes(150, 4, 3)),
        ("multinom, 1e5 x 20, 5 classes", lambda: classes(100_000, 20, 5)),
    )
]
