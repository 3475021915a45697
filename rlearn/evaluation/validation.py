"""Cross-validation of one method."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from rlearn.arguments import Count, Proportion, checked
from rlearn.arrays import Data
from rlearn.core.model import SupervisedModel
from rlearn.core.request import Training
from rlearn.errors import ArgumentError, counted
from rlearn.evaluation.foreign import request_of
from rlearn.evaluation.metrics import metric_names, positive_note
from rlearn.evaluation.plans import Control, Round
from rlearn.evaluation.resampling import (
    Outcome,
    Scoring,
    check_resamplable,
    decide_candidates,
    divided,
    inner_rounds,
    prediction_table,
    prepared,
    resample,
    run_rounds,
    score_table,
    with_cost,
)
from rlearn.evaluation.search import Search, candidates_of
from rlearn.language.text import level_text
from rlearn.random.stream import Seed, Stream, stream
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout

if TYPE_CHECKING:
    from plotnine import ggplot

DEFAULT_METRICS = {
    "regression": ["RMSE", "MAE", "R2"],
    "classification": ["Accuracy", "Kappa"],
    "survival": ["Concordance"],
}


@record
class Validation(Report):
    """The cross-validation of one method.

    Attributes
    ----------
    mean, sd
        The mean of each score over the folds, and its standard deviation.
    table
        The printed table, which `.loc["RMSE", "mean"]` indexes.
    scores
        A row for each fold.
    predictions
        A row for each held-out row.
    chosen
        After nested cross-validation, the parameters that each fold's own tuning picked.
    """

    title: str
    scores: pd.DataFrame
    predictions: pd.DataFrame
    chosen: pd.DataFrame | None = None
    positive: str | None = None

    @property
    def mean(self) -> pd.Series:
        return self.scores.mean()

    @property
    def sd(self) -> pd.Series:
        return self.scores.std()

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"mean": self.mean, "sd": self.sd, "std. error": self.scores.sem()})

    def blocks(self) -> Iterator[Block]:
        table = self.table
        yield from (self.title + "\n", frame_layout(table if len(self.scores) > 1 else table[["mean"]], 4))
        if note := positive_note(self.scores.columns, self.positive):
            yield "\n" + note
        if "threshold" in self.predictions:
            low, middle, high = self.predictions.groupby("fold")["threshold"].first().quantile([0, 0.5, 1])
            yield f"The folds chose thresholds from {low:.3g} to {high:.3g}, with median {middle:.3g}."
        if self.chosen is not None:
            counts = self.chosen.map(lambda v: f"{v:.4g}" if isinstance(v, float) else str(v)).value_counts()
            yield "\nChosen by tuning within the folds:"
            yield frame_layout(counts.rename("folds").reset_index().head(5))

    def scored_classes(self) -> tuple[pd.Series, pd.DataFrame]:
        """The observed class of each held-out row, and its probabilities."""
        shares = self.predictions.filter(regex="^prob_").rename(columns=lambda name: name.removeprefix("prob_"))
        if shares.empty:
            raise ArgumentError('There are no probabilities. For svm, ask for them with metric="AUC".')
        return self.predictions["observed"], shares

    def tidy(self) -> pd.DataFrame:
        """The scores of each fold."""
        return self.scores.rename_axis("fold").reset_index()

    def glance(self) -> pd.DataFrame:
        """Their means."""
        return self.mean.to_frame().T

    def plot(self) -> "ggplot":
        """The first score in each fold."""
        from rlearn.plots.scores import fold_plot, subtitled

        metric, title = self.scores.columns[0], self.title.split("\n")[0]
        picture = fold_plot(self.scores[[metric]].set_axis([""], axis=1), metric, title)
        return subtitled(picture, positive_note([metric], self.positive))


def plan(
    training: Training, k: int | Literal["loo"], repeats: int, stratify: bool | None, group: Any, time: Any
) -> Control:
    if (time is not None and (group is not None or k == "loo")) or (repeats > 1 and (time is not None or k == "loo")):
        raise ArgumentError(
            "A rolling origin takes neither groups nor k='loo', and neither of those two can be repeated."
        )
    if stratify and (group is not None or time is not None):
        raise ArgumentError("Folds by group or by time cannot be stratified too.")
    if time is not None:
        method = "timeslice"
    elif k == "loo":
        method = "LOOCV"
    else:
        method = "repeatedcv" if repeats > 1 else "cv"
    stratify = training.task == "classification" if stratify is None else stratify
    return Control(
        method=method,
        number=10 if k == "loo" else k,
        repeats=repeats,
        stratify=stratify,
        group=group,
        time=None if time is True else time,
    ).suited_to(training)


def validate(
    training: Training, control: Control, rounds: Sequence[Round], scoring: Scoring, tune: Any, random: Stream
) -> Validation:
    request, chosen = training.request, None
    wanted = not request.method.tuning.costly_probabilities
    if tune is None or tune is False:
        (outcomes,) = resample(training, rounds, [{}], scoring, wanted, random)
    else:
        check_resamplable(training)

        def nested(part: Round) -> tuple[dict[str, Any], Outcome]:
            rows = part.training_rows(len(training.frame))
            inner = inner_rounds(training, control, rows)
            # The grid, like everything else, may see only the training rows.
            candidates = candidates_of(divided(training, rows, part.test)[0], None if tune is True else tune, 3)
            search = Search.run(training, inner, candidates, scoring._replace(names=scoring.names[:1]), stream())
            best = candidates[search.choose(request.method.tuning, scoring.names[0])]
            return best, decide_candidates(training, rows, part.test, [best], scoring, wanted)[0]

        results = run_rounds(rounds, nested, random)
        outcomes = [outcome for _, outcome in results]
        chosen = pd.DataFrame([best for best, _ in results], [part.name for part in rounds]) if results[0][0] else None
    scheme = control.title if chosen is None else f"{control.title}, nested"
    title = f"{request.method.name}: {request.formula}\n{scheme}, on {counted(len(training.frame), 'row')}"
    return Validation(
        title=title if scoring.rule is None else f"{title}\n{scoring.rule}",
        scores=score_table(training, rounds, outcomes, scoring),
        predictions=prediction_table(training, rounds, outcomes),
        chosen=chosen,
        positive=scoring.positive,
    )


@checked
def cross_validate(
    formula: Any,
    data: Data | None = None,
    method: Any = None,
    *,
    folds: Count | Literal["loo"] = 10,
    repeats: Count = 1,
    stratify: bool | None = None,
    group: Any = None,
    time: Any = None,
    metric: Any = None,
    positive: Any = None,
    threshold: Proportion | None = None,
    costs: Mapping[str, float] | None = None,
    tune: Any = None,
    seed: Seed | None = None,
    **arguments: Any,
) -> Validation:
    """Score a method on each of several parts of the rows, after fitting it to the others.

    It estimates how well the method predicts new rows, without setting a test set aside.
    `pre_process` and the formula's transforms are learned in each fold, so nothing leaks from the
    held-out rows.

    Parameters
    ----------
    formula : str or fitted model
        The model in R's notation, such as "y ~ a + b"; or a fitted model, which brings its own data
        and method.
    method : str or estimator
        The name of a method, such as "lda" or "knn", as for `fit`; or a scikit-learn estimator.
    folds
        How many parts the rows are divided into. More take longer. "loo" leaves out one row at a
        time.
    tune : dict or True
        A grid such as `{"k": [1, 5, 9]}`, or True for the method's own, to tune within each fold:
        nested cross-validation.

    Returns
    -------
    Validation
        It prints the mean scores, and `plot` draws those of the folds.

    Notes
    -----
    In R: `train` of the caret package, with `trainControl("cv")` and one candidate, is the nearest.

    See Also
    --------
    compare : Several models on the same folds.
    train : Chooses parameters, and fits the best.

    Examples
    --------
    >>> round(float(cross_validate("mpg ~ poly(hp, 2)", data("mtcars"), folds="loo").mean["RMSE"]), 3)
    3.25
    """
    metric = arguments.pop("metrics", metric)
    if isinstance(formula, SupervisedModel):
        if data is not None or method is not None:
            raise ArgumentError("A fitted model brings its own data and method.")
        formula.training.require_rows()
        request = formula.training.request.asked_again(None, arguments).changed(**arguments)
        kept = formula.kept_rule_for()
        if kept is not None and positive is None:
            positive = kept.positive
        if kept is not None and threshold is None and costs is None and level_text(positive) == kept.positive:
            if kept.costs is None:
                threshold = kept.threshold
            else:  # its threshold has seen every row
                costs = kept.costs._asdict()
    else:
        request = request_of(formula, data, method, arguments)
    training, threshold = prepared(request, threshold, positive)
    check_resamplable(training)
    control, random = plan(training, folds, repeats, stratify, group, time), stream(seed)
    names = metric_names(metric, training.task, with_cost(DEFAULT_METRICS[training.task], costs))
    scoring = Scoring.of(training, names, positive, threshold=threshold, costs=costs, control=control)
    return validate(training, control, control.rounds(training, random), scoring, tune, random)
