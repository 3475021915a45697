"""Making and rearranging factors."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.errors import FormulaError, LimitError, listing, suggest
from rlearn.language.frames import columns_of, frame_of
from rlearn.language.registry import base, stats
from rlearn.language.strict import MAX_LEVELS, check_level_count, is_strict
from rlearn.language.values import (
    NA,
    NA_LEVEL,
    Coded,
    Integer,
    RError,
    Vector,
    check_lengths,
    factor_of,
    labelled_factor,
    learned,
    level_texts,
    recycled,
    text,
    vec,
)
from rlearn.language.vectors import ordering, unlist
from rlearn.report.numbers import number_text

_EMPTY = text([])


def codes_of(x: Vector) -> np.ndarray:
    """A factor's codes from 0, with -1 for NA."""
    return x.coded()[0]


def _occurring(codes: np.ndarray, pool: Vector) -> Vector:
    return pool.take(np.flatnonzero(np.bincount(codes.astype(np.intp) + 1)[1:]))


@dataclass(frozen=True)
class Levels:
    """The levels chosen in training. Unless they are `closed`, new ones follow, for the blueprint to refuse by name."""

    levels: tuple[str, ...]
    kind: str = "factor"
    labels: tuple[str, ...] | None = None
    closed: bool = False
    ranked: bool = False  # whether the order was learned from the data

    def __call__(self, x: Vector) -> Vector:
        codes, pool = x.coded()
        places = {level: place for place, level in enumerate(self.levels)}
        words = _spelled_as(places, pool)
        labels = list(self.labels or self.levels)
        if not self.closed and not all(word in places for word in words):
            for word in _spelled_as(places, _occurring(codes, pool)):
                if word not in places:
                    places[word] = len(labels)
                    labels.append(word)
        recode = np.array([*(places.get(word, -1) for word in words), places.get(NA_LEVEL, -1)], dtype=np.int32)
        return labelled_factor(recode[codes], labels, self.kind == "ordered", x.labels)


def _spelled_as(levels: dict[str, int], x: Vector) -> list[str]:
    """Values as text. 100000 and 1e+05 are one level."""
    words = [NA_LEVEL if word is None else word for word in x.texts()]
    if x.kind in ("integer", "double") and x.is_plain:
        for place, number in enumerate(x.values.tolist()):
            if words[place] not in levels and number.is_integer():
                spellings = (str(int(number)), number_text(number))
                words[place] = next((word for word in spellings if word in levels), words[place])
    return words


@base("factor", pure="learner")
def factor(
    x: Vector = _EMPTY,
    levels: Vector | None = None,
    labels: Vector | None = None,
    exclude: Vector = NA,
    ordered: bool | None = None,
) -> Vector:
    x = unlist(x)
    is_closed = levels is not None or exclude is not NA or NA_LEVEL in (x.levels or ())
    excluded = {*exclude.texts()}
    has_na = (codes_of(x) < 0).any() if levels is None and None not in excluded else False
    if levels is None:
        x = Coded(*x.coded(), x.labels)  # searched for its distinct values only once
        found = _occurring(*x.coded())
        if is_strict() and x.levels is None:
            check_level_count(found.size)
        levels = found.take(ordering([found]))
    elif is_strict() and (levels.missing().any() or len(set(levels.texts())) < levels.size):
        raise FormulaError("levels has a repeated or missing value.")
    found_texts = dict.fromkeys([*levels.texts(), None] if has_na else levels.texts())
    chosen = tuple(NA_LEVEL if level is None else level for level in found_texts if level not in excluded)
    names = None if labels is None else _labels(labels, len(chosen))
    ordered = "ordered" in x.classes if ordered is None else ordered
    return learned(Levels(chosen, "ordered" if ordered else "factor", names, is_closed), x)


def _labels(labels: Vector, count: int) -> tuple[str, ...]:
    if labels.size == 1 and count > 1:
        return tuple(f"{labels.texts()[0]}{number}" for number in range(1, count + 1))
    if labels.size != count:
        raise RError(f"There are {labels.size} labels for {count} levels.")
    return tuple(labels.texts())


