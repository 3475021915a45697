"""Matrices and linear algebra. R's product is always a matrix, where numpy's keeps a vector flat."""

import ast

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.needs import as_array, as_int, count, is_set, numbers
from rlearn.porter.plain.table import matched, row, rule
from rlearn.porter.plain.values import ARRAY, FRAME, LIST, RANGE, SCALAR, SERIES, Value, plain

_matrix = numbers(ARRAY, "matrix", na=True)
_labelled = numbers(FRAME, "matrix")
_any_matrix = numbers(ARRAY | FRAME, "matrix", na=True)
_vector = numbers(ARRAY | SERIES | LIST | RANGE, "vector", na=True)


def _is_operand(x: Value) -> bool:
    return numbers(ARRAY | SERIES | LIST | RANGE | FRAME, na=True)(x) and x.facts.type != "logical"


def _has_all_names(x: Value) -> bool:
    return _labelled(x) and x.is_cheap and x.facts.has_row_labels and x.facts.names is not None


def _is_grid(x: Value) -> bool:
    return x.form is ARRAY and x.facts.kind in ("matrix", "array")


row("r.nrow(X)", "X.shape[0]", SCALAR, "int", X=_is_grid)
row("r.ncol(X)", "X.shape[1]", SCALAR, "int", X=_is_grid)
row("r.dim(X)", "np.array(X.shape)", ARRAY, "int", X=_is_grid)
for _axis in range(3):
    row(f"r.at(r.dim(X))[{_axis + 1}]", f"X.shape[{_axis}]", SCALAR, "int", X=_is_grid)
row(
    "r.scale(X)",
    "(X - X.mean(axis=0)) / X.std(axis=0, ddof=1)",
    ARRAY,
    "float",
    X=lambda x: numbers(ARRAY, "matrix")(x) and x.is_cheap,
)


@rule("X = r.set_diag(X, NEW)", X=lambda x: _matrix(x) and x.dtype == "float", NEW=numbers(SCALAR | ARRAY, "vector"))
def new_diagonal(x: Value, new: Value) -> Value:
    return plain("np.fill_diagonal(X, NEW)", ARRAY, dtype="float", X=x, NEW=new)


@rule("r.t(X)", X=_is_operand)
def transposed(x: Value) -> Value:
    template = "X.T" if x.facts.kind == "matrix" else "X[None, :]"
    return plain(template, ARRAY, dtype=x.dtype, X=as_array(x)).but(shares=x.shares)


@rule("A @ B", A=_is_operand, B=_is_operand)
def product(it: Site, a: Value, b: Value) -> Value | None:
    a, b = as_array(a), as_array(b)
    dtype = "float" if "float" in (a.dtype, b.dtype) else ""
    is_column = it.facts.total_rows == it.facts.total_size
    is_row = it.facts.total_rows == it.facts.runs
    match a.facts.kind, b.facts.kind:
        case "matrix", "matrix":
            template = "A @ B"
        case "matrix", "vector":
            template = "A @ B[:, None]" if is_column else "A @ B[None, :]"
        case "vector", "matrix":
            template = "A[None, :] @ B" if is_row else "A[:, None] @ B"
        case "vector", "vector" if is_row and is_column:
            template = "A[None, :] @ B[:, None]"
        case _:
            return None
    if it.facts.kind == "vector":  # nothing reads its dimensions
        across = matched("X[None, :]", a.node) if b.facts.kind == "vector" else None
        if across or a.facts.kind == b.facts.kind == "vector":
            return plain("A @ B", SCALAR, dtype=dtype, A=across["X"] if across else a, B=b)
        if b.facts.kind == "vector":
            return plain("A @ B", ARRAY, dtype=dtype, A=a, B=b)
        template = f"({template}).ravel()"
    return plain(template, ARRAY, dtype=dtype, A=a, B=b)


