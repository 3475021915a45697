"""R's `nnet`: one hidden layer on unscaled data, with R's numbers from R's seed."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, NonNegative, NonNegativeInt, checked, passes_on
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.method import ByDoor, Method
from rlearn.core.request import SUPERVISED, Training
from rlearn.core.tuning import Tuning, decays
from rlearn.describe.inputs import numeric_frame
from rlearn.engines.network import Network
from rlearn.engines.variable_metric import Minimum, minimise
from rlearn.errors import ArgumentError, DataError, LimitError, warn
from rlearn.models.neural.base import NetworkModel, examples, recording
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import NamedVector
from rlearn.report.numbers import format_number, format_numbers, round_decimals

MAX_WEIGHTS, _DEFAULT_SIZE = 5_000, 5
_TRACE = ByDoor(r=True, fit=False)
_LINEAR_REGRESSION = ByDoor(r=False, fit=True)  # R's output unit is logistic even for a numeric response


@record
class SingleLayerNetwork(NetworkModel):
    """A network as `nnet` returns it."""

    r_default_type = "raw"

    decay: float

    def _options(self) -> str:
        kinds = {"linear": " linear output units ", "softmax": " softmax modelling "}
        kind = kinds.get(self.network.output, " entropy fitting " if self.network.entropy else "")
        decay = f" decay={format_number(self.decay)}" if self.decay else ""
        return f"options were -{kind}{decay}"

    def blocks(self) -> Iterator[Block]:
        yield f"a {self._shape()}"
        if not self.training.request.from_xy:
            yield f"inputs: {' '.join(self.input_names)} \noutput(s): {self.frame.terms.response} "
        yield self._options()

    def coef(self) -> pd.Series:
        """The weights, under R's names."""
        last = "o{}" if self.network.sizes[-1] > 1 else "o"
        sources, units = ("i{}", "h{}"), ("h{}", last)
        names = []
        for depth, unit, source in self._links():
            start = sources[depth - 1].format(source) if source else "b"
            names.append(f"{start}->{units[depth - 1].format(unit)}")
        return pd.Series(self.wts, names)

    def summary(self) -> Report:
        """The weights into each unit."""
        names, cells = self.coef().index.tolist(), format_numbers(round_decimals(self.wts, 2))
        starts = [i for i, name in enumerate(names) if name[0] == "b"]
        units = (NamedVector(names[a:b], cells[a:b]) for a, b in itertools.pairwise([*starts, len(names)]))
        return Text(content=(f"a {self._shape()}", self._options(), *units))

    def predict(self, newdata: Data | None = None, type: str | None = None) -> Any:
        """The outputs ("raw", R's default), or the "class" or "prob" of a classification."""
        type = self._prediction_type(type, "raw")
        if type != "raw":
            return self.predictions_for(type, newdata)
        frame = self.frame_for(newdata)
        outputs = self._outputs(frame)
        return frame.label(outputs[:, 0]) if outputs.shape[1] == 1 else frame.label(outputs, self.output_names)


def _learn(
    training: Training,
    *,
    size: Count | None = None,
    decay: NonNegative = 0,
    maxit: NonNegativeInt = 100,
    linout: bool | None = None,
    rang: NonNegative = 0.7,
    abstol: NonNegative = 1e-4,
    reltol: NonNegative = 1e-8,
    trace: bool | None = None,
    seed: Seed | None = None,
) -> SingleLayerNetwork:
    x, y, sizes = examples(training, size or _DEFAULT_SIZE)
    classifies = training.task == "classification"
    if linout is None:
        linout = _LINEAR_REGRESSION.of(training) and not classifies
    if trace is None:
        trace = _TRACE.of(training)
    if linout and classifies:
        raise ArgumentError("linout is for a numeric response.")
    if not linout and not ((y >= 0) & (y <= 1)).all():
        warn("The response is not between 0 and 1, which is all that a logistic output can reach. Pass linout=True.")
    bounded = "softmax" if len(y) > 1 else "saturating"
    network = Network(sizes, "saturating", "linear" if linout else bounded, classifies)
    case_weights = 1.0 if training.frame.weights is None else training.frame.weights
    search = {"decay": decay, "maxit": maxit, "rang": rang, "abstol": abstol, "reltol": reltol, "trace": trace}
    found, history = _search(network, x, y, case_weights, seed=seed, **search)  # type: ignore[arg-type]
    return SingleLayerNetwork(
        training=training, network=network, wts=found.point, losses=history, converged=found.converged, decay=decay
    )


@checked
def _search(
    network: Any,
    x: Any,
    y: Any,
    case_weights: Any = 1.0,
    *,
    decay: NonNegative = 0,
    maxit: NonNegativeInt = 100,
    rang: NonNegative = 0.7,
    abstol: NonNegative = 1e-4,
    reltol: NonNegative = 1e-8,
    trace: bool = True,
    seed: Seed | None = None,
) -> tuple[Minimum, Floats]:
    """The best weights from a random start, and the loss at each step."""
    if network.weight_count > MAX_WEIGHTS:
        raise LimitError(
            f"The network would have {network.weight_count:,} weights, and nnet takes {MAX_WEIGHTS:,}. Use mlp."
        )
    if trace:
        print(f"# weights:  {network.weight_count}")
    losses: list[float] = []
    last = 0.0, x
    with recording(losses, maxit, "nnet") as record_loss:

        def objective(weights: Floats) -> float:
            nonlocal last
            last = network.loss(weights, x, y, case_weights, decay)
            return last[0]

        def gradient(_: Floats) -> Floats:
            record_loss(last[0])
            return last[1]

        start = -rang + 2 * rang * stream(seed).uniform(network.weight_count)
        found = minimise(
            objective, gradient, start, maxit=maxit, abstol=abstol, reltol=reltol, trace=print if trace else None
        )
    return found, np.array([*losses, found.value])


