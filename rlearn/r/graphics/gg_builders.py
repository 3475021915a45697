"""Functions of ggplot2 and its companions that are put together from plotnine's."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.registry import VOCABULARY, snake
from rlearn.language.values import Vector, vec
from rlearn.r.exchange import to_frame
from rlearn.r.graphics.palettes import brewer_kind
from rlearn.r.graphics.ramps import viridis

# The colours of the page and the panel, and of the grid, if there is one.
_THEMES = {
    "economist": ("#D5E4EB", "#D5E4EB", "white"),
    "economist_white": ("#EBEBEB", "white", "#C9C9C9"),
    "fivethirtyeight": ("#F0F0F0", "#F0F0F0", "#D2D2D2"),
    "wsj": ("#F8F2E4", "#F8F2E4", "#999999"),
    "solarized": ("#FDF6E3", "#FDF6E3", "#EEE8D5"),
    "stata": ("#EAF2F3", "white", "#EAF2F3"),
    "hc": ("white", "white", "#D8D8D8"),
    **dict.fromkeys(("few", "cowplot", "pubr"), ("white", "white", None)),
}


def _viridis_scale(
    role: str,
    *,
    discrete: bool = False,
    alpha: float = 1,
    begin: float = 0,
    end: float = 1,
    direction: int = 1,
    option: str = "D",
    **options: Any,
) -> Any:
    import plotnine as p9

    def shades(count: int) -> list[str]:
        return viridis(count, alpha, begin, end, direction, option).words()

    if not discrete:
        return getattr(p9, f"scale_{role}_gradientn")(shades(32), **options)
    scale = getattr(p9, f"scale_{role}_hue")(**options)
    scale.palette = shades
    return scale


def _distiller(role: str, *, palette: Any = "Blues", direction: int = -1, type: str = "seq", **options: Any) -> Any:
    import plotnine as p9

    kind = brewer_kind(palette) if isinstance(palette, str) else type
    return getattr(p9, f"scale_{role}_distiller")(kind, palette, direction=direction, **options)


def _theme(page: str, panel: str, grid: str | None, base_size: float = 12) -> Any:
    import plotnine as p9

    return p9.theme_classic(base_size) + p9.theme(
        plot_background=p9.element_rect(fill=page, color=page),
        legend_background=p9.element_rect(fill=page, color=page),
        panel_background=p9.element_rect(fill=panel),
        panel_grid_major_y=p9.element_blank() if grid is None else p9.element_line(color=grid),
    )


def _r_function(function: Any, settings: dict[str, Any] | None) -> Callable[[Any], Any]:
    """A function of the script, or the name of one, on plotnine's arrays."""
    function = VOCABULARY["match.fun"].function(function)
    named = {snake(name): value for name, value in (settings or {}).items()}
    return lambda x: function(Vector(np.atleast_1d(np.asarray(x, dtype=float))), **named)


def _stat_function(mapping: Any = None, data: Any = None, *, fun: Any, args: Any = None, **options: Any) -> Any:
    import plotnine as p9

    function = _r_function(fun, args)
    if data is None and mapping is None and "xlim" in options:
        data, mapping = pd.DataFrame({"x": options["xlim"]}), p9.aes("x")
        options["inherit_aes"] = False
    return p9.stat_function(mapping, data, fun=lambda x: float(vec(function(x))), **options)


def _stat_summary(mapping: Any = None, data: Any = None, **options: Any) -> Any:
    from rlearn.ggplot.extras import stat_summary

    def single(function: Callable[[Any], Any]) -> Callable[[Any], float]:
        return lambda y: float(vec(function(y)))

    def as_row(value: Any) -> pd.DataFrame:
        return pd.DataFrame(to_frame(value) if isinstance(value, pd.DataFrame) else [dict(vec(value).pairs())])

    settings = options.pop("args", None)
    for name in {"fun", "fun_y", "fun_min", "fun_max", "fun_ymin", "fun_ymax"} & options.keys():
        options[name] = single(_r_function(options[name], settings))
    if callable(options.get("fun_data")):
        summary = _r_function(options["fun_data"], settings)
        options["fun_data"] = lambda y: as_row(summary(y))
    elif "fun_data" in options and settings:
        names = {"conf.int": "confidence_interval", "B": "n_samples"}
        options["fun_args"] = {names.get(name, name): value for name, value in settings.items()}
    return stat_summary(mapping, data, **options)


def _labelling(labels: Any) -> Any:
    return (lambda level: labels.get(level, level)) if isinstance(labels, dict) else labels


def _labeller(**by_variable: Any) -> Any:
    import plotnine as p9

    return p9.labeller(**{name.removeprefix("_"): _labelling(labels) for name, labels in by_variable.items()})


BUILDERS: dict[str, Callable[..., Any]] = {
    "stat_function": _stat_function,
    "geom_function": _stat_function,
    "stat_summary": _stat_summary,
    "labeller": _labeller,
    **{f"theme_{name}": functools.partial(_theme, *colours) for name, colours in _THEMES.items()},
}
for _role in ("color", "colour", "fill"):
    BUILDERS[f"scale_{_role}_viridis"] = functools.partial(_viridis_scale, _role)
    BUILDERS[f"scale_{_role}_viridis_c"] = functools.partial(_viridis_scale, _role)
    BUILDERS[f"scale_{_role}_viridis_d"] = functools.partial(_viridis_scale, _role, discrete=True)
    BUILDERS[f"scale_{_role}_distiller"] = functools.partial(_distiller, _role)
