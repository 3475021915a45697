"""forecast's exponential smoothing, on rlearn's `ets` (Hyndman, Koehler, Ord and Snyder, 2008).

The search is rlearn's, so it can end at another optimum than R's.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.core.r_list import RList
from rlearn.language.host import host
from rlearn.language.registry import Labels
from rlearn.language.values import Integer, RError, Vector, text
from rlearn.r.forecasting.forecasts import LEVELS, Forecasts, accuracy, forecasts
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
from rlearn.r.forecasting.seasons import stacked
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.numbers import format_number, number_text

if TYPE_CHECKING:
    from plotnine import ggplot

_SEASONS_ON_A_LINE = 6


def _rounded(value: float) -> str:
    return format_number(round(value, 4))


@record
class Smoothed(RList):
    """`states` has the level `l`, slope `b` and latest season `s1`, from before the first value."""

    CLASSES = "ets"
    LACKING = "amse fit call states initstate"
    PREDICT_FORMALS = "h"

    call: str
    rates: dict[str, float]
    states: dict[str, Floats]
    first_seasons: Floats

    def blocks(self) -> Iterator[Block]:
        yield f"{self.parts['method']} \n\nCall:\n{self.call}\n\n  Smoothing parameters:"
        yield from (f"    {name:5} = {_rounded(value)} " for name, value in self.rates.items())
        yield "\n  Initial states:"
        for name in ("l", "b"):
            if name in self.states:
                yield f"    {name} = {number_text(round(self.states[name][0], 4))} "
        seasons = [_rounded(value) for value in self.first_seasons[::-1]]
        for start in range(0, len(seasons), _SEASONS_ON_A_LINE):
            yield (" " * 11 if start else "    s = ") + " ".join(seasons[start : start + _SEASONS_ON_A_LINE])
        yield f"\n  sigma:  {_rounded(self.parts['sigma2'] ** 0.5)}\n"
        yield from host.lines(Vector([self.parts[n] for n in ("aic", "aicc", "bic")], names=["AIC", "AICc", "BIC"]))

    def summary(self) -> Report:
        return Text(content=(*self.blocks(), "\nTraining set error measures:", *host.lines(accuracy(self))))

    def coef(self) -> Vector:
        return self.parts["par"]

    def plot(self) -> "ggplot":
        x, titles = self.parts["x"], {"l": "level", "b": "slope", "s1": "season"}
        states = columns_on_clock(x, {titles[name]: values[1:] for name, values in self.states.items()})
        return stacked(lines_of(x, "observed") | lines_of(states), f"Decomposition by {self.parts['method']} method")

    def _ahead(self, h: int) -> tuple[Floats, Floats]:
        """Means and variances, by chapter 6. With a multiplicative season, later years' variances are approximate."""
        error, _, season, _ = self.parts["components"].words()
        rates, period, sigma2 = self.rates, int(self.parts["m"]), self.parts["sigma2"]
        steps = np.arange(h)
        damping = np.cumsum(rates.get("phi", 1.0) ** (steps + 1))
        mean = self.states["l"][-1] + damping * self.states.get("b", [0])[-1]
        seasons = self.states["s1"][-period:][steps % period] if "s1" in self.states else 0
        weights = rates["alpha"] + rates.get("beta", 0) * damping
        if season == "A":
            mean = mean + seasons
        if season != "N":
            weights += rates["gamma"] * ((steps + 1) % period == 0)
        if error == "A":
            return mean, sigma2 * np.cumsum(np.append(1, weights[:-1] ** 2))
        squares = mean**2
        for step in steps[1:]:
            squares[step] += sigma2 * weights[:step] ** 2 @ squares[step - 1 :: -1]
        if season != "M":
            return mean, (1 + sigma2) * squares - mean**2
        return mean * seasons, seasons**2 * ((1 + sigma2) * squares - mean**2)

    def forecast(self, h: int, level: Vector) -> Forecasts:
        x, (mean, variance) = self.parts["x"], self._ahead(h)
        about = {"method": self.parts["method"], "model": self, "series": self.parts["series"]}
        result = forecasts(x, x.values - self.fitted().values, mean, np.sqrt(variance), level, **about)
        return Forecasts(parts=result.parts | {"residuals": self.residuals()})

    def predicted(self, second: Any = None, /, h: float | None = None) -> Forecasts:
        period = int(self.parts["m"])
        usual = 2 * period if period > 1 else 10
        return self.forecast(steps_ahead(h or second or usual), LEVELS)


