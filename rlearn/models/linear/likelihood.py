"""The Gaussian log-likelihood of a fit."""

import math

import numpy as np

from rlearn.arrays import Floats
from rlearn.models.linear.tables import LogLik


def gaussian_log_lik(rss: float, rows: int, rank: int, weights: Floats | None) -> LogLik:
    """From a weighted residual sum of squares. The error variance counts as a parameter."""
    logs = 0 if weights is None else np.log(weights[weights > 0]).sum()
    value = (logs - rows * (math.log(2 * math.pi * rss / rows) + 1)) / 2 if rss else math.inf
    return LogLik(value, rank + 1, rows)
