"""Scores of predictions. As in caret, the predictions come first and the observed values second.

Parameters
----------
predicted : values
    What the model said for each row, as from `predict`.
observed : values
    The true value of each row, in the same order.
positive : class label
    The class to score. By default the first of two, as in caret.
average
    How to combine the scores of all the classes. "macro", the default for more than two, is their
    mean. "weighted" weighs them by size, "micro" pools their counts, and "none" gives each.

References
----------
Kuhn and Johnson (2013), Applied Predictive Modeling, chapters 5 and 11.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import checked, choose
from rlearn.arrays import Floats, Integers
from rlearn.core.decisions import Costs, positive_class
from rlearn.describe.inputs import factor, numbers
from rlearn.describe.tables import Table, cross_count
from rlearn.engines.concordance import concordance
from rlearn.engines.risk_sets import RiskSets
from rlearn.errors import ArgumentError, DataError, listing
from rlearn.evaluation.confusion import (
    check_paired,
    class_rates,
    cohen_kappa,
    known_rows,
    paired_classes,
)
from rlearn.formula.columns import as_value
from rlearn.formula.variables import Factor, Logical
from rlearn.language.ranks import average_ranks
from rlearn.language.text import level_text

Average: TypeAlias = Literal["macro", "weighted", "micro", "none"]


class Noted(float):
    """A score whose printout says what it is of."""

    text: str

    def __new__(cls, value: float, text: str = "") -> Self:
        self = super().__new__(cls, value)
        self.text = text
        return self

    def __repr__(self) -> str:
        return self.text


class Answers(NamedTuple):
    """Numbers, or codes of `classes` classes with a probability of each where a score needs them."""

    predicted: Any
    observed: Any
    classes: int = 0
    probabilities: Any = None
    whole: Any = None  # all the observed values, if these are a fold, whose own variance would be too noisy for R²
    positive: int | None = None  # the code of the class that rates are of; without it, they are means over classes
    costs: Costs | None = None

    def counts(self) -> Integers:
        cells = self.predicted * self.classes + self.observed
        return np.bincount(cells, minlength=self.classes**2).reshape(self.classes, -1)


class Metric(NamedTuple):
    compute: Callable[[Answers], float]
    task: str
    maximize: bool
    needs_probabilities: bool = False


def _squared_correlation(a: Answers) -> float:
    return np.corrcoef(a.predicted, a.observed)[0, 1] ** 2 if np.ptp(a.predicted) and np.ptp(a.observed) else math.nan


def _explained(a: Answers) -> float:
    whole = a.observed if a.whole is None else a.whole
    return 1 - np.mean((a.predicted - a.observed) ** 2) / whole.var() if np.ptp(whole) else math.nan


def area_under(scores: Floats, is_case: np.ndarray) -> float:
    """The chance that a case scores above a control, with ties counting half."""
    cases, controls = int(is_case.sum()), int((~is_case).sum())
    if not cases or not controls:
        return math.nan
    return (average_ranks(scores)[is_case].sum() - cases * (cases + 1) / 2) / (cases * controls)


def _mean_area(a: Answers) -> float:
    codes = range(a.classes) if a.positive is None else [a.positive]
    areas = [area_under(a.probabilities[:, k], a.observed == k) for k in codes]
    return float(pd.Series(areas).mean())


def _rate(name: str) -> Callable[[Answers], float]:
    def compute(a: Answers) -> float:
        labels = tuple(map(str, range(a.classes)))
        rates = class_rates(Table(values=a.counts(), levels=(labels, labels), names=("", "")))[name]
        return rates.mean() if a.positive is None else rates.iloc[a.positive]

    return compute


def _log_loss(a: Answers) -> float:
    return -np.log(a.probabilities[np.arange(len(a.observed)), a.observed].clip(1e-15)).mean()


def _mean_cost(a: Answers) -> float:
    assert a.costs is not None
    return a.costs.mean(a.predicted == a.positive, a.observed == a.positive)


METRICS = {
    "RMSE": Metric(lambda a: np.sqrt(np.mean((a.predicted - a.observed) ** 2)), "regression", False),
    "MSE": Metric(lambda a: np.mean((a.predicted - a.observed) ** 2), "regression", False),
    "MAE": Metric(lambda a: np.mean(np.abs(a.predicted - a.observed)), "regression", False),
    "R2": Metric(_explained, "regression", True),
    "Rsquared": Metric(_squared_correlation, "regression", True),
    "Concordance": Metric(lambda a: concordance(RiskSets(a.observed), a.predicted).concordance, "survival", True),
    "Accuracy": Metric(lambda a: np.mean(a.predicted == a.observed), "classification", True),
    "Error": Metric(lambda a: np.mean(a.predicted != a.observed), "classification", False),
    "Kappa": Metric(lambda a: cohen_kappa(a.counts()), "classification", True),
    "Sens": Metric(_rate("Sensitivity"), "classification", True),
    "Spec": Metric(_rate("Specificity"), "classification", True),
    "Precision": Metric(_rate("Precision"), "classification", True),
    "F1": Metric(_rate("F1"), "classification", True),
    "ROC": Metric(_mean_area, "classification", True, needs_probabilities=True),
    "logLoss": Metric(_log_loss, "classification", False, needs_probabilities=True),
    "Cost": Metric(_mean_cost, "classification", False),
}
_SYNONYMS = {"AUC": "ROC", "Recall": "Sens", "Sensitivity": "Sens", "Specificity": "Spec"}
METRICS |= {synonym: METRICS[name] for synonym, name in _SYNONYMS.items()}
_FUNCTION_NAMES = {"r_squared": "R2", "error_rate": "Error", "log_loss": "logLoss"}
_OF_ONE_CLASS = {"Sens", "Spec", "Precision", "F1", "ROC", "Cost", *_SYNONYMS}


def metric_names(given: Any, task: str, default: Sequence[str] = ()) -> list[str]:
    """The proper spelling of one name or several, in any letter case."""
    suitable = [name for name, metric in METRICS.items() if metric.task == task]
    spellings = {name.lower(): name for name in METRICS} | _FUNCTION_NAMES
    if given is None:
        given = default
    names = list(given) if pd.api.types.is_list_like(given) else [given]
    if not names:
        raise ArgumentError("Name at least one metric.")
    spelled = [spellings.get(str(name).lower(), name) for name in names]
    return list(dict.fromkeys(choose(f"The metric of a {task}", name, suitable) for name in spelled))


def require_costs(names: Iterable[str], costs: object) -> None:
    if "Cost" in names and costs is None:
        raise ArgumentError('The metric Cost needs costs, such as costs={"false_positive": 1, "false_negative": 5}.')


def positive_note(names: Iterable[str], positive: str | None) -> str:
    """What the scores with these names are of, or nothing if they treat all classes alike."""
    if _OF_ONE_CLASS.isdisjoint(names):
        return ""
    return "Rates and areas are means over the classes." if positive is None else f"Positive class: {positive}"


def numeric_score(name: str, predicted: Any, observed: Any) -> float:
    said, truth = numbers(predicted, "predicted"), numbers(observed, "observed")
    check_paired(predicted=predicted, observed=observed)
    known = known_rows(np.isnan(said) | np.isnan(truth))
    return float(METRICS[name].compute(Answers(said[known], truth[known])))


def _labelled(name: str, predicted: Any, observed: Any) -> float:
    said, truth = paired_classes(predicted, observed)
    return float(METRICS[name].compute(Answers(said.codes.astype(np.intp), truth.codes, len(truth.levels))))


@checked
def rmse(predicted: Any, observed: Any) -> float:
    """The root of the mean squared error.

    It is the size of a typical miss. Squaring makes large misses count for more.

    Returns
    -------
    float
        In the units of the response. Lower is better.

    Notes
    -----
    In R: `RMSE`, of the caret package.

    See Also
    --------
    mae : Is swayed less by outliers.
    r_squared : Is free of units.

    Examples
    --------
    >>> rmse([1, 2], [4, 5])
    3.0
    """
    return numeric_score("RMSE", predicted, observed)


@checked
def mae(predicted: Any, observed: Any) -> float:
    """The mean absolute error.

    It is the average size of a miss, and a few large misses sway it less than they do `rmse`.

    Returns
    -------
    float
        In the units of the response. Lower is better.

    Notes
    -----
    In R: `MAE`, of the caret package.

    See Also
    --------
    rmse : Weighs large errors more.

    Examples
    --------
    >>> mae([1, 2], [2, 5])
    2.0
    """
    return numeric_score("MAE", predicted, observed)


@checked
def r_squared(predicted: Any, observed: Any) -> float:
    """The share of the variance that the predictions explain.

    It is one less the ratio of their squared error to that of always predicting the observed mean.

    Returns
    -------
    float
        1 is perfect. It is negative if the predictions do worse than the mean.

    Notes
    -----
    In R: `R2(predicted, observed, formula = "traditional")`, of the caret package.

    See Also
    --------
    rmse : The error in the response's units.
    post_resample : Gives the squared correlation.

    Examples
    --------
    >>> r_squared([1, 2, 4], [1, 2, 3])
    0.5
    """
    return numeric_score("R2", predicted, observed)


@checked
def accuracy(predicted: Any, observed: Any) -> float:
    """The share of right labels.

    If one class is much the commonest, always guessing it scores well too, so compare with that.

    Returns
    -------
    float
        From 0 to 1. Higher is better.

    Notes
    -----
    In R: `mean(predicted == observed)`.

    See Also
    --------
    kappa : Allows for lucky guesses.
    confusion_matrix : Shows which classes are confused.

    Examples
    --------
    >>> accuracy(["a", "b", "b", "b"], ["a", "b", "b", "a"])
    0.75
    """
    return _labelled("Accuracy", predicted, observed)


@checked
def error_rate(predicted: Any, observed: Any) -> float:
    """The share of wrong labels.

    It is one less the accuracy, and counts every kind of mistake alike.

    Returns
    -------
    float
        From 0 to 1. Lower is better.

    Notes
    -----
    In R: `mean(predicted != observed)`.

    See Also
    --------
    accuracy : The share of right labels.
    confusion_matrix : Shows which classes are confused.

    Examples
    --------
    >>> error_rate(["a", "b", "b", "b"], ["a", "b", "b", "a"])
    0.25
    """
    return _labelled("Error", predicted, observed)


@checked
def kappa(predicted: Any, observed: Any) -> float:
    """Cohen's kappa: the accuracy, corrected for lucky guesses.

    It is the accuracy gained over guessing with the same frequencies, as a share of what could be
    gained.

    Returns
    -------
    float
        1 is perfect, 0 is no better than guessing, and a negative value is worse.

    Notes
    -----
    In R: the Kappa of `confusionMatrix`, of the caret package. Base R's `kappa` is something else.

    See Also
    --------
    accuracy : The plain share of right labels.

    References
    ----------
    Cohen (1960), A coefficient of agreement for nominal scales, Educational and Psychological
    Measurement 20.

    Examples
    --------
    >>> kappa(["a", "b", "b", "b"], ["a", "b", "b", "a"])
    0.5
    """
    return _labelled("Kappa", predicted, observed)


@checked
def post_resample(predicted: Any, observed: Any) -> pd.Series:
    """The usual scores of predictions, in one call.

    The type of `observed` decides which: numbers are scored as a regression, and labels as classes.

    Returns
    -------
    Series
        RMSE, Rsquared (the squared correlation) and MAE; or for classes, Accuracy and Kappa.

    Notes
    -----
    In R: `postResample`, of the caret package.

    See Also
    --------
    evaluate : Predicts and scores in one step.
    r_squared : The share of variance explained.

    Examples
    --------
    >>> post_resample([1, 2, 3], [2, 3, 4]).to_dict()
    {'RMSE': 1.0, 'Rsquared': 1.0, 'MAE': 1.0}
    """
    if isinstance(as_value(observed, "observed"), Factor | Logical):
        return pd.Series({name: _labelled(name, predicted, observed) for name in ("Accuracy", "Kappa")})
    return pd.Series({name: numeric_score(name, predicted, observed) for name in ("RMSE", "Rsquared", "MAE")})


def _per_class(
    name: str, predicted: Any, observed: Any, positive: Any, average: str | None, complement: bool = False
) -> Any:
    table = cross_count(paired_classes(predicted, observed), ("", ""))
    levels, rates = table.levels[0], class_rates(table)[name]
    if average == "micro":
        right, total = table.values.trace(), table.sum()
        pooled = np.array([[right, total - right], [total - right, (len(levels) - 2) * total + right]])
        rates = class_rates(Table(values=pooled, levels=(("a", "b"),) * 2, names=("", "")))[name].iloc[:1]
    rates = 1 - rates if complement else rates
    if average is not None and positive is not None:
        raise ArgumentError("Give positive for one class, or average for all of them.")
    if average is None and (positive is not None or len(levels) <= 2):
        level = positive_class(levels, positive, 0)
        return Noted(rates[level], f"{rates[level]:.7g} (positive class: {level})")
    if average == "none":
        return rates.rename(None)
    sizes = None
    if average == "weighted":
        sizes = table.sum(axis=0)
    elif average != "micro":
        sizes = table.sum(axis=0) + table.sum(axis=1) > 0
    value = np.average(rates.fillna(0), weights=sizes)  # a class that is never predicted has earned no precision
    return Noted(value, f"{value:.7g} ({average or 'macro'} average of {len(levels)} classes)")


@checked
def precision(predicted: Any, observed: Any, positive: Any = None, average: Average | None = None) -> float | pd.Series:
    """Of the rows predicted positive, the share that are.

    It says how far an alarm can be trusted, and matters most when false alarms are costly.

    Returns
    -------
    float or Series
        From 0 to 1, and higher is better. With `average="none"`, one for each class.

    Notes
    -----
    In R: `precision`, of the caret package.

    See Also
    --------
    recall : The share of positives that are found.
    f1 : Combines the two.

    Examples
    --------
    >>> precision(["a", "b", "b", "b"], ["a", "b", "b", "a"], positive="b")
    0.6666667 (positive class: b)
    """
    return _per_class("Precision", predicted, observed, positive, average)


@checked
def recall(predicted: Any, observed: Any, positive: Any = None, average: Average | None = None) -> float | pd.Series:
    """Of the positive rows, the share that are predicted so.

    It is also called the sensitivity, or true positive rate, and matters most when a missed case is
    costly.

    Returns
    -------
    float or Series
        From 0 to 1, and higher is better. With `average="none"`, one for each class.

    Notes
    -----
    In R: `recall` or `sensitivity`, of the caret package.

    See Also
    --------
    precision : The share of alarms that are right.
    specificity : The same for negative rows.

    Examples
    --------
    >>> recall(["a", "b", "b", "b"], ["a", "b", "b", "a"], positive="b")
    1 (positive class: b)
    """
    return _per_class("Recall", predicted, observed, positive, average)


@checked
def specificity(
    predicted: Any, observed: Any, positive: Any = None, average: Average | None = None
) -> float | pd.Series:
    """Of the negative rows, the share that are predicted so.

    It is the true negative rate: a high one means few false alarms.

    Returns
    -------
    float or Series
        From 0 to 1, and higher is better. With `average="none"`, one for each class.

    Notes
    -----
    In R: `specificity`, of the caret package.

    See Also
    --------
    recall : The same for positive rows.
    roc : Both, at every threshold.

    Examples
    --------
    >>> specificity(["a", "b", "b", "b"], ["a", "b", "b", "a"], positive="b")
    0.5 (positive class: b)
    """
    return _per_class("Specificity", predicted, observed, positive, average)


@checked
def false_positive_rate(
    predicted: Any, observed: Any, positive: Any = None, average: Average | None = None
) -> float | pd.Series:
    """Of the negative rows, the share that are predicted positive.

    It is the rate of false alarms: one less the specificity.

    Returns
    -------
    float or Series
        From 0 to 1, and lower is better. With `average="none"`, one for each class.

    Notes
    -----
    In R: `1 - specificity(predicted, observed)`, with the caret package.

    See Also
    --------
    recall : The true positive rate.
    roc : Both, at every threshold.

    Examples
    --------
    >>> false_positive_rate(["a", "b", "b", "b"], ["a", "b", "b", "a"], positive="b")
    0.5 (positive class: b)
    """
    return _per_class("Specificity", predicted, observed, positive, average, complement=True)


@checked
def f1(predicted: Any, observed: Any, positive: Any = None, average: Average | None = None) -> float | pd.Series:
    """The harmonic mean of precision and recall.

    It is high only if both are, and ignores the true negatives, so it suits a rare positive class.

    Returns
    -------
    float or Series
        From 0 to 1, and higher is better. With `average="none"`, one for each class.

    Notes
    -----
    In R: `F_meas`, of the caret package.

    See Also
    --------
    precision, recall : Its two parts.

    Examples
    --------
    >>> f1(["a", "b", "b", "b"], ["a", "b", "b", "a"], positive="b")
    0.8 (positive class: b)
    """
    return _per_class("F1", predicted, observed, positive, average)


@checked
def log_loss(probabilities: Any, observed: Any, positive: Any = None) -> float:
    """Minus the mean log probability of the true class.

    It scores probabilities and not labels, and punishes a confident mistake heavily.

    Parameters
    ----------
    probabilities : DataFrame or values
        A column for each class, as from `predict(model, test, type="prob")`; or, of two classes,
        the probabilities of the `positive` one.
    positive : class label
        The class that a single column of probabilities is of. By default the second.

    Returns
    -------
    float
        0 is perfect. Giving each of two classes 0.5 scores 0.693.

    Notes
    -----
    In R: `mnLogLoss`, of the caret package.

    See Also
    --------
    plot_calibration : Shows where probabilities are off.
    auc : Scores only their order.

    Examples
    --------
    >>> round(log_loss([0.5, 0.5], ["no", "yes"]), 4)
    0.6931
    """
    truth = factor(observed, "observed")
    if isinstance(probabilities, pd.DataFrame):
        if positive is not None:
            raise ArgumentError("With a column for each class, no class is positive. Leave out positive.")
        columns = tuple(map(level_text, probabilities.columns))
        if unknown := set(truth.without_unused().levels) - set(columns):
            raise DataError(f"There is no column of probabilities for the class {listing(sorted(unknown))}.")
        truth, shares = truth.with_levels(columns), probabilities.to_numpy(dtype=float)
    elif len(truth.levels) == 2:
        level, given = positive_class(truth.levels, positive, 1), numbers(probabilities, "probabilities")
        shares = np.column_stack([given if other == level else 1 - given for other in truth.levels])
    else:
        raise ArgumentError('Give a frame with a column for each class, as predict(model, data, type="prob") does.')
    check_paired(probabilities=probabilities, observed=observed)
    if ((shares < 0) | (shares > 1 + 1e-9)).any():
        raise DataError("Probabilities must lie between 0 and 1.")
    known = known_rows(np.isnan(shares).any(axis=1) | (truth.codes < 0))
    return float(_log_loss(Answers(None, truth.codes[known], probabilities=shares[known])))
