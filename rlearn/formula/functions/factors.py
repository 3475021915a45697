"""Functions that make and rearrange factors."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from rlearn.arrays import Floats
from rlearn.errors import FormulaError, LimitError, listing, suggest
from rlearn.formula.functions.table import FUNCTIONS, r_function
from rlearn.formula.functions.vectors import recycled
from rlearn.formula.variables import MAX_LEVELS, Factor, Logical, Value, aligned, as_factor, as_vector, labelled


@dataclass(frozen=True)
class Levels:
    """The levels chosen in training. Unless they are `closed`, new ones follow, for the blueprint to refuse by name."""

    levels: tuple[str, ...]
    kind: str = "factor"
    labels: tuple[str, ...] | None = None
    closed: bool = False
    ranked: bool = False  # whether the order was learned from the data

    def __call__(self, x: Value) -> Factor:
        result = aligned(x, self.levels)
        if self.closed:
            result = result.with_levels(self.levels)
        return labelled(result.codes, (self.labels or self.levels) + result.levels[len(self.levels) :], self.kind)


@r_function("factor", "droplevels", kind="learner")
def factor(x: Value, levels: Factor | None = None, labels: Factor | None = None, ordered: bool | None = None) -> Levels:
    found = as_factor(x)
    chosen = found.without_unused().levels if levels is None else tuple(levels.strings())
    if None in chosen or len(set(chosen)) < len(chosen):
        raise FormulaError("levels has a repeated or missing value.")
    names = None if labels is None else tuple(labels.strings())
    if names is not None and len(names) == 1 and len(chosen) > 1:
        names = tuple(f"{names[0]}{position + 1}" for position in range(len(chosen)))
    if names is not None and len(names) != len(chosen):
        raise FormulaError(f"there are {len(names)} labels for {len(chosen)} levels.")
    kind = found.kind if ordered is None else "ordered" if ordered else "factor"
    return Levels(chosen, kind, names, closed=levels is not None)


@r_function("as.factor", kind="learner")
def to_factor(x: Value) -> Levels:
    return Levels(x.levels, x.kind) if isinstance(x, Factor) and x.kind != "character" else factor(x)


@r_function("ordered", "as.ordered", kind="learner")
def ordered_factor(x: Value, levels: Factor | None = None, labels: Factor | None = None) -> Levels:
    return factor(x, levels, labels, ordered=True)


@r_function("relevel", kind="learner")
def relevel(x: Value, ref: Value) -> Levels:
    if not isinstance(x, Factor) or x.kind == "ordered":
        raise FormulaError("relevel needs an unordered factor. Write relevel(factor(x, ordered = FALSE), ref).")
    levels = as_factor(x).levels
    if len(ref) != 1:
        raise FormulaError("ref must be a single level.")
    if isinstance(ref, Factor):
        if (first := ref.strings()[0]) not in levels:
            raise FormulaError(f"{first!r} is not a level.{suggest(first, levels)} The levels are {listing(levels)}.")
    elif 1 <= (position := as_vector(ref)[0]) <= len(levels):
        first = levels[int(position) - 1]
    else:
        raise FormulaError(f"a numeric ref is a position from 1 to {len(levels)}. To name a level, put it in quotes.")
    return Levels(tuple(dict.fromkeys((first, *levels))))


@r_function("reorder", kind="learner")
def reorder(x: Value, by: Floats, fun: str = "mean", *, decreasing: bool = False) -> Levels:
    if fun not in FUNCTIONS or FUNCTIONS[fun].kind != "summary":
        raise FormulaError(f"{fun} is not a summary such as mean or median.")
    groups, by = recycled(as_factor(x), by)
    parts = np.split(by[np.argsort(groups.codes, kind="stable")], np.cumsum(np.bincount(groups.codes + 1))[:-1])[1:]
    scores = np.array([FUNCTIONS[fun].compute(part)[0] for part in parts])
    order = np.argsort(-scores if decreasing else scores, kind="stable")
    return Levels(tuple(groups.levels[i] for i in order), ranked=True)


@r_function("interaction")
def interaction(x: Value, *others: Value, sep: str = ".") -> Factor:
    return crossed([to_factor(value)(value) for value in recycled(x, *others)], sep, first_fastest=True)


def crossed(factors: list[Factor], sep: str, first_fastest: bool) -> Factor:
    """One level for each combination of the factors' levels."""
    order = slice(None, None, -1 if first_fastest else 1)
    factors = factors[order]
    sizes = [len(part.levels) for part in factors]
    if math.prod(sizes) > MAX_LEVELS:
        raise LimitError(f"it has {math.prod(sizes):,} levels; the limit is {MAX_LEVELS:,}.")
    codes = np.zeros(len(factors[0]), dtype=np.int64)
    for part, size in zip(factors, sizes, strict=True):
        codes = np.where((codes < 0) | (part.codes < 0), -1, codes * size + part.codes)
    return labelled(codes, (sep.join(names[order]) for names in itertools.product(*(f.levels for f in factors))))


