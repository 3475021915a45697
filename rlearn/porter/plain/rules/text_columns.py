"""stringr's and lubridate's functions of a column, as pandas' `.str` and `.dt`."""

import re

from rlearn.porter.plain.framing import factor, series, spelled_names
from rlearn.porter.plain.needs import word
from rlearn.porter.plain.rules.text import contains, substring
from rlearn.porter.plain.table import row, rule
from rlearn.porter.plain.values import SERIES, Value, plain


def _text(x: Value) -> bool:
    return series(x) and x.facts.type == "character" and x.facts.is_bare


def _complete_text(x: Value) -> bool:
    return _text(x) and not x.facts.has_na


def _dates(x: Value) -> bool:
    return series(x) and bool(x.facts.classes) and (x.facts.classes or ())[0] in ("Date", "POSIXct")


def _place(x: Value) -> bool:
    return isinstance(x.constant, int) and x.constant >= 1


row("r.str_to_lower(X)", "X.str.lower()", "X", X=_text)
row("r.str_to_upper(X)", "X.str.upper()", "X", X=_text)
row("r.as_numeric(X)", "pd.to_numeric(X, errors='coerce')", "X", X=_text)
row("r.str_trim(X)", "X.str.strip()", "X", X=_text)
row("r.str_length(X)", "X.str.len()", "X", X=_complete_text)
rule("r.str_sub(X, FIRST, LAST)", X=_text, FIRST=_place, LAST=_place)(substring)


@rule("r.str_detect(X, PATTERN)", X=_complete_text, PATTERN=word)
def detected(x: Value, pattern: Value) -> Value | None:
    return contains(pattern, x)


def _enter_replacing(patterns: list[str], count: int | None) -> None:
    @rule(patterns, X=_text, PATTERN=word)
    def replaced(x: Value, pattern: Value, new: Value | None = None) -> Value | None:
        text = "" if new is None else new.constant
        is_portable = contains(pattern, x) is not None
        if not is_portable or not isinstance(text, str) or "\\" in text:
            return None
        options = {"n": count, "regex": re.escape(pattern.constant) != pattern.constant.replace(" ", r"\ ") or None}
        return plain(
            "X.str.replace(OLD, NEW, **OPTIONS)", SERIES, index=x.index, X=x, OLD=pattern, NEW=text, OPTIONS=options
        )


_enter_replacing(["r.str_replace(X, PATTERN, NEW)", "r.str_remove(X, PATTERN)"], 1)
_enter_replacing(["r.str_replace_all(X, PATTERN, NEW)", "r.str_remove_all(X, PATTERN)"], None)

for _part in ("year", "month", "day", "hour", "minute"):
    row(f"r.{_part}(X)", f"X.dt.{_part}", "X", X=_dates)
row("r.ymd(X)", "pd.to_datetime(X, yearfirst=True)", "X", X=_complete_text)
row("r.dmy(X)", "pd.to_datetime(X, dayfirst=True)", "X", X=_complete_text)
row("r.mdy(X)", "pd.to_datetime(X)", "X", X=_complete_text)


@rule("r.as_date(X, format=STYLE)", X=_complete_text, STYLE=word)
def parsed_dates(x: Value, style: Value | None = None) -> Value:
    return plain("pd.to_datetime(X, format=STYLE)", SERIES, index=x.index, X=x, STYLE=style or "%Y-%m-%d")


@rule("r.fct_relevel(X, LEVEL)", X=factor)
def first_level(x: Value, level: Value) -> Value | None:
    is_one = len(spelled_names(level) or ()) == 1
    return plain("rl.relevel(X, LEVEL)", SERIES, index=x.index, X=x, LEVEL=level) if is_one else None
