"""Kenward and Roger's (1997, Biometrics 53) adjusted covariance of the fixed effects, and their degrees of freedom.

Follows Halekoh and Hojsgaard (2014, J. Stat. Software 59), in which the response's covariance is linear in the
variances and covariances of the random effects.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from rlearn.arrays import Floats
from rlearn.models.mixed.model import MixedModel
from rlearn.models.mixed.satterthwaite import Freedom

MOST_ROWS = 3000  # as in R's emmeans; the work needs matrices with a row and a column for each

# A variance parameter multiplies the sum of `Z[a] @ Z[b].T` over its pairs (a, b) of blocks of the random design.
Pairs = set[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Adjustment:
    """The adjusted `covariance`, and the paper's W (`uncertainty`) and P (`slopes` of the precision)."""

    covariance: Floats
    uncertainty: Floats
    slopes: Floats

    def freedom(self, unadjusted: Floats) -> Freedom:
        """For a single contrast, the paper's formula reduces to Satterthwaite's with the expected information."""
        return Freedom(unadjusted, self.uncertainty, unadjusted @ self.slopes @ unadjusted)


def adjustment(model: MixedModel) -> Adjustment:
    """For a linear model that was fitted by REML. Rows are scaled so that their residuals have the same variance."""
    weights = np.ones(len(model.frame)) if model.frame.weights is None else model.frame.weights
    scales = np.sqrt(weights)[:, None]
    x = scales * model.frame.matrix()[:, model.kept]
    blocks, parameters, root = _random_design(model, scales)
    projection = _precision(root, model.sigma())
    weighted = projection @ x
    covariance = np.linalg.inv(x.T @ weighted)
    projection -= weighted @ covariance @ weighted.T

    moved = np.array([sum(blocks[a] @ (blocks[b].T @ weighted) for a, b in pairs) for pairs in parameters])
    uncertainty = _inverse(_information(projection, blocks, parameters))
    mixed = np.tensordot(uncertainty, moved, 1)
    bias = sum(left.T @ (projection @ right) for left, right in zip(moved, mixed, strict=True))
    return Adjustment(covariance + 2 * covariance @ bias @ covariance, uncertainty, -weighted.T @ moved)


def _random_design(model: MixedModel, scales: Floats) -> tuple[list[sparse.csr_array], list[Pairs], sparse.csc_array]:
    """A block for the residuals and for each random column, the parameters, and a root of the relative covariance."""
    rows = np.arange(len(model.frame))
    blocks = [sparse.eye_array(len(rows), format="csr")]
    parameters: list[Pairs] = [{(0, 0)}]
    roots = []
    for term, groups, root in zip(model.random, model.groups, model.estimates.roots, strict=True):
        columns, shape = scales * term.columns(model.frame), (len(rows), len(term.grouping))
        own = range(len(blocks), len(blocks) + len(root))
        parameters += [{(a, b), (b, a)} for a, b in itertools.combinations_with_replacement(own, 2)]
        blocks += [sparse.csr_array((column, (rows, groups)), shape) for column in columns.T]
        roots += [sparse.csr_array((column, (rows, groups)), shape) for column in (columns @ root).T]
    return blocks, parameters, sparse.hstack(roots, format="csc")


def _precision(root: sparse.csc_array, sigma: float) -> Floats:
    """The inverse of the response's covariance, by Woodbury's identity."""
    inner = sparse.csc_array(root.T @ root + sparse.eye_array(root.shape[1]))
    precision = root @ splu(inner).solve(root.T.toarray())
    precision[np.diag_indices_from(precision)] -= 1
    precision /= -(sigma**2)
    return np.asarray(precision)


def _information(projection: Floats, blocks: list[sparse.csr_array], parameters: list[Pairs]) -> Floats:
    """The expected information about the variance parameters in the restricted likelihood."""
    halves = [projection, *(block.T @ projection for block in blocks[1:])]
    products = [[half, *(half @ block for block in blocks[1:])] for half in halves]
    information = np.empty((len(parameters), len(parameters)))
    for (i, first), (j, second) in itertools.combinations_with_replacement(enumerate(parameters), 2):
        trace = sum(np.vdot(products[b][c], products[a][d]) for a, b in first for c, d in second)
        information[i, j] = information[j, i] = trace / 2
    return information


def _inverse(information: Floats) -> Floats:
    """From the correlations, so that units do not matter. A parameter that the data leave open is left out."""
    sizes = np.sqrt(np.abs(information.diagonal()))
    sizes[sizes == 0] = 1
    scales = np.outer(sizes, sizes)
    return np.asarray(np.linalg.pinv(information / scales, 1e-12, hermitian=True) / scales)
