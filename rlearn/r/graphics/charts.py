"""The base graphics that begin a plot."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.describe.charts import bin_counts, bin_edges, pretty
from rlearn.describe.inputs import variables
from rlearn.errors import warn
from rlearn.language.frames import frame_of
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import Labels, OfX, base, normal, package
from rlearn.language.values import RError, Vector, is_data, matrix_of, record_of, recycled, text, time_text, vec
from rlearn.r.exchange import to_frame, to_rlearn, to_series
from rlearn.r.graphics.device import graphics
from rlearn.r.graphics.layers import columns_marks, coordinates, marks, titles
from rlearn.r.graphics.model_pictures import model_plot
from rlearn.r.graphics.palettes import hexes
from rlearn.r.session import own_method
from rlearn.r.session.state import device, invisible
from rlearn.r.statistics.tables import table

stats = package("stats", shown="no", draws=True)


def axes(x: Any, y: Any, xlim: Any, ylim: Any, layers: list[Any], log: str = "", **named: Any) -> None:
    """A new panel whose limits are fixed by these data, as in R."""
    import plotnine as p9

    from rlearn.plots.figure import Plot
    from rlearn.plots.style import slide_theme

    if device().overlay:
        device().overlay = False
        return device().add(*layers)
    limits, scales = [], []
    for name, values, given in (("x", vec(x), xlim), ("y", vec(y), ylim)):
        numbers = (values if given is None else vec(given)).converted("double")
        numbers = numbers[np.isfinite(numbers) & ((numbers > 0) | (name not in log))]
        if not len(numbers):
            raise RError(f"There are no finite values of {name} to draw.")
        limits.append((numbers.min(), numbers.max()))
        if name in log:
            scales.append(getattr(p9, f"scale_{name}_log10")())
        elif values.is_time:
            scales.append(
                getattr(p9, f"scale_{name}_continuous")(
                    labels=lambda at, kind=values.classes[0]: time_text(np.array(at), kind)
                )
            )
    shown = [np.log10(pair) if name in log else pair for name, pair in zip("xy", limits, strict=True)]
    frame = Plot(pd.DataFrame({"x": limits[0], "y": limits[1]}), p9.aes("x", "y")) + p9.geom_blank()
    view = [] if log else [p9.coord_cartesian(*(tuple(pair) if pair[0] < pair[1] else None for pair in shown))]
    return device().start(
        frame + layers + scales + view + titles(**named) + slide_theme(), corner=(limits[0][0], limits[1][0])
    )


def _first(*choices: Any) -> Any:
    return next((choice for choice in choices if choice is not None), None)


@graphics("plot", spelled="all")
def plot(
    x: Any,
    y: Any = None,
    type: Any = None,
    *,
    data: Any = None,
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
    called: Labels = None,
) -> None:
    named, names = {"main": main, "sub": sub, "xlab": xlab, "ylab": ylab}, [*(called or ()), "x", "y"]
    if (method := own_method("plot", x)) is not None:
        return method(x)
    if callable(x):
        return curve(x, _first(y, 0), type, xlim=xlim, ylim=ylim, col=_first(col, 1), **named)
    if not is_data(x) and not isinstance(x, str):
        return model_plot(x, y, named, which=which, xvar=xvar, label=label, scale=scale, labels=labels)
    if (
        isinstance(x, str)
        and (frame := variables(x, _first(data, y)).to_pandas()).shape[1] > 2
        and not x.strip().startswith("~")
    ):
        for position in range(1, frame.shape[1]):
            plot(normal(frame.iloc[:, [position, 0]]), type=type, col=col, pch=pch, **named)
        return None
    if (isinstance(x, pd.DataFrame) and x.shape[1] > 2 and y is None) or (isinstance(x, str) and frame.shape[1] > 2):
        return pairs(x, _first(data, y), col=col, main=main)
    if y is None and isinstance(x, Vector) and (x.levels is not None or x.classes == ("table",)):
        barplot(x if x.levels is None else table(x), col=col, main=main, xlab=xlab, ylab=ylab)
        return None
    if isinstance(x, Vector) and "histogram" in x.classes:
        return _bins(x, True, col, xlim, ylim, False, named)
    across, up, own = coordinates(x, y, data)
    if "density" in getattr(x, "classes", ()):
        type, own = type or "l", ["x", "Density"]
    own = own or (names if y is not None else ["Index", names[0]])
    named |= {"xlab": _first(xlab, own[0]), "ylab": _first(ylab, own[1])}
    if across.levels is not None:
        pair = frame_of(["x", "y"], [across, up])
        device().start(rlearn.plot("y ~ x", pair) + titles(**named))
        return _fill(col) if up.levels is None else None
    return axes(
        across, up, xlim, ylim, marks(across, up, type or "p", _first(col, 1), pch, cex, lty, lwd, bg), log, **named
    )


def _fill(col: Any) -> None:
    """Colour the boxes or bars of the latest plot."""
    if col is not None and (layer := device().panel.plot.layers[0]).geom.aes_params.get("fill"):
        count = len(layer.geom.data if layer.geom.data is not None else device().panel.plot.data)
        colours = hexes(col)
        layer.geom.aes_params["fill"] = colours[0] if len(colours) == 1 else recycled(np.array(colours), count).tolist()


def _rectangles(left: Any, right: Any, bottom: Any, top: Any, fill: list[str]) -> Any:
    import plotnine as p9

    frame = pd.DataFrame({"left": left, "right": right, "bottom": bottom, "top": top})
    fills = fill[0] if len(fill) == 1 else recycled(np.array(fill), len(frame)).tolist()
    return p9.geom_rect(
        p9.aes(xmin="left", xmax="right", ymin="bottom", ymax="top"),
        frame,
        inherit_aes=False,
        fill=fills,
        color="#222222",
        size=0.3,
    )


@graphics("hist", spelled="all", shown="sometimes")
def hist(
    x: Any,
    breaks: Any = None,
    freq: bool | None = None,
    probability: bool | None = None,
    *,
    right: bool = True,
    col: Any = None,
    main: Any = None,
    xlim: Any = None,
    ylim: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    plot: bool = True,
    nclass: Any = None,
    add: bool = False,
    called: Labels = None,
) -> Any:
    values, breaks, name = as_matrix(x).numbers(), _first(breaks, nclass), (called or ["x"])[0]
    if not len(values := values[np.isfinite(values)]):
        raise RError("There are no numbers to draw.")
    if isinstance(breaks, str):
        rule = {"st": "sturges", "sc": "scott"}.get(breaks[:2].lower(), "fd")
        breaks = len(np.histogram_bin_edges(values, rule)) - 1
    edges = bin_edges(values, to_rlearn(breaks))
    counts, widths = bin_counts(values, edges, right), np.diff(edges)
    even = bool(np.allclose(widths, widths[0], atol=0))
    fields = {
        "breaks": Vector(edges),
        "counts": Vector(counts, "integer"),
        "density": Vector(counts / (len(values) * widths)),
        "mids": Vector(edges[1:] - widths / 2),
    }
    bins = record_of(fields | {"xname": name, "equidist": even}, classes=("histogram",))
    if not plot:
        return bins
    _bins(
        bins,
        _first(freq, None if probability is None else not probability, even),
        col,
        xlim,
        ylim,
        add,
        {"main": main, "xlab": xlab, "ylab": ylab},
    )
    return invisible(bins)


def _bins(bins: Vector, freq: bool, col: Any, xlim: Any, ylim: Any, add: bool, named: dict[str, Any]) -> None:
    edges, counts, densities, _, name, _ = bins.values
    heights, device().overlay = vec(counts if freq else densities).values, add or device().overlay
    defaults = {"main": f"Histogram of {name}", "xlab": name, "ylab": "Frequency" if freq else "Density"}
    bars = _rectangles(edges.values[:-1], edges.values[1:], 0, heights, hexes(_first(col, "lightgray")))
    axes(
        edges,
        np.append(heights, 0),
        xlim,
        ylim,
        [bars],
        **{role: _first(named.get(role), default) for role, default in defaults.items()},
    )


@graphics("barplot")
def barplot(
    height: Any,
    *,
    names_arg: Any = None,
    legend_text: Any = None,
    beside: bool = False,
    horiz: bool = False,
    col: Any = None,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    xlim: Any = None,
    ylim: Any = None,
) -> Vector:
    import plotnine as p9

    from rlearn.plots.distributions import slanted
    from rlearn.plots.style import colours, plain
    from rlearn.r.graphics.layers import legend

    x = vec(height)
    grid = x.numbers().reshape(len(x.grid) if x.is_matrix else 1, -1, order="F")
    rows, bars = grid.shape
    beside = beside and x.is_matrix
    centres = (
        (rows + 1) * np.arange(bars) + 1.5 + np.arange(rows)[:, None]
        if beside
        else np.tile(0.7 + 1.2 * np.arange(bars), (rows, 1))
    )
    tops = grid if beside else np.cumsum(grid, axis=0)
    fill = hexes(col) if col is not None else colours(rows) if rows > 1 else ["#BEBEBE"]
    sides = [part.ravel("F") for part in (centres - 0.5, centres + 0.5, tops - grid, tops)]
    across, along = np.append(sides[0], sides[1]), np.append(tops, 0)
    named = {"main": main, "xlab": _first(xlab, ""), "ylab": _first(ylab, "")}
    left, right, bottom, top = sides[2:] + sides[:2] if horiz else sides
    layer = _rectangles(left, right, bottom, top, fill[:rows] if rows > 1 else fill)
    axes(along if horiz else across, across if horiz else along, xlim, ylim, [layer], **named)
    given = _first(None if names_arg is None else vec(names_arg).words(), x.axis(1) if x.is_matrix else x.labels)
    words = [""] * bars if given is None or len(given) != bars else [plain(word, 24, 1) for word in given]
    device().add(
        (p9.scale_y_continuous if horiz else p9.scale_x_continuous)(breaks=centres.mean(axis=0).tolist(), labels=words),
        p9.theme(**{} if horiz else slanted(words)),
    )
    if legend_text is not None and legend_text is not False:
        legend(
            legend=text(_first(x.axis(0) if x.is_matrix else None, words)) if legend_text is True else legend_text,
            fill=text(fill),
        )
    return matrix_of(centres) if beside else matrix_of(centres.T) if len(x.dim or ()) == 1 else Vector(centres[0])


@graphics("boxplot", shown="sometimes")
def boxplot(
    x: Any = None,
    *more: Any,
    formula: Any = None,
    data: Any = None,
    names: Vector | None = None,
    plot: bool = True,
    col: Any = None,
    horizontal: bool = False,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
) -> Any:
    from rlearn.describe.charts import samples_of
    from rlearn.plots.distributions import box_plot

    if isinstance(x := _first(formula, x), str):
        samples, value_name, grouping = samples_of(x, _first(data, *more))
    else:
        parts = (
            vec(to_frame(x))
            if not more and not isinstance(x, pd.DataFrame) and vec(x).is_matrix
            else vec(x)
            if not more and vec(x).kind == "list"
            else vec([0]).but([x, *more], "list")
        )
        labels = _first(parts.names, [str(i + 1) * (parts.size > 1) for i in range(parts.size)])
        samples = {
            label: (v := vec(part).converted("double"))[~np.isnan(v)]
            for label, part in zip(labels, parts.values, strict=True)
        }
        value_name = grouping = ""
    samples = samples if names is None else dict(zip(names.words(), samples.values(), strict=False))
    boxes = [_box(values) for values in samples.values()]
    result = record_of(
        {
            "stats": matrix_of(np.column_stack([five for five, _ in boxes])),
            "n": Vector([len(values) for values in samples.values()]),
            "out": Vector(np.concatenate([out for _, out in boxes])),
            "group": Vector(np.repeat(np.arange(1, len(boxes) + 1), [len(out) for _, out in boxes])),
            "names": text(samples),
        }
    )
    if not plot:
        return result
    device().start(
        box_plot(samples, {"x": grouping or "", "y": value_name}, horizontal)
        + titles(main=main, xlab=ylab if horizontal else xlab, ylab=xlab if horizontal else ylab)
    )
    _fill(col)
    return invisible(result)


def _box(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from rlearn.language.maths import fivenum

    five = fivenum(Vector(values)).values.copy()
    inside = np.abs(values - (five[1] + five[3]) / 2) <= 2 * (five[3] - five[1])
    five[[0, 4]] = values[inside].min(), values[inside].max()
    return five, values[~inside]


@package("grDevices")("boxplot.stats")
def boxplot_stats(x: Vector) -> Vector:
    five, out = _box(values := x.numbers()[~x.missing()])
    notch = five[2] + np.array([-1.58, 1.58]) * (five[3] - five[1]) / len(values) ** 0.5
    return record_of(
        {"stats": Vector(five), "n": Vector([len(values)], "integer"), "conf": Vector(notch), "out": Vector(out)}
    )


@graphics("pairs")
@package("GGally", shown="no", draws=True)("ggpairs")
def pairs(x: Any, data: Any = None, *, col: Any = None, bg: Any = None, main: Any = None) -> None:
    from rlearn.describe.charts import MAX_PAIRS

    frame = variables(x, data).to_pandas() if isinstance(x, str) else to_frame(x)
    if frame.shape[1] > MAX_PAIRS:
        warn(f"pairs shows the first {MAX_PAIRS} of the {frame.shape[1]} variables; more cannot be read.")
    groups = vec(_first(bg, col))
    by_group = to_series(groups) if groups.size == len(frame) and len(set(groups.values)) <= 20 else None
    picture = rlearn.pairs(frame.iloc[:, :MAX_PAIRS], col=by_group) + titles(main=main)
    if by_group is not None and groups.levels is None:  # colours, not groups
        import plotnine as p9

        picture += p9.scale_color_manual(dict(zip(groups.words(), hexes(groups), strict=True)), guide=None)
    device().start(picture, finished=True)


@graphics("pie")
def pie(x: Vector, labels: Vector | None = None, *, main: Any = None) -> None:
    words = _first(None if labels is None else labels.words(), x.labels, range(1, x.size + 1))
    device().start(rlearn.pie(dict(zip(map(str, words), x.numbers().tolist(), strict=False))) + titles(main=main))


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
    low, high = (
        device().panel.plot.data["x"] if add and device().panel.corner else (0, 1) if xlim is None else vec(xlim).values
    )
    x = Vector(np.linspace(_first(from_, low), _first(to, high), n))
    y, device().overlay = vec(expr(x)), add
    axes(x, y, xlim, ylim, marks(x, y, "l", col, 1, 1, lty, lwd, 0), main=main, sub=sub, xlab=xlab, ylab=ylab)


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
    device().overlay = add
    axes(
        as_matrix(x),
        as_matrix(y),
        xlim,
        ylim,
        columns_marks(x, y, type, lty, lwd, pch, col),
        main=main,
        xlab=xlab,
        ylab=ylab,
    )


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
    values = y.numbers()[~y.missing()]
    offset = 3 / 8 if len(values) <= 10 else 0.5
    x = Vector(rlearn.qnorm((values.argsort(kind="stable").argsort() + 1 - offset) / (len(values) + 1 - 2 * offset)))
    plot(x, Vector(values), main=main, xlab=xlab, ylab=ylab, col=col, pch=pch)
    return record_of({"x": x, "y": Vector(values)})


base("pretty")(lambda x, n=5: pretty(float(np.nanmin(vec(x).numbers())), float(np.nanmax(vec(x).numbers())), int(n)))
