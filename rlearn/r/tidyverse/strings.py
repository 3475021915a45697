"""stringr's verbs and glue. Unlike base R's, they take the text first, and NA gives NA."""

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from rlearn.arguments import choose
from rlearn.language.registry import normal, package
from rlearn.language.strings import mapped, paste, pattern_of
from rlearn.language.values import RError, Vector, matrix_of, objects, recycled, text, vec
from rlearn.language.vectors import ordering
from rlearn.report.layout import text_width

stringr = package("stringr")


def _pattern(literal: bool, pattern: Vector, ignore_case: bool = False) -> Vector:
    """As a regular expression, which carries its own flag."""
    flag = "(?i)" if ignore_case else ""
    return mapped(pattern, lambda word: flag + (re.escape(word) if literal else word))


stringr("fixed")(functools.partial(_pattern, True))
stringr("regex")(functools.partial(_pattern, False))


@functools.lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[str]:
    """stringr reads a bare `[:digit:]` as a class, which base R does not."""
    pattern = re.sub(r"\[(?:\[:\w+:\]|\\.|[^\]])*\]", _bracketed, pattern)
    return pattern_of(pattern, perl=True)


def _bracketed(found: re.Match[str]) -> str:
    return f"[{found[0]}]" if re.fullmatch(r"\[:\w+:\]", found[0]) else found[0]


def _rows(string: Vector, *others: Vector) -> list[tuple[Any, ...]]:
    """Each string beside its other arguments."""
    columns = [string.texts(), *(other.texts() if other.is_textual else other.values for other in others)]
    lengths = {len(column) for column in columns} - {1}
    if len(lengths) > 1:
        raise RError(f"The arguments must have one length, not {' and '.join(map(str, sorted(lengths)))}.")
    size = lengths.pop() if lengths else 1
    return list(zip(*(recycled(column, size) for column in columns), strict=True))


def _each(change: Callable[..., Any], kind: str, string: Vector, *others: Vector) -> Vector:
    absent = {"character": None, "list": text([None])}.get(kind, np.nan)
    known = functools.cache(change)
    rows = _rows(string, *others)
    return Vector([absent if any(part is None or part != part for part in row) else known(*row) for row in rows], kind)


def _tested(test: Callable[[re.Pattern[str], str], Any], string: Vector, pattern: Vector, negate: bool = False) -> Any:
    return _each(lambda word, sought: bool(test(_compiled(sought), word)) != negate, "logical", string, pattern)


def _ends_with(pattern: re.Pattern[str], word: str) -> bool:
    return any(pattern.fullmatch(word, start) for start in range(len(word), -1, -1))


str_detect = stringr("str_detect")(functools.partial(_tested, re.Pattern.search))
stringr("str_starts")(functools.partial(_tested, re.Pattern.match))
stringr("str_ends")(functools.partial(_tested, _ends_with))


@stringr("str_which")
def str_which(string: Vector, pattern: Vector, negate: bool = False) -> Vector:
    return Vector(np.flatnonzero(str_detect(string, pattern, negate).values == 1) + 1, "integer")


@stringr("str_subset")
def str_subset(string: Vector, pattern: Vector, negate: bool = False) -> Vector:
    return text(string.texts()[str_detect(string, pattern, negate).values == 1])


def _found(word: str, pattern: str) -> list[str]:
    return [match[0] for match in _compiled(pattern).finditer(word)] if pattern else list(word)


@stringr("str_count")
def str_count(string: Vector, pattern: Vector = text([""])) -> Vector:
    return _each(lambda *row: len(_found(*row)), "integer", string, pattern)


@stringr("str_extract")
def str_extract(string: Vector, pattern: Vector, group: int = 0) -> Vector:
    def first(word: str, sought: str) -> str | None:
        match = _compiled(sought).search(word)
        return match[group] if match else None

    return _each(first, "character", string, pattern)


def _as_matrix(rows: Vector, width: int = 0) -> Vector:
    cells = [vec(row).values.tolist() for row in rows.values]
    width = max([width, *map(len, cells)])
    padded = objects([cell for row in cells for cell in row + [""] * (width - len(row))])
    return matrix_of(padded.reshape(len(cells), width), "character")


@stringr("str_extract_all")
def str_extract_all(string: Vector, pattern: Vector, simplify: bool = False) -> Vector:
    found = _each(lambda *row: normal(text(_found(*row))), "list", string, pattern)
    return _as_matrix(found) if simplify else found


@stringr("str_match")
def str_match(string: Vector, pattern: str) -> Vector:
    groups = range(_compiled(pattern).groups + 1)
    columns = [str_extract(string, text([pattern]), group).values for group in groups]
    return matrix_of(np.column_stack(columns), "character")


def _replaced(count: int, string: Vector, pattern: Vector, replacement: Any = None) -> Vector:
    def replace(word: str, sought: str, new: str) -> str:
        def filled(match: re.Match[str]) -> str:
            return re.sub(r"\\(.)", lambda part: match[int(part[1])] or "" if part[1].isdigit() else part[1], new)

        return _compiled(sought).sub(filled, word, count)

    if callable(replacement):
        compiled = _compiled(pattern.single("character"))
        return mapped(
            string, lambda word: compiled.sub(lambda match: vec(replacement(match[0])).words()[0], word, count)
        )
    if replacement is None:  # c(old = "new")
        if pattern.names is None:
            raise RError("A replacement is needed, or a pattern whose names say what to replace.")
        for old, new in pattern.pairs():
            string = _replaced(count, string, text([old]), new)
        return string
    if vec(replacement).missing().all():
        return _each(
            lambda word, sought: None if _compiled(sought).search(word) else word, "character", string, pattern
        )
    return _each(replace, "character", string, pattern, vec(replacement))


