"""R's colours and palettes, and its codes for points and lines."""

import colorsys
import functools
import warnings
from typing import Any

import numpy as np

from rlearn.errors import suggest
from rlearn.language.registry import package
from rlearn.language.values import RError, Vector, recycled, text, vec
from rlearn.r.graphics.device import DEFAULT_PALETTE
from rlearn.r.session.state import device, invisible
from rlearn.report.colours import named_colours

devices = package("grDevices")
MARKERS = "s o ^ + x D v X * P 8 h H p ^ s o ^ D o . o s D ^ v".split()  # matplotlib's nearest to pch 0 to 25
LINE_TYPES = ("None", "solid", "dashed", "dotted", "dashdot", "dashed", "dashdot")
_BREWER = {
    "div": "BrBG PiYG PRGn PuOr RdBu RdGy RdYlBu RdYlGn Spectral".split(),
    "qual": "Accent Dark2 Paired Pastel1 Pastel2 Set1 Set2 Set3".split(),
    "seq": (
        "Blues BuGn BuPu GnBu Greens Greys Oranges OrRd PuBu PuBuGn PuRd Purples RdPu Reds YlGn YlGnBu YlOrBr YlOrRd"
    ).split(),
}


def hex_of(colour: Any) -> str:
    """A name, a code or a place in the palette, as #RRGGBB."""
    if colour is None or colour != colour or colour in ("transparent", "NA", 0):
        return "#FFFFFF00"
    if not isinstance(colour, str) or colour.isdigit():
        chosen = device().palette
        return hex_of(chosen[(int(colour) - 1) % len(chosen)])
    if colour.startswith("#"):
        return colour
    if (name := colour.lower().replace(" ", "")) not in named_colours():
        raise RError(f"There is no colour {colour!r}.{suggest(colour, named_colours())}")
    return named_colours()[name]


def hexes(colours: Any) -> list[str]:
    return list(map(functools.cache(hex_of), vec(colours).values.tolist()))


def channels_of(colours: Any) -> np.ndarray:
    return np.array([[int(code[i : i + 2], 16) for i in (1, 3, 5)] for code in hexes(colours)], dtype=float)


def opacities_of(colours: Any) -> np.ndarray:
    return np.array([int(code[7:] or "FF", 16) for code in hexes(colours)], dtype=float)


@devices("rgb")
def rgb(red: Vector, green: Vector, blue: Vector, alpha: Vector | None = None, *, max_color_value: float = 1) -> Vector:
    parts = [part.numbers() for part in (red, green, blue, alpha) if part is not None]
    levels = np.column_stack([recycled(part, max(map(len, parts))) for part in parts]) / max_color_value
    return codes(levels)


def codes(levels: Any) -> Vector:
    return text("#" + "".join(f"{int(255 * level + 0.5):02X}" for level in row) for row in levels)


def from_hsv(hues: Any, saturations: Any = 1, values: Any = 1, alpha: float | None = None) -> Vector:
    rows = zip(*np.broadcast_arrays(hues, saturations, values), strict=True)
    return codes([(*colorsys.hsv_to_rgb(h % 1, s, v), *([] if alpha is None else [alpha])) for h, s, v in rows])


@devices("rainbow")
def rainbow(
    n: int, s: float = 1, v: float = 1, start: float = 0, end: float | None = None, alpha: float | None = None
) -> Vector:
    end = max(1, n - 1) / n if end is None else end
    return from_hsv(np.linspace(start, end + (start > end), n), s, v, alpha)


@devices("heat.colors")
def heat_colors(n: int, alpha: float | None = None) -> Vector:
    pale = n // 4
    fading = np.linspace(1 - 1 / (2 * pale), 1 / (2 * pale), pale) if pale else np.empty(0)
    hues = np.append(np.linspace(0, 1 / 6, n - pale), np.full(pale, 1 / 6))
    return from_hsv(hues, np.append(np.ones(n - pale), fading), 1, alpha)


@devices("gray grey")
def gray(level: Vector) -> Vector:
    return codes([(share, share, share) for share in level.numbers()])


@devices("adjustcolor")
def adjustcolor(col: Any, alpha_f: float = 1) -> Vector:
    return codes(np.column_stack([channels_of(col), np.minimum(alpha_f * opacities_of(col), 255)]) / 255)


@devices("gray.colors grey.colors")
def gray_colors(n: int, start: float = 0.3, end: float = 0.9, gamma: float = 2.2) -> Vector:
    return gray(Vector(np.linspace(start**gamma, end**gamma, n) ** (1 / gamma)))


devices("colors colours")(lambda: text(named_colours()))


@devices("palette", shown="sometimes")
def palette(value: Vector | None = None) -> Any:
    old = text(device().palette)
    if value is None:
        return old
    device().palette = DEFAULT_PALETTE if value.words() == ["default"] else tuple(hexes(value))
    return invisible(old)


@package("RColorBrewer")("brewer.pal")
def brewer_pal(n: int, name: str) -> Vector:
    from mizani.palettes import brewer_pal as brewer

    kind = brewer_kind(name)
    return text(code.upper() for code in brewer(kind, name)(max(n, 3)) if code)


def brewer_kind(name: str) -> Any:
    return next((kind for kind, names in _BREWER.items() if name in names), "seq")


def _show_swatches(palettes: dict[str, Vector]) -> None:
    import pandas as pd
    import plotnine as p9

    from rlearn.plots.style import slide_theme

    swatches = [(name, place, code) for name, colours in palettes.items() for place, code in enumerate(colours.values)]
    frame = pd.DataFrame(swatches, columns=["name", "place", "code"]).astype(
        {"name": pd.CategoricalDtype(list(palettes))}
    )
    picture = (
        p9.ggplot(frame, p9.aes("place", "name", fill="code")) + p9.geom_tile(height=0.8) + p9.scale_fill_identity()
    )
    hidden = ("axis_title", "axis_text_x", "axis_ticks", "panel_grid_major", "panel_border")
    device().start(picture + slide_theme(7, 1 + 0.2 * len(palettes), hidden))


@package("RColorBrewer", shown="no", draws=True)("display.brewer.pal")
def display_brewer_pal(n: int, name: str) -> None:
    _show_swatches({name: brewer_pal(n, name)})


@package("RColorBrewer", shown="no", draws=True)("display.brewer.all")
def display_brewer_all(n: int | None = None, type: str = "all") -> None:
    names = [name for kind, members in _BREWER.items() if type in (kind, "all") for name in members]
    with warnings.catch_warnings(action="ignore"):  # that a palette has fewer colours
        _show_swatches({name: brewer_pal(n or 12, name) for name in names})
