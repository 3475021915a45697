"""What the generative classifiers share."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel
from rlearn.formula.frame import ModelFrame
from rlearn.report.base import Report, Text, record
from rlearn.report.layout import frame_layout

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class GenerativeModel(SupervisedModel):
    """A classifier by Bayes' rule. A subclass supplies `_log_joint`, with a column for each class."""

    def _log_joint(self, frame: ModelFrame) -> Floats:
        raise NotImplementedError

    def _probabilities(self, frame: ModelFrame) -> Floats:
        return normalised(self._log_joint(frame))

    def _confusion(self) -> pd.DataFrame:
        levels, observed = list(self.classes.levels), self.training.outcome.codes
        counts = np.zeros((len(levels), len(levels)), int)
        np.add.at(counts, (observed[observed >= 0], self._class_codes(self.frame)[observed >= 0]), 1)
        return pd.DataFrame(counts, levels, levels)

    def summary(self) -> Report:
        """The printout, and how the training rows are classified."""
        heading = "\nTraining rows, observed (rows) by predicted (columns):"
        return Text(content=(*self.blocks(), heading, frame_layout(self._confusion())))

    def glance(self) -> pd.DataFrame:
        """The accuracy on the training rows."""
        counts = self._confusion().to_numpy()
        return pd.DataFrame([{"accuracy": counts.trace() / counts.sum(), "nobs": counts.sum()}])

    def plot(self) -> "ggplot":
        """The distribution of each predictor in each class."""
        from rlearn.plots.class_distributions import class_histograms

        design = pd.DataFrame(self.frame.matrix(), columns=list(self.frame.blueprint.design().names))
        return class_histograms(design.drop(columns="(Intercept)", errors="ignore"), self.training.outcome)


def normalised(scores: Floats) -> Floats:
    """Rows of logarithms as probabilities."""
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)


def fit_either(method: Method[Any], x: Any, y: Any, **arguments: Any) -> Any:
    """Fit from a formula and data, or from x and y."""
    return (method.fit if isinstance(x, str) else method.fit_xy)(x, y, **arguments)
