"""The choice of an ARIMA model's orders (Hyndman and Khandakar, 2008), with the steps in the order of R's trace."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.arma import Orders
from rlearn.engines.seasonal_loess import components, usual_settings

_STRONG_SEASON, _KPSS_AT_5_PERCENT, _MOST_MODELS, _SMALLEST_ROOT = 0.64, 0.463, 94, 1.01
_STEPS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


class Candidate(NamedTuple):
    """The numbers of terms of each kind, and whether there is a mean or drift."""

    ar: int
    ma: int
    seasonal_ar: int
    seasonal_ma: int
    has_constant: bool


def long_run_variance(errors: Floats, lags: int) -> float:
    """Newey and West's (1987) estimate."""
    covariances = np.array([errors[lag:] @ errors[: len(errors) - lag] for lag in range(lags + 1)]) / len(errors)
    return float(2 * covariances @ (1 - np.arange(lags + 1) / (lags + 1)) - covariances[0])


def kpss_statistic(errors: Floats, lags: int) -> float:
    """Kwiatkowski, Phillips, Schmidt and Shin (1992), from the deviations from a level or a trend."""
    return float(np.sum(errors.cumsum() ** 2)) / len(errors) ** 2 / long_run_variance(errors, lags)


def differences_needed(y: Floats, most: int = 2) -> int:
    for count in range(most):
        lags = int(3 * math.sqrt(len(y)) / 13)
        if not np.ptp(y) or kpss_statistic(y - y.mean(), lags) < _KPSS_AT_5_PERCENT:
            return count
        y = np.diff(y)
    return most


def seasonal_differences_needed(y: Floats, period: int) -> int:
    """1 if the season is strong, by the measure of Wang, Smith and Hyndman (2006)."""
    if period < 2 or len(y) <= 2 * period or not np.ptp(y):
        return 0
    season, trend, _ = components(y, period, usual_settings(len(y), period, 11))
    return int(1 - np.var(y - trend - season) / np.var(y - trend) > _STRONG_SEASON)


def is_near_unit_root(form: Orders, terms: Floats) -> bool:
    polynomials = form.expanded(terms)[:2]
    return any(np.abs(np.roots(polynomial)).max(initial=0) > 1 / _SMALLEST_ROOT for polynomial in polynomials)


def _neighbours(model: Candidate) -> Iterator[Candidate]:
    for up, across in _STEPS:
        yield model._replace(seasonal_ar=model.seasonal_ar + up, seasonal_ma=model.seasonal_ma + across)
    for up, across in _STEPS:
        yield model._replace(ar=model.ar + up, ma=model.ma + across)
    yield model._replace(has_constant=not model.has_constant)


def stepwise(score: Callable[[Candidate], float], largest: Candidate) -> dict[Candidate, float]:
    """The score of each model tried, moving to the first neighbour that is better until none is."""
    scores: dict[Candidate, float] = {}
    for start in ((2, 2, 1, 1, True), (0, 0, 0, 0, True), (1, 0, 1, 0, True), (0, 1, 0, 1, True), (0, 0, 0, 0, False)):
        model = Candidate(*map(min, start, largest))  # type: ignore[arg-type]
        if model not in scores:
            scores[model] = score(model)
    best = min(scores, key=scores.__getitem__)
    if not any(best[:4]):  # the search goes on with a constant, even if the bare model is better without one
        best = best._replace(has_constant=largest.has_constant)
    lowest, moves = min(scores.values()), _neighbours(best)
    while len(scores) < _MOST_MODELS:
        allowed = (move for move in moves if all(0 <= size <= most for size, most in zip(move, largest, strict=True)))
        untried = next((move for move in allowed if move not in scores), None)
        if untried is None:
            break
        scores[untried] = score(untried)
        if scores[untried] < lowest:
            lowest, moves = scores[untried], _neighbours(untried)
    return scores


def exhaustive(score: Callable[[Candidate], float], largest: Candidate, max_order: int) -> dict[Candidate, float]:
    models = itertools.starmap(Candidate, itertools.product(*(range(most + 1) for most in largest)))
    return {model: score(model) for model in models if sum(model[:4]) <= max_order}
