"""Scores on rows that a model has not seen: on a test set, by cross-validation, and for several models at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.core.method import Training
from rlearn.core.model import SupervisedModel
from rlearn.errors import ArgumentError, DataError, counted, distinct_warnings, warn
from rlearn.evaluation import metrics as scoring
from rlearn.evaluation.confusion import ConfusionMatrix, confusion_matrix
from rlearn.evaluation.curves import roc
from rlearn.evaluation.metrics import METRICS, OF_THE_POSITIVE_CLASS
from rlearn.evaluation.plans import Control, Round
from rlearn.evaluation.resampling import (
    Outcome,
    check_resamplable,
    divided,
    metric_names,
    observed,
    predict_candidates,
    prediction_table,
    resample,
    run_rounds,
    score_table,
)
from rlearn.evaluation.search import Search, candidates_of
from rlearn.formula.columns import as_frame
from rlearn.models.fitting import request_for
from rlearn.random.stream import Seed, Stream, stream
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, series_layout

if TYPE_CHECKING:
    from plotnine import ggplot

_DEFAULT_METRICS = {"regression": ["RMSE", "MAE", "R2"], "classification": ["Accuracy", "Kappa"]}


@record
class Evaluation(Report):
    """`scores` holds the figures, and `result["Accuracy"]` gives one. A classifier also has its `confusion` matrix."""

    title: str
    scores: pd.Series
    confusion: ConfusionMatrix | None
    predictions: pd.DataFrame

    def __getitem__(self, name: str) -> float:
        return float(self.scores[name])

    def blocks(self) -> Iterator[Block]:
        yield from (self.title + "\n", series_layout(self.scores, 4))
        if self.confusion is not None:
            positive = self.confusion.positive
            yield (
                f"\nPositive class: {positive}\n" if positive else "\nRates and the area are means over the classes.\n"
            )
            yield from self.confusion.table.blocks()

    def glance(self) -> pd.DataFrame:
        return self.scores.to_frame().T

    def plot(self) -> "ggplot":
        """The confusion matrix, or the observed values against the predicted."""
        from rlearn.plots.scores import agreement_plot

        return agreement_plot(self.predictions.dropna()) if self.confusion is None else self.confusion.plot()


@checked
@distinct_warnings()
def evaluate(model: SupervisedModel, test: Any, *, positive: Any = None) -> Evaluation:
    """The fitting scores of a model on test data: RMSE, MAE and R², or accuracy, rates, AUC and log loss.

    Of two classes the second is `positive` by default: the one whose probability a logistic model gives.

    >>> learning, test = split_data(data("iris"), stratify="Species", seed=1)
    >>> evaluate(fit("Species ~ .", learning, "lda"), test)["Accuracy"] > 0.9
    True
    """
    if not isinstance(model, SupervisedModel):
        raise ArgumentError(f"evaluate needs a model of one response, not a {type(model).__name__}.")
    data, known = as_frame(test, "test"), model.training.request.data
    if known is not None and data.shape == known.shape and data.equals(known):
        warn(
            "These are the rows that the model learned from, so the scores flatter it. Use split_data or "
            "cross_validate."
        )
    truth, title = model._truth(data), f"The {model.method} model on {counted(len(data), 'row')}"
    if model.task == "regression":
        if positive is not None:
            raise ArgumentError("positive applies to a classifier.")
        said = model._predict("response", data)
        scores = {
            "RMSE": scoring.rmse(said, truth),
            "MAE": scoring.mae(said, truth),
            "R2": scoring.r_squared(said, truth),
        }
        return Evaluation(
            title=title,
            scores=pd.Series(scores),
            confusion=None,
            predictions=pd.DataFrame({"observed": truth.array, "predicted": said.array}, data.index),
        )
    levels = list(dict.fromkeys([*model.classes.levels, *truth.dropna()]))
    truth, said, shares = pd.Categorical(truth, levels), model._predict("class", data), model._predict("prob", data)
    positive = levels[1] if positive is None and len(levels) == 2 else positive
    confusion = confusion_matrix(said, truth, positive)
    rates = {
        "Precision": scoring.precision,
        "Recall": scoring.recall,
        "Specificity": scoring.specificity,
        "F1": scoring.f1,
    }
    scores = {"Accuracy": confusion.overall["Accuracy"], "Kappa": confusion.overall["Kappa"]}
    scores |= {name: float(rate(said, truth, positive)) for name, rate in rates.items()}
    shares = shares.reindex(columns=levels, fill_value=0.0)
    scores["AUC"] = float(roc(truth, shares, positive=positive).auc) if truth.dropna().unique().size > 1 else np.nan
    scores["logLoss"] = scoring.log_loss(shares, truth)
    return Evaluation(
        title=title,
        scores=pd.Series(scores),
        confusion=confusion,
        predictions=pd.DataFrame({"observed": truth, "predicted": said.array}, data.index),
    )


@record
class Validation(Report):
    """`scores` has a row for each fold, and `predictions` one for each held-out row.

    After nested cross-validation, `chosen` has the parameters that each fold's own tuning picked.
    """

    title: str
    scores: pd.DataFrame
    predictions: pd.DataFrame
    chosen: pd.DataFrame | None = None
    levels: tuple[str, ...] = ()

    @property
    def mean(self) -> pd.Series:
        return self.scores.mean()

    @property
    def sd(self) -> pd.Series:
        return self.scores.std()

    def blocks(self) -> Iterator[Block]:
        table = pd.DataFrame({"mean": self.mean, "sd": self.sd, "std. error": self.scores.sem()})
        yield from (self.title + "\n", frame_layout(table if len(self.scores) > 1 else table[["mean"]], 4))
        if OF_THE_POSITIVE_CLASS & set(self.scores) and len(self.levels) == 2:
            yield f"\nPositive class: {self.levels[0]}"
        if self.chosen is not None:
            counts = self.chosen.map(lambda v: f"{v:.4g}" if isinstance(v, float) else str(v)).value_counts()
            yield from (
                "\nChosen by tuning within the folds:",
                frame_layout(counts.rename("folds").reset_index().head(5)),
            )

    def _scored_classes(self) -> tuple[Any, pd.DataFrame]:
        shares = self.predictions.filter(regex="^prob_").rename(columns=lambda name: name.removeprefix("prob_"))
        if shares.empty:
            raise ArgumentError('There are no probabilities. For svm, ask for them with metrics=["ROC"].')
        return self.predictions["observed"], shares

    def tidy(self) -> pd.DataFrame:
        """The scores of each fold."""
        return self.scores.rename_axis("fold").reset_index()

    def glance(self) -> pd.DataFrame:
        """Their means."""
        return self.mean.to_frame().T

    def plot(self) -> "ggplot":
        """The first score in each fold."""
        from rlearn.plots.scores import fold_plot

        return fold_plot(
            self.scores.iloc[:, :1].set_axis([""], axis=1), self.scores.columns[0], self.title.split("\n")[0]
        )


def plan(training: Training, k: Any, repeats: int, stratify: bool | None, group: Any, time: Any) -> Control:
    if (time is not None and (group is not None or k == "loo")) or (repeats > 1 and (time is not None or k == "loo")):
        raise ArgumentError(
            "A rolling origin takes neither groups nor k='loo', and neither of those two can be repeated."
        )
    if stratify and (group is not None or time is not None):
        raise ArgumentError("Folds by group or by time cannot be stratified too.")
    method = "timeslice" if time is not None else "LOOCV" if k == "loo" else "repeatedcv" if repeats > 1 else "cv"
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
    training: Training, control: Control, rounds: Sequence[Round], names: list[str], tune: Any, random: Stream
) -> Validation:
    request, chosen = training.request, None
    wanted = request.method.name != "svm" or any(METRICS[name].needs_probabilities for name in names)
    if tune is None or tune is False:
        (outcomes,) = resample(training, rounds, [{}], wanted, random)
    else:
        check_resamplable(training)

        def nested(part: Round) -> tuple[dict[str, Any], Outcome]:
            rows = part.training_rows(len(training.frame))
            inner = _inner_rounds(training, control, rows)
            # The grid, like everything else, may see only the training rows.
            candidates = candidates_of(divided(training, rows, part.test)[0], None if tune is True else tune, 3)
            best = candidates[
                Search.run(training, inner, candidates, names[:1], stream()).choose(request.method.name, names[0])
            ]
            return best, predict_candidates(training, rows, part.test, [best], wanted)[0]

        results = run_rounds(rounds, nested, random)
        outcomes = [outcome for _, outcome in results]
        chosen = pd.DataFrame([best for best, _ in results], [part.name for part in rounds]) if results[0][0] else None
    return Validation(
        title=(
            f"{request.method.name}: {request.formula}\n{control.title}{', nested' * bool(chosen is not None)}, on "
            f"{counted(len(training.frame), 'row')}"
        ),
        scores=score_table(training, rounds, outcomes, names),
        predictions=prediction_table(training, rounds, outcomes),
        chosen=chosen,
        levels=() if training.classes is None else training.classes.levels,
    )


def _inner_rounds(training: Training, outer: Control, rows: np.ndarray) -> list[Round]:
    """Five folds of the same kind within a training part, as positions in the whole."""
    part = training.with_frame(training.frame.take(rows))
    units = len(rows) if outer.group is None else outer._per_row(part, outer.group, "group").nunique()
    control = replace(
        outer, method="timeslice" if outer.method == "timeslice" else "cv", number=min(5, units), repeats=1
    )
    return [Round(r.name, rows[r.test], rows[r.training_rows(len(rows))]) for r in control.rounds(part, stream())]


@checked
def cross_validate(
    formula: Any,
    data: Any = None,
    method: Any = None,
    *,
    folds: Count | Literal["loo"] = 10,
    repeats: Count = 1,
    stratify: bool | None = None,
    group: Any = None,
    time: Any = None,
    metrics: Any = None,
    tune: Any = None,
    seed: Seed | None = None,
    **arguments: Any,
) -> Validation:
    """Score a method on each of `folds` parts of the rows, after fitting it to the others.

    "loo" leaves out one at a time. Classes are stratified by default. `group` keeps a column's values within one fold.
    `time` (a column, or True for the row order) tests only on later rows than it trains on. `tune`, a grid or True,
    tunes within each fold: nested cross-validation. Other arguments go to `fit`, and `pre_process` and the formula's
    transforms are learned in each fold.

    >>> round(float(cross_validate("mpg ~ poly(hp, 2)", data("mtcars"), folds="loo").mean["RMSE"]), 3)
    3.25
    """
    if isinstance(formula, SupervisedModel):
        if data is not None or method is not None:
            raise ArgumentError("A fitted model brings its own data and method.")
        formula.training.require_rows()
        training = formula.training.request.changed(**arguments).prepare()
    else:
        training = request_for(formula, data, method, arguments).prepare()
    check_resamplable(training)
    control, random = plan(training, folds, repeats, stratify, group, time), stream(seed)
    names = metric_names(metrics, training.task, _DEFAULT_METRICS[training.task])
    return validate(training, control, control.rounds(training, random), names, tune, random)


@record
class Comparison(Report):
    """`table` ranks the models by the first metric. `validations` holds each one's cross-validation."""

    title: str
    table: pd.DataFrame
    scores: pd.DataFrame
    validations: dict[str, Validation]

    def blocks(self) -> Iterator[Block]:
        yield from (self.title + "\n", frame_layout(self.table.astype(float).round(10), 3, na=""))
        if "gap SE" in self.table:
            yield (
                "\ngap is the distance from the best on the same folds. One under two of its\nstandard errors could "
                "be luck."
            )

    def tidy(self) -> pd.DataFrame:
        return self.table.rename_axis("model").reset_index()

    def plot(self) -> "ggplot":
        """The first score of each model in each fold."""
        from rlearn.plots.scores import fold_plot

        return fold_plot(self.scores[self.table.index], self.table.columns[0], self.title)


