"""The last layer of the translator: assignments, and the definitions of functions."""

from typing import Any, NamedTuple

from rlearn.language.matching import matched
from rlearn.porter.code import Binds, Code, NotPortedError, call, indented
from rlearn.porter.expressions import Scope
from rlearn.porter.idioms import Idioms
from rlearn.porter.statements import DISCARD, RETURN
from rlearn.porter.survey import assigned_in, is_assignment, nodes_in, target_name
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Field, Index, Name
from rlearn.syntax.script import Block, Function, If, Loop


class _Ready(NamedTuple):
    """Python that stands in a tree for a value that has been translated already."""

    code: Code


class Translator(Idioms):
    def value(self, node: Any) -> Code:
        if isinstance(node, Field) and node.name == "anova" and self.survey.calls & {"step", "stepAIC"} == {"stepAIC"}:
            return call("r.stepwise_path", self.value(node.target))
        return node.code if isinstance(node, _Ready) else super().value(node)

    def declare(self, name: str, operator: str = "<-") -> str:
        """The Python name to assign, after any `global` or `nonlocal` that it needs."""
        home = self.scope
        while home.open and home.outer is not None:
            home = home.outer
        if operator == "<<-" and home.outer is not None:
            if name in home.own:
                raise NotPortedError(f"{name} being assigned with both <- and <<- in one function", name)
            home = next(
                scope for scope in self._scopes() if scope.outer is None or (name in scope.own and not scope.open)
            )
        python = self.survey.name(name)
        if home is not self.scope:
            self.scope.declarations[python] = "global" if home is self.script else "nonlocal"
            if home is not self.script and name not in home.known:
                home.declarations[python] = "unset"
        home.known.add(name)
        if home is not self.scope:
            home.frames.discard(name)
        return python

    def _assign(self, node: Binary) -> Code:
        """Write an assignment, and return what reads its value."""
        operator, target, source = node
        name = target_name(target)
        if name is None:
            raise NotPortedError("an assignment to something that is not a variable")
        if name == ".Random.seed":
            raise NotPortedError("an assignment to .Random.seed", name)
        is_whole = isinstance(target, Name | Constant)
        if is_whole and isinstance(source, Function):
            self.function(source, defined=self.declare(name, operator))
            return Code(self.survey.name(name))
        if is_whole and _is_compound(source):
            self.deliver(source, f"{self.survey.name(name)} = ")
            self.scope.frames.discard(name)
            return Code(self.declare(name, operator))
        code = self._assign(source) if is_assignment(source) else self.value(source)
        is_frame = self.is_frame(source if is_whole else Name(name)) and not (
            isinstance(target, Call) and target.function in ("class", "dim")
        )
        while not isinstance(target, Name | Constant):
            code, target = self._replacement(target, code)
        self.out.append(f"{self.declare(name, operator)} = {code.text}")
        if is_frame and operator == "<-" and not self.scope.open:
            self.scope.frames.add(name)
        else:
            self.scope.frames.discard(name)
        return Code(self.survey.name(name))

    def _replacement(self, target: Any, value: Code) -> tuple[Code, Any]:
        """The changed copy that one level of a target stands for, and the target that is left."""
        match target:
            case Field(inner, name):
                return call("r.with_field", self.value(inner), repr(name), value), inner
            case Index(inner, arguments, True):
                return call("r.with_item", self.value(inner), *self.subscripts(arguments), value), inner
            case Index(inner, arguments):
                return call(
                    f"r.changed({self.value(inner).text})[{', '.join(self.subscripts(arguments))}].to", value
                ), inner
        arguments = (*target.arguments, Argument("value" if len(target.arguments) > 1 else None, _Ready(value)))
        return self.call(Call(f"{target.function}<-", arguments)), target.arguments[0].value

    def function(self, node: Function, stem: str = "function", defined: str | None = None, **traits: Any) -> Code:
        """A lambda if one will do; else a `def` before the current statement, and its name."""
        names = [str(name) for name, _ in node.parameters]
        scope = Scope(self.scope, own={*names} | assigned_in(node.body), known={*names}, function=node, **traits)
        scope.function = self.scope.function if scope.open else node
        scope.may_return = scope.may_return or (scope.open and self.current.node is not None and self._is_last())
        scope.marks_invisible = self.survey.body_shown(node) == "sometimes" or scope.open
        is_whole_function = not (scope.open or scope.masked)
        if is_whole_function and _calls(node.body, "Recall"):
            defined = defined or self.survey.fresh(f"_{stem}")
            self.survey.python[f"function {id(node)}"] = defined
        with self._captured(scope) as lines:
            signature = ", ".join([self.mask] if scope.masked else self._signature(node))
            if is_whole_function and _calls(node.body, "on.exit"):
                self._suite(f"with r.exiting() as {self.survey.name('on.exit')}:", node.body, RETURN)
            else:
                self.deliver(node.body, RETURN)
        declared = [
            f"{name} = r.MISSING" if word == "unset" else f"{word} {name}" for name, word in scope.declarations.items()
        ]
        is_generic = is_whole_function and bool(_calls(node.body, "UseMethod"))
        if (
            defined is None
            and not is_generic
            and not declared
            and len(lines) == 1
            and lines[0].startswith(RETURN)
            and "  #" not in lines[0]
        ):
            return Code(f"lambda {signature}: {lines[0].removeprefix(RETURN)}", Binds.LAMBDA)
        name = defined or self.survey.fresh(f"_{stem}")
        self.out += [f"def {name}({signature}):", *indented([*declared, *lines])]
        if is_generic:
            self.out.append(f"{name} = r.generic({name})")
        return Code(name)

    def special(self, node: Call) -> Code | None:
        function = self.scope.function
        if node.function == "Recall" and f"function {id(function)}" in self.survey.python:
            return self.own_call(Code(self.survey.name(f"function {id(function)}")), node.arguments, function)
        if node.function == "on.exit" and function is not None and not self.scope.masked:
            bound, _, rest = matched(node.arguments, ("expr", "add", "after"), ())
            if not rest:
                code = self.lazy(bound.pop("expr", Constant(None)))
                settings = (f"{name}={self.value(value).text}" for name, value in bound.items())
                return call(self.survey.name("on.exit"), code, *settings)
        return super().special(node)

    def own_call(self, function: Code, arguments: tuple[Argument, ...], definition: Function | None) -> Code:
        """A function that asks how its arguments were written is told. A generic one matches them when it runs."""
        if definition is not None and _calls(definition.body, "UseMethod"):
            definition = None
        code = super().own_call(function, arguments, definition)
        if definition is None or not (asked := _substituted(definition)):
            return code
        names = [str(name) for name, _ in definition.parameters]
        cut = names.index("...") if "..." in names else len(names)
        given = dict(definition.parameters) | matched(arguments, names[:cut], (), names[cut + 1 :], spell=str).bound
        told = [f"{self.spelling_of(name)}={deparse(given[name]) if given[name] else ''!r}" for name in asked]
        gap = "" if code.text.endswith("()") else ", "
        return Code(f"{code.text[:-1]}{gap}{', '.join(told)})")

    def _is_last(self) -> bool:
        """Whether the current statement's value is its function's, so that a `return` within it may end it alone."""
        body = getattr(self.scope.function, "body", None)
        return (
            isinstance(self.current.node, Call)
            and (body.statements[-1].node if isinstance(body, Block) and body.statements else body) is self.current.node
        )

    def _signature(self, node: Function) -> list[str]:
        """The parameters. A default that is not a constant is worked out in the body, as R does it."""
        tested = {
            a.value.name
            for p in nodes_in(node.body)
            if isinstance(p, Call) and p.function == "missing"
            for a in p.arguments
            if isinstance(a.value, Name)
        }
        self._check_defaults(node)
        words, optional = [], False
        for name, default in node.parameters:
            python = self.survey.name(str(name))
            if name == "...":
                words.append("*args")
            elif name not in tested and (
                isinstance(default, Constant) or (isinstance(default, Name) and default.name in ("T", "F"))
            ):
                words.append(f"{python}={self.value(default).text}")
            else:
                may_be_missing = optional or default is not None or name in tested or name in self._omitted(node)
                words.append(f"{python}=r.MISSING" if may_be_missing else python)
                if default is not None and name in tested:
                    self.out.append(f"{self.survey.name(f'{name} is missing')} = {python} is r.MISSING")
                if default is not None:
                    self._suite(f"if {python} is r.MISSING:", Binary("<-", Name(str(name)), default), DISCARD)
            optional = optional or "=" in words[-1]
        words += [f"{self.spelling_of(name)}='X[[i]]'" for name in _substituted(node)]  # as lapply spells it
        return [*words, "**kwargs"] if "*args" in words else words

    def _check_defaults(self, node: Function) -> None:
        """R works out a default when it is first used, and a port at the start of the body."""
        later = assigned_in(node.body) - {name for name, _ in node.parameters}
        for _, default in node.parameters:
            for part in nodes_in(default, False) if default is not None else ():
                if isinstance(part, Name) and part.name in later and part.name not in self.survey.globals:
                    raise NotPortedError(f"a default that reads {part.name}, which the body assigns later", part.name)

    def _omitted(self, node: Function) -> set[str]:
        """R lets a call leave out a parameter that the body never reads."""
        read = {
            part.name if isinstance(part, Name) else getattr(part, "function", None) for part in nodes_in(node.body)
        }
        return {str(name) for name, _ in node.parameters[1:]} - read


def _calls(body: Any, function: str) -> list[Call]:
    return [part for part in nodes_in(body, False) if isinstance(part, Call) and part.function == function]


def _substituted(node: Function) -> list[str]:
    """The parameters whose source the function reads."""
    uses = _calls(node.body, "substitute")
    uses += [use for _, default in node.parameters if default is not None for use in _calls(default, "substitute")]
    read = {value.name for use in uses for _, value in use.arguments if isinstance(value, Name)}
    return [name for name, _ in node.parameters if name in read and name != "..."]


def _is_compound(node: Any) -> bool:
    """Whether a value takes several statements."""
    return (
        isinstance(node, Block | Loop)
        or getattr(node, "function", "") == "switch"
        or (isinstance(node, If) and any(isinstance(part, Block) for part in node[1:]))
    )
