"""Kernel densities and smoothing splines."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arrays import Floats
from rlearn.engines import smoothing
from rlearn.language.registry import Labels, normal, stats
from rlearn.language.values import Integer, RError, Vector, record_of, vec
from rlearn.r.graphics.layers import coordinates
from rlearn.report.numbers import format_number


@stats("density", spelled="all")
def density(
    x: Vector,
    bw: float | None = None,
    adjust: float = 1,
    *,
    n: int = 512,
    from_: float | None = None,
    to: float | None = None,
    na_rm: bool = False,
    called: Labels = None,
) -> Vector:
    """A Gaussian kernel with Silverman's bandwidth. As in R, the data are first shared out between grid points."""
    values = x.numbers()[~x.missing()] if na_rm else x.numbers()
    if len(values) < 2 or not np.isfinite(values).all():
        raise RError("density needs at least two values, none of them missing. Add na.rm = TRUE.")
    width = adjust * (bw or smoothing.silverman_bandwidth(values))
    low = values.min() - 3 * width if from_ is None else from_
    high = values.max() + 3 * width if to is None else to
    at = np.linspace(low, high, n)
    curve = pd.DataFrame({"x": at, "y": smoothing.binned_density(values, np.ones(len(values)), width, at)})
    name = (called or ["x"])[0]
    printout = f"\nCall:\n\tdensity.default(x = {name})\n\n"
    printout += f"Data: {name} ({len(values)} obs.);\tBandwidth 'bw' = {width:.4g}\n\n{rlearn.summary(curve)}"
    fields = {"x": vec(curve["x"]), "y": vec(curve["y"]), "bw": normal(float(width)), "n": Integer(len(values))}
    return record_of(fields, classes=("printout", "density"), extras={"text": printout})


@stats("lowess")
def lowess(x: Any, y: Any = None, f: float = 2 / 3, iter: int = 3, delta: float | None = None) -> Vector:
    x, y, _ = coordinates(x, y)
    if not (x.size and np.isfinite(x.numbers()).all() and np.isfinite(y.numbers()).all()):
        raise RError("lowess needs x and y without missing or infinite values. Use na.omit first.")
    if f <= 0 or iter < 0 or (delta or 0) < 0:
        raise RError("lowess needs a positive f, and an iter and a delta that are not negative.")
    at, curve = smoothing.lowess(x.numbers(), y.numbers(), f, int(iter), delta)
    return record_of({"x": Vector(at), "y": Vector(curve)})


def _knot_count(n: int) -> int:
    """The knots for `n` distinct values, by a rule fitted to the sizes at which R was observed to gain a knot.

    Every value is a knot up to 49. Between the landmarks, the size that gains a knot is linear in the log of the
    knot's number. After the last, the gains come 1, 32, 243, ... values later, which are the fifth powers.
    """
    landmarks = {50: 50.001, 100: 200.001, 140: 800, 200: 3200}  # the first two gains come just after a round size
    early = np.arange(1, 50)
    middle = np.interp(np.log(np.arange(50, 201)), np.log(list(landmarks)), list(landmarks.values()))
    late = middle[-1] + np.arange(1, 100) ** 5
    return int(np.count_nonzero(np.concatenate([early, middle, late]) <= n))


@stats("smooth.spline")
def smooth_spline(
    x: Vector, y: Vector, *, df: float | None = None, spar: float | None = None, cv: bool = False
) -> Vector:
    """The penalised cubic spline of R's help page. R stops its search for `spar` early, so the last digits differ."""
    from scipy.interpolate import BSpline
    from scipy.optimize import brentq, minimize_scalar

    at, group, weights = np.unique(x.numbers(), return_inverse=True, return_counts=True)
    if len(at) < 4 or x.size != y.size or not np.isfinite(at).all() or y.missing().any():
        raise RError("smooth.spline needs x and y of one length, with four distinct x and nothing missing.")
    means, unit = np.bincount(group, y.numbers()) / weights, (at - at[0]) / np.ptp(at)
    inner = unit[np.linspace(1, len(at), _knot_count(len(at))).astype(int) - 1]
    knots = np.concatenate([[0] * 3, inner, [1] * 3])
    splines = BSpline(knots, np.eye(len(knots) - 4), 3)
    basis, bends, gaps = splines(unit), splines(inner, nu=2), np.diff(inner)[:, None]
    middle, change = (bends[1:] + bends[:-1]) / 2, np.diff(bends, axis=0)
    penalty, gram = middle.T @ (gaps * middle) + change.T @ (gaps * change) / 12, basis.T @ (weights[:, None] * basis)
    ratio = gram.diagonal()[2:-3].sum() / penalty.diagonal()[2:-3].sum()

    def solved(spar: float) -> tuple[Floats, Floats]:
        hat = np.linalg.solve(gram + ratio * 256 ** (3 * spar - 1) * penalty, basis.T * weights)
        return hat @ means, np.einsum("ij,ji->i", basis, hat)

    def criterion(spar: float) -> float:
        coefficients, leverages = solved(spar)
        errors = y.numbers() - (basis @ coefficients)[group]
        own_share = (leverages / weights)[group] if cv else leverages.sum() / x.size
        return float(np.mean((errors / (1 - own_share)) ** 2))

    if spar is None and df is not None and solved(1.5)[1].sum() < df < solved(-1.5)[1].sum():
        spar = brentq(lambda s: solved(s)[1].sum() - df, -1.5, 1.5)
    elif spar is None and df is not None:
        spar = 1.5 if df < 3 else -1.5
    elif spar is None:
        spar = minimize_scalar(criterion, bounds=(-1.5, 1.5)).x
    coefficients, leverages = solved(spar)
    figures = {"df": leverages.sum(), "spar": spar, "lambda": ratio * 256 ** (3 * spar - 1), "cv.crit": criterion(spar)}
    shown = {name: format_number(value) for name, value in figures.items()}
    printout = f"Smoothing Parameter  spar= {shown['spar']}  lambda= {shown['lambda']}\n"
    printout += f"Equivalent Degrees of Freedom (Df): {shown['df']}\n"
    printout += f"{'PRESS(l.o.o. CV)' if cv else 'GCV'}: {shown['cv.crit']}"
    fields = {"x": Vector(at), "y": Vector(basis @ coefficients)}
    fields |= {name: Vector([value]) for name, value in figures.items()}
    curve = BSpline(knots, coefficients, 3)

    def predicted(new: Any = None) -> Vector:
        """Beyond the data, the curve goes on straight."""
        points = at if new is None else vec(new).numbers()
        scaled = (points - at[0]) / np.ptp(at)
        inside = np.clip(scaled, 0, 1)
        return record_of({"x": Vector(points), "y": Vector(curve(inside) + (scaled - inside) * curve(inside, nu=1))})

    return record_of(fields, classes=("printout", "smooth.spline"), extras={"text": printout, "predict": predicted})
