"""The cross-validated lasso path."""

import numpy as np

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def ours(frame):
    return rl.cv_glmnet(frame.drop(columns="y"), frame["y"], foldid=np.arange(len(frame)) % 10).cvm.min()


def scikit_learn(frame):
    from sklearn.linear_model import LassoCV
    from sklearn.model_selection import PredefinedSplit

    folds = PredefinedSplit(np.arange(len(frame)) % 10)
    return LassoCV(cv=folds).fit(frame.drop(columns="y").to_numpy(), frame["y"]).mse_path_.mean(axis=1).min()


R_FIT = 'min(glmnet::cv.glmnet(as.matrix(d[names(d) != "y"]), d$y, foldid = rep_len(1:10, nrow(d)))$cvm)'
R_BINOMIAL = 'glmnet::glmnet(Matrix::sparse.model.matrix(y ~ ., d)[, -1], d$y, "binomial")$dev.ratio[30]'
WORKLOADS = [
    Workload(f"10-fold lasso path, {size}", make, ours, {"scikit-learn": scikit_learn}, R_FIT, 2e-2)
    for size, make in (
        ("2e4 x 200", lambda: gaussian(20_000, 200)),
        ("1e5 x 30", lambda: gaussian(100_000, 30)),
        ("200 x 2000", lambda: gaussian(200, 2000)),
    )
]
WORKLOADS.append(
    Workload(
        "binomial lasso path, 1e4 rows, a 1,000-level factor (R's matrix is sparse)",
        lambda: gaussian(10_000, 5, levels=1000, binary=True),
        lambda frame: rl.glmnet("y ~ .", frame).dev_ratio[29],
        r=R_BINOMIAL,
        tolerance=1e-4,
    )
)
