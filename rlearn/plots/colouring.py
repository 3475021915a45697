"""The `col` of R's charts: colours by name, or groups and numbers that choose them."""

import re

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats
from rlearn.errors import ArgumentError, suggest
from rlearn.formula.columns import as_value
from rlearn.formula.variables import as_factor
from rlearn.plots import style
from rlearn.plots.figure import Plot
from rlearn.report.colours import named_colours

_MOST_NUMBERED_GROUPS, _MOST_IN_A_LEGEND = 10, 20


def code_of(colour: object) -> str | None:
    """#RRGGBB, if this is a code or one of R's names."""
    if not isinstance(colour, str):
        return None
    if re.fullmatch(r"#[0-9A-Fa-f]{6}([0-9A-Fa-f]{2})?", colour):
        return colour
    return named_colours().get(colour.lower().replace(" ", ""))


def codes_of(col: object, count: int) -> list[str]:
    """One colour or several, repeated to make `count`. A whole number is a place in the palette."""
    codes = []
    for colour in np.array(col, dtype=object).ravel():
        code = code_of(colour)
        if isinstance(colour, int) and colour > 0:
            code = style.PALETTE[(colour - 1) % len(style.PALETTE)]
        if code is None:
            hint = suggest(str(colour), named_colours())
            raise ArgumentError(f'col needs colours such as "steelblue" or "#0072B2" here, not {colour!r}.{hint}')
        codes.append(code)
    if not codes:
        raise ArgumentError("col is empty.")
    return np.resize(codes, count).tolist()


def _refilled(plot: p9.ggplot, scale: p9.scale_fill_manual | p9.scale_fill_gradient2) -> p9.ggplot:
    plot.scales.remove(plot.scales.get_scales("fill"))  # plotnine warns if it replaces one
    return plot + scale


def filled(plot: p9.ggplot, col: object) -> p9.ggplot:
    """A new chart of bars or boxes, with these colours in turn. Stacked bars get one for each part."""
    shapes = plot.layers[0].geom
    if "fill" in shapes.mapping:
        parts = plot.data[shapes.mapping["fill"]].cat.categories
        return _refilled(plot, p9.scale_fill_manual(codes_of(col, len(parts))))
    shapes.aes_params["fill"] = codes_of(col, len(plot.data))
    return plot


def as_correlations(plot: p9.ggplot) -> p9.ggplot:
    """A new heat map, coloured from -1 to 1."""
    limits = (-1 - 1e-8, 1 + 1e-8)
    return _refilled(plot, p9.scale_fill_gradient2(style.ACCENT, "white", style.LINE, name="r", limits=limits))


def coloured_scatter(x: Floats, y: Floats, col: pd.Series, titles: style.Titles) -> p9.ggplot:
    """`col` has a value for each point: its colour, its group, or a number for a gradient."""
    drawn, distinct = style.thinned(x, y), col.dropna().unique()
    is_number = pd.api.types.is_numeric_dtype(col) and not pd.api.types.is_bool_dtype(col)
    is_factor = isinstance(col.dtype, pd.CategoricalDtype)
    if not is_factor and all(map(code_of, distinct)):
        values, scale = col.map(code_of, na_action="ignore").fillna(style.MUTED).to_numpy(), p9.scale_color_identity()
    elif is_number and len(distinct) > _MOST_NUMBERED_GROUPS:
        values, scale = col.to_numpy(float, na_value=np.nan), p9.scale_color_continuous()
    else:
        groups = as_factor(as_value(col, "col")).without_unused()
        values = style.in_order(groups.strings(), groups.levels, 24)
        legend = p9.guide_legend(override_aes={"size": 3, "alpha": 1})
        shown = legend if len(groups.levels) <= _MOST_IN_A_LEGEND else None
        scale = p9.scale_color_manual(style.colours(len(groups.levels)), na_value=style.MUTED, guide=shown)
    frame = pd.DataFrame({"x": x[drawn], "y": y[drawn], "col": values[drawn]})
    plot = Plot(frame, p9.aes("x", "y", color="col")) + scale
    plot += p9.geom_point(alpha=style.point_alpha(len(x)), stroke=0, size=2.6)
    return style.titled(plot, {"caption": style.thinning_note(len(x)), "color": col.name, **titles})
