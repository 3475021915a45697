"""Pasting, searching and cutting text."""

import functools
import itertools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from rlearn.arguments import choose
from rlearn.language.frames import make_unique
from rlearn.language.registry import base, normal
from rlearn.language.values import Coded, RError, Vector, check_lengths, listed, recycled, text, vec
from rlearn.report.layout import text_width

_CLASSES = {"alpha": "a-zA-ZÀ-ÖØ-öø-ÿ", "digit": "0-9", "upper": "A-ZÀ-ÖØ-Þ", "lower": "a-zß-öø-ÿ", "space": r"\s"}
_CLASSES |= {"alnum": "0-9" + _CLASSES["alpha"], "punct": r"!-/:-@\[-`{-~", "blank": r" \t", "cntrl": r"\x00-\x1f"}

_CASES: dict[str, Callable[[str], str]] = {"U": str.upper, "L": str.lower, "E": str}  # of the groups that follow


@base("paste", pure="by row")
def paste(*parts: Any, sep: str = " ", collapse: str | None = None) -> Any:
    vectors = [vec(part) for part in parts]
    check_lengths(*vectors)
    size = max(map(len, vectors), default=0)
    columns = [itertools.cycle(part.words() or [""]) for part in vectors]
    rows = map(sep.join, itertools.islice(zip(*columns, strict=False), size))
    return text(rows) if collapse is None else collapse.join(rows)


@base("paste0", pure="by row")
def paste0(*parts: Any, collapse: str | None = None) -> Any:
    return paste(*parts, sep="", collapse=collapse)


base("file.path")(lambda *parts: paste(*parts, sep="/"))
base("toString")(lambda x, collapse=", ": paste(x, collapse=collapse))


def mapped(x: Any, change: Callable[[str], Any], kind: str = "character") -> Vector:
    """A function of each string. NA stays NA."""
    x = vec(x)
    if isinstance(x, Coded) and x.levels is None:
        codes, pool = x.coded()
        return Coded(codes, mapped(pool, change, kind))
    absent = None if kind == "character" else np.nan
    known = functools.cache(change)
    return x.shaped([absent if word is None else known(word) for word in x.texts()], kind)


base("toupper", pure="by row")(lambda x: mapped(x, str.upper))
base("tolower", pure="by row")(lambda x: mapped(x, str.lower))
base("nzchar")(lambda x: vec(x).shaped(vec(x).texts() != "", "logical").but(names=None))
base("basename")(lambda path: mapped(path, lambda word: word.rstrip("/").rpartition("/")[2]).but(names=None))
base("startsWith")(lambda x, prefix: mapped(x, lambda word: word.startswith(prefix), "logical").but(names=None))
base("endsWith")(lambda x, suffix: mapped(x, lambda word: word.endswith(suffix), "logical").but(names=None))
base("chartr")(lambda old, new, x: mapped(x, lambda word: word.translate(str.maketrans(old, new))))
base("strrep")(lambda x, times: _zipped(lambda word, count: word * int(count), vec(x), vec(times)))
base("make.unique")(lambda names: text(make_unique(vec(names).words())))


@base("nchar", pure="by row")
def nchar(x: Vector, type: str = "chars") -> Vector:
    measures: dict[str, Any] = {"chars": len, "bytes": lambda word: len(word.encode()), "width": text_width}
    return mapped(x, measures[choose("type", type, tuple(measures))], "integer")


@base("trimws", pure="by row")
def trimws(x: Vector, which: str = "both", whitespace: str = r"[ \t\r\n]") -> Vector:
    ends = {"left": f"^(?:{whitespace})+", "right": rf"(?:{whitespace})+\Z"}
    ends["both"] = "|".join(ends.values())
    pattern = pattern_of(ends[choose("which", which, tuple(ends))])
    return mapped(x, functools.partial(pattern.sub, ""))


def _zipped(change: Callable[..., str], x: Vector, *numbers: Vector, size: int | None = None) -> Vector:
    check_lengths(x, *numbers)
    if size is None:
        size = max(part.size for part in (x, *numbers)) if x.size else 0
    rows = zip(recycled(x.texts(), size), *(recycled(part.numbers(), size) for part in numbers), strict=True)
    return text((None if row[0] is None else change(*row) for row in rows), names=x.names if size == x.size else None)


