"""Pasting and formatting as f-strings, and the methods of strings."""

import ast
import re
from typing import Any

from rlearn.porter.plain.needs import as_int, count, is_set, number, shifted, spelled_out, vector, word
from rlearn.porter.plain.table import matched, row, rule
from rlearn.porter.plain.values import ARRAY, LIST, SCALAR, SERIES, Value, plain

_FIELD = re.compile(r"%([-+ 0]*)(\d*)(\.\d+)?([dfegsi%])")
_Piece = str | tuple[Any, str]  # text, or an expression and its format


def _piece(x: Value) -> _Piece | None:
    """A single value, spelled as `as.character` spells it."""
    facts = x.facts
    if isinstance(x.constant, str):
        return x.constant
    if facts.has_na or facts.type not in ("character", "integer", "double") or facts.classes != ():
        return None
    largest = max(-facts.low, facts.high)
    if facts.type == "character" or (x.dtype == "int" and (facts.type == "integer" or largest < 1e5)):
        return x.node, ""
    if facts.is_whole and largest >= 1e5:  # R may write 1e+05
        return None
    places = matched("round(X, PLACES)", x.node)
    digits = 0 if facts.is_whole else getattr(places and places["PLACES"], "value", 15)
    return x.node, "g" if largest * 10**digits < 1e6 and largest < 1e5 else ".15g"


def _f_string(pieces: list[Any]) -> Value | None:
    """None where Python 3.11 could not write it: an expression with a backslash, or with both kinds of quotes."""
    values: list[Any] = []
    for piece in pieces:
        if piece is None:
            return None
        if isinstance(piece, str):
            values.append(
                ast.Constant(values.pop().value + piece if values and isinstance(values[-1], ast.Constant) else piece)
            )
        elif isinstance(piece[0], ast.JoinedStr) and not piece[1]:
            values += piece[0].values
        elif re.search(r'[\\"#]|\bf\'|lambda', ast.unparse(piece[0])):
            return None
        else:
            values.append(
                ast.FormattedValue(piece[0], -1, ast.JoinedStr([ast.Constant(piece[1])]) if piece[1] else None)
            )
    if len(values) == 1 and isinstance(values[0], ast.FormattedValue) and values[0].format_spec is None:
        return plain("str(X)", SCALAR, X=values[0].value)
    is_text = len(values) == 1 and isinstance(values[0], ast.Constant)
    return Value(values[0] if is_text else ast.JoinedStr(values), SCALAR)


def _for_each(parts: list[Value], write: Any) -> Value | None:
    """One string from single values, or a list of them if one of the values is a vector."""
    several = [part for part in parts if part.form is not SCALAR]
    if not several:
        return write(parts) if parts else None
    over = several[0]
    if len(several) > 1 or not vector(over) or SCALAR in over.form or over.facts.shortest == 0:
        return None
    if not all(part.is_cheap for part in parts if part is not over):
        return None
    usual = ("i", "j", "number") if over.dtype == "int" else ("value", "item", "each")
    mentioned = {getattr(node, "id", "") for part in parts for node in ast.walk(part.node)}
    name = next((ast.Name(name, ast.Load()) for name in usual if name not in mentioned), None)
    if name is None:
        return None
    one = write([part.but(node=name, form=SCALAR) if part is over else part for part in parts])
    return one and plain("[ONE for NAME in OVER]", LIST, ONE=one, NAME=name, OVER=over)


def _pasted(parts: list[Value], between: str, collapse: Value | None) -> Value | None:
    def write(singles: list[Value]) -> Value | None:
        return _f_string([piece for x in singles for piece in (between, _piece(x))][1:])

    is_words = len(parts) == 1 and parts[0].facts.type == "character" and vector(parts[0]) and not parts[0].facts.has_na
    result = parts[0] if is_words and collapse else _for_each(parts, write)
    if result is None or collapse is None or result.form is SCALAR:
        return result
    return plain("BETWEEN.join(X)", SCALAR, BETWEEN=collapse, X=result) if SCALAR not in result.form else None


