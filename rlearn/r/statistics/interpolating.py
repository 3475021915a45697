"""Functions through points: broken lines, splines, steps and empirical distributions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.engines.interpolation import spline_through
from rlearn.language.looping import as_function
from rlearn.language.registry import VOCABULARY, Labels, callable_from_r, normal, stats
from rlearn.language.values import RError, Vector, record_of, recycled, vec
from rlearn.r.graphics.layers import coordinates
from rlearn.r.session.dispatch import method
from rlearn.report.settings import settings

_Curve = Callable[[Floats], Floats]


def _points(x: Any, y: Any, ties: Any) -> tuple[Floats, Floats]:
    """The complete points in order of x. Those with one x become one, by the mean or by `ties`."""
    across, up = (part.numbers() for part in coordinates(x, y)[:2])
    complete = ~np.isnan(across) & ~np.isnan(up)
    across, up = across[complete], up[complete]
    if not len(across):
        raise RError("There are no complete points to interpolate.")
    if ties == "ordered":
        return across, up
    distinct, which, counts = np.unique(across, return_inverse=True, return_counts=True)
    if ties is None:
        return distinct, np.bincount(which, up) / counts
    runs = np.split(up[np.argsort(which, kind="stable")], counts.cumsum()[:-1])
    return distinct, np.array([float(vec(as_function(ties)(normal(run)))) for run in runs])


def _broken_line(x: Floats, y: Floats, kind: str, beyond: tuple[Any, Any], rule: Vector, f: float) -> _Curve:
    left, right = np.where(recycled(rule.numbers(), 2) == 2, y[[0, -1]], np.nan)
    left, right = (usual if given is None else given for usual, given in zip((left, right), beyond, strict=True))
    if choose("method", kind, ("linear", "constant")) == "linear":
        if len(x) < 2:
            raise RError("Interpolation needs at least two complete points.")
        return lambda at: np.interp(at, x, y, left, right)

    def constant(at: Floats) -> Floats:
        before = np.searchsorted(x, at, "right") - 1
        between = (1 - f) * y[before] + f * y[np.minimum(before + 1, len(x) - 1)]
        return np.select(
            [at < x[0], at > x[-1], at == x[before], at > x[before]], [left, right, y[before], between], at
        )

    return constant


def _tabulated(curve: _Curve, at: Vector) -> Vector:
    return record_of({"x": at, "y": Vector(curve(at.numbers()))})


@stats("approx")
def approx(
    x: Any,
    y: Any = None,
    xout: Vector | None = None,
    method: str = "linear",
    n: int = 50,
    yleft: float | None = None,
    yright: float | None = None,
    rule: Vector = Vector([1]),
    f: float = 0,
    ties: Any = None,
) -> Vector:
    across, up = _points(x, y, ties)
    at = Vector(np.linspace(across[0], across[-1], n)) if xout is None else xout
    return _tabulated(_broken_line(across, up, method, (yleft, yright), rule, f), at)


@stats("approxfun")
def approxfun(
    x: Any,
    y: Any = None,
    method: str = "linear",
    yleft: float | None = None,
    yright: float | None = None,
    rule: Vector = Vector([1]),
    f: float = 0,
    ties: Any = None,
) -> Callable[..., Any]:
    curve = _broken_line(*_points(x, y, ties), method, (yleft, yright), rule, f)
    return lambda v: normal(curve(vec(v).numbers()))


def _spline(x: Floats, y: Floats, kind: str) -> Callable[..., Floats]:
    """A function of the points and of the order of a derivative."""
    from scipy.interpolate import CubicSpline

    kind = choose("method", kind, ("fmm", "natural", "periodic"))
    if len(x) < 2:
        raise RError("A spline needs at least two complete points.")
    if kind == "fmm":  # one more point in each end piece settles it
        extra = np.array([(x[0] + x[1]) / 2, (x[-2] + x[-1]) / 2])
        knots = np.union1d(x, extra)
        return CubicSpline(knots, np.where(np.isin(knots, x), np.interp(knots, x, y), spline_through(x, y, knots)))
    if kind == "periodic":
        return CubicSpline(x, np.append(y[:-1], y[0]), bc_type="periodic")
    spline = CubicSpline(x, y, bc_type="natural")

    def straight_beyond(at: Floats, order: int = 0) -> Floats:
        inside = np.clip(at, x[0], x[-1])
        if order:
            return np.where((at == inside) | (order == 1), spline(inside, order), 0)
        return spline(inside) + (at - inside) * spline(inside, 1)

    return straight_beyond


@stats("spline")
def spline(
    x: Any,
    y: Any = None,
    n: int | None = None,
    method: str = "fmm",
    xmin: float | None = None,
    xmax: float | None = None,
    xout: Vector | None = None,
    ties: Any = None,
) -> Vector:
    across, up = _points(x, y, ties)
    if xout is None:
        ends = across[0] if xmin is None else xmin, across[-1] if xmax is None else xmax
        xout = Vector(np.linspace(*ends, 3 * len(across) if n is None else n))
    return _tabulated(_spline(across, up, method), xout)


@stats("splinefun")
def splinefun(x: Any, y: Any = None, method: str = "fmm", ties: Any = None) -> Callable[..., Any]:
    curve = _spline(*_points(x, y, ties), method)

    def at(x: Vector, deriv: int = 0) -> Vector:
        return Vector(curve(x.numbers(), deriv))

    return callable_from_r(at, shown=True)


class StepFunction(Vector):
    """A function that jumps at `x`, and has one more of `heights`. It is a value too, so that it has R's classes."""

    x: Floats
    heights: Floats
    closed_right = False
    call = ""

    def __call__(self, v: Any) -> Any:
        at = vec(v).numbers()
        places = np.searchsorted(self.x, at, "left" if self.closed_right else "right")
        return normal(np.where(np.isnan(at), at, self.heights[places]))


