"""Where a plot goes when nothing else would show it."""

import itertools
from pathlib import Path
from typing import Any


def has_screen() -> bool:
    """Whether matplotlib found a window system, or a notebook."""
    import matplotlib.pyplot as plt
    from matplotlib.backends import BackendFilter, backend_registry

    return plt.get_backend().lower() not in backend_registry.list_builtin(BackendFilter.NON_INTERACTIVE)


def saved(plot: Any, folder: Path) -> Path:
    """Write the plot as the first of Rplot001.png, Rplot002.png, ... that does not exist."""
    picture = plot.draw()  # before a name is chosen, since another script may take that name meanwhile
    paths = (folder / f"Rplot{number:03}.png" for number in itertools.count(1))
    path = next(path for path in paths if not path.exists())
    with path.open("xb") as file:
        picture.savefig(file, format="png", dpi=110)
    return path
