"""Base R's `reshape` and `unstack`, between a row for each subject and a row for each measurement."""

import re
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.errors import warn
from rlearn.language.frames import columns_of, frame_of, index_of, take_rows
from rlearn.language.indexing import within_bounds
from rlearn.language.looping import split
from rlearn.language.registry import stats, utils
from rlearn.language.strings import paste
from rlearn.language.values import RError, Vector, text, vec
from rlearn.language.vectors import joined, match, seq_len, unique
from rlearn.r.loading.scanning import type_convert
from rlearn.syntax.nodes import names_in
from rlearn.syntax.parser import parse


class _Plan(dict[str, Any]):
    """The arguments that undo a `reshape`. pandas would copy and compare them with every operation."""

    def __deepcopy__(self, _: Any) -> "_Plan":
        return self

    def __eq__(self, other: object) -> bool:
        return self is other


def _names(data: pd.DataFrame, columns: Any) -> list[str]:
    return data.columns[within_bounds(columns, data.shape[1], data.columns, "column")].tolist()


@stats("reshape", gives_frame="always")
def reshape(
    data: Any,
    varying: Vector | None = None,
    v_names: Vector | None = None,
    timevar: str | None = None,
    idvar: Vector | None = None,
    ids: Vector | None = None,
    times: Vector | None = None,
    drop: Any = None,
    direction: str | None = None,
    new_row_names: Vector | None = None,
    sep: str = ".",
) -> pd.DataFrame:
    plan = {"varying": varying, "v_names": v_names, "timevar": timevar, "idvar": idvar, "times": times}
    earlier = data.attrs.get("reshaped", {})
    direction = choose("direction", direction or earlier.get("direction", ""), ("wide", "long"))
    if earlier.get("direction") == direction and all(value is None for value in plan.values()):
        plan = {name: earlier[name] for name in plan}
    plan["timevar"] = plan["timevar"] or "time"
    plan["idvar"] = text(["id"]) if plan["idvar"] is None else plan["idvar"]
    if direction == "long" and varying is not None:  # positions count the columns that are dropped
        parts = [text(_names(data, part)) for part in (varying.values if varying.kind == "list" else [varying])]
        plan["varying"] = Vector(parts, "list") if varying.kind == "list" else parts[0]
    data = data.drop(columns=_names(data, drop))
    result = _wide(data, plan, sep) if direction == "wide" else _long(data, plan, ids, sep)
    if new_row_names is not None:
        result.index = index_of(new_row_names.texts())
    result.attrs = {"reshaped": _Plan(plan, direction="long" if direction == "wide" else "wide")}
    return result


def _subjects(columns: dict[str, Vector], idvar: Vector) -> Vector:
    return paste(*(columns[name] for name in idvar.words()), sep=".")


def _wide(data: pd.DataFrame, plan: dict[str, Any], sep: str) -> pd.DataFrame:
    """Completes the `plan`."""
    columns = dict(zip(data.columns, columns_of(data), strict=True))
    timevar, *keys = _names(data, text([plan["timevar"], *plan["idvar"].words()]))
    measured = [name for name in columns if name not in (timevar, *keys)]
    measured = measured if plan["v_names"] is None else _names(data, plan["v_names"])
    times, subjects = vec(unique(columns[timevar])), _subjects(columns, plan["idvar"])
    titles = [[f"{name}{sep}{time}" for time in times.words()] for name in measured]
    if plan["varying"] is not None:
        titles = _grouped(plan["varying"], len(measured))
    who, first = pd.factorize(subjects.values)[0], np.flatnonzero(~pd.Index(subjects.values).duplicated())
    when = match(columns[timevar], times).values.astype(np.intp) - 1
    rows = np.full((len(first), times.size), -1)
    rows[who[::-1], when[::-1]] = np.arange(len(data))[::-1]
    if (rows >= 0).sum() < len(data):
        warn(f"Several rows have the same subject and {timevar}. As in R, the first is taken.")
    wide = {name: column.take(first) for name, column in columns.items() if name not in (timevar, *measured)}
    for moment in range(times.size):
        wide |= {own[moment]: columns[name].take(rows[:, moment]) for name, own in zip(measured, titles, strict=True)}
    plan |= {"varying": Vector(map(text, titles), "list"), "times": times}
    return frame_of(wide, list(wide.values()), take_rows(data, first).index)


