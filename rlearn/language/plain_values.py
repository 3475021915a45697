"""From plain Python back to R's values."""

from typing import Any

from rlearn.language.registry import helper, normal
from rlearn.language.values import vec


@helper
def value(x: Any) -> Any:
    """An array, Series, frame, list or dict with R's operators, which recycle, keep NA and pair by position."""
    return normal(vec(x) if isinstance(x, list | dict | range) else x)
