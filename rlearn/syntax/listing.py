"""A function's definition, laid out as R prints it when it has not kept the source. Fitted to R's observed output."""

from typing import Any

from rlearn.syntax.deparse import _Writer, quote_name
from rlearn.syntax.nodes import Argument, Constant
from rlearn.syntax.script import Apply, Block, Function, If, Loop

_CUTOFF = 60


def listing(function: Function) -> str:
    writer = _Lister(_CUTOFF)
    writer.write("function ")
    writer.parameters(function.parameters)
    writer.new_line()
    writer.node(function.body)
    return "".join(writer.parts)


class _Lister(_Writer):
    braces = 0

    def new_line(self) -> None:
        self.parts.append("\n" + "    " * min(self.depth, 4) + "  " * max(self.depth - 4, 0))
        self.length = 0

    def parameters(self, parameters: tuple[Argument, ...]) -> None:
        self.write("(")
        for position, (name, default) in enumerate(parameters):
            self.write(", " if position else "")
            self.write(name if name == "..." else quote_name(str(name)))
            if default is not None:
                self.write(" = ")
                self.node(default)
        self.write(") ")

    def node(self, node: Any) -> None:
        match node:
            case Block():
                self.block(node)
            case If():
                self.branches(node)
            case Loop():
                self.loop(node)
            case Function(parameters, body):
                self.write("function")
                self.parameters(parameters)
                self.node(body)
            case Apply(callee, arguments):
                self.node(callee)
                self.arguments("(", arguments, ")")
            case (("..." | "break" | "next") as word,) if not isinstance(node, Constant):
                self.write(word)
            case _:
                super().node(node)

    def block(self, node: Block) -> None:
        self.write("{")
        self.depth, self.braces = self.depth + 1, self.braces + 1
        for statement in node.statements:
            self.new_line()
            self.node(statement.node)
        self.depth, self.braces = self.depth - 1, self.braces - 1
        self.new_line()
        self.write("}")

    def branches(self, node: If) -> None:
        """Within braces, a branch without its own goes on the next line."""
        self.write("if (")
        self.node(node.test)
        self.write(") ")
        steps_in = self.braces > 0 and not isinstance(node.then, Block)
        self.depth += steps_in
        if steps_in:
            self.new_line()
        self.node(node.then)
        self.depth -= steps_in
        if node.otherwise is None:
            return
        if self.braces:
            self.new_line()
        self.write("else " if self.braces else " else ")
        self.node(node.otherwise)

    def loop(self, node: Loop) -> None:
        if node.variable is None and node.over == Constant(True) and isinstance(node.body, Block):
            self.write("repeat ")
        else:
            self.write("while (" if node.variable is None else f"for ({quote_name(node.variable)} in ")
            self.node(node.over)
            self.write(") ")
        self.node(node.body)
