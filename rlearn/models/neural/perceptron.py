"""Rosenblatt's perceptron, as textbooks give it."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Positive, checked
from rlearn.arrays import Floats, Integers
from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel, call_block
from rlearn.core.request import Training
from rlearn.errors import ArgumentError, DataError, FormulaError, counted
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import to_pandas
from rlearn.kernels import kernel
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout, row_names, series_layout
from rlearn.running import progress

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_RECORDED, _MOST_CHECKED_ROWS = 10_000, 3_000


@kernel
def _epoch(signed: Floats, weights: Floats, total: Floats, corrected: Integers) -> int:
    """Add each example that is not on its own side. `total` sums the weights after every example."""
    count = 0
    for i in range(len(signed)):
        if (signed[i] * weights).sum() <= 0:
            weights += signed[i]
            corrected[count] = i
            count += 1
        total += weights
    return count


@record
class Perceptron(SupervisedModel):
    """A perceptron. `corrected` gives the row of each of the first 10,000 corrections.

    Attributes
    ----------
    weights
        The bias and the weights. Without convergence they are the average over all steps (Freund
        and Schapire, 1999), which is steadier.
    errors
        The number of corrections in each epoch.
    converged
        Whether an epoch passed without a mistake.
    separable
        Whether any flat boundary separates the classes.
    history
        The weights, correction by correction.
    """

    weights: Floats
    errors: Integers
    corrected: Integers
    learning_rate: float

    @property
    def converged(self) -> bool:
        return not self.errors[-1]

    @functools.cached_property
    def separable(self) -> bool:
        """Whether any line separates the classes, by linear programming on the rows that matter."""
        from scipy.optimize import linprog

        if self.converged:
            return True
        signed = _signed(self.training)
        signed /= np.maximum(np.abs(signed).max(axis=0), 1e-300)
        rows = np.arange(0, len(signed), -(-len(signed) // _MOST_CHECKED_ROWS))
        while True:
            found = linprog(np.zeros(signed.shape[1]), -signed[rows], -np.ones(len(rows)), bounds=(None, None))
            if not found.success:
                return False
            wrong = np.setdiff1d(np.flatnonzero(signed @ found.x <= 0), rows)
            if not len(wrong):
                return True
            rows = np.union1d(rows, wrong[:_MOST_CHECKED_ROWS])

    @property
    def history(self) -> pd.DataFrame:
        """Each update: its epoch, the row that was misclassified, and the weights afterwards."""
        steps = self.learning_rate * _signed(self.training)[self.corrected].cumsum(axis=0)
        table = pd.DataFrame(steps, pd.RangeIndex(1, len(steps) + 1, name="update"), self.coef().index)
        table.insert(0, "row", self.frame.index[self.corrected], allow_duplicates=True)
        epochs = self.errors.cumsum().searchsorted(np.arange(len(steps)), "right") + 1
        table.insert(0, "epoch", epochs, allow_duplicates=True)
        return table

    def coef(self) -> pd.Series:
        """The weights. A positive score means the second class."""
        return pd.Series(self.weights, self.frame.blueprint.design().names)

    def blocks(self) -> Iterator[Block]:
        work = f"{counted(int(self.errors.sum()), 'update')} in {counted(len(self.errors), 'epoch')}"
        yield from (call_block(self.call), f"Weights (a positive score means {self.classes.levels[1]}):")
        yield series_layout(self.coef(), 4, gap=2)
        if self.converged:
            yield f"\nConverged after {work}: the classes are linearly separable."
        elif self.separable:
            yield f"\nNot converged after {work}, though the classes can be separated."
            yield "Raise max_epochs, or scale the predictors."
        else:
            yield f"\nNot converged after {work}, and it never will:\nthe classes are not linearly separable."
        if not self.converged:
            yield "The weights are the average over all steps."

    def _details(self) -> tuple[Block, ...]:
        """The training accuracy and the first updates."""
        accuracy = f"Training accuracy: {self._figures()['accuracy']:.4g}\n\nFirst updates:"
        first = self.history.head(12)
        first["row"] = row_names(self.frame.index[self.corrected[:12]])
        return accuracy, frame_layout(first, 4)

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        """A perceptron is always sure: 0 or 1."""
        return np.eye(2)[(frame.times(self.weights) > 0).astype(int)]

    def tidy(self) -> pd.DataFrame:
        """A row for each weight."""
        return self.coef().rename_axis("term").rename("estimate").reset_index()

    def _figures(self) -> dict[str, Any]:
        accuracy = np.mean(self.class_codes_for(self.frame) == self.training.outcome.codes)
        work = {"epochs": len(self.errors), "updates": self.errors.sum()}
        return {"converged": self.converged, **work, "accuracy": accuracy}

    def _error_curve(self) -> pd.DataFrame:
        return pd.DataFrame({"errors": self.errors}, 1 + np.arange(len(self.errors)))

    def plot(self, which: Literal["steps", "errors"] | None = None) -> "ggplot":
        """The line after some of the updates, if there are two predictors; else the errors of each epoch."""
        from rlearn.plots.curves import curve_plot
        from rlearn.plots.network import steps_plot

        names = self.frame.blueprint.design("predictors").names
        if which == "errors" or (which is None and len(names) != 2):
            titles = {"title": "The perceptron's corrections", "x": "Epoch", "y": "Misclassified examples"}
            return curve_plot(self._error_curve(), titles)
        if len(names) != 2:
            raise ArgumentError(f"The steps can be drawn for two predictors, not {len(names)}.")
        points = pd.DataFrame(self.frame.matrix("predictors"), columns=["x", "y"])
        points["label"] = to_pandas(self.training.outcome)
        count = len(self.corrected)
        shown = np.unique(np.r_[: min(count, 4), np.linspace(min(count - 1, 4), count - 1, 5).astype(int)])
        lines = self.history.iloc[shown, 2:].to_numpy()
        steps = pd.DataFrame(lines[:, -2:], columns=["u", "v"]).assign(b=lines[:, 0] * self.frame.terms.intercept)
        steps[["x", "y"]] = points[["x", "y"]].to_numpy()[self.corrected[shown]]
        steps["panel"] = [f"Update {i + 1}" for i in shown]
        return steps_plot(points, steps, [*names, str(self.frame.terms.response)])


def _signed(training: Training) -> Floats:
    """Each example, negated if it is of the first class."""
    return training.frame.matrix(order="C") * (2.0 * training.outcome.codes - 1)[:, None]


def passes(training: Training, weights: Floats, most: int) -> tuple[list[int], list[int], Floats]:
    """Correct the weights in place. Returns each epoch's count of corrections, their rows, and the average weights."""
    signed = _signed(training)
    total, rows = np.zeros(len(weights)), np.empty(len(signed), dtype=np.intp)
    errors: list[int] = []
    corrected: list[int] = []
    run = _epoch.sized(8 * len(signed) * most)
    with progress(most, "Perceptron") as advance:
        while len(errors) < most and errors[-1:] != [0]:
            errors.append(run(signed, weights, total, rows))
            corrected += rows[: min(errors[-1], _MOST_RECORDED - len(corrected))].tolist()
            advance(1)
    return errors, corrected, total / (len(errors) * len(signed))


