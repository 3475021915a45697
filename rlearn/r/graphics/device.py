"""The page that base graphics draw on. It is shown, or written to a file, once nothing more can be added to it."""

import atexit
import functools
import operator
import sys
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rlearn.errors import warn
from rlearn.language.registry import package
from rlearn.language.values import RError, Vector, record_of

devices, graphics = package("grDevices", shown="no", draws=True), package("graphics", shown="no", draws=True)


@dataclass
class Panel:
    """A plotnine plot, the model that it shows if any, and the corner at which its data begin."""

    plot: Any
    model: Any = None
    corner: tuple[float, float] | None = None


@dataclass
class Device:
    """`file` is where png() or pdf() sends the pages."""

    layout: tuple[int, int] = (1, 1)
    by_column: bool = False
    overlay: bool = False
    file: Path | None = None
    pages: list[Any] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)
    last: Panel | None = None
    is_open: bool = False

    def start(self, plot: Any, finished: bool = False, **facts: Any) -> None:
        """A new panel. A `finished` plot takes a page of its own."""
        self._watch()
        if finished or len(self.panels) >= self.layout[0] * self.layout[1]:
            self.flush()
        self.last, self.is_open = Panel(plot, **facts), True
        self.panels.append(self.last)
        if finished:
            self.flush()

    @property
    def panel(self) -> Panel:
        """The latest panel. One that an earlier notebook cell has shown is drawn again."""
        if self.last is None:
            raise RError("There is no plot to add to. Call plot first.")
        self.panels = self.panels or [self.last]
        return self.last

    def add(self, *layers: Any) -> None:
        self.panel.plot = self.panel.plot + list(layers)

    def flush(self) -> None:
        if not self.panels:
            return
        page, self.panels = arranged([panel.plot for panel in self.panels], *self.layout, self.by_column), []
        if self.file is not None:
            self.pages.append(page)
        else:
            _rendered(_present, page)

    def close(self) -> None:
        self.flush()
        if self.file is not None and self.pages:
            _rendered(_write, self.pages, self.file)
        self.file, self.pages, self.layout, self.last, self.is_open = None, [], (1, 1), None, False

    @functools.cache  # noqa: B019 (there is one device)
    def _watch(self) -> None:
        atexit.register(self.close)
        if (shell := _shell()) is not None:
            shell.events.register("post_execute", self.flush)

    __hash__ = object.__hash__


device = Device()


def arranged(plots: list[Any], rows: int, columns: int, by_column: bool = False) -> Any:
    if len(plots) == 1:
        return plots[0]
    import plotnine as p9
    from plotnine.composition import Beside, Stack

    size, (inner, outer) = (rows, (Stack, Beside)) if by_column else (columns, (Beside, Stack))
    runs = [plots[start : start + size] for start in range(0, len(plots), size)]
    parts = [run[0] if len(run) == 1 else inner(run) for run in runs]
    across, down = (len(runs), len(runs[0])) if by_column else (len(runs[0]), len(runs))
    return operator.and_(
        parts[0] if len(parts) == 1 else outer(parts),
        p9.theme(figure_size=(max(7, 4.5 * across), max(4.8, 3.6 * down))),
    )


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _rendered(draw: Any, *arguments: Any) -> None:
    """A page is drawn long after the line that made it, so a failure warns instead of ending the script there."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="plotnine|matplotlib|mizani|pandas|numpy")
            draw(*arguments)
    except Exception as error:
        warn(f"A plot could not be drawn: {error}")


def _present(page: Any) -> None:
    from rlearn.plots.showing import has_screen, saved

    if (_shell() is not None or hasattr(sys, "ps1")) and has_screen():
        page.show()
    else:
        saved(page, Path())


def _write(pages: list[Any], file: Path) -> None:
    if file.suffix.lower() == ".pdf":
        from matplotlib.backends.backend_pdf import PdfPages

        with PdfPages(file) as document:
            for page in pages:
                document.savefig(page.draw())
        return
    numbered = "%" in file.name
    for number, page in list(enumerate(pages, 1))[0 if numbered else -1 :]:
        page.draw().savefig(file.with_name(file.name % number) if numbered else file, dpi=110)


@graphics("par")
def par(*old: Any, mfrow: Vector | None = None, mfcol: Vector | None = None, new: bool = False) -> Vector:
    before = record_of({"mfrow": Vector(device.layout, "integer")})
    if old and isinstance(old[0], Vector) and old[0].kind == "list":
        mfrow = old[0].values[0]
    if (layout := mfcol if mfrow is None else mfrow) is not None:
        device.flush()
        device.layout, device.by_column, device.is_open = (
            (int(layout.values[0]), int(layout.values[1])),
            mfrow is None,
            True,
        )
    device.overlay = new
    return before


@graphics("layout")
def layout(mat: Vector) -> None:
    par(mfrow=Vector(mat.dim or (mat.size, 1)))


def _open(suffix: str, filename: str | None = None, *, file: str | None = None) -> None:
    device.close()
    device.file, device.is_open = (
        Path(file or filename or ("Rplots.pdf" if suffix == "pdf" else f"Rplot%03d.{suffix}")).expanduser(),
        True,
    )


for _suffix in ("png", "jpeg", "tiff", "svg", "pdf"):
    devices(_suffix)(functools.partial(_open, _suffix))
devices("graphics.off dev.new x11 X11 windows quartz plot.new frame")(lambda: device.flush())


@devices("dev.off", shown="yes")
def dev_off() -> Vector:
    device.close()
    return Vector([1], "integer", names=["null device"])


@package("ggplot2", shown="no", draws=True)("ggsave")
def ggsave(filename: str, plot: Any = None) -> None:
    _write([device.panel.plot if plot is None else plot], Path(filename).expanduser())
    device.panels = [] if plot is None else device.panels


@package("gridExtra", shown="no", draws=True)("grid.arrange")
def grid_arrange(*plots: Any, nrow: int | None = None, ncol: int | None = None) -> None:
    columns = ncol or (-(-len(plots) // nrow) if nrow else 1 + (len(plots) > 3))
    device.start(arranged(list(plots), len(plots), columns), finished=True)
