"""A response as its family reads it: values, prior weights, starting means and likelihood."""

import math
from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Booleans, Floats
from rlearn.core.request import Training
from rlearn.engines.scoring import Fit, Problem
from rlearn.errors import DataError, counted, warn
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, as_numbers
from rlearn.models.generalized.families import Family


@dataclass(frozen=True, eq=False)
class Response:
    """For `cbind(successes, failures)`, `y` is the share of successes, and `weights` include the `trials`."""

    family: Family
    y: Floats
    weights: Floats
    trials: Floats | None
    offset: Floats | None
    epsilon: float
    maxit: int

    @classmethod
    def read(cls, training: Training, family: Family, epsilon: float, maxit: int) -> "Response":
        frame = training.frame
        given, name, trials = frame.response, frame.terms.response, None
        assert given is not None
        if training.classes is not None and family.is_binomial:
            given = training.outcome
        weights = np.broadcast_to(1.0, len(frame)) if frame.weights is None else frame.weights
        if isinstance(given, Factor):
            if not family.is_binomial:
                raise DataError(
                    f"The response {name} holds classes, such as {given.levels[0]!r}, but the {family.family} family "
                    "needs numbers. For two classes, use family=binomial."
                )
            return cls(family, (given.codes > 0).astype(float), weights, None, frame.offset, epsilon, maxit)
        columns = as_numbers(given).reshape(len(frame), -1)
        if columns.shape[1] == 1:
            y = columns[:, 0]
        elif columns.shape[1] == 2 and family.is_binomial:
            _refuse(frame, columns.min(axis=1) < 0, "negative", "Counts of successes and failures cannot be.")
            trials = columns.sum(axis=1)
            y, weights = columns[:, 0] / np.where(trials > 0, trials, 1), weights * trials
            if not weights.any():
                raise DataError(f"The response {name} has no successes and no failures.")
        else:
            raise DataError(f"The response {name} needs one column or, for a binomial family, successes and failures.")
        needs = f"The {family.family} family needs"
        if family.variance == "mu(1-mu)":
            y = np.where(weights > 0, y, 0)
            remedy = f"{needs} 0 and 1, proportions, factor({name}) or cbind(successes, failures)."
            _refuse(frame, (y < 0) | (y > 1), "outside 0 to 1", remedy)
        elif family.variance == "mu^3" or family.family == "Gamma":
            _refuse(frame, y <= 0, "zero or negative", f"{needs} positive values.")
        elif family.variance != "constant":
            _refuse(frame, y < 0, "negative", f"{needs} values of at least zero.")
        return cls(family, y, weights, trials, frame.offset, epsilon, maxit)

    @property
    def problem(self) -> Problem:
        from rlearn.engines.links import LINKS, VARIANCES
        from rlearn.engines.negative_binomial import variance_at

        link, theta = LINKS[self.family.link], self.family.theta
        variance = VARIANCES[self.family.variance] if theta is None else variance_at(theta)
        return Problem(self.y, self.weights, self.offset, link, variance, self.epsilon, self.maxit)

    @np.errstate(all="ignore")
    def starting_eta(self) -> Floats:
        """The link of the response, moved off the edge of its range as R moves it."""
        family, mu = self.family, self.y
        if family.is_binomial:
            size = self.weights if self.trials is None else self.trials
            mu = (size * mu + 0.5) / (size + 1)
        elif family.family.endswith("poisson"):
            mu = mu + 0.1
        elif family.theta is not None:
            mu = mu + (mu == 0) / 6
        elif family.variance == "mu(1-mu)":
            mu = np.clip(mu, 0.001, 0.999)
        elif family.variance != "constant":
            mu = mu + 0.1 * (mu == 0)
        return self.problem.link.eta(mu)

    def dispersion(self, fit: Fit) -> float:
        if not self.family.has_dispersion:
            return 1.0
        spare = int(np.count_nonzero(self.weights)) - fit.solution.rank
        return float(fit.weights @ fit.residuals**2) / spare if spare else math.nan

    def _sizes(self) -> Floats:
        return self.trials if self.trials is not None and (self.trials > 1).any() else self.weights

    def warn_of_fractions(self) -> None:
        if self.family.family == "poisson" and _fractional(self.y, 1e-7):
            warn("The counts are not all whole numbers, so the AIC is infinite. Consider family=quasipoisson.")
        if self.family.family == "binomial" and _fractional(self.y * self._sizes(), 1e-3):
            warn(
                "The numbers of successes are not all whole. For proportions, give the numbers of trials as weights=, "
                "or use family=quasibinomial."
            )

    @np.errstate(all="ignore")
    def misfit(self, fit: Fit) -> float:
        """The AIC less twice the rank. A dispersion is taken at deviance / n, and costs one parameter."""
        from scipy.special import gammaln, xlogy

        if self.family.theta is not None:
            from rlearn.engines.negative_binomial import Counts

            return -2 * Counts(self.y, self.weights).log_lik(self.family.theta, self.problem.link.mean(fit.eta))
        y, weights, deviance, total = self.y, self.weights, np.float64(fit.deviance), self.weights.sum()
        match self.family.family:
            case "binomial":
                sizes = self._sizes()
                if (sizes == 1).all() and not (y * (1 - y)).any():
                    return fit.deviance
                n, k, mu = np.rint(sizes), np.rint(sizes * y), self.problem.link.mean(fit.eta)
                logs = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1) + xlogy(k, mu) + xlogy(n - k, 1 - mu)
                return float(-2 * (weights / np.where(sizes > 0, sizes, 1)) @ logs)
            case "poisson":
                saturated = weights @ (xlogy(y, y) - y - gammaln(y + 1))
                return math.inf if _fractional(y, 1e-7) else float(deviance - 2 * saturated)
            case "gaussian":
                return float(len(y) * (np.log(2 * np.pi * deviance / len(y)) + 1) - np.log(weights).sum() + 2)
            case "Gamma":
                shape = total / deviance
                saturated = total * (shape * np.log(shape) - shape - gammaln(shape)) - weights @ np.log(y)
                return float(total - 2 * saturated + 2)
            case "inverse.gaussian":
                return float(total * (np.log(2 * np.pi * deviance / total) + 1) + 3 * weights @ np.log(y) + 2)
        return math.nan


def _fractional(values: Floats, tolerance: float) -> bool:
    return bool((np.abs(values - np.rint(values)) > tolerance).any())


def _refuse(frame: ModelFrame, rows: Booleans, fault: str, remedy: str) -> None:
    if rows.any():
        where = f"{counted(int(rows.sum()), 'row')}, first in row {frame.index[int(rows.argmax())]}"
        raise DataError(f"The response {frame.terms.response} is {fault} in {where}. {remedy}")
