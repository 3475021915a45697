"""R code that a script reads or builds as it runs. It is ported then, so it reaches only the vocabulary."""

import ast
import builtins
import pkgutil
from collections.abc import MutableMapping
from types import ModuleType
from typing import Any

from rlearn.core.scope import Scope, mentioned_names
from rlearn.errors import warn
from rlearn.language.registry import VOCABULARY, base, helper, python_spelling
from rlearn.language.values import RError, vec
from rlearn.r.session.variables import get, renamed

_RESULT = "_last_value"


@helper
def defined(name: str, value: Any) -> Any:
    """A variable that shares its name with one of Python's own, which R code must not reach if it is unassigned."""
    return get(name) if value is getattr(builtins, name) else value


class _Guarded(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        if not isinstance(node.ctx, ast.Load) or not hasattr(builtins, node.id):
            return node
        return ast.parse(f"r.defined({node.id!r}, {node.id})", mode="eval").body


def _run(code: str, title: str, variables: MutableMapping[str, Any], sink: str) -> set[str]:
    """Returns the names of the variables that the code assigns."""
    existing = {
        name for name, value in variables.items() if name[0] != "_" and not isinstance(value, ModuleType | type)
    }
    translate = pkgutil.resolve_name("rlearn.porter.fragments:fragment")  # the porter is a higher layer
    python, names = translate(code, existing, sink)
    renamed(names)
    tree = ast.fix_missing_locations(_Guarded().visit(ast.parse(python)))
    exec(compile(tree, f"<{title}>", "exec", dont_inherit=True), variables)  # type: ignore[arg-type]
    return set(names)


@base("source", shown="no")
def source(file: Any, *, print_eval: bool = False, encoding: str = "") -> None:
    from rlearn.r.loading.connections import named_encoding, take_lines

    code = "\n".join(take_lines(file, encoding=named_encoding(encoding)))
    variables: Any = Scope.capture().levels[-1].variables
    assigned = _run(code, f"the port of {file}", variables, "show" if print_eval else "")
    for name in assigned & VOCABULARY.keys():
        if python_spelling(name) in mentioned_names() and callable(get(name)):
            warn(f"{file} defines {name}, but this port may call rlearn's. Port the script again, beside that file.")


@helper
def eval_text(text: Any) -> Any:
    """R's `eval(parse(text = ...))`. Within a function, the code can read variables but not assign them."""
    scope = Scope.capture()
    is_top_level = scope.levels[0].variables is scope.levels[-1].variables
    variables: Any = scope.levels[-1].variables if is_top_level else scope.readable()
    assigned = _run("\n".join(vec(text).words()), "evaluated text", variables, f"{_RESULT} = ")
    if assigned and not is_top_level:
        raise RError(f"Text that is evaluated within a function cannot assign {min(assigned)}.")
    return variables.pop(_RESULT, None)
