"""Series against time, and correlations against lag."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, INK, LINE, MOST_POINTS, MUTED, Titles, in_order, slide_theme, titled


def _outline(line: pd.Series) -> pd.Series:
    """Of a long series, the lowest and highest point of each short stretch, which draw the same."""
    if len(line) <= MOST_POINTS:
        return line
    stretches = pd.Series(line.to_numpy()).dropna().groupby(lambda position: position * (MOST_POINTS // 2) // len(line))
    return line.iloc[np.union1d(stretches.idxmin(), stretches.idxmax())]


def series_plot(
    lines: Mapping[str, pd.Series], titles: Titles, band: pd.DataFrame | None = None, stacked: bool = False
) -> p9.ggplot:
    """The lines together, or `stacked` in panels. `band` has the columns lower and upper."""
    outlines = {name: _outline(line) for name, line in lines.items()}
    frame = pd.concat(outlines, names=["line", "x"]).rename("y").reset_index()
    frame["line"] = in_order(frame["line"])
    plot = Plot(frame, p9.aes("x", "y"))
    if band is not None:
        limits = p9.aes("x", ymin="lower", ymax="upper")
        shown = band.rename_axis("x").reset_index()
        if len(band) > 1:
            plot += p9.geom_ribbon(limits, shown, inherit_aes=False, fill=LINE, alpha=0.2)
        else:
            plot += p9.geom_pointrange(p9.aes(y="mean", **limits), shown, color=LINE)
    if frame["x"].dtype.kind == "M" and frame["x"].dt.year.nunique() > 5:
        plot += p9.scale_x_datetime(date_labels="%Y")
    if stacked:
        plot += [p9.geom_line(color=LINE, na_rm=True), p9.facet_grid("line", scales="free_y")]
        return titled(plot, {"x": "", **titles}, slide_theme(8, 6))
    plot = plot + p9.geom_line(p9.aes(color="line"), size=0.7, na_rm=True)
    if len(lines) <= 3:
        plot += p9.scale_color_manual([INK, LINE, ACCENT])
    if len(lines) == 1:
        plot += p9.guides(color="none")
    return titled(plot, {"x": "", "color": "", **titles}, slide_theme(8.5))


def spike_plot(values: pd.Series | Mapping[str, pd.Series], band: float | None, title: str) -> p9.ggplot:
    """Correlations within the `band` of pure noise, or covariances, which have none. Several get a panel each."""
    panels = {"": values} if isinstance(values, pd.Series) else values
    frame = pd.concat(panels, names=["pair", "lag"]).rename("value").reset_index()
    frame["pair"] = in_order(frame["pair"])
    plot = Plot(frame, p9.aes("lag", "value")) + p9.geom_hline(yintercept=0, color=MUTED)
    if band is not None:
        plot += [p9.geom_hline(yintercept=edge, linetype="dashed", color=ACCENT) for edge in (-band, band)]
    plot += p9.geom_segment(p9.aes(xend="lag", yend=0), color=LINE, size=1.2, na_rm=True)
    if len(panels) > 1:
        plot += p9.facet_wrap("pair", scales="free_x", dir="v")
    return titled(plot, {"title": title, "x": "Lag", "y": "Covariance" if band is None else "Correlation"})


def lag_scatter_plot(lines: Mapping[str, pd.Series], lags: Sequence[int]) -> p9.ggplot:
    """Each value against the one some steps later, in a panel for each series and lag."""
    panels = {
        f"lag {lag}" if len(lines) == 1 else f"{name}, lag {lag}": pd.DataFrame({"x": line.shift(-lag), "y": line})
        for name, line in lines.items()
        for lag in lags
    }
    frame = pd.concat(panels, names=["panel", "time"]).dropna().reset_index()
    frame["panel"] = in_order(frame["panel"])
    plot = Plot(frame, p9.aes("x", "y")) + p9.geom_abline(color=MUTED, linetype="dashed")
    plot += [p9.geom_point(color=LINE, size=1), p9.facet_wrap("panel", scales="fixed" if len(lines) == 1 else "free")]
    return titled(plot, {"x": "Later value", "y": next(iter(lines)) if len(lines) == 1 else "Value"}, slide_theme(8, 6))
