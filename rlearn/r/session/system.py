"""R's options, its clock and its process."""

import sys
import time
import warnings
from typing import Any

import numpy as np

from rlearn.errors import RlearnWarning
from rlearn.formula.contrasts import default_kinds
from rlearn.language.registry import Lazy, base, utils
from rlearn.language.values import RError, Vector, record_of, text, vec
from rlearn.report.settings import options as set_options, settings


@base("options", shown="no")
def options(
    *old: Any,
    digits: int | None = None,
    width: int | None = None,
    scipen: int | None = None,
    warn: int | None = None,
    strings_as_factors: bool = False,
    contrasts: Vector | None = None,
) -> Vector:
    if strings_as_factors:
        raise RError("R no longer has the option stringsAsFactors = TRUE. Pass it to read.csv or data.frame.")
    if warn is not None:
        shown: Any = "default" if warn < 2 else "error"
        warnings.simplefilter("ignore" if warn < 0 else shown, RlearnWarning)
    given = {name: value for part in old for name, value in part.pairs()}
    kinds = given.pop("contrasts", contrasts)
    changes = {"digits": digits, "width": width, "scipen": scipen} | {name: int(value) for name, value in given.items()}
    if kinds is None:
        return record_of(set_options(**changes))
    before = set_options(**changes) if any(value is not None for value in changes.values()) else {}
    return record_of(before | {"contrasts": _set_contrasts(vec(kinds).words())})


def _contrasts() -> Vector:
    return text(vars(default_kinds).values(), names=list(vars(default_kinds)))


def _set_contrasts(kinds: list[str]) -> Vector:
    """Gives the earlier ones."""
    if len(kinds) != 2:
        raise RError('The option contrasts takes two names, as in c("contr.sum", "contr.poly").')
    before = _contrasts()
    default_kinds.unordered, default_kinds.ordered = kinds
    return before


@base("getOption")
def get_option(x: str, default: Any = None) -> Any:
    return _contrasts() if x == "contrasts" else vars(settings).get(x, default)


@base("proc.time")
def proc_time() -> Vector:
    return Vector(np.round([time.process_time(), 0, time.perf_counter()], 3), names=["user", "system", "elapsed"])


@base("system.time")
def system_time(expr: Lazy) -> Vector:
    start = proc_time()
    expr()
    return start.shaped(np.round(proc_time().values - start.values, 3))


base("Sys.sleep", shown="no")(lambda time_: time.sleep(float(time_)))
base("interactive")(lambda: hasattr(sys, "ps1"))
base("quit q", shown="no")(lambda: sys.exit())
utils("flush.console", shown="no")(lambda: sys.stdout.flush())
