"""Forecasts, benchmark methods and measures of accuracy (Hyndman and Athanasopoulos, 2021)."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.r_list import RList
from rlearn.language.host import host
from rlearn.language.registry import VOCABULARY, Labels
from rlearn.language.series import aligned, is_series, time_labels, times
from rlearn.language.values import RError, Vector, is_data, matrix_of, vec
from rlearn.r.forecasting.inputs import (
    columns_on_clock,
    forecast_package,
    lines_of,
    on_clock,
    one_series,
    period_of,
    spelling,
    steps_ahead,
)
from rlearn.r.statistics.correlograms import autocorrelations
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import frame_layout
from rlearn.report.numbers import format_numbers, number_text

if TYPE_CHECKING:
    from plotnine import ggplot

LEVELS = Vector([80, 95])
_LONGEST_SMOOTHED = 12  # R takes a longer season out first


def forecast_table(x: "Forecasts") -> pd.DataFrame:
    mean = x.parts["mean"]
    table = {"Point Forecast": mean.values}
    for level, lower, upper in zip(
        x.parts["level"].values, x.parts["lower"].grid.T, x.parts["upper"].grid.T, strict=True
    ):
        table |= {f"Lo {number_text(level)}": lower, f"Hi {number_text(level)}": upper}
    return pd.DataFrame(table, time_labels(mean) or format_numbers(times(mean)))


@record
class Forecasts(RList):
    CLASSES = "forecast"
    LACKING = "model"

    def blocks(self) -> Iterable[Block]:
        yield frame_layout(forecast_table(self))

    def _summary_blocks(self) -> Iterator[Block]:
        yield f"\nForecast method: {self.parts['method']}\n\nModel Information:"
        yield from self.parts["model"].blocks()
        yield from ("\nError measures:", *host.lines(accuracy(self)), "\nForecasts:", *self.blocks())

    def summary(self) -> Report:
        return Text(content=tuple(self._summary_blocks()))

    def plot(self) -> "ggplot":
        """The past, and the forecast in a band for each level."""
        import plotnine as p9

        from rlearn.plots.series import series_plot
        from rlearn.plots.style import LINE

        lines = lines_of(self.parts["x"], "observed") | lines_of(self.parts["mean"], "forecast")
        titles = {"title": f"Forecasts from {self.parts['method']}", "x": "Time", "y": self.parts["series"]}
        bands = [
            pd.DataFrame({"mean": lines["forecast"], "lower": lower, "upper": upper})
            for lower, upper in zip(self.parts["lower"].grid.T, self.parts["upper"].grid.T, strict=True)
        ]
        plot = series_plot(lines, titles, band=bands.pop())
        limits = p9.aes("x", ymin="lower", ymax="upper")
        for band in bands:
            plot += p9.geom_ribbon(limits, band.reset_index(names="x"), inherit_aes=False, fill=LINE, alpha=0.2)
        return plot

    @classmethod
    def view(cls) -> Any:
        return dataclasses.replace(super().view(), as_data=forecast_table)


def percentages(level: Vector) -> Floats:
    levels = np.sort(level.numbers())
    if not (len(levels) and levels[0] > 0 and levels[-1] < 100):
        raise RError("A level is a percentage between 0 and 100.")
    return 100 * levels if levels[-1] < 1 else levels


def forecasts(
    x: Vector, errors: Floats, mean: Floats, spread: Floats, level: Vector, *, df: float = np.inf, **about: Any
) -> Forecasts:
    """From the past one-step `errors`, and the future's means and standard errors. `about` has the other fields."""
    from scipy.special import ndtri, stdtrit

    levels = percentages(level)
    shares = 0.5 + levels / 200
    margins = np.outer(ndtri(shares) if np.isinf(df) else stdtrit(df, shares), spread)
    names = [f"{number_text(percent)}%" for percent in levels]
    parts = {
        "level": Vector(levels),
        "mean": on_clock(x, mean, x.rows),
        "lower": columns_on_clock(x, dict(zip(names, mean - margins, strict=True)), x.rows),
        "upper": columns_on_clock(x, dict(zip(names, mean + margins, strict=True)), x.rows),
        "x": x,
        "series": about.pop("series"),
        "fitted": on_clock(x, x.values - errors),
        "residuals": on_clock(x, errors),
    }
    return Forecasts(parts=about | parts)


@forecast_package("forecast")
def forecast(object: Any, h: float | None = None, level: Vector = LEVELS, *, xreg: Any = None) -> Any:
    if is_data(object):
        if period_of(one_series(object, "forecast")) > _LONGEST_SMOOTHED:
            raise RError("forecast of a series with so long a season is not supported. Fit a model, and forecast that.")
        object = VOCABULARY["ets"].function(object, called=["object"])
    if isinstance(object, Forecasts):
        return object
    if not isinstance(object, RList) or not hasattr(object, "forecast"):
        raise RError("forecast needs a series, or a model from arima, Arima, auto.arima, ar, ets or HoltWinters.")
    if xreg is not None:
        return object.forecast(None, level, xreg)
    period = period_of(object.residuals())
    usual = 2 * period if period > 1 else 10
    return object.forecast(steps_ahead(usual if h is None else h), level)


