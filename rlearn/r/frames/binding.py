"""Building data frames and matrices from parts."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from rlearn.io.sheets import make_names
from rlearn.language.dates import on_one_scale
from rlearn.language.factors import factor, to_factor
from rlearn.language.frames import (
    arrays_of,
    columns_of,
    frame_of,
    has_row_names,
    index_of,
    make_unique,
    matrix_as_frame,
    row_labels,
)
from rlearn.language.matrices import side_by_side
from rlearn.language.registry import MISSING, VOCABULARY, Labels, base, items
from rlearn.language.values import RError, Vector, checked_length, recycled, text, vec
from rlearn.language.vectors import joined
from rlearn.r.adapter.fields import as_data
from rlearn.r.exchange import to_table


@base("make.names")
def make_names_(names: Vector, unique: bool = False) -> Vector:
    return text(make_names(names.words()) if unique else (make_names([name])[0] for name in names.words()))


def _spread(name: str, label: str, value: Any) -> tuple[list[str], list[Any], pd.Index | None]:
    """The names, columns and row names that one argument of `data.frame` gives. `label` is its source."""
    value = as_data(value)
    if not isinstance(value, pd.DataFrame):
        x = vec(value)
        if x.classes == ("table",) and x.dim:
            value = to_table(x).tidy()
        elif x.is_matrix and x.axis(1) is None and x.grid.shape[1] == 1:
            value = matrix_as_frame(x).set_axis([name or label], axis=1)
        elif x.is_matrix:
            value = matrix_as_frame(x, "" if label else "V")
        elif x.kind == "list":
            value = _framed([(own, own or _source(part), part) for own, part in x.pairs()])
        else:
            usable = x.labels is not None and len(set(x.labels)) == x.size and all(x.labels)
            return [name or label], [x], index_of(x.labels) if usable else None
    names = [f"{name}.{own}" if name and value.shape[1] > 1 else str(own) for own in value.columns]
    columns = columns_of(value) if len(value) == 1 else arrays_of(value)
    return names, columns, value.index if has_row_names(value) else None


def _source(value: Any) -> str:
    return vec([value]).texts()[0] if vec(value).size != 1 else vec(value).words()[0]


def _framed(arguments: list[tuple[str, str, Any]]) -> pd.DataFrame:
    parts = [_spread(*argument) for argument in arguments if argument[2] is not None]
    columns = [column for _, some, _ in parts for column in some]
    rows = max(map(len, columns), default=0)
    index = next((index for _, _, index in parts if index is not None and len(index) == rows), None)
    columns = [c if isinstance(c, Vector) or len(c) == rows else vec(pd.Series(c)) for c in columns]
    return frame_of([name for names, _, _ in parts for name in names], columns, index)


def _arguments(dots: tuple[Any, ...], named: dict[str, Any], called: Labels) -> list[tuple[str, str, Any]]:
    pairs = zip(items(dots, named), items(dots, named, called), strict=True)
    return [(name, label or f"V{i}", value) for i, ((name, value), (label, _)) in enumerate(pairs, 1)]


def _with_factors(frame: pd.DataFrame) -> pd.DataFrame:
    return frame_of(frame.columns, [factor(c) if c.kind == "character" else c for c in columns_of(frame)], frame.index)


@base("data.frame", gives_frame="always", spelled="all", lacks="fix.empty.names")
def data_frame(
    *dots: Any,
    row_names: Any = MISSING,
    check_rows: bool = False,
    check_names: bool = True,
    strings_as_factors: bool = False,
    called: Labels = None,
    **named: Any,
) -> pd.DataFrame:
    if check_rows:
        raise RError("data.frame cannot check row names. Leave out check.rows = TRUE.")
    frame = _framed(_arguments(dots, named, called))
    if check_names:
        frame = frame.set_axis(make_names(frame.columns), axis=1)
    if row_names is None:
        frame = frame.reset_index(drop=True)
    elif row_names is not MISSING and vec(row_names).size == 1 != len(frame):
        name = row_names if isinstance(row_names, str) else frame.columns[int(row_names) - 1]
        frame = frame.drop(columns=name).set_axis(index_of(vec(frame[name]).texts()))
    elif row_names is not MISSING:
        frame = frame_of(frame.columns, columns_of(frame), index_of(vec(row_names).texts()))
    return _with_factors(frame) if strings_as_factors else frame


@base("as.data.frame", gives_frame="always", spelled="all")
def as_data_frame(
    x: Any,
    row_names: Any = None,
    *,
    strings_as_factors: bool | None = None,
    response_name: str = "Freq",
    called: Labels = None,
) -> pd.DataFrame:
    x = as_data(x)
    if isinstance(x, Vector) and x.classes == ("ftable",):
        x = VOCABULARY["as.table"].function(x)
    if isinstance(x, pd.DataFrame):
        frame = frame_of(x.columns, arrays_of(x), x.index)
    elif (x := vec(x)).classes == ("table",) and x.dim:
        frame = to_table(x).tidy().rename(columns={"Freq": response_name})
        if strings_as_factors is False:
            frame = frame_of(frame.columns, [c if c.levels is None else text(c.texts()) for c in columns_of(frame)])
    elif x.is_matrix:
        frame = matrix_as_frame(x)
    else:
        frame = data_frame(x, called=called or ["x"], check_names=x.kind == "list")
    frame = frame if row_names is None else frame.set_axis(index_of(vec(row_names).texts()))
    return _with_factors(frame) if strings_as_factors else frame


base("as.data.frame.matrix", gives_frame="always")(lambda x: matrix_as_frame(x))


@base("expand.grid", gives_frame="always")
def expand_grid(
    *dots: Any,
    strings_as_factors: bool = True,
    keep_out_attrs: bool = False,  # noqa: ARG001 (R's attribute of that name only shapes `predict`'s result)
    **named: Any,
) -> pd.DataFrame:
    pairs = items(dots, named)
    if len(pairs) == 1 and (only := vec(pairs[0][1])).kind == "list":
        pairs = only.pairs()
    parts = [vec(value) for _, value in pairs]
    if strings_as_factors:
        parts = [factor(part, text(dict.fromkeys(part.values))) if part.kind == "character" else part for part in parts]
    sizes = [part.size for part in parts]
    picks = np.unravel_index(np.arange(checked_length(np.prod(sizes, dtype=float))), sizes, order="F")
    names = [name or f"Var{i}" for i, (name, _) in enumerate(pairs, 1)]
    return frame_of(names, [part.take(rows) for part, rows in zip(parts, picks, strict=True)])


base("cbind.data.frame", spelled="all", gives_frame="always")(functools.partial(data_frame, check_names=False))


@base("rbind", spelled="names", gives_frame="if given one")
def rbind(
    *dots: Any,
    called: Labels = None,
    strings_as_factors: bool = False,
    deparse_level: int = 1,
    make_row_names: bool = True,
    **named: Any,
) -> Any:
    from rlearn.language.matrices import t

    if any(isinstance(value, pd.DataFrame) for _, value in items(dots, named)):
        frame = stacked(items(dots, named))
        frame = frame if make_row_names else frame.reset_index(drop=True)
        return _with_factors(frame) if strings_as_factors else frame
    called = called if deparse_level else None
    bound = side_by_side([(name, t(x) if vec(x).is_matrix else x) for name, x in items(dots, named, called)])
    return None if bound is None else t(bound)


@base("rbind.data.frame", gives_frame="always")
def rbind_frames(*dots: Any, strings_as_factors: bool = False, **named: Any) -> pd.DataFrame:
    rows = [(name, data_frame(x) if vec(x).kind == "list" else x) for name, x in items(dots, named)]
    frame = stacked([*rows, ("", pd.DataFrame())])
    return _with_factors(frame) if strings_as_factors else frame


def stacked(pairs: list[tuple[str, Any]], fill: bool = False) -> pd.DataFrame:
    """Frames matched by column name, and vectors or lists as rows. With `fill`, absent columns are NA."""
    frames = [(name, matrix_as_frame(x) if isinstance(x, Vector) and x.is_matrix else x) for name, x in pairs]
    parts = [(name, x) for name, x in frames if (x.size if isinstance(x, pd.DataFrame) else vec(x).size)]
    template = next((x for _, x in (*parts, *frames) if isinstance(x, pd.DataFrame)))
    if not template.shape[1] and parts:
        first = vec(parts[0][1])
        template = data_frame(*first, called=[f'"{x}"' if first.kind == "character" else _source(x) for x in first])
    if not parts:
        return template
    names = list(dict.fromkeys(n for _, x in parts for n in x.columns)) if fill else template.columns.tolist()
    pieces, labels = [], []
    for name, part in parts:
        x, is_frame = vec(part), isinstance(part, pd.DataFrame)
        count = len(part) if is_frame else 1
        columns = [vec(column) for column in recycled(x.converted("list"), x.size if is_frame else len(names))]
        if x.kind == "list" and x.names is not None and x.names.tolist() != names:
            if not fill and set(x.names) != set(names):
                raise RError(f"The frames have different columns: {', '.join(sorted(set(x.names) ^ set(names)))}.")
            own = dict(zip(x.names, columns, strict=True))
            columns = [own.get(column, Vector(np.full(count, np.nan), "logical")) for column in names]
        pieces.append(columns)
        own_labels = row_labels(part).tolist() if is_frame else ["1"]
        if name:
            labels += [name] if count == 1 else [f"{name}.{label}" for label in own_labels]
        else:
            in_order = own_labels == [str(i + 1) for i in range(count)]
            labels += [str(len(labels) + i + 1) for i in range(count)] if in_order else own_labels
    automatic = fill or template.attrs.get("tibble") or labels == [str(i + 1) for i in range(len(labels))]
    merged = [_end_to_end(list(column)) for column in zip(*pieces, strict=True)]
    return frame_of(names, merged, None if automatic else index_of(make_unique(labels, "")), template)


def _end_to_end(parts: list[Vector]) -> Vector:
    """The first part decides whether the column is a factor. Numbers add no levels to one."""
    levels = parts[0].levels

    def alike(part: Vector) -> Vector:
        if levels is None:
            return part if part.levels is None else text(part.texts())
        if part.kind in ("character", "logical") or part.levels is not None:
            return to_factor(part)
        return factor(part, text(levels))

    return joined([("", alike(part)) for part in on_one_scale(parts)], use_names=False)
