"""The caller's variables, as Python would resolve them at the caller's line. Only this file reads them.

Python keeps an enclosing function's variable for an inner function only if the inner code names it, and a name in a
formula string does not count. So the variable is read from the enclosing call while that is running, and is refused
once that cannot be told.
"""

import bisect
import dis
import functools
import inspect
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple, TypeAlias

from rlearn.errors import FormulaError, is_ours
from rlearn.pairing import is_ported

Variables: TypeAlias = Mapping[str, Any]
ABSENT: Any = object()

# Libraries that call a function on the user's behalf, as `DataFrame.pipe` does.
_GO_BETWEENS = ("pandas", "numpy", "polars", "narwhals", "sklearn", "joblib", "toolz", "tqdm")
_READING = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FAST", "LOAD_DEREF")
_STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen ")


class Extension(NamedTuple):
    """What R adds to Python's rules: data in `front` of the variables and `behind` them, and their `spelling`.

    `original` leads back from a variable's Python name to R's.
    """

    front: Sequence[Variables] = ()
    behind: Sequence[Variables] = ()
    spelling: Callable[[str], str] = str
    original: Callable[[str], str] = str


# Each is given the caller's global variables, and may return an extension for them.
EXTENDERS: list[Callable[[Variables], Extension | None]] = []


class _Level(NamedTuple):
    """The variables of one function or module. Those in `unknown` belong to it but cannot be read; None is all."""

    variables: Variables
    unknown: frozenset[str] | None = frozenset()


