"""Tables of estimates and tests with significance stars, as R's `printCoefmat` and ANOVA printer show them."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.report.base import Block
from rlearn.report.layout import Grid, pad_all
from rlearn.report.numbers import format_numbers, format_p_values, round_decimals, zap_small
from rlearn.report.settings import settings, switches

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


def coefficient_blocks(table: pd.DataFrame, digits: int | None = None, *, na: str = "NA") -> Iterator[Block]:
    """A table of estimate, standard error, test statistic and, if it has four columns, p-value."""
    test = max(2, table.shape[1] - 2)  # in a wider table, all columns before the statistic share their decimals
    return _blocks(table, digits or settings.fewer_digits(), estimates=[*range(test)], tests=[test], zapped=[], na=na)


def anova_blocks(table: pd.DataFrame, digits: int | None = None) -> Iterator[Block]:
    """An analysis of variance or deviance. R tells the kinds of column apart by their names."""
    names = list(table.columns)
    tests = [i for i, name in enumerate(names) if name[1:] == " value" or name in ("F", "F values", "Cp", "Chisq")]
    unrounded = [i for i, name in enumerate(names) if name.endswith("Df") or name.startswith(("Pr(", "P("))]
    zapped = [i for i in range(len(names)) if i not in tests and i not in unrounded]
    return _blocks(table, digits or settings.fewer_digits(2), estimates=[], tests=tests, zapped=zapped, na="")


def _blocks(
    table: pd.DataFrame, digits: int, estimates: list[int], tests: Sequence[int], zapped: Sequence[int], na: str
) -> Iterator[Block]:
    values, headers = table.to_numpy(dtype=float), list(table.columns)
    has_p = headers[-1].startswith(("Pr(", "P(", "p-value"))
    test_digits = max(1, min(5, digits - 1))
    shown = values[:, : len(headers) - has_p].copy()
    cells = np.empty(shown.shape, dtype=object)
    for j in zapped:
        shown[:, j] = zap_small(shown[:, j], digits)
    shown[:, tests] = round_decimals(shown[:, tests], test_digits)
    if estimates:
        cells[:, estimates] = np.reshape(_format_estimates(shown[:, estimates], digits), (-1, len(estimates)))
    for j in range(len(estimates), shown.shape[1]):
        cells[:, j] = format_numbers(shown[:, j], digits)
    lost = np.isfinite(shown) & (shown != 0)
    lost[lost] = [float(cell) == 0 for cell in cells[lost]]
    cells[lost] = format_numbers(shown[lost], max(1, digits - 1))
    missing = np.isnan(shown)
    cells[missing] = na
    if estimates:  # beside an estimate, R shows an undefined value as NaN
        cells[missing & ~missing[:, :1]] = "NaN"

    columns, starred = cells.T.tolist(), False
    if has_p:
        p = values[:, -1]
        p_cells = format_p_values(p, test_digits, na=na)
        undefined = np.isnan(p) & ~missing[:, 0] & bool(estimates)
        columns.append(np.where(undefined, "NaN", p_cells).tolist())
        starred = switches.show_signif_stars and bool((p < 0.1).any())
        if starred:
            headers.append("")
            columns.append(pad_all(next((mark for cut, mark in _STARS if x <= cut), " ") for x in p))
    yield Grid([str(row) for row in table.index], headers, columns)
    if starred:
        yield f"---\n{_LEGEND}"


def _format_estimates(values: Floats, digits: int) -> list[str]:
    """Estimates and their errors share their decimals: enough for `digits` of the smallest."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    leading = 1 + math.floor(math.log10(sizes.min())) if sizes.size else 1
    return format_numbers(round_decimals(values, max(1, digits - leading)), digits)
