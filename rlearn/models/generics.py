"""R's generic functions. Each calls the object's method of the same name, so `summary(m)` is `m.summary()`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

from rlearn.arguments import NonNegative, checked, unpaired
from rlearn.core.call import variable_name
from rlearn.describe import charts
from rlearn.describe.summaries import summarise
from rlearn.errors import ArgumentError, warn
from rlearn.formula.terms import Formula
from rlearn.language.host import Formula as FormulaText
from rlearn.report.base import Report
from rlearn.syntax.deparse import deparse

if TYPE_CHECKING:
    from plotnine import ggplot


def _has(subject: Any, name: str) -> bool:
    return isinstance(subject, Report) and callable(getattr(subject, name, None))


def method_of(subject: Any, name: str) -> Callable[..., Any]:
    """An rlearn object's method, or an error that says what the generic was given."""
    if _has(subject, name):
        return getattr(subject, name)
    if hasattr(type(subject), "frame"):
        raise ArgumentError(f"{name}() is not defined for a model of the method {subject.method!r}.")
    raise ArgumentError(f"{name}() needs a fitted model, not a {type(subject).__name__}.")


@checked
def summary(subject: Any, /, **options: Any) -> Any:
    """R's summary of a model, a frame, a column or a table.

    >>> summary(data("cars")["speed"])
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.
        4.0    12.0    15.0    15.4    19.0    25.0
    >>> round(summary(lm("dist ~ speed", data("cars"))).r_squared, 4)
    0.6511
    """
    return subject.summary(**options) if _has(subject, "summary") else summarise(subject, **options)


@checked
def predict(model: Any, /, newdata: Any = None, **options: Any) -> Any:
    """A prediction for each row of `newdata`, or of the training data. `model.predict?` lists a model's options.

    With `threshold`, a model of two classes calls a row `positive` (by default the second class) if that class's
    probability is above it.

    >>> model = fit("Kyphosis ~ Start", data("kyphosis"))
    >>> predict(model, {"Start": [8, 16]}, threshold=0.2).tolist()
    ['present', 'absent']
    >>> predict(lm("dist ~ speed", data("cars")), {"speed": [10]}, interval="confidence").round(2)
         fit    lwr    upr
    0  21.74  15.46  28.03
    """
    return method_of(model, "predict")(newdata, **options)


@checked
def plot(subject: Any, /, *arguments: Any, **options: Any) -> "ggplot":
    """A model's main picture, as a plotnine plot. For `lm`, R's diagnostic panels; `which` picks among them.

    A table gives a bar chart, a frame its `pairs`, and a formula with its data a scatter plot or box plot.

    >>> picture = plot(lm("dist ~ speed", data("cars")), which=1)
    """
    if _has(subject, "plot"):
        return subject.plot(*arguments, **options)
    return charts.default_plot(subject, *arguments, **options)


@checked
def coef(model: Any, /, *arguments: Any, **options: Any) -> Any:
    """The coefficients; of a summary, their table.

    >>> coef(lm("dist ~ 0 + speed", data("cars"))).round(3).to_dict()
    {'speed': 2.909}
    """
    return method_of(model, "coef")(*arguments, **options)


@checked
def confint(model: Any, /, parm: Any = None, level: float = 0.95, **options: Any) -> Any:
    """Confidence intervals for the coefficients, or for those named in `parm`.

    >>> confint(lm("dist ~ speed", data("cars")), "speed").round(2)
           2.5 %  97.5 %
    speed    3.1    4.77
    """
    return method_of(model, "confint")(parm, level, **options)


@checked
def vcov(model: Any, /, *arguments: Any, **options: Any) -> pd.DataFrame:
    """The covariance matrix of the coefficients.

    >>> vcov(lm("dist ~ speed", data("cars"))).shape
    (2, 2)
    """
    return method_of(model, "vcov")(*arguments, **options)


@checked
def fitted(model: Any, /, **options: Any) -> Any:
    """The fitted values of the training rows.

    >>> fitted(lm("dist ~ speed", data("cars"))).round(2).tolist()[:3]
    [-1.85, -1.85, 9.95]
    """
    return method_of(model, "fitted")(**options)