@stats("stepfun", spelled="all")
def stepfun(x: Vector, y: Vector, *, right: bool = False, called: Labels = None) -> StepFunction:
    if y.size != x.size + 1 or not x.size or not (np.diff(x.numbers()) >= 0).all():
        raise RError("stepfun needs x in increasing order, and one more value of y.")
    call = f"stepfun({', '.join(called or ['x', 'y'])}{', right = TRUE' if right else ''})"
    parts: dict[str, Any] = {"x": x.numbers(), "heights": y.numbers(), "closed_right": right, "call": call}
    return StepFunction([], classes=("stepfun", "function"), **parts)


@stats("ecdf", spelled="all")
def ecdf(x: Vector, called: Labels = None) -> StepFunction:
    jumps, counts = np.unique(x.converted("double")[~x.missing()], return_counts=True)
    if not len(jumps):
        raise RError("ecdf needs at least one value that is not missing.")
    heights, call = np.append(0, counts.cumsum() / counts.sum()), f"ecdf({(called or ['x'])[0]})"
    return StepFunction([], classes=("ecdf", "stepfun", "function"), x=jumps, heights=heights, call=call)


@stats("knots")
def knots(fn: Any) -> Vector:
    if not isinstance(fn, StepFunction):
        raise RError("knots needs the result of ecdf or stepfun.")
    return Vector(fn.x)


def _some(values: Floats) -> str:
    digits = settings.digits - 2
    cells = [f"{value + 0.0:.{digits}g}".rjust(digits + 1) for value in values]
    return ", ".join(cells if len(cells) <= 5 else [*cells[:3], " ...", *cells[-2:]])


@method("print.stepfun")
def _print(x: Any) -> None:
    print("Empirical CDF " if "ecdf" in x.classes else "Step function")
    print(f"Call: {x.call}\n x[1:{len(x.x)}] = {_some(x.x)}")
    if "ecdf" not in x.classes:
        print(f"{len(x.heights)} plateau levels = {_some(x.heights)}")


@method("summary.ecdf")
def _summary(x: Any) -> Vector:
    summary = VOCABULARY["summary"].function(Vector(x.x))
    lines = f"Empirical CDF:\t  {len(x.x)} unique values with summary\n{summary!r}"
    return summary.but(classes=("printout",), extras={"text": lines})
