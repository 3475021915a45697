"""Several models cross-validated on the same folds, and ranked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Proportion, checked
from rlearn.arrays import Floats
from rlearn.core.decisions import Rule
from rlearn.core.model import Model
from rlearn.core.request import Training
from rlearn.errors import ArgumentError, DataError, counted, warn
from rlearn.evaluation.foreign import estimator_name, is_estimator, request_of
from rlearn.evaluation.metrics import METRICS, metric_names, positive_note
from rlearn.evaluation.plans import Round
from rlearn.evaluation.resampling import Outcome, Scoring, check_resamplable, observed, score_table, with_cost
from rlearn.evaluation.validation import DEFAULT_METRICS, Validation, plan, validate
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class Comparison(Report):
    """Models ranked on the same folds.

    Attributes
    ----------
    table
        The mean scores, best first by the first metric. "gap" is a model's distance from the best,
        and one under about twice "gap SE" may be chance.
    scores
        The first metric of each model in each fold.
    validations
        Each model's cross-validation, by its label.
    """

    title: str
    table: pd.DataFrame
    scores: pd.DataFrame
    validations: dict[str, Validation]
    positive: str | None = None
    rule: str = ""

    def blocks(self) -> Iterator[Block]:
        yield from (self.title + "\n", frame_layout(self.table.astype(float).round(10), 3, na=""))
        if note := positive_note(self.table.columns, self.positive):
            yield "\n" + note
        if self.rule:
            yield self.rule
        if "gap SE" in self.table:
            yield (
                "\ngap is the distance from the best on the same folds. One under two of its\nstandard errors could "
                "be luck."
            )

    def tidy(self) -> pd.DataFrame:
        return self.table.rename_axis("model").reset_index()

    def plot(self) -> "ggplot":
        """The first score of each model in each fold."""
        from rlearn.plots.scores import fold_plot, subtitled

        metric = self.table.columns[0]
        picture = fold_plot(self.scores[self.table.index], metric, self.title)
        return subtitled(picture, positive_note([metric], self.positive))


def _labelled(methods: Any) -> dict[Any, dict[str, Any]]:
    """The arguments of each method, under its label."""
    if is_estimator(methods) or isinstance(methods, str | None):
        methods = [methods]
    if not isinstance(methods, Iterable):
        raise ArgumentError('methods must be a list of names, such as ["lda", "knn"], or a dict of settings.')
    labelled: dict[Any, dict[str, Any]] = {}
    if not isinstance(methods, Mapping):
        for number, method in enumerate(methods, 1):
            label = method
            if is_estimator(method):
                name = estimator_name(method)
                label = f"{name} {number}" if name in labelled else name
            labelled[label] = {"method": method}
        return labelled
    for label, settings in methods.items():
        if is_estimator(settings) or isinstance(settings, str):
            settings = {"method": settings}
        if not isinstance(settings, Mapping):
            raise ArgumentError(f"In methods, {label!r} needs a method's name, an estimator or a dict of arguments.")
        labelled[label] = {"method": label, **settings}
    return labelled


def _contenders(formula: Any, methods: Any) -> dict[str, tuple[Any, dict[str, Any]]]:
    listed = formula.values() if isinstance(formula, Mapping) else formula
    is_collection = isinstance(formula, str | Mapping | list | tuple)
    if not is_collection or any(isinstance(each, Model) for each in listed):
        raise ArgumentError(
            "compare needs a formula, or a list or dict of them, and fits the models itself. "
            "To score a fitted model, use evaluate or cross_validate."
        )
    texts = [formula] if isinstance(formula, str) else formula
    formulas = texts if isinstance(texts, Mapping) else {text: text for text in texts}
    named = _labelled(methods)
    contenders = {}
    for label, text in formulas.items():
        for name, settings in named.items():
            title = f"{name}: {label}" if len(named) > 1 else str(label)
            contenders[title if len(formulas) > 1 else str(name)] = text, settings
    if not contenders or (methods is None and len(formulas) == 1):
        raise ArgumentError("compare needs several methods or several formulas.")
    return contenders


def _best_guess(shares: Floats, rule: Rule | None) -> int:
    if rule is None:
        return int(shares.argmax())
    if rule.threshold is None and rule.costs is not None:
        rule = rule._replace(threshold=rule.costs.false_positive / sum(rule.costs))
    return int(rule.codes(shares[None])[0])


def _baseline(training: Training, rounds: Sequence[Round], rule: Rule | None) -> list[Outcome]:
    """Always the training rows' mean, or their commonest class, or the class that the rule picks from their shares."""
    truth, classes = observed(training)
    outcomes = []
    for part in rounds:
        known, size = truth[part.training_rows(len(truth))], len(part.test)
        if classes:
            shares = np.bincount(known, minlength=classes) / len(known)
            outcomes.append(Outcome(part.test, np.full(size, _best_guess(shares, rule)), np.tile(shares, (size, 1))))
        else:
            outcomes.append(Outcome(part.test, np.full(size, known.mean())))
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
    metric: Any = None,
    positive: Any = None,
    threshold: Proportion | None = None,
    costs: Mapping[str, float] | None = None,
    seed: Seed | None = None,
    **arguments: Any,
) -> Comparison:
    """Cross-validate several methods, several formulas or both on the same folds, and rank them.

    A trivial baseline, which ignores the predictors, is ranked with them. The first `metric`
    decides the order.

    Parameters
    ----------
    formula : str or list of str
        The model in R's notation, such as "y ~ a + b", or several with the same response.
    methods : list or dict
        Names of methods, or a dict from a label to arguments of `fit` (or `tune`), such as `{"knn":
        {"k": 9}, "scaled": {"method": "knn", "scale": True}}`. A scikit-learn estimator may stand
        in for a name: it gets the formula's design matrix, without the intercept.
    **arguments
        Go to `fit` for every model, such as `pre_process`.

    Returns
    -------
    Comparison
        `plot` draws the scores.

    Notes
    -----
    In R: `resamples`, of the caret package, is the nearest.

    See Also
    --------
    cross_validate : For one model.
    evaluate : Scores on a test set.
    plot_roc : Draws the models' curves.

    Examples
    --------
    >>> compare("Species ~ .", data("iris"), ["rpart", "lda"], seed=1).table.index.tolist()
    ['lda', 'rpart', 'baseline']
    """
    metric = arguments.pop("metrics", metric)
    trainings, tunes = {}, {}
    for name, (text, settings) in _contenders(formula, methods).items():
        settings = arguments | settings
        tunes[name] = settings.pop("tune", None)
        trainings[name] = request_of(text, data, settings.pop("method"), settings).prepare()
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
    first = next(iter(trainings.values()))
    check_resamplable(first)
    control, random = plan(first, folds, repeats, stratify, group, time), stream(seed)
    rounds = control.rounds(first, random)
    names = metric_names(metric, first.task, with_cost(DEFAULT_METRICS[first.task], costs))
    scoring = Scoring.of(first, names, positive, threshold=threshold, costs=costs, control=control)
    runs = {
        name: validate(training, control, rounds, scoring, tunes[name], random) for name, training in trainings.items()
    }
    tables = {name: run.scores for name, run in runs.items()}
    tables["baseline"] = score_table(first, rounds, _baseline(first, rounds, scoring.rule), scoring)
    scores = pd.DataFrame({name: table[names[0]] for name, table in tables.items()})
    order = scores.mean().sort_values(ascending=not METRICS[names[0]].maximize, kind="stable").index
    table = pd.DataFrame({name: table.mean() for name, table in tables.items()}).T
    gaps = scores.sub(scores[order[0]], axis=0)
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
        positive=scoring.positive,
        rule="" if scoring.rule is None else str(scoring.rule),
    )
