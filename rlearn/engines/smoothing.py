"""A penalised cubic regression spline with its smoothness chosen by REML (Wood, 2017, sections 5.3.1 and 6.2)."""

import numpy as np

from rlearn.arrays import Floats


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
    penalty *= np.trace(gram) / max(np.trace(penalty), 1e-300)

    def criterion(log_lambda: float) -> float:
        system = gram + np.exp(log_lambda) * penalty
        misfit = max(total - moment @ np.linalg.solve(system, moment), 1e-300)
        return (len(x) - 2) * np.log(misfit) + np.linalg.slogdet(system)[1] - (len(places) - 2) * log_lambda

    inverse = np.linalg.inv(gram + np.exp(minimize_scalar(criterion, bounds=(-20, 15), method="bounded").x) * penalty)
    coefficients, new = inverse @ moment, basis((at - low) / width)
    variance = weights @ (y - centre - design @ coefficients) ** 2 / max(len(x) - np.trace(inverse @ gram), 1)
    return centre + new @ coefficients, np.sqrt(variance * np.einsum("ij,jk,ik->i", new, inverse, new))
