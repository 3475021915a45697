"""Tuning a method by resampling: caret's `train` and e1071's `tune`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Proportion, checked
from rlearn.arrays import Data, Floats, Integers
from rlearn.core.copies import has_copies, origins
from rlearn.core.decisions import Rule
from rlearn.core.model import SupervisedModel
from rlearn.core.preparation import read_steps
from rlearn.core.request import Training
from rlearn.core.tuning import with_parameters
from rlearn.errors import ArgumentError
from rlearn.evaluation.confusion import positive_of
from rlearn.evaluation.metrics import METRICS, metric_names, positive_note
from rlearn.evaluation.plans import Control, Round, train_control
from rlearn.evaluation.preprocess import DESCRIPTIONS
from rlearn.evaluation.resampling import Scoring, cheapest_threshold, prediction_table, prepared, with_cost
from rlearn.evaluation.search import Search, candidates_of
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import as_factor, to_variable, to_vector
from rlearn.language.factors import cut
from rlearn.models.fitting import request_for
from rlearn.models.registry import DEFAULTS, FUNCTION_NAMES, find_method
from rlearn.random.stream import Seed, Stream, private_stream, stream
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import Grid, frame_layout, pad_all
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot

_UNLISTED = ("dummies", "up", "down")


def tuning_plot(
    results: pd.DataFrame, parameters: list[str], metric: str, spread: pd.Series | None, best: Mapping[str, Any]
) -> "ggplot":
    """The score against the parameter with most values, with a line for each combination of the others."""
    from rlearn.plots.curves import curve_plot

    sizes = {name: results[name].astype(str).nunique() for name in parameters}
    varied = sorted((name for name in parameters if sizes[name] > 1), key=lambda name: -sizes[name])
    if not varied:
        raise ArgumentError("No parameter was tuned, so there is no curve. Plot model.final_model instead.")
    along, *others = varied
    x = results[along] if results[along].dtype.kind in "iuf" else results[along].astype(str)
    shown = results[others].map(lambda value: f"{value:.3g}" if isinstance(value, float) else str(value))
    lines = shown.agg(", ".join, axis=1) if others else metric
    wide = (
        pd.DataFrame({"x": x, "line": lines, "score": results[metric], "spread": np.nan if spread is None else spread})
        .drop_duplicates(["x", "line"])
        .pivot_table(index="x", columns="line", dropna=False, sort=False)
        .sort_index()
    )
    titles = {"title": "Tuning by resampling", "x": along, "y": metric, "color": ", ".join(others)}
    return curve_plot(wide["score"], titles, best[along], None if spread is None or others else wide["spread"])


@record
class TrainedModel(SupervisedModel):
    """A model whose parameters were chosen by resampling.

    If there is a `threshold`, the model predicts the `positive` class above it; `costs` are those
    that chose it.

    Attributes
    ----------
    best_tune
        The chosen parameters.
    final_model
        The model fitted to all rows with them.
    results
        Every candidate's scores.
    resample, pred
        The best candidate's scores in each round, and its held-out predictions.
    """

    final_model: SupervisedModel
    results: pd.DataFrame
    best_tune: dict[str, Any]
    resample: pd.DataFrame
    pred: pd.DataFrame
    metric: str
    control: Control
    rounds: list[Round]
    shape: tuple[int, int]
    positive: str | None = None
    threshold: float | None = None
    costs: dict[str, float] | None = None

    @property
    def _positive(self) -> str | None:
        return positive_of(self.training.classes, self.positive, 0)

    @property
    def index(self) -> list[Integers]:
        """The training positions of each round."""
        return [part.training_rows(self.shape[0]) for part in self.rounds]

    def blocks(self) -> Iterator[Block]:
        request, (rows, columns) = self.training.request, self.shape
        levels = () if self.training.classes is None else self.classes.levels
        counts = pad_all(map(str, (rows, columns, len(levels))), "right")
        yield f"{request.method.tuning.caret_title or request.method.title} \n\n{counts[0]} samples"
        yield f"{counts[1]} predictors" if counts[1] > "1" else f"{counts[1]} predictor"  # caret compares the text
        if levels:
            yield f"{counts[2]} classes: {', '.join(map(repr, levels))} "
        requested = read_steps(request.arguments.get("pre_process", ()))
        steps = [step for step in requested if step not in _UNLISTED]
        if steps and "dummies" in requested:
            inner = self.training.frame.blueprint.inner  # type: ignore[attr-defined]
            columns = len(inner.design_for(inner.terms.terms, "predictors").names)
        done = ", ".join(f"{DESCRIPTIONS[step]} ({columns})" if step in DESCRIPTIONS else step for step in steps)
        yield f"\nPre-processing: {done} " if steps else "\nNo pre-processing"
        if self.rounds:
            yield from self._resampling_blocks()
        else:
            yield "Resampling: None "
        if (rule := self.kept_rule_for()) is not None:
            yield str(rule)

    def _resampling_blocks(self) -> Iterator[Block]:
        rows = self.shape[0]
        sizes = [str(len(part.training_rows(rows))) for part in self.rounds[:6]]
        if len(self.rounds) > 5:
            sizes.append("...")
        yield f"Resampling: {self.control.title} \nSummary of sample sizes: {', '.join(sizes)} "
        if self.control.sampling:
            yield f"Addtional sampling using {self.control.sampling}-sampling\n"  # caret's spelling
        yield from self._result_blocks()

    def _result_blocks(self) -> Iterator[Block]:
        constant = [name for name in self.best_tune if self.results[name].astype(str).nunique() == 1]
        table = self.results.drop(columns=[*constant, *(name for name in self.results if name.endswith("SD"))])
        grid = frame_layout(table, na="NaN")
        yield "Resampling results across tuning parameters:\n" if len(table) > 1 else "Resampling results:\n"
        cells = [pad_all(column, "right") for column in grid.columns]
        yield Grid([""] * len(table), grid.headers, cells, left=range(table.shape[1]), gap=2)
        yield ""
        if note := positive_note(table.columns, self._positive):
            yield note
        chosen = {name: format_number(v) if isinstance(v, float) else str(v) for name, v in self.best_tune.items()}
        held = self.training.request.method.tuning.caret_constants(self.training)
        for name, value in (held or {name: chosen[name] for name in constant}).items():
            yield f"Tuning parameter {name!r} was held constant at a value of {value}"
        if len(table) == 1:
            return
        rule = "the largest value" if METRICS[self.metric].maximize else "the smallest value"
        if self.control.selection_function == "oneSE":
            rule = " the one SE rule"
        yield f"{self.metric} was used to select the optimal model using {rule}."
        *others, last = (f"{name} = {value}" for name, value in chosen.items())
        if others:
            yield f"The final values used for the model were {', '.join(others)} and {last}."
        else:
            yield f"The final value used for the model was {last}."

    def summary(self) -> Report:
        """The summary of the final model."""
        return self.final_model.summary()

    def response_for(self, frame: ModelFrame) -> Floats:
        return self.final_model.response_for(frame)

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        return self.final_model.probabilities_for(frame)

    def class_codes_for(self, frame: ModelFrame) -> Integers:
        rule = self.kept_rule_for()
        return self.final_model.class_codes_for(frame) if rule is None else rule.codes(self.probabilities_for(frame))

    def kept_rule_for(self) -> Rule | None:
        return None if self.threshold is None else Rule.of(self.classes, self.positive, self.threshold, self.costs)

    def tidy(self) -> pd.DataFrame:
        """A row for each candidate."""
        return self.results.copy()

    def glance(self) -> pd.DataFrame:
        """The chosen parameters and their scores."""
        return pd.DataFrame([self.best_tune | self.resample.mean(numeric_only=True).to_dict()])

    def plot(self) -> "ggplot":
        """The score against the tuning parameters, with one standard error; the best is marked."""
        from rlearn.plots.scores import subtitled

        spread = self.results.get(self.metric + "SD")
        errors = None if spread is None else spread / np.sqrt(len(self.rounds))
        picture = tuning_plot(self.results, list(self.best_tune), self.metric, errors, self.best_tune)
        return subtitled(picture, positive_note([self.metric], self._positive))


def _final(training: Training, parameters: dict[str, Any], random: Stream) -> SupervisedModel:
    with private_stream(random.integer_seed()):
        return with_parameters(training, parameters).learn()


@checked
def train(
    formula: str,
    data: Data | None = None,
    method: Any = DEFAULTS["train"],
    *,
    pre_process: Any = None,
    metric: Any = None,
    positive: Any = None,
    threshold: Proportion | None = None,
    costs: Mapping[str, float] | None = None,
    tr_control: Control | None = None,
    tune_grid: Any = None,
    tune_length: Count = 3,
    seed: Seed | None = None,
    **arguments: Any,
) -> TrainedModel:
    """Choose a method's parameters by resampling, and fit it to all rows with the best.

    Each candidate is scored on rows that it was not fitted to. The best score is a little
    optimistic: for an honest one, use a test set or `cross_validate(..., tune=True)`.

    Parameters
    ----------
    pre_process : str, list or dict
        Steps such as ["center", "scale"], learned afresh in each round. The function `pre_process`
        lists them.
    metric : str or list of str
        The score that chooses, by default "RMSE" or "Accuracy". Of several, the first chooses.
        `cross_validate` lists them.
    positive : class label
        The class that rates are of. Of two it is by default the first, as in caret; but with
        `threshold` or `costs`, the second.
    threshold
        The model keeps this, and calls a row positive if its probability is above it.
    costs : dict
        The price of each mistake, such as `{"false_positive": 1, "false_negative": 5}`. Without a
        `threshold`, they choose one from the held-out predictions. Each round is scored at a
        threshold that its own training rows chose.
    tr_control : Control
        How to resample, from `train_control`. By default, 25 bootstrap samples.
    tune_grid : dict or DataFrame
        Values to combine, such as `{"k": [1, 5, 9]}`, or a frame with a row for each candidate.
    tune_length
        Without `tune_grid`, the size of the method's own grid. A larger one tries more values.
    **arguments
        Go to `fit`, such as the parameters that are not tuned.

    Returns
    -------
    TrainedModel
        `predict` uses the final model, and `plot` draws the candidates' scores.

    Notes
    -----
    In R: `train`, of the caret package.

    See Also
    --------
    train_control : Sets the resampling.
    evaluate : Scores on a test set.
    compare : Ranks several methods.

    References
    ----------
    Kuhn (2008), Building predictive models in R using the caret package, Journal of Statistical
    Software 28.

    Examples
    --------
    >>> model = train("Species ~ .", data("iris"), "knn", tr_control=train_control("cv", 5), seed=1)
    >>> model.results.columns.tolist()
    ['k', 'Accuracy', 'Kappa', 'AccuracySD', 'KappaSD']
    """
    control = train_control() if tr_control is None else tr_control
    random = stream(seed)
    if not isinstance(control, Control):
        raise ArgumentError("tr_control must come from train_control().")
    if tune_grid is not None and tune_length != 3:
        raise ArgumentError("Give tune_grid or tune_length, not both.")
    steps = read_steps(() if pre_process is None else pre_process)
    if method is not None:
        steps |= dict.fromkeys(find_method(method).tuning.caret_steps)
    if control.sampling:
        steps[control.sampling] = None
    request = request_for(formula, data, method, arguments | {"pre_process": steps or None})
    training, threshold = prepared(request, threshold, positive)
    default = ["RMSE", "Rsquared", "MAE"] if training.task == "regression" else ["Accuracy", "Kappa"]
    if training.task == "survival":
        default = ["Concordance"]
    metrics = metric_names(metric, training.task, with_cost(default, costs)[:1])
    metric = metrics[0]
    groups = (default, ["ROC", "Sens", "Spec"])  # caret reports these together
    if len(metrics) == 1:
        metrics = next((group for group in groups if metric in group), [metric, *default])
    if control.method == "none":
        candidates = candidates_of(training, tune_grid, 1 if tune_length == 3 else tune_length)
        if len(candidates) > 1 or (costs is not None and threshold is None):
            raise ArgumentError("Without resampling, nothing can be chosen. Give one candidate, and no costs.")
        scoring = Scoring.of(training, metrics, positive, 0, threshold=threshold, costs=costs, control=control)
        model = _final(training, candidates[0], random)
        return TrainedModel(
            training=model.training,
            final_model=model,
            results=pd.DataFrame(columns=[*metrics, *candidates[0]]),
            best_tune=candidates[0],
            resample=pd.DataFrame(),
            pred=pd.DataFrame(),
            metric=metric,
            control=control,
            rounds=[],
            shape=(len(training.frame), len(training.frame.terms.predictors)),
            positive=scoring.positive,
            threshold=threshold,
        )
    control = control.suited_to(training)
    rounds = control.rounds(training, Stream(random.integer_seed()))
    candidates = candidates_of(training, tune_grid, tune_length)
    candidates.sort(key=lambda candidate: [value for value in candidate.values() if isinstance(value, int | float)])
    scoring = Scoring.of(training, metrics, positive, 0, threshold=threshold, costs=costs, control=control)
    search = Search.run(training, rounds, candidates, scoring, random, control.class_probs)
    best = search.choose(training.request.method.tuning, metric, control.selection_function == "oneSE")
    model = _final(training, candidates[best], random)
    chosen_by = None
    if scoring.rule is not None and scoring.rule.costs is not None and threshold is None:
        threshold = cheapest_threshold(training, search.outcomes[best], scoring.rule)
        chosen_by = scoring.rule.costs._asdict()
    return TrainedModel(
        training=model.training,
        final_model=model,
        results=search.table(),
        best_tune=candidates[best],
        resample=search.scores[best].assign(Resample=search.scores[best].index).reset_index(drop=True),
        pred=prediction_table(training, rounds, search.outcomes[best]),
        metric=metric,
        control=control.without_rows(),
        rounds=rounds,
        shape=(len(training.frame), len(training.frame.terms.predictors)),
        positive=scoring.positive,
        threshold=threshold,
        costs=chosen_by,
    )


@record
class Tuned(Report):
    """e1071's result of tuning.

    Attributes
    ----------
    best_parameters, best_performance
        The best candidate, and its error.
    best_model
        The model fitted to all rows with those parameters.
    performances
        Each candidate's error rate or mean squared error, and its spread.
    """

    name: str
    cross: int
    best_parameters: dict[str, Any]
    best_performance: float
    performances: pd.DataFrame
    best_model: SupervisedModel

    def blocks(self) -> Iterator[Block]:
        if not self.best_parameters:
            yield (
                f"\nError estimation of {self.name!r} using {self.cross}-fold cross validation: "
                f"{format_number(self.best_performance)}\n"
            )
            return
        best = frame_layout(pd.DataFrame([self.best_parameters]))
        yield (
            f"\nParameter tuning of {self.name!r}:\n\n- sampling method: {self.cross}-fold cross validation \n\n- "
            "best parameters:"
        )
        yield from (replace(best, rows=[""]), f"\n- best performance: {format_number(self.best_performance)} \n")

    def summary(self) -> Report:
        """The printout, and every candidate's performance."""
        return Text(content=(*self.blocks(), "- Detailed performance results:", frame_layout(self.performances), ""))

    def predict(self, newdata: Data | None = None, **options: Any) -> Any:
        return self.best_model.predict(newdata, **options)

    def tidy(self) -> pd.DataFrame:
        return self.performances.copy()

    def plot(self) -> "ggplot":
        errors = self.performances["dispersion"] / np.sqrt(self.cross)
        return tuning_plot(self.performances, list(self.best_parameters), "error", errors, self.best_parameters)


