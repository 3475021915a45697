"""What the generative classifiers share."""

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.model import SupervisedModel
from rlearn.describe.tables import Table, cross_count
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor
from rlearn.report.base import Report, Text, record


@record
class GenerativeModel(SupervisedModel):
    """A classifier by Bayes' rule. A subclass supplies `_log_joint`, with a column for each class."""

    def _log_joint(self, frame: ModelFrame) -> Floats:
        raise NotImplementedError

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        return normalised(self._log_joint(frame))

    def _confusion(self) -> Table:
        predicted = Factor(self.class_codes_for(self.frame), self.classes.levels)
        return cross_count([predicted, self.training.outcome], ("Predicted", "Observed"))

    def summary(self) -> Report:
        """The printout, and how the training rows are classified."""
        counts = self._confusion()
        heading = f"\nOn the training rows, {counts.values.trace() / counts.sum():.1%} are classified rightly:"
        return Text(content=(*self.blocks(), heading, *counts.blocks()))

    def glance(self) -> pd.DataFrame:
        """The accuracy on the training rows."""
        counts = self._confusion().values
        return pd.DataFrame([{"accuracy": counts.trace() / counts.sum(), "nobs": counts.sum()}])


def normalised(scores: Floats) -> Floats:
    """Rows of logarithms as probabilities."""
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)
