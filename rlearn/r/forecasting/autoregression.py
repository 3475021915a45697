"""Autoregressions whose order is chosen by AIC: by Yule and Walker, by Burg (1975), and by least squares."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.core.model import call_block
from rlearn.core.r_list import RList
from rlearn.language.refusals import leading_value, refusal
from rlearn.language.registry import Labels, stats
from rlearn.language.series import span
from rlearn.language.values import Integer, RError, Vector, record_of
from rlearn.r.forecasting.filters import moving_sum
from rlearn.r.forecasting.forecasts import Forecasts, forecasts
from rlearn.r.forecasting.inputs import on_clock, one_series, spelling, steps_ahead
from rlearn.r.statistics.correlograms import autoregressions, covariances, impulse_response
from rlearn.report.base import Block, record
from rlearn.report.layout import NamedVector
from rlearn.report.numbers import format_number, format_numbers, round_decimals
from rlearn.report.settings import settings
from rlearn.syntax.nodes import Call


class _Fit(NamedTuple):
    """One order's terms, and the variance of its errors as the AIC uses it."""

    ar: Floats
    variance: float
    intercept: float = 0
    intercept_se: float = 0


def _yule_walker(y: Floats, most: int) -> list[_Fit]:
    found = covariances(y, y, most)
    table = autoregressions(found)
    variances = found[0] * np.cumprod([1, *(1 - np.diag(table) ** 2)])
    return [_Fit(table[order - 1, :order], float(variances[order])) for order in range(most + 1)]


def _burg(y: Floats, most: int) -> list[_Fit]:
    fits, forward, backward = [_Fit(np.empty(0), float(np.mean(y**2)))], y, y
    for _ in range(most):
        forward, backward = forward[1:], backward[:-1]
        partial = float(2 * forward @ backward / (forward @ forward + backward @ backward))
        forward, backward = forward - partial * backward, backward - partial * forward
        ar = fits[-1].ar
        fits.append(_Fit(np.append(ar - partial * ar[::-1], partial), fits[-1].variance * (1 - partial**2)))
    return fits


