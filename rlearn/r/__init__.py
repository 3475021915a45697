"""R's vocabulary, for the scripts that `rlearn port` writes.

Each function has R's name in snake_case, and R's meaning. `at`, `item` and `field` are `[`, `[[` and `$`.

>>> from rlearn import r
>>> x = r.c(a=3, b=r.NA, c=10)
>>> r.show(r.at(x)[-1] > 5)
   b    c
  NA TRUE
"""

import math as _math
import string as _string
from typing import Any as _Any

from rlearn.r import (  # noqa: F401 (each fills the vocabulary)
    assigning as _assigning,
    binding as _binding,
    charts as _charts,
    datasets as _datasets,
    describing as _describing,
    files as _files,
    formatting as _formatting,
    gg,
    links as _links,
    looping as _looping,
    maths as _maths,
    models as _models,
    predicting as _predicting,
    randomness as _randomness,
    resampling as _resampling,
    smoothing as _smoothing,
    surfaces as _surfaces,
    tibbles as _tibbles,
    values as _values,
    verbs as _verbs,
)
from rlearn.r.exchange import Formula
from rlearn.r.registry import HELPERS, MISSING, VOCABULARY, python_spelling
from rlearn.r.session import Workspace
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
    "month.abb": _values.text(month[:3] for month in _MONTHS),
}
Integer = _values.Integer
globals().update({python_spelling(name): entry.function for name, entry in VOCABULARY.items()} | HELPERS)
globals().update({name.replace(".", "_"): value for name, value in CONSTANTS.items()})
__all__ = ["MISSING", "Formula", "Integer", "Workspace", "gg"]
_spell_out_unprintable()


def __getattr__(name: str) -> _Any:
    from rlearn.errors import UnknownNameError, suggest

    raise UnknownNameError(f"rlearn.r has no {name!r}.{suggest(name, [key for key in globals() if key[0] != '_'])}")
