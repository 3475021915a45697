"""Matrices and linear algebra."""

import functools
import math
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.language.assigning import replaced
from rlearn.language.factors import to_factor
from rlearn.language.frames import columns_of, frame_as_matrix, frame_of
from rlearn.language.indexing import subset
from rlearn.language.looping import as_function
from rlearn.language.operators import OPERATORS
from rlearn.language.properties import as_array, set_dimnames
from rlearn.language.registry import VOCABULARY, Labels, base, items, stats
from rlearn.language.series import bound, is_series
from rlearn.language.values import (
    NA,
    RError,
    Vector,
    check_lengths,
    checked_length,
    common_kind,
    marked,
    matrix_of,
    record_of,
    recycled,
    vec,
)
from rlearn.random.stream import stream
from rlearn.report.layout import row_names
from rlearn.syntax.deparse import is_syntactic


@base("matrix")
def matrix(
    data: Vector = NA,
    nrow: int | None = None,
    ncol: int | None = None,
    byrow: bool = False,
    dimnames: Vector | None = None,
) -> Vector:
    if nrow is None:
        nrow = -(-data.size // (ncol or 1))
    ncol = -(-data.size // max(nrow, 1)) if ncol is None else ncol
    data = Vector(data.texts(), "character") if data.levels is not None else data if data.size else NA
    values = recycled(data.values, checked_length(nrow * ncol))
    result = Vector(values.reshape(nrow, ncol) if byrow else values, data.kind, dim=(nrow, ncol))
    return result if dimnames is None else set_dimnames(result, dimnames)


@base("array")
def array(data: Vector = NA, dim: Vector | None = None, dimnames: Vector | None = None) -> Vector:
    extents = (data.size,) if dim is None else tuple(map(int, dim.values))
    result = Vector(recycled(data.values, checked_length(math.prod(extents))), data.kind, dim=extents)
    return result if dimnames is None else set_dimnames(result, dimnames)


def as_numeric_matrix(x: Any) -> Vector:
    """A matrix as R's compiled code reads it: text, and a frame's factors, become numbers or NA."""
    matrix = as_matrix(x)
    if matrix.kind != "character":
        return matrix
    return matrix.but(matrix.converted("double"), kind="double")


@base("as.matrix")
def as_matrix(x: Any) -> Vector:
    x = as_array(x)
    if x.classes == ("dist",):
        square = x.__rlearn__().to_frame()
        return matrix_of(square.to_numpy(), rows=(labels := row_names(square.index)), columns=labels)
    if x.is_matrix:
        return x.but(classes=()) if x.classes == ("dgCMatrix",) else x
    x = Vector(x.texts(), "character", names=x.names) if x.levels is not None else x
    return matrix_of(x.values[:, None], x.kind, x.labels)


@base("data.matrix")
def data_matrix(frame: Any) -> Vector:

    if not isinstance(frame, pd.DataFrame):
        return as_matrix(frame)
    columns = [to_factor(column) if column.kind == "character" else column for column in columns_of(frame)]
    return frame_as_matrix(frame_of(frame.columns, [Vector(c.values, c.kind) for c in columns], frame.index))


@base("t")
def t(x: Any) -> Vector:
    x = as_array(x)
    if len(x.dim or ()) < 2:
        titles = x.titles and ("", *x.titles)
        return x.but(dim=(1, x.size), dimnames=(None, x.labels), titles=titles, names=None)
    return x.but(
        x.grid.T, dim=x.grid.shape[::-1], dimnames=x.dimnames and x.dimnames[::-1], titles=x.titles and x.titles[::-1]
    )


@base("drop")
def drop(x: Vector) -> Any:

    return subset(x, *[slice(None)] * len(x.dim)) if x.dim else x


@base("diag")
def diag(x: Vector = Vector([1]), nrow: int | None = None, ncol: int | None = None) -> Vector:
    if x.is_matrix:
        count, rows, columns = min(x.grid.shape), x.axis(0), x.axis(1)
        agree = rows is not None and columns is not None and (rows[:count] == columns[:count]).all()
        return Vector(x.grid.diagonal(), x.kind, names=rows[:count] if agree else None)  # type: ignore[index]
    if x.size == 1 and nrow is None:
        x, nrow = Vector([1]), int(x)
    shape = (nrow or x.size, ncol or nrow or x.size)
    checked_length(math.prod(shape))
    grid = np.zeros(shape)
    np.fill_diagonal(grid, x.numbers())
    return matrix_of(grid, x.kind)


@base("diag<-")
def set_diag(x: Vector, value: Any) -> Any:

    return replaced(x, (Vector(np.arange(min(x.grid.shape)) * (len(x.grid) + 1) + 1),), value)


def _places(axis: int, x: Any) -> Vector:
    return matrix_of(np.indices(as_matrix(x).grid.shape)[axis] + 1, "integer")


def _triangle(sign: int, x: Any, diag: bool = False) -> Vector:
    return matrix_of(sign * (_places(0, x).grid - _places(1, x).grid) + diag > 0, "logical")


base("row")(functools.partial(_places, 0))
base("col")(functools.partial(_places, 1))
base("lower.tri")(functools.partial(_triangle, 1))
base("upper.tri")(functools.partial(_triangle, -1))


def _totals(axis: int, average: bool, x: Any, na_rm: bool = False) -> Vector:
    if not (table := as_array(x)).is_matrix:
        raise RError("Sums and means of rows or columns need a matrix or a data frame.")
    grid = table.numbers().reshape(table.grid.shape, order="F")
    sums = (np.nansum if na_rm else np.sum)(grid, axis=1 - axis, dtype=np.longdouble)
    if average:
        sums = marked(sums / ((~np.isnan(grid)).sum(axis=1 - axis) if na_rm else grid.shape[1 - axis]), sums)
    return Vector(sums, names=table.axis(axis))


for _axis, _side in enumerate(("row", "col")):
    base(f"{_side}Sums")(functools.partial(_totals, _axis, False))
    base(f"{_side}Means")(functools.partial(_totals, _axis, True))


@base("max.col")
def max_col(m: Any, ties_method: str = "random") -> Vector:
    """As in R, near ties are settled by the random stream, going along each row."""
    ties_method, grid = choose("ties.method", ties_method, ("random", "first", "last")), as_matrix(m).grid
    is_whole, winners = ~np.isnan(grid).any(axis=1), np.full(len(grid), np.nan)
    if ties_method == "random":
        winners[is_whole] = [_drawn_winner(row) for row in grid[is_whole].tolist()]
    elif ties_method == "first":
        winners[is_whole] = grid[is_whole].argmax(axis=1) + 1
    else:
        winners[is_whole] = grid.shape[1] - grid[is_whole, ::-1].argmax(axis=1)
    return Vector(winners, "integer")


def _drawn_winner(row: list[float]) -> int:
    tolerance = 1e-5 * max((abs(value) for value in row if math.isfinite(value)), default=0)
    best, top, ties = 1, row[0], 1
    for column, value in enumerate(row[1:], 2):
        if value > top + tolerance:
            best, top, ties = column, value, 1
        elif value >= top - tolerance:
            ties += 1
            best = column if ties * stream().uniform(1)[0] < 1 else best
    return best


def _square(x: Any) -> Vector:
    x = as_matrix(x)
    if len(set(x.grid.shape)) > 1 or not np.isfinite(x.numbers()).all():
        raise RError(
            f"A square matrix of finite numbers is needed, and this one is {' x '.join(map(str, x.grid.shape))}."
        )
    return x


@base("solve")
def solve(a: Any, b: Any = None, tol: float = float(np.finfo(float).eps)) -> Vector:
    if "qr" in getattr(a, "classes", ()):
        return VOCABULARY["qr.solve"].function(a, b)
    a = _square(a)
    if not np.linalg.cond(a.grid, 1) * tol < 1:
        raise RError("The matrix is singular, so it has no inverse.")
    if b is None:
        return matrix_of(np.linalg.inv(a.grid), rows=a.axis(1), columns=a.axis(0))
    if len((b := as_array(b)).grid) != len(a.grid):
        raise RError(f"b needs {len(a.grid)} rows, not {len(b.grid)}.")
    solution = np.linalg.solve(a.grid, b.grid)
    return matrix_of(solution, rows=a.axis(1), columns=b.axis(1)) if b.is_matrix else Vector(solution, names=a.axis(1))


base("det")(lambda x: np.linalg.det(_square(x).grid))
base("crossprod")(lambda x, y=None: t(as_matrix(x)) @ as_matrix(x if y is None else y))  # type: ignore[operator]
base("tcrossprod")(lambda x, y=None: as_matrix(x) @ t(as_matrix(x if y is None else y)))  # type: ignore[operator]


@base("chol")
def chol(x: Any) -> Vector:
    try:
        return _square(x).shaped(np.linalg.cholesky(_square(x).grid.T).T)
    except np.linalg.LinAlgError:
        raise RError("The matrix is not positive definite.") from None


@base("eigen")
def eigen(x: Any, symmetric: bool | None = None, only_values: bool = False) -> Vector:
    from scipy import linalg

    grid = _square(x).grid
    if np.allclose(grid, grid.T, rtol=2e-14, atol=0) if symmetric is None else symmetric:
        values, vectors = linalg.eigh(grid, driver="evr")
        order = np.arange(len(values))[::-1]
    else:
        values, vectors = np.linalg.eig(grid)
        if np.iscomplexobj(values):
            raise RError("The eigenvalues are complex, and rlearn has no complex numbers.")
        order = np.argsort(-np.abs(values), kind="stable")
    if only_values:
        return record_of({"values": Vector(values[order]), "vectors": None})
    return record_of({"values": Vector(values[order]), "vectors": matrix_of(vectors[:, order])}, classes=("eigen",))


@base("svd")
def svd(x: Any, nu: int | None = None, nv: int | None = None) -> Vector:
    grid = as_matrix(x).grid
    rank = min(grid.shape)
    nu, nv = (rank if count is None else count for count in (nu, nv))
    u, d, vt = np.linalg.svd(grid, full_matrices=max(nu, nv) > rank)
    fields = {"d": Vector(d), "u": matrix_of(u[:, :nu]), "v": matrix_of(vt[:nv].T)}
    return record_of({name: value for name, value in fields.items() if value.size})


@base("outer")
def outer(x: Vector, y: Vector, fun: Any = "*", **options: Any) -> Vector:
    checked_length(x.size * y.size)
    values = vec(as_function(fun)(x.like(np.tile(x.values, y.size)), y.like(np.repeat(y.values, x.size)), **options))
    if values.size != x.size * y.size:
        raise RError("The function of outer must give one value for each pair.")
    extents = (*(x.dim or [x.size]), *(y.dim or [y.size]))
    labels = [side.axis(axis) if side.dim else side.names for side in (x, y) for axis in range(len(side.dim or [0]))]
    return Vector(values.values, values.kind, dim=extents, dimnames=labels)


OPERATORS["%o%"] = outer


@base("sweep")
def sweep(x: Any, margin: Vector, stats: Any, fun: Any = "-") -> Any:
    shape = as_array(x).dim or as_matrix(x).grid.shape
    swept = [int(axis) - 1 for axis in margin.values]
    axes = [*swept, *(axis for axis in range(len(shape)) if axis not in swept)]
    values = recycled(as_array(stats).numbers(), math.prod(shape)).reshape([shape[axis] for axis in axes], order="F")
    return as_function(fun)(x, Vector(values.transpose(np.argsort(axes)), dim=shape))


@stats("cov2cor")
def cov2cor(v: Vector) -> Vector:
    return v.shaped(v.grid / np.sqrt(np.outer(v.grid.diagonal(), v.grid.diagonal())))


@base("norm")
def norm(x: Any, type: str = "O") -> Any:
    grid = as_matrix(x).grid
    orders: dict[str, Any] = {"O": 1, "1": 1, "I": np.inf, "F": "fro", "E": "fro", "2": 2}
    return np.abs(grid).max() if type.upper() == "M" else np.linalg.norm(grid, orders[type.upper()])


def _column_names(x: Vector) -> list[str]:
    return [""] * x.grid.shape[1] if (names := x.axis(1)) is None else names.tolist()


def side_by_side(pairs: list[tuple[str, Any]]) -> Vector | None:
    """Vectors and matrices side by side."""
    vectors = [(name, vec(value)) for name, value in pairs]
    parts = [(name, x.but(levels=None, classes=())) for name, x in vectors if x.size or x.is_matrix]
    if not parts:
        return None
    check_lengths(*(x for _, x in parts))
    heights = {len(x.grid) for _, x in parts if x.is_matrix}
    if len(heights) > 1:
        raise RError(f"The matrices do not fit together: their sizes are {sorted(heights)}.")
    height = heights.pop() if heights else max(x.size for _, x in parts)
    kind = common_kind(x for _, x in parts)
    values = np.concatenate(
        [x.converted(kind) if x.is_matrix else recycled(x.converted(kind), height) for _, x in parts]
    )
    names = [n for name, x in parts for n in (_column_names(x) if x.is_matrix else [name])]
    labels = [x.axis(0) for _, x in parts if x.is_matrix] + [
        x.labels for _, x in parts if x.size == height and not x.is_matrix
    ]
    rows = next((found for found in labels if found is not None), None)
    return Vector(values, kind, dim=(height, len(names)), dimnames=(rows, names if any(names) else None))


@base("cbind", spelled="all", gives_frame="if given one", pure="by row")
def cbind(
    *dots: Any, called: Labels = None, strings_as_factors: bool = False, deparse_level: int = 1, **named: Any
) -> Any:
    if any(isinstance(value, pd.DataFrame) for _, value in items(dots, named)):
        return VOCABULARY["cbind.data.frame"].function(
            *dots, strings_as_factors=strings_as_factors, called=called, **named
        )
    if any(is_series(value) for _, value in items(dots, named)):  # matched by time
        return bound([(name, vec(part)) for name, part in items(dots, named, called) if part is not None])
    symbols = [label if is_syntactic(label) else "" for label in called or ()]  # only a plain name labels a column
    return side_by_side(items(dots, named, symbols if deparse_level else None))
