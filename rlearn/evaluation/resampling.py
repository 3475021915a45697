"""Fitting on some rows and predicting others, so that nothing is learned from the rows that are predicted."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.core.decisions import Rule
from rlearn.core.fitted import Fitted
from rlearn.core.request import HAS_RESPONSE, Request, Training
from rlearn.core.tuning import AliasWarning, with_parameters
from rlearn.errors import ArgumentError, DataError, RlearnError, collected_warnings, counted, warn
from rlearn.evaluation.confusion import positive_of
from rlearn.evaluation.metrics import METRICS, Answers, require_costs
from rlearn.evaluation.plans import Control, Round, per_row
from rlearn.formula.frame import ModelFrame
from rlearn.formula.lags import lags_in
from rlearn.formula.variables import Factor, Matrix
from rlearn.language.factors import Levels
from rlearn.random.stream import Stream, private_stream, stream
from rlearn.running import each, progress

T = TypeVar("T")
_SECONDS_WORTH_THREADS = 0.03


def check_resamplable(training: Training) -> None:
    if training.task not in HAS_RESPONSE:
        raise ArgumentError("Resampling scores the predictions of a response, and this method has none.")
    response = training.frame.response
    if training.task != "survival" and isinstance(response, Matrix) and len(response.names) > 1:
        raise DataError("Resampling needs a response of one column.")


class Scoring(NamedTuple):
    """The `names` of the metrics, the `positive` class with its `code`, and the `rule` that picks a class.

    A rule's threshold that is yet to be chosen is chosen on folds like those of `control`.
    """

    names: list[str]
    positive: str | None = None
    code: int | None = None
    rule: Rule | None = None
    control: Control | None = None

    @classmethod
    def of(
        cls,
        training: Training,
        names: list[str],
        positive: Any,
        default: int = 1,
        *,
        threshold: float | None = None,
        costs: Mapping[str, float] | None = None,
        control: Control | None = None,
    ) -> "Scoring":
        require_costs(names, costs)
        if threshold is not None or costs is not None:
            rule = Rule.of(training.classes, positive, threshold, costs)
            return cls(names, rule.positive, rule.code, rule, control)
        level = positive_of(training.classes, positive, default)
        if level is None or training.classes is None:
            return cls(names)
        return cls(names, level, training.classes.levels.index(level))

    @property
    def needs_probabilities(self) -> bool:
        return self.rule is not None or any(METRICS[name].needs_probabilities for name in self.names)


def with_cost(default: Sequence[str], costs: object) -> list[str]:
    """The default metrics, which Cost leads if there are costs."""
    return list(default) if costs is None else ["Cost", *default]


def prepared(request: Request, threshold: float | None, positive: Any) -> tuple[Training, float | None]:
    """The training, and the threshold between the classes.

    A method with a parameter called `threshold` gets it instead, unless `positive` is given.
    """
    if threshold is not None and positive is None and "threshold" in request.method.parameters:
        return request.changed(threshold=threshold).prepare(), None
    return request.prepare(), threshold


def _learns_from_rows(training: Training) -> bool:
    """Whether the formula has `poly`, `scale`, `mean` or the like, or a function of the user's that might."""
    memory = training.frame.blueprint.memory
    return bool(memory.functions) or not all(
        isinstance(state, Levels) and not state.ranked for state in memory.learned.values()
    )


def divided(training: Training, train: Integers, test: Integers) -> tuple[Training, ModelFrame, Integers]:
    """The training part, the frame of the test rows that can be predicted, and those rows."""
    frame, request = replace(training.frame, padded=False), training.request
    if not _learns_from_rows(training):
        return training.with_frame(frame.take(train)), frame.take(test), test
    if request.data is None or not set(training.sources) <= set(request.data.columns):
        raise DataError("To learn its transforms in each fold, the formula must use only columns of the data.")
    kept = np.arange(len(frame)) if frame.positions is None else frame.positions
    arguments = {name: value for name, value in request.arguments.items() if name != "subset"}
    if lags_in(request.formula.right):  # a lag needs the rows before it, and a transform must see none after
        past = request.data.iloc[: kept[train].max() + 1]
        if frame.weights is not None:
            arguments["weights"] = np.bincount(kept[train], frame.weights[train], len(past))
        part = replace(request, data=past, arguments=arguments | {"subset": kept[train]}).prepare(within=training)
        whole = replace(part.frame.blueprint.frame(request.data, request.keeps_missing), padded=False)
        places = pd.Index(np.arange(len(whole)) if whole.positions is None else whole.positions).get_indexer(kept[test])
        return part, whole.take(places[places >= 0]), test[places >= 0]
    if frame.weights is not None:
        arguments["weights"] = frame.weights[train]
    part = replace(request, data=request.data.iloc[kept[train]], arguments=arguments).prepare(within=training)
    held = part.frame.blueprint.frame(request.data.iloc[kept[test]], request.keeps_missing)
    return part, held, test if held.positions is None else test[held.positions]


