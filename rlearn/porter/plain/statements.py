"""Statements, rewritten in passes until the forms of the variables settle."""

import ast
from collections.abc import Container, Iterator
from typing import Any

from rlearn.porter.plain.columns import as_vector, is_column
from rlearn.porter.plain.engine import Engine
from rlearn.porter.plain.facts import Facts
from rlearn.porter.plain.handing import as_frame
from rlearn.porter.plain.needs import as_array, copied, kept, shifted, takes_shift
from rlearn.porter.plain.observing import Observation
from rlearn.porter.plain.table import helper_name, matched
from rlearn.porter.plain.values import ARRAY, DICT, FRAME, LIST, RANGE, SCALAR, SERIES, R, Value, joined, plain
from rlearn.porter.plain.variables import Variable

_MOST_PASSES = 8


class Rewriter(Engine):
    """`written` holds the new code for simple statements and for the expressions in the heads of the others."""

    def __init__(self, observation: Observation, held: Container[int], is_lasting: bool) -> None:
        super().__init__(observation, is_lasting)
        self.held = held
        self.written: dict[Any, Any] = {}
        self.preambles: dict[ast.FunctionDef, list[ast.stmt]] = {}
        self.escaping: set[Variable] = set()  # functions that helpers call, with R's values
        self.from_one: set[Variable] = set()  # variables that were tried as positions, and are more than that
        self.last_changes: dict[Variable, ast.AST | None] = {}  # the statement or outermost loop; None if unknown
        self.is_warming_up = True
        self.function: ast.FunctionDef | None = None

    def settle(self) -> None:
        """While warming up, a first guess at a form leaves no trace in the loop that it would go round."""
        before = None
        for is_warming_up in (True, False):
            self.is_warming_up, self.from_one = is_warming_up, set(self.lasting)
            for _ in range(_MOST_PASSES):
                state, is_final = self._pass()
                is_settled = state == before and (is_final or self.is_warming_up)
                before = state
                if is_settled:
                    break

    def _pass(self) -> tuple[list[Any], bool]:
        self.done, self.notes, self.written, self.preambles = {}, {}, {}, {}
        variables = dict.fromkeys(self.variables.values())
        for variable in variables:
            variable.may_change = variable.is_changed
        self._block(self.tree.body)
        state = [self._state(variable) for variable in variables]
        state += [joined(list(results.values())).form for results in self.returned.values() if results]
        return state, self._review()

    def _state(self, variable: Variable) -> Any:
        forms = [(value.form, value.dtype, value.index) for value in variable.assigned.values()]
        return forms, variable.is_changed, variable.wanted, variable.start is None, variable in self.escaping

    def nodes(self) -> Iterator[Any]:
        for code in (*self.written.values(), *self.preambles.values()):
            for node in code if isinstance(code, list) else [code]:
                yield from ast.walk(node)

    def _review(self) -> bool:
        """Learn from the code that was written. Returns whether it stands."""
        known = set(self.escaping), set(self.from_one)
        nodes = list(self.nodes())
        mentioned = {node.variable for node in nodes if hasattr(node, "variable")}
        self.escaping = {variable for variable in mentioned if variable.function}
        self.from_one |= {node.restores for node in nodes if hasattr(node, "restores")}
        for variable in self.from_one:
            variable.counts_from_zero = False
        return known == (self.escaping, self.from_one)

    def _block(self, body: list[ast.stmt]) -> None:
        for node in body:
            self.is_held = node.lineno in self.held
            self._statement(node)
            for variable, last in self.last_changes.items():
                variable.may_change &= last is not node

    def _statement(self, node: Any) -> None:
        match node:
            case ast.Assign([ast.Name() as target], value):
                self._assignment(node, target, value)
            case ast.Expr(value):
                code = self.value(value).node
                self.written[node] = code if isinstance(code, list) else [ast.Expr(code)]
            case ast.Return(ast.expr() as value):
                result = self.value(value)
                own = self.variables[self.function]  # type: ignore[index]
                if own in self.escaping or own.is_named_in_text:
                    result = self.for_caller(result)
                results = self.returned.setdefault(self.function, {})  # type: ignore[arg-type]
                if result.facts.runs or isinstance(value, ast.Name):
                    results[node] = result
                else:
                    result = _conformed(result, list(results.values()))
                self.written[node] = [ast.Return(result.node)]
            case ast.If(test) | ast.While(test):
                self.written[test] = self.value(test).node
                self._block([*node.body, *node.orelse])
            case ast.Match(subject, cases):
                self.written[subject] = self.value(subject).node
                self._block([step for case in cases for step in case.body])
            case ast.For():
                self._loop(node)
            case ast.FunctionDef():
                self._definition(node)

    def _assignment(self, node: ast.Assign, target: ast.Name, source: ast.expr) -> None:
        variable, facts = self.variables[target], self.facts_of(source)
        if steps := self.by_rule(node, facts):
            is_rebound = any(getattr(getattr(s, "targets", [s])[0], "id", "") == target.id for s in steps.node)
            for part in ast.walk(source):
                if isinstance(part, ast.Name) and part.id == target.id and not is_rebound:
                    self._note_change(self.variables[part], node)
            self._define(variable, node, steps.but(facts=facts))
            self.written[node] = steps.node
            return
        value = self.value(source)
        if not self.is_held and facts.runs:
            value = self._as_wanted(variable, self._settled(variable, value))
        if not facts.runs:
            value = _conformed(value, [x for key, x in variable.assigned.items() if key is not node])
        value = self._counted(variable, value)
        if value.shares != {variable}:
            value = _own(value) if variable.is_changed else kept(value)
        self._define(variable, node, value)
        self.written[node] = [_assigned(target, value)]

    def _note_change(self, variable: Variable, node: ast.AST) -> None:
        last = node
        while not isinstance(node := self.parents[node], ast.FunctionDef | ast.Module):
            last = node if isinstance(node, ast.For | ast.While) else last
        is_shared = any(
            isinstance(step, ast.Global | ast.Nonlocal) and variable.name in step.names for step in node.body
        )
        is_unknown = is_shared or self.last_changes.get(variable, last) is None
        self.last_changes[variable] = None if is_unknown else last
        variable.is_changed = variable.may_change = True

    def _define(self, variable: Variable, node: ast.stmt, value: Value) -> None:
        """Code that never ran has a say in a variable's form only if it is all that there is."""
        if self.is_warming_up:
            earlier = variable.assigned.items()
            variable.assigned = {key: x for key, x in earlier if getattr(key, "lineno", 0) <= node.lineno}
        if value.facts.runs or not variable.assigned.keys() - {node}:
            variable.assigned[node] = value
        else:
            variable.assigned.pop(node, None)

    def _settled(self, variable: Variable, value: Value) -> Value:
        """Bare numbers from a helper become an array, if the script goes on to compute with them."""
        facts = value.facts
        if value.form is RANGE:
            return as_array(value)
        if is_column(facts) and R in value.form and self.columns.holds_flat(variable):
            return value.but(node=plain("np.ravel(X)", X=value).node, form=ARRAY, facts=as_vector(facts))
        if facts.kind == "frame":
            return as_frame(value)
        if facts.kind == "list" and helper_name(value.node) and self._is_record(variable, facts):
            members = {name: self._field(part) for name, part in facts.parts.items()}
            return value.but(node=plain("r.as_dict(X)", X=value).node, form=DICT, members=members)
        is_bare = facts.is_bare and facts.is_number and not facts.was_null and facts.longest > 1
        if R not in value.form or not is_bare or (facts.has_na and facts.type != "double"):
            return value
        if not any(self._computes(load) for load in variable.loads):
            return value
        return as_array(value).but(dtype="int" if facts.type == "integer" else "")

    def _is_record(self, variable: Variable, facts: Facts) -> bool:
        """Whether a list has names throughout, and is read by them."""
        names = facts.names or ()
        is_named = all(names) and len(facts.parts) == len(names) > 0 and not facts.was_null
        readers = {helper_name(self.parents[load]) for load in variable.loads}
        prints_alike = facts.classes == () and not facts.has_attributes
        allowed = {"field", "names", "show", "print"} if prints_alike else {"field", "names"}
        is_in_sight = not (variable.is_named_in_text or variable in self.lasting)
        return is_named and is_in_sight and "field" in readers and readers <= allowed

    def _field(self, facts: Facts) -> Value:
        if facts.is_bare and facts.type in ("integer", "double") and facts.shortest > 1:
            return Value(None, ARRAY, facts)
        return self.as_literal(None, facts)

    def _computes(self, load: ast.Name) -> bool:
        parent = self.parents[load]
        return not isinstance(parent, ast.Return) and helper_name(parent) not in ("show", "print", "cat", "plot", "str")

    def _as_wanted(self, variable: Variable, value: Value) -> Value:
        is_empty = value.facts.longest == 0 and value.facts.kind in ("null", "vector", "list")
        if variable.start is not None and is_empty:
            return variable.start.but(facts=value.facts)
        if variable.wanted == "list" and value.form in (ARRAY, SCALAR) and value.facts.kind == "vector":
            items = matched("np.array(ITEMS)", value.node)
            template = "X.tolist()" if value.form is ARRAY else "[X]"
            return value.but(
                node=items["ITEMS"] if items else plain(template, X=value).node, form=LIST, shares=frozenset()
            )
        if variable.wanted == "object" and value.form is ARRAY and value.dtype != "object":
            return value.but(node=plain("X.astype(object)", X=value).node, dtype="object", shares=frozenset())
        if variable.wanted == "float" and value.form in ARRAY | SERIES and value.dtype != "float":
            return _as_floats(value) if value.facts.is_number else value
        return value

    def _counted(self, variable: Variable, value: Value) -> Value:
        """A variable counts from 0 if all its values can, and none of its uses has to add 1 again."""
        is_position = value.dtype == "int" and value.facts.low >= 1 and value.form in SCALAR | ARRAY | RANGE
        is_simple = takes_shift(value) and value.constant is None
        is_free = len(variable.stores) == 1 and not (variable in self.from_one or variable.is_named_in_text)
        is_used = bool(variable.loads) or value.form is RANGE
        variable.counts_from_zero = is_position and is_simple and is_free and is_used and not self.is_held
        return shifted(value, -1) if variable.counts_from_zero else value

    def _loop(self, node: ast.For) -> None:
        variable, values = self.variables[node.target], self.value(node.iter)
        first = next((self.facts_of(load) for load in variable.loads if self.facts_of(load).runs), values.facts)
        if helper_name(values.node) in ("span", "each"):
            variable.counts_from_zero = False
            element = self.as_literal(None, first) if variable.loads else Value(None)
        else:
            element = self.notes.get(node.iter) or Value(None, SCALAR, first, values.dtype)
            values = self._counted(variable, values)
        variable.assigned[node] = element
        self.written[node.iter] = values.node
        self._block(node.body)

    def _definition(self, node: ast.FunctionDef) -> None:
        own = self.variables[node]
        is_escaping = own in self.escaping or own.is_named_in_text or own.function is None
        if not is_escaping:
            self._defaults(node)
        entries = [self._entry(self.variables[parameter], is_escaping) for parameter in node.args.args]
        self.preambles[node] = [step for step in entries if step is not None]
        outer, self.function = self.function, node
        self._block(node.body)
        self.function = outer

    def _defaults(self, node: ast.FunctionDef) -> None:
        """A default that the body works out is None, unless the script also passes NULL, or passes the gap on."""
        for parameter, default in zip(node.args.args[::-1], node.args.defaults[::-1], strict=False):
            variable = self.variables[parameter]
            tests = [self.parents[load] for load in variable.loads if matched("X is r.MISSING", self.parents[load])]
            is_filled = any(
                self.parents[test] in node.body and isinstance(self.parents[test], ast.If) for test in tests
            )
            is_null = any(x.facts.was_null or x.facts.kind == "missing" for x in variable.given.values())
            if matched("r.MISSING", default) is not None and is_filled and len(variable.stores) > 1 and not is_null:
                self.written[default] = ast.Constant(None)
                self.done |= {test: plain("X is None", SCALAR, X=ast.Name(parameter.arg)) for test in tests}

    def _entry(self, parameter: Variable, is_escaping: bool) -> ast.stmt | None:
        """The statement, if any, that gives a parameter the form that the body needs, or a copy of its own."""
        seen = [self.facts_of(load) for load in parameter.loads]
        facts = next((facts for facts in seen if facts.runs), Facts())
        is_always_left_out = facts.kind == "missing" and not facts.was_null
        if is_always_left_out and not is_escaping:
            parameter.assigned.pop(parameter, None)
            return None
        parameter.given.pop(None, None)
        if is_escaping or not parameter.given:
            parameter.given[None] = self.as_literal(None, facts)
        name = ast.Name(parameter.name, ast.Load())
        given = value = joined(list(parameter.given.values())).but(node=name, facts=facts)
        if not self.is_held and facts.kind in ("vector", "matrix"):
            value = self._as_wanted(parameter, self._settled(parameter, given))
        if parameter.is_changed:
            value = _own(value)
        parameter.assigned[parameter] = value
        return None if value.node is name else _assigned(name, value)


