"""The printouts of factor analyses, laid out as FactoMineR's observed output."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlearn.core.call import spelling
from rlearn.core.request import Request
from rlearn.errors import ArgumentError
from rlearn.models.correspondence.points import Points
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid, pad, pad_all, row_names, text_width
from rlearn.report.numbers import round_decimals
from rlearn.syntax.nodes import Argument, Call, Node
from rlearn.syntax.parser import parse

_HEADERS = {"contrib": "ctr", "cos2": "cos2", "v.test": "v.test"}
_MOST_DECIMALS = 15


def contents(described: Mapping[str, str]) -> Grid:
    """The list of a result's fields."""
    columns = [[f'"{text}"' for text in column] for column in (described, described.values())]
    return Grid([str(i + 1) for i in range(len(described))], ["name", "description"], columns, left=(0, 1))


def _selection(name: str, value: Any) -> Node:
    """Rows or columns as R would pick them, counting from 1."""
    items = np.ravel(np.asarray(value, dtype=object)).tolist()
    items = [item if isinstance(item, str) else int(item) + 1 for item in items]
    is_run = len(items) > 1 and not any(isinstance(item, str) for item in items) and (np.diff(items) == 1).all()
    if is_run:
        return parse(f"{items[0]}:{items[-1]}")
    return spelling(name, items[0] if len(items) == 1 else items, {})


def shifted_call(request: Request) -> Call:
    """The call, with R's positions and R's name for the data."""
    chosen = {name: _selection(name, value) for name, value in request.arguments.items() if name.endswith("_sup")}
    call = request.call(None, **chosen)
    arguments = tuple(Argument("X" if name == "x" else name, value) for name, value in call.arguments)
    return Call(call.function, arguments)


@dataclass(frozen=True)
class Shown:
    """How much a summary shows."""

    decimals: int
    elements: int
    individuals: int
    axes: int

    @classmethod
    def of(cls, decimals: int, elements: float, individuals: float | None, axes: int) -> "Shown":
        counts = np.array([elements, elements if individuals is None else individuals])
        if not 0 <= decimals <= _MOST_DECIMALS or not (counts >= 0).all():
            raise ArgumentError(f"nb_dec must be from 0 to {_MOST_DECIMALS}, and nbelements and nbind at least 0.")
        most_elements, most_individuals = counts.clip(max=2**53).astype(int).tolist()
        return cls(decimals, most_elements, most_individuals, axes)


@dataclass(frozen=True, eq=False)
class Section:
    """A table of a summary: a `lead` column, then each axis's coordinate and aids."""

    title: str
    points: Points | None
    most: int
    lead: str | None = None
    is_plain: bool = False  # whether the axes go without bars between them
    tells_count: bool = True


def first_names(points: Points | None, most: int | None = None) -> list[str]:
    return [] if points is None else row_names(points.coord.index[:most])


def titled(singular: str, points: Points | None) -> str:
    return singular if points is not None and len(points.coord) == 1 else f"{singular}s"


def ratios_section(title: str, points: Points | None, most: int) -> Section:
    ratios = None if points is None or points.eta2 is None else Points(coord=points.eta2)
    return Section(title, ratios, most, is_plain=True, tells_count=False)


def _cells(values: np.ndarray, decimals: int) -> list[list[str]]:
    """The columns of a matrix, all in one width."""
    rounded = round_decimals(values.T.ravel(), decimals) + 0.0
    cells = pad_all((f"{value:.{decimals}f}".replace("nan", "NaN").replace("inf", "Inf") for value in rounded), "right")
    return [cells[start : start + len(values)] for start in range(0, len(cells), len(values))]


@record
class Summary(Report):
    """The eigenvalues `eig`, and a table for each set of points."""

    call: str
    notes: list[str]
    eig: pd.DataFrame
    sections: list[Section]
    names: list[str]
    shown: Shown

    def blocks(self) -> Iterator[Block]:
        yield "\nCall:"
        yield from (f"{line} " for line in self.call.splitlines())
        yield from ("", *self.notes, "\nEigenvalues")
        headers = [f"Dim.{j + 1}" for j in range(len(self.eig))]
        rows = ["Variance", "% of var.", "Cumulative % of var."]
        yield Grid(rows, headers, _cells(self.eig.to_numpy().T, self.shown.decimals))
        for section in self.sections:
            if section.points is not None and section.most > 0:
                is_cut = section.tells_count and len(section.points.coord) > section.most
                yield f"\n{section.title} (the {section.most} first)" if is_cut else f"\n{section.title}"
                yield self._table(section, section.points)

    def _groups(self, section: Section, points: Points) -> list[list[tuple[str, pd.Series]]]:
        """The headed columns between one bar and the next."""
        parts = points.parts()
        groups = []
        for j in range(self.shown.axes):
            aids = [(header, parts[name].iloc[:, j]) for name, header in _HEADERS.items() if name in parts]
            groups.append([(f"Dim.{j + 1}", points.coord.iloc[:, j]), *aids])
        if section.is_plain:
            return [[column for group in groups for column in group]]
        if section.lead == "dist":
            groups.insert(0, [("Dist", parts["dist"])])
        elif section.lead == "inertia":
            groups.insert(0, [("Iner*1000", 1000 * parts["inertia"])])
        return groups

    def _table(self, section: Section, points: Points) -> Grid:
        groups = self._groups(section, points)
        values = np.column_stack([column.iloc[: section.most] for group in groups for _, column in group])
        cells = iter(_cells(values, self.shown.decimals))
        bar: Sequence[str] = ["|"] * len(values)
        headers, columns = [""], [bar]
        for group in groups:
            headers += [*(header for header, _ in group), ""]
            columns += [*(next(cells) for _ in group), bar]
        width = max(map(text_width, self.names), default=0)
        return Grid([pad(name, width, "left") for name in first_names(points, section.most)], headers, columns)