@checked
def residuals(model: Any, /, *arguments: Any, **options: Any) -> Any:
    """The residuals of the training rows; `type` picks their kind.

    >>> residuals(lm("dist ~ speed", data("cars"))).round(2).tolist()[:3]
    [3.85, 11.85, -5.95]
    """
    return method_of(model, "residuals")(*arguments, **options)


@checked
def nobs(model: Any, /) -> int:
    """The number of rows that took part in the fit.

    >>> nobs(lm("Ozone ~ Wind", data("airquality")))
    116
    """
    return method_of(model, "nobs")()


@checked
def deviance(model: Any, /) -> Any:
    """The deviance: for `lm`, the residual sum of squares.

    >>> round(deviance(lm("dist ~ speed", data("cars"))))
    11354
    """
    return method_of(model, "deviance")()


@checked
def sigma(model: Any, /) -> float:
    """The residual standard error.

    >>> round(sigma(lm("dist ~ speed", data("cars"))), 2)
    15.38
    """
    return method_of(model, "sigma")()


@checked
def log_lik(model: Any, /, **options: Any) -> Any:
    """The log-likelihood: a float that also has `df` and `nobs`. For `lm`, `reml=True` gives the restricted one.

    >>> log_lik(lm("dist ~ speed", data("cars")))
    'log Lik.' -206.5784 (df=3)
    """
    if isinstance(model, float) and hasattr(model, "df"):  # it is one already
        return model
    return method_of(model, "log_lik")(**options)


@checked
def aic(model: Any, /, *others: Any, k: NonNegative = 2) -> Any:
    """Akaike's information criterion; for several models, a frame of them.

    >>> round(aic(lm("dist ~ speed", data("cars"))), 2)
    419.16
    """
    return _criteria("AIC", (model, *others), lambda likelihood: likelihood.aic(k))


@checked
def bic(model: Any, /, *others: Any) -> Any:
    """The Bayesian information criterion; for several models, a frame of them.

    >>> round(bic(lm("dist ~ speed", data("cars"))), 2)
    424.89
    """
    return _criteria("BIC", (model, *others), lambda likelihood: likelihood.bic())


def _criteria(name: str, models: tuple[Any, ...], criterion: Callable[[Any], float]) -> Any:
    likelihoods = [log_lik(model) for model in models]
    if len(models) == 1:
        return criterion(likelihoods[0])
    if len({likelihood.nobs for likelihood in likelihoods}) > 1:
        warn(f"The models were fitted to different numbers of rows, so their {name} values cannot be compared.")
    labels = [variable_name(model) or model.formula for model in models]
    return pd.DataFrame([{"df": likelihood.df, name: criterion(likelihood)} for likelihood in likelihoods], labels)


@checked
@unpaired("model")
def update(model: Any, /, formula: str | None = None, **changes: Any) -> Any:
    """Fit again with a changed formula, in which a dot stands for what was there, or with other arguments.

    Given a formula in place of a model, it gives the changed formula.

    >>> update(lm("mpg ~ wt + hp", data("mtcars")), ". ~ . - hp + qsec").formula
    'mpg ~ wt + qsec'
    """
    if isinstance(model, str) and formula is not None and not changes:
        return FormulaText(deparse(Formula.read(model).updated(Formula.read(formula)).node))
    return method_of(model, "update")(formula, **changes)


@checked
def tidy(subject: Any, /, **options: Any) -> pd.DataFrame:
    """A row for each component of a model, as in broom.

    >>> tidy(lm("dist ~ speed", data("cars"))).columns.tolist()
    ['term', 'estimate', 'std.error', 'statistic', 'p.value']
    """
    return method_of(subject, "tidy")(**options)


@checked
def glance(subject: Any, /) -> pd.DataFrame:
    """One row about the whole fit, as in broom.

    >>> glance(lm("dist ~ speed", data("cars")))[["r.squared", "nobs"]].round(3)
       r.squared  nobs
    0      0.651    50
    """
    return method_of(subject, "glance")()


@checked
def augment(model: Any, /, newdata: Any = None, **options: Any) -> pd.DataFrame:
    """The data with the model's results for each row, as in broom.

    >>> augment(lm("dist ~ speed", data("cars"))).columns.tolist()
    ['dist', 'speed', '.fitted', '.resid', '.hat', '.sigma', '.cooksd', '.std.resid']
    """
    return method_of(model, "augment")(newdata, **options)
