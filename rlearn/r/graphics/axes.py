"""A new panel for base graphics, whose limits are fixed by its first data."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.values import RError, time_text, vec
from rlearn.r.graphics.layers import titles
from rlearn.r.session.state import device


def first_given(*choices: Any) -> Any:
    return next((choice for choice in choices if choice is not None), None)


def axes(
    x: Any, y: Any, xlim: Any, ylim: Any, layers: list[Any], log: str = "", add: bool = False, **named: Any
) -> None:
    """Draw layers on a new panel or, with `add` or after `par(new = TRUE)`, on the latest one."""
    import plotnine as p9

    from rlearn.plots.figure import Plot
    from rlearn.plots.style import slide_theme

    if add or device().overlay:
        device().overlay = False
        return device().add(*layers)
    limits, scales = {}, []
    for name, values, given in (("x", vec(x), xlim), ("y", vec(y), ylim)):
        numbers = vec(first_given(given, values)).converted("double")
        numbers = numbers[np.isfinite(numbers) & ((numbers > 0) | (name not in log))]
        if not len(numbers):
            raise RError(f"There are no finite values of {name} to draw.")
        limits[name] = numbers.min(), numbers.max()
        if name in log:
            scales.append(getattr(p9, f"scale_{name}_log10")())
        elif values.is_time:
            scale = getattr(p9, f"scale_{name}_continuous")
            scales.append(scale(labels=lambda at, kind=values.classes[0]: time_text(np.array(at), kind)))
    if not log:
        scales.append(p9.coord_cartesian(*((low, high) if low < high else None for low, high in limits.values())))
    frame = Plot(pd.DataFrame(limits), p9.aes("x", "y")) + p9.geom_blank()
    picture = frame + layers + scales + titles(**named) + slide_theme()
    picture.arranges_labels = False  # a script's text stays where it is put
    return device().start(picture, limits=(limits["x"], limits["y"]))


def name_ticks(axis: str, places: Any, labels: list[Any]) -> None:
    """Put words in place of the numbers on the "x" or "y" axis of the latest panel."""
    import plotnine as p9

    from rlearn.plots.style import slanted

    words = list(map(str, labels))
    scale = p9.scale_x_continuous if axis == "x" else p9.scale_y_continuous
    device().add(scale(breaks=list(places), labels=words), p9.theme(**slanted(words) if axis == "x" else {}))
