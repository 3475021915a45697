"""Dividing the page, and sending it to a file."""

import functools
from pathlib import Path
from typing import Any

from rlearn.language.registry import package
from rlearn.language.values import Vector, record_of
from rlearn.r.graphics.device import arranged, devices, graphics, write_pages
from rlearn.r.session.state import device


@graphics("par")
def par(*old: Any, mfrow: Vector | None = None, mfcol: Vector | None = None, new: bool = False) -> Vector:
    before = record_of({"mfrow": Vector(device().layout, "integer")})
    if old and isinstance(old[0], Vector) and old[0].kind == "list":
        mfrow = old[0].values[0]
    if (layout := mfcol if mfrow is None else mfrow) is not None:
        device().flush()
        device().layout = int(layout.values[0]), int(layout.values[1])
        device().by_column = mfrow is None
    device().overlay = new
    return before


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
def grid_arrange(*plots: Any, nrow: int | None = None, ncol: int | None = None) -> None:
    columns = ncol or (-(-len(plots) // nrow) if nrow else 1 + (len(plots) > 3))
    device().start(arranged(list(plots), len(plots), columns), finished=True)
