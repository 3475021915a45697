"""Seasonal ARIMA models by exact maximum likelihood, on statsmodels' Kalman filter."""

import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Floats
from rlearn.core.model import call_block
from rlearn.errors import ArgumentError, DataError, LimitError, warn
from rlearn.models.linear.tables import LogLik
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout
from rlearn.report.numbers import format_number, round_decimals
from rlearn.timeseries.base import SeriesModel
from rlearn.timeseries.series import Series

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
        seasonal = f", seasonal = c{self.seasonal}" * any(self.seasonal)
        yield call_block(f"arima(x = {self.series.name}, order = c{self.order}{seasonal})")
        if len(self.coefficients):
            table = round_decimals(self.tidy().iloc[:, 1:].T, 4)
            yield from (
                "Coefficients:",
                frame_layout(pd.DataFrame(table, ["", "s.e."], self.coefficients.index), gap=2),
            )
        figures = format_number(self.sigma2, 4), format_number(round(self.loglik, 2)), format_number(round(self.aic, 2))
        yield "\nsigma^2 estimated as {}:  log likelihood = {},  aic = {}".format(*figures)

    def refit(self, series: Series) -> Self:
        return arima(series, self.order, self.seasonal, include_mean="intercept" in self.coefficients)  # type: ignore[return-value]

    def _ahead(self, h: int, level: float) -> tuple[Floats, Floats, Floats]:
        from scipy.special import ndtri

        mean, sigma = self.coefficients.get("intercept", 0), math.sqrt(self.sigma2)
        model = _state_space(
            (self.series.values - mean) / sigma, self.order, self.seasonal, self.series.period, concentrate_scale=False
        )
        path = model.filter([*self.coefficients.drop("intercept", errors="ignore"), 1], cov_type="none").get_forecast(h)
        middle, margin = mean + sigma * path.predicted_mean, sigma * path.se_mean * ndtri((1 + level) / 2)
        return middle, middle - margin, middle + margin


def _state_space(y: Floats, order: Sequence[int], seasonal: Sequence[int], period: int, **options: Any) -> Any:
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    try:
        return SARIMAX(
            y, order=order, seasonal_order=(*seasonal, period * any(seasonal)), **{"concentrate_scale": True} | options
        )
    except ValueError as error:
        raise ArgumentError(f"These orders do not go together: {error}") from None


def _orders(given: Any, name: str) -> tuple[int, ...]:
    values = np.ravel(given)
    if values.dtype.kind not in "iuf" or len(values) != 3 or not ((values >= 0) & (values % 1 == 0)).all():
        raise ArgumentError(f"{name} must be three whole numbers: autoregression, differences and moving average.")
    return tuple(map(int, values))


@checked
def arima(
    x: Any, order: Any = (0, 0, 0), seasonal: Any = (0, 0, 0), *, period: Count | None = None, include_mean: bool = True
) -> Arima:
    """An ARIMA model of `order` (p, d, q) and `seasonal` (P, D, Q), as in R. Missing values and gaps are allowed.

    `x` is a column, a Series, or a frame of times and values. `period` is read from dates.

    >>> coef(arima(data("Nile"), (1, 1, 1))).round(2).to_dict()
    {'ar1': 0.25, 'ma1': -0.87}
    """
    from scipy.optimize import minimize
    from statsmodels.tools.numdiff import approx_hess3

    series, order, seasonal = Series.read(x, period), _orders(order, "order"), _orders(seasonal, "seasonal")
    values, period = series.values, series.period
    if any(seasonal) and period < 2:
        raise ArgumentError("A seasonal model needs the number of steps in a season. Give period=.")
    lost = order[1] + period * seasonal[1]
    if lost + max(order[0] + period * seasonal[0], order[2] + period * seasonal[2]) > MAX_STATES:
        raise LimitError(f"The model reaches back more than {MAX_STATES} steps.")
    counts = {"ar": order[0], "ma": order[2], "sar": seasonal[0], "sma": seasonal[2]}
    has_mean, used = include_mean and not lost, int(np.isfinite(values).sum()) - lost
    names = [f"{kind}{i + 1}" for kind, count in counts.items() for i in range(count)] + ["intercept"] * has_mean
    centre, unit = np.nanmean(values) * has_mean, np.nanstd(values)
    if used <= len(names) + 1 or not unit:
        raise DataError(f"{series.name} is constant, or has too few values for this model.")
    # Without gaps, the differences have the same likelihood and far fewer states.
    model = _state_space(
        (values - centre) / unit, order, seasonal, period, simple_differencing=bool(np.isfinite(values).all())
    )
    size = sum(counts.values())

    def deviance(parameters: Floats, natural: bool = True) -> float:
        if has_mean:
            model.ssm["obs_intercept", 0, 0] = parameters[size]
        value = -model.loglike(parameters[:size], transformed=natural) if size else -model.ssm.loglike()
        return value if math.isfinite(value) else 1e10

    with warnings.catch_warnings(action="ignore"):
        starts = [np.zeros(len(names))]
        if size and np.isfinite(guess := model.untransform_params(model.start_params)).all():
            starts.append(np.append(guess, [0] * has_mean))
        model.update(np.zeros(size))
        runs = [
            minimize(lambda p: deviance(p, False) / used, start, options={"gtol": 1e-6})
            for start in starts
            if len(names)
        ]
        free = min(runs, key=lambda run: round(run.fun, 8)).x if runs else np.empty(0)
        best = np.append(model.transform_params(free[:size]) if size else [], free[size:])
        curvature = approx_hess3(best, deviance, 1e-4) if names else np.empty((0, 0))
        # R reports the likelihood of the series itself, under a wide prior for the values before it.
        model = _state_space((values - centre) / unit - best[size:].sum(), order, seasonal, period)
        model.update(best[:size])
        filtered = model.ssm.filter()
        likelihood = filtered.llf_obs[lost:].sum() - used * math.log(unit)
    if not filtered.scale > 1e-20:
        raise DataError(f"{series.name} is constant after differencing, so there is nothing to estimate.")
    if names and not (np.linalg.eigvalsh(curvature) > 0).all():
        warn(
            "The likelihood has no clear peak, so the standard errors are unreliable. Try fewer terms, or a difference."
        )
    units = np.append(np.ones(size), [unit] * has_mean)
    errors = filtered.standardized_forecasts_error[0] * math.sqrt(filtered.scale) * unit
    return Arima(
        series=series,
        order=order,
        seasonal=seasonal,
        coefficients=pd.Series(best * units + np.append(np.zeros(size), [centre] * has_mean), names, dtype=float),
        var_coef=pd.DataFrame(np.linalg.pinv(curvature) * np.outer(units, units), names, names),
        sigma2=float(filtered.scale * unit**2),
        errors=np.where(np.isnan(values), np.nan, errors),
        likelihood=LogLik(likelihood, len(names) + 1, used),
    )
