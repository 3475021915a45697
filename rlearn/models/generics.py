"""R's generic functions. Each calls the object's method of the same name, so `summary(m)` is `m.summary()`.

Parameters
----------
subject : model or result
    What a function such as `fit`, `lm` or `t_test` returned.
*others
    More models, fitted to the same rows.

References
----------
Chambers and Hastie (1992), Statistical Models in S.
"""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

from rlearn.arguments import NonNegative, Rules, checked, unpaired
from rlearn.core.call import variable_name
from rlearn.core.model import Model
from rlearn.describe import charts
from rlearn.describe.summaries import summarise
from rlearn.errors import ArgumentError, warn
from rlearn.formula.terms import Formula
from rlearn.language.host import Formula as FormulaText
from rlearn.report.base import Report
from rlearn.running import threads_for
from rlearn.syntax.deparse import deparse

if TYPE_CHECKING:
    from plotnine import ggplot


def _has(subject: Any, name: str) -> bool:
    return isinstance(subject, Report) and callable(getattr(subject, name, None))


def _run(subject: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    if name == "predict" or not isinstance(subject, Model):  # new data may be of any size
        return getattr(subject, name)(*arguments, **options)
    with threads_for(len(subject.frame), len(subject.frame.columns)):
        return getattr(subject, name)(*arguments, **options)


def method_of(subject: Any, name: str) -> Callable[..., Any]:
    """An rlearn object's method, or an error that says what the generic was given."""
    if _has(subject, name):
        return functools.partial(_run, subject, name)
    if hasattr(type(subject), "frame"):
        raise ArgumentError(f"{name}() is not defined for a model of the method {subject.method!r}.")
    raise ArgumentError(f"{name}() needs a fitted model, not a {type(subject).__name__}.")


@checked
def summary(subject: Any, /, **options: Any) -> Any:
    """R's summary of a model, a frame, a column or a table.

    For a regression it has each coefficient with its standard error and p-value, and measures of
    the whole fit. For data it has the quartiles and mean of numbers, and the counts of categories.

    Parameters
    ----------
    subject : model, frame, column or table
        What to summarise.
    **options
        For data, `digits`, and `maxsum` for the most levels to list. For `lm` and `glm`,
        `correlation=True` adds the correlations of the estimates. For `manova`, `test`; for
        `glmnet`, the penalty `s`; for `survfit`, `times`; for `emmeans`, `type`, `level` and
        `adjust`. `help(model.summary)` lists those of any model.

    Returns
    -------
    report
        It prints as in R, and holds its numbers as fields. For `lm`, these include `coefficients`,
        `sigma`, `r_squared` and `adj_r_squared`.

    Notes
    -----
    In R: `summary`.

    See Also
    --------
    tidy, glance : The same numbers as frames.

    Examples
    --------
    >>> summary(data("cars")["speed"])
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.
        4.0    12.0    15.0    15.4    19.0    25.0
    >>> round(summary(lm("dist ~ speed", data("cars"))).r_squared, 4)
    0.6511
    """
    return _run(subject, "summary", **options) if _has(subject, "summary") else summarise(subject, **options)


@checked
def predict(model: Any, /, newdata: Any = None, **options: Any) -> Any:
    """A prediction for each row of `newdata`, or of the training data.

    The further arguments depend on the model. The usual ones are under `**options`, and
    `help(model.predict)` lists all that a model has.

    Parameters
    ----------
    newdata : DataFrame or dict
        The rows to predict, with the predictors' columns. By default, the training rows, on which a
        model looks better than it will on new ones.
    **options
        - `type`: what to give. "class" is a label, "prob" a column of probabilities for each
          class, and "response" a number on the response's own scale. A model from `fit` gives
          labels or numbers by default. One from an R-named function has R's default: for `glm`
          that is "link", such as log-odds, and for `rpart` with classes it is "prob".
        - `interval`: for `lm` and `rlm`, "confidence" bounds the mean response at those
          predictors, and the wider "prediction" bounds one new observation.
        - `level`: the confidence level of that interval, by default 0.95.
        - `se_fit`: for `lm`, `glm` and `gam`, True adds standard errors.
        - `threshold`, `positive`: a model of two classes calls a row `positive` (by default the
          second class) if that class's probability is above `threshold`. A lower one catches
          more positives, at the price of more false alarms.
        - `s`, `ncomp`, `n_trees`: which fit to use, of `glmnet`, of `pcr` or `plsr`, and of `gbm`.

    Returns
    -------
    Series or DataFrame
        A value or label for each row, or a frame of probabilities or intervals. A row with a
        missing predictor gets NA, unless the method can do without it.

    Notes
    -----
    In R: `predict`.

    See Also
    --------
    augment : Puts the predictions beside the data.
    confusion_matrix : Compares predicted classes with the true ones.

    Examples
    --------
    >>> model = fit("Kyphosis ~ Start", data("kyphosis"))
    >>> predict(model, {"Start": [8, 16]}, threshold=0.2).tolist()
    ['present', 'absent']
    >>> predict(lm("dist ~ speed", data("cars")), {"speed": [10]}, interval="confidence").round(2)
         fit    lwr    upr
    0  21.74  15.46  28.03
    >>> predict(model, {"Start": [8]}, type="prob").columns.tolist()
    ['absent', 'present']
    """
    return method_of(model, "predict")(newdata, **options)


@checked
def plot(subject: Any, /, *arguments: Any, **options: Any) -> "ggplot":
    """A model's main picture, as a plotnine plot. For `lm`, R's diagnostic panels; `which` picks among them.

    A table gives a bar chart, a frame its `pairs`, and a formula with its data a scatter plot or
    box plot.

    Every model has one: a tree is drawn as a tree, clusters as coloured points, and a penalised
    path as the coefficients against the penalty. `help(model.plot)` lists a model's options.

    Parameters
    ----------
    subject : model, frame, column, table or formula
        What to draw.
    *arguments
        The data of a formula, or y for `plot(x, y)`. For a model, its options in order.
    **options
        For data, the titles `main`, `xlab` and `ylab`, and `col`: a colour, or for points a
        column's name or a value for each row. For `lm` and `glm`, `id_n` is the number
        of extreme rows to label, and `which` is a panel's number or a list of them, by default
        [1, 2, 3, 5]:

        1. Residuals against fitted values. A curve means that the model misses one.
        2. Normal Q-Q. Points on the line agree with normal errors.
        3. Scale-location. A trend means that the variance is not constant.
        4. Cook's distance. Tall bars are the rows that move the fit most.
        5. Residuals against leverage. A row that is extreme in both sways the fit.
        6. Cook's distance against leverage.

        Elsewhere `which` is a name: "path" or "cv" for ridge and the lasso, "clusters" or "steps"
        for `kmeans`, "tree" or "steps" for `hclust`, and "residuals", "qq" or "ranef" for mixed
        models.

    Returns
    -------
    ggplot
        A notebook shows it. Elsewhere, call its `show()` or `save("name.png")`. Add themes and
        layers with `+`.

    Notes
    -----
    In R: `plot`.

    See Also
    --------
    plot_fit, plot_boundary : A model's curve, or its classes' regions, over the data.

    Examples
    --------
    >>> picture = plot(lm("dist ~ speed", data("cars")), which=1)
    """
    if _has(subject, "plot"):
        return subject.plot(*arguments, **options)
    positional, named = Rules(charts.default_plot, "plot()").check((subject, *arguments), options)
    return charts.default_plot(*positional, **named)


@checked
def coef(model: Any, /, *arguments: Any, **options: Any) -> Any:
    """The coefficients; of a summary, their table.

    In a linear model, each is the change in the response for one unit more of its predictor, with
    the others held fixed. For a factor's level, it is the difference from the first level.

    Parameters
    ----------
    *arguments, **options
        Which fit, of a model that holds several: the penalty `s` for `glmnet`, `ncomp` for `pcr`
        and `plsr`, or `id` for `regsubsets`.

    Returns
    -------
    Series or DataFrame
        The coefficients under R's names. Several classes, responses or penalties give a frame, and
        `lmer` a frame for each grouping.

    Notes
    -----
    In R: `coef`.

    See Also
    --------
    confint : Their confidence intervals.

    Examples
    --------
    >>> coef(lm("dist ~ 0 + speed", data("cars"))).round(3).to_dict()
    {'speed': 2.909}
    """
    return method_of(model, "coef")(*arguments, **options)


@checked
def confint(model: Any, /, parm: Any = None, level: float = 0.95, **options: Any) -> Any:
    """Confidence intervals for the coefficients, or for those named in `parm`.

    An interval holds the values that agree with the data. If it leaves out zero, the coefficient is
    significant at 1 - `level`.

    Parameters
    ----------
    parm : str or list of str
        The coefficients' names. By default, all.
    level
        The confidence level. A higher one gives wider intervals.
    **options
        `glm`, `polr`, `nls` and mixed models use the profile likelihood. There `method="wald"` uses
        the standard errors, which is faster and rougher.

    Returns
    -------
    DataFrame
        A row for each coefficient, with its lower and upper limit.

    Notes
    -----
    In R: `confint`.

    See Also
    --------
    predict : Intervals for predictions.

    Examples
    --------
    >>> confint(lm("dist ~ speed", data("cars")), "speed").round(2)
           2.5 %  97.5 %
    speed    3.1    4.77
    """
    return method_of(model, "confint")(parm, level, **options)


@checked
def vcov(model: Any, /, *arguments: Any, **options: Any) -> pd.DataFrame:
    """The covariance matrix of the coefficients.

    The square roots of its diagonal are their standard errors.

    Parameters
    ----------
    *arguments, **options
        For `regsubsets`, the `id` of the model.

    Returns
    -------
    DataFrame
        A row and a column for each coefficient.

    Notes
    -----
    In R: `vcov`.

    See Also
    --------
    vcov_hc, vcov_cl : Versions that allow for unequal variances, or for clusters.

    Examples
    --------
    >>> vcov(lm("dist ~ speed", data("cars"))).shape
    (2, 2)
    """
    return method_of(model, "vcov")(*arguments, **options)


@checked
def fitted(model: Any, /, **options: Any) -> Any:
    """The fitted values of the training rows.

    They are on the scale of the response. A logistic model and `multinom` give probabilities, and
    most other classifiers give labels.

    Parameters
    ----------
    **options
        For `pcr` and `plsr`, the number of components `ncomp`.

    Returns
    -------
    Series or DataFrame
        The values, under the labels of the rows.

    Notes
    -----
    In R: `fitted`.

    See Also
    --------
    predict : The same for new rows.
    residuals : What the fit leaves over.

    Examples
    --------
    >>> fitted(lm("dist ~ speed", data("cars"))).round(2).tolist()[:3]
    [-1.85, -1.85, 9.95]
    """
    return method_of(model, "fitted")(**options)


@checked
def residuals(model: Any, /, *arguments: Any, **options: Any) -> Any:
    """The residuals of the training rows; `type` picks their kind.

    A residual is the response less its fitted value, or a scaled form of that. A pattern in them
    shows what the model has missed.

    Parameters
    ----------
    *arguments, **options
        `type`. For `glm`: "deviance" (the default), "pearson" (divided by the root of the variance
        function), "response" (plain differences), "working" or "partial". For `coxph`, "martingale"
        (the default), "deviance", "schoenfeld" and others. See `help(model.residuals)`.

    Returns
    -------
    Series or DataFrame
        The residuals, under the labels of the rows.

    Notes
    -----
    In R: `residuals`, or `resid`.

    See Also
    --------
    rstandard : Residuals on a common scale.
    plot : Draws them for `lm` and `glm`.

    Examples
    --------
    >>> residuals(lm("dist ~ speed", data("cars"))).round(2).tolist()[:3]
    [3.85, 11.85, -5.95]
    """
    return method_of(model, "residuals")(*arguments, **options)


@checked
def nobs(model: Any, /) -> int:
    """The number of rows that took part in the fit.

    Rows that were left out for missing values, or have a weight of zero, do not count. Check it
    before you compare models, since they must share their rows.

    Returns
    -------
    int
        The count.

    Notes
    -----
    In R: `nobs`.

    See Also
    --------
    glance : This and other figures of the fit.

    Examples
    --------
    >>> nobs(lm("Ozone ~ Wind", data("airquality")))
    116
    """
    return method_of(model, "nobs")()


@checked
def deviance(model: Any, /) -> Any:
    """The deviance: for `lm`, the residual sum of squares.

    It measures how far the fit is from a perfect one, so smaller is closer. More terms never raise
    it; `anova` tests whether they lower it by more than chance would.

    Returns
    -------
    float
        The deviance, or one for each fit of a path.

    Notes
    -----
    In R: `deviance`.

    See Also
    --------
    anova, aic : Compare models.

    Examples
    --------
    >>> round(deviance(lm("dist ~ speed", data("cars"))))
    11354
    """
    return method_of(model, "deviance")()


@checked
def sigma(model: Any, /) -> float:
    """The residual standard error.

    It estimates the standard deviation of the errors: the size of a typical miss, in the units of
    the response.

    Returns
    -------
    float
        For `lm`, the root of the residual sum of squares over its degrees of freedom.

    Notes
    -----
    In R: `sigma`.

    See Also
    --------
    residuals : The misses themselves.

    Examples
    --------
    >>> round(sigma(lm("dist ~ speed", data("cars"))), 2)
    15.38
    """
    return method_of(model, "sigma")()


@checked
def log_lik(model: Any, /, *, reml: bool | None = None) -> Any:
    """The log-likelihood: how probable the fitted model makes the data.

    Larger is better, among models of the same response and rows.

    Parameters
    ----------
    reml
        For `lm`, True gives the restricted log-likelihood.

    Returns
    -------
    float
        It also has `df`, the number of estimated parameters, and `nobs`.

    Notes
    -----
    In R: `logLik`.

    See Also
    --------
    aic, bic : Charge for the parameters.

    Examples
    --------
    >>> log_lik(lm("dist ~ speed", data("cars")))
    'log Lik.' -206.5784 (df=3)
    """
    if isinstance(model, float) and hasattr(model, "df"):  # it is one already
        return model
    options = {} if reml is None else {"reml": reml}
    return method_of(model, "log_lik")(**options)


@checked
def aic(model: Any, /, *others: Any, k: NonNegative = 2) -> Any:
    """Akaike's information criterion; for several models, a frame of them.

    It is -2 times the log-likelihood, plus `k` for each parameter. Among models of the same
    response and rows, the smallest is expected to predict best. Only differences mean anything.

    Parameters
    ----------
    k
        The price of a parameter. A larger one favours smaller models.

    Returns
    -------
    float or DataFrame
        The criterion, or a row for each model with `df` and `AIC`.

    Notes
    -----
    In R: `AIC`.

    See Also
    --------
    bic : Charges more for each parameter.
    step : Searches for a model of low AIC.

    References
    ----------
    Akaike (1974), A new look at the statistical model identification, IEEE Transactions on
    Automatic Control 19.

    Examples
    --------
    >>> round(aic(lm("dist ~ speed", data("cars"))), 2)
    419.16
    """
    return _criteria("AIC", (model, *others), lambda likelihood: likelihood.aic(k))


@checked
def bic(model: Any, /, *others: Any) -> Any:
    """The Bayesian information criterion; for several models, a frame of them.

    It is -2 times the log-likelihood, plus log(n) for each parameter. Smaller is better, among
    models of the same response and rows. It tends to choose smaller models than AIC does.

    Returns
    -------
    float or DataFrame
        The criterion, or a row for each model with `df` and `BIC`.

    Notes
    -----
    In R: `BIC`.

    See Also
    --------
    aic : Charges 2 for each parameter.

    References
    ----------
    Schwarz (1978), Estimating the dimension of a model, Annals of Statistics 6.

    Examples
    --------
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

    Parameters
    ----------
    formula : str
        The change: ". ~ . + x" adds a term, ". ~ . - x" drops one, and "log(.) ~ ." transforms the
        response.
    **changes
        Arguments to replace, such as `data`, `subset` or a parameter of the method.

    Returns
    -------
    model
        A new model. The old one is unchanged.

    Notes
    -----
    In R: `update`.

    See Also
    --------
    anova : Tests the one model against the other.

    Examples
    --------
    >>> update(lm("mpg ~ wt + hp", data("mtcars")), ". ~ . - hp + qsec").formula
    'mpg ~ wt + qsec'
    """
    if isinstance(model, str) and formula is not None and not changes:
        return FormulaText(deparse(Formula.read(model).updated(Formula.read(formula)).node))
    return method_of(model, "update")(formula, **changes)


@checked
def tidy(subject: Any, /, **options: Any) -> pd.DataFrame:
    """A row for each component of a model, as in broom.

    For a regression the components are the coefficients, with their standard errors and tests. Use
    it to filter, plot or save what `summary` prints.

    Parameters
    ----------
    **options
        For most regressions, `conf_int=True` adds intervals at `conf_level`, and
        `exponentiate=True` gives odds, rate or hazard ratios. See `help(model.tidy)`.

    Returns
    -------
    DataFrame
        The columns have broom's names, such as `term`, `estimate` and `p.value`.

    Notes
    -----
    In R: `tidy`, of the broom package.

    See Also
    --------
    glance, augment : A row for the whole fit, or for each observation.

    References
    ----------
    Robinson (2014), broom: an R package for converting statistical analysis objects into tidy data
    frames.

    Examples
    --------
    >>> tidy(lm("dist ~ speed", data("cars"))).columns.tolist()
    ['term', 'estimate', 'std.error', 'statistic', 'p.value']
    """
    return method_of(subject, "tidy")(**options)


@checked
def glance(subject: Any, /) -> pd.DataFrame:
    """One row about the whole fit, as in broom.

    Stack the rows of several models with `pandas.concat` to compare them.

    Returns
    -------
    DataFrame
        The model's own figures, such as `r.squared`, `AIC` and `nobs`.

    Notes
    -----
    In R: `glance`, of the broom package.

    See Also
    --------
    tidy, augment : A row for each component, or for each observation.

    References
    ----------
    R's help page ?broom::glance.

    Examples
    --------
    >>> glance(lm("dist ~ speed", data("cars")))[["r.squared", "nobs"]].round(3)
       r.squared  nobs
    0      0.651    50
    """
    return method_of(subject, "glance")()


@checked
def augment(model: Any, /, newdata: Any = None, **options: Any) -> pd.DataFrame:
    """The data with the model's results for each row, as in broom.

    Use it to plot residuals against a predictor, or to find the rows that are predicted worst.

    Parameters
    ----------
    **options
        For `lm`, `se_fit`, `interval` and `conf_level`. For `glm`, `type_predict` ("link" or
        "response"), `type_residuals` and `se_fit`.

    Returns
    -------
    DataFrame
        The rows, with added columns whose names start with a dot, such as `.fitted`.

    Notes
    -----
    In R: `augment`, of the broom package.

    See Also
    --------
    predict : The predictions alone.

    References
    ----------
    R's help page ?broom::augment.

    Examples
    --------
    >>> augment(lm("dist ~ speed", data("cars"))).columns.tolist()
    ['dist', 'speed', '.fitted', '.resid', '.hat', '.sigma', '.cooksd', '.std.resid']
    """
    return method_of(model, "augment")(newdata, **options)
