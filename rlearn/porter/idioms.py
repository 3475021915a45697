"""Habits of R scripts that the porter must see for itself: settings, packages, other files, and code as text."""

import re
from collections.abc import Container
from typing import Any

from rlearn.errors import RlearnError
from rlearn.io.sources import file_text
from rlearn.language.matching import matched
from rlearn.language.operators import OPERATORS
from rlearn.language.registry import VOCABULARY, identifier
from rlearn.porter.arguments import is_formula
from rlearn.porter.code import Code, NotPortedError, call, literal
from rlearn.porter.lacking import refuse_lacking_parts
from rlearn.porter.plotmath import pieces
from rlearn.porter.statements import Statements
from rlearn.porter.survey import assigned_in, is_assignment, nodes_in
from rlearn.r import CONSTANTS
from rlearn.r.graphics import gg
from rlearn.r.session.system import OPTIONS
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Index, Name
from rlearn.syntax.script import Block, Function, Script, parse_script

# Options that rlearn lacks and that change results or printouts, each with the values that it does follow.
_FIXED_OPTIONS = {
    "OutDec": ('"."',),
    "na.action": ("na.omit", '"na.omit"'),
    "digits.secs": ("0", "NULL"),
    "show.coef.Pvalues": ("TRUE", "T"),
    "encoding": ('"UTF-8"', '"utf-8"', '"native.enc"'),
    "ts.eps": (),
    "str": (),
    "tibble.print_max": (),
    "tibble.print_min": (),
    "tibble.width": (),
    "pillar.sigfig": (),
}
_OBJECTS = {
    ".Machine": "r.machine()",
    "R.version.string": "r.session_info()",
    "R.version": "r.session_info()",
    "version": "r.session_info()",
    **{f"psi.{name}": repr(name) for name in ("huber", "bisquare", "hampel")},
    **dict.fromkeys(("library", "require", "requireNamespace"), "r.has_package"),
}
_UNREACHED_METHOD = re.compile(r"([-+*/^<>=!&|$[]+|%[/*]?%|Ops|Math|Summary|(names|levels|length|dim|dimnames)<-)\.\w")
_TOP_LEVEL = (".GlobalEnv", "globalenv()", "1")


