"""Penalised least squares for fixed and random effects (Bates et al., 2015, section 3).

The grouping with the most effects leads: its equations fall into a small block for each group, and are eliminated
first. What remains, for the other groupings, the fixed effects and the response, is one dense matrix.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy  # which loads each of its parts at first use

from rlearn.arrays import Floats, Integers
from rlearn.engines.mixed.crossing import add_sandwiches, subtract_pairs
from rlearn.errors import LimitError

MAX_OTHER_EFFECTS = 6_000
DENSE_CELLS = 200_000
_CELLS_PER_RUN = 2**21
_PAIRS_WORTH_COMPILING = 1_000_000  # a fit visits them about forty times

# For each term, a square root of its effects' covariance, relative to the residual variance.
Roots: TypeAlias = Sequence[Floats]


class Grouped(NamedTuple):
    """A random term: the group of each row among `size`, and the columns whose coefficients vary by group."""

    codes: Integers
    size: int
    columns: Floats

    @property
    def width(self) -> int:
        return self.columns.shape[1]

    def matrix(self) -> "scipy.sparse.csr_array":
        places = self.codes.astype(np.intp)[:, None] * self.width + np.arange(self.width)
        starts = np.arange(len(self.codes) + 1) * self.width
        shape = (len(self.codes), self.size * self.width)
        return scipy.sparse.csr_array((self.columns.ravel(), places.ravel(), starts), shape)

    def times(self, effects: Floats) -> Floats:
        return np.einsum("ij,ij->i", self.columns, effects[self.codes])


def _slices(widths: Sequence[int]) -> list[slice]:
    return list(itertools.starmap(slice, itertools.pairwise([0, *itertools.accumulate(widths)])))


class Structure:
    """The random terms, each in a basis of orthonormal columns, so that no search depends on units or origins.

    `bases[t] @ effects` are the effects of term t's own columns. `theta` lists the lower triangles of the roots.
    """

    def __init__(self, terms: Sequence[Grouped]) -> None:
        self.bases: list[Floats] = [_orthonormalising(term.columns) for term in terms]
        self.terms = [
            term._replace(columns=term.columns @ basis) for term, basis in zip(terms, self.bases, strict=True)
        ]
        alike = [[t for t, other in enumerate(terms) if np.array_equal(other.codes, term.codes)] for term in terms]
        leading = max(alike, key=lambda members: sum(terms[t].size * terms[t].width for t in members))
        others = [t for t in range(len(terms)) if t not in leading]
        self.leading = dict(zip(leading, _slices([terms[t].width for t in leading]), strict=True))
        self.others = dict(zip(others, _slices([terms[t].size * terms[t].width for t in others]), strict=True))
        self.other_effects = sum(place.stop - place.start for place in self.others.values())
        if self.other_effects > MAX_OTHER_EFFECTS:
            raise LimitError(
                f"Beside those of its largest grouping, the model has {self.other_effects:,} random effects. "
                f"The limit is {MAX_OTHER_EFFECTS:,}."
            )
        self.lead = terms[leading[0]]._replace(columns=np.hstack([self.terms[t].columns for t in leading]))
        self.lead_transposed = self.lead.matrix().T.tocsr()
        self.other_matrix = scipy.sparse.hstack([self.terms[t].matrix() for t in others], "csr") if others else None
        self._triangles = [np.tril_indices(term.width) for term in terms]
        self._places = _slices([len(rows) for rows, _ in self._triangles])
        self.is_diagonal = np.concatenate([rows == columns for rows, columns in self._triangles])

    def roots(self, theta: Floats) -> list[Floats]:
        roots: list[Floats] = [np.zeros((term.width, term.width)) for term in self.terms]
        for root, triangle, place in zip(roots, self._triangles, self._places, strict=True):
            root[triangle] = theta[place]
        return roots

    def theta(self, roots: Roots) -> Floats:
        return np.concatenate([root[triangle] for root, triangle in zip(roots, self._triangles, strict=True)])

    def times(self, effects: Sequence[Floats]) -> Floats:
        return np.sum([term.times(values) for term, values in zip(self.terms, effects, strict=True)], axis=0)

    def products(self, columns: Floats, weights: Floats) -> "Products":
        """The weighted cross-products of the random terms and `columns`, whose last is the response."""
        count, width = self.lead.size, self.lead.width
        weighted = columns * weights[:, None]
        blocks = self.lead_transposed @ (self.lead.columns * weights[:, None])
        beside, rest = self.lead_transposed @ weighted, columns.T @ weighted
        if self.other_matrix is not None:
            others = scipy.sparse.diags_array(weights) @ self.other_matrix
            crossed, edge = self.lead_transposed @ others, self.other_matrix.T @ weighted
            rest = np.block([[(self.other_matrix.T @ others).toarray(), edge], [edge.T, rest]])
            if count * width * self.other_effects <= DENSE_CELLS:
                beside = np.hstack([crossed.toarray(), beside])
            else:
                beside = scipy.sparse.hstack([crossed, scipy.sparse.csr_array(beside)], "csr")
        return Products(self, blocks.reshape(count, width, width), beside, rest)


def _orthonormalising(columns: Floats) -> Floats:
    """The basis that gives uncorrelated columns of mean square 1. Dependent columns are only rescaled."""
    sizes = np.sqrt(np.mean(columns**2, axis=0))
    sizes[sizes == 0] = 1
    scaled = columns / sizes
    moments = scaled.T @ scaled / len(scaled)
    if np.linalg.eigvalsh(moments)[0] < 1e-12:
        return np.diag(1 / sizes)
    return np.linalg.inv(np.linalg.cholesky(moments).T) / sizes[:, None]


@dataclass(frozen=True, eq=False)
class Products:
    """Cross-products: of the leading effects with themselves by group, of those with the rest, and of the rest."""

    structure: Structure
    blocks: Floats
    beside: "Floats | scipy.sparse.csr_array"
    rest: Floats

    @functools.cached_property
    def _long_table(self) -> tuple[Integers, Integers, Floats] | None:
        """`beside` as the compiled loops take it, if it is sparse and has enough pairs of entries to repay them."""
        if isinstance(self.beside, np.ndarray):
            return None
        starts = self.beside.indptr.astype(np.intp)
        if self.blocks.shape[1] * np.sum(np.diff(starts) ** 2) < _PAIRS_WORTH_COMPILING:
            return None
        return starts, self.beside.indices.astype(np.uint32), self.beside.data

    def eliminated(self, gains: Floats) -> Floats:
        """The rest's cross-products, less what the leading effects take at these gains."""
        count, width, _ = gains.shape
        if isinstance(self.beside, np.ndarray):
            taken = gains @ self.beside.reshape(count, width, -1)
            return self.rest - self.beside.T @ taken.reshape(self.beside.shape)
        if self._long_table is not None:
            left = self.rest.copy()
            subtract_pairs.sized(math.inf)(*self._long_table, gains, left)
            return left
        diagonal = scipy.sparse.bsr_array((gains, np.arange(count), np.arange(count + 1))).tocsr()
        return self.rest - (self.beside.T @ (diagonal @ self.beside)).toarray()

    def sandwiches(self, filling: Floats) -> Floats:
        """Each leading group's diagonal block of `beside @ filling @ beside.T`."""
        if self._long_table is not None:
            found = np.zeros(self.blocks.shape)
            add_sandwiches.sized(math.inf)(*self._long_table, np.ascontiguousarray(filling), found)
            return found
        width, size = self.blocks.shape[1], len(filling)
        step = width * max(1, _CELLS_PER_RUN // (width * size))
        parts = []
        for start in range(0, self.beside.shape[0], step):
            rows = self.beside[start : start + step]
            dense = rows if isinstance(rows, np.ndarray) else rows.toarray()
            parts.append((rows @ filling).reshape(-1, width, size) @ dense.reshape(-1, width, size).mT)
        return np.concatenate(parts)


class Decomposition:
    """The equations, factored at given roots. `log_det` is that of the random effects' part."""

    def __init__(self, products: Products, roots: Roots) -> None:
        self.products, self.roots, self.structure = products, roots, products.structure
        width, others = self.structure.lead.width, self.structure.other_effects
        lead = np.zeros((width, width))
        for t, place in self.structure.leading.items():
            lead[place, place] = roots[t]
        inner = lead.T @ products.blocks @ lead + np.eye(width)
        inverses, log_det = _inverted(inner)
        self._whitening = inverses @ lead.T
        self.gains = lead @ self._whitening
        self._half_scaled = self._scaled(products.eliminated(self.gains))
        whole = self._scaled(self._half_scaled.T)
        whole[np.diag_indices(others)] += 1
        self.lower = np.linalg.cholesky(whole[:-1, :-1])
        self.effects = self._solved(whole[:-1, -1], transposed=False)
        self.penalised_rss = float(whole[-1, -1] - self.effects @ self.effects)
        logs = 2 * np.log(self.lower.diagonal())
        self.log_det = log_det + float(logs[:others].sum())
        self.fixed_log_det = float(logs[others:].sum())

    def _solved(self, values: Floats, transposed: bool) -> Floats:
        if not len(values):
            return values
        return scipy.linalg.lapack.dtrtrs(self.lower.T, values, trans=not transposed)[0]

    def _scaled(self, matrix: Floats, transposed: bool = False) -> Floats:
        """The matrix times the other terms' roots, laid along a diagonal."""
        scaled = matrix.copy()
        for t, place in self.structure.others.items():
            root = self.roots[t].T if transposed else self.roots[t]
            if len(root) == 1:
                scaled[:, place] *= root[0, 0]
            else:
                scaled[:, place] = np.dot(matrix[:, place].reshape(-1, len(root)), root).reshape(len(matrix), -1)
        return scaled

    def _inverse(self, size: int) -> Floats:
        """The inverse of the first `size` remaining equations, padded with zeros."""
        padded = np.zeros_like(self.products.rest)
        if size:
            triangle = scipy.linalg.lapack.dpotri(self.lower[:size, :size].T)[0]
            np.add(triangle, triangle.T, out=padded[:size, :size])
            padded[np.diag_indices(size)] /= 2
        return padded

    def _unscaled(self, matrix: Floats) -> Floats:
        return self._scaled(self._scaled(matrix, transposed=True).T, transposed=True)

    def _diagonal_blocks(self, matrix: Floats, t: int) -> Floats:
        place, term = self.structure.others[t], self.structure.terms[t]
        return np.einsum("iaib->iab", matrix[place, place].reshape(term.size, term.width, term.size, term.width))

    @functools.cached_property
    def _solution(self) -> Floats:
        return self._solved(self.effects, transposed=True)

    @property
    def beta(self) -> Floats:
        return self._solution[self.structure.other_effects :]

    @property
    def fixed_factor(self) -> Floats:
        """The upper triangular factor of the fixed effects' information."""
        others = self.structure.other_effects
        return self.lower[others:, others:].T

    def spherical_modes(self) -> list[Floats]:
        """For each term, the random effects as independent standard variables, with a row for each group."""
        terms = self.structure.terms
        combination = self._scaled(np.append(-self._solution, 1)[None], transposed=True)[0]
        left = (self.products.beside @ combination).reshape(len(self.gains), -1, 1)
        leading = (self._whitening @ left)[:, :, 0]
        modes = {t: leading[:, place] for t, place in self.structure.leading.items()}
        modes |= {t: self._solution[place].reshape(terms[t].size, -1) for t, place in self.structure.others.items()}
        return [modes[t] for t in range(len(terms))]

    def conditional_covariances(self) -> list[Floats]:
        """For each term and group, the relative covariance of its effects given the data and the fixed effects."""
        others = self._unscaled(self._inverse(self.structure.other_effects))
        leading = self.gains + self.gains @ self.products.sandwiches(others) @ self.gains
        found: dict[int, Floats] = {t: leading[:, place, place] for t, place in self.structure.leading.items()}
        found |= {t: self._diagonal_blocks(others, t) for t in self.structure.others}
        return [found[t] for t in range(len(self.roots))]

    def gradient(self, reml: bool, variance: float) -> Floats:
        """In theta, that of log_det + penalised_rss / variance, plus fixed_log_det under `reml`."""
        combination = np.append(-self._solution, 1)
        slopes = self._inverse(len(self.lower) if reml else self.structure.other_effects)
        slopes += np.outer(combination, combination / variance)
        blocks = self.products.blocks
        kept = np.eye(blocks.shape[1]) - blocks @ self.gains
        leading = (kept @ (blocks - self.products.sandwiches(self._unscaled(slopes)) @ kept.mT)).sum(axis=0)
        found = {t: leading[place, place] @ self.roots[t] for t, place in self.structure.leading.items()}
        for t, place in self.structure.others.items():
            shape = (self.structure.terms[t].size, len(self.roots[t]), -1)
            found[t] = (self._half_scaled[place].reshape(shape) @ slopes[place].reshape(shape).mT).sum(axis=0)
        return 2 * self.structure.theta([found[t] for t in range(len(self.roots))])


def _inverted(blocks: Floats) -> tuple[Floats, float]:
    """The inverses of many small positive definite matrices, and the sum of their log determinants.

    Sweeping them all at once is several times faster than calling LAPACK for each.
    """
    swept = np.moveaxis(blocks, 0, -1).copy()
    log_det = 0.0
    for j in range(len(swept)):
        pivots = swept[j, j].copy()
        log_det += float(np.log(pivots).sum())
        row = swept[j] / pivots
        swept -= swept[:, j, None] * row
        swept[j] = swept[:, j] = row
        swept[j, j] = -1 / pivots
    return np.ascontiguousarray(-np.moveaxis(swept, -1, 0)), log_det
