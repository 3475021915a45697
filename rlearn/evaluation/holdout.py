"""Scores of a fitted model on a test set."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Data
from rlearn.core.model import SupervisedModel
from rlearn.errors import ArgumentError, counted, distinct_warnings, warn
from rlearn.evaluation import metrics as scoring
from rlearn.evaluation.confusion import ConfusionMatrix, confusion_matrix, positive_of
from rlearn.evaluation.curves import roc
from rlearn.formula.columns import as_frame
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import series_layout

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class Evaluation(Report):
    """`scores` holds the figures, and `result["Accuracy"]` gives one. A classifier also has its `confusion` matrix."""

    title: str
    scores: pd.Series
    confusion: ConfusionMatrix | None
    predictions: pd.DataFrame
    positive: str | None = None

    def __getitem__(self, name: str) -> float:
        return float(self.scores[name])

    def blocks(self) -> Iterator[Block]:
        yield from (self.title + "\n", series_layout(self.scores, 4))
        if self.confusion is not None:
            yield f"\n{scoring.positive_note(self.scores.index, self.positive)}\n"
            yield from self.confusion.table.blocks()

    def glance(self) -> pd.DataFrame:
        return self.scores.to_frame().T

    def plot(self) -> "ggplot":
        """The confusion matrix, or the observed values against the predicted."""
        from rlearn.plots.scores import agreement_plot

        return agreement_plot(self.predictions.dropna()) if self.confusion is None else self.confusion.plot()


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


@checked
@distinct_warnings()
def evaluate(model: SupervisedModel, test: Data, *, positive: Any = None) -> Evaluation:
    """The fitting scores of a model on test data: RMSE, MAE and R², or accuracy, rates, AUC and log loss.

    Of two classes the second is `positive` by default: the one whose probability a logistic model gives. Of more,
    rates are means over the classes, unless `positive` names one.

    >>> learning, test = split_data(data("iris"), stratify="Species", seed=1)
    >>> evaluate(fit("Species ~ .", learning, "lda"), test)["Accuracy"] > 0.9
    True
    """
    if not isinstance(model, SupervisedModel):
        raise ArgumentError(f"evaluate needs a model of one response, not a {type(model).__name__}.")
    data = as_frame(test, "test")
    if seen := _rows_learned_from(model, data):
        which = "These are the" if seen == len(data) else f"{seen:,} of these are"
        warn(f"{which} rows that the model learned from, so the scores flatter it. Use split_data or cross_validate.")
    positive = positive_of(model.training.classes, positive)
    truth, said = (
        model.truth_in(data),
        model.predictions_for("response" if model.task == "regression" else "class", data),
    )
    left_out = int(np.count_nonzero(truth.isna().to_numpy() | said.isna().to_numpy()))
    title = f"The {model.method} model on {counted(len(data) - left_out, 'row')}"
    if left_out:
        title += f" ({left_out:,} more left out for missing values)"
    predictions = pd.DataFrame({"observed": truth.array, "predicted": said.array}, data.index)
    if model.task == "regression":
        measures = {"RMSE": scoring.rmse, "MAE": scoring.mae, "R2": scoring.r_squared}
        errors = pd.Series({name: measure(said, truth) for name, measure in measures.items()})
        return Evaluation(title=title, scores=errors, confusion=None, predictions=predictions)
    levels = list(dict.fromkeys([*model.classes.levels, *truth.dropna()]))
    truth, shares = pd.Categorical(truth, levels), model.predictions_for("prob", data)
    confusion = confusion_matrix(said, truth, positive if len(levels) == 2 else None)
    rates = {
        "Precision": scoring.precision,
        "Recall": scoring.recall,
        "Specificity": scoring.specificity,
        "F1": scoring.f1,
    }
    scores = {"Accuracy": confusion.overall["Accuracy"], "Kappa": confusion.overall["Kappa"]}
    scores |= {name: float(rate(said, truth, positive)) for name, rate in rates.items()}
    shares = shares.reindex(columns=levels, fill_value=0.0)
    present = set(truth[said.notna().to_numpy()].dropna())
    has_curve = len(present) > 1 and (positive is None or positive in present)
    scores["AUC"] = float(roc(truth, shares, positive=positive).auc) if has_curve else np.nan
    scores["logLoss"] = scoring.log_loss(shares, truth)
    predictions["observed"] = truth
    return Evaluation(
        title=title, scores=pd.Series(scores), confusion=confusion, positive=positive, predictions=predictions
    )
