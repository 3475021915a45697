"""Standardised predictors that are mostly zeros before centring, as the indicators of a factor are."""

import numpy as np
import scipy  # which loads each of its parts at first use

from rlearn.arrays import Booleans, Floats

_MANY_COLUMNS = 100


def is_worth_keeping_sparse(x: Floats) -> bool:
    """Whether a row has fewer pairs of entries than columns, and the Gram matrix is no larger than x."""
    rows, width = x.shape
    return _MANY_COLUMNS <= width <= rows and bool(np.count_nonzero(x) / rows <= np.sqrt(2 * width))


class SparsePredictors:
    """Stands for the matrix with a row for each standardised `kept` column of x, and perhaps a last row of ones.

    A column whose centre exceeds its spread is mostly filled, and is centred at once. The others are only scaled,
    and their small centres come off each product.
    """

    __array_ufunc__ = None  # so that `array @ self` comes here

    def __init__(self, x: Floats, kept: Booleans, centre: Floats, scale: Floats, spread: Floats, ones: bool) -> None:
        self.shift = centre / scale
        is_full = np.abs(centre) > spread[kept]
        values, places = [], []
        for row, column in enumerate(np.flatnonzero(kept)):
            entries = x[:, column] - centre[row] if is_full[row] else x[:, column]
            places.append(np.flatnonzero(entries != 0))
            values.append(entries[places[-1]] / scale[row])
        self.shift[is_full] = 0
        if ones:
            places.append(np.arange(len(x)))
            values.append(np.ones(len(x)))
            self.shift = np.append(self.shift, 0)
        starts = np.cumsum([0, *map(len, places)])
        shape = (len(places), len(x))
        self.rows = scipy.sparse.csr_array((np.concatenate(values), np.concatenate(places), starts), shape)
        self.columns = self.rows.T.tocsr()

    def __len__(self) -> int:
        return len(self.shift)

    def __matmul__(self, values: Floats) -> Floats:
        return self.rows @ values - np.multiply.outer(self.shift, values.sum(axis=0))

    def __rmatmul__(self, coefficients: Floats) -> Floats:
        return (self.columns @ coefficients.T - coefficients @ self.shift).T

    def gram(self, weights: Floats) -> Floats:
        """The weighted cross-products."""
        weighted = self.rows.copy()
        weighted.data *= weights[weighted.indices]
        half = self.shift * weights.sum() / 2 - self.rows @ weights
        gram = np.column_stack([self.shift, half]) @ np.vstack([half, self.shift])
        products = (weighted @ self.columns).tocoo()
        gram[products.row, products.col] += products.data
        return gram
