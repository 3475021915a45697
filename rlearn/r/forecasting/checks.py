"""Tests for serial correlation and for unit roots."""

import math
from typing import Any

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.errors import warn
from rlearn.language.registry import Labels, package, stats
from rlearn.language.values import RError
from rlearn.r.forecasting.inputs import one_series, spelling
from rlearn.r.statistics.correlograms import autocorrelations

tseries = package("tseries", spelled="all")

# Percentiles of the Dickey-Fuller statistic with a trend, by the length of the series (Fuller, 1976, table 8.5.2).
_LENGTHS = (25, 50, 100, 250, 500, 100_000)
_PERCENTILES = {
    0.01: (-4.38, -4.15, -4.04, -3.99, -3.98, -3.96),
    0.025: (-3.95, -3.80, -3.73, -3.69, -3.68, -3.66),
    0.05: (-3.60, -3.50, -3.45, -3.43, -3.42, -3.41),
    0.1: (-3.24, -3.18, -3.15, -3.13, -3.13, -3.12),
    0.9: (-1.14, -1.19, -1.22, -1.23, -1.24, -1.25),
    0.95: (-0.80, -0.87, -0.90, -0.92, -0.93, -0.94),
    0.975: (-0.50, -0.58, -0.62, -0.64, -0.65, -0.66),
    0.99: (-0.15, -0.24, -0.28, -0.31, -0.32, -0.33),
}
# Critical values at 10%, 5%, 2.5% and 1% (Kwiatkowski, Phillips, Schmidt and Shin, 1992, table 1).
_KPSS = {"Level": (0.347, 0.463, 0.574, 0.739), "Trend": (0.119, 0.146, 0.176, 0.216)}


def reported(method: str, name: str, p: float, figures: dict[str, float], alternative: str | None = None) -> Any:
    from rlearn.describe.hypotheses.result import HypothesisTest

    return HypothesisTest(method=method, data_name=name, p_value=float(p), figures=figures, alternative=alternative)


def portmanteau(values: Floats, lag: int, df: float, is_ljung: bool = True) -> tuple[float, float]:
    """The statistic of Ljung and Box (1978), or of Box and Pierce (1970), and its p-value."""
    from scipy.special import chdtr

    count = int(np.isfinite(values).sum())
    if not 1 <= lag < count:
        raise RError(f"lag must be from 1 to {count - 1:,}.")
    weights = (count + 2) / (count - np.arange(1, lag + 1)) if is_ljung else 1
    statistic = count * float(np.sum(weights * autocorrelations(values, lag)[1:] ** 2))
    return statistic, 1 - chdtr(df, statistic)


@stats("Box.test", spelled="all")
def box_test(x: Any, lag: int = 1, type: str = "Box-Pierce", fitdf: int = 0, *, called: Labels = None) -> Any:
    is_ljung = choose("type", type, ("Box-Pierce", "Ljung-Box")) == "Ljung-Box"
    statistic, p = portmanteau(one_series(x, "Box.test", complete=False).values, lag, lag - fitdf, is_ljung)
    method = "Box-Ljung test" if is_ljung else "Box-Pierce test"
    return reported(method, spelling(called), p, {"X-squared": statistic, "df": lag - fitdf})


def _from_table(statistic: float, critical: Any, shares: Any) -> float:
    if not critical[0] <= statistic <= critical[-1]:
        warn("The statistic lies beyond the table, so the p-value is only a bound.")
    return float(np.interp(statistic, critical, shares))


def _dickey_fuller_p(statistic: float, count: int) -> float:
    return _from_table(statistic, [np.interp(count, _LENGTHS, row) for row in _PERCENTILES.values()], [*_PERCENTILES])


def _unit_root_fit(y: Floats, lags: int) -> tuple[float, float, Floats]:
    """Changes on the last level, a trend and earlier changes: the level's t and standard error, and the errors."""
    changes = np.diff(y)
    count = len(changes) - lags
    if lags < 0 or count <= lags + 3 or not np.ptp(changes):
        raise RError("The series is too short for so many lags, or its changes are constant.")
    earlier = [changes[lags - lag : -lag] for lag in range(1, lags + 1)]
    design = np.column_stack([y[lags:-1] - y.mean(), np.ones(count), np.arange(count), *earlier])
    inverse = np.linalg.pinv(design)
    errors = changes[lags:] - design @ (inverse @ changes[lags:])
    standard_error = math.sqrt(errors @ errors / (count - lags - 3) * inverse[0] @ inverse[0])
    return float(inverse[0] @ changes[lags:]) / standard_error, standard_error, errors


@tseries("adf.test")
def adf_test(x: Any, alternative: str = "stationary", k: int | None = None, *, called: Labels = None) -> Any:
    """Said and Dickey (1984)."""
    y, side = one_series(x, "adf.test").values, choose("alternative", alternative, ("stationary", "explosive"))
    lags = int((len(y) - 1) ** (1 / 3)) if k is None else k
    statistic = _unit_root_fit(y, lags)[0]
    p = _dickey_fuller_p(statistic, len(y) - 1)
    figures = {"Dickey-Fuller": statistic, "Lag order": lags}
    return reported(
        "Augmented Dickey-Fuller Test", spelling(called), p if side == "stationary" else 1 - p, figures, side
    )


def _truncation(count: int, is_short: bool) -> int:
    return int((4 if is_short else 12) * (count / 100) ** 0.25)


@stats("PP.test", spelled="all")
def phillips_perron(x: Any, lshort: bool = True, *, called: Labels = None) -> Any:
    """Phillips and Perron (1988)."""
    from rlearn.timeseries.order_search import long_run_variance

    t, standard_error, errors = _unit_root_fit(one_series(x, "PP.test").values, 0)
    count = len(errors)
    lags = _truncation(count, lshort)
    short, long = long_run_variance(errors, 0), long_run_variance(errors, lags)
    spread = standard_error / math.sqrt(errors @ errors / (count - 3))
    statistic = math.sqrt(short / long) * t - (long - short) * count * spread / (2 * math.sqrt(long))
    figures = {"Dickey-Fuller": statistic, "Truncation lag parameter": lags}
    return reported("Phillips-Perron Unit Root Test", spelling(called), _dickey_fuller_p(statistic, count), figures)


@tseries("kpss.test")
def kpss_test(x: Any, null: str = "Level", lshort: bool = True, *, called: Labels = None) -> Any:
    from rlearn.timeseries.order_search import kpss_statistic

    y, kind = one_series(x, "kpss.test").values, choose("null", null, _KPSS)
    steps, lags = np.arange(len(y)), _truncation(len(y), lshort)
    if len(y) <= lags + 1 or not np.ptp(y):
        raise RError("The series is constant, or too short.")
    statistic = kpss_statistic(y - np.polyval(np.polyfit(steps, y, int(kind == "Trend")), steps), lags)
    p = _from_table(statistic, _KPSS[kind], (0.1, 0.05, 0.025, 0.01))
    figures = {f"KPSS {kind}": statistic, "Truncation lag parameter": lags}
    return reported(f"KPSS Test for {kind} Stationarity", spelling(called), p, figures)
