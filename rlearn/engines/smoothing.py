"""Smooth curves for plots: kernel densities, lowess, and a penalised cubic spline chosen by REML (Wood, 2017)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlearn.arrays import Floats, quantiles


def penalised_spline(x: Floats, y: Floats, weights: Floats, at: Floats, knots: int = 10) -> tuple[Floats, Floats]:
    """The smooth of y on x at the points `at`, and its standard error."""
    from scipy.interpolate import CubicSpline
    from scipy.optimize import minimize_scalar

    low, width, centre = x.min(), np.ptp(x), np.average(y, weights=weights)
    distinct = np.unique((x - low) / width)
    places = np.quantile(distinct, np.linspace(0, 1, min(knots, len(distinct))))
    basis = CubicSpline(places, np.eye(len(places)), bc_type="natural")

    # The second derivative is linear between knots, so Simpson's rule integrates its square exactly.
    gaps, ends, middles = np.diff(places), basis(places, 2), basis((places[1:] + places[:-1]) / 2, 2)
    penalty = ((ends[:-1].T * gaps) @ ends[:-1] + 4 * (middles.T * gaps) @ middles + (ends[1:].T * gaps) @ ends[1:]) / 6
    design = basis((x - low) / width)
    gram, moment, total = (design.T * weights) @ design, (weights * (y - centre)) @ design, weights @ (y - centre) ** 2
    penalty = _shrinking(penalty, design.mean(axis=0))
    penalty *= np.trace(gram) / max(np.trace(penalty), 1e-300)

    def criterion(log_lambda: float) -> float:
        system = gram + np.exp(log_lambda) * penalty
        misfit = max(total - moment @ np.linalg.solve(system, moment), 1e-300)
        return (len(x) - 1) * np.log(misfit) + np.linalg.slogdet(system)[1] - (len(places) - 1) * log_lambda

    inverse = np.linalg.inv(gram + np.exp(minimize_scalar(criterion, bounds=(-20, 25), method="bounded").x) * penalty)
    coefficients, new = inverse @ moment, basis((at - low) / width)
    variance = weights @ (y - centre - design @ coefficients) ** 2 / max(len(x) - np.trace(inverse @ gram), 1)
    return centre + new @ coefficients, np.sqrt(variance * np.einsum("ij,jk,ik->i", new, inverse, new))


def _shrinking(penalty: Floats, means: Floats) -> Floats:
    """The penalty of mgcv's "cs" basis (Marra and Wood, 2011): lines cost a little too, and only the mean is free."""
    from scipy.linalg import eigh

    if len(penalty) < 3:
        return penalty
    sizes, axes = eigh(penalty)
    sizes[:2] = sizes[2] * np.array([0.01, 0.1])
    centred = axes - np.outer(means, axes.sum(axis=0))
    return (centred * sizes) @ centred.T


def lowess(
    x: Floats, y: Floats, share: float = 2 / 3, passes: int = 3, delta: float | None = None
) -> tuple[Floats, Floats]:
    """Sorted x, and the robust local lines of Cleveland (1979, 1981) there. Ties follow R's observed output.

    Points within `delta` of the last one fitted, by default a hundredth of the range, are interpolated.
    """
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    count = min(max(int(share * len(x) + 1e-7), 2), len(x))
    anchors = _anchors(x, 0.01 * float(np.ptp(x)) if delta is None else delta)
    # A window of `count` rows moves right for as long as that brings its far end nearer.
    starts = np.searchsorted(x[:-count] + x[count:], 2 * x[anchors])
    radii = np.maximum(x[anchors] - x[starts], x[starts + count - 1] - x[anchors])
    ends = np.maximum(starts + count, np.searchsorted(x, x[anchors], side="right"))
    robust: Floats = np.ones(len(x))
    least_spread = 0.001 * float(np.ptp(x))
    for _ in range(passes + 1):
        levels = y[anchors]
        for i, window in enumerate(map(slice, starts, ends)):
            offsets = x[window] - x[anchors[i]]
            weights = robust[window] * _taper(np.abs(offsets), radii[i], 3)
            if weights.any():
                levels[i] = _line_at_zero(offsets, y[window], weights / weights.sum(), least_spread)
        fitted = np.interp(x, x[anchors], levels)
        misses = np.abs(y - fitted)
        cutoff = 6 * np.median(misses)
        if cutoff <= 1e-7 * misses.mean():
            break
        robust = _taper(misses, cutoff, 2)
    return x, fitted


