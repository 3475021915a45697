"""A policy on a grid."""

from collections.abc import Mapping

import pandas as pd
import plotnine as p9

from rlearn.plots.figure import Plot
from rlearn.plots.style import BARE, slide_theme, titled

_ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
_PLACES = {"#": ("", "#555555"), "G": ("Goal", "#7FCFB5"), "X": ("Trap", "#EFA06B")}
Cell = tuple[int, int]


def policy_plot(cells: Mapping[Cell, str], actions: Mapping[Cell, str], values: Mapping[Cell, float]) -> p9.ggplot:
    frame = pd.DataFrame(
        [(j, -i, mark, _ARROWS.get(actions.get((i, j), ""), ""), values.get((i, j))) for (i, j), mark in cells.items()],
        columns=["x", "y", "mark", "arrow", "value"],
    )
    width, height = frame["x"].max() + 1, 1 - frame["y"].min()
    side, free = min(1.3, 8 / max(width, height)), frame.dropna()
    plot = Plot(free, p9.aes("x", "y")) + p9.geom_tile(p9.aes(fill="value"), color="white", size=1, width=1, height=1)
    plot += p9.geom_text(p9.aes(label="arrow"), size=24 * side, nudge_y=0.08)
    if side > 0.6:
        plot += p9.geom_text(p9.aes(label="value"), format_string="{:.2f}", size=9 * side, nudge_y=-0.28)
    for mark, (word, colour) in _PLACES.items():
        if len(places := frame[frame["mark"] == mark]):
            plot += p9.geom_tile(data=places, fill=colour, color="white", size=1, width=1, height=1)
            plot += p9.geom_text(data=places, label=word, size=12 * side)
    plot += [p9.scale_fill_gradient(low="#F7FBFF", high="#6BAED6"), p9.coord_fixed()]
    theme = slide_theme(max(4, side * width) + 1.5, max(2, side * height) + 0.7, BARE)
    return titled(plot, {"title": "The best action in each state", "fill": "Value"}, theme)
