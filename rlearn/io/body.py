"""The columns under a header, by pandas' parser where the text is regular."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import TEXT
from rlearn.io.numbers import PLAIN, hints_at_thousands
from rlearn.io.splitting import WHITESPACE, Dialect

SAMPLE_ROWS = 300
# What a column's sample shows. "decimals" has a cell such as 1.0, and "gaps" has digits and missing cells.
Kind: TypeAlias = Literal["text", "words", "repeated words", "numbers", "decimals", "gaps"]
# pandas is quickest with words if it finds their type itself; only its string type shows that it converted none.
_TEXT_TYPES: dict[Kind, Any] = {"text": TEXT, "words": TEXT if TEXT is object else None, "repeated words": "category"}


@dataclass(frozen=True)
class Body:
    """The text of a table from `start` on, with a sample of its first rows."""

    text: str
    start: int
    dialect: Dialect
    sample: Sequence[Sequence[str]]
    width: int

    def parsed(self, as_text: Callable[[int], bool], missing: Sequence[str], dec: str) -> pd.DataFrame | None:
        """Columns of plain numbers as numbers, and the others as text. None if the rows must be split one by one."""
        if not self.sample or not self.dialect.suits_pandas(self.text, self.start):
            return None
        # pandas would also take -99.0 for a missing "-99", so such codes are compared as text.
        coded = any(PLAIN["."].fullmatch(word) or PLAIN[","].fullmatch(word) for word in missing)
        columns = list(zip_longest(*self.sample, [""] * self.width, fillvalue=""))[: self.width]
        kinds = [_kind(column[:-1], coded or as_text(i), missing, dec) for i, column in enumerate(columns)]
        nullable = "gaps" in kinds and self._suits_nullable_integers()
        if not nullable:
            kinds = ["text" if kind == "gaps" else kind for kind in kinds]
        content = self.text.encode("utf-8", "replace")
        start = len(self.text[: self.start].encode("utf-8", "replace"))
        while True:  # until the whole file bears out the kinds
            text_types = {i: _TEXT_TYPES[kind] for i, kind in enumerate(kinds) if kind in _TEXT_TYPES}
            frame = self.dialect.parse(content, start, self.width, text_types, missing, dec, nullable)
            if frame is None:
                return None
            if nullable:
                frame = pd.DataFrame({i: _plain(column) for i, column in frame.items()}, copy=False)
            late = [i for i, kind in enumerate(kinds) if _needs_its_text(frame[i], kind)]
            if not late:
                return frame
            if not nullable and all(frame[i].dtype.kind == "f" for i in late) and self._suits_nullable_integers():
                nullable = True
            else:
                kinds = ["text" if i in late else kind for i, kind in enumerate(kinds)]

    def _suits_nullable_integers(self) -> bool:
        """pandas takes the least integer for a gap. R's rules, and white space, need to see how a gap is spelled."""
        return not self.dialect.as_r and self.dialect.sep != WHITESPACE and str(2**63) not in self.text


def _kind(sample: Sequence[str], as_text: bool, missing: Sequence[str], dec: str) -> Kind:
    cells = set(sample)
    given = cells - {"", *missing}
    if not all(map(PLAIN[dec].fullmatch, map(str.strip, given))) or hints_at_thousands(given):
        if all(cell.lower() in ("true", "false") for cell in given):
            return "text"
        return "repeated words" if 2 * len(cells | {""}) < len(sample) else "words"
    if as_text or not given:
        return "text"
    if given != cells and all(map(str.isdigit, given)):
        return "gaps"
    return "decimals" if f"{dec}0\n" in "\n".join([*given, ""]) else "numbers"


def _plain(column: pd.Series) -> pd.Series:
    """numpy's types in place of nullable ones, but for whole numbers with gaps."""
    if isinstance(column.dtype, pd.Float64Dtype):
        return pd.Series(column.to_numpy(float, na_value=np.nan), copy=False)
    if isinstance(column.dtype, pd.StringDtype):
        return column.astype(TEXT)
    return column.astype(np.int64) if isinstance(column.dtype, pd.Int64Dtype) and not column.hasnans else column


def _needs_its_text(column: pd.Series, kind: Kind) -> bool:
    """Whether pandas converted categories, met a word among numbers, or may have made floats of whole numbers."""
    if kind == "repeated words":
        return column.cat.categories.dtype.kind != "O"
    if kind in _TEXT_TYPES:
        return _TEXT_TYPES[kind] is None and not isinstance(column.dtype, pd.StringDtype)
    if column.dtype.kind != "f" or kind == "gaps":
        return column.dtype.kind != "i"
    if kind == "decimals":
        return False
    values = column.to_numpy()
    for part in (values[:SAMPLE_ROWS], values):
        if (np.trunc(part) < part).any() or (np.trunc(part) > part).any():
            return False
    return not (np.abs(values) < 2**53).all()
