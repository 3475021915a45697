"""The charts of time series, and of a model's errors."""

from typing import Any

import numpy as np

from rlearn.arguments import choose
from rlearn.core.r_list import RList
from rlearn.errors import warn
from rlearn.language.factors import to_factor
from rlearn.language.registry import Labels, items, package
from rlearn.language.series import SEASONS, bound, cycle, is_series, times
from rlearn.language.values import RError, Vector, vec
from rlearn.r.forecasting.arima import ArimaFit
from rlearn.r.forecasting.checks import portmanteau, reported
from rlearn.r.forecasting.inputs import forecast_package, lines_of, one_series, period_of, spelling
from rlearn.r.forecasting.seasons import Loess, stacked
from rlearn.r.graphics.axes import axes, first_given
from rlearn.r.graphics.layers import columns_marks, marks, titles
from rlearn.r.session.state import device, invisible
from rlearn.r.statistics.correlograms import Correlogram, in_steps
from rlearn.r.statistics.series import as_ts

chart = package("stats", shown="no", draws=True, spelled="all")


@chart("plot.ts")
def plot_ts(
    x: Any,
    *,
    plot_type: str = "multiple",
    type: Any = "l",
    col: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
    pch: Any = 1,
    xlim: Any = None,
    ylim: Any = None,
    log: str = "",
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    called: Labels = None,
) -> None:
    series, name = as_ts(x), spelling(called, "")
    if series.size > series.rows and choose("plot.type", plot_type, ("multiple", "single")) == "multiple":
        return device().start(
            stacked(lines_of(series, name), name) + titles(main=main, xlab=xlab, ylab=ylab), finished=True
        )
    across, up = Vector(times(series)), series.but(classes=(), extras={})
    layers = columns_marks(across, up, first_given(type, "l"), lty, lwd, pch, first_given(col, 1))
    named = {"main": main, "xlab": first_given(xlab, "Time"), "ylab": first_given(ylab, name)}
    return axes(across, up, xlim, ylim, layers, log, **named)


@chart("ts.plot", spelled="none")
def ts_plot(
    *series: Any,
    gpars: Vector | None = None,
    type: Any = "l",
    col: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
    pch: Any = 1,
    xlim: Any = None,
    ylim: Any = None,
    log: str = "",
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
) -> None:
    style = {"type": type, "col": col, "lty": lty, "lwd": lwd, "pch": pch, "xlim": xlim, "ylim": ylim, "log": log}
    style |= {"main": main, "xlab": xlab, "ylab": ylab}
    given = dict(vec(gpars).pairs())
    if unknown := [name for name in given if name not in style]:
        warn(f"ts.plot leaves out these settings of gpars: {', '.join(unknown)}.")
    style |= {name: value for name, value in given.items() if name in style}
    plot_ts(bound([(name, as_ts(part)) for name, part in items(series, {})]), plot_type="single", **style)


@chart("monthplot")
def monthplot(
    x: Any,
    *,
    choice: str = "seasonal",
    phase: Vector | None = None,
    type: str = "l",
    main: Any = None,
    xlab: Any = "",
    ylab: Any = None,
    called: Labels = None,
) -> None:
    """Each phase's values side by side, about their mean."""
    import plotnine as p9

    name = spelling(called)
    if isinstance(x, Loess):
        name = choose("choice", choice, ("seasonal", "trend", "remainder"))
        x = x.x.but(lines_of(x.parts["time.series"])[name].to_numpy())
    series = one_series(x, "monthplot", complete=False)
    groups = to_factor(Vector((cycle(series) if phase is None else phase).numbers()))
    codes, phases = groups.coded()[0], groups.levels or ()
    across, layers = codes + 1 + np.linspace(-0.45, 0.45, series.rows), []
    for code in range(len(phases)):
        places, values = across[codes == code], series.values[codes == code]
        layers += marks(Vector(places), Vector(values), type, 1)
        layers += marks(Vector(places[[0, -1]]), Vector(np.full(2, np.nanmean(values))), "l", 2)
    axes(Vector(across), Vector(series.values), None, None, layers, main=main, xlab=xlab, ylab=first_given(ylab, name))
    labels = SEASONS.get(len(phases)) if phase is None else None
    device().add(p9.scale_x_continuous(breaks=range(1, len(phases) + 1), labels=labels or list(phases)))


@chart("lag.plot")
def lag_plot(x: Any, lags: int = 1, *, set_lags: Vector | None = None, main: Any = None, called: Labels = None) -> None:
    from rlearn.plots.series import lag_scatter_plot

    steps = range(1, lags + 1) if set_lags is None else set_lags.numbers().astype(int).tolist()
    picture = lag_scatter_plot(lines_of(as_ts(x), spelling(called)), steps)
    device().start(picture + titles(main=main), finished=True)


