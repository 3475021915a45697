"""Between pandas' values and R's, where a plain port still needs a helper."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from rlearn.core.r_values import from_rlearn
from rlearn.language.frames import to_column
from rlearn.language.registry import helper
from rlearn.language.text import level_text
from rlearn.language.values import vec
from rlearn.r.output import printing
from rlearn.r.tidyverse.verbs import tagged


@helper
def show(
    x: Any, if_visible: bool = False, *, names: bool | None = None, tibble: bool = False, groups: Sequence[str] = ()
) -> None:
    """Print a value as R does at the top level. With `if_visible`, not one that `invisible` has just returned.

    A Series prints its index as R's `names`, by default unless that only numbers its rows. A frame may print as a
    `tibble`, with its `groups`.
    """
    if names is None:
        names = type(x) is pd.Series and (x.index.dtype.kind not in "iu" or x.index.name is not None)
    if names:
        x = labelled(x)
    elif isinstance(x, list | tuple | range):
        x = vec(x)
    printing.show(tagged(x, groups) if tibble else x, if_visible)


@helper
def labelled(x: Any, rows: bool = True) -> Any:
    """A Series as R's vector with names, a frame as its matrix with names, or a table as R's.

    Without `rows`, a matrix names only its columns.
    """
    if not rows:
        return from_rlearn(x.reset_index(drop=True), automatic_names=False)
    if isinstance(x, pd.Series) and x.index.name is not None:  # the values of a grouping, in which 4.0 is "4"
        x = x.set_axis([level_text(label) for label in x.index.tolist()])
    return from_rlearn(x)


@helper
def grouped(frame: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """A frame as dplyr's tibble, with its groups."""
    return tagged(frame, keys)


@helper
def column(x: Any) -> Any:
    """R's vector as the values of a frame's column."""
    return to_column(vec(x))
