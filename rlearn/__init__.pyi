# The public names. Editors read this file, and `__init__.py` imports each name from it on first use.

from .core.model import Model as Model
from .datasets import data as data
from .errors import (
    ArgumentError as ArgumentError,
    DataError as DataError,
    FormulaError as FormulaError,
    LimitError as LimitError,
    RlearnError as RlearnError,
    RlearnWarning as RlearnWarning,
    UnknownNameError as UnknownNameError,
)
from .models.fitting import fit as fit, methods as methods
from .models.generics import (
    aic as aic,
    augment as augment,
    bic as bic,
    coef as coef,
    confint as confint,
    deviance as deviance,
    fitted as fitted,
    glance as glance,
    log_lik as log_lik,
    nobs as nobs,
    plot as plot,
    predict as predict,
    residuals as residuals,
    sigma as sigma,
    summary as summary,
    tidy as tidy,
    update as update,
    vcov as vcov,
)
from .models.linear.experiments import aov as aov, tukey_hsd as tukey_hsd
from .models.linear.generics import (
    add1 as add1,
    anova as anova,
    cooks_distance as cooks_distance,
    covratio as covratio,
    dfbeta as dfbeta,
    dfbetas as dfbetas,
    dffits as dffits,
    drop1 as drop1,
    extract_aic as extract_aic,
    hatvalues as hatvalues,
    influence_measures as influence_measures,
    rstandard as rstandard,
    rstudent as rstudent,
    step as step,
    to_statsmodels as to_statsmodels,
    vif as vif,
)
from .models.linear.ordinary import lm as lm
from .models.matrices import model_matrix as model_matrix
from .models.pictures import plot_coefficients as plot_coefficients, plot_fit as plot_fit
from .models.local.loess import loess as loess
from .models.subsets.regsubsets import regsubsets as regsubsets

__version__: str
