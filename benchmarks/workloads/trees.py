"""A tree with its cross-validated cp table."""

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def ours(frame):
    return rl.rpart("y ~ .", frame, seed=1).cptable["rel error"].iloc[-1]


R_FIT = "min(rpart::rpart(y ~ ., d)$cptable[, 'rel error'])"
WORKLOADS = [
    Workload("rpart with its cp table, 1e5 x 20", lambda: gaussian(100_000, 20), ours, {"R": 4}, {}, R_FIT),
]
