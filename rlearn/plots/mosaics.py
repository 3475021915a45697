"""Mosaics of contingency tables (Hartigan and Kleiner, 1981), shaded as by Friendly (1994)."""

import functools
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats
from rlearn.plots.figure import Plot
from rlearn.plots.style import INK, Titles, plain, slanted, slide_theme, titled

_SHADES = {"> 4": "#0072B2", "2 to 4": "#9CCBE8", "-2 to 2": "#F2F2F2", "-4 to -2": "#F3BC94", "< -4": "#D55E00"}


def _tiles(counts: Floats) -> Floats:
    """Left, top, width and height of each cell. The variables divide the width and the height in turn."""
    tiles = np.array([0.0, 0.0, 1.0, 1.0])
    for depth, size in enumerate(counts.shape):
        sums = counts.sum(axis=tuple(range(depth + 1, counts.ndim)))
        totals = sums.sum(axis=-1, keepdims=True)
        shares = np.divide(sums, totals, out=np.full(sums.shape, 1 / size), where=totals > 0)
        tiles = np.repeat(tiles[..., None, :], size, axis=-2)
        side = depth % 2
        length = tiles[..., side + 2].copy()
        gap = np.minimum(0.02 / (1 + depth // 2) ** 1.5, 0.2 * length / size)
        lengths = shares * (length - gap * (size - 1))
        tiles[..., side] += np.cumsum(lengths + gap, axis=-1) - lengths - gap
        tiles[..., side + 2] = lengths
    return tiles


def _ticks(tiles: Floats, levels: Sequence[Sequence[str]], side: int) -> tuple[list[float], list[str]]:
    """The levels of the variables that divide one side, beside the tiles at its edge, where they have room."""
    edge = tiles[tuple(slice(None) if axis % 2 == side else side - 1 for axis in range(len(levels)))]
    own = levels[side::2]
    places: list[float] = []
    labels = []
    for cell in np.ndindex(edge.shape[:-1]) if own else ():
        centre = edge[cell][side] + edge[cell][side + 2] / 2
        if not places or centre - places[-1] > 0.035:
            places.append(centre)
            labels.append(plain(", ".join(names[i] for names, i in zip(own, cell, strict=True)), 24, 1))
    return places, labels


def mosaic_plot(
    counts: Floats, levels: Sequence[Sequence[str]], fills: Sequence[str] | None, titles: Titles
) -> p9.ggplot:
    """`fills` colour the last variable's levels. Without them, tiles show their residuals from independence."""
    tiles = _tiles(counts)
    frame = pd.DataFrame(tiles.reshape(-1, 4), columns=["left", "top", "width", "height"])
    frame = frame.assign(right=frame["left"] + frame["width"], up=-frame["top"], down=-frame["top"] - frame["height"])
    if fills is None:
        others = [tuple(other for other in range(counts.ndim) if other != axis) for axis in range(counts.ndim)]
        margins = [counts.sum(axis=axes) / counts.sum() for axes in others]
        expected = counts.sum() * functools.reduce(np.multiply.outer, margins)
        residuals = np.divide(counts - expected, np.sqrt(expected), out=np.zeros(counts.shape), where=expected > 0)
        frame["fill"] = pd.Categorical.from_codes(np.digitize(-residuals.ravel(), [-4, -2, 2, 4]), list(_SHADES))
        scale = p9.scale_fill_manual(_SHADES, drop=False, name="Pearson\nresidual")
    else:
        frame["fill"] = np.resize(np.resize(fills, counts.shape[-1]), counts.size)
        scale = p9.scale_fill_identity()
    (across, columns), (down, rows) = (_ticks(tiles, levels, side) for side in (0, 1))
    plot = (
        Plot(frame, p9.aes(xmin="left", xmax="right", ymin="down", ymax="up", fill="fill"))
        + p9.geom_rect(color=INK, size=0.3)
        + scale
        + p9.scale_x_continuous(breaks=across, labels=columns, expand=(0.01, 0))
        + p9.scale_y_continuous(breaks=[-place for place in down], labels=rows, expand=(0.01, 0))
    )
    room = int(70 * np.diff(across).min(initial=1) * len(columns))
    theme = slide_theme(7.5, 5.5, ("panel_grid_major", "panel_border"), **slanted(columns, room))
    return titled(plot, titles, theme)
