"""A whole R script as a tree: statements, control flow, functions, and the comments between them."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedCharacters, UnexpectedInput

from rlearn.errors import FormulaError, LimitError
from rlearn.syntax.nodes import Argument, Binary, Constant, Name, Unary, children
from rlearn.syntax.parser import MAX_DEPTH, TreeBuilder, explain, unquote

MAX_SCRIPT = 1_000_000


class Statement(NamedTuple):
    node: Any
    first_line: int
    last_line: int

    def parts(self) -> list[Any]:
        return [self.node]


class Block(NamedTuple):
    statements: tuple[Statement, ...]
    last_line: int

    def parts(self) -> list[Any]:
        return list(self.statements)


class Function(NamedTuple):
    """Each parameter's `value` is its default."""

    parameters: tuple[Argument, ...]
    body: Any

    def parts(self) -> list[Any]:
        return [*(value for _, value in self.parameters if value is not None), self.body]


class If(NamedTuple):
    test: Any
    then: Any
    otherwise: Any

    def parts(self) -> list[Any]:
        return [part for part in self if part is not None]


class Loop(NamedTuple):
    """`for` if it has a variable; else `while`, or `repeat`, whose `over` is TRUE."""

    variable: str | None
    over: Any
    body: Any

    def parts(self) -> list[Any]:
        return [self.over, self.body]


class Apply(NamedTuple):
    """A call of something other than a name, such as `object$method(x)`."""

    callee: Any
    arguments: tuple[Argument, ...]

    def parts(self) -> list[Any]:
        return [self.callee, *(value for _, value in self.arguments if value is not None)]


class Foreign(NamedTuple):
    """Valid R that rlearn has no meaning for."""

    what: str


class Script(NamedTuple):
    """`comments` maps a line's number to its comment."""

    statements: tuple[Statement, ...]
    comments: dict[int, str]


def parse_script(text: str) -> Script:
    """The tree of a script whose lines end in "\\n". A syntax error gives its line and column.

    >>> parse_script("x = 1  # one").comments
    {1: '# one'}
    """
    if len(text) > MAX_SCRIPT:
        raise LimitError(f"The script has {len(text):,} characters; the limit is {MAX_SCRIPT:,}.")
    parser, layout = _parser().parse_interactive(), _Layout()
    try:
        for token in layout.marked(_parser().lex(text)):
            parser.feed_token(token)
        statements = parser.feed_eof(layout.last)
    except UnexpectedInput as error:
        raise FormulaError(f"Line {error.line or 1}, column {error.column}: {layout.problem(text, error)}") from None
    except FormulaError as error:
        raise FormulaError(f"Line {layout.last.line}, column {layout.last.column}: {error}") from None
    level = list(statements)
    for _ in range(MAX_DEPTH):
        if not (level := [child for node in level for child in children(node)]):
            return Script(statements, layout.comments)
    raise LimitError(f"The script is nested more than {MAX_DEPTH} levels deep.")


@functools.cache
def _parser() -> Lark:
    shared, added = (Path(__file__).with_name(name).read_text("utf-8") for name in ("grammar.lark", "script.lark"))
    grammar = shared.replace("%ignore /#[^\\n]*/", "") + added
    return Lark(
        grammar, start="script", parser="lalr", lexer="basic", transformer=_ScriptBuilder(), postlex=_KeepComments()
    )


class _KeepComments:
    """No rule uses these terminals, so lark would drop them."""

    always_accept = ("COMMENT", "SEMICOLON")

    def process(self, tokens: Iterator[Token]) -> Iterator[Token]:
        return tokens


class _Layout:
    """R's rules for line ends: one ends a statement if that is complete, and is not inside () or []."""

    def __init__(self) -> None:
        self.comments: dict[int, str] = {}
        self.open: list[tuple[str, Token]] = []  # each bracket's role: block, header, arguments, parameters or group
        self.last = Token("END", "", 0, 1, 1, 1, 1, 0)

    def marked(self, tokens: Iterator[Token]) -> Iterator[Token]:
        inside = complete = False
        before = self.last
        for token in tokens:
            if token.type == "COMMENT":
                self.comments[token.line or 0] = str(token)
                continue
            role = self.open[-1][0] if self.open else "script"
            if role in ("script", "block"):
                new_line = token.line != self.last.end_line and not (token.type == "ELSE" and role == "block")
                if inside and (token in (";", "}") or (new_line and complete)):
                    yield self._mark("END", self.last.end_line, token)
                    inside = complete = False
                if token == ";":
                    continue
                if not inside and token != "}":
                    yield self._mark("BEGIN", token.line, token)
                    inside = True
            if token == "=" and not (role in ("arguments", "parameters") and before in ("(", "[", "[[", ",")):
                token = token.update("ASSIGN")
            before, self.last = self.last, token
            complete = self._brackets(token, before, complete)
            inside = token != "{"
            yield token
        if inside and not self.open:
            yield self._mark("END", self.last.end_line, self.last)

    def _brackets(self, token: Token, before: Token, complete: bool) -> bool:
        """Track the open brackets, and say whether an expression could end after this token."""
        if token in ("(", "[", "[[", "{"):
            keyword = {"function": "parameters", "\\": "parameters"} | dict.fromkeys(("if", "for", "while"), "header")
            role = "block" if token == "{" else keyword.get(str(before), "arguments" if complete else "group")
            self.open += [(role, token)] * len(token)
            if len(self.open) > MAX_DEPTH:
                raise LimitError(f"Line {token.line} is nested more than {MAX_DEPTH} levels deep.")
        elif token in (")", "]", "}") and self.open:
            return self.open.pop()[0] not in ("header", "parameters")
        return token.type in ("NAME", "QUOTED_NAME", "NUMBER", "STRING", "RAW_STRING", "IMAGINARY")

    def _mark(self, kind: str, line: int | None, at: Token) -> Token:
        return Token.new_borrow_pos(kind, str(line), at)

    def problem(self, text: str, error: UnexpectedInput) -> str:
        kind = None if isinstance(error, UnexpectedCharacters) else getattr(error, "token", self.last).type
        if kind == "$END" and self.open:
            bracket = self.open[-1][1]
            return f"The {bracket} of line {bracket.line}, column {bracket.column} is never closed."
        if kind in ("END", "$END"):
            return "The statement ends too early: something must follow."
        return explain(text, error, hint=" Is a comma or an operator missing?")


