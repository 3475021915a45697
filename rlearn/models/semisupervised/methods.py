"""Self-training, and label spreading."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from rlearn.arguments import Count, Level, Range
from rlearn.arrays import Floats
from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel
from rlearn.core.request import Training
from rlearn.errors import ArgumentError, FormulaError, counted, distinct_warnings
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor
from rlearn.models.registry import DEFAULTS, find_method
from rlearn.models.semisupervised.base import SemiSupervisedModel, as_guesses, together, unlabelled
from rlearn.random.stream import Seed, private_stream
from rlearn.report.base import record


@record
class SelfTrained(SemiSupervisedModel):
    """`base` is the last fit, to the labelled rows and those that it came to trust."""

    base: SupervisedModel
    rounds: int

    def _how(self) -> str:
        return f"by {self.base.method} in {counted(self.rounds, 'round')}"

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        return self.base.probabilities_for(frame)


def _self_training(
    training: Training,
    *,
    base: str = DEFAULTS["self-training"],
    base_parameters: Mapping[str, Any] | None = None,
    threshold: Annotated[float, Range(0, 1)] = 0.8,
    rounds: Count = 10,
    seed: Seed | None = None,
) -> SelfTrained:
    """A classifier that also learns from rows whose class is missing. It labels those that it is sure
    of, adds them to its training rows, and fits again.

    Parameters
    ----------
    base
        The method of the classifier.
    base_parameters : dict
        Its parameters, such as {"k": 3}.
    threshold
        The probability at which a guess is trusted. A higher one adds fewer rows, and fewer
        mistakes.
    rounds
        The most times to add guesses and fit again.
    """
    method, rest = find_method(base), unlabelled(training)
    if "classification" not in method.tasks or method in (SELF_TRAINING, LABEL_SPREADING):
        raise ArgumentError(f"base must be a supervised classifier, and {base!r} is not.")
    if not isinstance(base_parameters, Mapping | None):
        raise ArgumentError('base_parameters must be a dict such as {"k": 3}.')
    request = replace(training.request, method=method, arguments={}, spelled={}).changed(**base_parameters or {})
    whole, levels = together(training.frame, rest), training.outcome.levels
    codes = np.append(training.outcome.codes, np.full(len(rest), -1))
    with private_stream(seed), distinct_warnings():
        for done in range(rounds + 1):
            known, unknown = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
            trusted = replace(whole, response=Factor(codes, levels)).take(known)
            model = replace(training, request=request, frame=trusted).learn()
            if done == rounds or not len(unknown):
                break
            shares = model.probabilities_for(whole.take(unknown))
            sure = shares.max(axis=1) >= threshold
            if not sure.any():
                break
            codes[unknown[sure]] = shares.argmax(axis=1)[sure]
    guessed = as_guesses(training, rest, codes[len(training.frame) :])
    return SelfTrained(training=training, base=model, rounds=done, guessed=guessed)


@record
class SpreadLabels(SemiSupervisedModel):
    """A new row gets the mean of the `shares` of its nearest `points`."""

    points: Floats
    shares: Floats
    x_scale: Floats | float
    neighbours: int

    def _how(self) -> str:
        return f"over {counted(self.neighbours, 'neighbour')}"

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=self.neighbours).fit(self.points)
        nearest = search.kneighbors(frame.matrix("one_hot", "C") / self.x_scale, return_distance=False)
        return self.shares[nearest].mean(axis=1)


def _label_spreading(
    training: Training, *, neighbours: Count = 7, alpha: Level = 0.8, scale: bool = False
) -> SpreadLabels:
    """A classifier that also learns from rows whose class is missing. Each row is linked to its
    nearest ones, and the known labels spread along the links.

    Parameters
    ----------
    neighbours
        How many rows each is linked to.
    alpha
        How much a row follows its neighbours, rather than its own first label.
    scale
        Whether to standardise the columns first, so that their units do not affect the distances.
    """
    from sklearn.neighbors import kneighbors_graph
    from sklearn.semi_supervised import LabelSpreading

    rest = unlabelled(training)
    x = together(training.frame, rest).matrix("one_hot", "C")
    if not x.shape[1]:
        raise FormulaError("Label spreading needs at least one predictor.")
    x_scale = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1) if scale else 1.0
    x = x / x_scale
    neighbours = min(neighbours, len(x) - 1)
    graph = kneighbors_graph(x, neighbours)
    spreading = LabelSpreading(lambda *_: graph.maximum(graph.T), alpha=alpha, max_iter=10_000, tol=1e-6)
    shares = spreading.fit(x, np.append(training.outcome.codes, np.full(len(rest), -1))).label_distributions_
    reached = shares.sum(axis=1) > 0.5  # an island of the graph may have no label
    guessed = as_guesses(training, rest, np.where(reached, shares.argmax(axis=1), -1)[len(training.frame) :])
    shares = np.pad(shares, ((0, 0), (0, len(training.outcome.levels) - shares.shape[1])))
    shares[:, [*spreading.classes_, *np.setdiff1d(range(shares.shape[1]), spreading.classes_)]] = shares.copy()
    return SpreadLabels(
        training=training,
        points=x[reached],
        shares=shares[reached],
        x_scale=x_scale,
        neighbours=min(neighbours, int(reached.sum())),
        guessed=guessed,
    )


SELF_TRAINING = Method("self_training", "Self-training", _self_training, ("classification",), (), uses_unlabelled=True)
LABEL_SPREADING = Method(
    "label_spreading", "Label spreading", _label_spreading, ("classification",), (), uses_unlabelled=True
)
