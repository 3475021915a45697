"""Multinomial logistic regression, small and large."""

import numpy as np
import pandas as pd

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def classes(rows, columns, count):
    frame, random = gaussian(rows, columns).drop(columns="y"), np.random.default_rng(1)
    scores = frame.to_numpy() @ random.normal(0, 0.3, (columns, count)) + random.gumbel(size=(rows, count))
    return frame.assign(y=pd.Categorical.from_codes(scores.argmax(axis=1), [f"c{i}" for i in range(count)]))


def correlated(frame):
    """The same predictors with a shared part, and on different scales."""
    x = frame.drop(columns="y")
    return (x.add(0.7 * x["x1"], axis=0) * np.linspace(1, 5, x.shape[1])).assign(y=frame["y"])


def ours(frame):
    return rl.deviance(rl.fit("y ~ .", frame))


def scikit_learn(frame):
    from sklearn.linear_model import LogisticRegression

    x, y = frame.drop(columns="y").to_numpy(), frame["y"].cat.codes.to_numpy()
    shares = LogisticRegression(C=np.inf, tol=1e-6, max_iter=2000).fit(x, y).predict_proba(x)
    return -2 * np.log(shares[np.arange(len(y)), y]).sum()


R_FIT = "deviance(nnet::multinom(factor(y) ~ ., d, maxit = 2000, trace = FALSE))"
WORKLOADS = [
    Workload(name, data, ours, {"scikit-learn": scikit_learn}, R_FIT, tolerance=1e-5)
    for name, data in (
        ("multinom, 150 x 4, 3 classes", lambda: classes(150, 4, 3)),
        ("multinom, 5e4 x 20, 5 classes", lambda: classes(50_000, 20, 5)),
        ("multinom, 5000 x 30 correlated, 6 classes", lambda: correlated(classes(5000, 30, 6))),
    )
]
