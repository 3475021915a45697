"""Between pandas' values and R's, where a plain port still needs a helper."""

from typing import Any

import pandas as pd

from rlearn.core.r_values import from_rlearn
from rlearn.language.frames import to_column
from rlearn.language.registry import helper
from rlearn.language.values import vec
from rlearn.r.tidyverse.verbs import tagged


@helper
def labelled(x: Any) -> Any:
    """A Series as R's vector with names, a frame as its matrix with names, or a table as R's."""
    return from_rlearn(x)


@helper
def grouped(frame: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """A frame as dplyr's tibble, with its groups."""
    return tagged(frame, keys)


@helper
def column(x: Any) -> Any:
    """R's vector as the values of a frame's column."""
    return to_column(vec(x))
