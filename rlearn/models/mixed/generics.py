"""The generic functions of mixed models."""

from typing import Any

import pandas as pd

from rlearn.arguments import checked
from rlearn.models.generics import method_of


@checked
def fixef(model: Any, /) -> pd.Series:
    """The fixed effects of a mixed model: the coefficients of an average group.

    >>> fixef(lmer("weight ~ 1 + (1 | group)", data("PlantGrowth"))).round(3).to_dict()
    {'(Intercept)': 5.073}
    """
    return method_of(model, "fixef")()


@checked
def ranef(model: Any, /) -> Any:
    """The random effects: for each grouping, a frame of how far each group lies from the fixed effects.

    The result has `errors`, their conditional standard deviations. `tidy` and `plot` show both.

    >>> ranef(lmer("weight ~ 1 + (1 | group)", data("PlantGrowth")))["group"].round(2)
          (Intercept)
    ctrl        -0.03
    trt1        -0.33
    trt2         0.36
    """
    return method_of(model, "ranef")()


@checked
def var_corr(model: Any, /) -> Any:
    """The standard deviations and correlations of the random effects, as lme4's `VarCorr`.

    The result has a covariance matrix under the name of each grouping, and `sigma`. `tidy` makes one frame of it.

    >>> tidy(var_corr(lmer("weight ~ 1 + (1 | group)", data("PlantGrowth"))))[["grp", "sdcor"]].round(3)
            grp  sdcor
    0     group  0.387
    1  Residual  0.623
    """
    return method_of(model, "var_corr")()


@checked
def ngrps(model: Any, /) -> pd.Series:
    """The number of groups in each grouping of a mixed model.

    >>> ngrps(lmer("weight ~ 1 + (1 | group)", data("PlantGrowth"))).to_dict()
    {'group': 3}
    """
    return method_of(model, "ngrps")()


@checked
def is_singular(model: Any, /) -> bool:
    """Whether a mixed model has a variance estimated as zero, or random effects that are perfectly correlated.

    The fit is then still the best one, but the data support fewer random effects than the formula has. Drop a term,
    or its correlations with `||`.

    >>> is_singular(lmer("weight ~ 1 + (1 | group)", data("PlantGrowth")))
    False
    """
    return method_of(model, "is_singular")()
