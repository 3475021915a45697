"""A panel for each term of a model: a curve with its band, a step for each level, or a map."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib.ticker import MaxNLocator

from rlearn.plots import style
from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, INK, LINE, in_order, plain, slide_theme, titled
from rlearn.report.numbers import format_numbers

_MOST_LABELS = 12


class _Axis:
    """One numeric scale for all panels. Each factor's levels get places of their own, beyond all the numbers."""

    def __init__(self, largest: float) -> None:
        self.step = max(largest, 1.0)
        self.next = 10 * self.step
        self.names: dict[float, str] = {}

    def places(self, column: pd.Series) -> np.ndarray:
        levels = column.cat.categories
        places = self.next + self.step * np.arange(len(levels))
        every = math.ceil(len(levels) / _MOST_LABELS)
        self.names |= {
            place: plain(level, 18, lines=1) for place, level in zip(places[::every], levels[::every], strict=True)
        }
        self.next = 2 * places[-1]
        return places[column.cat.codes]

    def breaks(self, limits: tuple[float, float]) -> Sequence[float]:
        levels = [place for place in self.names if limits[0] <= place <= limits[1]]
        ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(*limits)
        return levels or [tick for tick in ticks if limits[0] <= tick <= limits[1]]

    def labels(self, breaks: Sequence[float]) -> list[str]:
        numbers = format_numbers(np.array(breaks, dtype=float))
        return [self.names.get(place, number.strip()) for place, number in zip(breaks, numbers, strict=True)]


def terms_plot(panels: Mapping[str, pd.DataFrame], response: str) -> p9.ggplot:
    """Each panel has a row for each observation: x, z if it is a map, fit, and margin and partial, which may be NaN."""
    axis = _Axis(max((panel["x"].abs().max() for panel in panels.values() if panel["x"].dtype == float), default=1))
    parts = []
    for label, panel in panels.items():
        kind = "map" if "z" in panel else "curve"
        if panel["x"].dtype != float:
            kind, panel = "levels", panel.assign(x=axis.places(panel["x"]))
            shown = np.union1d(style.thinned(panel["fit"].to_numpy()), panel.drop_duplicates("x").index)
        else:
            shown = style.thinned(panel["x"].to_numpy())
        parts.append(panel.iloc[shown].assign(term=label, kind=kind))
    rows = pd.concat(parts, ignore_index=True)
    rows = rows.assign(
        term=in_order(rows["term"], width=34), lwr=rows["fit"] - rows["margin"], upr=rows["fit"] + rows["margin"]
    )
    plot = Plot(rows, p9.aes("x", "fit")) + _layers(rows, axis.step)
    columns = style.panels_across(len(panels))
    plot += p9.facet_wrap("term", ncol=columns, scales="free")
    plot += p9.scale_x_continuous(breaks=axis.breaks, labels=axis.labels)
    size = max(7, 3.6 * columns), 1.6 + 3 * math.ceil(len(panels) / columns)
    theme = slide_theme(*size, **style.slanted(list(axis.names.values()), room=24))
    has_band = rows["margin"].notna().any()
    titles = {
        "title": f"What each term adds to the predictor of {response}",
        "subtitle": "With two standard errors on each side" if has_band else None,
        "x": "",
        "y": "Contribution",
        "color": "Contribution",
    }
    if (rows["kind"] == "map").any():
        titles["caption"] = "A map has its first variable across, and its second upward."
    if (rows["kind"] == "map").all():
        titles |= {"y": "", "subtitle": None}
    return titled(plot, titles, theme)


def _layers(rows: pd.DataFrame, step: float) -> list[object]:
    curves, levels, maps = (rows[rows["kind"] == kind] for kind in ("curve", "levels", "map"))
    points = rows[rows["kind"] != "map"].dropna(subset="partial")
    curves, levels = curves.drop_duplicates(["term", "x"]), levels.drop_duplicates(["term", "x"])
    levels = levels.assign(left=levels["x"] - 0.35 * step, right=levels["x"] + 0.35 * step)
    band = {"fill": LINE, "alpha": 0.2}
    layers = [
        p9.geom_point(p9.aes(y="partial"), points, color=INK, alpha=style.point_alpha(len(points)) / 2, stroke=0),
        p9.geom_ribbon(p9.aes(ymin="lwr", ymax="upr"), curves.dropna(subset="margin"), **band),
        p9.geom_rect(p9.aes(xmin="left", xmax="right", ymin="lwr", ymax="upr"), levels.dropna(subset="margin"), **band),
        p9.geom_line(data=curves, color=LINE, size=1),
        p9.geom_rug(p9.aes("x"), curves, inherit_aes=False, alpha=0.4),
        p9.geom_segment(p9.aes(x="left", xend="right", yend="fit"), levels, color=LINE, size=1),
    ]
    drawn: list[object] = [layer for layer in layers if len(layer.data)]
    if len(maps):
        drawn += [p9.geom_point(p9.aes(y="z", color="fit"), maps, size=2.5, stroke=0)]
        drawn += [p9.scale_color_gradient2(low=LINE, mid="#DDDDDD", high=ACCENT)]
    return drawn
