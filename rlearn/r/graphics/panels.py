"""Plots with many panels, each drawn by a function of the script: `coplot`, and `pairs` with `panel=`."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rlearn.describe.inputs import MAX_GROUPS, check_count
from rlearn.engines import smoothing
from rlearn.language.registry import Masked, normal, package
from rlearn.language.values import RError, Vector, matrix_of, recycled, vec
from rlearn.r.graphics.axes import first_given
from rlearn.r.graphics.device import Limits, Panel, graphics
from rlearn.r.graphics.formulas import as_groups, conditioned, is_discrete
from rlearn.r.graphics.layers import marks, titles
from rlearn.r.session.state import device

Cell: TypeAlias = tuple[dict[str, str], list[Any]]  # a panel's value of each facet, and its layers


def recorded(draw: Callable[..., Any], *arguments: Any, limits: Limits | None = None, **named: Any) -> list[Any]:
    """The layers that a panel function adds."""
    screen = device()
    before = screen.last, screen.panels
    recorder = Panel([], limits=limits)
    screen.last, screen.panels = recorder, [recorder]
    try:
        draw(*map(normal, arguments), **named)
    finally:
        screen.last, screen.panels = before
    return [layer for layer in recorder.plot if hasattr(layer, "aes_params")]


def in_facets(cells: Iterable[Cell], levels: Mapping[str, list[str]]) -> list[Any]:
    """Each panel's layers, confined to it. Those of one style become one layer, which is far quicker to draw."""
    alike: dict[object, tuple[Any, list[pd.DataFrame]]] = {}
    for number, (place, layers) in enumerate(cells):
        for order, layer in enumerate(layers):
            has_many = any(isinstance(value, list) for value in layer.aes_params.values())
            style = id(layer) if has_many else (type(layer), repr(layer.aes_params), repr(layer.mapping), order)
            alike.setdefault(style, (layer, []))[1].append(layer.data.assign(**place, cell=number))
    for layer, parts in alike.values():
        layer.data = pd.concat(parts, ignore_index=True)
        for name, order_of_levels in levels.items():
            layer.data[name] = pd.Categorical(layer.data[name], order_of_levels)
    return [layer for layer, _ in alike.values()]


def smooth_line(x: Vector, y: Vector, span: float, iterations: int, **stroke: Any) -> list[Any]:
    across, up = x.converted("double"), y.converted("double")
    known = np.isfinite(across) & np.isfinite(up)
    if not known.any():
        return []
    at, curve = smoothing.lowess(across[known], up[known], span, iterations, None)
    return marks(Vector(at), Vector(curve), "l", **stroke)