def answer(source: Fitted | Floats, frame: ModelFrame, probabilities: bool) -> tuple[Any, Any]:
    """Numbers or class codes, and the classes' probabilities if they are wanted or cost nothing more.

    `source` is a model, or what it predicts: the response or the probabilities.
    """
    if not isinstance(source, np.ndarray):
        if source.training.classes is None:
            return source.response_for(frame), None
        if type(source).class_codes_for is not Fitted.class_codes_for:
            return source.class_codes_for(frame), source.probabilities_for(frame) if probabilities else None
        source = source.probabilities_for(frame)
    return (source, None) if source.ndim == 1 else (source.argmax(axis=1), source)


class Outcome(NamedTuple):
    """One candidate's predictions for some `rows`, and for each the threshold that its fold chose."""

    rows: Any
    predicted: Any
    probabilities: Any = None
    thresholds: Any = None

    @classmethod
    def pooled(cls, parts: Sequence["Outcome"]) -> "Outcome":
        return cls(*(None if column[0] is None else np.concatenate(column) for column in zip(*parts, strict=True)))

    def among(self, chosen: Booleans) -> "Outcome":
        return Outcome(*(None if column is None else column[chosen] for column in self))

    def scores(self, observed: Any, classes: int, scoring: Scoring) -> list[float]:
        known = np.isfinite(self.predicted)
        shares = None if self.probabilities is None else self.probabilities[known]
        predicted = self.predicted[known].astype(np.intp if classes else float)
        costs = None if scoring.rule is None else scoring.rule.costs
        answers = Answers(predicted, observed[self.rows[known]], classes, shares, observed, scoring.code, costs)
        return [float(METRICS[name].compute(answers)) if known.any() else np.nan for name in scoring.names]


def predict_candidates(
    training: Training, train: Integers, test: Integers, candidates: Sequence[dict[str, Any]], probabilities: bool
) -> list[Outcome]:
    """Each candidate's outcome. Those that differ only along the method's path share one fit."""
    part, frame, rows = divided(training, train, test)
    outcomes = [Outcome(rows, np.empty(0))] * len(candidates)
    part = part.prepared()
    frame = part.frame.blueprint.prepared(frame)
    _warn_of_unseen_levels(part.frame, frame)
    tuning = training.request.method.tuning
    fixed = tuning.while_resampling(training)
    path = tuning.path if tuning.path and tuning.path.name in candidates[0] else None
    families: dict[str, list[int]] = {}
    for number, candidate in enumerate(candidates if len(rows) else ()):
        families.setdefault(repr(candidate | ({path.name: 0} if path else {})), []).append(number)
    for members in families.values():
        parameters = fixed | candidates[members[0]]
        if path is None:
            sources = [with_parameters(part, parameters).learn()] * len(members)
        else:
            values = [candidates[number][path.name] for number in members]
            model = with_parameters(part, parameters | {path.name: path.fitted_at(values)}).learn()
            sources = model.path_for(frame, values)
        for number, source in zip(members, sources, strict=True):
            outcomes[number] = Outcome(rows, *answer(source, frame, probabilities))
    return outcomes


def inner_rounds(training: Training, outer: Control, rows: Integers) -> list[Round]:
    """Five folds of the same kind within a training part, as positions in the whole."""
    part = training.with_frame(training.frame.take(rows))
    units = len(rows) if outer.group is None else per_row(part, outer.group, "group").nunique()
    method = "timeslice" if outer.method == "timeslice" else "cv"
    control = Control(method=method, number=min(5, units), stratify=outer.stratify, group=outer.group, time=outer.time)
    return [Round(r.name, rows[r.test], rows[r.training_rows(len(rows))]) for r in control.rounds(part, stream())]


