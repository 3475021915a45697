"""The package forecast's choice of an ARIMA model."""

import math
from typing import Any

import numpy as np

from rlearn.arguments import choose
from rlearn.errors import RlearnError
from rlearn.language.registry import Labels
from rlearn.language.values import RError, Vector
from rlearn.r.forecasting.arima import ArimaFit, ForecastArimaFit, fitted_arima, regressors_of
from rlearn.r.forecasting.inputs import (
    forecast_package,
    one_series,
    period_of,
    spelling,
)
from rlearn.report.base import record


def _differences(
    x: Vector, xreg: Any, period: int, d: int | None, seasonal_d: int | None, max_d: int
) -> tuple[int, int]:
    from rlearn.timeseries import order_search

    values = x.values
    if xreg is not None:
        design = regressors_of(x, xreg, "xreg", mean=True).to_numpy()
        values = values - design @ np.linalg.lstsq(design, values)[0]
    if seasonal_d is None or period == 1:
        seasonal_d = order_search.seasonal_differences_needed(values, period)
    for _ in range(seasonal_d):
        values = values[period:] - values[:-period]
    return order_search.differences_needed(values, max_d) if d is None else d, seasonal_d


@record
class _Search:
    """The models of one series with the differences settled."""

    x: Vector
    name: str
    xreg: Any
    period: int
    differences: tuple[int, int]
    criterion: str

    def fit(self, model: Any, method: str) -> ArimaFit | None:
        """None for a model that cannot be fitted or trusted."""
        from rlearn.timeseries.arima import form_of
        from rlearn.timeseries.order_search import is_near_unit_root

        d, seasonal_d = self.differences
        form = form_of((model.ar, d, model.ma), (model.seasonal_ar, seasonal_d, model.seasonal_ma), self.period)
        constant = {"drift" if d + seasonal_d else "mean": model.has_constant}
        regressors = regressors_of(self.x, self.xreg, "xreg", **constant)
        try:
            found = fitted_arima(ForecastArimaFit, self.x, self.name, form, regressors, method)
        except (RlearnError, np.linalg.LinAlgError):
            return None
        terms = found.fit.coefficients.to_numpy()[: form.terms]
        is_unsound = is_near_unit_root(form, terms) or (np.diag(found.fit.var_coef) < 0).any()
        return None if is_unsound else found

    def score(self, model: Any, method: str) -> float:
        found = self.fit(model, method)
        if found is None:
            return math.inf
        return found.fit.aic if self.criterion == "aic" else found.parts[self.criterion]


@forecast_package("auto.arima", spelled="all")
def auto_arima(
    y: Any,
    d: int | None = None,
    D: int | None = None,
    max_p: int = 5,
    max_q: int = 5,
    max_P: int = 2,
    max_Q: int = 2,
    *,
    max_order: int = 5,
    max_d: int = 2,
    stationary: bool = False,
    seasonal: bool = True,
    ic: str = "aicc",
    stepwise: bool = True,
    approximation: bool | None = None,
    xreg: Any = None,
    allowdrift: bool = True,
    allowmean: bool = True,
    called: Labels = None,
) -> ArimaFit:
    from rlearn.timeseries import order_search

    x = one_series(y, "auto.arima")
    period = period_of(x) if seasonal else 1
    d, seasonal_d = (0, 0) if stationary else _differences(x, xreg, period, d, D, max_d)
    search = _Search(
        x=x,
        name=spelling(called),
        xreg=xreg,
        period=period,
        differences=(d, seasonal_d),
        criterion=choose("ic", ic, ("aicc", "aic", "bic")),
    )
    seasonal_sizes = np.minimum([max_P, max_Q], x.rows // 3 // period if period > 1 else 0)
    sizes = np.minimum([max_p, max_q], x.rows // 3)
    sizes = np.where(seasonal_sizes > 0, np.minimum(sizes, period - 1), sizes)
    may_have_constant = {0: allowmean, 1: allowdrift}.get(d + seasonal_d, False)
    largest = order_search.Candidate._make([*sizes.tolist(), *seasonal_sizes.tolist(), may_have_constant])
    if approximation is None:
        approximation = x.rows > 150 or period_of(x) > 12

    def score(model: Any) -> float:
        return search.score(model, "CSS" if approximation else "CSS-ML")

    scores = order_search.stepwise(score, largest) if stepwise else order_search.exhaustive(score, largest, max_order)
    for model in sorted(scores, key=scores.__getitem__):
        best = search.fit(model, "CSS-ML")
        if best is not None:
            return best
    raise RError(f"No ARIMA model suits {spelling(called)}.")


@forecast_package("ndiffs")
def ndiffs(x: Vector, *, max_d: int = 2) -> int:
    from rlearn.timeseries.order_search import differences_needed

    return differences_needed(x.numbers()[~x.missing()], max_d)


@forecast_package("nsdiffs")
def nsdiffs(x: Any) -> int:
    from rlearn.timeseries.order_search import seasonal_differences_needed

    series = one_series(x, "nsdiffs")
    if period_of(series) == 1:
        raise RError("nsdiffs needs a seasonal series.")
    return seasonal_differences_needed(series.values, period_of(series))
