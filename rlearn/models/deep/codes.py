"""Networks that learn a short code for each row: the autoencoder, and the restricted Boltzmann machine."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, Positive
from rlearn.arrays import Data, Floats
from rlearn.core.copies import origins
from rlearn.core.grids import layout_of
from rlearn.core.request import Training
from rlearn.core.unsupervised import Space, unsupervised
from rlearn.errors import require
from rlearn.models.deep.descent import Descent, Schedule, descend, outputs
from rlearn.models.reduction.base import Embedding
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, record

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class Coder(Embedding):
    """A subclass supplies `_placed` and `_decoded`."""

    def _decoded(self, codes: Floats) -> Floats:
        raise NotImplementedError

    def reconstruct(self, newdata: Data | None = None) -> pd.DataFrame:
        """Each row as it comes back from its code, in the data's own units."""
        frame, space = self._new_frame(newdata), self._space()
        rows: Floats = np.empty((0, len(space.names)))
        if len(frame):
            rows = space.restored(self._decoded(self._coordinates(frame)))
        return frame.label(rows, space.names)


def _half(weights: Sequence[Any], x: Any) -> Any:
    from torch.nn.functional import elu, linear

    return linear(elu(linear(x, *weights[:2])), *weights[2:])


@record
class Autoencoder(Coder):
    """`history` holds the training and validation loss by epoch."""

    descent: Descent

    @property
    def history(self) -> pd.DataFrame:
        return self.descent.history

    def _placed(self, x: Floats) -> Floats:
        require("torch", "An autoencoder", "deep")
        return outputs(_half, self.descent.weights[:4], x)

    def _decoded(self, codes: Floats) -> Floats:
        require("torch", "An autoencoder", "deep")
        return outputs(_half, self.descent.weights[4:], codes)

    def blocks(self) -> Iterator[Block]:
        yield from (*super().blocks(), "", self.descent.sentence())

    def plot(self, group: Any = None, which: Literal["map", "loss"] = "map") -> "ggplot":
        """The first two coordinates, coloured by `group`; or both losses by epoch."""
        return super().plot(group) if which == "map" else self.descent.plot("Training an autoencoder")


def _explained(x: Floats, rebuilt: Floats) -> dict[str, float]:
    return {"variance explained": float(1 - ((x - rebuilt) ** 2).sum() / (x.var(axis=0).sum() * len(x) or 1))}


def _autoencoder(
    training: Training,
    *,
    k: Count = 2,
    hidden: Count = 64,
    scale: bool = False,
    epochs: Count = 100,
    patience: Count = 10,
    learning_rate: Positive = 0.003,
    validation: Level = 0.1,
    seed: Seed | None = None,
) -> Autoencoder:
    """A neural network that squeezes each row into a few numbers and rebuilds it from them: a curved
    relative of PCA. It needs PyTorch.

    Parameters
    ----------
    k
        How many numbers each row is squeezed into.
    hidden
        The number of units in the layer on each side of those.
    scale
        Whether to standardise each column first, so that its units do not matter.
    """
    require("torch", "An autoencoder", "deep")
    space = Space.of(training, scale, center=True)
    if not scale:  # one unit for all columns, which keeps their proportions
        space = Space(space.names, space.center, np.array(space.points(training.frame).std() or 1.0))
    x = space.points(training.frame)
    shapes = [(hidden, x.shape[1]), (k, hidden), (hidden, k), (x.shape[1], hidden)]

    def forward(weights: Sequence[Any], rows: Any) -> Any:
        return _half(weights[4:], _half(weights[:4], rows))

    plan = Schedule(epochs, patience, learning_rate, validation, stream(seed).integer_seed())
    descent = descend(forward, shapes, x, x, origins(training), plan)
    codes, quality = outputs(_half, descent.weights[:4], x), _explained(x, outputs(forward, descent.weights, x))
    return Autoencoder(training=training, space=space, coordinates=codes, quality=quality, descent=descent)


@record
class BoltzmannMachine(Coder):
    """`weights` has a row for each hidden unit. A row's code is the probability that each unit is on."""

    weights: Floats
    hidden_bias: Floats
    visible_bias: Floats

    def _placed(self, x: Floats) -> Floats:
        return _logistic(x @ self.weights.T + self.hidden_bias)

    def _decoded(self, codes: Floats) -> Floats:
        return _logistic(codes @ self.weights + self.visible_bias)

    def plot(self, group: Any = None) -> "ggplot":
        """For images, what the first hidden units respond to. Otherwise, or by `group`, the first two units."""
        from rlearn.plots.pixels import image_grid

        layout = layout_of(self._space().names)
        if group is not None or layout is None or layout.positions.ndim != 3 or len(layout.channels) not in (1, 3):
            return super().plot(group)
        images = layout.arranged(self.weights[:24]).transpose(0, 2, 3, 1)
        units = [0.5 + image / (2 * np.abs(image).max()) for image in images]
        return image_grid(units, range(1, len(units) + 1), "What each hidden unit responds to")


def _logistic(z: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(z / 2)


def _rbm(
    training: Training, *, k: Count = 32, epochs: Count = 20, learning_rate: Positive = 0.06, seed: Seed | None = None
) -> BoltzmannMachine:
    """A network of on-or-off hidden units that learns the patterns common in the rows. Each column is
    first mapped to the range 0 to 1.

    Parameters
    ----------
    k
        The number of hidden units.
    epochs
        The number of passes over the rows.
    """
    from sklearn.neural_network import BernoulliRBM

    plain = Space.of(training)
    raw = plain.points(training.frame)
    ranges = np.ptp(raw, axis=0)
    space = Space(plain.names, raw.min(axis=0), np.where(ranges > 0, ranges, 1))  # its units need 0 to 1
    x = space.points(training.frame)
    machine = BernoulliRBM(k, learning_rate=learning_rate, n_iter=epochs, random_state=stream(seed).integer_seed())
    codes = machine.fit_transform(x)
    quality = _explained(x, _logistic(codes @ machine.components_ + machine.intercept_visible_))
    return BoltzmannMachine(
        training=training,
        space=space,
        coordinates=codes,
        quality=quality,
        weights=machine.components_,
        hidden_bias=machine.intercept_hidden_,
        visible_bias=machine.intercept_visible_,
    )


AUTOENCODER = unsupervised("autoencoder", "Autoencoder", _autoencoder, "reduction")
RBM = unsupervised("rbm", "Restricted Boltzmann machine", _rbm, "reduction")
