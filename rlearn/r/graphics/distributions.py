"""Histograms, bar charts and box plots, which also give back what they drew."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import tukey_box
from rlearn.describe.charts import bin_counts, bin_edges, samples_of
from rlearn.language.maths import fivenum
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import Labels, Masked, package
from rlearn.language.values import RError, Vector, listed, matrix_of, record_of, text, vec
from rlearn.r.exchange import to_frame, to_rlearn
from rlearn.r.graphics.axes import axes, first_given
from rlearn.r.graphics.device import graphics
from rlearn.r.graphics.formulas import as_groups, conditioned, rows_kept, table_of
from rlearn.r.graphics.layers import each, legend, titles
from rlearn.r.graphics.palettes import hexes
from rlearn.r.session.state import device, invisible


def fill_in(col: Any) -> None:
    """Colour the boxes or bars of the latest plot."""
    plot = device().panel.plot
    geom = plot.layers[0].geom
    if col is not None and geom.aes_params.get("fill"):
        geom.aes_params["fill"] = each(hexes(col), len(first_given(geom.data, plot.data)))


def rectangles(left: Any, right: Any, bottom: Any, top: Any, fill: list[str]) -> Any:
    import plotnine as p9

    frame = pd.DataFrame({"left": left, "right": right, "bottom": bottom, "top": top})
    sides = p9.aes(xmin="left", xmax="right", ymin="bottom", ymax="top")
    return p9.geom_rect(sides, frame, inherit_aes=False, fill=each(fill, len(frame)), color="#222222", size=0.3)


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
    values, breaks, name = as_matrix(x).numbers(), first_given(breaks, nclass), (called or ["x"])[0]
    values = values[np.isfinite(values)]
    if not len(values):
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
    freq = first_given(freq, even if probability is None else not probability)
    draw_bins(bins, freq, col, xlim, ylim, add, {"main": main, "xlab": xlab, "ylab": ylab})
    return invisible(bins)


@package("MASS", shown="no", draws=True)("truehist", spelled="all")
def truehist(
    data: Vector,
    nbins: Any = "Scott",
    h: float | None = None,
    x0: float | None = None,
    breaks: Any = None,
    prob: bool = True,
    xlim: Any = None,
    ymax: float | None = None,
    col: Any = "cyan",
    xlab: Any = None,
    *,
    main: Any = "",
    called: Labels = None,
) -> None:
    values = data.numbers()[~data.missing()]
    if breaks is None and h is not None:
        start = -h / 1000 if x0 is None else x0
        breaks = Vector(start + h * np.arange((values.min() - start) // h, (values.max() - start) // h + 2))
    ylim = None if ymax is None else Vector([0, ymax])
    named = {"main": main, "xlab": xlab, "called": called}
    hist(data, first_given(breaks, nbins), not prob, right=False, col=col, xlim=xlim, ylim=ylim, **named)


def draw_bins(bins: Vector, freq: bool, col: Any, xlim: Any, ylim: Any, add: bool, named: dict[str, Any]) -> None:
    edges, counts, densities, _, name, _ = bins.values
    heights = vec(counts if freq else densities).values
    defaults = {"main": f"Histogram of {name}", "xlab": name, "ylab": "Frequency" if freq else "Density"}
    bars = rectangles(edges.values[:-1], edges.values[1:], 0, heights, hexes(first_given(col, "lightgray")))
    named = {role: first_given(named.get(role), default) for role, default in defaults.items()}
    axes(edges, np.append(heights, 0), xlim, ylim, [bars], add=add, **named)


def _heights_by_group(formula: str, data: Any) -> Vector:
    """The bars of `y ~ x`, or the matrix of `y ~ stack + x`."""
    left, right, _ = conditioned(formula, data)
    if len(left) != 1 or len(right) > 2:
        raise RError("barplot needs a formula such as y ~ x, or y ~ a + b.")
    heights = left[0].groupby([as_groups(column) for column in right], observed=False)
    if heights.size().max() > 1:
        raise RError("barplot needs one value for each bar. Summarise the groups first, as with aggregate.")
    sums = heights.sum()
    if len(right) == 1:
        return Vector(sums.to_numpy(), names=list(sums.index))
    grid = sums.unstack()
    return matrix_of(grid.to_numpy(), "double", list(grid.index), list(grid.columns))


def _bar_places(given: np.ndarray, rows: int, bars: int, beside: bool) -> tuple[np.ndarray, np.ndarray]:
    """The centre and the width of each rectangle. The gaps are measured in mean widths."""
    if not len(given) or not (given >= 0).all():
        raise RError("barplot needs widths that are zero or more.")
    if beside:
        widths = np.tile(np.resize(given, rows), bars)
        gaps = (np.arange(rows * bars) % rows == 0) * given.mean()
        centres = np.cumsum(gaps + widths) - widths / 2
        return centres.reshape(bars, rows).T, widths.reshape(bars, rows).T
    widths = np.resize(given, bars)
    centres = np.cumsum(0.2 * given.mean() + widths) - widths / 2
    return np.tile(centres, (rows, 1)), np.tile(widths, (rows, 1))


@graphics("barplot")
def barplot(
    height: Any,
    width: Any = None,
    *,
    data: Any = None,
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

    if isinstance(height, str) and data is None:  # after a formula, the second argument is the data
        data, width = width, None
    x = _heights_by_group(height, data) if isinstance(height, str) else vec(height)
    grid = x.numbers().reshape(len(x.grid) if x.is_matrix else 1, -1, order="F")
    rows, bars = grid.shape
    beside = beside and x.is_matrix
    centres, widths = _bar_places(np.ones(1) if width is None else vec(width).numbers(), rows, bars, beside)
    tops = grid if beside else np.cumsum(grid, axis=0)
    usual = colours(rows) if rows > 1 else ["#BEBEBE"]
    fill = usual if col is None else hexes(col)
    sides = [part.ravel("F") for part in (centres - widths / 2, centres + widths / 2, tops - grid, tops)]
    across, along = np.append(sides[0], sides[1]), np.append(tops, 0)
    named = {"main": main, "xlab": first_given(xlab, ""), "ylab": first_given(ylab, "")}
    left, right, bottom, top = sides[2:] + sides[:2] if horiz else sides
    layer = rectangles(left, right, bottom, top, fill[:rows] if rows > 1 else fill)
    axes(along if horiz else across, across if horiz else along, xlim, ylim, [layer], **named)
    given = first_given(None if names_arg is None else vec(names_arg).words(), x.axis(1) if x.is_matrix else x.labels)
    words = [""] * bars if given is None or len(given) != bars else [plain(word, 24, 1) for word in given]
    scale = p9.scale_y_continuous if horiz else p9.scale_x_continuous
    device().add(scale(breaks=centres.mean(axis=0).tolist(), labels=words), p9.theme(**{} if horiz else slanted(words)))
    if legend_text is True:
        legend_text = text(first_given(x.axis(0) if x.is_matrix else None, words))
    if legend_text is not None and legend_text is not False:
        legend(legend=legend_text, fill=text(fill))
    if beside:
        return matrix_of(centres)
    return matrix_of(centres.T) if len(x.dim or ()) == 1 else Vector(centres[0])


def samples_in(x: Any, more: tuple[Any, ...]) -> dict[str, np.ndarray]:
    """The values of each box: of the arguments, or of the columns or elements of the only one."""
    parts = listed([x, *more])
    if not more and (vec(x).is_matrix or vec(x).kind == "list"):
        parts = vec(to_frame(x) if vec(x).is_matrix else x)
    numbers = [str(i + 1) for i in range(parts.size)] if parts.size > 1 else [""]
    columns = (vec(part).converted("double") for part in parts.values)
    return dict(zip(first_given(parts.names, numbers), (column[~np.isnan(column)] for column in columns), strict=True))


@graphics("boxplot", shown="sometimes")
def boxplot(
    x: Any = None,
    *more: Any,
    formula: Any = None,
    data: Any = None,
    subset: Masked = None,
    names: Vector | None = None,
    plot: bool = True,
    col: Any = None,
    horizontal: bool = False,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
) -> Any:
    from rlearn.plots.distributions import box_plot

    x = first_given(formula, x)
    if isinstance(x, str):
        source = table_of(first_given(data, *more))
        if subset is not None and source is None:
            raise RError("boxplot's subset needs data. Give data, or take the subset first.")
        if subset is not None and source is not None:
            source = source.iloc[rows_kept(subset, source, len(source))]
        samples, value_name, grouping = samples_of(x, source)
    else:
        samples, value_name, grouping = samples_in(x, more), "", ""
    samples = samples if names is None else dict(zip(names.words(), samples.values(), strict=False))
    fives, outliers = zip(*map(tukey_box, samples.values()), strict=True)
    stats, counts = np.column_stack(fives), np.array([len(values) for values in samples.values()])
    is_named = isinstance(x, Vector) and x.names is not None and x.kind != "list" and not more
    fields = {
        "stats": matrix_of(stats),
        "n": Vector(counts),
        "conf": matrix_of(_notches(stats, counts)),
        "out": Vector(np.concatenate(outliers), names=_outliers(x, outliers[0]).names if is_named else None),
        "group": Vector(np.repeat(np.arange(len(fives)) + 1, [len(out) for out in outliers])),
        "names": text(samples),
    }
    if not plot:
        return record_of(fields)
    picture = box_plot(samples, {"x": grouping or "", "y": value_name}, horizontal)
    device().start(picture + titles(main=main, xlab=ylab if horizontal else xlab, ylab=xlab if horizontal else ylab))
    fill_in(col)
    return invisible(record_of(fields))


@package("grDevices")("boxplot.stats")
def boxplot_stats(x: Vector) -> Vector:
    known = x.take(np.flatnonzero(~x.missing()))
    five, out = tukey_box(known.numbers())
    notch = _notches(five, known.size)
    stats, count = Vector(five, names=fivenum(known).names), Vector([known.size], "integer")
    return record_of({"stats": stats, "n": count, "conf": Vector(notch), "out": _outliers(known, out)})


def _notches(five: np.ndarray, count: Any) -> np.ndarray:
    """The limits of McGill, Tukey and Larsen (1978) for a median."""
    return five[2] + np.multiply.outer([-1.58, 1.58], (five[3] - five[1]) / np.sqrt(count))


def _outliers(x: Vector, values: np.ndarray) -> Vector:
    """With their names."""
    return x.take(np.flatnonzero(np.isin(x.values, values)))
