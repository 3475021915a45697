"""Earlier values of a series as predictors."""

import numpy as np
import pandas as pd

from rlearn.errors import FormulaError, LimitError
from rlearn.formula.times import refuse_disorder, times_of
from rlearn.language.values import Vector, check_lengths, matrix_of
from rlearn.syntax.nodes import Call, Node, walk

MAX_LAGS = 1_000


def lag(x: Vector, k: Vector | None = None, *, by: Vector | None = None) -> Vector:
    """The value `k` rows earlier, within the series that `by` tells apart. Several `k` give a column each."""
    steps = np.ones(1) if k is None else k.numbers()
    if not len(steps) or not ((steps >= 1) & (steps % 1 == 0)).all():
        raise FormulaError("a lag must be a whole number from 1. Anything less would look at the future.")
    if len(steps) > MAX_LAGS:
        raise LimitError(f"that is {len(steps):,} lags; the limit is {MAX_LAGS:,}.")
    if x.size != x.rows:
        raise FormulaError("lag needs one column.")
    series = pd.Series(x.numbers())
    if by is not None:
        check_lengths(x, by)
        series = series.groupby(np.broadcast_to(by.coded()[0], x.size))
    columns = np.array([series.shift(int(min(step, x.size))) for step in steps])
    return Vector(columns) if len(steps) == 1 else matrix_of(columns.T, columns=[str(int(step)) for step in steps])


def check_clock(data: pd.DataFrame | None, by: Vector | None) -> None:
    if data is not None and len(data) and not data.attrs.get("simulated") and (times := times_of(data)) is not None:
        for _, part in times.groupby(np.zeros(len(data)) if by is None else by.coded()[0]):
            refuse_disorder(part)


def lags_in(node: Node) -> list[Call]:
    return [part for part in walk(node) if isinstance(part, Call) and part.function == "lag"]
