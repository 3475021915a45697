"""Weighted covariances, Mahalanobis distances, canonical correlations and the pseudo-inverse."""

from typing import Any

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.registry import package, stats
from rlearn.language.values import Integer, RError, Vector, matrix_of, record_of, recycled
from rlearn.r.statistics.common import as_rows


def _finite(x: Any, user: str) -> Vector:
    matrix = as_numeric_matrix(x)
    if not np.isfinite(matrix.values).all():
        raise RError(f"{user} needs numbers that are neither missing nor infinite.")
    return matrix


def _centre(center: Vector, rows: Floats, shares: Floats | None = None) -> Floats:
    """From TRUE, FALSE or the centre itself."""
    if center.kind != "logical":
        return recycled(center.numbers(), rows.shape[1])
    if not center:
        return np.zeros(rows.shape[1])
    if shares is None:
        return rows.mean(axis=0, dtype=np.longdouble).astype(float)
    return (rows * shares[:, None]).sum(axis=0, dtype=np.longdouble).astype(float)


@stats("mahalanobis")
def mahalanobis(x: Any, center: Vector, cov: Any, inverted: bool = False) -> Vector:
    rows, spread = as_rows(x), as_numeric_matrix(cov).grid
    gaps = rows.grid - _centre(center, rows.grid)
    if spread.shape != (gaps.shape[1],) * 2:
        raise RError(f"cov must be a square matrix with {gaps.shape[1]} rows, one for each column of x.")
    if not inverted and not np.linalg.cond(spread, 1) < 1 / np.finfo(float).eps:
        raise RError("cov is singular: some column is constant, or a combination of the others.")
    precision = spread if inverted else np.linalg.inv(spread)
    return Vector((gaps @ precision * gaps).sum(axis=1, dtype=np.longdouble), names=rows.axis(0))


@stats("cov.wt")
def cov_wt(
    x: Any,
    wt: Vector | None = None,
    cor: bool = False,
    center: Vector = Vector([1], "logical"),
    method: str = "unbiased",
) -> Vector:
    rows = _finite(x, "cov.wt")
    weights, names = np.ones(rows.rows) if wt is None else wt.numbers(), rows.axis(1)
    if len(weights) != rows.rows or (weights < 0).any() or not weights.any():
        raise RError("wt must have a weight for each row: none negative, and not all zero.")
    shares = weights / weights.sum()
    centre = _centre(center, rows.grid, shares)
    gaps = (rows.grid - centre) * np.sqrt(shares)[:, None]
    spread = gaps.T @ gaps / (1 if choose("method", method, ("unbiased", "ML")) == "ML" else 1 - shares @ shares)
    fields = {"cov": matrix_of(spread, rows=names, columns=names), "center": center, "n.obs": Integer(rows.rows)}
    if center.kind == "logical":
        fields["center"] = Vector(centre, names=names) if center else Vector([0])
    if wt is not None:
        fields["wt"] = Vector(shares, names=wt.names)
    if cor:
        deviations = np.sqrt(spread.diagonal())
        fields["cor"] = matrix_of(spread / np.outer(deviations, deviations), rows=names, columns=names)
    return record_of(fields)


@stats("cancor")
def cancor(
    x: Any, y: Any, xcenter: Vector = Vector([1], "logical"), ycenter: Vector = Vector([1], "logical")
) -> Vector:
    """From the singular values of the product of two orthonormal bases (Björck and Golub, 1973)."""
    sets = _finite(x, "cancor"), _finite(y, "cancor")
    if sets[0].rows != sets[1].rows:
        raise RError(f"x has {sets[0].rows} rows, but y has {sets[1].rows}.")
    centres = [_centre(center, rows.grid) for rows, center in zip(sets, (xcenter, ycenter), strict=True)]
    centred = [rows.grid - centre for rows, centre in zip(sets, centres, strict=True)]
    if any(np.linalg.matrix_rank(rows) < rows.shape[1] for rows in centred):
        raise RError("cancor needs columns that are not constant, or combinations of one another.")
    first, second = map(np.linalg.qr, centred)
    left, correlations, right = np.linalg.svd(first.Q.T @ second.Q)
    return record_of(
        {
            "cor": Vector(correlations),
            "xcoef": matrix_of(np.linalg.solve(first.R, left), rows=sets[0].axis(1)),
            "ycoef": matrix_of(np.linalg.solve(second.R, right.T), rows=sets[1].axis(1)),
            "xcenter": Vector(centres[0], names=sets[0].axis(1)),
            "ycenter": Vector(centres[1], names=sets[1].axis(1)),
        }
    )


@package("MASS")("ginv")
def ginv(x: Any, tol: float = 2**-26) -> Vector:
    return matrix_of(np.linalg.pinv(_finite(x, "ginv").grid, tol))
