"""Reading and writing files. As in R, writing replaces a file of the same name."""

import functools
import os
import sys
from pathlib import Path
from typing import Any

import pandas as pd

import rlearn
from rlearn.r.exchange import from_rlearn, to_rlearn
from rlearn.r.registry import base, normal, package, utils
from rlearn.r.session import assign
from rlearn.r.values import NA, RError, Vector, text, vec

_NO_NAMES = text(["NA"])


def _read(
    defaults: tuple[Any, ...],
    file: Any = None,
    header: bool | None = None,
    sep: str | None = None,
    quote: str = '"',
    dec: str | None = None,
    *,
    row_names: Any = None,
    col_names: Vector | None = None,
    as_is: bool | None = None,
    na_strings: Vector = _NO_NAMES,
    col_classes: Vector = NA,
    nrows: int = -1,
    skip: int | None = None,
    check_names: bool = True,
    strip_white: bool = False,
    comment_char: str | None = None,
    strings_as_factors: bool = False,
    file_encoding: str = "",
    encoding: str = "unknown",
    text: str | None = None,
) -> pd.DataFrame:
    """The script says what the file is like, so values stay as they are written, spaces and dates included."""
    import io

    header, sep = defaults[0] if header is None else header, defaults[1] if sep is None else sep
    dec, comment_char = dec or defaults[2], defaults[3] if comment_char is None else comment_char
    classes: Any = [None if word == "NA" else word for word in col_classes.words()]
    classes = (
        dict(zip(col_classes.names, classes, strict=True))
        if col_classes.names is not None
        else classes[0]
        if len(classes) == 1
        else classes
    )
    named = (file_encoding or encoding).lower().removesuffix("-bom")
    return rlearn.read_csv(
        io.StringIO(text) if text is not None else file,
        header,
        sep,
        quote,
        dec,
        row_names=to_rlearn(row_names),
        col_names=None if col_names is None else col_names.words(),
        na_strings=na_strings.words(),
        col_classes=classes,
        nrows=None if nrows < 0 else nrows,
        skip=skip,
        check_names=check_names,
        strip_white=strip_white,
        comment_char=comment_char or "",
        strings_as_factors=strings_as_factors if as_is is None else not as_is,
        date_format="",
        encoding=None if named in ("unknown", "utf-8", "utf8") else named,
    )


_READERS = {"table": (None, "", ".", "#"), "csv": (True, ",", ".", ""), "csv2": (True, ";", ",", "")}
_READERS |= {"delim": (True, "\t", ".", ""), "delim2": (True, "\t", ",", "")}
for _name, _defaults in _READERS.items():
    utils(f"read.{_name}", gives_frame="always")(functools.partial(_read, _defaults))


def _tibble(frame: pd.DataFrame) -> pd.DataFrame:
    """readr and readxl know no integers."""
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("integer"), float))
    frame.attrs = {"tibble": True}
    return frame


@package("readr", gives_frame="always")("read_csv")
def read_tibble(
    file: str, col_names: bool = True, *, na: Vector = text(["", "NA"]), skip: int | None = None
) -> pd.DataFrame:
    return _tibble(rlearn.read_csv(file, col_names, na_strings=na.words(), skip=skip, check_names=False))


@package("readxl", gives_frame="always")("read_excel read_xlsx read_xls")
def read_excel(
    path: str, sheet: Any = None, *, col_names: bool = True, na: str = "NA", skip: int | None = None
) -> pd.DataFrame:
    sheet = sheet if sheet is None or isinstance(sheet, str) else int(sheet)
    return _tibble(rlearn.read_excel(path, sheet, col_names=col_names, na=na, skip=skip, check_names=False))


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


@utils("write.csv", shown="no")
def write_csv(x: Any, file: str = "", *, quote: bool = True, na: str = "NA", row_names: bool = True) -> None:
    from rlearn.r.binding import as_data_frame

    rlearn.write_csv(as_data_frame(x), file or None, quote=quote, na=na, row_names=row_names, overwrite=True)


@utils("write.table", shown="no")
def write_table(
    x: Any,
    file: str = "",
    append: bool = False,
    quote: bool = True,
    sep: str = " ",
    *,
    na: str = "NA",
    row_names: bool = True,
    col_names: bool = True,
) -> None:
    from rlearn.io.writing import delimited_rows
    from rlearn.r.binding import as_data_frame

    header, *rows = delimited_rows(as_data_frame(x), quote, na, row_names)
    write_text("".join(sep.join(row) + "\n" for row in [header[row_names:]] * col_names + rows), file, append)


def write_text(content: str, file: str = "", append: bool = False) -> None:
    if not file:
        sys.stdout.write(content)
        return
    with Path(file).expanduser().open("a" if append else "w", encoding="utf-8") as output:
        output.write(content)


@base("writeLines", shown="no")
def write_lines(text: Vector, con: str = "", sep: str = "\n") -> None:
    write_text("".join(line + sep for line in text.words()), con)


@base("readLines")
def read_lines(con: str, n: int = -1) -> Vector:
    from rlearn.io.delimited import file_text

    return text(file_text(con, None).removesuffix("\n").split("\n")[: None if n < 0 else n])


def _stored(value: Any) -> Any:
    return normal(value) if isinstance(value, pd.DataFrame) else from_rlearn(value, automatic_names=False)


base("readRDS")(lambda file: _stored(rlearn.read_rds(file)))


@base("load", shown="no")
def load(file: str) -> Vector:
    objects = rlearn.load(file)
    for name, value in objects.items():
        assign(name, _stored(value))
    return text(objects)


@base("setwd", shown="no")
def setwd(dir: str) -> None:
    try:
        os.chdir(Path(dir).expanduser())
    except OSError as error:
        raise RError(f"The working folder cannot become {dir}: {error.strerror}.") from None


base("getwd")(lambda: Path.cwd().as_posix())
base("file.exists")(lambda file: Vector([Path(name).expanduser().exists() for name in vec(file).words()], "logical"))
