"""The generic functions of models with a linear predictor.

Parameters
----------
model : fitted model
    A regression, such as one from `lm` or `glm`.
scale
    A known variance of the errors, which for `lm` gives Mallows' Cp in place of AIC. With 0 it
    is estimated.
k
    The price of each coefficient: 2 for AIC, or log(n) for BIC.
test
    "F" or "Chisq" adds a p-value for each term. Use "F" for `lm`, and "Chisq" for a binomial or
    Poisson `glm`.

References
----------
Fox and Weisberg (2019), An R Companion to Applied Regression, chapter 8.
"""

import inspect
from typing import Any, Literal

import pandas as pd

from rlearn.arguments import checked, unpaired
from rlearn.errors import ArgumentError, listing
from rlearn.models.generics import method_of


@checked
@unpaired("vcov")
def anova(model: Any, /, *others: Any, type: int | str | None = None, **options: Any) -> Any:
    """Test each term of a model or, for several nested models, each model against the one before.

    Parameters
    ----------
    model, *others
        A fitted model, or several.
    type
        1, the default, adds the terms in turn, so their order matters. As in car's `Anova`, 2 tests
        each term after all that do not contain it, and 3 after all others. With interactions, 3
        needs contrasts such as "contr.sum".
    **options
        `test` names the test. In types 2 and 3 that is "F" for `lm`; "LR", "Wald" or "F" for `glm`;
        "LR" or "Wald" for other likelihoods; and "Chisq" for mixed models. There `vcov`, as in
        `coeftest`, gives robust Wald tests.

    Returns
    -------
    AnovaTable
        A report with a `table`, whose columns can be read by name. A small p-value says that the
        term, or the larger model, explains more than chance would.

    Notes
    -----
    In R: `anova` and, for types 2 and 3, `Anova` of the car package.

    See Also
    --------
    drop1, linear_hypothesis : Other tests of terms.

    References
    ----------
    Fox and Weisberg (2019), An R Companion to Applied Regression, chapter 5.

    Examples
    --------
    >>> model = lm("mpg ~ wt + hp", data("mtcars"))
    >>> anova(model)["F value"].round(1).tolist()
    [126.0, 12.4, nan]
    >>> anova(model, type=2)["F value"].round(1).tolist()
    [37.6, 12.4, nan]
    """
    if type is None:
        return method_of(model, "anova")(*others, **options)
    if others:
        raise ArgumentError("type applies to the terms of one model. Leave it out to compare models.")
    has_own_types = hasattr(model, "anova") and "type" in inspect.signature(model.anova).parameters
    if has_own_types and "vcov" not in options:
        return model.anova(type=type, **options)
    if type in (1, "1", "I"):
        return method_of(model, "anova")(**options)
    from rlearn.models.inference.terms import term_tests

    if unknown := options.keys() - {"test", "vcov"}:
        raise ArgumentError(f"With type, anova takes test and vcov, not {listing(sorted(unknown))}.")
    return term_tests(model, type, **options)


@checked
def drop1(model: Any, /, scope: Any = None, scale: float = 0, test: str = "none", k: float = 2) -> Any:
    """The fit without each term that can go, dropped one at a time.

    Each term is judged with all the others in the model, so their order does not matter. A term
    stays while an interaction contains it.

    Parameters
    ----------
    scope : str or list of str
        The terms to try. By default, all that can go.

    Returns
    -------
    AnovaTable
        A row "<none>" for the present model, and one for each term. A lower AIC favours dropping
        it.

    Notes
    -----
    In R: `drop1`.

    See Also
    --------
    add1, step : Add a term, or search in both directions.

    References
    ----------
    Venables and Ripley (2002), Modern Applied Statistics with S, chapter 6.

    Examples
    --------
    >>> drop1(lm("mpg ~ wt + hp", data("mtcars")))["AIC"].round(1).to_dict()
    {'<none>': 63.8, 'wt': 88.4, 'hp': 73.2}
    """
    return method_of(model, "drop1")(scope, scale, test, k)


@checked
def add1(model: Any, /, scope: Any, scale: float = 0, test: str = "none", k: float = 2) -> Any:
    """The fit with each further term of `scope`, added one at a time.

    A term whose AIC is below that of the row "<none>" improves the model.

    Parameters
    ----------
    scope : str or list of str
        The largest model, such as "~ . + a + b", or the terms to try.

    Returns
    -------
    AnovaTable
        A row for the present model, and one for each term.

    Notes
    -----
    In R: `add1`.

    See Also
    --------
    drop1, step : Remove a term, or search in both directions.

    References
    ----------
    Venables and Ripley (2002), Modern Applied Statistics with S, chapter 6.

    Examples
    --------
    >>> add1(lm("mpg ~ wt", data("mtcars")), "~ . + hp")["AIC"].round(1).to_dict()
    {'<none>': 73.2, 'hp': 63.8}
    """
    return method_of(model, "add1")(scope, scale, test, k)


