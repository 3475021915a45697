"""Added-variable plots (Mosteller and Tukey, 1977)."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arguments import NonNegativeInt, checked
from rlearn.errors import ArgumentError, LimitError
from rlearn.models.linear.inference import positions_of
from rlearn.models.linear.ordinary import LinearModel

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_PANELS = 36


def _columns(model: LinearModel, terms: str | Sequence[str] | None, intercept: bool) -> list[int]:
    """The columns of the design that these terms, or these coefficients, have. The aliased are left out."""
    design, labels = model.frame.blueprint.design(), model.frame.terms.labels
    wanted = (design.assign == 0) & intercept
    for place in positions_of(labels if terms is None else terms, [*labels, *design.names], "term"):
        if place < len(labels):
            wanted |= design.assign == place + 1
        else:
            wanted[place - len(labels)] = True
    return [column for column in model.solution.kept.tolist() if wanted[column]]


@checked
def av_plots(
    model: LinearModel, terms: str | Sequence[str] | None = None, intercept: bool = False, id_n: NonNegativeInt = 2
) -> "ggplot":
    """Added-variable plots: what each predictor tells of the response beyond all the others.

    Each panel shows the residuals of the response against those of one column, both from
    regressions on the other columns. The slope of its line is that column's coefficient, and a
    point far to one side has a large say in it.

    Parameters
    ----------
    model
        A model from `lm` or `aov`.
    terms
        The terms or coefficients to show; by default all.
    intercept
        Whether the intercept gets a panel too.
    id_n
        How many rows to label for the largest residuals, and how many for lying farthest to the
        side.

    Returns
    -------
    ggplot
        A panel for each coefficient.

    Notes
    -----
    In R: `avPlots`, of the car package.

    See Also
    --------
    vif, cooks_distance : Other checks of a regression.

    References
    ----------
    Fox and Weisberg (2019), An R Companion to Applied Regression, section 8.2.

    Examples
    --------
    >>> picture = av_plots(lm("mpg ~ wt + hp", data("mtcars")))
    """
    from rlearn.plots.regression import added_variable_plot

    if not isinstance(model, LinearModel):
        raise ArgumentError("av_plots needs a model of one response from lm or aov.")
    model.training.require_rows()
    frame, solution, columns = model.frame, model.solution, _columns(model, terms, intercept)
    if not columns:
        raise ArgumentError("av_plots needs a model with at least one predictor.")
    if len(columns) > _MOST_PANELS:
        raise LimitError(
            f"av_plots draws at most {_MOST_PANELS} panels, not {len(columns):,}. Choose some with terms=."
        )
    # A column of the inverse of X'X, over its diagonal entry, turns the design into that column's own residuals.
    root = solution.spread(solution.inverse)
    x = frame.times(root @ root[columns].T / np.sum(root[columns] ** 2, axis=1))
    rows = slice(None) if frame.weights is None else frame.weights > 0
    slopes = model.coefficients.iloc[columns]
    residuals = pd.Series(model.errors, frame.index).iloc[rows]
    return added_variable_plot(x[rows], residuals, slopes, id_n, str(frame.terms.response))
