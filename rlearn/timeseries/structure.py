"""Autocorrelation, and the split into trend, season and remainder.

Parameters
----------
lag_max
    The longest lag, in steps. By default 10 log10(n), for n values.
"""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Range, checked
from rlearn.arrays import Floats
from rlearn.engines.seasonal_loess import components, usual_settings
from rlearn.errors import DataError
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, series_layout
from rlearn.report.numbers import round_decimals
from rlearn.timeseries.series import Series, SeriesLike

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class Autocorrelations(Report):
    """The correlations of a series with its past.

    Attributes
    ----------
    acf
        The correlations by lag, in steps.
    n_used
        The number of values.
    """

    acf: pd.Series
    series: str
    n_used: int

    def blocks(self) -> Iterator[Block]:
        yield f"\n{self.acf.name} of series '{self.series}', by lag\n"
        yield series_layout(pd.Series(round_decimals(self.acf, 3), self.acf.index))

    def tidy(self) -> pd.DataFrame:
        return self.acf.rename("acf").reset_index()

    def plot(self) -> "ggplot":
        """A spike for each lag, and the band within which 95% of those of pure noise fall."""
        from rlearn.plots.series import spike_plot

        return spike_plot(self.acf, 1.96 / math.sqrt(self.n_used), f"{self.acf.name} of {self.series}")


def _correlations(series: Series, lag_max: int | None, method: str) -> Floats:
    from scipy import fft

    values = series.complete(method)
    if not np.ptp(values):
        raise DataError(f"{series.name} is constant, so it has no correlations.")
    size = fft.next_fast_len(2 * len(values), real=True)
    sums = fft.irfft(np.abs(fft.rfft(values - values.mean(), size)) ** 2, size)
    return sums[: 1 + min(lag_max or int(10 * math.log10(len(values))), len(values) - 1)] / sums[0]


def _reported(series: Series, values: Floats, first: int, title: str) -> Autocorrelations:
    lags = pd.RangeIndex(first, first + len(values), name="lag")
    return Autocorrelations(acf=pd.Series(values, lags, name=title), series=series.name, n_used=len(series.values))


@checked
def acf(x: SeriesLike, lag_max: Count | None = None) -> Autocorrelations:
    """The correlation of a series with its own past, at each lag.

    A slow decay is the sign of a trend, and regular peaks of a season. If the correlations stop
    after lag q, try q past errors in `arima`.

    Returns
    -------
    Autocorrelations
        They start at lag 0. `plot` draws them, with the bounds that noise seldom passes.

    Notes
    -----
    In R: `acf`, which draws at once.

    See Also
    --------
    pacf : Takes out the effect of the shorter lags.
    arima : Models the correlations.

    Examples
    --------
    >>> acf(data("Nile"), 2).acf.round(3).tolist()
    [1.0, 0.498, 0.385]
    """
    series = Series.read(x)
    return _reported(series, _correlations(series, lag_max, "acf"), 0, "Autocorrelations")


@checked
def pacf(x: SeriesLike, lag_max: Count | None = None) -> Autocorrelations:
    """The correlation of a series with its past that the shorter lags leave unexplained.

    If these partial correlations stop after lag p, try p past values in `arima`.

    Returns
    -------
    Autocorrelations
        They start at lag 1. `plot` draws them, with the bounds that noise seldom passes.

    Notes
    -----
    In R: `pacf`, which draws at once.

    See Also
    --------
    acf : The plain correlations.
    arima : Models them.

    Examples
    --------
    >>> pacf(data("Nile"), 2).acf.round(3).tolist()
    [0.498, 0.181]
    """
    from statsmodels.tsa.stattools import levinson_durbin

    series = Series.read(x)
    plain = _correlations(series, lag_max, "pacf")
    return _reported(series, levinson_durbin(plain, len(plain) - 1, isacov=True)[2][1:], 1, "Partial autocorrelations")


@record
class Decomposition(Report):
    """A series, split into parts.

    Attributes
    ----------
    time_series
        The columns seasonal, trend and remainder, which add up to the series.
    """

    time_series: pd.DataFrame
    series: str

    def blocks(self) -> Iterator[Block]:
        yield f"Components of {self.series}\n"
        yield frame_layout(self.time_series.agg(["min", "median", "max", "std"]), 4)

    def tidy(self) -> pd.DataFrame:
        return self.time_series.reset_index()

    def plot(self) -> "ggplot":
        """The series above its three parts."""
        from rlearn.plots.series import series_plot

        parts = {"data": self.time_series.sum(axis=1), **self.time_series}
        return series_plot(parts, {"title": f"Decomposition of {self.series}", "y": ""}, stacked=True)


@checked
def stl(
    x: SeriesLike,
    s_window: Literal["periodic"] | Annotated[int, Range(3)] = "periodic",
    *,
    period: Count | None = None,
    robust: bool = False,
) -> Decomposition:
    """Split a series into a season, a trend and a remainder, by loess.

    The parts add up, so take logarithms first if the season grows with the level. It needs more
    than two whole seasons, and no missing values. Its other settings are R's defaults.

    Parameters
    ----------
    s_window
        The span, in seasons, over which the season may drift. A smaller one lets it change faster,
        and "periodic" keeps it fixed.
    robust
        Whether to give outliers less weight, so that they end up in the remainder.

    Returns
    -------
    Decomposition
        `plot` draws the parts.

    Notes
    -----
    In R: `stl`.

    See Also
    --------
    ets : Forecasts from a trend and a season.

    References
    ----------
    Cleveland, Cleveland, McRae and Terpenning (1990), STL: a seasonal-trend decomposition procedure
    based on loess, Journal of Official Statistics 6.

    Examples
    --------
    >>> stl(data("AirPassengers")).time_series.iloc[0].round(2).tolist()
    [-25.5, 127.19, 10.31]
    """
    series = Series.read(x, period)
    values, period = series.complete("stl"), series.period
    if period < 2 or len(values) <= 2 * period:
        raise DataError("stl needs more than two whole seasons. Say how many steps one has with period=.")
    settings = usual_settings(len(values), period, None if isinstance(s_window, str) else s_window, robust)
    season, trend, _ = components(values, period, settings)
    parts = {"seasonal": season, "trend": trend, "remainder": values - season - trend}
    return Decomposition(time_series=pd.DataFrame(parts, series.times), series=series.name)
