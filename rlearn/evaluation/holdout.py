"""Scores of a fitted model on a test set."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Proportion, checked
from rlearn.arrays import Data
from rlearn.core.decisions import Rule
from rlearn.core.model import SupervisedModel, alike_models
from rlearn.errors import ArgumentError, counted, distinct_warnings, warn
from rlearn.evaluation import metrics as scoring
from rlearn.evaluation.confusion import ConfusionMatrix, confusion_matrix, positive_of
from rlearn.evaluation.curves import roc
from rlearn.evaluation.resampling import with_cost
from rlearn.formula.columns import as_frame
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, series_layout

if TYPE_CHECKING:
    from plotnine import ggplot

_USUAL = {
    "regression": ["RMSE", "MAE", "R2"],
    "survival": ["Concordance"],
    "classification": ["Accuracy", "Kappa", "Precision", "Recall", "Specificity", "F1", "AUC", "logLoss"],
}


def _score(scores: pd.Series, name: str) -> float:
    """A score under any of its names."""
    for label, value in scores.items():
        if scoring.METRICS[str(label)] is scoring.METRICS[name]:
            return float(value)
    raise ArgumentError(f"{name} was not computed. Ask for it with evaluate(..., metric={name!r}).")


@record
class Evaluation(Report):
    """A model's scores on test data.

    Attributes
    ----------
    scores
        The figures. `result["Accuracy"]` gives one.
    confusion
        For a classifier, its confusion matrix.
    predictions
        The observed and predicted value of each row.
    """

    title: str
    scores: pd.Series
    confusion: ConfusionMatrix | None
    predictions: pd.DataFrame
    positive: str | None = None

    def __getitem__(self, name: str) -> float:
        (name,) = scoring.metric_names(name, scoring.METRICS[self.scores.index[0]].task)
        return _score(self.scores, name)

    def blocks(self) -> Iterator[Block]:
        yield from (self.title + "\n", series_layout(self.scores, 4))
        if self.confusion is not None:
            note = scoring.positive_note(self.scores.index, self.positive)
            yield f"\n{note}\n" if note else ""
            yield from self.confusion.table.blocks()

    def glance(self) -> pd.DataFrame:
        return self.scores.to_frame().T

    def plot(self) -> "ggplot":
        """The confusion matrix, or the observed values against the predicted."""
        from rlearn.plots.scores import agreement_plot

        return agreement_plot(self.predictions.dropna()) if self.confusion is None else self.confusion.plot()


@record
class Evaluations(Report):
    """`table` has a row of scores for each model, and `result[label]` gives that model's whole evaluation.

    Attributes
    ----------
    table
        For a dict of models, a row of scores for each.
    """

    evaluations: dict[Any, Evaluation]
    rows: int

    def __getitem__(self, label: Any) -> Evaluation:
        if label not in self.evaluations:
            raise ArgumentError(f"There is no model {label!r}. For one score of every model, use result.table.")
        return self.evaluations[label]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame([result.scores for result in self.evaluations.values()], list(self.evaluations))

    @property
    def _title(self) -> str:
        return f"{counted(len(self.evaluations), 'model')} on {counted(self.rows, 'row')}"

    def blocks(self) -> Iterator[Block]:
        table = self.table
        yield from (self._title + "\n", frame_layout(table.rename(index=str), 4))
        if note := scoring.positive_note(table.columns, next(iter(self.evaluations.values())).positive):
            yield "\n" + note
        rules = {label: result.title.partition("\n")[2] for label, result in self.evaluations.items()}
        if len(set(rules.values())) == 1:
            yield from filter(None, set(rules.values()))
        else:
            yield from (f"{label}: {rule}" for label, rule in rules.items() if rule)

    def tidy(self) -> pd.DataFrame:
        return self.table.rename_axis("model").reset_index()

    def plot(self) -> "ggplot":
        """The first score of each model."""
        from rlearn.plots.scores import score_plot

        return score_plot(self.table.iloc[:, 0], self._title)


def _rows_learned_from(model: SupervisedModel, data: pd.DataFrame) -> int:
    """The number of rows that have the label and the values of a training row."""
    known, positions = model.training.request.data, model.frame.positions
    if known is None or not set(known.columns) <= set(data.columns):
        return 0
    if positions is not None:
        known = known.iloc[positions]
    known = known[~known.index.duplicated()]
    shared = data.loc[data.index.isin(known.index), known.columns.unique()]
    # Two frames that each count from 0 share labels, and agree in some rows by chance, but not in all.
    return len(shared) if len(shared) and shared.equals(known.loc[shared.index]) else 0


def _as_classifier(model: SupervisedModel) -> SupervisedModel:
    """A binomial model of zeros and ones is a regression, but has classes too."""
    if model.task == "classification":
        return model
    return replace(model, training=replace(model.training, task="classification", classes=model.classes))


def _predictions(model: SupervisedModel, data: pd.DataFrame, rule: Rule | None) -> pd.DataFrame:
    """The observed and predicted response of each row."""
    if seen := _rows_learned_from(model, data):
        which = "These are the" if seen == len(data) else f"{seen:,} of these are"
        warn(f"{which} rows that the model learned from, so the scores flatter it. Use split_data or cross_validate.")
    truth = model.truth_in(data)
    if rule is None or rule.threshold is None:
        said = model.predictions_for("class" if model.task == "classification" else "response", data)
    else:
        said = rule.labels(model.classes, model.predictions_for("prob", data), data)
    return pd.DataFrame({"observed": truth.array, "predicted": said.array}, data.index)


def _class_scores(said: pd.Series, truth: pd.Categorical, shares: pd.DataFrame, positive: str | None) -> pd.Series:
    rates = {
        "Precision": scoring.precision,
        "Recall": scoring.recall,
        "Specificity": scoring.specificity,
        "F1": scoring.f1,
    }
    scores = {"Accuracy": scoring.accuracy(said, truth), "Kappa": scoring.kappa(said, truth)}
    scores |= {name: float(rate(said, truth, positive)) for name, rate in rates.items()}
    present = set(truth[said.notna().to_numpy()].dropna())
    has_curve = len(present) > 1 and (positive is None or positive in present)
    scores["AUC"] = float(roc(truth, shares, positive=positive).auc) if has_curve else np.nan
    scores["logLoss"] = scoring.log_loss(shares, truth)
    scores["Error"] = 1 - scores["Accuracy"]
    return pd.Series(scores)


def _evaluation(
    model: SupervisedModel,
    data: pd.DataFrame,
    predictions: pd.DataFrame,
    names: list[str],
    positive: str | None,
    rule: Rule | None,
) -> Evaluation:
    truth, said = predictions["observed"], predictions["predicted"]
    known = predictions.notna().all(axis=1).to_numpy()
    title = f"The {model.method} model on {counted(int(known.sum()), 'row')}"
    if not known.all():
        title += f" ({np.count_nonzero(~known):,} more left out for missing values)"
    if model.task == "survival":
        if not known.any():
            raise ArgumentError("No row of the test data is complete, so there is nothing to score.")
        answers = scoring.Answers(said[known].to_numpy(), np.array(truth[known].tolist()))
        agreement = pd.Series({name: scoring.METRICS[name].compute(answers) for name in names})
        return Evaluation(title=title, scores=agreement, confusion=None, predictions=predictions)
    if model.task == "regression":
        errors = pd.Series({name: scoring.numeric_score(name, said, truth) for name in names})
        return Evaluation(title=title, scores=errors, confusion=None, predictions=predictions)
    levels = list(dict.fromkeys([*model.classes.levels, *truth.dropna()]))
    classes = pd.Categorical(truth, levels)
    confusion = confusion_matrix(said, classes, positive if len(levels) == 2 else None)
    shares = model.predictions_for("prob", data).reindex(columns=levels, fill_value=0.0)
    shares.iloc[~known] = np.nan
    scores = _class_scores(said, classes, shares, positive)
    if rule is not None and rule.costs is not None:
        is_called = (said[known] == model.classes.labels[rule.code]).to_numpy(dtype=bool)
        scores["Cost"] = rule.costs.mean(is_called, np.asarray(classes[known] == positive))
    shown = rule if rule is not None and rule.threshold is not None else model.kept_rule_for()
    if shown is not None:
        title += f"\n{shown._replace(costs=None if rule is None else rule.costs)}"
    return Evaluation(
        title=title,
        scores=pd.Series({name: _score(scores, name) for name in names}),
        confusion=confusion,
        positive=positive,
        predictions=predictions.assign(observed=classes),
    )


@checked
@distinct_warnings()
def evaluate(
    model: SupervisedModel | Mapping[Any, SupervisedModel],
    test: Data,
    *,
    metric: Any = None,
    positive: Any = None,
    threshold: Proportion | None = None,
    costs: Mapping[str, float] | None = None,
) -> Evaluation | Evaluations:
    """The scores of a model on test data: RMSE, MAE and R², or accuracy, rates, AUC and log loss.

    Scores on the training rows flatter a model. Those on rows that it has never seen say how it
    will do in use.

    Parameters
    ----------
    model
        A fitted model, or a dict of them, which are scored on the same rows and set in one `table`.
    test
        Rows that the model has not learned from.
    metric
        The name of a score, or several, in place of the usual ones.
    positive
        The class that rates are of. By default the second of two; of more, rates are means over the
        classes.
    threshold
        Of two classes, a row is called positive if its probability is above this.
    costs
        Such as `{"false_positive": 1, "false_negative": 5}`, for the score Cost: the mean per row.
        They choose no threshold here, since test rows must have no say in it. For that, see
        `train`.

    Returns
    -------
    Evaluation or Evaluations
        For a dict of models, `result[label]` gives that model's whole evaluation.

    Notes
    -----
    In R: `predict`, and then `postResample` or `confusionMatrix` of the caret package.

    See Also
    --------
    split_data : Sets test rows aside.
    cross_validate : Tests on every row in turn.

    Examples
    --------
    >>> learning, test = split_data(data("iris"), stratify="Species", seed=1)
    >>> evaluate(fit("Species ~ .", learning, "lda"), test)["Accuracy"] > 0.9
    True
    >>> evaluate({m: fit("Species ~ .", learning, m) for m in ("lda", "knn")}, test, metric="error").table.shape
    (2, 1)
    """
    models, data = alike_models(model, "evaluate"), as_frame(test, "test")
    if threshold is not None or costs is not None:
        models = {label: _as_classifier(each) for label, each in models.items()}
    first = next(iter(models.values()))
    kept = [rule.positive for each in models.values() if (rule := each.kept_rule_for()) is not None]
    if positive is None and kept:
        positive = kept[0]
    positive = positive_of(first.training.classes, positive)
    rules: dict[Any, Rule | None] = dict.fromkeys(models)
    if threshold is not None or costs is not None:
        rules = {label: each.rule_for(threshold, positive, costs) for label, each in models.items()}
    names = scoring.metric_names(metric, first.task, with_cost(_USUAL[first.task], costs))
    scoring.require_costs(names, costs)
    tables = {label: _predictions(each, data, rules[label]) for label, each in models.items()}
    usable = np.array([table.notna().all(axis=1) for table in tables.values()])
    common = usable.all(axis=0)
    if (usable != common).any():
        warn(f"Some models cannot predict rows with missing values, so all are scored on the same {common.sum():,}.")
        tables = {label: table.assign(observed=table["observed"].where(common)) for label, table in tables.items()}
    results = {
        label: _evaluation(each, data, tables[label], names, positive, rules[label]) for label, each in models.items()
    }
    if isinstance(model, Mapping):
        return Evaluations(evaluations=results, rows=int(common.sum()))
    return next(iter(results.values()))