def cheapest_threshold(training: Training, held_out: Sequence[Outcome], rule: Rule) -> float:
    assert rule.costs is not None
    pooled = Outcome.pooled([outcome for outcome in held_out if len(outcome.rows)])
    is_case = training.outcome.codes[pooled.rows] == rule.code
    return rule.costs.cheapest_threshold(pooled.probabilities[:, rule.code], is_case)


def decide_candidates(
    training: Training,
    train: Integers,
    test: Integers,
    candidates: Sequence[dict[str, Any]],
    scoring: Scoring,
    probabilities: bool = False,
) -> list[Outcome]:
    """Each candidate's outcome under the scoring's rule. Only the `train` rows have a say in choosing a threshold."""
    rule = scoring.rule
    outcomes = predict_candidates(training, train, test, candidates, probabilities or scoring.needs_probabilities)
    if rule is None or not len(outcomes[0].rows):
        return outcomes
    if rule.threshold is not None:
        return [outcome._replace(predicted=rule.codes(outcome.probabilities)) for outcome in outcomes]
    assert scoring.control is not None
    rounds = inner_rounds(training, scoring.control, np.unique(train))  # a bootstrap's copies must not meet
    inner = [
        predict_candidates(training, part.training_rows(len(training.frame)), part.test, candidates, True)
        for part in rounds
    ]
    decided = []
    for outcome, held_out in zip(outcomes, zip(*inner, strict=True), strict=True):
        threshold = cheapest_threshold(training, held_out, rule)
        codes = rule._replace(threshold=threshold).codes(outcome.probabilities)
        decided.append(outcome._replace(predicted=codes, thresholds=np.full(len(codes), threshold)))
    return decided


class _UnseenLevel(str):
    """The message that a fold has a level only among its test rows."""


def _warn_of_unseen_levels(known: ModelFrame, held: ModelFrame) -> None:
    for label, value in held.columns.items():
        if isinstance(value, Factor) and isinstance(seen := known.columns[label], Factor):
            for code in np.flatnonzero((seen.counts() == 0) & (value.counts() > 0))[:3]:
                message = (
                    f"{label} has no training row of level {value.levels[code]!r}, so its test rows are predicted "
                    "without that level's own effect."
                )
                warn(_UnseenLevel(message))


def run_rounds(rounds: Sequence[Round], work: Callable[[Round], T], random: Stream) -> list[T]:
    """`work` of each round on a random stream of its own, in threads if the first is slow. Warnings are told once."""
    seeds = random.positions(2**31 - 1, len(rounds), replace=True).tolist()
    with progress(len(rounds), "Resampling") as advance:

        def run(number: int) -> tuple[T, list[str]]:
            with private_stream(seeds[number]), collected_warnings() as warnings:
                try:
                    result = work(rounds[number])
                except RlearnError as error:
                    error.args = (f"In {rounds[number].name}: {error}",)
                    raise
            advance(1)
            return result, warnings

        start, done = time.perf_counter(), [run(0)]
        done += each(run, range(1, len(rounds)), "Resampling", time.perf_counter() - start > _SECONDS_WORTH_THREADS)
    told = Counter(message for _, warnings in done for message in dict.fromkeys(warnings))
    if any(isinstance(message, _UnseenLevel) for message in told):  # which explains their aliased columns
        told = Counter({message: count for message, count in told.items() if not isinstance(message, AliasWarning)})
    for message, count in told.most_common(5):
        warn(f"In {count:,} of {counted(len(rounds), 'resample')}: {message}")
    return [result for result, _ in done]


