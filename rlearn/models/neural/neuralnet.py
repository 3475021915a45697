"""R's `neuralnet`: any hidden layers on unscaled data, trained by resilient back-propagation."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Positive, checked, passes_on
from rlearn.arrays import Data, PerRow
from rlearn.core.method import ByDoor, Method
from rlearn.core.request import SUPERVISED, Training
from rlearn.engines.network import Network, resilient
from rlearn.errors import ArgumentError, FormulaError, warn
from rlearn.formula.terms import Formula
from rlearn.formula.variables import Logical
from rlearn.models.neural.base import NetworkModel, examples, recording
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout
from rlearn.syntax.nodes import Binary

if TYPE_CHECKING:
    from plotnine import ggplot

_HIDDEN = ByDoor(r=1, fit=3)  # one unit cannot tell three classes apart
_LINEAR_FOR_CLASSES = ByDoor(r=True, fit=False)


@record
class ResilientNetwork(NetworkModel):
    """A network as `neuralnet` returns it.

    Attributes
    ----------
    weights
        A matrix of weights for each layer.
    net_result
        The outputs for the training rows.
    result_matrix
        The error, the number of steps and every weight, in one table.
    reached_threshold
        The steepest slope of the error at the end.
    """

    r_default_type = "raw"

    reached_threshold: float

    @property
    def weights(self) -> list[np.ndarray]:
        """For each layer, a column for each unit, with the bias first."""
        return [layer.T.copy() for layer in self.network.layers(self.wts)]

    @property
    def net_result(self) -> pd.DataFrame:
        return self.predict(type="raw")

    @property
    def result_matrix(self) -> pd.Series:
        """The error, the slope and the steps, then each weight under R's name."""
        links = [f"{source}.to.{unit}" for _, source, unit in self._named_links("Intercept", "{}layhid{}")]
        values = [self.value, self.reached_threshold, len(self.losses), *self.wts]
        return pd.Series(values, ["error", "reached.threshold", "steps", *links])

    def blocks(self) -> Iterator[Block]:
        yield f"Call: {self.call}\n\nA {self._shape()}.\n"
        ending = {"Error": self.value, "Reached Threshold": self.reached_threshold, "Steps": len(self.losses)}
        yield frame_layout(pd.DataFrame([ending]))

    def _details(self) -> tuple[Block, ...]:
        return "", frame_layout(self.result_matrix.iloc[3:].to_frame("Weight"))

    def predict(self, newdata: Data | None = None, type: str | None = None) -> Any:
        """A column for each output ("raw", R's default), or the "response", "class" or "prob"."""
        type = self._prediction_type(type, "raw")
        if type != "raw":
            return self.predictions_for(type, newdata)
        frame = self.frame_for(newdata)
        return frame.label(self._outputs(frame), self.output_names)

    def plot(self, which: Literal["loss", "network"] = "network") -> "ggplot":
        """The network's diagram, or the loss as training went on."""
        return super().plot(which)


def _learn(
    training: Training,
    *,
    hidden: Any = None,
    threshold: Positive = 0.01,
    stepmax: Count = 100_000,
    err_fct: Literal["sse", "ce"] = "sse",
    act_fct: Literal["logistic", "tanh"] = "logistic",
    linear_output: bool | None = None,
    seed: Seed | None = None,
) -> ResilientNetwork:
    if hidden is None:
        hidden = _HIDDEN.of(training)
    if linear_output is None:
        linear_output = training.task == "regression" or _LINEAR_FOR_CLASSES.of(training)
    x, y, sizes = examples(training, hidden, one_output_for_two=isinstance(training.frame.response, Logical))
    if err_fct == "ce" and (linear_output or act_fct != "logistic" or not np.isin(y, (0, 1)).all()):
        raise ArgumentError('err_fct="ce" needs a response of classes, logistic units and linear_output=False.')
    network = Network(sizes, act_fct, "linear" if linear_output else act_fct, err_fct == "ce", squares=0.5)
    losses: list[float] = []
    with recording(losses, stepmax, "neuralnet") as record_loss:
        start = stream(seed).normal(network.weight_count)
        weights, slope = resilient(lambda w: network.loss(w, x, y), start, threshold, stepmax, record_loss)
    if slope > threshold:
        warn(f"The network did not converge in {stepmax:,} steps. Scale the data, raise threshold, or use mlp.")
    return ResilientNetwork(
        training=training,
        network=network,
        wts=weights,
        losses=np.array(losses),
        converged=slope <= threshold,
        reached_threshold=slope,
    )


NEURALNET = Method("neuralnet", "Neural Network", _learn, SUPERVISED)


@checked
@passes_on(_learn)
def neuralnet(
    formula: str,
    data: Data | None = None,
    hidden: Any = 1,
    *,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
    env: Mapping[str, Any] | None = None,
    **parameters: Any,
) -> ResilientNetwork:
    """A neural network trained by resilient backpropagation, from R's starting weights.

    A factor gets an output for each class. Nothing is scaled, and training may never settle on
    columns with large values, so scale them first.

    Parameters
    ----------
    formula : str
        The model in R's notation, with one response.
    data : DataFrame
        The table that holds the variables.
    threshold
        Training stops when no slope of the error is steeper than this. A larger one stops sooner.
    stepmax
        The most steps before training gives up, with a warning.
    err_fct
        The error: "sse" for squares, or "ce" for cross-entropy, which needs classes, logistic units
        and linear_output=False.
    act_fct
        The curve that each unit applies.
    linear_output
        Whether the outputs skip that curve, as they do by default in `neuralnet`. Use False for
        classes.

    Returns
    -------
    ResilientNetwork
        `plot` draws it with its weights. `predict` gives a column for each output.

    Notes
    -----
    In R: `neuralnet`, of the neuralnet package.

    See Also
    --------
    mlp : Scales the data for you.

    References
    ----------
    Günther and Fritsch (2010), neuralnet: training of neural networks, The R Journal 2(1).

    Examples
    --------
    >>> gate = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 1]}
    >>> predict(neuralnet("y ~ a + b", gate, 2, seed=1))["y"].round().abs().tolist()
    [0.0, 1.0, 1.0, 1.0]
    """
    left = Formula.read(formula).left
    if isinstance(left, Binary) and left.operator == "+":
        raise FormulaError(
            'R reads "a + b ~ x" as two outputs, but rlearn fits one response. For classes, use a factor.'
        )
    # The Call block leaves out R's defaults, which None stands for.
    if np.isscalar(hidden) and hidden == _HIDDEN.r:
        hidden = None
    if parameters.get("linear_output") is True:
        del parameters["linear_output"]
    framing = {"subset": subset, "na_action": na_action, "env": env}
    return NEURALNET.fit(formula, data, hidden=hidden, **parameters, **framing)
