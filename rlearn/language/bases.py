"""Transforms that learn from the training data: `scale`, orthogonal polynomials and splines."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlearn.arrays import Floats
from rlearn.errors import DataError, FormulaError, LimitError, warn
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import base, package, stats
from rlearn.language.strict import is_strict
from rlearn.language.values import Integer, RError, Vector, learned, marked, matrix_of, record_of, vec

MAX_BASIS = 1_000


_TRUE = Vector([1], "logical")
splines = package("splines", pure="learner")


def _check_size(columns: int) -> None:
    if columns > MAX_BASIS:
        raise LimitError(f"the basis has {columns:,} columns; the limit is {MAX_BASIS:,}.")


def _columns(x: Vector) -> Floats:
    return x.numbers().reshape(x.dim if x.is_matrix else (x.size, 1), order="F")


def _one_column(x: Vector) -> Floats:
    if x.size != x.rows:
        raise DataError(f"it needs one column, but got {x.size // x.rows}.")
    return x.numbers()


@dataclass(frozen=True, eq=False)
class Scaling:
    center: Floats
    scale: Floats

    def __call__(self, x: Vector) -> Vector:
        columns = _columns(x)
        scaled = columns - self.center
        scaled /= self.scale
        values = marked(scaled, columns, self.center, self.scale)
        return as_matrix(x).but(values, "double", classes=(), extras={})


def _totals(columns: Floats) -> np.ndarray:
    """Of the values that are present, in R's extended precision. nansum copies, so it is used only where needed."""
    if np.isnan(columns).any():
        return np.asarray(np.nansum(columns, axis=0, dtype=np.longdouble))
    return columns.sum(axis=0, dtype=np.longdouble)


@base("scale", pure="learner")
def scale(x: Any, center: Vector = _TRUE, scale: Vector = _TRUE) -> Vector:
    """A constant column becomes NaN, as in R, but a formula refuses it."""
    x = as_matrix(x)
    columns = _columns(x)
    counts = np.full(columns.shape[1], len(columns))
    if (missing := np.isnan(columns)).any():
        counts -= missing.sum(axis=0)
    used: dict[str, Vector] = {}

    def setting(name: str, given: Vector, estimates: Floats, neutral: float) -> Floats:
        if given.kind == "logical":
            if not given:
                return np.full(len(counts), neutral)
            given = Vector(estimates, names=x.axis(1))
        if given.size != len(counts):
            raise RError(f"{name} needs one number for each of the {len(counts)} columns.")
        used[f"scaled:{name}"] = given
        return given.numbers()

    means = setting("center", center, _totals(columns) / counts, 0.0)
    squares = _totals((columns - means) ** 2).astype(float)
    spreads = setting("scale", scale, np.sqrt(squares / np.maximum(counts - 1, 1)), 1.0)
    constant = spreads <= 4e-16 * np.abs(means)
    if is_strict() and constant.any():
        names = x.axis(1)
        name = "the variable" if names is None else names[constant.argmax()]
        raise DataError(f"{name} is constant, so it cannot be scaled. Leave it out.")
    return learned(Scaling(means, spreads), x, **used)


@dataclass(frozen=True, eq=False)
class Orthogonal:
    """Orthonormal polynomials by their three-term recurrence (Kennedy and Gentle, 1980, pp. 343-344)."""

    center: float
    shifts: tuple[float, ...]
    norms: tuple[float, ...]

    @classmethod
    def learn(cls, x: Floats, degree: int) -> "Orthogonal":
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

    def coefficients(self) -> Vector:
        """R's `coefs`, which describe the polynomials with a leading coefficient of 1."""
        squares = np.cumprod(np.square([1, *self.norms]))
        return record_of({"alpha": Vector(np.add(self.shifts, self.center)), "norm2": Vector(squares)})

    def powers(self, x: Floats) -> list[Floats]:
        centred = x - self.center
        basis = [np.zeros(len(x)), np.full(len(x), 1 / self.norms[0])]
        for k, shift in enumerate(self.shifts):
            basis.append(((centred - shift) * basis[-1] - self.norms[k] * basis[-2]) / self.norms[k + 1])
        return basis[2:]


@dataclass(frozen=True, eq=False)
class Polynomial:
    degree: int
    bases: tuple[Orthogonal, ...] | None

    def __call__(self, *values: Vector) -> Vector:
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
        return matrix_of(np.array(columns).T, columns=[".".join(map(str, term)) for term in exponents[1:]])


