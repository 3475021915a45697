"""The patterns of missing values in a frame."""

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, plain, slide_theme, titled

_MOST_COLUMNS, _MOST_PATTERNS = 15, 10
_FILLS = {"present": "#DDDDDD", "missing": ACCENT}


def patterns_plot(patterns: pd.DataFrame, counts: pd.Series, missing: pd.Series) -> p9.ggplot:
    """A row of tiles for each variable, and a column for each pattern, labelled with its count of rows."""
    shown = patterns.iloc[:_MOST_PATTERNS, :_MOST_COLUMNS]
    across, down = np.indices(shown.shape)
    states = pd.Categorical.from_codes(shown.to_numpy(int).ravel(), list(_FILLS))
    tiles = pd.DataFrame({"x": across.ravel(), "y": -down.ravel(), "state": states})
    variables = [f"{plain(name, 22, 1)} ({missing[name]:,})" for name in shown]
    sizes = [f"{count:,}" for count in counts[: len(shown)]]
    plot = Plot(tiles, p9.aes("x", "y", fill="state")) + p9.geom_tile(color="white", size=1.5)
    plot += p9.scale_fill_manual(_FILLS, drop=False)
    plot += p9.scale_x_continuous(breaks=across[:, 0].tolist(), labels=sizes, expand=(0, 0))
    plot += p9.scale_y_continuous(breaks=(-down[0]).tolist(), labels=variables, expand=(0, 0))
    titles = {"title": "Missing values", "x": "Rows with this pattern", "y": "", "fill": ""}
    if shown.shape != patterns.shape:
        titles["caption"] = (
            f"Shown: {len(shown)} of {len(patterns):,} patterns, {len(variables)} of {patterns.shape[1]:,} columns."
        )
    height = max(3.2, 1.8 + 0.3 * len(variables))
    theme = slide_theme(8, height, blank=("panel_grid", "panel_border", "axis_ticks"), legend_position="bottom")
    return titled(plot, titles, theme)