@base("as.factor", pure="learner")
def to_factor(x: Vector) -> Vector:
    if x.levels is None:
        return factor(x)
    same = x.but()
    same.recipe = Levels(x.levels, "ordered" if "ordered" in x.classes else "factor")
    return same


@base("addNA", pure="learner")
def add_na(x: Vector, ifany: bool = False) -> Vector:
    x = to_factor(x)
    known = x.levels or ()
    if NA_LEVEL not in known and (not ifany or x.missing().any()):
        known = (*known, NA_LEVEL)
    return learned(Levels(known, "ordered" if "ordered" in x.classes else "factor"), x)


@base("ordered as.ordered", pure="learner")
def ordered(x: Vector, levels: Vector | None = None, labels: Vector | None = None) -> Vector:
    return factor(x, levels, labels, ordered=True)


@base("levels", pure="summary")
def levels(x: Any) -> Vector | None:
    return text(level_texts(x.levels)) if isinstance(x, Vector) and x.levels is not None else None


@base("nlevels", pure="summary")
def nlevels(x: Any) -> Integer:
    return Integer(len(vec(levels(x))))


@base("levels<-")
def set_levels(x: Vector, value: Vector) -> Vector:
    if x.levels is None:
        return x.but(extras=x.extras | {"levels": value})
    if value.kind == "list":
        renamed = {old: new for new, olds in value.pairs() for old in vec(olds).texts()}
        new, wanted = [renamed.get(level) for level in x.levels], list(value.names)  # type: ignore[arg-type]
    elif value.size < len(x.levels):
        raise RError(f"There are {value.size} names for {len(x.levels)} levels.")
    else:
        new = value.texts().tolist()
        wanted = [level for level in dict.fromkeys(new) if level is not None]
    recode = np.append(pd.Index(wanted, dtype=object).get_indexer(new), -1)
    return factor_of(recode[codes_of(x)], wanted, "ordered" in x.classes, names=x.names)


@base("droplevels", pure="learner", gives_frame="if given one")
def droplevels(x: Any) -> Any:
    if not isinstance(x, pd.DataFrame):
        return _used_levels(vec(x))
    return frame_of(x.columns, [c if c.levels is None else _used_levels(c) for c in columns_of(x)], x.index, x)


def _used_levels(x: Vector) -> Vector:
    return factor(x, exclude=_EMPTY if NA_LEVEL in (x.levels or ()) else NA)


@base("gl")
def gl(n: int, k: int, length: int | None = None, labels: Vector | None = None, ordered: bool = False) -> Vector:
    codes = recycled(np.repeat(np.arange(n), k), n * k if length is None else length)
    return factor_of(codes, (Vector(np.arange(1, n + 1)) if labels is None else labels).words(), ordered)


@dataclass(frozen=True, eq=False)
class Intervals:
    breaks: Floats
    labels: tuple[str, ...] | None
    right: bool
    include_lowest: bool
    ordered: bool

    def __call__(self, x: Vector) -> Vector:
        numbers, count = x.numbers(), len(self.breaks) - 1
        codes = np.searchsorted(self.breaks, numbers, side="left" if self.right else "right") - 1
        if self.include_lowest:
            codes[numbers == self.breaks[0 if self.right else -1]] = 0 if self.right else count - 1
        codes[codes >= count] = -1
        if self.labels is None:
            return Vector(np.where(codes < 0, np.nan, codes + 1), "integer")
        return labelled_factor(codes, self.labels, self.ordered)


