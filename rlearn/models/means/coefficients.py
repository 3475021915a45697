"""A model's coefficients as marginal means need them: in the order of the design, and with what the data leave open."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.core.model import Model
from rlearn.errors import ArgumentError, warn
from rlearn.models.inference.estimates import Estimates, estimates_of, term_positions
from rlearn.models.inference.sandwich import covariance_of
from rlearn.models.means.strata import has_strata, stratified_estimates


def estimates_in(model: Model) -> Estimates:
    """The estimates of a model with one linear predictor, with a place for each aliased column."""
    if has_strata(model):
        return stratified_estimates(model)
    estimates = estimates_of(model, "emmeans")
    names = [] if estimates.blueprint is None else estimates.blueprint.design().names
    if names and names == estimates.names:
        return estimates
    if estimates.blueprint is None or not estimates.values.index.delete(thresholds(estimates)).isin(names).all():
        raise ArgumentError(f"emmeans needs a model with one linear predictor, which {model.method!r} does not have.")
    absent = [name for name in names if name not in estimates.values and name != "(Intercept)"]
    if not absent or model.task == "survival":  # whose baseline hazards stand for the columns of the strata
        return estimates
    values = pd.concat([estimates.values, pd.Series(np.nan, absent)])
    terms = term_positions(estimates.blueprint, values.index.tolist())
    return replace(estimates, values=values, covariance=np.pad(estimates.covariance, (0, len(absent))), terms=terms)


def row_weights(model: Model) -> Floats:
    """How many observations each row stands for."""
    weights = getattr(model, "prior_weights", model.frame.weights)
    if weights is None:
        return np.ones(len(model.frame))
    weights = np.asarray(weights, dtype=float)
    return weights[~np.isnan(weights)]


def given_covariance(model: Model, estimates: Estimates, vcov: Any) -> Floats:
    """A user's matrix in the order of the coefficients."""
    covariance = covariance_of(model, estimates, vcov)
    known = covariance[np.ix_(estimates.kept, estimates.kept)]
    if not np.isfinite(known).all() or not np.allclose(known, known.T):
        raise ArgumentError("vcov must be symmetric, with no missing or infinite value.")
    return covariance


def unit_columns(is_chosen: Booleans) -> Floats:
    """Some columns of the identity matrix, which itself may be too large to make."""
    return np.equal.outer(np.arange(len(is_chosen)), np.flatnonzero(is_chosen)).astype(float)


def thresholds(estimates: Estimates) -> Integers:
    """The positions of the coefficients that belong to no term: the cut points of an ordinal model."""
    is_free = np.ones(len(estimates.values), dtype=bool)
    for places in (estimates.terms or {}).values():
        is_free[places] = False
    return np.flatnonzero(is_free)


def coefficient_weights(design: Floats, estimates: Estimates) -> Floats:
    """Rows of the design in the order of the coefficients. A latent variable is measured from the mean threshold."""
    assert estimates.blueprint is not None
    names = estimates.blueprint.design().names
    if names == estimates.names:
        return design
    rows = pd.DataFrame(design, columns=names).reindex(columns=estimates.names, fill_value=0).to_numpy(float, copy=True)
    cuts = thresholds(estimates)
    if len(cuts):
        rows[:, cuts] = -1 / len(cuts)
    return rows


def square_root(covariance: Floats) -> Floats:
    """From the correlations, so that a coefficient in small units keeps its precision."""
    if not np.isfinite(covariance).all():
        return np.full_like(covariance, np.nan)
    errors = np.sqrt(np.abs(np.diag(covariance)))
    errors[errors == 0] = 1
    values, vectors = np.linalg.eigh(covariance / np.outer(errors, errors))
    if values.min(initial=0) < -1e-6:
        warn("The covariance matrix gives some combinations a negative variance, which is taken as zero.")
    return errors[:, None] * vectors * np.sqrt(np.maximum(values, 0))


def aliases(model: Model, estimates: Estimates) -> Floats:
    """A column for each aliased coefficient: a change of the coefficients that leaves every fitted value as it is."""
    known = estimates.kept
    if known.all():
        return np.zeros((len(known), 0))
    assert estimates.blueprint is not None
    frame = replace(model.frame, blueprint=estimates.blueprint)
    design = coefficient_weights(frame.matrix(), estimates)[row_weights(model) > 0]
    sizes = np.abs(design).max(axis=0)
    sizes[sizes == 0] = 1
    design = design / sizes
    changes = unit_columns(~known)
    if model.task == "survival":  # the baseline hazard takes up any constant
        design = design - design.mean(axis=0)
    changes[known] = -np.linalg.lstsq(design[:, known], design[:, ~known])[0]
    return changes / sizes[:, None]
