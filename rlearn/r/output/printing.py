"""R's `print`."""

import contextlib
import functools
import inspect
import io
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

import numpy as np
import pandas as pd

from rlearn.core.request import call_text
from rlearn.describe.summaries import ColumnSummary
from rlearn.errors import ArgumentError, counted, listing
from rlearn.language.dates import zone_names
from rlearn.language.frames import columns_of, row_labels
from rlearn.language.matching import Lacking
from rlearn.language.properties import class_, length
from rlearn.language.registry import base, last_invisible
from rlearn.language.series import is_series, season_names, time_labels
from rlearn.language.survival import surv_cells
from rlearn.language.values import Vector, is_data, text, vec
from rlearn.r.adapter.views import view_of
from rlearn.r.exchange import Formula, to_rlearn, to_table
from rlearn.r.output.formatting import cells
from rlearn.r.session import own_method
from rlearn.r.session.state import device
from rlearn.r.statistics import series
from rlearn.r.tidyverse.tibbles import tibble_lines
from rlearn.report.base import Block, Report
from rlearn.report.layout import (
    Grid,
    NamedVector,
    Side,
    array_blocks,
    lines_of,
    omission,
    pad_all,
    text_width,
    vector_lines,
)
from rlearn.report.loadings import loading_blocks
from rlearn.report.settings import options as set_options, settings, switches
from rlearn.syntax.deparse import quote, quote_name
from rlearn.syntax.parser import parse


def show(x: Any, if_visible: bool = False) -> None:
    """Print a value as R does at the top level. With `if_visible`, not one that `invisible` has just returned."""
    hidden = if_visible and last_invisible and last_invisible.pop() is x
    if not hidden:
        print_(x)


@base("print", shown="no")
def print_(
    x: Any,
    digits: int | None = None,
    quote: bool | None = None,
    *,
    row_names: Vector | None = None,
    right: bool | None = None,
    n: float | None = None,
    zero_print: str = "0",
    na_print: Annotated[Any, Lacking()] = None,  # noqa: ARG001
    **options: Any,
) -> Any:
    if (method := own_method("print", x)) is not None:
        given = {"digits": digits, "quote": quote, "right": right, "n": n, "row_names": row_names}
        taken = inspect.signature(method).parameters
        method(x, **options, **{name: value for name, value in given.items() if value is not None and name in taken})
    elif type(x).__module__.startswith(("plotnine", "rlearn.ggplot", "rlearn.plots")):
        device().start(x, finished=True)
    elif (printout := _printout_method(x)) is not None:
        if digits is not None:
            options["digits"] = int(digits)
        print("\n".join(lines_of(printout(x, **_matched(options, printout)))))
    elif isinstance(x, pd.DataFrame) and x.attrs.get("tibble") and options.keys() == {"width"}:
        print("\n".join(tibble_lines(x, n, float(options["width"]))))
    elif is_series(x) and options.keys() == {"calendar"}:
        print("\n".join(_series(x, bool(options["calendar"]))))
    elif options:
        raise ArgumentError(f"print has no argument {next(iter(options))!r} here.")
    else:
        with _with_digits(digits):
            if isinstance(x, pd.DataFrame):
                printed = frame_lines(x, row_names, right is not False, n, bool(quote))
            else:
                printed = _value_lines(x, quote, bool(right), zero_print)
            if text_ := "\n".join(printed):
                print(text_)
    return x


@contextlib.contextmanager
def _with_digits(digits: int | None) -> Iterator[None]:
    """Digits that are asked for replace the option, and also the fewer that a model's printout would use."""
    before, switches.asked_digits = switches.asked_digits, digits
    try:
        with set_options(digits=digits or settings.digits):  # type: ignore[attr-defined]
            yield
    finally:
        switches.asked_digits = before


def _value_lines(x: Any, quoted: bool | None, right: bool, zero: str) -> Iterator[str]:
    """Factors and tables have quotes only when asked."""
    classes = x.classes if isinstance(x, Vector) else ()
    if classes == ("table",):
        return _table(x, zero, bool(quoted))
    if "factor" in classes and quoted:
        return _factor(x, quoted)
    if classes == ("noquote",):
        return _plain(x, bool(quoted), right)
    return lines(x, quoted is not False, right)


