"""Charts with a mark for each value: dot charts, strip charts, sunflowers, symbols, Q-Q plots and parallel lines."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arguments import choose
from rlearn.describe.charts import samples_of
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import VOCABULARY, Labels, package
from rlearn.language.values import RError, Vector, record_of, recycled, text, vec
from rlearn.r.exchange import to_frame
from rlearn.r.graphics.axes import axes, first_given, name_ticks
from rlearn.r.graphics.device import graphics
from rlearn.r.graphics.distributions import samples_in
from rlearn.r.graphics.formulas import as_groups, table_of
from rlearn.r.graphics.layers import coordinates, each, layer, marks, titles
from rlearn.r.graphics.palettes import hexes
from rlearn.r.session.state import device, invisible

stats, mass = package("stats", shown="no", draws=True), package("MASS", shown="no", draws=True)


def axis_names(own: list[str] | None, called: Labels, xlab: Any, ylab: Any) -> dict[str, Any]:
    names = own or [*(called or ()), "", ""]
    return {"xlab": first_given(xlab, names[0]), "ylab": first_given(ylab, names[1])}


@graphics("dotchart")
def dotchart(
    x: Vector,
    labels: Vector | None = None,
    groups: Any = None,
    *,
    pch: Any = 21,
    bg: Any = 0,
    color: Any = 1,
    xlim: Any = None,
    main: Any = None,
    xlab: Any = "",
    ylab: Any = "",
) -> None:
    """Groups run from the top, each below its name, and values run from the bottom."""
    import plotnine as p9

    from rlearn.plots.style import plain

    names = first_given(None if labels is None else labels.words(), x.axis(0) if x.is_matrix else x.labels, [""])
    names = recycled(np.array(names, object), x.size)
    members = {"": np.arange(x.size)}
    if groups is not None:
        factor = as_groups(groups)
        members = {level: np.flatnonzero(factor == level) for level in factor.cat.categories}
    elif x.is_matrix:
        headings = first_given(x.axis(1), range(1, x.grid.shape[1] + 1))
        members = dict(zip(headings, np.arange(x.size).reshape(-1, x.rows), strict=True))
    heights, top = np.full(x.size, np.nan), 0
    ticks: dict[float, str] = {}
    for heading, rows in reversed(members.items()):
        heights[rows] = top + 1 + np.arange(len(rows))
        ticks |= {heights[row]: plain(names[row], 30, 1) for row in rows}
        top += len(rows) + 2
        if heading:
            ticks[top - 1] = f"{plain(heading, 24, 1)}:      "
    values = Vector(x.numbers())
    layers = marks(values, Vector(heights), "p", color, pch, bg=bg)
    axes(values, Vector([1, max(ticks)]), xlim, None, layers, main=main, xlab=xlab, ylab=ylab)
    name_ticks("y", list(ticks), list(ticks.values()))
    size = min(10, 480 / top)
    device().add(p9.theme(figure_size=(7, min(9, max(4.8, 1.2 + 0.17 * top))), axis_text_y=p9.element_text(size=size)))


def _samples(x: Any, more: tuple[Any, ...], data: Any, names: Vector | None) -> tuple[dict[str, np.ndarray], str]:
    if isinstance(x, str):
        samples, name, _ = samples_of(x, table_of(first_given(data, *more)))
    else:
        samples, name = samples_in(x, more), ""
    return samples if names is None else dict(zip(names.words(), samples.values(), strict=False)), name


def _offsets(values: np.ndarray, method: str, jitter: float, step: float) -> np.ndarray:
    if method == "jitter":  # from R's stream, which later draws depend on
        return vec(VOCABULARY["runif"].function(len(values), -jitter, jitter)).numbers()
    if method == "stack":
        return step * pd.Series(values).groupby(values).cumcount().to_numpy()
    return np.zeros(len(values))


@graphics("stripchart")
def stripchart(
    x: Any,
    data: Any = None,
    *,
    method: str = "overplot",
    jitter: float = 0.1,
    offset: float = 1 / 3,
    vertical: bool = False,
    group_names: Vector | None = None,
    add: bool = False,
    at: Vector | None = None,
    xlim: Any = None,
    ylim: Any = None,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    pch: Any = 0,
    col: Any = 1,
    cex: Any = 1,
) -> None:
    if not isinstance(x, str) and isinstance(data, str):
        method = data
    method = choose("method", method, ("overplot", "jitter", "stack"))
    samples, name = _samples(x, (), data, group_names)
    places = np.arange(1.0, len(samples) + 1) if at is None else at.numbers()
    layers, top = [], places.max() + 0.5
    for number, (place, values) in enumerate(zip(places, samples.values(), strict=False)):
        across = place + _offsets(values, method, jitter, 0.08 * offset * len(samples))
        top = max(top, across.max(initial=top))
        pair = (across, values) if vertical else (values, across)
        colour, symbol = (vec(setting).element(number % vec(setting).size) for setting in (col, pch))
        layers += marks(Vector(pair[0]), Vector(pair[1]), "p", colour, symbol, cex)
    along, beside = np.concatenate(list(samples.values())), np.array([places.min() - 0.5, top])
    named = axis_names(["", name] if vertical else [name, ""], None, xlab, ylab)
    axes(beside if vertical else along, along if vertical else beside, xlim, ylim, layers, add=add, main=main, **named)
    if not add:
        name_ticks("x" if vertical else "y", places, list(samples))


@package("vioplot", shown="no", draws=True)("vioplot")
def vioplot(
    x: Any,
    *more: Any,
    data: Any = None,
    names: Vector | None = None,
    col: Any = "gray70",
    horizontal: bool = False,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
) -> None:
    from rlearn.plots.violins import violin_plot

    samples, name = _samples(x, more, data, names)
    picture = violin_plot(samples, hexes(col), {"x": "", "y": name}, horizontal)
    device().start(picture + titles(main=main, xlab=ylab if horizontal else xlab, ylab=xlab if horizontal else ylab))


@graphics("sunflowerplot", spelled="all")
def sunflowerplot(
    x: Any,
    y: Any = None,
    number: Vector | None = None,
    *,
    data: Any = None,
    add: bool = False,
    xlim: Any = None,
    ylim: Any = None,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    pch: Any = 16,
    col: Any = 1,
    seg_col: Any = 2,
    called: Labels = None,
) -> None:
    """A point that occurs several times has as many petals."""
    across, up, own = coordinates(x, y, data)
    points = pd.DataFrame({"x": across.converted("double"), "y": up.converted("double")})
    counts = points.assign(n=1 if number is None else number.numbers()).groupby(["x", "y"])["n"].sum().astype(int)
    flowers = counts[counts > 1]
    petals = flowers.repeat(flowers).reset_index()
    angles = 2 * np.pi * petals.groupby(["x", "y"]).cumcount() / petals.pop("n")
    reach = (points.max() - points.min()).replace(0, 1)
    petals["xend"] = petals["x"] + 0.018 * reach["x"] * np.sin(angles)
    petals["yend"] = petals["y"] + 0.028 * reach["y"] * np.cos(angles)
    layers = [layer("segment", petals, color=hexes(seg_col)[0])] if len(petals) else []
    layers += marks(across, up, "p", col, pch, 0.6)
    axes(across, up, xlim, ylim, layers, add=add, main=main, **axis_names(own, called, xlab, ylab))


@graphics("symbols", spelled="all")
def symbols(
    x: Any,
    y: Any = None,
    circles: Vector | None = None,
    squares: Vector | None = None,
    rectangles: Vector | None = None,
    *,
    inches: Any = True,
    add: bool = False,
    fg: Any = 1,
    bg: Any = 0,
    xlim: Any = None,
    ylim: Any = None,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    called: Labels = None,
) -> None:
    """`inches` is the size of the largest symbol. If it is FALSE, sizes are in the units of x."""
    across, up, own = coordinates(x, y)
    sizes = first_given(circles, squares, rectangles)
    if sizes is None:
        raise RError("symbols draws circles, squares or rectangles, and needs the sizes of one of these.")
    centres = np.column_stack([across.numbers(), up.numbers()])
    halves = np.broadcast_to(as_matrix(sizes).grid, centres.shape) / (2 if circles is None else 1)
    spans = np.ptp(np.array(device().panel.limits).T if add and device().panel.limits else centres, axis=0)
    per_inch = np.where(spans > 0, spans, 1) / (4.6, 2.9)
    if float(vec(inches)):
        halves = halves / np.nanmax(sizes.numbers()) * float(vec(inches)) * per_inch
    elif rectangles is None:
        halves = halves * per_inch / per_inch[0]
    angles = np.linspace(0, 2 * np.pi, 48)
    outline = np.column_stack([np.cos(angles), np.sin(angles)])
    if circles is None:
        outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    corners = pd.DataFrame((centres[:, None] + halves[:, None] * outline).reshape(-1, 2), columns=["x", "y"])
    corners["group"] = np.arange(len(centres)).repeat(len(outline))
    inks = {name: np.resize(hexes(ink), len(centres)) for name, ink in (("color", fg), ("fill", bg))}
    style = {name: each(ink.repeat(len(outline)).tolist(), len(corners)) for name, ink in inks.items()}
    named = axis_names(own, called, xlab, ylab)
    axes(corners["x"], corners["y"], xlim, ylim, [layer("polygon", corners, **style)], add=add, main=main, **named)


@stats("qqplot", spelled="all")
def qqplot(
    x: Vector,
    y: Vector,
    plot_it: bool = True,
    xlab: Any = None,
    ylab: Any = None,
    *,
    main: Any = None,
    xlim: Any = None,
    ylim: Any = None,
    col: Any = 1,
    pch: Any = 1,
    called: Labels = None,
) -> Any:
    samples = [np.sort(sample.numbers()[~sample.missing()]) for sample in (x, y)]
    count = min(map(len, samples))
    x, y = (Vector(np.interp(np.linspace(0, len(s) - 1, count), np.arange(len(s)), s)) for s in samples)
    if plot_it:
        axes(x, y, xlim, ylim, marks(x, y, "p", col, pch), main=main, **axis_names(None, called, xlab, ylab))
    return invisible(record_of({"x": x, "y": y}))


@package("stats")("loess.smooth")
def loess_smooth(
    x: Any, y: Any, span: float = 2 / 3, degree: int = 1, family: Any = "symmetric", evaluation: int = 50
) -> Vector:
    points = pd.DataFrame({"x": vec(x).numbers(), "y": vec(y).numbers()}).dropna()
    model = rlearn.loess("y ~ x", points, span=span, degree=degree, family=family)
    at = np.linspace(points["x"].min(), points["x"].max(), evaluation)
    return record_of({"x": Vector(at), "y": Vector(np.asarray(model.predict(pd.DataFrame({"x": at}))))})


@stats("scatter.smooth", spelled="all")
def scatter_smooth(
    x: Any,
    y: Any = None,
    span: float = 2 / 3,
    degree: int = 1,
    family: str = "symmetric",
    xlab: Any = None,
    ylab: Any = None,
    ylim: Any = None,
    evaluation: int = 50,
    *,
    main: Any = None,
    col: Any = 1,
    pch: Any = 1,
    lpars: Vector | None = None,
    called: Labels = None,
) -> None:
    across, up, own = coordinates(x, y)
    stroke = {"col": 1} | {name: value for name, value in vec(lpars).pairs() if name in ("col", "lty", "lwd")}
    at, curve = loess_smooth(across, up, span, degree, family, evaluation).values
    layers = marks(across, up, "p", col, pch) + marks(vec(at), vec(curve), "l", **stroke)
    axes(across, up, None, ylim, layers, main=main, **axis_names(own, called, xlab, ylab))


@mass("eqscplot", spelled="all")
def eqscplot(
    x: Any,
    y: Any = None,
    ratio: float = 1,
    *,
    type: str = "p",
    xlim: Any = None,
    ylim: Any = None,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    col: Any = 1,
    pch: Any = 1,
    called: Labels = None,
) -> None:
    import plotnine as p9

    across, up, own = coordinates(x, y)
    axes(across, up, xlim, ylim, marks(across, up, type, col, pch), main=main, **axis_names(own, called, xlab, ylab))
    device().add(p9.coord_fixed(ratio, *device().panel.limits or ()))


@mass("parcoord")
def parcoord(x: Any, col: Any = 1, lty: Any = 1, *, lwd: Any = 1, main: Any = None) -> None:
    """A line for each row, across columns that are each scaled to their range."""
    frame = to_frame(x)
    grid = as_matrix(x).grid
    low, high = np.nanmin(grid, axis=0), np.nanmax(grid, axis=0)
    heights = np.column_stack([(grid - low) / (high - low), np.full(len(grid), np.nan)])  # a gap ends each line
    places = np.arange(1.0, heights.shape[1] + 1)
    shades, layers = recycled(np.array(hexes(col)), len(grid)), []
    for shade in dict.fromkeys(shades):
        rows = heights[shades == shade]
        layers += marks(Vector(np.tile(places, len(rows))), Vector(rows.ravel()), "l", text([shade]), lty=lty, lwd=lwd)
    axes(places[:-1], Vector([0, 1]), None, None, layers, main=main, xlab="", ylab="")
    name_ticks("x", places[:-1], list(frame.columns))
    name_ticks("y", [0, 1], ["Min", "Max"])
