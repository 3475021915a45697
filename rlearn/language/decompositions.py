"""The QR decomposition, triangular systems and other linear algebra.

`qr` is Householder's, stored as the LINPACK Users' Guide (1979, chapter 9) describes, with R's documented pivoting.
"""

import functools
from typing import Any

import numpy as np

from rlearn.arrays import Floats
from rlearn.language.host import host
from rlearn.language.indexing import field
from rlearn.language.matrices import as_matrix, svd
from rlearn.language.operators import OPERATORS
from rlearn.language.properties import as_array
from rlearn.language.registry import base
from rlearn.language.values import Integer, RError, Vector, is_data, matrix_of, record_of, vec


def _numbers(x: Any) -> Floats:
    table = as_matrix(x)
    return np.array(table.numbers().reshape(table.grid.shape, order="F"))


@base("qr")
def qr(x: Any, tol: float = 1e-7) -> Vector:
    """A column that the earlier ones nearly span moves to the end."""
    if not is_data(x):  # a fitted model's is that of its weighted design
        weights = host.field_of(x, "weights")
        x = host.field_of(x, "x") * Vector(1 if weights is None else np.sqrt(vec(weights).values))
    table, work = as_matrix(x), _numbers(x)
    if not np.isfinite(work).all():
        raise RError("qr needs finite numbers.")
    rows, width = work.shape
    least = tol * np.linalg.norm(work, axis=0)
    least[least == 0] = tol
    pivot, leading, rank = np.arange(width), np.zeros(width), width
    for step in range(min(rows, width)):
        while step < rank and np.linalg.norm(work[step:, step]) < least[pivot[step]]:
            work[:, step:] = np.roll(work[:, step:], -1, axis=1)
            pivot[step:] = np.roll(pivot[step:], -1)
            rank -= 1
        leading[step] = _reflect(work[step:, step:])
    names = None if table.axis(1) is None else table.axis(1)[pivot]  # type: ignore[index]
    fields = {"qr": matrix_of(work, rows=table.axis(0), columns=names), "rank": Integer(min(rank, rows))}
    return record_of(fields | {"qraux": Vector(leading), "pivot": Vector(pivot + 1, "integer")}, classes=("qr",))


def _reflect(block: Floats) -> float:
    """Clear the first column, in place, and leave the reflection's vector there. Returns its first element."""
    length = float(np.linalg.norm(block[:, 0]))
    if len(block) == 1 or not length:
        return length
    length = -length if block[0, 0] < 0 else length
    vector = block[:, 0] / length
    vector[0] += 1
    block[:, 1:] -= np.outer(vector, vector @ block[:, 1:] / vector[0])
    block[:, 0] = vector
    block[0, 0] = -length
    return float(vector[0])


class _Factors:
    """The parts of what `qr` gives."""

    def __init__(self, decomposition: Any) -> None:
        if "qr" not in getattr(decomposition, "classes", ()):
            raise RError("A QR decomposition is needed here. Call qr first.")
        self.table, self.rank = vec(field(decomposition, "qr")), int(field(decomposition, "rank"))
        self.leading = vec(field(decomposition, "qraux")).values
        self.pivot = vec(field(decomposition, "pivot")).values.astype(np.intp) - 1

    def rotated(self, y: Floats, transposed: bool) -> Floats:
        """Q y, or Q'y, in place."""
        if len(y) != self.table.rows:
            raise RError(f"y needs {self.table.rows} rows, not {len(y)}.")
        steps = range(min(self.rank, len(y) - 1))
        for step in steps if transposed else reversed(steps):
            vector = np.append(self.leading[step], self.table.grid[step + 1 :, step])
            y[step:] -= np.outer(vector, vector @ y[step:] / vector[0])
        return y


@base("qr.Q")
def qr_q(qr: Any, complete: bool = False) -> Vector:
    factors = _Factors(qr)
    rows, width = factors.table.grid.shape
    return matrix_of(factors.rotated(np.eye(rows, rows if complete else min(rows, width)), False))


@base("qr.R")
def qr_r(qr: Any, complete: bool = False) -> Vector:
    table = _Factors(qr).table
    kept = slice(None if complete else min(table.grid.shape))
    rows = None if table.axis(0) is None else table.axis(0)[kept]  # type: ignore[index]
    return matrix_of(np.triu(table.grid)[kept], rows=rows, columns=table.axis(1))