def _between(word: str, first: float, last: float) -> str:
    return word[max(int(first), 1) - 1 : max(int(last), 0)]


@base("substr", pure="by row")
def substr(x: Vector, start: Vector, stop: Vector) -> Vector:
    if start.size == stop.size == 1:
        return mapped(x, functools.partial(_between, first=float(start), last=float(stop)))
    return _zipped(_between, x, start, stop, size=x.size)


@base("substring", pure="by row")
def substring(text: Vector, first: Vector, last: Vector = Vector([1e6])) -> Vector:
    return _zipped(_between, text, first, last)


@base("substr<-")
def set_substr(x: Vector, start: int, stop: int, value: Vector) -> Vector:
    def changed(word: str, new: str) -> str:
        piece = new[: max(min(stop, len(word)) - start + 1, 0)]
        return word[: start - 1] + piece + word[start - 1 + len(piece) :]

    pairs = zip(x.texts(), recycled(value.texts(), x.size), strict=True)
    return x.shaped([None if None in pair else changed(*pair) for pair in pairs], "character")


def pattern_of(pattern: str, ignore_case: bool = False, fixed: bool = False, perl: bool = False) -> re.Pattern[str]:
    """R's regular expression as Python's."""
    if fixed:
        return re.compile(re.escape(pattern))
    pattern = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), pattern)
    try:
        return re.compile(pattern if perl else re.sub(r"\\[<>]", r"\\b", pattern), re.IGNORECASE if ignore_case else 0)
    except re.error as error:
        raise RError(f"{pattern!r} is not a valid regular expression: {error}.") from None


@base("grepl")
def grepl(pattern: str, x: Vector, ignore_case: bool = False, perl: bool = False, fixed: bool = False) -> Vector:
    search = pattern_of(pattern, ignore_case, fixed, perl).search
    return Vector([word is not None and bool(search(word)) for word in x.texts()], "logical")


@base("grep")
def grep(
    pattern: str,
    x: Vector,
    ignore_case: bool = False,
    perl: bool = False,
    value: bool = False,
    fixed: bool = False,
    *,
    invert: bool = False,
) -> Vector:
    found = np.flatnonzero(grepl(pattern, x, ignore_case, perl, fixed).values != invert)
    return text(x.texts(), names=x.names).take(found) if value else Vector(found + 1, "integer")


def _substitute(
    count: int,
    pattern: str,
    replacement: Vector,
    x: Vector,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
) -> Vector:
    compiled, new = pattern_of(pattern, ignore_case, fixed, perl), replacement.texts()[0]
    if new is None:
        return mapped(x, lambda word: None if compiled.search(word) else word)

    def filled(found: re.Match[str]) -> str:
        recase: Callable[[str], str] = str

        def piece(escape: re.Match[str]) -> str:
            nonlocal recase
            if escape[1].isdigit():
                return recase(found[int(escape[1])] or "")
            if perl and escape[1] in _CASES:
                recase = _CASES[escape[1]]
                return ""
            return escape[1]

        return new if fixed else re.sub(r"\\(.)", piece, new)

    return mapped(x, lambda word: compiled.sub(filled, word, count))


base("sub")(functools.partial(_substitute, 1))
base("gsub")(functools.partial(_substitute, 0))


@base("strsplit")
def strsplit(x: Vector, split: Vector, fixed: bool = False, perl: bool = False) -> Vector:
    compiled_for = {mark: pattern_of(mark, fixed=fixed, perl=perl) for mark in split.words()}

    def pieces(word: str | None, separator: str) -> list[Any]:
        if word is None or not separator:
            return [None] if word is None else list(word)
        compiled = compiled_for[separator]
        parts = compiled.split(word)[:: compiled.groups + 1]
        return parts if parts[-1] else parts[:-1]

    if x.kind != "character":
        raise RError("strsplit needs text. For a factor, use as.character first.")
    split_words = map(pieces, x.values, itertools.cycle(split.words() or [""]))
    return listed((normal(text(parts)) for parts in split_words), x.names)


@base("match.arg")
def match_arg(arg: Vector, choices: Vector | None = None) -> str:
    return arg.values[0] if choices is None or arg.size > 1 else choose("The argument", arg.values[0], choices.values)
