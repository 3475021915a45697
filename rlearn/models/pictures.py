"""Pictures that any supervised model can give: its fit or its regions over the data, and its coefficients."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, checked
from rlearn.core.model import SupervisedModel, alike_models
from rlearn.errors import ArgumentError, RlearnError, RlearnWarning, listing, suggest
from rlearn.formula.columns import as_value
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, Logical, aligned, as_factor, as_vector, to_pandas
from rlearn.language.clock import is_time
from rlearn.syntax.nodes import Call, names_in

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_GROUPS = 8


class Predictors:
    """A model's untransformed predictors on its training rows, and the values to try when drawing it."""

    def __init__(self, model: Any, caller: str) -> None:
        if not isinstance(model, SupervisedModel):
            raise ArgumentError(f"{caller} needs a model of one response, not a {type(model).__name__}.")
        terms, inputs = model.frame.blueprint.source.terms, model.training.inputs()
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

    def span(self, name: str, count: int, margin: float = 0, rows: pd.Series | None = None) -> Any:
        """Each level of a discrete predictor, or `count` values across a numeric one and a `margin` beyond.

        `rows` says which rows to span, if not all.
        """
        column = (self.data[name] if rows is None else self.data.loc[rows, name]).dropna()
        if name in self.discrete:
            return column.iloc[np.unique(as_factor(as_value(column, name)).codes, return_index=True)[1]].array
        low, high = column.min(), column.max()
        return [low + (high - low) * share for share in np.linspace(-margin, 1 + margin, count)]

    def curves(
        self, x: str, by: str | None, count: int, also_held: Mapping[str, Any] | None = None
    ) -> tuple[pd.DataFrame, str]:
        """A `grid` along x, on which each level of `by` keeps to the range of its own rows."""
        grid, held = self.grid([x] if by is None else [by, x], count, also_held=also_held)
        if by is not None and x not in self.discrete:
            spans = [self.span(x, count, rows=self.data[by].isin([level])) for level in self.span(by, count)]
            grid[x] = [value for span in spans for value in span]
        return grid, held

    def typical(self, name: str) -> Any:
        column = self.data[name].dropna()
        if name in self.discrete:
            return column.mode().iloc[0]
        return column.sort_values().iloc[len(column) // 2] if is_time(column) else float(column.astype(float).mean())

    def grid(
        self, names: list[str], count: int, margin: float = 0, also_held: Mapping[str, Any] | None = None
    ) -> tuple[pd.DataFrame, str]:
        """All combinations of these predictors with the others held typical, and a sentence that says so."""
        spans = [self.span(name, count, margin) for name in names]
        grid = pd.MultiIndex.from_product(spans, names=names).to_frame(index=False)
        held = {name: self.typical(name) for name in self.data if name not in names} | dict(also_held or {})
        shown = (
            f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}" for name, value in held.items()
        )
        sentence = f"At {listing(shown, 4)}" if held else ""
        return pd.concat([grid, pd.DataFrame(held, index=grid.index)], axis=1), sentence


def _overlaid(models: Mapping[Any, SupervisedModel], x: str | None, by: str | None, level: float) -> "ggplot":
    """The curves of several models, over the data of the one with most predictors."""
    from rlearn.plots.fit import overlay_plot

    widest_first = sorted(models.values(), key=lambda model: -len(model.training.sources))
    predictors = Predictors(widest_first[0], "plot_fit")
    x = predictors.check(x or (predictors.numeric or list(predictors.data))[0])
    if by is not None and (predictors.check(by) == x or by not in predictors.discrete):
        raise ArgumentError(f"by must be a factor other than x, and {by} is not.")
    others = [Predictors(model, "plot_fit") for model in widest_first[1:] if model.frame.terms.predictors]
    more = {name: other.typical(name) for other in others for name in other.data if name not in predictors.data}
    grid, held = predictors.curves(x, by, 300, also_held=more)
    curves = [
        model.band_for(grid, level)[["fit"]].assign(x=grid[x], panel=grid.get(by), model=str(label))
        for label, model in models.items()
    ]
    y, y_name = widest_first[0].observed_response()
    points = pd.DataFrame({"x": predictors.data[x].array, "y": y, "panel": predictors.data[by or x].array}).dropna()
    if x in predictors.discrete:
        points["x"] = points["x"].astype("category")
    titles = {"title": f"{widest_first[0].frame.terms.response} against {x}", "subtitle": held, "x": x, "y": y_name}
    return overlay_plot(points, pd.concat(curves, ignore_index=True).dropna(subset="fit"), titles, by)


