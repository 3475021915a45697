"""The page that base graphics draw on. It is shown, or written to a file, once nothing more can be added to it."""

import atexit
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from rlearn.errors import warn
from rlearn.language.registry import package
from rlearn.language.values import RError

devices, graphics = package("grDevices", shown="no", draws=True), package("graphics", shown="no", draws=True)
Limits: TypeAlias = tuple[tuple[float, float], tuple[float, float]]
DEFAULT_PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "gray62")


def _present(page: Any) -> None:
    from rlearn.plots.showing import has_screen, saved

    if (_shell() is not None or hasattr(sys, "ps1")) and has_screen():
        page.show()
    else:
        saved(page, Path())


@dataclass
class Panel:
    """A plotnine plot and, if base graphics began it, the limits of x and y."""

    plot: Any
    limits: Limits | None = None
    window: Limits | None = None  # other units for the same area, from `par(usr = )`

    def add(self, layers: list[Any]) -> None:
        if self.window is not None and self.limits is not None:
            for layer in layers:
                _to_own_units(getattr(layer, "data", None), self.window, self.limits)
        self.plot = self.plot + layers


def _to_own_units(data: Any, window: Limits, limits: Limits) -> None:
    for axis, (start, end), (low, high) in zip("xy", window, limits, strict=True):
        for name in (axis, f"{axis}min", f"{axis}max", f"{axis}end", f"{axis}intercept"):
            if data is not None and name in data:
                share = (data[name] - start) / (end - start)
                data[name] = low + (high - low) * (1.08 * share - 0.04)  # R's area is 4% wider than its limits


@dataclass
class Device:
    """Finished pages go to `present`, or to the `file` that png() or pdf() has opened."""

    present: Callable[[Any], object] = _present
    palette: tuple[str, ...] = DEFAULT_PALETTE
    layout: tuple[int, int] = (1, 1)
    by_column: bool = False
    overlay: bool = False
    file: Path | None = None
    pages: list[Any] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)
    last: Panel | None = None
    is_watched: bool = False

    def start(self, plot: Any, finished: bool = False, **facts: Any) -> None:
        """A new panel. A `finished` plot takes a page of its own."""
        self._watch()
        if finished or len(self.panels) >= self.layout[0] * self.layout[1]:
            self.flush()
        self.last = Panel(plot, **facts)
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
        self.panel.add(list(layers))

    def flush(self) -> None:
        if not self.panels:
            return
        page = arranged([panel.plot for panel in self.panels], *self.layout, self.by_column)
        self.panels = []
        if self.file is not None:
            self.pages.append(page)
        else:
            _rendered(self.present, page)

    def close(self) -> None:
        self.flush()
        if self.file is not None and self.pages:
            _rendered(write_pages, self.pages, self.file)
        self.file, self.last = None, None
        self.pages, self.layout = [], (1, 1)

    def _watch(self) -> None:
        """Show the last page when the script or the notebook's cell ends."""
        if self.is_watched:
            return
        self.is_watched = True
        atexit.register(self.close)
        if (shell := _shell()) is not None:
            shell.events.register("post_execute", self.flush)


def arranged(plots: list[Any], rows: int, columns: int, by_column: bool = False) -> Any:
    if len(plots) == 1:
        return plots[0]
    import plotnine as p9
    from plotnine.composition import Beside, Stack

    size, (inner, outer) = (rows, (Stack, Beside)) if by_column else (columns, (Beside, Stack))
    runs = [plots[start : start + size] for start in range(0, len(plots), size)]
    parts = [run[0] if len(run) == 1 else inner(run) for run in runs]
    across, down = (len(runs), len(runs[0])) if by_column else (len(runs[0]), len(runs))
    page = parts[0] if len(parts) == 1 else outer(parts)
    return page & p9.theme(figure_size=(max(7, 4.5 * across), max(4.8, 3.6 * down)))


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


def write_pages(pages: list[Any], file: Path) -> None:
    if file.suffix.lower() == ".pdf":
        from matplotlib.backends.backend_pdf import PdfPages

        with PdfPages(file) as document:
            for page in pages:
                document.savefig(page.draw())
        return
    numbered = "%" in file.name
    for number, page in list(enumerate(pages, 1))[0 if numbered else -1 :]:
        page.draw().savefig(file.with_name(file.name % number) if numbered else file, dpi=110)
