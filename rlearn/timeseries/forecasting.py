"""Forecasting with any model, and scoring it by rolling origin.

Parameters
----------
model : fitted model
    The result of `arima` or `ets`, or any regression on `lag` terms.
h
    How many steps ahead to forecast.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, checked
from rlearn.arrays import Data
from rlearn.errors import ArgumentError, DataError, counted
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.running import each
from rlearn.timeseries.base import Forecast, SeriesModel, check_horizon
from rlearn.timeseries.lagged import Lagged
from rlearn.timeseries.series import Series

if TYPE_CHECKING:
    from plotnine import ggplot


@checked
def forecast(model: Any, h: Count = 10, level: Level = 0.95, *, newdata: Data | None = None) -> Forecast:
    """The next values of a series, with their intervals.

    A regression feeds its forecasts back in as lags, and its intervals come from paths with
    resampled errors.

    Parameters
    ----------
    level
        The probability that an interval holds its future value. A higher one widens it.
    newdata : DataFrame
        The future of a regression's other predictors, with a row for each step.

    Returns
    -------
    Forecast
        `plot` draws it after the series.

    Notes
    -----
    In R: `forecast`, of the forecast package.

    See Also
    --------
    arima, ets : Models of a series.
    backtest : Shows how good the forecasts have been.

    Examples
    --------
    >>> model = fit("log(passengers) ~ lag(log(passengers), 1:13)", data("AirPassengers"))
    >>> forecast(model, 2).mean.round().tolist()
    [450.0, 422.0]
    """
    if isinstance(model, SeriesModel):
        if newdata is not None:
            raise ArgumentError("This model has no predictors, so it takes no newdata.")
        return model.forecast(h, level)
    check_horizon(h)
    lagged = Lagged(model)
    return Forecast.of(lagged.series, lagged.ahead(h, level, newdata), level)


@record
class Backtest(Report):
    """Forecasts of the past, beside what happened.

    Attributes
    ----------
    scores
        The errors, with a row for the model and for each naive forecast.
    forecasts
        A row for each origin and step.
    """

    forecasts: pd.DataFrame
    series: Series

    @property
    def scores(self) -> pd.DataFrame:
        errors = self.forecasts.iloc[:, 4:].sub(self.forecasts["observed"], axis=0)
        return pd.DataFrame({"RMSE": (errors**2).mean() ** 0.5, "MAE": errors.abs().mean()})

    def tidy(self) -> pd.DataFrame:
        return self.scores.rename_axis("forecast").reset_index()

    def blocks(self) -> Iterator[Block]:
        origins, h = self.forecasts["origin"].nunique(), self.forecasts["step"].max()
        yield f"Rolling origin: {counted(origins, 'origin')}, each {counted(h, 'step')} ahead\n"
        yield frame_layout(self.scores, 4)

    def plot(self) -> "ggplot":
        """The series, with the forecasts that were made without seeing it."""
        made = self.forecasts.set_index("time")
        return self.series.plot("Forecasts from rolling origins", dict(made[["model", made.columns[-1]]]))


@checked
def backtest(model: Any, h: Count = 1, origins: Count = 5, *, period: Count | None = None) -> Backtest:
    """Score a forecaster on the past, against naive ones.

    At each origin the model is fitted afresh to what came before, and forecasts `h` steps. "naive"
    repeats the last value, and "seasonal naive" the last `period` values; a useful model beats
    both. A regression is given the true future of its other predictors.

    Parameters
    ----------
    origins
        How many times to forecast. The origins are `h` apart, and end with the series.

    Returns
    -------
    Backtest
        `plot` draws the forecasts over the series.

    Notes
    -----
    In R: the nearest is `tsCV`, of the forecast package.

    See Also
    --------
    forecast : Forecasts the real future.

    Examples
    --------
    >>> model = fit("log(passengers) ~ lag(log(passengers), 1:13)", data("AirPassengers"))
    >>> backtest(model, h=12, origins=4).scores["RMSE"].idxmin()
    'model'
    """
    source = model if isinstance(model, SeriesModel) else Lagged(model)
    series = source.series
    values, period = series.values, period or series.period
    first = len(values) - h * origins
    if first <= max(period, getattr(source, "reach", 0) + 2):
        asked = f"{counted(origins, 'origin')} of {counted(h, 'step')}"
        raise DataError(f"{len(values):,} values are too few for {asked}, with a past to learn from.")

    def from_origin(count: int) -> pd.DataFrame:
        if isinstance(source, Lagged):
            made = source.until(count).paths(np.zeros((1, h)), source.data.iloc[count : count + h])[0]
        else:
            made = source.refit(series.head(count)).forecast(h).mean.to_numpy()
        past = pd.Series(values[:count]).ffill().to_numpy()
        ahead = slice(count, count + h)
        table = pd.DataFrame({"origin": series.times[count - 1], "step": np.arange(1, h + 1)})
        table = table.assign(time=series.times[ahead], observed=values[ahead], model=made, naive=past[-1])
        if period > 1:
            table["seasonal naive"] = np.resize(past[-period:], h)
        return table

    parts = each(from_origin, range(first, len(values), h), "Origins", parallel=False)
    return Backtest(forecasts=pd.concat(parts, ignore_index=True), series=series)
