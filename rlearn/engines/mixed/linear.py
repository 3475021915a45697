"""The profiled deviance and REML criterion of a linear mixed model (Bates et al., 2015, section 3.4)."""

import math

import numpy as np
import scipy  # which loads each of its parts at first use

from rlearn.arrays import Floats
from rlearn.engines.mixed.search import START, Estimates, covariance_from, estimates_at, jacobian, minimise, steadied
from rlearn.engines.mixed.system import Decomposition, Roots, Structure
from rlearn.errors import DataError


class LinearLikelihood:
    """It works on orthonormal columns and the scaled residuals of least squares, which lose the fewest digits.

    `triangle` is the triangular factor of the weighted columns of x, which has full rank.
    """

    def __init__(
        self, structure: Structure, x: Floats, triangle: Floats, y: Floats, weights: Floats, reml: bool
    ) -> None:
        self.structure, self.reml, self.triangle = structure, reml, triangle
        self.basis = np.linalg.inv(triangle)
        columns = x @ self.basis
        self.start = columns.T @ (weights * y)
        left = y - columns @ self.start
        rows = np.count_nonzero(weights)
        self.scale = math.sqrt(weights @ left**2 / rows)
        if self.scale <= 1e-13 * math.sqrt(weights @ y**2 / rows):
            raise DataError("The fixed effects fit the response exactly, so there is no variance to divide.")
        # Weights of mean 1 keep theta near 1, whatever their unit.
        self.unit = math.sqrt(weights.sum() / rows)
        self.products = structure.products(np.column_stack([columns, left / self.scale]), weights)
        self.freedom = rows - x.shape[1] if reml else rows
        self.constant = self.freedom * math.log(2 * math.pi * self.scale**2) - np.log(weights[weights > 0]).sum()
        if reml:
            self.constant += 2 * np.log(np.abs(triangle.diagonal())).sum()

    def solve(self, theta: Floats) -> Decomposition:
        return Decomposition(self.products, self.structure.roots(theta / self.unit))

    def _criterion(self, solved: Decomposition, variance: float) -> float:
        """Without its constant. `variance` is that of the scaled response."""
        log_det = solved.log_det + solved.fixed_log_det if self.reml else solved.log_det
        return log_det + self.freedom * math.log(variance) + solved.penalised_rss / variance

    def _profiled(self, theta: Floats) -> tuple[float, Floats]:
        try:
            solved = self.solve(theta)
        except np.linalg.LinAlgError:  # so far out that no digit is left
            return 1e30, theta
        variance = solved.penalised_rss / self.freedom
        if not variance > 1e-13:
            return 1e30, theta
        return self._criterion(solved, variance), solved.gradient(self.reml, variance) / self.unit

    def _beta(self, solved: Decomposition) -> Floats:
        return self.basis @ (self.start + self.scale * solved.beta)

    def _unscaled_covariance(self, solved: Decomposition) -> Floats:
        root = self.basis @ np.linalg.inv(solved.fixed_factor)
        return root @ root.T

    def fit(self, maxit: int) -> Estimates:
        is_diagonal = self.structure.is_diagonal
        objective = steadied(self._profiled, rounding=1e-12 * self.freedom)
        theta, converged = minimise(objective, START * is_diagonal, is_diagonal, maxit)
        solved = self.solve(theta)
        variance = solved.penalised_rss / self.freedom
        criterion = float(self._criterion(solved, variance) + self.constant)
        factor, sigma = solved.fixed_factor @ self.triangle, self.scale * math.sqrt(variance)
        found = estimates_at(theta, solved, self._beta(solved), factor, sigma, criterion, converged)
        for modes in found.modes:
            modes *= self.scale
        return found

    def sensitivities(self, found: Estimates) -> tuple[Floats, Floats]:
        """The covariance of theta and log(sigma), and the derivatives in those of the fixed effects' covariance."""

        def gradient(point: Floats) -> Floats:
            solved, variance = self.solve(point[:-1]), math.exp(2 * point[-1])
            in_sigma = 2 * (self.freedom - solved.penalised_rss / variance)
            return np.append(solved.gradient(self.reml, variance) / self.unit, in_sigma)

        def covariance(point: Floats) -> Floats:
            return self._unscaled_covariance(self.solve(point[:-1])) * math.exp(2 * point[-1]) * self.scale**2

        point = np.append(found.theta, math.log(found.sigma / self.scale))
        return covariance_from(jacobian(gradient, point, 1e-5)), jacobian(covariance, point, 1e-5)

    def deviance(self, roots: Roots, sigma: float, pinned: tuple[int, float] | None) -> float:
        """The criterion at the best fixed effects, of which one may be `pinned` at a value."""
        solved = Decomposition(self.products, roots)
        value = self._criterion(solved, (sigma / self.scale) ** 2) + self.constant
        if pinned is not None:
            column, beta = pinned
            reach = scipy.linalg.solve_triangular(
                solved.fixed_factor, self.basis[column], trans="T", check_finite=False
            )
            value += ((beta - self._beta(solved)[column]) / sigma) ** 2 / (reach @ reach)
        return float(value)
