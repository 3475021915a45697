"""The Wald statistic, and the columns of a table of tests."""

import math

import numpy as np

from rlearn.arrays import Floats
from rlearn.errors import ArgumentError, DataError
from rlearn.models.inference.estimates import Estimates


def wald_parts(departures: Floats, covariance: Floats, subject: str) -> Floats:
    """What each departure adds to the Wald statistic of those before it. `subject` names them in an error."""
    from scipy.linalg import lapack

    if not len(departures):
        return departures
    if not np.isfinite(covariance).all():
        raise DataError(f"{subject} cannot be tested: the covariance is undefined. Are there too few rows?")
    root, failed = lapack.dpotrf(covariance, lower=True)
    if failed or (root.diagonal() ** 2 < 1e-14 * covariance.diagonal()).any():
        raise DataError(
            f"{subject} cannot be tested: the covariance is singular. That happens with a perfect fit, or with "
            "fewer clusters than restrictions."
        )
    return lapack.dtrtrs(root, departures, lower=True)[0] ** 2


def f_test(statistics: Floats, df: Floats, estimates: Estimates) -> tuple[Floats, Floats]:
    """Chi-square statistics as F statistics, and their p-values."""
    from scipy.special import fdtrc

    if estimates.df_residual is None:
        raise ArgumentError('This model has no residual degrees of freedom for an F test. Use test="Chisq".')
    ratios = statistics / np.where(df > 0, df, math.nan)
    return ratios, fdtrc(df, estimates.df_residual, ratios)
