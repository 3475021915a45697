"""The choice of covariance and degrees of freedom for the means of a linear mixed model."""

from dataclasses import replace
from typing import Any

import numpy as np

from rlearn.core.model import Model
from rlearn.errors import ArgumentError, LimitError, listing
from rlearn.models.inference.estimates import Estimates
from rlearn.models.means.coefficients import estimates_in

METHODS = ("kenward-roger", "satterthwaite", "asymptotic")


def has_kenward_roger(model: Model) -> bool:
    return hasattr(type(model), "kenward_roger")


def df_method(model: Model, asked: str | None, has_vcov: bool) -> str | None:
    """R's default, or the method whose name starts with `asked`. It is None for other models than those of lmer."""
    if not has_kenward_roger(model):
        if asked is not None:
            raise ArgumentError(f"lmer_df applies only to a model of lmer, not of {model.method}.")
        return None
    from rlearn.models.mixed.kenward_roger import MOST_ROWS

    is_large = len(model.frame) > MOST_ROWS
    if asked is None:
        if is_large:
            return "asymptotic"
        return "satterthwaite" if has_vcov else "kenward-roger"
    matches = [method for method in METHODS if method.startswith(asked.lower())]
    if len(matches) != 1:
        raise ArgumentError(f"lmer_df must be one of {listing(METHODS)}, not {asked!r}.")
    if matches == ["kenward-roger"] and has_vcov:
        raise ArgumentError("Kenward and Roger's method has a covariance of its own, so it cannot go with vcov.")
    if matches == ["kenward-roger"] and is_large:
        raise LimitError(f'Kenward and Roger\'s method takes up to {MOST_ROWS:,} rows. Use lmer_df="satterthwaite".')
    return matches[0]


def estimates_under(model: Any, method: str | None) -> Estimates:
    """The model's estimates, with the covariance and the degrees of freedom of a method."""
    estimates = estimates_in(model)
    if method == "asymptotic":
        return replace(estimates, contrast_df=None)
    if method != "kenward-roger":
        return estimates
    kept, adjusted = model.kept, model.kenward_roger
    covariance = estimates.covariance.copy()
    freedom = adjusted.freedom(covariance[np.ix_(kept, kept)])
    covariance[np.ix_(kept, kept)] = adjusted.covariance
    return replace(estimates, covariance=covariance, contrast_df=lambda row: freedom.of_row(row[kept]))
