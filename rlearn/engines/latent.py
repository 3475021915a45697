"""Regression on principal components and on partial least squares components, with its cross-validation.

Partial least squares follows the kernel algorithm of Dayal and MacGregor (1997), "Improved PLS algorithms". The
adjustment for bias follows Mevik and Cederkvist (2004), "Mean squared error of prediction estimates for PCR and PLSR".

Both methods see the data only through cross-products, so any matrix with the same cross-products, a root, can stand for
the rows. The fitting functions take a stack of such problems, one for each segment.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from rlearn.arrays import Floats, Integers

NEGLIGIBLE = 1e-11  # a component this much smaller than the data is rounding error, and predicts nothing
_CELLS_AT_ONCE = 200_000


class Components(NamedTuple):
    """Each array has a problem first and a component last. The scores are x times `projection`."""

    projection: Floats
    loadings: Floats
    y_loadings: Floats
    weights: Floats

    def coefficients(self) -> Floats:
        """By problem, column, response and number of components."""
        return np.cumsum(self.projection[:, :, None, :] * self.y_loadings[:, None, :, :], axis=3)


Algorithm: TypeAlias = Callable[[Floats, Floats, int], Components]


def _reciprocal(values: Floats, floor: Floats | float = 0) -> Floats:
    return np.divide(1, values, out=np.zeros_like(values), where=values > floor)


def principal_components(x: Floats, y: Floats, count: int) -> Components:
    """The directions in which x varies most."""
    left, sizes, right = np.linalg.svd(x, full_matrices=False)
    axes = right[:, :count].mT
    inverse_sizes = _reciprocal(sizes[:, None, :count], NEGLIGIBLE * sizes[:, None, :1])
    return Components(axes, axes, y.mT @ left[:, :, :count] * inverse_sizes, axes)


def _strongest_direction(covariances: Floats) -> Floats:
    """The unit vector of weights whose score covaries most with the responses."""
    width, responses = covariances.shape[1:]
    covariances = covariances * _reciprocal(np.abs(covariances).max(axis=(1, 2), keepdims=True))  # or squares overflow
    if responses == 1:
        direction = covariances
    elif responses < width:
        direction = covariances @ np.linalg.eigh(covariances.mT @ covariances)[1][:, :, -1:]
    else:
        direction = np.linalg.eigh(covariances @ covariances.mT)[1][:, :, -1:]
    return direction * _reciprocal(np.sqrt(direction.mT @ direction))


def partial_least_squares(x: Floats, y: Floats, count: int) -> Components:
    """Each direction covaries most with what the earlier ones left unexplained."""
    problems, _, width = x.shape
    projection, loadings, weights = np.zeros((3, problems, width, count))
    y_loadings = np.zeros((problems, y.shape[2], count))
    covariances = x.mT @ y
    floor = NEGLIGIBLE**2 * np.einsum("kij,kij->k", x, x)[:, None, None]
    for done in range(count):
        weight = _strongest_direction(covariances)
        direction = weight - projection[:, :, :done] @ (loadings[:, :, :done].mT @ weight)
        score = x @ direction
        inverse_size = _reciprocal(score.mT @ score, floor)
        loading = x.mT @ score * inverse_size
        explained = direction.mT @ covariances
        covariances -= loading * explained
        place = np.s_[:, :, done : done + 1]
        projection[place], loadings[place], weights[place] = direction, loading, weight
        y_loadings[place] = explained.mT * inverse_size
    return Components(projection, loadings, y_loadings, weights)


class Rows:
    """The columns of x and then y, as their means plus an orthonormal `basis` times a small `root`."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self.width = x.shape[1]
        self.centred = np.hstack([x, y])
        self.means = self.centred.mean(axis=0)
        self.centred -= self.means
        self.basis, self.root = np.linalg.qr(self.centred)
        self.totals = self.basis.sum(axis=0)  # not zero where there are more columns than independent directions

    def without(self, segments: Sequence[Integers]) -> tuple[Floats, Floats]:
        """For the rows outside each segment: a root of the centred columns, and how far their means have moved.

        Rows are taken from the basis, not from the data's own cross-products, which would lose half the digits.
        """
        size = len(self.root)
        products, shifts = np.empty((len(segments), size, size)), np.empty((len(segments), size))
        for number, segment in enumerate(segments):
            held, kept = self.basis[segment], len(self.basis) - len(segment)
            shifts[number] = shift = (self.totals - held.sum(axis=0)) / kept
            products[number] = np.eye(size) - held.T @ held - kept * shift[:, None] * shift
        shares, axes = np.linalg.eigh(products)
        shares[shares < NEGLIGIBLE] = 0
        return np.sqrt(shares)[:, :, None] * axes.mT @ self.root, shifts @ self.root


def _segment_models(
    rows: Rows, segments: Sequence[Integers], algorithm: Algorithm, count: int, center: bool, scale: bool
) -> Iterator[tuple[Floats, Floats]]:
    """Without each segment in turn: the slopes and intercepts that take centred x to centred y."""
    width = rows.width
    step = max(1, _CELLS_AT_ONCE // rows.root.size)
    for start in range(0, len(segments), step):
        batch = segments[start : start + step]
        kept = np.array([[len(rows.basis) - len(segment)] for segment in batch])
        roots, origins = rows.without(batch)
        factors = np.ones((len(batch), width))
        if scale:  # a column that is constant without the segment is left out
            floor = 1e-7 * np.linalg.norm(rows.root[:, :width], axis=0)
            factors = np.sqrt(kept - 1) * _reciprocal(np.linalg.norm(roots[:, :, :width], axis=1), floor)
        if not center:
            mean_rows = np.sqrt(kept) * (origins + rows.means)
            roots = np.concatenate([roots, mean_rows[:, None]], axis=1)
            origins = np.broadcast_to(-rows.means, origins.shape)
        found = algorithm(roots[:, :, :width] * factors[:, None], roots[:, :, width:], count)
        slopes = found.coefficients() * factors[:, :, None, None]
        intercepts = origins[:, width:, None] - np.einsum("kj,kjrc->krc", origins[:, :width], slopes)
        yield from zip(slopes, intercepts, strict=True)


def cross_validate(
    x: Floats, y: Floats, segments: Sequence[Integers], algorithm: Algorithm, count: int, center: bool, scale: bool
) -> tuple[Floats, Floats]:
    """Held-out predictions by row, response and number of components; and the segments' mean error on all rows."""
    rows, width = Rows(x, y), x.shape[1]
    predictions, adjustment = np.empty((*y.shape, count)), np.zeros((y.shape[1], count))
    models = _segment_models(rows, segments, algorithm, count, center, scale)
    for segment, (slopes, intercepts) in zip(segments, models, strict=True):
        flat, shape = slopes.reshape(width, -1), (-1, *intercepts.shape)
        predictions[segment] = (rows.centred[segment, :width] @ flat).reshape(shape) + intercepts
        errors = (rows.root[:, :width] @ flat).reshape(shape) - rows.root[:, width:, None]
        adjustment += len(segment) * (np.square(errors).sum(axis=0) / len(y) + intercepts**2)
    return predictions + rows.means[width:, None], adjustment / len(y)
