"""The cross-validated lasso path."""

import numpy as np

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def ours(frame):
    return rl.cv_glmnet(frame.drop(columns="y"), frame["y"], foldid=np.arange(len(frame)) % 10).cvm.min()


def scikit_learn(frame):
    from sklearn.linear_model import LassoCV

    return LassoCV(cv=10).fit(frame.drop(columns="y").to_numpy(), frame["y"]).mse_path_.mean(axis=1).min()


R_FIT = 'min(glmnet::cv.glmnet(as.matrix(d[names(d) != "y"]), d$y, foldid = rep_len(1:10, nrow(d)))$cvm)'
WORKLOADS = [
    Workload(
        "10-fold lasso path, 2e4 x 200",
        lambda: gaussian(20_000, 200),
        ours,
        {"fastest": 2},
        {"scikit-learn": scikit_learn},
        R_FIT,
        tolerance=1e-2,
    )
]
