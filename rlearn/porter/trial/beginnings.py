"""What each run begins with: a notebook's variables, its session and its random stream, packed to cross processes."""

import importlib
import io
import marshal
import pickle
import threading
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from rlearn.formula.contrasts import default_kinds
from rlearn.language.registry import MISSING
from rlearn.r.session import Session, current
from rlearn.random.stream import sampler, stream
from rlearn.report.settings import options, settings, switches

Variables = dict[str, Any]
_CHOICES = default_kinds, sampler, switches  # what else `options` and `RNGkind` set
_LOCK = type(threading.RLock())


@dataclass
class Beginning:
    variables: Variables = field(default_factory=dict)
    session: Session = field(default_factory=Session)
    settings: dict[str, Any] = field(default_factory=dict)
    choices: list[Variables] = field(default_factory=list)
    random_state: Variables = field(default_factory=dict)

    @classmethod
    def as_now(cls, variables: Variables, names: Iterable[str]) -> "Beginning":
        chosen = {name: variables[name] for name in names}
        return cls(chosen, current(), asdict(settings), [*map(vars, _CHOICES)], vars(stream()))

    def restore(self, variables: Variables) -> None:
        variables.update(self.variables)
        options(**self.settings)
        for shared, values in zip(_CHOICES, self.choices, strict=False):
            vars(shared).update(values)
        vars(stream()).update(self.random_state)


def packed(value: object, variables: Variables) -> bytes:
    """Whatever refers to these variables as a whole, as a script's functions do, will refer to those of its run."""
    file = io.BytesIO()
    _Packer(file, variables).dump(value)
    return file.getvalue()


def unpacked(content: bytes, variables: Variables) -> Any:
    return _Unpacker(io.BytesIO(content), variables).load()


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, variables: Variables) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.variables = variables

    def persistent_id(self, obj: object) -> str | None:
        if obj is self.variables:
            return "variables"
        return "missing" if obj is MISSING else None

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, ModuleType):
            return importlib.import_module, (obj.__name__,)
        if isinstance(obj, _LOCK):
            return threading.RLock, ()
        if isinstance(obj, CodeType):
            return marshal.loads, (marshal.dumps(obj),)
        if isinstance(obj, CellType):  # filled afterwards, since a function may be in its own closure
            return _cell, (), [obj.cell_contents], None, None, _fill
        if isinstance(obj, FunctionType) and (obj.__globals__ is self.variables or "<" in obj.__qualname__):
            home = self.variables if obj.__globals__ is self.variables else importlib.import_module(_home_of(obj))
            return _function, (obj.__code__, home, obj.__defaults__, obj.__kwdefaults__, obj.__closure__), vars(obj)
        return NotImplemented


class _Unpacker(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, variables: Variables) -> None:
        super().__init__(file)
        self.variables = variables

    def persistent_load(self, pid: str) -> object:
        return self.variables if pid == "variables" else MISSING


def _home_of(function: FunctionType) -> str:
    return function.__globals__["__name__"]


def _cell() -> CellType:
    return CellType()


def _fill(cell: CellType, contents: list[object]) -> None:
    (cell.cell_contents,) = contents


def _function(
    code: CodeType,
    home: Variables | ModuleType,
    defaults: tuple[object, ...] | None,
    keyword_defaults: Variables | None,
    closure: tuple[CellType, ...] | None,
) -> FunctionType:
    function = FunctionType(code, home if isinstance(home, dict) else vars(home), None, defaults, closure)
    function.__kwdefaults__ = keyword_defaults
    return function
