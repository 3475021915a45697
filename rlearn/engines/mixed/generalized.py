"""The deviance of a generalized linear mixed model, by Laplace's approximation or adaptive quadrature.

It follows Pinheiro and Chao (2006, Journal of Computational and Graphical Statistics 15).
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from rlearn.arrays import Floats
from rlearn.engines.mixed.search import START, Estimates, covariance_from, estimates_at, hessian, jacobian, minimise
from rlearn.engines.mixed.system import Decomposition, Roots, Structure
from rlearn.engines.scoring import Problem

_MOST_STEPS = 60
_MOST_HALVINGS = 20
_OUT_OF_RANGE = 1e30


class Mode(NamedTuple):
    """Coefficients of the free columns and spherical random effects, with their penalised deviance."""

    beta: Floats
    effects: list[Floats]
    eta: Floats
    deviance: float


class GeneralizedLikelihood:
    """`points` is the number of quadrature points. With 0, the fixed effects are found along with the modes.

    `beta` holds the estimates without random effects, and `triangle` the factor of their information.
    """

    def __init__(
        self, structure: Structure, problem: Problem, x: Floats, beta: Floats, triangle: Floats, points: int
    ) -> None:
        self.structure, self.problem, self.x, self.triangle, self.points = structure, problem, x, triangle, points
        self.offset = np.zeros(len(x)) if problem.offset is None else problem.offset
        self.basis = np.linalg.inv(triangle)
        self._columns, self._start = x @ self.basis, triangle @ beta
        self._zeros: list[Floats] = [np.zeros((term.size, term.width)) for term in structure.terms]
        self._latest = self._zeros  # each search for the modes starts from the last

    def _point(self, roots: Roots, x: Floats, known: Floats, beta: Floats, effects: list[Floats]) -> Mode:
        eta = known + x @ beta + self.structure.times([u @ root.T for u, root in zip(effects, roots, strict=True)])
        mu = self.problem.link.mean(eta)
        deviance = float(self.problem.deviances(mu).sum() + sum(np.vdot(u, u) for u in effects))
        is_allowed = self.problem.link.allowed(eta).all() and self.problem.variance.allowed(mu).all()
        return Mode(beta, effects, eta, deviance if is_allowed and deviance < _OUT_OF_RANGE else _OUT_OF_RANGE)

    def _linearised(self, roots: Roots, x: Floats, known: Floats, eta: Floats) -> Decomposition:
        problem = self.problem
        mu, slope = problem.link.mean(eta), problem.link.slope(eta)
        working = eta - known + (problem.y - mu) / slope
        weights = problem.weights * slope**2 / problem.variance.at(mu)
        return Decomposition(self.structure.products(np.column_stack([x, working]), weights), roots)

    def _mode(self, roots: Roots, x: Floats, known: Floats, beta: Floats) -> tuple[Mode, Decomposition]:
        """Penalised iteratively reweighted least squares, halving any step that does not help."""
        current = self._point(roots, x, known, beta, self._latest)
        if self._latest is not self._zeros:
            current = min(current, self._point(roots, x, known, beta, self._zeros), key=lambda mode: mode.deviance)
        if current.deviance == _OUT_OF_RANGE:
            raise np.linalg.LinAlgError
        for _ in range(_MOST_STEPS):
            solved = self._linearised(roots, x, known, current.eta)
            beta, effects = solved.beta, solved.spherical_modes()
            for halvings in range(_MOST_HALVINGS):  # noqa: B007
                trial = self._point(roots, x, known, beta, effects)
                if trial.deviance <= current.deviance * (1 + 1e-12):
                    break
                beta = (beta + current.beta) / 2
                effects = [(new + old) / 2 for new, old in zip(effects, current.effects, strict=True)]
            else:
                break
            is_stuck = halvings > 0 and trial.deviance >= current.deviance * (1 - 1e-12)  # as under separation
            change, current = np.abs(trial.eta - current.eta).max(), trial
            if change < 1e-9 or is_stuck:
                break
        self._latest = current.effects
        return current, solved

    def _joint_mode(self, roots: Roots) -> tuple[Mode, Decomposition]:
        return self._mode(roots, self._columns, self.offset, self._start)

    def _mode_at(self, roots: Roots, beta: Floats) -> tuple[Mode, Decomposition]:
        return self._mode(roots, self.x[:, :0], self.offset + self.x @ beta, beta[:0])

    @np.errstate(all="ignore")
    def deviance(self, roots: Roots, beta: Floats | None) -> float:
        """Minus twice the log-likelihood, less that of the saturated model."""
        try:
            mode, solved = self._joint_mode(roots) if beta is None else self._mode_at(roots, beta)
        except np.linalg.LinAlgError:
            return _OUT_OF_RANGE
        if self.points > 1 and beta is not None:
            return self._by_quadrature(mode, solved)
        return mode.deviance + solved.log_det

    def _by_quadrature(self, mode: Mode, solved: Decomposition) -> float:
        """Gauss and Hermite's rule for one scalar term, centred and scaled at each group's mode."""
        term, root = self.structure.terms[0], solved.roots[0][0, 0]
        widths = 1 / np.sqrt(1 + root**2 * solved.products.blocks[:, 0, 0])
        logs = []
        for node, weight in zip(*special.roots_hermitenorm(self.points), strict=True):
            eta = mode.eta + term.times(root * node * widths[:, None])
            deviances = np.bincount(term.codes, self.problem.deviances(self.problem.link.mean(eta)), term.size)
            penalties = (mode.effects[0][:, 0] + node * widths) ** 2
            logs.append(math.log(weight / math.sqrt(2 * math.pi)) + (node**2 - deviances - penalties) / 2)
        return float(solved.log_det - 2 * special.logsumexp(logs, axis=0).sum())

    def _search(self, deviance: Callable[[Floats], float], start: Floats, maxit: int) -> tuple[Floats, bool]:
        def objective(point: Floats) -> tuple[float, Floats]:
            return deviance(point), jacobian(deviance, point)

        return minimise(objective, start, self.structure.is_diagonal, maxit, tolerance=1e-4)

    @np.errstate(all="ignore")
    def fit(self, maxit: int) -> Estimates:
        """First over theta alone. Then over the fixed effects too, in units of their standard errors."""
        roots_at = self.structure.roots
        start = START * self.structure.is_diagonal
        theta, converged = self._search(lambda theta: self.deviance(roots_at(theta), None), start, maxit)
        mode, solved = self._joint_mode(roots_at(theta))
        beta = self.basis @ mode.beta
        if self.points:
            deviance = self._around(beta, solved.fixed_factor @ self.triangle)
            point, converged = self._search(deviance, np.append(theta, np.zeros_like(beta)), maxit)
            theta, moves = np.split(point, [len(theta)])
            beta = beta + np.linalg.solve(solved.fixed_factor @ self.triangle, moves)
        roots = roots_at(theta)
        mode, solved = self._mode_at(roots, beta)
        factor = self._linearised(roots, self._columns, self.offset, mode.eta).fixed_factor @ self.triangle
        return estimates_at(theta, solved, beta, factor, 1.0, self.deviance(roots, beta), converged)

    def _around(self, beta: Floats, factor: Floats) -> Callable[[Floats], float]:
        """The deviance as a function of theta and of standardised moves away from `beta`."""
        count, steps = len(self.structure.is_diagonal), np.linalg.inv(factor)
        return lambda point: self.deviance(self.structure.roots(point[:count]), beta + steps @ point[count:])

    def covariance(self, found: Estimates) -> Floats:
        """That of the fixed effects, from the deviance's curvature in them and in theta."""
        count, steps = len(found.theta), np.linalg.inv(found.factor)
        curvature = hessian(self._around(found.beta, found.factor), np.append(found.theta, np.zeros_like(found.beta)))
        if np.linalg.eigvalsh(curvature)[0] < -1e-3:  # not at a minimum, so theta is taken as known
            return steps @ steps.T
        return steps @ covariance_from(curvature)[count:, count:] @ steps.T
