"""The correlations of series with their own past and with each other, observed and in theory."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.core.r_list import RList
from rlearn.language.registry import Labels, stats
from rlearn.language.series import bound, span
from rlearn.language.values import Integer, RError, Vector, checked_length, matrix_of, text
from rlearn.r.forecasting.inputs import columns_of, forecast_package, one_series, period_of, spelling
from rlearn.r.graphics.layers import titles
from rlearn.r.session.state import device, invisible
from rlearn.r.statistics.series import as_ts
from rlearn.report.base import Block, record
from rlearn.report.layout import Grid, NamedVector
from rlearn.report.numbers import format_numbers, round_decimals

if TYPE_CHECKING:
    from plotnine import ggplot

_TITLES = {"correlation": "Autocorrelations", "covariance": "Autocovariances", "partial": "Partial autocorrelations"}
_EMPTY = Vector([])


def covariances(later: Floats, earlier: Floats, lag_max: int) -> Floats:
    """Of centred values, at each lag from 0. A pair with a missing value does not count."""
    from scipy import fft

    size = fft.next_fast_len(len(later) + lag_max, real=True)

    def sums(a: Floats, b: Floats) -> Floats:
        return fft.irfft(fft.rfft(a, size) * fft.rfft(b, size).conj(), size)[: lag_max + 1]

    pairs = np.rint(sums(np.isfinite(later) * 1.0, np.isfinite(earlier) * 1.0))
    return np.where(pairs > 0, sums(np.nan_to_num(later), np.nan_to_num(earlier)), np.nan) / (
        pairs + np.arange(lag_max + 1)
    )


def autocorrelations(values: Floats, lag_max: int) -> Floats:
    centred = values - np.nanmean(values)
    found = covariances(centred, centred, lag_max)
    return found / found[0]


def autoregressions(correlations: Floats) -> Floats:
    """Row k has the best autoregression of order k + 1, by Durbin and Levinson. The diagonal has the partials."""
    order = len(correlations) - 1
    table = np.zeros(checked_length(order * order)).reshape(order, order)
    ar = np.empty(0)
    for k in range(order):
        past = correlations[1 : k + 1]
        partial = (correlations[k + 1] - ar @ past[::-1]) / (correlations[0] - ar @ past)
        ar = np.append(ar - partial * ar[::-1], partial)
        table[k, : k + 1] = ar
    return table


@record
class Correlogram(RList):
    """`acf` and `lag` have a row for each lag, and a column and a page for each series."""

    CLASSES = "acf"

    def _pairs(self) -> Iterator[tuple[int, int, pd.Series]]:
        values, lags = self.parts["acf"].grid, self.parts["lag"].grid
        for page, column in np.ndindex(values.shape[1:]):
            yield column, page, pd.Series(values[:, column, page], lags[:, column, page])

    def blocks(self) -> Iterator[Block]:
        yield f"\n{_TITLES[self.parts['type']]} of series '{self.parts['series']}', by lag\n"
        values, lags = (self.parts[name].grid for name in ("acf", "lag"))
        cells = np.reshape(
            format_numbers(round_decimals(values, 3) if self.parts["type"] != "covariance" else values, 3), values.shape
        )
        labels = np.reshape(format_numbers(lags, 3), lags.shape)
        if values.shape[1] == 1:
            yield NamedVector(labels.ravel().tolist(), cells.ravel().tolist())
            return
        names = self.parts["snames"].words()
        for page, name in enumerate(names):
            columns = [list(map("{} ({})".format, cells[:, i, page], labels[:, i, page])) for i in range(len(names))]
            yield from (f", , {name}\n", Grid([""] * len(values), names, columns, left=range(len(names))), "")

    def plot(self) -> "ggplot":
        """A spike for each lag, and the band within which 95% of those of pure noise fall."""
        from rlearn.plots.series import spike_plot

        names = [self.parts["series"]] if self.parts["snames"] is None else self.parts["snames"].words()
        panels = {" & ".join(dict.fromkeys([names[i], names[j]])): spikes for i, j, spikes in self._pairs()}
        title = f"{_TITLES[self.parts['type']]} of {self.parts['series'] if len(panels) > 1 else names[0]}"
        band = None if self.parts["type"] == "covariance" else 1.96 / math.sqrt(self.parts["n.used"])
        return spike_plot(panels if len(panels) > 1 else panels[names[0]], band, title)


def _shown(parts: dict[str, Any], plot: bool, **named: Any) -> Any:
    result = Correlogram(parts=parts)
    if not plot:
        return result
    device().start(result.plot() + titles(**named))
    return invisible(result)


def _correlogram(
    x: Vector, lag_max: int | None, kind: str, na_action: Any, name: str, demean: bool = True
) -> dict[str, Any]:
    x = as_ts(x if na_action is None else na_action(x))
    columns = columns_of(x)
    if na_action is None and not np.isfinite(columns).all():
        raise RError("The series has missing values. To use the pairs that are there, give na.action = na.pass.")
    if x.rows < 2 or (lag_max is not None and lag_max < (kind == "partial")):
        raise RError("Correlations need at least two values, and a lag.max that is not negative.")
    count = len(columns)
    lag_max = min(max(int(10 * math.log10(x.rows / count)), 1) if lag_max is None else lag_max, x.rows - 1)
    centred = columns - np.nanmean(columns, axis=1, keepdims=True) if demean else columns
    values = np.array([[covariances(later, earlier, lag_max) for later in centred] for earlier in centred]).T
    if kind != "covariance":
        spreads = np.sqrt(np.diag(values[0]))
        values = np.clip(values / np.outer(spreads, spreads), -1, 1)
    signs = 1 - 2 * np.tri(count, k=-1)
    lags = np.arange(lag_max + 1)[:, None, None] * signs / span(x)[2]
    if kind == "partial":
        if count > 1:
            raise RError("Partial correlations are of one series at a time.")
        values, lags = np.diag(autoregressions(values.ravel()))[:, None, None], lags[1:]
    parts = {"acf": Vector(values, dim=values.shape), "type": kind, "n.used": Integer(x.rows)}
    names = None if x.axis(1) is None else text(x.axis(1))  # type: ignore[arg-type]
    return parts | {"lag": Vector(lags, dim=lags.shape), "series": name, "snames": names}


@stats("acf", shown="sometimes", spelled="all")
def acf(
    x: Any,
    lag_max: int | None = None,
    type: str = "correlation",
    plot: bool = True,
    na_action: Any = None,
    demean: bool = True,
    *,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    called: Labels = None,
) -> Any:
    kind = choose("type", type, _TITLES)
    return _shown(
        _correlogram(x, lag_max, kind, na_action, spelling(called), demean), plot, main=main, xlab=xlab, ylab=ylab
    )


@stats("pacf", shown="sometimes", spelled="all")
def pacf(
    x: Any,
    lag_max: int | None = None,
    plot: bool = True,
    na_action: Any = None,
    *,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    called: Labels = None,
) -> Any:
    return acf(x, lag_max, "partial", plot, na_action, main=main, xlab=xlab, ylab=ylab, called=called)


@stats("ccf", shown="sometimes", spelled="all")
def ccf(
    x: Any,
    y: Any,
    lag_max: int | None = None,
    type: str = "correlation",
    plot: bool = True,
    na_action: Any = None,
    *,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    called: Labels = None,
) -> Any:
    both = bound([("x", one_series(x, "ccf", False)), ("y", one_series(y, "ccf", False))], union=False)
    parts = _correlogram(both, lag_max, choose("type", type, ("correlation", "covariance")), na_action, "X")
    for name in ("acf", "lag"):
        line = np.concatenate([parts[name].grid[:0:-1, 1, 0], parts[name].grid[:, 0, 1]])
        parts[name] = Vector(line, dim=(len(line), 1, 1))
    parts["snames"] = text([" & ".join(called or "xy")])
    return _shown(parts, plot, main=main, xlab=xlab, ylab=ylab)


def in_steps(x: Any, lag_max: int | None, kind: str, name: str) -> dict[str, Any]:
    """The package forecast's correlogram, whose lags count steps and cover two seasons."""
    series = one_series(x, "Acf", complete=False)
    usual = max(int(10 * math.log10(series.rows)), 2 * period_of(series))
    return _correlogram(Vector(series.values), lag_max or usual, kind, lambda values: values, name)


