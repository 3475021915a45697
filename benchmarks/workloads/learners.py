"""Neighbours, support vectors and a network. The answers are accuracies, or the number of support vectors."""

import numpy as np
import pandas as pd

import rlearn as rl
from benchmarks.measure import Workload, gaussian

QUERIES = 10_000


def knn(frame):
    test = frame[:QUERIES]
    return (rl.predict(rl.fit("y ~ .", frame[QUERIES:], "knn", k=5), test) == test["y"]).mean()


def scikit_knn(algorithm):
    def work(frame):
        from sklearn.neighbors import KNeighborsClassifier

        x, y = pd.get_dummies(frame.drop(columns="y"), drop_first=True).to_numpy(float), frame["y"].cat.codes.to_numpy()
        return (
            KNeighborsClassifier(5, algorithm=algorithm, n_jobs=-1)
            .fit(x[QUERIES:], y[QUERIES:])
            .score(x[:QUERIES], y[:QUERIES])
        )

    return work


def factors(count, levels):
    """The first factor settles the class, so that it matters little which tied rows vote."""
    codes = np.random.default_rng(0).integers(levels, size=(count, 40_000))
    frame = pd.DataFrame({f"x{i}": pd.Categorical(column) for i, column in enumerate(codes)})
    return frame.assign(y=pd.Categorical(codes[0] > 1))


def rounded():
    frame = gaussian(60_000, 3).round(1)
    return frame.assign(y=pd.Categorical(frame["x1"] > 0))


def scikit_svm(frame):
    from sklearn.svm import SVC

    x = frame.drop(columns="y")
    return len(SVC(gamma="auto").fit((x - x.mean()) / x.std(), frame["y"]).support_)


def scikit_mlp(frame):
    from sklearn.neural_network import MLPClassifier

    x, y = frame.drop(columns="y").to_numpy(), frame["y"].cat.codes.to_numpy()
    return MLPClassifier((10,), "tanh", random_state=1).fit(x, y).score(x, y)


WORKLOADS = [
    Workload(
        "kNN, 5e4 x 10, 1e4 queries",
        lambda: gaussian(60_000, 10, binary=True),
        knn,
        {"scikit-learn tree": scikit_knn("kd_tree"), "scikit-learn brute": scikit_knn("brute")},
        "q <- 1:10000; mean(class::knn(d[-q, 1:10], d[q, 1:10], d$y[-q], 5) == d$y[q])",
        tolerance=1e-3,
    ),
    *(
        Workload(f"kNN, {name}, 1e4 queries", data, knn, {"scikit-learn": scikit_knn("auto")}, None, 0.1)
        for name, data in {
            "3e4 x 3 factors of 4 levels": lambda: factors(3, 4),
            "3e4 x 5 factors of 5 levels": lambda: factors(5, 5),
            "5e4 x 3, rounded": rounded,
        }.items()
    ),
    Workload(
        "SVM, 1e4 x 10",
        lambda: gaussian(10_000, 10, binary=True),
        lambda frame: rl.svm("y ~ .", frame).tot_n_sv,
        {"scikit-learn": scikit_svm},
        "e1071::svm(y ~ ., d, fitted = FALSE)$tot.nSV",
        tolerance=1e-2,
    ),
    Workload(
        "MLP of 10 units, 1e5 x 10",
        lambda: gaussian(100_000, 10, binary=True),
        lambda frame: (rl.predict(rl.fit("y ~ .", frame, "mlp", seed=1)) == frame["y"]).mean(),
        {"scikit-learn": scikit_mlp},
        tolerance=1e-2,
    ),
]
