"""A regression on components, as `pcr` and `plsr` return it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, choose
from rlearn.arrays import Data, Floats
from rlearn.core.method import ByDoor
from rlearn.core.model import SupervisedModel
from rlearn.core.request import call_text
from rlearn.describe.inputs import numeric_frame
from rlearn.engines.latent import Components
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.evaluate import Replayer
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Matrix, as_numbers
from rlearn.models.components.validation import Measure, PredictionErrors, Validation, size_names
from rlearn.report.base import Block, Text, record
from rlearn.report.layout import frame_layout
from rlearn.syntax.nodes import Call

if TYPE_CHECKING:
    from plotnine import ggplot

Sizes: TypeAlias = float | Iterable[float]
Estimates: TypeAlias = str | Iterable[str]

_DESCRIPTIONS = {
    "pcr": ("Principal component regression", "singular value decomposition", "svdpc"),
    "plsr": ("Partial least squares regression", "kernel", "kernelpls"),
}


def _labelled(rows: Any, values: Floats, columns: Any) -> pd.Series | pd.DataFrame:
    return pd.Series(values, rows) if columns is None else pd.DataFrame(values, rows, columns)


@record
class ComponentModel(SupervisedModel):
    """The regressions on 1 to `ncomp` components. `chosen` is the number used where only one can be.

    The components are those of the columns less `x_means` and divided by `x_scales`. `validation` is None without one.

    Attributes
    ----------
    scores
        Each row's value on each component.
    loadings, y_loadings
        How the predictors, and the responses, depend on each component.
    loading_weights, projection
        The weights that define the components, and the matrix that turns predictors into scores.
    explvar
        The percentage of the predictors' variance in each component.
    validation
        The results of the cross-validation, if any.
    """

    found: Components
    x_means: Floats
    x_scales: Floats
    y_means: Floats
    x_var: Floats
    x_total_var: float
    validation: Validation | None
    chosen: int

    @property
    def ncomp(self) -> int:
        return len(self.x_var)

    @property
    def call(self) -> str:
        return call_text(Call(self.method, self.training.request.call().arguments, "pls"))

    @property
    def algorithm(self) -> str:
        return _DESCRIPTIONS[self.method][2]

    @property
    def responses(self) -> list[str]:
        response = self.frame.response
        if isinstance(response, Matrix) and len(response.names) > 1:
            names = enumerate(response.names, 1)
            return [name if name and not name.isdigit() else f"Y{number}" for number, name in names]
        return [str(self.frame.terms.response).strip("`")]

    @property
    def columns(self) -> list[str]:
        return self.frame.blueprint.design("predictors").names

    @property
    def scores(self) -> pd.DataFrame:
        """The training rows' places on the components."""
        return self.predict(type="scores")

    @property
    def loadings(self) -> pd.DataFrame:
        return self._by_component(self.found.loadings, self.columns)

    @property
    def loading_weights(self) -> pd.DataFrame:
        return self._by_component(self.found.weights, self.columns)

    @property
    def projection(self) -> pd.DataFrame:
        return self._by_component(self.found.projection, self.columns)

    @property
    def y_loadings(self) -> pd.DataFrame:
        return self._by_component(self.found.y_loadings, self.responses)

    @property
    def explvar(self) -> pd.Series:
        """The percentage of the predictors' variance that each component explains."""
        return pd.Series(100 * self.x_var / self.x_total_var, self._component_names())

    def _component_names(self) -> list[str]:
        return [f"Comp {number + 1}" for number in range(self.ncomp)]

    def _by_component(self, values: Floats, rows: list[str]) -> pd.DataFrame:
        return pd.DataFrame(values[0], rows, self._component_names(), copy=True)

    def sizes_for(self, ncomp: Sizes | None) -> list[int]:
        """The numbers of components that were asked for, or all of them."""
        possible = range(1, self.ncomp + 1)
        if ncomp is None:
            return list(possible)
        sizes = list(ncomp) if isinstance(ncomp, Iterable) else [ncomp]
        if not sizes or any(size not in possible for size in sizes):
            raise ArgumentError(f"ncomp must be from 1 to {self.ncomp}, the number that was fitted, not {ncomp!r}.")
        return [int(size) for size in sizes]

    def scores_for(self, x: Floats) -> Floats:
        return (x - self.x_means) @ (self.found.projection[0] / self.x_scales[:, None])

    def array_for(self, rows: ModelFrame | Floats, sizes: Sequence[int]) -> Floats:
        """Predictions by row, response and number of components, of which 0 gives the mean."""
        x = rows.matrix("predictors") if isinstance(rows, ModelFrame) else rows
        used = np.arange(self.ncomp)[:, None, None] < np.asarray(sizes)
        slopes = used * self.found.y_loadings[0].T[:, :, None]
        return np.tensordot(self.scores_for(x), slopes, 1) + self.y_means[:, None]

    def coefficients_for(self, sizes: Sequence[int], intercept: bool) -> tuple[Floats, list[str]]:
        """Coefficients by term, response and number of components, and the terms' names."""
        slopes = self.found.coefficients()[0][:, :, np.subtract(sizes, 1)]
        if not intercept:
            return slopes, self.columns
        constants = self.y_means[:, None] - np.tensordot(self.x_means / self.x_scales, slopes, 1)
        return np.concatenate([constants[None], slopes]), ["(Intercept)", *self.columns]

    def response_for(self, frame: ModelFrame) -> Floats:
        return next(iter(self.path_for(frame, [self.chosen])))

    def path_for(self, frame: ModelFrame, values: Sequence[Any]) -> Iterable[Floats]:
        if len(self.responses) > 1:
            raise ArgumentError("This needs a model of one response. For several, use predict, rmsep or r2.")
        return self.array_for(frame, self.sizes_for(values))[:, 0].T

    def _flattened(self, values: Floats, sizes: list[int]) -> tuple[Floats, Any]:
        """An array by row, response and size as a vector or matrix, with the names of its columns."""
        flat = values.reshape(len(values), values.shape[1] * len(sizes), order="F")
        if len(self.responses) == 1:
            return (flat[:, 0], None) if len(sizes) == 1 else (flat, size_names(sizes))
        if len(sizes) == 1:
            return flat, self.responses
        return flat, pd.MultiIndex.from_product([size_names(sizes), self.responses])

    def _shown_sizes(self, ncomp: Sizes | None) -> list[int]:
        return self.sizes_for(ByDoor(r=None, fit=self.chosen).of(self.training) if ncomp is None else ncomp)

    def _is_design(self, newdata: Any) -> bool:
        """Whether new data are the columns of the model matrix, and not the formula's variables."""
        if "pre_process" in self.training.request.arguments:
            return False
        if isinstance(newdata, pd.DataFrame):
            return list(newdata.columns) == self.columns and not set(self.columns) <= set(self.training.sources)
        return isinstance(newdata, np.ndarray) and newdata.ndim == 2

    def _design(self, newdata: Any) -> tuple[Floats, Callable[..., Any]]:
        """The model matrix of the rows to predict, and the function that labels results for them."""
        if not self._is_design(newdata):
            frame = self.frame_for(newdata)
            return frame.matrix("predictors"), frame.label
        table = numeric_frame(newdata, "newdata")
        if table.shape[1] != len(self.columns):
            raise DataError(f"A matrix as newdata needs the model's {len(self.columns)} columns, not {table.shape[1]}.")
        return table.to_numpy(), partial(_labelled, table.index)

    def predict(  # type: ignore[override]
        self, newdata: Data | None = None, ncomp: Sizes | None = None, type: Literal["response", "scores"] = "response"
    ) -> Any:
        """Predictions with `ncomp` components, or a column for each of several numbers; or the rows' scores.

        Without `ncomp`, a model from `pcr` or `plsr` gives every number, as in R, and one from `fit` its `chosen`.
        As in R, `newdata` may also be rows of the model matrix, without its intercept.
        """
        x, label = self._design(newdata)
        if type == "scores":
            scores = label(self.scores_for(x), self._component_names())
            return scores.iloc[:, np.subtract(self.sizes_for(ncomp), 1)]
        sizes = self._shown_sizes(ncomp)
        return label(*self._flattened(self.array_for(x, sizes), sizes))

    def fitted(self, ncomp: Sizes | None = None) -> Any:
        """Predictions for the training rows."""
        return self.predict(None, ncomp)

    def residuals(self, ncomp: Sizes | None = None) -> Any:
        """The response less the fitted values."""
        sizes = self._shown_sizes(ncomp)
        errors = self._observed(self.frame)[:, :, None] - self.array_for(self.frame, sizes)
        return self.frame.label(*self._flattened(errors, sizes))

    def coef(self, ncomp: Sizes | None = None, intercept: bool = False) -> Any:
        """The coefficients with `ncomp` components. As in R, under `scale` they are those of the scaled columns."""
        sizes = self.sizes_for(self.chosen if ncomp is None else ncomp)
        coefficients, terms = self.coefficients_for(sizes, intercept)
        values, names = self._flattened(coefficients, sizes)
        return _labelled(terms, values, names)

    def _observed(self, frame: ModelFrame) -> Floats:
        assert frame.response is not None
        return as_numbers(frame.response).reshape(len(frame), -1)

    def _test_rows(self, newdata: Data | None) -> tuple[ModelFrame, Floats]:
        """The complete rows of new data, and their responses."""
        if newdata is None:
            raise ArgumentError('The estimate "test" needs newdata.')
        frame = self.frame_for(newdata)
        assert frame.terms.formula.left is not None
        blueprint = self.frame.blueprint
        value = Replayer(blueprint.as_rows(newdata), blueprint.memory).value(frame.terms.formula.left)
        observed = as_numbers(value).reshape(-1, len(self.responses))
        if frame.positions is not None:
            observed = observed[frame.positions]
        known = np.flatnonzero(~np.isnan(observed).any(axis=1))
        if not len(known):
            raise DataError("newdata has no complete row.")
        return frame.take(known), observed[known]

    def mean_squares_for(self, estimate: str, newdata: Data | None = None) -> tuple[Floats, Floats]:
        """The mean squared errors by response and number of components from 0, and each response's variance."""
        frame, observed = self._test_rows(newdata) if estimate == "test" else (self.frame, self._observed(self.frame))
        variance = observed.var(axis=0)[:, None]

        def errors(predictions: Floats) -> Floats:
            return np.square(predictions - observed[:, :, None]).mean(axis=0)

        if estimate in ("train", "test"):
            predictions = self.array_for(frame, range(self.ncomp + 1))
            if estimate == "train":  # as in R, even where nothing was centred
                predictions[:, :, 0] = observed.mean(axis=0)
            return errors(predictions), variance
        if self.validation is None:
            raise ArgumentError(f'The estimate "{estimate}" needs a model fitted with validation="CV" or "LOO".')
        held_out = errors(self.validation.pred)
        if estimate == "adjCV":
            held_out += self.mean_squares_for("train")[0][:, 1:] - self.validation.adj
        mean_alone = variance * (len(frame) / (len(frame) - 1)) ** 2  # its leave-one-out error
        return np.hstack([mean_alone, held_out]), variance

    def _estimates(self, measure: Measure, estimate: Estimates | None, has_test: bool) -> list[str]:
        validated = ["CV"] if measure == "R2" else ["CV", "adjCV"]
        available = ["train"] if self.validation is None else ["train", *validated]
        if has_test:
            available.append("test")
        if estimate is None:
            return ["test"] if has_test else available[1:] or available
        asked = [estimate] if isinstance(estimate, str) else estimate
        names = [choose("estimate", name, ("all", "train", *validated, "test")) for name in asked]
        return available if "all" in names else names

    def errors(
        self,
        measure: Measure,
        estimate: Estimates | None = None,
        newdata: Data | None = None,
        ncomp: Sizes | None = None,
        intercept: bool = True,
    ) -> PredictionErrors:
        """The "RMSEP", "MSEP" or "R2" by the number of components. See `rmsep`."""
        sizes = [0, *self.sizes_for(ncomp)] if intercept else self.sizes_for(ncomp)
        estimates, rows = self._estimates(measure, estimate, newdata is not None), []
        for name in estimates:
            values, variance = self.mean_squares_for(name, newdata)
            with np.errstate(all="ignore"):
                rows.append({"MSEP": values, "RMSEP": np.sqrt(values), "R2": 1 - values / variance}[measure][:, sizes])
        by_response = zip(self.responses, np.stack(rows, axis=1), strict=True)
        tables = {name: pd.DataFrame(table, estimates, size_names(sizes)) for name, table in by_response}
        return PredictionErrors(type=measure, tables=tables, comps=sizes)

    def _choice(self) -> Iterator[Block]:
        if ByDoor(r=False, fit=True).of(self.training) and self.validation is not None:
            yield f"Number of components used for prediction: {self.chosen}"

    def blocks(self) -> Iterator[Block]:
        title, algorithm, _ = _DESCRIPTIONS[self.method]
        yield f"{title}, fitted with the {algorithm} algorithm."
        if self.validation is not None:
            yield from self.validation.blocks()
        yield from ("Call:", self.call.replace("\n", ""), *self._choice())

    def _explained(self) -> pd.DataFrame:
        """The percentage of variance explained by the first components, of the predictors and of each response."""
        responses = 100 * self.errors("R2", "train", intercept=False).val
        rows = np.vstack([self.explvar.cumsum(), responses])
        return pd.DataFrame(rows, ["X", *self.responses], responses.columns)

    def summary(self, what: Literal["all", "validation", "training"] = "all", digits: Count = 4) -> Text:
        """The cross-validated errors, and the percentages of variance explained."""
        rows = len(self.frame)
        content: list[Block] = [
            f"Data: \tX dimension: {rows} {len(self.columns)} \n\tY dimension: {rows} {len(self.responses)}",
            f"Fit method: {self.algorithm}",
            f"Number of components considered: {self.ncomp}",
            *self._choice(),
        ]
        if self.validation is not None and what != "training":
            content += ["\nVALIDATION: RMSEP", *self.validation.blocks(), *self.errors("RMSEP").blocks(digits)]
        if what != "validation":
            content += ["\nTRAINING: % variance explained", frame_layout(self._explained(), digits, gap=2)]
        if self.frame.n_missing:
            content.append(f"({self.frame.n_missing} observations deleted due to missingness)")
        return Text(content=tuple(content))

    def tidy(self) -> pd.DataFrame:
        """A row for each response and term: the coefficients with the `chosen` number of components."""
        coefficients, terms = self.coefficients_for([self.chosen], intercept=True)
        wide = pd.DataFrame(coefficients[:, :, 0], pd.Index(terms, name="term"), self.responses)
        long = wide.reset_index().melt("term", var_name="response", value_name="estimate")
        return long.drop(columns="response") if len(self.responses) == 1 else long[["response", "term", "estimate"]]

    def _figures(self) -> dict[str, Any]:
        explained = self._explained().iloc[:, self.chosen - 1] / 100
        figures = {"ncomp": self.chosen, "x.explained": explained.iloc[0], "r.squared": explained.iloc[1:].mean()}
        if self.validation is not None:
            figures["rmsep"] = np.sqrt(self.mean_squares_for("CV")[0][:, self.chosen].mean())
        return figures

    def augment(self, newdata: Data | None = None) -> pd.DataFrame:
        """The data with `.fitted`, and `.resid` on the training rows, from the `chosen` number of components."""
        added = {".fitted": self.predict(newdata, self.chosen)}
        if newdata is None:
            added[".resid"] = self.residuals(self.chosen)
        if len(self.responses) > 1:
            added = {f"{kind}_{name}": column for kind, table in added.items() for name, column in table.items()}
        return self._augmented(newdata, added)

    def plot(
        self, plottype: Literal["prediction", "validation"] = "prediction", ncomp: Count | None = None
    ) -> "ggplot":
        """Predictions with `ncomp` components against the response, held out if possible; or the `validationplot`."""
        from rlearn.plots.validation import prediction_plot

        if plottype == "validation":
            return self.errors("RMSEP", ncomp=None if ncomp is None else range(1, ncomp + 1)).plot()
        size = self.sizes_for(ncomp or self.chosen)[0]
        if self.validation is None:
            predicted, source = self.array_for(self.frame, [size])[:, :, 0], "train"
        else:
            predicted, source = self.validation.pred[:, :, size - 1], "validation"
        return prediction_plot(self._observed(self.frame), predicted, self.responses, f"{size} comps, {source}")
