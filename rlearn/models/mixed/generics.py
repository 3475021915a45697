"""The generic functions of mixed models.

Parameters
----------
model : fitted model
    A model from `lmer` or `glmer`.

References
----------
Bates, Maechler, Bolker and Walker (2015), Fitting linear mixed-effects models using lme4,
Journal of Statistical Software 67(1).
"""

from typing import Any

import pandas as pd

from rlearn.arguments import checked
from rlearn.models.generics import method_of


@checked
def fixef(model: Any, /) -> pd.Series:
    """The fixed effects of a mixed model: the coefficients of an average group.

    Returns
    -------
    Series
        The estimates, by name.

    Notes
    -----
    In R: `fixef`, of the lme4 package.

    See Also
    --------
    ranef, coef : Each group's departure from them, and the sum of the two.

    Examples
    --------
    >>> fixef(lmer("weight ~ 1 + (1 | group)", data("PlantGrowth"))).round(3).to_dict()
    {'(Intercept)': 5.073}
    """
    return method_of(model, "fixef")()


@checked
def ranef(model: Any, /) -> Any:
    """The random effects: for each grouping, a frame of how far each group lies from the fixed
    effects.

    They are shrunk towards zero, most for the groups with few rows.

    Returns
    -------
    RandomEffects
        `result["grouping"]` gives a frame, and `errors` has their conditional standard deviations.
        `tidy` and `plot` show both.

    Notes
    -----
    In R: `ranef`, of the lme4 package.

    See Also
    --------
    fixef, var_corr : The average group, and the spread around it.

    Examples
    --------
    >>> ranef(lmer("weight ~ 1 + (1 | group)", data("PlantGrowth")))["group"].round(2)
          (Intercept)
    ctrl        -0.03
    trt1        -0.33
    trt2         0.36
    """
    return method_of(model, "ranef")()


@checked
def var_corr(model: Any, /) -> Any:
    """The standard deviations and correlations of the random effects.

    They show how much groups differ from each other, beside how much rows differ within a group.

    Returns
    -------
    VarianceComponents
        It has a covariance matrix under the name of each grouping, and `sigma`. `tidy` makes one
        frame of it.

    Notes
    -----
    In R: `VarCorr`, of the lme4 package.

    See Also
    --------
    ranef : The effects of the single groups.

    Examples
    --------
    >>> tidy(var_corr(lmer("weight ~ 1 + (1 | group)", data("PlantGrowth"))))[["grp", "sdcor"]].round(3)
            grp  sdcor
    0     group  0.387
    1  Residual  0.623
    """
    return method_of(model, "var_corr")()


@checked
def ngrps(model: Any, /) -> pd.Series:
    """The number of groups in each grouping of a mixed model.

    A variance that rests on only a few groups is poorly estimated.

    Returns
    -------
    Series
        A count for each grouping.

    Notes
    -----
    In R: `ngrps`, of the lme4 package.

    See Also
    --------
    nobs : The number of rows.

    Examples
    --------
    >>> ngrps(lmer("weight ~ 1 + (1 | group)", data("PlantGrowth"))).to_dict()
    {'group': 3}
    """
    return method_of(model, "ngrps")()


@checked
def is_singular(model: Any, /) -> bool:
    """Whether a mixed model has a variance estimated as zero, or random effects that are perfectly correlated.

    The fit is then still the best one, but the data support fewer random effects than the formula
    has. Drop a term, or its correlations with `||`.

    Returns
    -------
    bool
        True if the fit is singular.

    Notes
    -----
    In R: `isSingular`, of the lme4 package.

    See Also
    --------
    var_corr : Shows which variance or correlation is the cause.

    Examples
    --------
    >>> is_singular(lmer("weight ~ 1 + (1 | group)", data("PlantGrowth")))
    False
    """
    return method_of(model, "is_singular")()
