"""Violin plots (Hintze and Nelson, 1998)."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats, tukey_box
from rlearn.plots.figure import Plot
from rlearn.plots.style import INK, Titles, in_order, slanted, slide_theme, titled


def violin_plot(samples: Mapping[str, Floats], fills: Sequence[str], titles: Titles, horizontal: bool) -> p9.ggplot:
    """Each sample's density on both sides of its box."""
    labels = np.repeat(list(samples), [len(values) for values in samples.values()])
    values = pd.DataFrame({"group": in_order(labels, list(samples), 24), "y": np.concatenate(list(samples.values()))})
    boxes = pd.DataFrame([tukey_box(x)[0] for x in samples.values()], columns=["low", "lower", "y", "upper", "high"])
    boxes["group"] = in_order(list(samples), width=24)
    plot = (
        Plot(values, p9.aes("group", "y"))
        + p9.geom_violin(p9.aes(fill="group"), scale="width", show_legend=False)
        + p9.geom_linerange(p9.aes(ymin="low", ymax="high"), boxes, color=INK)
        + p9.geom_linerange(p9.aes(ymin="lower", ymax="upper"), boxes, color=INK, size=3)
        + p9.geom_point(data=boxes, color="white", size=1.5)
        + p9.scale_fill_manual(np.resize(fills, len(samples)).tolist())
    )
    if horizontal:
        return titled(plot + p9.coord_flip(), titles)
    return titled(plot, titles, slide_theme(**slanted(boxes["group"].cat.categories)))
