"""Exponential smoothing, on statsmodels."""

import itertools
import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Floats
from rlearn.errors import ArgumentError, DataError
from rlearn.models.linear.tables import LogLik
from rlearn.report.base import Block, record
from rlearn.report.layout import series_layout
from rlearn.timeseries.base import SeriesModel
from rlearn.timeseries.series import Series, SeriesLike

_KINDS = {"N": None, "A": "add", "M": "mul"}
_NAMES = {"smoothing_level": "alpha", "smoothing_trend": "beta", "smoothing_seasonal": "gamma", "damping_trend": "phi"}
_LONGEST_SEASON, _PATHS = 24, 5_000


@record
class Smoothing(SeriesModel):
    """An exponential smoothing. `parameters` holds all that was estimated.

    Attributes
    ----------
    components
        The letters of the error, trend and season.
    damped
        Whether the trend flattens out.
    """

    components: str
    damped: bool
    parameters: Floats

    @property
    def method(self) -> str:
        error, trend, season = tuple(self.components)
        return f"ETS({error},{trend}{'d' if self.damped else ''},{season})"

    def blocks(self) -> Iterator[Block]:
        yield f"{self.method} for {self.series.name}\n\n  Smoothing parameters:"
        yield from (f"    {name} = {value:.4f}" for name, value in self.coefficients.items())
        yield from ("", series_layout(self.glance().iloc[0][["AIC", "BIC"]]))

    def refit(self, series: Series) -> "Smoothing":
        return ets(series, self.components, damped=self.damped)

    def states(self) -> tuple[dict[str, Floats], Floats]:
        """The level `l`, slope `b` and season `s1` from before the first value; and the seasons of the year before."""
        fit, unit = _model(self.series, self.components, self.damped).smooth(self.parameters), _unit(self.series)
        states = {"l": np.append(fit.initial_level, fit.level) * unit}
        if self.components[1] != "N":
            states["b"] = np.append(fit.initial_trend, fit.slope) * unit
        if self.components[2] == "N":
            return states, np.empty(0)
        period = self.series.period
        seasons = np.append(fit.initial_seasonal, fit.season)
        centre = seasons[:period].mean()
        if self.components[2] == "A":
            states["l"] += centre * unit
            seasons = (seasons - centre) * unit
        else:
            states = {name: values * centre for name, values in states.items()}
            seasons = seasons / centre
        return states | {"s1": seasons[period - 1 :]}, seasons[:period]

    def _ahead(self, h: int, level: float) -> tuple[Floats, Floats, Floats]:
        unit, count = _unit(self.series), len(self.series.values)
        fit = _model(self.series, self.components, self.damped).smooth(self.parameters)
        noise = np.random.default_rng(0).normal(0, np.sqrt(fit.scale), (h, _PATHS))
        options = {"simulate_repetitions": _PATHS, "random_errors": noise} if "M" in self.components else {}
        table = fit.get_prediction(count, count + h - 1, **options).summary_frame(1 - level) * unit
        return table["mean"].to_numpy(), table["pi_lower"].to_numpy(), table["pi_upper"].to_numpy()


def _unit(series: Series) -> float:
    """The optimiser does best on values near 1."""
    return float(np.abs(series.values).mean())


def _model(series: Series, components: str, damped: bool) -> Any:
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    error, trend, season = (_KINDS[letter] for letter in components)
    values = pd.Series(series.values / _unit(series))
    return ETSModel(values, error, trend, damped, season, series.period if season else None)


def _likelihood(fit: Any, series: Series) -> LogLik:
    """Without its constant, as in Hyndman et al. (2008) and the forecast package. One seasonal state is not free."""
    count = len(series.values)
    constant = count / 2 * (np.log(2 * np.pi / count) + 1)
    return LogLik(fit.llf + constant - count * np.log(_unit(series)), fit.df_model - fit.model.has_seasonal, count)


def corrected_aic(likelihood: LogLik) -> float:
    spare = likelihood.nobs - likelihood.df - 1
    if spare <= 0 or np.isnan(likelihood.aic()):
        return np.inf
    return likelihood.aic() + 2 * likelihood.df * (likelihood.df + 1) / spare


@checked
def ets(x: SeriesLike, model: str = "ZZZ", *, damped: bool | None = None, period: Count | None = None) -> Smoothing:
    """Exponential smoothing, which forecasts from a level, a trend and a season.

    Each is updated as values arrive, so that recent ones count most. By default it tries the forms,
    and keeps the one with the best AICc.

    Parameters
    ----------
    model
        Three letters, for the error, the trend and the season: N for none, A for additive, M for
        multiplicative, or Z to choose. "ANN" is simple smoothing, and "AAA" is Holt and Winters'
        method.
    damped
        Whether the trend flattens out in the future. By default AICc decides.

    Returns
    -------
    Smoothing
        `forecast` continues the series.

    Notes
    -----
    In R: `ets`, of the forecast package.

    See Also
    --------
    forecast : Gives the next values.
    arima : Models the autocorrelations instead.

    Examples
    --------
    >>> ets(data("Nile"), "ANN").coefficients.round(2).to_dict()
    {'alpha': 0.25}
    """
    return search(Series.read(x, period, least=10), model, damped, {})


def _fit(model: Any, fixed: dict[str, float]) -> Any:
    held = {name: fixed[short] for name, short in _NAMES.items() if short in fixed and name in model.param_names}
    try:
        return model.fit_constrained(held, disp=False) if held else model.fit(disp=False)
    except ValueError as error:
        raise ArgumentError(f"The smoothing parameters are out of range: {error}") from error


def search(series: Series, model: str, damped: bool | None, fixed: dict[str, float]) -> Smoothing:
    """The best of the forms that `model` allows. `fixed` may hold alpha, beta, gamma and phi."""
    if not re.fullmatch("[AMZ][NAZ][NAMZ]", model):
        raise ArgumentError('model must be three letters, such as "ANN": error A or M, trend N or A, season N, A or M.')
    values = series.complete("ets")
    seasonal = 1 < series.period <= min(_LONGEST_SEASON, len(values) // 2)
    choices = (options if letter == "Z" else letter for letter, options in zip(model, ("AM", "NA", "NAM"), strict=True))
    forms = [
        (form, damping)
        for form in map("".join, itertools.product(*choices))
        for damping in ((False, True) if damped is None else (damped,))
        if ("M" not in form or values.min() > 0) and (seasonal or form[2] == "N") and (form[1] == "A" or not damping)
        if form[::2] != "AM" or model[::2] == "AM"  # an unstable pair, unless it is asked for
    ]
    if not forms or not np.ptp(values):
        raise DataError(
            f"No such model suits {series.name}. It must vary, M needs positive values, and a season needs a "
            f"period from 2 to {_LONGEST_SEASON}."
        )
    with warnings.catch_warnings(action="ignore"):
        fits = {form: _fit(_model(series, *form), fixed) for form in forms}
    likelihoods = {form: _likelihood(fit, series) for form, fit in fits.items()}
    components, damping = min(forms, key=lambda form: corrected_aic(likelihoods[form]))
    fit = fits[components, damping]
    estimates = pd.Series(np.asarray(fit.params), _model(series, components, damping).param_names)
    return Smoothing(
        series=series,
        components=components,
        damped=damping,
        parameters=np.asarray(fit.params),
        coefficients=estimates[estimates.index.isin(_NAMES)].rename(_NAMES),
        errors=values - fit.fittedvalues.to_numpy() * _unit(series),
        likelihood=likelihoods[components, damping],
    )
