"""Networks that take a few gradient steps on each new batch of rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.model import SupervisedModel
from rlearn.engines.network import Network
from rlearn.errors import ArgumentError, DataError
from rlearn.models.neural.base import NetworkModel, examples
from rlearn.models.neural.perceptron import Perceptron, passes
from rlearn.models.online.batches import batch_of
from rlearn.report.base import Block, record
from rlearn.report.layout import series_layout

_BATCH, _RATE = 32, 0.05


@record
class OnlineNetwork(NetworkModel):
    """`losses` holds the mean loss of each pass of gradient steps, and `seen` counts all rows."""

    seen: int
    decay: float

    def nobs(self) -> int:
        """The number of rows learned from, in all batches."""
        return self.seen

    def coef(self) -> pd.Series:
        """The coefficients of a logistic regression, in the data's own units."""
        if len(self.network.sizes) > 2:
            raise ArgumentError("A network with hidden units has weights, not coefficients. See tidy.")
        slopes = self.wts[1:] / self.x_scale[1]
        return pd.Series([self.wts[0] - slopes @ self.x_scale[0], *slopes], ["(Intercept)", *self.input_names])

    def blocks(self) -> Iterator[Block]:
        yield f"{self.method} for {self.frame.terms.response}, updated by gradient steps; {self.seen:,} rows so far"
        yield f"Mean loss on the latest {len(self.frame):,}: {self.value:.4g}"
        if len(self.network.sizes) == 2:
            yield from ("\nCoefficients:", series_layout(self.coef(), 4, gap=2))


def _continued(model: NetworkModel) -> OnlineNetwork:
    fields = {name: getattr(model, name) for name in ("training", "network", "wts", "x_scale", "y_scale", "decay")}
    return OnlineNetwork(**fields, losses=np.empty(0), converged=False, seen=model.nobs())


def single_unit(model: SupervisedModel, intercept: float, slopes: Floats) -> OnlineNetwork:
    """A logistic regression as a network, on standardised inputs so that one rate suits all."""
    x = model.frame.matrix("predictors")
    centre = x.mean(axis=0)
    spread = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
    return OnlineNetwork(
        training=model.training,
        network=Network((len(centre), 1), "tanh", "logistic", True),
        wts=np.append(intercept + slopes @ centre, slopes * spread),
        x_scale=(centre, spread),
        losses=np.empty(0),
        converged=False,
        seen=model.nobs(),
        decay=0,
    )


def more_steps(model: NetworkModel, rows: pd.DataFrame, learning_rate: float = _RATE, epochs: int = 1) -> OnlineNetwork:
    """Mini-batch descent, through the rows in their order."""
    start = model if isinstance(model, OnlineNetwork) else _continued(model)
    batch = batch_of(start.training, rows)
    x, y, _ = examples(batch, 0)
    x, y = ((x.T - start.x_scale[0]) / start.x_scale[1]).T, (y - start.y_scale[0]) / start.y_scale[1]
    weights, count = start.wts.copy(), x.shape[1]
    seen, losses = start.seen + count, np.zeros(epochs)
    with np.errstate(all="ignore"):
        for epoch, first in np.ndindex(epochs, -(-count // _BATCH)):
            part = slice(first * _BATCH, (first + 1) * _BATCH)
            decay = start.decay * x[:, part].shape[1] / seen
            value, gradient = start.network.loss(weights, x[:, part], y[:, part], 1.0, decay)
            weights -= learning_rate / _BATCH * gradient
            losses[epoch] += value / count
    if not np.isfinite(weights).all():
        raise DataError("The weights grew without bound. Lower the learning_rate.")
    return replace(start, training=batch, wts=weights, seen=seen, losses=np.append(start.losses, losses))


@record
class OnlinePerceptron(Perceptron):
    """`errors` and `corrected` are those of the latest rows."""

    seen: int

    def nobs(self) -> int:
        """The number of rows learned from, in all batches."""
        return self.seen

    def blocks(self) -> Iterator[Block]:
        yield f"perceptron for {self.frame.terms.response}, updated row by row; {self.seen:,} rows so far\n\nWeights:"
        yield series_layout(self.coef(), 4, gap=2)

    def plot(self) -> Any:  # type: ignore[override]
        """The corrections in each pass over the latest rows."""
        from rlearn.plots.curves import curve_plot

        return curve_plot(self._error_curve(), {"x": "Epoch", "y": "Corrections"})


def more_corrections(
    model: Perceptron, rows: pd.DataFrame, learning_rate: float | None = None, epochs: int = 1
) -> OnlinePerceptron:
    rate = learning_rate or model.learning_rate
    batch, weights = batch_of(model.training, rows), model.weights / rate
    errors, corrected, _ = passes(batch, weights, epochs)
    return OnlinePerceptron(
        training=batch,
        weights=rate * weights,
        errors=np.array(errors),
        corrected=np.array(corrected, dtype=int),
        learning_rate=rate,
        seen=model.nobs() + len(batch.frame),
    )
