"""Earlier values of a series as predictors."""

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.errors import FormulaError, LimitError
from rlearn.formula.functions.table import r_function
from rlearn.formula.functions.vectors import recycled
from rlearn.formula.times import refuse_disorder, times_of
from rlearn.formula.variables import Matrix, Value, as_factor
from rlearn.syntax.nodes import Call, Node, walk

MAX_LAGS = 1_000


@r_function("lag")
def lag(x: Floats, k: Floats | None = None, *, by: Value | None = None) -> Value:
    """The value `k` rows earlier, within the series that `by` tells apart. Several `k` give a column each."""
    k = np.ones(1) if k is None else k
    if not len(k) or not ((k >= 1) & (k % 1 == 0)).all():
        raise FormulaError("a lag must be a whole number from 1. Anything less would look at the future.")
    if len(k) > MAX_LAGS:
        raise LimitError(f"that is {len(k):,} lags; the limit is {MAX_LAGS:,}.")
    values = pd.Series(x)
    series = values if by is None else values.groupby(as_factor(recycled(x, by)[1]).codes)
    columns = np.array([series.shift(int(min(step, len(x)))) for step in k])
    return columns[0] if len(k) == 1 else Matrix(columns.T, tuple(str(int(step)) for step in k))


def check_clock(data: pd.DataFrame | None, by: Value | None) -> None:
    if data is not None and len(data) and not data.attrs.get("simulated") and (times := times_of(data)) is not None:
        for _, part in times.groupby(np.zeros(len(data)) if by is None else as_factor(by).codes):
            refuse_disorder(part)


def lags_in(node: Node) -> list[Call]:
    return [part for part in walk(node) if isinstance(part, Call) and part.function == "lag"]
