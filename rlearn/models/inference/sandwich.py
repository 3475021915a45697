"""Covariances of coefficients that hold under unequal variances, or under correlation within clusters.

They follow Zeileis (2004, Journal of Statistical Software 11) and Zeileis, Köll and Graham (2020, the same, 95).
"""

import itertools
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from rlearn.arguments import checked, choose, unpaired
from rlearn.arrays import Floats, Integers
from rlearn.errors import ArgumentError, DataError, listing
from rlearn.models.inference.clusters import cluster_codes
from rlearn.models.inference.estimates import Estimates, Scores, estimates_of

Correction: TypeAlias = Literal["HC3", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5"]
Covariance: TypeAlias = str | pd.DataFrame | np.ndarray | Callable[..., Any]
_NEGLIGIBLE = 1e-10


def _scores_of(model: Any, estimates: Estimates, caller: str) -> tuple[Scores, Integers]:
    """The scores of the rows that have weight, and those rows' positions in the model's frame."""
    if estimates.scores is None:
        raise ArgumentError(f"{caller} is not defined for a model of the method {model.method!r}.")
    scores = estimates.scores()
    used = np.arange(len(scores.rows)) if scores.weights is None else np.flatnonzero(scores.weights)
    if len(used) <= len(scores.bread):
        raise DataError(f"{caller} needs more rows than coefficients.")
    if len(used) < len(scores.rows):
        design, hat, weights = (None if part is None else part[used] for part in scores[2:])
        scores = Scores(scores.rows[used], scores.bread, design, hat, weights)
    return scores, used


def _labelled(covariance: Floats, estimates: Estimates) -> pd.DataFrame:
    names = estimates.values.index[estimates.kept]
    return pd.DataFrame(covariance, names, names)


def _leverage_power(type: str, hat: Floats) -> Floats | float:
    """The power of 1 - hat that divides a squared residual."""
    relative = hat / hat.mean()
    if type == "HC4":
        return np.minimum(relative, 4)
    if type == "HC4m":
        return np.minimum(relative, 1) + np.minimum(relative, 1.5)
    if type == "HC5":
        return np.minimum(relative, max(4, 0.7 * relative.max())) / 2
    return 1 if type == "HC2" else 2


@checked
def vcov_hc(model: Any, /, type: Correction = "HC3") -> pd.DataFrame:
    """The covariance of the coefficients when the errors' variances may differ.

    Parameters
    ----------
    model
        A fitted regression, such as one from `lm` or `glm`.
    type
        "HC0" (or "HC") is White's. "HC1" corrects it for the degrees of freedom, as Stata's
        `robust` does. The others enlarge the residuals of rows with high leverage; "HC3" suits
        small samples.

    Returns
    -------
    DataFrame
        The matrix without the aliased coefficients, for the `vcov` of `coeftest`, `anova` or
        `linear_hypothesis`.

    Notes
    -----
    In R: `vcovHC`, of the sandwich package.

    See Also
    --------
    coeftest, vcov_cl : Tests with this matrix, and the version for clusters.

    References
    ----------
    Zeileis (2004), Journal of Statistical Software 11(10).

    Examples
    --------
    >>> vcov_hc(lm("dist ~ speed", data("cars"))).round(2)
                 (Intercept)  speed
    (Intercept)        35.19  -2.39
    speed              -2.39   0.18
    """
    estimates = estimates_of(model, "vcov_hc")
    scores, used = _scores_of(model, estimates, "vcov_hc")
    pulls = scores.rows @ scores.bread
    if type == "HC1":
        pulls *= np.sqrt(len(pulls) / (len(pulls) - len(scores.bread)))
    elif type not in ("HC", "HC0"):
        if scores.hat is None:
            raise ArgumentError(f'A {model.method!r} model has no leverages to correct for. Use "HC0" or "HC1".')
        exact = used[scores.hat > 1 - _NEGLIGIBLE]
        if len(exact):
            raise DataError(
                f"{type} is undefined, since these rows have a leverage of 1: {listing(model.frame.index[exact], 5)}. "
                'Each is fitted exactly, as the only row of a level is. Merge such levels, or use "HC1".'
            )
        pulls /= np.sqrt((1 - scores.hat) ** _leverage_power(type, scores.hat))[:, None]
    return _labelled(pulls.T @ pulls, estimates)


def _cluster_pulls(scores: Scores, codes: Integers, power: float) -> Floats:
    """How far each cluster pulls the coefficients, with its residuals divided by this power of 1 - hat.

    Bell and McCaffrey's (2002) correction is applied among the coefficients, so that a large cluster costs little. With
    weights it acts on the weighted residuals, as in sandwich's observed output.
    """
    totals = np.column_stack([np.bincount(codes, column) for column in scores.rows.T])
    if not power:
        return totals @ scores.bread
    assert scores.design is not None
    root = np.linalg.cholesky(scores.bread)
    weights = np.ones(len(codes)) if scores.weights is None else scores.weights
    totals = totals @ root
    members = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    for total, rows in zip(totals, members, strict=True):
        orthonormal = scores.design[rows] @ root
        _, lengths, axes = np.linalg.svd(orthonormal, full_matrices=False)
        leverages = np.maximum(lengths**2, _NEGLIGIBLE**2)
        room = np.where(leverages < 1 - _NEGLIGIBLE, 1 - leverages, np.inf)  # an exact direction has no residual
        gains = (room**-power - 1) / leverages
        shift = (gains * (axes @ (weights[rows] @ scores.rows[rows] @ root))) @ axes
        total += (orthonormal @ shift / weights[rows]) @ orthonormal
    return totals @ root.T


@checked
@unpaired("cluster")
def vcov_cl(
    model: Any,
    /,
    cluster: Any = None,
    type: Literal["HC0", "HC1", "HC2", "HC3"] | None = None,
    cadjust: bool = True,
    fix: bool = False,
) -> pd.DataFrame:
    """The covariance of the coefficients when rows of one cluster may be correlated.

    Parameters
    ----------
    model
        A fitted regression, such as one from `lm` or `glm`.
    cluster
        A column's name, a formula such as "~ firm + year", a value for each row, or a frame of
        them. Several variables cluster in several ways at once. By default each row is its own
        cluster.
    type
        "HC0" has no correction, and "HC1" one for the degrees of freedom, as in Stata. "HC2" and
        "HC3" correct for each cluster's leverage. The default is "HC1" for `lm`, and otherwise
        "HC0", even for `aov`.
    cadjust
        Whether to multiply by G / (G - 1), for G clusters.
    fix
        Whether to set negative eigenvalues to zero. Clustering in several ways can give them.

    Returns
    -------
    DataFrame
        The matrix without the aliased coefficients, for the `vcov` of `coeftest`, `anova` or
        `linear_hypothesis`.

    Notes
    -----
    In R: `vcovCL`, of the sandwich package.

    See Also
    --------
    coeftest, lmer : Tests with this matrix, and a model of the clusters themselves.

    References
    ----------
    Zeileis, Köll and Graham (2020), Journal of Statistical Software 95(1).

    Examples
    --------
    >>> vcov_cl(lm("Ozone ~ Wind", data("airquality")), "Month").round(1)
                 (Intercept)  Wind
    (Intercept)        306.6 -23.0
    Wind               -23.0   1.8
    """
    estimates = estimates_of(model, "vcov_cl")
    type = type or estimates.cluster_type
    power = {"HC2": 0.5, "HC3": 1.0}.get(type, 0.0)
    scores, used = _scores_of(model, estimates, "vcov_cl")
    if power and scores.design is None:
        raise ArgumentError(f'The clusters of a {model.method!r} model have no leverages. Use "HC0" or "HC1".')
    ways = [np.arange(len(used))] if cluster is None else cluster_codes(model, cluster, used)
    covariance = np.zeros_like(scores.bread)
    for size in range(1, len(ways) + 1):  # by inclusion and exclusion (Cameron, Gelbach and Miller, 2011)
        for first, *others in itertools.combinations(ways, size):
            codes = first
            for other in others:
                codes = pd.factorize(codes * len(other) + other)[0]
            pulls = _cluster_pulls(scores, codes, power)
            inflation = len(pulls) / (len(pulls) - 1)
            adjustment = inflation if cadjust else 1.0
            if power:  # the correction for leverage has already inflated them
                adjustment /= inflation
            covariance -= (-1) ** size * adjustment * (pulls.T @ pulls)
    if type == "HC1":
        covariance *= (len(used) - 1) / (len(used) - len(covariance))
    if fix:
        sizes, axes = np.linalg.eigh(covariance)
        covariance = axes * sizes.clip(min=0) @ axes.T
    return _labelled(covariance, estimates)


def covariance_of(model: Any, estimates: Estimates, vcov: Covariance | None) -> Floats:
    """The covariance of all coefficients, NaN for the aliased: the model's own, or the one that `vcov` gives."""
    kept = estimates.kept
    full = np.full((len(kept), len(kept)), np.nan)
    if vcov is None:
        vcov = estimates.covariance
    elif isinstance(vcov, str):
        vcov = vcov_hc(model, choose("vcov", vcov, get_args(Correction)))  # type: ignore[arg-type]
    elif callable(vcov):
        vcov = vcov(model)
    full[np.ix_(kept, kept)] = _kept_part(vcov, estimates)
    return full


def _kept_part(vcov: Any, estimates: Estimates) -> Floats:
    kept = estimates.kept
    names = estimates.values.index[kept]
    if isinstance(vcov, pd.DataFrame) and vcov.columns.dtype.kind != "i" and names.is_unique:
        if set(vcov.columns) not in (set(names), set(estimates.names)):
            raise ArgumentError(f"vcov is of {listing(vcov.columns, 6)}, but the model has {listing(names, 6)}.")
        vcov = vcov.loc[names, names] if set(vcov.index) == set(vcov.columns) else None
    matrix = np.asarray(vcov)
    if matrix.shape == (len(kept), len(kept)):
        matrix = matrix[np.ix_(kept, kept)]
    if matrix.shape != (len(names), len(names)) or matrix.dtype.kind not in "fiu":
        raise ArgumentError(f"vcov must be a matrix with a row and a column for each of the {len(names)} coefficients.")
    if (matrix.diagonal() < 0).any():
        raise DataError(
            f"vcov gives {names[matrix.diagonal().argmin()]} a negative variance. With vcov_cl, use fix=True."
        )
    return matrix
