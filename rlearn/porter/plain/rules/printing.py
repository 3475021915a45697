"""Printing, the labels of plots, and the names that printouts repeat."""

import ast
from typing import Any

from rlearn.language.registry import identifier
from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.needs import word
from rlearn.porter.plain.table import helper_name, rule
from rlearn.porter.plain.values import Value, constant, plain

_COMPARING = ("aic", "bic")  # these label their results by the names of models


def _is_numeric_vector(x: Value) -> bool:
    return x.facts.kind == "vector" and x.facts.classes == () and x.facts.is_number


@rule("r.print(X)", X=lambda x: x.facts.kind in ("vector", "matrix", "array", "factor", "list", "null"))
def printed(it: Site, x: Value) -> Value | None:
    return it.engine.calling("show", [x]) if isinstance(it.parent, ast.Expr) else None


@rule("r.cat(*PARTS, sep=SEP)")
def line(it: Site, parts: list[Value], sep: Value | None = None) -> Value | None:
    """Strings that end a line."""
    last = parts[-1].node if parts else None
    pieces: list[Any] = last.values if isinstance(last, ast.JoinedStr) else [last]
    ending = getattr(pieces[-1], "value", None)
    is_line = isinstance(ending, str) and ending.endswith("\n") and isinstance(it.parent, ast.Expr)
    if not is_line or sep is not None or len(parts) > 1 or not word(parts[0]):
        return None
    pieces = [*pieces[:-1], ast.Constant(ending[:-1])]
    if len(pieces) == 1:
        return plain("print(TEXT)" if ending[:-1] else "print()", TEXT=pieces[0])
    return plain("print(TEXT)", TEXT=ast.JoinedStr(pieces if ending[:-1] else pieces[:-1]))


@rule("r.renamed(NAMES)")
def renamed(it: Site, names: Value) -> Value | None:
    """A model's own name is printed only by the few functions that compare models."""
    engine = it.engine
    calls = [node for node in ast.walk(engine.tree) if isinstance(node, ast.Call)]
    if any(helper_name(call) in ("ls", "objects") for call in calls):
        return None
    compared = {
        getattr(part, "id", "")
        for call in calls
        if getattr(call.func, "attr", "") in _COMPARING and len(call.args) > 1
        for part in call.args
    }
    models = {v.name for v in engine.variables.values() if any(engine.facts_of(n).kind == "object" for n in v.loads)}
    others = {v.name for v in engine.variables.values() if any(engine.facts_of(n).kind != "object" for n in v.loads)}
    spelled = ast.literal_eval(names.node)
    needed = {
        name: python
        for name, python in spelled.items()
        if python != identifier(name) or python in others | compared or python not in models
    }
    return plain("r.renamed(NAMES)", NAMES=needed) if needed else plain("pass")


@rule("r.show(X, if_visible=True)")
def drawn(x: Value) -> Value | None:
    """These give a value to print only when they are told not to draw."""
    is_drawing = helper_name(x.literal) in ("hist", "boxplot", "barplot", "plot")
    return x if is_drawing and x.literal and all(keyword.arg != "plot" for keyword in x.literal.keywords) else None


@rule("r.plot(X, Y, called=LABELS, **NAMED)", X=_is_numeric_vector, Y=_is_numeric_vector)
def scatter(it: Site, x: Value, labels: Value, named: dict[str, Value], y: Value | None = None) -> Value | None:
    """The axes get their labels outright."""
    spelled = ast.literal_eval(labels.node)
    axes = ("ylab",) if y is None else ("xlab", "ylab")
    if len(spelled) != len(axes):
        return None
    settings = named | {axis: constant(label) for axis, label in zip(axes, spelled, strict=True) if axis not in named}
    return it.engine.calling("plot", [x] if y is None else [x, y], settings)


@rule("r.hist(X, called=LABELS, **NAMED)", X=_is_numeric_vector)
def histogram(it: Site, x: Value, labels: Value, named: dict[str, Value]) -> Value | None:
    if "main" not in named or not isinstance(it.engine.parents[it.parent], ast.Expr | ast.Module):
        return None
    return it.engine.calling(
        "hist", [x], named | {"xlab": named.get("xlab") or constant(ast.literal_eval(labels.node)[0])}
    )
