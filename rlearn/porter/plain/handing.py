"""What a helper needs to be told about a pandas value, and what becomes of the frames that it gives.

A Series stands for R's column, or for its vector with names. A frame stands for a data frame, a tibble, or a matrix
with column names. Only the facts tell these apart, and a helper takes each for the first.
"""

from typing import Any

from rlearn.porter.plain.facts import Facts
from rlearn.porter.plain.values import DICT, FRAME, LIST, RANGE, SERIES, R, Value, plain

# The `index` of a value that is rlearn's own, where R has a table, a vector or list that prints alike, or a list.
TABLE, REPORT, RECORD = "table", "report", "record"
_TAKE_TABLES = ("show", "print", "cat", "barplot", "pie")
_SUBSCRIPTING = ("at", "changed", "item", "field", "with_item", "with_field")
_DESCRIBING = ("show", "print", "str", "glimpse", "class_", "attributes")


def mark_of(x: Value) -> Any:
    """A value's `index`, or the one that all values of its variable have, or of those passed to its parameter."""
    values = list(x.variable.assigned.values()) if x.variable else [x]
    if x.variable and x.variable.given and len(x.variable.stores) == 1:
        values = list(x.variable.given.values())
    sources = [
        source for value in values for source in (value.variable.assigned.values() if value.variable else [value])
    ]
    marks = {source.index for source in sources}
    return marks.pop() if len(marks) == 1 and x.form is R else None


def for_helper(x: Value, helper: str, result: Facts | None = None) -> Value:
    """An argument of the function of `r` that has this name and gave this result. Without those, an operand."""
    facts = x.facts
    is_named_vector = SERIES in x.form and facts.has_labels
    if is_named_vector or (mark_of(x) == TABLE and helper not in _TAKE_TABLES):
        written = plain("r.labelled(X)", X=x)
    elif x.form in LIST | DICT | RANGE and helper in _SUBSCRIPTING:
        written = plain("r.value(X)", X=x)
    elif x.form is FRAME and facts.kind == "matrix":
        written = plain("r.labelled(X)" if facts.has_row_labels else "r.labelled(X, rows=False)", X=x)
    elif x.form is FRAME and facts.is_tibble and (facts.groups or _heeds_tibbles(helper, result)):
        written = plain("r.grouped(X, *KEYS)", X=x, KEYS=facts.groups)
    else:
        return x
    return x.but(node=written.node, form=R, dtype="", index=None, variable=None)


def _heeds_tibbles(helper: str, result: Facts | None) -> bool:
    return helper in (*_DESCRIBING, "at", "pull") or (result is not None and result.is_tibble)


def as_frame(x: Value) -> Value:
    """A helper's frame as a plain one. A copy keeps the `attrs`, such as contrasts, that the facts do not stand for."""
    if x.form is not R or x.facts.kind != "frame" or x.facts.was_null:
        return x
    template = "X.copy()" if x.facts.attrs - {"tibble", "groups"} else "pd.DataFrame(X)"
    return x.but(node=plain(template, X=x).node, form=FRAME, shares=frozenset(), variable=None)