def _poly_variables(values: Sequence[Vector]) -> list[Floats]:
    if len({value.rows for value in values}) > 1:
        raise FormulaError("poly needs variables of one length.")
    return [column for value in values for column in _columns(value).T]


@stats("poly polym", pure="learner")
def poly(x: Vector, *others: Any, degree: int | None = None, raw: bool = False) -> Vector:
    values = [x, *map(vec, others)]
    if degree is None:
        degree = int(values.pop()) if others and values[-1].size == 1 else 1
    variables = _poly_variables(values)
    if degree < 1:
        raise FormulaError("poly needs a degree of at least 1.")
    _check_size(degree)
    _check_size(math.comb(degree + len(variables), degree) - 1)
    bases = None if raw else tuple(Orthogonal.learn(variable, degree) for variable in variables)
    basis = learned(Polynomial(degree, bases), *values)
    if len(variables) > 1 or is_strict():
        return basis
    extras = {} if bases is None else {"coefs": bases[0].coefficients()}
    extras["degree"] = Vector(np.arange(1, degree + 1), "integer")
    return basis.but(classes=("poly", "matrix"), extras=extras, recipe=basis.recipe)


@dataclass(frozen=True, eq=False)
class Spline:
    """B-splines on `knots`, times `projection`. A natural spline is linear beyond the outer knots."""

    knots: Floats
    degree: int
    projection: Floats
    natural: bool

    def __call__(self, x: Vector) -> Vector:
        from scipy.interpolate import BSpline

        numbers = _one_column(x)
        spline = BSpline(self.knots, self.projection, self.degree)
        inside = np.clip(numbers, self.knots[0], self.knots[-1])
        beyond = np.flatnonzero(np.abs(numbers - inside) > 0)
        basis = spline(inside if self.natural else numbers)
        if self.natural:
            basis[beyond] += (numbers - inside)[beyond, None] * spline(inside[beyond], nu=1)
        elif len(beyond):
            warn("Some values lie beyond the range that bs() was fitted on; its curve is unreliable there.")
        return matrix_of(basis, columns=[str(number + 1) for number in range(basis.shape[1])])

    def basis(self, x: Vector) -> Vector:
        """The basis of the training data, with the attributes that R gives it."""
        inner = self.knots[self.degree + 1 : -self.degree - 1]
        known = {"degree": Integer(self.degree), "knots": Vector(inner), "Boundary.knots": Vector(self.knots[[0, -1]])}
        return learned(self, x, **known)


def _spline_knots(values: Vector, inner_count: int, inner: Vector | None, outer: Vector | None, degree: int) -> Floats:
    """Inner knots, given or at quantiles, between boundary knots repeated `degree + 1` times."""
    x = _one_column(values)
    x = x[np.isfinite(x)]
    knots, boundary = (None if given is None else given.numbers() for given in (inner, outer))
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


@splines("bs")
def bs(
    x: Vector,
    df: int | None = None,
    knots: Vector | None = None,
    degree: int = 3,
    intercept: bool = False,
    boundary_knots: Vector | None = None,
) -> Vector:
    if degree < 1:
        raise FormulaError("the degree must be at least 1.")
    inner_count = 0 if df is None or knots is not None else df - degree - intercept
    all_knots = _spline_knots(x, inner_count, knots, boundary_knots, degree)
    return Spline(
        all_knots, degree, np.eye(len(all_knots) - degree - 1)[:, 0 if intercept else 1 :], natural=False
    ).basis(x)


@splines("ns")
def ns(
    x: Vector,
    df: int | None = None,
    knots: Vector | None = None,
    intercept: bool = False,
    boundary_knots: Vector | None = None,
) -> Vector:
    from scipy.interpolate import BSpline

    inner_count = 0 if df is None or knots is not None else df - 1 - intercept
    all_knots = _spline_knots(x, inner_count, knots, boundary_knots, 3)
    kept = np.eye(len(all_knots) - 4)[:, 0 if intercept else 1 :]
    curvature = BSpline(all_knots, kept, 3)(all_knots[[0, -1]], nu=2)
    straight_at_ends = np.linalg.qr(curvature.T, mode="complete")[0][:, 2:]
    return Spline(all_knots, 3, kept @ straight_at_ends, natural=True).basis(x)
