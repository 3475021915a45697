"""R's vocabulary, for the scripts that `rlearn port` writes.

Each function has R's name in snake_case, and R's meaning. `at`, `item` and `field` are `[`, `[[` and `$`.

>>> from rlearn import r
>>> x = r.c(a=3, b=r.NA, c=10)
>>> r.show(r.at(x)[-1] > 5)
   b    c
  NA TRUE
"""

import importlib as _importlib
import math as _math
import pkgutil as _pkgutil
import string as _string
from collections.abc import Iterable as _Iterable
from typing import Any as _Any

from rlearn import language as _language
from rlearn.language import values as _values
from rlearn.language.registry import HELPERS, MISSING, VOCABULARY, python_spelling
from rlearn.r.adapter import functions as _views
from rlearn.r.exchange import Formula
from rlearn.r.graphics import gg
from rlearn.report.console import spell_out_unprintable as _spell_out_unprintable

_MONTHS = "January February March April May June July August September October November December".split()
CONSTANTS = {
    "NA": _values.NA,
    "NaN": _values.Vector([_values.NOT_A_NUMBER]),
    "NA_integer_": _values.Vector([_math.nan], "integer"),
    "NA_real_": _values.Vector([_math.nan]),
    "NA_character_": _values.text([None]),
    "Inf": _values.Number(_math.inf),
    "pi": _values.Number(_math.pi),
    "letters": _values.text(_string.ascii_lowercase),
    "LETTERS": _values.text(_string.ascii_uppercase),
    "month.name": _values.text(_MONTHS),
    "p.adjust.methods": _values.text("holm hochberg hommel bonferroni BH BY fdr none".split()),
    "month.abb": _values.text(month[:3] for month in _MONTHS),
}
Integer = _values.Integer


def _fill_vocabulary() -> None:
    """A module of R's language or of this package enters its functions when it is imported."""
    for path, name in ((_language.__path__, _language.__name__), (__path__, __name__)):
        for module in _pkgutil.walk_packages(path, f"{name}."):
            _importlib.import_module(module.name)


def _functions() -> dict[str, _Any]:
    return {python_spelling(name): entry.function for name, entry in VOCABULARY.items()} | HELPERS


_fill_vocabulary()
globals().update(_functions())
globals().update({name.replace(".", "_"): value for name, value in CONSTANTS.items()})
__all__ = ["MISSING", "Formula", "Integer", "gg"]
_spell_out_unprintable()


def __getattr__(name: str) -> _Any:
    """A function of a family's view, which is loaded when it is first asked for."""
    from rlearn.errors import UnknownNameError, suggest

    if not name.startswith("_"):
        _views.load_views(lambda: name in _functions())
        globals().update(_functions())
    if name not in globals():
        raise UnknownNameError(f"rlearn.r has no {name!r}.{suggest(name, [key for key in globals() if key[0] != '_'])}")
    return globals()[name]


def __dir__() -> _Iterable[str]:
    _views.load_views()
    return {*globals(), *_functions()}
