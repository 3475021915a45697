"""Kernel densities and lowess."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.engines import smoothing
from rlearn.language.registry import Labels, normal, stats
from rlearn.language.values import Integer, RError, Vector, record_of, vec
from rlearn.r.graphics.layers import coordinates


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
