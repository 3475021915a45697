"""Finding the table among the rows of a text file or a sheet. A row is left out only on proof."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse, pairwise, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import listing, warn

Cells = Sequence[Any]
MOST_TITLE_ROWS = 100
_DATUM = re.compile(r"[-+−(<>$€£ ]*[.,]?\d[-\d.,/: \u00a0\u202f'eET+%$€£)]*")
_NO_VALUE = re.compile(r"[-?.*–—]*|#?n[./]?[ad]\.?|nan|null|none|missing|unknown", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%‰$€£]|.*°.*|(in|per|en) .+|[^\W\d]+[23]?/[^\W\d]+[23]?|[kcdmµμn]?[gmlsvw][23²³]?|[kmh]?(pa|hz|wh)"
    r"|units?|years?|yrs?|months?|days?|hours?|min|sec|h|lbs?|ft|in|mp[gh]|hp|pp[mb]|usd|eur|gbp|mmhg|kcal|percent|count",
    re.IGNORECASE,
)
_NOTE = re.compile(r"((data )?sources?|(foot)?notes?|nb|quelle|fuente)\s*:|[*#†]+ |©|```|~~~", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|totaux|total général|sum|somme|summe|gesamt) ?:?", re.IGNORECASE)
_MEAN = re.compile(r"(average|mean|moyenne) ?:?", re.IGNORECASE)


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def filled(row: Cells) -> int:
    try:
        return len(row) - list(map(str.strip, row)).count("")
    except TypeError:  # a sheet's cells are not all text
        return sum(not is_blank(cell) for cell in row)


def most_common(counts: Iterable[int]) -> int:
    """The largest, on a tie."""
    return max(Counter(counts).items(), key=lambda item: item[::-1], default=(0, 0))[0]


def is_datum(cell: object) -> bool:
    """Whether a cell looks like a number or a date."""
    return _DATUM.fullmatch(cell.strip()) is not None if isinstance(cell, str) else cell is not None


def _is_word(cell: object) -> bool:
    return isinstance(cell, str) and not is_datum(cell) and not _NO_VALUE.fullmatch(cell.strip())


def is_remark(row: Cells) -> bool:
    return bool(row) and isinstance(row[0], str) and row[0].startswith("#")


def cells_over_numbers(row: Cells, below: Sequence[Cells]) -> list[Any]:
    """The cells of a row that head columns of numbers."""
    columns = zip_longest(*[other for other in below[:40] if filled(other) > 1])
    return [top for top, column in zip(row, columns, strict=False) if _holds_numbers(column)]


def _holds_numbers(column: Cells) -> bool:
    others = list(filterfalse(is_datum, column))
    return len(column) - len(others) > 4 * sum(map(_is_word, others))


def _are_periods(cells: Cells) -> bool:
    """Whether cells are years or dates in order, as in the header of a wide table."""
    texts = [str(cell).strip().removesuffix(".0") for cell in cells]
    if not all(re.fullmatch(r"(1[6-9]|2[01])\d\d([-/]\d\d){0,2}", text) for text in texts):
        return False
    return len(texts) > 1 and (all(a < b for a, b in pairwise(texts)) or all(a > b for a, b in pairwise(texts)))


def _names_numbers(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether a row has words or periods where the rows below have numbers, which proves it a header."""
    tops = cells_over_numbers(row, below)
    numbers = [top for top in tops if is_datum(top)]
    return _are_periods(numbers) or sum(map(_is_word, tops)) > len(numbers)


