"""What `%load_ext rlearn` does."""

import functools
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlearn.errors import RlearnError
from rlearn.porter.trial.tasks import TIME_LIMIT, seconds

if TYPE_CHECKING:
    from rlearn.porter.cells import Cells


class _CellError(RlearnError):
    """Fails a %%port cell, so that Run All stops there."""

    def _render_traceback_(self) -> list[str]:
        """IPython's hook. It has already shown the traceback of the cause."""
        return ["The %%port cell stopped at this error."]


def load(shell: Any) -> None:
    from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring

    from rlearn.interactive.assisting import assist

    @functools.cache
    def cells() -> "Cells":
        from rlearn.porter.cells import Cells

        return Cells(shell.user_ns, shell.user_ns_hidden)

    @magic_arguments()
    @argument("--literal", action="store_true", help="give the literal port, with no trial run")
    @argument("--time-limit", type=seconds, default=TIME_LIMIT, metavar="SECONDS", help="for the trial runs")
    def port(line: str, cell: str) -> None:
        """Show the Python for the R code in this cell, and run it."""
        options = parse_argstring(port, line)
        ported = cells().ported(cell, None if options.literal else options.time_limit)
        print(ported, *ported.report(), "-" * 20, sep="\n")
        result = shell.run_cell(ported)
        if not result.success:
            raise _CellError(result.error_before_exec or result.error_in_exec)

    shell.register_magic_function(port, "cell")
    assist(shell)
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
