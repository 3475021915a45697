"""What every fitted network shares."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.model import SupervisedModel
from rlearn.core.request import Training
from rlearn.engines.network import Network
from rlearn.errors import ArgumentError, FormulaError, LimitError
from rlearn.formula.frame import ModelFrame
from rlearn.report.base import record
from rlearn.running import progress

if TYPE_CHECKING:
    from plotnine import ggplot

MAX_WEIGHTS = 1_000_000
_CHUNK = 8192


@record
class NetworkModel(SupervisedModel):
    """A trained network. Scales are (centre, spread).

    Attributes
    ----------
    wts
        All the weights.
    losses
        The loss as training went on.
    converged
        Whether training settled before its limit.
    """

    network: Network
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
        starts = range(0, len(frame) or 1, _CHUNK)
        parts = [self.network.forward(self.wts, x[:, start : start + _CHUNK])[-1] for start in starts]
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

    def _named_links(self, bias: str, hidden: str) -> list[tuple[int, str, str]]:
        """For each weight: its layer, and the names of its ends. `hidden` is a format for a layer and a unit."""
        sizes = enumerate(self.network.sizes[1:-1], 1)
        inner = [[hidden.format(depth, i + 1) for i in range(size)] for depth, size in sizes]
        names = [[bias, *layer] for layer in (self.input_names, *inner, self.output_names)]
        return [(depth, names[depth - 1][source], names[depth][unit]) for depth, unit, source in self._links()]

    def tidy(self) -> pd.DataFrame:
        """A row for each weight."""
        links = self._named_links("(bias)", "h{}.{}")
        return pd.DataFrame(links, columns=["layer", "from", "to"]).assign(estimate=self.wts)

    def _figures(self) -> dict[str, Any]:
        ending = {"loss": self.value, "iterations": len(self.losses), "converged": self.converged}
        return {"weights": len(self.wts)} | ending

    def plot(self, which: Literal["loss", "network"] = "loss") -> "ggplot":
        """The loss as training went on, or the network's diagram."""
        from rlearn.plots.curves import curve_plot
        from rlearn.plots.network import network_plot

        if which == "network":
            return network_plot(self.network.layers(self.wts), self.input_names, self.output_names)
        curve = pd.DataFrame({"loss": self.losses}, np.arange(1, len(self.losses) + 1))
        curve = curve.iloc[:: 1 + len(curve) // 2000]
        return curve_plot(curve, {"title": f"Training a {self._shape()}", "x": "Iteration", "y": "Loss"})


@contextmanager
def recording(losses: list[float], most: int, title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that adds a step's loss to `losses`, and shows the progress."""
    with progress(most, title) as advance:

        def note(loss: float) -> None:
            losses.append(loss)
            advance(1)

        yield note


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
    total = sum((a + 1) * b for a, b in itertools.pairwise(sizes))
    if total > MAX_WEIGHTS:
        raise LimitError(f"The network would have {total:,} weights; the limit is {MAX_WEIGHTS:,}.")
    return x, y, sizes
