"""Covariances of a mixture's components, with volume, shape and orientation each Equal, Varying or the Identity.

The estimates are those of Celeux and Govaert (1995). A model's name has a letter for each of the three, as in "VEI".
"""

import itertools

import numpy as np

from rlearn.arrays import Floats

_TOLERANCE, _MOST_ROUNDS = 1.5e-8, 500


def free_parameters(model: str, k: int, width: int) -> int:
    copies = {"I": 0, "E": 1, "V": k}
    volume, shape, orientation = (copies[letter] for letter in model)
    return volume + shape * (width - 1) + orientation * width * (width - 1) // 2


def _geometric_means(values: Floats) -> Floats:
    return np.exp(np.log(values).mean(axis=-1, keepdims=True))


def _variances(model: str, sums: Floats, sizes: Floats) -> Floats:
    """Along each component's axes, from its sums of squares along them. `sizes` is a column."""
    if model[1] == "I":
        sums = np.broadcast_to(sums.mean(axis=1, keepdims=True), sums.shape)
    if model[:2] in ("EI", "EE"):
        return np.broadcast_to(sums.sum(axis=0) / sizes.sum(), sums.shape)
    if model[:2] == "EV":
        volumes = _geometric_means(sums)
        return sums / volumes * volumes.sum() / sizes.sum()
    if model[:2] != "VE":
        return sums / sizes
    volumes = np.ones_like(sizes)
    for _ in range(_MOST_ROUNDS):
        shape = (sums / volumes).sum(axis=0)
        shape /= _geometric_means(shape)
        previous, volumes = volumes, (sums / shape).mean(axis=1, keepdims=True) / sizes
        if not np.abs(volumes / previous - 1).max() > _TOLERANCE:
            break
    return volumes * shape


def _proportional(scatters: Floats, sizes: Floats) -> Floats:
    volumes = np.ones_like(sizes)
    for _ in range(_MOST_ROUNDS):
        shared = (scatters / volumes[:, None, None]).sum(axis=0) / sizes.sum()
        previous, volumes = volumes, (scatters * np.linalg.inv(shared)).sum(axis=(1, 2)) / (sizes * len(shared))
        if not np.abs(volumes / previous - 1).max() > _TOLERANCE:
            break
    return volumes[:, None, None] * shared


def _common_axes(model: str, scatters: Floats, sizes: Floats) -> Floats:
    """By turning each pair of axes in their plane (Flury and Gautschi, 1986).

    The turns weigh the components by shape alone, without their volumes, which gives mclust's observed results.
    """
    axes, previous = np.linalg.eigh(scatters.sum(axis=0))[1], np.inf
    for _ in range(_MOST_ROUNDS):
        variances = _variances(model, (scatters @ axes * axes).sum(axis=1), sizes[:, None])
        loss = sizes @ np.log(variances).sum(axis=1)
        if not abs(previous - loss) > _TOLERANCE * sizes.sum():
            break
        previous = loss
        weighted = np.tensordot((_geometric_means(variances) / variances).T, scatters, 1)
        for i, j in itertools.combinations(range(len(axes)), 2):
            pair = axes[:, [i, j]]
            (first, cross), (_, second) = pair.T @ (weighted[j] - weighted[i]) @ pair
            angle = np.arctan2(2 * cross, first - second) / 2
            cos, sin = np.cos(angle), np.sin(angle)
            axes[:, [i, j]] = pair @ [[cos, -sin], [sin, cos]]
    return axes * variances[:, None] @ axes.T


def constrained(model: str, scatters: Floats, sizes: Floats) -> Floats:
    """The likeliest covariances, from each component's sums of squares and products. Degenerate ones give NaN."""
    if model == "VVV":
        return scatters / sizes[:, None, None]
    if model == "EEE":
        return np.repeat(scatters.sum(axis=0, keepdims=True) / sizes.sum(), len(sizes), axis=0)
    if model[2] == "E" and (np.linalg.matrix_rank(scatters, hermitian=True) < scatters.shape[1]).any():
        return np.full_like(scatters, np.nan)
    if model == "VEE":
        return _proportional(scatters, sizes)
    if model[2] == "E":
        return _common_axes(model, scatters, sizes)
    if model[2] == "I":
        variances = _variances(model, np.diagonal(scatters, axis1=1, axis2=2), sizes[:, None])
        return variances[:, None] * np.eye(scatters.shape[1])
    sums, axes = np.linalg.eigh(scatters)
    return axes * _variances(model, sums, sizes[:, None])[:, None] @ axes.transpose(0, 2, 1)
