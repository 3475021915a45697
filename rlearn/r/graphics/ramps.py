"""Palettes that run through a range of colours, and conversions of colours. Fitted to R's observed output."""

import functools
import re
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np

from rlearn.errors import suggest
from rlearn.language.registry import package
from rlearn.language.values import RError, Vector, matrix_of, text, vec
from rlearn.r.graphics.palettes import channels_of, codes, devices, from_hsv, opacities_of

VIRIDIS_OPTIONS = dict(zip("ABCDEFGH", "magma inferno plasma viridis cividis rocket mako turbo".split(), strict=True))
_CIRCULAR = ("pastel1", "dark2", "dark3", "set2", "set3", "dynamic")


def _along(levels: np.ndarray, at: np.ndarray) -> np.ndarray:
    stops = np.linspace(0, 1, len(levels))
    return np.column_stack([np.interp(at, stops, channel, np.nan, np.nan) for channel in levels.T])


def _finished(colours: Vector, alpha: float | None, rev: bool) -> Vector:
    opacity = "" if alpha is None else f"{int(255 * alpha + 0.5):02X}"
    return text(code + opacity for code in colours.values[:: -1 if rev else 1])


@devices("terrain.colors")
def terrain_colors(n: int, alpha: float | None = None, rev: bool = False) -> Vector:
    low = np.linspace((4 / 12, 1, 0.65), (2 / 12, 1, 0.9), n // 2)
    high = np.linspace((2 / 12, 1, 0.9), (0, 0, 0.95), n - n // 2 + 1)[1:]
    return _finished(from_hsv(*np.vstack([low, high]).T), alpha, rev)


@devices("topo.colors")
def topo_colors(n: int, alpha: float | None = None, rev: bool = False) -> Vector:
    third = n // 3
    water = np.linspace((43 / 60, 1), (31 / 60, 1), n - 2 * third)
    land = np.linspace((23 / 60, 1), (11 / 60, 1), third)
    peaks = np.linspace((10 / 60, 1), (6 / 60, 0.3), third)
    return _finished(from_hsv(*np.vstack([water, land, peaks]).T), alpha, rev)


@devices("cm.colors")
def cm_colors(n: int, alpha: float | None = None, rev: bool = False) -> Vector:
    half = np.arange(n // 2, 0, -1) / (2 * (n // 2))
    saturations = np.concatenate([half, np.zeros(n % 2), half[::-1]])
    return _finished(from_hsv(np.where(np.arange(n) < n / 2, 6 / 12, 10 / 12), saturations), alpha, rev)


@devices("hsv")
def hsv(h: Any = 1, s: Any = 1, v: Any = 1, alpha: float | None = None) -> Vector:
    return from_hsv(vec(h).numbers(), vec(s).numbers(), vec(v).numbers(), alpha)


@functools.cache
def _recorded() -> dict[str, list[str]]:
    rows = files("rlearn._data").joinpath("r_palettes.csv").read_text("utf-8").splitlines()[1:]
    return {name: colours.split() for name, colours in (row.split(",") for row in rows)}


@devices("hcl.colors")
def hcl_colors(n: int, palette: str = "viridis", alpha: float | None = None, rev: bool = False) -> Vector:
    """Between the 25 colours that R gives for each palette."""
    name = re.sub(r"[-_ ,.]", "", palette).lower()
    if name not in _recorded():
        raise RError(f"There is no palette {palette!r}.{suggest(name, _recorded())}")
    at = np.arange(n) / n if name in _CIRCULAR else np.linspace(0, 1, n)
    return _finished(codes(_along(channels_of(text(_recorded()[name])), at) / 255), alpha, rev)


def viridis(
    n: int, alpha: float = 1, begin: float = 0, end: float = 1, direction: int = 1, option: str = "D"
) -> Vector:
    """Between the colours of matplotlib's map, which is where R's came from."""
    import matplotlib

    name = VIRIDIS_OPTIONS.get(option, option)
    if name not in VIRIDIS_OPTIONS.values():
        raise RError(f"There is no option {option!r}.{suggest(option, VIRIDIS_OPTIONS.values())}")
    if name in matplotlib.colormaps:
        levels = np.round(255 * matplotlib.colormaps[name](np.arange(256))[:, :3])
    else:
        levels = channels_of(text(_recorded()[name]))
    at = np.linspace(begin, end, n) if direction > 0 else np.linspace(end, begin, n)
    return _finished(codes(np.floor(_along(levels, at) + 1e-9) / 255), alpha, False)


package("viridis")("viridis")(viridis)
for _name in sorted({*VIRIDIS_OPTIONS.values()} - {"viridis"}):
    package("viridis")(_name)(functools.partial(viridis, option=_name))


@devices("colorRamp")
def color_ramp(colors: Vector) -> Callable[[Any], Vector]:
    levels = channels_of(colors)
    return lambda x: matrix_of(_along(levels, vec(x).numbers()))


@devices("colorRampPalette")
def color_ramp_palette(colors: Vector) -> Callable[[Any], Vector]:
    levels = channels_of(colors)
    return lambda n: codes(np.floor(_along(levels, np.linspace(0, 1, int(n)))) / 255)


@devices("col2rgb")
def col2rgb(col: Vector, alpha: bool = False) -> Vector:
    levels, names = channels_of(col), ["red", "green", "blue"]
    if alpha:
        levels = np.column_stack([levels, opacities_of(col)])
        names.append("alpha")
    return matrix_of(levels.T, "integer", names, col.names)


@package("scales")("alpha")
def with_alpha(colour: Vector, alpha: Vector) -> Vector:
    levels, opacities = np.broadcast_arrays(channels_of(colour) / 255, alpha.numbers()[:, None])
    return codes(np.column_stack([levels, opacities[:, 0]]))