@checked
def tune(
    method: Any,
    formula: str,
    data: Data | None = None,
    ranges: Any = None,
    *,
    cross: Count = 10,
    seed: Seed | None = None,
    **arguments: Any,
) -> Tuned:
    """Try every combination of some parameters by cross-validation, and fit the best.

    It uses e1071's folds and printout. The best error is a little optimistic, so check the model on
    a test set.

    Parameters
    ----------
    method : function or str
        A function such as `svm`, or a method's name such as "knn".
    ranges : dict
        The values to try for each parameter, such as `{"cost": [0.1, 1, 10]}`.
    cross
        The number of folds.
    **arguments
        Go to `fit`, such as the parameters that are not tuned.

    Returns
    -------
    Tuned
        `summary` shows every candidate, `plot` draws them, and `predict` uses the best.

    Notes
    -----
    In R: `tune`, of the e1071 package.

    See Also
    --------
    train : Offers other scores and kinds of resampling.

    Examples
    --------
    >>> tune(svm, "Species ~ .", data("iris"), {"cost": [0.1, 1], "gamma": [0.5, 1]}, seed=1).best_parameters
    {'cost': 1.0, 'gamma': 0.5}
    """
    name, random = getattr(method, "__name__", method), stream(seed)
    if not isinstance(name, str):
        raise ArgumentError('method must be a function such as svm, or a name such as "knn".')
    training = request_for(formula, data, FUNCTION_NAMES.get(name, name), arguments).prepare()
    count = len(training.frame)
    if not 2 <= cross <= count:
        raise ArgumentError(f"cross must be from 2 to the {count:,} rows.")
    order, places = random.positions(count), np.arange(1.0, count + 1)
    folds = as_factor(to_variable(cut(to_vector(places), to_vector(np.array([float(cross)]))))).codes
    rounds = [Round(f"Fold{fold + 1}", order[folds == fold], order[folds != fold]) for fold in range(cross)]
    plan = Control(method="cv", number=cross).suited_to(training)
    if plan.group is not None or has_copies(origins(training)):
        rounds, cross = plan.rounds(training, random), plan.number
    metric = {"regression": "MSE", "classification": "Error", "survival": "Concordance"}[training.task]
    candidates = candidates_of(training, ranges or {}, 0)
    random = Stream(int(random.peek(1)[0] * 2**31))  # R's tune of an svm draws nothing but the folds
    table = Search.run(training, rounds, candidates, Scoring([metric]), random).table()
    table = table.rename(columns={metric: "error", metric + "SD": "dispersion"})
    best = int(table["error"].round(14).idxmin())
    parameters = pd.DataFrame(candidates).to_dict("records")[best] if candidates[0] else {}
    return Tuned(
        name=name,
        cross=cross,
        best_parameters=parameters,
        best_performance=float(table["error"][best]),
        performances=table,
        best_model=_final(training, candidates[best], random),
    )