def _random_walk(x: Vector, h: float, lag: int, drift: bool, level: Vector, call: str, **about: Any) -> Forecasts:
    """Each value is forecast by the one `lag` steps before it, with `drift` plus the mean of such changes."""
    if x.rows <= lag + drift:
        raise RError(f"The series needs more than {lag + drift} values.")
    changes = x.values[lag:] - x.values[:-lag]
    slope = changes.mean() if drift else 0
    errors = changes - slope
    variance = np.sum(errors**2) / (len(errors) - drift)
    slope_variance = variance / len(errors) if drift else 0
    ahead = np.arange(steps_ahead(h))
    seasons = ahead // lag + 1
    mean = x.values[-lag:][ahead % lag] + seasons * slope
    spread = np.sqrt(variance * seasons + slope_variance * seasons**2)
    lines = [f"Call: {call} \n"]
    if drift:
        lines.append(f"Drift: {number_text(round(slope, 4))}  (se {number_text(round(slope_variance**0.5, 4))})")
    lines.append(f"Residual sd: {number_text(round(variance**0.5, 4))} ")
    past = np.pad(errors, (lag, 0), constant_values=np.nan)
    return forecasts(x, past, mean, spread, level, **about, model=Text(content=tuple(lines)))


def _call(function: str, name: str, h: float | None) -> str:
    return f"{function}(y = {name})" if h is None else f"{function}(y = {name}, h = {h:g})"


@forecast_package("rwf", spelled="all")
def rwf(y: Any, h: float | None = None, drift: bool = False, level: Vector = LEVELS, *, called: Labels = None) -> Any:
    name, method = spelling(called), "Random walk with drift" if drift else "Random walk"
    call = _call("rwf", name, h)
    if drift:
        call = f"{call[:-1]}, drift = TRUE)"
    return _random_walk(one_series(y, "rwf"), h or 10, 1, drift, level, call, method=method, series=name)


@forecast_package("naive", spelled="all")
def naive(y: Any, h: float | None = None, level: Vector = LEVELS, *, called: Labels = None) -> Any:
    x, name = one_series(y, "naive"), spelling(called)
    return _random_walk(x, h or 10, 1, False, level, _call("naive", name, h), method="Naive method", series=name)


@forecast_package("snaive", spelled="all")
def snaive(y: Any, h: float | None = None, level: Vector = LEVELS, *, called: Labels = None) -> Any:
    x, name = one_series(y, "snaive"), spelling(called)
    lag, call = period_of(x), _call("snaive", name, h)
    return _random_walk(x, h or 2 * lag, lag, False, level, call, method="Seasonal naive method", series=name)


@forecast_package("meanf", spelled="all")
def meanf(y: Any, h: float = 10, level: Vector = LEVELS, *, called: Labels = None) -> Any:
    x = one_series(y, "meanf")
    mean, sd, ones = x.values.mean(), x.values.std(ddof=1), np.ones(steps_ahead(h))
    model = RList(parts={"mu": mean, "mu.se": sd / x.rows**0.5, "sd": sd})
    spread = ones * sd * np.sqrt(1 + 1 / x.rows)
    about = {"method": "Mean", "model": model, "series": spelling(called)}
    return forecasts(x, x.values - mean, ones * mean, spread, level, df=x.rows - 1, **about)


def _measures(observed: Floats, errors: Floats, scale: float | None, is_timed: bool) -> dict[str, float]:
    relative = 100 * errors / observed
    measures = {"ME": np.nanmean(errors), "RMSE": np.sqrt(np.nanmean(errors**2)), "MAE": np.nanmean(np.abs(errors))}
    measures |= {"MPE": np.nanmean(relative), "MAPE": np.nanmean(np.abs(relative))}
    if scale is not None:
        measures["MASE"] = measures["MAE"] / scale
    if is_timed:
        measures["ACF1"] = autocorrelations(errors, 1)[1] if len(errors) > 1 else np.nan
    return measures


def _test_measures(predicted: Vector, actual: Vector, scale: float | None) -> dict[str, float]:
    is_timed = is_series(actual)
    if is_timed and is_series(predicted):
        predicted, actual = aligned([predicted, actual], union=False)
    count = min(predicted.size, actual.size)
    observed = actual.numbers()[:count]
    errors = observed - predicted.numbers()[:count]
    measures = _measures(observed, errors, scale, is_timed)
    if is_timed:
        ours, naive = (np.nansum((change / observed[:-1]) ** 2) for change in (errors[1:], np.diff(observed)))
        measures["Theil's U"] = np.sqrt(ours / naive)
    return measures


def _training_measures(model: Any) -> tuple[dict[str, float], float]:
    """The measures, and the error of the naive forecast that scales them."""
    if isinstance(model, RList):
        x, errors = model.observed() if hasattr(model, "observed") else model.parts["x"], model.residuals().values
        if "fitted" in model.parts and model.CLASSES in ("ets", "forecast"):  # their residuals may be relative
            errors = x.values - model.fitted().values
        lag = period_of(x)
        scale = float(np.nanmean(np.abs(x.values[lag:] - x.values[:-lag])))
        return _measures(x.values, errors, scale, True), scale
    if getattr(model, "task", None) != "regression":
        raise RError("accuracy needs a forecast, a model of numbers, or predictions and the true values.")
    observed = model.training.y
    scale = float(np.abs(observed - observed.mean()).mean())
    return _measures(observed, observed - np.asarray(model.fitted()), scale, False), scale


@forecast_package("accuracy")
def accuracy(object: Any, x: Any = None) -> Vector:
    rows = {}
    if is_data(object):
        if x is None:
            raise RError("accuracy of predictions needs the true values too.")
        rows["Test set"] = _test_measures(vec(object), vec(x), None)
    else:
        rows["Training set"], scale = _training_measures(object)
        if x is not None:
            if not isinstance(object, Forecasts):
                raise RError("To score a model on new values, give accuracy its forecast.")
            rows["Test set"] = _test_measures(object.parts["mean"], vec(x), scale)
    table = pd.DataFrame(list(rows.values()))
    return matrix_of(table.to_numpy(), rows=list(rows), columns=table.columns)
