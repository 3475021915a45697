"""lattice's charts and caret's `featurePlot`, as plotnine plots with a facet for each panel."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.describe.inputs import MAX_GROUPS, check_count
from rlearn.language.registry import VOCABULARY, Masked, package
from rlearn.language.values import RError, Vector, vec
from rlearn.r.exchange import to_frame, to_series
from rlearn.r.graphics import layers
from rlearn.r.graphics.axes import first_given
from rlearn.r.graphics.formulas import among_columns, as_groups, conditioned, is_discrete
from rlearn.r.graphics.palettes import hexes
from rlearn.r.graphics.panels import recorded, smooth_line, trellis
from rlearn.r.session.state import device

lattice, in_panel = package("lattice", draws=True), package("lattice", shown="no", draws=True)
_BLUE = "#0072B2"


def _long_form(x: Any, data: Any, groups: Any, subset: Any) -> tuple[pd.DataFrame, dict[str, str]]:
    """The columns x and perhaps y, group and panel, and the names of the axes."""
    if not isinstance(x, str):
        return _of_values(vec(x))
    left, right, given = conditioned(x, data, subset)
    frame = pd.DataFrame({"x": right[0]} | ({"y": left[0]} if left else {}))
    names = {"x": " + ".join(str(part.name) for part in right), "y": " + ".join(str(part.name) for part in left)}
    if groups is not None:
        frame["group"] = as_groups(among_columns(groups, data))  # aligned with the rows that are kept
    if given:
        factors = [as_groups(part) for part in reversed(given)]  # the first changes fastest
        crossed = pd.MultiIndex.from_product([factor.cat.categories for factor in factors])
        labels = [", ".join(cell) for cell in crossed]
        cells = crossed.get_indexer(pd.MultiIndex.from_arrays(factors))
        frame["panel"] = pd.Categorical.from_codes(cells, labels).remove_unused_categories()
    for axis, side in (("x", right), ("y", left)):
        if len(side) > 1:  # each variable is a group
            frame = pd.concat(frame.assign(**{axis: part, "group": part.name}) for part in side)
    return frame.dropna(), names


def _of_values(values: Vector) -> tuple[pd.DataFrame, dict[str, str]]:
    if values.labels is None and values.dim is None:
        return pd.DataFrame({"x": to_series(values)}).dropna(), {"x": "", "y": ""}
    if values.dim is None:
        return pd.DataFrame({"x": values.numbers(), "y": as_groups(values.labels)}), {"x": "", "y": ""}
    cells = pd.DataFrame(VOCABULARY["as.data.frame"].function(VOCABULARY["as.table"].function(values)))
    if cells.shape[1] > 4:
        raise RError("A table of more than three dimensions needs a formula, with as.data.frame of the table as data.")
    roles = {2: ["y"], 3: ["y", "group"], 4: ["y", "panel", "group"]}[cells.shape[1]]
    return cells.set_axis([*roles, "x"], axis=1), {"x": "Freq", "y": ""}


def _ink(frame: pd.DataFrame, role: str, col: Any) -> dict[str, Any]:
    """A layer's colour: by group, or one for all."""
    import plotnine as p9

    return {"mapping": p9.aes(**{role: "group"})} if "group" in frame else {role: hexes(first_given(col, _BLUE))[0]}


def _points(frame: pd.DataFrame, types: list[str], col: Any, _: Any) -> list[Any]:
    import plotnine as p9

    from rlearn.ggplot import geom_smooth

    ink = _ink(frame, "color", col)
    lines = ink | ({"mapping": p9.aes(color="group", group="group")} if "group" in frame else {"group": 1})
    kinds: dict[str, Callable[[], list[Any]]] = {
        "p": lambda: [p9.geom_point(alpha=0.8, **ink)],
        "l": lambda: [p9.geom_path(**lines)],
        "b": lambda: [p9.geom_path(**lines), p9.geom_point(**ink)],
        "s": lambda: [p9.geom_step(**lines)],
        "h": lambda: [p9.geom_linerange(p9.aes(ymin=0, ymax="y"), color=_BLUE)],
        "r": lambda: [geom_smooth(method="lm", se=False, **ink)],
        "smooth": lambda: [geom_smooth(method="loess", se=False, **ink)],
        "a": lambda: [p9.stat_summary(fun_y=np.mean, geom="line", **lines)],
        "g": list,  # every panel has a grid
    }
    kinds["o"] = kinds["b"]
    if unknown := [kind for kind in types if kind not in kinds]:
        raise RError(f"There is no type {unknown[0]!r}. Choose from {', '.join(kinds)}.")
    return [layer for kind in types or ["p"] for layer in kinds[kind]()]