def _learn(training: Training, *, learning_rate: Positive = 1, max_epochs: Count = 100) -> Perceptron:
    levels = training.outcome.levels
    if len(levels) != 2:
        raise DataError(f'A perceptron separates two classes, but the response has {len(levels)}. Try method="mlp".')
    weights = np.zeros(training.frame.blueprint.design().width)
    if not len(weights):
        raise FormulaError("A perceptron needs at least one predictor.")
    errors, corrected, average = passes(training, weights, max_epochs)
    final = learning_rate * (average if errors[-1] else weights)
    return Perceptron(
        training=training,
        weights=final,
        errors=np.array(errors),
        corrected=np.array(corrected),
        learning_rate=learning_rate,
    )


PERCEPTRON = Method(
    "perceptron", "Perceptron", _learn, ("classification",), updating="rlearn.models.neural.online:more_corrections"
)


@checked
def perceptron(formula: Any, data: Any = None, *, learning_rate: Positive = 1, max_epochs: Count = 100) -> Perceptron:
    """The perceptron: a flat boundary between two classes, learnt from its own mistakes.

    It starts from zero weights, and adds or subtracts each misclassified example in turn, until
    none is left. That ends only if a flat boundary can separate the classes.

    Parameters
    ----------
    learning_rate
        The multiple of an example that is added. From zero weights it changes their size, but not
        the boundary.
    max_epochs
        The most passes over the rows.

    Returns
    -------
    Perceptron
        `predict` gives the labels.

    Notes
    -----
    In R: no standard function; courses write it as a loop.

    See Also
    --------
    mlp : Can bend the boundary.
    svm : Finds the boundary with the widest margin.

    References
    ----------
    Rosenblatt (1958), The perceptron: a probabilistic model for information storage and
    organization in the brain, Psychological Review 65.

    Examples
    --------
    >>> gate = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}
    >>> perceptron("a & b ~ a + b", gate).converged, perceptron("a != b ~ a + b", gate).separable
    (True, False)
    """
    return PERCEPTRON.fit_either(**locals())
