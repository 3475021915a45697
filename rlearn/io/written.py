"""Reading back a file of `write_csv`'s, in which a cell is text if and only if it is in quotes."""

import io
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rlearn.arrays import TEXT
from rlearn.io.cells import plainest, unguarded
from rlearn.io.splitting import EXACT_FLOATS

# The file's signature is an empty last line that ends unlike the others. R, pandas and spreadsheets pass over it.
SIGNATURE = "\r\n"
_TEXT_MARK = "_"


def is_signed(text: str) -> bool:
    return text.startswith('"') and text.endswith("\n" + SIGNATURE)


def written_columns(text: str, missing: Sequence[str], nrows: int | None) -> list[pd.Series] | None:
    """The typed columns. None if an edit has left the file unlike any that `write_csv` writes."""
    gaps = [*missing, *(_TEXT_MARK + word for word in missing if word != "NA")]
    try:
        frame = pd.read_csv(
            io.BytesIO(_with_text_marked(text)),
            nrows=nrows,
            keep_default_na=False,
            na_values=["NA", "", *gaps],
            low_memory=False,
            dtype_backend="numpy_nullable",
            **EXACT_FLOATS,
        )
        columns = [_typed(column) for _, column in frame.items()]
    except (ValueError, OverflowError):
        return None
    return columns if isinstance(frame.index, pd.RangeIndex) else None


def _with_text_marked(text: str) -> bytes:
    """pandas forgets which cells had quotes, so each gets a mark after its opening one."""
    content = np.frombuffer(text.encode("utf-8", "replace"), dtype=np.uint8)
    openings = np.flatnonzero(content == ord('"'))[::2]
    openings = openings[content[openings - 1] != ord('"')]
    return np.insert(content, openings + 1, ord(_TEXT_MARK)).tobytes()


def _typed(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "f" or column.isna().all():
        return column.astype(float)
    if column.dtype.kind in "iub":
        return plainest(column)
    if column.str.startswith(_TEXT_MARK).all():
        words = column.str[1:]
        guarded = words.str.startswith("'", na=False)
        words[guarded] = words[guarded].map(unguarded)
        return words.astype(TEXT).mask(column.isna())
    codes, distinct = pd.factorize(column)
    texts = distinct.tolist()
    if " days" in texts[0]:
        values = pd.to_timedelta(texts).array
    else:
        offsets = {text[-6:] for text in texts if text[-6:-5] in "+-" and text[-3:-2] == ":"}
        values = pd.to_datetime(texts, format="ISO8601", utc=len(offsets) > 1).array
    return pd.Series(values.take(codes, allow_fill=True))