@dataclass(frozen=True, eq=False)
class _Intervals:
    breaks: Floats
    labels: tuple[str, ...] | None
    right: bool
    include_lowest: bool
    ordered: bool

    def __call__(self, x: Value) -> Value:
        numbers, count = as_vector(x), len(self.breaks) - 1
        codes = np.searchsorted(self.breaks, numbers, side="left" if self.right else "right") - 1
        if self.include_lowest:
            codes[numbers == self.breaks[0 if self.right else -1]] = 0 if self.right else count - 1
        codes[codes >= count] = -1
        if self.labels is None:
            return np.where(codes < 0, np.nan, codes + 1)
        return labelled(codes, self.labels, "ordered" if self.ordered else "factor")


@r_function("cut", kind="learner")
def cut(
    x: Floats,
    breaks: Floats,
    labels: Value | None = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> _Intervals:
    breaks = _even_breaks(x, breaks[0]) if len(breaks) == 1 else np.sort(breaks[~np.isnan(breaks)])
    if not 2 <= len(breaks) <= MAX_LEVELS or (breaks[1:] == breaks[:-1]).any():
        raise FormulaError(f"breaks must be from 2 to {MAX_LEVELS:,} distinct numbers.")
    names: tuple[str, ...] | None
    if labels is None:
        names = interval_labels(breaks, right, include_lowest, dig_lab)
    elif isinstance(labels, Logical) and len(labels) == 1 and labels.values[0] == 0:
        names = None
    elif len(names := tuple(as_factor(labels).strings())) != len(breaks) - 1:
        raise FormulaError(f"there are {len(names)} labels for {len(breaks) - 1} intervals.")
    return _Intervals(breaks, names, right, include_lowest, ordered_result)


def _even_breaks(x: Floats, count: float) -> Floats:
    """Equal intervals over the range, with the outer limits moved out by a thousandth of it."""
    x = x[np.isfinite(x)]
    if not 2 <= count < MAX_LEVELS or not len(x):
        raise FormulaError(f"it needs some finite values, and from 2 to {MAX_LEVELS:,} intervals.")
    low, high = x.min(), x.max()
    margin = (high - low or abs(low) or 1) / 1000
    if low == high:
        return np.linspace(low - margin, high + margin, int(count) + 1)
    return np.array([low - margin, *np.linspace(low, high, int(count) + 1)[1:-1], high + margin])


def interval_labels(breaks: Floats, right: bool, include_lowest: bool, digits: int) -> tuple[str, ...]:
    """Labels such as "(0,5]", with as many more digits as it takes to tell the breaks apart."""
    for precision in range(max(digits, 1), max(digits, 12) + 1):
        ends = [
            f"{x + 0:.{precision}g}"
            if math.isfinite(x)
            else "-Inf"
            if x < 0
            else "Inf".rjust(4 * (breaks[0] == -math.inf))
            for x in breaks
        ]
        if len(set(ends)) == len(ends):
            break
    else:
        return tuple(f"Range_{position}" for position in range(1, len(breaks)))
    labels = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in itertools.pairwise(ends)]
    if include_lowest:
        closed = 0 if right else -1
        labels[closed] = f"[{labels[closed][1:-1]}]"
    return tuple(labels)