def _printout_method(x: Any) -> Callable[..., Iterable[Block]] | None:
    """What prints a value whose method of `print` has arguments of its own."""
    if isinstance(x, Vector):
        return _loadings if x.classes == ("loadings",) else None
    return view_of(x).printout if isinstance(x, Report) else getattr(type(x), "printout", None)


def _matched(options: dict[str, Any], method: Callable[..., Any]) -> dict[str, Any]:
    """The options under their full names, which R lets a script shorten."""
    formals = list(inspect.signature(method).parameters)[1:]
    matched = {}
    for name, value in options.items():
        full = [formal for formal in formals if formal.startswith(name)]
        if len(full) != 1:
            raise ArgumentError(f"print has no argument {name!r} here. It takes: {listing(formals)}.")
        matched[full[0]] = value
    return matched


def _loadings(x: Vector, digits: int = 3, cutoff: float = 0.1, sort: bool = False) -> list[Block]:
    return loading_blocks(pd.DataFrame(x.grid, x.axis(0), x.axis(1)), digits, cutoff, sort)


def lines(x: Any, quoted: bool = True, right: bool = False, prefix: str = "") -> Iterator[str]:
    """The printout of any value. `prefix` is its path within a list."""
    if isinstance(x, pd.DataFrame):
        yield from frame_lines(x)
    elif isinstance(x, Formula):
        yield call_text(parse(x))
    elif not is_data(x):
        yield f"<function {getattr(x, '__name__', '')}>" if callable(x) else repr(x)
    elif (x := vec(x)).classes and x.classes[0] in _CLASSES:
        yield from _CLASSES[x.classes[0]](x)
    elif prefix and x.classes and (method := own_method("print", x)) is not None:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            method(x)
        yield from printed.getvalue().splitlines()
    else:
        yield from _plain(x, quoted, right, prefix)
        for name, value in (x.extras | ({"class": text(x.classes)} if x.classes else {})).items():
            outer = prefix if prefix.endswith(")") and not x.classes else ""  # only a plain attribute's path is kept
            path = f'{outer}attr(,"{name}")'
            yield from (path, *lines(value, prefix=path))


def _plain(x: Vector, quoted: bool, right: bool = False, prefix: str = "") -> Iterator[str]:
    if x.kind == "NULL":
        yield "NULL"
    elif len(x.dim or ()) > 1:
        yield from _array(x, quoted, right)
    elif not x.size:
        empty = "list()" if x.kind == "list" else f"{x.kind.replace('double', 'numeric')}(0)"
        yield empty if x.names is None else f"named {empty}"
    elif x.kind == "list":
        for number, (name, value) in enumerate(x.pairs(), 1):
            spelled = "<NA>" if name is None else quote_name(name)
            path = f"{prefix}[[{number}]]" if name == "" else f"{prefix}${spelled}"
            yield from (path, *lines(value, quoted, right, path), "")
    else:
        part = x if x.size <= switches.max_print + 1 else x.take(np.arange(switches.max_print))
        shown = _escaped(part, quoted)
        if x.labels is None:
            is_text = x.kind == "character" or x.levels is not None
            yield from vector_lines(shown, "left" if is_text and not right else "right")
        else:
            yield from x.titles or ()
            yield from NamedVector(_labels(part.labels), shown).lines()
        if part is not x:
            yield omission(x.size - switches.max_print, "entries")


def _escaped(x: Vector, quoted: bool) -> list[str]:
    shown = cells(x, quoted=quoted)
    return [quote(cell, "\0")[1:-1] for cell in shown] if x.kind == "character" and not quoted else shown


def _labels(names: Any) -> list[str]:
    return ["<NA>" if name is None else name for name in names]


def _list_cell(value: Any, quoted: bool) -> str:
    if value is None:
        return "NULL"
    if is_data(value) and vec(value).size == 1 and vec(value).kind != "list":
        return cells(vec(value), quoted=quoted)[0]
    return f"{class_(value).values[0]},{length(value)}"


