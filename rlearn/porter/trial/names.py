"""The names in a port's statements."""

import ast
import re

from rlearn.language.registry import identifier

_READING_BY_NAME = ("get", "get0", "mget", "source", "eval_text", "save_image")


def names_in(tree: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, context)}


def mentioned(tree: ast.AST) -> set[str]:
    """The variables that code may read. A formula or `get` reads them by their R names, which are in strings."""
    names = names_in(tree, ast.Load)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            names |= words_of(node.value)
    return names


def may_read_anything(tree: ast.AST) -> bool:
    """Whether code runs other code, or reads variables whose names it works out."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(ast.Name("r"), "get"), [ast.Constant()]):
                pass
            case ast.Call(ast.Attribute(ast.Name("r"), helper)) if helper in _READING_BY_NAME:
                return True
    return False


def words_of(text: str) -> set[str]:
    """The Python names for the R names in a text."""
    return {name for word in re.findall(r"[\w.]+", text) for name in (identifier(word), f"{word}_")}


def bound(tree: ast.AST) -> set[str]:
    return names_in(tree, ast.Store) | {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}


def changes_in_place(tree: ast.AST) -> bool:
    for node in ast.walk(tree):
        if isinstance(node, ast.AugAssign):
            return True
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            return True
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):  # as `append` is called
            owner = getattr(node.value.func, "value", None)
            if owner is not None and getattr(owner, "id", "") not in ("r", "rl", "gg"):
                return True
    return False


def is_import(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def lines_within(statement: ast.stmt) -> set[int]:
    """Those on which it and the statements inside it start."""
    return {node.lineno for node in ast.walk(statement) if isinstance(node, ast.stmt)}
