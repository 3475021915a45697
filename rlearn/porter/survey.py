"""What can be known of a script before translating it: its names, its functions, and which values print."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeGuard

from rlearn.language.registry import VOCABULARY, identifier
from rlearn.r.adapter.functions import LINKS
from rlearn.r.session import RESERVED
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Field, Group, Index, Name, Unary, children, unchain
from rlearn.syntax.script import Block, Function, If, Loop, Statement

ASSIGNMENTS = ("<-", "<<-")
PIPES = ("%>%", "|>")
ARITHMETIC = ("+", "-", "*", "/", "^", "%%", "%/%")
# Calls that mean nothing outside R's own console, and become comments.
COMMENTED = {
    "install.packages",
    "update.packages",
    "View",
    "help",
    "help.search",
    "help.start",
    "demo",
    "vignette",
    "browseVignettes",
    "fix",
    "edit",
    "citation",
    "gc",
    "Sys.setlocale",
    "install_github",
    "p_load",
}
_OF_TABLES = ("attach", "data", "with", "subset", "nrow", "ncol", "dim", "colnames", "ggplot")
_PASSES_ON = {
    "with": slice(1, 2),
    "try": slice(1),
    "tryCatch": slice(None),
    "switch": slice(1, None),
    "return": slice(1),
    "local": slice(1),
}
_PASSES_ON |= dict.fromkeys(("suppressWarnings", "suppressMessages", "suppressPackageStartupMessages"), slice(1))


def nodes_in(node: Any, enter_functions: bool = True) -> Iterator[Any]:
    """A node and everything below it, each link of a chain of operators included."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if isinstance(current, Binary):
            pending += (current.right, current.left)
        elif enter_functions or not isinstance(current, Function):
            pending += reversed(children(current))


def is_assignment(node: Any) -> TypeGuard[Binary]:
    return isinstance(node, Binary) and node.operator in ASSIGNMENTS


def target_name(target: Any) -> str | None:
    """The variable that an assignment changes: the x of `names(x)[2] <- "a"`."""
    match target:
        case Name(name) | Constant(str(name)):
            return name
        case Index(inner) | Field(inner):
            return target_name(inner)
        case Call(_, (first, *_)):
            return target_name(first.value)
    return None


def assigned_in(node: Any, operator: str = "<-") -> set[str]:
    """The variables that code assigns, outside any function that it defines."""
    names = set()
    for part in nodes_in(node, enter_functions=operator == "<<-"):
        if isinstance(part, Binary) and part.operator in (operator, "%<>%"):
            names.add(target_name(part.left))
        elif isinstance(part, Loop) and operator == "<-":
            names.add(part.variable)
    return {name for name in names if name is not None}


def _labelling(script: Block) -> set[str]:
    """The variables whose names a printout may repeat, as a model's Call block does."""
    calls = [node for node in nodes_in(script) if isinstance(node, Call)]
    labelled = [node for node in calls if node.function in LINKS or node.function in ("AIC", "BIC", "update")]
    return {value.name for node in labelled for _, value in node.arguments if isinstance(value, Name)}


def _table_in(node: Any) -> Any:
    """The part of an expression that is surely a table."""
    match node:
        case Field(target) | Index(target, (_, _)) | Index(target, _, True) | Binary("%>%" | "|>" | "%$%", target):
            return target
        case Call(function, (first, *_)) if function in _OF_TABLES:
            return first.value
        case Call(_, arguments):
            return dict(arguments).get("data")
    return None


