"""The multinomial optimum for many rows, by quasi-Newton steps (Nocedal and Wright, 2006, algorithm 7.4).

The information costs as much as dozens of gradients. A sample of the rows stands in for it, and the history of the
steps corrects that. Newton's method takes over wherever this cannot be shown to have found a finite optimum.
"""

import math

import numpy as np
from scipy.linalg import lapack

from rlearn.arrays import Floats
from rlearn.engines.multinomial import Likelihood, Optimum, damped, newton

_MOST_STEPS = 60
_REFRESHING_STEPS = (0, 3, 12, 30)


def search(likelihood: Likelihood, basis: Floats) -> Optimum:
    """The best fit. `basis` makes the predictors orthonormal."""
    count = likelihood.shape[0] * basis.shape[1]
    sample = likelihood.sample(max(min(12 * likelihood.rows // count, 60 * count), 8 * basis.shape[1]))
    point, value, slope = _descend(likelihood, sample, basis)
    if slope is None:
        return newton(likelihood, point, basis)
    if likelihood.decay or _rules_out_separation(sample, basis, point, slope):
        return Optimum(point, value, separated=False)
    return newton(likelihood, point, basis, enough=1e-8 * likelihood.total_weight / likelihood.rows)


def _descend(likelihood: Likelihood, sample: Likelihood, basis: Floats) -> tuple[Floats, float, Floats | None]:
    """The last point, its value and, if the steps converged, the gradient in the basis just before."""
    classes = likelihood.shape[0]
    point: Floats = np.zeros(likelihood.shape).ravel()
    history: list[tuple[Floats, Floats]] = []
    value = likelihood.value(point)
    slope = (likelihood.gradient(point).reshape(classes, -1) @ basis).ravel()
    for number in range(_MOST_STEPS):
        if number in _REFRESHING_STEPS:
            root, failed = lapack.dpotrf(_curvature(likelihood, sample, basis, point))
            history.clear()
            if failed:
                break
        direction = -_inverse_times(root, history, slope)
        gain = -float(slope @ direction) / 2
        step = (direction.reshape(classes, -1) @ basis.T).ravel()
        if likelihood.is_negligible(abs(gain), value):
            return point + step, value - gain, slope
        if (found := damped(likelihood, point, value, step)) is None:
            break
        move = direction * (np.abs(found[0] - point).max() / np.abs(step).max())
        point, value = found
        before, slope = slope, (likelihood.gradient(point).reshape(classes, -1) @ basis).ravel()
        if move @ (slope - before) > 0:
            history.append((move, slope - before))
    return point, value, None


def _curvature(likelihood: Likelihood, sample: Likelihood, basis: Floats, point: Floats) -> Floats:
    """An estimate of the Hessian in the basis.

    The sample's is drawn towards what it would be if all rows had the same weights, which also covers columns that
    the sample has missed. At zero they do have the same.
    """
    sample.value(point)
    shares, weights = sample.runs[0].shares[1:], sample.runs[0].weights
    among_classes = (np.diag(shares @ weights) - (shares * weights) @ shares.T) / sample.rows
    curvature = np.kron(among_classes, np.eye(basis.shape[1]))
    if point.any():
        doubt = 4 * basis.shape[1] * (1 - sample.rows / likelihood.rows)
        curvature = (doubt * curvature + likelihood.rows * sample.information(basis)) / (doubt + sample.rows)
    if likelihood.decay:
        curvature += np.kron(np.eye(len(shares)), 2 * likelihood.decay * basis.T @ basis)
    return curvature


def _inverse_times(root: Floats, history: list[tuple[Floats, Floats]], slope: Floats) -> Floats:
    """The slope divided by the curvature `root.T @ root`, as updated by each move and its change in the slope."""
    shares = []
    for move, change in reversed(history):
        shares.append(move @ slope / (move @ change))
        slope = slope - shares[-1] * change
    result = lapack.dpotrs(root, slope)[0]
    for (move, change), share in zip(history, reversed(shares), strict=True):
        result += (share - change @ result / (move @ change)) * move
    return result


def _rules_out_separation(sample: Likelihood, basis: Floats, point: Floats, slope: Floats) -> bool:
    """Whether the sample's information exceeds, in every direction, what it could be along one that separates.

    Along such a unit direction no row's margins m over the other classes are negative. The slope is the sum of p m,
    and the information at most that of p m^2, so at most the slope times the largest margin.
    """
    sample.value(point)
    information = sample.information(basis)
    largest_margin = math.sqrt(2) * np.linalg.norm(basis.T @ sample.runs[0].x, axis=0).max()
    rounding = 1e-10 * sample.total_weight / sample.rows
    information[np.diag_indices_from(information)] -= 2 * largest_margin * np.linalg.norm(slope) + rounding
    return not lapack.dpotrf(information)[1]