def _anchors(x: Floats, delta: float) -> list[int]:
    """The rows of sorted x at which a line is fitted: each is the last within `delta` of the one before."""
    anchors = [0]
    while x[anchors[-1]] < x[-1]:
        untied, beyond = np.searchsorted(x, x[anchors[-1]] + np.array([0, delta]), side="right")
        anchors.append(int(max(untied, beyond - 1)))
    return anchors


def _taper(sizes: Floats, limit: float, power: int) -> Floats:
    """Bisquare or tricube weights, rounded to 1 and 0 within a thousandth of the ends."""
    weights = (1 - (sizes / (limit or 1)) ** power) ** power
    weights[sizes <= 0.001 * limit] = 1
    weights[sizes > 0.999 * limit] = 0
    return weights


def _line_at_zero(x: Floats, y: Floats, weights: Floats, least_spread: float) -> float:
    centre = weights @ x
    variance = weights @ (x - centre) ** 2
    slope = (weights * (x - centre)) @ y / variance if np.sqrt(variance) > least_spread else 0
    return float(weights @ y - slope * centre)


def silverman_bandwidth(values: Floats) -> float:
    """The rule of thumb of Silverman (1986), which R calls nrd0."""
    deviation, (lower, upper) = values.std(ddof=1), quantiles(values, [0.25, 0.75])
    spread = min(deviation, (upper - lower) / 1.34) or deviation or abs(values[0]) or 1
    return float(0.9 * spread * len(values) ** -0.2)


def _normal_kernel(z: Floats) -> Floats:
    return np.exp(-0.5 * z**2) / np.sqrt(2 * np.pi)


def _compact(variance: float, shape: Callable[[Floats], Any]) -> Callable[[Floats], Floats]:
    """A kernel on (-1, 1) with that variance, stretched to a variance of 1."""
    root = np.sqrt(variance)
    return lambda z: np.where(np.abs(z * root) < 1, root * shape(np.abs(z * root)), 0)


KERNELS: dict[str, Callable[[Floats], Floats]] = {
    "gaussian": _normal_kernel,
    "epanechnikov": _compact(1 / 5, lambda u: 0.75 * (1 - u**2)),
    "rectangular": _compact(1 / 3, lambda _: 0.5),
    "triangular": _compact(1 / 6, lambda u: 1 - u),
    "biweight": _compact(1 / 7, lambda u: 15 / 16 * (1 - u**2) ** 2),
    "cosine": _compact(1 / 3 - 2 / np.pi**2, lambda u: (1 + np.cos(np.pi * u)) / 2),
    "optcosine": _compact(1 - 8 / np.pi**2, lambda u: np.pi / 4 * np.cos(np.pi * u / 2)),
}


def binned_density(
    values: Floats, weights: Floats, bandwidth: float, at: Floats, shape: Callable[[Floats], Floats] = _normal_kernel
) -> Floats:
    """A kernel density at evenly spaced points. As in R, the data are first shared out over a grid."""
    count = max(512, 1 << (len(at) - 1).bit_length())
    grid, step = np.linspace(at[0] - 4 * bandwidth, at[-1] + 4 * bandwidth, count, retstep=True)
    inside = (values >= grid[0]) & (values < grid[-1])
    cell, share = np.divmod((values[inside] - grid[0]) / step, 1)
    below, masses = cell.astype(int), weights[inside] / weights.sum()
    mass = np.bincount(below, masses * (1 - share), count) + np.bincount(below + 1, masses * share, count)
    kernel = shape(step * np.arange(1 - count, count) / bandwidth) / bandwidth
    return np.interp(at, grid, np.convolve(mass, kernel, "valid"))
