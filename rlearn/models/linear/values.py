"""MASS's table of estimates, which has no p-values."""

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_numbers, round_decimals


@np.errstate(divide="ignore", invalid="ignore")
def values_table(estimates: pd.Series, errors: Floats) -> pd.DataFrame:
    values = estimates.to_numpy()
    return pd.DataFrame({"Value": values, "Std. Error": errors, "t value": values / errors}, estimates.index)


def values_grid(table: pd.DataFrame, decimals: int, rows: slice = slice(None)) -> Grid:
    """Some rows of a table, all of whose cells are rounded to `decimals` and share one width."""
    cells = np.reshape(format_numbers(round_decimals(table.to_numpy(), decimals)), table.shape)
    return Grid(list(table.index[rows]), list(table.columns), cells[rows].T.tolist(), left=range(table.shape[1]))