@base("cut", pure="learner")
def cut(
    x: Vector,
    breaks: Vector,
    labels: Vector | None = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Vector:
    if x.is_time and breaks.kind == "character":
        from rlearn.language.dates import periods_of

        codes, starts = periods_of(x, breaks.single("character"))
        return factor_of(codes, starts if labels is None else _labels(labels, len(starts)), ordered_result)
    numbers, ends = x.numbers(), breaks.numbers()
    ends = _even_breaks(numbers, ends[0]) if len(ends) == 1 else np.sort(ends[~np.isnan(ends)])
    if not 2 <= len(ends) <= MAX_LEVELS or (ends[1:] == ends[:-1]).any():
        raise FormulaError(f"breaks must be from 2 to {MAX_LEVELS:,} distinct numbers.")
    names: tuple[str, ...] | None
    if labels is None:
        names = _interval_labels(ends, right, include_lowest, dig_lab)
    elif labels.kind == "logical" and labels.values.tolist() == [0]:
        names = None
    elif labels.size == len(ends) - 1:
        names = tuple(labels.texts())
    else:
        raise FormulaError(f"there are {labels.size} labels for {len(ends) - 1} intervals.")
    return learned(Intervals(ends, names, right, include_lowest, ordered_result), x)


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


def _interval_labels(breaks: Floats, right: bool, include_lowest: bool, digits: int) -> tuple[str, ...]:
    """Labels such as "(0,5]", with as many more digits as it takes to tell the breaks apart."""
    for precision in range(max(digits, 1), max(digits, 12) + 1):
        spelled = {-math.inf: "-Inf", math.inf: " Inf" if breaks[0] == -math.inf else "Inf"}
        ends = [spelled.get(x, f"{x + 0:.{precision}g}") for x in breaks]
        if len(set(ends)) == len(ends):
            break
    else:
        return tuple(f"Range_{position}" for position in range(1, len(breaks)))
    labels = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in itertools.pairwise(ends)]
    if include_lowest:
        closed = 0 if right else -1
        labels[closed] = f"[{labels[closed][1:-1]}]"
    return tuple(labels)


@base("findInterval", pure="by row")
def find_interval(x: Vector, vec: Vector, rightmost_closed: bool = False, all_inside: bool = False) -> Vector:
    places = np.searchsorted(vec.numbers(), x.numbers(), side="right")
    if rightmost_closed:
        places[x.values == vec.values[-1]] = vec.size - 1
    if all_inside:
        places = np.clip(places, 1, vec.size - 1)
    return Vector(np.where(x.missing(), np.nan, places), "integer")


@stats("relevel", pure="learner")
def relevel(x: Vector, ref: Vector) -> Vector:
    if not x.is_textual or "ordered" in x.classes:
        raise FormulaError("relevel needs an unordered factor. Write relevel(factor(x, ordered = FALSE), ref).")
    levels = x.levels or factor(x).levels or ()
    if ref.size != 1:
        raise FormulaError("ref must be a single level.")
    if ref.is_textual:
        first = ref.words()[0]
    elif 1 <= float(ref) <= len(levels):
        first = levels[int(ref) - 1]
    else:
        raise FormulaError(f"a numeric ref is a position from 1 to {len(levels)}. To name a level, put it in quotes.")
    if first not in levels:
        raise FormulaError(f"{first!r} is not a level.{suggest(first, levels)} The levels are {listing(levels)}.")
    return learned(Levels(tuple(dict.fromkeys((first, *levels)))), x)


@base("interaction", pure="by row")
def interaction(*factors: Any, drop: bool = False, sep: str = ".") -> Vector:
    parts = [vec(part) for x in factors for part in (vec(x).values if vec(x).kind == "list" else [x])]
    result = crossed(parts, sep, first_fastest=True)
    return factor(result) if drop else result


def crossed(parts: list[Vector], sep: str, first_fastest: bool) -> Vector:
    """One level for each combination of the parts' levels."""
    check_lengths(*parts)
    order = slice(None, None, -1 if first_fastest else 1)
    factors = [part if part.levels is not None else factor(part) for part in parts[order]]
    levels = [part.levels or () for part in factors]
    count = math.prod(map(len, levels))
    if count > MAX_LEVELS:
        raise LimitError(f"it has {count:,} levels; the limit is {MAX_LEVELS:,}.")
    codes = np.zeros(max((part.size for part in factors), default=1), dtype=np.int64)
    for part, names in zip(factors, levels, strict=True):
        own = recycled(codes_of(part), len(codes))
        codes = np.where((codes < 0) | (own < 0), -1, codes * len(names) + own)
    return labelled_factor(codes, (sep.join(names[order]) for names in itertools.product(*levels)))
