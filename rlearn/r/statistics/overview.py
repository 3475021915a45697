"""psych's `describe`: a row of summary statistics for each column."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.factors import to_factor
from rlearn.language.frames import columns_of
from rlearn.language.registry import VOCABULARY, package
from rlearn.language.values import Vector, vec
from rlearn.r.frames.binding import as_data_frame

_STATISTICS = "n mean sd median trimmed mad min max range skew kurtosis se".split()


def _figures(column: Vector, trim: float) -> list[float]:
    """Text and factors count as their codes."""
    values = (to_factor(column) if column.is_textual else column).values
    known = Vector(values[~np.isnan(values)])
    if not known.size:
        return [0, *[np.nan] * (len(_STATISTICS) - 1)]

    def figure(name: str, **options: Any) -> float:
        return float(VOCABULARY[name].function(known, **options))

    least, most, spread = known.values.min(), known.values.max(), figure("sd")
    scores = (known.values - known.values.mean()) / spread
    centres = [figure("mean"), spread, figure("median"), figure("mean", trim=trim), figure("mad")]
    shape = [np.mean(scores**3), np.mean(scores**4) - 3]
    return [known.size, *centres, least, most, most - least, *shape, spread / np.sqrt(known.size)]


@package("psych", gives_frame="always")("describe")
def describe(x: Any, *, trim: float = 0.1) -> pd.DataFrame:
    names, columns = ["X1"], [vec(x)]
    if isinstance(x, pd.DataFrame) or vec(x).is_matrix:
        frame = as_data_frame(x)
        columns = columns_of(frame)
        names = [f"{name}*" if column.is_textual else name for name, column in zip(frame, columns, strict=True)]
    table = pd.DataFrame([_figures(column, trim) for column in columns], names, _STATISTICS, dtype=float)
    table.insert(0, "vars", np.arange(1, len(table) + 1))
    table.attrs = {"decimals": 2}
    return table