class Idioms(Statements):
    """`sourced` holds the names that the script's other files define. Code that cannot be seen may define any."""

    def __init__(self, script: Script, text: str, existing: Container[str] = ()) -> None:
        super().__init__(script, text, existing)
        self.sourced: set[str] = set()
        self.has_unseen_code = False

    def deliver(self, node: Any, sink: str) -> None:
        match node:
            case Call("options", (Argument(None, Constant(str(name))),)):  # which asks, and so prints
                node = Call("list", (Argument(name, Call("getOption", node.arguments)),))
            case Binary("<-", Name(name) | Constant(str(name)), Function()) if _UNREACHED_METHOD.match(name):
                raise NotPortedError(f"{name}, a method for an operator or a subscript", name)
        super().deliver(node, sink)

    def builtin(self, name: str) -> Code:
        if name in self.sourced:
            return call("r.get", repr(name))
        if name in _OBJECTS:
            if _OBJECTS[name] == "r.has_package":
                self.load_named_packages()
            return Code(_OBJECTS[name])
        if self.has_unseen_code and name not in VOCABULARY and name not in OPERATORS:
            return call("r.get", repr(name))
        return super().builtin(name)

    def _operation(self, node: Binary, left: Code, right: Code, plain: bool) -> Code:
        if node.operator == "%x%" and node.operator not in self.survey.functions:
            return call("r.kronecker", left, right)
        if node.operator in self.sourced:
            return call(self.builtin(node.operator).text, left, right)
        return super()._operation(node, left, right, plain)

    def call(self, node: Call, piped: bool = False) -> Code:
        name = node.function
        if name in self.survey.functions:
            return super().call(node, piped)
        match node:
            case Call("assign", ((None, Constant(str(target))), (None | "value", value))) if self._is_local(target):
                return self.value(Binary("<-", Name(target), value))
        if name not in self.sourced:
            try:
                return super().call(self._restated(node), piped)
            except NotPortedError as error:
                is_unknown = error.word == name and name not in VOCABULARY and name not in gg.NAMES
                if not (is_unknown and self.has_unseen_code and node.package is None):
                    raise
        return self.own_call(call("r.get", repr(name)), node.arguments, None)

    def _restated(self, node: Call) -> Call:
        """The same call, in a form that the vocabulary takes."""
        arguments = node.arguments
        refuse_lacking_parts(node, self.survey)
        if node.function == "loglm" and arguments and re.search(r"offset\(|[~+*:] ?\d", deparse(arguments[0].value)):
            raise NotPortedError("a formula of loglm with an offset or numbered dimensions", "loglm")
        return self._with_known_arguments(node)

    def _with_known_arguments(self, node: Call) -> Call:
        arguments = node.arguments
        match node.function:
            case "options":
                arguments = tuple(argument for argument in arguments if self._is_followed(argument))
            case "print.data.frame" | "mean.default" | "summary.factor" if not self._has_method(node):
                return node._replace(function=node.function.partition(".")[0])
            case "stopifnot":
                arguments = tuple(part for argument in arguments for part in _conditions(argument))
            case "assign" | "load" if self._level_of_function() is not None and not _names_a_place(node):
                arguments = (*arguments, Argument("level", Constant(float(self._level_of_function() or 0))))
            case "assign" | "exists" | "get" | "ls" | "rm" | "load" if self._works_at_top_level(node):
                arguments = tuple(argument for argument in arguments if not _is_top_level(argument))
            case "setNames" if [name for name, _ in arguments] == ["nm"]:
                arguments = (Argument(None, arguments[0].value), Argument(None, arguments[0].value))
            case "setNames":
                arguments = tuple(Argument({"nm": "value", "object": "x"}.get(n or "", n), v) for n, v in arguments)
            case "within" if len(arguments) == 2:
                body = arguments[1].value
                steps = [s._replace(node=_whole(s.node)) for s in body.statements] if isinstance(body, Block) else []
                arguments = (arguments[0], Argument(None, Block(tuple(steps), 0) if steps else _whole(body)))
            case "source" if arguments:
                self._read_ahead(arguments[0].value)
            case "plot" | "points" | "lines" | "text" if arguments and is_formula(arguments[0].value):
                arguments = self._among_columns(arguments)
        return node._replace(arguments=arguments)

    def _has_method(self, node: Call) -> bool:
        """Whether the script has a method of this generic function, which the call would have passed over."""
        generic = node.function.partition(".")[0]
        return any(name.startswith(f"{generic}.") for name in self.survey.functions)

    def _works_at_top_level(self, node: Call) -> bool:
        return node.function in ("assign", "load") or self.scope is self.script

    def _level_of_function(self) -> int | None:
        """How many lazy arguments lie between here and the function that is running. None at the top level."""
        level, scope = next((level, scope) for level, scope in enumerate(self._scopes()) if not scope.open)
        return None if scope is self.script else level

    def _is_local(self, name: str) -> bool:
        level = self._level_of_function()
        return level is not None and name in self._scopes()[level].own

    def variable(self, name: str) -> Code:
        """Where `assign` or `load` may have hidden one of the script's variables, it is looked up by name."""
        inner = self._scopes()[:-1]
        may_be_hidden = name in self.script.own and not any(name in scope.own for scope in inner if not scope.open)
        if may_be_hidden and any(scope.function and _adds_variables(scope.function) for scope in inner):
            self.exposed.add(name)
            return Code(f"{self.mask}[{name!r}]") if self.is_masked(name) else call("r.get", repr(name))
        return super().variable(name)

    def _is_followed(self, option: Argument) -> bool:
        name, value = option
        if name is None or name in OPTIONS:
            return True
        if name in _FIXED_OPTIONS and deparse(value) not in _FIXED_OPTIONS[name]:
            raise NotPortedError(f"the option {name} = {deparse(value)[:40]}", name)
        if name not in _FIXED_OPTIONS and "getOption" in self.survey.calls:
            return True
        self.notes.append(f"the option {name}, which changes no result here")
        return False

    def _among_columns(self, arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
        """Beside a formula, settings such as `col = Species` are looked up in the data."""
        data = dict(arguments).get("data")

        def is_column(part: Any) -> bool:
            if not isinstance(part, Name) or self.is_known(part.name) or self.is_data_set(part.name):
                return False
            return all(part.name not in known for known in (CONSTANTS, VOCABULARY, ("T", "F", "...")))

        def placed(name: str | None, value: Any) -> Any:
            if name in ("col", "pch", "cex", "bg", "labels") and any(map(is_column, nodes_in(value))):
                return Call("with", (Argument(None, data), Argument(None, value)))
            return value

        return arguments if data is None else tuple(Argument(name, placed(name, value)) for name, value in arguments)

    def _read_ahead(self, file: Any) -> None:
        """Learn what a file will define and load, if it can be read from here."""
        self.scope.frames.clear()
        try:
            whole = Block(parse_script(file_text(str(getattr(file, "value", "")), None)).statements, 0)
        except (RlearnError, OSError):
            self.has_unseen_code = True
            return
        self.sourced |= assigned_in(whole)
        self.data_sets = {name: home for name, home in self.data_sets.items() if name not in self.sourced}
        for part in nodes_in(whole):
            if isinstance(part, Call) and part.function in ("library", "require") and part.arguments:
                self.load_package(part)
            self.has_unseen_code |= isinstance(part, Call) and part.function in ("source", "load", "assign")

    def special(self, node: Call) -> Code | None:
        values = [value for _, value in node.arguments if value is not None]
        match node.function, values:
            case (("deparse" | "deparse1" | "as.character"), [Call("substitute", (Argument(_, Name(name)),))]) if (
                self.scope is not self.script
            ):
                return self._source_of(name)
            case "eval", [Call("parse", (Argument("text", code),))]:
                self.has_unseen_code |= any(
                    isinstance(part, Constant) and ("<-" in str(part.value) or "=" in str(part.value))
                    for part in nodes_in(code)
                )
                self.scope.frames.clear()
                return call("r.eval_text", self.value(code))
            case (("quote" | "expression" | "bquote"), [_, *_]) if self._is_drawn(node):
                labels = [self._plot_label(label) for label in values]
                return labels[0] if len(labels) == 1 else call("r.c", *labels)
            case "set.seed", [_, _, *_]:
                bound, _, rest = matched(node.arguments, ("seed", "kind", "normal_kind", "sample_kind"), ())
                if "seed" in bound and not rest:
                    return call("r.seed_with", *(f"{name}={self.value(value).text}" for name, value in bound.items()))
            case "as.numeric", [duration, units] if node.arguments[1].name == "units":
                return call("r.as_numeric", call("r.set_units", self.value(duration), self.value(units)))
            case "Sys.setlocale", _:
                self.notes.append("Sys.setlocale, as a port always spells and sorts in English")
                return literal("")
        return super().special(node)

    def _plot_label(self, label: Any) -> Code:
        parts = [literal(piece) if isinstance(piece, str) else self.value(piece) for piece in pieces(label)]
        return parts[0] if len(parts) == 1 else call("r.paste0", *parts)

    def _is_drawn(self, label: Call) -> bool:
        """Whether an expression is only the label of a plot."""
        for part in nodes_in(self.current.node):
            if isinstance(part, Call) and any(value == label for _, value in part.arguments):
                entry = VOCABULARY.get(part.function)
                return part.function in gg.NAMES or (entry is not None and entry.draws)
        return False

    def _source_of(self, parameter: str) -> Code:
        functions = [scope.function for scope in self._scopes() if scope.function is not None and not scope.masked]
        if not functions or parameter == "..." or parameter not in dict(functions[0].parameters):
            raise NotPortedError("substitute of something other than a parameter", "substitute")
        return Code(self.spelling_of(parameter))

    def spelling_of(self, parameter: str) -> str:
        """The added parameter that holds the source of another's argument."""
        return self.survey.name(f"{identifier(parameter)} as written")


def _is_top_level(argument: Argument) -> bool:
    name, value = argument
    if name is None:
        return value is not None and deparse(value) in _TOP_LEVEL[:2]
    return name in ("envir", "env", "pos") and deparse(value) in _TOP_LEVEL


def _names_a_place(node: Call) -> bool:
    """Whether `assign` or `load` is told where its variables go."""
    leading = ("x", "value") if node.function == "assign" else ("file",)
    return bool(matched(node.arguments, leading, (), ("verbose",)).rest)


def _adds_variables(function: Function) -> bool:
    calls = (part for part in nodes_in(function.body, False) if isinstance(part, Call))
    return any(part.function in ("assign", "load") and not _names_a_place(part) for part in calls)


def _conditions(argument: Argument) -> list[Argument]:
    if argument.name == "exprs" and isinstance(argument.value, Block):
        return [Argument(None, statement.node) for statement in argument.value.statements]
    return [argument]


def _whole(step: Any) -> Any:
    """An assignment to part of a variable, as one to all of it: `x[i] <- v` is `x <- replace(x, i, v)`."""
    while is_assignment(step):
        value = Argument(None, step.right)
        match step.left:
            case Index(inner, (place,), False) if place.value is not None:
                step = Binary("<-", inner, Call("replace", (Argument(None, inner), place, value)))
            case Call(function, (first,)):
                step = Binary("<-", first.value, Call(f"{function}<-", (first, value)))
            case _:
                break
    return step