@checked
def step(
    model: Any,
    /,
    scope: Any = None,
    scale: float = 0,
    direction: Literal["both", "backward", "forward"] | None = None,
    trace: float = 1,
    steps: int = 1000,
    k: float = 2,
) -> Any:
    """Choose terms by AIC, one change at a time.

    Each step adds or drops the term that lowers AIC most, until none does. The p-values of the
    final model are too small, since they ignore the search.

    Parameters
    ----------
    scope : str or dict
        The largest model, such as "~ a + b + c", or a dict of "lower" and "upper" formulas.
    direction
        Whether terms may be dropped ("backward"), added ("forward") or both. By default backward
        without `scope`, and both ways with it.
    trace
        0 keeps the steps from being printed.
    steps
        The most changes to make.

    Returns
    -------
    model
        The chosen model. Its `step_path` lists the changes.

    Notes
    -----
    In R: `step`.

    See Also
    --------
    regsubsets, cv_glmnet : Other ways to choose predictors.

    References
    ----------
    Venables and Ripley (2002), Modern Applied Statistics with S, chapter 6.

    Examples
    --------
    >>> step(lm("mpg ~ .", data("mtcars")), trace=0).formula
    'mpg ~ wt + qsec + am'
    """
    return method_of(model, "step")(scope, scale, direction, trace, steps, k)


@checked
def extract_aic(model: Any, /, scale: float = 0, k: float = 2) -> tuple[int, float]:
    """The number of coefficients, and the AIC on the scale that `step` prints.

    For `lm` it differs from `aic` by a constant, so both rank models of the same rows alike.

    Returns
    -------
    tuple
        The number of coefficients, and the criterion.

    Notes
    -----
    In R: `extractAIC`.

    See Also
    --------
    aic, step : The usual AIC, and the search that uses this one.

    References
    ----------
    Venables and Ripley (2002), Modern Applied Statistics with S, chapter 6.

    Examples
    --------
    >>> round(extract_aic(lm("mpg ~ wt", data("mtcars")))[1], 1)
    73.2
    """
    return method_of(model, "extract_aic")(scale, k)


@checked
def rstandard(model: Any, /, **options: Any) -> pd.Series:
    """Residuals scaled to unit variance; `type` picks their kind.

    If the model is right, about 95% of them lie between -2 and 2.

    Parameters
    ----------
    **options
        `type`. For `lm`, "sd.1", or "predictive" for each row's error when it is left out. For
        `glm`, "deviance" or "pearson".

    Returns
    -------
    Series
        A residual for each row.

    Notes
    -----
    In R: `rstandard`.

    See Also
    --------
    rstudent : Better for finding outliers.

    Examples
    --------
    >>> round(float(rstandard(lm("dist ~ speed", data("cars"))).max()), 3)
    2.919
    """
    return method_of(model, "rstandard")(**options)


@checked
def hatvalues(model: Any, /) -> pd.Series:
    """Each row's leverage.

    It says how unusual the row's predictors are, and so how hard it can pull the fit towards
    itself. With p coefficients and n rows the mean is p / n; two or three times that is high.

    Returns
    -------
    Series
        A value from 0 to 1 for each row.

    Notes
    -----
    In R: `hatvalues`.

    See Also
    --------
    cooks_distance : Combines leverage with the residual.

    Examples
    --------
    >>> round(float(hatvalues(lm("dist ~ speed", data("cars"))).max()), 3)
    0.115
    """
    return method_of(model, "hatvalues")()


@checked
def cooks_distance(model: Any, /) -> pd.Series:
    """Cook's distance: how far all fitted values move when each row is left out.

    It is large for a row with both a large residual and high leverage. Look at rows that stand far
    above the rest, and at any near 1.

    Returns
    -------
    Series
        A distance for each row.

    Notes
    -----
    In R: `cooks.distance`.

    See Also
    --------
    influence_measures : All such measures together.

    Examples
    --------
    >>> int(cooks_distance(lm("dist ~ speed", data("cars"))).idxmax())
    48
    """
    return method_of(model, "cooks_distance")()


@checked
def rstudent(model: Any, /) -> pd.Series:
    """Residuals scaled by the standard error of the fit without their own row.

    An outlier thus cannot hide by inflating that error. A size above 3 is suspect.

    Returns
    -------
    Series
        A studentized residual for each row.

    Notes
    -----
    In R: `rstudent`.

    See Also
    --------
    rstandard : Scaled by the fit to all rows.

    Examples
    --------
    >>> round(float(rstudent(lm("dist ~ speed", data("cars"))).max()), 3)
    3.185
    """
    return method_of(model, "rstudent")()