@dataclass(eq=False)
class Scope(Mapping[str, Any]):
    """Variables by name, innermost level first. `ported` turns true once one of a ported script's values is read."""

    levels: Sequence[_Level] = ()
    extension: Extension = field(default_factory=Extension)
    ported: bool = False

    @classmethod
    def capture(cls) -> "Scope":
        """The scope of the line that called rlearn."""
        frame = caller()
        if frame is None:
            return cls([_Level({}, None)])
        extensions = (extend(frame.f_globals) for extend in EXTENDERS)
        return cls(list(_levels(frame)), next(filter(None, extensions), Extension()))

    def frozen(self) -> "Scope":
        """The same scope, which later assignments do not change."""
        return replace(self, levels=[_Level(dict(level.variables), level.unknown) for level in self.levels])

    def find(self, name: str, strict: bool = False) -> Any:
        """A variable as it is held, or ABSENT. Unless `strict`, the search passes over one that cannot be read."""
        spelled = self.extension.spelling(name)
        places = [(name, _Level(data)) for data in self.extension.front]
        places += [(spelled, level) for level in self.levels]
        places += [(name, _Level(data)) for data in self.extension.behind]
        for key, (variables, unknown) in places:
            if key in variables:
                return variables[key]
            if strict and (unknown is None or key in unknown):
                raise FormulaError(
                    f"{name} is not a column, and Python does not show what it means at this line. "
                    f"Pass it along, as in env={{{name!r}: {spelled}}}."
                )
        return ABSENT

    def __getitem__(self, name: str) -> Any:
        found = self.find(name, strict=True)
        if found is ABSENT:
            raise KeyError(name)
        self.ported |= is_ported(found)
        if hasattr(type(found), "as_variable"):
            return found.as_variable()
        return found.__rlearn__() if hasattr(type(found), "__rlearn__") else found

    def __contains__(self, name: object) -> bool:
        return self.find(str(name), strict=True) is not ABSENT

    def readable(self) -> dict[str, Any]:
        """The variables that can be read, as they are held and under their Python names."""
        found: dict[str, Any] = {}
        for variables, unknown in reversed(self.levels):
            if unknown != frozenset():
                found = {name: value for name, value in found.items() if unknown is not None and name not in unknown}
            found.update(variables)
        return found

    def pick(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of these variables that can be read."""
        picked = {}
        for name in names:
            try:
                picked[name] = self[name]
            except (KeyError, FormulaError):
                continue
        return picked

    def items(self) -> Any:
        return self.readable().items()

    def __iter__(self) -> Iterator[str]:
        return iter(self.readable())

    def __len__(self) -> int:
        return len(self.readable())


def caller() -> FrameType | None:
    """The frame of the user's own line. There is none when a pool of threads calls rlearn directly."""
    return next((frame for frame in _outward(sys._getframe(1)) if _is_the_users(frame)), None)


def mentioned_names() -> tuple[str, ...]:
    """The names that the caller's code uses, beginning with those in the call that is running."""
    frame = caller()
    if frame is None:
        return ()
    code = frame.f_code
    return (*_names_in_call(code, frame.f_lasti), *code.co_names, *code.co_varnames, *code.co_freevars)


@functools.lru_cache(maxsize=256)
def _names_in_call(code: CodeType, offset: int) -> tuple[str, ...]:
    """Those that are read within the source of the instruction at this offset."""
    instructions = _placed_instructions(code)
    call = instructions[bisect.bisect_right(instructions, offset, key=lambda each: each.offset) - 1]
    inside = (each for each in instructions if call.start <= each.start and each.end <= call.end)
    return tuple(name for each in inside for name in each.names)


class _Instruction(NamedTuple):
    """`start` and `end` are a line and a column of its source, and `names` the variables that it reads."""

    offset: int
    start: tuple[int, int]
    end: tuple[int, int]
    names: tuple[str, ...]


@functools.lru_cache(maxsize=16)
def _placed_instructions(code: CodeType) -> list[_Instruction]:
    placed = []
    for instruction in dis.get_instructions(code):
        line, end_line, column, end_column = (part or 0 for part in instruction.positions or dis.Positions())
        names = instruction.argval if instruction.opname.startswith(_READING) else ()
        names = (names,) if isinstance(names, str) else names  # one instruction may read two
        placed.append(_Instruction(instruction.offset, (line, column), (end_line, end_column), names))
    return placed


def _outward(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _is_the_users(frame: FrameType) -> bool:
    if is_ours(frame) or str(frame.f_globals.get("__name__")).partition(".")[0] in _GO_BETWEENS:
        return False
    path = frame.f_code.co_filename
    return "-packages" in path or not path.startswith(_STANDARD_LIBRARY)


def _levels(frame: FrameType) -> Iterator[_Level]:
    yield _Level(frame.f_locals, _own_names(frame.f_code))
    if frame.f_code.co_flags & inspect.CO_NESTED:
        enclosing = _enclosing_functions(frame)
        if enclosing is None:
            yield _Level({}, None)
        inner: FrameType | None = frame
        for code in enclosing or ():
            inner = None if inner is None else _defining_call(inner, code)
            yield _Level({} if inner is None else inner.f_locals, _own_names(code))
    yield _Level(frame.f_globals)


def _is_function(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_OPTIMIZED)


def _own_names(code: CodeType) -> frozenset[str]:
    return frozenset(code.co_varnames + code.co_cellvars if _is_function(code) else ())


def _enclosing_functions(frame: FrameType) -> list[CodeType] | None:
    """The code of the functions around a frame's, innermost first, or None if it cannot be found."""
    outermost = frame.f_code.co_qualname.partition(".<")[0].split(".")
    function = frame.f_globals.get(outermost[0])
    for name in outermost[1:]:
        function = inspect.getattr_static(function, name, None)
    roots = [outer.f_code for outer in _outward(frame.f_back) if outer.f_globals is frame.f_globals]
    if callable(function) and isinstance(function := inspect.unwrap(function), FunctionType):
        roots.append(function.__code__)
    for root in roots:
        if not root.co_flags & inspect.CO_NESTED and (path := _path_to(frame.f_code, root)):
            return [code for code in path if _is_function(code)]
    return None


def _path_to(inner: CodeType, root: CodeType) -> list[CodeType]:
    """The code objects around `inner`, out to `root`; empty if `root` does not hold it."""
    for part in root.co_consts:
        if part is inner:
            return [root]
        if isinstance(part, CodeType) and (path := _path_to(inner, part)):
            return [*path, root]
    return []


def _defining_call(inner: FrameType, code: CodeType) -> FrameType | None:
    """The running call of `code` that made the function of `inner`, if only one can have."""
    calls = [frame for frame in _outward(inner.f_back) if frame.f_code is code]
    if calls and inner.f_code.co_name in ("<listcomp>", "<dictcomp>", "<setcomp>"):  # these run where they stand
        return calls[0]
    if len(calls) != 1:
        return None
    outer, own = calls[0].f_locals, inner.f_locals
    if any(outer.get(name, ABSENT) is not own.get(name, ABSENT) for name in inner.f_code.co_freevars):
        return None
    arguments = (outer.get(name) for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    handed_in = any(isinstance(value, FunctionType) and value.__code__ is inner.f_code for value in arguments)
    return None if handed_in else calls[0]
