"""Attached columns, read from their frame. `attach` itself goes once nothing needs it."""

import ast
import inspect
import re
from typing import Any

import rlearn
from rlearn.language.registry import identifier
from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import SHOWING, callee, calls, is_numbered, takers
from rlearn.porter.plain.table import helper_name, rule
from rlearn.porter.plain.values import FRAME, SERIES, Value, plain
from rlearn.r.adapter.functions import LINKS, load_views

_KEEPING_THE_CALL = ("r.summary", "rl.step", "rl.update", "rl.prune", "rl.prune_tree", "rl.prune_misclass", "r.printcp")
_TAKING_DATA = {"r.plot", "r.boxplot", "r.pairs"}


def _statement(it: Site, node: Any) -> Any:
    """The top-level statement that holds a node."""
    while not isinstance(it.engine.parents[node], ast.Module):
        node = it.engine.parents[node]
    return node


def _is_attached_at(it: Site, attach: ast.Call, node: Any) -> bool:
    name = getattr(attach.args[0], "id", None)
    ends = [call for call in calls(it, "detach") if not call.args or getattr(call.args[0], "value", None) == name]
    return attach.lineno < node.lineno and not any(attach.lineno < call.lineno < node.lineno for call in ends)


def _source(it: Site, node: Any, name: str) -> ast.Call | None:
    """The `attach` that gives a name its meaning at a node, if the frame's variable still holds what was attached."""
    candidates = [call for call in calls(it, "attach") if name in (it.engine.facts_of(call.args[0]).names or ())]
    attach = max((call for call in candidates if _is_attached_at(it, call, node)), key=lambda c: c.lineno, default=None)
    if attach is None or not isinstance(attach.args[0], ast.Name) or _statement(it, attach).value is not attach:
        return None
    statement = _statement(it, node)
    last = float("inf") if isinstance(statement, ast.FunctionDef) else statement.end_lineno
    is_simple = isinstance(statement, ast.Assign | ast.Expr)
    for variable in set(it.engine.variables.values()):
        lines = [store.lineno for store in variable.stores if not (is_simple and _statement(it, store) is statement)]  # type: ignore[attr-defined]
        if variable.name == identifier(name) and any(line <= last for line in lines):
            return None
        if variable.name == attach.args[0].id and any(attach.lineno < line <= last for line in lines):
            return None
    return attach if it.value(attach.args[0]).form is FRAME else None


@rule("r.get(NAME)")
def attached_column(it: Site, name: Value) -> Value | None:
    attach = _source(it, it.node, name.constant) if isinstance(name.constant, str) else None
    if attach is None:
        return _linked_function(it, name.constant)
    d = it.value(attach.args[0])
    return plain("D[NAME]", SERIES, index=d.index, D=d, NAME=name).but(shares=d.shares)


def _linked_function(it: Site, name: Any) -> Value | None:
    """After `attach`, the literal port looks up even the names of functions."""
    link = LINKS.get(name)
    if it.facts.kind != "function" or link is None or link.result is not None or identifier(name) in it.engine.taken:
        return None
    return plain(f"rl.{link.target}")


def _words(text: str) -> set[str]:
    return set(re.findall(r"(?<![$\w.])[\w.]+(?![\w.]*\()", text))


def _has_data(call: ast.Call) -> bool:
    return len(call.args) > 1 or any(part.arg == "data" for part in call.keywords)


def _prints_its_call(it: Site) -> bool:
    """R's Call would not have `data`."""
    if it.facts.cls is None or not issubclass(it.facts.cls, rlearn.Model):
        return False
    keepers = (node for node in takers(it) if callee(node) in _KEEPING_THE_CALL)
    is_shown = any(helper_name(node) in (*SHOWING, "printcp") for node in takers(it))
    return is_shown or any(_is_shown(Site(it.engine, node, it.facts)) for node in keepers)


def _is_shown(it: Site) -> bool:
    return any(helper_name(node) in (*SHOWING, "summary") for node in takers(it))


def _data_for(it: Site, call: Any) -> ast.Call | None:
    """The one `attach` whose frame can be given to a call with a formula."""
    formula = getattr(call.args[0], "value", None) if isinstance(call, ast.Call) and call.args else None
    if (
        not isinstance(formula, str)
        or "~" not in formula
        or _has_data(call)
        or ast.unparse(call.func) not in _TAKING_DATA
    ):
        return None
    columns = {name for attach in calls(it, "attach") for name in it.engine.facts_of(attach.args[0]).names or ()}
    sources = {_source(it, call, word) for word in _words(formula) & columns}
    if len(sources) != 1 or _prints_its_call(Site(it.engine, call, it.engine.facts_of(call))):
        return None
    attach = sources.pop()
    keeps_row_names = attach is not None and is_numbered(
        it.engine.facts_of(attach.args[0])
    )  # attached columns have none
    return attach if keeps_row_names or helper_name(call) else None


