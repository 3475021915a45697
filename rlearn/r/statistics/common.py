"""What the statistical functions of ports share."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from rlearn.language.looping import as_function
from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.registry import normal
from rlearn.language.values import Number, Vector, matrix_of, vec


def as_rows(x: Any) -> Vector:
    """A matrix of observations, of which a plain vector is one."""
    if isinstance(x, pd.DataFrame) or vec(x).is_matrix:
        return as_numeric_matrix(x)
    return matrix_of(vec(x).numbers()[None, :])


def of_number(function: Any, more: tuple[Any, ...], options: dict[str, Any]) -> Callable[[float], Any]:
    """A script's function of one number, with its further arguments filled in."""
    function = as_function(function)
    return lambda x: normal(function(Number(x), *more, **options))
