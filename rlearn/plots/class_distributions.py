"""How predictors are distributed within each class."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots.figure import Plot
from rlearn.plots.style import colours, few_breaks, in_order, plain, slide_theme, titled

MOST_PANELS = 12
_BARS_AT = -7.3e9  # far from any data, so that the shared scale can tell which panels need no ticks


def class_density_plot(
    tables: Mapping[str, pd.DataFrame], normal: Sequence[bool], response: str, title: str
) -> p9.ggplot:
    """A panel for each table, whose rows are classes: a normal curve from a mean and sd, or bars of shares."""
    curves, bars, labels = [], [], []
    for (name, table), is_normal in list(zip(tables.items(), normal, strict=True))[:MOST_PANELS]:
        if is_normal:
            table = table[table["sd"] > 0]
            x = np.linspace((table["mean"] - 3 * table["sd"]).min(), (table["mean"] + 3 * table["sd"]).max(), 200)
            for label, (mean, sd) in table.iterrows():
                y = np.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * math.sqrt(2 * math.pi))
                curves.append(pd.DataFrame({"panel": name, "label": label, "x": x, "y": y}))
        else:
            table, width = table.iloc[:, :8].fillna(0), 0.8 / len(table)
            middles = _BARS_AT + np.arange(table.shape[1])
            for k, (label, shares) in enumerate(table.iterrows()):
                left = middles - 0.4 + k * width
                bar = pd.DataFrame({"x": left, "right": left + width, "y": shares.to_numpy()})
                bars.append(bar.assign(panel=name, label=label))
            words = [plain(level, max(4, 28 // len(middles)), 1) for level in table.columns]
            tops = table.max().to_numpy() + 0.06
            labels.append(pd.DataFrame({"panel": name, "x": middles, "y": tops, "text": words}))
    classes, count = next(iter(tables.values())).index, min(len(tables), MOST_PANELS)

    def joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
        frame = pd.concat(parts, ignore_index=True)
        frame["panel"] = in_order(frame["panel"], list(tables)[:count], 28)
        return frame.assign(label=in_order(frame["label"], classes, 24)) if "label" in frame else frame

    plot = Plot(mapping=p9.aes("x", "y"))
    if curves:
        style = {"position": "identity", "alpha": 0.55, "color": "#444444", "size": 0.3}
        plot += p9.geom_area(p9.aes(fill="label"), joined(curves), **style)
    if bars:
        plot += p9.geom_rect(p9.aes(xmin="x", xmax="right", ymin=0, ymax="y", fill="label"), joined(bars), alpha=0.7)
        plot += p9.geom_text(p9.aes(label="text"), joined(labels), size=8)
    across = math.ceil(math.sqrt(count))
    plot += p9.facet_wrap("panel", ncol=across, scales="free")
    plot += p9.scale_x_continuous(breaks=lambda ends: [] if ends[0] < _BARS_AT < ends[1] else few_breaks(ends))
    plot += p9.scale_fill_manual(colours(len(classes)))
    plot += p9.labs(caption=f"The first {count} of {len(tables):,} predictors." if count < len(tables) else None)
    theme = slide_theme(max(7, 1.6 + 2.8 * across), max(4.8, 0.8 + 2.1 * math.ceil(count / across)))
    return titled(plot, {"title": title, "x": "", "y": "Density or share", "fill": response}, theme)
