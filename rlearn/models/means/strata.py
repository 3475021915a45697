"""One set of estimates for an analysis of variance with `Error()`, as emmeans' manual describes it.

Under contrasts that sum to zero, each coefficient comes from the last stratum that estimates it. Strata are
independent, and a mixture of them has Satterthwaite's (1946) degrees of freedom.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.model import Model
from rlearn.errors import ArgumentError
from rlearn.models.inference.estimates import Estimates, term_positions
from rlearn.models.linear.strata import partitions


def has_strata(model: Model) -> bool:
    return model.frame.terms.error is not None


def stratified_estimates(model: Model) -> Estimates:
    frame, y = model.frame, model.training.y
    if y.ndim > 1 or not frame.terms.intercept:
        raise ArgumentError("With Error(), emmeans needs a single response and an intercept.")
    frame = replace(frame, blueprint=frame.blueprint.recoded("contr.sum"))
    if frame.offset is not None:
        y = y - frame.offset
    strata = [part for name, part in partitions(frame, y[:, None]).items() if name != "(Intercept)"]
    names = frame.blueprint.design().names

    # With centred columns, the intercept is the grand mean, whose error is that of the first stratum.
    values, sources = np.full(len(names), np.nan), np.full(len(names), -1)
    covariances = np.zeros((len(strata), len(names), len(names)))
    for number, part in enumerate(strata):
        solution = part.solutions[0]
        values[part.kept], sources[part.kept] = solution.back_substitute(solution.effects), number
        covariances[number][np.ix_(part.kept, part.kept)] = part.variance() * solution.inverse @ solution.inverse.T
    values[0], sources[0], covariances[0, 0, 0] = y.mean(), 0, strata[0].variance() / len(y)
    own = sources == np.arange(len(strata))[:, None]
    covariances = np.where(own[:, :, None] & own[:, None, :], covariances, 0)

    uncentring = np.eye(len(names))
    uncentring[0, 1:] = -frame.matrix().mean(axis=0)[1:]
    covariances = uncentring @ covariances @ uncentring.T
    values[0] = uncentring[0] @ np.nan_to_num(values)
    df = np.array([max(part.df_residual, 1) for part in strata])

    def contrast_df(row: Floats) -> float:
        shares = covariances @ row @ row
        return float(shares.sum() ** 2 / np.sum(shares**2 / df))

    blueprint = replace(frame.blueprint, terms=replace(frame.terms, error=None).with_terms(frame.terms.terms))
    return Estimates(
        values=pd.Series(values, names),
        covariance=covariances.sum(axis=0),
        contrast_df=contrast_df,
        blueprint=blueprint,
        terms=term_positions(blueprint, names),
    )
