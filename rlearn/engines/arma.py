"""Seasonal ARIMA estimates: conditional least squares, then the exact likelihood from there.

The state space is that of Durbin and Koopman (2001), section 3.3, and autoregressions stay stationary by Jones's (1980)
partial correlations. The search stops near the peak, where R's help page and observed output say that R's does.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from rlearn.arrays import Booleans, Floats
from rlearn.engines.variable_metric import Minimum, minimise

_PRIOR_VARIANCE, _STILL_DIFFUSE, _STEP = 1e6, 1e4, 1e-3
Method: TypeAlias = Literal[
    "CSS-ML", "ML", "CSS"
]  # by conditional sums of squares, the likelihood, or one after the other


class Innovations(NamedTuple):
    """Each value's forecast from those before it, its error, and its variance in units of sigma^2."""

    forecasts: Floats
    errors: Floats
    variances: Floats

    def profile(self) -> tuple[float, float]:
        """sigma^2, and minus the log-likelihood per value, less a constant. Values that meet the prior do not count."""
        counted = np.isfinite(self.errors) & (self.variances < _STILL_DIFFUSE)
        if not counted.any():
            return math.nan, math.inf
        sigma2 = np.mean(self.errors[counted] ** 2 / self.variances[counted])
        return float(sigma2), float(np.log(sigma2) + np.log(self.variances[counted]).mean()) / 2


@dataclass(frozen=True)
class Orders:
    """The form of a model. Its parameters are ar, ma, seasonal ar and seasonal ma terms, and then any mean."""

    order: tuple[int, ...]
    seasonal: tuple[int, ...]
    period: int

    def parts(self, parameters: Floats) -> list[Floats]:
        return np.split(parameters, np.cumsum([*self.order[::2], *self.seasonal[::2]]))

    @functools.cached_property
    def differencing(self) -> Floats:
        factors = [_lag_polynomial(-np.ones(1), lag) for lag in [1] * self.order[1] + [self.period] * self.seasonal[1]]
        return functools.reduce(np.convolve, factors, np.ones(1))

    def expanded(self, parameters: Floats) -> tuple[Floats, Floats, float]:
        """The autoregressive and moving-average polynomials, and the mean."""
        ar, ma, seasonal_ar, seasonal_ma, mean = self.parts(parameters)
        left = np.convolve(_lag_polynomial(-ar, 1), _lag_polynomial(-seasonal_ar, self.period))
        return left, np.convolve(_lag_polynomial(ma, 1), _lag_polynomial(seasonal_ma, self.period)), mean.sum()

    def mapped(self, parameters: Floats, change: Callable[[Floats], Floats], positions: tuple[int, ...]) -> Floats:
        parts = self.parts(parameters)
        return np.concatenate([change(part) if i in positions else part for i, part in enumerate(parts)])

    @property
    def terms(self) -> int:
        return sum(self.order[::2] + self.seasonal[::2])

    def conditional_errors(self, y: Floats, parameters: Floats) -> Floats:
        """The errors after the first values, which differencing and the autoregression use up."""
        from scipy.signal import lfilter

        ar, ma, mean = self.expanded(parameters)
        left = np.convolve(ar, self.differencing)
        if len(left) >= len(y):
            return np.array([math.inf])
        return lfilter([1.0], ma, np.convolve(y - mean, left, "valid"))

    def filtered(self, y: Floats, parameters: Floats, ahead: int = 0) -> Innovations:
        """The state is that of the stationary part, followed by the earlier values that differencing needs."""
        from scipy.linalg import solve_discrete_lyapunov

        ar, ma, mean = self.expanded(parameters)
        core = max(len(ar) - 1, len(ma))
        size = core + len(self.differencing) - 1
        reading = np.concatenate([np.eye(core)[0], -self.differencing[1:]])
        transition, shock = np.eye(size, k=-1), np.pad(ma, (0, size - len(ma)))[:, None]
        transition[:core, :core] = np.eye(core, k=1)
        transition[: len(ar) - 1, 0] = -ar[1:]
        transition[core : core + 1] = reading
        prior = _PRIOR_VARIANCE * np.eye(size)
        prior[:core, :core] = solve_discrete_lyapunov(transition[:core, :core], shock[:core] @ shock[:core].T)
        y = np.append(y, np.full(ahead, np.nan))
        if np.isfinite(y).all() and (banded := _banded(y - mean, ar, ma, self.differencing, prior[:core, :core])):
            errors, variances = banded
            return Innovations(y - errors, errors, variances)
        found = _kalman(y - mean, reading, transition, shock, prior, keep_states=ahead > 0)
        forecasts = found.forecasts[0] + mean
        return Innovations(forecasts, y - forecasts, found.forecasts_error_cov[0, 0])