@checked
def plot_fit(
    model: SupervisedModel | Mapping[Any, SupervisedModel],
    x: str | None = None,
    by: str | None = None,
    level: Level = 0.95,
) -> "ggplot":
    """Draw a model's fit against one predictor, with its confidence band, over the data.

    Other predictors are held at their mean or commonest level, as the subtitle says. Each group's
    curve covers only the range of that group's own rows. For two classes the curve is the
    probability of the second.

    Parameters
    ----------
    model : fitted model, or dict of them
        A dict gives a named curve for each model, without bands, and a panel for each level of `by`.
    x
        The predictor along the horizontal axis. By default, the first numeric one.
    by
        A factor that gets a curve for each level. By default, the first with up to eight levels.
    level
        The confidence level of the band. A higher one widens it.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `plot(y ~ x)`, then `lines` of `predict` on a grid.

    See Also
    --------
    partial_dependence : Averages over the other predictors instead of holding them.
    plot_boundary : A classifier over two predictors.

    References
    ----------
    James, Witten, Hastie and Tibshirani (2021). An Introduction to Statistical Learning, 2nd
    edition, chapter 3.

    Examples
    --------
    >>> picture = plot_fit(lm("Sepal.Length ~ Petal.Length * Species", data("iris")))
    >>> models = {f"degree {d}": lm(f"mpg ~ poly(hp, {d})", data("mtcars")) for d in (1, 3, 9)}
    >>> picture = plot_fit(models)
    """
    from rlearn.plots.fit import fit_plot

    if isinstance(model, Mapping):
        return _overlaid(alike_models(model, "plot_fit"), x, by, level)
    predictors = Predictors(model, "plot_fit")
    x = predictors.check(x or (predictors.numeric or list(predictors.data))[0])
    groups = [name for name in predictors.data if name in predictors.discrete and name != x]
    if by is None:
        by = next((name for name in groups if predictors.data[name].nunique() <= _MOST_GROUPS), None)
    elif predictors.check(by) not in groups:
        raise ArgumentError(f"by must be a factor other than x, and {by} is not.")
    grid, held = predictors.curves(x, by, 120)
    y, y_name = model.observed_response()
    curve = model.band_for(grid, level).assign(x=grid[x], group=grid.get(by))
    points = pd.DataFrame({"x": predictors.data[x].array, "y": y, "group": predictors.data[by or x].array}).dropna()
    if x in predictors.discrete:
        points["x"] = points["x"].astype("category")
    names = {"x": x, "y": y_name} | ({} if by is None else {"color": by})
    return fit_plot(points, curve.dropna(subset="fit"), names, str(model.training.request.formula), held)


def _standard_units(model: SupervisedModel, is_linear: bool) -> pd.Series:
    """What standardises each coefficient: its column's SD unless it codes factors, over a linear response's SD."""
    if not model.training.has_rows:
        raise ArgumentError("standardize needs the model's rows, which a fit in chunks does not keep.")
    design = model.frame.blueprint.design()
    units = model.frame.matrix().std(axis=0, ddof=1)
    for block in design.blocks:
        if all(part.coding is not None for part in block.parts):
            units[block.start : block.stop] = 1
    return pd.Series(units / (np.std(model.training.y, ddof=1) if is_linear else 1), design.names)


def _link_and_ratio(model: SupervisedModel) -> tuple[str, str | None]:
    """The model's link, and the name of an exponentiated coefficient if it has one."""
    try:
        estimates = model.estimates_for()  # type: ignore[attr-defined]
    except (AttributeError, RlearnError):  # a model without standard errors
        return "identity" if model.task == "regression" else "", None
    return estimates.link, estimates.ratio


