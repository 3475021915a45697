"""What base graphics add to a plot: points, lines, text and legends, as plotnine layers."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.frames import columns_of
from rlearn.language.indexing import field
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import Masked, package
from rlearn.language.values import RError, Vector, is_data, recycled, vec
from rlearn.r.exchange import to_frame
from rlearn.r.graphics.device import graphics
from rlearn.r.graphics.formulas import formula_frame
from rlearn.r.graphics.palettes import LINE_TYPES, MARKERS, hexes
from rlearn.r.session.state import device
from rlearn.r.statistics import series

_SIDES = {1: ("center", "top"), 2: ("right", "center"), 3: ("center", "bottom"), 4: ("left", "center")}


def coordinates(x: Any, y: Any = None, data: Any = None, subset: Any = None) -> tuple[Vector, Vector, list[str] | None]:
    """x and y in any of R's forms, with their names if they bring any."""
    if isinstance(x, str):
        frame = formula_frame(x, y if data is None else data, subset)
        return *columns_of(frame)[1::-1], frame.columns[1::-1].tolist()  # type: ignore[return-value]
    if y is None and isinstance(x, Vector) and x.classes == ("ts",):
        return Vector(series.times(x)), Vector(x.values), None
    if y is not None:
        x, y = (as_matrix(v) if isinstance(v, pd.DataFrame) else vec(v) for v in (x, y))
        x, y = (Vector(v.values) if "ts" in v.classes else v for v in (x, y))
        if x.size != y.size and 1 not in (x.size, y.size):
            raise RError(f"x has {x.size:,} values, but y has {y.size:,}.")
        return *(v.like(recycled(v.values, max(x.size, y.size))) for v in (x, y)), None  # type: ignore[return-value]
    if not is_data(x) or (not isinstance(x, pd.DataFrame) and vec(x).kind == "list"):
        return vec(field(x, "x")), vec(field(x, "y")), ["x", "y"]
    if (frame := to_frame(x)).shape[1] > 1:
        return *columns_of(frame)[:2], frame.columns[:2].tolist()  # type: ignore[return-value]
    return Vector(np.arange(1, len(frame) + 1)), columns_of(frame)[0], None


def _places(x: Vector, y: Vector) -> pd.DataFrame:
    return pd.DataFrame({"x": x.converted("double"), "y": y.converted("double")})


def each(values: Iterable[Any], count: int) -> Any:
    """One setting for a layer, or one for each of its rows."""
    values = list(values)
    return values[0] if len(set(values)) == 1 else [values[i % len(values)] for i in range(count)]


def line_type(lty: Any) -> str:
    code = vec(lty).values[0]
    if isinstance(code, str):
        return {"blank": "None", "dotdash": "dashdot", "longdash": "dashed", "twodash": "dashdot"}.get(code, code)
    return LINE_TYPES[(int(code) - 1) % 6 + 1 if code else 0]


def marker(code: str | float) -> str:
    if isinstance(code, str):
        return code if code in (".", "+", "x", "*") else "o"
    return "None" if np.isnan(code) else MARKERS[int(code) % len(MARKERS)]


def layer(geom: str, data: pd.DataFrame, mapping: dict[str, Any] | None = None, **settings: Any) -> Any:
    """A layer of its own data, in which each column is the aesthetic of that name."""
    import plotnine as p9

    aesthetics = p9.aes(**{name: name for name in data.columns} | (mapping or {}))
    return getattr(p9, f"geom_{geom}")(aesthetics, data, inherit_aes=False, **settings)


def _stroke(col: Any, lty: Any, lwd: Any) -> dict[str, Any]:
    return {"color": hexes(col)[0], "linetype": line_type(lty), "size": 0.55 * vec(lwd).values[0]}


