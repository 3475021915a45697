"""R's names of colours."""

import functools
from importlib.resources import files


@functools.cache
def named_colours() -> dict[str, str]:
    """The code, #RRGGBB, of each name."""
    _, *rows = files("rlearn._data").joinpath("r_colours.csv").read_text("utf-8").split()
    return dict(row.split(",") for row in rows)
