"""ARIMA models as the packages stats and forecast show them."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.core.model import call_block
from rlearn.core.r_list import RList
from rlearn.core.r_values import from_rlearn
from rlearn.errors import warn
from rlearn.language.host import host
from rlearn.language.indexing import field
from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.registry import Labels, stats
from rlearn.language.values import NA, Integer, RError, Vector, record_of, vec
from rlearn.r.forecasting.forecasts import Forecasts, accuracy, forecasts
from rlearn.r.forecasting.inputs import (
    forecast_package,
    lines_of,
    on_clock,
    one_series,
    period_of,
    spelling,
    steps_ahead,
)
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.numbers import format_number
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.engines.arma import Orders

Regressors: TypeAlias = Annotated[Any, "labelled"]
_NONE = Vector([0, 0, 0])


@record
class ArimaFit(RList):
    """`fit` is rlearn's estimate, `regressors` has any mean and drift too, and `sigma2` is what forecasts use."""

    CLASSES = "Arima"
    LACKING = "mask call code n.cond model"
    PREDICT_FORMALS = "newxreg se_fit"

    fit: Any
    x: Vector
    form: Any
    regressors: pd.DataFrame
    is_conditional: bool
    is_peak: bool

    def blocks(self) -> Iterator[Block]:
        from rlearn.timeseries.arima import coefficient_blocks

        seasonal = f", seasonal = c{self.form.seasonal}" if any(self.form.seasonal) else ""
        yield call_block(f"arima(x = {self.parts['series']}, order = c{self.form.order}{seasonal})")
        yield from coefficient_blocks(self.fit.coefficients, self.fit.var_coef)
        if self.is_conditional:
            sigma2 = format_number(self.fit.sigma2, settings.fewer_digits())
            yield f"\nsigma^2 estimated as {sigma2}:  part log likelihood = {_rounded(self.fit.loglik)}"
        else:
            yield self.fit.fit_line()

    def summary(self) -> Report:
        return Text(content=(*self.blocks(), "\nTraining set error measures:", *host.lines(accuracy(self))))

    @property
    def formula(self) -> str:
        """What a table of several models calls one that has no name."""
        seasonal = f", c{self.form.seasonal}" if any(self.form.seasonal) else ""
        return f"arima({self.parts['series']}, c{self.form.order}{seasonal})"

    def observed(self) -> Vector:
        return self.x

    def fitted(self) -> Vector:
        return on_clock(self.x, self.x.values - self.fit.errors)

    def log_lik(self) -> Any:
        if self.is_conditional:
            raise RError('A fit by method = "CSS" has no full likelihood.')
        return self.fit.log_lik()

    def nobs(self) -> int:
        return self.fit.nobs()

    def vcov(self) -> pd.DataFrame:
        return self.fit.var_coef

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        from rlearn.models.linear.inference import wald_intervals

        estimates = self.fit.coefficients[self.fit.var_coef.index]
        wanted = vec(parm)
        names = wanted.words() if wanted.is_textual else self.fit.coefficients.index[wanted.values.astype(int) - 1]
        return wald_intervals(estimates, np.sqrt(np.diag(self.fit.var_coef)), None if parm is None else names, level)

    def plot(self) -> "ggplot":
        from rlearn.plots.series import series_plot

        lines = lines_of(self.x, "observed") | lines_of(self.fitted(), "fitted")
        return series_plot(lines, {"title": self.title(), "x": "Time", "y": self.parts["series"]})

    def title(self) -> str:
        name = "ARIMA({},{},{})".format(*self.form.order)
        if any(self.form.seasonal):
            name += "({},{},{})[{}]".format(*self.form.seasonal, self.form.period)
        if set(self.regressors) - {"intercept", "drift"}:
            return f"Regression with {name} errors"
        if "drift" in self.regressors:
            return f"{name} with drift"
        if "intercept" in self.regressors:
            return f"{name} with non-zero mean"
        return name if len(self.form.differencing) > 1 else f"{name} with zero mean"

    def _future(self, h: int | None, xreg: Any) -> Floats:
        """The regressors' values ahead. Without `h`, as many as `xreg` has."""
        given = [name for name in self.regressors if name not in ("intercept", "drift")]
        table = np.empty((h or 0, 0)) if xreg is None else as_numeric_matrix(xreg).grid
        if table.shape[1] != len(given) or len(table) != (h or len(table)):
            raise RError(f"The future needs a row for each step ahead, with the model's {len(given)} regressors.")
        future = pd.DataFrame(table, columns=given).assign(intercept=1, drift=self.x.rows + 1 + np.arange(len(table)))
        return future[self.regressors.columns].to_numpy(float)

    def _ahead(self, h: int | None, xreg: Any) -> tuple[Floats, Floats]:
        future = self._future(h, xreg)
        terms, slopes = np.split(self.fit.coefficients.to_numpy(), [self.form.terms])
        path = self.form.filtered(self.x.values - self.regressors.to_numpy(float) @ slopes, terms, ahead=len(future))
        ahead = slice(self.x.rows, None)
        return path.forecasts[ahead] + future @ slopes, np.sqrt(self.parts["sigma2"] * path.variances[ahead])

    def predicted(self, second: Any = None, /, n_ahead: int = 1, newxreg: Any = None, se_fit: bool = True) -> Any:
        h = steps_ahead(float(second or n_ahead))
        mean, spread = (on_clock(self.x, part, self.x.rows) for part in self._ahead(h, newxreg))
        return record_of({"pred": mean, "se": spread}) if se_fit else mean

    def forecast(self, h: int | None, level: Vector, xreg: Any = None) -> Forecasts:
        about = {"method": self.title(), "model": self, "series": self.parts["series"]}
        return forecasts(self.x, self.fit.errors, *self._ahead(h, xreg), level, **about)


