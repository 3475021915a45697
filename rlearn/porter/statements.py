"""Statements, and the comments and blank lines between them."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from rlearn.porter.calls import Calls
from rlearn.porter.code import Binds, Code, NotPortedError, call, comment, indented, literal
from rlearn.porter.expressions import Scope
from rlearn.porter.survey import COMMENTED, Survey, assigned_in, is_assignment, nodes_in, target_name
from rlearn.porter.tidyverse import in_place_target
from rlearn.r.loading.datasets import offered_by
from rlearn.syntax.deparse import deparse
from rlearn.syntax.listing import listing
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Field, Group, Name, Unary, walk
from rlearn.syntax.script import Apply, Block, Function, If, Loop, Script, Statement

# Where a statement's value goes. Any other sink is the text of an assignment's left side, such as "x = ".
DISCARD, SHOW, RETURN = "", "show", "return "
_INSTALLERS = ("install.packages", "install_github", "install_version", "remove.packages")
_FOR_THE_CONSOLE = ("file.show", "file.edit", "warnings", "traceback", "memory.limit", "RSiteSearch", "history")
_QUIET = ("suppressWarnings", "suppressMessages", "suppressPackageStartupMessages", "invisible")


class Remark(NamedTuple):
    """What is said of a line of the R script."""

    line: int
    text: str


class Statements(Calls):
    """`problems` lists what was not ported, and `omissions` the settings that were left out."""

    def __init__(self, script: Script, text: str, existing: Container[str] = ()) -> None:
        super().__init__(Survey(script.statements), existing)
        self.source, self.comments = text.split("\n"), dict(script.comments)
        parts = nodes_in(Block(script.statements, 0))
        self.assigned = Counter(target_name(part.left) for part in parts if is_assignment(part))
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
        notes_here = list(dict.fromkeys(self.notes))
        if notes_here:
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
            case Block():
                self._block(node, sink)
            case _ if _is_console_only(node):
                self._note_packages(node)
                if node is self.current.node and ";" not in self.source[self.current.first_line - 1]:
                    self.out += self._as_comments()
                else:
                    self.out.append(comment(deparse(node)))
                self._nothing(sink)
            case If():
                self._branches(node, sink)
            case Loop():
                self._loop(node)
                self._nothing(sink)
            case Group(inner) if is_assignment(inner):
                self._finish(self._assign(inner), sink, "yes")
            case Binary("%<>%" | "%>%") if in_place := in_place_target(node):
                self.deliver(Binary("<-", *in_place), sink)
            case _ if is_assignment(node):
                self._finish(self._assign(node), sink if sink != SHOW else DISCARD, "assigned")
            case Function() | Name() | Call("print") if definition := self._printed_function(node, sink):
                self.out.append(call("r.cat", repr(listing(definition) + "\n")).text)
            case Name("break" | "next" as word):
                self._jump(word)
            case Call(function) if function not in self.survey.functions and self._command(node, sink):
                pass
            case _:
                self._finish(self.value(node), sink, self.survey.shown(node))

    def _printed_function(self, node: Any, sink: str) -> Function | None:
        """The definition that a statement at the top level prints, if it is certain."""
        if isinstance(node, Call) and len(node.arguments) == 1:
            node = node.arguments[0].value
        if sink != SHOW or not isinstance(node, Function | Name):
            return None
        if isinstance(node, Function):
            return node
        definitions = self.survey.functions.get(node.name)
        return definitions[0] if definitions and self.assigned[node.name] == 1 and self.is_known(node.name) else None

    def _note_packages(self, node: Any) -> None:
        if isinstance(node, If) and deparse(node.test) == "FALSE":
            return
        for part in walk(node):
            if isinstance(part, Call) and part.function in ("library", "require") and _names_a_package(part):
                self.load_package(part)
            for name in _loaded_by_pacman(part):
                self.libraries.append(name)
                self.data_sets |= offered_by(name)

    def _block(self, node: Block, sink: str) -> None:
        statements, last_line = node
        if not statements:
            return self._finish(literal(None), sink, "yes")
        if self.current.first_line not in self.comments:
            self.line = max(self.line, self.current.first_line + 1)
        for statement in statements:
            self.statement(statement, sink if statement is statements[-1] else DISCARD)
        return self._catch_up(last_line)

    def _jump(self, word: str) -> None:
        if not self.scope.loops:
            raise NotPortedError(f"a {word} that is not directly inside its loop", word)
        self.out.append("break" if word == "break" else "continue")

    def _command(self, node: Call, sink: str) -> bool:
        """The calls that are statements in Python. Returns whether this was one."""
        values = [value for _, value in node.arguments if value is not None]
        match node.function:
            case "return":
                if self.scope.function is None or (self.scope.open and not self.scope.may_return):
                    raise NotPortedError("a return that is not directly inside its function", "return")
                self.deliver(values[0] if values else Constant(None), RETURN)
            case "example":
                raise NotPortedError("example, which runs the code of one of R's help pages", "example")
            case "switch" if values:
                self._switch(node.arguments, sink)
            case "data" if values:
                self._data(node)
                self._nothing(sink)
            case "library" | "require" if values:
                self._library(node)
                self._nothing(sink)
            case name if (
                name in _QUIET and len(values) == 1 and getattr(values[0], "function", "") in ("library", "require")
            ):
                self.deliver(values[0], sink)
            case _:
                return False
        return True

    def _finish(self, code: Code, sink: str, shown: str) -> None:
        if sink == SHOW and shown == "no":
            self.out.append(code.text)
        elif sink == SHOW and shown == "yes":
            self.out.append(call("r.show", code).text)
        elif sink == SHOW:
            self.out.append(call("r.show", code, "if_visible=True").text)
        elif sink == RETURN and shown == "assigned" and self.scope.marks_invisible:
            self.out.append(sink + call("r.invisible", code).text)
        elif sink != DISCARD or (shown != "assigned" and code.text != "None"):
            self.out.append(sink + code.text)

    def _nothing(self, sink: str) -> None:
        """R's invisible NULL."""
        if sink == RETURN and self.scope.marks_invisible:
            self.out.append("return r.invisible()")
        elif sink not in (RETURN, SHOW):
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
            if isinstance(over, Binary) and over.operator == ":":
                values = call("r.span", self.value(over.left), self.value(over.right))
            else:
                values = call("r.each", self.value(over))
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
                if by_name:
                    labels.append(repr(name) if name else "_")
                else:
                    labels.append(str(number))
                if value is not None and not has_default:
                    has_default = "_" in labels
                    self._suite(f"case {'_' if has_default else ' | '.join(labels)}:", value, sink)
                    labels = []
            with self._captured() as otherwise:
                self._nothing(sink)
            if not has_default and (otherwise or not lines):
                lines += ["case _:", *indented(otherwise)]
        self.out += [f"match {subject.text}:", *indented(lines)]

    def _library(self, node: Call) -> None:
        self.load_package(node)
        self.out.append(comment(deparse(node)))

    def load_package(self, node: Call) -> None:
        first = node.arguments[0].value
        if isinstance(first, Name) and any(name and "character.only".startswith(name) for name, _ in node.arguments):
            self.load_named_packages()
        elif isinstance(first, Name | Constant) and isinstance(first[0], str):
            self.libraries.append(first[0])
            self.data_sets |= offered_by(first[0])

    def load_named_packages(self) -> None:
        """Packages whose names are computed may be any that the script has in quotes."""
        for name in dict.fromkeys(re.findall(r"""["']([A-Za-z][\w.]*)["']""", "\n".join(self.source))):
            self.libraries.append(name)
            self.data_sets |= offered_by(name)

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
                if self.scope is self.script:
                    self.out.append(self.loads.pop())

    def special(self, node: Call) -> Code | None:
        """Calls that do not evaluate their arguments."""
        values = [value for _, value in node.arguments if value is not None]
        match node.function, values:
            case "return", _:
                raise NotPortedError("a return inside an expression", "return")
            case "switch", [_, *_]:
                return self.run_as_function(node)
            case (("require" | "library" | "requireNamespace"), [_, *_]):
                self._library(node)
                return literal(True)
            case "missing", [Name(name)]:
                if self._default_of(name):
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
            case "match.arg", [Name(name)] if self._default_of(name):
                return call("r.match_arg", self.variable(name), self.value(self._default_of(name)))
            case (("rm" | "remove"), _):
                self._forget(node)
        return None

    def _forget(self, node: Call) -> None:
        if any(name == "list" for name, _ in node.arguments) and "ls(" in deparse(node):
            self.scope.known.clear()
        self.scope.known -= {value.name for _, value in node.arguments if isinstance(value, Name)}
        self.scope.frames &= self.scope.known

    def _default_of(self, parameter: str) -> Any:
        return self.scope.function and dict(self.scope.function.parameters).get(parameter)

    def _assign(self, node: Binary) -> Code:
        raise NotImplementedError


def _loaded_by_pacman(node: Any) -> list[str]:
    if not (isinstance(node, Call) and node.function == "p_load"):
        return []
    return [str(part[0]) for part in walk(node) if isinstance(part, Name | Constant)]


def _names_a_package(node: Call) -> bool:
    return bool(node.arguments) and node.arguments[0].name in (None, "package")


def _only_installs(body: Any) -> bool:
    steps = [statement.node for statement in body.statements] if isinstance(body, Block) else [body]
    names = {step.function if isinstance(step, Call) else "" for step in steps}
    return bool(names & {*_INSTALLERS}) and names <= {*_INSTALLERS, "library", "require"}


def _is_console_only(node: Any) -> bool:
    match node:
        case Unary("?"):
            return True
        case Call(function, arguments):
            return function in (*COMMENTED, *_INSTALLERS, *_FOR_THE_CONSOLE) or (
                function in ("library", "data") and all(name for name, _ in arguments)
            )
        case Apply(Field(Name(name))):
            return name.endswith(("opts_chunk", "opts_knit"))
        case If(test, _, None) if deparse(test) == "FALSE":  # a way to comment code out
            return True
        case If(_, body, None):
            return _only_installs(body)
    return False
