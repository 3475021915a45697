"""Matrices of one column, which R's `%*%` gives and which numpy holds better as flat arrays.

Such a value stays flat from one operator, function or variable to the next, and gets its second axis back for anything
else, such as a printout.
"""

import ast
from dataclasses import replace
from typing import Any

from rlearn.porter.plain.facts import Facts
from rlearn.porter.plain.table import helper_name, matched
from rlearn.porter.plain.values import ARRAY, SCALAR, Value, plain
from rlearn.porter.plain.variables import Variable

_BY_ELEMENT = ("sqrt", "exp", "log", "abs", "sign", "round", "ifelse", "pmin", "pmax", "not_", "divide", "power")
_PRODUCTS = ("crossprod", "solve")
_IGNORING_SHAPE = (
    *("sum", "mean", "median", "min", "max", "sd", "any", "all", "length", "which", "which_min", "which_max", "order"),
    *("c", "as_numeric", "as_vector", "drop", "cat", "paste", "paste0", "sprintf", "lines", "points", "table"),
)


def as_vector(facts: Facts) -> Facts:
    return replace(facts, kind="vector", shape=facts.shape and facts.shape[:1])


def is_column(facts: Facts) -> bool:
    """Whether it was a matrix of one column, at least some of the time, and otherwise a vector."""
    is_thin = facts.was_matrix and facts.total_rows == facts.total_size
    return is_thin and as_vector(facts).is_bare and as_vector(facts).is_number and not facts.was_null


def flat(x: Value) -> Value:
    for pattern, template in (
        ("np.zeros((N, 1))", "np.zeros(N)"),
        ("np.ones((N, 1))", "np.ones(N)"),
        ("X.reshape(N, 1)", "X"),
        ("X.reshape(N, -1, order='F')", "X"),
        ("X.reshape(-1, 1)", "X"),
        ("X.reshape(1, N).T", "X"),
        ("X[None, :].T", "X"),
    ):
        if found := matched(pattern, x.node):
            return x.but(node=plain(template, **found).node)
    return x.but(node=plain("X.ravel()", X=x).node)


def upright(x: Value) -> Value:
    template = {ARRAY: "X[:, None]", SCALAR: "np.array([[X]])"}.get(x.form, "np.reshape(X, (-1, 1))")
    return x.but(node=plain(template, X=x).node, form=ARRAY, variable=None)


class Columns:
    def __init__(self, parents: dict[Any, Any], variables: dict[Any, Variable], lasting: set[Variable]) -> None:
        self.parents, self.variables, self.lasting = parents, variables, lasting

    def is_given_flat(self, node: Any) -> bool:
        """Whether the plain form of this expression is flat if its parts are."""
        if isinstance(node, ast.Name):
            return node in self.variables and self.holds_flat(self.variables[node])
        return self._carries(node) or (isinstance(node, ast.Call) and self._function(node) is not None)

    def is_taken_flat(self, node: Any) -> bool:
        parent = self.parents[node]
        if isinstance(parent, ast.Assign):
            return self.holds_flat(self.variables[parent.targets[0]])
        if isinstance(parent, ast.Call) and (function := self._function(parent)):
            parameter = dict(zip(parent.args, function.args.args, strict=False)).get(node)
            return parameter is not None and self.holds_flat(self.variables[parameter])
        if isinstance(parent, ast.keyword) and (function := self._function(self.parents[parent])):
            return any(p.arg == parent.arg and self.holds_flat(self.variables[p]) for p in function.args.args)
        if helper_name(parent) in ("at", "changed"):
            return not isinstance(self.parents[parent].slice, ast.Tuple)
        if helper_name(parent) == "t":
            return isinstance(getattr(self.parents[parent], "op", None), ast.MatMult)
        is_assigned = isinstance(parent, ast.Call) and getattr(parent.func, "attr", "") == "to"
        is_tested = isinstance(parent, ast.If | ast.While | ast.BoolOp | ast.Return)
        return is_assigned or is_tested or self._carries(parent) or helper_name(parent) in _IGNORING_SHAPE

    def holds_flat(self, variable: Variable) -> bool:
        """Not one that is read by row and column, or that is only printed."""
        readers = [self.parents[load] for load in variable.loads]
        subscripted = [self.parents[reader] for reader in readers if helper_name(reader) in ("at", "changed")]
        if variable in self.lasting or variable.is_named_in_text:
            return False
        if any(isinstance(getattr(reader, "slice", None), ast.Tuple) for reader in subscripted):
            return False
        return any(helper_name(reader) not in ("show", "print") for reader in readers)

    def _carries(self, node: Any) -> bool:
        is_operator = isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare)
        return is_operator or helper_name(node) in _BY_ELEMENT + _PRODUCTS

    def _function(self, call: ast.Call) -> ast.FunctionDef | None:
        return self.variables[call.func].function if call.func in self.variables else None
