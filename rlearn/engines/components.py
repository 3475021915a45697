"""Principal axes, and classical scaling."""

from collections.abc import Callable, Iterable

import numpy as np

from rlearn.arrays import Floats

_CELLS_WITH_R_SIGNS = 500_000


def oriented(axes: Floats) -> Floats:
    """Each column turned so that its largest entry is positive."""
    return axes * np.where(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])] < 0, -1, 1)


def principal_axes(chunks: Callable[[], Iterable[Floats]], rows: int, width: int) -> tuple[Floats, Floats]:
    """The singular values and right vectors of the matrix whose runs of rows `chunks()` yields.

    Small data go through LAPACK as in R, which gives R's signs. Tall data use their cross-products, unless those
    would lose digits of the smallest component.
    """
    small = rows * width <= _CELLS_WITH_R_SIGNS
    if not small and rows > width:
        values, axes = np.linalg.eigh(sum(chunk.T @ chunk for chunk in chunks()))
        if values[0] > 1e-6 * values[-1]:
            return np.sqrt(values[::-1]), oriented(axes[:, ::-1])
    parts = [chunk.copy() if small or rows <= width else np.linalg.qr(chunk, mode="r") for chunk in chunks()]
    _, sizes, axes = np.linalg.svd(np.concatenate(parts), full_matrices=False)
    return sizes, axes.T if small else oriented(axes.T)


def classical_scaling(distances: Floats, k: int) -> tuple[Floats, Floats, Floats]:
    """Torgerson's eigenvalues (all of them for up to 2,000 rows, else k), k vectors, and each row's mean square."""
    from scipy.linalg import eigh
    from scipy.sparse.linalg import eigsh

    products = np.square(distances, out=distances)
    means = products.mean(axis=0)
    products -= means
    products -= (means - means.mean())[:, None]
    products *= -0.5
    if len(products) <= 2000:
        values, vectors = eigh(products, driver="evr")
        return values[::-1], vectors[:, ::-1][:, :k], means
    values, vectors = eigsh(products, k, which="LA", v0=np.random.default_rng(0).normal(size=len(products)))
    return values[::-1], oriented(vectors[:, ::-1]), means
