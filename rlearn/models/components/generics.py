"""The functions that R's package pls applies to a regression on components.

Parameters
----------
model : fitted model
    A model from `pcr` or `plsr`.
estimate
    One or more of "train", "CV", "adjCV" (corrected for fitting on fewer rows) and "test", or
    "all". The default is "test" with `newdata`, or else the cross-validated ones, or else
    "train".
newdata : DataFrame
    Test rows, with the response. Incomplete ones are left out.
ncomp
    The numbers of components to show. By default, all.
intercept
    Whether to show the model without components too.

References
----------
Mevik and Wehrens (2007), The pls package, Journal of Statistical Software 18(2).
"""

from typing import TYPE_CHECKING

import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Data
from rlearn.errors import ArgumentError
from rlearn.models.components.model import ComponentModel, Estimates, Sizes
from rlearn.models.components.validation import Measure, PredictionErrors

if TYPE_CHECKING:
    from plotnine import ggplot


def _require(model: object) -> ComponentModel:
    if not isinstance(model, ComponentModel):
        raise ArgumentError(
            f"This needs a model from pcr or plsr, not a {type(model).__name__}. To score others, use evaluate."
        )
    return model


@checked
def rmsep(
    model: ComponentModel,
    estimate: Estimates | None = None,
    newdata: Data | None = None,
    ncomp: Sizes | None = None,
    intercept: bool = True,
) -> PredictionErrors:
    """The root mean squared error of prediction for each number of components.

    Returns
    -------
    PredictionErrors
        The errors, in the units of the response. Choose the fewest components whose cross-validated
        error is near the least.

    Notes
    -----
    In R: `RMSEP`, of the pls package.

    See Also
    --------
    validationplot : Draws them.

    Examples
    --------
    >>> rmsep(pcr("mpg ~ .", data("mtcars"), scale=True), ncomp=[2, 3], intercept=False)
    2 comps  3 comps
      2.472    2.266
    """
    return _require(model).errors("RMSEP", estimate, newdata, ncomp, intercept)


@checked
def msep(
    model: ComponentModel,
    estimate: Estimates | None = None,
    newdata: Data | None = None,
    ncomp: Sizes | None = None,
    intercept: bool = True,
) -> PredictionErrors:
    """The mean squared error of prediction for each number of components.

    Returns
    -------
    PredictionErrors
        Choose the fewest components whose cross-validated error is near the least.

    Notes
    -----
    In R: `MSEP`, of the pls package.

    See Also
    --------
    rmsep, validationplot : Its square root, and its picture.

    Examples
    --------
    >>> msep(pcr("mpg ~ .", data("mtcars"), ncomp=2, scale=True)).val.round(2).loc["train"].tolist()
    [35.19, 6.15, 6.11]
    """
    return _require(model).errors("MSEP", estimate, newdata, ncomp, intercept)


@checked
def r2(
    model: ComponentModel,
    estimate: Estimates | None = None,
    newdata: Data | None = None,
    ncomp: Sizes | None = None,
    intercept: bool = True,
) -> PredictionErrors:
    """R-squared for each number of components of a `pcr` or `plsr` model.

    On the training rows it never falls as components are added, so choose by the cross-validated
    one. There is no "adjCV".

    Returns
    -------
    PredictionErrors
        Larger values are better.

    Notes
    -----
    In R: `R2`, of the pls package.

    See Also
    --------
    rmsep, validationplot : The error itself, and its picture.

    Examples
    --------
    >>> r2(pcr("mpg ~ .", data("mtcars"), ncomp=2, scale=True)).val.round(3).loc["train"].tolist()
    [0.0, 0.825, 0.826]
    """
    return _require(model).errors("R2", estimate, newdata, ncomp, intercept)


@checked
def validationplot(
    model: ComponentModel,
    val_type: Measure = "RMSEP",
    estimate: Estimates | None = None,
    newdata: Data | None = None,
    ncomp: Sizes | None = None,
    intercept: bool = True,
) -> "ggplot":
    """The error of prediction against the number of components, with the best ringed.

    Parameters
    ----------
    val_type
        What to draw: the root mean squared error, its square, or R-squared.

    Returns
    -------
    ggplot
        A curve for each estimate.

    Notes
    -----
    In R: `validationplot`, of the pls package.

    See Also
    --------
    rmsep : The numbers.

    Examples
    --------
    >>> picture = validationplot(plsr("mpg ~ .", data("mtcars"), scale=True, validation="LOO"), val_type="MSEP")
    """
    return _require(model).errors(val_type, estimate, newdata, ncomp, intercept).plot()


@checked
def explvar(model: ComponentModel) -> pd.Series:
    """The percentage of the predictors' variance that each component of a `pcr` or `plsr` model explains.

    Returns
    -------
    Series
        A percentage for each component. It says nothing about the response.

    Notes
    -----
    In R: `explvar`, of the pls package.

    See Also
    --------
    r2 : The share of the response that is explained.

    Examples
    --------
    >>> explvar(pcr("mpg ~ .", data("mtcars"), ncomp=2, scale=True)).round(1).to_dict()
    {'Comp 1': 57.6, 'Comp 2': 26.5}
    """
    return _require(model).explvar
