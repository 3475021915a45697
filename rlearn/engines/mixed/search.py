"""Minimising a deviance over the roots of covariance matrices, and differentiating it numerically."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy  # which loads each of its parts at first use

from rlearn.arrays import Booleans, Floats
from rlearn.engines.mixed.system import Decomposition

START = 0.7  # not 1: the first step has length 1, and at zero every gradient vanishes
_NEAR_ZERO = 1e-3
_NO_SPREAD = 1e-4
_FLAT = 1e-4

Objective: TypeAlias = Callable[[Floats], tuple[float, Floats]]


@dataclass(frozen=True, eq=False)
class Estimates:
    """A fit, in the terms' own columns. `theta` alone is in the structure's bases.

    For each term, `roots` is a root of the covariance relative to `sigma` squared, `modes` has the effects of each
    group, and `spreads` their conditional covariances. `factor` is that of the fixed effects' information.
    """

    theta: Floats
    beta: Floats
    sigma: float
    criterion: float
    factor: Floats
    roots: list[Floats]
    modes: list[Floats]
    spreads: list[Floats]
    converged: bool
    singular: bool


def estimates_at(
    theta: Floats,
    solved: Decomposition,
    beta: Floats,
    factor: Floats,
    sigma: float,
    criterion: float,
    converged: bool,
) -> Estimates:
    bases = solved.structure.bases
    roots: list[Floats] = [basis @ root for basis, root in zip(bases, solved.roots, strict=True)]
    modes: list[Floats] = [unit @ root.T for unit, root in zip(solved.spherical_modes(), roots, strict=True)]
    blocks = solved.conditional_covariances()
    spreads = [sigma**2 * basis @ block @ basis.T for basis, block in zip(bases, blocks, strict=True)]
    singular = any(np.linalg.svd(root, compute_uv=False)[-1] < _NO_SPREAD for root in solved.structure.roots(theta))
    return Estimates(theta, beta, sigma, criterion, factor, roots, modes, spreads, converged, singular)


def steadied(objective: Objective, rounding: float) -> Objective:
    """Where `rounding` alone makes a flatter point look higher than the lowest so far, it gets the same value.

    With many rows the gradient stays exact long after the value, and a line search would refuse the best points.
    """
    lowest, its_slope = math.inf, math.inf

    def steady(point: Floats) -> tuple[float, Floats]:
        nonlocal lowest, its_slope
        value, gradient = objective(point)
        slope = float(np.abs(gradient).max())
        if value < lowest or (value - lowest < rounding and slope <= its_slope):
            lowest, its_slope = min(value, lowest), slope
            return lowest, gradient
        return value, gradient

    return steady


def minimise(
    objective: Objective, start: Floats, is_diagonal: Booleans, maxit: int, tolerance: float = 1e-7
) -> tuple[Floats, bool]:
    """The minimum, and whether it was reached. The leading parameters are theta.

    The sign of a root's column is immaterial, so the search needs no bounds. But it can stall where a diagonal entry
    is zero, so it starts again if moving off zero helps. Otherwise such entries become exactly zero.
    """
    options = {"maxiter": maxit, "maxcor": 40, "ftol": 1e-15, "gtol": tolerance, "maxls": 12}
    diagonal = np.flatnonzero(is_diagonal)
    point = start
    for _ in range(3):
        found = scipy.optimize.minimize(objective, point, jac=True, method="L-BFGS-B", options=options)
        point = found.x.copy()
        small = diagonal[np.abs(point[diagonal]) < _NEAR_ZERO]
        converged = _is_flat(found)
        if found.status == 1:  # out of iterations
            return found.x, converged
        point[small] = 10 * _NEAR_ZERO
        if converged and (not len(small) or objective(point)[0] >= found.fun):
            break
    point = found.x.copy()
    point[: len(is_diagonal)] *= np.abs(point[: len(is_diagonal)]) >= _NEAR_ZERO
    if len(small) and objective(point)[0] <= found.fun + 1e-9:
        return point, converged
    return found.x, converged


def _is_flat(found: "scipy.optimize.OptimizeResult") -> bool:
    """Whether the deviance is level, or at least has next to nothing left to lose."""
    relative = np.abs(found.jac * np.maximum(1, np.abs(found.x))).max()
    promised = found.jac @ found.hess_inv.matvec(found.jac)
    return bool(math.isfinite(found.fun) and (relative < 20 * _FLAT or (relative < 1 and promised < _FLAT)))


def jacobian(function: Callable[[Floats], Floats | float], point: Floats, step: float = 1e-4) -> Floats:
    """Central differences, with the parameters along the first axis."""
    sizes = step * np.maximum(1, np.abs(point))
    changes = [np.subtract(function(point + move), function(point - move)) for move in np.diag(sizes)]
    return np.array([change / (2 * size) for change, size in zip(changes, sizes, strict=True)])


def hessian(function: Callable[[Floats], float], point: Floats, step: float = 2e-3) -> Floats:
    """Central second differences."""
    moves, centre = step * np.eye(len(point)), function(point)

    def bend(move: Floats) -> float:
        return (function(point + move) + function(point - move) - 2 * centre) / step**2

    result = np.diag([bend(move) for move in moves])
    for i, j in zip(*np.tril_indices(len(point), -1), strict=True):
        result[i, j] = result[j, i] = (bend(moves[i] + moves[j]) - result[i, i] - result[j, j]) / 2
    return result


def covariance_from(curvature: Floats) -> Floats:
    """The covariance of estimates, from the deviance's Hessian. Directions without curvature are left out."""
    values, vectors = np.linalg.eigh((curvature + curvature.T) / 2)
    curved = values > 1e-8
    return 2 * (vectors[:, curved] / values[curved]) @ vectors[:, curved].T
