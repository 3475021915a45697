"""MASS's `boxcox` and car's `avPlots`."""

from typing import Any

import rlearn
from rlearn.core.r_values import to_rlearn
from rlearn.language.registry import package
from rlearn.language.values import Vector, record_of, vec
from rlearn.r.graphics.layers import titles
from rlearn.r.session.state import device, invisible


@package("MASS", shown="sometimes", draws=True)("boxcox")
def boxcox(
    object: Any, lambda_: Vector | None = None, plotit: bool = True, interp: bool | None = None, *, data: Any = None
) -> Any:
    if interp is None and not plotit:
        interp = False
    powers = None if lambda_ is None else lambda_.values
    found = rlearn.boxcox(to_rlearn(object), powers, data=to_rlearn(data), interp=interp)
    result = record_of({"x": Vector(found.x), "y": Vector(found.y)})
    if not plotit:
        return result
    device().start(found.plot())
    return invisible(result)


@package("car", shown="no", draws=True)("avPlots")
def av_plots(model: Any, terms: Any = None, intercept: bool = False, *, main: Any = None) -> None:
    wanted = None if terms is None else model.update(str(terms)).frame.terms.labels
    device().start(rlearn.av_plots(model, wanted, intercept) + titles(main=main), finished=True)


@package("car", shown="no", draws=True)("avPlot")
def av_plot(model: Any, variable: Any, *, main: Any = None) -> None:
    device().start(rlearn.av_plots(model, list(vec(variable).texts())) + titles(main=main))
