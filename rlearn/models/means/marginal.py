"""From a fitted model to its marginal means."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked, unpaired
from rlearn.core.model import Model
from rlearn.errors import ArgumentError, FormulaError, listing, warn
from rlearn.formula.frame import Blueprint
from rlearn.formula.terms import Formula
from rlearn.models.inference.estimates import Estimates
from rlearn.models.means.adjustments import Adjust
from rlearn.models.means.coefficients import (
    aliases,
    coefficient_weights,
    given_covariance,
    row_weights,
    square_root,
    thresholds,
    unit_columns,
)
from rlearn.models.means.families import family_name
from rlearn.models.means.freedom import df_method, estimates_under, has_kenward_roger
from rlearn.models.means.grid import (
    ReferenceGrid,
    Weighting,
    averaged_design,
    encoded,
    reference_grid,
    require_known,
    term_inputs,
)
from rlearn.models.means.means import LinearFunctions, MarginalMeans, MeansAndContrasts, Names, Type, as_names
from rlearn.models.means.scales import scale_of
from rlearn.models.means.strata import has_strata
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Binary, Name, names_in


@checked
@unpaired("vcov")
def emmeans(
    model: Model,
    specs: Names,
    by: Names | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    weights: Weighting = "equal",
    type: Type = "link",
    level: Level = 0.95,
    adjust: Adjust | None = None,
    infer: bool | Sequence[bool] | None = None,
    offset: float | None = None,
    vcov: Any = None,
    df: float | None = None,
    lmer_df: str | None = None,
) -> MarginalMeans | MeansAndContrasts:
    """Estimated marginal means, or least-squares means, as in R's package emmeans.

    The model predicts every combination of its factors' levels, with each covariate at its mean.
    These predictions are then averaged over the factors that `specs` leaves out, so that unequal
    group sizes do not distort a comparison.

    Parameters
    ----------
    model
        A model with coefficients and a covariance, such as that of `lm`, `aov`, `glm`, `lmer` or
        `coxph`.
    specs
        The predictors whose means are wanted: "~ a", "~ a * b", "~ a | b" for a table within each
        level of b, or names. A family of contrasts on the left, as in "pairwise ~ a", adds those
        contrasts.
    by
        The predictors that split the table, like those after the bar.
    at
        Values for some predictors, in place of their means or all their levels: {"age": [30, 50]}.
    weights
        How to average: "equal"; "proportional" to the frequencies of the combinations averaged
        over; "outer", to the product of each factor's own; "cells", to the data in each cell; or
        "flat", equally over the cells with data.
    type
        "response" undoes the link, or a transformation such as log(y). Contrasts of logs are then
        ratios.
    level
        The confidence level.
    adjust
        The adjustment for multiple comparisons, as in `contrast`. It applies to the contrasts if
        specs asks for any.
    infer
        Whether to show intervals and tests: True for both, or a pair.
    offset
        A value for the model's offset, such as 0 for rates per unit of exposure.
    vcov
        Another covariance matrix of the coefficients, or a function of the model that gives one,
        such as `vcov_hc`.
    df
        Degrees of freedom in place of the model's. `math.inf` gives z tests.
    lmer_df
        For a model of `lmer`: "kenward-roger", which also adjusts the standard errors;
        "satterthwaite"; or "asymptotic". As in R, the default is the first, or the second with
        `vcov`, or the third above 3,000 rows.

    Returns
    -------
    MarginalMeans
        It works with `pairs`, `contrast`, `regrid`, `summary`, `confint`, `tidy` and `plot`. A mean
        that the data do not determine is NaN, and prints as nonEst.

    Notes
    -----
    In R: `emmeans`, of the emmeans package.

    See Also
    --------
    pairs, contrast : Compare the means.

    References
    ----------
    Searle, Speed and Milliken (1980), "Population marginal means in the linear model". Lenth (2016), "Least-squares
    means: the R package lsmeans".

    Examples
    --------
    >>> model = lm("breaks ~ wool + tension", data("warpbreaks"))
    >>> emmeans(model, "~ tension").table.round(1)
      tension  emmean   SE    df  lower.CL  upper.CL
    0       L    36.4  2.7  50.0      30.9      41.9
    1       M    26.4  2.7  50.0      20.9      31.9
    2       H    21.7  2.7  50.0      16.2      27.2
    """
    if df is not None and not df > 0:
        raise ArgumentError(f"df must be above 0, not {df}.")
    method, names, groups = _read_specs(specs, by)
    freedom = df_method(model, lmer_df, vcov is not None)
    estimates = estimates_under(model, freedom)
    blueprint = estimates.blueprint
    assert blueprint is not None
    if vcov is not None and has_strata(model):
        raise ArgumentError("vcov cannot go with Error(), whose strata each have a covariance of their own.")
    if vcov is not None:
        estimates = replace(estimates, covariance=given_covariance(model, estimates, vcov))
    grid = reference_grid(model.training, blueprint, at or {}, row_weights(model))
    require_known([*names, *groups], list(grid.axes), "specs")
    outers = [outer for name in (*names, *groups) for outer in grid.nests.get(name, ())]
    kept = list(dict.fromkeys([*names, *groups, *outers]))
    _warn_of_interactions(grid, blueprint, kept)

    labels, functions = _averages(model, estimates, grid, kept, weights, offset)
    if not names:
        labels.insert(0, "1", pd.Categorical(["overall"] * len(labels)))
    own_df = df is None and estimates.contrast_df is not None
    family = str(getattr(getattr(model, "family", None), "family", ""))
    is_latent = len(thresholds(estimates)) > 0
    nested_first = dict.fromkeys([*reversed(grid.nested_outside_in()), *grid.axes])
    means = MarginalMeans(
        labels=labels,
        functions=functions,
        df=df or _model_df(model, estimates, family),
        df_model=model if own_df else None,
        df_method=freedom,
        scale=None if is_latent else scale_of(estimates.link, model.frame.terms.formula.left, family),
        by=groups,
        averaged=tuple(name for name in nested_first if name not in kept and len(grid.axes[name].values) > 1),
        remarks=(f"Degrees-of-freedom method: {'user-specified' if df else freedom}",) if freedom else (),
        cautions=("Warning: EMMs are biased unless design is perfectly balanced",) if has_strata(model) else (),
        type=type,
        level=level,
    )
    if type == "response" and means.scale is None and not isinstance(model.frame.terms.formula.left, Name):
        warn(f"The means stay on the scale of {model.frame.terms.response}, which emmeans cannot undo.")
    if method is None:
        return means.with_settings(infer, adjust=adjust)
    contrasts = means.contrasted(method).with_settings(infer, adjust=adjust)
    return MeansAndContrasts(emmeans=means.with_settings(infer), contrasts=contrasts)


def _read_specs(specs: Names, by: Names | None) -> tuple[str | None, tuple[str, ...], tuple[str, ...]]:
    """The family of contrasts, the predictors of the rows, and those of the by-groups."""
    method, names, groups = None, as_names(specs), as_names(() if by is None else by)
    if isinstance(specs, str) and "~" in specs:
        formula = Formula.read(specs)
        right = formula.right
        if isinstance(right, Binary) and right.operator == "|":
            if by is not None:
                raise FormulaError("The by-groups are given twice: after the bar in specs, and in by.")
            groups = tuple(names_in(right.right))
            right = right.left
        names = tuple(names_in(right))
        if formula.left is not None:
            method = family_name(deparse(formula.left))
    return method, tuple(name for name in names if name not in (*groups, "1")), groups


def _model_df(model: Model, estimates: Estimates, family: str) -> float:
    """As in R, only two families get t tests, and a robust regression's z tests show NA for their freedom."""
    if family in ("gaussian", "Gamma"):
        return estimates.df
    if family or has_kenward_roger(model) or model.task != "regression":
        return math.inf
    return estimates.df if math.isfinite(estimates.df) else math.nan


