"""Statements, functions, and the comments and blank lines between them."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from rlearn.porter.calls import Calls
from rlearn.porter.code import Binds, Code, NotPortedError, call, comment, indented, literal
from rlearn.porter.expressions import Scope
from rlearn.porter.survey import COMMENTED, Survey, assigned_in, is_assignment, nodes_in, target_name
from rlearn.r.loading.datasets import offered_by
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Field, Group, Index, Name, Unary
from rlearn.syntax.script import Apply, Block, Function, If, Loop, Script, Statement

# Where a statement's value goes. Any other sink is the text of an assignment's left side, such as "x = ".
DISCARD, SHOW, RETURN = "", "show", "return "
_QUIET = ("suppressWarnings", "suppressMessages", "suppressPackageStartupMessages", "invisible")


class Remark(NamedTuple):
    """What is said of a line of the R script."""

    line: int
    text: str


class _Ready(NamedTuple):
    """Python that stands in a tree for a value that has been translated already."""

    code: Code


class Translator(Calls):
    """`problems` lists what was not ported, and `omissions` the settings that were left out."""

    def __init__(self, script: Script, text: str, existing: Container[str] = ()) -> None:
        super().__init__(Survey(script.statements), existing)
        self.source, self.comments = text.split("\n"), dict(script.comments)
        self.out: list[str] = []
        self.notes = []
        self.problems: list[Remark] = []
        self.omissions: list[Remark] = []
        self.line = 1  # the first that has not been passed
        self.current = Statement(None, 1, 1)

    def section(self, statements: Sequence[Statement], first: int, last: int) -> list[str]:
        """The Python for these lines of the script."""
        self.out, self.line = [], first
        for statement in statements:
            self._catch_up(statement.first_line)
            start = len(self.out)
            self.statement(statement, SHOW)
            self.out[start:start], self.loads = self.loads, []
        self._catch_up(last + 1)
        return self.out

    def _catch_up(self, line: int) -> None:
        for number in range(self.line, line):
            if number in self.comments:
                self.out.append(comment(self.comments.pop(number)))
            elif not self.source[number - 1].strip():
                self.out.append("")
        self.line = max(self.line, line)

    def statement(self, statement: Statement, sink: str, owns_comments: bool = True) -> None:
        node, first, last = statement
        self._catch_up(first)
        before, notes, problems = self.current, self.notes, len(self.problems)
        self.current, self.notes = statement, []
        with self._captured() as lines:
            try:
                self.deliver(node, sink)
            except NotPortedError as error:
                del self.problems[problems:]
                lines[:], self.notes = self._refusal(statement, error), []
        remarks = [
            self.comments.pop(number)
            for number in range(max(first, self.line - 1), last + 1)
            if owns_comments and number in self.comments
        ]
        if notes_here := list(dict.fromkeys(self.notes)):
            self.omissions += [Remark(first, note) for note in notes_here]
            self.out.append(comment(f"Left out: {'; '.join(notes_here)}"))
        if len(lines) == len(remarks) == 1:
            self.out.append(f"{lines[0]}  {comment(remarks[0])}")
        else:
            self.out += [*map(comment, remarks), *lines]
        self.current, self.notes, self.line = before, notes, max(self.line, last + owns_comments)

    def _refusal(self, statement: Statement, error: NotPortedError) -> list[str]:
        numbers = range(statement.first_line, statement.last_line + 1)
        word = re.compile(rf"(?<![\w.]){re.escape(error.word)}(?![\w.])")
        line = next((n for n in numbers if word.search(self.source[n - 1].partition("#")[0])), statement.first_line)
        self.problems.append(Remark(line, error.what))
        for name in assigned_in(statement.node):
            self.scope.known.add(name)
            self.scope.frames.discard(name)
        return [*self._as_comments(), call("r.unsupported", str(line), repr(error.what)).text]

    def _as_comments(self) -> list[str]:
        numbers = range(self.current.first_line, self.current.last_line + 1)
        for number in numbers:
            self.comments.pop(number, None)
        if len(self.source[numbers[0] - 1]) > 1000:  # a line of many statements is not repeated for each
            return [comment(deparse(self.current.node)[:1000])]
        return [comment(f"# {self.source[number - 1].strip()}") for number in numbers]

    @contextmanager
    def _captured(self, scope: Scope | None = None) -> Iterator[list[str]]:
        outer = self.out, self.scope
        self.out, self.scope = [], scope or self.scope
        try:
            yield self.out
        finally:
            self.out, self.scope = outer

    def _suite(self, header: str, body: Any, sink: str) -> None:
        frames = set(self.scope.frames)
        with self._captured() as lines:
            if isinstance(body, Block):
                self.deliver(body, sink)
            else:
                self.statement(self.current._replace(node=body), sink, owns_comments=False)
        self.scope.frames &= frames  # the body may not run
        self.out += [header, *indented(lines)]

    def deliver(self, node: Any, sink: str) -> None:
        """Write the statements that work out a value and send it to the sink."""
        match node:
            case Block(statements, last_line) if statements:
                self.line = (
                    max(self.line, self.current.first_line + 1)
                    if self.current.first_line not in self.comments
                    else self.line
                )
                for statement in statements:
                    self.statement(statement, sink if statement is statements[-1] else DISCARD)
                self._catch_up(last_line)
            case Block():
                self._finish(literal(None), sink, "yes")
            case _ if _is_console_only(node):
                self.out += (
                    self._as_comments()
                    if node is self.current.node and ";" not in self.source[self.current.first_line - 1]
                    else [comment(deparse(node))]
                )
                self._nothing(sink)
            case If():
                self._branches(node, sink)
            case Loop():
                self._loop(node)
                self._nothing(sink)
            case Group(inner) if is_assignment(inner):
                self._finish(self._assign(inner), sink, "yes")
            case Binary("%<>%", target, step):
                self.deliver(Binary("<-", target, Binary("%>%", target, step)), sink)
            case _ if is_assignment(node):
                self._finish(self._assign(node), sink if sink != SHOW else DISCARD, "assigned")
            case Name("break" | "next" as word):
                if not self.scope.loops:
                    raise NotPortedError(f"a {word} that is not directly inside its loop", word)
                self.out.append("break" if word == "break" else "continue")
            case Call(function) if function not in self.survey.functions and self._command(node, sink):
                pass
            case _:
                self._finish(self.value(node), sink, self.survey.shown(node))

    def _command(self, node: Call, sink: str) -> bool:
        """The calls that are statements in Python. Returns whether this was one."""
        values = [value for _, value in node.arguments if value is not None]
        match node.function:
            case "return":
                if self.scope.function is None or (self.scope.open and not self.scope.may_return):
                    raise NotPortedError("a return that is not directly inside its function", "return")
                self.deliver(values[0] if values else Constant(None), RETURN)
            case "switch" if values:
                self._switch(node.arguments, sink)
            case "library" | "require" | "data" if values:
                (self._data if node.function == "data" else self._library)(node)
                self._nothing(sink)
            case name if (
                name in _QUIET and len(values) == 1 and getattr(values[0], "function", "") in ("library", "require")
            ):
                self.deliver(values[0], sink)
            case _:
                return False
        return True

    def _finish(self, code: Code, sink: str, shown: str) -> None:
        if sink == SHOW:
            self.out.append(
                code.text if shown == "no" else call("r.show", code, *["if_visible=True"] * (shown != "yes")).text
            )
        elif sink == RETURN and shown == "assigned" and self.scope.marks_invisible:
            self.out.append(sink + call("r.invisible", code).text)
        elif sink != DISCARD or (shown != "assigned" and code.text != "None"):
            self.out.append(sink + code.text)

    def _nothing(self, sink: str) -> None:
        """R's invisible NULL."""
        if sink == RETURN:
            self.out += ["return r.invisible()"] * self.scope.marks_invisible
        elif sink != SHOW:
            self._finish(literal(None), sink, "assigned")

    def _branches(self, node: If, sink: str) -> None:
        self._suite(f"if {self.condition(node.test).text}:", node.then, sink)
        with self._captured() as rest:
            if node.otherwise is None:
                self._nothing(sink)
            elif isinstance(node.otherwise, If):
                self._branches(node.otherwise, sink)
            else:
                self._suite("else:", node.otherwise, sink)
        if isinstance(node.otherwise, If) and rest[0].startswith("if "):
            self.out += ["el" + rest[0], *rest[1:]]
        elif rest:
            self.out += rest if rest[0] == "else:" else ["else:", *indented(rest)]

    def _loop(self, node: Loop) -> None:
        if node.variable is None:
            header = f"while {self.condition(node.over).text}:"
        else:
            over: Any = node.over.inner if isinstance(node.over, Group) else node.over
            is_range = isinstance(over, Binary) and over.operator == ":"
            values = (
                call("r.span", self.value(over.left), self.value(over.right))
                if is_range
                else call("r.each", self.value(over))
            )
            header = f"for {self.declare(node.variable)} in {values.text}:"
            self.scope.frames.discard(node.variable)
        self.scope.loops += 1
        try:
            self._suite(header, node.body, DISCARD)
        finally:
            self.scope.loops -= 1

    def _switch(self, arguments: tuple[Argument, ...], sink: str) -> None:
        subject, cases, labels = self.value(arguments[0].value), arguments[1:], []
        by_name, has_default = any(name for name, _ in cases), False
        with self._captured() as lines:
            for number, (name, value) in enumerate(cases, 1):
                labels.append(repr(name) if name else "_" if by_name else str(number))
                if value is not None and not has_default:
                    has_default = "_" in labels
                    self._suite(f"case {'_' if has_default else ' | '.join(labels)}:", value, sink)
                    labels = []
            with self._captured() as otherwise:
                self._nothing(sink)
            lines += ["case _:", *indented(otherwise)] if not has_default and (otherwise or not lines) else []
        self.out += [f"match {subject.text}:", *indented(lines)]

    def _library(self, node: Call) -> None:
        first = node.arguments[0].value
        if isinstance(first, Name | Constant) and isinstance(name := first[0], str):
            self.libraries.append(name)
            self.data_sets |= offered_by(name)
        self.out.append(comment(deparse(node)))

    def _data(self, node: Call) -> None:
        words = [
            (name, value[0])
            for name, value in node.arguments
            if isinstance(value, Name | Constant) and isinstance(value[0], str)
        ]
        if len(words) < len(node.arguments):
            raise NotPortedError("a call of data with computed names", "data")
        offered = next((offered_by(package) for name, package in words if name == "package"), self.data_sets)
        for name in (word for role, word in words if role != "package"):
            family = [name] if name in offered else [member for member in offered if member.startswith(f"{name}.")]
            if not family:
                raise NotPortedError(f"the data set {name}", name)
            for member in family:
                self.load(member, offered[member])
                self.out += [self.loads.pop()] if self.scope is self.script else []

    def special(self, node: Call) -> Code | None:
        """Calls that do not evaluate their arguments."""
        values = [value for _, value in node.arguments if value is not None]
        match node.function, values:
            case (("switch" | "return"), _):
                if node.function == "return":
                    raise NotPortedError("a return inside an expression", "return")
                return Code(f"{self.lazy(node).within(Binds.ATOM)}()") if values else None
            case (("require" | "library" | "requireNamespace"), [_, *_]):
                self._library(node)
                return literal(True)
            case "missing", [Name(name)]:
                if self.scope.function and dict(self.scope.function.parameters).get(name):
                    return Code(self.survey.name(f"{name} is missing"))
                return Code(f"{self.survey.name(name)} is r.MISSING", Binds.COMPARISON)
            case (("expression" | "bquote"), [label]):  # a plot's label
                return literal(deparse(label))
            case "within", [data, body]:
                steps = [statement.node for statement in body.statements] if isinstance(body, Block) else [body]
                if all(is_assignment(step) and isinstance(step.left, Name) for step in steps):
                    columns = (f"{{{step.left.name!r}: {self.masked(step.right).text}}}" for step in steps)
                    return call("r.within", self.value(data), *columns)
            case "local", [body]:
                return Code(f"{self.function(Function((), body), 'local').within(Binds.ATOM)}()")
            case "match.arg", [Name(name)] if self.scope.function and (
                choices := dict(self.scope.function.parameters).get(name)
            ):
                return call("r.match_arg", self.variable(name), self.value(choices))
            case (("rm" | "remove"), _):
                self.scope.known -= (
                    set(self.scope.known)
                    if any(name == "list" for name, _ in node.arguments) and "ls(" in deparse(node)
                    else {v.name for v in values if isinstance(v, Name)}
                )
                self.scope.frames &= self.scope.known
        return None

    def value(self, node: Any) -> Code:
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
        home.frames &= home.frames if home is self.scope else home.frames - {name}
        return python

    def _assign(self, node: Binary) -> Code:
        """Write an assignment, and return what reads its value."""
        operator, target, source = node
        if (name := target_name(target)) is None:
            raise NotPortedError("an assignment to something that is not a variable")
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
        (self.scope.frames.add if is_frame and operator == "<-" and not self.scope.open else self.scope.frames.discard)(
            name
        )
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
        with self._captured(scope) as lines:
            signature = ", ".join([self.mask] if scope.masked else self._signature(node))
            self.deliver(node.body, RETURN)
        declared = [
            f"{name} = r.MISSING" if word == "unset" else f"{word} {name}" for name, word in scope.declarations.items()
        ]
        if (
            defined is None
            and not declared
            and len(lines) == 1
            and lines[0].startswith(RETURN)
            and "  #" not in lines[0]
        ):
            return Code(f"lambda {signature}: {lines[0].removeprefix(RETURN)}", Binds.LAMBDA)
        name = defined or self.survey.fresh(f"_{stem}")
        self.out += [f"def {name}({signature}):", *indented([*declared, *lines])]
        return Code(name)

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
                words.append(
                    f"{python}=r.MISSING"
                    if optional or default is not None or name in tested or name in self._omitted(node)
                    else python
                )
                if default is not None and name in tested:
                    self.out.append(f"{self.survey.name(f'{name} is missing')} = {python} is r.MISSING")
                if default is not None:
                    self._suite(f"if {python} is r.MISSING:", Binary("<-", Name(str(name)), default), DISCARD)
            optional = optional or "=" in words[-1]
        return words + ["**kwargs"] * ("*args" in words)

    def _omitted(self, node: Function) -> set[str]:
        """R lets a call leave out a parameter that the body never reads."""
        read = {
            part.name if isinstance(part, Name) else getattr(part, "function", None) for part in nodes_in(node.body)
        }
        return set() if "UseMethod" in read else {str(name) for name, _ in node.parameters[1:]} - read


def _is_compound(node: Any) -> bool:
    """Whether a value takes several statements."""
    return (
        isinstance(node, Block | Loop)
        or getattr(node, "function", "") == "switch"
        or (isinstance(node, If) and any(isinstance(part, Block) for part in node[1:]))
    )


def _is_console_only(node: Any) -> bool:
    match node:
        case Unary("?"):
            return True
        case Call(function, arguments):
            return function in COMMENTED or (function in ("library", "data") and all(name for name, _ in arguments))
        case Apply(Field(Name(name))):
            return name.endswith(("opts_chunk", "opts_knit"))
        case If(_, Block(statements), None):
            return (
                any(getattr(s.node, "function", "") == "install.packages" for s in statements)
                and len(statements) == 1
                and "require" not in deparse(node.test)
            )
        case If(_, Call("install.packages"), None):
            return "require(" not in deparse(node.test)
    return False