@graphics("panel.smooth")
def panel_smooth(
    x: Vector,
    y: Vector,
    col: Any = 1,
    bg: Any = 0,
    pch: Any = 1,
    cex: Any = 1,
    col_smooth: Any = 2,
    span: float = 2 / 3,
    iter: int = 3,
    *,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    device().add(*marks(x, y, "p", col, pch, cex, bg=bg))
    device().add(*smooth_line(x, y, span, iter, col=col_smooth, lty=lty, lwd=lwd))


def _points(x: Any, y: Any, type: str = "p", col: Any = 1, **style: Any) -> None:
    device().add(*marks(vec(x), vec(y), type, col, **style))


def _range(values: Any) -> tuple[float, float]:
    numbers = vec(values).converted("double")
    return float(np.nanmin(numbers)), float(np.nanmax(numbers))


def pairs_of_panels(frame: pd.DataFrame, lower: Any, upper: Any, style: dict[str, Any], diagonal: Any = None) -> Any:
    """A scatter-plot matrix. A side whose function is None stays empty."""
    import plotnine as p9

    from rlearn.plots.figure import Plot
    from rlearn.plots.style import few_breaks, in_order, slide_theme

    count = frame.shape[1]
    names = list(in_order(frame.columns, width=max(8, 70 // count)).categories)
    columns = [Vector(vec(column).converted("double")) for _, column in frame.items()]
    cells, corners = [], []
    for row, column in itertools.product(range(count), repeat=2):
        x, y = columns[column], columns[row]
        place, limits = {"row": names[row], "column": names[column]}, (_range(x), _range(y))
        corners.append(pd.DataFrame({"x": limits[0], "y": limits[1], **place}))
        draw = lower if row > column else upper
        if row != column and draw is not None:
            cells.append((place, recorded(draw, x, y, limits=limits, **style)))
        elif row == column and diagonal is not None:
            cells.append((place, recorded(diagonal, x, limits=limits, **style)))
    blank = pd.concat(corners).astype(dict.fromkeys(("row", "column"), pd.CategoricalDtype(names)))
    centres = blank.query("row == column").groupby(["row", "column"], observed=True).mean().reset_index()
    if diagonal is not None:  # the names go above what it draws
        centres["y"] = [low + 0.92 * (high - low) for low, high in map(_range, columns)]
    plot = Plot(blank, p9.aes("x", "y")) + p9.geom_blank() + in_facets(cells, {"row": names, "column": names})
    plot += p9.geom_text(p9.aes(label="row"), centres, size=min(12, 50 / count))
    plot += [p9.scale_x_continuous(breaks=few_breaks), p9.scale_y_continuous(breaks=few_breaks)]
    plot += [p9.facet_grid("row", "column", scales="free"), p9.labs(x="", y="")]
    side = max(6.5, 1.15 * count)
    return plot + slide_theme(side, side, ("strip_text",), axis_text=p9.element_text(size=8))


def _intervals(values: np.ndarray, number: int, overlap: float) -> np.ndarray:
    """Cleveland's equal-count intervals (Visualizing Data, 1993), widened by half the least gap between values."""
    ordered = np.sort(values[~np.isnan(values)])
    size = len(ordered) / (number * (1 - overlap) + overlap)
    starts = np.arange(number) * (1 - overlap) * size
    ends = np.column_stack(
        [ordered[np.round(1 + starts).astype(int) - 1], ordered[np.round(size + starts).astype(int) - 1]]
    )
    gaps = np.diff(np.unique(ordered))
    margin = gaps.min() / 2 if len(gaps) else 0
    return np.unique(ends, axis=0) + np.array([-margin, margin])


@package("graphics")("co.intervals")
def co_intervals(x: Vector, number: int = 6, overlap: float = 0.5) -> Vector:
    return matrix_of(_intervals(x.numbers(), number, overlap))


def _slices(given: pd.Series, number: int, overlap: float) -> dict[str, np.ndarray]:
    """The rows of each level, or of each of a number's overlapping intervals."""
    if is_discrete(given):
        groups = as_groups(given)
        return {str(level): (groups == level).to_numpy() for level in groups.cat.categories}
    values = vec(given).converted("double")
    intervals = _intervals(values, number, overlap)
    return {f"{low:.4g} to {high:.4g}": (values >= low) & (values <= high) for low, high in intervals}


def per_row(setting: Any, rows: np.ndarray, count: int) -> Any:
    """The part of a setting, such as `col`, that belongs to these of `count` rows."""
    values = vec(setting)
    return setting if values.size == 1 else values.take(recycled(np.arange(values.size), count)[rows])


@graphics("coplot")
def coplot(
    formula: Any,
    data: Any = None,
    *,
    panel: Any = None,
    rows: int | None = None,
    columns: int | None = None,
    col: Any = None,
    pch: Any = None,
    type: Any = None,
    number: Any = 6,
    overlap: Any = 0.5,
    xlab: Any = None,
    ylab: Any = None,
    xlim: Any = None,
    ylim: Any = None,
    subset: Masked = None,
) -> None:
    import plotnine as p9

    left, right, given = conditioned(formula, data, subset)
    if len(left) != 1 or len(right) != 1 or len(given) not in (1, 2):
        raise RError("coplot needs a formula such as y ~ x | a, or y ~ x | a * b.")
    x, y = vec(right[0]), vec(left[0])
    numbers, overlaps = (recycled(vec(setting).numbers(), 2) for setting in (number, overlap))
    slices = [_slices(column, int(numbers[i]), overlaps[i]) for i, column in enumerate(given)]
    check_count(math.prod(map(len, slices)), MAX_GROUPS, "panels")
    levels = dict(zip(("a", "b"), map(list, slices), strict=False))
    style = {name: value for name, value in {"col": col, "pch": pch, "type": type}.items() if value is not None}
    limits = _range(first_given(xlim, x)), _range(first_given(ylim, y))
    cells = []
    for labels in itertools.product(*slices):
        inside = np.flatnonzero(np.all([part[label] for part, label in zip(slices, labels, strict=True)], axis=0))
        own = {name: per_row(value, inside, x.size) for name, value in style.items()}
        if len(inside):
            layers = recorded(panel or _points, x.take(inside), y.take(inside), limits=limits, **own)
            cells.append((dict(zip(levels, labels, strict=True)), layers))
    facets = p9.facet_grid("b", "a") if len(given) == 2 else p9.facet_wrap("a", nrow=rows, ncol=columns)
    note = "Given: " + " and ".join(str(column.name) for column in given)
    named = titles(xlab=vec(first_given(xlab, right[0].name)).words()[0], ylab=first_given(ylab, left[0].name))
    picture = trellis(cells, levels, facets) + p9.coord_cartesian(*limits) + named + p9.labs(subtitle=note)
    device().start(picture, finished=True)


def trellis(cells: list[Cell], levels: Mapping[str, list[str]], facets: Any) -> Any:
    import plotnine as p9

    from rlearn.plots.figure import Plot
    from rlearn.plots.style import few_breaks, slide_theme

    plot = Plot() + in_facets(cells, levels) + facets
    if len(cells) <= 6:
        return plot + slide_theme(8 if len(cells) > 1 else 7, 5.2)
    plot += [p9.scale_x_continuous(breaks=few_breaks), p9.scale_y_continuous(breaks=few_breaks)]
    side = max(8, 1.4 * math.sqrt(len(cells)))
    return plot + slide_theme(side, 0.8 * side, axis_text=p9.element_text(size=8), strip_text=p9.element_text(size=9))
