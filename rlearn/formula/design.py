"""The columns of a design matrix: which there are, and what R calls them."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.errors import LimitError
from rlearn.formula.contrasts import Coding, indicators
from rlearn.formula.terms import Term
from rlearn.formula.variables import Factor, Logical, Matrix, Value, as_factor

MAX_COLUMNS = 50_000
MAX_CELLS = 1_000_000_000
_CELLS_PER_RUN = 2**17
_CELLS_PER_BLOCK = 2**21

Order: TypeAlias = Literal["C", "F"]
# "contrasts" is R's model matrix, and "predictors" the same without its intercept column. "no_intercept" is R's
# matrix for the formula with `- 1`. "one_hot" has an indicator for every level, and no intercept.
Encoding: TypeAlias = Literal["contrasts", "predictors", "no_intercept", "one_hot"]


class Part(NamedTuple):
    """One variable within a term. `coding` is None for numbers."""

    label: str
    suffixes: tuple[str, ...]
    coding: Coding | None


class Block(NamedTuple):
    """The columns of one term: all products of its parts' columns, the first part varying fastest."""

    parts: tuple[Part, ...]
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Design:
    """The plan of a design matrix, for any rows."""

    intercept: bool
    blocks: tuple[Block, ...]

    @property
    def width(self) -> int:
        return self.blocks[-1].stop if self.blocks else int(self.intercept)

    @functools.cached_property
    def names(self) -> list[str]:
        names = ["(Intercept)"] if self.intercept else []
        for block in self.blocks:
            choices = [[part.label + suffix for suffix in part.suffixes] for part in reversed(block.parts)]
            names += [":".join(reversed(chosen)) for chosen in itertools.product(*choices)]
        return names

    @functools.cached_property
    def assign(self) -> Integers:
        """For each column, the 1-based number of its term; 0 for the intercept."""
        widths = [int(self.intercept), *(block.stop - block.start for block in self.blocks)]
        return np.repeat(np.arange(len(widths)), widths)

    def check_size(self, rows: int) -> None:
        if rows * self.width > MAX_CELLS:
            raise LimitError(
                f"The design matrix would have {rows:,} rows and {self.width:,} columns; the limit is "
                f"{MAX_CELLS:,} cells.{_widest(self.blocks)}"
            )

    def runs(self, variables: Mapping[str, Value], rows: int, step: int) -> Iterator[tuple[slice, list[np.ndarray]]]:
        """The columns, `step` rows at a time. formulaic builds them in longer blocks, which is cheaper."""
        from rlearn.formula.matrix import Builder

        builder = Builder(self.intercept, (block.parts for block in self.blocks))
        block_rows = step * max(1, _CELLS_PER_BLOCK // (step * max(self.width, 1)))
        for first in range(0, rows, block_rows):
            last = min(first + block_rows, rows)
            columns = builder.columns(variables, slice(first, last))
            for start in range(first, last, step):
                within = slice(start - first, start - first + step)
                yield slice(start, min(start + step, last)), [column[within] for column in columns]

    def matrix(self, variables: Mapping[str, Value], rows: int, order: Order = "F", spare: int = 0) -> Floats:
        """The whole matrix, with `spare` unset columns after it."""
        self.check_size(rows)
        out = np.empty((rows, self.width + spare), order=order)
        for run, columns in self.runs(variables, rows, run_length(self.width if order == "C" else 8)):
            stack(columns, out[run])
        return out


def run_length(width: int) -> int:
    """The number of rows that fit the cache."""
    return max(_CELLS_PER_RUN // max(width, 1), 2048)


def stack(columns: Sequence[np.ndarray], out: Floats) -> None:
    """Write columns into the leading ones of `out`."""
    for column, target in zip(columns, out.T, strict=False):
        target[:] = column


def plan(
    terms: Sequence[Term],
    intercept: bool,
    prototypes: Mapping[str, Value],
    contrast: Callable[[str], Coding],
    encoding: Encoding = "contrasts",
) -> Design:
    """Choose the coding of each factor in each term by R's rule.

    A factor gets contrasts if the rest of its term is empty or lies within an earlier term, and otherwise an
    indicator for every level. Without an intercept, so does the first factor.
    """
    stands_for_intercept = not intercept or encoding == "no_intercept"
    intercept = intercept and encoding == "contrasts"
    earlier: dict[str, set[int]] = {}  # for each variable, the terms so far that have it
    blocks: list[Block] = []
    start = int(intercept)
    for number, term in enumerate(terms):
        parts = []
        for label in term:
            prototype = prototypes[label]
            if not isinstance(prototype, Factor | Logical):
                parts.append(_numeric_part(label, prototype))
                continue
            holders = [earlier.get(other, set()) for other in term if other != label]
            covered = not holders or bool(set.intersection(*holders))
            coding = None if encoding == "one_hot" else contrast(label)  # which refuses a factor of one level
            if coding is None or stands_for_intercept or not covered:
                coding = indicators(as_factor(prototype).levels)
            stands_for_intercept = False
            parts.append(Part(label, coding.suffixes, coding))
        for label in term:
            earlier.setdefault(label, set()).add(number)
        stop = start + math.prod(len(part.suffixes) for part in parts)
        blocks.append(Block(tuple(parts), start, stop))
        if stop > MAX_COLUMNS:
            raise LimitError(f"The formula expands to more than {MAX_COLUMNS:,} columns, the limit.{_widest(blocks)}")
        start = stop
    return Design(intercept, tuple(blocks))


def _numeric_part(label: str, prototype: Value) -> Part:
    if isinstance(prototype, Matrix) and len(prototype.names) > 1:
        return Part(label, prototype.names, None)
    return Part(label, ("",), None)


def _widest(blocks: Sequence[Block]) -> str:
    parts, start, stop = max(blocks, key=lambda block: block.stop - block.start)
    label = ":".join(part.label for part in parts)
    return f" {label} alone has {stop - start:,} columns. Is it an identifier?" if stop - start > 100 else ""
