"""What evaluation, plots and explaining may ask of any model of a response."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from rlearn.arrays import Data, Floats, Integers
from rlearn.core.classes import Classes
from rlearn.core.decisions import Rule
from rlearn.core.request import Training
from rlearn.errors import ArgumentError
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Replayer, naming
from rlearn.formula.frame import ModelFrame, of_length
from rlearn.formula.variables import as_vector


class Fitted:
    """The array-level protocol. Its arguments are already checked, and its answers are the same through either door.

    A model supplies `response_for` for regression and `probabilities_for` for classification. The rest follows from
    those, unless the model knows better.
    """

    training: Training

    @property
    def classes(self) -> Classes:
        if self.training.classes is None:
            raise ArgumentError(
                f"This {self.training.request.method.name} model is a regression, so it has no classes. "
                "If the response codes classes as numbers, put factor() around it."
            )
        return self.training.classes

    def frame_for(self, newdata: Data | None) -> ModelFrame:
        raise NotImplementedError

    def response_for(self, frame: ModelFrame) -> Floats:
        raise NotImplementedError

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        """A row for each row of the frame, and a column for each class."""
        raise NotImplementedError

    def class_codes_for(self, frame: ModelFrame) -> Integers:
        return self.probabilities_for(frame).argmax(axis=1)

    def kept_rule_for(self) -> Rule | None:
        """The threshold by which the model itself picks a class, with the costs that chose it."""
        return None

    def rule_for(self, threshold: float | None, positive: Any, costs: Mapping[str, float] | None = None) -> Rule:
        """A caller's rule. By default it is for the same class as the model's own."""
        kept = self.kept_rule_for()
        if positive is None and kept is not None:
            positive = kept.positive
        return Rule.of(self.classes, positive, threshold, costs)

    def path_for(self, frame: ModelFrame, values: Sequence[Any]) -> Iterable[Self | Floats]:
        """For each value of the method's path parameter, a model, or its response or probabilities on the frame."""
        raise NotImplementedError

    def leverages_for(self) -> Floats | None:
        """The training rows' leverages, if they give the leave-one-out errors exactly, as under least squares."""
        return None

    def predictions_for(self, type: str, newdata: Data | None) -> Any:
        """The "response", "class" or "prob" under the labels of the rows, with NA for an incomplete one."""
        frame = self.frame_for(newdata)
        if type == "response":
            return frame.label(self.response_for(frame) if len(frame) else np.empty(0))
        if type == "prob":
            probabilities = self.probabilities_for(frame) if len(frame) else np.empty((0, len(self.classes)))
            return frame.label(probabilities, self.classes.levels)
        return self.classes.label(frame, self.class_codes_for(frame) if len(frame) else np.empty(0, np.intp), newdata)

    def truth_in(self, data: Data) -> pd.Series:
        """The response in other data: numbers, or R's names of the classes, with NA where it is missing."""
        rows, frame = as_frame(data, "newdata"), self.training.frame
        assert frame.terms.formula.left is not None
        value = Replayer(rows, frame.blueprint.memory).value(frame.terms.formula.left)
        of_length(value, len(rows), str(frame.terms.response))
        with naming(str(frame.terms.response)):
            truth = as_vector(value) if self.training.task == "regression" else self.classes.encode(value).strings()
        return pd.Series(truth, rows.index)

    def observed_response(self) -> tuple[Floats, str]:
        """The response on the scale of `band_for`, and the name of that scale."""
        name = str(self.training.frame.terms.response)
        if self.training.task == "regression":
            return self.training.y, name
        if len(self.classes) > 2:
            raise ArgumentError(f"One curve cannot show {len(self.classes)} classes.")
        return self.training.outcome.codes.astype(float), f"Probability that {name} is {self.classes.levels[1]}"

    def band_for(self, grid: pd.DataFrame, level: float) -> pd.DataFrame:  # noqa: ARG002
        """The curve that `plot_fit` draws: "fit", and "lwr" and "upr" if the model has intervals.

        For two classes it is the probability of the second.
        """
        if self.training.task == "regression":
            return self.predictions_for("response", grid).to_frame("fit")
        return self.predictions_for("prob", grid).iloc[:, 1].to_frame("fit")
