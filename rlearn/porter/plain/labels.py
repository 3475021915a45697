"""The values whose names nothing prints or reads, so that an array can stand for them."""

import ast

from rlearn.porter.plain.facts import Facts
from rlearn.porter.plain.variables import Variable


def unread_labels(
    tree: ast.Module, facts: dict[ast.AST, Facts], parents: dict[ast.AST, ast.AST], variables: dict[ast.AST, Variable]
) -> set[ast.AST]:
    return set()
