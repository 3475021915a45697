"""The plain port's text, from what was observed of the literal one."""

import ast
import io
import tokenize
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from rlearn.porter.plain.observing import Observation
from rlearn.porter.plain.statements import Rewriter

__all__ = ["Observation", "Rewritten", "rewritten"]
_IMPORTS = {  # in three groups: Python's own, other libraries, rlearn
    "math": (0, "import math"),
    "re": (0, "import re"),
    "statistics": (0, "import statistics"),
    "np": (1, "import numpy as np"),
    "pd": (1, "import pandas as pd"),
    "stats": (1, "from scipy import stats"),
    "rl": (2, "import rlearn as rl"),
    "r": (2, "from rlearn import r"),
    "gg": (2, "from rlearn.r import gg"),
}
Edit = tuple[int, int, bytes]  # the bytes that replace those from a start to an end


@dataclass(frozen=True)
class Rewritten:
    """A statement is known by its first line in the literal port. No code here has been through the formatter."""

    text: str
    imports: str  # to run first; the literal port's own imports have "" in `statements`
    statements: dict[int, str]  # the new code of each top-level statement
    changed: frozenset[int]  # the statements, nested ones too, that holding back may change
    from_zero: dict[int, frozenset[str]]  # by top-level statement: what it assigns that is 1 less than in R


def rewritten(observation: Observation, held: Container[int] = (), lasting: bool = False) -> Rewritten:
    """No rule applies within the statements that are `held`. Of an `if` or a loop, that is the head alone.

    With `lasting`, later code may read the variables, so those left at the end keep their labels and count from 1.
    """
    rewriter = Rewriter(observation, held, lasting)
    rewriter.settle()
    source = _Source(observation.text)
    edits = {step: source.edits(step, rewriter) for step in rewriter.tree.body}
    statements = {step.lineno: source.edited(found, *source.span(step)) for step, found in edits.items()}
    imports = _imports("\n".join(statements.values()), rewriter.taken)
    body = source.edited([edit for found in edits.values() for edit in found], 0, len(source.data))
    stores: dict[int, list[Any]] = {
        step.lineno: [n for n in ast.walk(step) if _is_store(n)] for step in rewriter.tree.body
    }
    return Rewritten(
        text=f"{imports}\n\n{body.lstrip()}",
        imports=imports,
        statements=statements,
        changed=frozenset(source.changed),
        from_zero={
            line: frozenset(name.id for name in names if rewriter.variables[name].counts_from_zero)
            for line, names in stores.items()
        },
    )


def _is_store(node: Any) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)


def _imports(code: str, taken: set[str]) -> str:
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)} - taken
    groups = [[line for name, (at, line) in _IMPORTS.items() if at == group and name in used] for group in range(3)]
    return "\n\n".join("\n".join(lines) for lines in groups if lines)


class _Source:
    """The literal text. Only the code that changes is replaced, so comments and blank lines stay."""

    def __init__(self, text: str) -> None:
        self.data = text.encode()
        self.starts = [0, 0]  # of each line, from 1
        for line in self.data.split(b"\n"):
            self.starts.append(self.starts[-1] + len(line) + 1)
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        self.comments = {token.start[0]: token.string for token in tokens if token.type == tokenize.COMMENT}
        self.changed: set[int] = set()

    def span(self, node: Any) -> tuple[int, int]:
        return self.starts[node.lineno] + node.col_offset, self.starts[node.end_lineno] + node.end_col_offset

    def edited(self, edits: list[Edit], start: int, end: int) -> str:
        pieces = []
        for first, last, new in sorted(edits):
            pieces += [self.data[start:first], new]
            start = last
        return b"".join([*pieces, self.data[start:end]]).decode()

    def edits(self, statement: ast.stmt, rewriter: Rewriter) -> list[Edit]:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            return [self._removal(statement)]
        edits = []
        for node in ast.walk(statement):
            if steps := rewriter.preambles.get(node):  # type: ignore[call-overload]
                first: Any = node.body[0]  # type: ignore[attr-defined]
                start = self.span(first)[0]
                edits.append((start, start, self._lines([*map(ast.unparse, steps), ""], first)))
                self.changed.add(node.lineno)  # type: ignore[attr-defined]
            if node in rewriter.written:
                edits += self._replacement(node, rewriter.written[node], rewriter.parents[node])
        return edits

    def _replacement(self, node: Any, code: Any, parent: Any) -> list[Edit]:
        is_statement = isinstance(code, list)
        new = "\n".join(ast.unparse(ast.fix_missing_locations(step)) for step in (code if is_statement else [code]))
        if new == ast.unparse(node):
            return []
        self.changed.add(node.lineno if is_statement else getattr(parent, "lineno", node.lineno))
        if new == "pass" and isinstance(parent, ast.Module):
            return [self._removal(node)]
        inside = [self.comments[line] for line in range(node.lineno, node.end_lineno) if line in self.comments]
        return [(*self.span(node), self._lines([*(inside if is_statement else []), *new.split("\n")], node))]

    def _removal(self, node: Any) -> Edit:
        start, end = self.span(node)
        return start, end + (self.data[end : end + 1] == b"\n"), b""

    def _lines(self, lines: list[str], place: Any) -> bytes:
        return ("\n" + " " * place.col_offset).join(lines).encode()
