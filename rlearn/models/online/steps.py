"""Models that take a few gradient steps on each new batch of rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.core.model import SupervisedModel
from rlearn.core.request import Training
from rlearn.engines import centroids
from rlearn.engines.network import Network
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.evaluate import Replayer
from rlearn.formula.frame import missing_rows
from rlearn.formula.variables import is_missing
from rlearn.models.clustering.kmeans import KMeans
from rlearn.models.generalized.model import GeneralizedModel
from rlearn.models.neural.base import NetworkModel, examples
from rlearn.models.neural.perceptron import Perceptron, passes
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import frame_layout, series_layout

_BATCH = 32


def _batch(model: Any, rows: pd.DataFrame) -> Training:
    """The complete new rows, encoded as the first ones were."""
    training, left = model.training, model.training.request.formula.left
    if "weights" in training.request.arguments or training.frame.offset is not None:
        raise ArgumentError("Gradient steps cannot use weights or offsets.")
    frame = replace(model.frame.blueprint.frame(rows), padded=False)
    if left is not None:
        response = Replayer(rows, frame.blueprint.memory).value(left)[
            slice(None) if frame.positions is None else frame.positions
        ]
        missing_rows({str(frame.terms.response): response}, frame.index)
        frame = replace(frame, response=response).take(np.flatnonzero(~is_missing(response)))
    if not len(frame):
        raise DataError("None of the new rows is complete.")
    batch = replace(
        training,
        frame=frame,
        request=replace(training.request, data=rows),
        sources={name: rows[name] for name in training.sources if name in rows},
    )
    if training.classes is not None and len(batch.outcome.levels) > len(training.classes):
        raise DataError(
            f"The new rows have the class {batch.outcome.levels[-1]!r}, which the first fit lacked. Start from "
            "rows of every class."
        )
    return batch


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
        yield from ("\nCoefficients:", series_layout(self.coef(), 4, gap=2)) if len(self.network.sizes) == 2 else ()

    def summary(self) -> Report:
        """The printout. Gradient steps give no standard errors."""
        return Text(content=tuple(self.blocks()))


def _as_network(model: SupervisedModel) -> OnlineNetwork:
    if isinstance(model, NetworkModel):
        fields = {name: getattr(model, name) for name in ("training", "network", "wts", "x_scale", "y_scale")}
        return OnlineNetwork(
            **fields, losses=np.empty(0), converged=False, seen=model.nobs(), decay=getattr(model, "decay", 0)
        )
    assert isinstance(model, GeneralizedModel)
    if model.task != "classification" or model.family.link != "logit" or not model.frame.terms.intercept:
        raise ArgumentError(
            "Of glm models, only a logistic regression of two classes with an intercept can be updated."
        )
    x, b = model.frame.matrix("predictors"), np.nan_to_num(model.solution.coefficients)
    centre, spread = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)  # so that one rate suits all
    weights, network = (
        np.append(b[0] + b[1:] @ centre, b[1:] * spread),
        Network((len(centre), 1), "tanh", "logistic", True),
    )
    return OnlineNetwork(
        training=model.training,
        network=network,
        wts=weights,
        x_scale=(centre, spread),
        losses=np.empty(0),
        converged=False,
        seen=model.nobs(),
        decay=0,
    )


def more_network(model: SupervisedModel, rows: pd.DataFrame, rate: float, epochs: int) -> OnlineNetwork:
    """Mini-batch descent, through the rows in their order."""
    start = model if isinstance(model, OnlineNetwork) else _as_network(model)
    batch = _batch(start, rows)
    x, y, _ = examples(batch, 0)
    x, y = ((x.T - start.x_scale[0]) / start.x_scale[1]).T, (y - start.y_scale[0]) / start.y_scale[1]
    weights, count = start.wts.copy(), x.shape[1]
    seen, losses = start.seen + count, np.zeros(epochs)
    with np.errstate(all="ignore"):
        for epoch, first in np.ndindex(epochs, -(-count // _BATCH)):
            part = slice(first * _BATCH, (first + 1) * _BATCH)
            value, gradient = start.network.loss(
                weights, x[:, part], y[:, part], 1.0, start.decay * x[:, part].shape[1] / seen
            )
            weights -= rate / _BATCH * gradient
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
        yield series_layout(pd.Series(self.weights, self.frame.blueprint.design().names), 4, gap=2)

    def plot(self) -> Any:  # type: ignore[override]
        """The corrections in each pass over the latest rows."""
        from rlearn.plots.curves import curve_plot

        return curve_plot(
            pd.DataFrame({"errors": self.errors}, 1 + np.arange(len(self.errors))), {"x": "Epoch", "y": "Corrections"}
        )


def more_perceptron(model: Perceptron, rows: pd.DataFrame, rate: float, epochs: int) -> OnlinePerceptron:
    batch, weights = _batch(model, rows), model.weights / rate
    errors, corrected, _ = passes(batch, weights, epochs)
    return OnlinePerceptron(
        training=batch,
        weights=rate * weights,
        errors=np.array(errors),
        corrected=np.array(corrected, dtype=int),
        learning_rate=rate,
        seen=model.nobs() + len(batch.frame),
    )


@record
class OnlineKMeans(KMeans):
    """`seen` counts the rows that each centre has drawn in all batches. Clusters and sums are those of the latest."""

    seen: Integers

    def blocks(self) -> Iterator[Block]:
        sizes = ", ".join(map(str, self.seen))
        yield f"K-means by mini-batches, with {self.k} clusters of sizes {sizes} so far\n\nCluster means:"
        yield frame_layout(self.centers)


def more_kmeans(model: KMeans, rows: pd.DataFrame) -> OnlineKMeans:
    """Sculley's (2010) update: each centre stays the mean of all the rows that it ever drew."""
    batch, old = _batch(model, rows), model.centers.to_numpy()
    x = model._space().points(batch.frame)
    drawn = np.bincount(codes := centroids.nearest(x, old), minlength=model.k)
    seen = getattr(model, "seen", model.size) + drawn
    sums: Floats = np.column_stack([np.bincount(codes, column, model.k) for column in x.T])
    centres = old + (sums - drawn[:, None] * old) / np.maximum(seen, 1)[:, None]
    codes = centroids.nearest(x, centres)
    within = np.bincount(codes, ((x - centres[codes]) ** 2).sum(axis=1), model.k)
    centers = pd.DataFrame(centres, model.centers.index, model.centers.columns)
    return OnlineKMeans(
        training=batch,
        space=model.space,
        codes=codes,
        centers=centers,
        withinss=within.astype(float),
        totss=float(x.var(axis=0).sum() * len(x)),
        iter=1,
        ifault=0,
        start=old,
        seen=seen,
    )
