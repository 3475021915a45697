"""The generic functions of models with a linear predictor."""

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
        1, the default, adds the terms in turn, so their order matters. As in car's `Anova`, 2 tests each term after all
        that do not contain it, and 3 after all others. With interactions, 3 needs contrasts such as "contr.sum".
    **options
        `test` names the test. In types 2 and 3 that is "F" for `lm`; "LR", "Wald" or "F" for `glm`; "LR" or "Wald" for
        other likelihoods; and "Chisq" for mixed models. There `vcov`, as in `coeftest`, gives robust Wald tests.

    Returns
    -------
    A report with a `table`, whose columns can be read by name.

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
    """The fit without each term that can go. `test` is "F" or "Chisq".

    >>> drop1(lm("mpg ~ wt + hp", data("mtcars")))["AIC"].round(1).to_dict()
    {'<none>': 63.8, 'wt': 88.4, 'hp': 73.2}
    """
    return method_of(model, "drop1")(scope, scale, test, k)


@checked
def add1(model: Any, /, scope: Any, scale: float = 0, test: str = "none", k: float = 2) -> Any:
    """The fit with each further term of `scope`. `test` is "F" or "Chisq".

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
    """Choose terms by AIC, one change at a time, printing each step unless `trace` is 0.

    `scope` is the largest model, or a dict of "lower" and "upper". Without it the search goes backward, and with it
    both ways. `k=log(n)` gives BIC. The result's `step_path` lists the changes.

    >>> step(lm("mpg ~ .", data("mtcars")), trace=0).formula
    'mpg ~ wt + qsec + am'
    """
    return method_of(model, "step")(scope, scale, direction, trace, steps, k)


@checked
def extract_aic(model: Any, /, scale: float = 0, k: float = 2) -> tuple[int, float]:
    """The number of coefficients, and the AIC on the scale that `step` prints.

    >>> round(extract_aic(lm("mpg ~ wt", data("mtcars")))[1], 1)
    73.2
    """
    return method_of(model, "extract_aic")(scale, k)


@checked
def rstandard(model: Any, /, **options: Any) -> pd.Series:
    """Residuals scaled to unit variance; `type` picks their kind.

    >>> round(float(rstandard(lm("dist ~ speed", data("cars"))).max()), 3)
    2.919
    """
    return method_of(model, "rstandard")(**options)


@checked
def hatvalues(model: Any, /) -> pd.Series:
    """Each row's leverage.

    >>> round(float(hatvalues(lm("dist ~ speed", data("cars"))).max()), 3)
    0.115
    """
    return method_of(model, "hatvalues")()


@checked
def cooks_distance(model: Any, /) -> pd.Series:
    """Cook's distance: how far all fitted values move when each row is left out.

    >>> int(cooks_distance(lm("dist ~ speed", data("cars"))).idxmax())
    48
    """
    return method_of(model, "cooks_distance")()


@checked
def rstudent(model: Any, /) -> pd.Series:
    """Residuals scaled by the standard error of the fit without their own row.

    >>> round(float(rstudent(lm("dist ~ speed", data("cars"))).max()), 3)
    3.185
    """
    return method_of(model, "rstudent")()


@checked
def dffits(model: Any, /) -> pd.Series:
    """How far each row's fitted value moves when it is left out, in standard errors.

    >>> round(float(dffits(lm("dist ~ speed", data("cars"))).max()), 2)
    0.9
    """
    return method_of(model, "dffits")()


@checked
def dfbeta(model: Any, /) -> pd.DataFrame:
    """How far each coefficient moves when each row is left out.

    >>> dfbeta(lm("dist ~ speed", data("cars"))).shape
    (50, 2)
    """
    return method_of(model, "dfbeta")()


@checked
def dfbetas(model: Any, /) -> pd.DataFrame:
    """`dfbeta` in standard errors.

    >>> round(float(dfbetas(lm("dist ~ speed", data("cars")))["speed"].max()), 2)
    0.77
    """
    return method_of(model, "dfbetas")()


@checked
def covratio(model: Any, /) -> pd.Series:
    """The change in the determinant of the coefficients' covariance when each row is left out.

    >>> int(covratio(lm("dist ~ speed", data("cars"))).idxmin())
    22
    """
    return method_of(model, "covratio")()


@checked
def influence_measures(model: Any, /) -> Any:
    """All the influence measures in one table, with a star on the rows that stand out.

    >>> int(influence_measures(lm("dist ~ speed", data("cars"))).is_inf.any(axis=1).sum())
    5
    """
    return method_of(model, "influence_measures")()


@checked
def vif(model: Any, /) -> Any:
    """Variance inflation factors, as in car; generalised ones if a term has several columns.

    >>> vif(lm("mpg ~ wt + hp", data("mtcars"))).round(2).to_dict()
    {'wt': 1.77, 'hp': 1.77}
    """
    return method_of(model, "vif")()


@checked
def to_statsmodels(model: Any, /) -> Any:
    """The same fit as statsmodels results, for robust errors and further tests.

    >>> to_statsmodels(lm("dist ~ speed", data("cars"))).get_robustcov_results("HC3").bse.round(3).tolist()
    [5.932, 0.428]
    """
    return method_of(model, "to_statsmodels")()