def _warn_of_interactions(grid: ReferenceGrid, blueprint: Blueprint, kept: list[str]) -> None:
    for term in term_inputs(blueprint.source):
        others = [name for name in grid.axes if name in term and name not in (*kept, *grid.nests)]
        if kept and others and term.issuperset(kept):
            warn(
                f"These means may mislead, since the effect of {listing(kept)} depends on {listing(others)} in this "
                f'model. To see that, use "~ {" * ".join(kept)} | {" * ".join(others)}".'
            )
            return


def _averages(
    model: Model, estimates: Estimates, grid: ReferenceGrid, kept: list[str], weights: Weighting, offset: float | None
) -> tuple[pd.DataFrame, LinearFunctions]:
    assert estimates.blueprint is not None
    frame = encoded(estimates.blueprint, grid.labels(grid.cells))
    groups, shares = grid.groups(kept), grid.shares(kept, weights)
    is_empty = np.isnan(np.bincount(groups, shares))
    shares = np.nan_to_num(shares)
    rows = coefficient_weights(averaged_design(frame, groups, shares), estimates)
    if offset is None:
        in_formula = np.bincount(groups, shares * (0 if frame.offset is None else frame.offset))
        offsets = in_formula + _fixed_offset(model, estimates.blueprint)
    else:
        offsets = np.full(len(rows), offset)
    known = estimates.kept
    functions = LinearFunctions(
        values=rows[:, known] @ estimates.values.to_numpy()[known] + offsets,
        roots=rows[:, known] @ square_root(estimates.covariance[np.ix_(known, known)]),
        defects=np.column_stack([rows @ aliases(model, estimates), unit_columns(is_empty)]),
        rows=rows,
    )
    firsts = np.unique(groups, return_index=True)[1]
    return grid.labels(grid.cells.iloc[firsts][kept]), functions


def _fixed_offset(model: Model, blueprint: Blueprint) -> float:
    """The mean of an offset that was given outside the formula."""
    if model.frame.offset is None or len(blueprint.source.offsets) == len(blueprint.source.terms.offsets):
        return 0
    in_formula = encoded(blueprint, model.training.inputs()).offset
    return float(np.mean(model.frame.offset - (0 if in_formula is None else in_formula)))
