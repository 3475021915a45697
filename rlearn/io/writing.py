"""Writing a frame as R's `write.csv` does."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.columns import as_frame
from rlearn.io.cells import is_formula_like
from rlearn.io.written import SIGNATURE
from rlearn.language.text import level_text
from rlearn.report.layout import row_names as r_row_names


@checked
def write_csv(
    x: object,
    file: object = None,
    *,
    quote: bool = True,
    na: str = "NA",
    row_names: bool = True,
    overwrite: bool = False,
) -> None:
    """Write a frame to a CSV file, as UTF-8.

    `read_csv` gives the frame back: in a file, numbers keep every digit, and an empty last line
    marks it as ours. Text that a spreadsheet would run as a formula gets a leading apostrophe,
    which `read_csv` removes.

    Parameters
    ----------
    x : DataFrame
        The table to write.
    file : path
        Where to write it. Without one, the text is printed.
    quote
        Whether to put quotation marks around text.
    na
        What to write for a missing value.
    row_names
        Whether the rows' labels are written as a first column.
    overwrite
        Whether an existing file may be replaced. Otherwise it is an error.

    Returns
    -------
    None
        The file is written, or its text printed.

    Notes
    -----
    In R: `write.csv`.

    See Also
    --------
    read_csv : Reads it back.
    save_model : Stores a fitted model.

    Examples
    --------
    >>> write_csv(data("PlantGrowth").head(2))
    "","weight","group"
    "1",4.17,"ctrl"
    "2",5.58,"ctrl"
    """
    if not isinstance(file, str | Path | None):
        raise ArgumentError(f"file must be a path, not a {type(file).__name__}.")
    rows = _rows(as_frame(x, "x"), quote, na, row_names, exact=file is not None)
    text = "\n".join(map(",".join, rows)) + "\n"
    if file is None:
        print(text, end="")
        return
    if quote and na in ("NA", ""):
        text += SIGNATURE
    write_new(file, text, "Pass overwrite=True to replace it.", overwrite)


def _rows(frame: pd.DataFrame, quote: bool, na: str, row_names: bool, exact: bool) -> Iterator[tuple[str, ...]]:
    """The header and each row, as cells that are ready to be joined. Unless `exact`, numbers have R's 15 digits."""
    columns = [[_quoted(str(name), quote), *_cells(column, quote, na, exact)] for name, column in frame.items()]
    if row_names:
        index = frame.index
        numbered = exact and index.dtype.kind in "iu" and index.name is None
        as_text = quote and (not numbered or index.equals(pd.RangeIndex(len(index))))
        columns.insert(0, [_quoted("", quote), *(_quoted(label, as_text) for label in r_row_names(index))])
    return zip(*columns, strict=True)


def write_new(path: str | Path, text: str, remedy: str, overwrite: bool = False) -> None:
    """Write UTF-8 text. `remedy` is what to tell a user whose file exists."""
    content = text.encode("utf-8", "replace")
    try:
        with Path(path).expanduser().open("wb" if overwrite else "xb") as output:
            output.write(content)
    except FileExistsError:
        raise DataError(f"{path} exists already. {remedy}") from None
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}.") from None


def _quoted(text: str, always: bool) -> str:
    if is_formula_like(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if always or re.search(r'[",\n\r]', text) else text


def _cells(column: pd.Series, quote: bool, na: str, exact: bool) -> list[str]:
    """Each distinct value is spelled once."""
    codes, distinct = pd.factorize(column)
    if exact and isinstance(distinct, pd.CategoricalIndex):
        distinct = distinct.astype(distinct.categories.dtype)
    kind = pd.api.types.infer_dtype(distinct)
    if kind in ("floating", "mixed-integer-float"):
        spelled = spelled_numbers(distinct.astype(float).tolist(), exact)
    elif kind in ("datetime64", "datetime", "date") or (exact and kind == "timedelta64"):
        spelled = distinct.astype(str).tolist()
    elif kind in ("boolean", "integer"):
        spelled = list(map(level_text, distinct.tolist()))
    else:
        spelled = [_quoted(level_text(value), quote) for value in distinct.tolist()]
    return np.array([*spelled, na], dtype=object)[codes].tolist()


def spelled_numbers(values: list[float], exact: bool) -> list[str]:
    """R's spelling. If `exact`, Python's takes over where R's would read back as another number, or as integers."""
    # %.15g is R's spelling, but for very small or round numbers, where R takes the shorter notation.
    spelled = [f"{x:.15g}" if 1e-3 <= abs(x) < 1e15 and x % 1e5 else level_text(x) for x in values]
    if not exact:
        return spelled
    if all(text.lstrip("-").isdigit() for text in spelled):
        return list(map(repr, values))
    return [text if float(text) == x else repr(x) for text, x in zip(spelled, values, strict=True)]
