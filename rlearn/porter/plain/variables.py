"""Which assignments reach which uses. A name that a script uses for one thing after another is several variables."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from rlearn.porter.plain.values import Value

Function = ast.FunctionDef | ast.Lambda
Reaching = dict[str, frozenset[ast.AST]]


@dataclass(eq=False)
class Variable:
    """The assignments and uses that belong together, and what rewriting has found out about them."""

    name: str
    stores: list[ast.AST] = field(default_factory=list)
    loads: list[ast.Name] = field(default_factory=list)
    assigned: dict[Any, Value] = field(default_factory=dict)  # by the assignment
    given: dict[Any, Value] = field(default_factory=dict)  # to a parameter, by the call
    is_changed: bool = False  # in place
    may_change: bool = False  # after the statement that is being rewritten
    is_named_in_text: bool = False  # as in a formula, where no rule can reach it
    is_read_first: bool = False  # before any assignment, as one from an earlier cell of a notebook is
    reaches_end: bool = False  # of the script
    counts_from_zero: bool = False
    wanted: str = ""  # "float", "object" or "list": what a change in place needs it to be
    start: Value | None = None  # what stands for NULL or an empty value, if it grows from one

    @property
    def function(self) -> ast.FunctionDef | None:
        only = self.stores[0] if len(self.stores) == 1 else None
        return only if isinstance(only, ast.FunctionDef) else None


def variables_of(tree: ast.Module) -> dict[ast.AST, Variable]:
    """The variable of each name, parameter and `def`."""
    flow = _Flow()
    flow.scope(tree.body, [])
    variables: dict[ast.AST, Variable] = {}
    for node in list(flow.parents):
        variable = variables.setdefault(flow.root(node), Variable(_name(node)))
        variables[node] = variable
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            variable.loads.append(node)
        else:
            variable.stores.append(node)
    for node in flow.read_first:
        variables[node].is_read_first = True
    for node in flow.last_stores:
        variables[node].reaches_end = True
    for node in flow.named_in_text:
        variables[node].is_named_in_text = True
    return variables


def parameters_of(function: Function) -> list[ast.arg]:
    return [part for part in ast.iter_child_nodes(function.args) if isinstance(part, ast.arg)]


def _name(node: Any) -> str:
    return getattr(node, "id", None) or getattr(node, "arg", None) or node.name


def _either(*states: Reaching) -> Reaching:
    names = {name for state in states for name in state}
    return {name: frozenset().union(*(state.get(name, ()) for state in states)) for name in names}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.replace(".", "_"))


class _Flow:
    """Reaching definitions, joined into webs. A function reads its free names wherever it is mentioned."""

    def __init__(self) -> None:
        self.parents: dict[ast.AST, ast.AST] = {}
        self.free: dict[ast.AST, list[Any]] = {}  # a function's names and strings that belong to a scope around it
        self.named_in_text: set[ast.AST] = set()
        self.last_stores: list[ast.AST] = []  # of the scope that ended last
        self.read_first: set[ast.AST] = set()
        self.depth = 0  # of functions
        self.reaching: Reaching = {}
        self.jumps: list[Reaching] = []
        self.outer: set[str] = set()
        self.met: dict[Any, None] = {}

    def root(self, node: ast.AST) -> ast.AST:
        while (parent := self.parents.setdefault(node, node)) is not node:
            self.parents[node] = self.parents[parent]
            node = parent
        return node

    def scope(self, body: list[Any], parameters: list[ast.arg]) -> list[Any]:
        around = self.reaching, self.jumps, self.outer, self.met
        self.reaching, self.jumps, self.outer, self.met = {}, [], set(), {}
        for node in (*parameters, *body):
            self.visit(node)
        stores = defaultdict(list)
        for node in self.met:
            if _is_store(node) and _name(node) not in self.outer and self.met[node] is None:
                stores[_name(node)].append(node)
        free = [node for node in self.met if isinstance(node, ast.Constant) or _name(node) not in stores]
        for node in self.met:  # such as a closure's name that is assigned after the closure was made
            if isinstance(node, ast.Name) and not _is_store(node) and self.root(node) is node:
                self.join(node, stores.get(node.id, ()))
        self.last_stores = [store for found in self.reaching.values() for store in found]
        self.reaching, self.jumps, self.outer, self.met = around
        return free

    def join(self, node: ast.AST, stores: Any) -> None:
        self.root(node)
        for store in stores:
            self.parents[self.root(node)] = self.root(store)

    def read(self, node: Any, passed: set[ast.AST]) -> None:
        self.met.setdefault(node, False if _is_store(node) else None)  # type: ignore[arg-type]
        if isinstance(node, ast.Constant):
            stores = [store for word in _words(str(node.value)) for store in self.reaching.get(word, ())]
            self.named_in_text.update(stores)
        else:
            stores = list(self.reaching.get(_name(node), ()))
            self.join(node, stores)
            if self.depth == 0 and not stores:
                self.read_first.add(node)
            if _is_store(node) and not stores:
                self.reaching[_name(node)] = frozenset([node])
        for function in stores:
            if function in self.free and function not in passed:
                passed.add(function)
                for inner in self.free[function]:
                    self.read(inner, passed)

    def store(self, node: Any) -> None:
        self.root(node)
        self.met[node] = None
        if _name(node) not in self.outer:
            self.reaching[_name(node)] = frozenset([node])

    def visit(self, node: Any) -> None:
        match node:
            case ast.Name(ctx=ast.Store()) | ast.arg():
                self.store(node)
            case ast.Name() | ast.Constant(str()):
                self.read(node, set())
            case ast.Global(names) | ast.Nonlocal(names):
                self.outer.update(names)
            case ast.FunctionDef() | ast.Lambda():
                self._function(node)
            case ast.Assign(targets, value):
                self._all([value, *targets])
            case ast.NamedExpr(target, value):
                self._all([value, target])
            case ast.If(test, body, orelse):
                self._branches(test, [body, orelse])
            case ast.Match(subject, cases):
                self._branches(subject, [[], *(case.body for case in cases)])
            case ast.For() | ast.While():
                self._loop(node)
            case ast.Break() | ast.Continue():
                self.jumps.append(dict(self.reaching))
            case _:
                self._all(_read_parts(node))

    def _all(self, nodes: Any) -> None:
        for node in nodes:
            self.visit(node)

    def _function(self, node: Function) -> None:
        if node not in self.free:
            self.depth += 1
            self.free[node] = self.scope(node.body if isinstance(node.body, list) else [node.body], parameters_of(node))
            self.depth -= 1
        if isinstance(node, ast.FunctionDef):
            self.store(node)
        for inner in self.free[node]:
            if isinstance(node, ast.Lambda):
                self.read(inner, set())
            else:
                self.met.setdefault(inner, False if _is_store(inner) else None)  # type: ignore[arg-type]

    def _branches(self, test: ast.expr, bodies: list[list[ast.stmt]]) -> None:
        self.visit(test)
        before, ends = self.reaching, []
        for body in bodies:
            self.reaching = dict(before)
            self._all(body)
            ends.append(self.reaching)
        self.reaching = _either(*ends)

    def _loop(self, node: ast.For | ast.While) -> None:
        if isinstance(node, ast.For):
            self.visit(node.iter)
        outer_jumps, self.jumps = self.jumps, []
        is_again = self.free.setdefault(node, []) != []  # an inner loop need not go round twice each time
        for _ in range(1 if is_again else 2):
            before = dict(self.reaching)
            self._all([node.target if isinstance(node, ast.For) else node.test, *node.body])
            self.reaching = _either(before, self.reaching, *self.jumps)
        self.free[node] = [node]
        self.jumps = outer_jumps


def _is_store(node: Any) -> bool:
    return isinstance(node, ast.arg | ast.FunctionDef) or isinstance(getattr(node, "ctx", None), ast.Store)


def _read_parts(node: ast.AST) -> list[ast.AST]:
    """A node's children, less the strings that cannot name a variable: all but formulas and names to look up."""
    function: Any = node.func if isinstance(node, ast.Call) else None
    name = getattr(function, "attr", "")
    looks_up = name in _LOOKING_UP and (name != "get" or getattr(function.value, "id", "") == "r")  # not a mask's
    return [
        part
        for part in ast.iter_child_nodes(node)
        if not isinstance(part, ast.Constant) or looks_up or "~" in str(part.value)
    ]


_LOOKING_UP = ("get", "mget", "exists", "assign", "save", "do_call", "match_fun", "sapply", "lapply", "apply", "aes")
