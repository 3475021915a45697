"""Dividing the page, and sending it to a file."""

import functools
import math
import string
from pathlib import Path
from typing import Any

import numpy as np

from rlearn.language.registry import package
from rlearn.language.values import Vector, record_of, vec
from rlearn.r.graphics.device import arranged, devices, graphics, write_pages
from rlearn.r.session.state import device, invisible

_STYLE = {
    "mar": Vector([5.1, 4.1, 4.1, 2.1]),
    "oma": Vector([0, 0, 0, 0]),
    "mgp": Vector([3, 1, 0]),
    "cex": 1,
    "lwd": 1,
    "lty": "solid",
    "pch": Vector([1], "integer"),
    "col": "black",
    "fg": "black",
    "bg": "transparent",
    "ask": False,
}


def _settings() -> dict[str, Any]:
    """The layout and the latest panel's limits, which R widens by 4%. Those of pure style keep R's defaults."""
    panel = device().last
    corners = Vector([0, 1, 0, 1])
    if panel is not None and panel.window is not None:
        corners = Vector(np.ravel(panel.window))
    elif panel is not None and panel.limits is not None:
        corners = Vector(np.concatenate([extendrange(Vector(pair), f=0.04).values for pair in panel.limits]))
    layout = Vector(device().layout, "integer")
    return {"mfrow": layout, "mfcol": layout, "usr": corners} | _STYLE


@graphics("par", shown="sometimes")
def par(
    *old: Any, mfrow: Vector | None = None, mfcol: Vector | None = None, new: bool = False, usr: Vector | None = None
) -> Any:
    if old and vec(old[0]).kind == "character":
        asked = {name: _settings().get(name) for part in old for name in vec(part).words()}
        return record_of(asked) if len(asked) > 1 else asked.popitem()[1]
    before = record_of(_settings())
    if old and isinstance(old[0], Vector) and old[0].kind == "list":
        mfrow = dict(old[0].pairs()).get("mfrow")
    if (layout := mfcol if mfrow is None else mfrow) is not None:
        device().flush()
        device().layout = int(layout.values[0]), int(layout.values[1])
        device().by_column = mfrow is None
    if usr is not None and device().last is not None:
        left, right, bottom, top = usr.numbers()
        device().panel.window = (left, right), (bottom, top)
    device().overlay = new
    return invisible(before)


@package("grDevices")("extendrange")
def extendrange(x: Vector | None = None, r: Vector | None = None, f: Any = 0.05) -> Vector:
    values = vec(x if r is None else r).numbers()
    low, high = np.nanmin(values), np.nanmax(values)
    return Vector(np.array([low, high]) + np.array([-1, 1]) * vec(f).numbers() * (high - low))


@package("grDevices")("dev.interactive")
def dev_interactive(or_none: bool = False) -> bool:  # noqa: ARG001
    """No page can be clicked, as under Rscript."""
    return False


@graphics("layout")
def layout(mat: Vector) -> None:
    par(mfrow=Vector(mat.dim or (mat.size, 1)))


def _open(suffix: str, filename: str | None = None, *, file: str | None = None) -> None:
    device().close()
    default = "Rplots.pdf" if suffix == "pdf" else f"Rplot%03d.{suffix}"
    device().file = Path(file or filename or default).expanduser()


for _suffix in ("png", "jpeg", "tiff", "svg", "pdf"):
    devices(_suffix)(functools.partial(_open, _suffix))
devices("graphics.off dev.new x11 X11 windows quartz plot.new frame")(lambda: device().flush())


@devices("dev.off", shown="yes")
def dev_off() -> Vector:
    device().close()
    return Vector([1], "integer", names=["null device"])


@package("ggplot2", shown="no", draws=True)("ggsave")
def ggsave(filename: str, plot: Any = None) -> None:
    write_pages([device().panel.plot if plot is None else plot], Path(filename).expanduser())
    device().panels = [] if plot is None else device().panels


@package("gridExtra", shown="no", draws=True)("grid.arrange")
def grid_arrange(*plots: Any, grobs: Any = None, nrow: int | None = None, ncol: int | None = None) -> None:
    given = [*plots, *vec(grobs).values]
    columns = ncol or (-(-len(given) // nrow) if nrow else 1 + (len(given) > 3))
    device().start(arranged(given, len(given), columns), finished=True)


@package("cowplot", draws=True)("plot_grid")
@package("ggpubr", draws=True)("ggarrange")
@package("patchwork", draws=True)("wrap_plots")
def plot_grid(
    *plots: Any, plotlist: Any = None, nrow: int | None = None, ncol: int | None = None, labels: Vector | None = None
) -> Any:
    import plotnine as p9

    given = [plot for part in (*plots, vec(plotlist)) for plot in (part.values if isinstance(part, Vector) else [part])]
    words = [] if labels is None else labels.words()
    tags = {"AUTO": string.ascii_uppercase, "auto": string.ascii_lowercase}.get("".join(words), words)
    for place, tag in enumerate(tags[: len(given)]):
        given[place] = given[place] + p9.labs(tag=tag)
    columns = ncol or math.ceil(len(given) / nrow if nrow else math.sqrt(len(given)))
    return arranged(given, len(given), columns)
