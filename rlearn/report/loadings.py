"""A matrix of loadings, as R prints it."""

import numpy as np
import pandas as pd

from rlearn.report.base import Block
from rlearn.report.layout import Grid, frame_layout
from rlearn.report.numbers import format_numbers, round_decimals


def _by_factor(table: pd.DataFrame) -> pd.DataFrame:
    """The variables in the order of the factors on which they load most. Those with no loading of 0.5 come last."""
    sizes = np.abs(table.to_numpy())
    factors = np.where(sizes.max(axis=1) < 0.5, table.shape[1], sizes.argmax(axis=1))
    return table.iloc[np.argsort(factors, kind="stable")]


def loading_blocks(
    table: pd.DataFrame, digits: int = 3, cutoff: float = 0.1, sort: bool = False, sums: bool = True
) -> list[Block]:
    """Loadings below `cutoff` are blank. The `sums` of squares stand below."""
    if sort:
        table = _by_factor(table)
    cells = np.reshape(format_numbers(round_decimals(table, digits)), table.shape)
    cells = np.where(np.abs(table) < cutoff, " " * len(cells[0, 0]), cells)
    grid = Grid(list(table.index), list(table.columns), cells.T.tolist(), left=range(table.shape[1]))
    if not sums:
        return ["\nLoadings:", grid]
    squares = np.square(table).sum()
    rows = {"SS loadings": squares, "Proportion Var": squares / len(table)}
    if len(squares) > 1:
        rows["Cumulative Var"] = squares.cumsum() / len(table)
    return ["\nLoadings:", grid, "", frame_layout(pd.DataFrame(rows).T.round(digits))]