def _least_squares(y: Floats, most: int, has_intercept: bool) -> list[_Fit]:
    fits = []
    for order in range(min(most, (len(y) - 2) // 2) + 1):
        lagged = [y[order - lag : len(y) - lag] for lag in range(1, order + 1)]
        design = np.column_stack([np.full(len(y) - order, float(has_intercept)), *lagged])
        inverse = np.linalg.pinv(design)
        terms = inverse @ y[order:]
        variance = float(np.mean((y[order:] - design @ terms) ** 2))
        fits.append(_Fit(terms[1:], variance, terms[0], math.sqrt(variance * inverse[0] @ inverse[0])))
    return fits


@record
class Autoregression(RList):
    CLASSES = "ar"
    LACKING = "call asy.var.coef asy.se.coef"
    PREDICT_FORMALS = "n_ahead se_fit"

    x: Vector
    fit: _Fit
    call: str = "ar(x = x)"

    def blocks(self) -> Iterator[Block]:
        digits, ar = settings.fewer_digits(), self.fit.ar
        yield call_block(self.call)
        if len(ar):
            cells = format_numbers(round_decimals(ar, digits))
            yield from ("Coefficients:", NamedVector([str(lag + 1) for lag in range(len(ar))], cells, 2))
        if self.fit.intercept_se:
            intercept, error = (format_number(figure, digits) for figure in self.fit[2:])
            yield f"\nIntercept: {intercept} ({error}) "
        yield f"\nOrder selected {len(ar)}  sigma^2 estimated as  {format_number(self.parts['var.pred'], digits)}"

    def observed(self) -> Vector:
        return self.x

    def coef(self) -> Vector:
        return self.parts["ar"]

    def residuals(self) -> Vector:
        return self.parts["resid"]

    def fitted(self) -> Vector:
        return on_clock(self.x, self.x.values - self.residuals().values)

    def _ahead(self, x: Vector, h: int) -> tuple[Floats, Floats]:
        ar, mean = self.fit.ar, self.parts["x.mean"]
        path = np.append(x.values - mean, np.empty(h))
        for step in range(x.rows, len(path)):
            path[step] = path[step - len(ar) : step] @ ar[::-1] + self.fit.intercept
        weights = impulse_response(ar, np.empty(0), h)
        return path[x.rows :] + mean, np.sqrt(self.parts["var.pred"] * np.cumsum(weights**2))

    def predicted(self, second: Any = None, /, n_ahead: int = 1, se_fit: bool = True) -> Any:
        x = self.x if second is None else one_series(second, "predict")
        if x.rows < len(self.fit.ar):
            raise RError(f"The model needs the last {len(self.fit.ar)} values of a series.")
        mean, spread = (on_clock(x, part, x.rows) for part in self._ahead(x, steps_ahead(n_ahead)))
        return record_of({"pred": mean, "se": spread}) if se_fit else mean

    def forecast(self, h: int, level: Vector) -> Forecasts:
        about = {"method": f"AR({len(self.fit.ar)})", "model": self, "series": self.parts["series"]}
        return forecasts(self.x, self.residuals().values, *self._ahead(self.x, h), level, **about)


@refusal("ar ar.ols")
def _several_series(call: Call, _: Any) -> str | None:
    x = leading_value(call, "x")
    if isinstance(x, Call) and x.function in ("ts.union", "ts.intersect", "cbind"):
        joined = [value for name, value in x.arguments if name != "dframe"]
        return "several series at once" if len(joined) > 1 else None
    return None


@stats("ar", spelled="every")
def ar(
    x: Any,
    aic: bool = True,
    order_max: int | None = None,
    method: str = "yule-walker",
    *,
    demean: bool = True,
    called: Labels = None,
) -> Autoregression:
    series, way = one_series(x, "ar"), choose("method", method, ("yule-walker", "yw", "burg", "ols"))
    count, mean = series.rows, float(series.values.mean()) if demean else 0.0
    most = min(count - 1, int(10 * math.log10(count))) if order_max is None else order_max
    if not 1 <= most < count or not np.ptp(series.values):
        raise RError("ar needs a series that varies, and an order.max of 1 or more that is below its length.")
    y = series.values - mean
    fits = _least_squares(y, most, demean) if way == "ols" else (_burg if way == "burg" else _yule_walker)(y, most)
    if not aic and len(fits) <= most:
        raise RError(f"The series is too short for least squares of order {most}.")
    criteria = count * np.log([fit.variance for fit in fits]) + 2 * np.arange(len(fits))
    order = int(criteria.argmin()) if aic else most
    fit, title = fits[order], {"burg": "Burg", "ols": "Unconstrained LS"}.get(way, "Yule-Walker")
    parts = {
        "order": Integer(order),
        "ar": Vector(fit.ar, dim=(order, 1, 1)) if way == "ols" else Vector(fit.ar),
        "var.pred": fit.variance * count / (count - order - 1) if title == "Yule-Walker" else fit.variance,
        "x.mean": mean,
        "aic": Vector(criteria - criteria.min(), names=map(str, range(len(fits)))),
        "n.used": Integer(count),
        "n.obs": Integer(count),
        "order.max": most,
        "partialacf": None if way == "ols" else Vector([each.ar[-1] for each in fits[1:]], dim=(most, 1, 1)),
        "resid": on_clock(series, moving_sum(y, np.append(1, -fit.ar), 0) - fit.intercept),
        "method": title,
        "series": spelling(called).removeprefix("x = "),
        "frequency": span(series)[2],
    }
    if way == "ols":
        parts["x.intercept"] = fit.intercept
    return Autoregression(parts=parts, x=series, fit=fit, call=f"ar({', '.join(called or ['x = x'])})")


@stats("ar.ols", spelled="every")
def ar_ols(
    x: Any, aic: bool = True, order_max: int | None = None, *, demean: bool = True, called: Labels = None
) -> Any:
    model = ar(x, aic, order_max, "ols", demean=demean, called=called)
    return replace(model, call=model.call.replace("ar(", "ar.ols(", 1))