def _contenders(formula: Any, methods: Any) -> dict[str, tuple[Any, dict[str, Any]]]:
    formulas = (
        formula
        if isinstance(formula, Mapping)
        else {f: f for f in ([formula] if isinstance(formula, str) else formula)}
    )
    named = (
        methods
        if isinstance(methods, Mapping)
        else {name: {} for name in ([methods] if isinstance(methods, str | None) else methods)}
    )
    contenders = {}
    for label, text in formulas.items():
        for name, settings in named.items():
            settings = {"method": settings} if isinstance(settings, str) else {"method": name, **settings}
            parts = [str(name)] * (len(named) > 1 or len(formulas) == 1) + [str(label)] * (len(formulas) > 1)
            contenders[": ".join(parts)] = text, settings
    if not contenders or (methods is None and len(formulas) == 1):
        raise ArgumentError("compare needs several methods or several formulas.")
    return contenders


def _baseline(training: Training, rounds: Sequence[Round]) -> list[Outcome]:
    """Always the training rows' mean, or their commonest class."""
    (truth, classes), outcomes = observed(training), []
    for part in rounds:
        known, size = truth[part.training_rows(len(truth))], len(part.test)
        shares = np.bincount(known, minlength=classes) / len(known) if classes else None
        guess = known.mean() if shares is None else shares.argmax()
        outcomes.append(
            Outcome(part.test, np.full(size, guess), None if shares is None else np.tile(shares, (size, 1)))
        )
    return outcomes


