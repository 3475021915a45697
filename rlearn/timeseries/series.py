"""One evenly spaced series, from a column, a Series or a frame."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import Column, Data, Floats
from rlearn.core.call import data_label
from rlearn.describe.inputs import as_column, is_tabular, numbers
from rlearn.errors import ArgumentError, DataError, listing
from rlearn.formula.columns import as_frame
from rlearn.formula.times import clock_of, times_of

if TYPE_CHECKING:
    from plotnine import ggplot


@dataclass(frozen=True, eq=False)
class Series:
    """`values` are in order of time, with NaN in any gap. A season has `period` steps."""

    values: Floats
    times: pd.Index
    period: int
    name: str

    @classmethod
    def read(cls, x: "SeriesLike", period: int | None = None, least: int = 3) -> "Series":
        if isinstance(x, Series):
            return x
        data = as_frame(x, "x") if is_tabular(x) else as_column(x)
        times = times_of(data)
        if isinstance(data, pd.DataFrame):
            others = [name for name in data if times is None or name != times.name]
            if len(others) != 1:
                raise ArgumentError(f"x must have one column beside its times, but it has {listing(others) or 'none'}.")
            data = data[others[0]]
        name = str(data.name) if is_tabular(x) else data_label(x, "x")
        given = numbers(data, name)
        if np.isinf(given).any() or np.isfinite(given).sum() < least:
            raise DataError(f"{name} needs at least {least} values, and none may be infinite.")
        if times is None:
            return cls(given.copy(), pd.RangeIndex(1, len(given) + 1, name="time"), period or 1, name)
        clock = clock_of(times)
        values = np.full(clock.steps.max() + 1, np.nan)
        values[clock.steps] = given
        index = pd.Index(times).sort_values() if len(values) == len(given) else clock.at(np.arange(len(values)))
        return cls(values, index, period or _saved_period(data, index) or clock.period, name)

    def complete(self, method: str) -> Floats:
        absent = self.times[np.isnan(self.values)]
        if len(absent):
            problem = f"{method} needs every value, but {self.name} has none at {absent[0]}."
            raise DataError(f"{problem} Fill it in, or use arima.")
        return self.values

    def head(self, count: int) -> "Series":
        return Series(self.values[:count], self.times[:count], self.period, self.name)

    def future(self, count: int) -> pd.Index:
        return clock_of(self.times.to_series()).at(len(self.values) + np.arange(count))

    def labelled(self, values: Floats) -> pd.Series:
        return pd.Series(values, self.times, name=self.name)

    def plot(self, title: str, others: dict[str, pd.Series]) -> "ggplot":
        """The series, under other lines."""
        from rlearn.plots.series import series_plot

        return series_plot({"observed": self.labelled(self.values), **others}, {"title": title, "y": self.name})


SeriesLike: TypeAlias = Data | Column | Series


def _saved_period(data: pd.Series, times: pd.Index) -> int | None:
    """The frequency of a series that R saved, while its times are still that far apart."""
    frequency = data.attrs.get("frequency")
    if frequency is None or times.dtype.kind != "f" or not np.allclose(np.diff(times) * frequency, 1):
        return None
    return round(frequency) or None
