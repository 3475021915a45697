"""Least squares by a row-blocked QR decomposition, with R's rule for aliased columns.

It follows Golub and Van Loan, Matrix Computations (2013), chapter 5, and LINPACK (Dongarra et al., 1979).

The rows are folded into one small triangular factor of [X, y]. Any choice of columns is then solved from that factor,
without another pass over the data. For many well-conditioned rows, it is the Cholesky factor of the cross-products.
"""

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rlearn.arrays import Floats, Integers

TOLERANCE = 1e-7
MANY_COLUMNS = 200  # up to here, a run of rows is too little work to share among BLAS threads
MANY_ROWS = 10_000  # from here, cross-products save time
_FEW_COLUMNS = 40
_WORST_CONDITION = 300  # cross-products lose its square in accuracy, which leaves eleven digits
_UNDERFLOWING = 1e-280  # a smaller sum of squares may have lost digits in its terms


def weighted(chunks: Iterable[tuple[slice, Floats]], y: Floats, weights: Floats | None) -> Iterator[Floats]:
    """Runs of rows with y in their spare last column, and each row scaled by the root of its weight."""
    for rows, chunk in chunks:
        chunk[:, -1] = y[rows]
        if weights is not None:
            chunk *= np.sqrt(weights[rows])[:, None]
        yield chunk


def triangular_factor(chunks: Iterable[Floats], factor: Floats | None = None) -> Floats:
    """R of the QR decomposition of column-major chunks stacked under `factor`. The chunks are overwritten."""
    from scipy.linalg import lapack

    factor = None if factor is None else factor.copy(order="F")
    for chunk in chunks:
        width = chunk.shape[1]
        if factor is None:
            factor = _upper(chunk)
        elif len(factor) < width:
            factor = _upper(np.asfortranarray(np.vstack([factor, chunk])))
        else:
            block = min(width, 4 if width < 64 else 32)
            factor = lapack.dtpqrt(0, block, factor, chunk, overwrite_a=True, overwrite_b=True)[0]
    assert factor is not None
    return factor


def factor_from_products(products: Floats) -> Floats | None:
    """The triangular factor of X from X'X, unless X is too ill-conditioned for that."""
    from scipy.linalg import lapack

    r, failed = lapack.dpotrf(products)
    if failed or not np.isfinite(r).all() or products.diagonal().min(initial=1) < _UNDERFLOWING:
        return None
    return r if np.linalg.cond(r / np.sqrt(products.diagonal())) <= _WORST_CONDITION else None


@np.errstate(over="ignore", invalid="ignore")
def factor_of_many_rows(chunks: Callable[[], Iterator[Floats]]) -> Floats:
    """`triangular_factor`, by cross-products if the condition allows. A poor one mostly shows in the first chunk."""
    products = (chunk.T @ chunk for chunk in chunks())
    first = next(products)
    seen = first.diagonal() > 0  # a rare level may come later
    if seen.any() and factor_from_products(first[np.ix_(seen, seen)]) is not None:
        factor = factor_from_products(sum(products, first))
        if factor is not None:
            return factor
    return triangular_factor(chunks())


def _upper(matrix: Floats) -> Floats:
    from scipy.linalg import lapack

    packed = lapack.dgeqrf(matrix, lwork=32 * matrix.shape[1], overwrite_a=True)[0]
    return np.triu(packed[: matrix.shape[1]])


@dataclass(frozen=True, eq=False)
class Solution:
    """A least-squares fit on `width` columns, of which those in `kept` are not aliased.

    `r` is the triangular factor of the kept columns. The square of each of the `effects` is the sum of squares that
    its column explains after those before it. `aliased_effects` are the effects of the aliased columns as responses.
    """

    width: int
    kept: Integers
    r: Floats
    effects: Floats
    rss: float
    aliased_effects: Floats

    @property
    def rank(self) -> int:
        return len(self.kept)

    @functools.cached_property
    def coefficients(self) -> Floats:
        """NaN for an aliased column."""
        return self.spread(self.back_substitute(self.effects), np.nan)

    @functools.cached_property
    def inverse(self) -> Floats:
        """The inverse of `r`. The unscaled covariance of the estimates is `inverse @ inverse.T`."""
        from scipy.linalg import lapack

        return lapack.dtrtri(self.r)[0] if self.rank else self.r

    def back_substitute(self, effects: Floats) -> Floats:
        from scipy.linalg import lapack

        return lapack.dtrtrs(self.r, effects)[0] if self.rank else effects

    def spread(self, values: Floats, fill: float = 0.0) -> Floats:
        """Rows that belong to the kept columns, placed among all columns."""
        full = np.full((self.width, *values.shape[1:]), fill)
        full[self.kept] = values
        return full


