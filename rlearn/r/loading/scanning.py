"""Files of plain values: `scan`, `write` and `read.fwf`."""

import re
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.frames import columns_of, frame_of
from rlearn.language.registry import VOCABULARY, base, normal, utils
from rlearn.language.text import to_number
from rlearn.language.values import RError, Vector, listed, text as as_text, vec
from rlearn.r.loading.connections import take_lines, write_text
from rlearn.r.output.formatting import cat_words

_NO_NAMES = as_text(["NA"])
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|(\S+)""")


def _fields(line: str, sep: str) -> list[str]:
    if not sep:
        return ["".join(groups) for groups in _WORD.findall(line)]
    if sep == "\n":
        return [line]
    gap = re.escape(sep)
    return ["".join(groups) for groups in re.findall(f'(?:"([^"]*)"|([^{gap}]*)){gap}', line + sep)]


def _typed(words: list[str | None], like: Any) -> Vector:
    kind = vec(like).kind
    if kind == "character":
        return as_text(words)
    given = as_text((word or "").strip() or None for word in words)
    values = given.converted(kind) if kind == "logical" else np.array([to_number(word) for word in given.words()])
    if (wrong := np.isnan(values) & ~given.missing()).any():
        raise RError(f'scan met {given.values[wrong][0]!r}, which is not of type {kind}. For text, pass what = "".')
    return Vector(values, kind)


@base("scan")
def scan(
    file: Any = "",
    what: Any = 0.0,
    nmax: int = -1,
    n: int = -1,
    sep: str = "",
    *,
    dec: str = ".",
    skip: int = 0,
    nlines: int = 0,
    na_strings: Vector = _NO_NAMES,
    strip_white: bool = False,
    quiet: bool = False,  # noqa: ARG001 (the count of items is never reported)
    comment_char: str = "",
    text: Vector | None = None,
) -> Vector:
    if text is None and file == "":
        raise RError("scan cannot read from the keyboard. Give it a file, or text = .")
    count = skip + nlines if nlines > 0 else -1
    lines = take_lines(file, count) if text is None else "\n".join(text.words()).split("\n")
    lines = lines[skip : None if count < 0 else count]
    lines = [line.partition(comment_char)[0] if comment_char else line for line in lines]
    fields = [field.strip() if strip_white else field for line in lines if line for field in _fields(line, sep)]
    absent = set(na_strings.words())
    words = [None if field in absent else field for field in fields[: None if n < 0 else n]]
    kinds = list(vec(what)) if vec(what).kind == "list" else [what]
    columns = []
    for place, kind in enumerate(kinds):
        own = words[place :: len(kinds)][: None if nmax < 0 else nmax]
        is_text = vec(kind).kind == "character"
        columns.append(_typed(own if is_text else [word and word.replace(dec, ".") for word in own], kind))
    return listed(map(normal, columns), vec(what).names) if vec(what).kind == "list" else columns[0]


@base("write", shown="no")
def write(x: Vector, file: Any = "data", ncolumns: int | None = None, append: bool = False, sep: str = " ") -> None:
    width = ncolumns or (1 if x.kind == "character" else 5)
    words = cat_words([x])
    write_text("".join(sep.join(words[at : at + width]) + "\n" for at in range(0, len(words), width)), file, append)


@utils("read.fwf", gives_frame="always")
def read_fwf(file: Any, widths: Vector, *, skip: int = 0, col_names: Vector | None = None) -> pd.DataFrame:
    """A negative width passes over so many characters."""
    ends = np.cumsum(np.abs(widths.values)).astype(int)
    spans = [slice(end - int(width), end) for width, end in zip(widths.values, ends, strict=True) if width > 0]
    rows = as_text("\t".join(line[span] for span in spans) for line in take_lines(file)[skip:])
    return VOCABULARY["read.table"].function(text=rows, sep="\t", col_names=col_names)


@utils("type.convert", gives_frame="if given one")
def type_convert(x: Any, na_strings: Vector = _NO_NAMES, as_is: bool = True) -> Any:
    from rlearn.language.factors import factor

    if isinstance(x, pd.DataFrame):
        return frame_of(x.columns, [type_convert(column, na_strings, as_is) for column in columns_of(x)], x.index, x)
    absent = set(na_strings.words())
    words = [None if word in absent else word for word in vec(x).texts()]
    is_whole = all(re.fullmatch(r"\s*([-+]?\d{1,9})?\s*", word or "") for word in words)
    for like in (True, Vector([], "integer" if is_whole else "double")):
        try:
            return _typed(words, like)
        except RError:
            continue
    return as_text(words) if as_is else factor(as_text(words))