def resample(
    training: Training,
    rounds: Sequence[Round],
    candidates: Sequence[dict[str, Any]],
    scoring: Scoring,
    probabilities: bool,
    random: Stream,
) -> list[list[Outcome]]:
    """For each candidate, its outcome in each round."""
    check_resamplable(training)
    count, shortcut = len(training.frame), _left_out_by_leverage(training, rounds, candidates)

    def work(part: Round) -> list[Outcome]:
        return decide_candidates(training, part.training_rows(count), part.test, candidates, scoring, probabilities)

    if shortcut is None:
        outcomes = [list(column) for column in zip(*run_rounds(rounds, work, random), strict=True)]
    else:
        outcomes = [[Outcome(part.test, shortcut[part.test]) for part in rounds]]
        if needed := np.flatnonzero(np.isnan(shortcut)).tolist():
            for row, (outcome,) in zip(needed, run_rounds([rounds[row] for row in needed], work, random), strict=True):
                outcomes[0][row] = outcome
    predicted = int(np.isfinite(Outcome.pooled(outcomes[0]).predicted).sum())
    if lost := sum(len(part.test) for part in rounds) - predicted:
        warn(
            f"The scores leave out {counted(lost, 'held-out row')} that the model of the other rows could not predict."
        )
    return outcomes


def span_ignores_rows(training: Training) -> bool:
    """Whether a linear model's columns span the same space whichever rows their transforms are learned from."""
    memory, terms = training.frame.blueprint.memory, training.frame.terms
    learned = [key for key, state in memory.learned.items() if not isinstance(state, Levels)]
    alone = all(
        [label for label in (str(terms.response), *terms.labels) if key in label] == [key] != [terms.response]
        for key in learned
    )
    affine = all(key.startswith(("poly(", "scale(")) for key in learned) and (terms.intercept or not learned)
    return alone and affine and not memory.functions and "pre_process" not in training.request.arguments


def _left_out_by_leverage(
    training: Training, rounds: Sequence[Round], candidates: Sequence[dict[str, Any]]
) -> Floats | None:
    """Least squares gives all leave-one-out predictions from one fit."""
    frame, request = training.frame, training.request
    if not request.method.tuning.least_squares or list(candidates) != [{}] or len(rounds) != len(frame):
        return None
    if any(part.train is not None or part.test[0] != row for row, part in enumerate(rounds)):
        return None
    if not span_ignores_rows(training) or (frame.weights is not None and not frame.weights.all()):
        return None
    model = training.learn()
    leverages = model.leverages_for()
    errors = training.y - model.response_for(model.frame)
    return training.y - errors / np.where(leverages < 1 - 1e-8, 1 - leverages, np.nan)


def observed(training: Training) -> tuple[Any, int]:
    """The response as scores read it, and the number of classes."""
    if training.classes is None:
        return training.y, 0
    return training.outcome.codes.astype(np.intp), len(training.classes)


def score_table(
    training: Training, rounds: Sequence[Round], outcomes: Sequence[Outcome], scoring: Scoring
) -> pd.DataFrame:
    """A row for each round or, where each holds out a single row, one for them all together."""
    truth = observed(training)
    if all(len(part.test) == 1 for part in rounds):
        return pd.DataFrame([Outcome.pooled(outcomes).scores(*truth, scoring)], ["All"], scoring.names)
    return pd.DataFrame(
        [outcome.scores(*truth, scoring) for outcome in outcomes], [part.name for part in rounds], scoring.names
    )


def prediction_table(training: Training, rounds: Sequence[Round], outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """The held-out predictions under the data's own row labels, in the data's order."""
    whole, classes = Outcome.pooled(outcomes), training.classes
    order = whole.rows.argsort(kind="stable")
    rows, predicted, truth = whole.rows[order], whole.predicted[order], observed(training)[0]
    if truth.ndim == 2:  # a survival time with its status
        truth = pd.MultiIndex.from_arrays(truth.T).to_numpy()
    table = {
        "fold": np.repeat([part.name for part in rounds], [len(outcome.rows) for outcome in outcomes])[order],
        "observed": truth[rows] if classes is None else classes.labels.take(truth[rows]),
        "predicted": predicted if classes is None else classes.labels.take(predicted.astype(np.intp)),
    }
    if classes is not None and whole.probabilities is not None:
        names = [f"prob_{level}" for level in classes.levels]
        table.update(zip(names, whole.probabilities[order].T, strict=True))
    if whole.thresholds is not None:
        table["threshold"] = whole.thresholds[order]
    return pd.DataFrame(table, training.frame.index[rows])