@record
class ForecastArimaFit(ArimaFit):
    """The package forecast's version, whose variance allows for the estimated terms."""

    CLASSES = "fc_model forecast_ARIMA ARIMA Arima"

    def blocks(self) -> Iterator[Block]:
        from rlearn.timeseries.arima import coefficient_blocks

        yield f"Series: {self.parts['series']} \n{self.title()} \n"
        names = {"intercept": "mean"} if list(self.regressors) == ["intercept"] else {}
        yield from coefficient_blocks(self.fit.coefficients.rename(names), self.fit.var_coef.rename(names))
        sigma2 = format_number(self.parts["sigma2"], settings.fewer_digits())
        yield f"\nsigma^2 = {sigma2}:  log likelihood = {_rounded(self.fit.loglik)}"
        if not self.is_conditional:
            yield "AIC={}   AICc={}   BIC={}".format(*(_rounded(self.parts[name]) for name in ("aic", "aicc", "bic")))


def _rounded(figure: float) -> str:
    return format_number(round(figure, 2))


def _form(x: Vector, order: Vector, seasonal: Any) -> "Orders":
    from rlearn.timeseries.arima import form_of

    period = None
    if vec(seasonal).kind == "list":
        seasonal, period = field(seasonal, "order"), field(seasonal, "period")
    steps = period_of(x) if period is None or vec(period).missing().any() else int(vec(period))
    return form_of(order.numbers(), vec(seasonal).numbers(), steps)


def regressors_of(x: Vector, xreg: Any, label: str, *, mean: bool = False, drift: bool = False) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    if mean:
        columns["intercept"] = np.ones(x.rows)
    if drift:
        columns["drift"] = np.arange(1.0, x.rows + 1)
    if xreg is not None:
        table = as_numeric_matrix(xreg)
        if table.rows != x.rows:
            raise RError(f"xreg has {table.rows:,} rows, but the series has {x.rows:,}.")
        count = table.grid.shape[1]
        numbered = [label] if count == 1 else [f"{label}{i + 1}" for i in range(count)]
        columns.update(zip(numbered if table.axis(1) is None else table.axis(1), table.grid.T, strict=True))  # type: ignore[arg-type]
    return pd.DataFrame(columns, range(x.rows))


