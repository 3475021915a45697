"""What all of rlearn's figures share: the theme, colours, labels, and the thinning of large scatter plots."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats, Integers
from rlearn.report.numbers import number_text

MOST_POINTS = 5_000
INK, ACCENT, LINE, MUTED = "#222222", "#D55E00", "#0072B2", "#888888"
# Okabe and Ito's colours, which readers with any colour vision can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#999999", "#F0E442")


def slide_theme(width: float = 7, height: float = 4.8, **elements: Any) -> p9.theme:
    """Light, with text large enough for a lecture slide."""
    return p9.theme_bw(base_size=12) + p9.theme(
        figure_size=(width, height),
        panel_grid_minor=p9.element_blank(),
        strip_background=p9.element_rect(fill="#F0F0F0"),
        plot_title=p9.element_text(size=13, ha="left"),
        plot_subtitle=p9.element_text(size=10, color="#555555"),
        plot_caption=p9.element_text(size=9, color="#555555"),
        **elements,
    )


def colours(count: int) -> list[str]:
    """A colour for each of `count` groups."""
    if count <= len(PALETTE):
        return list(PALETTE[:count])
    from mizani.palettes import hue_pal

    return list(hue_pal()(count))


def plain(text: object, width: int | None = None, lines: int = 2) -> str:
    """A label as text, wrapped and cut to fit `width`."""
    text = number_text(text) if isinstance(text, float) else str(text)
    if width is not None and len(text) > width:
        parts = textwrap.wrap(text, width)
        text = "\n".join(parts[:lines]) + "…" * (len(parts) > lines)
    return text


def in_order(labels: Any, order: Any = None, width: int | None = None) -> pd.Categorical:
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
    return 0.8 if count < 300 else 0.5 if count < 2000 else 0.25