def solve(factor: Floats, columns: Integers | None = None, tolerance: float = TOLERANCE) -> Solution:
    """Regress the last column of a triangular factor on `columns`, by default on all before it.

    As in R, columns are taken from left to right, and one is aliased when the earlier ones leave less than
    `tolerance` of its length unexplained.
    """
    r = factor if columns is None else _upper(np.asfortranarray(factor[:, np.append(columns, -1)]))
    width, least = r.shape[1] - 1, _least_lengths(r, tolerance)
    if len(r) >= width and (np.abs(r.diagonal()[:width]) > least).all():
        return _solution(r, np.arange(width))
    r = r.copy(order="F")
    kept, _ = _reflect(r, least, triangular=True)
    return _solution(r, kept)


def is_course_sized(rows: int, width: int) -> bool:
    return width <= _FEW_COLUMNS and rows * (width + 1) <= 50_000


def solve_with_residuals(matrix: Floats) -> tuple[Solution, Floats]:
    """Regress the last column of a small column-major matrix on the others, overwriting it.

    The operations are LINPACK's (Dongarra et al., 1979, chapter 9), one for one, so the rounding errors are R's too.
    That shows: course data often have a result such as 205.35, which prints as 205.3 or 205.4 by its last bit.
    """
    from scipy.linalg.blas import daxpy, ddot

    kept, reflections = _reflect(matrix, _least_lengths(matrix, TOLERANCE), triangular=False)
    solution, residuals = _solution(matrix, kept), matrix[:, -1].copy()
    residuals[: len(kept)] = 0
    for row, vector in reversed(reflections):
        daxpy(vector, residuals[row:], a=-ddot(vector, residuals[row:]) / vector[0])
    return replace(solution, rss=math.fsum((residuals**2).tolist())), residuals


def rotate(matrix: Floats, width: int, triangular: bool) -> Integers:
    """Turn a column-major matrix, in place, into coordinates along its first `width` columns and then the rest.

    Returns those of the first columns that are not aliased. Each has one row of the result, in order.
    """
    return _reflect(matrix, _least_lengths(matrix, TOLERANCE)[:width], triangular)[0]


def _least_lengths(matrix: Floats, tolerance: float) -> Floats:
    from scipy.linalg.blas import dnrm2

    return tolerance * np.array([dnrm2(column) for column in matrix.T[:-1]])


def _solution(r: Floats, kept: Integers) -> Solution:
    width, rank = r.shape[1] - 1, len(kept)
    aliased = r[:rank, :0] if rank == width else np.delete(r[:rank, :width], kept, axis=1)
    remainder = r[rank:, -1]
    return Solution(width, kept, np.triu(r[:rank, kept]), r[:rank, -1].copy(), float(remainder @ remainder), aliased)


def _reflect(matrix: Floats, least: Floats, triangular: bool) -> tuple[Integers, list[tuple[int, Floats]]]:
    """Make the columns that are not aliased triangular, in place. Returns them and the Householder reflections.

    A matrix that was `triangular` already has nothing below the diagonal to reflect.
    """
    from scipy.linalg.blas import daxpy, ddot, dnrm2

    kept: list[int] = []
    reflections = []
    for column in range(len(least)):
        block = matrix[len(kept) : column + 1 if triangular else None, column:]
        if not len(block) or (length := dnrm2(block[:, 0])) <= least[column]:
            continue
        if len(block) > 1:
            length = -length if block[0, 0] < 0 else length
            vector = block[:, 0] * (1 / length)
            vector[0] += 1
            if block.shape[1] > _FEW_COLUMNS + 1:
                block -= np.outer(vector, vector @ block / vector[0])
            else:
                for other in block.T[1:]:
                    daxpy(vector, other, a=-ddot(vector, other) / vector[0])
            block[0, 0] = -length
            reflections.append((len(kept), vector))
        kept.append(column)
    return np.array(kept, dtype=np.intp), reflections