def _boxes(frame: pd.DataFrame, _: list[str], col: Any, __: Any) -> list[Any]:
    import plotnine as p9

    return [p9.geom_boxplot(**_ink(frame, "color", col))]


def _bars(frame: pd.DataFrame, _: list[str], col: Any, stack: Any) -> list[Any]:
    import plotnine as p9

    return [p9.geom_col(position="stack" if stack else "dodge", **_ink(frame, "fill", col))]


def _bins(frame: pd.DataFrame, types: list[str], col: Any, breaks: Any) -> list[Any]:
    import plotnine as p9

    kind = (types or ["percent"])[0]
    ink = {"fill": hexes(first_given(col, "#94C6FF"))[0], "color": "#222222", "size": 0.3}
    if is_discrete(frame["x"]):
        height = p9.after_stat("count" if kind == "count" else "100 * prop")
        return [
            p9.geom_bar(p9.aes(y=height, group=1), **ink),
            p9.labs(y="Count" if kind == "count" else "Percent of Total"),
        ]
    edges = vec(first_given(breaks, round(np.log2(len(frame)) + 1))).numbers()
    if len(edges) == 1:
        margin = 0.04 * np.ptp(frame["x"]) or 0.5
        edges = np.linspace(frame["x"].min() - margin, frame["x"].max() + margin, int(edges[0]) + 1)
    heights = {"percent": "100 * density * width", "count": "count", "density": "density"}
    if kind not in heights:
        raise RError(f"There is no type {kind!r}. Choose from {', '.join(heights)}.")
    bars = p9.geom_histogram(p9.aes(y=p9.after_stat(heights[kind])), breaks=edges, **ink)
    return [bars, p9.labs(y="Percent of Total" if kind == "percent" else kind.title())]


def _densities(frame: pd.DataFrame, _: list[str], col: Any, __: Any) -> list[Any]:
    import plotnine as p9

    ink = _ink(frame, "color", col)
    return [p9.geom_line(stat="density", size=0.8, **ink), p9.geom_rug(alpha=0.5, **ink), p9.labs(y="Density")]


def _facets(frame: pd.DataFrame, layout: Any, scales: Any) -> Any:
    import plotnine as p9

    if "panel" not in frame:
        return None
    check_count(frame["panel"].nunique(), MAX_GROUPS, "panels")
    settings = dict(vec(scales).pairs())
    free = [axis for axis in "xy" if "free" in vec(settings.get(axis, settings.get("relation"))).words()]
    freedom: Any = "free" if len(free) == 2 else "".join(f"free_{axis}" for axis in free) or "fixed"
    columns = None if layout is None else int(vec(layout).values[0])
    return p9.facet_wrap("panel", ncol=columns or None, scales=freedom)


def _own_panels(frame: pd.DataFrame, panel: Any, facets: Any) -> Any:
    """The script's function draws each panel."""
    import plotnine as p9

    frame = frame if "panel" in frame else frame.assign(panel=pd.Categorical([""] * len(frame)))
    axes = [axis for axis in "xy" if axis in frame]
    parts = frame.groupby("panel", observed=True)
    cells = [({"panel": str(name)}, recorded(panel, *(part[axis] for axis in axes))) for name, part in parts]
    return trellis(cells, {"panel": list(frame["panel"].cat.categories)}, facets or p9.facet_null())


def _chart(
    draw: Callable[..., list[Any]],
    x: Any,
    data: Any = None,
    *,
    groups: Masked = None,
    subset: Masked = None,
    type: Any = None,
    panel: Any = None,
    layout: Any = None,
    scales: Any = None,
    col: Any = None,
    stack: Any = None,
    breaks: Any = None,
    nint: Any = None,
    xlim: Any = None,
    ylim: Any = None,
    main: Any = None,
    sub: Any = None,
    xlab: Any = None,
    ylab: Any = None,
) -> Any:
    import plotnine as p9

    frame, names = _long_form(x, data, groups, subset)
    facets = _facets(frame, layout, scales)
    limits = [None if pair is None else tuple(vec(pair).numbers()) for pair in (xlim, ylim)]
    coordinates = p9.coord_cartesian(*limits)
    if draw in (_boxes, _bars):
        frame = frame if "y" in frame else frame.assign(y="")
        if not is_discrete(frame["x"]):  # the groups are on the left
            frame = frame.assign(x=as_groups(frame["y"]).array, y=frame["x"])
            names, xlab, ylab = {"x": names["y"], "y": names["x"]}, ylab, xlab
            coordinates = p9.coord_flip(*limits[::-1])
    if panel is not None and draw is _points:
        plot = _own_panels(frame, panel, facets) + p9.labs(**names)
    else:
        if draw is _points and "y" not in frame:
            frame = frame.assign(y="")
        stack = first_given(stack, not isinstance(x, str))
        extra = stack if draw is _bars else first_given(breaks, nint)
        plot = _assembled(frame, names, draw(frame, vec(type).words(), col, extra), facets, col)
    return _printable(plot + coordinates + layers.titles(main=main, sub=sub, xlab=xlab, ylab=ylab))