def _names_words(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether a row could head a table of text: it is all words, and none comes again in its column."""
    if not all(_is_word(cell) or is_blank(cell) for cell in row):
        return False
    return not any(a == b and not is_blank(a) for other in below[:40] for a, b in zip(row, other, strict=False))


def first_table_row(rows: Sequence[Cells], header: bool) -> int:
    """How many rows come before the table: empty ones, remarks that start with #, and titles."""
    used = [i for i, row in enumerate(rows) if filled(row)]
    if not used:
        return len(rows)
    remarks = next((n for n, i in enumerate(used) if not is_remark(rows[i])), 0)
    if remarks and not _remark_is_table(rows[used[remarks - 1]], rows[used[remarks] :], header):
        used = used[remarks:]
    elif remarks:
        width = len(rows[used[remarks - 1]])
        return next(
            i for i in used if (len(rows[i]) == width and not rows[i][0].startswith("# ")) or i == used[remarks - 1]
        )
    usual = most_common(filled(rows[i]) for i in used)
    best = used[0]
    for previous, i in pairwise(used[:MOST_TITLE_ROWS]):
        set_apart = i > previous + 1
        if filled(rows[previous]) >= usual and not (set_apart and previous == used[0]):
            break
        if _replaces_title(rows[best], rows[i], rows[i + 1 : i + 41], set_apart, header):
            best = i
    return best


def _remark_is_table(remark: Cells, below: Sequence[Cells], header: bool) -> bool:
    """Whether the last row that starts with # belongs to the table, as in "#,name" or "# of rooms,price"."""
    if len(remark) != len(below[0]) or filled(remark) < min(2, len(remark)):
        return False
    if not header:
        return not remark[0].startswith("# ")
    if _names_numbers(below[0], below[1:]):
        return False
    return not remark[0].startswith("# ") or any(map(is_datum, below[0]))


def _replaces_title(title: Cells, row: Cells, below: Sequence[Cells], set_apart: bool, header: bool) -> bool:
    """Whether `row` is a better start for the table than `title`, which is above it."""
    lone = filled(title) == 1 < filled(row)
    if lone and set_apart and (len(title) < len(row) - 1 or not header):
        return any(map(_is_word, title))
    if not header or filled(row) < max(2, filled(title) + (not set_apart)):
        return False
    if not lone and _is_units(row, below):
        return False
    if _names_numbers(row, below):
        return True
    could_name_rows = len(title) == len(row) - 1 or (len(row) == 2 and is_blank(title[0]))
    return lone and (set_apart or not could_name_rows) and _names_words(row, below)


def warn_if_data(header: Cells, below: Sequence[Cells], remedy: str) -> None:
    """A header that looks like all the other rows is probably one of them."""
    tops = cells_over_numbers(header, below) if any(map(is_datum, header)) else []
    if not tops or not all(map(is_datum, tops)) or _are_periods(tops):
        return
    numbers = pd.to_numeric(pd.Series(tops, dtype=object), errors="coerce")
    if len(tops) < 3 or not (numbers.is_monotonic_increasing and numbers.is_unique):
        warn(f"The first row ({listing(header, 3)}) gave the names, but looks like data. If it is, pass {remedy}.")


def _is_dash(cell: object) -> bool:
    """A dash stands for no unit, and a run of them underlines a header."""
    return isinstance(cell, str) and re.fullmatch(r":?[-–—=]+:?", cell.strip()) is not None


def _is_units(row: Cells, below: Sequence[Cells]) -> bool:
    if any(map(is_datum, row)):
        return False
    tops = [top for top in cells_over_numbers(row, below) if not is_blank(top)]
    if not tops:
        return False
    if filled(row) > 1 and all(is_blank(cell) or _is_dash(cell) for cell in row):
        return True
    if all(is_blank(cell) or _is_dash(cell) or _UNIT.fullmatch(str(cell).strip()) for cell in row):
        return any(map(_is_word, tops))
    units = [top for top in tops if _is_word(top) and _UNIT.fullmatch(top.strip())]
    return 2 * len(units) >= len(tops) and (len(units) > 1 or filled(row) == len(tops) < len(row))


def _notes_below(rows: Sequence[Cells], width: int) -> int:
    """How many of the last rows are footnotes: lone cells of words, the first of which cannot be a value."""
    start = len(rows)
    while start > 1 and not filled(rows[start - 1][1:]):
        start -= 1
    if width < 2 or not any(filled(row) > 1 for row in rows[:start]):
        return 0
    values = [row[0] for row in rows[max(start - 200, 0) : start] if row and not is_blank(row[0])]
    most_words = max((len(str(value).split()) for value in values), default=0)
    for i in range(start, len(rows)):
        if not filled(rows[i]) or not _is_word(rows[i][0]):
            continue
        words = len(rows[i][0].split())
        set_apart = not filled(rows[i - 1])
        if _NOTE.match(rows[i][0]) or words > most_words + 2 or (set_apart and words > most_words):
            return len(rows) - i
    return 0


def _summary_label(row: Cells) -> str | None:
    label = next((cell for cell in row if not is_blank(cell)), None)
    if isinstance(label, str) and (_TOTAL.fullmatch(label.strip()) or _MEAN.fullmatch(label.strip())):
        return label
    return None


def _ends_in_summary(rows: Sequence[Cells], numbers: Callable[[Cells], np.ndarray | None]) -> bool:
    """Whether the last row calls itself a total or a mean, and its numbers prove it."""
    label = _summary_label(rows[-1]) if len(rows) > 2 else None
    if label is None or any(label in row for row in rows[:-1]):
        return False
    is_mean = bool(_MEAN.fullmatch(label.strip()))
    agreements = []
    for column in zip_longest(*rows, fillvalue=""):
        values = numbers(column) if is_datum(column[-1]) else None
        if values is None or np.isfinite(values[:-1]).sum() < 2 or values[-1] == 0:
            continue
        summary = np.nanmean(values[:-1]) if is_mean else np.nansum(values[:-1])
        decimals = len(f"{values[-1]:.10g}".partition(".")[2])
        agreements.append(abs(summary - values[-1]) <= min(0.51 * 10.0**-decimals, 0.01 * abs(summary)))
    if is_mean:  # an ordinary row may well be near the mean
        return len(rows) > 5 and len(agreements) > 1 and all(agreements)
    return any(agreements) and 2 * sum(agreements) >= len(agreements)


def may_hold_other_rows(first: Sequence[Cells], last: Cells) -> bool:
    """Whether `data_rows` might leave out the first or last rows of a table."""
    return _is_units(first[0], first[1:]) or (not filled(last[1:]) and len(first[0]) > 1) or bool(_summary_label(last))


def data_rows(rows: Sequence[Cells], header: Cells, numbers: Callable[[Cells], np.ndarray | None]) -> list[Any]:
    """The rows under a header, without those that are empty or provably not data."""
    width = len(header) or most_common(map(len, rows[:100]))
    notes = _notes_below(rows, width)
    _left_out("A note below the table", [row for row in rows[len(rows) - notes :] if filled(row)])
    kept, remarks, headers = [], [], []
    for row in rows[: len(rows) - notes]:
        if is_remark(row) and width > 1 and _is_stray_remark(row, width):
            remarks.append(row)
        elif row == header and width > 1:
            headers.append(row)
        elif not all(map(is_blank, row)):
            kept.append(row)
    _left_out("A line that starts with #", remarks)
    _left_out("A repeat of the header", headers)
    if header and kept and _is_units(kept[0], kept[1:41]):
        _left_out("The row of units or notes under the header", [kept.pop(0)])
    if _ends_in_summary(kept, numbers):
        _left_out("The last row, which sums up the others,", [kept.pop()])
    return kept


def _is_stray_remark(row: Cells, width: int) -> bool:
    if row[0].split()[0].strip("#"):  # "#12" or "#N/A"
        return len(row) == 1 and " " in row[0]
    return len(row) != width or filled(row) == 1 or (not any(map(is_datum, row)) and row[0] != "#")


def _left_out(what: str, rows: Sequence[Cells]) -> None:
    if rows:
        shown = [repr(" ".join(str(cell) for cell in row if not is_blank(cell))[:40]) for row in rows[:4]]
        warn(f"{what} was left out: {listing(shown, 3)}. Pass keep_rows=True to keep it.")
