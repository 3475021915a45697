"""The columns that a model takes in a table of regressions: one for each response."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlearn.errors import DataError
from rlearn.models.inference.estimates import Estimates, SeveralResponses, Stratified, estimates_of


class Column(NamedTuple):
    """The model of one response, and its estimates."""

    model: Any
    response: str
    estimates: Estimates

    @property
    def has_strata(self) -> bool:
        return isinstance(self.model, Stratified)


def columns_of(model: Any) -> list[Column]:
    if isinstance(model, SeveralResponses):
        return [Column(fit, name, estimates_of(fit, "regression_table")) for name, fit in model.models.items()]
    if isinstance(model, Stratified):
        names = next(iter(model.strata.values())).partition.responses
        return [Column(model, name or f"Y{n + 1}", _by_stratum(model, n)) for n, name in enumerate(names)]
    estimates = estimates_of(model, "regression_table")
    return [Column(model, model.frame.terms.response or "", estimates)]


def _by_stratum(model: Stratified, response: int) -> Estimates:
    """Each coefficient from the one stratum that estimates it. That of the intercept's stratum is the grand mean."""
    names = list(model.frame.blueprint.design().names)
    values, df = np.full((2, len(names)), np.nan)
    covariance = np.zeros((len(names), len(names)))
    sources: dict[int, str] = {}
    for label, stratum in model.strata.items():
        part = stratum.partition
        for place in part.kept:
            if sources.setdefault(place, label) != label:
                raise DataError(
                    f"{names[place]} is estimated in several strata, {sources[place]} and {label}, as happens when a "
                    "design is unbalanced. Fit it with lmer, which combines them into one estimate."
                )
        solution = part.solutions[response]
        values[part.kept] = solution.back_substitute(solution.effects)
        df[part.kept] = part.df_residual
        covariance[np.ix_(part.kept, part.kept)] = part.variance(response) * solution.inverse @ solution.inverse.T
    if sources.get(0) == "(Intercept)":
        names[0] = "Grand mean"
    return Estimates(pd.Series(values, names), covariance, contrast_df=lambda row: float(df[row != 0].min()))
