"""A nonlinear formula: which of its names are parameters, and its value at any of theirs."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rlearn.arrays import Floats
from rlearn.core.request import Request
from rlearn.errors import ArgumentError, FormulaError, counted, listing
from rlearn.formula.calling import Bound, bind, entry_for
from rlearn.formula.evaluate import Evaluator, Memory, naming
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Formula, Terms
from rlearn.formula.variables import Value, as_vector
from rlearn.language.values import Vector
from rlearn.models.nonlinear.self_starting import CURVES
from rlearn.syntax.deparse import deparse, quote_name
from rlearn.syntax.nodes import Call, Field, Index, Name, Node, children, names_in
from rlearn.syntax.parser import parse

_EXAMPLE = 'nls("y ~ a * exp(b * x)", data, start={"a": 1, "b": 0.1})'


@dataclass(frozen=True, eq=False, repr=False)
class CurveFormula(Formula):
    """A formula whose right side is arithmetic. Its terms are its `variables`, which have a value for each row."""

    parameters: tuple[str, ...]
    variables: dict[str, Node]
    constants: dict[str, Value]

    def terms(self, columns: Sequence[str] | None = None) -> Terms:  # noqa: ARG002
        return Terms(self, dict(self.variables), tuple(zip(self.variables)), offsets=(), intercept=False)

    def updated(self, change: Formula) -> Formula:
        """A dot stands for a whole side."""
        left = self.left if change.left in (None, Name(".")) else change.left
        return Formula(left, self.right if change.right == Name(".") else change.right)


def self_starting_arguments(call: Call) -> list[Node]:
    """The input and then the parameters, which may be given by position or by name."""
    bound = bind(entry_for(call), call.arguments)
    return [bound.named[formal] for formal in inspect.signature(CURVES[call.function].curve).parameters]


def _parameters(right: Node, start: Mapping[str, Any] | None) -> tuple[str, ...]:
    if start:
        if unused := [name for name in start if name not in names_in(right)]:
            raise ArgumentError(f"start has the parameter {unused[0]!r}, which the right of the formula does not use.")
        return tuple(start)
    if isinstance(right, Call) and right.function in CURVES:
        arguments = self_starting_arguments(right)[1:]
        names = [node.name for node in arguments if isinstance(node, Name)]
        if len(set(names)) == len(arguments):
            return tuple(names)
    raise ArgumentError(
        f"nls needs a first guess for each parameter, as in {_EXAMPLE}, or a self-starting curve: {listing(CURVES)}."
    )


def _inputs(node: Node, parameters: Sequence[str]) -> Iterator[Node]:
    """The names, and parts of names such as `d$x`, that are not parameters."""
    if isinstance(node, Name | Field | Index) and not set(names_in(node)) & set(parameters):
        yield node
    else:
        for child in children(node):
            yield from _inputs(child, parameters)


def read_curve(request: Request) -> Formula:
    """The request's formula, with its names told apart."""
    formula, data, start = request.formula, request.data, request.arguments.get("start")
    if not isinstance(start, Mapping | None):
        raise ArgumentError(f"start must be a dict of first guesses, as in {_EXAMPLE}.")
    if formula.left is None:
        return formula
    parameters = _parameters(formula.right, start)
    evaluator = Evaluator(data, request.env, request.scope or {})
    if isinstance(formula, CurveFormula) and formula.parameters == parameters:
        given = [label for label in formula.constants if request.env.keys() >= set(names_in(parse(label)))]
        return replace(formula, constants=formula.constants | {label: evaluator.value(parse(label)) for label in given})
    rows = len(evaluator.value(formula.left))
    variables, constants = {}, {}
    for node in _inputs(formula.right, parameters):
        try:
            value = evaluator.value(node)
        except FormulaError as error:
            raise FormulaError(f"{error} If it is a parameter, give it a value in start.") from None
        if len(value) == rows:
            variables[deparse(node)] = node
        else:
            constants[deparse(node)] = value
    return CurveFormula(formula.left, formula.right, parameters, variables, constants)


class _CurveEvaluator(Evaluator):
    """Evaluates on values that are already read."""

    def __init__(self, values: dict[str, Value], memory: Memory) -> None:
        super().__init__(None, memory.functions, {})
        self._values, self.memory = values, memory

    def _apply(self, bound: Bound, key: str) -> Vector:
        """A search may try a point at which `log` has no value. That loses no rows, so it gets no warning."""
        if bound.entry.pure == "by row" and bound.entry.name != "lag":
            return bound.call(self._evaluate)
        return super()._apply(bound, key)

    def numbers(self, node: Node) -> Floats:
        with np.errstate(all="ignore"):
            return as_vector(self._stored(node))


@dataclass(frozen=True, eq=False)
class Curve:
    """The right side of a formula as a function. `sizes` counts the values of each parameter, which may be a vector.

    `memory` holds the user's functions, and what parts such as `mean(x)` came to on the training rows.
    """

    formula: CurveFormula
    sizes: tuple[int, ...]
    memory: Memory

    @property
    def names(self) -> list[str]:
        """R's names of the coefficients."""
        pairs = zip(self.formula.parameters, self.sizes, strict=True)
        return [name if size == 1 else f"{name}{place + 1}" for name, size in pairs for place in range(size)]

    def evaluator(self, frame: ModelFrame, point: Floats) -> _CurveEvaluator:
        values, end = self.formula.constants | frame.columns, 0
        for name, size in zip(self.formula.parameters, self.sizes, strict=True):
            values[quote_name(name)] = point[end : end + size]
            end += size
        return _CurveEvaluator(values, replace(self.memory, learned=dict(self.memory.learned)))

    def at(self, frame: ModelFrame, point: Floats) -> Floats:
        values = self.evaluator(frame, point).numbers(self.formula.right)
        if len(values) not in (1, len(frame)):
            raise FormulaError(f"The right of the formula gives {counted(len(values), 'value')}, not one for each row.")
        return values if len(values) == len(frame) else np.full(len(frame), values[0])

    def trained(self, frame: ModelFrame, point: Floats) -> "Curve":
        """With what the parts that have no parameters learn from these rows."""
        evaluator, parameters = self.evaluator(frame, point), set(self.formula.parameters)
        with naming(deparse(self.formula.right)):
            evaluator.numbers(self.formula.right)
        learned = evaluator.memory.learned
        kept = {key: value for key, value in learned.items() if parameters.isdisjoint(names_in(parse(key)))}
        return replace(self, memory=replace(self.memory, learned=kept))
