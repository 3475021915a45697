"""R's modelling experience in Python: the same numbers, names and printout, with no R installed.

>>> iris = data("iris")
>>> model = fit("Sepal.Length ~ Sepal.Width + Petal.Width", iris)
>>> round(summary(model).r_squared, 4)
0.7072
"""

from typing import Any as _Any

import lazy_loader as _lazy_loader

__version__ = "0.3.0"

_load, __dir__, _public = _lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _public if name != "df"]  # R's F density must not replace a user's frame


def _documented(subject: _Any) -> _Any:
    from rlearn.helping import complete

    if not isinstance(subject, type):
        complete(subject)
    return subject


def __getattr__(name: str) -> _Any:
    if name in _public:
        return globals().setdefault(name, _documented(_load(name)))
    from rlearn.errors import UnknownNameError, suggest

    __tracebackhide__ = True  # IPython then ends the traceback at the user's line
    raise UnknownNameError(f"rlearn has no {name!r}.{suggest(name, _public)}")


def load_ipython_extension(shell: _Any) -> None:
    """Called by `%load_ext rlearn`."""
    from rlearn.interactive.ipython import load

    load(shell)
