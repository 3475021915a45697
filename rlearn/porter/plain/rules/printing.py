"""Printing, the labels of plots, and the names that printouts repeat."""

import ast
import re
from typing import Any

from rlearn.language.registry import identifier
from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import arguments
from rlearn.porter.plain.needs import word
from rlearn.porter.plain.table import helper_name, rule
from rlearn.porter.plain.values import R, Value, constant, plain

_COMPARING = ("aic", "bic")  # these label their results by the names of models


def _is_numeric_vector(x: Value) -> bool:
    return x.facts.kind == "vector" and x.facts.classes == () and x.facts.is_number


def _is_data_or_plot(x: Value) -> bool:
    return x.facts.kind in ("vector", "matrix", "array", "factor", "list", "null") or "ggplot" in x.facts.python.lower()


@rule("r.print(X)", X=_is_data_or_plot)
def printed(it: Site, x: Value) -> Value | None:
    return it.engine.calling("show", [x]) if isinstance(it.parent, ast.Expr) else None


@rule("r.cat(*PARTS, sep=SEP)")
def line(it: Site, parts: list[Value], sep: Value | None = None) -> Value | None:
    """Strings that end a line."""
    last: Any = parts[-1].node if parts else None
    pieces: Any = last.values if isinstance(last, ast.JoinedStr) else [last]
    ending: Any = getattr(pieces[-1], "value", None)
    is_line = isinstance(ending, str) and ending.endswith("\n") and isinstance(it.parent, ast.Expr)
    if not is_line or sep is not None or len(parts) > 1 or not word(parts[0]):
        return None
    pieces = [*pieces[:-1], ast.Constant(ending[:-1])]
    if len(pieces) == 1:
        return plain("print(TEXT)" if ending[:-1] else "print()", TEXT=pieces[0])
    return plain("print(TEXT)", TEXT=ast.JoinedStr(pieces if ending[:-1] else pieces[:-1]))


@rule("r.stop(MESSAGE)", MESSAGE=word)
def stopped(it: Site, message: Value) -> Value | None:
    """R's `try` and `tryCatch` catch only rlearn's errors."""
    is_caught = it.engine.is_lasting or any(helper_name(node).startswith("try_") for node in it.engine.facts)
    return None if is_caught else plain("raise ValueError(MESSAGE)", MESSAGE=message)


@rule("r.rm(list=r.ls())")
def cleared(it: Site) -> Value | None:
    """At the top of a script there is nothing to remove. A notebook may have variables from earlier cells."""
    stores = [store for variable in it.engine.variables.values() for store in variable.stores]
    is_first = all(getattr(store, "lineno", 0) > it.node.lineno for store in stores)
    return plain("pass") if is_first and not it.engine.is_lasting else None


@rule("r.renamed(NAMES)")
def renamed(it: Site, names: Value) -> Value | None:
    """R's spelling of a name is needed where it is looked up, or where a model or test may print it."""
    engine = it.engine
    calls = [node for node in ast.walk(engine.tree) if isinstance(node, ast.Call)]
    listings = [engine.parents[call] for call in calls if helper_name(call) in ("ls", "objects")]
    if engine.is_lasting or not all(isinstance(parent, ast.keyword) for parent in listings):  # as in rm(list = ls())
        return None
    repeated = {name for call in calls for name in _repeated_names(it, call)}
    needed = {
        name: python
        for name, python in ast.literal_eval(names.node).items()
        if python != identifier(name) or python in repeated or name in repeated
    }
    return plain("r.renamed(NAMES)", NAMES=needed) if needed else plain("pass")


def _repeated_names(it: Site, call: ast.Call) -> list[str]:
    if ast.unparse(call.func).startswith("gg."):
        return re.findall(r"[\w.]+", ast.unparse(call))
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    names = [part for part in arguments if isinstance(part, ast.Name)]
    if getattr(call.func, "attr", "") in _COMPARING and len(call.args) > 1:
        return [name.id for name in names]
    if it.engine.facts_of(call).kind not in ("object", "") or helper_name(call) in ("show", "print", "at", "changed"):
        return []
    return [name.id for name in names if it.engine.facts_of(name).kind != "object"]


@rule("r.show(X, if_visible=True)")
def drawn(it: Site, x: Value) -> Value | None:
    """These print a value only when they are asked a question, or told not to draw."""
    if helper_name(x.literal) and R not in x.form and not helper_name(x.node):  # plain Python hides nothing
        return it.engine.calling("show", [x])
    if helper_name(x.literal) == "par" and x.literal.keywords and not x.literal.args:
        return None if any(keyword.arg == "no_readonly" for keyword in x.literal.keywords) else x
    is_drawing = helper_name(x.literal) in ("hist", "boxplot", "barplot", "plot", "pairs")
    return x if is_drawing and x.literal and all(keyword.arg != "plot" for keyword in x.literal.keywords) else None


@rule("r.plot(X, Y, called=LABELS, **NAMED)", X=_is_numeric_vector, Y=_is_numeric_vector)
def scatter(it: Site, x: Value, labels: Value, named: dict[str, Value], y: Value | None = None) -> Value | None:
    """The axes get their labels outright."""
    spelled = ast.literal_eval(labels.node)
    axes = ("ylab",) if y is None else ("xlab", "ylab")
    if len(spelled) != len(axes):
        return None
    titles = {axis: constant(label) for axis, label in zip(axes, spelled, strict=True) if axis not in named}
    settings = arguments(named) | titles
    return it.engine.calling("plot", [x] if y is None else [x, y], settings)


@rule("r.hist(X, called=LABELS, **NAMED)", X=_is_numeric_vector)
def histogram(it: Site, x: Value, labels: Value, named: dict[str, Value]) -> Value | None:
    if "plot" in named or not isinstance(it.engine.parents[it.parent], ast.Expr | ast.Module):
        return None
    label = ast.literal_eval(labels.node)[0]
    titles = {"main": constant(f"Histogram of {label}"), "xlab": constant(label)}
    return it.engine.calling("hist", [x], titles | arguments(named))
