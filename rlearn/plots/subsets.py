"""Pictures of subset selection."""

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, LINE, in_order, slide_theme

_TITLES = {"bic": "BIC", "Cp": "Mallows' Cp", "adjr2": "Adjusted R²", "r2": "R²"}
_MOST_MODELS = 40


def _badness(scale: str, values: pd.Series) -> np.ndarray:
    return values.to_numpy() * (1 if scale in ("bic", "Cp") else -1)


def tile_plot(which: pd.DataFrame, scale: str, values: pd.Series) -> p9.ggplot:
    """A row for each model, the best on top, with a tile for each column that it holds."""
    badness = _badness(scale, values)
    order = np.argsort(badness, kind="stable")[:_MOST_MODELS][::-1]
    rows, columns = np.nonzero(which.to_numpy()[order])
    names = in_order(which.columns, width=22)
    tiles = pd.DataFrame({"column": names[columns], "row": rows, "badness": badness[order][rows]})
    labels = [f"{value:.{1 if scale in ('bic', 'Cp') else 3}f}" for value in values.iloc[order]]
    note = f"The best {len(order)} of {len(which)} models are drawn." if len(order) < len(which) else None
    size = min(max(7, 0.24 * len(names)), 24), max(4.8, 1.8 + 0.18 * len(order))
    return (
        Plot(tiles, p9.aes("column", "row", fill="badness"))
        + p9.geom_tile(color="white", size=0.5, width=1, height=1, show_legend=False)
        + p9.scale_fill_gradient(low="#08306B", high="#B3D1E8")
        + p9.scale_x_discrete(limits=list(names.categories), expand=(0, 0.5))
        + p9.scale_y_continuous(breaks=list(range(len(order))), labels=labels, expand=(0, 0))
        + p9.labs(x="", y=_TITLES[scale], title=f"Models ranked by {_TITLES[scale]}, the best on top", caption=note)
        + slide_theme(*size, axis_text_x=p9.element_text(angle=90), panel_grid_major=p9.element_blank())
    )


def criteria_plot(criteria: dict[str, pd.Series]) -> p9.ggplot:
    """A panel for each criterion, whose values are labelled by size. A line joins the best of each size."""
    parts = []
    for scale, values in criteria.items():
        badness = _badness(scale, values)
        panel = f"{_TITLES[scale]}: best at size {values.index[badness.argmin()]}"
        parts.append(pd.DataFrame({"size": values.index, "value": list(values), "badness": badness, "panel": panel}))
    points = pd.concat(parts, ignore_index=True)
    points["panel"] = in_order(points["panel"])
    ranked, largest = points.sort_values("badness", kind="stable"), int(points["size"].max())
    leading = ranked.drop_duplicates(["panel", "size"])
    return (
        Plot(points, p9.aes("size", "value"))
        + (p9.geom_line(data=leading, color=LINE) if points["size"].nunique() > 1 else None)
        + p9.geom_point(color=LINE, size=1.8)
        + p9.geom_point(data=ranked.drop_duplicates("panel"), color=ACCENT, size=4)
        + p9.facet_wrap("panel", scales="free_y")
        + p9.scale_x_continuous(breaks=list(range(0, largest + 1, 1 + largest // 11)))
        + p9.labs(x="Number of predictors", y="", title="Criteria against the size of the model")
        + slide_theme()
    )