def with_data(it: Site, **_: Any) -> Value | None:
    """A model's data, by name, as R's users write it; or else the attached frame that its formula reads."""
    call, attach = it.node, _data_for(it, it.node)
    given = [it.value(node) for node in call.args]
    options = {str(part.arg): it.value(part.value) for part in call.keywords}
    if attach is not None:
        options = {"data": it.value(attach.args[0])} | options
    elif len(given) == 2 and given[1].facts.kind == "frame" and _is_data_second(call):
        options = {"data": given.pop()} | options
    else:
        return None
    return plain(f"{ast.unparse(call.func)}(*GIVEN, **OPTIONS)", GIVEN=given, OPTIONS=options)


def _is_data_second(call: ast.Call) -> bool:
    if not isinstance(call.func, ast.Attribute) or helper_name(call):
        return False
    return list(inspect.signature(getattr(rlearn, call.func.attr)).parameters)[1:2] == ["data"]


load_views()
_TAKING_DATA |= {
    f"rl.{link.target}" for link in LINKS.values() if link.result is None and "data" in str(link.formals).split()
}
for _function in sorted(_TAKING_DATA):
    rule(f"{_function}(*GIVEN, **OPTIONS)")(with_data)


def _is_needed(it: Site, attach: ast.Call) -> bool:
    """Whether any code that may name one of the attached columns still looks for it among the attached frames."""
    columns = set(it.engine.facts_of(attach.args[0]).names or ())
    if not columns or any(not isinstance(call.args[0], ast.Constant) for call in calls(it, "get", "exists")):
        return True
    for node, parent in it.engine.parents.items():
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and _reads(it, node, parent, columns) and _may_follow(it, attach, node):
            return True
    return False


def _may_follow(it: Site, attach: ast.Call, node: Any) -> bool:
    return isinstance(_statement(it, node), ast.FunctionDef) or _is_attached_at(it, attach, node)


def _reads(it: Site, text: Any, parent: Any, columns: set[str]) -> bool:
    wanted = _words(text.value) & columns
    if not wanted:
        return False
    if helper_name(parent) == "get":
        return not _is_rewritten(it, parent) or _source(it, parent, text.value) is None
    if isinstance(parent, ast.Subscript) and it.engine.facts_of(parent.value).python == "Mask":
        masks = it.engine.parents[it.engine.parents[it.engine.variables[parent.value].stores[0]]]
        return not wanted <= _columns_beside(it, masks)
    if "~" not in text.value and callee(parent) not in ("gg.aes", "gg.qplot"):
        return False
    if wanted <= _columns_beside(it, text):
        return False
    return not _is_rewritten(it, parent) or _data_for(it, parent) is None


def _columns_beside(it: Site, node: Any) -> set[str]:
    """Those of the frames that the same statement mentions."""
    while not isinstance(node, ast.stmt):
        node = it.engine.parents[node]
    found = (it.engine.facts_of(part) for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name for facts in found if facts.kind == "frame" for name in facts.names or ()}


def _is_rewritten(it: Site, node: Any) -> bool:
    has_run = it.engine.facts_of(node).runs > 0
    while not isinstance(node, ast.stmt):
        node = it.engine.parents[node]
    return has_run and node.lineno not in it.engine.held  # type: ignore[attr-defined]


def _is_spare(it: Site, attach: ast.Call) -> bool:
    ends = [call for call in calls(it, "detach") if call.lineno > attach.lineno]
    is_settled = all(_is_rewritten(it, call) and call.args for call in (attach, *ends))
    return (
        is_settled
        and isinstance(it.engine.parents[it.engine.parents[attach]], ast.Module)
        and not _is_needed(it, attach)
    )


@rule("r.attach(D)")
def attaching(it: Site, d: Value) -> Value | None:
    if not _is_spare(it, it.node):
        is_sole = len(calls(it, "attach")) == 1 and not any(call.args for call in calls(it, "detach"))
        return plain("r.attach(D)", D=d) if is_sole else None
    return plain("pass")


@rule("r.detach(NAME)")
def detaching(it: Site, name: Value) -> Value | None:
    earlier = [call for call in calls(it, "attach") if getattr(call.args[0], "id", None) == name.constant]
    last = max((call for call in earlier if call.lineno < it.node.lineno), key=lambda call: call.lineno, default=None)
    return plain("pass") if last is not None and _is_spare(it, last) else None


@rule("X = r.data(NAME, PACKAGE)")
def data_set_behind_a_column(it: Site, x: Value, name: Value, **_: Any) -> Value | None:
    """The literal port loads ggplot2's `mpg` in case a frame has no column of that name."""
    loads = it.engine.variables[x.literal].loads
    for load in loads:
        reader = it.engine.parents[load]
        is_fallback = callee(reader).endswith((".get", ".column_or"))
        if not (is_fallback and _is_rewritten(it, reader) and name.constant in _columns_beside(it, load)):
            return None
    return plain("pass") if loads and not it.engine.variables[x.literal].is_named_in_text else None
