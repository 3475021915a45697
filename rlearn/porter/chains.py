"""Long chains of pandas' methods, laid out one step to a line.

The formatter breaks a chain at its dots only if it is long and has enough calls, so it is lent one more, a long one.
"""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Any

_STEPS = frozenset(
    """agg apply assign drop drop_duplicates dropna filter groupby head iloc loc melt merge nlargest nsmallest pipe
    pivot_table rename rename_axis reset_index select_dtypes size sort_index sort_values tail""".split()
)
_MOST_ON_A_LINE = 3
_LENT = f".{'a_step_that_is_lent' * 5}()"


def one_step_to_a_line(text: str, formatted: Callable[[str], str]) -> str:
    """`text` has been through `formatted`."""
    lines = [line.encode() for line in text.split("\n")]
    places = [(step.end_lineno, step.end_col_offset - len(step.attr) - 1) for step in _first_steps(ast.parse(text))]
    if not places:
        return text
    for line, column in sorted(places, reverse=True):
        old = lines[line - 1]
        lines[line - 1] = old[:column] + _LENT.encode() + old[column:]
    return re.sub(rf"\s*{re.escape(_LENT)}", "", formatted(b"\n".join(lines).decode()))


def _first_steps(tree: ast.AST) -> Iterator[Any]:
    """Of the long chains that a statement assigns or shows."""
    for statement in ast.walk(tree):
        chain: Any = statement.value if isinstance(statement, ast.Assign | ast.Expr | ast.Return) else None
        is_shown = isinstance(chain, ast.Call) and ast.unparse(chain.func) in ("r.show", "print") and chain.args
        chain = chain.args[0] if is_shown else chain
        steps = list(_steps(chain))
        if len(steps) > _MOST_ON_A_LINE or (len(steps) > 1 and chain.lineno != chain.end_lineno):
            yield steps[-1]


def _steps(node: Any) -> Iterator[ast.Attribute]:
    while isinstance(node, ast.Call | ast.Subscript | ast.Attribute):
        if isinstance(node, ast.Attribute) and node.attr in _STEPS and getattr(node.value, "id", "") not in ("r", "rl"):
            yield node
        node = node.func if isinstance(node, ast.Call) else node.value
