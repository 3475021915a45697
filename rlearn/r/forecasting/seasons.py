"""A series as trend, season and remainder: by moving averages, and by loess."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.core.r_list import RList
from rlearn.describe.summaries import summarise
from rlearn.language.host import host
from rlearn.language.registry import VOCABULARY, Labels, stats
from rlearn.language.values import Integer, RError, Vector, matrix_of, vec
from rlearn.r.forecasting.filters import centred_average
from rlearn.r.forecasting.inputs import (
    columns_on_clock,
    forecast_package,
    lines_of,
    on_clock,
    one_series,
    period_of,
    spelling,
)
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.numbers import format_numbers
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

REMOVERS = {"additive": np.subtract, "multiplicative": np.divide}


def stacked(lines: dict[str, pd.Series], title: str) -> "ggplot":
    from rlearn.plots.series import series_plot

    return series_plot(lines, {"title": title, "x": "Time", "y": ""}, stacked=True)


@record
class Decomposed(RList):
    CLASSES = "decomposed.ts"

    def plot(self) -> "ggplot":
        names = {"observed": "x", "trend": "trend", "seasonal": "seasonal", "random": "random"}
        lines = {title: lines_of(self.parts[name])["x"] for title, name in names.items()}
        return stacked(lines, f"Decomposition of {self.parts['type']} time series")


def trend_and_figure(values: Floats, period: int, kind: str) -> tuple[Floats, Floats]:
    """The centred moving average, and the mean departure from it at each step of the season."""
    if period < 2 or np.isfinite(values).sum() < 2 * period:
        raise RError("The series needs at least two whole seasons. Say how many steps one has with ts(frequency = ).")
    trend = centred_average(values, period)
    departures = REMOVERS[kind](values, trend)
    figure = np.array([np.nanmean(departures[phase::period]) for phase in range(period)])
    return trend, REMOVERS[kind](figure, figure.mean())


@stats("decompose")
def decompose(x: Any, type: str = "additive") -> Decomposed:
    series, kind = one_series(x, "decompose", complete=False), choose("type", type, REMOVERS)
    trend, figure = trend_and_figure(series.values, period_of(series), kind)
    season, remove = np.resize(figure, series.rows), REMOVERS[kind]
    lines = {"seasonal": season, "trend": trend, "random": remove(remove(series.values, season), trend)}
    parts = {"x": series} | {name: on_clock(series, values) for name, values in lines.items()}
    return Decomposed(parts=parts | {"figure": Vector(figure), "type": kind})


@record
class Loess(RList):
    CLASSES = "stl"
    LACKING = "call"

    x: Vector
    name: str
    call: str

    def blocks(self) -> Iterator[Block]:
        yield from (f" Call:\n {self.call}\n\nComponents", *host.lines(self.parts["time.series"]))

    def summary(self) -> Report:
        components, weights = self.parts["time.series"], self.parts["weights"].values
        table = pd.DataFrame(components.grid, columns=components.axis(1))
        quartiles = table.add_prefix("STL.").assign(data=self.x.values).quantile([0.25, 0.75])
        ranges = quartiles.diff().iloc[1]
        cells = [
            format_numbers(ranges, settings.fewer_digits()),
            format_numbers(round(100 * ranges / ranges["data"], 1)),
        ]
        spreads = matrix_of(np.array(cells, object), "character", ["", "   %"], ranges.index, classes=("noquote",))
        blocks = [f" Call:\n {self.call}\n\n Time.series components:", *summarise(table).blocks()]
        blocks += [" IQR:", *host.lines(spreads)]
        if (weights == 1).all():
            blocks.append("\n Weights: all == 1")
        else:
            figures = VOCABULARY["summary"].function(Vector(weights))
            blocks += ["\n Weights:", *host.lines(VOCABULARY["signif"].function(figures, settings.fewer_digits()))]
        blocks.append("\n Other components: List of 5")
        for name, kind in {"win": "num", "deg": "int", "jump": "num"}.items():
            blocks.append(f" $ {name:5}: Named {kind} [1:3] {' '.join(self.parts[name].words())}")
        blocks += [f" $ {name}: int {int(self.parts[name])}" for name in ("inner", "outer")]
        return Text(content=tuple(blocks))

    def plot(self) -> "ggplot":
        return stacked(lines_of(self.x, "data") | lines_of(self.parts["time.series"]), f"Decomposition of {self.name}")


@stats("stl", spelled="all")
def stl(
    x: Any,
    s_window: Vector,
    s_degree: int = 0,
    t_window: int | None = None,
    t_degree: int = 1,
    *,
    s_jump: int | None = None,
    t_jump: int | None = None,
    robust: bool = False,
    inner: int | None = None,
    outer: int | None = None,
    called: Labels = None,
) -> Loess:
    from rlearn.engines.seasonal_loess import Smoother, components, usual_settings

    series, name = one_series(x, "stl"), spelling(called)
    period, is_periodic = period_of(series), s_window.kind == "character"
    if period < 2 or series.rows <= 2 * period:
        raise RError("stl needs more than two whole seasons. Say how many steps one has with ts(frequency = ).")
    if is_periodic:
        choose("s.window", s_window.single("character"), ("periodic",))
    if not {s_degree, t_degree} <= {0, 1} or (not is_periodic and int(s_window) < 2):
        raise RError("A degree of stl is 0 or 1, and s.window is at least 2.")
    usual = usual_settings(series.rows, period, None if is_periodic else int(s_window), robust)
    spans = [usual.seasonal.span if is_periodic else int(s_window), t_window or usual.trend.span, usual.low_pass.span]
    smoothers = usual._replace(
        seasonal=Smoother.of(spans[0], 0 if is_periodic else s_degree, s_jump),
        trend=Smoother.of(spans[1], t_degree, t_jump),
        low_pass=usual.low_pass._replace(degree=t_degree),
        inner=inner or usual.inner,
        outer=usual.outer if outer is None else outer,
    )
    season, trend, weights = components(series.values, period, smoothers)
    lines = {"seasonal": season, "trend": trend, "remainder": series.values - season - trend}
    parts = {
        "time.series": columns_on_clock(series, lines),
        "weights": Vector(weights),
        "win": Vector(spans, names="stl"),
        "deg": Vector([smoother.degree for smoother in smoothers[:3]], "integer", names="stl"),
        "jump": Vector([smoother.jump for smoother in smoothers[:3]], names="stl"),
        "inner": Integer(smoothers.inner),
        "outer": Integer(smoothers.outer),
    }
    window = f'"{s_window.single("character")}"' if is_periodic else s_window.words()[0]
    call = f"stl(x = {name}, s.window = {window}{', robust = TRUE' if robust else ''})"
    return Loess(parts=parts, x=series, name=name, call=call)


@forecast_package("seasadj")
def seasadj(object: Any) -> Vector:
    if isinstance(object, Loess):
        return on_clock(object.x, object.x.values - object.parts["time.series"].grid[:, 0])
    if not isinstance(object, Decomposed):
        raise RError("seasadj needs the result of decompose or stl.")
    x, season = (vec(object.parts[name]) for name in ("x", "seasonal"))
    return on_clock(x, REMOVERS[object.parts["type"]](x.values, season.values))