@chart("cpgram")
def cpgram(ts: Any, taper: float = 0.1, main: Any = None, *, called: Labels = None) -> None:
    """The cumulative periodogram, and the band that holds that of pure noise 95% of the time."""
    from scipy.signal.windows import tukey

    series = one_series(ts, "cpgram", complete=False)
    values = series.values[~series.missing()]
    power = np.abs(np.fft.rfft((values - values.mean()) * tukey(len(values), 2 * taper))) ** 2
    power[0] = 0
    frequencies = Vector(np.fft.rfftfreq(len(values), 1 / period_of(series)))
    shares, reach = Vector(power.cumsum() / power.sum()), 1.358 / (len(power) ** 0.5 + 0.12 + 0.11 / len(power) ** 0.5)
    layers, highest = marks(frequencies, shares, "s", 1), frequencies.values[-1]
    for across, up in (([0, 1 - reach], [reach, 1]), ([reach, 1], [0, 1 - reach])):
        layers += marks(Vector(np.multiply(across, highest)), Vector(up), "l", "blue", lty=2)
    title = first_given(main, f"Series: {spelling(called)}")
    axes(frequencies, shares, None, None, layers, main=title, xlab="frequency", ylab="")


def _draw_errors(errors: Vector, title: str) -> None:
    plot_ts(errors, main=title, ylab="")
    device().start(Correlogram(parts=in_steps(errors, None, "correlation", "the residuals")).plot())


@chart("tsdiag", spelled="none")
def tsdiag(object: Any, gof_lag: int = 10) -> None:
    if not isinstance(object, ArimaFit):
        raise RError("tsdiag needs an ARIMA model.")
    errors = object.residuals()
    _draw_errors(errors.but(errors.values / object.parts["sigma2"] ** 0.5), "Standardized residuals")
    lags = range(1, gof_lag + 1)
    across, p = Vector(lags), Vector([portmanteau(errors.values, lag, lag)[1] for lag in lags])
    layers = marks(across, p, "p", 1) + marks(Vector([1, gof_lag]), Vector([0.05, 0.05]), "l", "blue", lty=2)
    axes(across, p, None, Vector([0, 1]), layers, main="p values for Ljung-Box statistic", xlab="lag", ylab="p value")


@forecast_package("checkresiduals", shown="no")
def checkresiduals(object: Any, lag: int | None = None, *, plot: bool = True) -> Any:
    is_model = isinstance(object, RList)
    errors = one_series(object.residuals() if is_model else object, "checkresiduals", complete=False)
    model = object.parts.get("model", object) if is_model else None
    spent = model.form.terms if isinstance(model, ArimaFit) else 0
    name = "Residuals"
    if isinstance(model, ArimaFit) or (is_model and "mean" in object.parts):
        name += f" from {object.parts.get('method') or object.title()}"
    if lag is None:
        usual = 2 * period_of(errors) if period_of(errors) > 1 else 10
        lag = max(spent + 3, min(usual, round(errors.rows / 5)))
    if plot:
        _draw_errors(errors, name)
    statistic, p = portmanteau(errors.values, lag, lag - spent)
    test = reported("Ljung-Box test", name, p, {"Q*": statistic, "df": lag - spent})
    print(f"{test!r}\nModel df: {spent}.   Total lags used: {lag}\n")
    return invisible(test)


@forecast_package("autoplot", spelled="all", draws=True)
def autoplot(
    object: Any, *, main: Any = None, xlab: Any = None, ylab: Any = None, facets: bool = False, called: Labels = None
) -> Any:
    """A ggplot, to which a script may add."""
    from rlearn.plots.series import series_plot

    if is_series(object):
        name, lines = spelling(called), lines_of(object, spelling(called))
        picture = stacked(lines, name) if facets else series_plot(lines, {"x": "Time", "y": name})
    elif hasattr(type(object), "plot"):
        picture = object.plot()
    else:
        raise RError("autoplot needs a time series, a forecast or a model.")
    return picture + titles(main=main, xlab=xlab, ylab=ylab)


@forecast_package("ggAcf", spelled="all")
def gg_acf(x: Any, lag_max: int | None = None, *, called: Labels = None) -> Any:
    return Correlogram(parts=in_steps(x, lag_max, "correlation", spelling(called))).plot()


@forecast_package("ggPacf", spelled="all")
def gg_pacf(x: Any, lag_max: int | None = None, *, called: Labels = None) -> Any:
    return Correlogram(parts=in_steps(x, lag_max, "partial", spelling(called))).plot()
