"""What the generative classifiers share."""

from collections.abc import Iterator

import numpy as np

from rlearn.arrays import Floats
from rlearn.core.model import SupervisedModel
from rlearn.describe.tables import cross_count
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor
from rlearn.report.base import Block, record


@record
class GenerativeModel(SupervisedModel):
    """A classifier by Bayes' rule. A subclass supplies `_log_joint`, with a column for each class."""

    def _log_joint(self, frame: ModelFrame) -> Floats:
        raise NotImplementedError

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        return normalised(self._log_joint(frame))

    def _details(self) -> Iterator[Block]:
        if self.training.has_rows:
            predicted = Factor(self.class_codes_for(self.frame), self.classes.levels)
            counts = cross_count([predicted, self.training.outcome], ("Predicted", "Observed"))
            yield f"\nOn the training rows, {counts.values.trace() / counts.sum():.1%} are classified rightly:"
            yield from counts.blocks()

    def _figures(self) -> dict[str, float]:
        if not self.training.has_rows:
            return {"accuracy": np.nan}
        return {"accuracy": float(np.mean(self.class_codes_for(self.frame) == self.training.outcome.codes))}


def normalised(scores: Floats) -> Floats:
    """Rows of logarithms as probabilities."""
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)
