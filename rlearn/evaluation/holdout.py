"""Scores of a fitted model on a test set."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.core.model import SupervisedModel
from rlearn.errors import ArgumentError, counted, distinct_warnings, warn
from rlearn.evaluation import metrics as scoring
from rlearn.evaluation.confusion import ConfusionMatrix, confusion_matrix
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