def fitted_arima(
    kind: type[ArimaFit], x: Vector, name: str, form: "Orders", regressors: pd.DataFrame, method: str, fixed: Any = None
) -> ArimaFit:
    from rlearn.timeseries.arima import fit_arima
    from rlearn.timeseries.series import Series

    way: Any = choose("method", method, ("CSS-ML", "ML", "CSS"))
    series = Series(x.values, pd.RangeIndex(1, x.rows + 1), form.period, name)
    fit, is_peak = fit_arima(series, form, regressors, way, None if fixed is None else vec(fixed).numbers())
    counts = [*form.order[::2], *form.seasonal[::2], form.period, form.order[1], form.seasonal[1]]
    parts = {
        "coef": Vector(fit.coefficients.to_numpy(), names=fit.coefficients.index),
        "sigma2": fit.sigma2,
        "var.coef": from_rlearn(fit.var_coef) if len(fit.var_coef) else Vector([]),
        "loglik": fit.loglik,
        "aic": NA if way == "CSS" else fit.aic,
        "arma": Vector(counts, "integer"),
        "residuals": on_clock(x, fit.errors),
        "series": name,
        "nobs": Integer(fit.nobs()),
    }
    if kind is ForecastArimaFit:
        size, used = fit.likelihood.df, fit.nobs()
        parts["sigma2"] = float(np.nansum(fit.errors**2)) / (used - size + 1)
        parts["aicc"] = fit.aic + 2 * size * (size + 1) / (used - size - 1) if used > size + 1 else math.inf
        parts |= {"bic": fit.likelihood.bic(), "x": x, "fitted": on_clock(x, x.values - fit.errors)}
    return kind(
        parts=parts, fit=fit, x=x, form=form, regressors=regressors, is_conditional=way == "CSS", is_peak=is_peak
    )


def _checked(model: ArimaFit) -> ArimaFit:
    from rlearn.timeseries.arima import NO_PEAK

    if not model.is_peak:
        warn(NO_PEAK)
    return model


@stats("arima", spelled="all")
def arima(
    x: Any,
    order: Vector = _NONE,
    seasonal: Any = _NONE,
    xreg: Regressors = None,
    include_mean: bool = True,
    *,
    fixed: Any = None,
    method: str = "CSS-ML",
    called: Labels = None,
) -> ArimaFit:
    series = one_series(x, "arima", complete=False)
    form = _form(series, order, seasonal)
    has_mean = include_mean and len(form.differencing) == 1
    regressors = regressors_of(series, xreg, called[-1] if called else "xreg", mean=has_mean)
    return _checked(fitted_arima(ArimaFit, series, spelling(called), form, regressors, method, fixed))


@forecast_package("Arima", spelled="all")
def forecast_arima(
    y: Any,
    order: Vector = _NONE,
    seasonal: Any = _NONE,
    xreg: Any = None,
    include_mean: bool = True,
    include_drift: bool = False,
    include_constant: bool | None = None,
    *,
    method: str = "CSS-ML",
    fixed: Any = None,
    called: Labels = None,
) -> ArimaFit:
    x = one_series(y, "Arima", complete=False)
    form = _form(x, order, seasonal)
    differences = form.order[1] + form.seasonal[1]
    if include_constant is not None:
        include_mean, include_drift = include_constant, include_constant and differences == 1
    if include_drift and differences > 1:
        warn("No drift is fitted after two or more differences.")
    has_mean, has_drift = include_mean and not differences, include_drift and differences < 2
    regressors = regressors_of(x, xreg, "xreg", mean=has_mean, drift=has_drift)
    return _checked(fitted_arima(ForecastArimaFit, x, spelling(called), form, regressors, method, fixed))


@forecast_package("arimaorder")
def arimaorder(object: Any) -> Vector:
    if not isinstance(object, ArimaFit):
        raise RError("arimaorder needs an ARIMA model.")
    orders = dict(zip("pdq", object.form.order, strict=True))
    if any(object.form.seasonal):
        orders |= dict(zip("PDQ", object.form.seasonal, strict=True)) | {"Frequency": object.form.period}
    return Vector(list(orders.values()), "integer", names=list(orders))
