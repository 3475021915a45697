"""How a tibble prints. The rules were fitted to R's observed output."""

import math
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import counted
from rlearn.language.frames import columns_of
from rlearn.language.registry import package
from rlearn.language.values import Vector, is_data, is_nan, time_text, vec
from rlearn.r.output.formatting import cells
from rlearn.report.layout import Side, pad, pad_all, text_width
from rlearn.report.numbers import number_text
from rlearn.report.settings import settings
from rlearn.syntax.deparse import quote, quote_name

_TYPES = {"logical": "lgl", "integer": "int", "double": "dbl", "character": "chr", "list": "list"}
_TYPES |= {"factor": "fct", "ordered": "ord", "Date": "date", "POSIXct": "dttm", "difftime": "drtn"}
_WIDEST_DECIMAL, _SHORTEST_TITLE, _FOOTER_LINES = 13, 22, 7
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _kind(column: Vector) -> str:
    name = column.classes[0] if column.classes else column.kind
    return _TYPES.get(name, name)


def _type(column: Vector) -> str:
    return f"<{_kind(column)}>"


def _is_whole(x: float) -> bool:
    """But for a few roundings of the last bit."""
    return not x or abs(x - round(x)) <= 2 * sys.float_info.epsilon * 2.0 ** round(math.log2(abs(x)))


def _power(x: float) -> int:
    return math.floor(math.log10(abs(x))) if x and math.isfinite(x) else 0


def _decimal(values: np.ndarray) -> list[str]:
    """Three significant digits and all whole ones, aligned at the point. A bare point says that decimals are hidden."""
    parts = []
    for x, is_undefined in zip(values.tolist(), is_nan(values), strict=True):
        if not math.isfinite(x):
            parts.append(("NaN" if is_undefined else number_text(x), ""))
            continue
        most = max(0, 2 - _power(x))
        decimals = next((count for count in range(min(most, 300) + 1) if _is_whole(x * 10.0**count)), None)
        rounded = round(x * 10.0**most) / 10.0**most if most < 300 else x
        whole, _, fraction = f"{rounded:.{most if decimals is None else decimals}f}".partition(".")
        parts.append((whole, "" if decimals == 0 else f".{fraction}"))
    wholes = pad_all((whole for whole, _ in parts), "right")
    fractions = pad_all(fraction for _, fraction in parts)
    return [whole + fraction for whole, fraction in zip(wholes, fractions, strict=True)]


def _scientific(values: np.ndarray) -> list[str]:
    powers = [_power(x) for x in values.tolist()]
    mantissas = _decimal(values / np.array([10.0**power for power in powers]))
    style = "=+" if min(powers, default=0) < 0 else ""
    width = max((len(format(power, style)) for power in powers), default=0)
    exponents = [f"e{power:{style}{width}}" for power in powers]
    has_exponent = np.isfinite(values) & (values != 0)
    rows = zip(mantissas, exponents, has_exponent, strict=True)
    return [mantissa + (exponent if shown else " " * len(exponent)) for mantissa, exponent, shown in rows]


def _words(column: Vector) -> list[str]:
    """In quotes, if any would be misread without."""
    words = column.texts()
    known = [word for word in words if word is not None]
    is_quoted = any(not word or word != word.strip() or quote(word)[1:-1] != word for word in known)
    if not is_quoted:
        return ["<NA>" if word is None else word for word in words]
    absent = " <NA>" if max(text_width(quote(word)) for word in known) > 4 else "<NA>"
    return [absent if word is None else quote(word) for word in words]


def _element(x: Any, with_size: bool) -> str:
    """A cell of a list column."""
    if x is None or not is_data(x):
        return "<NULL>" if x is None else f"<{'fn' if callable(x) else type(x).__name__.lower()}>"
    if isinstance(x, pd.DataFrame):
        kind, shape = "tibble" if x.attrs.get("tibble") else "df", x.shape
    else:
        kind, shape = _kind(vec(x)), vec(x).dim or (vec(x).size,)
    return f"<{kind} [{' × '.join(f'{size:,}' for size in shape)}]>" if with_size else f"<{kind}>"


def _widest(texts: list[str]) -> int:
    return max(map(text_width, texts), default=0)


def _cut(word: str, width: int) -> str:
    if text_width(word) <= width:
        return word
    word = word[: width - 1]
    while text_width(word) >= width:
        word = word[:-1]
    return f"{word}…"


@dataclass
class _Pillar:
    """A column in full, and in the narrower form that it takes when room is short. Text is cut instead."""

    title: str
    kind: str
    full: list[str]
    narrow: list[str] | None
    side: Side = "left"

    @property
    def most(self) -> int:
        return _widest([self.title, self.kind, *self.full])

    @property
    def least(self) -> int:
        return min(self.most, _widest([self.title[:_SHORTEST_TITLE], self.kind, *(self.narrow or ())]))

    def body(self, width: int) -> list[str]:
        if self.narrow is None:
            return [_cut(cell, width) for cell in self.full]
        return [cell if len(cell) <= width else short for cell, short in zip(self.full, self.narrow, strict=True)]


