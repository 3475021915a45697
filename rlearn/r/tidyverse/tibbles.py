"""How a tibble prints."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.frames import columns_of
from rlearn.language.registry import package
from rlearn.language.values import Vector
from rlearn.r.output.formatting import cells
from rlearn.report.layout import pad_all, text_width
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
            parts.append(("NA" if x != x else "Inf" if x > 0 else "-Inf", ""))
            continue
        decimals = max(0, 2 - int(f"{x:.2e}".partition("e")[2])) if x else 0
        whole, _, fraction = f"{x:.{decimals}f}".partition(".")
        exact = abs(float(f"{whole}.{fraction}") - x) <= 1e-14 * abs(x)
        fraction = fraction.rstrip("0") if exact else fraction
        parts.append((whole, f".{fraction}" if fraction or not exact else ""))
    wholes, fractions = (pad_all((part[i] for part in parts), side) for i, side in enumerate(("right", "left")))  # type: ignore[arg-type]
    fixed = [whole + fraction for whole, fraction in zip(wholes, fractions, strict=True)]
    if max(map(len, fixed), default=0) <= 13:
        return fixed
    split = [f"{x:.2e}".partition("e") for x in values.tolist()]
    mantissas = _numbers(
        np.array([x / 10.0 ** int(power or 0) for x, (_, _, power) in zip(values, split, strict=True)])
    )
    powers = [int(power or 0) for _, _, power in split]
    width, signed = max(len(str(abs(power))) for power in powers), min(powers) < 0
    return [f"{m}e{('-' if p < 0 else '+') * signed}{abs(p):{width}}" for m, p in zip(mantissas, powers, strict=True)]


def _groups(frame: pd.DataFrame) -> str | None:
    keys = list(frame.attrs.get("groups", ()))
    return f"{', '.join(keys)} [{len(pd.DataFrame(frame)[keys].drop_duplicates()):,}]" if keys else None


def tibble_lines(frame: pd.DataFrame, n: float | None = None) -> Iterator[str]:
    yield f"# A tibble: {len(frame):,} × {frame.shape[1]:,}"
    if groups := _groups(frame):
        yield f"# Groups:   {groups}"
    shown = int(min(len(frame), (len(frame) if len(frame) <= 20 else 10) if n is None else n))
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
        yield f"# ℹ {rest:,} more row{'s' * (rest > 1)}"
    if hidden:
        note = f"ℹ {len(hidden)} more variable{'s' * (len(hidden) > 1)}: {', '.join(hidden)}"
        wrapped = textwrap.wrap(
            note, settings.width, initial_indent="# ", subsequent_indent="#   ", break_on_hyphens=False
        )
        yield from (line.replace("\0", " ") for line in wrapped)


@package("dplyr")("glimpse", shown="no")
def glimpse(x: Any) -> Any:
    print(f"Rows: {len(x):,}\nColumns: {x.shape[1]:,}")
    if groups := _groups(x):
        print(f"Groups: {groups}")
    for name, column in zip(
        pad_all(map(quote_name, x.columns)), columns_of(x.iloc[: settings.width // 3]), strict=True
    ):
        values = column.words() if column.levels is not None else [c.strip() for c in cells(column, quoted=True)]
        line = f"$ {name} {_type(column)} {', '.join(values)}"
        print(line if len(line) <= settings.width else line[: settings.width - 1] + "…")
    return x
