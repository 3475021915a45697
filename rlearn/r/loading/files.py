"""Reading and writing files. As in R, writing replaces a file of the same name."""

import functools
import io
import os
from pathlib import Path
from typing import Any

import pandas as pd

import rlearn
from rlearn.language.registry import base, package, utils
from rlearn.language.values import NA, RError, Vector, text, vec
from rlearn.r.exchange import to_rlearn
from rlearn.r.loading.connections import Connection, named_encoding, take_lines, write_text
from rlearn.r.session import assign

_NO_NAMES = text(["NA"])


def _read(
    defaults: dict[str, Any],
    file: Any = None,
    header: bool | None = None,
    sep: str | None = None,
    quote: str | None = None,
    dec: str | None = None,
    *,
    row_names: Any = NA,
    col_names: Vector | None = None,
    as_is: bool | None = None,
    na_strings: Vector = _NO_NAMES,
    col_classes: Vector = NA,
    nrows: int = -1,
    skip: int = 0,
    check_names: bool = True,
    fill: bool | None = None,
    strip_white: bool = False,
    blank_lines_skip: bool = True,
    comment_char: str | None = None,
    strings_as_factors: bool = False,
    file_encoding: str = "",
    encoding: str = "unknown",
    text: Vector | None = None,
) -> pd.DataFrame:
    """The script says what the file is like, so nothing is guessed."""
    from rlearn.io.literal import RTable, RTyping
    from rlearn.io.sources import file_text, table_text
    from rlearn.io.splitting import Dialect

    given = {"header": header, "sep": sep, "quote": quote, "dec": dec, "fill": fill, "comment": comment_char}
    chosen: dict[str, Any] = defaults | {name: value for name, value in given.items() if value is not None}
    if len(chosen["sep"]) > 1 or len(chosen["comment"]) > 1 or chosen["dec"] not in (".", ","):
        raise RError('sep and comment.char must be single characters, and dec "." or ",".')
    if isinstance(file, Connection):
        content = "\n".join(take_lines(file))
    elif text is None:
        content = table_text(file, named_encoding(file_encoding or encoding))
    else:
        content = file_text(io.StringIO("\n".join(text.words())), None)
    dialect = Dialect(chosen["sep"], chosen["quote"], chosen["comment"], strip_white, as_r=True)
    filling = chosen["fill"] or not blank_lines_skip
    table = RTable(dialect, chosen["header"], filling, skip, None if nrows <= 0 else nrows, blank_lines_skip)
    factors = strings_as_factors if as_is is None else not as_is
    typing = RTyping(chosen["dec"], tuple(na_strings.words()), factors)
    names = None if col_names is None else col_names.words()
    return table.read(content, typing, names, _classes(col_classes), _row_names(row_names), check_names)


def _classes(col_classes: Vector) -> Any:
    classes = [None if word == "NA" else word for word in col_classes.words()]
    return classes if col_classes.names is None else dict(zip(col_classes.names, classes, strict=True))


def _row_names(row_names: Any) -> Any:
    if row_names is NA:
        return None
    return False if row_names is None else to_rlearn(row_names)


_CSV = {"header": True, "sep": ",", "quote": '"', "dec": ".", "fill": True, "comment": ""}
_READERS: dict[str, dict[str, Any]] = {
    "table": {"header": None, "sep": "", "quote": "\"'", "dec": ".", "fill": False, "comment": "#"},
    "csv": _CSV,
    "csv2": _CSV | {"sep": ";", "dec": ","},
    "delim": _CSV | {"sep": "\t"},
    "delim2": _CSV | {"sep": "\t", "dec": ","},
}
for _name, _defaults in _READERS.items():
    utils(f"read.{_name}", gives_frame="always")(functools.partial(_read, _defaults))


def _tibble(frame: pd.DataFrame) -> pd.DataFrame:
    """readxl knows no integers, and reads every date as a time."""
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("integer"), float))
    for name in frame.select_dtypes("datetime"):
        frame[name] = frame[name].dt.tz_localize("UTC")
    frame.attrs = {"tibble": True}
    return frame


@package("readxl", gives_frame="always")("read_excel read_xlsx read_xls")
def read_excel(
    path: str, sheet: Any = None, *, col_names: bool = True, na: str = "NA", skip: int | None = None
) -> pd.DataFrame:
    sheet = sheet if sheet is None or isinstance(sheet, str) else int(sheet)
    return _tibble(
        rlearn.read_excel(path, sheet, col_names=col_names, na=na, skip=skip, keep_rows=True, check_names=False)
    )


@package("data.table", gives_frame="always")("fread")
def fread(
    input: str,
    sep: str | None = None,
    *,
    header: bool = True,
    na_strings: Vector = _NO_NAMES,
    strings_as_factors: bool = False,
) -> pd.DataFrame:
    """A plain frame, without data.table's own indexing or printout."""
    return rlearn.read_csv(
        input, header, sep, na_strings=na_strings.words(), strings_as_factors=strings_as_factors, check_names=False
    )


@base("writeLines", shown="no")
def write_lines(text: Vector, con: Any = "", sep: str = "\n") -> None:
    write_text("".join(line + sep for line in text.words()), con)


@base("readLines")
def read_lines(con: Any, n: int = -1, *, warn: bool = True, encoding: str = "") -> Vector:  # noqa: ARG001 (none is given)
    return text(take_lines(con, n, named_encoding(encoding)))


@base("readRDS")
def read_rds(file: str, *, trusted: bool = False) -> Any:
    """A model that another run saved is opened only if the file is `trusted`, since that can run any code."""
    from rlearn.io.r_data import saved_object
    from rlearn.r.loading.saved import as_in_r

    return saved_object(file, functools.partial(as_in_r, trusted=trusted))


@base("load", shown="no")
def load(file: str, *, verbose: bool = False, trusted: bool = False, level: int = -1) -> Vector:
    from rlearn.io.r_data import saved_objects
    from rlearn.r.loading.saved import as_in_r

    objects = saved_objects(file, functools.partial(as_in_r, trusted=trusted))
    for name, value in objects.items():
        assign(name, value, level=level)
    if verbose:
        print("Loading objects:", *objects, sep="\n  ")
    return text(objects)


@base("setwd", shown="no")
def setwd(dir: str) -> None:
    try:
        os.chdir(Path(dir).expanduser())
    except OSError as error:
        raise RError(f"The working folder cannot become {dir}: {error.strerror}.") from None


base("getwd")(lambda: Path.cwd().as_posix())
base("file.exists")(lambda file: Vector([Path(name).expanduser().exists() for name in vec(file).words()], "logical"))