def _pillar(name: str, column: Vector) -> _Pillar:
    title, kind = quote_name(name), _type(column)
    if column.is_textual:
        return _Pillar(title, kind, _words(column), None)
    if column.kind == "list":
        sized = [_element(x, with_size=True) for x in column.values]
        return _Pillar(title, kind, sized, [_element(x, with_size=False) for x in column.values])
    if column.kind == "logical" or not column.is_plain:
        if kind == "<dttm>":
            body = [word or "NA" for word in time_text(column.values, "POSIXct", "%Y-%m-%d %H:%M:%S")]
        else:
            body = cells(column)
        return _Pillar(title, kind, body, body)
    decimal, scientific = _decimal(column.values), _scientific(column.values)
    full = decimal if _widest(decimal) <= _WIDEST_DECIMAL else scientific
    return _Pillar(title, kind, full, min(full, scientific, key=_widest), "right")


def _widths(pillars: list[_Pillar], room: float) -> list[int]:
    """As many columns as fit at their narrowest. What room is left goes to the first that want it."""
    widths = []
    for pillar in pillars:
        if pillar.least + 1 > room:
            break
        widths.append(pillar.least)
        room -= pillar.least + 1
    for place, pillar in enumerate(pillars[: len(widths)]):
        extra = int(min(pillar.most - pillar.least, room))
        widths[place] += extra
        room -= extra
    return widths


def _groups(frame: pd.DataFrame) -> str | None:
    keys = list(frame.attrs.get("groups", ()))
    return f"{', '.join(keys)} [{len(pd.DataFrame(frame)[keys].drop_duplicates()):,}]" if keys else None


def _note(heading: str, entries: list[str], most_lines: int = _FOOTER_LINES) -> list[str]:
    """Wrapped between entries, and cut short with an ellipsis."""
    whole = f"ℹ {heading}: " + ", ".join(entry.replace(" ", "\0") for entry in entries)
    wrapper = textwrap.TextWrapper(settings.width - 1, "# ", "#   ", break_long_words=False, break_on_hyphens=False)
    lines = wrapper.wrap(whole)
    if len(lines) > most_lines:
        lines = lines[: max(most_lines, 1)]
        if len(lines[-1]) + 2 > settings.width:
            lines[-1] = lines[-1].rpartition(" ")[0]
        lines[-1] += " …"
    return [line.replace("\0", " ").replace("\1", "\u200b") for line in lines]


def _footer(rest: int, abbreviated: list[str], hidden: list[str], has_body: bool) -> list[str]:
    lines = [f"# ℹ {counted(rest, 'more row')}"] if rest else []
    if abbreviated:
        lines += _note("abbreviated names", abbreviated)
    if hidden:
        heading = counted(len(hidden), "more variable" if has_body else "variable")
        lines += _note(heading, hidden, _FOOTER_LINES - len(lines))
    return lines


def tibble_lines(frame: pd.DataFrame, n: float | None = None, width: float | None = None) -> Iterator[str]:
    """A `width` beyond the console's gives several tiers of columns."""
    yield f"# A tibble: {len(frame):,} × {frame.shape[1]:,}"
    if frame.attrs.get("rowwise"):
        yield f"# Rowwise:  {', '.join(frame.attrs['groups'])}"
    elif groups := _groups(frame):
        yield f"# Groups:   {groups}"
    usual = 20 if len(frame) <= 20 else 10
    shown = int(min(len(frame), usual if n is None else n))
    pillars = list(map(_pillar, frame.columns, columns_of(frame.iloc[:shown])))
    numbers = pad_all(["", "", *map(str, range(1, shown + 1))], "right")
    room = settings.width if width is None else width
    abbreviated: list[str] = []
    while shown and (widths := _widths(pillars, min(room, settings.width) - len(numbers[0]))):
        yield from _tier(numbers, pillars, widths, abbreviated)
        pillars = pillars[len(widths) :]
        room -= settings.width
    hidden = [f"{pillar.title} {pillar.kind}" for pillar in pillars]
    yield from _footer(len(frame) - shown, abbreviated, hidden, shown > 0)


def _tier(rows: list[str], pillars: list[_Pillar], widths: list[int], abbreviated: list[str]) -> list[str]:
    """The first columns side by side. A title that is cut short is added to `abbreviated`."""
    for pillar, width in zip(pillars, widths, strict=False):
        title = pillar.title
        if text_width(title) > width:
            mark = str(len(abbreviated) + 1).translate(_RAISED)
            abbreviated.append(f"{mark}\1{title}")
            title = _cut(title, width - len(mark)) + mark
        column = [title, pillar.kind, *pillar.body(width)]
        rows = [f"{row} {pad(cell, width, pillar.side)}" for row, cell in zip(rows, column, strict=True)]
    return rows


@package("dplyr")("glimpse", shown="no")
def glimpse(x: Any) -> Any:
    print(f"Rows: {len(x):,}\nColumns: {x.shape[1]:,}")
    if groups := _groups(x):
        print(f"Groups: {groups}")
    names = pad_all(map(quote_name, x.columns))
    for name, column in zip(names, columns_of(x.iloc[: settings.width // 3]), strict=True):
        values = column.words() if column.levels is not None else [c.strip() for c in cells(column, quoted=True)]
        line = f"$ {name} {_type(column)} {', '.join(values)}"
        print(line if len(line) < settings.width else line[: settings.width - 2] + "…")
    return x