@checked
def plot_coefficients(
    model: Any, level: Level = 0.95, intercept: bool = False, *, standardize: bool = False, exponentiate: bool = False
) -> "ggplot":
    """Draw each coefficient with its confidence interval, where the model has them.

    An interval that crosses the dashed line is consistent with no effect. Coefficients are in the
    units of their predictors, so compare their sizes only after standardising.

    Parameters
    ----------
    level
        The confidence level of the intervals. A higher one widens them.
    intercept
        Whether to draw the intercept too.
    standardize
        Give the effect of one standard deviation of each numeric column of the design, be it a
        product or a power. Factors still compare their levels. In a linear model the effect is in
        standard deviations of the response, unless it is exponentiated.
    exponentiate
        Show exp(coefficient) on a logarithmic axis, where 1 is no effect: odds ratios for a logistic
        model, rate ratios for a Poisson one, hazard ratios for Cox's.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `coef` and `confint`, drawn by hand.

    See Also
    --------
    confint : The intervals as numbers.
    plot_importance : Ranks the predictors of any model.

    References
    ----------
    James, Witten, Hastie and Tibshirani (2021). An Introduction to Statistical Learning, 2nd
    edition, chapter 3.

    Examples
    --------
    >>> picture = plot_coefficients(lm("mpg ~ wt + hp + qsec", data("mtcars")), standardize=True)
    >>> model = glm("Kyphosis ~ Number + Start", "binomial", data("kyphosis"))
    >>> picture = plot_coefficients(model, exponentiate=True)
    """
    from rlearn.plots.intervals import interval_plot, ratio_axis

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
    link, ratio = _link_and_ratio(model) if standardize or exponentiate else ("", None)
    axis = (ratio or "exp(estimate)") if exponentiate else "Estimate"
    if hasattr(model, "confint"):
        table[["conf.low", "conf.high"]] = model.confint(table["term"].tolist(), level).to_numpy()
    if standardize:
        is_linear = model.task == "regression" and link == "identity" and not exponentiate
        units = _standard_units(model, is_linear).drop("(Intercept)", errors="ignore")
        if strangers := [term for term in table["term"] if term not in units.index]:
            raise ArgumentError(f"standardize applies to the slopes of predictors, and not to {listing(strangers)}.")
        table.iloc[:, 1:] = table.iloc[:, 1:].mul(units[table["term"]].to_numpy(), axis=0)
        axis = "Standardised estimate" if is_linear else f"{axis} per SD"
    if "conf.low" in table:
        axis += f", with its {100 * level:g}% confidence interval"
    picture = interval_plot(table, axis, str(model.training.request.formula))
    return picture + ratio_axis() if exponentiate else picture


@checked
def plot_boundary(
    model: SupervisedModel,
    x: str | None = None,
    y: str | None = None,
    *,
    resolution: Count = 200,
    probabilities: bool = False,
) -> "ggplot":
    """Draw the regions in which a classifier predicts each class, under its training data.

    A point on another class's colour is misclassified, if the model has just these two predictors.
    Any others are held at their mean or commonest level, as the subtitle says.

    Parameters
    ----------
    x, y
        The predictors along the two axes. By default, the first two numeric ones.
    resolution
        The number of grid points along each axis, up to 1,000. More is smoother and slower.
    probabilities
        Shade each region by the probability of its class: deep where the model is sure, pale where
        it is in doubt.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `predict` on `expand.grid`, drawn with `image` or `contour`.

    See Also
    --------
    plot_fit : The fit along one predictor.

    References
    ----------
    James, Witten, Hastie and Tibshirani (2021). An Introduction to Statistical Learning, 2nd
    edition, chapter 4.

    Examples
    --------
    >>> model = fit("Species ~ Sepal.Length + Sepal.Width", data("iris"), "lda")
    >>> picture = plot_boundary(model, probabilities=True)
    """
    return boundary(model, x, y, resolution, probabilities)[0]


def boundary(
    model: SupervisedModel, x: str | None, y: str | None, resolution: int, probabilities: bool = False
) -> tuple["ggplot", ModelFrame, pd.DataFrame]:
    """The picture of the regions, the frame of its grid, and the place of each training row in it."""
    from rlearn.plots.regions import region_plot

    predictors, levels = Predictors(model, "plot_boundary"), model.classes.levels
    spare = (name for name in dict.fromkeys([*predictors.numeric, *predictors.data]) if name not in (x, y))
    x, y = x or next(spare, None), y or next(spare, None)
    if x is None or y is None or x == y or resolution > 1000:
        raise ArgumentError(
            "plot_boundary needs two different predictors and a resolution up to 1,000. For one, use plot_fit."
        )
    grid, held = predictors.grid([predictors.check(x), predictors.check(y)], resolution, margin=0.04)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RlearnWarning)  # the margin may lie outside what log() or bs() allows
        frame = model.frame_for(grid)
    codes = frame.label(model.class_codes_for(frame)).fillna(-1).to_numpy(dtype=int)
    cells = pd.DataFrame({"label": pd.Categorical.from_codes(codes, levels)})
    if probabilities:
        cells["probability"] = frame.label(model.probabilities_for(frame).max(axis=1)).to_numpy()
    points = pd.DataFrame({"label": pd.Categorical.from_codes(model.training.outcome.codes, levels)})
    for axis, name in (("x", x), ("y", y)):
        for part, source in ((cells, grid), (points, predictors.data)):
            value = as_value(source[name], name)
            if name in predictors.discrete:
                order = as_factor(as_value(grid[name], name)).without_unused().levels
                part[axis] = to_pandas(replace(aligned(value, order), kind="factor"))
            else:
                part[axis] = as_vector(value)
    title = f"Decision regions of the {model.method} model"
    titles = {"title": title, "x": x, "y": y, "fill": model.frame.terms.response}
    return region_plot(cells, points.dropna(), levels, titles, held), frame, points