def _array(x: Vector, quoted: bool, right: bool = False, zero: str | None = None) -> Iterator[str]:
    """Each column is formatted by itself. `zero` is the mark that stands for 0."""
    grid = x.grid
    rows, columns = grid.shape[:2]
    labels = [None if x.axis(axis) is None else _labels(x.axis(axis)) for axis in range(grid.ndim)]
    if not rows and not columns:
        yield "<0 x 0 matrix>"
    elif not rows and x.titles is None:
        yield "     " + " ".join(labels[1] or (f"[,{j + 1}]" for j in range(columns)))
    else:
        shown = np.empty(grid.shape, dtype=object)
        for place in np.ndindex(grid.T.shape[:-1]):
            column = grid.T[place]
            words = [_list_cell(v, quoted) for v in column] if x.kind == "list" else _escaped(x.like(column), quoted)
            shown.T[place] = words if zero is None else _with_zero(column, words, zero)
        side: Side = "left" if grid.dtype == object and not right else "right"
        yield from lines_of(
            array_blocks(shown, labels, x.titles, side=side, most_rows=switches.max_print // max(columns, 1))
        )


def _with_zero(values: np.ndarray, shown: list[str], mark: str) -> list[str]:
    """A sparse matrix has a dot for zero, in the place of its first digit."""
    return [
        cell if value else mark.rjust(cell.index("0") + 1).ljust(len(cell))
        for value, cell in zip(values, shown, strict=False)
    ]


def frame_lines(
    frame: pd.DataFrame,
    row_names: Vector | None = None,
    right: bool = True,
    n: float | None = None,
    quoted: bool = False,
) -> Iterator[str]:
    if frame.attrs.get("tibble"):
        yield from tibble_lines(frame, n)
    elif not frame.shape[1]:
        yield f"data frame with 0 columns and {counted(len(frame), 'row').replace(',', '')}"
    elif not len(frame):
        yield from (*vector_lines(frame.columns.tolist(), "left"), "<0 rows> (or 0-length row.names)")
    else:
        part = frame.iloc[: switches.max_print // frame.shape[1]]
        if "decimals" in frame.attrs:  # a summary that keeps its figures whole, and prints them rounded
            part = part.round(frame.attrs["decimals"])
        columns = [_column_cells(column, quoted) for column in columns_of(part)]
        if row_names is not None and row_names.kind == "character":
            labels = row_names.words()[: len(part)]
        else:
            labels = row_labels(part).tolist() if row_names is None or row_names else [""] * len(part)
        yield from Grid(labels, frame.columns.tolist(), columns, left=() if right else range(len(columns))).lines()
        if len(part) < len(frame):
            yield omission(len(frame) - len(part), "rows")


def _column_cells(x: Vector, quoted: bool) -> list[str]:
    if x.is_textual or x.is_time:
        return _escaped(text(x.texts()), quoted)
    return [quote(cell) for cell in pad_all(cells(x), "right")] if quoted else cells(x)


def _factor(x: Vector, quoted: bool = False) -> Iterator[str]:
    yield from _plain(x, quoted) if x.size else [f"{x.classes[0]}()"]
    for name, value in x.extras.items():
        yield from (f'attr(,"{name}")', *lines(value))
    levels = [quote(level) if quoted else level for level in x.levels or ()]
    gap = " < " if "ordered" in x.classes else " "
    room = settings.width - 16
    ends = list(itertools.accumulate(text_width(level) + len(gap) for level in levels))
    if len(levels) <= 1 or ends[-1] <= room:
        yield "Levels: " + gap.join(levels)
    else:
        most = max(1, next(i for i, end in enumerate(ends) if end > room))
        shown = [*levels[: most - 1], "...", levels[-1]] if most > 1 else [levels[0], "..."]
        yield f"{len(levels)} Levels: " + gap.join(shown)


def _table(x: Vector, zero: str = "0", quoted: bool = False) -> Iterator[str]:
    if x.kind == "character" or x.dim is None:
        yield from _plain(x, quoted)
    elif zero != "0" or quoted:
        marked = [cell if value else zero for value, cell in zip(x.values, cells(x), strict=True)]
        yield from _plain(x.but(pad_all(marked, "right"), "character", classes=()), quoted, right=True)
    elif x.titles is None and len(x.dim) < 3:
        shown = np.array(pad_all(cells(x), "right"), dtype=object)
        yield from _plain(Vector(shown, "character", dim=x.dim, dimnames=x.dimnames), False, right=True)
    else:
        yield from lines_of(to_table(x).blocks())


def _summary(x: Vector) -> Iterator[str]:
    values = pd.Series(x.values, x.names)
    if "units" in x.extras:
        yield f"Time differences in {x.extras['units']}"
    yield repr(ColumnSummary(values=values, kind="numbers", digits=settings.fewer_digits()))


def _times(x: Vector) -> Iterator[str]:
    words = text(x.texts(), names=x.names)
    if x.classes[0] == "POSIXct":
        words = words.but([word and f"{word} {zone}" for word, zone in zip(words.values, zone_names(x), strict=True)])
    yield from _plain(words, True) if x.size else [f"{x.classes[0]} of length 0"]


def _difftime(x: Vector) -> Iterator[str]:
    if x.size == 1:
        yield f"Time difference of {cells(x)[0]}"
    else:
        yield from (f"Time differences in {x.extras['units']}", *_plain(Vector(x.values, names=x.names), False))


def _series(x: Vector, by_calendar: bool | None = None) -> Iterator[str]:
    bare, calendar = x.but(classes=(), extras={}), series.calendar(x, by_calendar)
    if calendar is None:
        yield "Time Series:"
        for title, moment in (("Start", series.start(x)), ("End", series.end(x))):
            words = moment.words()
            is_pair = len(words) == 2 and series.frequency(x) > 1
            yield f"{title} = c({', '.join(words)}) " if is_pair else f"{title} = {words[0]} "
        yield f"Frequency = {vec(series.frequency(x)).words()[0]} "
        if x.size > x.rows:
            bare = bare.but(dimnames=(pad_all(cells(Vector(series.times(x))), "right"), x.axis(1)))
        yield from _plain(bare, False)
    elif x.size > x.rows:
        yield from _plain(bare.but(dimnames=(time_labels(x), x.axis(1))), False)
    else:
        shown = dict(zip(zip(*calendar, strict=True), pad_all(cells(bare), "right"), strict=True))
        years, seasons = (list(dict.fromkeys(labels)) for labels in calendar)
        if len(years) > 1:
            seasons = season_names(series.frequency(x))
        yield from Grid(years, seasons, [[shown.get((year, part), "") for year in years] for part in seasons]).lines()


def _by(x: Vector) -> Iterator[str]:
    assert x.dim is not None and x.titles is not None and x.dimnames is not None
    for position, cell in enumerate(itertools.product(*(names.tolist() for names in x.dimnames[::-1]))):  # type: ignore[union-attr]
        if position:
            yield "-" * int(0.75 * settings.width)
        yield from (f"{title}: {level}" for title, level in zip(x.titles, cell[::-1], strict=True))
        yield from lines(Vector([x.values[position]], x.kind) if x.kind != "list" else x.values[position])


def _sparse(x: Vector) -> Iterator[str]:
    yield f'{len(x.grid)} x {x.grid.shape[1]} sparse Matrix of class "dgCMatrix"'
    count = x.grid.shape[1]
    yield from _array(x if count < 10 else x.but(dimnames=(x.axis(0), [""] * count)), False, zero=".")


def _runs(x: Vector) -> list[str]:
    from rlearn.r.output.describing import str_

    with contextlib.redirect_stdout(io.StringIO()) as described:
        for title, part in zip(("lengths", "values "), x.values, strict=True):
            print(f"  {title}:", end="")
            str_(part)
    return ["Run Length Encoding", *described.getvalue().splitlines()]


_CLASSES: dict[str, Callable[[Vector], Iterable[str]]] = {
    **dict.fromkeys(("factor", "ordered"), _factor),
    **dict.fromkeys(("Date", "POSIXct"), _times),
    **dict.fromkeys(("simpleError", "simpleWarning"), lambda x: [f"<{x.classes[0]}: {x.values[0]}>"]),
    **dict.fromkeys(("ts", "mts"), _series),
    "Surv": lambda x: vector_lines(surv_cells(x.grid), "left"),
    "table": _table,
    "glue": Vector.words,
    "rle": _runs,
    "summaryDefault": _summary,
    "difftime": _difftime,
    "by": _by,
    "dgCMatrix": _sparse,
    "noquote": functools.partial(_plain, quoted=False),
    "dist": lambda x: [repr(to_rlearn(x))],
    "eigen": lambda x: ["eigen() decomposition", *_plain(x, True)],
    "loadings": lambda x: lines_of(_loadings(x)),
    "logLik": lambda x: [f"'log Lik.' {cells(x)[0]} (df={vec(x.extras['df']).words()[0]})"],
    "printout": lambda x: [x.extras["text"]],
}
