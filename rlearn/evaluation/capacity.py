"""Underfitting and overfitting: the training and validation errors as data, or a model's capacity, grow.

Parameters
----------
metric : str
    The score to follow, such as "RMSE", "Error" or "F1". `cross_validate` lists them.

References
----------
Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, chapter 7.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Proportion, checked
from rlearn.arrays import Floats, Integers
from rlearn.core.request import Training
from rlearn.errors import ArgumentError
from rlearn.evaluation.metrics import METRICS, metric_names, positive_note
from rlearn.evaluation.plans import Control, Round
from rlearn.evaluation.resampling import (
    Scoring,
    check_resamplable,
    decide_candidates,
    observed,
    prepared,
    run_rounds,
    with_cost,
)
from rlearn.evaluation.search import candidates_of
from rlearn.evaluation.splits import strata
from rlearn.evaluation.validation import DEFAULT_METRICS, plan
from rlearn.formula.terms import Formula
from rlearn.models.fitting import request_for
from rlearn.random.stream import Seed, Stream, stream
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.syntax.nodes import names_in

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class ErrorCurve(Report):
    """Training and validation scores along a range of values.

    Attributes
    ----------
    table
        The mean training and validation scores at each value.
    best
        The value that validates best.
    """

    title: str
    metric: str
    table: pd.DataFrame
    errors: pd.DataFrame
    positive: str | None = None

    @property
    def best(self) -> Any:
        scores = self.table["validation"]
        return scores.index.tolist()[scores.argmax() if METRICS[self.metric].maximize else scores.argmin()]

    def blocks(self) -> Iterator[Block]:
        yield from (f"{self.title}: {self.metric}\n", frame_layout(self.tidy(), 4))
        if note := positive_note([self.metric], self.positive):
            yield "\n" + note

    def tidy(self) -> pd.DataFrame:
        return self.table.reset_index()

    def plot(self) -> "ggplot":
        """Both curves, each with one standard error."""
        from rlearn.plots.curves import curve_plot
        from rlearn.plots.scores import subtitled

        titles = {"title": self.title, "x": self.table.index.name, "y": self.metric}
        picture = curve_plot(self.table, titles, None if self.title == "Learning curve" else self.best, self.errors)
        return subtitled(picture, positive_note([self.metric], self.positive))


def _both_scores(
    training: Training, rounds: Sequence[Round], candidates: list[dict[str, Any]], scoring: Scoring, random: Stream
) -> Floats:
    """Scores by candidate, round, and training or validation."""
    truth = observed(training)

    def work(part: Round) -> list[list[float]]:
        rows = part.training_rows(len(training.frame))
        both = np.append(rows, part.test)
        outcomes = decide_candidates(training, rows, both, candidates, scoring)
        held = np.isin(outcomes[0].rows, part.test)
        return [[outcome.among(side).scores(*truth, scoring)[0] for side in (~held, held)] for outcome in outcomes]

    return np.swapaxes(run_rounds(rounds, work, random), 0, 1)


def _curve(title: str, scoring: Scoring, values: pd.Index, scores: Iterable[Floats]) -> ErrorCurve:
    tables = [pd.DataFrame(part, columns=["training", "validation"]) for part in scores]
    means, errors = (pd.DataFrame([getattr(table, name)() for table in tables], values) for name in ("mean", "sem"))
    return ErrorCurve(title=title, metric=scoring.names[0], table=means, errors=errors, positive=scoring.positive)


def _scoring(
    training: Training,
    control: Control,
    metric: str | None,
    positive: Any,
    threshold: float | None,
    costs: Mapping[str, float] | None,
) -> Scoring:
    check_resamplable(training)
    default = with_cost(["Error"] if training.task == "classification" else DEFAULT_METRICS[training.task], costs)
    names = metric_names(metric, training.task, default[:1])
    return Scoring.of(training, names, positive, threshold=threshold, costs=costs, control=control)


@checked
def validation_curve(
    formula: str,
    data: Any,
    method: Any = None,
    *,
    over: dict[str, Any],
    folds: Count = 10,
    group: Any = None,
    metric: str | None = None,
    positive: Any = None,
    threshold: Proportion | None = None,
    costs: Mapping[str, float] | None = None,
    seed: Seed | None = None,
    **arguments: Any,
) -> ErrorCurve:
    """The training and cross-validated error over the values of one parameter.

    As a model grows more flexible its training error falls, but its validation error turns up again
    where it starts to overfit.

    Parameters
    ----------
    over : dict
        One parameter of the method, or one name in the formula, with its values: `{"k": [1, 3,
        5]}`.

    Returns
    -------
    ErrorCurve
        `plot` draws both curves.

    Notes
    -----
    In R: `plot` of the result of caret's `train` is the nearest.

    See Also
    --------
    learning_curve : Varies the number of rows.
    train : Tunes several parameters, and fits the best.

    Examples
    --------
    >>> validation_curve("mpg ~ poly(hp, d)", data("mtcars"), over={"d": range(1, 6)}, seed=1).best
    3
    """
    if not isinstance(over, dict) or len(over) != 1 or not pd.api.types.is_list_like(*over.values()):
        raise ArgumentError('over must name one parameter and its values, such as {"k": [1, 3, 5]}.')
    ((name, values),) = over.items()
    random = stream(seed)
    index = pd.Index(list(values), name=name, tupleize_cols=False)
    in_formula = name in names_in(Formula.read(formula).node)
    env = arguments.pop("env", None) or {}
    settings = [{name: value} for value in values] if in_formula else [{}]
    requests = [request_for(formula, data, method, arguments | {"env": env | setting}) for setting in settings]
    trainings, thresholds = zip(*(prepared(request, threshold, positive) for request in requests), strict=True)
    if not len(index) or (in_formula and name in trainings[0].sources):
        raise ArgumentError(f"over needs values, for a name that is not a column of the data; {name!r} will not do.")
    control = plan(trainings[0], folds, 1, None, group, None)
    scoring = _scoring(trainings[0], control, metric, positive, thresholds[0], costs)
    rounds = control.rounds(trainings[0], random)
    candidates = [{}] if in_formula else candidates_of(trainings[0], over, 0)
    scores = np.concatenate([_both_scores(training, rounds, candidates, scoring, random) for training in trainings])
    return _curve("Validation curve", scoring, index, scores)


@checked
def learning_curve(
    formula: str,
    data: Any,
    method: Any = None,
    *,
    sizes: Sequence[float] = (0.2, 0.4, 0.6, 0.8, 1.0),
    folds: Count = 10,
    group: Any = None,
    metric: str | None = None,
    positive: Any = None,
    threshold: Proportion | None = None,
    costs: Mapping[str, float] | None = None,
    seed: Seed | None = None,
    **arguments: Any,
) -> ErrorCurve:
    """The training and cross-validated error as the training set grows.

    It shows whether more data would help: it would, if the validation error is still falling. Two
    errors that have met at a high level call for a more flexible model.

    Parameters
    ----------
    sizes : list of numbers
        The shares of each fold's training rows to use.

    Returns
    -------
    ErrorCurve
        `plot` draws both curves.

    Notes
    -----
    In R: `learning_curve_dat`, of the caret package, is the nearest.

    See Also
    --------
    validation_curve : Varies the model's flexibility.
    cross_validate : One score, with all the rows.

    Examples
    --------
    >>> learning_curve("Species ~ .", data("iris"), "lda", seed=1).table.index.tolist()
    [27, 54, 81, 108, 135]
    """
    if not len(sizes) or not all(isinstance(share, int | float) and 0 < share <= 1 for share in sizes):
        raise ArgumentError("sizes must be shares of the training rows, above 0 and at most 1.")
    training, threshold = prepared(request_for(formula, data, method, arguments), threshold, positive)
    control, random = plan(training, folds, 1, None, group, None), stream(seed)
    scoring = _scoring(training, control, metric, positive, threshold, costs)
    rounds = control.rounds(training, random)
    codes = np.zeros(len(training.frame)) if training.classes is None else strata(training.outcome, 2).codes

    def shuffled(rows: Integers) -> Integers:
        """In an order of which every beginning has the classes in proportion."""
        rows = rows[random.positions(len(rows))]
        by_class = pd.Series(codes[rows]).groupby(codes[rows])
        return rows[np.argsort(by_class.cumcount().to_numpy() / by_class.transform("size").to_numpy(), kind="stable")]

    orders = [shuffled(part.training_rows(len(training.frame))) for part in rounds]
    counts = sorted({max(2, round(share * min(map(len, orders)))) for share in sizes})
    scores: list[Floats] = []
    for count in counts:
        pairs = zip(rounds, orders, strict=True)
        shortened = [Round(f"{part.name} with {count} rows", part.test, order[:count]) for part, order in pairs]
        scores.extend(_both_scores(training, shortened, [{}], scoring, random))
    return _curve("Learning curve", scoring, pd.Index(counts, name="Training rows"), scores)
