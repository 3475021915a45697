"""forcats: reordering, renaming and merging a factor's levels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import warn
from rlearn.language.factors import to_factor
from rlearn.language.frames import frame_of
from rlearn.language.looping import as_function, group_rows
from rlearn.language.registry import items, normal, package
from rlearn.language.values import Vector, factor_of, labelled_factor, vec
from rlearn.language.vectors import ordering
from rlearn.r.tidyverse.groups import combined, tagged

forcats = package("forcats")


def _parts(f: Vector) -> tuple[np.ndarray, list[str]]:
    """The codes from 0, with -1 for NA, and the levels."""
    f = f if f.levels is not None else to_factor(f)
    return f.coded()[0], list(f.levels or ())


def _counts(f: Vector) -> np.ndarray:
    codes, levels = _parts(f)
    return np.bincount(codes[codes >= 0], minlength=len(levels))


def _reordered(f: Vector, order: Iterable[int]) -> Vector:
    """With the levels at these positions only, in this order."""
    (codes, levels), places = _parts(f), list(order)
    new_codes = np.full(len(levels) + 1, -1)
    new_codes[places] = np.arange(len(places))
    return factor_of(new_codes[codes], [levels[place] for place in places], "ordered" in f.classes, names=f.names)


def _relabelled(f: Vector, labels: Iterable[str | None]) -> Vector:
    return labelled_factor(_parts(f)[0], labels, "ordered" in f.classes, f.names)


def _known(f: Vector, wanted: Iterable[str]) -> list[str]:
    wanted, levels = list(wanted), _parts(f)[1]
    if unknown := [level for level in wanted if level not in levels]:
        warn(f"The factor has no level {', '.join(unknown)}.")
    return [level for level in wanted if level in levels]


@forcats("fct_infreq")
def fct_infreq(f: Vector) -> Vector:
    return _reordered(f, np.argsort(-_counts(f), kind="stable"))


@forcats("fct_inorder")
def fct_inorder(f: Vector) -> Vector:
    codes, levels = _parts(f)
    return _reordered(f, pd.unique(np.append(codes[codes >= 0], np.arange(len(levels)))))


@forcats("fct_rev")
def fct_rev(f: Vector) -> Vector:
    return _reordered(f, reversed(range(len(_parts(f)[1]))))


@forcats("fct_drop")
def fct_drop(f: Vector) -> Vector:
    return _reordered(f, np.flatnonzero(_counts(f)))


@forcats("as_factor")
def as_factor(x: Vector) -> Vector:
    return fct_inorder(x) if x.kind == "character" else _relabelled(x, _parts(x)[1])


@forcats("fct_reorder")
def fct_reorder(f: Vector, x: Vector, fun: Any = "median", *, desc: bool = False, **options: Any) -> Vector:
    """Missing values of `x` are left out."""
    codes, levels = _parts(f)
    groups = [rows[~x.missing()[rows]] for rows in group_rows(codes, len(levels))]
    summary = as_function(fun)
    summaries = combined(summary(normal(x.take(rows)), **options) if len(rows) else np.nan for rows in groups)
    return _reordered(f, ordering([summaries], desc))


@forcats("fct_relevel")
def fct_relevel(f: Vector, *moved: Any, after: float = 0) -> Vector:
    levels = _parts(f)[1]
    if moved and callable(moved[0]):
        moved = (moved[0](Vector(levels, "character")),)
    first = _known(f, combined(moved).words())
    others = [level for level in levels if level not in first]
    place = int(min(after, len(others)))
    return _reordered(f, map(levels.index, [*others[:place], *first, *others[place:]]))


@forcats("fct_recode fct_collapse")
def fct_collapse(f: Any, /, *dots: Any, other_level: str | None = None, **named: Any) -> Vector:
    f = vec(f)
    new_names = {old: new for new, olds in items(dots, named) for old in _known(f, vec(olds).words())}
    labels = [new_names.get(level, other_level or level) for level in _parts(f)[1]]
    merged = _relabelled(f, (None if label == "NULL" else label for label in labels))
    return fct_relevel(merged, other_level, after=np.inf) if other_level in labels else merged


def _lumped(f: Vector, is_kept: Iterable[bool], other_level: str) -> Vector:
    own = {level: level for level, stays in zip(_parts(f)[1], is_kept, strict=True) if stays}
    return fct_collapse(f, own, other_level=other_level)


@forcats("fct_lump_n")
def fct_lump_n(f: Vector, n: int, *, other_level: str = "Other") -> Vector:
    ranks = pd.Series(_counts(f)).rank(method="min", ascending=n < 0)
    return _lumped(f, ranks <= abs(n), other_level)


@forcats("fct_lump_prop")
def fct_lump_prop(f: Vector, prop: float, *, other_level: str = "Other") -> Vector:
    shares = _counts(f) / f.size
    return _lumped(f, shares <= -prop if prop < 0 else shares > prop, other_level)


@forcats("fct_lump_min")
def fct_lump_min(f: Vector, min: float, *, other_level: str = "Other") -> Vector:
    return _lumped(f, _counts(f) >= min, other_level)


@forcats("fct_lump")
def fct_lump(f: Vector, n: int | None = None, prop: float | None = None, *, other_level: str = "Other") -> Vector:
    """By default, as many rare levels as leave their lump the smallest of all."""
    if prop is not None:
        return fct_lump_prop(f, prop, other_level=other_level)
    if n is None:
        counts = np.sort(_counts(f))[::-1]
        n = int(np.argmax(counts > counts.sum() - np.cumsum(counts))) + 1
    return fct_lump_n(f, n, other_level=other_level)


@forcats("fct_other")
def fct_other(f: Vector, keep: Vector | None = None, drop: Vector | None = None, other_level: str = "Other") -> Vector:
    levels = _parts(f)[1]
    is_kept = ~np.isin(levels, vec(drop).words()) if keep is None else np.isin(levels, keep.words())
    return _lumped(f, is_kept, other_level)


@forcats("fct_explicit_na")
def fct_explicit_na(f: Vector, na_level: str = "(Missing)") -> Vector:
    return fct_na_value_to_level(f, na_level) if f.missing().any() else as_factor(f)


@forcats("fct_na_value_to_level")
def fct_na_value_to_level(f: Vector, level: str) -> Vector:
    codes, levels = _parts(f)
    return labelled_factor(np.where(codes < 0, len(levels), codes), [*levels, level], "ordered" in f.classes)


@forcats("fct_count", gives_frame="always")
def fct_count(f: Vector, sort: bool = False) -> pd.DataFrame:
    codes, levels = _parts(f)
    counts = np.bincount(np.where(codes < 0, len(levels), codes), minlength=len(levels))
    order = np.argsort(-counts, kind="stable") if sort else np.arange(len(counts))
    labels = factor_of(np.arange(len(levels)), levels, "ordered" in f.classes)
    return tagged(frame_of(["f", "n"], [labels.take(order), Vector(counts[order], "integer")]))
