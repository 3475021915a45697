"""The penalised likelihood of each family, solved at one lambda from the solution at the one before.

Predictors are standardised, and stored one to a row. Candidates come from the sequential strong rule (Tibshirani and
others, 2012), and the optimality conditions then check those that it left out.
"""

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.coordinate_descent import NO_COLUMNS, Descent
from rlearn.engines.roots import find_root
from rlearn.engines.sparse_predictors import SparsePredictors

_LEAST_GAIN = 1e-5
_LEAST_PROBABILITY = 1e-9
_LARGEST_LINK = 250.0
_WIDEST_GRAM = 60  # beyond this, updating residuals costs less than a Gram matrix at each Newton step


class Problem:
    """`unit` is the problem's unit of lambda, and `null_deviance` is for a total weight of one."""

    unit = 1.0
    null_deviance: float
    free_intercept = False
    screened = True
    _last_slopes: Floats | None = None  # those that confirmed the last solution

    def start(self, factors: Floats, alpha: float, passes: int) -> Descent:
        self.descent = Descent(factors, alpha, self.free_intercept, passes)
        return self.descent

    def solve(self, value: float, previous: float, thresh: float) -> None:
        descent = self.descent
        descent.set_lambda(value)
        if not descent.all_admitted:
            descent.admit(self.slopes() if self._last_slopes is None else self._last_slopes, 2 * value - previous)
        self._converge(thresh, first=True)
        while descent.passes_left >= 0 and not descent.all_admitted:
            self._last_slopes = self.slopes()
            if not descent.admit(self._last_slopes, value):
                break
            self._converge(thresh, first=False)

    def _converge(self, thresh: float, first: bool) -> None:
        """Solve over the candidates. `first` marks the first time at this lambda."""
        raise NotImplementedError

    def slopes(self) -> Floats:
        """The absolute gradient of the likelihood in each variable."""
        raise NotImplementedError

    def solution(self) -> Floats:
        """A row for each linear predictor, with the intercept last."""
        raise NotImplementedError

    def explained(self) -> float:
        """The share of the null deviance."""
        raise NotImplementedError

    def has_levelled(self, explained: list[float]) -> bool:
        """Whether smaller lambdas would gain too little."""
        return explained[-1] - explained[-2] < _LEAST_GAIN


class LeastSquares(Problem):
    """A response of mean `level`, in units of its spread. Without `residuals`, `rows` is the Gram matrix."""

    def __init__(
        self, rows: Floats, gradient: Floats, residuals: Floats | None, screened: bool, level: float, unit: float
    ) -> None:
        self.rows, self.first_gradient, self.screened, self.level, self.unit = rows, gradient, screened, level, unit
        self.columns: Floats = NO_COLUMNS if residuals is None else rows
        self.state = gradient.copy() if residuals is None else residuals
        self.curvature = rows.diagonal().copy() if residuals is None else np.einsum("ij,ij->i", rows, rows)
        self.beta, self.null_deviance = np.zeros(len(rows)), unit**2

    def start(self, factors: Floats, alpha: float, passes: int) -> Descent:
        descent = super().start(factors, alpha, passes)
        if not self.screened:
            descent.admit(np.ones(len(factors)), 0)
        return descent

    def _converge(self, thresh: float, first: bool) -> None:
        active_first = first and self.descent.iterated
        self.descent.minimise(self.rows, self.columns, self.state, self.curvature, self.beta, thresh, active_first)

    def slopes(self) -> Floats:
        return np.abs(self.columns @ self.state if len(self.columns) else self.state)

    def solution(self) -> Floats:
        return np.concatenate([self.beta * self.unit, [self.level]])[None]

    def explained(self) -> float:
        if len(self.columns):
            return max(float(1 - self.state @ self.state), 0.0)
        return float(self.beta @ (self.first_gradient + self.state))

    def has_levelled(self, explained: list[float]) -> bool:
        return explained[-1] - explained[-2] < _LEAST_GAIN * explained[-1]


