"""A multi-layer perceptron that works with its defaults: it scales its data, and picks its own decay."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np

from rlearn.arguments import Count, NonNegative, checked, passes_on
from rlearn.arrays import PerRow
from rlearn.core.method import Method
from rlearn.core.model import call_block
from rlearn.core.request import SUPERVISED, Training
from rlearn.core.tuning import Tuning
from rlearn.engines.network import Network, adam
from rlearn.models.neural.base import NetworkModel, examples, recording
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number
from rlearn.running import one_blas_thread


@record
class MultilayerPerceptron(NetworkModel):
    """A network on standardised inputs, as `mlp` returns it."""

    decay: float

    def blocks(self) -> Iterator[Block]:
        yield call_block(self.call)
        yield f"A {self._shape()}: {self.network.hidden} units, decay {format_number(self.decay, 3)}."
        scaled = "predictors and the response" if self.task == "regression" else "predictors"
        yield f"The {scaled} are standardised."
        ending = "Converged after" if self.converged else "Stopped at the limit of"
        yield f"{ending} {len(self.losses)} iterations, with a loss of {format_number(self.value, 4)}."

    def _details(self) -> Iterator[Block]:
        if self.task == "regression":
            yield f"Training RMSE: {np.sqrt(np.nanmean(self.residuals() ** 2)):.4g}"
        else:
            yield f"Training accuracy: {np.mean(self.class_codes_for(self.frame) == self.training.outcome.codes):.4g}"


def _learn(
    training: Training,
    *,
    hidden: Any = 10,
    activation: Literal["tanh", "relu", "logistic"] = "tanh",
    decay: NonNegative | None = None,
    maxit: Count = 300,
    optimiser: Literal["lbfgs", "adam"] = "lbfgs",
    seed: Seed | None = None,
) -> MultilayerPerceptron:
    from scipy.optimize import minimize

    x, y, sizes = examples(training, hidden)
    rows, regression, random = x.shape[1], training.task == "regression", stream(seed)
    x_scale = x.mean(axis=1), np.where(np.ptp(x, axis=1) > 0, x.std(axis=1), 1)
    y_scale = (y.mean(), y.std() or 1) if regression else (0, 1)
    given = training.frame.weights
    case_weights = np.ones(rows) if given is None else given / given.mean()
    data = np.ascontiguousarray(((x.T - x_scale[0]) / x_scale[1]).T), (y - y_scale[0]) / y_scale[1], case_weights
    for_classes = "softmax" if len(y) > 1 else "logistic"
    network = Network(sizes, activation, "linear" if regression else for_classes, not regression)
    decay = min(0.1, rows / 1000) if decay is None else decay  # any more, and four rows of XOR could not outweigh it
    weights = 2 * random.uniform(network.weight_count) - 1
    for layer in network.layers(weights):
        layer *= np.sqrt(6 / sum(layer.shape))  # Glorot and Bengio (2010)
    losses: list[float] = []
    with recording(losses, maxit, "mlp") as record_loss, one_blas_thread():
        if optimiser == "adam":
            weights, converged = adam(network, weights, data, decay, maxit, random.integer_seed(), record_loss)
        else:
            found = minimize(
                network.loss,
                weights,
                (*data, decay),
                "L-BFGS-B",
                jac=True,
                callback=lambda intermediate_result: record_loss(intermediate_result.fun),
                options={"maxiter": maxit, "ftol": 1e-6},
            )
            weights, converged, losses = found.x, found.nit < maxit, losses or [found.fun]
    return MultilayerPerceptron(
        training=training,
        network=network,
        wts=weights,
        losses=np.array(losses),
        converged=converged,
        decay=decay,
        x_scale=x_scale,
        y_scale=y_scale,
    )


def _grid(_: Training, length: int) -> dict[str, Any]:
    return {"hidden": 2 ** (1 + np.arange(min(length, 6))), "decay": np.geomspace(0.01, 1, length)}


MLP = Method(
    "mlp",
    "Multi-Layer Perceptron",
    _learn,
    SUPERVISED,
    ("weights", "contrasts"),
    tuning=Tuning(_grid, ("decay",)),
    updating="rlearn.models.neural.online:more_steps",
)


@checked
@passes_on(_learn)
def mlp(
    formula: Any,
    data: Any = None,
    hidden: Any = 10,
    *,
    subset: PerRow | None = None,
    weights: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
    env: Mapping[str, Any] | None = None,
    **parameters: Any,
) -> MultilayerPerceptron:
    """A neural network that works with its defaults, for classes or for a numeric response.

    Each layer of hidden units bends weighted sums of the layer before. The predictors, and a
    numeric response, are standardised for you. Training starts from random weights, so give a
    `seed` to repeat a fit.

    Parameters
    ----------
    activation
        The curve that each hidden unit applies.
    decay
        The penalty on squared weights. A larger one gives a smoother fit. By default 0.1, or less
        below 100 rows.
    optimiser
        "lbfgs" trains on all rows at once. "adam" takes small batches, which suits many rows.

    Returns
    -------
    MultilayerPerceptron
        `predict` gives its labels or values, and with type="prob" the probabilities of the classes.

    Notes
    -----
    In R: the nearest is `nnet` on scaled data, which has one hidden layer.

    See Also
    --------
    nnet, neuralnet : Networks that give R's numbers.
    tune : Chooses the size and the decay.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, chapter 11.

    Examples
    --------
    >>> gate = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}
    >>> predict(mlp("a != b ~ a + b", gate, seed=1)).tolist()
    [False, True, True, False]
    """
    framing = {"subset": subset, "weights": weights, "na_action": na_action, "env": env}
    return MLP.fit_either(formula, data, hidden=hidden, **parameters, **framing)
