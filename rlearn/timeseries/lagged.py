"""Any regression on lagged values as a forecaster: each forecast is fed back in to make the next."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Data, Floats
from rlearn.core.model import SupervisedModel
from rlearn.errors import ArgumentError, DataError, collected_warnings, listing
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Replayer
from rlearn.formula.lags import lags_in
from rlearn.formula.times import times_of
from rlearn.formula.variables import as_vector
from rlearn.random.stream import private_stream, stream
from rlearn.syntax.nodes import Argument, Call, Name
from rlearn.timeseries.series import Series

_INVERSES: dict[str, Callable[[Floats], Floats]]
_INVERSES = {"log": np.exp, "log10": lambda y: 10**y, "log1p": np.expm1, "sqrt": np.square}
_PATHS = 400


class Lagged:
    """`column` is the series, and `reach` how many rows back the formula can look."""

    def __init__(self, model: Any) -> None:
        is_regression = isinstance(model, SupervisedModel) and model.task == "regression"
        lags = lags_in(model.training.request.formula.right) if is_regression else []
        if not lags:
            raise ArgumentError(
                'A forecast needs arima, ets, or a regression on lags, such as fit("y ~ lag(y, 1:12)", data).'
            )
        request, self.model = model.training.request, model
        match request.formula.left:
            case Name(name):
                self.column, self.inverse = name, np.asarray
            case Call(function, (Argument(_, Name(name)),)) if function in _INVERSES:
                self.column, self.inverse = name, _INVERSES[function]  # type: ignore[assignment]
            case _:
                raise ArgumentError(f"To forecast, the response must be a column, or its {listing(_INVERSES)}.")
        is_grouped = any(name == "by" for call in lags for name, _ in call.arguments)
        if request.data is None or self.column not in request.data or is_grouped:
            raise ArgumentError("To forecast, fit the model to a frame that holds one series.")
        positions = model.frame.positions
        self.data = request.data
        if positions is not None and "subset" in request.arguments:
            self.data = self.data.iloc[: positions.max() + 1]
        replayer = Replayer(self.data, model.frame.blueprint.memory)
        self.reach = 0
        for call in lags:
            steps = as_vector(replayer.value(call.arguments[1].value)) if len(call.arguments) > 1 else 1
            self.reach += int(np.max(steps))
        self.times = times_of(self.data)
        index = None if self.times is None else pd.Index(self.times, name="time")
        self.series = Series.read(pd.Series(self.data[self.column].array, index, name=self.column))

    def until(self, count: int) -> "Lagged":
        """Fitted again, to the first `count` rows alone."""
        arguments = self.model.training.request.arguments
        per_row = {name: arguments[name][:count] for name in ("weights", "offset") if np.ndim(arguments.get(name, 0))}
        with collected_warnings(), private_stream(1):
            return Lagged(self.model.update(data=self.data.iloc[:count], subset=None, **per_row))

    def _future(self, h: int, newdata: Data | None) -> pd.DataFrame:
        names = list(dict.fromkeys([self.column, *self.model.frame.blueprint.memory.inputs]))
        future = pd.DataFrame(index=range(h)) if newdata is None else as_frame(newdata, "newdata")
        future = future.reset_index(drop=True)
        if len(future) != h:
            raise DataError(f"newdata must have a row for each of the {h} steps, not {len(future)}.")
        future[self.column] = np.nan
        if self.times is not None and self.times.name not in future:
            future[self.times.name] = self.series.future(h)
        if absent := [name for name in names if name not in future]:
            raise DataError(f"The forecast needs the future values of {listing(absent)}. Give them as newdata.")
        return pd.concat([self.data[names].iloc[-self.reach :], future[names]], ignore_index=True)

    def paths(self, shocks: Floats, newdata: Data | None = None) -> Floats:
        """A path for each row of `shocks`, which are added to the predictions step by step."""
        count, h = shocks.shape
        rows = self._future(h, newdata)
        past = len(rows) - h
        paths = np.tile(rows[self.column].to_numpy(float, na_value=np.nan), (count, 1))
        for step in range(h):
            recent = rows.iloc[np.tile(np.arange(step, step + past + 1), count)]
            recent = recent.assign(**{self.column: paths[:, step : step + past + 1].ravel()})
            recent.attrs["simulated"] = True  # its times repeat, once for each path
            with collected_warnings():
                frame = self.model.frame.blueprint.frame(recent)
            positions = np.arange(len(recent)) if frame.positions is None else frame.positions
            kept = np.flatnonzero(positions % (past + 1) == past)
            if len(kept) < count:
                raise DataError(
                    f"The forecast needs the latest values of {self.column} and the predictors, and some are missing."
                )
            paths[:, past + step] = self.inverse(self.model.response_for(frame.take(kept)) + shocks[:, step])
        return paths[:, past:]

    def errors(self) -> Floats:
        """One-step errors on the last third of the series, by a fit to the rest. Residuals would be too small."""
        model, start = self.model, self.reach + 2 * (len(self.data) - self.reach) // 3
        if model.training.request.method.tuning.least_squares:
            return model.residuals().dropna().to_numpy() * np.sqrt(model.nobs() / max(model.df_residual, 1))
        earlier = self.until(min(start, len(self.data) - 2)).model
        errors = (earlier.truth_in(self.data) - earlier.predictions_for("response", self.data)).to_numpy()[start:]
        return errors[np.isfinite(errors)]

    def ahead(self, h: int, level: float, newdata: Data | None) -> tuple[Floats, Floats, Floats]:
        errors, random = self.errors(), stream(1)
        if not len(errors):
            raise DataError("The series is too short to measure the errors of its forecasts.")
        picks = random.positions(2 * len(errors), _PATHS * h, replace=True)
        shocks = np.append(errors, -errors)[picks].reshape(h, _PATHS).T
        paths = self.paths(np.vstack([np.zeros(h), shocks]), newdata)
        lower, upper = np.quantile(paths[1:], [(1 - level) / 2, (1 + level) / 2], axis=0)
        return paths[0], np.minimum(lower, paths[0]), np.maximum(upper, paths[0])
