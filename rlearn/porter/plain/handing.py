"""What a helper needs to be told about a pandas value, and what becomes of the frames that it gives.

A Series stands for R's column, or for its vector with names. A frame stands for a data frame, a tibble, or a matrix
with column names. Only the facts tell these apart, and a helper takes each for the first.
"""

from rlearn.porter.plain.facts import Facts
from rlearn.porter.plain.values import FRAME, SERIES, R, Value, plain

TABLE = "table"  # the `index` of a value that is rlearn's Table, not R's
_TAKE_TABLES = ("show", "print", "cat", "barplot", "pie", "plot", "mosaicplot")
_DESCRIBING = ("show", "print", "str", "glimpse", "class_", "attributes", "group_vars", "n_groups", "group_size")


def for_helper(x: Value, helper: str, result: Facts | None = None) -> Value:
    """An argument of the function of `r` that has this name and gave this result. Without those, an operand."""
    facts = x.facts
    is_named_vector = SERIES in x.form and facts.has_labels
    if is_named_vector or (x.index == TABLE and helper not in _TAKE_TABLES):
        written = plain("r.labelled(X)", X=x)
    elif x.form is FRAME and facts.kind == "matrix":
        written = plain("r.labelled(X)" if facts.has_row_labels else "r.as_matrix(X)", X=x)
    elif x.form is FRAME and facts.is_tibble and _heeds_tibbles(helper, result):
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
