"""Reading the files of SPSS and Stata, whose values may have labels.

Parameters
----------
use_value_labels
    Whether a column whose values all have labels becomes a factor, with its levels in the order of
    the codes. One with labels for only some values, such as the ends of a scale, keeps its numbers.
"""

import io
from collections.abc import Mapping
from typing import Any

import pandas as pd

from rlearn.arguments import checked
from rlearn.errors import DataError
from rlearn.io.cells import plainest
from rlearn.io.sheets import make_names
from rlearn.io.sources import file_content, file_format
from rlearn.language.text import level_text


@checked
def read_spss(
    file: Any, *, use_value_labels: bool = True, check_names: bool = True, encoding: str | None = None
) -> pd.DataFrame:
    """Read an SPSS .sav or .zsav file.

    Labelled codes become factors, and values that are declared missing are missing.

    Returns
    -------
    DataFrame
        Its `attrs` has the "variable_labels" and the "value_labels".

    Notes
    -----
    In R: `read.spss` of the foreign package, or `read_sav` of haven.

    See Also
    --------
    read_stata : For Stata's files.
    structure : Shows the columns' types.

    Examples
    --------
    The first lines make a file to read. With your own, `read_spss("cars.sav")` is enough.

    >>> import pyreadstat, tempfile
    >>> labels = {"am": {0: "automatic", 1: "manual"}}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pyreadstat.write_sav(data("mtcars"), f"{folder}/cars.sav", variable_value_labels=labels)
    ...     cars = read_spss(f"{folder}/cars.sav")
    >>> table(cars["am"])
    <BLANKLINE>
    automatic    manual
           19        13
    """
    return _read(file, "read_spss", use_value_labels, check_names, encoding)


@checked
def read_stata(
    file: Any, *, use_value_labels: bool = True, check_names: bool = True, encoding: str | None = None
) -> pd.DataFrame:
    """Read a Stata .dta file.

    Labelled codes become factors, ready for tables and models.

    Returns
    -------
    DataFrame
        Its `attrs` has the "variable_labels" and the "value_labels".

    Notes
    -----
    In R: `read.dta` of the foreign package, or `read_dta` of haven.

    See Also
    --------
    read_spss : For SPSS's files.
    structure : Shows the columns' types.

    Examples
    --------
    The first lines make a file to read. With your own, `read_stata("cars.dta")` is enough.

    >>> import tempfile
    >>> labels = {"am": {0: "automatic", 1: "manual"}}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     data("mtcars").to_stata(f"{folder}/cars.dta", value_labels=labels)
    ...     cars = read_stata(f"{folder}/cars.dta")
    >>> coef(lm("mpg ~ am", cars)).round(2).to_dict()
    {'(Intercept)': 17.15, 'ammanual': 7.24}
    """
    return _read(file, "read_stata", use_value_labels, check_names, encoding)


def _read(file: Any, reader: str, factors: bool, check_names: bool, encoding: str | None) -> pd.DataFrame:
    import pyreadstat

    content = file_content(file)
    kind, its_reader = file_format(content)
    if its_reader != reader or isinstance(content, str):
        raise DataError(
            f"{reader} cannot read this file, which is {kind}." + (f" Use {its_reader}." if its_reader else "")
        )
    read: Any = pyreadstat.read_sav if reader == "read_spss" else pyreadstat.read_dta
    try:
        frame, about = read(io.BytesIO(content), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise DataError(f"The file is {kind}, but cannot be read: {error}") from None
    labels = about.variable_value_labels
    names = dict(zip(frame, make_names(frame) if check_names else frame, strict=True))
    columns = {
        new: _column(frame[old], about.readstat_variable_types[old], labels.get(old, {}) if factors else {})
        for old, new in names.items()
    }
    frame = pd.DataFrame(columns)
    frame.attrs = {
        "variable_labels": {names[old]: label for old, label in about.column_names_to_labels.items() if label},
        "value_labels": {names[old]: codes for old, codes in labels.items()},
    }
    return frame


def _column(column: pd.Series, stored: str, labels: Mapping[Any, str]) -> pd.Series:
    kind = pd.api.types.infer_dtype(column)
    if stored != "string":  # Stata's labels for its missing values .a to .z have letters as codes
        labels = {code: label for code, label in labels.items() if not isinstance(code, str)}
    if labels and column.dropna().isin(list(labels)).all():
        texts = list(labels.values())
        # Two codes with one label stay two levels.
        levels = {
            code: label if texts.count(label) == 1 else f"{label} ({level_text(code)})"
            for code, label in sorted(labels.items())
        }
        return pd.Series(pd.Categorical(column.map(levels), list(levels.values())))
    if kind in ("date", "datetime", "datetime64"):
        return pd.to_datetime(column).dt.as_unit("us")
    if stored == "string" or kind == "time":
        return column.astype(str).mask(column.isna())
    return plainest(column.astype("Int64")) if stored.startswith("int") else column.astype(float)
