"""Expressions, rewritten by the table of rules."""

import ast
import builtins
import copy
import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from rlearn.porter.plain.columns import Columns, as_vector, flat, is_column, upright
from rlearn.porter.plain.facts import MIXED, Facts
from rlearn.porter.plain.handing import for_helper
from rlearn.porter.plain.labels import unread_labels
from rlearn.porter.plain.needs import as_array, as_r
from rlearn.porter.plain.observing import Observation, expressions
from rlearn.porter.plain.table import Rule, helper_name, matched, rules_for
from rlearn.porter.plain.values import ARRAY, DICT, LIST, RANGE, SCALAR, SERIES, R, Value, constant, joined, plain
from rlearn.porter.plain.variables import Variable, parameters_of, variables_of

_SCALAR_CLASSES = ("Number", "Integer", "int", "float", "bool", "str", "mixed")
_NO_LABELS: dict[str, Any] = {"has_labels": False, "has_row_labels": False, "has_attributes": False, "names": None}
_USED_BY_RULES = {"np", "pd", "math", "re", "statistics", "stats", *vars(builtins)}


@dataclass(frozen=True)
class Site:
    """Where a rule is being tried. For an assignment, `facts` are those of the value assigned."""

    engine: "Engine"
    node: Any
    facts: Facts

    @property
    def parent(self) -> Any:
        return self.engine.parents[self.node]

    @property
    def is_kept(self) -> bool:
        """Whether the value goes to a variable or is returned, perhaps within a list, and not to a helper."""
        parent = self.parent
        while isinstance(parent, ast.keyword) or helper_name(parent) in ("list", "with_item", "with_field"):
            parent = self.engine.parents[parent]
        return isinstance(parent, ast.Assign | ast.Return)

    def holding(self, x: Value, name: str, new: Value) -> dict[str, Value]:
        """The members of a dict or list after an assignment. In a loop, its variable knows the earlier ones."""
        is_same = x.variable is self.engine.variables[self.node.targets[0]]
        earlier = {} if is_same else dict(x.members)
        return earlier | {name: joined([new, earlier[name]]) if not name and name in earlier else new}

    def value(self, node: ast.expr) -> Value:
        """Any part of the literal port, rewritten."""
        return self.engine.value(node)

    def applied(self, function: Value, *arguments: Value, **named: Value) -> Value | None:
        """A lambda's body with these for its parameters, or the call of one of the script's functions."""
        return self.engine.applied(self.node, function.literal, list(arguments), named)