def _argument(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"{name} = {str(value).upper()}"
    return f'{name} = "{value}"' if isinstance(value, str) else f"{name} = {number_text(value)}"


def smoothed(y: Any, form: str, function: str, called: Labels, given: dict[str, Any], title: str = "") -> Smoothed:
    """`given` holds the call's other arguments, with None for those that were left out."""
    from rlearn.timeseries import smoothing
    from rlearn.timeseries.series import Series

    if form[::2] == "AM":
        raise RError("Additive errors do not go with a multiplicative season. Use a model that begins with M.")
    x, name = one_series(y, function), spelling(called, "y")
    given = {key: value for key, value in given.items() if value is not None}
    fixed: dict[str, float] = {key: given[key] for key in ("alpha", "beta", "gamma", "phi") if key in given}
    damped = given.get("damped", False if title else None)
    model = smoothing.search(Series.read(x.values, period_of(x), least=10), form, damped, fixed)
    states, first_seasons = model.states()
    rates = {key: float(value) for key, value in model.coefficients.items()}
    estimates = {key: value for key, value in rates.items() if key not in fixed}
    estimates |= {key: states[key][0] for key in ("l", "b") if key in states}
    estimates |= {f"s{lag}": value for lag, value in enumerate(first_seasons[:0:-1])}
    fitted, likelihood = x.values - model.errors, model.likelihood
    residuals = model.errors / fitted if model.components[0] == "M" else model.errors
    parts = {
        "loglik": float(likelihood),
        "aic": likelihood.aic(),
        "bic": likelihood.bic(),
        "aicc": smoothing.corrected_aic(likelihood),
        "mse": np.mean(model.errors**2),
        "residuals": on_clock(x, residuals),
        "fitted": on_clock(x, fitted),
        "par": Vector(list((estimates | fixed).values()), names=list(estimates | fixed)),
        "m": Integer(period_of(x)),
        "method": ("Damped " if model.damped else "") + title if title else model.method,
        "series": name,
        "components": text([*model.components, str(model.damped).upper()]),
        "sigma2": residuals @ residuals / (x.rows - len(estimates | fixed)),
        "x": x,
    }
    call = f"{function}({', '.join([f'y = {name}', *map(_argument, given, given.values())])})"
    return Smoothed(parts=parts, call=call, rates=rates, states=states, first_seasons=first_seasons)


Rate = float | None


@forecast_package("ets", spelled="all")
def ets(
    y: Any,
    model: str | None = None,
    damped: bool | None = None,
    alpha: Rate = None,
    beta: Rate = None,
    gamma: Rate = None,
    phi: Rate = None,
    *,
    called: Labels = None,
) -> Smoothed:
    given = {"model": model, "damped": damped, "alpha": alpha, "beta": beta, "gamma": gamma, "phi": phi}
    return smoothed(y, model or "ZZZ", "ets", called, given)


@forecast_package("ses", spelled="all")
def ses(y: Any, h: float | None = None, level: Vector = LEVELS, *, alpha: Rate = None, called: Labels = None) -> Any:
    model = smoothed(y, "ANN", "ses", called, {"h": h, "alpha": alpha}, "Simple exponential smoothing")
    return model.forecast(steps_ahead(h or 10), level)


@forecast_package("holt", spelled="all")
def holt(
    y: Any,
    h: float | None = None,
    damped: bool | None = None,
    level: Vector = LEVELS,
    *,
    alpha: Rate = None,
    beta: Rate = None,
    phi: Rate = None,
    called: Labels = None,
) -> Forecasts:
    given = {"h": h, "damped": damped, "alpha": alpha, "beta": beta, "phi": phi}
    return smoothed(y, "AAN", "holt", called, given, "Holt's method").forecast(steps_ahead(h or 10), level)


@forecast_package("hw", spelled="all")
def hw(
    y: Any,
    h: float | None = None,
    seasonal: str | None = None,
    damped: bool | None = None,
    level: Vector = LEVELS,
    *,
    alpha: Rate = None,
    beta: Rate = None,
    gamma: Rate = None,
    phi: Rate = None,
    called: Labels = None,
) -> Forecasts:
    kind = choose("seasonal", seasonal or "additive", ("additive", "multiplicative"))
    given = {"h": h, "seasonal": seasonal, "damped": damped, "alpha": alpha, "beta": beta, "gamma": gamma, "phi": phi}
    model = smoothed(y, "AAA" if kind == "additive" else "MAM", "hw", called, given, f"Holt-Winters' {kind} method")
    return model.forecast(steps_ahead(h or 2 * model.parts["m"]), level)
