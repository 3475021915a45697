"""Forecasts, and what the models of one series share."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, checked
from rlearn.arrays import Floats
from rlearn.errors import LimitError
from rlearn.models.linear.tables import LogLik
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import frame_layout, series_layout
from rlearn.timeseries.series import Series

if TYPE_CHECKING:
    from plotnine import ggplot

MAX_HORIZON = 10_000


@record
class Forecast(Report):
    """The future of a series.

    Attributes
    ----------
    mean
        The forecast for each future time.
    lower
        The lower end of its interval.
    upper
        The upper end.
    table
        Those three as columns.
    """

    table: pd.DataFrame
    level: float
    history: Series

    @classmethod
    def of(cls, history: Series, columns: Sequence[Floats], level: float) -> "Forecast":
        table = pd.DataFrame(np.column_stack(columns), history.future(len(columns[0])), ["mean", "lower", "upper"])
        return cls(table=table, level=level, history=history)

    @property
    def mean(self) -> pd.Series:
        return self.table["mean"]

    @property
    def lower(self) -> pd.Series:
        return self.table["lower"]

    @property
    def upper(self) -> pd.Series:
        return self.table["upper"]

    def tidy(self) -> pd.DataFrame:
        return self.table.reset_index()

    def blocks(self) -> Iterator[Block]:
        titles = ["Point Forecast", f"Lo {100 * self.level:g}", f"Hi {100 * self.level:g}"]
        yield frame_layout(self.table.set_axis(titles, axis=1).set_axis(self.table.index.astype(str)))

    def plot(self) -> "ggplot":
        """The past, and the forecast in its band."""
        from rlearn.plots.series import series_plot

        past = self.history.labelled(self.history.values).iloc[-max(200, 10 * len(self.table)) :]
        titles = {"title": f"Forecast, with its {self.level:.0%} interval", "y": self.history.name}
        return series_plot({"observed": past, "forecast": self.mean}, titles, band=self.table)


def check_horizon(h: int) -> None:
    if h > MAX_HORIZON:
        raise LimitError(f"A forecast may reach {MAX_HORIZON:,} steps ahead, not {h:,}.")


@record
class SeriesModel(Report):
    """A model of one series. A subclass supplies `blocks`, `refit` and `_ahead`.

    Attributes
    ----------
    coefficients
        The estimates, by name.
    errors
        Those of the one-step forecasts.
    """

    series: Series
    coefficients: pd.Series
    errors: Floats
    likelihood: LogLik

    def refit(self, series: Series) -> "SeriesModel":
        """The same form of model, estimated on another series."""
        raise NotImplementedError

    def _ahead(self, h: int, level: float) -> tuple[Floats, Floats, Floats]:
        raise NotImplementedError

    @checked
    def forecast(self, h: Count, level: Level = 0.95) -> Forecast:
        check_horizon(h)
        return Forecast.of(self.series, self._ahead(h, level), level)

    @checked
    def predict(self, newdata: None = None, *, n_ahead: Count = 1) -> pd.Series:  # noqa: ARG002 (a series has no new rows)
        """The next `n_ahead` values. `forecast` adds intervals."""
        return self.forecast(n_ahead).mean

    def coef(self) -> pd.Series:
        return self.coefficients

    def log_lik(self) -> LogLik:
        return self.likelihood

    def nobs(self) -> int:
        return int(self.likelihood.nobs)

    def residuals(self) -> pd.Series:
        return self.series.labelled(self.errors)

    def fitted(self) -> pd.Series:
        return self.series.labelled(self.series.values - self.errors)

    def summary(self) -> Report:
        """The printout, and the errors of the one-step forecasts."""
        errors = self.residuals()
        measures = pd.Series({"ME": errors.mean(), "RMSE": (errors**2).mean() ** 0.5, "MAE": errors.abs().mean()})
        return Text(content=(*self.blocks(), "\nTraining set error measures:", series_layout(measures, 5)))

    def tidy(self) -> pd.DataFrame:
        return self.coefficients.rename_axis("term").rename("estimate").reset_index()

    def glance(self) -> pd.DataFrame:
        fit = self.likelihood
        return pd.DataFrame([{"logLik": float(fit), "AIC": fit.aic(), "BIC": fit.bic(), "nobs": fit.nobs}])

    def augment(self, newdata: None = None) -> pd.DataFrame:  # noqa: ARG002
        return pd.DataFrame({self.series.name: self.series.values, ".fitted": self.fitted(), ".resid": self.errors})

    def plot(self) -> "ggplot":
        """The series, and its one-step forecasts."""
        return self.series.plot("One-step forecasts", {"fitted": self.fitted()})
