"""Making tibbles, and moving row names in and out of their columns."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import TEXT
from rlearn.language.assigning import with_item
from rlearn.language.frames import column_at, frame_of, has_row_names, index_of, row_labels
from rlearn.language.registry import Labels, Masked, Selection, items, package
from rlearn.language.values import RError, Vector, listed, text, vec
from rlearn.r.frames.binding import as_data_frame, stacked
from rlearn.r.session.variables import evaluated
from rlearn.r.tidyverse.groups import combined, kept, named_column, regrouped, repaired, tagged, verb
from rlearn.r.tidyverse.verbs import mutate

maker, tibble_package = package("tibble", gives_frame="always"), package("tibble")


@verb("tibble", spelled="all")
def tibble(*dots: Masked, called: Labels = None, **named: Masked) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for name, expression in items(dots, named, called):
        value = evaluated(expression, listed(columns.values(), list(columns)))
        columns.update(vec(value).pairs() if isinstance(value, pd.DataFrame) else {name: value})
    return tagged(frame_of(columns, [vec(value) for value in columns.values()]))


@verb("as_tibble as.tibble tbl_df")
def as_tibble(x: Any, *, rownames: str | None = None) -> pd.DataFrame:
    if isinstance(x, Vector) and x.classes == ("table",):
        counts = as_data_frame(x).rename(columns={"Freq": "n"})
        return tagged(counts.astype(dict.fromkeys(counts.columns[:-1], TEXT)))
    if isinstance(x, Vector) and x.dim is None and x.kind != "list":
        return tibble(value=x)
    frame = as_data_frame(x)
    return tagged(frame if rownames is None else rownames_to_column(frame, rownames))


@maker("tribble")
def tribble(names: Vector, *cells: Any) -> pd.DataFrame:
    """The porter gathers the `~name` headers in the first argument."""
    if not names.size or len(cells) % names.size:
        raise RError(f"{len(cells)} values do not fill rows of {names.size} columns.")
    return tagged(frame_of(names.words(), [combined(cells[first :: names.size]) for first in range(names.size)]))


def _with_first(data: pd.DataFrame, name: str, column: Vector) -> pd.DataFrame:
    if name in data.columns:
        raise RError(f"There is a column {name!r} already.")
    return with_item(remove_rownames(data), name, column).take([data.shape[1], *range(data.shape[1])], axis=1)


@maker("rownames_to_column")
def rownames_to_column(data: pd.DataFrame, var: str = "rowname") -> pd.DataFrame:
    return _with_first(data, var, text(row_labels(data)))


@maker("rowid_to_column")
def rowid_to_column(data: pd.DataFrame, var: str = "rowid") -> pd.DataFrame:
    return _with_first(data, var, Vector(np.arange(1, len(data) + 1), "integer"))


@maker("remove_rownames")
def remove_rownames(data: pd.DataFrame) -> pd.DataFrame:
    return data.reset_index(drop=True)


@maker("column_to_rownames")
def column_to_rownames(data: pd.DataFrame, var: str = "rowname") -> pd.DataFrame:
    labels = named_column(data, var).words()
    if has_row_names(data) or len(set(labels)) < len(labels):
        raise RError("The frame must have no row names yet, and the new ones must all differ.")
    return tagged(data.drop(columns=var).set_axis(index_of(labels)), tibble=False)


@maker("enframe")
def enframe(x: Vector, name: str | None = "name", value: str = "value") -> pd.DataFrame:
    labels = Vector(np.arange(1, x.size + 1), "integer") if x.labels is None else text(x.labels)
    values = frame_of([value], [x.like(x.values)])
    return tagged(values if name is None else _with_first(values, name, labels))


@tibble_package("deframe")
def deframe(x: pd.DataFrame) -> Vector:
    return column_at(x, 0) if x.shape[1] == 1 else column_at(x, 1).but(names=column_at(x, 0).texts())


tibble_package("is_tibble")(lambda x: isinstance(x, pd.DataFrame) and bool(x.attrs.get("tibble")))


@verb("add_row")
def add_row(
    data: pd.DataFrame, /, *dots: Masked, before: int | None = None, after: int | None = None, **named: Masked
) -> pd.DataFrame:
    new = tibble(*dots, **named)
    if unknown := [name for name in new.columns if name not in data.columns]:
        raise RError(f"A new row cannot add the column {unknown[0]!r}.")
    place = len(data) if after is None else after
    if before is not None:
        place = before - 1
    order = np.insert(np.arange(len(data)), np.clip(place, 0, len(data)), len(data) + np.arange(len(new)))
    return regrouped(kept(stacked([("", data), ("", new)], fill=True), order), data)


@verb("add_column", spelled="all")
def add_column(
    data: pd.DataFrame,
    /,
    *dots: Any,
    before: Selection = None,
    after: Selection = None,
    called: Labels = None,
    **named: Any,
) -> pd.DataFrame:
    if taken := [name for name, _ in items(dots, named, called) if name in data.columns]:
        raise RError(f"There is a column {taken[0]!r} already. To change it, use mutate.")
    return mutate(data, *dots, before=before, after=after, called=called, **named)


def as_row(x: Any) -> pd.DataFrame:
    """A frame as it is, and a named vector or list as one row."""
    if isinstance(x, pd.DataFrame):
        return x
    return tagged(frame_of([name for name, _ in vec(x).pairs()], [vec(value) for value in vec(x)]))


@verb("bind_rows")
def bind_rows(*dots: Any, id: str | None = None, **named: Any) -> pd.DataFrame:
    """`id` names a column that says where each row came from."""
    parts: list[tuple[str, Any]] = []
    for name, x in items(dots, named):
        is_collection = isinstance(x, Vector) and x.kind == "list" and not _is_record(x)
        parts += x.pairs() if is_collection else [(name, x)]
    frames = [(name or str(place), as_row(x)) for place, (name, x) in enumerate(parts, 1) if x is not None]
    if not frames:
        return tibble()
    whole = stacked([("", frame) for _, frame in frames], fill=True)
    if id is None:
        return whole
    return _with_first(whole, id, text(name for name, frame in frames for _ in range(len(frame))))


def _is_record(x: Vector) -> bool:
    """Whether a list holds the columns of one frame, and not several frames or rows."""
    return x.names is not None and all(vec(part).kind != "list" and vec(part).names is None for part in x.values)


@verb("bind_cols")
def bind_cols(*dots: Any, **named: Any) -> pd.DataFrame:
    parts: list[tuple[str, Any]] = []
    for name, x in items(dots, named):
        parts += x.pairs() if isinstance(x, Vector) and x.kind == "list" else [(name, x)]
    parts = [(name, as_data_frame(x) if vec(x).is_matrix else x) for name, x in parts if x is not None]
    columns: list[tuple[str, Any]] = []
    for name, x in parts:
        columns += vec(x).pairs() if isinstance(x, pd.DataFrame) else [(name, x)]
    names = repaired([name for name, _ in columns])
    first = parts[0][1] if parts else None
    if isinstance(first, pd.DataFrame) and len(first) > 1:
        return frame_of(names, [vec(x) for _, x in columns], first.index, like=first)
    is_tibble = not isinstance(first, pd.DataFrame) or first.attrs.get("tibble")
    return tagged(frame_of(names, [vec(x) for _, x in columns]), tibble=is_tibble)
