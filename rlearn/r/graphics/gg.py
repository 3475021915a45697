"""ggplot2's functions for ported scripts: `rlearn.ggplot`, taking R's values, colour names and codes for shapes."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from rlearn.core.scope import Scope
from rlearn.errors import warn
from rlearn.language.values import Vector, vec
from rlearn.r.exchange import to_rlearn, to_series
from rlearn.r.graphics.gg_builders import BUILDERS
from rlearn.r.graphics.layers import line_type, marker
from rlearn.r.graphics.palettes import brewer_kind, hexes

_AESTHETICS = ("color", "colour", "fill")
NAMES = {
    *(
        "ggplot qplot aes after_stat labs ggtitle xlab ylab xlim ylim lims theme guides guide_legend "
        "guide_colorbar annotate expand_limits facet_wrap facet_grid theme_set unit margin"
    ).split(),
    *(
        f"geom_{kind}"
        for kind in (
            "abline area bar bin2d boxplot col count crossbar density density2d density_2d dotplot errorbar "
            "freqpoly histogram hline jitter label line linerange path point pointrange polygon qq qq_line raster"
            " rect ribbon rug segment smooth step text tile violin vline"
        ).split()
    ),
    *(f"stat_{kind}" for kind in "bin count density ecdf ellipse qq qq_line smooth".split()),
    *(f"position_{kind}" for kind in "dodge dodge2 fill identity jitter jitterdodge nudge stack".split()),
    *(f"coord_{kind}" for kind in "cartesian equal fixed flip".split()),
    *(f"element_{kind}" for kind in "blank line rect text".split()),
    *(f"theme_{kind}" for kind in "bw classic dark gray grey light linedraw minimal void".split()),
    *(
        f"scale_{role}_{kind}"
        for role in _AESTHETICS
        for kind in "brewer continuous discrete gradient gradient2 gradientn grey hue identity manual".split()
    ),
    *(
        f"scale_{axis}_{kind}"
        for axis in "xy"
        for kind in "continuous date datetime discrete log10 reverse sqrt".split()
    ),
    *(f"scale_{role}_manual" for role in ("shape", "size", "linetype", "alpha")),
    *"scale_size scale_size_continuous scale_size_area scale_alpha scale_alpha_continuous scale_shape".split(),
    *"scale_linetype scale_linetype_discrete scale_shape_discrete scale_size_identity".split(),
    *"aes_string arrow as_labeller coord_polar guide_colourbar theme_tufte".split(),
    *"geom_bin_2d geom_blank geom_contour geom_errorbarh geom_label_repel geom_text_repel".split(),
    *"stat_boxplot stat_density2d stat_density_2d".split(),
    *BUILDERS,
}
# Functions that scripts pass as arguments, and plotnine takes by name.
BY_NAME = ("label_both", "label_value", "mean_se", "mean_sdl", "mean_cl_normal", "mean_cl_boot", "median_hilow")
PACKAGES = ("ggplot2", "ggrepel", "ggthemes", "viridis", "patchwork", "cowplot", "ggpubr")
_FUNCTIONS = {"geom_density2d": "geom_density_2d", "geom_bin2d": "geom_bin_2d", "stat_density2d": "stat_density_2d"}
_ARGUMENTS = {"colour": "color", "col": "color", "colours": "colors", "pch": "shape", "lty": "linetype"}
_ARGUMENTS |= {"fun_args": "args", "lwd": "size", "cex": "size", "linewidth": "size", "hjust": "ha", "vjust": "va"}
_COLOURS = re.compile(r"(outlier_)?(colou?r|fill)|low|mid|high|colors|na_value")
_ALIGNMENT = {"ha": ("left", "center", "right"), "va": ("bottom", "center", "top")}


class _Layout:
    """A `unit` or `margin`, which plotnine measures otherwise."""


def _value(function: str, name: str, value: Any) -> Any:
    if function == "aes" and isinstance(value, Vector | pd.Series):
        return to_series(value)
    if name == "args" or function in ("labeller", "as_labeller"):
        return dict(value.pairs()) if isinstance(value, Vector) and value.names is not None else value
    if function in ("ggplot", "aes") or not isinstance(value, Vector | pd.Series | str | int | float):
        return value
    x = vec(str(value) if isinstance(value, str) else value)
    role = function.split("_")[1] if name == "values" else name
    items: list[Any]
    if function == "labs":
        items = [" ".join(x.words())]
    elif function == "guides":
        items = ["none" if value is False else value]
    elif _COLOURS.fullmatch(role):
        items = hexes(x)
    elif role in ("shape", "linetype"):
        items = [(marker if role == "shape" else line_type)(code) for code in x.values]
    elif name in _ALIGNMENT and x.kind != "character":
        items = [_ALIGNMENT[name][min(max(round(2 * float(x)), 0), 2)]]
    elif name == "size" and function.startswith(("geom_text", "geom_label", "annotate")):
        items = [2.85 * float(x)]  # millimetres to points
    else:
        items = to_series(x).tolist() if x.classes else [to_rlearn(part) for part in x]
    if name in ("values", "labels") and x.names is not None:
        return dict(zip(x.names, items, strict=True))
    return items[0] if len(items) == 1 and name not in ("values", "breaks", "labels") else items


def _accepted(function: Any, options: dict[str, Any]) -> set[str] | None:
    """The names that a plotnine class takes, or None for any."""
    import plotnine

    if hasattr(function, "DEFAULT_PARAMS"):
        partner = "stat" if "stat" in function.DEFAULT_PARAMS else "geom"
        other = getattr(plotnine, f"{partner}_{options.get(partner, function.DEFAULT_PARAMS[partner])}", function)
        own = {name for part in (function, other) for name in (*part.DEFAULT_PARAMS, *part.aesthetics())}
        return own | {"mapping", "data", "show_legend", "inherit_aes", "ha", "va"}
    parameters = inspect.signature(function).parameters
    return None if any(p.kind is p.VAR_KEYWORD for p in parameters.values()) else set(parameters)


def _place_arguments(name: str, values: list[Any], options: dict[str, Any]) -> None:
    """Move the arguments that plotnine takes in another place."""
    if name == "facet_grid" and values and "~" in values[0]:
        for side, part in zip(("rows", "cols"), values.pop(0).split("~"), strict=True):
            options[side] = [word for word in re.findall(r"[\w.]+", part) if word != "."] or None
    if name == "ggplot" and "data" in options:
        values.insert(0, options.pop("data"))
    if name == "arrow":
        options["length"] = 0.1  # in place of a unit


def _call(name: str, /, *arguments: Any, **named: Any) -> Any:
    import rlearn.ggplot

    if name in ("unit", "margin"):
        return _Layout()
    if name == "qplot":
        return _quick_plot(*arguments, **named)
    if name == "ggtitle":
        return _call("labs", **dict(zip(("title", "subtitle"), arguments, strict=False)), **named)
    if name == "aes_string":
        return _call("aes", *arguments, **named)
    function = BUILDERS.get(name) or getattr(rlearn.ggplot, _FUNCTIONS.get(name, name))
    renamed = {
        key if name.startswith(("element", "position")) and "just" in key else _ARGUMENTS.get(key, key): value
        for key, value in named.items()
    }
    options = {key: _value(name, key, value) for key, value in renamed.items()}
    values = [_value(name, "name" if name.startswith("scale") else "", value) for value in arguments]
    if name.startswith("scale") and values:
        options["name"] = values.pop(0)
    if name.endswith("brewer") and isinstance(options.get("palette"), str):
        options["type"] = brewer_kind(options["palette"])
    if name in ("xlim", "ylim") and len(values) == 1:
        values = values[0]
    _place_arguments(name, values, options)
    known = _accepted(function, options)
    unknown = [key for key in options if isinstance(options[key], _Layout) or (known is not None and key not in known)]
    for key in unknown:
        warn(f"plotnine's {name} has no setting like {key}, which is left out.")
        del options[key]
    built = function(*values, **options)
    scope = Scope.capture()  # on each call, which brings a running function's variables up to date
    if name == "ggplot":
        built.environment.variables = scope  # R reads a mapping's variables only when it draws
    return built


def _quick_plot(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    geom: Any = None,
    facets: str | None = None,
    main: Any = None,
    **named: Any,
) -> Any:
    axes = [_call(name, named.pop(name)) for name in ("xlab", "ylab", "xlim", "ylim") if name in named]
    bins = {name: named.pop(name) for name in ("bins", "binwidth") if name in named}
    layers = [_call(f"geom_{kind}", **bins) for kind in vec(geom or ("histogram" if y is None else "point")).words()]
    extras = [_call(name, value) for name, value in (("facet_grid", facets), ("ggtitle", main)) if value is not None]
    return _call("ggplot", data, _call("aes", x, y, **named)) + layers + axes + extras


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in NAMES:
        raise AttributeError(name)
    return functools.partial(_call, name)
