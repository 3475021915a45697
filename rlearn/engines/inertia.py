"""The axes of inertia of a weighted cloud of rows.

It follows Escofier and Pagès (2008), Analyses factorielles simples et multiples. The
signs were fitted to FactoMineR's observed output.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.components import principal_axes

_CELLS_PER_RUN = 2**18
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True, eq=False)
class Geometry:
    """Rows are measured from `centre` in units of `spread`, and `metric` weighs the columns."""

    centre: Floats
    spread: Floats
    metric: Floats

    def runs(self, table: np.ndarray) -> Iterator[tuple[slice, Floats]]:
        """Runs of rows, moved to where plain Euclidean distances hold."""
        stretch = np.sqrt(self.metric) / self.spread
        length = max(_CELLS_PER_RUN // len(stretch), 4 * len(stretch))
        for start in range(0, len(table), length):
            rows = slice(start, start + length)
            run = table[rows] - self.centre
            run *= stretch
            yield rows, run


@dataclass(frozen=True, eq=False)
class Axes:
    """All the eigenvalues, and a unit vector for each axis that is kept."""

    geometry: Geometry
    eigenvalues: Floats
    vectors: Floats

    @property
    def deviations(self) -> Floats:
        """The standard deviation of the rows along each kept axis."""
        return np.sqrt(self.eigenvalues[: self.vectors.shape[1]])

    @property
    def columns(self) -> Floats:
        """The coordinates of the columns."""
        return self.vectors * self.deviations / np.sqrt(self.geometry.metric)[:, None]

    def project(self, table: np.ndarray) -> tuple[Floats, Floats]:
        """The coordinates of rows, and their squared distances from the centre."""
        coordinates = np.empty((len(table), self.vectors.shape[1]))
        squares = np.empty(len(table))
        for rows, run in self.geometry.runs(table):
            coordinates[rows] = run @ self.vectors
            squares[rows] = np.einsum("ij,ij->i", run, run)
        return coordinates, squares


def decompose(table: np.ndarray, geometry: Geometry, masses: Floats, dimensions: int, kept: int) -> Axes:
    """The first `dimensions` eigenvalues and `kept` axes of rows whose `masses` sum to 1."""
    roots = np.sqrt(masses)[:, None]

    def weighted_runs() -> Iterator[Floats]:
        for rows, run in geometry.runs(table):
            run *= roots[rows]
            yield run

    sizes, vectors = principal_axes(weighted_runs, *table.shape)
    vectors = vectors[:, : min(kept, dimensions)]
    keeps_lapack_sign = vectors.shape[1] == 1 and table.shape[0] > table.shape[1]
    if not keeps_lapack_sign:
        vectors = vectors * _signs(vectors)
    return Axes(geometry, sizes[:dimensions] ** 2, vectors)


def _signs(vectors: Floats) -> Floats:
    """Those that make each vector's sum positive or, where that is only rounding error, its first clear entry."""
    sums = vectors.sum(axis=0)
    first = (np.abs(vectors) > _NEGLIGIBLE).argmax(axis=0)
    leading = vectors[first, np.arange(len(sums))]
    return np.sign(np.where(np.abs(sums) > _NEGLIGIBLE, sums, leading))


def ratio(top: Floats, bottom: Floats | float) -> Floats:
    """A quotient that is quietly NaN for 0 / 0, such as the angle of a point at the centre."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return top / bottom


def group_means(values: Floats, codes: np.ndarray, count: int, weights: Floats) -> tuple[Floats, Floats]:
    """Each group's weighted means of the columns, and its total weight."""
    totals = np.bincount(codes, weights, count).astype(float)
    sums = np.column_stack([np.bincount(codes, weights * column, count) for column in values.T]).astype(float)
    return ratio(sums, totals[:, None]), totals


def v_tests(gaps: Floats, sizes: Floats, total: float) -> Floats:
    """Lebart's test values, from how many standard deviations each group's mean lies from the mean of all."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return gaps * np.sqrt(sizes * (total - 1) / (total - sizes))[:, None]