class _Header(NamedTuple):
    """A keyword that waits for its body: the node's class, and its other fields."""

    node: Any
    fields: tuple[Any, ...]


class _ScriptBuilder(TreeBuilder):
    def script(self, statements: list[Statement]) -> tuple[Statement, ...]:
        return tuple(statements)

    def statement(self, parts: list[Any]) -> Statement:
        return Statement(parts[1], int(parts[0]), int(parts[2]))

    def block(self, parts: list[Any]) -> Block:
        return Block(tuple(parts[:-1]), parts[-1].line)

    def function_header(self, parts: list[Any]) -> _Header:
        parameters = [Argument(v.name, None) if n is None and type(v) is Name else Argument(n, v) for n, v in parts[0]]
        names = [name for name, _ in parameters]
        if None in names or len(set(names)) < len(names):
            raise FormulaError("A function's parameters must be distinct names.")
        return _Header(Function, (tuple(parameters),))

    def if_header(self, parts: list[Any]) -> _Header:
        return _Header(If, (parts[0],))

    def for_header(self, parts: list[Any]) -> _Header:
        return _Header(Loop, (unquote(parts[0]), parts[1]))

    def while_header(self, parts: list[Any]) -> _Header:
        return _Header(Loop, (None, parts[0] if parts else Constant(True)))

    def raw_string(self, parts: list[Token]) -> Constant:
        return Constant(parts[0][4:-3] if parts[0][2] == "-" else parts[0][3:-2])

    def imaginary(self, _: list[Token]) -> Foreign:
        return Foreign("complex numbers")

    def slot(self, parts: list[Any]) -> Any:
        """The slots of a package's S4 object are read like the fields of a list."""
        return self.field(parts)

    def call(self, parts: list[Any]) -> Any:
        if isinstance(parts[0], Constant) and isinstance(parts[0].value, str):
            parts[0] = Name(parts[0].value)
        return super().call(parts) if isinstance(parts[0], Name) else Apply(*parts)

    def expression(self, parts: list[Any]) -> Any:
        """A keyword's body reaches as far as it can: to the end, or to the `else` of an earlier `if`."""
        runs: list[tuple[_Header | None, list[Any]]] = [(None, [])]

        def close() -> None:
            header, run = runs.pop()
            assert header is not None
            fields = (*header.fields, TreeBuilder.expression(self, run))
            runs[-1][1].append(header.node(*fields, *[None] * (header.node is If and len(fields) == 2)))

        for part in (item for given in parts for item in (_prefixes(given) if isinstance(given, list) else [given])):
            if isinstance(part, _Header):
                runs.append((part, []))
            elif isinstance(part, Token) and part.type == "ELSE":
                while (header := runs[-1][0]) is not None and (header.node is not If or len(header.fields) > 1):
                    close()
                if header is None:
                    raise FormulaError("This else has no if.")
                runs[-1] = (_Header(If, (*header.fields, super().expression(runs[-1][1]))), [])
            else:
                runs[-1][1].append(part)
        while len(runs) > 1:
            close()
        return super().expression(runs[0][1])

    def combined(self, operator: str, left: Any, right: Any) -> Any:
        """Every assignment becomes `<-` or `<<-`."""
        if operator == "?":
            return Unary("?", right)
        if operator in ("->", "->>"):
            return Binary(operator[:0:-1].replace(">", "<") + "-", right, left)
        return Binary("<-" if operator == "=" else operator, left, right)


def _prefixes(prefixed: list[Any]) -> list[Any]:
    """A prefixed operand as single items: a list for each prefix operator, and the headers and operand as they are."""
    return [[item] if isinstance(item, Token) else item for item in prefixed]
