"""The columns of a design matrix: which there are, what R calls them, and how they are filled."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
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
    """The plan of a design matrix, which any rows can fill."""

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

    def fill(self, out: Floats, columns: Mapping[str, Value], rows: slice) -> None:
        """Write these rows of the variables into the leading columns of `out`."""
        if self.intercept:
            out[:, 0] = 1
        for parts, start, stop in self.blocks:
            values = [columns[part.label][rows] for part in parts]
            if len(values) == 1 and isinstance(values[0], np.ndarray):
                out[:, start] = values[0]
            else:
                _fill_term(out[:, start:stop], parts, values)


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
    blocks, start = [], int(intercept)
    for number, term in enumerate(terms):
        parts = []
        for label in term:
            prototype = prototypes[label]
            if isinstance(prototype, Factor | Logical):
                holders = [earlier.get(other, set()) for other in term if other != label]
                covered = not holders or bool(set.intersection(*holders))
                if encoding == "one_hot":
                    coding = indicators(as_factor(prototype).levels)
                else:
                    coding = contrast(label)
                    if stands_for_intercept or not covered:
                        coding = indicators(as_factor(prototype).levels)
                stands_for_intercept = False
                parts.append(Part(label, coding.suffixes, coding))
            else:
                wide = isinstance(prototype, Matrix) and len(prototype.names) > 1
                parts.append(Part(label, prototype.names if isinstance(prototype, Matrix) and wide else ("",), None))
        for label in term:
            earlier.setdefault(label, set()).add(number)
        blocks.append(Block(tuple(parts), start, start := start + math.prod(len(part.suffixes) for part in parts)))
        if start > MAX_COLUMNS:
            raise LimitError(f"The formula expands to more than {MAX_COLUMNS:,} columns, the limit.{_widest(blocks)}")
    return Design(intercept, tuple(blocks))


def _widest(blocks: Sequence[Block]) -> str:
    parts, start, stop = max(blocks, key=lambda block: block.stop - block.start)
    label = ":".join(part.label for part in parts)
    return f" {label} alone has {stop - start:,} columns. Is it an identifier?" if stop - start > 100 else ""


def _fill_term(out: Floats, parts: Sequence[Part], values: Sequence[Value]) -> None:
    """Indicators only choose a row's column, so they cost the same for any number of levels."""
    products: list[tuple[int, Floats | float]] = [(0, 1.0)]
    target: Integers | None = None
    active, missing, stride = np.ones(len(out), dtype=bool), np.zeros(len(out), dtype=bool), 1
    for (_, suffixes, coding), value in zip(parts, values, strict=True):
        dense: Floats | None
        if coding is None:
            assert not isinstance(value, Factor)
            dense = np.atleast_2d((value if isinstance(value, np.ndarray) else value.values).T)
        else:
            codes = as_factor(value).codes.astype(np.intp)
            missing |= codes < 0
            dense = None if coding.matrix is None else coding.matrix.T[:, codes]
            if coding.baseline is not None:
                active &= codes != coding.baseline
                codes -= codes > coding.baseline
        if dense is None:
            target = stride * codes if target is None else target + stride * codes
        else:
            products = [(at + stride * j, known * column) for j, column in enumerate(dense) for at, known in products]
        stride *= len(suffixes)

    if target is None:
        for at, product in products:
            out[:, at] = product
    else:
        out[:] = 0
        rows = np.flatnonzero(active & ~missing)
        for at, product in products:
            out[rows, target[rows] + at] = product if isinstance(product, float) else product[rows]
    if missing.any():
        out[missing] = np.nan
