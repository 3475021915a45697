"""Reading the files that R's `saveRDS` and `save` write."""

import warnings
from typing import Any

import pandas as pd

from rlearn.arguments import checked
from rlearn.errors import DataError
from rlearn.io.cells import plainest
from rlearn.io.sheets import existing_file, from_row_names


@checked
def read_rds(file: Any) -> Any:
    """The object in an .rds file: a data frame as a frame, a vector as an array, a list as a list or dict.

    >>> read_rds("no such file.rds")
    Traceback (most recent call last):
    rlearn.errors.DataError: There is no file 'no such file.rds' in ...
    """
    return _read(file, ".rds")


@checked
def load(file: Any) -> dict[str, Any]:
    """The objects in an .RData or .rda file, by name. Unlike R, it creates no variables.

    >>> load("no such file.RData")
    Traceback (most recent call last):
    rlearn.errors.DataError: There is no file 'no such file.RData' in ...
    """
    if not isinstance(objects := _read(file, ".rda"), dict):
        raise DataError(f"{file} holds a single object. Use read_rds.")
    return objects


def _read(file: Any, extension: str) -> Any:
    import rdata

    path = existing_file(file)
    constructors = dict(rdata.conversion.DEFAULT_CLASS_MAP) | {
        "Date": lambda days, _: pd.to_datetime(days, unit="D").as_unit("us").array,
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s").as_unit("us").array,
    }
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of classes such as tibble, which fall back to their data frame
            return _tidied(
                rdata.conversion.convert(
                    rdata.parser.parse_file(path, extension=extension), constructors, default_encoding="utf8"
                )
            )
    except Exception as error:  # the parser raises whatever it trips on
        raise DataError(f"{path.name} cannot be read as R data: {error}") from None


def _tidied(value: Any) -> Any:
    """With the same dtypes and index as our other readers give."""
    if isinstance(value, dict):
        return {str(name): _tidied(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_tidied(member) for member in value]
    if not isinstance(value, pd.DataFrame):
        return value
    columns = {
        str(name): column.astype("str") if column.dtype == "string" else plainest(column)
        for name, column in value.items()
    }
    return pd.DataFrame(columns, value.index).set_axis(from_row_names(value.index))