@checked
def compare(
    formula: Any,
    data: Any,
    methods: Any = None,
    *,
    folds: Count | Literal["loo"] = 10,
    repeats: Count = 1,
    stratify: bool | None = None,
    group: Any = None,
    time: Any = None,
    metrics: Any = None,
    seed: Seed | None = None,
    **arguments: Any,
) -> Comparison:
    """Cross-validate several methods, several formulas or both on the same folds, and rank them beside a trivial
    baseline.

    `methods` is a list of names, or a dict from a label to arguments of `fit` (or `tune`), such as
    `{"knn": {"k": 9}, "scaled": {"method": "knn", "scale": True}}`. The rest is as in `cross_validate`.

    >>> compare("Species ~ .", data("iris"), ["rpart", "lda"], seed=1).table.index.tolist()
    ['lda', 'rpart', 'baseline']
    """
    trainings, tunes = {}, {}
    for name, (text, settings) in _contenders(formula, methods).items():
        settings = arguments | settings
        tunes[name] = settings.pop("tune", None)
        trainings[name] = request_for(text, data, settings.pop("method"), settings).prepare()
    if len({(training.frame.terms.response, training.task) for training in trainings.values()}) > 1:
        raise DataError("The models must predict the same response, all as numbers or all as classes. Try task=.")
    used = [np.arange(len(t.frame)) if t.frame.positions is None else t.frame.positions for t in trainings.values()]
    common = np.flatnonzero(np.bincount(np.concatenate([np.unique(rows) for rows in used])) == len(used))
    if any(len(rows) != len(common) for rows in used):
        warn(f"Some models cannot use rows with missing values, so all are compared on the same {len(common):,} rows.")
        trainings = {
            name: t.with_frame(t.frame.take(np.flatnonzero(np.isin(rows, common))))
            for (name, t), rows in zip(trainings.items(), used, strict=True)
        }
    check_resamplable(first := next(iter(trainings.values())))
    control, random = plan(first, folds, repeats, stratify, group, time), stream(seed)
    rounds, names = control.rounds(first, random), metric_names(metrics, first.task, _DEFAULT_METRICS[first.task])
    runs = {
        name: validate(training, control, rounds, names, tunes[name], random) for name, training in trainings.items()
    }
    tables = {name: run.scores for name, run in runs.items()} | {
        "baseline": score_table(first, rounds, _baseline(first, rounds), names)
    }
    scores = pd.DataFrame({name: table[names[0]] for name, table in tables.items()})
    order = scores.mean().sort_values(ascending=not METRICS[names[0]].maximize, kind="stable").index
    table, gaps = (
        pd.DataFrame({name: table.mean() for name, table in tables.items()}).T,
        scores.sub(scores[order[0]], axis=0),
    )
    if len(scores) > 1:
        # Folds share training rows, so repeating them shrinks no error below that of one pass.
        spreads = {"SE": scores.std(), "gap": gaps.mean().abs() * np.sqrt(len(scores) / repeats), "gap SE": gaps.std()}
        for position, (name, column) in enumerate(spreads.items(), 1):
            table.insert(position, name, column / np.sqrt(len(scores) / repeats))
    return Comparison(
        title=f"{control.title}, on {counted(len(first.frame), 'row')}",
        table=table.loc[order],
        scores=scores,
        validations=runs,
    )
