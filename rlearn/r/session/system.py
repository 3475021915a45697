"""R's options, its clock and its process."""

import sys
import time
import warnings
from typing import Any

import numpy as np

from rlearn.errors import RlearnWarning
from rlearn.formula.contrasts import default_kinds
from rlearn.language.registry import Lazy, base, items, normal, utils
from rlearn.language.values import RError, Vector, record_of, text, vec
from rlearn.r.session.state import current
from rlearn.report.settings import options as set_options, settings, switches

_OLDER_SPELLINGS = {"strings_as_factors": "stringsAsFactors"}
_SWITCHES = {name.replace("_", "."): name for name in vars(switches)}
OPTIONS = (*vars(settings), *_SWITCHES, "warn", "stringsAsFactors", "contrasts")  # those that a port follows


@base("options", shown="no")
def options(*dots: Any, **named: Any) -> Vector:
    """Sets options by name, or from a list that an earlier call gave, and gives their old values."""
    given: dict[str, Any] = {}
    for name, value in items(dots, named):
        if name:
            given[_OLDER_SPELLINGS.get(name, name)] = value
        elif vec(value).kind == "character":
            return record_of({word: get_option(word) for word in vec(value).words()})
        else:
            given |= vec(value).pairs()
    before = {name: get_option(name) for name in given or vars(settings)}
    for name, value in given.items():
        _set_option(name, value)
    return record_of(before)


def _set_option(name: str, value: Any) -> None:
    if name in vars(settings):
        set_options(**{name: int(value)})
    elif name in _SWITCHES:
        kind = type(getattr(switches, _SWITCHES[name]))
        setattr(switches, _SWITCHES[name], kind(min(float(value), 2**31 - 1)))
    elif name == "contrasts":
        _set_contrasts(vec(value).words())
    elif name == "stringsAsFactors" and value:
        raise RError("R no longer has the option stringsAsFactors = TRUE. Pass it to read.csv or data.frame.")
    else:
        current().options[name] = value
    if name == "warn":
        shown: Any = "default" if value < 2 else "error"
        warnings.simplefilter("ignore" if value < 0 else shown, RlearnWarning)


def _contrasts() -> Vector:
    return text(vars(default_kinds).values(), names=list(vars(default_kinds)))


def _set_contrasts(kinds: list[str]) -> None:
    if len(kinds) != 2:
        raise RError('The option contrasts takes two names, as in c("contr.sum", "contr.poly").')
    default_kinds.unordered, default_kinds.ordered = kinds


@base("getOption")
def get_option(x: str, default: Any = None) -> Any:
    if x == "contrasts":
        return _contrasts()
    own = {name: getattr(switches, field) for name, field in _SWITCHES.items()}
    found = ({"warn": 0, "na.action": "na.omit", "OutDec": ".", **vars(settings), **own} | current().options).get(x)
    return default if found is None else normal(found)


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
