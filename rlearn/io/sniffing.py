"""How a text file sets its cells apart, found from its first rows."""

import contextlib
import itertools
import re
from dataclasses import replace

from rlearn.errors import DataError
from rlearn.io.layout import MOST_TITLE_ROWS, filled, first_table_row, is_datum, is_remark, most_common
from rlearn.io.numbers import spelled_numbers
from rlearn.io.splitting import WHITESPACE, Dialect, Row, line_start

_SEPARATORS = "\t;,|"  # on a tie, the earlier wins: commas are then decimal ones


def find_dialect(text: str, start: int, sep: str | None, quote: str | None, given: Dialect, header: bool) -> Dialect:
    """`given`, with the separator and the quote that the text uses, where they are None."""
    remarks = re.compile(r"(?:#.*\n)*").match(text, start)
    head = text[start : line_start(text, MOST_TITLE_ROWS + 50, remarks.end() if remarks else start)]
    dialects = {
        mark: replace(given, sep=mark, quote=_quote(head, mark) if quote is None else quote)
        for mark in ([*_SEPARATORS, WHITESPACE] if sep is None else [sep])
    }
    if sep is not None:
        return dialects[sep]
    tables = {mark: _table(head, dialects[mark], header) for mark in _SEPARATORS if mark in head}
    scores = {mark: _fit(rows) for mark, rows in tables.items() if rows and len(rows[0]) > 1}
    best = max(scores, key=scores.__getitem__, default=None)
    if best is not None and _is_convincing(best, tables[best], scores[best]):
        return dialects[best]
    spaced = _table(head, dialects[WHITESPACE], header)
    if _is_spaced_table(spaced, head) and (best is None or _fit(spaced) >= scores[best]):
        return dialects[WHITESPACE]
    if best is not None:
        return dialects[best]
    one_column = [",".join(row) for row in tables.get(",", [])[1:] if row != ["NA"]]
    return dialects["\t" if one_column and spelled_numbers(one_column, ",") else ","]


def _quote(head: str, sep: str) -> str:
    """Single quotes count only if each cell that opens with one also closes with one."""
    edge = re.escape(sep) or r" \t"
    opening = rf"(?:^|(?<=[{edge}])) *"
    if "'" not in head or re.search(opening + '"', head, re.MULTILINE):
        return '"'
    rest, pairs = re.subn(rf"{opening}'(?:[^'\n]|''|\\')*' *(?=[{edge}]|$)", "", head, flags=re.MULTILINE)
    return "\"'" if pairs and not re.search(opening + "'", rest, re.MULTILINE) else '"'


def _table(head: str, dialect: Dialect, header: bool) -> list[Row]:
    rows: list[Row] = []
    with contextlib.suppress(DataError):  # the sample may end within quotes
        rows.extend(dialect.rows(head))
    table = [row for row in rows[first_table_row(rows, header) :] if filled(row)]
    return table[:1] + [row for row in table[1:] if not is_remark(row)]


def _fit(table: list[Row]) -> float:
    """About how many rows agree with the header."""
    width = len(table[0])
    if most_common(map(len, table[1:])) == width + 1 and len({row[0] for row in table[1:]}) == len(table) - 1:
        return 1 + 0.95 * sum(len(row) == width + 1 for row in table)  # row names
    whole = sum(len(row) >= width and not filled(row[width:]) for row in table)
    short = sum(1 < len(row) < width for row in table)
    unsplit = sum(len(row) == 1 and any(mark in row[0] for mark in _SEPARATORS) for row in table[:10])
    return whole + 0.9 * short - 3 * unsplit


def _is_convincing(sep: str, table: list[Row], fit: float) -> bool:
    """Tabs may only be padding between columns that white space sets apart."""
    if sep != "\t":
        return fit > 0.6 * len(table)
    runs = sum(bool(re.match(r"[-\d.]+  +[-\d.]", row[0])) for row in table)
    return fit == len(table) and 2 * runs < len(table)


def _is_spaced_table(table: list[Row], head: str) -> bool:
    """A single column of names or dates also has spaces, so a column of numbers or quotes must show a table."""
    if len(table) < 2 or len(table[0]) < 2 or _fit(table) < 0.8 * len(table):
        return False
    width = most_common(map(len, table[1:]))
    if width < len(table[0]) and len({len(row) for row in table[1:]}) > 2:
        return False
    columns = itertools.zip_longest(*table[1:])
    has_numbers = any(2 * sum(map(is_datum, column)) > len(column) for column in columns)
    return width > 1 and (has_numbers or '" "' in head or (width > 2 and _fit(table) == len(table)))
