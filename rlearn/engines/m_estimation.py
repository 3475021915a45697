"""M-estimates of a linear model by iteratively reweighted least squares (Huber, Robust Statistics, 1981, chapter 7)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.least_squares import Solution, solve, triangular_factor, weighted
from rlearn.engines.scoring import Chunks

NORMAL_MAD = 0.6745  # the median size of a standard normal value, to the digits that R's results show


@dataclass(frozen=True)
class Psi:
    """How far a residual of u scales counts: "huber", "bisquare" or "hampel", with its tuning constants."""

    name: str
    constants: tuple[float, ...]

    @np.errstate(divide="ignore", invalid="ignore")
    def weight(self, u: Floats) -> Floats:
        """psi(u) / u."""
        size = np.abs(u)
        if self.name == "bisquare":
            return (1 - np.minimum(size / self.constants[0], 1) ** 2) ** 2
        weights = np.minimum(1, self.constants[0] / size)
        if self.name == "hampel":
            _, flat, zero = self.constants
            weights *= np.clip((zero - size) / (zero - flat), 0, 1)
        return weights

    def slope(self, u: Floats) -> Floats:
        size = np.abs(u)
        if self.name == "bisquare":
            square = np.minimum(size / self.constants[0], 1) ** 2
            return (1 - square) * (1 - 5 * square)
        slopes = (size <= self.constants[0]).astype(float)
        if self.name == "hampel":
            straight, flat, zero = self.constants
            slopes[(size > flat) & (size <= zero)] = -straight / (zero - flat)
        return slopes


class Reweighted(NamedTuple):
    """`weights` are those of psi in the last solve, and `changes` the relative change of the residuals in each."""

    solution: Solution
    residuals: Floats
    weights: Floats
    scale: float
    changes: list[float]
    converged: bool


def median_size(residuals: Floats, cases: Floats | None) -> float:
    """The median absolute residual, where each row stands for some number of `cases`."""
    sizes = np.abs(residuals)
    if cases is None:
        return float(np.median(sizes))
    order = np.argsort(sizes)
    shares = cases[order].cumsum() / cases.sum()
    return float(sizes[order[[np.searchsorted(shares, 0.5, side) for side in ("left", "right")]]].mean())


def huber_scale(residuals: Floats, scale: float, k: float, df: float, cases: Floats | None) -> float:
    """One step toward the scale of Huber's proposal 2."""
    inside = math.erf(k / math.sqrt(2))
    expected = inside + k**2 * (1 - inside) - k * math.sqrt(2 / math.pi) * math.exp(-(k**2) / 2)
    squares = np.minimum(residuals**2, (k * scale) ** 2)
    return math.sqrt((squares.sum() if cases is None else cases @ squares) / (df * expected))


def residuals_of(chunks: Chunks, y: Floats, coefficients: Floats) -> Floats:
    return y - np.concatenate([chunk[:, :-1] @ coefficients for _, chunk in chunks()])


def reweight(
    chunks: Chunks,
    y: Floats,
    start: Reweighted,
    psi: Psi,
    next_scale: Callable[[Floats, float], float],
    prior: Floats | float,
    units: Floats | float,
    stopping: tuple[int, float],
) -> Reweighted:
    """Refit until the residuals settle. Rows count by `prior`, and residuals are compared after scaling by `units`."""
    (solution, residuals, weights, scale, _, _), (maxit, accuracy) = start, stopping
    changes: list[float] = []
    for _ in range(maxit):
        scale = next_scale(residuals, scale)
        if scale == 0:  # most rows lie on the fit exactly
            return Reweighted(solution, residuals, weights, scale, changes, converged=True)
        weights, before = psi.weight(residuals / scale), residuals
        solution = solve(triangular_factor(weighted(chunks(), y, weights * prior)))
        residuals = units * residuals_of(chunks, y, np.nan_to_num(solution.coefficients))
        changes.append(float(np.linalg.norm(residuals - before) / np.linalg.norm(before)))
        if changes[-1] <= accuracy:
            break
    return Reweighted(solution, residuals, weights, scale, changes, changes[-1] <= accuracy)
