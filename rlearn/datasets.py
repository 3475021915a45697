"""The bundled data sets."""

import functools
import tomllib
import weakref
from importlib.resources import files
from typing import Any

import pandas as pd

from rlearn.arguments import checked
from rlearn.errors import ArgumentError, listing, suggest

_handed_out: "weakref.WeakValueDictionary[str, pd.DataFrame]" = weakref.WeakValueDictionary()


@checked
def data(name: str | None = None) -> pd.DataFrame:
    """A fresh copy of a bundled data set, with R's values, names and levels. Without a name, the list of them.

    >>> data("iris").shape
    (150, 5)
    >>> data().loc["cars", "description"]
    'Speed and stopping distance of cars in the 1920s'
    """
    if name is None:
        return pd.DataFrame.from_dict(catalogue(), orient="index")[["description", "source"]].rename_axis("name")
    if name not in catalogue():
        raise ArgumentError(
            f"There is no data set {name!r}.{suggest(name, catalogue())} There are {listing(catalogue(), 40)}."
        )
    frame = _handed_out[name] = _read(name).copy()
    return frame


def bundled_name(frame: Any) -> str | None:
    """The name under which `data` last returned this very frame."""
    return next((name for name, known in _handed_out.items() if known is frame), None)


@functools.cache
def catalogue() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files("rlearn._data").joinpath("catalogue.toml").read_text("utf-8"))


@functools.cache
def _read(name: str) -> pd.DataFrame:
    entry = catalogue()[name]
    factors = {column: pd.CategoricalDtype(levels) for column, levels in entry.get("levels", {}).items()}
    with files("rlearn._data").joinpath(f"{name}.csv").open("rb") as file:
        return pd.read_csv(file, dtype=factors, index_col=0 if entry.get("row_names") else None)
