"""How R reads numbers in text, spells levels, and sorts words."""

import math
import unicodedata
from typing import Any

import numpy as np

from rlearn.report.numbers import number_text


def to_number(text: str) -> float:
    """The number that R reads in a string, or NaN."""
    try:
        return math.nan if "_" in text else float(text)
    except ValueError:
        return math.nan


# The Unicode collation algorithm's default order, which R follows on a desktop.
_PUNCTUATION = {
    mark: rank for rank, mark in enumerate("\t\n\r _-–—,;:!¡?¿.…·'‘’\"“”«»()[]{}§@*/\\&#%`´¨^¯°©®+±÷×<=>¬|~¢$£¥€")
}

_ACCENTS = {mark: rank for rank, mark in enumerate("\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307", 1)}

_EXPANSIONS = {"æ": "a\u036fe", "œ": "o\u036fe", "ß": "s\u036fs", "ø": "o\u0338", "ł": "l\u0335", "đ": "d\u0335"}


def collation_key(text: str) -> tuple[list[int], list[int], list[bool], str]:
    """Dictionary order, the same on every machine: by letters, then by accents, then lower case first.

    >>> sorted(["Zinc", "étain", "Bois", "acier", "10", "_z"], key=collation_key)
    ['_z', '10', 'acier', 'Bois', 'étain', 'Zinc']
    """
    letters, accents, capitals = [], [], []
    for original in text if text.isascii() else unicodedata.normalize("NFD", text):
        lower = original.lower()
        for part in _EXPANSIONS.get(lower, lower):
            if unicodedata.combining(part):
                accents.append(_ACCENTS.get(part, ord(part)))
            else:
                letters.append(_PUNCTUATION.get(part, 1000 + ord(part)))
                accents.append(0)
                capitals.append(original != lower)
    return letters, accents, capitals, text


def level_text(level: Any) -> str:
    """How R spells a value as a level."""
    if isinstance(level, bool | np.bool_):
        return str(level).upper()
    return number_text(level) if isinstance(level, float) else str(level)
