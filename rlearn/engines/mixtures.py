"""Gaussian mixtures by the EM algorithm (Dempster, Laird and Rubin, 1977)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.covariances import constrained, free_parameters

_TOLERANCE, _SINGULAR = 1e-8, 1e-9
_MODELS = {"full": "VVV", "tied": "EEE", "diag": "VVI", "spherical": "VII"}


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
    return k - 1 + k * width + free_parameters(_MODELS.get(covariance, covariance), k, width)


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


def agglomerate(points: Floats) -> Iterator[Integers]:
    """Each row's group, named by its first row, as the two likeliest groups merge in turn (Fraley, 1998)."""
    count, width = points.shape
    floor = max(points.var(axis=0).mean(), np.finfo(float).eps)
    sizes, means, scatters = np.ones(count), points.copy(), np.zeros((count, width, width))

    def loss(size: Floats, scatter: Floats) -> Floats:
        volume, large = np.zeros(len(size)), size > width
        volume[large] = np.linalg.det(scatter[large] / size[large, None, None])
        return size * np.log(volume + (np.trace(scatter, axis1=1, axis2=2) + floor) / size)

    def merged(one: int, others: Integers) -> tuple[Floats, Floats]:
        size, gaps = sizes[one] + sizes[others], means[others] - means[one]
        between = (sizes[one] * sizes[others] / size)[:, None, None] * gaps[:, :, None] * gaps[:, None]
        return size, scatters[one] + scatters[others] + between

    groups, losses, costs = np.arange(count), loss(sizes, scatters), np.full((count, count), np.inf)

    def price(one: int, others: Integers) -> None:
        costs[one, others] = costs[others, one] = loss(*merged(one, others)) - losses[one] - losses[others]

    for row in range(1, count):
        price(row, np.arange(row))
    least = costs.min(axis=1)
    places = np.arange(count)  # Of equal costs the last wins, and the last group moves to the place that is freed.
    yield groups
    for remaining in range(count - 1, 0, -1):
        tied = np.flatnonzero(least == least.min())
        later = tied[places[tied].argmax()]
        partners = np.flatnonzero(costs[later] == least[later])
        earlier = partners[places[partners].argmax()]
        kept, gone = sorted((int(earlier), int(later)))
        freed, places[kept], places[gone] = places[later], places[earlier], -1
        places[places == remaining] = freed
        size, scatter = merged(kept, np.array([gone]))
        means[kept] += (means[gone] - means[kept]) * sizes[gone] / size
        sizes[kept], scatters[kept], losses[kept] = size[0], scatter[0], loss(size, scatter)[0]
        groups = np.where(groups == gone, kept, groups)
        stale = np.isfinite(least) & ((costs[kept] == least) | (costs[gone] == least))
        costs[gone] = costs[:, gone] = np.inf
        price(kept, np.setdiff1d(groups, kept))
        least = np.minimum(least, costs[kept])
        least[stale] = costs[stale].min(axis=1)
        yield groups


def maximise(x: Floats, shares: Floats, covariance: str) -> Mixture:
    """`covariance` is one of gmm's words, or the letters of a model."""
    sizes = shares.sum(axis=1)
    means = shares @ x.T / sizes[:, None]
    centred = (x - mean[:, None] for mean in means)
    scatters = np.array([gaps * line @ gaps.T for gaps, line in zip(centred, shares, strict=True)])
    return Mixture(sizes / x.shape[1], means, constrained(_MODELS.get(covariance, covariance), scatters, sizes))


def estimate(
    x: Floats,
    shares: Floats,
    covariance: str,
    most: int,
    *,
    tolerance: Callable[[float], float] | None = None,
    least_size: float = 1,
    least_variance: float = _SINGULAR,
) -> tuple[Mixture, float, bool] | None:
    """The mixture, its log-likelihood and whether it converged; or None if a component collapses onto too few rows.

    `tolerance` gives, for a log-likelihood, the gain below which to stop.
    """
    spread = x.std(axis=1)
    previous, units = -np.inf, np.outer(spread, spread)
    for _ in range(most):
        if shares.sum(axis=1).min() < least_size:
            return None
        try:
            with np.errstate(all="ignore"):
                mixture = maximise(x, shares, covariance)
                if not np.linalg.eigvalsh(mixture.covariances / units).min() >= least_variance:
                    return None
            shares, likelihood = mixture.posterior(x)
        except np.linalg.LinAlgError:
            return None
        if likelihood - previous < (tolerance(likelihood) if tolerance else _TOLERANCE * x.size):
            return mixture, likelihood, True
        previous = likelihood
    return mixture, likelihood, False
