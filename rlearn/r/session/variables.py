"""A script's variables by their R names, and the data that R puts in front of them and behind them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from types import ModuleType
from typing import Any

import pandas as pd

from rlearn.arrays import snapshot
from rlearn.core.scope import ABSENT, EXTENDERS, Extension, Scope, Variables
from rlearn.errors import suggest, warn
from rlearn.language.frames import column_at
from rlearn.language.host import host
from rlearn.language.registry import MISSING, Labels, Masked, Symbol, base, helper, identifier, normal
from rlearn.language.strings import pattern_of
from rlearn.language.values import RError, Vector, is_data, text, vec
from rlearn.language.vectors import sort
from rlearn.r.loading.datasets import data, offered_by
from rlearn.r.session.conditions import UnsupportedError
from rlearn.r.session.environments import variables_of
from rlearn.r.session.state import current, pushed

RESERVED = ("r", "rl", "gg")
_NOTEBOOK = ("In", "Out", "get_ipython", "exit", "quit", "open")


class Members(Mapping[str, Any]):
    """A frame's columns, a list's elements or a model's fields, by their exact names."""

    def __init__(self, container: Any) -> None:
        self.container = container
        if not is_data(container):
            self.names: list[str] = host.field_names(container)
            return
        names = container.columns if isinstance(container, pd.DataFrame) else vec(container).names
        self.names = [] if names is None else names.tolist()

    def __getitem__(self, name: str) -> Any:
        if name not in self.names:
            raise KeyError(name)
        if not is_data(self.container):
            return host.field_of(self.container, name)
        if isinstance(self.container, pd.DataFrame):
            return normal(column_at(self.container, self.names.index(name)))
        return vec(self.container).element(self.names.index(name))

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


class _DataSets(Members):
    """R's own data sets, which need no `library`. Each is read when it is first used."""

    def __init__(self) -> None:
        self.names = list(offered_by("datasets"))

    def __getitem__(self, name: str) -> Any:
        read = current().data_sets
        if name in self.names and name not in read:
            read[name] = data(name)
        return read[name]


@helper
def renamed(names: dict[str, str]) -> None:
    """Record the Python names of R's variables, for formulas, Call blocks, `get` and `ls`."""
    current().python_names.update(names)


def python_name(name: str) -> str:
    if name in current().python_names:
        return current().python_names[name]
    return f"{name}_" if name in RESERVED else identifier(name)


def _spelling(name: str) -> str:
    """A name in a formula means what it does in Python, unless that is one of the modules that a port imports."""
    if name in RESERVED:
        held = replace(Scope.capture(), extension=Extension()).find(name)
        if held is not ABSENT and not isinstance(held, ModuleType):
            return name
    return python_name(name)


def _r_name(python: str) -> str:
    return next((name for name, spelled in current().python_names.items() if spelled == python), python)


def _attached() -> list[Variables]:
    return [members for _, members in reversed(current().attached)]


def _extension(script: Variables) -> Extension | None:
    """What R adds to the scope of a script that has imported `rlearn.r`."""
    if not any(type(value) is ModuleType and value.__name__ == "rlearn.r" for value in list(script.values())):
        return None
    return Extension(current().within[-1:], [*_attached(), _DataSets()], _spelling, _r_name)


EXTENDERS.append(_extension)


def lookup(name: str) -> Any:
    """The script's variable, else an attached column, else MISSING. An argument that was not given is passed over."""
    spelled = python_name(name)
    places = [(name, members) for members in current().within[-1:]]
    places += [(spelled, level.variables) for level in Scope.capture().levels]
    places += [(name, members) for members in _attached()]
    for key, variables in places:
        if (found := variables.get(key, MISSING)) is not MISSING:
            return found
    return MISSING


def _variables(level: int) -> Any:
    """Those of the running function (0) or of the script (-1)."""
    return Scope.capture().levels[level].variables


@base("get")
def get(x: str, envir: Any = None) -> Any:
    if envir is not None and x in variables_of(envir):
        return variables_of(envir)[x]
    found = lookup(x)
    if found is not MISSING:
        return found
    if x in _DataSets():
        return _DataSets()[x]
    if callable(function := host.lookup(x)):
        return function
    known = [name for place in (_variables(-1), *_attached()) for name in place]
    raise RError(f"There is no object {x!r}.{suggest(x, known)}")


