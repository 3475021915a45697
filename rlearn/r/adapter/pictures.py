"""The pictures of models, on the graphics device."""

import inspect
from typing import Any

from rlearn.core.r_values import to_rlearn
from rlearn.errors import warn
from rlearn.r.adapter.fields import class_of
from rlearn.r.adapter.views import view_of
from rlearn.r.graphics.layers import titles
from rlearn.r.session.state import device


def model_plot(model: Any, second: Any, named: dict[str, Any], **options: Any) -> None:
    if not hasattr(type(model), "plot"):  # a ggplot
        return device().start(model, finished=True)
    view = view_of(model)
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