@forecast_package("Acf", shown="sometimes", spelled="all")
def forecast_acf(
    x: Any,
    lag_max: int | None = None,
    type: str = "correlation",
    plot: bool = True,
    *,
    main: Any = None,
    called: Labels = None,
) -> Any:
    return _shown(in_steps(x, lag_max, choose("type", type, _TITLES), spelling(called)), plot, main=main)


@forecast_package("Pacf", shown="sometimes", spelled="all")
def forecast_pacf(
    x: Any, lag_max: int | None = None, plot: bool = True, *, main: Any = None, called: Labels = None
) -> Any:
    return forecast_acf(x, lag_max, "partial", plot, main=main, called=called)


def impulse_response(ar: Floats, ma: Floats, count: int) -> Floats:
    """The first weights, from that of lag 0, of the model as a moving average."""
    from scipy.signal import lfilter

    return lfilter([1, *ma], [1, *-ar], np.arange(checked_length(count)) == 0)


@stats("ARMAtoMA")
def arma_to_ma(ar: Vector = _EMPTY, ma: Vector = _EMPTY, lag_max: int = 0) -> Vector:
    if lag_max < 1:
        raise RError("ARMAtoMA needs a lag.max of 1 or more.")
    return Vector(impulse_response(ar.numbers(), ma.numbers(), lag_max + 1)[1:])


@stats("ARMAacf")
def arma_acf(ar: Vector = _EMPTY, ma: Vector = _EMPTY, lag_max: int | None = None, pacf: bool = False) -> Vector:
    """By the difference equations of Brockwell and Davis (1991), section 3.3."""
    from scipy.signal import lfilter, lfiltic

    if not ar.size and not ma.size:
        raise RError("ARMAacf needs ar or ma terms.")
    reach = max(ar.size, ma.size + 1)
    lag_max = reach if lag_max is None else lag_max
    left, right = np.append(1, -ar.numbers()), np.append(1, ma.numbers())
    weights = impulse_response(ar.numbers(), ma.numbers(), len(right))
    shocks = np.array([right[lag:] @ weights[: len(right[lag:])] for lag in range(reach + 1)])
    equations, lags = np.zeros((reach + 1, reach + 1)), np.arange(reach + 1)[:, None]
    np.add.at(equations, (lags, np.abs(lags - np.arange(len(left)))), left)
    first = np.linalg.solve(equations, shocks)
    later = np.zeros(checked_length(max(lag_max - reach, 0)))
    if ar.size and len(later):
        later = lfilter([1], left, later, zi=lfiltic([1], left, first[::-1]))[0]
    values = np.concatenate([first, later])[: lag_max + 1] / first[0]
    return Vector(np.diag(autoregressions(values))) if pacf else Vector(values, names=map(str, range(lag_max + 1)))


@stats("acf2AR")
def acf_to_ar(acf: Vector) -> Vector:
    orders = range(1, acf.size)
    return matrix_of(autoregressions(acf.numbers()), rows=[f"ar({k})" for k in orders], columns=[*map(str, orders)])