def _assembled(frame: pd.DataFrame, names: dict[str, str], drawn: list[Any], facets: Any, col: Any = None) -> Any:
    import plotnine as p9

    from rlearn.plots.figure import Plot
    from rlearn.plots.style import colours, slanted, slide_theme

    plot = Plot(frame.reset_index(drop=True), p9.aes(**{axis: axis for axis in "xy" if axis in frame}))
    plot += [p9.labs(**names, color=" ", fill=" "), *drawn]
    if "group" in frame:
        count = frame["group"].nunique()
        shades = np.resize(colours(count) if col is None else hexes(col), count).tolist()
        plot += [p9.scale_color_manual(shades), p9.scale_fill_manual(shades)]
    if facets is None:
        return plot + slide_theme()
    words = list(map(str, frame["x"].unique())) if is_discrete(frame["x"]) else []
    return plot + facets + slide_theme(8.5, 5.5, **slanted(words, 20))


def _printable(plot: Any) -> Any:
    from rlearn.ggplot.plot import with_r_mappings

    return with_r_mappings(plot)


lattice("xyplot dotplot stripplot")(functools.partial(_chart, _points))
lattice("bwplot")(functools.partial(_chart, _boxes))
lattice("barchart")(functools.partial(_chart, _bars))
lattice("histogram")(functools.partial(_chart, _bins))
lattice("densityplot")(functools.partial(_chart, _densities))


@in_panel("panel.xyplot lpoints")
def panel_xyplot(x: Vector, y: Vector, type: str = "p", *, col: Any = _BLUE, pch: Any = 1, cex: Any = 1) -> None:
    device().add(*layers.marks(x, y, type, col, pch, cex))


@in_panel("panel.lmline")
def panel_lmline(x: Vector, y: Vector, *, col: Any = 1, lty: Any = 1, lwd: Any = 1) -> None:
    if len(np.unique(x.values)) > 1:
        layers.abline(Vector(np.polyfit(x.numbers(), y.numbers(), 1)[::-1]), col=col, lty=lty, lwd=lwd)


@in_panel("panel.loess")
def panel_loess(x: Vector, y: Vector, span: float = 2 / 3, *, col: Any = _BLUE, lty: Any = 1, lwd: Any = 1) -> None:
    device().add(*smooth_line(x, y, span, 3, col=col, lty=lty, lwd=lwd))


in_panel("panel.abline")(layers.abline)
in_panel("panel.grid")(lambda: None)  # every panel has one


@package("caret", draws=True)("featurePlot")
def feature_plot(x: Any, y: Vector, plot: str | None = None, *, layout: Any = None, main: Any = None) -> Any:
    """Each predictor against the response, on a scale of its own."""
    import rlearn

    table = pd.DataFrame(to_frame(x)).reset_index(drop=True)
    response = as_groups(y) if y.is_textual else pd.Series(y.numbers())
    kind = plot or ("strip" if y.is_textual else "scatter")
    if kind in ("pairs", "ellipse"):
        picture = rlearn.pairs(table, col=response) if y.is_textual else rlearn.pairs(table.assign(y=response))
        return _printable(picture + layers.titles(main=main))
    styles = {
        "box": (_boxes, "y", "x"),
        "strip": (_points, "y", "x"),
        "density": (_densities, "x", "group"),
        "scatter": (_points, "x", "y"),
    }
    if kind not in styles:
        raise RError(f"There is no plot {kind!r}. Choose from {', '.join(styles)}, pairs and ellipse.")
    draw, feature, outcome = styles[kind]
    parts = (pd.DataFrame({feature: column, outcome: response, "panel": name}) for name, column in table.items())
    frame = pd.concat(parts).astype({"panel": pd.CategoricalDtype(table.columns)}).dropna()
    facets = _facets(frame, layout, Vector(["free"], "character", names=["relation"]))
    names = {"x": "", "y": ""} | {feature: "Feature"}
    return _printable(_assembled(frame, names, draw(frame, [], None, None), facets) + layers.titles(main=main))
