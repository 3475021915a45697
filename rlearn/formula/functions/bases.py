"""Transforms that learn from the training data: `scale`, orthogonal polynomials and splines."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Floats
from rlearn.errors import DataError, FormulaError, LimitError, warn
from rlearn.formula.functions.table import r_function
from rlearn.formula.variables import Logical, Matrix, Value, as_numbers, as_vector

MAX_BASIS = 1_000


def _numbered(columns: Floats) -> Matrix:
    return Matrix(columns, tuple(str(position + 1) for position in range(columns.shape[1])))


def _check_size(columns: int) -> None:
    if columns > MAX_BASIS:
        raise LimitError(f"the basis has {columns:,} columns; the limit is {MAX_BASIS:,}.")


def _columns(x: Value) -> Floats:
    numbers = as_numbers(x)
    return numbers if numbers.ndim == 2 else numbers[:, None]


@dataclass(frozen=True, eq=False)
class Scaling:
    center: Floats
    scale: Floats

    def __call__(self, x: Value) -> Matrix:
        scaled = (_columns(x) - self.center) / self.scale
        return Matrix(scaled, x.names) if isinstance(x, Matrix) else _numbered(scaled)


@r_function("scale", kind="learner")
def scale(x: Value, center: Value | None = None, scale: Value | None = None) -> Scaling:
    columns = _columns(x)
    counts = (~np.isnan(columns)).sum(axis=0)

    def setting(given: Value | None, learned: Floats, neutral: float) -> Floats:
        if given is None or isinstance(given, Logical):
            return learned if given is None or given.values.all() else np.full(len(learned), neutral)
        if len(given) != len(learned):
            raise FormulaError("center and scale need one number for each column.")
        return as_vector(given)

    means = setting(center, np.nansum(columns, axis=0) / counts, 0)
    spreads = setting(scale, np.sqrt(np.nansum((columns - means) ** 2, axis=0) / np.maximum(1, counts - 1)), 1)
    if (constant := spreads <= 4e-16 * np.abs(means)).any():
        name = x.names[int(constant.argmax())] if isinstance(x, Matrix) else "the variable"
        raise DataError(f"{name} is constant, so it cannot be scaled. Leave it out.")
    return Scaling(means, spreads)


@dataclass(frozen=True, eq=False)
class _Orthogonal:
    """Orthonormal polynomials by their three-term recurrence (Kennedy and Gentle, 1980, pp. 343-344)."""

    center: float
    shifts: tuple[float, ...]
    norms: tuple[float, ...]

    @classmethod
    def learn(cls, x: Floats, degree: int) -> "_Orthogonal":
        if not np.isfinite(x).all():
            raise FormulaError("poly cannot use missing or infinite values. Drop those rows, or add raw = TRUE.")
        if degree >= len(np.unique(x[:1000])) and degree >= (distinct := len(np.unique(x))):
            raise FormulaError(f"the degree must be below the number of distinct values, which is {distinct}.")
        centred = x - x.mean()
        shifts, norms = [], [math.sqrt(len(x))]
        previous, current = np.zeros(len(x)), np.full(len(x), 1 / norms[0])
        for _ in range(degree):
            shifts.append(float(centred * current @ current))
            following = (centred - shifts[-1]) * current - norms[-1] * previous
            norms.append(float(np.linalg.norm(following)))
            previous, current = current, following / norms[-1]
        return cls(float(x.mean()), tuple(shifts), tuple(norms))

    def powers(self, x: Floats) -> list[Floats]:
        centred = x - self.center
        basis = [np.zeros(len(x)), np.full(len(x), 1 / self.norms[0])]
        for k, shift in enumerate(self.shifts):
            basis.append(((centred - shift) * basis[-1] - self.norms[k] * basis[-2]) / self.norms[k + 1])
        return basis[2:]


@dataclass(frozen=True, eq=False)
class _Polynomial:
    degree: int
    bases: tuple[_Orthogonal, ...] | None

    def __call__(self, *values: Value) -> Matrix:
        variables = _poly_variables(values)
        powers = [
            [x**power for power in range(1, self.degree + 1)] if self.bases is None else self.bases[i].powers(x)
            for i, x in enumerate(variables)
        ]
        exponents = [()]  # type: list[tuple[int, ...]]
        for _ in variables:  # the first variable's exponent varies fastest
            pairs = itertools.product(range(self.degree + 1), exponents)
            exponents = [(*known, power) for power, known in pairs if sum(known) + power <= self.degree]
        columns = [math.prod(powers[i][p - 1] for i, p in enumerate(term) if p) for term in exponents[1:]]
        return Matrix(np.array(columns).T, tuple(".".join(map(str, term)) for term in exponents[1:]))


def _poly_variables(values: tuple[Value, ...]) -> list[Floats]:
    if len(set(map(len, values))) > 1:
        raise FormulaError("poly needs variables of one length.")
    return [column for value in values for column in _columns(value).T]


@r_function("poly", "polym", kind="learner")
def poly(x: Value, *others: Value, degree: int = 1, raw: bool = False) -> _Polynomial:
    """The evaluator has already named the degree of `poly(x, 2)`."""
    variables = _poly_variables((x, *others))
    if degree < 1:
        raise FormulaError("poly needs a degree of at least 1.")
    _check_size(degree)
    _check_size(math.comb(degree + len(variables), degree) - 1)
    return _Polynomial(degree, None if raw else tuple(_Orthogonal.learn(variable, degree) for variable in variables))


@dataclass(frozen=True, eq=False)
class _Spline:
    """B-splines on `knots`, times `projection`. A natural spline is linear beyond the outer knots."""

    knots: Floats
    degree: int
    projection: Floats
    natural: bool

    def __call__(self, x: Value) -> Matrix:
        from scipy.interpolate import BSpline

        numbers = as_vector(x)
        spline = BSpline(self.knots, self.projection, self.degree)
        inside = np.clip(numbers, self.knots[0], self.knots[-1])
        beyond = np.flatnonzero(np.abs(numbers - inside) > 0)
        basis = spline(inside if self.natural else numbers)
        if self.natural:
            basis[beyond] += (numbers - inside)[beyond, None] * spline(inside[beyond], nu=1)
        elif len(beyond):
            warn("Some values lie beyond the range that bs() was fitted on; its curve is unreliable there.")
        return _numbered(basis)


def _spline_knots(x: Floats, inner_count: int, knots: Floats | None, boundary: Floats | None, degree: int) -> Floats:
    """Inner knots, given or at quantiles, between boundary knots repeated `degree + 1` times."""
    x = x[np.isfinite(x)]
    if boundary is None and len(x):
        boundary = np.array([x.min(), x.max()])
    if boundary is None or len(boundary) != 2 or not np.isfinite(boundary).all() or boundary[0] == boundary[1]:
        raise FormulaError("a spline needs two distinct boundary knots, so the variable must vary.")
    low, high = np.sort(boundary)
    _check_size(degree + (inner_count if knots is None else len(knots)))
    if inner_count < 0:
        raise FormulaError(f"df is too small by {-inner_count}.")
    if knots is None:
        within = x[(x >= low) & (x <= high)]
        knots = np.quantile(within if len(within) else [low, high], np.linspace(0, 1, inner_count + 2)[1:-1])
        # With many ties a quantile can fall on a boundary. R moves it an eighth of the way to the next knot.
        for edge in (low, high):
            if (on_edge := knots == edge).any():
                if on_edge.all():
                    raise FormulaError("every knot falls on a boundary: too few distinct values. Give knots = c(...).")
                others = knots[~on_edge]
                knots[on_edge] += ((others.min() if edge == low else others.max()) - edge) / 8
    elif not ((knots > low) & (knots < high)).all():
        raise FormulaError(f"the knots must lie strictly between the boundary knots, {low:g} and {high:g}.")
    return np.concatenate([np.full(degree + 1, low), np.sort(knots), np.full(degree + 1, high)])


@r_function("bs", kind="learner")
def bs(
    x: Floats,
    df: int | None = None,
    knots: Floats | None = None,
    degree: int = 3,
    intercept: bool = False,
    boundary_knots: Floats | None = None,
) -> _Spline:
    if degree < 1:
        raise FormulaError("the degree must be at least 1.")
    inner_count = 0 if df is None or knots is not None else df - degree - intercept
    all_knots = _spline_knots(x, inner_count, knots, boundary_knots, degree)
    return _Spline(all_knots, degree, np.eye(len(all_knots) - degree - 1)[:, (not intercept) :], natural=False)


@r_function("ns", kind="learner")
def ns(
    x: Floats,
    df: int | None = None,
    knots: Floats | None = None,
    intercept: bool = False,
    boundary_knots: Floats | None = None,
) -> _Spline:
    from scipy.interpolate import BSpline

    inner_count = 0 if df is None or knots is not None else df - 1 - intercept
    all_knots = _spline_knots(x, inner_count, knots, boundary_knots, 3)
    kept = np.eye(len(all_knots) - 4)[:, (not intercept) :]
    curvature = BSpline(all_knots, kept, 3)(all_knots[[0, -1]], nu=2)
    straight_at_ends = np.linalg.qr(curvature.T, mode="complete")[0][:, 2:]
    return _Spline(all_knots, 3, kept @ straight_at_ends, natural=True)
