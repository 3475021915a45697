"""Seasonal ARIMA models by exact maximum likelihood."""

import math
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rlearn.arguments import Count, checked
from rlearn.arrays import Floats
from rlearn.core.model import call_block
from rlearn.engines.arma import Orders, estimate
from rlearn.errors import ArgumentError, DataError, LimitError, warn
from rlearn.models.linear.tables import LogLik
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout
from rlearn.report.numbers import format_number, round_decimals
from rlearn.timeseries.base import SeriesModel
from rlearn.timeseries.series import Series, SeriesLike

MAX_STATES = 400


@record
class Arima(SeriesModel):
    """`var_coef` is the covariance of the coefficients, and `sigma2` the variance of the innovations."""

    order: tuple[int, ...]
    seasonal: tuple[int, ...]
    var_coef: pd.DataFrame
    sigma2: float

    @property
    def loglik(self) -> float:
        return float(self.likelihood)

    @property
    def aic(self) -> float:
        return self.likelihood.aic()

    def vcov(self) -> pd.DataFrame:
        return self.var_coef

    def tidy(self) -> pd.DataFrame:
        return super().tidy().assign(**{"std.error": pd.Series(self.var_coef.to_numpy().diagonal()) ** 0.5})

    def blocks(self) -> Iterator[Block]:
        seasonal = f", seasonal = c{self.seasonal}" if any(self.seasonal) else ""
        yield call_block(f"arima(x = {self.series.name}, order = c{self.order}{seasonal})")
        if len(self.coefficients):
            table = round_decimals(self.tidy().iloc[:, 1:].T, 4)
            yield "Coefficients:"
            yield frame_layout(pd.DataFrame(table, ["", "s.e."], self.coefficients.index), gap=2)
        figures = format_number(self.sigma2, 4), format_number(round(self.loglik, 2)), format_number(round(self.aic, 2))
        yield "\nsigma^2 estimated as {}:  log likelihood = {},  aic = {}".format(*figures)

    def refit(self, series: Series) -> "Arima":
        return arima(series, self.order, self.seasonal, include_mean="intercept" in self.coefficients)

    def _ahead(self, h: int, level: float) -> tuple[Floats, Floats, Floats]:
        from scipy.special import ndtri

        form = Orders(self.order, self.seasonal, self.series.period)
        path = form.filtered(self.series.values, self.coefficients.to_numpy(), ahead=h)
        middle, margin = path.forecasts[-h:], np.sqrt(self.sigma2 * path.variances[-h:]) * ndtri((1 + level) / 2)
        return middle, middle - margin, middle + margin


def _orders(given: ArrayLike, name: str) -> tuple[int, ...]:
    values = np.ravel(given)
    if values.dtype.kind not in "iuf" or len(values) != 3 or not ((values >= 0) & (values % 1 == 0)).all():
        raise ArgumentError(f"{name} must be three whole numbers: autoregression, differences and moving average.")
    return tuple(map(int, values))


@checked
def arima(
    x: SeriesLike,
    order: ArrayLike = (0, 0, 0),
    seasonal: ArrayLike = (0, 0, 0),
    *,
    period: Count | None = None,
    include_mean: bool = True,
) -> Arima:
    """An ARIMA model of `order` (p, d, q) and `seasonal` (P, D, Q), as in R. Missing values and gaps are allowed.

    `x` is a column, a Series, or a frame of times and values. `period` is read from dates.

    >>> coef(arima(data("Nile"), (1, 1, 1))).round(2).to_dict()
    {'ar1': 0.25, 'ma1': -0.87}
    """
    series, order, seasonal = Series.read(x, period), _orders(order, "order"), _orders(seasonal, "seasonal")
    values, period = series.values, series.period
    if any(seasonal) and period < 2:
        raise ArgumentError("A seasonal model needs the number of steps in a season. Give period=.")
    lost = order[1] + period * seasonal[1]
    if lost + max(order[0] + period * seasonal[0], order[2] + period * seasonal[2]) > MAX_STATES:
        raise LimitError(f"The model reaches back more than {MAX_STATES} steps.")
    counts = {"ar": order[0], "ma": order[2], "sar": seasonal[0], "sma": seasonal[2]}
    has_mean, used = include_mean and not lost, int(np.isfinite(values).sum()) - lost
    names = [f"{kind}{i + 1}" for kind, count in counts.items() for i in range(count)]
    if has_mean:
        names.append("intercept")
    if used <= len(names) + 1 or not np.nanstd(values):
        raise DataError(f"{series.name} is constant, or has too few values for this model.")
    form = Orders(order, seasonal, period)
    differences = np.convolve(values, form.differencing, "valid")
    differences = differences[np.isfinite(differences)]
    if len(differences) and np.abs(differences).max() <= 1e-10 * np.nanstd(values):
        raise DataError(f"{series.name} is constant after differencing, so there is nothing to estimate.")
    with warnings.catch_warnings(action="ignore"):
        found = estimate(values, form, has_mean)
        innovations = form.filtered(values, found.parameters)
    sigma2, misfit = innovations.profile()
    if not found.is_peak:
        warn(
            "The likelihood has no clear peak, so the standard errors are unreliable. Try fewer terms, or a difference."
        )
    return Arima(
        series=series,
        order=order,
        seasonal=seasonal,
        coefficients=pd.Series(found.parameters, names, dtype=float),
        var_coef=pd.DataFrame(found.covariance / used, names, names),
        sigma2=sigma2,
        errors=innovations.errors / np.sqrt(innovations.variances),
        likelihood=LogLik(-used * (misfit + (1 + math.log(2 * math.pi)) / 2), len(names) + 1, used),
    )
