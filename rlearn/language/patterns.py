"""Where patterns match in text, and more ways to shorten, wrap and quote it."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlearn.language.registry import base, normal, utils
from rlearn.language.strings import mapped, pattern_of
from rlearn.language.values import RError, Vector, listed, text, vec


def _places(spans: list[tuple[float, float]], use_bytes: bool) -> Vector:
    """Spans that count from 0, as R's starts and lengths. (-1, -1) is no match."""
    starts = [start if start < 0 else start + 1 for start, _ in spans]
    lengths = Vector([start if start < 0 else end - start for start, end in spans], "integer")
    return Vector(starts, "integer", extras={"match.length": lengths, "index.type": "chars", "useBytes": use_bytes})


def _search(
    how: str, pattern: str, text: Vector, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> Vector:
    compiled = pattern_of(pattern, ignore_case, fixed, perl)
    use_bytes = all(word.isascii() for word in (pattern, *text.words()))

    def spans(word: str | None) -> list[tuple[float, float]]:
        if word is None:
            return [(np.nan, np.nan)]
        if how == "all":
            return [found.span() for found in compiled.finditer(word) if found.start() < len(word)] or [(-1, -1)]
        found = compiled.search(word)
        return [(-1, -1)] if found is None else [found.span(group) for group in range(compiled.groups + 1)]

    if how == "first":
        return _places([spans(word)[0] for word in text.texts()], use_bytes)
    return listed(_places(spans(word), use_bytes) for word in text.texts())


base("regexpr")(functools.partial(_search, "first"))
base("gregexpr")(functools.partial(_search, "all"))
base("regexec")(functools.partial(_search, "groups"))


def _pieces(words: list[str], places: Vector) -> list[str]:
    if "match.length" not in places.extras:
        raise RError("regmatches needs what regexpr, gregexpr or regexec gives.")
    spans = zip(words, places.values, vec(places.extras["match.length"]).values, strict=True)
    return [word[int(start) - 1 : int(start + size) - 1] if start > 0 else "" for word, start, size in spans]


@base("regmatches")
def regmatches(x: Vector, m: Vector) -> Vector:
    if m.kind != "list":
        return text(_pieces(x.words(), m), names=x.names).take(np.flatnonzero(m.values > 0))
    pairs = zip(x.words(), m.values, strict=True)
    found = (_pieces([word] * places.size, places) if places.values[0] > 0 else [] for word, places in pairs)
    return listed((normal(text(pieces)) for pieces in found), x.names)


def _shortened(name: str, size: int) -> str:
    """From the right, drop small vowels, then small letters, then others, but never a word's first (?abbreviate)."""
    letters = list(name.strip())
    tests = [(test, at_end) for test in ("aeiou".__contains__, str.islower) for at_end in (True, False)]
    for may_go, at_end_only in (*tests, (lambda letter: letter != " ", False)):
        for place in range(len(letters) - 1, 0, -1):
            if len(letters) - letters.count(" ") <= size:
                break
            ends_word = letters[place + 1 : place + 2] in ([], [" "])
            if may_go(letters[place]) and letters[place - 1] != " " and (ends_word or not at_end_only):
                del letters[place]
    for place in range(len(letters) - 1, 0, -1):
        if len(letters) > size and letters[place] == " ":
            del letters[place]
    return "".join(letters)


def abbreviated(names: Sequence[str], minlength: int, strict: bool = False) -> list[str]:
    """Unless `strict`, names that would become alike get more letters."""
    short: dict[str, str] = {}
    pending, size = list(dict.fromkeys(names)), minlength
    while pending and size <= max(minlength, *map(len, pending)):
        short |= {name: _shortened(name, size) for name in pending}
        uses = Counter(short.values())
        pending = [] if strict else [name for name in short if uses[short[name]] > 1]
        size += 1
    return [short[name] for name in names]


@base("abbreviate")
def abbreviate(names_arg: Vector, minlength: int = 4, *, strict: bool = False, named: bool = True) -> Vector:
    pairs = zip(names_arg.texts(), abbreviated(names_arg.words(), minlength, strict), strict=True)
    return text((word and short for word, short in pairs), names=names_arg.texts() if named else None)


def _wrapped(paragraph: str, width: int, indent: int, exdent: int) -> list[str]:
    lines, line = [], " " * indent
    for word, gap in re.findall(r"(\S+)(\s*)", paragraph):
        if line.strip() and len(line) + len(word) >= width:
            lines.append(line.rstrip())
            line = " " * exdent
        keeps_two_spaces = len(gap) > 1 and re.search(r"[.?!][)\"']?$", word)
        line += word + ("  " if keeps_two_spaces else " ")
    return [*lines, line.rstrip()]


@base("strwrap")
def strwrap(x: Vector, width: float = 72, indent: int = 0, exdent: int = 0, prefix: str = "") -> Vector:
    paragraphs = [re.split(r"\n[ \t\n]*\n", word) for word in x.words()]
    lines: list[str] = []
    for parts in paragraphs:
        for number, part in enumerate(parts):
            lines += [""] if number else []
            lines += _wrapped(part, int(width), indent, exdent)
    return text(prefix + line for line in lines)


@base("iconv")
def iconv(x: Vector, from_: str = "", to: str = "", sub: Vector = text([None])) -> Vector:  # noqa: ARG001
    """Text is decoded when it is read, so this can only drop or replace what the target lacks."""
    target, _, manner = (to or "utf-8").partition("//")
    stand_in = {"IGNORE": "", "TRANSLIT": "?"}.get(manner.upper(), sub.texts()[0])

    def fitted(letter: str) -> str | None:
        if letter.encode(target, "ignore"):
            return letter
        if manner.upper() == "TRANSLIT":
            return unicodedata.normalize("NFKD", letter).encode(target, "ignore").decode(target) or "?"
        if stand_in == "byte":
            return "".join(f"<{byte:02x}>" for byte in letter.encode())
        return stand_in and stand_in * len(letter.encode())

    def converted(word: str) -> str | None:
        letters = [fitted(letter) for letter in word]
        return None if None in letters else "".join(letters)  # type: ignore[arg-type]

    try:
        return mapped(x, converted)
    except LookupError:
        raise RError(f"There is no encoding {target!r}.") from None


@base("strtoi")
def strtoi(x: Vector, base: int = 10) -> Vector:
    def number(word: str) -> float:
        try:
            return int(word, base)
        except ValueError:
            return np.nan

    return mapped(x, number, "integer")


@base("intToUtf8")
def int_to_utf8(x: Vector, multiple: bool = False) -> Any:
    letters = [chr(int(code)) for code in x.values]
    return text(letters) if multiple else "".join(letters)


@base("pmatch")
def pmatch(x: Vector, table: Vector, nomatch: float = np.nan) -> Vector:
    """Exact matches, then the only entry that each word begins. An entry is used once."""
    free, words = dict(enumerate(table.words(), 1)), x.words()
    found = {}
    for fits in (str.__eq__, str.startswith):
        for place, word in enumerate(words):
            numbers = [number for number, entry in free.items() if word and fits(entry, word)]
            if place not in found and numbers and (len(numbers) == 1 or fits is str.__eq__):
                found[place] = numbers[0]
                del free[numbers[0]]
    return Vector([found.get(place, nomatch) for place in range(x.size)], "integer")


def _quoted(fancy: str, plain: str, x: Vector, q: bool = True) -> Vector:
    marks = fancy if q else plain
    return text(f"{marks[0]}{word}{marks[-1]}" for word in x.words())


base("sQuote")(functools.partial(_quoted, "‘’", "'"))
base("dQuote")(functools.partial(_quoted, "“”", '"'))
base("utf8ToInt")(lambda x: Vector([*map(ord, vec(x).single("character"))], "integer"))
base("strtrim")(lambda x, width: mapped(x, lambda word: word[: int(width)]))
base("casefold")(lambda x, upper=False: mapped(x, str.upper if upper else str.lower))
base("enc2utf8 enc2native")(lambda x: x)
base("shQuote")(lambda string: mapped(string, lambda word: "'" + word.replace("'", "'\\''") + "'"))


@utils("glob2rx")
def glob_to_pattern(pattern: Vector) -> Vector:
    def converted(word: str) -> str:
        escaped = re.sub(r"[.(\[{]", r"\\\g<0>", word)
        return f"^{escaped.replace('*', '.*').replace('?', '.')}$".removesuffix(".*$")

    return mapped(pattern, converted)
