"""A feed-forward network on one flat vector of weights, and ways to train it (Rumelhart and others, 1986).

The weights run unit by unit, each with its bias first, which is the order of R's nnet and neuralnet.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlearn.arrays import Floats

Objective = Callable[[Floats], tuple[float, Floats]]

_ROWS_IN_CACHE = 4096


def _logistic(z: Floats) -> Floats:
    from scipy.special import expit

    return expit(z)


def _saturating(z: Floats) -> Floats:
    """nnet's logistic function, which is exactly 0 or 1 beyond 15."""
    return np.where(np.abs(z) > 15, z > 0, _logistic(z))


def _softmax(z: Floats) -> Floats:
    shares = np.exp(z - z.max(axis=0))
    return shares / shares.sum(axis=0)


# Each activation, which may overwrite its input, and its slope in terms of its own output.
ACTIVATIONS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "logistic": (_logistic, lambda a: a * (1 - a)),
    "saturating": (_saturating, lambda a: a * (1 - a)),
    "tanh": (lambda z: np.tanh(z, out=z), lambda a: 1 - a * a),
    "relu": (lambda z: np.maximum(z, 0, out=z), lambda a: a > 0),
    "linear": (lambda z: z, lambda _: 1),
    "softmax": (_softmax, lambda _: 1),
}


@dataclass(frozen=True)
class Network:
    """`sizes` counts the units from inputs to outputs.

    The loss is cross-entropy, or else `squares` times the squared error. Data have a column for each observation.
    """

    sizes: tuple[int, ...]
    hidden: str
    output: str
    entropy: bool
    squares: float = 1

    @property
    def weight_count(self) -> int:
        return sum((inputs + 1) * units for inputs, units in itertools.pairwise(self.sizes))

    def layers(self, weights: Floats) -> list[Floats]:
        """Views of the weights, with a row for each unit."""
        shapes = [(units, inputs + 1) for inputs, units in itertools.pairwise(self.sizes)]
        ends = itertools.accumulate(a * b for a, b in shapes)
        return [weights[end - a * b : end].reshape(a, b) for (a, b), end in zip(shapes, ends, strict=True)]

    def forward(self, weights: Floats, x: Floats) -> list[Floats]:
        """The inputs, then the outputs of each layer."""
        outputs, layers = [x], self.layers(weights)
        for depth, layer in enumerate(layers, 1):
            activate = ACTIVATIONS[self.output if depth == len(layers) else self.hidden][0]
            sums = layer[:, 1:] @ outputs[-1]
            sums += layer[:, :1]
            outputs.append(activate(sums))
        return outputs

    def loss(
        self, weights: Floats, x: Floats, y: Floats, case_weights: Floats | float = 1.0, decay: float = 0
    ) -> tuple[float, Floats]:
        """The summed loss plus `decay` times the squared weights, and its gradient by back-propagation."""
        *inputs, out = self.forward(weights, x)
        delta = (out - y) * case_weights
        if not self.entropy:
            value = self.squares * np.vdot(delta, out - y)
            delta = 2 * self.squares * delta * ACTIVATIONS[self.output][1](out)
        else:
            logs = y * np.log(np.maximum(out, 1e-80))
            if self.output != "softmax":
                logs += (1 - y) * np.log(np.maximum(1 - out, 1e-80))
            value = -np.sum(logs * case_weights)
        gradient = 2 * decay * weights
        for layer, part, below in reversed(list(zip(self.layers(weights), self.layers(gradient), inputs, strict=True))):
            part[:, 0] += delta.sum(axis=1)
            part[:, 1:] += delta @ below.T
            if below is not x:
                delta = np.dot(layer[:, 1:].T, delta)  # which, unlike @, is quick for one output too
                for start in range(0, delta.shape[1], _ROWS_IN_CACHE):
                    run = np.s_[:, start : start + _ROWS_IN_CACHE]
                    delta[run] *= ACTIVATIONS[self.hidden][1](below[run])
        return float(value + decay * weights @ weights), gradient


def resilient(
    objective: Objective, weights: Floats, threshold: float, most: int, record: Callable[[float], None]
) -> tuple[Floats, float]:
    """Riedmiller and Braun's (1993) Rprop, with backtracking. Returns the weights and the steepest slope there."""
    rates, last = np.full(len(weights), 0.1), np.zeros(len(weights))
    for step in range(most):
        value, gradient = objective(weights)
        record(value)
        steepest = float(np.abs(gradient).max())
        if steepest <= threshold or step == most - 1:
            break
        signs = np.sign(gradient)
        turned = last * signs < 0
        rates = np.where(last * signs > 0, np.minimum(rates * 1.2, 0.1), rates)
        weights = weights + rates * np.where(turned, last, -signs)
        rates, last = np.where(turned, np.maximum(rates / 2, 1e-10), rates), np.where(turned, 0, signs)
    return weights, steepest


def adam(
    network: Network,
    weights: Floats,
    data: tuple[Floats, Floats, Floats],
    decay: float,
    epochs: int,
    seed: int,
    record: Callable[[float], None],
) -> tuple[Floats, bool]:
    """Kingma and Ba's (2015) mini-batch descent. An epoch that gains little halves the rate; five such end it."""
    random, rows, batch = np.random.default_rng(seed), len(data[2]), 256
    mean, square, rate, best, step = np.zeros(len(weights)), np.zeros(len(weights)), 0.02, np.inf, 0
    for _ in range(epochs):
        order, total = random.permutation(rows), 0.0
        x, y, case_weights = (part.take(order, axis=-1) for part in data)
        for start in range(0, rows, batch):
            part, step = slice(start, start + batch), step + 1
            value, gradient = network.loss(weights, x[:, part], y[:, part], case_weights[part], decay * batch / rows)
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            weights = weights - rate / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
            total += value
        record(total)
        if total > 0.997 * best:
            rate /= 2
        best = min(best, total)
        if rate < 0.02 / 2**4.5:
            return weights, True
    return weights, False