@base("qr.coef")
def qr_coef(qr: Any, y: Any) -> Vector:
    from scipy.linalg import solve_triangular

    factors, y = _Factors(qr), as_array(y)
    rank, effects = factors.rank, factors.rotated(_numbers(y), True)
    estimates = np.full((len(factors.pivot), effects.shape[1]), np.nan)
    estimates[factors.pivot[:rank]] = solve_triangular(factors.table.grid[:rank, :rank], effects[:rank])
    names = factors.table.axis(1)
    names = None if names is None else names[np.argsort(factors.pivot)]
    return matrix_of(estimates, rows=names, columns=y.axis(1)) if y.is_matrix else Vector(estimates, names=names)


@base("qr.solve")
def qr_solve(a: Any, b: Any = None, tol: float = 1e-7) -> Vector:
    decomposition = a if "qr" in getattr(a, "classes", ()) else qr(a, tol)
    factors = _Factors(decomposition)
    if factors.rank < min(factors.table.grid.shape):
        raise RError("The matrix is singular, so the system has no single solution.")
    identity = matrix_of(np.eye(factors.table.rows), columns=factors.table.axis(0))
    solution = qr_coef(decomposition, identity if b is None else b)
    return solution.but(np.nan_to_num(solution.values))


def _rotation(transposed: bool, qr: Any, y: Any) -> Vector:
    return as_array(y).shaped(_Factors(qr).rotated(_numbers(y), transposed))


def _projection(onto_columns: bool, qr: Any, y: Any) -> Vector:
    factors = _Factors(qr)
    effects = factors.rotated(_numbers(y), True)
    effects[slice(factors.rank, None) if onto_columns else slice(factors.rank)] = 0
    return as_array(y).shaped(factors.rotated(effects, False))


base("qr.qy")(functools.partial(_rotation, False))
base("qr.qty")(functools.partial(_rotation, True))
base("qr.fitted")(functools.partial(_projection, True))
base("qr.resid")(functools.partial(_projection, False))


@base("backsolve")
def backsolve(r: Any, x: Any, k: int | None = None, upper_tri: bool = True, transpose: bool = False) -> Vector:
    from scipy.linalg import solve_triangular

    triangle = _numbers(r)
    size = k or triangle.shape[1]
    if size > min(len(triangle), len(_numbers(x))) or not triangle.diagonal()[:size].all():
        raise RError(f"A triangular system needs {size} rows on each side, and no zero on the diagonal.")
    solution = solve_triangular(triangle[:size, :size], _numbers(x)[:size], int(transpose), not upper_tri)
    return matrix_of(solution) if as_array(x).is_matrix else Vector(solution)


@base("forwardsolve")
def forwardsolve(l: Any, x: Any, k: int | None = None, upper_tri: bool = False, transpose: bool = False) -> Vector:  # noqa: E741
    return backsolve(l, x, k, upper_tri, transpose)


@base("chol2inv")
def chol2inv(x: Any) -> Vector:
    inverse = backsolve(x, matrix_of(np.eye(_numbers(x).shape[1]))).grid
    return matrix_of(inverse @ inverse.T)


@base("kronecker")
def kronecker(x: Any, y: Any) -> Vector:
    return matrix_of(np.kron(_numbers(x), _numbers(y)))


OPERATORS["%x%"] = kronecker


@base("determinant")
def determinant(x: Any, logarithm: bool = True) -> Vector:
    grid = _numbers(x)
    if grid.shape[0] != grid.shape[1]:
        raise RError("A determinant needs a square matrix.")
    sign, size = np.linalg.slogdet(grid)
    modulus = Vector([size if logarithm else np.exp(size)], extras={"logarithm": logarithm})
    return record_of({"modulus": modulus, "sign": Integer(sign or 1)}, classes=("det",))


@base("isSymmetric")
def is_symmetric(object: Vector, tol: float = 100 * 2.0**-52) -> bool:
    if not object.is_matrix or object.grid.shape[0] != object.grid.shape[1]:
        return False
    rows, columns = (None if object.axis(axis) is None else list(object.axis(axis)) for axis in (0, 1))  # type: ignore[arg-type]
    return rows == columns and bool(np.allclose(object.grid, object.grid.T, rtol=tol, atol=tol, equal_nan=True))


@base("La.svd")
def transposed_svd(x: Any) -> Vector:
    d, u, v = svd(x).values
    return record_of({"d": d, "u": u, "vt": matrix_of(v.grid.T)})
