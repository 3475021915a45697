"""Cox's (1972) partial likelihood, with ties as in Breslow (1974) or Efron (1977).

Residuals and variances follow Therneau and Grambsch (2000), Modeling Survival Data. Every sum over a risk set is a
cumulative sum, and the information is a few matrix products, so a step costs about as much as one of least squares.
"""

from typing import NamedTuple

import numpy as np

from rlearn.arrays import Booleans, Floats
from rlearn.engines.risk_sets import RiskSets, ratio, totals

_SINGULAR = 2.0**-39


class Problem:
    """What stays the same from step to step. `x` is held centred on `means`."""

    def __init__(self, x: Floats, sets: RiskSets, weights: Floats, offset: Floats, efron: bool) -> None:
        self.sets, self.weights, self.offset = sets, weights, offset
        self.means = weights @ x / weights.sum()
        self.x = np.asfortranarray(x - self.means)
        self.events = np.flatnonzero(sets.is_event)
        self.events = self.events[sets.last[self.events].argsort(kind="stable")]
        self.slots = sets.last[self.events]
        self.event_x = np.asfortranarray(self.x[self.events])
        self.event_weight = self.by_slot(weights[self.events])
        ties = np.bincount(self.slots)[self.slots]
        self.mean_weight = self.event_weight[self.slots] / ties
        # Efron lets tied events leave the risk set in equal steps; Breslow keeps them all in.
        self.gone = np.zeros(len(ties))
        if efron:
            self.gone = (np.arange(len(ties)) - np.searchsorted(self.slots, self.slots)) / ties

    def by_slot(self, values: Floats) -> Floats:
        """Sums of values that belong to the events."""
        return totals(self.slots, values, self.sets.size)


class Likelihood:
    """The partial likelihood at some coefficients. `hazard` is that of each slot for a row whose `risk` is 1."""

    def __init__(self, problem: Problem, coefficients: Floats) -> None:
        self.problem, self.coefficients = problem, coefficients
        events, slots, gone = problem.events, problem.slots, problem.gone
        eta = problem.x @ coefficients + problem.offset
        self.shift = (eta.max() + eta.min()) / 2  # keeps the risks within range
        eta -= self.shift
        self.risk = np.exp(eta)
        self._mass = problem.weights * self.risk
        sizes = problem.sets.at_risk(self._mass)[slots] - gone * problem.by_slot(self._mass[events])[slots]
        self.value = float(problem.weights[events] @ eta[events] - problem.mean_weight @ np.log(sizes))
        steps = problem.mean_weight / sizes
        self.hazard = problem.by_slot(steps)
        self._spared = problem.by_slot(steps * gone)  # what a slot's own events escape
        self._squares = [problem.by_slot(steps / sizes * gone**power)[:, None] for power in range(3)]
        self._risk_x = problem.sets.at_risk(problem.x * self._mass[:, None])
        self._event_x = problem.by_slot(problem.event_x * self._mass[events, None])

    def _exposure(self, whole: Floats, spared: Floats) -> Floats:
        sums = self.problem.sets.while_at_risk(whole)
        sums[self.problem.events] -= spared[self.problem.slots]
        return sums

    def hazard_variance(self) -> Floats:
        """The variance of each slot's hazard, at known coefficients."""
        return self._squares[0][:, 0]

    def hazard_times_mean(self, power: int = 0) -> Floats:
        """Each slot's hazard times the mean of x in its risk set. With `power` 1, the part that its events escape."""
        return self._squares[power] * self._risk_x - self._squares[power + 1] * self._event_x

    def expected(self) -> Floats:
        """Each row's expected number of events."""
        return self.risk * self._exposure(self.hazard, self._spared)

    def score(self) -> Floats:
        return (self.problem.weights * (self.problem.sets.is_event - self.expected())) @ self.problem.x

    def information(self, scale: Floats | None = None) -> Floats:
        """Minus the second derivative: a sum over slots, each of which `scale` may weigh."""
        x = self.problem.x
        scale = np.ones(len(self.hazard)) if scale is None else scale
        exposure = self._mass * self._exposure(scale * self.hazard, scale * self._spared)
        matrix = (x.T * exposure) @ x
        matrix -= (self._risk_x.T * scale) @ self.hazard_times_mean()
        matrix += (self._event_x.T * scale) @ self.hazard_times_mean(1)
        return (matrix + matrix.T) / 2

    def schoenfeld(self) -> Floats:
        """For each event in order of stratum and time, x less its mean in the risk set."""
        sums = self.hazard[:, None] * self._risk_x - self._spared[:, None] * self._event_x
        return self.problem.event_x - ratio(sums, self.problem.event_weight[:, None])[self.problem.slots]

    def score_residuals(self) -> Floats:
        """Each row's part in the score, before its weight."""
        parts = self.risk[:, None] * self._exposure(self.hazard_times_mean(), self.hazard_times_mean(1))
        parts -= self.problem.x * self.expected()[:, None]
        parts[self.problem.events] += self.schoenfeld()
        return parts


def inverse(matrix: Floats, sizes: Floats | None = None) -> Floats:
    """The inverse of a covariance, with zeros for each column that the earlier ones determine (the sweep operator).

    A pivot counts as zero if it is negligible beside its entry of `sizes`, by default the diagonal.
    """
    swept = matrix.copy()
    floors = _SINGULAR * (np.diag(matrix) if sizes is None else sizes)
    for k, floor in enumerate(floors):
        pivot, column = swept[k, k], swept[k].copy()
        if not pivot > max(floor, 0):
            swept[k] = swept[:, k] = 0
            continue
        swept -= np.outer(column, column / pivot)
        swept[k] = swept[:, k] = column / pivot
        swept[k, k] = -1 / pivot
    return 0 - swept


class Solution(NamedTuple):
    """`aliased` coefficients are held at zero, and `infinite` ones were still growing when the likelihood levelled."""

    start: Likelihood
    end: Likelihood
    variance: Floats
    score_test: float
    iterations: int
    converged: bool
    aliased: Booleans
    infinite: Booleans


def maximise(problem: Problem, most_steps: int = 20, tolerance: float = 1e-9) -> Solution:
    """Newton's method from zero, halving any step that lowers the likelihood."""
    start = best = Likelihood(problem, np.zeros(problem.x.shape[1]))
    raw_squares = (problem.weights * start.expected()) @ problem.x**2
    rounding = 1e-12 * problem.event_weight.sum() * problem.means**2  # all that centring leaves of a constant
    variance, score = inverse(start.information(), raw_squares + rounding), start.score()
    aliased = np.diag(variance) == 0
    step = variance @ score
    score_test = float(score @ step)
    iterations, converged, halved = 0, bool(aliased.all()), False
    while not converged and iterations < most_steps:
        iterations += 1
        with np.errstate(all="ignore"):
            trial = Likelihood(problem, best.coefficients + step)
            information = trial.information()
        is_finite = np.isfinite(trial.value) and np.isfinite(information).all()
        converged = bool(is_finite and not halved and abs(trial.value - best.value) <= tolerance * abs(trial.value))
        halved = not converged and not (is_finite and trial.value >= best.value)
        if halved:
            step = step / 2
            continue
        best, variance = trial, inverse(information * np.outer(~aliased, ~aliased))
        step = variance @ best.score()
    # At a maximum the next step is all but zero. On the way to infinity it stays near one unit of the predictor.
    is_growing = np.abs(step) * np.ptp(problem.x, axis=0) > 0.1
    infinite = ~aliased & (is_growing | (np.diag(variance) == 0))
    return Solution(start, best, variance, score_test, iterations, converged, aliased, infinite)
