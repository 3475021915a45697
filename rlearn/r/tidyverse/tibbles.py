"""How a tibble prints."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import counted
from rlearn.language.frames import columns_of
from rlearn.language.registry import package
from rlearn.language.values import Vector
from rlearn.r.output.formatting import cells
from rlearn.report.layout import pad_all, text_width
from rlearn.report.numbers import number_text
from rlearn.report.settings import settings
from rlearn.syntax.deparse import quote_name

_TYPES = {"logical": "lgl", "integer": "int", "double": "dbl", "character": "chr", "list": "list"}
_TYPES |= {"factor": "fct", "ordered": "ord", "Date": "date", "POSIXct": "dttm", "difftime": "drtn"}


def _type(column: Vector) -> str:
    return f"<{_TYPES[column.classes[0] if column.classes else column.kind]}>"


def _numbers(values: np.ndarray) -> list[str]:
    """Three significant digits and all whole ones, aligned at the point. A bare point says that decimals are hidden."""
    parts = []
    for x in values.tolist():
        if not math.isfinite(x):
            parts.append((number_text(x), ""))
            continue
        decimals = max(0, 2 - int(f"{x:.2e}".partition("e")[2])) if x else 0
        rounded = np.round(x, decimals) if decimals < 300 else x  # as R's signif, for which 69.55 is a tie
        whole, _, fraction = f"{rounded:.{decimals}f}".partition(".")
        exact = abs(float(f"{whole}.{fraction}") - x) <= 1e-14 * abs(x)
        fraction = fraction.rstrip("0") if exact else fraction
        parts.append((whole, f".{fraction}" if fraction or not exact else ""))
    wholes = pad_all((whole for whole, _ in parts), "right")
    fractions = pad_all(fraction for _, fraction in parts)
    fixed = [whole + fraction for whole, fraction in zip(wholes, fractions, strict=True)]
    if max(map(len, fixed), default=0) <= 13:
        return fixed
    powers = [int(f"{x:.2e}".partition("e")[2] or 0) for x in values.tolist()]
    mantissas = _numbers(values / np.array([10.0**power for power in powers]))
    style = "=+" if min(powers) < 0 else ""
    width = max(len(format(power, style)) for power in powers)
    return [f"{mantissa}e{power:{style}{width}}" for mantissa, power in zip(mantissas, powers, strict=True)]


def _groups(frame: pd.DataFrame) -> str | None:
    keys = list(frame.attrs.get("groups", ()))
    return f"{', '.join(keys)} [{len(pd.DataFrame(frame)[keys].drop_duplicates()):,}]" if keys else None


def tibble_lines(frame: pd.DataFrame, n: float | None = None) -> Iterator[str]:
    yield f"# A tibble: {len(frame):,} × {frame.shape[1]:,}"
    if frame.attrs.get("rowwise"):
        yield f"# Rowwise:  {', '.join(frame.attrs['groups'])}"
    elif groups := _groups(frame):
        yield f"# Groups:   {groups}"
    usual = 20 if len(frame) <= 20 else 10
    shown = int(min(len(frame), usual if n is None else n))
    rows = pad_all(["", "", *map(str, range(1, shown + 1))], "right")
    hidden: list[str] = []
    for name, column in zip(map(quote_name, frame.columns), columns_of(frame.iloc[:shown]), strict=True):
        is_number = column.kind in ("integer", "double") and column.is_plain
        body = _numbers(column.values) if is_number else cells(column)
        padded = pad_all([name, _type(column), *body], "right" if is_number else "left")
        if hidden or text_width(rows[0] + padded[0]) >= settings.width:
            hidden.append(f"{name}\0{_type(column)}")
        else:
            rows = [f"{row} {cell}" for row, cell in zip(rows, padded, strict=True)]
    yield from rows
    if rest := len(frame) - shown:
        yield f"# ℹ {counted(rest, 'more row')}"
    if hidden:
        note = f"ℹ {counted(len(hidden), 'more variable')}: {', '.join(hidden)}"
        wrapped = textwrap.wrap(
            note, settings.width, initial_indent="# ", subsequent_indent="#   ", break_on_hyphens=False
        )
        yield from (line.replace("\0", " ") for line in wrapped)


@package("dplyr")("glimpse", shown="no")
def glimpse(x: Any) -> Any:
    print(f"Rows: {len(x):,}\nColumns: {x.shape[1]:,}")
    if groups := _groups(x):
        print(f"Groups: {groups}")
    names = pad_all(map(quote_name, x.columns))
    for name, column in zip(names, columns_of(x.iloc[: settings.width // 3]), strict=True):
        values = column.words() if column.levels is not None else [c.strip() for c in cells(column, quoted=True)]
        line = f"$ {name} {_type(column)} {', '.join(values)}"
        print(line if len(line) <= settings.width else line[: settings.width - 1] + "…")
    return x