class Survey:
    """`python` gives each R name a Python one of its own. `functions` holds the definitions under each name.

    `values` holds all that is assigned to each variable, with None for a parameter.
    """

    def __init__(self, statements: Iterable[Statement]) -> None:
        whole = Block(tuple(statements), 0)
        self.globals = assigned_in(whole) | assigned_in(whole, "<<-")
        self.functions: dict[str, list[Function]] = defaultdict(list)
        self.calls: set[str] = set()
        values: dict[str, list[Any]] = defaultdict(list)
        mentioned: dict[str, None] = {}
        for node in nodes_in(whole):
            if isinstance(node, Name):
                mentioned[node.name] = None
            elif isinstance(node, Call):
                self.calls.add(node.function)
            elif isinstance(node, Function):
                for name, _ in node.parameters:
                    values[str(name)].append(None)
            elif isinstance(node, Loop) and node.variable is not None:
                values.setdefault(node.variable, [])
            elif is_assignment(node) and (name := target_name(node.left)) is not None:
                values[name] += [node.right] if isinstance(node.left, Name | Constant) else []
                if isinstance(node.right, Function):
                    self.functions[name].append(node.right)
        self.values = dict(values)
        self.labelling = _labelling(whole)
        self.tables = {part.name for part in map(_table_in, nodes_in(whole)) if isinstance(part, Name)}
        self.python: dict[str, str] = {}
        self.variables, self._taken = set(values), {*RESERVED, "args", "kwargs"}
        for name in sorted((*values, *mentioned), key=lambda name: identifier(name) != name):
            self.name(name)
        self._plain = set(values)
        for _ in range(3):
            self._plain = {name for name in self._plain if any(map(self.may_be_plain, values[name]))}
        self._shown: dict[str, str] = {}

    def name(self, name: str) -> str:
        if name not in self.python:
            self.python[name] = self.fresh(f"{name}_" if name in RESERVED else identifier(name))
        return self.python[name]

    def fresh(self, stem: str) -> str:
        """A Python name that nothing else has."""
        name, number = stem, len(self._taken) if f"{stem}_99" in self._taken else 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name

    def may_be_plain(self, node: Any) -> bool:
        """Whether a value may be a number of Python's own, whose `/` and `**` differ from R's at the edges."""
        match node:
            case Name(name):
                return name in self._plain or name not in self.variables
            case Group(inner) | Unary(_, inner):
                return self.may_be_plain(inner)
            case Binary(operator) if operator in ARITHMETIC:
                first, steps = unchain(node)
                return all(map(self.may_be_plain, (first, *(part for _, part in steps)))) or any(
                    step not in ARITHMETIC for step, _ in steps
                )
            case Binary(operator):
                return operator not in (":", "%*%")
            case Call(function):
                return function in self.variables or function not in VOCABULARY
        return not isinstance(node, Index | Field)

    def shown(self, node: Any) -> str:
        """Whether R prints this value at the top level: "yes", "no" or "sometimes"."""
        match node:
            case Block(statements):
                return self.shown(statements[-1].node) if statements else "yes"
            case If(_, then, otherwise):
                return _either([self.shown(then), "no" if otherwise is None else self.shown(otherwise)])
            case Binary(operator, _, right) if operator in PIPES:
                return self.shown(Call(right.name, ()) if isinstance(right, Name) else right)
            case Call(function, _, None) if function in self.functions:
                return self._function_shown(function)
            case Call(function, arguments) if function in _PASSES_ON:
                return self._passed_on_shown(function, arguments)
            case Call(function) if function in VOCABULARY:
                return VOCABULARY[function].shown
            case Call(function) if function in (*COMMENTED, "library", "require", "data"):
                return "no"
            case Call(function) if function in self.variables:
                return "sometimes"
            case Loop() | Binary("<-" | "<<-" | "%<>%"):
                return "no"
        return "yes"

    def _passed_on_shown(self, function: str, arguments: tuple[Argument, ...]) -> str:
        parts = [value for _, value in arguments[_PASSES_ON[function]] if value is not None]
        found = [self.body_shown(part) if isinstance(part, Function) else self.shown(part) for part in parts] or ["yes"]
        if function in ("try", "switch"):  # which may give nothing
            found.append("no")
        return _either(found)

    def body_shown(self, function: Function) -> str:
        returns = [
            part for part in nodes_in(function.body, False) if isinstance(part, Call) and part.function == "return"
        ]
        return _either(map(self.shown, (function.body, *returns)))

    def _function_shown(self, name: str) -> str:
        if name not in self._shown:
            self._shown[name] = "yes"  # while a recursive function is being looked at
            self._shown[name] = _either(map(self.body_shown, self.functions[name]))
        return self._shown[name]


def _either(answers: Iterable[str]) -> str:
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else "sometimes"
