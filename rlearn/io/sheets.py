"""What text files and spreadsheets share: finding the table among the rows, and naming its columns and rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from rlearn.errors import ArgumentError, DataError, listing, suggest, warn
from rlearn.syntax.deparse import is_syntactic

MOST_TITLE_ROWS = 30
_DATUM = re.compile(r"[-+]?[\d.,]\d*([-\d.,/: eE+]*)")
_NOTE = re.compile(r"\s*((source|note|nb)s?\s*:|[*#])", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|totaux|total général|sum|somme|average|mean|moyenne) ?:?", re.IGNORECASE)


def existing_file(file: Any) -> Path:
    if not isinstance(file, str | Path):
        raise ArgumentError(f"file must be a path, not a {type(file).__name__}.")
    if re.match(r"(https?|ftp)://", str(file)):
        raise DataError(f"rlearn reads local files only. Download {file} first.")
    path = Path(file).expanduser()
    if not path.is_file():
        neighbours = [other.name for other in path.parent.iterdir() if other.is_file()] if path.parent.is_dir() else []
        raise DataError(f"There is no file {path.name!r} in {path.parent.resolve()}.{suggest(path.name, neighbours)}")
    return path


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def filled(row: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in row)


def first_table_row(rows: Sequence[Sequence[Any]], header: bool) -> int:
    """How many rows come before the table: empty ones, and titles, which fill few of the columns that the data fill."""
    counts = [(position, count) for position, row in enumerate(rows) if (count := filled(row))]
    if not counts:
        return len(rows)
    usual = max(Counter(count for _, count in counts).items(), key=lambda item: item[::-1])[0]
    for position, count in counts[:MOST_TITLE_ROWS]:
        row = rows[position]
        named_rows = count == usual - 1 and (is_blank(row[0]) or len(row) == count > 1)  # R leaves that header out
        if count > usual / 2 or named_rows:
            words = sum(not is_blank(cell) and not _is_datum(cell) for cell in row)
            # If this row is already data, then the sparse one above it was the header after all.
            return (
                position
                if not header or position == counts[0][0] or 2 * words >= count or count >= usual
                else counts[0][0]
            )
    return counts[0][0]


def is_units_row(rows: Sequence[Sequence[Any]]) -> bool:
    """Whether the first of the rows under a header has words above every column of numbers, two or more of them."""
    columns = list(zip(*(row for row in rows[:50] if filled(row)), strict=False))
    tops = [
        top
        for top, *rest in columns
        if filled(rest) > 1 and all(is_blank(c) or c == "NA" or _is_datum(c) for c in rest)
    ]
    words = [top for top in tops if not is_blank(top) and top != "NA" and not _is_datum(top)]
    if found := len(words) > 1 and not any(map(_is_datum, tops)):
        warn(f"The row under the header holds units or notes ({listing(words, 3)}), and was left out.")
    return found


def notes_below(rows: Sequence[Sequence[Any]], width: int) -> int:
    """How many of a table's last rows are empty or footnotes: one cell of words, alone on its line or set apart."""
    count, notes = 0, []
    for position in range(len(rows) - 1, 0, -1):
        row = rows[position]
        if filled(row):
            apart = len(row) == 1 or not filled(rows[position - 1]) or _NOTE.match(str(row[0]))
            if width < 2 or filled(row) > 1 or is_blank(row[0]) or _is_datum(row[0]) or not apart:
                break
            notes.append(repr(row[0][:40]))
        count += 1
    if notes:
        warn(f"A note below the table was left out: {listing(notes[::-1], 3)}.")
    return count


def ends_in_total(frame: pd.DataFrame) -> bool:
    """Whether the last row calls itself a total or an average, and is one."""
    labels = (
        [cell for cell in frame.iloc[-1] if isinstance(cell, str) and _TOTAL.fullmatch(cell.strip())]
        if len(frame) > 2
        else []
    )
    if not labels:
        return False
    numbers = frame.select_dtypes("number").astype(float)
    last, above = numbers.iloc[-1], numbers.iloc[:-1]
    if found := any(
        ((last - summary).abs() <= 1e-3 * last.abs())[last != 0].any() for summary in (above.sum(), above.mean())
    ):
        warn(f"The last row, {labels[0]!r}, sums up the others, and was left out.")
    return found


def _is_datum(cell: Any) -> bool:
    return _DATUM.fullmatch(cell.strip()) is not None if isinstance(cell, str) else cell is not None


def make_names(names: Iterable[str]) -> list[str]:
    """R's `make.names(unique = TRUE)`.

    >>> make_names(["body mass (kg)", "2020", "", "if", "x", "x"])
    ['body.mass..kg.', 'X2020', 'X', 'if.', 'x', 'x.1']
    """
    originals, made = list(names), []
    for name in originals:
        name = re.sub(r"[^\w.]|[²³¹¼½¾]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else "X" + name)
        made.append(name if is_syntactic(name) else name + ".")
    # Names that needed no change keep their spelling first.
    order = sorted(range(len(made)), key=lambda i: made[i] != originals[i])
    taken, seen, numbers = set(made), set(), Counter[str]()
    for i in order:
        name = stem = made[i]
        while stem in seen and name in taken:
            numbers[stem] += 1
            name = f"{stem}.{numbers[stem]}"
        made[i] = name
        taken.add(name)
        seen.add(stem)
    return made


def with_row_names(frame: pd.DataFrame, row_names: Any) -> pd.DataFrame:
    """`row_names` is R's: a column's name or its number from 1, or the names themselves."""
    if isinstance(row_names, int) and not isinstance(row_names, bool) and 1 <= row_names <= frame.shape[1]:
        row_names = frame.columns[row_names - 1]
    if isinstance(row_names, str) and row_names in frame:
        labels, frame = pd.Index(frame[row_names].tolist()), frame.drop(columns=row_names)
    elif pd.api.types.is_list_like(row_names) and len(row_names) == len(frame):
        labels = pd.Index(row_names)
    else:
        raise ArgumentError(
            f"row_names must be a column's number from 1, or one of {listing(frame)}; not {row_names!r}."
        )
    if labels.has_duplicates or labels.hasnans:
        raise DataError(
            f"Row names must be present and distinct, but {labels[labels.duplicated() | labels.isna()][0]} is not."
        )
    return frame.set_axis(from_row_names(labels))


def from_row_names(labels: pd.Index) -> pd.Index:
    """R's row names as an index. Rows that are only numbered from 1 get pandas' default."""
    text = labels.astype(str)
    return (
        pd.RangeIndex(len(labels)) if text.equals(pd.RangeIndex(1, len(labels) + 1).astype(str)) else text.rename(None)
    )
