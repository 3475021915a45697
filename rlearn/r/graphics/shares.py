"""Charts whose areas are shares: mosaics, spine plots and conditional densities."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.describe.charts import bin_edges
from rlearn.describe.inputs import check_count
from rlearn.engines import smoothing
from rlearn.language.frames import columns_of
from rlearn.language.registry import VOCABULARY, Labels, normal
from rlearn.language.values import RError, Vector, text, vec
from rlearn.r.exchange import to_rlearn
from rlearn.r.graphics.axes import axes, first_given, name_ticks
from rlearn.r.graphics.device import graphics
from rlearn.r.graphics.distributions import rectangles
from rlearn.r.graphics.dots import axis_names
from rlearn.r.graphics.formulas import as_groups, conditioned
from rlearn.r.graphics.layers import coordinates, layer, legend, titles
from rlearn.r.graphics.palettes import gray_colors, hexes
from rlearn.r.session.state import device

_MOST_TILES = 5000


def _crossed(columns: list[Any], names: list[str]) -> Vector:
    return vec(VOCABULARY["table"].function(*map(normal, columns))).but(titles=tuple(names))


def _table_of(x: Any, data: Any) -> Vector:
    if isinstance(x, pd.DataFrame):
        return _crossed(columns_of(x), list(x.columns))
    if not isinstance(x, str):
        return vec(x)
    if isinstance(data, Vector) and data.titles:
        names = [word.strip() for word in x.replace("~", "+").split("+") if word.strip()]
        return vec(VOCABULARY["margin.table"].function(data, Vector([data.titles.index(name) + 1 for name in names])))
    left, right, _ = conditioned(x, data)
    return _crossed([*left, *right], [str(column.name) for column in (*left, *right)])


@graphics("mosaicplot", spelled="all")
def mosaicplot(
    x: Any,
    data: Any = None,
    *,
    main: Any = None,
    sub: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    color: Any = None,
    shade: Any = False,
    called: Labels = None,
) -> None:
    from rlearn.plots.mosaics import mosaic_plot

    if not isinstance(x, str):
        main = first_given(main, data, *(called or ()))
    table = _table_of(x, data)
    shape = table.dim or (table.size,)
    check_count(table.size, _MOST_TILES, "tiles")
    counts = table.numbers().reshape(shape, order="F")
    if not (counts >= 0).all() or not counts.any():
        raise RError("A mosaic needs counts that are not negative or missing.")
    levels = [list(map(str, first_given(table.axis(axis), range(1, size + 1)))) for axis, size in enumerate(shape)]
    fills = ["#BEBEBE"]
    if color is not None and color is not False:
        fills = hexes(gray_colors(shape[-1]) if color is True else color)
    names = table.titles or ()
    sides = {"x": ", ".join(filter(None, names[::2])), "y": ", ".join(filter(None, names[1::2]))}
    picture = mosaic_plot(counts, levels, fills if shade is False else None, sides)
    device().start(picture + titles(main=main, sub=sub, xlab=xlab, ylab=ylab))


def _fills(col: Any, count: int) -> list[str]:
    return np.resize(hexes(first_given(col, gray_colors(count))), count).tolist()


@graphics("spineplot", spelled="all")
def spineplot(
    x: Any,
    y: Any = None,
    breaks: Any = None,
    *,
    data: Any = None,
    col: Any = None,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    called: Labels = None,
) -> Vector:
    """The first level is on top. A numeric x is cut as a histogram would cut it."""
    own: list[str] | None
    if y is None and isinstance(x, Vector) and x.is_matrix:
        table, own = x, list(x.titles or ("", ""))
    else:
        across, up, own = coordinates(x, y, data)
        if not across.is_textual:
            edges = bin_edges(across.numbers()[~across.missing()], to_rlearn(breaks))
            across = VOCABULARY["cut"].function(across, Vector(edges), include_lowest=True)
        table = _crossed([across, up], own or [*(called or ()), "", ""][:2])
    counts = table.grid[table.grid.sum(axis=1) > 0]
    widths = counts.sum(axis=1) / counts.sum()
    rights = np.cumsum(widths + 0.01)
    shares = counts / counts.sum(axis=1, keepdims=True)
    bottoms = 1 - np.cumsum(shares, axis=1)
    classes = counts.shape[1]
    fills = _fills(col, classes)[::-1]
    sides = (rights - widths).repeat(classes), rights.repeat(classes), bottoms.ravel(), (bottoms + shares).ravel()
    named = axis_names(own, called, xlab, ylab)
    axes(Vector([0, rights[-1]]), Vector([0, 1]), None, None, [rectangles(*sides, fills)], main=main, **named)
    labels = np.array(first_given(table.axis(0), range(1, table.rows + 1)))[table.grid.sum(axis=1) > 0]
    name_ticks("x", (rights - widths / 2)[widths > 0.025], labels[widths > 0.025].tolist())
    legend(legend=text(first_given(table.axis(1), map(str, range(1, classes + 1)))), fill=text(fills))
    return table


@graphics("cdplot", spelled="all")
def cdplot(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    bw: float | None = None,
    col: Any = None,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    called: Labels = None,
) -> None:
    """Each class's share of the kernel density of x."""
    across, up, own = coordinates(x, y, data)
    values, groups = across.numbers()[~across.missing()], as_groups(up)[~across.missing()]
    at, width = np.linspace(values.min(), values.max(), 256), bw or smoothing.silverman_bandwidth(values)
    levels = list(groups.cat.categories)
    parts = [values[groups == level] for level in levels]
    densities = np.array([len(part) * smoothing.binned_density(part, np.ones(len(part)), width, at) for part in parts])
    shares = densities / densities.sum(axis=0)
    fills = _fills(col, len(levels))[::-1]
    layers = [
        layer("ribbon", pd.DataFrame({"x": at, "ymin": bottom, "ymax": bottom + share}), fill=fill, color="#222222")
        for share, bottom, fill in zip(shares, 1 - shares.cumsum(axis=0), fills, strict=True)
    ]
    axes(at, Vector([0, 1]), None, None, layers, main=main, **axis_names(own, called, xlab, ylab))
    legend(legend=text(levels), fill=text(fills))