def _conformed(value: Value, others: list[Value]) -> Value:
    """What unobserved code gives, in the form that the code after it was written for."""
    form = joined(others).form if others else R
    template = {ARRAY: "np.array(X)", FRAME: "pd.DataFrame(X)", LIST: "list(X)"}.get(form)
    is_no_data = matched("None", value.node) is not None or helper_name(value.node) in ("stop", "invisible")
    if template is None or value.form is form or is_no_data:
        return value
    return value.but(node=plain(template, X=value).node, form=form, shares=frozenset())


def _own(value: Value) -> Value:
    """A value that may be changed in place: no other variable's, and no view."""
    if found := matched("np.asarray(X)", value.node):
        return value.but(node=plain("np.array(X)", **found).node, shares=frozenset())
    is_view = any(matched(pattern, value.node) for pattern in ("X.to_numpy()", "np.diag(X)", "np.ravel(X)"))
    is_column = value.form is SERIES and isinstance(value.node, ast.Subscript)
    return copied(value) if value.shares or is_view or is_column or isinstance(value.node, ast.Name) else value


def _assigned(target: ast.Name, value: Value) -> ast.stmt:
    match value.node:
        case ast.BinOp(ast.Name(target.id), ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as operator, right):
            if value.form is SCALAR and not hasattr(value.node, "restores"):
                return ast.AugAssign(target, operator, right)
    return ast.Assign([target], value.node, lineno=0)


def _as_floats(value: Value) -> Value:
    if listed := matched("np.array(X)", value.node) or matched("np.asarray(X)", value.node):
        code = plain("np.array(X, dtype=float)", **listed)
    elif filled := matched("np.full(SHAPE, X)", value.node):
        code = plain("np.full(SHAPE, X, dtype=float)", **filled)
    else:
        code = plain("X.astype(float)", X=value)
    return value.but(node=code.node, dtype="float", shares=frozenset())