def _banded(y: Floats, ar: Floats, ma: Floats, differencing: Floats, start: Floats) -> tuple[Floats, Floats] | None:
    """The filter's errors and variances for a series without gaps, by Ansley's (1979) banded Cholesky factor.

    Differencing and the autoregression leave the errors as they are, and make the series a moving average. Its first
    values also hold the first state, of covariance `start`, and the unknown past. None if rounding leaves no factor.
    """
    from scipy.linalg import convolution_matrix, hankel, lapack

    left = np.convolve(ar, differencing)
    width = max(len(start), len(left) - 1)
    head = np.zeros((2 * width, width))
    head[: len(start), : len(start)] = start
    if len(differencing) > 1:
        past = convolution_matrix(ar, len(differencing) - 1) @ hankel(differencing[1:])
        head[: len(past), : len(past)] += _PRIOR_VARIANCE * past @ past.T
    weights = np.pad(ma, (0, width - len(ma)))
    band = np.zeros((width + 1, width))  # row t has the covariances of value t with itself and the next ones
    band[1:] = np.cumsum(weights[:, None] * hankel(weights), axis=0)
    times = np.arange(width)[:, None]
    band[:-1] += head[times + times.T, times]
    factor, failed = lapack.dpbtrf(band[np.minimum(np.arange(len(y)), width)].T, lower=True, overwrite_ab=True)
    if failed:
        return None
    standard = lapack.dtbtrs(factor, np.convolve(y, left)[: len(y), None], uplo="L")[0]
    return standard[:, 0] * factor[0], factor[0] ** 2


def _kalman(y: Floats, reading: Floats, transition: Floats, shock: Floats, prior: Floats, keep_states: bool) -> Any:
    """statsmodels' filter from a state of covariance `prior`. It forecasts missing values only with `keep_states`."""
    from statsmodels.tsa.statespace.kalman_filter import MEMORY_CONSERVE, MEMORY_NO_FORECAST, KalmanFilter

    matrices = {"design": reading[None], "transition": transition, "selection": shock, "state_cov": np.eye(1)}
    model = KalmanFilter(1, len(reading), 1, **matrices)
    model.bind(y)
    model.initialize_known(np.zeros(len(reading)), prior)
    return model.filter(conserve_memory=0 if keep_states else MEMORY_CONSERVE & ~MEMORY_NO_FORECAST)


class Estimate(NamedTuple):
    """`covariance` is that of one value's worth of information. `is_peak` says that the search found a clear one."""

    parameters: Floats
    covariance: Floats
    is_peak: bool


def _regression_start(y: Floats, x: Floats, form: Orders) -> tuple[Floats, Floats]:
    """Least squares on the differences: the coefficients, and their standard errors."""
    table = np.column_stack([np.convolve(column, form.differencing, "valid") for column in (y, *x.T)])
    table = table[np.isfinite(table).all(axis=1)]
    inverse = np.linalg.pinv(table[:, 1:])
    slopes = inverse @ table[:, 0]
    variance = np.sum((table[:, 0] - table[:, 1:] @ slopes) ** 2) / max(len(table) - len(slopes), 1)
    return slopes, np.sqrt(variance * (inverse**2).sum(axis=1))


class _Problem:
    """The search's view of the parameters: those not fixed, on one scale, with the regressors made orthogonal."""

    def __init__(self, y: Floats, x: Floats, form: Orders, fixed: Floats) -> None:
        self.y, self.x, self.form = y, x, form
        self.is_free = np.isnan(fixed)
        self.rotation = np.eye(len(fixed))
        if x.shape[1] > 1 and self.is_free[form.terms :].all():
            self.rotation[form.terms :, form.terms :] = np.linalg.svd(x, full_matrices=False)[2].T
        self.start, self.units = np.zeros(len(fixed)), np.ones(len(fixed))
        if x.shape[1]:
            slopes, errors = _regression_start(y, x @ self.rotation[form.terms :, form.terms :], form)
            self.start[form.terms :], self.units[form.terms :] = slopes, 10 * errors
        self.start = np.where(self.is_free, self.start, fixed)
        autoregressive = np.concatenate(form.parts(self.is_free)[0:3:2])
        self.bounded = (0, 2) if autoregressive.all() else ()  # a fixed term has no partial correlation of its own

    def whole(self, point: Floats) -> Floats:
        parameters = self.start.copy()
        parameters[self.is_free] = point * self.units[self.is_free]
        return parameters

    def point(self, parameters: Floats) -> Floats:
        return (parameters / self.units)[self.is_free]

    def plain(self, point: Floats) -> Floats:
        return self.rotation @ self.whole(point)

    def stationary(self, point: Floats) -> Floats:
        return self.rotation @ self.form.mapped(self.whole(point), _from_partials, self.bounded)

    def inverted(self, parameters: Floats) -> Floats:
        return self.form.mapped(parameters, _invertible, (1, 3)) if self.is_free.all() else parameters

    def _split(self, parameters: Floats) -> tuple[Floats, Floats]:
        return self.y - self.x @ parameters[self.form.terms :], parameters[: self.form.terms]

    def conditional_misfit(self, point: Floats) -> float:
        return float(np.log(np.mean(self.form.conditional_errors(*self._split(self.plain(point))) ** 2))) / 2

    def misfit(self, point: Floats) -> float:
        try:
            value = self.form.filtered(*self._split(self.stationary(point))).profile()[1]
        except ValueError:  # on the edge of stationarity
            return math.inf
        return value if math.isfinite(value) else math.inf


