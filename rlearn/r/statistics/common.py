"""What the statistical functions of ports share."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from rlearn.errors import listing
from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.values import RError, Vector, matrix_of, record_of, vec


def chosen(word: str, choices: str) -> str:
    """The one of the choices, separated by spaces, that a word is or begins."""
    matches = [choice for choice in choices.split() if choice.startswith(word)]
    if word in matches:
        return word
    if len(matches) != 1:
        raise RError(f"{word!r} is not supported here. Choose from: {listing(choices.split())}.")
    return matches[0]


def as_rows(x: Any) -> Vector:
    """A matrix of observations, of which a plain vector is one."""
    if isinstance(x, pd.DataFrame) or vec(x).is_matrix:
        return as_numeric_matrix(x)
    return matrix_of(vec(x).numbers()[None, :])


def printing_as(lines: Iterable[str], kind: str, fields: dict[str, Any]) -> Vector:
    """A list of that class, with a printout of its own."""
    return record_of(fields, classes=("printout", kind), extras={"text": "\n".join(lines)})
