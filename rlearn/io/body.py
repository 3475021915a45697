"""The columns under a header, by pandas' parser where the text is regular."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from rlearn.io.numbers import PLAIN, hints_at_thousands
from rlearn.io.splitting import Dialect

SAMPLE_ROWS = 300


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
        columns = [set(column) for column in zip_longest(*self.sample, [""] * self.width, fillvalue="")]
        text_types = {}
        for i, cells in enumerate(columns[: self.width]):
            given = cells - {"", *missing}
            numbers = all(PLAIN[dec].fullmatch(cell.strip()) for cell in given) and not hints_at_thousands(given)
            if coded or as_text(i) or not numbers or self._has_gaps_among_digits(i, cells, missing):
                logical = all(cell.lower() in ("true", "false") for cell in given)
                repeated_words = 2 * len(cells) < len(self.sample) and not numbers and not logical
                text_types[i] = "category" if repeated_words else "object"
        content = self.text[self.start :].encode("utf-8", "replace")
        frame = self.dialect.parse(content, self.width, text_types, missing, dec)
        if frame is None:
            return None
        late = [i for i in range(self.width) if text_types.get(i) != "object" and _needs_its_text(frame[i])]
        if late:
            return self.dialect.parse(content, self.width, text_types | dict.fromkeys(late, "object"), missing, dec)
        return frame

    def _has_gaps_among_digits(self, i: int, cells: set[str], missing: Sequence[str]) -> bool:
        gaps = {"", *missing}
        return all(map(str.isdigit, cells - gaps)) and any(len(row) <= i or row[i] in gaps for row in self.sample)


def _needs_its_text(column: pd.Series) -> bool:
    """Whether pandas converted categories, met a word among numbers, or may have made floats of whole numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories.dtype.kind != "O"
    values = column.to_numpy()
    if values.dtype.kind != "f":
        return values.dtype.kind != "i"
    for part in (values[:SAMPLE_ROWS], values):
        if (np.trunc(part) < part).any() or (np.trunc(part) > part).any():
            return False
    return not (np.abs(values) < 2**53).all()
