"""What `r.show` must be told about a pandas value to print R's, and the reports that print themselves."""

import ast
from typing import Any

from rlearn.core.model import Model
from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import arguments, frame, is_all_numbers, listed
from rlearn.porter.plain.handing import REPORT, TABLE, mark_of
from rlearn.porter.plain.table import helper_name, rule
from rlearn.porter.plain.values import FRAME, SERIES, R, Value, plain
from rlearn.porter.plain.verbs import without_renumbering
from rlearn.r.adapter.views import class_view
from rlearn.r.graphics import gg
from rlearn.report.base import Report

_SHOWN = ["r.show(X)", "r.print(X)"]


def _is_statement(it: Site) -> bool:
    return isinstance(it.parent, ast.Expr)


@rule(_SHOWN, X=lambda x: x.form is FRAME)
def shown_frame(it: Site, x: Value) -> Value | None:
    """A matrix of numbers whose rows have names prints as a frame does."""
    facts = x.facts
    if not _is_statement(it) or (facts.kind == "matrix" and not (facts.has_row_labels and is_all_numbers(x))):
        return None
    if not facts.is_tibble:
        return plain("r.show(X)", X=x)
    options = {"tibble": True, "groups": list(facts.groups) or None}
    return plain("r.show(X, **OPTIONS)", X=without_renumbering(x), OPTIONS=options)


@rule(_SHOWN, X=lambda x: x.form is SERIES and x.facts.kind != "matrix")
def shown_series(it: Site, x: Value) -> Value | None:
    """`r.show` takes an index for names, unless it only numbers the rows."""
    if not _is_statement(it):
        return None
    names = None
    if x.facts.has_labels:
        is_by_group = any(getattr(node, "attr", "") == "groupby" for node in ast.walk(x.node))
        is_text = x.facts.names is not None and not all(str(name).isdigit() for name in x.facts.names)
        names = None if is_text or is_by_group else True
    elif not _is_numbered(it, x.index):
        names = False
    return plain("r.show(X, **OPTIONS)", X=x, OPTIONS={"names": names})


def _is_numbered(it: Site, index: Any) -> bool:
    """Whether an index is that of a frame whose rows have no names, or picked from one."""
    while isinstance(index, tuple):
        index = index[0]
    if helper_name(index) == "field":  # a model's own numbering
        return False
    frames = [facts for facts in it.engine.facts.values() if facts.kind == "frame"]
    alike = [facts for facts in frames if facts.index == index] or frames
    return not any(facts.has_labels for facts in alike)


def prints_itself(it: Site, x: Value) -> bool:
    if mark_of(x) in (TABLE, REPORT):
        return True
    kind = x.facts.cls
    has_own_method = any(name.startswith("print_") for name in it.engine.taken)
    return kind is not None and issubclass(kind, Report) and class_view(kind).printout is None and not has_own_method


@rule(_SHOWN, X=lambda x: x.form is R)
def shown_report(it: Site, x: Value) -> Value | None:
    return plain("print(X)", X=x) if _is_statement(it) and prints_itself(it, x) else None


@rule("r.str(X)", X=lambda x: frame(x) or x.form is SERIES)
def structure(it: Site, x: Value) -> Value | None:
    if not _is_statement(it) or x.facts.has_attributes or (x.form is SERIES and x.facts.has_labels):
        return None
    return plain("print(rl.structure(X))", X=x)


@rule("r.plot(X, **OPTIONS)", X=lambda x: x.facts.cls is not None and issubclass(x.facts.cls, Model | Report))
def plot_of_a_model(it: Site, x: Value, options: dict[str, Value]) -> Value | None:
    """It has no use for `called`."""
    return None if "y" in options else it.engine.calling("plot", [x], options)


@rule("r.printcp(TREE)")
def complexity_table(it: Site, tree: Value) -> Value | None:
    return plain("print(rl.printcp(TREE))", TREE=tree) if _is_statement(it) else None


def _enter_styling(function: str) -> None:
    @rule(f"{function}(*GIVEN, **OPTIONS)")
    def with_lists(given: list[Value], options: dict[str, Value]) -> Value | None:
        """Limits, breaks and layouts read better as lists."""
        if all(listed(x) is x for x in (*given, *options.values())):
            return None
        return plain(f"{function}(*GIVEN, **OPTIONS)", GIVEN=[*map(listed, given)], OPTIONS=arguments(options))


for _name in gg.NAMES:
    if _name.startswith(("scale", "coord", "xlim", "ylim", "lims", "theme", "geom_hline", "geom_vline")):
        _enter_styling(f"gg.{_name}")
for _name in ("par", "legend", "axis", "ts_plot"):
    _enter_styling(f"r.{_name}")
