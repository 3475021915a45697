"""The pictures of factor analyses and of their clusters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arguments import choose
from rlearn.engines.linkage import cut
from rlearn.errors import ArgumentError
from rlearn.formula.variables import Factor
from rlearn.models.correspondence.points import Points, along_first_axis
from rlearn.models.correspondence.roles import names_of, positions_of
from rlearn.plots import components
from rlearn.plots.dendrograms import dendrogram_plot
from rlearn.plots.factor_maps import Layer, factor_map
from rlearn.plots.style import colours
from rlearn.report.layout import row_names

if TYPE_CHECKING:
    from rlearn.models.correspondence.base import FactorAnalysis
    from rlearn.models.correspondence.hcpc import WardTree

# The legend, colour and marker of each set of points.
_STYLES = {
    "ind": ("Individuals", "#555555", "o"),
    "ind_sup": ("Suppl. individuals", "#0072B2", "s"),
    "var": ("Categories", "#D55E00", "^"),
    "row": ("Rows", "#0072B2", "o"),
    "col": ("Columns", "#D55E00", "^"),
    "row_sup": ("Suppl. rows", "#56B4E9", "s"),
    "col_sup": ("Suppl. columns", "#CC79A7", "v"),
    "quali_sup": ("Suppl. categories", "#009E73", "D"),
}
_MOST_NAMED_INDIVIDUALS = 100


def _on_plane(model: "FactorAnalysis", table: pd.DataFrame, axes: Any) -> pd.DataFrame:
    """Two columns of coordinates, under the titles of their axes. A lone axis is drawn as a line."""
    count, shares = table.shape[1], model._shares
    titles = [f"Dim {j + 1} ({shares[j]:.2%})" for j in range(count)]
    table = table.set_axis(titles, axis=1).set_axis(row_names(table.index))
    if axes is None and count == 1:
        return table.assign(**{"": 0.0})
    chosen = components.axes_chosen((1, 2) if axes is None else axes, count, "axes")
    if len(chosen) != 2:
        raise ArgumentError("axes must be two numbers, such as (1, 2).")
    return table.iloc[:, chosen]


def _titles(title: str, plane: pd.DataFrame) -> dict[str, str]:
    return {"title": title, "x": plane.columns[0], "y": plane.columns[1]}


def grouped_map(
    model: "FactorAnalysis", coord: pd.DataFrame, groups: Factor, axes: Any, title: str, legend: str
) -> p9.ggplot:
    plane = _on_plane(model, coord, axes)
    is_named = len(plane) <= _MOST_NAMED_INDIVIDUALS
    styles = zip(groups.levels, colours(len(groups.levels)), strict=True)
    layers = [Layer(plane[groups.codes == code], *style, "o", is_named) for code, style in enumerate(styles)]
    return factor_map(layers, _titles(title, plane) | {"color": legend})


def _map(model: "FactorAnalysis", sets: dict[str, Points], axes: Any) -> p9.ggplot:
    if not sets:
        raise ArgumentError("invisible leaves nothing to draw.")
    most_named = _MOST_NAMED_INDIVIDUALS // 3 if "var" in sets else _MOST_NAMED_INDIVIDUALS
    layers = []
    for name, points in sets.items():
        is_named = name != "ind" or len(points.coord) <= most_named
        layers.append(Layer(_on_plane(model, points.coord, axes), *_STYLES[name], is_named))
    return factor_map(layers, _titles(model.training.request.method.title, layers[0].points))


def _circle(model: "FactorAnalysis", sets: list[Points], axes: Any) -> p9.ggplot:
    """The last set is supplementary, if the analysis has such variables."""
    planes = [_on_plane(model, points.coord if points.cor is None else points.cor, axes).dropna() for points in sets]
    extra = planes.pop() if sets[-1] is model.quanti_sup else None
    active = planes[0] if planes else None
    shown = pd.concat([active, extra])
    return components.circle_plot(shown, list(shown.columns), () if extra is None else extra.index)


def _variables(model: "FactorAnalysis", sets: dict[str, Points], axes: Any) -> p9.ggplot:
    columns = model._sets()[model.sides[1]]
    if columns.cor is not None:
        return _circle(model, [columns, *([sets["quanti_sup"]] if "quanti_sup" in sets else [])], axes)
    if columns.eta2 is None:
        return _map(model, {name: points for name, points in sets.items() if name.startswith("col")}, axes)
    layers = [Layer(_on_plane(model, columns.eta2, axes), "Active", *_STYLES["var"][1:])]
    if "quali_sup" in sets and sets["quali_sup"].eta2 is not None:
        ratios = _on_plane(model, sets["quali_sup"].eta2, axes)
        layers.append(Layer(ratios, "Suppl. categorical", *_STYLES["quali_sup"][1:]))
    if "quanti_sup" in sets:
        squares = _on_plane(model, sets["quanti_sup"].coord ** 2, axes)
        layers.append(Layer(squares, "Suppl. numeric", *_STYLES["ind_sup"][1:]))
    return factor_map(layers, _titles("Squared correlations with the axes", layers[0].points))


def _contributions(model: "FactorAnalysis", of: str | None, axes: Any) -> p9.ggplot:
    side = choose("of", of or model.sides[1], model.sides)
    table = model._sets()[side].contrib
    assert table is not None
    chosen = components.axes_chosen(1 if axes is None else axes, table.shape[1], "axes")
    return components.contributions_plot(table, model.axes.eigenvalues, chosen)


def draw(
    model: "FactorAnalysis", which: str, axes: Any, group: Any, invisible: str | Sequence[str], of: str | None
) -> p9.ggplot:
    if of is not None and which != "contributions":
        raise ArgumentError('of belongs to the plot of "contributions".')
    if group is not None:
        if which not in ("map", "individuals"):
            raise ArgumentError("group colours the plot of individuals.")
        if isinstance(group, int):
            names = pd.Index(names_of(model.frame.terms.predictors))
            group = names[positions_of(group, names, "group")[0]]
        groups = model._groups(group)[model.roles.rows]
        legend = group if isinstance(group, str) else "Group"
        coord = model._sets()[model.sides[0]].coord
        return grouped_map(model, coord, groups, axes, model.training.request.method.title, legend)
    if which == "scree":
        return components.scree_plot(model._shares)
    if which == "contributions":
        return _contributions(model, of, axes)
    known = (*model.sides, *model.supplements)
    hidden = {choose("invisible", name, known) for name in np.ravel(invisible).tolist()}
    return _points(model, which, {name: points for name, points in model._sets().items() if name not in hidden}, axes)


def _points(model: "FactorAnalysis", which: str, sets: dict[str, Points], axes: Any) -> p9.ggplot:
    if which == "variables":
        return _variables(model, sets, axes)
    if which == "quanti_sup":
        if model.quanti_sup is None:
            raise ArgumentError("This analysis has no supplementary numeric variables. Give it quanti_sup.")
        return _circle(model, [model.quanti_sup], axes)
    placed = {name: points for name, points in sets.items() if name != "quanti_sup" and points.cor is None}
    if which == "individuals":
        placed = {name: points for name, points in placed.items() if name.startswith(model.sides[0])}
    return _map(model, placed, axes)


def tree(ward: "WardTree", coord: pd.DataFrame, count: int) -> p9.ggplot:
    coord = coord.iloc[ward.order]
    codes = along_first_axis(cut(ward.merge, count), coord.to_numpy())
    plot = dendrogram_plot(ward.merge, ward.height, codes, row_names(coord.index), "Ward's tree, before consolidation")
    return plot + p9.labs(y="Inertia gain")