@record
class TargetNetwork(Report):
    """A network with an output for each column of a matrix of targets, such as R's `class.ind` gives."""

    network: Network
    wts: Floats
    value: float
    decay: float
    inputs: pd.DataFrame
    output_names: pd.Index

    def blocks(self) -> Iterator[Block]:
        yield f"a {'-'.join(map(str, self.network.sizes))} network with {len(self.wts)} weights"
        kind = " linear output units " if self.network.output == "linear" else ""
        decay = f" decay={format_number(self.decay)}" if self.decay else ""
        yield f"options were -{kind}{decay}"

    def predict(self, newdata: Any = None) -> pd.DataFrame:
        """The outputs. The columns of `newdata` are taken in order."""
        rows = self.inputs if newdata is None else numeric_frame(newdata, "newdata")
        if rows.shape[1] != self.inputs.shape[1]:
            raise DataError(f"newdata has {rows.shape[1]} columns, but the model was fitted on {self.inputs.shape[1]}.")
        return pd.DataFrame(self.network.forward(self.wts, rows.to_numpy(float).T)[-1].T, rows.index, self.output_names)


def _of_targets(x: Any, y: Any, size: int, linout: bool = False, **search: Any) -> TargetNetwork:
    inputs, targets = numeric_frame(x, "x"), numeric_frame(y, "y")
    if len(inputs) != len(targets) or inputs.isna().any(axis=None) or targets.isna().any(axis=None):
        raise DataError("x and y need the same number of rows, and no missing values.")
    network = Network(
        (inputs.shape[1], size, targets.shape[1]), "saturating", "linear" if linout else "saturating", False
    )
    found, _ = _search(network, inputs.to_numpy(float).T, targets.to_numpy(float).T, **search)
    names = targets.columns if isinstance(y, pd.DataFrame) else pd.RangeIndex(targets.shape[1])
    fit = {"wts": found.point, "value": found.value, "decay": search.get("decay", 0)}
    return TargetNetwork(network=network, inputs=inputs.copy(), output_names=names, **fit)


def _grid(_: Training, length: int) -> dict[str, Any]:
    return {"size": 1 + 2 * np.arange(length), "decay": decays(length)}


NNET = Method(
    "nnet",
    "Neural Network",
    _learn,
    SUPERVISED,
    ("weights", "contrasts", "empty levels"),
    tuning=Tuning(_grid, ("decay",)),
)


@checked
@passes_on(_learn)
def nnet(
    formula: Any,
    data: Any = None,
    *,
    size: Count,
    subset: PerRow | None = None,
    weights: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
    env: Mapping[str, Any] | None = None,
    **parameters: Any,
) -> SingleLayerNetwork | TargetNetwork:
    """A neural network with one hidden layer.

    As in R, nothing is scaled, so scale the predictors first or use `mlp`. Training starts from
    random weights, and different seeds can end in different fits.

    Parameters
    ----------
    size
        The number of hidden units. More can follow more intricate shapes, and noise.
    decay
        The penalty on squared weights. A little, such as 0.01, gives a smoother and steadier fit.
    linout
        Whether the output is linear, as a numeric response outside 0 to 1 needs. By default `nnet`
        has a logistic one.
    rang
        The starting weights are drawn between -rang and rang.
    abstol
        Training stops when the loss falls below this.
    reltol
        Training stops when a step lowers the loss by less than this share.
    trace
        Whether to print the loss as training goes on, as `nnet` does by default.

    Returns
    -------
    SingleLayerNetwork or TargetNetwork
        `predict` gives the outputs, and with type="class" the labels. A response of several columns
        gives a network with an output for each, which can only print and predict.

    Notes
    -----
    In R: `nnet`, of the nnet package.

    See Also
    --------
    mlp : Scales the data for you, and can have more layers.
    tune : Chooses `size` and `decay`.

    References
    ----------
    Venables and Ripley (2002), Modern Applied Statistics with S, chapter 8.

    Examples
    --------
    >>> nnet("Species ~ .", data("iris"), size=2, trace=False, seed=1)
    a 4-2-3 network with 19 weights
    ...
    """
    framing = {"subset": subset, "weights": weights, "na_action": na_action, "env": env}
    parameters |= {name: value for name, value in framing.items() if value is not None}
    has_targets = isinstance(data, pd.DataFrame | np.ndarray) and data.ndim == 2 and data.shape[1] > 1
    if has_targets and not isinstance(formula, str):
        return _of_targets(formula, data, size, **parameters)
    return NNET.fit_either(formula, data, size=size, **parameters)