stringr("str_replace")(functools.partial(_replaced, 1))
stringr("str_replace_all")(functools.partial(_replaced, 0))
stringr("str_remove")(lambda string, pattern: _replaced(1, vec(string), vec(pattern), ""))
stringr("str_remove_all")(lambda string, pattern: _replaced(0, vec(string), vec(pattern), ""))


def _pieces(word: str, pattern: str, most: float = np.inf) -> list[str]:
    if not pattern:
        return list(word) if most >= len(word) else [*word[: int(most) - 1], word[int(most) - 1 :]]
    return split_at(_compiled(pattern), word, most)


def split_at(pattern: re.Pattern[str], word: str, most: float = np.inf) -> list[str]:
    """At `most` so many pieces, without what the pattern's groups hold."""
    if most == 1:
        return [word]
    return pattern.split(word, int(min(most - 1, len(word))))[:: pattern.groups + 1]


@stringr("str_split")
def str_split(string: Vector, pattern: Vector, n: float = np.inf, simplify: bool = False) -> Vector:
    pieces = _each(lambda word, sought: normal(text(_pieces(word, sought, n))), "list", string, pattern)
    return _as_matrix(pieces, int(n) if np.isfinite(n) else 0) if simplify else pieces


stringr("str_split_fixed")(lambda string, pattern, n: str_split(vec(string), vec(pattern), float(n), True))


@stringr("str_split_i")
def str_split_i(string: Vector, pattern: Vector, i: int) -> Vector:
    def piece(word: str, sought: str) -> str | None:
        pieces = _pieces(word, sought)
        return pieces[i - 1 if i > 0 else i] if abs(i) <= len(pieces) else None

    return _each(piece, "character", string, pattern)


def _span(count: int, first: float, last: float) -> slice:
    """From 1, with both ends included. Negative places count from the end."""
    start = max(first + count if first < 0 else first - 1, 0)
    stop = max(last + count + 1 if last < 0 else last, 0)
    return slice(int(start), int(stop))


@stringr("str_sub")
def str_sub(string: Vector, start: Vector = Vector([1]), end: Vector = Vector([-1])) -> Vector:
    return _each(lambda word, *ends: word[_span(len(word), *ends)], "character", string, start, end)


@stringr("word")
def word_(string: Vector, start: Vector = Vector([1]), end: Vector | None = None, sep: str = " ") -> Vector:
    def words(whole: str, first: float, last: float) -> str | None:
        gaps = list(_compiled(sep).finditer(whole))
        if max(abs(first), abs(last)) > len(gaps) + 1:
            return None
        span = _span(len(gaps) + 1, first, last)
        starts, stops = [0, *(gap.end() for gap in gaps)], [*(gap.start() for gap in gaps), len(whole)]
        return whole[starts[span.start] : stops[span.stop - 1]]

    return _each(words, "character", string, start, start if end is None else end)


@stringr("str_c")
def str_c(*parts: Any, sep: str = "", collapse: str | None = None) -> Vector:
    vectors = [text(vec(part).texts()) for part in parts if part is not None]
    rows = _each(lambda *words: sep.join(words), "character", *vectors) if vectors else text([])
    return rows if collapse is None else str_flatten(rows, collapse)


@stringr("str_flatten")
def str_flatten(string: Vector, collapse: str = "") -> Vector:
    return text([None if string.missing().any() else collapse.join(string.texts())])


@stringr("str_pad")
def str_pad(string: Vector, width: Vector, side: str = "left", pad: str = " ") -> Vector:
    share = {"left": 1, "right": 0, "both": 0.5}[choose("side", side, ("left", "right", "both"))]

    def padded(word: str, size: float) -> str:
        spare = max(int(size) - text_width(word), 0)
        left = int(spare * share)
        return pad * left + word + pad * (spare - left)

    return _each(padded, "character", string, width)


@stringr("str_trim")
def str_trim(string: Vector, side: str = "both") -> Vector:
    strips = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}
    return _each(strips[choose("side", side, list(strips))], "character", string)


@stringr("str_trunc")
def str_trunc(string: Vector, width: int, *, ellipsis: str = "...") -> Vector:
    if width < len(ellipsis):
        raise RError(f"A width of {width} leaves no room for {ellipsis!r}.")
    return mapped(string, lambda word: word if len(word) <= width else word[: width - len(ellipsis)] + ellipsis)


def _title(words: str) -> str:
    return re.sub(r"\w+(?:['.’]\w+)*", lambda found: found[0].capitalize(), words)


def _simple(change: Callable[[str], Any], kind: str, string: Vector) -> Vector:
    return _each(change, kind, string)


stringr("str_length")(functools.partial(_simple, len, "integer"))
stringr("str_to_lower")(functools.partial(_simple, str.lower, "character"))
stringr("str_to_upper")(functools.partial(_simple, str.upper, "character"))
stringr("str_to_title")(functools.partial(_simple, _title, "character"))
stringr("str_to_sentence")(functools.partial(_simple, str.capitalize, "character"))
stringr("str_squish")(functools.partial(_simple, lambda word: " ".join(word.split()), "character"))
stringr("str_dup")(lambda string, times: _each(lambda word, n: word * int(n), "character", vec(string), vec(times)))
stringr("str_sort")(lambda x, decreasing=False: vec(x).take(ordering([vec(x)], decreasing)))


@package("glue")("glue str_glue")
def glue(*pieces: Any) -> Vector:
    """The porter takes the template apart."""
    is_empty = any(not vec(piece).size for piece in pieces)
    return text([] if is_empty else paste(*pieces, sep="").values, classes=("glue", "character"))
