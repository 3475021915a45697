"""Cross-validation and tuning. The answers are an error, or the best accuracy."""

import numpy as np

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def tuning(name, method, parameter, values, estimator):
    def ours(frame):
        grid, control = {parameter: values}, rl.train_control("cv", 10)
        return rl.train("y ~ .", frame, method, tr_control=control, tune_grid=grid, seed=1).results["Accuracy"].max()

    def grid_search(frame):
        from sklearn.model_selection import GridSearchCV

        search = GridSearchCV(*estimator(values), cv=10, n_jobs=-1)
        return search.fit(frame.drop(columns="y").to_numpy(), frame["y"].cat.codes).best_score_

    r = (
        f"max(caret::train(y ~ ., d, method = '{method}', trControl = caret::trainControl('cv', 10), "
        f"tuneGrid = data.frame({parameter} = c({', '.join(map(str, values))})))$results$Accuracy)"
    )
    peers = {"GridSearchCV": grid_search}
    return Workload(name, lambda: gaussian(10_000, 10, binary=True), ours, peers, r, tolerance=0.03)


def neighbours(values):
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(algorithm="brute"), {"n_neighbors": values}


def tree(values):
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(min_samples_split=20, min_samples_leaf=7), {"ccp_alpha": np.divide(values, 2)}


WORKLOADS = [
    Workload(
        "leave-one-out CV of lm, 2000 x 10",
        lambda: gaussian(2000, 10),
        lambda frame: rl.cross_validate("y ~ .", frame, folds="loo").mean["RMSE"],
        r="sqrt(boot::cv.glm(d, glm(y ~ ., data = d))$delta[1])",
    ),
    tuning("tuning kNN over 20 values of k, 1e4 x 10", "knn", "k", list(range(1, 40, 2)), neighbours),
    tuning("tuning rpart over 10 values of cp, 1e4 x 10", "rpart", "cp", np.geomspace(1e-3, 0.1, 10).tolist(), tree),
]
