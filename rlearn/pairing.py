"""The one check on labelled inputs that are used side by side.

Rows are refused rather than aligned, because an index that was reset looks like one that was kept, and aligning on it
would scramble rows that were in order. Names of classes and columns have only one reading, so they are aligned.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import combinations
from typing import TYPE_CHECKING, Any

from rlearn.errors import DataError

if TYPE_CHECKING:
    import pandas as pd

_by_position = ContextVar("by_position", default=False)


@contextmanager
def by_position() -> Iterator[None]:
    """Ignore labels, as R does. This is for ported scripts."""
    token = _by_position.set(True)
    try:
        yield
    finally:
        _by_position.reset(token)


def is_ported(value: object) -> bool:
    """Whether a value is one of those that only a ported script holds, or a scope from which one was read."""
    if hasattr(type(value), "ported"):
        return value.ported  # type: ignore[attr-defined]
    return type(value).__module__.startswith(("rlearn.r.", "rlearn.language."))


def check_same_rows(inputs: Mapping[str, object]) -> None:
    """Refuse inputs, keyed by their names, whose labels show that pairing them by position would mix up rows.

    Series, frames, indexes and objects with `row_labels` are compared, if they are equally long.
    """
    pandas = sys.modules.get("pandas")
    if pandas is None or _by_position.get():
        return
    labelled = {}
    for name, value in inputs.items():
        if isinstance(value, pandas.Series | pandas.DataFrame):
            labelled[name] = value.index
        elif isinstance(value, pandas.Index):
            labelled[name] = value
        elif hasattr(type(value), "row_labels"):
            labelled[name] = value.row_labels  # type: ignore[attr-defined]
    distinct: dict[str, pd.Index] = {}
    for name, labels in labelled.items():
        if not any(labels.equals(seen) for seen in distinct.values()):
            distinct[name] = labels
    for (first, left), (second, right) in combinations(distinct.items(), 2):
        if conflict := _conflict(left, right):
            one, other = next(pair for pair in zip(left, right, strict=True) if str(pair[0]) != str(pair[1]))
            raise DataError(
                f"{first} and {second} have {conflict}: row {one} would be paired with row {other}. "
                "Match them by label with .loc[other.index], or by position with .to_numpy()."
            )


def _conflict(left: "pd.Index", right: "pd.Index") -> str | None:
    """What is wrong with pairing two unequal lists of labels by position, if anything."""
    if len(left) != len(right) or left.nlevels != right.nlevels:
        return None
    shared = left.isin(right)
    if not shared.any():  # different rows, such as before and after
        return None
    if left.nlevels == 1 and left.astype(object).equals(right.astype(object)):  # but for the dtype or time zone
        return None
    if shared.all() and right.isin(left).all():
        return "the same row labels in different orders"
    if _is_default(left) or _is_default(right) or _is_lag(left, right) or _is_lag(right, left):
        return None
    return "only some of their row labels in common"


def _is_default(labels: "pd.Index") -> bool:
    """Whether the labels merely count the rows, as after `reset_index`."""
    import pandas as pd

    return labels.equals(pd.RangeIndex(len(labels)))


def _is_lag(earlier: "pd.Index", later: "pd.Index") -> bool:
    """Whether both are windows on one sequence, as `x[:-1]` and `x[1:]` are."""
    lag = int(earlier.isin(later[:1]).argmax())
    return lag > 0 and earlier[lag:].equals(later[:-lag])


def in_order_of(names: Iterable[object], given: Any) -> Any:
    """A Series' values, or a frame's columns, in the order of `names`, if it has just those names; else unchanged."""
    pandas = sys.modules.get("pandas")
    if pandas is None or _by_position.get() or not isinstance(given, pandas.Series | pandas.DataFrame):
        return given
    labels, wanted = given.axes[-1], [_spelled(name) for name in names]
    places = {_spelled(label): place for place, label in enumerate(labels)}
    if len(places) != len(labels) or sorted(places) != sorted(wanted):
        return given
    return given.take([places[name] for name in wanted], axis=given.ndim - 1)


def _spelled(label: object) -> str:
    """A label as R names a class: TRUE for True, and 1 for 1.0."""
    text = str(label)
    return text.upper() if text in ("True", "False") else text.removesuffix(".0")
