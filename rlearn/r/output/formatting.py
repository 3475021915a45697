"""Values as text: `format`, `sprintf` and `cat`."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.dates import strftime
from rlearn.language.frames import columns_of, frame_of
from rlearn.language.registry import base, items
from rlearn.language.values import RError, Vector, is_nan, recycled, text, vec
from rlearn.r.exchange import Formula
from rlearn.report.layout import pad, pad_all
from rlearn.report.numbers import format_numbers, format_p_values, number_text, signif
from rlearn.report.settings import options as set_options, settings
from rlearn.syntax.deparse import quote

_FIELD = re.compile(r"%(?:(\d+)\$)?([-+ #0]*)(\*|\d+)?(\.\d+)?([a-zA-Z%])")


def cells(x: Vector, digits: int | None = None, quoted: bool = False, **style: Any) -> list[str]:
    """Each element as R prints it. Numbers share one notation and width."""
    if x.kind == "list":
        return [
            ", ".join(cell.strip() for cell in cells(vec(part), digits, quoted)) if part is not None else "NULL"
            for part in x.values
        ]
    if x.kind == "character" or x.levels is not None:
        if quoted:
            return ["NA" if word is None else quote(word) for word in x.texts()]
        return ["<NA>" if word is None else word for word in x.texts()]
    if x.kind != "double" or x.is_time:
        return x.words()
    numbers = format_numbers(x.values, digits, **style)
    if (undefined := is_nan(x.values)).any():
        numbers = pad_all(("NaN" if flag else cell for flag, cell in zip(undefined, numbers, strict=True)), "right")
    return [f"{cell} {x.extras['units']}" for cell in numbers] if x.is_duration else numbers


def _marked(word: str, mark: str) -> str:
    return re.sub(r"(?<![\d.])\d+", lambda run: f"{int(run[0]):,}".replace(",", mark), word, count=1) if mark else word


@base("format")
def format_(
    x: Any,
    trim: Any = False,
    digits: int | None = None,
    nsmall: int = 0,
    justify: str = "left",
    width: int | None = None,
    *,
    scientific: Any = None,
    big_mark: str = "",
    format: str = "",
    drop0trailing: bool = False,
) -> Any:
    if isinstance(scientific, int | float) and not isinstance(scientific, bool):  # a penalty, as the option is
        with set_options(scipen=int(scientific)):  # type: ignore[attr-defined]
            return format_(x, trim, digits, nsmall, justify, width, big_mark=big_mark, drop0trailing=drop0trailing)
    if isinstance(x, pd.DataFrame):
        style: dict[str, Any] = {"scientific": scientific, "big_mark": big_mark}
        parts = [format_(column, trim, digits, nsmall, justify, width, **style) for column in columns_of(x)]
        return frame_of(x.columns, parts, x.index)
    if isinstance(x, Formula):
        return str(x)
    if (x := vec(x)).is_time:
        return strftime(x, trim if isinstance(trim, str) else format)
    if x.kind == "character" or x.levels is not None:
        words, side = x.words(), justify
    else:
        style = {"nsmall": nsmall, "scientific": None if scientific is None else scientific is True}
        shown = cells(x.but(kind="double") if x.kind == "integer" and scientific is True else x, digits, **style)
        words = [_marked(cell.strip(), big_mark) for cell in shown]
        if drop0trailing:
            words = [re.sub(r"(?:(\.\d*[1-9])|\.)0*(?=e|$)", r"\1", word) for word in words]
        side = "none" if trim or drop0trailing or x.kind == "list" else "right"
    if side != "none":
        words = pad_all([*words, " " * (width or 0)], side)[:-1]  # type: ignore[arg-type]
    return x.shaped(words, "character").but(classes=(), extras={})


@base("prettyNum")
def pretty_num(x: Vector, big_mark: str = "") -> Vector:
    return x.shaped([_marked(cells(vec(part))[0], big_mark) for part in x], "character")


@base("formatC")
def format_c(
    x: Vector,
    width: int = 0,
    digits: int | None = None,
    format: str | None = None,
    flag: str = "",
    *,
    big_mark: str = "",
) -> Vector:
    code = format or {"character": "s", "double": "g"}.get(x.kind, "d")
    if code == "fg":
        words = [format_numbers([value], digits, scientific=False)[0] for value in signif(x.values, digits or 7)]
    else:
        precision = "" if digits is None or code in "ds" else f".{digits}"
        padding = str(abs(width)) if "0" in flag else ""
        numbers = x.but(np.rint(x.values)) if code == "d" else x
        words = sprintf(text([f"%{flag}{padding}{precision}{code}"]), numbers).words()
    side = "left" if width < 0 or "-" in flag else "right"
    return x.shaped([pad(_marked(word, big_mark), abs(width), side) for word in words], "character")  # type: ignore[arg-type]


@base("sprintf gettextf")
def sprintf(fmt: Vector, *values: Any) -> Vector:
    vectors = [vec(value) for value in values]
    size = max(part.size for part in (fmt, *vectors)) if all(part.size for part in vectors) else 0
    columns = [(part.kind, recycled(part.values, size), part) for part in vectors]

    def row(i: int, template: str) -> str:
        unused = iter(range(len(columns) + len(template)))

        def filled(found: re.Match[str]) -> str:
            place, flags, width, precision, code = found.groups("")
            if code == "%":
                return "%"
            width = str(int(columns[next(unused)][1][i])) if width == "*" else width
            if (position := int(place) - 1 if place else next(unused)) >= len(columns):
                raise RError("sprintf has too few values for its format.")
            kind, column, source = columns[position]
            value = column[i]
            if code == "s":
                return f"%{flags}{width}{precision}s" % source.like([value]).words()[0]
            if kind == "list":
                kind, value = vec(value).kind, vec(value).values[0]
            if kind == "character" or code not in "dixXofeEgG":
                raise RError(f"The format {found[0]} does not suit a value of type {kind}.")
            if not math.isfinite(value):
                return pad(Vector([value]).words()[0], int(width or 0), "left" if "-" in flags else "right")
            if code in "dixXo" and value % 1:
                raise RError(f"The format {found[0]} needs a whole number, not {number_text(value)}. Use %f or %g.")
            return f"%{flags}{width}{precision}{code}" % (int(value) if code in "dixXo" else value)

        return _FIELD.sub(filled, template)

    return text(row(i, template) for i, template in enumerate(recycled(fmt.texts(), size)))


def cat_words(parts: Any) -> list[str]:
    """Each number by itself, with up to seven significant digits."""
    words = []
    for part in parts:
        x = vec(str(part) if isinstance(part, Formula) else part)
        if x.kind == "list":
            words += cat_words(x.values)
        elif x.kind == "double":
            words += [cells(Vector(x.values[i : i + 1]))[0] for i in range(x.size)]
        else:
            words += Vector(x.values, x.kind).words()
    return words


@base("cat", shown="no")
def cat(
    *dots: Any, sep: Vector = text([" "]), fill: Any = False, file: Any = "", append: bool = False, **named: Any
) -> None:
    """`fill` is TRUE, or the width at which lines break. As in R, a newline in `sep` also ends the output."""
    from rlearn.r.loading.connections import write_text

    words, gaps = cat_words(value for _, value in items(dots, named)), sep.words()
    room = settings.width if fill is True else float(fill) or math.inf
    pieces, used = [], 0
    for place, word in enumerate(words):
        gap = gaps[(place - 1) % len(gaps)] if place else ""
        if place and used + len(word) + len(gaps[place % len(gaps)]) > room:
            gap, used = "\n", 0
        pieces += [gap, word]
        used += len(word) + len(gaps[place % len(gaps)])
    if fill or any("\n" in gap for gap in gaps):
        pieces.append("\n")
    write_text("".join(pieces), file, append)


@base("format.pval")
def format_pval(pv: Vector, digits: int = 5) -> Vector:
    return text(format_p_values(pv.numbers(), digits), names=pv.names)


@base("noquote")
def noquote(obj: Vector) -> Vector:
    return obj.but(classes=("noquote",))