def estimate(y: Floats, form: Orders, x: Floats, method: Method = "CSS-ML", fixed: Floats | None = None) -> Estimate:
    """The ARMA terms and then the coefficients of the columns of `x`. Those that `fixed` has as NaN are estimated."""
    problem = _Problem(y, x, form, np.full(form.terms + x.shape[1], np.nan) if fixed is None else fixed)
    start = problem.point(problem.start)
    if not len(start):
        return Estimate(problem.start, np.empty((0, 0)), True)
    if method != "ML" and np.isfinite(y).all():
        rough = _search(problem.conditional_misfit, start)
        if method == "CSS":
            return _around(problem.conditional_misfit, problem.plain, rough.point, rough.converged, problem.is_free)
        free = form.mapped(problem.whole(rough.point), _to_partials, problem.bounded)
        if rough.converged and np.isfinite(free).all():
            start = problem.point(problem.inverted(free))
    found = _search(problem.misfit, start)
    best = problem.point(problem.inverted(problem.whole(found.point)))
    return _around(problem.misfit, problem.stationary, best, found.converged, problem.is_free)


def _around(
    misfit: Callable[[Floats], float],
    natural: Callable[[Floats], Floats],
    best: Floats,
    converged: bool,
    is_free: Booleans,
) -> Estimate:
    """The estimate at the end of a search, with the covariance that the curvature there implies."""
    curvature = np.nan_to_num(_slopes(functools.partial(_slopes, misfit), best), posinf=0, neginf=0)
    stretch = np.array([natural(best + step) - natural(best) for step in _STEP * np.eye(len(best))])[:, is_free] / _STEP
    is_peak = converged and bool((np.linalg.eigvalsh(curvature) > 0).all())
    return Estimate(natural(best), stretch.T @ np.linalg.pinv(curvature) @ stretch, is_peak)


def _search(misfit: Callable[[Floats], float], start: Floats) -> Minimum:
    return minimise(misfit, functools.partial(_slopes, misfit), start, reltol=math.sqrt(np.finfo(float).eps))


def _slopes(function: Callable[[Floats], float | Floats], at: Floats) -> Floats:
    return np.array([function(at + step) - function(at - step) for step in _STEP * np.eye(len(at))]) / (2 * _STEP)


def _lag_polynomial(coefficients: Floats, lag: int) -> Floats:
    polynomial = np.zeros(1 + lag * len(coefficients))
    polynomial[::lag] = [1, *coefficients]
    return polynomial


def _from_partials(free: Floats) -> Floats:
    """A stationary autoregression from any numbers, by the Durbin-Levinson recursion."""
    ar = np.empty(0)
    for partial in np.tanh(free):
        ar = np.append(ar - partial * ar[::-1], partial)
    return ar


def _to_partials(ar: Floats) -> Floats:
    """The inverse of `_from_partials`. It has NaN if the autoregression is not stationary."""
    partials = ar.copy()
    for last in range(len(ar) - 1, 0, -1):
        partials[:last] = (partials[:last] + partials[last] * partials[:last][::-1]) / (1 - partials[last] ** 2)
    return np.arctanh(partials)


def _invertible(ma: Floats) -> Floats:
    """The moving average with the same autocorrelations whose roots lie outside the unit circle."""
    inverse_roots = np.roots([1, *ma])
    outside = np.abs(inverse_roots) > 1
    if not outside.any():
        return ma
    inverse_roots[outside] = 1 / inverse_roots[outside]
    return np.poly(inverse_roots)[1:].real
