"""A small convolutional network for images and raw windows."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, Positive
from rlearn.arrays import Floats
from rlearn.core.copies import origins
from rlearn.core.grids import Layout, layout_of
from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel
from rlearn.core.request import SUPERVISED, Training
from rlearn.errors import ArgumentError, DataError, FormulaError, listing, require
from rlearn.formula.frame import ModelFrame
from rlearn.models.deep.descent import Descent, Schedule, descend, outputs
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout

if TYPE_CHECKING:
    from plotnine import ggplot

_LEAST_POOLED = 8


def _forward(weights: Sequence[Any], x: Any) -> Any:
    """Convolutions of width 3, each pooled by half while it is wide enough, then two dense layers."""
    from torch.nn import functional as f

    convolve, pool = (f.conv2d, f.max_pool2d) if x.ndim == 4 else (f.conv1d, f.max_pool1d)
    *layers, hidden, last = zip(weights[::2], weights[1::2], strict=True)
    for layer in layers:
        x = convolve(x, *layer, padding=1).relu()
        x = pool(x, 2) if min(x.shape[2:]) >= _LEAST_POOLED else x
    return f.linear(f.linear(x.flatten(1), *hidden).relu(), *last)


@record
class ConvolutionalNetwork(SupervisedModel):
    """`history` holds the training and validation loss by epoch. Scales are (centre, spread)."""

    layout: Layout
    descent: Descent
    x_scale: tuple[Floats, Floats]
    y_scale: tuple[float, float]

    @property
    def history(self) -> pd.DataFrame:
        return self.descent.history

    def _outputs(self, frame: ModelFrame) -> Floats:
        require("torch", "A cnn", "deep")
        x = (self.layout.arranged(frame.matrix("one_hot", "C")) - self.x_scale[0]) / self.x_scale[1]
        return outputs(_forward, self.descent.weights, x)

    def response_for(self, frame: ModelFrame) -> Floats:
        return self.y_scale[0] + self.y_scale[1] * self._outputs(frame)[:, 0]

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        from scipy.special import softmax

        return softmax(self._outputs(frame), axis=1)

    def blocks(self) -> Iterator[Block]:
        shape = " x ".join(map(str, self.layout.positions.shape))
        yield f"Convolutional network for {self.frame.terms.response}, on {shape} inputs"
        yield self.descent.sentence()

    def _details(self) -> tuple[Block, ...]:
        return "", frame_layout(self.tidy())

    def tidy(self) -> pd.DataFrame:
        """A row for each layer."""
        rows = [
            ("convolution" if w.ndim > 2 else "dense", w.shape[1], len(w), w.size + len(w))
            for w in self.descent.weights[::2]
        ]
        return pd.DataFrame(rows, columns=["layer", "inputs", "outputs", "weights"])

    def _figures(self) -> dict[str, Any]:
        return self.descent.figures()

    def plot(self) -> "ggplot":
        """Both losses by epoch, and the epoch that was kept."""
        return self.descent.plot("Training a convolutional network")


def _layout(names: list[str], shape: Any) -> Layout:
    if not names:
        raise FormulaError("A network needs at least one predictor.")
    if shape is not None:
        extents = np.ravel(shape)
        if extents.dtype.kind != "i" or len(extents) not in (2, 3) or extents.min() < 1 or extents.prod() != len(names):
            raise ArgumentError(
                f"shape must be (channels, steps) or (channels, height, width), for {len(names):,} columns."
            )
        return Layout([], np.arange(len(names)).reshape(extents))
    layout = layout_of(names) or Layout([], np.arange(len(names))[None])
    if others := np.delete(names, layout.positions.ravel()).tolist():
        raise DataError(f"{listing(others, 5)} cannot be a part of the image or window. Leave it out of the formula.")
    return layout


def _learn(
    training: Training,
    *,
    filters: Any = (16, 32),
    hidden: Count = 64,
    shape: Any = None,
    epochs: Count = 60,
    patience: Count = 8,
    learning_rate: Positive = 0.002,
    validation: Level = 0.1,
    seed: Seed | None = None,
) -> ConvolutionalNetwork:
    """A neural network for images or sequences. Small filters slide over each, and learn local
    patterns. It needs PyTorch.

    Parameters
    ----------
    filters : list of int
        The number of filters in each layer. More can learn more patterns, and take longer.
    hidden
        The number of units in the layer between the filters and the output.
    shape : tuple of int
        How a row's columns are arranged: (channels, steps) or (channels, height, width). By default
        it is read from the columns' names, and plain columns make one sequence.
    """
    require("torch", "A cnn", "deep")
    counts = np.ravel(filters)
    if counts.dtype.kind != "i" or not 0 < len(counts) <= 20 or counts.min() < 1:
        raise ArgumentError("filters must give the number of filters in each layer, such as (16, 32).")
    layout = _layout(training.frame.blueprint.design("one_hot").names, shape)
    x = layout.arranged(training.frame.matrix("one_hot", "C"))
    gridded = layout.channels or shape is not None  # plain columns have units of their own
    axes = (0, *range(2, x.ndim)) if gridded else 0
    x_scale = x.mean(axes, keepdims=True), np.where(np.ptp(x, axes, keepdims=True) > 0, x.std(axes, keepdims=True), 1)
    channels, *extent = x.shape[1:]
    shapes = []
    for count in counts.tolist():
        shapes.append((count, channels, *[3] * len(extent)))
        channels = count
        if min(extent) >= _LEAST_POOLED:
            extent = [side // 2 for side in extent]
    regression = training.task == "regression"
    y_scale = (float(training.y.mean()), float(training.y.std()) or 1) if regression else (0, 1)
    y = (training.y[:, None] - y_scale[0]) / y_scale[1] if regression else training.outcome.codes.astype(np.int64)
    shapes += [(hidden, channels * math.prod(extent)), (1 if regression else len(training.outcome.levels), hidden)]
    plan = Schedule(epochs, patience, learning_rate, validation, stream(seed).integer_seed())
    descent = descend(_forward, shapes, (x - x_scale[0]) / x_scale[1], y, origins(training), plan)
    return ConvolutionalNetwork(training=training, layout=layout, descent=descent, x_scale=x_scale, y_scale=y_scale)


CNN = Method("cnn", "Convolutional network", _learn, SUPERVISED, ())