def marks(
    x: Vector, y: Vector, type: str, col: Any, pch: Any = 1, cex: Any = 1, lty: Any = 1, lwd: Any = 1, bg: Any = 0
) -> list[Any]:
    """The layers of one series."""
    places, layers = _places(x, y), []
    if type in "lboc" and len(places) > 1:
        layers.append(layer("path", places, na_rm=True, **_stroke(col, lty, lwd)))
    if type in "sS" and len(places) > 1:
        direction = "hv" if type == "s" else "vh"
        layers.append(layer("step", places, na_rm=True, direction=direction, **_stroke(col, lty, lwd)))
    if type == "h":
        layers.append(layer("segment", places, {"xend": "x", "yend": 0}, na_rm=True, **_stroke(col, lty, lwd)))
    if type in "pbo" and len(places):
        layers += _points(places, color=hexes(col), fill=hexes(bg), pch=vec(pch).values, size=2 * vec(cex).values)
    return layers


def _points(places: pd.DataFrame, **given: Any) -> Iterator[Any]:
    """A layer for each symbol. R's 0 to 14 are hollow, 15 to 20 solid, and the others have a fill of their own."""
    style = pd.DataFrame({name: recycled(np.array(values, object), len(places)) for name, values in given.items()})
    for code, part in style.groupby("pch", sort=False):
        settings = {name: each(part[name], len(part)) for name in ("color", "fill", "size")}
        if isinstance(code, str) or 15 <= code <= 20:
            settings["fill"] = settings["color"]
        elif code < 15:
            settings["fill"] = "#FFFFFF00"
        yield layer("point", places.loc[part.index], na_rm=True, shape=marker(code), **settings)


def _series(
    default: str,
    x: Any,
    y: Any = None,
    type: str | None = None,
    *,
    data: Any = None,
    subset: Masked = None,
    col: Any = 1,
    pch: Any = 1,
    cex: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
    bg: Any = 0,
) -> None:
    if is_step_function(x):
        device().add(*step_marks(x, (device().panel.limits or [None])[0], col, lty, lwd)[0])
        return
    across, up, _ = coordinates(x, y, data, subset)
    device().add(*marks(across, up, type or default, col, pch, cex, lty, lwd, bg))


def is_step_function(x: Any) -> bool:
    return callable(x) and hasattr(x, "heights")


def step_marks(function: Any, xlim: Any, col: Any, lty: Any, lwd: Any) -> tuple[list[Any], Vector, Vector]:
    """The layers of a step function, across `xlim` and a little beyond its jumps, and the corners of its steps."""
    jumps = np.asarray(function.x, dtype=float)
    margin = 0.08 * np.ptp(jumps) or 1
    reach = [jumps[0] - margin, jumps[-1] + margin, *vec(xlim).numbers()]
    ends = np.concatenate([[min(reach)], jumps, [max(reach)]])
    middles = (ends[:-1] + ends[1:]) / 2
    heights = vec(function(Vector(middles))).numbers()
    x, y = Vector(ends), Vector(np.append(heights, heights[-1]))
    return marks(x, y, "s", col, lty=lty, lwd=lwd), x, y


graphics("points")(functools.partial(_series, "p"))
graphics("lines")(functools.partial(_series, "l"))


def columns_marks(x: Any, y: Any, type: Any, lty: Any, lwd: Any, pch: Any, col: Any) -> list[Any]:
    """A series for each column."""
    xs, ys = ([Vector(column) for column in as_matrix(v).grid.T] for v in (x, y))
    styles = [vec(setting) for setting in (type, col, pch, lty, lwd)]
    layers = []
    for i in range(max(len(xs), len(ys))):
        kind, colour, symbol, dashes, width = (setting.element(i % setting.size) for setting in styles)
        layers += marks(xs[i % len(xs)], ys[i % len(ys)], kind, colour, symbol, 1, dashes, width, 0)
    return layers


def _columns(
    default: str,
    x: Any,
    y: Any,
    type: Any = None,
    lty: Any = range(1, 6),
    lwd: Any = 1,
    pch: Any = 1,
    col: Any = range(1, 7),
) -> None:
    device().add(*columns_marks(x, y, type or default, lty, lwd, pch, col))


graphics("matlines")(functools.partial(_columns, "l"))
graphics("matpoints")(functools.partial(_columns, "p"))