row("r.solve(A)", "np.linalg.inv(A)", ARRAY, "float", A=_matrix)
row("r.solve(A, B)", "np.linalg.solve(A, B)", ARRAY, "float", A=_matrix, B=numbers(ARRAY | SERIES))
row("r.solve(A)", "np.linalg.inv(A)", ARRAY, "float", A=_labelled)
row("r.solve(A)", "pd.DataFrame(np.linalg.inv(A), index=A.columns, columns=A.index)", FRAME, "float", A=_has_all_names)
row("r.solve(A, B)", "np.linalg.solve(A, B)", ARRAY, "float", A=_labelled, B=numbers(ARRAY | SERIES))
row("r.det(A)", "np.linalg.det(A)", SCALAR, "float", A=_any_matrix)
row("r.chol(A)", "np.linalg.cholesky(A).T", ARRAY, "float", A=_matrix)
row("r.ginv(A)", "np.linalg.pinv(A)", ARRAY, "float", A=_matrix)
row("r.crossprod(A)", "A.T @ A", ARRAY, "A", A=lambda a: _matrix(a) and a.is_cheap)
row("r.tcrossprod(A)", "A @ A.T", ARRAY, "A", A=lambda a: _matrix(a) and a.is_cheap)
row("r.crossprod(A, B)", "A.T @ B", ARRAY, A=_matrix, B=_matrix)
row("r.crossprod(A, B)", "A.T @ B", ARRAY, A=_matrix, B=numbers(ARRAY, "vector"))
row("r.crossprod(A, B)", "A @ B", SCALAR, A=numbers(ARRAY, "vector"), B=numbers(ARRAY, "vector"))
row("r.crossprod(A)", "np.sum(A**2)", SCALAR, A=numbers(ARRAY, "vector"))
row("r.tcrossprod(A, B)", "A @ B.T", ARRAY, A=_matrix, B=_matrix)
row("r.outer(A, B)", "np.outer(A, B)", ARRAY, A=_vector, B=_vector)
row("r.sum(r.diag(A))", "np.trace(A)", SCALAR, "A", A=_any_matrix)
row("r.diag(A)", "np.diag(A)", ARRAY, A=_labelled)
row("r.diag(A)", "pd.Series(np.diag(A), index=A.index)", SERIES, A=_has_all_names)
row("r.diag(A)", "np.diag(A)", ARRAY, "A", A=lambda a: _vector(a) and a.facts.shortest > 1)
row(['r.norm(A, "F")', 'r.norm(A, "f")'], "np.linalg.norm(A)", SCALAR, "float", A=_matrix)
row('r.norm(A, "2")', "np.linalg.norm(A, 2)", SCALAR, "float", A=numbers(ARRAY))
rule("r.diag(N)", N=count)(lambda n: plain("np.eye(N)", ARRAY, dtype="float", N=as_int(n)))


@rule("r.diag(A)", A=_matrix)
def diagonal(a: Value) -> Value:
    return plain("np.diag(A)", ARRAY, dtype=a.dtype, A=a).but(shares=a.shares or frozenset())


@rule("r.diag(X, N)", X=numbers(SCALAR), N=count)
def scaled_identity(x: Value, n: Value) -> Value:
    return plain("np.eye(N)" if x.constant == 1 else "X * np.eye(N)", ARRAY, dtype="float", X=x, N=as_int(n))


def _enter_margin(name: str, method: str, axis: int) -> None:
    @rule(f"r.{name}(X, NA_RM)", X=_matrix)
    def write(x: Value, na_rm: Value | None = None) -> Value | None:
        skips = is_set(na_rm)
        template = f"np.nan{method}(X, axis={axis})" if skips else f"X.{method}(axis={axis})"
        return None if skips is None else plain(template, ARRAY, dtype="float" if method == "mean" else x.dtype, X=x)


for _margin in (("row_sums", "sum", 1), ("col_sums", "sum", 0), ("row_means", "mean", 1), ("col_means", "mean", 0)):
    _enter_margin(*_margin)


def _operator(function: Value | None) -> str | None:
    """The arithmetic that a string or `r.match_fun` names."""
    if function is None:
        return "-"
    named = matched("r.match_fun(NAME)", function.node)
    symbol = getattr(named["NAME"], "value", None) if named else function.constant
    return symbol if symbol in ("+", "-", "*", "/") else None


@rule("r.sweep(X, MARGIN, BY, FUNCTION)", X=_matrix, BY=_vector)
def swept(x: Value, margin: Value, by: Value, function: Value | None = None) -> Value | None:
    symbol, spread = _operator(function), {1: "BY[:, None]", 2: "BY"}.get(margin.constant)
    return plain(f"X {symbol} {spread}", ARRAY, X=x, BY=as_array(by)) if symbol and spread else None


@rule("r.outer(A, B, FUNCTION)", A=_vector, B=_vector)
def crossed(it: Site, a: Value, b: Value, function: Value) -> Value | None:
    column, across = plain("A[:, None]", ARRAY, dtype=a.dtype, A=as_array(a)), as_array(b)
    if symbol := _operator(function):
        return plain(f"A {symbol} B", ARRAY, A=column, B=across)
    if not (isinstance(function.literal, ast.Lambda) and a.is_cheap and b.is_cheap):
        return None
    body = it.applied(function, column, across)
    is_by_element = body and all(_works_by_element(node) for node in ast.walk(function.literal.body))
    uses_both = (
        len(
            {node.id for node in ast.walk(function.literal.body) if isinstance(node, ast.Name)}
            & {p.arg for p in function.literal.args.args}
        )
        == 2
    )
    return body if body and body.form is ARRAY and is_by_element and uses_both else None


def _works_by_element(node: ast.AST) -> bool:
    is_maths = not isinstance(node, ast.Attribute) or node.attr in ("sqrt", "exp", "log", "sin", "cos", "abs", "pi")
    return (
        is_maths
        and not isinstance(node, ast.Subscript)
        and not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name))
    )