@rule("r.paste(*PARTS, sep=SEP, collapse=COLLAPSE)", SEP=spelled_out, COLLAPSE=word)
def paste(parts: list[Value], sep: Value | None = None, collapse: Value | None = None) -> Value | None:
    return _pasted(parts, " " if sep is None else sep.constant, collapse)


@rule("r.paste0(*PARTS, collapse=COLLAPSE)", COLLAPSE=word)
def paste0(parts: list[Value], collapse: Value | None = None) -> Value | None:
    return _pasted(parts, "", collapse)


def _field(found: re.Match[str], x: Value) -> _Piece | None:
    flags, width, places, kind = found.groups("")
    side = "<" if "-" in flags else ""
    if kind == "s":
        piece = _piece(x)
        if not width or piece is None:
            return None if places else piece
        return (x.node, f"{side or '>'}{width}{places}") if x.facts.type == "character" else None
    if not number(x) or x.facts.type == "logical" or x.facts.high == float("inf"):
        return None
    layout = side + "".join(flag for flag in "+ 0" if flag in flags) + width
    if kind in "di":
        return None if places else (as_int(x).node, f"{layout}d" if layout else "")
    return x.node, f"{layout}{places}{kind}"


@rule("r.sprintf(FORMAT, *PARTS)", FORMAT=lambda x: isinstance(x.constant, str))
def sprintf(format: Value, parts: list[Value]) -> Value | None:
    text = format.constant
    fields = list(_FIELD.finditer(text))
    if "%" in _FIELD.sub("", text) or sum(found[4] != "%" for found in fields) != len(parts):
        return None

    def write(singles: list[Value]) -> Value | None:
        pieces, end, left = [], 0, iter(singles)
        for found in fields:
            pieces += [text[end : found.start()], "%" if found[4] == "%" else _field(found, next(left))]
            end = found.end()
        return _f_string([piece for piece in (*pieces, text[end:]) if piece != ""])

    return _for_each(parts, write)


def _words(x: Value) -> bool:
    return vector(x) and x.facts.type == "character" and not x.facts.has_na and x.facts.is_bare


def _on_words(x: Value, for_one: str, for_series: str, gives_text: bool = True, **parts: Any) -> Value | None:
    if x.form is SCALAR:
        return plain(for_one, SCALAR, X=x, **parts)
    if x.form is SERIES:
        return plain(for_series, SERIES, index=x.index, X=x, **parts)
    if x.form not in ARRAY | LIST or any("word" in getattr(part, "code", "") for part in parts.values()):
        return None
    name = ast.Name("word", ast.Load())
    results = plain("[ONE for NAME in X]", LIST, ONE=plain(for_one, X=name, **parts), NAME=name, X=x)
    return results if gives_text else plain("np.array(X)", ARRAY, X=results)


for _name, _method in (("toupper", "upper()"), ("tolower", "lower()"), ("trimws", "strip()")):
    rule(f"r.{_name}(X)", X=_words)(lambda x, method=_method: _on_words(x, f"X.{method}", f"X.str.{method}"))
rule("r.nchar(X)", X=_words)(lambda x: _on_words(x, "len(X)", "X.str.len()", False))
for _name, _method in (("has_prefix", "startswith"), ("has_suffix", "endswith")):
    rule(f"r.{_name}(X, END)", X=_words, END=word)(
        lambda x, end, method=_method: _on_words(x, f"X.{method}(END)", f"X.str.{method}(END)", False, END=end)
    )


@rule(
    ["r.substr(X, FIRST, LAST)", "r.substring(X, FIRST, LAST)"],
    X=_words,
    FIRST=lambda x: count(x) and x.facts.low >= 1,
    LAST=count,
)
def substring(x: Value, first: Value, last: Value) -> Value | None:
    start = shifted(as_int(first), -1)
    place = ast.Slice(None if start.constant == 0 else start.node, as_int(last).node)
    return _on_words(x, "X[PLACE]", "X.str[PLACE]", PLACE=place)


