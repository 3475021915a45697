"""From a model frame to the arrays that a tree is grown on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Booleans, Floats, Integers
from rlearn.core.request import Training
from rlearn.engines.cart.criteria import Impurity, Means
from rlearn.errors import ArgumentError, DataError, FormulaError, LimitError
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, Logical, Matrix

MOST_LEVELS_SEARCHED = 20
MOST_CLASSES = 500


@dataclass(frozen=True)
class Variable:
    name: str
    levels: tuple[str, ...] = ()
    ordered: bool = False
    logical: bool = False


def predictors(frame: ModelFrame) -> tuple[tuple[Variable, ...], Floats]:
    """The variables, and a line of numbers for each. A factor gives its codes."""
    if not frame.terms.terms:
        raise FormulaError('A tree needs at least one predictor, as in "y ~ x".')
    if any(len(term) > 1 for term in frame.terms.terms):
        raise FormulaError("Trees cannot handle interaction terms. They find interactions themselves: join with +.")
    variables, lines = [], []
    for (label,) in frame.terms.terms:
        value = frame.columns[label]
        name = label[1:-1] if label[0] == label[-1] == "`" else label
        if isinstance(value, Factor):
            variables.append(Variable(name, value.levels, value.kind == "ordered"))
            lines.append(np.where(value.codes < 0, np.nan, value.codes))
        elif isinstance(value, Matrix):
            variables += [Variable(name + part) for part in value.names] if len(value.names) > 1 else [Variable(name)]
            lines += list(value.values.T)
        else:
            variables.append(Variable(name, logical=isinstance(value, Logical)))
            lines.append(value.values if isinstance(value, Logical) else value)
    return tuple(variables), np.array(lines, dtype=float)


def without_rows(training: Training, incomplete: Booleans) -> Training:
    """Leave out rows for their missing values."""
    if incomplete.all():
        raise DataError("Every row has a missing predictor, so there is nothing to grow a tree on.")
    if not incomplete.any():
        return training
    frame = training.frame.take(np.flatnonzero(~incomplete))
    return training.with_frame(replace(frame, n_missing=frame.n_missing + int(incomplete.sum())))


def unordered_levels(variables: tuple[Variable, ...], classes: int) -> Integers:
    """How many levels each variable has to make sets of."""
    counts = np.array([0 if variable.ordered else len(variable.levels) for variable in variables])
    if classes > 2 and counts.max() > MOST_LEVELS_SEARCHED:
        raise LimitError(
            f"{variables[counts.argmax()].name} has {counts.max():,} levels. With more than two classes every set of "
            f"levels is tried, so at most {MOST_LEVELS_SEARCHED} are allowed. Merge levels, order them, or drop it."
        )
    return counts


def response_and_weights(training: Training) -> tuple[np.ndarray, Floats]:
    """The numbers or class codes to predict, and each row's weight."""
    weights = np.ones(len(training.frame)) if training.frame.weights is None else training.frame.weights.astype(float)
    if not weights.any():
        raise DataError("Every weight is zero, so there is nothing to grow a tree on.")
    if training.task == "regression":
        return np.array(training.y, dtype=float), weights
    classes = len(training.outcome.levels)
    if classes > MOST_CLASSES:
        raise LimitError(f"The response has {classes:,} classes; a tree takes {MOST_CLASSES}. Is it a measurement?")
    return training.outcome.codes.astype(np.intp), weights


def criterion_of(training: Training, parms: Mapping[str, Any] | None) -> Means | Impurity:
    y, weights = response_and_weights(training)
    if training.task == "regression":
        if parms is not None:
            raise ArgumentError('parms is for classification trees. Leave it out, or use method="class".')
        return Means(y, weights)
    if not isinstance(parms, Mapping | None):
        raise ArgumentError('parms must be a dict such as {"split": "information", "prior": [0.5, 0.5]}.')
    given = {choose("Each name in parms", name, ("prior", "loss", "split")): v for name, v in (parms or {}).items()}
    classes = len(training.outcome.levels)
    prior = per_class(given.get("prior", np.bincount(y, weights, classes) / weights.sum()), (classes,), "prior")
    loss = per_class(given.get("loss", 1 - np.eye(classes)), (classes, classes), "loss")
    if abs(prior.sum() - 1) > 1e-8:
        raise ArgumentError(f"The prior must sum to 1, not {prior.sum():g}.")
    if loss.diagonal().any() or not loss.sum(axis=1).all():
        raise ArgumentError("The loss matrix needs zeros on its diagonal, and a positive loss in every row.")
    split = choose("split", given.get("split", "gini"), ("gini", "information"))
    return Impurity(y, weights, prior, loss, split == "information")


def per_class(value: Any, shape: tuple[int, ...], name: str) -> Floats:
    """A prior or a loss matrix, checked."""
    try:
        numbers = np.array(value, dtype=float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != shape or not (np.isfinite(numbers) & (numbers >= 0)).all():
        size = " by ".join(map(str, shape))
        raise ArgumentError(f"With {shape[0]} classes, the {name} must be {size} finite numbers, none negative.")
    return numbers
