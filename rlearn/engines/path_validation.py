"""The cross-validated error along an elastic-net path (Friedman, Hastie and Tibshirani, 2010), as R reports it."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.elastic_net import Family, Options, Path, fold_fitter, linear_predictors, means
from rlearn.running import each

Measure: TypeAlias = Literal["mse", "deviance", "class", "auc", "mae"]
_LEAST_PROBABILITY = 1e-5
_CELLS_FOR_THREADS = 200_000


def cross_validate(
    x: Floats,
    y: Floats,
    weights: Floats,
    offset: Floats | None,
    folds: Sequence[Integers],
    options: Options,
    measure: Measure,
    grouped: bool,
) -> tuple[Path, Floats, Floats, bool]:
    """The path on all rows, the measure's mean and standard error at its lambdas, and whether every fold converged.

    As in R, each fold follows its own lambdas and is interpolated. The error is among folds if `grouped`, else rows.
    """
    without = fold_fitter(x, y, weights, offset, folds, options)
    path = without(None)

    def score(fold: int) -> tuple[Floats, Floats, bool]:
        rows, part = folds[fold], without(fold)
        link = linear_predictors(x[rows], part.at(path.lambdas), None if offset is None else offset[rows])
        predicted, held = means(link, options.family), weights[rows]
        if measure == "auc":
            scores = np.array([[_auc(column, y[rows, 1], held) for column in predicted[:, :, 1].T]])
        else:
            scores = _losses(predicted, y[rows, None, :], options.family, measure)
            if not grouped:
                return scores, held, part.complete
            scores = held[None] @ scores / (held.sum() or np.nan)
        return scores, held.sum(keepdims=True), part.complete

    results = each(score, range(len(folds)), "cv_glmnet", parallel=x.size > _CELLS_FOR_THREADS)
    scores, sizes = (np.concatenate([result[part] for result in results]) for part in (0, 1))
    known = ~np.isnan(scores).any(axis=1)
    scores, shares = scores[known], sizes[known] / sizes[known].sum()
    mean = (shares[:, None] * scores).sum(axis=0)  # not BLAS, which may round equal columns apart
    with np.errstate(all="ignore"):
        error = np.sqrt(shares @ (scores - mean) ** 2 / (len(scores) - 1))
    return path, mean, error, all(result[2] for result in results)


def _losses(predicted: Floats, y: Floats, family: Family, measure: Measure) -> Floats:
    if measure == "class":
        return (predicted.argmax(axis=2) != y.argmax(axis=2)).astype(float)
    if measure == "mae":
        return np.abs(y - predicted).sum(axis=2)
    if measure == "mse" or family == "gaussian":
        return ((y - predicted) ** 2).sum(axis=2)
    if family == "poisson":
        return 2 * (y * np.log(np.where(y > 0, y, 1) / np.maximum(predicted, 1e-300)) - y + predicted)[:, :, 0]
    return -2 * np.log(np.clip((y * predicted).sum(axis=2), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))


def _auc(score: Floats, positive: Floats, weights: Floats) -> float:
    """The chance that a positive row outscores a negative one, with ties as halves."""
    rank = np.unique(score, return_inverse=True)[1]
    hits, misses = np.bincount(rank, weights * positive), np.bincount(rank, weights * (1 - positive))
    return float(hits @ (np.cumsum(misses) - misses / 2) / (hits.sum() * misses.sum() or np.nan))
