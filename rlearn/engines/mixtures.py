"""Gaussian mixtures by the EM algorithm (Dempster, Laird and Rubin, 1977)."""

from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Floats, Integers

_TOLERANCE, _SINGULAR = 1e-8, 1e-9


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats
    means: Floats
    covariances: Floats

    def posterior(self, x: Floats) -> tuple[Floats, float]:
        """A line of membership probabilities for each component, and the log-likelihood.

        `x` has a line per variable.
        """
        roots = np.linalg.cholesky(self.covariances)
        constants = np.log(self.weights) - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
        joint = np.empty((len(roots), x.shape[1]))
        for line, inverse, mean in zip(joint, np.linalg.inv(roots), self.means, strict=True):
            sphered = inverse @ (x - mean[:, None])
            np.einsum("ij,ij->j", sphered, sphered, out=line)
        joint = constants[:, None] - joint / 2
        top = joint.max(axis=0)
        totals = np.exp(np.subtract(joint, top, out=joint), out=joint).sum(axis=0)
        return joint / totals, float(top.sum() + np.log(totals).sum() - x.size * np.log(2 * np.pi) / 2)


def parameter_count(k: int, width: int, covariance: str) -> int:
    full = width * (width + 1) // 2
    return k - 1 + k * width + {"full": k * full, "tied": full, "diag": k * width, "spherical": k}[covariance]


def starting_centres(points: Floats, most: int) -> list[Floats]:
    """Centres for each number of groups up to `most`, by divisive partitioning along principal axes (Boley, 1998).

    They owe nothing to chance, nor to the order of the rows. `points` must have `most` distinct rows.
    """
    groups = [points[np.lexsort(points.T)]]
    cuts = [_best_cut(groups[0])]
    centres = [groups[0].mean(axis=0, keepdims=True)]
    while len(groups) < most:
        best = int(np.argmax([gain for gain, _ in cuts]))
        divided = groups.pop(best)
        for rows in cuts.pop(best)[1]:
            groups.append(divided[rows])
            cuts.append(_best_cut(groups[-1]))
        centres.append(np.array([group.mean(axis=0) for group in groups]))
    return centres


def _best_cut(points: Floats) -> tuple[float, list[Integers]]:
    """The greatest sum of squares between two sides of the first principal axis, and the rows of each side."""
    count = len(points)
    if count < 2:
        return -1.0, []
    centred = points - points.mean(axis=0)
    axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    order = np.argsort(centred @ axis, kind="stable")
    sizes = np.arange(1, count)
    sums = centred[order[:-1]].cumsum(axis=0)
    gains = np.square(sums).sum(axis=1) * count / (sizes * (count - sizes))
    return float(gains.max()), np.split(order, [gains.argmax() + 1])


def _maximise(x: Floats, shares: Floats, covariance: str) -> Mixture:
    sizes, identity = shares.sum(axis=1), np.eye(len(x))
    means = shares @ x.T / sizes[:, None]
    centred = (x - mean[:, None] for mean in means)
    spreads = np.array([gaps * line @ gaps.T for gaps, line in zip(centred, shares, strict=True)])
    if covariance == "tied":
        spreads = spreads.sum(axis=0) * (sizes / x.shape[1])[:, None, None]
    elif covariance == "diag":
        spreads = spreads * identity
    elif covariance == "spherical":
        spreads = np.trace(spreads, axis1=1, axis2=2)[:, None, None] / len(x) * identity
    return Mixture(sizes / x.shape[1], means, spreads / sizes[:, None, None])


def estimate(x: Floats, shares: Floats, covariance: str, most: int) -> tuple[Mixture, float, bool] | None:
    """The mixture, its log-likelihood and whether it converged; or None if a component collapses onto too few rows."""
    spread = x.std(axis=1)
    previous, units = -np.inf, np.outer(spread, spread)
    for _ in range(most):
        if shares.sum(axis=1).min() < 1:
            return None
        mixture = _maximise(x, shares, covariance)
        if np.linalg.eigvalsh(mixture.covariances / units).min() < _SINGULAR:
            return None
        shares, likelihood = mixture.posterior(x)
        if likelihood - previous < _TOLERANCE * x.size:
            return mixture, likelihood, True
        previous = likelihood
    return mixture, likelihood, False
