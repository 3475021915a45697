"""What `%load_ext rlearn` does."""

import functools
import tempfile
from pathlib import Path
from typing import Any

from rlearn.errors import RlearnError


class _CellError(RlearnError):
    """Fails a %%port cell, so that Run All stops there."""

    def _render_traceback_(self) -> list[str]:
        """IPython's hook. It has already shown the traceback of the cause."""
        return ["The %%port cell stopped at this error."]


def load(shell: Any) -> None:
    libraries: list[str] = []

    def port(_: str, cell: str) -> None:
        """Show the Python for the R code in this cell, and run it."""
        from rlearn.porter.documents import script

        ported = script(cell, shell.user_ns.keys() - shell.user_ns_hidden.keys() - {"r", "rl", "gg"}, libraries)
        print(ported, *ported.report(), "-" * 20, sep="\n")
        result = shell.run_cell(ported)
        if not result.success:
            raise _CellError(result.error_before_exec or result.error_in_exec)

    shell.register_magic_function(port, "cell")
    if getattr(shell, "kernel", None) is None:
        _show_plots(shell)


def _show_plots(shell: Any) -> None:
    """In a terminal, a bare plot opens a window, or is saved if there is no display. A notebook shows plots anyway."""

    @functools.cache
    def folder() -> Path:
        return Path(tempfile.mkdtemp(prefix="rlearn-"))

    def show(plot: Any, printer: Any, _: bool) -> None:
        import matplotlib.pyplot as plt

        from rlearn.plots.showing import has_screen, saved

        if not has_screen():
            printer.text(f"There is no display, so the plot is in {saved(plot, folder())}")
            return
        plt.ion()  # so that the prompt comes back while the window is open
        plot.show()
        printer.text("<plot>")

    formatters = shell.display_formatter
    for module, name in (("plotnine.ggplot", "ggplot"), ("plotnine.composition._compose", "Compose")):
        formatters.formatters["text/plain"].for_type_by_name(module, name, show)
        formatters.mimebundle_formatter.for_type_by_name(module, name, lambda _: None)  # or it is drawn twice