class _Likelihood(Problem):
    """Newton's method, one linear predictor at a time. `y`, `link` and `beta` have a row for each.

    With an `intercept`, the last row of `z` holds ones.
    """

    def __init__(
        self, z: Floats | SparsePredictors, y: Floats, weights: Floats, intercept: bool, offset: Floats | None = None
    ) -> None:
        self.offset = 0.0 if offset is None else offset
        self.z, self.y, self.weights, self.free_intercept = z, np.ascontiguousarray(y), weights, intercept
        self.width = len(z) - intercept
        self.weighted = np.empty_like(z) if isinstance(z, np.ndarray) else NO_COLUMNS
        self.beta = np.zeros((len(y), len(self.z)))
        if intercept:
            self.beta[:, -1] = self._link_of(y @ weights)
        self.link = self.beta @ self.z + self.offset
        if intercept and offset is not None:
            self._fit_intercept()
        self.null_deviance = self._deviance()

    def _fit_intercept(self) -> None:
        """The null model under an offset: the intercept at which the fitted mean is the observed one."""
        start = self.link.copy()

        def excess(shift: float) -> float:
            self.link = start + shift
            return float(self.weights @ (self._mean(0) - self.y[0]))

        shift = find_root(excess, -float(np.max(self.offset)) - 1, -float(np.min(self.offset)) + 1, 1e-13)
        self.beta[0, -1] += shift
        self.link = start + shift

    def _link_of(self, mean: Floats) -> Floats:
        return np.log(mean)

    def _mean(self, k: int) -> Floats:
        raise NotImplementedError

    def _variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def _deviance(self) -> float:
        raise NotImplementedError

    def _recentre(self) -> None:
        """Choose among equally likely solutions, if there are several."""

    def _converge(self, thresh: float, first: bool) -> None:  # noqa: ARG002
        threshold, moved = thresh * self.null_deviance / 2, True
        while moved and self.descent.passes_left >= 0:
            moved = max([self._newton_step(k, threshold) for k in range(len(self.y))]) >= threshold
            self._recentre()

    def _newton_step(self, k: int, threshold: float) -> float:
        """Returns the largest change, on the scale of the threshold."""
        mean, beta, z = self._mean(k), self.beta[k], self.z
        working, residuals = self.weights * self._variance(mean), self.weights * (self.y[k] - mean)
        before = beta.copy()
        if isinstance(z, SparsePredictors) or len(z) <= _WIDEST_GRAM:
            gram = self._gram(working)
            curvature = gram.diagonal().copy()
            self.descent.minimise(gram, NO_COLUMNS, z @ residuals, curvature, beta, threshold)
            self.link[k] = beta @ z + self.offset
        else:
            used, curvature = np.append(self.descent.candidates, np.arange(self.width, len(z))), np.zeros(len(z))
            part = z[used]
            self.weighted[used] = weighted = part * working
            curvature[used] = np.einsum("ij,ij->i", weighted, part)
            self.descent.minimise(self.weighted, z, residuals, curvature, beta, threshold)
            self.link[k] = beta[used] @ part + self.offset
        return float((curvature * (beta - before) ** 2).max())

    def _gram(self, working: Floats) -> Floats:
        if isinstance(self.z, SparsePredictors):
            return self.z.gram(working)
        return np.multiply(self.z, working, out=self.weighted) @ self.z.T

    def slopes(self) -> Floats:
        residuals = (self.y - [self._mean(k) for k in range(len(self.y))]) * self.weights
        return np.abs(self.z @ residuals.T).max(axis=1)[: self.width]

    def solution(self) -> Floats:
        return self.beta.copy() if self.free_intercept else np.pad(self.beta, ((0, 0), (0, 1)))

    def explained(self) -> float:
        return 1 - self._deviance() / self.null_deviance


def _bounded(probability: Floats) -> Floats:
    """Probabilities off 0 and 1, so that every row keeps some weight."""
    return np.minimum(np.maximum(probability, _LEAST_PROBABILITY**2), 1 - 1e-15)


class Logistic(_Likelihood):
    def _link_of(self, mean: Floats) -> Floats:
        return np.log(mean / (1 - mean))

    def _mean(self, k: int) -> Floats:
        return _bounded(1 / (1 + np.exp(np.minimum(-self.link[k], _LARGEST_LINK))))

    def _deviance(self) -> float:
        likelihood = np.abs(1 - self.y[0] - self._mean(0))
        return float(-2 * self.weights @ np.log(np.maximum(likelihood, _LEAST_PROBABILITY)))


class Poisson(_Likelihood):
    def _mean(self, k: int) -> Floats:
        return np.exp(np.clip(self.link[k], -_LARGEST_LINK, _LARGEST_LINK))

    def _variance(self, mean: Floats) -> Floats:
        return mean

    def _deviance(self) -> float:
        y = self.y[0]
        return float(2 * self.weights @ (y * (np.log(np.where(y > 0, y, 1)) - self.link[0] - 1) + self._mean(0)))

    def has_levelled(self, explained: list[float]) -> bool:
        return explained[-1] - explained[-5] < 10 * _LEAST_GAIN * explained[-1]


class Multinomial(_Likelihood):
    def _odds(self) -> Floats:
        return np.exp(self.link - self.link.max(axis=0))

    def _mean(self, k: int) -> Floats:
        odds = self._odds()
        return _bounded(odds[k] / odds.sum(axis=0))

    def _deviance(self) -> float:
        odds = self._odds()
        likelihood = (odds * self.y).sum(axis=0) / odds.sum(axis=0)
        return float(-2 * self.weights @ np.log(np.maximum(likelihood, _LEAST_PROBABILITY)))

    def _recentre(self) -> None:
        """Shift each variable's coefficients to where their penalty is least (the paper's Theorem 1)."""
        alpha, count, beta = self.descent.alpha, len(self.beta), self.beta[:, : self.width]
        ordered, mean = np.sort(beta, axis=0), beta.sum(axis=0) / count
        if alpha == 1:
            shift = (ordered[count // 2] + ordered[(count - 1) // 2]) / 2
        else:  # the median of the coefficients and of the stationary points of the pieces between them
            stationary = mean + alpha / (1 - alpha) * np.linspace(-1, 1, count + 1)[:, None]
            shift = np.sort(np.vstack([ordered, stationary]), axis=0)[count]
        shift = np.where(self.descent.factors > 0, shift, mean)
        if shift.any():
            beta -= shift
            self.link -= np.pad(shift, (0, int(self.free_intercept))) @ self.z
