"""What the penalised models share: a path, and coefficients and predictions at any lambda."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arrays import Column, Data, Floats, Integers
from rlearn.core.model import SupervisedModel, missing_note
from rlearn.core.request import call_text
from rlearn.errors import ArgumentError, counted
from rlearn.formula.frame import ModelFrame
from rlearn.models.penalised.setup import Lambdas, non_negative, solve_path, with_offset
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_number, format_numbers

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.engines.elastic_net import Options, Path


@record
class PenalisedSummary(Report):
    """The model at one lambda. `coefficients` has a column for each linear predictor."""

    heading: tuple[str, ...]
    lambda_: float
    coefficients: pd.DataFrame
    df: int
    dev_ratio: float

    def coef(self) -> pd.DataFrame:
        return self.coefficients

    def blocks(self) -> Iterator[Block]:
        table = self.coefficients
        yield from self.heading
        yield f"\nCoefficients at lambda = {format_number(self.lambda_, 4)} (a dot is zero):"
        cells = [np.where(column == 0, ".", format_numbers(column, 4)).tolist() for column in table.to_numpy().T]
        yield Grid(list(table.index), list(table.columns), cells, gap=2)
        yield f"\nNonzero: {self.df} of {counted(len(table) - 1, 'predictor')}"
        yield f"Deviance explained: {100 * self.dev_ratio:.2f}%"


@record
class PenalisedModel(SupervisedModel):
    """A model with an elastic-net penalty. Wherever `s` is taken, it is one lambda or several."""

    r_default_type = "link"

    path: "Path"
    options: "Options"

    @property
    def family(self) -> str:
        return self.options.family

    @property
    def alpha(self) -> float:
        return self.options.alpha

    @property
    def _default_lambda(self) -> float:
        """The lambda for results that need just one."""
        return float(self.path.lambdas[-1])

    def _predicted_s(self) -> float | None:
        """The `s` of `predict` when none is given, if it is not that of `coef`."""
        return None

    def _lambdas(self, s: Lambdas) -> Floats:
        if isinstance(s, str):
            raise ArgumentError(f"s must be a number here, not {s!r}. Named lambdas come from cv_glmnet().")
        return np.array([self._default_lambda]) if s is None else non_negative(s, "s")

    def _at(self, lambdas: Floats) -> Floats:
        return self.path.at(lambdas)

    def _at_one(self, s: Lambdas) -> tuple[float, Floats]:
        if len(lambdas := self._lambdas(s)) > 1:
            raise ArgumentError("s must be a single lambda here.")
        return float(lambdas[0]), self._at(lambdas)[0]

    def _selection(self, s: Lambdas) -> tuple[Floats, list[str]]:
        """The coefficients that `coef` and `predict` use, and R's label for each lambda."""
        lambdas = self._lambdas(s)
        return self._at(lambdas), [f"s={cell}" for cell in format_numbers(lambdas)]

    @property
    def _names(self) -> list[str]:
        names = self.frame.blueprint.design("predictors").names
        return [name.replace("`", "") for name in names] if self.training.request.from_xy else names

    @property
    def _title(self) -> str:
        return {0: "Ridge", 1: "Lasso"}.get(self.alpha, f"Elastic net (alpha = {self.alpha:g})")  # type: ignore[call-overload]

    def _call_line(self, function: str | None = None) -> str:
        return f"\nCall:  {' '.join(call_text(self.training.request.call(function)).splitlines())} \n"

    def _by_class(self, results: list[Any], single: bool) -> Any:
        """One result for each linear predictor: the only one, a column for each class, or a dict of them."""
        if self.family != "multinomial":
            return results[0]
        named = dict(zip(self.classes.levels, results, strict=True))
        return pd.concat(named, axis=1) if single else named

    def _solutions(self, s: Lambdas, exact: bool) -> tuple[Floats, list[str]]:
        """The selection; if `exact`, from a path that is solved again with `s` among its lambdas."""
        found, labels = self._selection(s)
        if exact and s is not None:
            self.training.require_rows()
            wanted = self._lambdas(s)
            lambdas = np.union1d(self.path.lambdas, wanted)[::-1]
            found = solve_path(self.training, replace(self.options, lambdas=lambdas)).at(wanted)
        return found, labels

    def coef(self, s: Lambdas = None, *, exact: bool = False) -> Any:
        """A Series for one lambda, or a column for each. A multinomial has a column, or a dict entry, per class.

        With `exact`, the model is fitted again at `s`, not interpolated between the lambdas of its path.
        """
        found, labels = self._solutions(s, exact)
        tables = [pd.DataFrame(part, ["(Intercept)", *self._names], labels) for part in found.transpose(1, 2, 0)]
        single = len(labels) == 1
        return self._by_class([table.iloc[:, 0] for table in tables] if single else tables, single)

    def _link(self, frame: ModelFrame, coefficients: Floats) -> Floats:
        from rlearn.engines.elastic_net import linear_predictors

        runs = frame.chunks(frame.blueprint.design("predictors"))
        parts = [linear_predictors(chunk, coefficients) for _, chunk in runs]
        link = np.concatenate(parts) if parts else np.empty((0, *coefficients.shape[:2]))
        return link if frame.offset is None else link + frame.offset[:, None, None]

    def _means(self, frame: ModelFrame, coefficients: Floats) -> Floats:
        from rlearn.engines.elastic_net import means

        return means(self._link(frame, coefficients), self.options.family)

    def path_for(self, frame: ModelFrame, values: Any) -> list[Floats]:
        """What `response_for` or `probabilities_for` would give at each lambda, in the order given, from one path."""
        found = self._means(frame, self._at(self._lambdas(values))).swapaxes(0, 1)
        return list(found[:, :, 0] if self.task == "regression" else found)

    def response_for(self, frame: ModelFrame) -> Floats:
        return self.path_for(frame, None)[0]

    probabilities_for = response_for

    def _frame_with(self, newdata: Data | None, newoffset: Column | None) -> ModelFrame:
        """The rows to predict, with `newoffset` in place of the model's own offset."""
        blueprint = self.frame.blueprint
        if newoffset is None:
            if newdata is not None and None in blueprint.offsets.values():
                raise ArgumentError(
                    "The model's offset was given as numbers, so give those of the new rows as newoffset."
                )
            return self.frame_for(newdata)
        if not blueprint.offsets:
            raise ArgumentError("newoffset is for a model that was fitted with an offset.")
        bare = self.training.with_frame(replace(self.frame, blueprint=replace(blueprint, offsets={})))
        return with_offset(replace(self, training=bare).frame_for(newdata), newoffset)

    def predict(  # type: ignore[override]
        self,
        newdata: Data | None = None,
        s: Lambdas = None,
        type: str | None = None,
        *,
        newx: Data | None = None,
        newoffset: Column | None = None,
        exact: bool = False,
    ) -> Any:
        """Predictions at `s`, shaped as by `coef`, and with its `exact`. `newx` is R's name for `newdata`.

        `type` is "link" (R's default), "response", "class", "prob", "coefficients", or "nonzero" for the 0-based
        positions of the predictors in the model. `newoffset` holds the offsets of the new rows.
        """
        if newx is not None and newdata is not None:
            raise ArgumentError("newx and newdata are the same thing. Give only one.")
        newdata = newdata if newx is None else newx
        s = self._predicted_s() if s is None else s
        type = self._prediction_type(type, "link", "response", "coefficients", "nonzero")
        if type == "coefficients":
            return self.coef(s, exact=exact)
        found, labels = self._solutions(s, exact)
        single = len(labels) == 1
        if type == "nonzero":
            positions = [np.flatnonzero(part[:, 1:].any(axis=0)) for part in found]
            return positions[0] if single else dict(zip(labels, positions, strict=True))
        frame = self._frame_with(newdata, newoffset)
        values = self._link(frame, found) if type == "link" else self._means(frame, found)
        if type == "class":
            columns = [self.classes.label(frame, codes, newdata) for codes in values.argmax(axis=2).T]
            return columns[0] if single else pd.concat(columns, axis=1, keys=labels)
        if type != "prob" and self.family != "multinomial":
            return frame.label(values[:, 0, -1]) if single else frame.label(values[:, :, -1], labels)
        if single:
            return frame.label(values[:, 0], self.classes.levels)
        return {level: frame.label(values[:, :, k], labels) for k, level in enumerate(self.classes.levels)}

    def importance(self, s: Lambdas = None) -> pd.Series:
        """The absolute coefficients of the standardised predictors, summed over classes, largest first."""
        sizes = np.abs(self._at_one(s)[1][:, 1:]).sum(axis=0) * self.path.spread
        return pd.Series(sizes, self._names, name="importance").sort_values(ascending=False, kind="stable")

    def _dev_ratio_at(self, value: float) -> float:
        return float(np.interp(-value, -self.path.lambdas, self.path.dev_ratio))

    def _heading(self) -> Iterator[str]:
        yield self._call_line()
        yield f"{self._title}, {self.family} family, {counted(self.nobs(), 'observation')}"
        if self.frame.n_missing:
            yield f"({missing_note(self.frame.n_missing)})"
        if self.family == "binomial":
            yield f"The coefficients are for the log odds that {self.frame.terms.response} is {self.classes.levels[1]}"

    def summary(self, s: Lambdas = None) -> PenalisedSummary:
        """The coefficients and the fit at one lambda: by default the chosen one or, of a path, the smallest."""
        value, found = self._at_one(s)
        columns = self.classes.levels if self.family == "multinomial" else ["Estimate"]
        return PenalisedSummary(
            heading=tuple(self._heading()),
            lambda_=value,
            coefficients=pd.DataFrame(found.T, ["(Intercept)", *self._names], columns),
            df=int(variables_in(found[None])[0]),
            dev_ratio=self._dev_ratio_at(value),
        )

    def tidy(self, return_zeros: bool = False) -> pd.DataFrame:
        """A row for each coefficient at each lambda, under broom's names."""
        path = self.path
        found = path.coefficients.transpose(1, 2, 0)
        predictor, term, step = np.nonzero((found != 0) | return_zeros)
        columns = {"class": np.array(self.classes.levels)[predictor]} if self.family == "multinomial" else {}
        columns |= {"term": np.array(["(Intercept)", *self._names])[term], "step": step + 1}
        columns |= {"estimate": found[predictor, term, step], "lambda": path.lambdas[step]}
        return pd.DataFrame(columns | {"dev.ratio": path.dev_ratio[step]})

    def _path_plot(self, path: "Path", xvar: str, label: bool, marked: float | None = None) -> "ggplot":
        from rlearn.plots.penalised import path_plot

        slopes = path.coefficients[:, :, 1:]
        if xvar == "lambda":
            along, name = log_lambdas(path.lambdas), "log(lambda)"
        elif xvar == "norm":
            along, name = np.abs(slopes).sum(axis=(1, 2)), "L1 norm"
        else:
            along, name = path.dev_ratio, "Fraction of deviance explained"
        panels = self.classes.levels if self.family == "multinomial" else None
        mark = float(np.log(marked)) if marked else None
        return path_plot(along, slopes, self._names, panels, name, f"{self._title} path", label, mark)


def variables_in(coefficients: Floats) -> Integers:
    """For each lambda, how many predictors have a coefficient in some class."""
    return np.count_nonzero(coefficients[:, :, 1:].any(axis=1), axis=1)


def log_lambdas(lambdas: Floats) -> Floats:
    """Logarithms for a plot's axis, on which a lambda of zero has no place."""
    if np.count_nonzero(lambdas) < 2:
        raise ArgumentError("A plot along lambda needs at least two lambdas above 0. Fit without lambda_.")
    return np.log(np.where(lambdas > 0, lambdas, np.nan))