@checked
def dffits(model: Any, /) -> pd.Series:
    """How far each row's fitted value moves when it is left out, in standard errors.

    With p coefficients and n rows, a size above 2 * sqrt(p / n) is worth a look.

    Returns
    -------
    Series
        A value for each row.

    Notes
    -----
    In R: `dffits`.

    See Also
    --------
    cooks_distance : The movement of all the fitted values.

    Examples
    --------
    >>> round(float(dffits(lm("dist ~ speed", data("cars"))).max()), 2)
    0.9
    """
    return method_of(model, "dffits")()


@checked
def dfbeta(model: Any, /) -> pd.DataFrame:
    """How far each coefficient moves when each row is left out.

    Use it to see whether a conclusion rests on a few rows.

    Returns
    -------
    DataFrame
        For each row and coefficient, the estimate with the row less the estimate without it.

    Notes
    -----
    In R: `dfbeta`.

    See Also
    --------
    dfbetas : The same in standard errors.

    Examples
    --------
    >>> dfbeta(lm("dist ~ speed", data("cars"))).shape
    (50, 2)
    """
    return method_of(model, "dfbeta")()


@checked
def dfbetas(model: Any, /) -> pd.DataFrame:
    """How far each coefficient moves when each row is left out, in standard errors.

    A size above 1, or above 2 / sqrt(n) in large data, is worth a look.

    Returns
    -------
    DataFrame
        A row for each observation, and a column for each coefficient.

    Notes
    -----
    In R: `dfbetas`.

    See Also
    --------
    dfbeta : The same in the coefficients' own units.

    Examples
    --------
    >>> round(float(dfbetas(lm("dist ~ speed", data("cars")))["speed"].max()), 2)
    0.77
    """
    return method_of(model, "dfbetas")()


@checked
def covratio(model: Any, /) -> pd.Series:
    """The change in the determinant of the coefficients' covariance when each row is left out.

    A row above 1 makes the estimates more precise, and one below 1, such as an outlier, less.

    Returns
    -------
    Series
        For each row, the determinant without it over the determinant with it.

    Notes
    -----
    In R: `covratio`.

    See Also
    --------
    influence_measures : All such measures together.

    Examples
    --------
    >>> int(covratio(lm("dist ~ speed", data("cars"))).idxmin())
    22
    """
    return method_of(model, "covratio")()


@checked
def influence_measures(model: Any, /) -> Any:
    """All the influence measures in one table, with a star on the rows that stand out.

    The columns are `dfbetas` for each coefficient, `dffits`, `covratio`, `cooks_distance` and
    `hatvalues`.

    Returns
    -------
    InfluenceMeasures
        `infmat` has the measures, and `is_inf` flags those that stand out. `summary` shows only the
        flagged rows.

    Notes
    -----
    In R: `influence.measures`.

    See Also
    --------
    cooks_distance, hatvalues : Single measures.

    Examples
    --------
    >>> int(influence_measures(lm("dist ~ speed", data("cars"))).is_inf.any(axis=1).sum())
    5
    """
    return method_of(model, "influence_measures")()


@checked
def vif(model: Any, /) -> Any:
    """Variance inflation factors, as in car; generalised ones if a term has several columns.

    Each says how many times larger a coefficient's variance is because the other predictors are
    correlated with its own. 1 is the least, and above 5 or 10 is usually called collinear.
    An interaction or a power inflates the factors of its own variables, which is no fault of the
    data: judge collinearity in the model without it.

    Returns
    -------
    Series or DataFrame
        A factor for each term or, for generalised ones, a frame that also adjusts them for the
        term's degrees of freedom.

    Notes
    -----
    In R: `vif`, of the car package.

    See Also
    --------
    av_plots : What each predictor adds to the others.

    Examples
    --------
    >>> vif(lm("mpg ~ wt + hp", data("mtcars"))).round(2).to_dict()
    {'wt': 1.77, 'hp': 1.77}
    """
    return method_of(model, "vif")()


@checked
def to_statsmodels(model: Any, /) -> Any:
    """The same fit as statsmodels results, for robust errors and further tests.

    Returns
    -------
    statsmodels results
        They have the same coefficients, and statsmodels' own methods.

    Notes
    -----
    In R: there is no counterpart.

    See Also
    --------
    coeftest, vcov_hc : Robust errors without statsmodels.

    References
    ----------
    Seabold and Perktold (2010), Statsmodels: econometric and statistical modeling with Python.

    Examples
    --------
    >>> to_statsmodels(lm("dist ~ speed", data("cars"))).get_robustcov_results("HC3").bse.round(3).tolist()
    [5.932, 0.428]
    """
    return method_of(model, "to_statsmodels")()
