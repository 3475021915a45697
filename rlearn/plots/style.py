"""What all of rlearn's figures share: the theme, colours, labels, and the thinning of large scatter plots."""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import plotnine as p9
from mizani.breaks import breaks_extended
from mizani.palettes import hue_pal

from rlearn.arrays import Column, Floats, Integers
from rlearn.plots.figure import SlideTheme
from rlearn.plots.labels import NameWrapper
from rlearn.report.numbers import number_text

MOST_POINTS = 5_000
INK, ACCENT, LINE, MUTED = "#222222", "#D55E00", "#0072B2", "#888888"
# Okabe and Ito's colours, which readers with any colour vision can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#999999", "#F0E442")
BARE = ("axis_text", "axis_ticks", "axis_title", "panel_grid_major", "panel_border")
_TITLE_WIDTHS = {"title": 60, "subtitle": 80, "caption": None, "fill": 20, "color": 20}

Titles: TypeAlias = Mapping[str, object]


def slide_theme(width: float = 7, height: float = 4.8, blank: Sequence[str] = (), **elements: Any) -> p9.theme:
    """Light, with text large enough for a lecture slide. The elements named in `blank` are not drawn.

    The size, the blanks and `elements` stay when the user adds another theme.
    """
    looks = p9.theme(
        panel_grid_minor=p9.element_blank(),
        strip_background=p9.element_rect(fill="#F0F0F0"),
        plot_title=p9.element_text(size=13, ha="left"),
        plot_subtitle=p9.element_text(size=10, color="#555555"),
        plot_caption=p9.element_text(size=9, color="#555555"),
    )
    hidden = dict.fromkeys(blank, p9.element_blank())
    if any(name.startswith("panel_grid") for name in blank):
        hidden["panel_grid_minor"] = p9.element_blank()
    return SlideTheme(p9.theme(figure_size=(width, height), **hidden, **elements), looks)


def titled(plot: p9.ggplot, titles: Titles, theme: p9.theme | None = None) -> p9.ggplot:
    """Add the theme, and the titles and notes of the plot, its axes and its legend, as safe text."""
    texts = {role: plain(text, _TITLE_WIDTHS.get(role, 50)) for role, text in titles.items() if text is not None}
    if texts.get("subtitle") == "":  # which would still take up room
        del texts["subtitle"]
    return plot + p9.labs(**texts) + (theme or slide_theme())


def slanted(labels: Collection[str], room: int = 55) -> dict[str, Any]:
    """Theme elements that slant the labels of the x axis if they would touch."""
    if len(labels) * (max(map(len, labels), default=0) + 1) <= room:
        return {}
    return {"axis_text_x": p9.element_text(angle=90 if len(labels) > 25 else 45, ha="right")}


def few_breaks(limits: tuple[float, float]) -> Floats:
    """Three or so ticks, clear of the ends, for a narrow panel."""
    low, high = limits
    ticks = np.asarray(breaks_extended(n=4)((low, high)))
    ticks = ticks[(ticks > low + 0.06 * (high - low)) & (ticks < high - 0.06 * (high - low))]
    return ticks[::2] if len(ticks) > 3 else ticks


def panels_across(count: int) -> int:
    return 2 if count == 4 else min(count, 3)


def long_form(table: pd.DataFrame, row: str, column: str, value: str, width: int | None = None) -> pd.DataFrame:
    """A row for each cell, under these three names. The table's columns become labels cut to `width`."""
    labels = in_order(np.tile(table.columns.astype(object), len(table)), table.columns, width)
    return pd.DataFrame({row: table.index.repeat(table.shape[1]), column: labels, value: table.to_numpy().ravel()})


def tile_texts(tiles: pd.DataFrame, is_dark: pd.Series, size: float) -> list[Any]:
    """The column `text` written on tiles, in white on the dark ones."""
    inks = tiles.assign(ink=np.where(is_dark, "white", INK))
    return [p9.geom_text(p9.aes(label="text", color="ink"), inks, size=size), p9.scale_color_identity()]


def colours(count: int) -> list[str]:
    """A colour for each of `count` groups."""
    return list(PALETTE[:count] if count <= len(PALETTE) else hue_pal()(count))


def plain(text: object, width: int | None = None, lines: int = 2) -> str:
    """A label as text, wrapped and cut to fit `width`."""
    text = number_text(text) if isinstance(text, float) else str(text)
    if width is not None and len(text) > width:
        parts = NameWrapper(width).wrap(text) if lines > 1 else textwrap.wrap(text, width)
        if lines == 1 and len(parts) > 1 and len(parts[0]) < 0.6 * width:  # a long word follows a short one
            parts[0] = text[:width]
        text = "\n".join(parts[:lines]) + ("…" if len(parts) > lines else "")
    return text


def in_order(labels: Column, order: Column | None = None, width: int | None = None) -> pd.Categorical:
    """Labels as text for a discrete scale that keeps `order`, by default that of first appearance."""
    labels = np.asarray(labels, dtype=object)
    levels = pd.Index(labels if order is None else order, dtype=object).dropna().unique()
    names = [plain(label, width, lines=1) for label in levels]
    if len(set(names)) < len(names):  # cutting them short made two alike
        names = [plain(label) for label in levels]
    return pd.Categorical.from_codes(levels.get_indexer(labels), names)


def thinned(*axes: Floats, most: int = MOST_POINTS) -> Integers:
    """The positions of the points to draw: all of a few; of many, an even sample and the extremes of each axis."""
    count = len(axes[0])
    if count <= most:
        return np.arange(count)
    edge = most // 50
    ends = [np.argpartition(axis, (edge, count - edge))[np.r_[:edge, -edge:0]] for axis in axes]
    return np.unique(np.concatenate([evenly(count, most), *ends]))


def evenly(count: int, most: int = MOST_POINTS) -> Integers:
    """A fixed random sample of positions, which leaves the user's random stream alone."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def thinning_note(count: int, most: int = MOST_POINTS) -> str | None:
    return f"A sample of the {count:,} rows is drawn, with the most extreme ones." if count > most else None


def point_alpha(count: int) -> float:
    if count < 300:
        return 0.8
    return 0.5 if count < 2000 else 0.25
