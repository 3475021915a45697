"""Between plain Python and R's values."""

from typing import Any

import numpy as np

from rlearn.language.registry import helper, normal
from rlearn.language.values import Vector, vec


@helper
def value(x: Any) -> Any:
    """An array, Series, frame, list or dict with R's operators, which recycle, keep NA and pair by position."""
    return normal(vec(x) if isinstance(x, list | dict | range) else x)


@helper
def as_dict(x: Any) -> dict[str, Any]:
    """R's list with names. Its vectors and matrices of numbers become arrays, unless they have names or a class."""
    return {name: np.asarray(part) if _is_bare(part) else part for name, part in vec(x).pairs()}


def _is_bare(x: Any) -> bool:
    is_numeric = isinstance(x, Vector) and x.kind in ("integer", "double")
    return is_numeric and x.names is None and x.dimnames is None and not (x.classes or x.extras)
