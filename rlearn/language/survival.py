"""The survival package's `Surv` and `strata`, for formulas and for ported scripts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlearn.arrays import Floats
from rlearn.errors import counted, listing, warn
from rlearn.language.factors import codes_of, factor
from rlearn.language.registry import Labels, items, package
from rlearn.language.values import RError, Vector, factor_of, matrix_of, vec
from rlearn.report.layout import pad_all
from rlearn.report.numbers import format_numbers, number_text

survival = package("survival")
RIGHT, COUNTING = ("time", "status"), ("start", "stop", "status")


@survival("Surv", pure="by row")
def surv(time: Vector, time2: Vector | None = None, event: Vector | None = None, type: str | None = None) -> Vector:
    given = [part for part in (time, time2, event) if part is not None]
    if len({part.size for part in given}) > 1:
        raise RError(f"the times and the status differ in length: {listing(part.size for part in given)}.")
    if len(given) == 1:
        given.append(Vector(np.ones(time.size)))
    kind = "right" if len(given) == 2 else "counting"
    if type is not None and not kind.startswith(type):
        raise RError(f"type {type!r} is not supported here. Write Surv(time, status) or Surv(start, stop, status).")
    if any(part.is_textual or part.classes[:1] in (("Date",), ("POSIXct",)) for part in given[:-1]):
        raise RError("a time must be a number, such as the days from entry to the event.")
    grid = np.column_stack([*(part.values for part in given[:-1]), _status(given[-1])])
    if kind == "right":
        return matrix_of(grid, columns=RIGHT, classes=("Surv",), extras={"type": kind})
    is_empty = grid[:, 0] >= grid[:, 1]
    if is_empty.any():
        warn(f"In Surv, stop is not after start in {counted(int(is_empty.sum()), 'row')}; such rows count as missing.")
        grid[is_empty, 0] = np.nan
    return matrix_of(grid, columns=COUNTING, classes=("Surv",), extras={"type": kind})


def _status(event: Vector) -> Floats:
    """1 for an event and 0 for censoring, from that coding, from TRUE and FALSE, or from 2 and 1."""
    if event.is_textual:
        raise RError('the status holds classes. Say which is the event, as in Surv(time, status == "dead").')
    codes = np.unique(event.values[~event.missing()]).tolist()
    if set(codes) <= {0, 1}:
        return event.values
    if set(codes) <= {1, 2}:
        return event.values - 1
    raise RError(
        f"the status must be 0 and 1, or 1 and 2, with the larger for an event, but it has "
        f"{listing(map(number_text, codes), 6)}. Say which is the event, as in Surv(time, status == 2)."
    )


def surv_cells(y: Floats) -> list[str]:
    """Times as R shows them: + marks censoring, and ? an unknown status."""
    marks = [{0: "+", 1: ""}.get(status, "?") for status in y[:, -1].tolist()]
    stops = [stop + mark for stop, mark in zip(format_numbers(y[:, -2]), marks, strict=True)]
    if y.shape[1] == 2:
        return stops
    return [f"({start},{stop}]" for start, stop in zip(format_numbers(y[:, 0]), stops, strict=True)]


def combinations(parts: Sequence[tuple[str, Vector]], sep: str = ", ", aligned: bool = False) -> Vector:
    """A level such as "sex=1, arm=B" for each combination that occurs. A part without a name shows only its value."""
    factors = [factor(part) for _, part in parts]
    codes = np.column_stack([codes_of(part) for part in factors])
    is_known = (codes >= 0).all(axis=1)
    groups = np.zeros(int(is_known.sum()), np.int64)
    for part, own in zip(factors, codes[is_known].T, strict=True):
        _, examples, groups = np.unique(groups * len(part.levels or ()) + own, return_index=True, return_inverse=True)
    columns: list[list[str]] = []
    for (name, _), part, own in zip(parts, factors, codes[is_known][examples].T, strict=True):
        labels = [f"{name}={level}" if name else level for level in part.levels or ()]
        if aligned and columns:
            labels = pad_all(labels)
        columns.append([labels[code] for code in own])
    numbers = np.full(len(codes), -1)
    numbers[is_known] = groups
    return factor_of(numbers, [sep.join(cells) for cells in zip(*columns, strict=True)])


@survival("strata", pure="by row", spelled="all")
def strata(*variables: Any, shortlabel: bool | None = None, sep: str = ", ", called: Labels = None) -> Vector:
    parts = [(name, vec(value)) for name, value in items(variables, {}, called)]
    if len({part.size for _, part in parts}) != 1:
        raise RError("strata needs one or more variables of the same length.")
    if shortlabel is None:
        shortlabel = all(part.is_textual for _, part in parts)
    return combinations([("" if shortlabel else name, part) for name, part in parts], sep)