def _grouped(varying: Vector, count: int) -> list[list[str]]:
    """The columns of each measured variable. A plain vector lists them time by time."""
    if varying.kind == "list":
        return [vec(part).words() for part in varying.values]
    return [varying.words()[place::count] for place in range(count)]


def _guessed(names: list[str], sep: str) -> tuple[dict[str, list[str]], Vector]:
    """The variables and times in names such as x.1 or dose2."""
    pattern = f"(.*?){re.escape(sep)}(.*)" if sep else r"(.*?[^\W\d])(\d.*)"
    groups: dict[str, list[str]] = {}
    times: dict[str, None] = {}
    for name in names:
        if (parts := re.fullmatch(pattern, name)) is None:
            raise RError(f"reshape cannot tell a variable and a time in {name!r}. Give v.names, or another sep.")
        groups.setdefault(parts[1], []).append(name)
        times[parts[2]] = None
    found = type_convert(text(times))
    return groups, found.but(kind="double") if found.kind == "integer" else found


def _measurements(data: pd.DataFrame, plan: dict[str, Any], sep: str) -> tuple[dict[str, list[str]], Vector]:
    varying, v_names, times = plan["varying"], plan["v_names"], plan["times"]
    if varying is None:
        raise RError("reshape needs varying, the columns that are to go under one another.")
    if varying.kind != "list" and v_names is None:
        groups, guessed = _guessed(_names(data, varying), sep)
        return groups, guessed if times is None else times
    if varying.kind == "list":
        sets = [_names(data, part) for part in varying.values]
    else:  # R pairs the sets with v.names in alphabetical order
        dealt = dict(zip(v_names.words(), _grouped(text(_names(data, varying)), v_names.size), strict=True))
        sets = [dealt[name] for name in sorted(dealt)]
    titles = [own[0] for own in sets] if v_names is None else v_names.words()
    if len(titles) != len(sets):
        raise RError(f"v.names needs a name for each of the {len(sets)} sets of columns in varying.")
    return dict(zip(titles, sets, strict=True)), seq_len(len(sets[0])) if times is None else times


def _long(data: pd.DataFrame, plan: dict[str, Any], ids: Vector | None, sep: str) -> pd.DataFrame:
    """Completes the `plan`."""
    columns = dict(zip(data.columns, columns_of(data), strict=True))
    groups, times = _measurements(data, plan, sep)
    if any(len(names) != times.size for names in groups.values()):
        raise RError(f"Each measured variable needs a column for each of the {times.size} times.")
    when, rows = np.divmod(np.arange(times.size * len(data)), len(data))
    gathered = {name for names in groups.values() for name in names}
    long = {name: column.take(rows) for name, column in columns.items() if name not in gathered}
    long[plan["timevar"]] = times.take(when)
    long |= {title: joined([("", columns[name]) for name in names]) for title, names in groups.items()}
    for name in plan["idvar"].words():
        long.setdefault(name, (seq_len(len(data)) if ids is None else ids).take(rows))
    labels = paste(_subjects(long, plan["idvar"]), long[plan["timevar"]], sep=".").values
    if len(set(labels)) < len(labels):
        raise RError("idvar must tell the rows of the wide data apart.")
    plan |= {"varying": Vector(map(text, groups.values()), "list"), "v_names": text(groups), "times": times}
    return frame_of(long, list(long.values()), index_of(labels))


@utils("unstack")
def unstack(x: Any, form: str | None = None) -> Any:
    """A frame if the groups are of one size, and otherwise a list."""
    from rlearn.r.frames.binding import data_frame

    values, groups = x.columns[:2] if form is None else names_in(parse(form))
    parts = split(x[values], x[groups])
    return data_frame(parts) if len({vec(part).size for part in parts.values}) == 1 else parts