@helper
def attached_or_data(name: str, package: str) -> Any:
    """The attached column of this name if there is one, else the package's data set."""
    found = lookup(name)
    if found is not MISSING:
        return found
    return _DataSets()[name] if package == "datasets" else data(name, package)


@base("exists")
def exists(x: str, *, envir: Any = None, inherits: bool = True) -> bool:
    if not inherits:
        return python_name(x) in _variables(0) if envir is None else x in variables_of(envir)
    if envir is not None and x in variables_of(envir):
        return True
    return lookup(x) is not MISSING or x in _DataSets() or callable(host.lookup(x))


@base("assign", shown="no")
def assign(x: str, value: Any, envir: Any = None, *, level: int = -1) -> Any:
    """Assigns at the top level, or in the function that is `level` steps out from the caller.

    Only `get` can read what a function is given so. Python lets nothing from outside change a function's own variables.
    """
    if envir is not None:
        variables_of(envir)[x] = value
        return value
    if level >= 0 and any(python_name(x) in (outer.unknown or ()) for outer in Scope.capture().levels[level:]):
        raise UnsupportedError(f"assign and load cannot change {x}, a variable of the running function. Use <-.")
    _variables(level)[python_name(x)] = value
    renamed({x: python_name(x)})
    return value


@base("ls objects")
def ls(envir: Any = None, *, all_names: bool = False, pattern: str = "") -> Any:
    r_names = {python: name for name, python in current().python_names.items()}
    names = [
        r_names.get(name, name)
        for name, value in _variables(0).items()
        if name[0] != "_" and not isinstance(value, ModuleType) and name not in _NOTEBOOK
    ]
    matching = filter(pattern_of(pattern).search, names if envir is None else variables_of(envir))
    return sort(text(name for name in matching if all_names or not name.startswith(".")))


@base("rm remove", shown="no")
def rm(*names: Symbol, list: Vector | None = None) -> None:
    for name in (*names, *vec(list).values):
        if _variables(0).pop(python_name(name), MISSING) is MISSING:
            warn(f"There is no object {name!r} to remove.")


@base("attach", shown="no", spelled="all")
def attach(what: Any, *, warn_conflicts: bool = True, called: Labels = None) -> None:
    if type(what) is pd.DataFrame:  # which a plain port may go on to change in place
        what = snapshot(what)
    members, script = Members(what), _variables(-1)
    hidden = [name for name in members if python_name(name) in script]
    if hidden and warn_conflicts:
        warn(f"The script's own variables hide these attached columns: {', '.join(hidden)}.")
    current().attached.append((called[0] if called else "", members))


@base("detach", shown="no")
def detach(name: Symbol = None, *, unload: bool = False) -> None:
    if unload or str(name).startswith("package:"):
        return  # a port loads no packages
    attached = current().attached
    places = [i for i, (label, _) in enumerate(attached) if name in (None, label)]
    if not places:
        raise RError(f"{name or 'Nothing'} is not attached.")
    del attached[places[-1]]


class Mask:
    """The `d` of `lambda d: d["x"] > 1`: a frame's columns, in front of the script's variables."""

    def __init__(self, data: Any, added: Variables) -> None:
        self.data, self.added = data, added

    def __getitem__(self, name: str) -> Any:
        found = self.get(name, self.data if name == ".data" else MISSING)
        if found is not MISSING:
            return found
        if isinstance(self.data, pd.DataFrame) and not exists(name):
            raise RError(f"There is no column {name!r}.{suggest(name, self.data.columns)}")
        return get(name)

    def get(self, name: str, variable: Any) -> Any:
        """The column if there is one, else the script's variable of that name."""
        return self.added[name] if name in self.added else Members(self.data).get(name, variable)


def evaluated(expression: Any, data: Any, added: Variables | None = None) -> Any:
    """The value of a masked argument. A constant is written without its lambda."""
    if not callable(expression):
        return expression
    mask = Mask(data, added or {})
    with pushed(current().masked, mask):
        return normal(expression(mask))


@base("with", shown="sometimes")
def with_(data: Any, expr: Masked) -> Any:
    with pushed(current().within, Members(data)):  # so that a formula inside sees the columns too
        return evaluated(expr, data)


@base("get0")
def get0(x: str, *, ifnotfound: Any = None) -> Any:
    return get(x) if exists(x) else ifnotfound


@base("mget")
def mget(x: Vector) -> Vector:
    return Vector(map(get, x.words()), "list", names=x.values)
