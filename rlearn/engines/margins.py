"""Support vector machines: libsvm (Chang and Lin, 2011) through scikit-learn, with our own predictions."""

import itertools
import threading
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.errors import DataError, warn
from rlearn.running import each, progress


@dataclass(frozen=True)
class Settings:
    """Under e1071's names."""

    type: str
    kernel: str
    degree: int
    gamma: float
    coef0: float
    cost: float
    nu: float
    epsilon: float
    tolerance: float


@dataclass(frozen=True, eq=False)
class Machine:
    """A decision value for each of the `pairs` of classes, positive for the first; or one for a regression.

    `index` gives the support vectors' rows. `coefs` is libsvm's compact form of their `weights` in each value.
    """

    settings: Settings
    index: Integers
    vectors: Floats
    coefs: Floats
    weights: Floats
    rho: Floats
    pairs: list[tuple[int, int]]

    def decide(self, x: Floats) -> Floats:
        settings, vectors = self.settings, self.vectors
        if settings.kernel == "linear":
            return x @ (vectors.T @ self.weights) - self.rho
        size, lengths = max(8, 2**18 // max(len(vectors), 1)), np.square(vectors).sum(axis=1)

        def block(start: int) -> Floats:
            rows = x[start : start + size]
            products = (settings.gamma * rows) @ vectors.T
            if settings.kernel == "radial":
                products *= 2
                products -= settings.gamma * lengths
                products -= settings.gamma * np.square(rows).sum(axis=1)[:, None]
                return np.exp(products, out=products) @ self.weights
            products += settings.coef0
            return (np.tanh(products) if settings.kernel == "sigmoid" else products**settings.degree) @ self.weights

        return np.concatenate(each(block, range(0, len(x), size), "Predicting", len(x) > 8 * size)) - self.rho

    def vote(self, values: Floats, classes: int) -> Integers:
        votes = np.zeros((len(values), classes), dtype=int)
        for (first, second), column in zip(self.pairs, values.T, strict=True):
            votes[:, first] += column > 0
            votes[:, second] += column <= 0
        return votes.argmax(axis=1)


def train(x: Floats, y: np.ndarray, settings: Settings, class_weights: Floats | None = None) -> Machine:
    """For a classification, y holds codes from 0."""
    from sklearn import svm

    kernel = {"radial": "rbf", "polynomial": "poly"}.get(settings.kernel, settings.kernel)
    options = {"kernel": kernel, "degree": settings.degree, "gamma": settings.gamma, "coef0": settings.coef0}
    options |= {"tol": settings.tolerance, "cache_size": 400, "max_iter": max(10**7, 100 * len(x))}
    regression = settings.type.endswith("regression")
    if class_weights is not None:
        options["class_weight"] = {code: class_weights[code] for code in np.unique(y).tolist()}
    engine = {
        "C-classification": lambda: svm.SVC(C=settings.cost, **options),
        "nu-classification": lambda: svm.NuSVC(nu=settings.nu, **options),
        "eps-regression": lambda: svm.SVR(C=settings.cost, epsilon=settings.epsilon, **options),
        "nu-regression": lambda: svm.NuSVR(C=settings.cost, nu=settings.nu, **options),
    }[settings.type]()
    _fit_interruptibly(engine, x, y)
    coefs, rho = engine.dual_coef_.T, -engine.intercept_
    if regression:
        return Machine(settings, engine.support_, engine.support_vectors_, coefs, coefs, rho, [])
    present = engine.classes_.tolist()
    if len(present) == 2:  # scikit-learn turns libsvm's signs round for two classes
        coefs, rho = -coefs, -rho
    owner = np.searchsorted(present, y[engine.support_])
    pairs = list(itertools.combinations(range(len(present)), 2))
    weights = np.column_stack([(owner == i) * coefs[:, j - 1] + (owner == j) * coefs[:, i] for i, j in pairs])
    named = [(present[i], present[j]) for i, j in pairs]
    return Machine(settings, engine.support_, engine.support_vectors_, coefs, weights, rho, named)


def _fit_interruptibly(engine: Any, x: Floats, y: np.ndarray) -> None:
    """libsvm never returns to Python, so it runs in a thread that Ctrl-C can abandon."""
    failures: list[Exception] = []

    def work() -> None:
        try:
            engine.fit(x, y)
        except Exception as error:
            failures.append(error)

    with progress(None, "svm, seconds") as advance, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solver terminated early")
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        while thread.is_alive():
            thread.join(1)
            advance(1)
    if failures:
        hint = "Scale the predictors."
        if "infeasible" in str(failures[0]):  # libsvm's failures differ only in their wording
            hint = "Lower nu: the classes are too unequal in size."
        raise DataError(f"The support vector machine could not be fitted ({failures[0]}). {hint}")
    if engine.fit_status_:
        warn("The support vector machine did not converge. Scale the predictors, or lower cost.")


def platt_sigmoids(x: Floats, y: Integers, machine: Machine, class_weights: Floats | None, folds: Integers) -> Floats:
    """For each pair, the intercept and slope of the log-odds in cross-validated decision values (Platt, 2000)."""
    values = machine.decide(x)

    def fill(fold: int) -> None:
        out = folds == fold
        if out.any() and len(np.unique(y[~out])) > 1:
            other = train(x[~out], y[~out], machine.settings, class_weights)
            values[np.ix_(out, [machine.pairs.index(pair) for pair in other.pairs])] = other.decide(x[out])

    each(fill, range(folds.max() + 1), "Probabilities", len(x) > 2000)
    sigmoids = []
    for (i, j), column in zip(machine.pairs, values.T, strict=True):
        rows = (y == i) | (y == j)
        sigmoids.append(_sigmoid(column[rows], y[rows] == i))
    return np.array(sigmoids)


def _sigmoid(values: Floats, first: Booleans) -> Floats:
    from scipy.special import expit

    from rlearn.engines.variable_metric import minimise

    design = np.column_stack([np.ones(len(values)), values])
    target = np.where(first, 1 - 1 / (first.sum() + 2), 1 / ((~first).sum() + 2))  # drawn in, so the slope stays finite
    return minimise(
        lambda b: float(np.mean(np.logaddexp(0, design @ b) - target * (design @ b))),
        lambda b: (expit(design @ b) - target) @ design / len(values),
        np.zeros(2),
    ).point


def couple(values: Floats, sigmoids: Floats, pairs: list[tuple[int, int]], classes: int) -> Floats:
    """Class probabilities from those of the pairs, by the second method of Wu, Lin and Weng (2004)."""
    from scipy.special import expit

    wins = expit(sigmoids[:, 0] + sigmoids[:, 1] * values).clip(1e-7, 1 - 1e-7)
    system, present = np.zeros((len(values), classes + 1, classes + 1)), np.isin(np.arange(classes), pairs)
    for (i, j), win in zip(pairs, wins.T, strict=True):
        system[:, i, i] += (1 - win) ** 2
        system[:, j, j] += win**2
        system[:, i, j] = system[:, j, i] = -win * (1 - win)
    system[:, -1, :-1] = system[:, :-1, -1] = present
    system[:, np.flatnonzero(~present), np.flatnonzero(~present)] = 1
    return np.linalg.solve(system, np.eye(classes + 1)[-1])[:, :-1].clip(0)