def _is_fixed(pattern: Value, fixed: Value | None) -> bool:
    text = pattern.constant
    return isinstance(text, str) and text != "" and (bool(is_set(fixed)) or not re.search(r"[][\\^$.|?*+(){}]", text))


def _is_portable(pattern: Value, fixed: Value | None) -> bool:
    """Whether Python reads a regular expression as R does: no POSIX classes, word edges or empty matches."""
    text = pattern.constant
    if (
        not isinstance(text, str)
        or is_set(fixed) is not False
        or re.search(r"\[[:\]]|\[\^\]|\\[^dswDSW\W]|\\[<>]|\[[^]]*\\", text)
    ):
        return False
    try:
        return re.fullmatch(text, "") is None
    except re.error:
        return False


def _enter_replacing(name: str, limit: str, named_limit: str, series_limit: str) -> None:
    @rule(f"r.{name}(PATTERN, NEW, X, fixed=FIXED)", X=_words, NEW=lambda x: isinstance(x.constant, str))
    def write(pattern: Value, new: Value, x: Value, fixed: Value | None = None) -> Value | None:
        if re.search(r"\\(?![1-9])", new.constant):
            return None
        if _is_fixed(pattern, fixed) and "\\" not in new.constant:
            return _on_words(
                x, f"X.replace(OLD, NEW{limit})", f"X.str.replace(OLD, NEW{series_limit})", OLD=pattern, NEW=new
            )
        if not _is_portable(pattern, fixed):
            return None
        for_series = f"X.str.replace(OLD, NEW{series_limit}, regex=True)"
        return _on_words(x, f"re.sub(OLD, NEW, X{named_limit})", for_series, OLD=pattern, NEW=new)


_enter_replacing("gsub", "", "", "")
_enter_replacing("sub", ", 1", ", count=1", ", n=1")


@rule("r.grepl(PATTERN, X, fixed=FIXED)", X=_words)
def contains(pattern: Value, x: Value, fixed: Value | None = None) -> Value | None:
    if _is_fixed(pattern, fixed):
        return _on_words(x, "PATTERN in X", "X.str.contains(PATTERN, regex=False)", False, PATTERN=pattern)
    if not _is_portable(pattern, fixed):
        return None
    return _on_words(x, "bool(re.search(PATTERN, X))", "X.str.contains(PATTERN)", False, PATTERN=pattern)


@rule(["r.item(r.strsplit(X, AT, FIXED), 1)", "r.unlist(r.strsplit(X, AT, FIXED))"], X=word)
def split(x: Value, at: Value, fixed: Value | None = None) -> Value | None:
    if at.constant == "":
        return plain("list(X)", LIST, X=x)
    ends_with_it = x.facts.text is None or x.facts.text.endswith(str(at.constant))  # R drops an empty last piece
    template = "X.removesuffix(AT).split(AT)" if ends_with_it else "X.split(AT)"
    return plain(template, LIST, X=x, AT=at) if _is_fixed(at, fixed) else None


@rule(
    ["r.format(r.round(X, PLACES), nsmall=PLACES)", 'r.format_c(X, digits=PLACES, format="f")'],
    X=number,
    PLACES=spelled_out,
)
def with_places(x: Value, places: Value) -> Value | None:
    return _f_string([(x.node, f".{places.constant}f")])


@rule("r.format(X, digits=DIGITS)", X=number, DIGITS=spelled_out)
def with_digits(x: Value, digits: Value) -> Value | None:
    """Where neither R nor Python turns to powers of ten."""
    is_moderate = 1e-3 <= x.facts.low <= x.facts.high < min(10**digits.constant - 1, 1e5)
    return _f_string([(x.node, f".{digits.constant}g")]) if is_moderate else None


row("r.strrep(X, N)", "X * N", SCALAR, X=word, N=lambda n: count(n) and n.dtype == "int")
