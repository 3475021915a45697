"""The value of a mapping: a formula's expression, which in a port may also work on text, factors and dates."""

from typing import Any

import pandas as pd

from rlearn.formula.evaluate import Evaluator
from rlearn.formula.variables import Factor, as_factor, to_pandas, to_variable
from rlearn.language.frames import from_column, to_column
from rlearn.language.registry import VOCABULARY, is_for_mappings, normal
from rlearn.language.values import Vector, vec
from rlearn.syntax.nodes import Call, Field, Name, Node


def _is_port_call(node: Node) -> bool:
    return isinstance(node, Call) and is_for_mappings(node.function)


class MappingEvaluator(Evaluator):
    """A formula reads a date as a number. The functions that only ports have are given it as a date."""

    def column(self, node: Node) -> Any:
        if not _is_port_call(node):
            value = self.value(node)
        elif (result := self._evaluate(node)).is_time:
            return pd.Series(to_column(result)).array
        else:
            value = to_variable(result)
        return to_pandas(as_factor(value) if isinstance(value, Factor) else value)

    def _evaluate(self, node: Node) -> Vector:
        if not (isinstance(node, Call) and _is_port_call(node)):
            return super()._evaluate(node)
        given = [(name, normal(self._argument(value))) for name, value in node.arguments if value is not None]
        unnamed = [value for name, value in given if name is None]
        named = {name: value for name, value in given if name is not None}
        return vec(VOCABULARY[node.function].function(*unnamed, **named))

    def _argument(self, node: Node) -> Vector:
        source = self._source(node) if isinstance(node, Name | Field) else None
        return from_column(source) if isinstance(source, pd.Series) else self._evaluate(node)
