"""The base graphics that begin a plot."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arrays import plotting_positions
from rlearn.describe.charts import MAX_PAIRS, pretty
from rlearn.describe.inputs import check_count
from rlearn.errors import warn
from rlearn.language.frames import frame_of
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import MISSING, VOCABULARY, Labels, Masked, OfX, base, normal, package
from rlearn.language.values import RError, Vector, is_data, record_of, vec
from rlearn.r.adapter.functions import function_named
from rlearn.r.adapter.pictures import model_plot
from rlearn.r.exchange import to_frame, to_series
from rlearn.r.graphics.axes import axes as draw_axes, first_given
from rlearn.r.graphics.device import graphics
from rlearn.r.graphics.distributions import barplot, draw_bins, fill_in
from rlearn.r.graphics.formulas import formula_frame
from rlearn.r.graphics.layers import columns_marks, coordinates, is_step_function, marks, step_marks, titles
from rlearn.r.graphics.palettes import hexes
from rlearn.r.graphics.panels import pairs_of_panels
from rlearn.r.graphics.shares import mosaicplot, spineplot
from rlearn.r.session import own_method
from rlearn.r.session.state import device, invisible
from rlearn.r.statistics import series
from rlearn.r.statistics.tables import table

_MOST_SLICES = 1000

stats = package("stats", shown="no", draws=True)


@graphics("plot", spelled="all")
def plot(
    x: Any,
    y: Any = None,
    type: Any = None,
    *,
    data: Any = None,
    subset: Masked = None,
    from_: float | None = None,
    to: float | None = None,
    n: int = 101,
    plot_type: str = "multiple",
    xlim: Any = None,
    ylim: Any = None,
    log: str = "",
    main: Any = None,
    sub: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    col: Any = None,
    pch: Any = 1,
    cex: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
    bg: Any = 0,
    which: Any = None,
    xvar: Any = None,
    label: Any = None,
    scale: Any = None,
    labels: Any = None,
    add: bool = False,
    conf_int: Any = None,
    mark_time: Any = None,
    fun: Any = None,
    i_var: Any = None,
    i: Any = None,  # the usual short form of i.var, which `invisible` would make ambiguous
    choix: Any = None,
    choice: Any = None,
    habillage: Any = None,
    invisible: Any = None,
    axes: Any = None,
    called: Labels = None,
) -> None:
    named, names = {"main": main, "sub": sub, "xlab": xlab, "ylab": ylab}, [*(called or ()), "x", "y"]
    if (method := own_method("plot", x)) is not None:
        return method(x)
    plane = _plane(axes)
    i_var = first_given(i_var, i)
    if callable(x):
        to = first_given(to, None if isinstance(type, str) else type)  # a function's third argument is `to`
        stroke = {"col": first_given(col, 1), "lty": lty, "lwd": lwd}
        named |= {"xlab": first_given(xlab, "x"), "ylab": first_given(ylab, names[0])}
        return _function_plot(x, (first_given(from_, y), to, n), stroke, add=add, xlim=xlim, ylim=ylim, **named)
    if not is_data(x) and not isinstance(x, str):
        curves = {"conf_int": conf_int, "mark_time": mark_time, "fun": fun, "i_var": i_var}
        line = {"col": col, "lty": lty, "lwd": lwd, "xlim": xlim, "ylim": ylim}
        maps = {"choix": choix, "choice": choice, "habillage": habillage, "invisible": invisible, "axes": plane}
        if isinstance(type, str) and len(type) > 1:  # a kind of plot, where a letter is only a style of line
            maps["type"] = type
        return model_plot(
            x, y, named, add, line, which=which, xvar=xvar, label=label, scale=scale, labels=labels, **curves, **maps
        )
    if add:
        warn("plot cannot add these data to the latest plot, so it begins a new one. Use points or lines.")
    frame = formula_frame(x, first_given(data, y), subset) if isinstance(x, str) else x
    if isinstance(frame, pd.DataFrame) and frame.shape[1] > 2 and (y is None or isinstance(x, str)):
        if not isinstance(x, str) or x.strip().startswith("~"):
            return pairs(frame, col=col, main=main)
        return _against_each(frame, type=type, col=col, pch=pch, **named)
    if y is None and isinstance(x, Vector) and (x.levels is not None or {*x.classes} & {"mts", "table", "histogram"}):
        return _by_class(x, named, col, lty, xlim, ylim, plot_type)
    if y is None and isinstance(x, Vector) and x.classes == ("ts",):
        x, y, type, names = Vector(series.times(x)), Vector(x.values), type or "l", ["Time", names[0]]
    across, up, own = coordinates(x, y, data, subset)
    if isinstance(x, Vector) and "density" in x.classes:
        type, own = type or "l", ["x", "Density"]
    own = own or (names if y is not None else ["Index", names[0]])
    named |= {"xlab": first_given(xlab, own[0]), "ylab": first_given(ylab, own[1])}
    if across.levels is not None or (isinstance(x, str) and up.levels is not None):
        return _with_factor(across, up, col, named)
    layers = marks(across, up, type or "p", first_given(col, 1), pch, cex, lty, lwd, bg)
    return draw_axes(across, up, xlim, ylim, layers, log, **named)


def _with_factor(across: Vector, up: Vector, col: Any, named: dict[str, Any]) -> None:
    if across.levels is None:
        spineplot(across, up, col=col, main=named["main"], xlab=named["xlab"], ylab=named["ylab"])
        return
    device().start(rlearn.plot("y ~ x", frame_of(["x", "y"], [across, up])) + titles(**named))
    if up.levels is None:
        fill_in(col)


def _by_class(x: Vector, named: dict[str, Any], col: Any, lty: Any, xlim: Any, ylim: Any, plot_type: str) -> None:
    """Several series, a histogram, a table or a factor."""
    labels = {role: named[role] for role in ("main", "xlab", "ylab")}
    if "mts" in x.classes:
        VOCABULARY["plot.ts"].function(x, col=col, lty=lty, plot_type=plot_type, **labels)
    elif "histogram" in x.classes:
        draw_bins(x, True, col, xlim, ylim, False, named)
    elif len(x.dim or ()) > 1:
        mosaicplot(x, color=col, **named)
    else:
        barplot(x if x.levels is None else table(x), col=col, ylim=ylim, **labels)


def _function_plot(function: Any, span: tuple[Any, Any, int], stroke: dict[str, Any], **panel: Any) -> None:
    if not is_step_function(function):
        start, end, count = span
        return curve(function, start, end, count, **stroke, **panel)
    layers, x, y = step_marks(function, panel["xlim"], **stroke)
    return draw_axes(x, y, layers=layers, **panel)


def _plane(axes: Any) -> Any:
    """`axes` is the plane of a factor map, unless it says whether to draw the axes."""
    if axes is False:
        warn("plot draws its axes, and leaves out axes = FALSE.")
    return None if isinstance(axes, bool) else axes


def _against_each(frame: pd.DataFrame, **options: Any) -> None:
    """The first column against each of the others."""
    for position in range(1, frame.shape[1]):
        plot(normal(frame.iloc[:, [position, 0]]), **options)


@graphics("pairs", shown="sometimes")
@package("GGally", shown="no", draws=True)("ggpairs")
def pairs(
    x: Any,
    data: Any = None,
    *,
    col: Any = None,
    bg: Any = None,
    main: Any = None,
    pch: Any = None,
    labels: Any = None,
    subset: Masked = None,
    panel: Any = None,
    lower_panel: Any = MISSING,
    upper_panel: Any = MISSING,
    diag_panel: Any = None,
    adjust: Any = None,
    reverse: bool = False,
    by: Any = MISSING,
    simple: Any = None,
    type: Any = None,
    infer: Any = None,
    level: Any = None,
) -> Any:
    if not (is_data(x) or isinstance(x, str)):  # marginal means
        contrast = function_named("contrast")
        assert contrast is not None
        settings = {"adjust": adjust, "by": by, "simple": simple, "type": type, "infer": infer, "level": level}
        return contrast(x, "pairwise", reverse=reverse, **settings)
    frame = formula_frame(x, data, subset) if isinstance(x, str) else to_frame(x)
    if labels is not None:
        frame = frame.set_axis(vec(labels).words(), axis=1)
    if frame.shape[1] > MAX_PAIRS:
        warn(f"pairs shows the first {MAX_PAIRS} of the {frame.shape[1]} variables; more cannot be read.")
    if panel or diag_panel or lower_panel is not MISSING or upper_panel is not MISSING or vec(pch).size > 1:
        usual = first_given(panel, VOCABULARY["points"].function)
        lower, upper = (usual if side is MISSING else side for side in (lower_panel, upper_panel))
        style = {name: value for name, value in {"col": col, "bg": bg, "pch": pch}.items() if value is not None}
        device().start(
            pairs_of_panels(frame.iloc[:, :MAX_PAIRS], lower, upper, style, diag_panel) + titles(main=main),
            finished=True,
        )
        return invisible()
    groups = vec(first_given(bg, col))
    by_group = to_series(groups) if groups.size == len(frame) and len(set(groups.values)) <= 20 else None
    picture = rlearn.pairs(frame.iloc[:, :MAX_PAIRS], col=by_group) + titles(main=main)
    if by_group is not None and groups.levels is None:  # colours, not groups
        import plotnine as p9

        picture += p9.scale_color_manual(dict(zip(groups.words(), hexes(groups), strict=True)), guide=None)
    device().start(picture, finished=True)
    return invisible()


@graphics("pie")
def pie(x: Vector, labels: Vector | None = None, *, main: Any = None) -> None:
    from rlearn.plots.distributions import pie_plot

    words = first_given(None if labels is None else labels.words(), x.labels, range(1, x.size + 1))
    check_count(x.size, _MOST_SLICES, "slices")
    sizes = x.numbers()
    if not (sizes >= 0).all() or not 0 < sizes.sum() < np.inf:
        raise RError("A pie needs numbers that are not negative.")
    names = [*map(str, words), *[""] * x.size][: x.size]
    device().start(pie_plot(pd.Series(sizes, names), None) + titles(main=main))


@graphics("curve")
def curve(
    expr: OfX,
    from_: float | None = None,
    to: float | None = None,
    n: int = 101,
    add: bool = False,
    *,
    xlim: Any = None,
    ylim: Any = None,
    col: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
    main: Any = None,
    sub: Any = None,
    xlab: Any = "x",
    ylab: Any = "y",
) -> None:
    if add and (limits := device().panel.limits):
        low, high = limits[0]
    else:
        low, high = (0, 1) if xlim is None else vec(xlim).values
    x = Vector(np.linspace(first_given(from_, low), first_given(to, high), n))
    y = vec(expr(x))
    layers = marks(x, y, "l", col, lty=lty, lwd=lwd)
    draw_axes(x, y, xlim, ylim, layers, add=add, main=main, sub=sub, xlab=xlab, ylab=ylab)


@graphics("matplot")
def matplot(
    x: Any,
    y: Any = None,
    type: Any = "p",
    lty: Any = range(1, 6),
    lwd: Any = 1,
    *,
    pch: Any = 1,
    col: Any = range(1, 7),
    xlim: Any = None,
    ylim: Any = None,
    main: Any = None,
    xlab: Any = "",
    ylab: Any = "",
    add: bool = False,
) -> None:
    x, y = (Vector(np.arange(1, len(as_matrix(x).grid) + 1)), x) if y is None else (x, y)
    layers = columns_marks(x, y, type, lty, lwd, pch, col)
    draw_axes(as_matrix(x), as_matrix(y), xlim, ylim, layers, add=add, main=main, xlab=xlab, ylab=ylab)


@stats("qqnorm")
def qqnorm(
    y: Vector,
    *,
    main: Any = "Normal Q-Q Plot",
    xlab: Any = "Theoretical Quantiles",
    ylab: Any = "Sample Quantiles",
    col: Any = 1,
    pch: Any = 1,
) -> Vector:
    values, known = y.numbers(), ~y.missing()
    ranks = values[known].argsort(kind="stable").argsort()
    expected = np.full(y.size, np.nan)
    expected[known] = rlearn.qnorm(plotting_positions(len(ranks))[ranks])
    plot(Vector(expected[known]), Vector(values[known]), main=main, xlab=xlab, ylab=ylab, col=col, pch=pch)
    return record_of({"x": Vector(expected), "y": Vector(values)})


base("pretty")(lambda x, n=5: pretty(float(np.nanmin(vec(x).numbers())), float(np.nanmax(vec(x).numbers())), int(n)))
