"""Kernel densities, kernel regression and lowess."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.core.request import call_text
from rlearn.engines import bandwidths, smoothing
from rlearn.language.registry import Labels, normal, package, stats
from rlearn.language.values import Integer, RError, Vector, matrix_of, record_of, recycled, vec
from rlearn.r.graphics.layers import coordinates
from rlearn.syntax.parser import parse

_RULES = {
    "nrd0": smoothing.silverman_bandwidth,
    "nrd": bandwidths.scott,
    "ucv": lambda values: bandwidths.cross_validated(values, biased=False),
    "bcv": lambda values: bandwidths.cross_validated(values, biased=True),
    "sj": bandwidths.sheather_jones,
    "sj-ste": bandwidths.sheather_jones,
    "sj-dpi": lambda values: bandwidths.sheather_jones(values, solve=False),
}


def _bandwidth(rule: str, values: Floats) -> float:
    if len(values) < 2 or not np.isfinite(values).all():
        raise RError("A bandwidth needs at least two values, all of them finite.")
    return _RULES[choose("bw", rule.lower(), _RULES)](values)


stats("bw.nrd0")(lambda x: _bandwidth("nrd0", vec(x).numbers()))
stats("bw.nrd")(lambda x: _bandwidth("nrd", vec(x).numbers()))
stats("bw.SJ")(lambda x, *, method="ste": _bandwidth(f"sj-{method}", vec(x).numbers()))
package("MASS")("bandwidth.nrd")(lambda x: 4 * _bandwidth("nrd", vec(x).numbers()))


@stats("density", spelled="every")
def density(
    x: Vector,
    bw: Any = "nrd0",
    adjust: float = 1,
    kernel: str = "gaussian",
    weights: Vector | None = None,
    *,
    n: int = 512,
    from_: float | None = None,
    to: float | None = None,
    cut: float = 3,
    width: float | None = None,
    na_rm: bool = False,
    called: Labels = None,
) -> Vector:
    """As in R, the data are first shared out between grid points."""
    kept = ~x.missing() if na_rm else slice(None)
    values, shares = x.numbers()[kept], np.full(x.size, 1 / max(x.size, 1)) if weights is None else weights.numbers()
    if not len(values) or not np.isfinite(values).all():
        raise RError("density needs values, none of them missing. Add na.rm = TRUE.")
    if len(shares) != x.size or not (shares >= 0).all():
        raise RError("weights must be as long as x, and not negative.")
    if width is not None and bw == "nrd0":
        if choose("kernel", kernel, smoothing.KERNELS) != "gaussian":
            raise RError("density takes width only for the gaussian kernel. Give bw.")
        bw = width / 4
    width = adjust * (_bandwidth(bw, values) if isinstance(bw, str) else float(vec(bw)))
    if not width > 0:
        raise RError("The bandwidth must be positive.")
    low = values.min() - cut * width if from_ is None else from_
    high = values.max() + cut * width if to is None else to
    at, shape = np.linspace(low, high, n), smoothing.KERNELS[choose("kernel", kernel, smoothing.KERNELS)]
    curve = pd.DataFrame(
        {"x": at, "y": shares.sum() * smoothing.binned_density(values, shares[kept], width, at, shape)}
    )
    arguments = called or ["x = x"]
    name = arguments[0].removeprefix("x = ")
    call = call_text(parse(f"density.default({', '.join(arguments)})")).replace("\n", "")
    printout = f"\nCall:\n\t{call}\n\n"
    printout += f"Data: {name} ({len(values)} obs.);\tBandwidth 'bw' = {width:.4g}\n\n{rlearn.summary(curve)}"
    fields: dict[str, Any] = {
        "x": vec(curve["x"]),
        "y": vec(curve["y"]),
        "bw": normal(float(width)),
        "n": Integer(len(values)),
    }
    fields |= {"old.coords": False, "call": Vector([], classes=("printout", "call"), extras={"text": call})}
    fields |= {"data.name": name, "has.na": False}
    return record_of(fields, classes=("printout", "density"), extras={"text": printout})


@package("MASS")("kde2d")
def kde2d(
    x: Vector, y: Vector, h: Vector | None = None, n: Vector = Vector([25]), lims: Vector | None = None
) -> Vector:
    """A product of normal kernels, whose deviations are a quarter of `h`."""
    if x.size != y.size or not np.isfinite([x.numbers(), y.numbers()]).all():
        raise RError("kde2d needs x and y of one length, without missing or infinite values.")
    samples = np.array([x.numbers(), y.numbers()])
    widths = [_bandwidth("nrd", values) for values in samples] if h is None else recycled(h.numbers(), 2) / 4
    if min(widths) <= 0:
        raise RError("The bandwidths must be positive. Give them as h.")
    ends = np.sort(samples)[:, [0, -1]] if lims is None else lims.numbers().reshape(2, 2)
    grids = [
        np.linspace(pair[0], pair[1], int(count)) for pair, count in zip(ends, recycled(n.numbers(), 2), strict=True)
    ]
    across, up = (
        smoothing.KERNELS["gaussian"](np.subtract.outer(grid, values) / width) / width
        for grid, values, width in zip(grids, samples, widths, strict=True)
    )
    return record_of({"x": Vector(grids[0]), "y": Vector(grids[1]), "z": matrix_of(across @ up.T / x.size)})


@stats("ksmooth")
def ksmooth(
    x: Vector,
    y: Vector,
    kernel: str = "box",
    bandwidth: float = 0.5,
    range_x: Vector | None = None,
    n_points: int | None = None,
    x_points: Vector | None = None,
) -> Vector:
    """Nadaraya and Watson's local means. The kernel's quartiles are a quarter of the bandwidth from its centre."""
    across, up = (part.numbers() for part in coordinates(x, y)[:2])
    ends = (across.min(), across.max()) if range_x is None else range_x.numbers()
    at = (
        np.linspace(ends[0], ends[1], n_points or max(100, x.size)) if x_points is None else np.sort(x_points.numbers())
    )
    is_box, deviation = choose("kernel", kernel, ("box", "normal")) == "box", 0.3706506 * bandwidth

    def mean_near(point: float) -> float:
        gaps = np.abs(across - point)
        if is_box:
            weights = 1.0 * (gaps <= bandwidth / 2)
        else:
            weights = np.exp(-0.5 * (gaps / deviation) ** 2) * (gaps <= 4 * deviation)
        return weights @ up / weights.sum() if weights.any() else np.nan

    return record_of({"x": Vector(at), "y": Vector([mean_near(point) for point in at])})


@stats("lowess")
def lowess(x: Any, y: Any = None, f: float = 2 / 3, iter: int = 3, delta: float | None = None) -> Vector:
    x, y, _ = coordinates(x, y)
    if not (x.size and np.isfinite(x.numbers()).all() and np.isfinite(y.numbers()).all()):
        raise RError("lowess needs x and y without missing or infinite values. Use na.omit first.")
    if f <= 0 or iter < 0 or (delta or 0) < 0:
        raise RError("lowess needs a positive f, and an iter and a delta that are not negative.")
    at, curve = smoothing.lowess(x.numbers(), y.numbers(), f, int(iter), delta)
    return record_of({"x": Vector(at), "y": Vector(curve)})
