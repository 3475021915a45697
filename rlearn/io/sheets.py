"""What all readers share: finding the file, and naming columns and rows."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from rlearn.errors import ArgumentError, DataError, listing, suggest
from rlearn.syntax.deparse import is_syntactic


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