class Engine:
    """One pass over the script reads what the pass before it found out about variables and functions."""

    def __init__(self, observation: Observation, is_lasting: bool) -> None:
        self.tree = ast.parse(observation.text)
        self.facts: dict[ast.AST, Facts] = dict(zip(expressions(self.tree), observation.facts, strict=True))
        self.observed = dict(self.facts)  # with the labels that nothing reads
        self.parents = {part: node for node in ast.walk(self.tree) for part in ast.iter_child_nodes(node)}
        self.variables = variables_of(self.tree)
        self.taken = {variable.name for variable in self.variables.values() if variable.stores}
        self.is_lasting = is_lasting
        self.lasting = {variable for variable in self.variables.values() if is_lasting and variable.reaches_end}
        for variable in self.variables.values():
            if variable.is_read_first and variable.stores and (is_lasting or self._is_only_updated(variable)):
                variable.assigned["an earlier cell"] = Value(None)
        self.unlabelled = unread_labels(self.tree, self.facts, self.parents, self.variables, self.lasting)
        self.columns = Columns(self.parents, self.variables, self.lasting)
        self.shadowed = self.taken & _USED_BY_RULES
        for node in self.unlabelled & self.facts.keys():
            if self.facts[node].kind in ("vector", "matrix", MIXED) and self.facts[node].classes == ():
                self.facts[node] = replace(self.facts[node], **_NO_LABELS)
        for node in self.facts:
            if helper_name(node) == "each":
                self.facts[node] = replace(self.facts_of(node.args[0]), **_NO_LABELS)  # type: ignore[attr-defined]
        self.returned: dict[ast.AST, dict[ast.AST, Value]] = {}
        self.notes: dict[Any, Any] = {}  # for rules that must remember something within a pass
        self.done: dict[ast.AST, Value] = {}
        self.bound: dict[Variable, Value] = {}  # the parameters of a lambda that is being written out
        self.is_held = False

    def _is_only_updated(self, variable: Variable) -> bool:
        """Whether each assignment reads the variable, whose first value must then come from outside."""
        loads = set(variable.loads)
        return all(loads.intersection(ast.walk(self.parents[store])) for store in variable.stores)

    def facts_of(self, node: Any) -> Facts:
        if isinstance(node, ast.Constant):
            return constant(node.value).facts
        return self.facts.get(node) or Facts()

    def value(self, node: Any) -> Value:
        if node not in self.done:
            facts = self.facts_of(node)
            found = self._column(node, facts) if is_column(facts) else self._rewritten(node, facts)
            self.done[node] = found.but(literal=node)
        return self.done[node]

    def _rewritten(self, node: Any, facts: Facts) -> Value:
        if isinstance(node, ast.Constant):
            return constant(node.value)
        if isinstance(node, ast.Name):
            return self._name(node).but(facts=facts)
        return (self.by_rule(node, facts) or self._as_written(node)).but(facts=facts)

    def _column(self, node: Any, facts: Facts) -> Value:
        is_flat, wants_flat = self.columns.is_given_flat(node), self.columns.is_taken_flat(node)
        found = self._rewritten(node, as_vector(facts) if is_flat else facts)
        if found.form not in ARRAY | SCALAR | SERIES:
            return found.but(facts=facts)
        if wants_flat or facts.kind == MIXED:
            return (found if is_flat else flat(found)).but(facts=as_vector(facts))
        return (upright(as_array(found) if found.form is SERIES else found) if is_flat else found).but(facts=facts)

    def by_rule(self, node: Any, facts: Facts) -> Value | None:
        is_message = helper_name(node) in ("print", "stop") and all(isinstance(x, ast.Constant) for x in node.args)
        if self.is_held or not (facts.runs or is_message):  # a constant needs no observing
            return None
        attempts = (self._tried(rule, Site(self, node, facts)) for rule in rules_for(node))
        return next(filter(None, attempts), None)

    def _tried(self, rule: Rule, site: Site) -> Value | None:
        found = matched(rule.pattern, site.node, rule.optional)
        if found is None:
            return None
        parts = {name: self._values(part) for name, part in found.items()}
        if not all(need(parts[name]) for name, need in rule.needs.items() if name in parts):
            return None
        given = {name.lower(): part for name, part in parts.items()}
        result = rule.write(site, **given) if rule.takes_site else rule.write(**given)
        if result is None or self._is_shadowed(result):
            return None
        if isinstance(site.node, ast.stmt) and not isinstance(result.node, list):
            return result.but(node=[ast.Expr(result.node)])
        if isinstance(result.node, list):
            return result if isinstance(site.node, ast.stmt) or isinstance(site.parent, ast.Expr) else None
        if not _can_hold(result, site.facts):
            return None
        operands = [part for part in parts.values() if isinstance(part, Value) and part.facts.type == "integer"]
        is_int = site.facts.type == "integer" and site.facts.kind != "factor" and not site.facts.has_na
        if is_int and not result.dtype and R not in result.form and all(part.dtype == "int" for part in operands):
            result = result.but(dtype="int")
        return result if result.index is not None else result.but(index=site.facts.index)

    def _values(self, part: Any) -> Any:
        if isinstance(part, list):
            return [self.value(item) for item in part]
        if isinstance(part, dict):
            return {name: self.value(item) for name, item in part.items()}
        return self.value(part)

    def _is_shadowed(self, result: Value) -> bool:
        """Whether the script has its own variable of a name, such as `len` or `np`, that the plain form needs."""
        if not self.shadowed:
            return False
        nodes = result.node if isinstance(result.node, list) else [result.node]
        return any(hasattr(part, "is_from_rule") and part.id in self.taken for node in nodes for part in ast.walk(node))  # type: ignore[attr-defined]

    def as_literal(self, node: Any, facts: Facts) -> Value:
        """What a helper gives: one plain value is a Python scalar already."""
        is_scalar = facts.is_single and facts.is_bare and not facts.has_na and facts.python in _SCALAR_CLASSES
        return Value(node, SCALAR if is_scalar else R, facts, index=facts.index)

    def _name(self, node: ast.Name) -> Value:
        variable, facts = self.variables.get(node), self.facts_of(node)
        if variable is None:
            return Value(node)
        if variable in self.bound:
            return self.bound[variable]
        written = ast.Name(node.id, ast.Load())
        written.variable = variable  # type: ignore[attr-defined]
        known = joined(list(variable.assigned.values())) if variable.assigned else self.as_literal(None, facts)
        if R in known.form and known.form in R | SCALAR and facts.runs:
            known = self.as_literal(None, facts)
        index = known.index if facts.index is None else facts.index
        value = known.but(node=written, variable=variable, index=index, shares=frozenset([variable]))
        if not variable.counts_from_zero:
            return value
        from_one = ast.BinOp(written, ast.Add(), ast.Constant(1))
        from_one.restores = variable  # type: ignore[attr-defined]
        return value.but(node=from_one, variable=None)

    def _as_written(self, node: Any) -> Value:
        """The literal code around its rewritten parts, whose operators are still R's."""
        facts = self.facts_of(node)
        if isinstance(node, ast.Lambda):
            return Value(ast.Lambda(node.args, self.for_caller(self._body(node, {})).node))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            return self._own_call(node)
        if isinstance(node, ast.NamedExpr):
            value = self.value(node.value)
            self.variables[node.target].assigned[node] = value
            return value.but(node=ast.NamedExpr(node.target, value.node))
        handed = functools.partial(_handed, helper=self._helper_of(node), result=facts)
        written = self._rebuilt(node, self._for_operator(node, facts) if _is_operator(node) else handed)
        if helper_name(node) not in ("", "list", "c"):
            for keyword in written.keywords:  # settings read better as lists
                if matched("np.array([*ITEMS])", keyword.value):
                    keyword.value = keyword.value.args[0]
        if isinstance(node, ast.IfExp):
            return joined([self.value(node.body), self.value(node.orelse)]).but(node=written)
        if isinstance(node, ast.Subscript) and self.value(node.value).form is not R and not helper_name(node.value):
            return self.as_literal(ast.Subscript(as_r(self.value(node.value)).node, written.slice, ast.Load()), facts)
        return self.as_literal(written, facts)

    def _for_operator(self, node: ast.expr, facts: Facts) -> Callable[[Value], Value]:
        """What gives operands R's operators. One R value is enough, and single numbers need them only for NA or Inf."""
        operands = [self.value(part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
        if any(x.form is R and x.facts.python in ("Vector", "Coded", "Column", "Frame") for x in operands):
            return functools.partial(_handed, helper="operate", result=facts)
        if all(x.form is SCALAR for x in operands) and facts.runs and not facts.is_finite:
            return lambda x: plain("r.value(X)", X=x) if x.constant is None else x
        return as_r

    def for_caller(self, result: Value) -> Value:
        """A function's result, on its way to the helper that called it."""
        return as_r(result) if result.form & DICT else _handed(result, "lapply", None)

    def calling(self, helper: str, arguments: list[Value], named: dict[str, Value] | None = None) -> Value:
        given = [_handed(x, helper, None) for x in arguments]
        settings = {name: _handed(x, helper, None) for name, x in (named or {}).items()}
        return plain(f"r.{helper}(*GIVEN, **SETTINGS)", GIVEN=given, SETTINGS=settings)

    def _helper_of(self, node: Any) -> str:
        """The function of `r` that takes a node's parts: by a call, or by `pipe`."""
        parent = self.parents.get(node)
        if piped := matched("X.pipe(F, *REST, **NAMED)", parent if isinstance(node, ast.Attribute) else node):
            self.facts.setdefault(node, self.facts_of(parent))
            return getattr(piped["F"], "attr", "")
        return helper_name(node)

    def _rebuilt(self, node: Any, convert: Any) -> Any:
        def part_of(part: Any) -> Any:
            if isinstance(part, list):
                return [part_of(item) for item in part]
            if isinstance(part, ast.keyword):
                return ast.keyword(part.arg, part_of(part.value))
            return convert(self.value(part)).node if isinstance(part, ast.expr) else part

        written = copy.copy(node)
        for name, part in ast.iter_fields(node):
            setattr(written, name, part_of(part))
        return written

    def _own_call(self, node: ast.Call) -> Value:
        is_spread = any(isinstance(part, ast.Starred) for part in node.args) or not all(k.arg for k in node.keywords)
        if not is_spread:
            named = {str(keyword.arg): self.value(keyword.value) for keyword in node.keywords}
            if called := self.applied(node, node.func, self._values(node.args), named):
                return called
        written = self._rebuilt(node, as_r)  # to an unknown function, which expects R's values and may give any
        written.func = self.value(node.func).node
        result = self.as_literal(written, self.facts_of(node))
        is_data = result.facts.kind in ("vector", "matrix", "list", "frame", "factor")
        return result.but(form=R | ARRAY) if is_data and result.form is R else result

    def applied(self, site: Any, function: Any, arguments: list[Value], named: dict[str, Value]) -> Value | None:
        variable = self.variables.get(function)
        definition: Any = function if isinstance(function, ast.Lambda) else variable and variable.function
        if definition is None or len(arguments) > len(definition.args.args):
            return None
        parameters = {parameter.arg: self.variables[parameter] for parameter in definition.args.args}
        given = dict(zip(parameters, arguments, strict=False)) | named
        if not given.keys() <= parameters.keys():
            return None
        if isinstance(definition, ast.Lambda):
            is_complete = len(given) == len(parameters)
            return self._body(definition, {parameters[n]: v for n, v in given.items()}) if is_complete else None
        defaults = zip(reversed(parameters), reversed(definition.args.defaults), strict=False)
        constants = {name: constant(part.value) for name, part in defaults if isinstance(part, ast.Constant)}
        if self.facts_of(site).runs or R in joined([Value(None, SCALAR), *given.values()]).form:
            for name, value in (constants | given).items():
                parameters[name].given[site] = value
        results = list(self.returned.get(definition, {}).values())
        result = joined(results) if results else self.as_literal(None, self.facts_of(site))
        if result.form in R | SCALAR and R in result.form and isinstance(site, ast.Call) and site.func is function:
            result = self.as_literal(None, self.facts_of(site))
        shares = result.shares.union(
            *(value.shares for name, value in given.items() if parameters[name] in result.shares)
        )
        call = plain("F(*ARGUMENTS, **NAMED)", F=ast.Name(definition.name), ARGUMENTS=arguments, NAMED=named)
        return result.but(node=call.node, shares=shares - set(parameters.values()), index=None)

    def _body(self, function: ast.Lambda, given: dict[Variable, Value]) -> Value:
        for part in ast.walk(function.body):
            self.done.pop(part, None)
        outer = self.bound
        own = {self.variables[parameter] for parameter in parameters_of(function)}
        self.bound = {variable: value for variable, value in outer.items() if variable not in own} | given
        body = self.value(function.body)
        self.bound = outer
        return body


def _is_operator(node: ast.expr) -> bool:
    """Of R's: `is` and `not` are Python's own."""
    if isinstance(node, ast.Compare):
        return not isinstance(node.ops[0], ast.Is | ast.IsNot)
    return isinstance(node, ast.BinOp | ast.UnaryOp) and not isinstance(node.op, ast.Not)


def _handed(x: Value, helper: str, result: Facts | None) -> Value:
    """To a helper, a Python list of single values is a vector, and a dict among `...` holds named arguments."""
    if x.form & DICT and helper not in ("show", "print"):
        return as_r(x)
    if x.form & LIST and x.facts.kind == "list":
        return as_r(x)
    return for_helper(x, helper, result) if helper else x


def _can_hold(result: Value, facts: Facts) -> bool:
    """Whether a form that has no labels or classes loses nothing."""
    if result.form in SCALAR | ARRAY | RANGE:
        return facts.is_bare
    if result.form in LIST | DICT:
        return facts.classes == () and (result.form is DICT or not facts.has_labels)
    return True
