"""The variables of a plot's formula, such as `y ~ x | a * b`."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlearn.core.scope import Scope
from rlearn.describe.inputs import same_length, variables
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Evaluator
from rlearn.formula.variables import Factor, as_factor, to_pandas
from rlearn.language.registry import VOCABULARY, normal
from rlearn.language.values import Vector, vec
from rlearn.r.exchange import to_frame, to_series
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Binary, Unary
from rlearn.syntax.parser import parse


class Conditioned(NamedTuple):
    """The columns before `~`, after it, and after `|`, each named by its source."""

    left: list[pd.Series]
    right: list[pd.Series]
    given: list[pd.Series]


def table_of(data: Any) -> pd.DataFrame | None:
    return None if data is None else to_frame(data)


def among_columns(masked: Any, data: Any) -> Any:
    """The value of an argument that may name the columns of `data`."""
    if not callable(masked):
        return masked
    return VOCABULARY["with"].function(pd.DataFrame() if data is None else normal(to_frame(data)), masked)


def rows_kept(subset: Any, data: Any, count: int) -> np.ndarray:
    """The positions that `subset=` chooses."""
    from rlearn.language.indexing import at

    positions = Vector(np.arange(count))
    chosen = positions if subset is None else vec(at(positions)[among_columns(subset, data)])
    return chosen.numbers()[~chosen.missing()].astype(int)


def formula_frame(formula: str, data: Any, subset: Any = None) -> pd.DataFrame:
    """The complete rows of a formula's variables, with the response first."""
    rows = None if subset is None else vec(among_columns(subset, data))
    if rows is not None and rows.kind != "logical" and data is not None:
        data, rows = to_frame(data).iloc[rows_kept(rows, None, len(to_frame(data)))], None
    return variables(formula, table_of(data), None if rows is None else rows.values == 1).to_pandas()


def _parts(node: Any, operators: tuple[str, ...]) -> list[Any]:
    if isinstance(node, Binary) and node.operator in operators:
        return [*_parts(node.left, operators), node.right]
    return [] if node is None else [node]


def conditioned(formula: str, data: Any, subset: Any = None) -> Conditioned:
    """The columns are indexed by the positions of the rows that `subset` keeps."""
    tree = parse(formula)
    left, right, given = None, tree, None
    if isinstance(tree, Binary) and tree.operator == "~":
        left, right = tree.left, tree.right
    elif isinstance(tree, Unary):
        right = tree.operand
    if isinstance(right, Binary) and right.operator == "|":
        given = right.right
        right = right.left
    evaluator = Evaluator(None if data is None else as_frame(to_frame(data)), {}, Scope.capture())

    def column(node: Any) -> pd.Series:
        value = evaluator.value(node)
        values = pd.Series(to_pandas(as_factor(value) if isinstance(value, Factor) else value))
        return values.reset_index(drop=True).rename(deparse(node))

    sides = (_parts(left, ("+",)), _parts(right, ("+",)), _parts(given, ("+", "*")))
    columns = [[column(node) for node in side] for side in sides]
    same_length(**{str(part.name): part for side in columns for part in side})
    rows = rows_kept(subset, data, len(columns[1][0]))
    return Conditioned(*([part.iloc[rows] for part in side] for side in columns))


def is_discrete(column: pd.Series) -> bool:
    return column.dtype.kind not in "fiuM"


def as_groups(values: Any) -> pd.Series:
    """A categorical column with R's order of levels, and none unused."""
    factor = VOCABULARY["factor"].function(normal(values))
    return to_series(vec(factor)).reset_index(drop=True)
