"""The literal port, with a probe around each expression."""

import ast
from types import CodeType
from typing import Any

from rlearn.porter.plain.facts import Facts
from rlearn.porter.plain.table import helper_name
from rlearn.porter.plain.values import plain

PROBES = "__probes__"
MODULES = ("r", "rl", "gg")


class Observation:
    """Run each of `instrumented()` in a namespace that holds `namespace()`, and `facts` fills up. It can be pickled.

    A statement is known by the line of `text` on which it starts, and an expression by its place in `expressions`.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.facts = [Facts() for _ in expressions(ast.parse(text))]

    def namespace(self) -> dict[str, Any]:
        return {PROBES: [facts.see for facts in self.facts]}

    def instrumented(self, filename: str = "port.py") -> dict[int, CodeType]:
        """The code of each top-level statement, by its line."""
        tree = ast.parse(self.text)
        _Probing({node: number for number, node in enumerate(expressions(tree))}).visit(tree)
        ast.fix_missing_locations(tree)
        return {step.lineno: compile(ast.Module([step], []), filename, "exec", dont_inherit=True) for step in tree.body}


def expressions(tree: ast.AST) -> list[ast.expr]:
    """Those that have a value worth seeing."""
    skipped: set[ast.AST] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            skipped.add(node.func)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in MODULES:
            skipped.add(node.value)
        elif isinstance(node, ast.pattern | ast.JoinedStr):
            skipped.update(ast.walk(node))
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.expr)
        and node not in skipped
        and not isinstance(node, ast.Constant | ast.Starred | ast.Slice | ast.Tuple)
        and not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
    ]


class _Probing(ast.NodeTransformer):
    def __init__(self, numbers: dict[ast.expr, int]) -> None:
        self.numbers = numbers

    def visit(self, node: Any) -> Any:
        self.generic_visit(node)
        if node not in self.numbers:
            return node
        probe = ast.Subscript(ast.Name(PROBES, ast.Load()), ast.Constant(self.numbers[node]), ast.Load())
        if helper_name(node) != "span":
            return ast.copy_location(ast.Call(probe, [node], []), node)
        whole = plain("r.each(PROBE(r.colon(*ENDS)))", PROBE=probe, ENDS=node.args)  # an iterator cannot be looked at
        for part in ast.walk(whole.node):
            ast.copy_location(part, node)
        return whole.node
