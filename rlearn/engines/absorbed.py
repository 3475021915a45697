"""A design with a factor of many levels, whose columns are never written out.

An orthogonal change of the rows of one level leaves their weighted mean and the deviations from it, in which the
factor's columns are zero (Frisch and Waugh, 1933). So a row for each level, over a small triangle for the deviations,
has the triangular factor of the whole design. No cross-product is formed, and QR's accuracy is kept.
"""

from dataclasses import dataclass, replace

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.least_squares import triangular_factor

_ROWS_PER_RUN = 4096


@dataclass(frozen=True, eq=False)
class Absorbed:
    """The factor's columns are `coding[codes]`, at `coded_places` in the design. `dense` has the others, by column."""

    codes: Integers
    coding: np.ndarray
    coded_places: Integers
    dense: Floats
    dense_places: Integers

    def take(self, columns: Integers) -> "Absorbed":
        """The design of these columns, in this order."""
        is_coded = np.isin(columns, self.coded_places)
        return replace(
            self,
            coding=self.coding[:, np.searchsorted(self.coded_places, columns[is_coded])],
            coded_places=np.flatnonzero(is_coded),
            dense=self.dense[:, np.searchsorted(self.dense_places, columns[~is_coded])],
            dense_places=np.flatnonzero(~is_coded),
        )

    def times(self, coefficients: Floats) -> Floats:
        by_level = self.coding @ coefficients[self.coded_places]
        return self.dense @ coefficients[self.dense_places] + by_level[self.codes]

    def factor(self, y: Floats, weights: Floats | None) -> Floats:
        """The triangular factor of [X, y], each row scaled by the root of its weight."""
        weights = np.ones(len(y)) if weights is None else weights
        levels, places = len(self.coding), np.append(self.dense_places, -1)
        columns = [*self.dense.T, y]
        totals = np.bincount(self.codes, weights, levels)
        sums = np.array([np.bincount(self.codes, weights * column, levels) for column in columns])
        means = sums / np.where(totals > 0, totals, 1)
        # A second pass takes out the rounding of the sums, which would be left in a column that the levels determine.
        for column, mean in zip(columns, means, strict=True):
            excess = np.bincount(self.codes, weights * (column - mean[self.codes]), levels)
            mean += excess / np.where(totals > 0, totals, 1)

        def deviations(start: int) -> Floats:
            rows = slice(start, start + _ROWS_PER_RUN)
            run = np.array([column[rows] for column in columns])
            run -= means[:, self.codes[rows]]
            run *= np.sqrt(weights[rows])
            return run.T

        within = triangular_factor(map(deviations, range(0, len(y), _ROWS_PER_RUN)))
        condensed = np.zeros((levels + len(within), len(self.coded_places) + len(places)), order="F")
        condensed[:levels, self.coded_places] = self.coding
        condensed[:levels, places] = means.T
        condensed[:levels] *= np.sqrt(totals)[:, None]
        condensed[levels:, places] = within
        return triangular_factor([condensed])
