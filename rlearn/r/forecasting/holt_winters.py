"""Holt's (1957) and Winters's (1960) exponential smoothing, started and searched as R's help page describes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.core.model import call_block
from rlearn.core.r_list import RList
from rlearn.core.r_view import Options
from rlearn.errors import warn
from rlearn.language.host import host
from rlearn.language.registry import VOCABULARY, Labels, stats
from rlearn.language.values import RError, Vector, matrix_of, vec
from rlearn.r.forecasting.forecasts import Forecasts, forecasts
from rlearn.r.forecasting.inputs import (
    columns_on_clock,
    lines_of,
    on_clock,
    one_series,
    period_of,
    spelling,
    steps_ahead,
)
from rlearn.r.forecasting.seasons import REMOVERS, trend_and_figure
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot

_FIRST_GUESS = {"alpha": 0.3, "beta": 0.1, "gamma": 0.1}


@dataclass(frozen=True)
class _Smoother:
    """The values to forecast, and the state before them. Without a season, that is one zero."""

    values: list[float]
    level: float
    slope: float
    season: list[float]
    multiplies: bool

    def run(self, alpha: float, beta: float = 0, gamma: float = 0) -> tuple[list[float], ...]:
        """The forecasts, and each level, slope and seasonal term from the first state to the last."""
        level, slope = self.level, self.slope
        fits, levels, slopes, terms = [], [level], [slope], list(self.season)
        for value, term in zip(self.values, terms, strict=False):  # terms grows ahead of the loop
            expected, previous = level + slope, level
            fits.append(expected * term if self.multiplies else expected + term)
            level = alpha * (value / term if self.multiplies else value - term) + (1 - alpha) * expected
            slope = beta * (level - previous) + (1 - beta) * slope
            terms.append(gamma * (value / level if self.multiplies else value - level) + (1 - gamma) * term)
            levels.append(level)
            slopes.append(slope)
        return fits, levels, slopes, terms

    def squared_error(self, **weights: float) -> float:
        return math.fsum((value - fit) ** 2 for value, fit in zip(self.values, self.run(**weights)[0], strict=True))


def _first_state(x: Vector, kind: str, has_trend: bool, has_season: bool) -> tuple[int, float, float, Floats]:
    """How many values the start uses up, and the level, slope and season that they give."""
    if has_season:
        period = period_of(x)
        trend, figure = trend_and_figure(x.values[: 2 * period], period, kind)
        known = trend[np.isfinite(trend)]
        slope, level = np.polyfit(np.arange(1, len(known) + 1), known, 1)
        return period, level, slope if has_trend else 0, figure
    if x.rows < 3:
        raise RError("HoltWinters needs at least three values.")
    if has_trend:
        return 2, x.values[1], x.values[1] - x.values[0], np.zeros(1)
    return 1, x.values[0], 0, np.zeros(1)


def _best_weights(misfit: Callable[[Any], float], start: list[float]) -> list[float]:
    if len(start) == 1:
        found = VOCABULARY["optimize"].function(lambda weight: misfit([weight]), Vector([0, 1]))
        return [float(found.values[0])]
    bounds = {"method": "L-BFGS-B", "lower": Vector([0]), "upper": Vector([1])}
    found = dict(VOCABULARY["optim"].function(Vector(start), misfit, **bounds).pairs())
    if found["convergence"]:
        warn("The search for the smoothing parameters did not end cleanly.")
    return found["par"].values.tolist()


@record
class HoltWinters(RList):
    CLASSES = "HoltWinters"
    LACKING = "call"
    PREDICT_FORMALS = "prediction_interval level"

    name: str
    weights: dict[str, float]

    def blocks(self) -> Iterator[Block]:
        trend = "with" if "beta" in self.weights else "without"
        season = self.parts["seasonal"] if "gamma" in self.weights else "without"
        yield f"Holt-Winters exponential smoothing {trend} trend and {season} seasonal component."
        yield from (call_block(f"HoltWinters(x = {self.name})"), "Smoothing parameters:")
        for name in _FIRST_GUESS:
            yield f" {name:5}: {format_number(self.weights[name]) if name in self.weights else 'FALSE'}"
        state = self.parts["coefficients"]
        yield from ("\nCoefficients:", *host.lines(matrix_of(state.values[:, None], rows=state.names)))

    def residuals(self) -> Vector:
        x, fits = self.parts["x"], self.parts["fitted"].grid[:, 0]
        return on_clock(x, x.values[-len(fits) :] - fits, x.rows - len(fits))

    @staticmethod
    def plot_options(second: Any, options: Options) -> Options:
        return options if second is None else options | {"ahead": tuple(lines_of(second).values())}

    def plot(self, ahead: tuple[pd.Series, ...] = ()) -> "ggplot":
        from rlearn.plots.series import series_plot

        lines = lines_of(self.parts["x"], "observed") | {"fitted": lines_of(self.parts["fitted"])["xhat"]}
        band = None
        if ahead:
            lines["forecast"], *limits = ahead
            band = pd.DataFrame({"mean": lines["forecast"], "upper": limits[0], "lower": limits[1]}) if limits else None
        return series_plot(lines, {"title": "Holt-Winters filtering", "x": "Time", "y": self.name}, band)

    def _ahead(self, h: int) -> tuple[Floats, Floats]:
        """The means, and the standard errors of Yar and Chatfield (1990, 1991)."""
        state = {name: float(value) for name, value in self.parts["coefficients"].pairs()}
        alpha, beta, gamma = (self.weights.get(name, 0) for name in _FIRST_GUESS)
        season = np.array([term for name, term in state.items() if name[0] == "s"] or [0])
        steps = np.arange(h)
        line, terms = state["a"] + state.get("b", 0) * (steps + 1), season[steps % len(season)]
        effects = alpha * (1 + steps * beta) + (steps % len(season) == 0) * gamma * (1 - alpha)
        effects[0] = 1
        variance = np.var(self.residuals().values, ddof=1)
        if self.parts["seasonal"] == "additive" or "gamma" not in self.weights:
            return line + terms, np.sqrt(variance * np.cumsum(effects**2))
        return line * terms, np.full(h, np.nan)

    def _require_intervals(self) -> None:
        if self.parts["seasonal"] == "multiplicative" and "gamma" in self.weights:
            raise RError("Intervals for a multiplicative season are not supported. predict gives the forecasts alone.")

    def predicted(
        self, second: Any = None, /, n_ahead: int = 1, prediction_interval: bool = False, level: float = 0.95
    ) -> Vector:
        from scipy.special import ndtri

        x = self.parts["x"]
        mean, spread = self._ahead(steps_ahead(float(second or n_ahead)))
        if not prediction_interval:
            return columns_on_clock(x, {"fit": mean}, x.rows)
        self._require_intervals()
        margin = ndtri((1 + level) / 2) * spread
        return columns_on_clock(x, {"fit": mean, "upr": mean + margin, "lwr": mean - margin}, x.rows)

    def forecast(self, h: int, level: Vector) -> Forecasts:
        self._require_intervals()
        x, errors = self.parts["x"], self.residuals().values
        past = np.pad(errors, (x.rows - len(errors), 0), constant_values=np.nan)
        return forecasts(x, past, *self._ahead(h), level, method="HoltWinters", model=self, series=self.name)


@stats("HoltWinters", spelled="all")
def holt_winters(
    x: Any,
    alpha: float | None = None,
    beta: Any = None,
    gamma: Any = None,
    seasonal: str = "additive",
    *,
    l_start: float | None = None,
    b_start: float | None = None,
    s_start: Vector | None = None,
    called: Labels = None,
) -> HoltWinters:
    series, kind = one_series(x, "HoltWinters"), choose("seasonal", seasonal, REMOVERS)
    given = {
        name: weight for name, weight in zip(_FIRST_GUESS, (alpha, beta, gamma), strict=True) if weight is not False
    }
    weights = {name: float(vec(weight)) for name, weight in given.items() if weight is not None}
    if alpha == 0 or not all(0 <= weight <= 1 for weight in weights.values()):
        raise RError("alpha, beta and gamma lie from 0 to 1, and alpha is above 0.")
    multiplies = kind == "multiplicative" and "gamma" in given
    if multiplies and not series.values.all():
        raise RError("A multiplicative season needs values that are not zero.")
    skipped, level, slope, season = _first_state(series, kind, "beta" in given, "gamma" in given)
    if s_start is not None and "gamma" in given:
        season = s_start.take(np.arange(len(season))).numbers()
    level = level if l_start is None else l_start
    slope = slope if b_start is None or "beta" not in given else b_start
    smoother = _Smoother(series.values[skipped:].tolist(), float(level), float(slope), season.tolist(), multiplies)
    free = [name for name in given if name not in weights]

    def misfit(point: Any) -> float:
        return smoother.squared_error(**weights, **dict(zip(free, map(float, point), strict=True)))

    if free:
        weights |= dict(zip(free, _best_weights(misfit, [_FIRST_GUESS[name] for name in free]), strict=True))
    parts = _fields(series, smoother, weights) | {"seasonal": kind, "SSE": smoother.squared_error(**weights)}
    if len(free) > 1:  # R's joint search leaves each with its name
        parts |= {name: Vector([weights[name]], names=[name]) for name in free}
    return HoltWinters(parts=parts, name=spelling(called), weights=weights)


def _fields(x: Vector, smoother: _Smoother, weights: dict[str, float]) -> dict[str, Any]:
    fits, levels, slopes, terms = map(np.array, smoother.run(**weights))
    paths, state = {"xhat": fits, "level": levels[:-1]}, {"a": levels[-1]}
    if "beta" in weights:
        paths["trend"], state["b"] = slopes[:-1], slopes[-1]
    if "gamma" in weights:
        paths["season"] = terms[: len(fits)]
        state |= {f"s{i + 1}": term for i, term in enumerate(terms[len(fits) :])}
    parts = {"fitted": columns_on_clock(x, paths, x.rows - len(fits)), "x": x}
    parts |= {name: weights.get(name, False) for name in _FIRST_GUESS}  # type: ignore[misc]
    return parts | {"coefficients": Vector(list(state.values()), names=list(state))}
