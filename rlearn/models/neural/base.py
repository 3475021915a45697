"""What every fitted network shares."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.model import SupervisedModel
from rlearn.core.request import Training
from rlearn.errors import ArgumentError, FormulaError, LimitError
from rlearn.formula.frame import ModelFrame
from rlearn.report.base import record

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.engines.network import Network

MAX_WEIGHTS = 1_000_000
_CHUNK = 8192


@record
class NetworkModel(SupervisedModel):
    """`wts` holds the weights and `losses` the loss as training went on. Scales are (centre, spread)."""

    network: "Network"
    wts: Floats
    losses: Floats
    converged: bool
    x_scale: tuple[Any, Any] = (0, 1)
    y_scale: tuple[Any, Any] = (0, 1)

    @property
    def input_names(self) -> list[str]:
        return self.frame.blueprint.design("predictors").names

    @property
    def output_names(self) -> list[str]:
        if self.task == "classification" and self.network.sizes[-1] > 1:
            return list(self.classes.levels)
        return [str(self.frame.terms.response)]

    @property
    def value(self) -> float:
        """The final loss, penalty included."""
        return float(self.losses[-1])

    def _shape(self) -> str:
        return f"{'-'.join(map(str, self.network.sizes))} network with {len(self.wts)} weights"

    def _outputs(self, frame: ModelFrame) -> Floats:
        x = ((frame.matrix("predictors") - self.x_scale[0]) / self.x_scale[1]).T
        parts = [
            self.network.forward(self.wts, x[:, start : start + _CHUNK])[-1]
            for start in range(0, len(frame) or 1, _CHUNK)
        ]
        return np.hstack(parts).T

    def response_for(self, frame: ModelFrame) -> Floats:
        return self.y_scale[0] + self.y_scale[1] * self._outputs(frame)[:, 0]

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        shares = self._outputs(frame)
        shares = (np.hstack([1 - shares, shares]) if shares.shape[1] == 1 else shares).clip(1e-300)
        return shares / shares.sum(axis=1, keepdims=True)

    def _links(self) -> Iterator[tuple[int, int, int]]:
        """For each weight: its layer from 1, its unit from 1, and its source, where 0 is the bias."""
        for depth, layer in enumerate(self.network.layers(self.wts), 1):
            yield from ((depth, unit + 1, source) for unit, source in np.ndindex(layer.shape))

    def tidy(self) -> pd.DataFrame:
        """A row for each weight."""
        hidden = [[f"h{depth}.{i + 1}" for i in range(size)] for depth, size in enumerate(self.network.sizes[1:-1], 1)]
        names = [["(bias)", *layer] for layer in (self.input_names, *hidden, self.output_names)]
        rows = [(depth, names[depth - 1][source], names[depth][unit]) for depth, unit, source in self._links()]
        return pd.DataFrame(rows, columns=["layer", "from", "to"]).assign(estimate=self.wts)

    def glance(self) -> pd.DataFrame:
        """The size of the network, and how its training ended."""
        row = {
            "weights": len(self.wts),
            "loss": self.value,
            "iterations": len(self.losses),
            "converged": self.converged,
        }
        return pd.DataFrame([row | {"nobs": self.nobs()}])

    def plot(self, which: Literal["loss", "network"] = "loss") -> "ggplot":
        """The loss as training went on, or the network's diagram."""
        from rlearn.plots.curves import curve_plot
        from rlearn.plots.network import network_plot

        if which == "network":
            return network_plot(self.network.layers(self.wts), self.input_names, self.output_names)
        curve = pd.DataFrame({"loss": self.losses}, np.arange(1, len(self.losses) + 1)).iloc[
            :: 1 + len(self.losses) // 2000
        ]
        return curve_plot(curve, {"title": f"Training a {self._shape()}", "x": "Iteration", "y": "Loss"})


def examples(
    training: Training, hidden: Any, one_output_for_two: bool = True
) -> tuple[Floats, Floats, tuple[int, ...]]:
    """Inputs and targets with a column for each row, and the sizes of the layers."""
    x = training.frame.matrix("predictors").T
    if not len(x):
        raise FormulaError("A network needs at least one predictor.")
    if training.task == "regression":
        y = training.y[None]
    else:
        y = (training.outcome.codes == np.arange(len(training.outcome.levels))[:, None]).astype(float)
        y = y[1:] if len(y) == 2 and one_output_for_two else y
    counts = np.ravel(hidden)
    if counts.dtype.kind not in "iuf" or not ((counts >= 0) & (counts % 1 == 0)).all() or len(counts) > 100:
        raise ArgumentError(
            f"The hidden layers must be given as numbers of units, such as 5 or (8, 4), not {hidden!r}."
        )
    sizes = (len(x), *(int(count) for count in counts if count), len(y))
    if (total := sum((a + 1) * b for a, b in itertools.pairwise(sizes))) > MAX_WEIGHTS:
        raise LimitError(f"The network would have {total:,} weights; the limit is {MAX_WEIGHTS:,}.")
    return x, y, sizes
