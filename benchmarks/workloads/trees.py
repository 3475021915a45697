"""Trees: rpart's with its cross-validated cp table, and those of the tree package."""

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def ours(frame):
    return rl.rpart("y ~ .", frame, seed=1).cptable["rel error"].iloc[-1]


def by_deviance(frame):
    return rl.tree("y ~ .", frame).deviance()


R_TREE = "deviance(tree::tree(y ~ ., d))"
R_FIT = "min(rpart::rpart(y ~ ., d)$cptable[, 'rel error'])"
WORKLOADS = [
    Workload("rpart with its cp table, 1e5 x 20", lambda: gaussian(100_000, 20), ours, {}, R_FIT),
    Workload("tree, 1e5 x 20", lambda: gaussian(100_000, 20), by_deviance, {}, R_TREE),
]
