"""ggpubr's ready-made plots, and ggcorrplot."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.registry import package
from rlearn.language.values import RError, Vector, vec
from rlearn.r.exchange import to_frame
from rlearn.r.graphics import gg
from rlearn.r.graphics.formulas import as_groups
from rlearn.r.graphics.layers import titles
from rlearn.r.graphics.palettes import hexes

_GEOMS = {
    "ggboxplot": "boxplot",
    "ggviolin": "violin",
    "ggscatter": "point",
    "gghistogram": "histogram",
    "ggdensity": "density",
}


def _addition(name: str, has_band: bool) -> Any:
    layers = {
        "jitter": lambda: gg.geom_jitter(width=0.2, height=0),
        "point": gg.geom_point,
        "boxplot": lambda: gg.geom_boxplot(width=0.2),
        "mean_se": gg.stat_summary,
        "reg.line": lambda: gg.geom_smooth(method="lm", se=has_band),
        "loess": lambda: gg.geom_smooth(method="loess", se=has_band),
    }
    if name not in layers:
        raise RError(f"add can be {', '.join(layers)}, but not {name!r}.")
    return layers[name]()


def _ready_made(
    geom: str,
    data: Any,
    x: str,
    y: str | None = None,
    *,
    color: str | None = None,
    fill: str | None = None,
    palette: Vector | None = None,
    add: Any = "none",
    conf_int: bool = False,
    order: Vector | None = None,
    bins: int | None = None,
    facet_by: Vector | None = None,
    title: Any = None,
    xlab: Any = None,
    ylab: Any = None,
) -> Any:
    """`color` and `fill` are columns or colours. A journal's palette gives rlearn's own."""
    import plotnine as p9

    from rlearn.plots.style import colours

    frame = pd.DataFrame(to_frame(data))
    inks = {role: ink for role, ink in (("color", color), ("fill", fill)) if ink is not None}
    mapped = {role: ink for role, ink in inks.items() if ink in frame}
    if geom in ("boxplot", "violin"):
        groups = as_groups(frame[x]).array
        frame[x] = groups if order is None else groups.set_categories(order.words())
    columns = {role: f"`{name}`" for role, name in {"x": x, "y": y, **mapped}.items() if name in frame}
    settings: dict[str, Any] = {role: ink for role, ink in inks.items() if role not in mapped}
    settings |= {"bins": bins or 30, "position": "identity", "alpha": 0.5} if geom == "histogram" else {}
    settings |= {"alpha": 0.5} if geom == "density" else {}
    plot = gg.ggplot(frame, gg.aes(**columns)) + getattr(gg, f"geom_{geom}")(**settings) + gg.theme_pubr()
    plot += p9.labs(**{role: name.strip("`") for role, name in columns.items()})
    plot += [_addition(name, conf_int) for name in vec(add).words() if name != "none"]
    for role, name in mapped.items():
        if palette is not None and frame[name].dtype.kind not in "fi":
            shades = hexes(palette) if palette.size > 1 else colours(frame[name].nunique())
            plot += getattr(p9, f"scale_{role}_manual")(shades)
    if facet_by is not None:
        plot += p9.facet_wrap(facet_by.words())
    return plot + titles(main=title, xlab=xlab or None, ylab=ylab or None)


for _name, _geom in _GEOMS.items():
    package("ggpubr", draws=True)(_name)(functools.partial(_ready_made, _geom))


@package("ggcorrplot", draws=True)("ggcorrplot")
def ggcorrplot(corr: Any, *, type: str = "full", hc_order: bool = False, title: Any = None) -> Any:
    """The tiles show their numbers while these fit."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    from rlearn.ggplot.plot import with_r_mappings
    from rlearn.plots.matrices import correlation_plot

    table = pd.DataFrame(to_frame(corr))
    above = np.triu(np.ones(table.shape, bool), 1)
    if hc_order:
        places = leaves_list(linkage(1 - table.to_numpy()[above], "complete"))
        table = table.iloc[places, places]
    if type != "full":
        table = table.where(above if type == "upper" else above.T).dropna(how="all").dropna(how="all", axis=1)
    return with_r_mappings(correlation_plot(table, None) + titles(main=title))
