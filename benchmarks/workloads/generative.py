"""Naive Bayes, lda and qda: fit, and predict the training rows."""

from functools import partial

import rlearn as rl
from benchmarks.measure import Workload
from benchmarks.workloads.multinomial import classes


def ours(method, frame):
    return rl.fit("y ~ .", frame, method).predict(frame, type="prob").iloc[:, 0].mean()


def scikit_learn(method, frame):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
    from sklearn.naive_bayes import GaussianNB

    model = {"lda": LinearDiscriminantAnalysis, "qda": QuadraticDiscriminantAnalysis, "naive_bayes": GaussianNB}[method]
    x = frame.drop(columns="y").to_numpy()
    return model().fit(x, frame["y"].cat.codes.to_numpy()).predict_proba(x)[:, 0].mean()


R_FITS = {
    "lda": "mean(predict(MASS::lda(factor(y) ~ ., d), d)$posterior[, 1])",
    "qda": "mean(predict(MASS::qda(factor(y) ~ ., d), d)$posterior[, 1])",
    "naive_bayes": 'mean(predict(e1071::naiveBayes(y ~ ., d), d, type = "raw")[, 1])',
}
WORKLOADS = [
    Workload(
        f"{method}, 1e5 x 20, 5 classes",
        partial(classes, 100_000, 20, 5),
        partial(ours, method),
        {"scikit-learn": partial(scikit_learn, method)},
        code,
        tolerance=1e-3,
    )
    for method, code in R_FITS.items()
]
