"""Principal axes (Hotelling, 1933) and classical scaling (Torgerson, 1952), with the signs that LAPACK gives R."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from rlearn.arrays import Floats

_CELLS_WORTH_CONDENSING = 500_000


def principal_axes(chunks: Callable[[], Iterable[Floats]], rows: int, width: int) -> tuple[Floats, Floats]:
    """The singular values and right vectors of the matrix whose runs of rows `chunks()` yields."""
    if rows * width > _CELLS_WORTH_CONDENSING and rows > 2 * width:
        matrix = _condensed(chunks, width)
    else:
        matrix = np.concatenate([chunk.copy() for chunk in chunks()])
    _, sizes, axes = np.linalg.svd(matrix, full_matrices=False)
    return sizes, axes.T


def _condensed(chunks: Callable[[], Iterable[Floats]], width: int) -> Floats:
    """The first `width` rows, above a square with the cross-products of all the others.

    LAPACK decomposes a tall matrix through its Householder triangle. Rotating the rows below the pivots changes
    nothing in that triangle, so these few rows have the axes of the whole, signs included.
    """
    top = np.empty((width, width))

    def lower_rows() -> Iterator[Floats]:
        filled = 0
        for chunk in chunks():
            taken = min(width - filled, len(chunk))
            top[filled : filled + taken] = chunk[:taken]
            filled += taken
            yield chunk[taken:]

    values, axes = np.linalg.eigh(sum(part.T @ part for part in lower_rows()))
    if values[0] > 1e-6 * values[-1]:  # otherwise cross-products lose digits of the smallest component
        return np.vstack([top, (axes * np.sqrt(values)).T])
    triangles = [np.linalg.qr(part, mode="r") for part in lower_rows() if len(part)]
    return np.vstack([top, *triangles])


def classical_scaling(distances: Floats, k: int) -> tuple[Floats, Floats, Floats]:
    """Torgerson's eigenvalues, the first k vectors, and each row's mean square."""
    products = np.square(distances, out=distances)
    means = products.mean(axis=0)
    products -= means
    products -= (means - means.mean())[:, None]
    products *= -0.5
    return *_spectrum(products, k), means


def _spectrum(symmetric: Floats, k: int) -> tuple[Floats, Floats]:
    """All eigenvalues from the largest down, and the first k vectors.

    These are the three steps of LAPACK's dsyevr, and so give its signs, but the last is taken for k vectors only.
    """
    from scipy.linalg import eigh_tridiagonal, lapack

    n = len(symmetric)
    room = int(lapack.dsyevr_lwork(n, lower=True)[0]) - 5 * n  # what dsyevr leaves this step, which sets its rounding
    reflectors, diagonal, beside, factors, _ = lapack.dsytrd(symmetric, lower=True, lwork=room)
    try:
        values, vectors = eigh_tridiagonal(diagonal, beside, lapack_driver="stemr")
    except np.linalg.LinAlgError:  # rare, and dsyevr too then turns to bisection
        values, vectors = eigh_tridiagonal(diagonal, beside, lapack_driver="stebz")
    vectors = vectors[:, ::-1][:, :k].copy()
    vectors[1:] = lapack.dormqr("L", "N", reflectors[1:, :-1], factors, vectors[1:], lwork=k)[0]
    return values[::-1], vectors
