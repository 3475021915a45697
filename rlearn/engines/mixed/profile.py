"""Confidence limits from the profile likelihood of a mixed model (Bates et al., 2015, section 5.1)."""

import functools
import math
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import scipy  # which loads each of its parts at first use

from rlearn.arrays import Floats
from rlearn.engines.mixed.search import Estimates
from rlearn.engines.mixed.system import Roots, Structure

_MOST_STEPS = 12

# Of the roots in the structure's bases, sigma, the fixed effects, and which of those is pinned.
Deviance: TypeAlias = Callable[[Roots, float, Floats, int | None], float]


class Parameter(NamedTuple):
    """`first` and `second` are columns of the random `term`. A fixed effect's column is `first`."""

    kind: Literal["sd", "correlation", "sigma", "fixed"]
    term: int = 0
    first: int = 0
    second: int = 0


class Profile:
    """The deviance with one parameter held, and the others at their best.

    The search is over theta and then, if the model `has_sigma`, its logarithm, and otherwise the fixed effects.
    Each point is moved to the nearest at which the parameter has the value held.
    """

    def __init__(self, deviance: Deviance, structure: Structure, found: Estimates, has_sigma: bool) -> None:
        self.deviance, self.structure, self.found, self.has_sigma = deviance, structure, found, has_sigma
        self.inverses = [np.linalg.inv(basis) for basis in structure.bases]
        self.steps = found.sigma * np.linalg.inv(found.factor)
        roots = [inverse @ root for inverse, root in zip(self.inverses, found.roots, strict=True)]
        self.least = deviance(roots, found.sigma, found.beta, None)
        theta = structure.theta(roots)
        theta[structure.is_diagonal & (np.abs(theta) < 0.05)] = 0.05  # no search can leave zero
        self.start = np.append(theta, np.zeros(1 if has_sigma else len(found.beta)))

    def _held(self, point: Floats, parameter: Parameter, value: float) -> float:
        theta, others = np.split(point, [len(self.found.theta)])
        roots, sigma, beta = self.structure.roots(theta), self.found.sigma, self.found.beta
        if self.has_sigma:
            sigma *= math.exp(np.clip(others[0] / 10, -20, 20))
        else:
            beta = beta + self.steps @ others
        kind, t, first, _ = parameter
        if kind == "fixed":
            along = self.steps @ self.steps[first]
            return self.deviance(roots, sigma, beta + along * (value - beta[first]) / along[first], first)
        if kind == "sigma":
            return self.deviance(roots, value, beta, None)
        root = _with_value(sigma * self.structure.bases[t] @ roots[t], parameter, value)
        roots[t] = self.inverses[t] @ root / sigma
        return self.deviance(roots, sigma, beta, None)

    def _range(self, parameter: Parameter) -> tuple[float, float, float, float]:
        """The estimate, a first step away from it, and the least and greatest possible values."""
        kind, t, first, second = parameter
        sigma, root = self.found.sigma, self.found.roots[t]
        if kind == "fixed":
            return self.found.beta[first], 2 * math.hypot(*self.steps[first]), -math.inf, math.inf
        if kind == "sigma":
            return sigma, sigma / 10, sigma / 1000, math.inf
        size = math.hypot(*root[first])
        if kind == "sd":
            step = max(size, math.hypot(*self.structure.bases[t][first]) / 5) / 3
            return sigma * size, sigma * step, 0, math.inf
        sizes = size * math.hypot(*root[second])
        return np.clip(root[first] @ root[second] / sizes, -1, 1) if sizes else 0.0, 0.4, -1, 1

    @np.errstate(all="ignore")
    def limit(self, parameter: Parameter, quantile: float) -> float:
        """Where the signed root of the rise in deviance is `quantile`, or else the end of the parameter's range."""
        estimate, step, lowest, highest = self._range(parameter)

        @functools.cache
        def excess(value: float) -> float:
            if value == estimate:
                return -abs(quantile)
            options = {"ftol": 1e-11, "gtol": 1e-4, "eps": 1e-6, "maxls": 10}
            best = scipy.optimize.minimize(self._held, self.start, (parameter, value), "L-BFGS-B", options=options)
            return math.sqrt(max(best.fun - self.least, 0)) - abs(quantile)

        inner = estimate
        for doubling in range(_MOST_STEPS):
            outer = float(np.clip(estimate + math.copysign(step * 2**doubling, quantile), lowest, highest))
            if excess(outer) > 0:
                return float(scipy.optimize.brentq(excess, inner, outer, xtol=step * 1e-5))
            if outer in (lowest, highest):
                return outer
            inner = outer
        return math.copysign(math.inf, quantile)


def _with_value(root: Floats, parameter: Parameter, value: float) -> Floats:
    """Rows of a root have the standard deviations as lengths, and the correlations as cosines."""
    kind, _, first, second = parameter
    direction = _unit(root[first])
    if kind == "sd":
        root[first] = value * direction
    else:
        across = _unit(root[second] - (root[second] @ direction) * direction)
        root[second] = math.hypot(*root[second]) * (value * direction + math.sqrt(1 - value**2) * across)
    return root


def _unit(vector: Floats) -> Floats:
    return vector / (math.hypot(*vector) or 1)
