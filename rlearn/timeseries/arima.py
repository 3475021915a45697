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
from rlearn.engines.arma import Method, Orders, estimate
from rlearn.errors import ArgumentError, DataError, LimitError, warn
from rlearn.models.linear.tables import LogLik
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout
from rlearn.report.numbers import format_number, round_decimals
from rlearn.report.settings import settings
from rlearn.timeseries.base import SeriesModel
from rlearn.timeseries.series import Series, SeriesLike

MAX_STATES = 400
NO_PEAK = "The likelihood has no clear peak, so the standard errors are unreliable. Try fewer terms, or a difference."


@record
class Arima(SeriesModel):
    """An ARIMA model, fitted by maximum likelihood.

    Attributes
    ----------
    sigma2
        The variance of the innovations.
    var_coef
        The covariance of the coefficients.
    loglik
        The log-likelihood.
    aic
        The AIC, smaller for better. Compare only models with the same differencing.
    """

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
        yield from coefficient_blocks(self.coefficients, self.var_coef)
        yield self.fit_line()

    def fit_line(self) -> str:
        sigma2 = format_number(self.sigma2, settings.fewer_digits())
        loglik, aic = (format_number(round(figure, 2)) for figure in (self.loglik, self.aic))
        return f"\nsigma^2 estimated as {sigma2}:  log likelihood = {loglik},  aic = {aic}"

    def refit(self, series: Series) -> "Arima":
        return arima(series, self.order, self.seasonal, include_mean="intercept" in self.coefficients)

    def _ahead(self, h: int, level: float) -> tuple[Floats, Floats, Floats]:
        from scipy.special import ndtri

        form = Orders(self.order, self.seasonal, self.series.period)
        path = form.filtered(self.series.values, self.coefficients.to_numpy(), ahead=h)
        middle, margin = path.forecasts[-h:], np.sqrt(self.sigma2 * path.variances[-h:]) * ndtri((1 + level) / 2)
        return middle, middle - margin, middle + margin


def coefficient_blocks(coefficients: pd.Series, covariance: pd.DataFrame) -> Iterator[Block]:
    """The coefficients above their standard errors, which are 0 for those that were fixed."""
    if len(coefficients):
        errors = pd.Series(covariance.to_numpy().diagonal(), covariance.index) ** 0.5
        table = round_decimals(
            [coefficients, errors.reindex(coefficients.index, fill_value=0)], settings.fewer_digits()
        )
        yield "Coefficients:"
        yield frame_layout(pd.DataFrame(table, ["", "s.e."], coefficients.index), gap=2)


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
    """An ARIMA model, which explains a series by its own past values and past errors.

    Differences remove a trend or a season first. `acf` and `pacf` suggest the orders. Missing
    values and gaps are allowed.

    Parameters
    ----------
    order : three ints
        (p, d, q): the number of past values, of differences, and of past errors.
    seasonal : three ints
        (P, D, Q): the same, at lags of whole seasons.
    include_mean
        Whether to estimate a mean. A differenced series gets none.

    Returns
    -------
    Arima
        `forecast` continues the series. Its `residuals` should show no autocorrelation.

    Notes
    -----
    In R: `arima`.

    See Also
    --------
    forecast : Gives the next values.
    acf, pacf : Help to choose the orders.
    ets : Chooses its own form.

    Examples
    --------
    >>> coef(arima(data("Nile"), (1, 1, 1))).round(2).to_dict()
    {'ar1': 0.25, 'ma1': -0.87}
    """
    series = Series.read(x, period)
    form = form_of(order, seasonal, series.period)
    has_mean = include_mean and len(form.differencing) == 1
    model, is_peak = fit_arima(series, form, pd.DataFrame({"intercept": 1.0} if has_mean else {}, series.times))
    if not is_peak:
        warn(NO_PEAK)
    return model


def form_of(order: ArrayLike, seasonal: ArrayLike, period: int) -> Orders:
    form = Orders(_orders(order, "order"), _orders(seasonal, "seasonal"), period)
    if any(form.seasonal) and period < 2:
        raise ArgumentError("A seasonal model needs the number of steps in a season. Give period=.")
    p, d, q = np.add(form.order, np.multiply(period, form.seasonal))
    if d + max(p, q) > MAX_STATES:
        raise LimitError(f"The model reaches back more than {MAX_STATES} steps.")
    return form


def _check_estimable(series: Series, form: Orders, regressors: Floats, spare: int) -> None:
    values = series.values
    if spare <= 1 or not np.nanstd(values):
        raise DataError(f"{series.name} is constant, or has too few values for this model.")
    differences = np.convolve(values, form.differencing, "valid")
    differences = differences[np.isfinite(differences)]
    if len(differences) and np.abs(differences).max() <= 1e-10 * np.nanstd(values):
        raise DataError(f"{series.name} is constant after differencing, so there is nothing to estimate.")
    if not np.isfinite(regressors).all():
        raise DataError("The regressors have missing values.")
    changes = [np.convolve(column, form.differencing, "valid") for column in regressors.T]
    if changes and np.linalg.matrix_rank(changes) < len(changes):
        raise DataError("A regressor is a combination of the others, or differencing removes it.")


def fit_arima(
    series: Series, form: Orders, regressors: pd.DataFrame, method: Method = "CSS-ML", fixed: Floats | None = None
) -> tuple[Arima, bool]:
    """A regression with ARIMA errors, and whether the search found a clear peak."""
    counts = {"ar": form.order[0], "ma": form.order[2], "sar": form.seasonal[0], "sma": form.seasonal[2]}
    names = pd.Index([*(f"{kind}{i + 1}" for kind, count in counts.items() for i in range(count)), *regressors])
    if fixed is not None and len(fixed) != len(names):
        raise ArgumentError(f"fixed needs a value or NA for each of: {', '.join(names)}.")
    free = names if fixed is None else names[np.isnan(fixed)]
    values = series.complete("The method CSS") if method == "CSS" else series.values
    x = regressors.to_numpy(float)
    used = int(np.isfinite(values).sum()) - len(form.differencing) + 1
    _check_estimable(series, form, x, used - len(free))
    with warnings.catch_warnings(action="ignore"):
        found = estimate(values, form, x, method, fixed)
        terms, slopes = np.split(found.parameters, [form.terms])
        errors, sigma2, misfit = _errors(values - x @ slopes, form, terms, method)
    model = Arima(
        series=series,
        order=form.order,
        seasonal=form.seasonal,
        coefficients=pd.Series(found.parameters, names, dtype=float),
        var_coef=pd.DataFrame(found.covariance / used, free, free),
        sigma2=sigma2,
        errors=errors,
        likelihood=LogLik(-used * (misfit + (1 + math.log(2 * math.pi)) / 2), len(free) + 1, used),
    )
    return model, found.is_peak


def _errors(y: Floats, form: Orders, terms: Floats, method: Method) -> tuple[Floats, float, float]:
    """The standardised errors, their variance, and the misfit."""
    if method == "CSS":
        errors = form.conditional_errors(y, terms)
        sigma2 = float(np.mean(errors**2))
        return np.pad(errors, (len(y) - len(errors), 0)), sigma2, float(np.log(sigma2)) / 2
    innovations = form.filtered(y, terms)
    return innovations.errors / np.sqrt(innovations.variances), *innovations.profile()
