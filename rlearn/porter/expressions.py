"""Names, operators and subscripts."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, cast

from rlearn.formula.calling import FUNCTIONS
from rlearn.language.operators import OPERATORS
from rlearn.language.refusals import REFUSALS
from rlearn.language.registry import VOCABULARY, python_spelling
from rlearn.porter.code import Binds, Code, NotPortedError, call, literal
from rlearn.porter.survey import PIPES, Survey, is_assignment, nodes_in
from rlearn.r import CONSTANTS
from rlearn.r.adapter.functions import LINKS
from rlearn.r.loading.datasets import data, is_plain_frame, offered_by
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Field, Group, Index, Name, Unary
from rlearn.syntax.script import Apply, Block, Foreign, Function, If, Loop, Statement

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_INFIX = {
    **dict.fromkeys("+-", Binds.SUM),
    **dict.fromkeys(("*", "/", "%%", "%/%", "%*%"), Binds.PRODUCT),
    **dict.fromkeys(_COMPARISONS, Binds.COMPARISON),
    "^": Binds.POWER,
    "&": Binds.BIT_AND,
    "|": Binds.BIT_OR,
}
_SPELLING = {"^": "**", "%%": "%", "%/%": "//", "%*%": "@", "&&": "and", "||": "or"}
_HELPERS = {":": "r.colon", "%in%": "r.is_in", "%o%": "r.outer"}


@dataclass
class Scope:
    """A function, or the script. `known` holds the variables assigned so far, and `frames` those that hold a frame.

    The scope of a lazy argument is `open`: what it assigns belongs to the scope around it.
    """

    outer: "Scope | None" = None
    own: set[str] = field(default_factory=set)
    known: set[str] = field(default_factory=set)
    frames: set[str] = field(default_factory=set)
    declarations: dict[str, str] = field(default_factory=dict)
    function: Function | None = None
    masked: bool = False
    open: bool = False
    marks_invisible: bool = False
    may_return: bool = False
    loops: int = 0


class Expressions:
    """The first layer of the translator. `existing` holds the Python names that a notebook has already."""

    def __init__(self, survey: Survey, existing: Container[str]) -> None:
        self.survey, self.existing = survey, existing
        self.scope = self.script = Scope(own=survey.globals)
        self.data_sets = offered_by("datasets")
        self.loads: list[str] = []  # for the top of the current statement
        self.libraries: list[str] = []
        self.exposed: set[str] = set()  # variables that are looked up by their R names
        self.mask = survey.fresh("d")
        self.has_attached = False

    def call(self, node: Call, piped: bool = False) -> Code:
        raise NotImplementedError

    def own_call(self, function: Code, arguments: tuple[Argument, ...], definition: Function | None) -> Code:
        raise NotImplementedError

    def function(self, node: Function, stem: str = "function", **traits: Any) -> Code:
        raise NotImplementedError

    def declare(self, name: str, operator: str = "<-") -> str:
        raise NotImplementedError

    def lazy(self, node: Any) -> Code:
        return self.function(Function((), node), "block", open=True, may_return=self.scope.may_return)

    def value(self, node: Any) -> Code:
        match node:
            case Constant(value):
                return literal(value)
            case Name(name):
                return self.variable(name)
            case Group(inner) | Block((Statement(inner),)):
                return self.value(inner)
            case Unary() | Binary():
                return self._operator(node)
            case Field() | Index():
                return self._part(node)
            case Call():
                return self.call(self._supported(node))
            case Apply(callee, arguments):
                return self.own_call(self.value(callee), arguments, None)
            case Function():
                return self.function(node)
            case If(test, then, otherwise) if not any(map(_needs_statements, (then, otherwise))):
                first = self.value(then).within(Binds.OR)
                condition = self.condition(test).within(Binds.OR)
                second = self.value(otherwise or Constant(None)).within(Binds.OR)
                return Code(f"{first} if {condition} else {second}", Binds.CONDITIONAL)
            case Foreign(what):
                raise NotPortedError(what)
        return self.run_as_function(node)

    def run_as_function(self, node: Any) -> Code:
        """The value of what Python can write only as statements."""
        return call(self.lazy(node).within(Binds.ATOM))

    def _operator(self, node: Unary | Binary) -> Code:
        match node:
            case Unary("~") | Binary("~"):
                return call("r.Formula", self.formula(node))
            case Unary("!", operand):
                return call("r.not_", self.value(operand))
            case Unary("+" | "-" as sign, operand):
                return Code(sign + self.value(operand).within(Binds.SIGN), Binds.SIGN)
            case Unary():
                raise NotPortedError("a request for help inside an expression")
            case Binary("<-", Name(name), right):
                assigned = self.value(right).text
                self.scope.frames.discard(name)
                return Code(f"({self.declare(name)} := {assigned})")
            case Binary("&&" | "||"):
                test = self.condition(node)
                return test if _is_logical(node) else call("r.as_logical", call("r.not_", call("r.not_", test)))
            case Binary(operator) if operator in PIPES:
                return self._pipe(node)
            case Binary("%$%", data, step):
                return self.call(Call("with", (Argument(None, data), Argument(None, step))))
        return self.run_as_function(node) if is_assignment(node) else self._chain(node)

    def _part(self, node: Field | Index) -> Code:
        if isinstance(node, Field):
            container = self.value(node.target)
            if self.is_frame(node.target):
                return Code(f"{container.text}[{node.name!r}]")
            return call("r.field", container, repr(node.name))
        target, arguments, is_double = node
        if is_double:
            return call("r.item", self.value(target), *self.subscripts(arguments))
        drop = [f"drop={self.value(value).text}" for name, value in arguments if name == "drop"]
        places = self.subscripts(tuple(argument for argument in arguments if argument.name != "drop"))
        return Code(f"{call('r.at', self.value(target), *drop).text}[{', '.join(places)}]")

    def condition(self, node: Any) -> Code:
        """A value that is only tested, so that Python's `and`, `or` and `not` mean what R's do."""
        match node:
            case Group(inner):
                return self.condition(inner)
            case Unary("!", operand):
                return Code(f"not {self.condition(operand).within(Binds.NOT)}", Binds.NOT)
            case Binary("&&" | "||" as operator, left, right):
                binds = Binds.AND if operator == "&&" else Binds.OR
                return Code(
                    f"{self.condition(left).within(binds)} {_SPELLING[operator]} {self.condition(right).within(binds)}",
                    binds,
                )
        return self.value(node)

    def subscripts(self, arguments: tuple[Argument, ...]) -> list[str]:
        places = [":" if value is None else self.value(value).within(Binds.CONDITIONAL) for _, value in arguments]
        return places or [":"]

    def _chain(self, node: Binary) -> Code:
        """Operators from left to right, in a loop, since a ggplot or a sum can be long."""
        links: list[Binary] = []
        while isinstance(node, Binary) and (node.operator in _INFIX or not links):
            links.append(node)
            node = node.left  # type: ignore[assignment]
        code, plain = self.value(node), self.survey.may_be_plain(node)
        for link in reversed(links):
            plain = plain and self.survey.may_be_plain(link.right)
            code = self._operation(link, code, self.value(link.right), plain)
            plain = plain or link.operator in (*_COMPARISONS, "&", "|")
        return code

    def _operation(self, node: Binary, left: Code, right: Code, plain: bool) -> Code:
        operator, number = node.operator, node.right.value if isinstance(node.right, Constant) else None
        if operator in self.survey.functions:
            return call(self.variable(operator).text, left, right)
        if operator in _HELPERS:
            return call(_HELPERS[operator], left, right)
        if operator not in _INFIX:
            raise NotPortedError(f"the operator {operator}", operator)
        if plain and operator == "/" and not number:
            return call("r.divide", left, right)
        if plain and operator == "^" and not (isinstance(number, float) and number in range(20)):
            return call("r.power", left, right)
        has_text = any(isinstance(side, Constant) and isinstance(side.value, str) for side in node[1:])
        mixes_types = has_text and all(isinstance(side, Constant) for side in node[1:])
        by_zero = operator in ("%%", "%/%") and plain and not number
        if (
            mixes_types
            or by_zero
            or (has_text and operator in _COMPARISONS[2:])
            or (plain and operator in "&|" and not _is_logical(node))
        ):
            return call("r.operate", left, repr(operator), right)
        binds = _INFIX[operator]
        left_binds = binds + 1 if binds in (Binds.POWER, Binds.COMPARISON) else binds
        right_binds = Binds.SIGN if operator == "^" else binds + 1
        return Code(f"{left.within(left_binds)} {_SPELLING.get(operator, operator)} {right.within(right_binds)}", binds)

    def _pipe(self, node: Binary) -> Code:
        source, step = node.left, cast(Any, node.right)
        step = step.inner if isinstance(step, Group) else step
        step = Call(step.name.rpartition("::")[2], ()) if isinstance(step, Name) else step
        place, first = "." if node.operator == "%>%" else "_", Argument(None, source)

        def is_place(part: Any) -> bool:
            return isinstance(part, Name) and part.name == place

        if isinstance(step, Function | Apply):
            return self.value(
                Apply(step, (first,)) if isinstance(step, Function) else Apply(step.callee, (first, *step.arguments))
            )
        uses = sum(map(is_place, _outside_formulas(step)))
        direct = sum(is_place(value) for _, value in step.arguments) if isinstance(step, Call) else 0
        if isinstance(step, Call) and not uses:
            return self.call(self._supported(step._replace(arguments=(first, *step.arguments))), piped=True)
        if isinstance(step, Call) and uses == direct == 1:
            return self.call(
                step._replace(arguments=tuple(Argument(n, source if is_place(v) else v) for n, v in step.arguments))
            )
        if isinstance(step, Call) and not direct:
            step = step._replace(arguments=(Argument(None, Name(place)), *step.arguments))
        return self.value(Apply(Function((Argument(place, None),), step), (first,)))

    def formula(self, node: Any, is_model: bool = False) -> Code:
        for part in nodes_in(node):
            if isinstance(part, Function | Block | If | Loop | Apply | Foreign) or is_assignment(part):
                raise NotPortedError("a formula that holds more than an expression")
            if (
                is_model
                and isinstance(part, Call)
                and part.function not in (*FUNCTIONS, "Error", *self.survey.functions)
            ):
                raise NotPortedError(f"the function {part.function} in a formula", part.function)
            if isinstance(part, Field | Index) and isinstance(part.target, Name):
                self.load(part.target.name)
        return literal(deparse(node))

    def is_known(self, name: str) -> bool:
        """Whether Python can read this variable here by its plain name."""
        scope: Scope | None = self.scope
        deferred = False  # a function's body runs later, when all that surrounds it may have been assigned
        while scope is not None:
            if name in scope.known or (name in scope.own and not scope.open):
                return name in scope.known or (deferred and not (scope is self.script and name in self.data_sets))
            deferred, scope = deferred or not (scope.open or scope.masked), scope.outer
        return name not in self.survey.variables and self.survey.name(name) in self.existing

    def load(self, name: str, package: str | None = None) -> bool:
        """Read a data set before the current statement, unless the script has a variable of that name by now."""
        if package is None and (
            name not in self.data_sets or self.is_known(name) or self.survey.name(name) in self.existing
        ):
            return False
        package = package or self.data_sets[name]
        self.loads.append(f"{self.survey.name(name)} = {self.data_set(name, package).text}")
        self.script.known.add(name)
        if is_plain_frame(name) or (package != "datasets" and name != "NCI60"):
            self.script.frames.add(name)
        return True

    def is_data_set(self, name: str) -> bool:
        """Whether a name means a data set even where it could mean a column: the script treats it as a table."""
        return name in self.data_sets and name in self.survey.tables

    def data_set(self, name: str, package: str) -> Code:
        if package == "datasets":
            return call("r.data", repr(name))
        return call("r.data", repr(name), repr(package))

    def variable(self, name: str) -> Code:
        package, _, short = name.rpartition("::")
        if package:
            return self.data_set(short, package) if short in offered_by(package) else self.builtin(short)
        if "attach" in self.survey.calls and self._is_its_own_column(name):
            return call("r.attached_or_data", repr(name), repr("datasets"))
        masked = self.is_masked(name)
        if not (masked or self.has_attached) or self.is_data_set(name):
            self.load(name)
        if self.is_known(name) or (self.survey.name(name) in self.existing and self.scope is self.script):
            python = self.survey.name(name)
            return call(f"{self.mask}.get", repr(name), python) if masked else Code(python)
        if name in ("T", "F"):
            return literal(name == "T")
        if name in CONSTANTS:
            return Code(f"r.{name.replace('.', '_')}")
        if masked:
            return Code(f"{self.mask}[{name!r}]")
        if name in self.data_sets:
            self.exposed.add(name)
            return call("r.attached_or_data", repr(name), repr(self.data_sets[name]))
        if (
            (name in self.survey.variables and name not in VOCABULARY)
            or self.has_attached
            or (name in self.scope.own and name in self.survey.globals and self.scope is not self.script)
        ):
            self.exposed.add(name)
            return call("r.get", repr(name))
        return self.builtin(name)

    def _is_its_own_column(self, name: str) -> bool:
        """As with `pressure`, which means the column once the data set is attached."""
        is_bundled = name not in self.survey.variables and self.data_sets.get(name) == "datasets"
        return is_bundled and name in self.survey.tables and name in getattr(data(name), "columns", ())

    def builtin(self, name: str) -> Code:
        if name in OPERATORS:
            return call("r.match_fun", repr(name))
        if name in LINKS and LINKS[name].result is None:
            return Code(f"rl.{LINKS[name].target}")
        if name in VOCABULARY:
            return Code(f"r.{python_spelling(name)}")
        if self.survey.calls & {"load", "assign", "attach"}:
            return call("r.get", repr(name))
        raise NotPortedError(f"the object {name}, which neither the script nor rlearn defines", name)

    def is_masked(self, name: str) -> bool:
        """Whether a frame's columns come before the variable."""
        scope = self.scope
        while scope.outer is not None and name not in scope.known:
            if scope.masked:
                return True
            scope = scope.outer
        return False

    def _supported(self, node: Call) -> Call:
        check = None if node.function in self.survey.functions else REFUSALS.get(node.function)
        if check is not None and (lacking := check(node, self.is_frame)):
            raise NotPortedError(f"{node.function} of {lacking}", node.function)
        return node

    def is_frame(self, node: Any) -> bool:
        """Whether the value is sure to be a frame, so that `frame["x"]` can stand for `$`."""
        match node:
            case Name(name):
                scope = self.scope
                while scope.outer is not None and name not in scope.own and (scope.open or scope.masked):
                    scope = scope.outer
                return name in scope.frames and not self.is_masked(name)
            case Index(target, ((None, _), (None, None)), False):
                return self.is_frame(target)
            case Binary(operator, source, Call(function, arguments)) if operator in PIPES:
                return self.is_frame(Call(function, (Argument(None, source), *arguments)))
            case Call(function, arguments) if function in VOCABULARY and function not in self.survey.functions:
                gives = VOCABULARY[function].gives_frame
                return gives == "always" or (
                    gives != "no"
                    and bool(arguments)
                    and self.is_frame(arguments[0].value)
                    and all(name != "drop" for name, _ in arguments)
                )
        return False


def _is_logical(node: Any) -> bool:
    match node:
        case Group(inner):
            return _is_logical(inner)
        case Binary("&" | "|" | "&&" | "||", left, right):
            return _is_logical(left) and _is_logical(right)
        case Binary(operator) | Unary(operator):
            return operator in (*_COMPARISONS, "!", "%in%")
        case Call(function):
            return function.startswith("is.") or function in ("all", "any", "identical", "grepl")
    return isinstance(node, Constant) and isinstance(node.value, bool)


def _needs_statements(node: Any) -> bool:
    def is_statement(part: Any) -> bool:
        return isinstance(part, Loop) or is_assignment(part) or (isinstance(part, Block) and len(part.statements) != 1)

    return node is not None and any(map(is_statement, nodes_in(node, False)))


def _outside_formulas(node: Any) -> list[Any]:
    inside = {
        id(part) for formula in nodes_in(node) if getattr(formula, "operator", "") == "~" for part in nodes_in(formula)
    }
    return [part for part in nodes_in(node) if id(part) not in inside]