@graphics("abline")
def abline(
    a: Any = None,
    b: Any = None,
    h: Vector | None = None,
    v: Vector | None = None,
    reg: Any = None,
    coef: Any = None,
    *,
    col: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    import plotnine as p9

    stroke, line = _stroke(col, lty, lwd), next((given for given in (reg, coef, a) if given is not None), None)
    if line is not None:
        numbers = np.append(vec(line if is_data(line) else field(line, "coefficients")).numbers(), vec(b).numbers())
        intercept, slope = numbers[:2] if len(numbers) > 1 else (0, numbers[0])
        device().add(p9.geom_abline(intercept=intercept, slope=slope, **stroke))
    if h is not None:
        device().add(p9.geom_hline(yintercept=h.numbers(), **stroke))
    if v is not None:
        device().add(p9.geom_vline(xintercept=v.numbers(), **stroke))


@package("stats", shown="no", draws=True)("qqline")
def qqline(
    y: Vector,
    datax: bool = False,
    distribution: Any = None,
    probs: Any = (0.25, 0.75),
    *,
    col: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    from scipy.special import ndtri

    shares = vec(probs)
    theory = ndtri(shares.numbers()) if distribution is None else vec(distribution(shares)).numbers()
    sample = np.nanquantile(y.numbers(), shares.numbers())
    across, up = (sample, theory) if datax else (theory, sample)
    slope = (up[1] - up[0]) / (across[1] - across[0])
    abline(up[0] - slope * across[0], slope, col=col, lty=lty, lwd=lwd)


def _segments(ends: tuple[Any, ...], col: Any, lty: Any, lwd: Any, **settings: Any) -> None:
    x0, y0, x1, y1 = ends
    parts = [vec(end).converted("double") for end in (x0, y0, x0 if x1 is None else x1, y0 if y1 is None else y1)]
    count = max(map(len, parts))
    if all(map(len, parts)):
        frame = pd.DataFrame(
            np.column_stack([recycled(part, count) for part in parts]), None, ["x", "y", "xend", "yend"]
        )
        stroke = _stroke(col, lty, lwd) | {"color": each(hexes(col), count)}
        device().add(layer("segment", frame, **stroke, **settings))


@graphics("arrows")
def arrows(
    x0: Vector,
    y0: Vector,
    x1: Vector | None = None,
    y1: Vector | None = None,
    length: float = 0.25,
    angle: float = 30,
    code: int = 2,
    col: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    import plotnine as p9

    ends: dict[int, Any] = {1: "first", 2: "last", 3: "both"}
    head = p9.arrow(angle, length, ends[code]) if code in ends and length else None
    _segments((x0, y0, x1, y1), col, lty, lwd, arrow=head)


@graphics("rect")
def rect(
    xleft: Vector,
    ybottom: Vector,
    xright: Vector,
    ytop: Vector,
    *,
    col: Any = 0,
    border: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    sides = {"xmin": xleft, "ymin": ybottom, "xmax": xright, "ymax": ytop}
    count = max(side.size for side in sides.values())
    frame = pd.DataFrame({name: recycled(side.converted("double"), count) for name, side in sides.items()})
    device().add(layer("rect", frame, fill=each(hexes(col), count), **_stroke(border, lty, lwd)))


@graphics("segments")
def segments(
    x0: Vector,
    y0: Vector,
    x1: Vector | None = None,
    y1: Vector | None = None,
    *,
    col: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    _segments((x0, y0, x1, y1), col, lty, lwd)


@graphics("polygon")
def polygon(x: Any, y: Any = None, *, border: Any = 1, col: Any = 0) -> None:
    device().add(layer("polygon", _places(*coordinates(x, y)[:2]), fill=hexes(col)[0], color=hexes(border)[0]))


@graphics("rug")
def rug(x: Vector, *, side: int = 1, col: Any = 1) -> None:
    places = _places(x, x)[["x" if side % 2 else "y"]]
    device().add(layer("rug", places, sides="bltr"[side - 1], color=hexes(col)[0]))


@graphics("text")
def text_(
    x: Any,
    y: Any = None,
    labels: Any = None,
    *,
    data: Any = None,
    pos: Vector | None = None,
    cex: Vector | None = None,
    col: Any = 1,
) -> None:
    from rlearn.plots.style import plain

    if not is_data(x) and not isinstance(x, str):
        return  # a tree is drawn with its labels
    if labels is None and isinstance(y, Vector | str) and vec(y).kind == "character":
        y, labels = None, y
    places = _places(*coordinates(x, y, data)[:2])
    words = vec(range(1, len(places) + 1) if labels is None else labels).words()
    places["label"] = [plain(words[i % len(words)]) for i in range(len(places))]
    across, up = _SIDES.get(0 if pos is None else int(pos.values[0]), ("center", "center"))
    size = 10 * (1 if cex is None else cex.values[0])
    device().add(layer("text", places, ha=across, va=up, size=size, color=each(hexes(col), len(places))))


def titles(**given: Any) -> Any:
    import plotnine as p9

    from rlearn.plots.style import plain

    roles = {"main": "title", "sub": "caption", "xlab": "x", "ylab": "y"}
    texts = {roles[name]: " ".join(vec(words).words()) for name, words in given.items() if words is not None}
    return p9.labs(**{role: plain(words, 70) for role, words in texts.items()})


@package("graphics")("strwidth")
def strwidth(s: Vector, *, cex: float = 1) -> Vector:
    """An estimate, in the units of x, for text of the usual size."""
    (low, high), _ = device().panel.window or device().panel.limits or ((0, 1), (0, 1))
    share = 0.1 if isinstance(device().panel.plot, list) else 0.016  # a panel among many is narrow
    return Vector([share * cex * (high - low) * len(word) for word in s.words()])


@graphics("title")
def title(main: Any = None, sub: Any = None, xlab: Any = None, ylab: Any = None) -> None:
    device().add(titles(main=main, sub=sub, xlab=xlab, ylab=ylab))


graphics("mtext")(lambda text: title(sub=text))
graphics("grid box")(lambda: device().panel)  # every panel has both


@graphics("axis")
def axis(side: int, at: Vector | None = None, labels: Any = True) -> None:
    import plotnine as p9

    if at is not None and side in (1, 2) and device().panel.limits is not None:
        words = vec(at if isinstance(labels, bool) or labels is None else labels).words()
        scale = p9.scale_x_continuous if side == 1 else p9.scale_y_continuous
        device().add(scale(breaks=at.numbers().tolist(), labels=words))


@graphics("legend")
def legend(
    x: Any = None,  # noqa: ARG001
    y: Any = None,
    legend: Any = None,
    fill: Any = None,
    col: Any = 1,
    *,
    lty: Any = None,
    lwd: Any = None,
    pch: Any = None,
    title: str = "",
) -> None:
    """It stands beside the panel, where it hides no data, so `x` and `y` do not place it."""
    import plotnine as p9

    from rlearn.plots.style import in_order

    limits = device().panel.limits
    if limits is None:
        return  # a model's plot has its own
    words = vec(y if legend is None else legend).words()
    count, ((left, _), (bottom, _)) = len(words), limits
    keys = pd.DataFrame({"x": left, "y": bottom, "color": in_order(range(count))})
    lined = fill is None and (lty is not None or lwd is not None)
    style: dict[str, Any]
    if lined:
        style = {"linetype": [line_type(code) for code in recycled(vec(1 if lty is None else lty).values, count)]}
    else:
        style = {"shape": [marker(code) for code in recycled(vec(15 if pch is None else pch).values, count)], "size": 3}
    colours = recycled(np.array(hexes(col if fill is None else fill)), count).tolist()
    device().add(
        layer("path" if lined else "point", pd.concat([keys, keys]), alpha=0),
        p9.scale_color_manual(colours, labels=words, name=title or " "),
        p9.guides(color=p9.guide_legend(override_aes={"alpha": 1} | style)),
    )


@graphics("identify", shown="yes")
def identify(x: Any = None, y: Any = None, labels: Any = None) -> Vector:  # noqa: ARG001
    """Nothing can be clicked, so no point is picked, as under Rscript."""
    return Vector([], "integer")
