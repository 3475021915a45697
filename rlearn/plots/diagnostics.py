"""R's six diagnostic panels of a regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib.axes import Axes
from scipy.special import ndtri

from rlearn.arrays import Floats, plotting_positions
from rlearn.engines.smoothing import lowess
from rlearn.errors import ArgumentError, DataError
from rlearn.plots import style
from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, INK, MUTED, plain, slide_theme, titled
from rlearn.report.layout import row_names

_MOST_SMOOTHED = 50_000
_ROOM = " "  # a shared axis title that only keeps the margin free for the panels' own


@dataclass(frozen=True, kw_only=True)
class Diagnostics:
    """The values that the panels show. `standardized` and `pearson` differ only for a `generalized` model."""

    labels: pd.Index
    fitted: Floats
    residuals: Floats
    standardized: Floats
    pearson: Floats
    leverage: Floats
    cooks_distance: Floats
    rank: int
    generalized: bool = False


@dataclass(frozen=True)
class _Panel:
    """`extremity` ranks the rows for labelling. Each guide is the x and y of a dashed line."""

    title: str
    x_name: str
    y_name: str
    x: Floats
    y: Floats
    extremity: Floats
    guides: Sequence[tuple[Floats, Floats]] = ()
    smooth: bool = True
    spikes: bool = False


class _TitledFacets(p9.facet_wrap):
    """Facets that each have their own axis titles, unless the user gives shared ones or the theme has none."""

    def __init__(self, panels: Sequence[_Panel]) -> None:
        super().__init__("panel", ncol=2, scales="free")
        self.titles = [{"x": panel.x_name, "y": panel.y_name} for panel in panels]

    def set_limits_breaks_and_labels(self, panel_params: Any, ax: Axes) -> None:
        super().set_limits_breaks_and_labels(panel_params, ax)
        themeables = self.theme.themeables
        for side, title in self.titles[self.axs.index(ax)].items():
            element = f"axis_title_{side}"
            if self.plot.labels.get(side, _ROOM) == _ROOM and not themeables.is_blank(element):
                looks = {name: themeables.getp((element, name), None) for name in ("size", "color", "family")}
                getattr(ax, f"set_{side}label")(title, **looks)


def diagnostic_plot(values: Diagnostics, which: int | Sequence[int], id_n: int, model_name: str) -> p9.ggplot:
    """One panel, or several as facets. Each has its own axis titles."""
    asked = np.array(which, dtype=object).ravel().tolist()
    if not asked or not all(np.isscalar(number) and number in _PANELS for number in asked):
        raise ArgumentError(f"which must be panel numbers from 1 to 6, not {which!r}. See also plot_fit(model).")
    numbers = list(dict.fromkeys(asked))
    if not np.isfinite(values.standardized).any():
        raise DataError("The fit is perfect or has no residual degrees of freedom, so there is nothing to diagnose.")
    panels = [_PANELS[number](values) for number in numbers]
    strips = [panel.title for panel in panels]
    parts = [_layers(panel, values.labels, id_n) for panel in panels]

    def layer(name: str) -> pd.DataFrame:
        frames = [part[name].assign(panel=strip) for part, strip in zip(parts, strips, strict=True) if name in part]
        frame = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame({"panel": []})
        return frame.assign(panel=pd.Categorical(frame["panel"], strips))

    plot = Plot(layer("points"), p9.aes("x", "y"))
    alpha = style.point_alpha(len(values.labels))
    for name, geom, mapping, options in (
        ("guides", p9.geom_path, p9.aes(group="line"), {"color": MUTED, "linetype": "dashed"}),
        ("spikes", p9.geom_segment, p9.aes(xend="x", yend=0), {"color": INK}),
        ("points", p9.geom_point, None, {"color": INK, "alpha": alpha, "stroke": 0, "size": 2}),
        ("smooth", p9.geom_line, None, {"color": ACCENT, "size": 0.8}),
        ("labels", p9.geom_text, p9.aes(label="label", ha="side"), {"size": 8, "color": "#444444"}),
    ):
        if len(data := layer(name)):
            plot += geom(mapping, data, **options)
    plot += p9.labs(caption=style.thinning_note(len(values.labels)))
    if len(panels) == 1:
        [panel] = panels
        return titled(plot, {"x": panel.x_name, "y": panel.y_name, "title": panel.title, "subtitle": model_name})
    plot += _TitledFacets(panels)
    theme = slide_theme(10, 0.6 + 3.5 * ((len(panels) + 1) // 2), panel_spacing=0.04)
    return plot + p9.labs(x=_ROOM, y=_ROOM, title=plain(model_name, 90)) + theme


def _layers(panel: _Panel, labels: pd.Index, id_n: int) -> dict[str, pd.DataFrame]:
    usable = np.flatnonzero(np.isfinite(panel.x) & np.isfinite(panel.y))
    x, y = panel.x[usable], panel.y[usable]
    drawn = style.thinned(x, y)
    layers = {"points": pd.DataFrame({"x": x[drawn], "y": y[drawn]})}
    if not len(usable):
        return layers
    if panel.spikes:
        layers["spikes"] = layers["points"]
    if panel.smooth and len(x) > 3 and np.ptp(x) > 1e-10 * np.abs(x).max():
        layers["smooth"] = _lowess(x, y)
    if panel.guides:
        layers["guides"] = pd.concat(pd.DataFrame({"x": a, "y": b, "line": i}) for i, (a, b) in enumerate(panel.guides))
    if count := min(id_n, len(usable)):
        extreme = np.argpartition(-panel.extremity[usable], count - 1)[:count]
        layers["labels"] = _labels(x, y, extreme, row_names(labels[usable[extreme]]))
    return layers


def _lowess(x: Floats, y: Floats) -> pd.DataFrame:
    if len(x) > _MOST_SMOOTHED:  # rows evenly spread along x give a line that the eye cannot tell from the whole one
        rows = np.argsort(x)[np.linspace(0, len(x) - 1, _MOST_SMOOTHED).astype(np.intp)]
        x, y = x[rows], y[rows]
    at, curve = lowess(x, y)
    drawn = np.linspace(0, len(at) - 1, min(len(at), style.MOST_POINTS)).astype(np.intp)
    return pd.DataFrame({"x": at[drawn], "y": curve[drawn]}).drop_duplicates("x")


def _labels(x: Floats, y: Floats, rows: np.ndarray, names: list[str]) -> pd.DataFrame:
    """Each name beside its point, towards the middle of the panel, and moved down if it would cover another."""
    width, height = np.ptp(x) or 1, np.ptp(y) or 1
    frame = pd.DataFrame({"x": x[rows], "y": y[rows], "label": [plain(name, 24, 1) for name in names]})
    frame = frame.sort_values("y", ascending=False, ignore_index=True)
    on_right = frame["x"] > x.min() + width / 2
    frame["side"] = np.where(on_right, "right", "left")
    frame["x"] += np.where(on_right, -0.02, 0.02) * width
    half = 0.009 * width * frame["label"].str.len()
    middle = frame["x"] + np.where(on_right, -half, half)
    for i in frame.index:
        near = (frame.index < i) & ((middle - middle[i]).abs() < half + half[i])
        frame.loc[i, "y"] = min([frame.loc[i, "y"], *(frame.loc[near, "y"] - 0.055 * height)])
    return frame


def _fitted_name(values: Diagnostics) -> str:
    return "Predicted values" if values.generalized else "Fitted values"


def _pearson_name(values: Diagnostics) -> str:
    return "Std. Pearson resid." if values.generalized else "Std. residuals"


def _residuals(values: Diagnostics) -> _Panel:
    x, y = values.fitted, values.residuals
    name = "Pearson residuals" if values.generalized else "Residuals"
    level = np.array([np.nanmin(x), np.nanmax(x)]), np.zeros(2)
    return _Panel("Residuals vs Fitted", _fitted_name(values), name, x, y, np.abs(y), [level])


def _quantiles(values: Diagnostics) -> _Panel:
    """Normal quantiles; for a generalized model half-normal ones, against absolute deviance residuals."""
    y = np.abs(values.standardized) if values.generalized else values.standardized
    count = int(np.isfinite(y).sum())
    order = np.argsort(y)[:count]
    shares = np.append(plotting_positions(count), [0.25, 0.75])
    expected = ndtri((1 + shares) / 2 if values.generalized else shares)
    x = np.full(len(y), np.nan)
    x[order] = expected[:-2]
    low, high = np.quantile(y[order], [0.25, 0.75])
    ends = expected[[0, -3]]
    line = ends, low + (ends - expected[-2]) * (high - low) / (expected[-1] - expected[-2])
    name = "|Std. deviance resid.|" if values.generalized else "Std. residuals"
    return _Panel("Q-Q Residuals", "Theoretical quantiles", name, x, y, np.abs(y), [line], smooth=False)


def _scale_location(values: Diagnostics) -> _Panel:
    y = np.sqrt(np.abs(values.pearson))
    return _Panel("Scale-Location", _fitted_name(values), f"√|{_pearson_name(values)}|", values.fitted, y, y)


def _cooks_distance(values: Diagnostics) -> _Panel:
    y = values.cooks_distance
    x = np.arange(1.0, len(y) + 1)
    return _Panel("Cook's distance", "Obs. number", "Cook's distance", x, y, y, smooth=False, spikes=True)


def _leverage(values: Diagnostics) -> _Panel:
    """With the contours where Cook's distance is 0.5 and 1, as far as they come near the points."""
    x, y = values.leverage, values.pearson
    widest = x[np.isfinite(y)].max()
    grid = np.linspace(widest / 100, widest, 200)
    guides = [(np.array([0, widest]), np.zeros(2))]
    for distance in (0.5, 1):
        contour = np.sqrt(distance * values.rank * (1 - grid) / np.maximum(grid, 1e-300))
        if (near := contour <= 1.15 * np.nanmax(np.abs(y))).sum() > 1:
            guides += [(grid[near], contour[near]), (grid[near], -contour[near])]
    title = "Residuals vs Leverage (dashed: D = 0.5, 1)" if len(guides) > 1 else "Residuals vs Leverage"
    return _Panel(title, "Leverage", _pearson_name(values), x, y, values.cooks_distance, guides)


def _cook_by_leverage(values: Diagnostics) -> _Panel:
    x, y = values.leverage / np.where(values.leverage < 1, 1 - values.leverage, np.nan), values.cooks_distance
    return _Panel("Cook's distance vs Leverage", "Leverage / (1 - leverage)", "Cook's distance", x, y, y)


_PANELS = {1: _residuals, 2: _quantiles, 3: _scale_location, 4: _cooks_distance, 5: _leverage, 6: _cook_by_leverage}
