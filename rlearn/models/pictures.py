"""Pictures that any supervised model can give: its fit over the data, and its coefficients."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked
from rlearn.core.model import SupervisedModel
from rlearn.errors import ArgumentError, listing, suggest
from rlearn.formula.columns import as_value, is_time
from rlearn.formula.values import Factor, Logical, as_factor
from rlearn.syntax.nodes import Call, names_in

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_GROUPS = 8


class Predictors:
    """A model's untransformed predictors on its training rows, and the values to try when drawing it."""

    def __init__(self, model: Any, caller: str) -> None:
        if not isinstance(model, SupervisedModel):
            raise ArgumentError(f"{caller} needs a model of one response, not a {type(model).__name__}.")
        terms, inputs = model.frame.terms, model.training.inputs()
        nodes = {label: terms.variables[label] for label in terms.predictors} | model.frame.blueprint.offsets
        read = {label: [name for name in names_in(node) if name in inputs] for label, node in nodes.items() if node}
        self.data = inputs[list(dict.fromkeys(name for names in read.values() for name in names))]
        self.discrete = {
            name for name, column in self.data.items() if isinstance(as_value(column, name), Factor | Logical)
        }
        for label, node in nodes.items():  # a number that the model only knows as a level
            if isinstance(node, Call) and node.function != "cut" and isinstance(model.frame.columns.get(label), Factor):
                self.discrete |= {name for name in read[label] if self.data[name].nunique() <= 100}
        self.numeric = [name for name in self.data if name not in self.discrete]
        if self.data.columns.empty:
            raise ArgumentError(f"{caller} needs a model with at least one predictor.")

    def check(self, name: str) -> str:
        if name not in self.data:
            raise ArgumentError(
                f"The model has no predictor {name!r}.{suggest(name, self.data)} It has {listing(self.data)}."
            )
        return name

    def span(self, name: str, count: int) -> Any:
        """Each level of a discrete predictor, or `count` values across the range of a numeric one."""
        column = self.data[name].dropna()
        if name in self.discrete:
            return column.iloc[np.unique(as_factor(as_value(column, name)).codes, return_index=True)[1]].array
        low, high = column.min(), column.max()
        return [low + (high - low) * share for share in np.linspace(0, 1, count)]

    def typical(self, name: str) -> Any:
        column = self.data[name].dropna()
        if name in self.discrete:
            return column.mode().iloc[0]
        return column.sort_values().iloc[len(column) // 2] if is_time(column) else float(column.astype(float).mean())

    def grid(self, names: list[str], count: int) -> tuple[pd.DataFrame, str]:
        """All combinations of these predictors with the others held typical, and a sentence that says so."""
        grid = pd.MultiIndex.from_product([self.span(name, count) for name in names], names=names).to_frame(index=False)
        held = {name: self.typical(name) for name in self.data if name not in names}
        shown = (
            f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}" for name, value in held.items()
        )
        return pd.concat([grid, pd.DataFrame(held, index=grid.index)], axis=1), f"At {listing(shown, 4)}" * bool(held)


@checked
def plot_fit(model: SupervisedModel, x: str | None = None, by: str | None = None, level: Level = 0.95) -> "ggplot":
    """The fit against the predictor `x`, with its confidence band, over the data.

    By default `x` is the first numeric predictor, and `by` the first factor with few levels, which gets a curve for
    each. Other predictors are held at their mean or commonest level. For two classes the curve is the probability
    of the second.

    >>> picture = plot_fit(lm("mpg ~ poly(hp, 2)", data("mtcars")))
    """
    from rlearn.plots.fit import fit_plot

    predictors = Predictors(model, "plot_fit")
    x = predictors.check(x or (predictors.numeric or list(predictors.data))[0])
    groups = [name for name in predictors.data if name in predictors.discrete and name != x]
    if by is None:
        by = next((name for name in groups if predictors.data[name].nunique() <= _MOST_GROUPS), None)
    elif predictors.check(by) not in groups:
        raise ArgumentError(f"by must be a factor other than x, and {by} is not.")
    grid, held = predictors.grid([x] if by is None else [by, x], 120)
    y, y_name = model._observed()
    curve = model._band(grid, level).assign(x=grid[x], group=grid.get(by))
    points = pd.DataFrame({"x": predictors.data[x].array, "y": y, "group": predictors.data[by or x].array}).dropna()
    if x in predictors.discrete:
        points["x"] = points["x"].astype("category")
    names = {"x": x, "y": y_name} | ({} if by is None else {"color": by})
    return fit_plot(points, curve.dropna(subset="fit"), names, str(model.training.request.formula), held)


@checked
def plot_coefficients(model: Any, level: Level = 0.95, intercept: bool = False) -> "ggplot":
    """Each coefficient with its confidence interval, where the model has them.

    >>> picture = plot_coefficients(lm("mpg ~ wt + qsec + am", data("mtcars")))
    """
    from rlearn.plots.intervals import interval_plot

    estimates = model.coef() if hasattr(model, "coef") else None
    if not isinstance(estimates, pd.Series):
        raise ArgumentError(
            f"plot_coefficients needs a model with one set of coefficients, not a {type(model).__name__}."
        )
    table = pd.DataFrame({"term": estimates.index, "estimate": estimates.to_numpy()}).dropna()
    if len(table) > 1 and not intercept:
        table = table[table["term"] != "(Intercept)"]
    if table.empty:
        raise ArgumentError("The model has no coefficients to plot.")
    axis = "Estimate"
    if hasattr(model, "confint"):
        table[["conf.low", "conf.high"]] = model.confint(table["term"].tolist(), level).to_numpy()
        axis += f", with its {100 * level:g}% confidence interval"
    return interval_plot(table, axis, str(model.training.request.formula))
