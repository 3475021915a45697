"""The rows that `subset=` chooses. An R expression counts from 1, and Python's own positions from 0."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.errors import ArgumentError, DataError, suggest, warn
from rlearn.formula.evaluate import naming
from rlearn.formula.frame import of_length
from rlearn.formula.variables import Factor, Logical, Value, as_vector


class Choice(NamedTuple):
    """`unknown` counts the picks that are NA, which R reports as incomplete rows.

    `not_refused` has the `positions` and, among them, the rows in which a condition is NA.
    """

    positions: Integers
    not_refused: Integers
    unknown: int = 0


def chosen_rows(subset: Value, index: pd.Index, is_expression: bool) -> Choice:
    with naming("subset"):
        if isinstance(subset, Factor):
            choice = _by_name(subset, index)
        elif isinstance(subset, Logical):
            choice = _by_condition(subset, len(index), is_expression)
        elif is_expression:
            choice = _from_one(np.trunc(as_vector(subset)), len(index))
        else:
            choice = _from_zero(as_vector(subset), len(index))
    if not len(choice.positions):
        raise DataError("subset selects no rows.")
    return choice


def _by_condition(condition: Logical, rows: int, is_expression: bool) -> Choice:
    if is_expression and 0 < len(condition) < rows and rows % len(condition) == 0:
        condition = condition[np.arange(rows) % len(condition)]
    flags = as_vector(of_length(condition, rows, "subset"))
    return Choice(np.flatnonzero(flags == 1), np.flatnonzero(flags != 0), int(np.isnan(flags).sum()))


def _by_name(names: Factor, index: pd.Index) -> Choice:
    if index.inferred_type != "string" or not index.is_unique:
        raise ArgumentError("text picks rows by name, and the data have no distinct row names. Give a condition.")
    wanted = names.strings()[names.codes >= 0]
    positions = index.get_indexer(wanted)
    if (positions < 0).any():
        absent = wanted[positions.argmin()]
        raise ArgumentError(f"there is no row named {absent!r}.{suggest(absent, index[:1000])}")
    return Choice(positions, positions, len(names) - len(wanted))


def _from_one(numbers: Floats, rows: int) -> Choice:
    if (numbers == 0).any():
        warn("subset is an R expression, which counts rows from 1, so its 0 picks no row.")
        numbers = numbers[numbers != 0]
    if (numbers < 0).all() and len(numbers):
        others = np.flatnonzero(~np.isin(np.arange(1, rows + 1), -numbers))
        return Choice(others, others)
    if (numbers < 0).any():
        raise ArgumentError("negative positions cannot be mixed with positive or missing ones.")
    known = numbers[numbers <= rows].astype(np.intp) - 1
    return Choice(known, known, len(numbers) - len(known))


def _from_zero(numbers: Floats, rows: int) -> Choice:
    if not ((numbers >= 0) & (numbers < rows) & (numbers == np.trunc(numbers))).all():
        raise ArgumentError(f"give True or False for each row, or positions from 0 to {rows - 1}.")
    positions = numbers.astype(np.intp)
    return Choice(positions, positions)
