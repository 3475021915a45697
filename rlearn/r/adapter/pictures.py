"""The pictures of models, on the graphics device."""

import inspect
from typing import Any

import pandas as pd

from rlearn.core.r_values import to_rlearn
from rlearn.errors import warn
from rlearn.language.values import Vector
from rlearn.r.adapter.fields import class_of
from rlearn.r.adapter.views import view_of
from rlearn.r.graphics.axes import axes, first_given
from rlearn.r.graphics.layers import marks, titles
from rlearn.r.session.state import device


def _draw_path(path: pd.DataFrame, named: dict[str, Any], add: bool, line: dict[str, Any]) -> None:
    x, y = (Vector(path.iloc[:, side].to_numpy()) for side in (0, 1))
    layers = marks(x, y, "l", first_given(line.get("col"), 1), lty=line.get("lty", 1), lwd=line.get("lwd", 1))
    names = {axis: first_given(named[axis], name) for axis, name in zip(("xlab", "ylab"), path.columns, strict=True)}
    axes(x, y, line.get("xlim"), line.get("ylim"), layers, add=add, **named | names)


def model_plot(
    model: Any,
    second: Any,
    named: dict[str, Any],
    add: bool = False,
    line: dict[str, Any] | None = None,
    **options: Any,
) -> None:
    """`line` has the colour, type, width and limits for an object that is drawn as a line."""
    view, has_plot = view_of(model), hasattr(type(model), "plot")
    if view.path is not None and (add or not has_plot):
        return _draw_path(view.path(model), named, add, line or {})
    if add:
        warn(f"The plot of a {class_of(model)[0]} cannot be added to another, so it begins a new one.")
    if not has_plot:  # a ggplot
        return device().start(model, finished=True)
    given = {name: value for name, value in options.items() if value is not None}
    if view.plot_options is not None:
        given = view.plot_options(second, given)
    given = {name: to_rlearn(value) for name, value in given.items()}
    accepted = inspect.signature(model.plot).parameters
    unused = [name for name in given if name not in accepted]
    if unused:
        warn(f"The plot of a {class_of(model)[0]} has no setting {unused[0]!r}, which is left out.")
    picture = model.plot(**{name: value for name, value in given.items() if name in accepted})
    several = view.plots_several is not None and view.plots_several(given)
    return device().start(picture + titles(**named), finished=several)
