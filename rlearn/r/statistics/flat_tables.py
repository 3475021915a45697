"""Tables of many variables, laid out flat."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd

from rlearn.formula.terms import Formula
from rlearn.language.registry import Labels, stats
from rlearn.language.values import RError, Vector, listed, text, vec
from rlearn.r.exchange import to_table
from rlearn.r.output.formatting import cells
from rlearn.r.session.dispatch import method
from rlearn.r.statistics.tables import table
from rlearn.report.layout import pad_all
from rlearn.syntax.nodes import names_in

_Variables = list[tuple[str, list[str]]]  # names with their levels


def _variables(x: Vector, side: str) -> _Variables:
    return [(name, vec(levels).words()) for name, levels in vec(x.extras[side]).pairs()]


@method("as.table.ftable")
def unflattened(x: Vector) -> Vector:
    rows, columns = _variables(x, "row.vars"), _variables(x, "col.vars")
    names, levels = zip(*rows, *columns, strict=True)
    counts = np.ascontiguousarray(x.grid).reshape([len(part) for part in levels])
    return Vector(counts, x.kind, dim=counts.shape, dimnames=levels, titles=names, classes=("table",))


def _axes(chosen: Vector | None, names: tuple[str, ...]) -> list[int] | None:
    if chosen is None:
        return None
    known = [*names] if chosen.kind == "character" else [*range(1, len(names) + 1)]
    if unknown := [part for part in chosen.values.tolist() if part not in known]:
        raise RError(f"The table has no variable {unknown[0]!r}.")
    return [known.index(part) for part in chosen.values.tolist()]


def _flattened(x: Vector, row_vars: Vector | None, col_vars: Vector | None) -> Vector:
    counts = to_table(x)
    every = range(len(counts.names))
    rows, columns = _axes(row_vars, counts.names), _axes(col_vars, counts.names)
    if columns is None:
        columns = [every[-1]] if rows is None else [axis for axis in every if axis not in rows]
    if rows is None:
        rows = [axis for axis in every if axis not in columns]
    others = [axis for axis in every if axis not in rows + columns]
    shape = [math.prod(x.grid.shape[axis] for axis in axes) for axes in (rows, columns, others)]
    grid = x.grid.transpose(rows + columns + others).reshape(shape).sum(axis=2)
    sides = {
        side: listed([text(counts.levels[axis]) for axis in axes], [counts.names[axis] for axis in axes])
        for side, axes in (("row.vars", rows), ("col.vars", columns))
    }
    return Vector(grid, x.kind, dim=grid.shape, classes=("ftable",), extras=sides)


def _counts(x: Any) -> Vector:
    if isinstance(x, pd.DataFrame) or vec(x).dim is None:
        return table(x)
    return unflattened(x) if x.classes == ("ftable",) else x


def _by_formula(formula: str, data: Any) -> Vector:
    """The left side names the columns, and a dot stands for all the other variables."""
    sides = Formula.read(formula)
    if sides.left is None or data is None:
        raise RError("ftable needs data, and a formula with two sides, as in Survived ~ Sex + Class.")
    columns, rows = (list(names_in(side)) for side in (sides.left, sides.right))
    if isinstance(data, pd.DataFrame) and "." not in rows + columns:
        if unknown := [name for name in rows + columns if name not in data]:
            raise RError(f"The data have no column {unknown[0]!r}.")
        data = data.loc[:, rows + columns]
    return _flattened(_counts(data), *(None if names == ["."] else text(names) for names in (rows, columns)))


@stats("ftable", spelled="names")
def ftable(
    *dots: Any,
    data: Any = None,
    row_vars: Vector | None = None,
    col_vars: Vector | None = None,
    dnn: Vector | None = None,
    called: Labels = None,
    **named: Any,
) -> Vector:
    if dots and isinstance(dots[0], str):
        return _by_formula(dots[0], dots[1] if len(dots) > 1 else data)
    if len(dots) == 1 and not named and dnn is None:
        return _flattened(_counts(dots[0]), row_vars, col_vars)
    return _flattened(table(*dots, dnn=dnn, called=called, **named), row_vars, col_vars)


def _runs(variables: _Variables) -> list[list[str]]:
    """For each variable, its level where a run of that level begins."""
    places = list(itertools.product(*(range(len(levels)) for _, levels in variables)))
    return [
        ["" if any(place[number + 1 :]) else levels[place[number]] for place in places]
        for number, (_, levels) in enumerate(variables)
    ]


@method("print.ftable")
def _print(x: Vector) -> None:
    rows, columns = _variables(x, "row.vars"), _variables(x, "col.vars")
    above, runs = [""] * len(columns), _runs(columns)
    left = [[*above, name, *labels] for (name, _), labels in zip(rows, _runs(rows), strict=True)]
    left.append([*(name for name, _ in columns), *[""] * (1 + x.rows)])
    numbers = np.reshape(pad_all(cells(Vector(x.values, x.kind)), "right"), x.dim or (), order="F").T.tolist()
    right = [[*(run[j] for run in runs), "", *column] for j, column in enumerate(numbers)]
    padded = [*(pad_all(column, "left") for column in left), *(pad_all(column, "right") for column in right)]
    print("\n".join(" ".join(line) for line in zip(*padded, strict=True)))
